"""The messages of Pokerbots 2024, from both ends. Its letters mean other things in other years.

A message is a line of clauses: T clock, P seat, H hole cards, F C K R A actions, B board, N the
auction's outcome, O the other's cards, D result, Q quit. Unlike upcard, the engine asks players
who are all-in to bid 0 and to check.
"""

from collections.abc import Iterable

from upcard.core.cards import CARD_NAMES, DECK_SIZE, parse_cards
from upcard.poker.rules.actions import CALL, CHECK, FOLD, Action, bid, raise_to
from upcard.poker.rules.games import BLINDS, STACK
from upcard.poker.rules.hand import HandState
from upcard.poker.rules.view import View

CLOCK = 30.0
ASK = "?"
"""Not a clause: it marks where a message ends, and the bot must answer."""
_LETTERS = {"fold": "F", "call": "C", "check": "K", "raise": "R", "bid": "A"}


def clause_of(action: Action) -> str:
    """Return an action as a clause or a reply."""
    letter = _LETTERS[action.kind]
    return f"{letter}{action.amount}" if letter in "RA" else letter


def action_of(clause: str) -> Action | None:
    """Return the action of a clause or reply, read as leniently as the official engine does."""
    try:
        if clause[0] in "RA":
            return (raise_to if clause[0] == "R" else bid)(int(clause[1:]))
        return {"F": FOLD, "C": CALL, "K": CHECK}[clause[0]]
    except (LookupError, ValueError):
        return None


def _cards(cards: Iterable[int]) -> str:
    return ",".join([CARD_NAMES[card] for card in cards])


def clauses_for(view: View, payoff: float | None) -> list[str]:
    """Return all that a seat is told of a hand, up to its turn or, given a `payoff`, to the end."""
    told = [f"P{view.seat}", f"H{_cards(view.hole[:2])}"]
    moves = [(move.board_size, move.seat, move.action) for move in view.moves]
    bids = [(seat, action) for _, seat, action in moves if action.kind == "bid"]
    is_showdown, spent = bool(view.their_hole), list(BLINDS)

    def tell(seat: int, action: Action) -> None:
        is_sealed = action.kind == "bid" and (seat, view.seat) == (1, 0)
        told.extend([ASK] * (seat == view.seat) + [clause_of(bid(0) if is_sealed else action)])

    for size in (0, 3, 4, 5):
        if size > len(view.board):
            break
        board = f"B{_cards(view.board[:size])}"
        if size == 3:
            told.append(board)
            if view.is_bidding:
                return told + ["A0"] * (view.seat == 0) + [ASK]
            bids = bids or [(1, bid(0)), (0, bid(0))]
            for seat, action in bids:
                tell(seat, action)
            second, first = (action.amount for _, action in bids)
            price, left = min(first, second), STACK - max(spent)
            stacks = f"{left - price * (first >= second)},{left - price * (second >= first)}"
            told += [f"P{view.seat}", f"N{stacks}_{first},{second}_{_cards(view.hole)}"]
        if size:
            told.append(board)
        street = [
            (seat, action) for at, seat, action in moves if at == size and action.kind != "bid"
        ]
        for seat, action in street or [(1, CHECK), (0, CHECK)] * is_showdown:
            tell(seat, action)
            spent[seat] = max(spent[seat], action.amount)
    if payoff is None:
        return [*told, ASK]
    return told + [f"O{_cards(view.their_hole)}"] * is_showdown + [f"D{payoff:.0f}", ASK]


def fill_deal(
    holes: list[tuple[int, ...]], board: tuple[int, ...], thirds: list[int | None]
) -> tuple[int, ...]:
    """Return a hand's eleven slots, with unused cards standing in for those that are not known."""
    slots: list[int | None] = []
    for cards, size in ((holes[0][:2], 2), (holes[1][:2], 2), (board, 5), (thirds, 2)):
        slots += [*cards, *[None] * (size - len(cards))]
    spare = (card for card in range(DECK_SIZE) if card not in slots)
    return tuple([next(spare) if card is None else card for card in slots])


class Listener:
    """Follows one hand from a bot's side."""

    def __init__(self, seat: int, hole: str) -> None:
        self.seat, self._board = seat, tuple[int, ...]()
        self._holes = [parse_cards(hole) if each == seat else () for each in (0, 1)]
        self._actions: list[Action] = []
        self._bids: list[int] = []

    def hear(self, clause: str) -> None:
        """Take in a clause. The other's bid counts only from N, as the official engine leaks it."""
        letter, text = clause[0], clause[1:]
        if letter == "B":
            self._board = parse_cards(text)
        elif letter == "O":
            self._holes[1 - self.seat] = parse_cards(text)
        elif letter == "N":
            _, bids, hole = text.split("_")
            self._bids, self._holes[self.seat] = list(map(int, bids.split(","))), parse_cards(hole)
        elif action := action_of(clause):
            self._actions.append(action)

    def state(self) -> HandState:
        """Return the hand so far. Only this seat's view of it is true."""
        winners = [seat for seat in (0, 1) if self._bids and self._bids[seat] == max(self._bids)]
        thirds = [(*self._holes[seat][2:], None)[0] for seat in winners]
        state = HandState(fill_deal(self._holes, self._board, thirds), (STACK, STACK), BLINDS)
        for action in self._actions:
            if state.seat is None:
                break
            if action.kind == "bid":
                action = bid(self._bids[state.seat] if self._bids else 0)
            state.apply(action)
        return state

    def forced_reply(self) -> str:
        """Return the only answer of a player who is all-in."""
        return "A0" if self._board and not self._bids else "K"
