"""Following a hand through an engine's log, without knowing the rules of its game.

Every year's engine words the blinds, the bets, the cards and the boards alike. That is enough for
a replay and for counting decisions. Any other line is shown as it stands.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from upcard.core.cards import card_named
from upcard.core.errors import InputError
from upcard.core.narration import HIDDEN, Event, PlayerArea, Scene, Who
from upcard.poker.leaks.streets import Street
from upcard.poker.leaks.turns import Turn
from upcard.poker.rules.actions import Action, discard, read_action

History = Sequence[tuple[int | None, str]]
"""A hand's lines. One about a player has its seat, and the words after its name."""

BOARD = re.compile(r"(?P<street>\w[\w ]{0,30}) \[(?P<cards>[^\]]*)\]")
AWARD = re.compile(r"(?:\([\w ]{1,30}\) )?awarded (-?\d{1,15}(?:\.\d+)?)")
NOTE_ENDING = "(noted by upcard)"
"""It ends each line that `engine_driver` adds to a log."""
MAX_STREETS = 30
"""An unknown engine's log may name any number of them."""

_FIRST_STREET = "Before the flop"
_SEAT_NAMES = ("Small blind", "Big blind")
_OWN_FOLD, _THEIR_FOLD, _SHOWDOWN = _ENDINGS = ("It folded", "The other folded", "Showdown")
_OWN_EVENT, _THEIR_EVENT = _SIDES = ("It alone", "The other alone")
FIXED_OUTCOMES = (*_SEAT_NAMES, *_ENDINGS, *_SIDES)
"""The outcomes that `facets` gives, in their order, apart from the names of the streets."""

_FAULT_WORDS = ("attempted ", "ran out of time", "disconnected", "response misformatted")
_VERB = re.compile(r"[a-z]{2,20}s\b")
_NOT_DECISIONS = frozenset(["posts", "shows", "hits", "has", "was", "wins", "loses", "receives"])
_CARD = re.compile(r"\b[2-9TJQKA][cdhs]\b")
_BRACKETS = re.compile(r"\[([^\]]*)\]")
_BET = re.compile(r"(?:posts the blind of|bets|raises to) (\d{1,15})")
_CHIPS_PUT_IN = re.compile(r"\], .* \((\d{1,15})\), .* \((\d{1,15})\)$")
_ACTION = re.compile(r"(?P<kind>fold|call|check|bet|raise|bid)s(?: to)?(?P<amount> \d+)?")
_DISCARD = re.compile(r"(?:discards|tosses|mucks|passes) \[?(?P<card>\w\w)\]?")
_DETAILS = re.compile(rf"{_BRACKETS.pattern}|{_CARD.pattern}|-?\d+")


class LoggedDecision(NamedTuple):
    """An action that a player chose.

    Attributes:
        seat: The player's seat.
        street: The street, as the log names it.
        action: The log's verb, such as "folds" or "discards".
    """

    seat: int
    street: str
    action: str


def is_complaint(words: str) -> bool:
    """Return whether the words after a player's name tell of a fault."""
    return words.startswith(_FAULT_WORDS) or words.endswith(NOTE_ENDING)


def action_in(words: str) -> str:
    """Return the verb if the words after a player's name tell of a decision, and otherwise "".

    The engines write what a player does in the present tense, and what happens to it in the past.
    """
    verb = _VERB.match(words)
    return verb[0] if verb and verb[0] not in _NOT_DECISIONS else ""


def streets(history: History) -> list[str]:
    """Return the names of a hand's streets, in their order."""
    boards = (BOARD.match(words) for seat, words in history if seat is None)
    return [_FIRST_STREET, *(board["street"] for board in boards if board)]


def decisions(history: History) -> Iterator[LoggedDecision]:
    """Yield the decisions of both players."""
    for seat, words, table in _decision_lines(history):
        yield LoggedDecision(seat, table.street, action_in(words))


def _decision_lines(history: History) -> Iterator[tuple[int, str, "_LoggedTable"]]:
    """Yield each line that tells of a decision, with the table as it stood before."""
    table = _LoggedTable()
    for seat, words in history:
        if seat is not None:
            if AWARD.fullmatch(words):
                return
            if action_in(words):
                yield seat, words, table
        table.apply(seat, words)


class TurnReader:
    """Reads the turns of a log's hands. Its streets are in the order in which they first came."""

    def __init__(self) -> None:
        self._streets: dict[str, Street] = {}

    def turns(self, history: History) -> list[Turn]:
        """Return a hand's bets, bids and discards. The stacks are not known, so none is all-in."""
        turns = []
        for number, (seat, words, table) in enumerate(_decision_lines(history)):
            if table.street not in self._streets and len(self._streets) < MAX_STREETS:
                self._streets[table.street] = Street(len(self._streets), table.street)
            try:
                action = logged_action(words)
            except InputError:  # An unknown engine may use a usual verb in a way of its own.
                continue
            if action and table.street in self._streets:
                turn = table.turn(seat, action, self._streets[table.street], number)
                if action.kind != "raise" or turn.risk > turn.to_call:
                    turns.append(turn)
        return turns


def logged_action(words: str) -> Action | None:
    """Return the action in the words after a player's name, if all years' engines word it alike.

    Raises:
        InputError: It lacks its amount or its card.
    """
    if found := _ACTION.fullmatch(words):
        return read_action(found["kind"] + (found["amount"] or ""))
    if found := _DISCARD.fullmatch(words):
        return discard(found["card"])
    return None


def facets(history: History, seat: int) -> dict[str, str]:
    """Return the labels by which a report groups a hand, as `Narrator.facets` does.

    Whatever the log says of one player alone, such as "hits their bounty", is a category too.
    """
    labels = {"Seat": _SEAT_NAMES[seat]}
    if made := list(decisions(history)):
        last = made[-1]
        labels["Street of the last move"] = last.street
        labels["Ending"] = _SHOWDOWN
        if last.action == "folds":
            labels["Ending"] = _OWN_FOLD if last.seat == seat else _THEIR_FOLD
    own, theirs = (_happenings(history, each) for each in (seat, 1 - seat))
    for phrase in sorted(own ^ theirs):
        labels[f'"{phrase}"'] = _OWN_EVENT if phrase in own else _THEIR_EVENT
    return labels


def replay(history: History, seat: int) -> Iterator[tuple[Event, Scene]]:
    """Yield each line as an event, with the table after it. All known cards are face up."""
    table = _LoggedTable()
    for actor, words in history:
        table.apply(actor, words)
        yield _event(actor, words, seat), table.scene(seat)


class _LoggedTable:
    """The cards and the chips, as far as the lines so far tell."""

    def __init__(self) -> None:
        self.street = _FIRST_STREET
        self._board: tuple[str, ...] = ()
        self._holes: list[tuple[str, ...]] = [(), ()]
        self._earlier_bets = [0, 0]
        self._bets = [0, 0]

    def apply(self, seat: int | None, words: str) -> None:
        if seat is None:
            self._begin_street(words)
        elif bet := _BET.fullmatch(words):
            self._bets[seat] = int(bet[1])
        elif words == "calls":
            self._bets[seat] = self._bets[1 - seat]
        elif not is_complaint(words):
            self._move_cards(seat, words)

    def turn(self, seat: int, action: Action, street: Street, number: int) -> Turn:
        bet, to_call = self._bets[seat], max(self._bets[1 - seat] - self._bets[seat], 0)
        hole = tuple(map(card_named, self._holes[seat]))
        pot = sum(self._chips_put_in())
        return Turn(seat, action, street, number, pot, bet, to_call, is_all_in=False, hole=hole)

    def scene(self, seat: int) -> Scene:
        put_in = self._chips_put_in()
        own, other = (
            PlayerArea(
                self._holes[each] or (HIDDEN,),
                f"{put_in[each]:,} put in, {_SEAT_NAMES[each].lower()}",
            )
            for each in (seat, 1 - seat)
        )
        return Scene(f"{self.street}, pot {sum(put_in):,}", self._board, own, other)

    def _chips_put_in(self) -> list[int]:
        return [earlier + bet for earlier, bet in zip(self._earlier_bets, self._bets, strict=True)]

    def _begin_street(self, line: str) -> None:
        if board := BOARD.match(line):
            self.street, self._board = board["street"], tuple(board["cards"].split())
            stated = _CHIPS_PUT_IN.search(line)  # It includes any payment that was not a bet.
            self._earlier_bets = list(map(int, stated.groups())) if stated else self._chips_put_in()
            self._bets = [0, 0]

    def _move_cards(self, seat: int, words: str) -> None:
        cards, hole = tuple(_CARD.findall(words)), self._holes[seat]
        if cards and words.startswith(("dealt", "hand:", "shows")):
            self._holes[seat] = cards
        elif "dealt" in words:
            self._holes[seat] = hole + tuple(card for card in cards if card not in hole)
        elif words.startswith("discards"):
            self._holes[seat] = tuple(card for card in hole if card not in cards)


def _happenings(history: History, seat: int) -> set[str]:
    """Return what the log says of a seat, apart from decisions, without cards and numbers."""
    return {
        " ".join(_DETAILS.sub("", words).split())
        for actor, words in history
        if actor == seat and not (action_in(words) or is_complaint(words))
    } - {"awarded", ""}


def _event(actor: int | None, words: str, seat: int) -> Event:
    who: Who = "" if actor is None else "own" if actor == seat else "other"
    if actor is None and (board := BOARD.match(words)):
        return Event(who, board["street"], tuple(board["cards"].split()))
    text, _, last = words.rpartition(" [" if words.endswith("]") else " ")
    cards = tuple(last.removesuffix("]").split())
    ends_in_cards = text and cards and all(map(_CARD.fullmatch, cards))
    return Event(who, text, cards) if ends_in_cards else Event(who, words)
