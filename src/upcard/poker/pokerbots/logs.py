"""Reading the `gamelog.txt` of any year's official engine."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from upcard.core.cards import parse_cards
from upcard.core.errors import InputError
from upcard.poker.pokerbots.dialect import fill_deal
from upcard.poker.rules.actions import bid, read_action
from upcard.poker.rules.games import BLINDS, STACK
from upcard.poker.rules.hand import HandState

_TITLE = re.compile(r".*Pokerbots - (.+) vs (.+)")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_BOARD = re.compile(r"(?:Flop|Turn|River) \[(.*?)\]")
_FAULTS = ("attempted ", "ran out of time", "disconnected", "response misformatted")
_ACTION = re.compile(r"(fold|call|check|bet|raise|bid)s(?: to)?( \d+)?")


@dataclass
class LoggedHand:
    """One hand. A line about a player is kept as its seat and the words after its name."""

    line: int
    seats: list[int] = field(default_factory=list)
    """Who sits in each: 0 for the player that the title names first."""
    events: list[tuple[int, str]] = field(default_factory=list)
    boards: list[str] = field(default_factory=list)
    payoffs: list[float] = field(default_factory=list)

    def deal(self) -> list[tuple[int, str]]:
        """Return what was dealt before anyone acted."""
        return [event for event in self.events if event[1].startswith("dealt ")]


class GameLog(NamedTuple):
    """A contest."""

    names: tuple[str, str]
    hands: list[LoggedHand]
    faults: tuple[list[str], list[str]]
    is_cut_off: bool
    is_auction: bool

    def payoffs(self, player: int) -> list[float]:
        """Return what a player won in each hand."""
        return [hand.payoffs[hand.seats.index(player)] for hand in self.hands]


def read_log(text: str, name: str) -> GameLog:
    """Return the finished hands of a log that messages call `name`."""
    lines = [" ".join(line.split()) for line in _COLOUR.sub("", text).split("\n")]
    title = _TITLE.fullmatch(next(filter(None, lines), ""))
    if not title:
        raise InputError(f'{name} is not a game log: it does not begin "... Pokerbots - A vs B".')
    names, hands, faults = (title[1], title[2]), list[LoggedHand](), (list[str](), list[str]())
    if names[0] == names[1]:
        raise InputError(f"{name} gives both players one name, so they cannot be told apart.")
    # One name may begin with the other.
    about = re.compile(f"({'|'.join(map(re.escape, sorted(names, key=len, reverse=True)))}) (.*)")
    is_cut_off = not any(line.startswith("Final, ") for line in lines)
    for number, line in enumerate(lines[: -1 if is_cut_off else None], 1):
        if line.startswith("Round #"):
            hands.append(LoggedHand(number))
        elif hands and (board := _BOARD.match(line)):
            hands[-1].boards.append(board[1])
        elif hands and (found := about.fullmatch(line)):
            player, words, hand = names.index(found[1]), found[2], hands[-1]
            hand.seats = hand.seats or [player, 1 - player]
            hand.events.append((hand.seats.index(player), words))
            if words.startswith(_FAULTS):
                faults[player].append(f"Hand {len(hands)}: {line}")
            elif award := re.fullmatch(r"awarded (-?\d{1,15}(?:\.\d+)?)", words):
                hand.payoffs.append(float(award[1]))
    if is_cut_off and hands and len(hands[-1].payoffs) < 2:
        hands.pop()
    for hand in hands:
        if len(hand.payoffs) != 2 or hand.payoffs[0] != -hand.payoffs[1]:
            raise InputError(f"{name}, line {hand.line}: this hand lacks two awards that cancel.")
    if not hands:
        raise InputError(f"{name} has no finished hand.")
    is_auction = any(
        line.startswith(("Players submitted bids", "Players did not reach")) for line in lines
    )
    return GameLog(names, hands, faults, is_cut_off, is_auction)


def replayed(hand: LoggedHand) -> HandState | None:
    """Return an Auction Hold'em hand, or None if it is not one by the standard rules."""
    holes, actions, bids = [tuple[int, ...]()] * 2, [], {}
    try:
        for seat, words in hand.events:
            if cards := re.fullmatch(
                r"(dealt|shows|won the auction and was dealt) \[(.*)\]", words
            ):
                holes[seat] = holes[seat][:2] * cards[1].startswith("won") + parse_cards(cards[2])
            elif action := _ACTION.fullmatch(words):
                actions.append(read_action(action[1] + (action[2] or "")))
                if action[1] == "bid":
                    bids[seat] = actions[-1].amount
        thirds = [
            (*holes[seat][2:], None)[0] for seat in sorted(bids) if bids[seat] == max(bids.values())
        ]
        board = parse_cards(hand.boards[-1] if hand.boards else "")
        state = HandState(parse_cards(fill_deal(holes, board, thirds)), (STACK, STACK), BLINDS)
        for each in actions:
            if state.seat is not None or each not in (bid(0), read_action("check")):
                state.apply(each)
        is_whole = len(state.view(0).board) == len(board) and all(len(hole) >= 2 for hole in holes)
        return state if is_whole and state.payoff() == hand.payoffs[0] else None
    except InputError:
        return None


def shows_every_third_card(log: GameLog) -> bool:
    """Return whether it names the auction's card when dealt, as early engines did not."""
    return all(
        any(words.startswith("won the auction") for _, words in hand.events)
        for hand in log.hands
        if hand.boards
    )
