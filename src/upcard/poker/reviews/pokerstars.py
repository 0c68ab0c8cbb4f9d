"""Reading hand histories as PokerStars saves them, in English."""

import functools
import itertools
import re
from collections.abc import Callable, Iterator
from decimal import Decimal

from upcard.core.cards import parse_cards
from upcard.poker.reviews.records import (
    CUT_SHORT,
    OTHER_GAME,
    HandRecord,
    MoveKind,
    RecordedMove,
    SkippedHandError,
)

_CHIPS = r"[^\d\s()]{0,3}(\d[\d,]{0,20}(?:\.\d{1,6})?)"
"""An amount, after any sign of a currency."""
_HEADER = re.compile(r"PokerStars [\w ]{0,20}?(?:Hand|Game) #(\d+):", re.IGNORECASE)
_GAME = re.compile(r"(?<!\+ )Hold.em No Limit", re.IGNORECASE)
_BLINDS = re.compile(rf"\({_CHIPS}/{_CHIPS}")
_BUTTON = re.compile(r"Seat #(\d{1,2}) is the button")
_SEAT = re.compile(rf"Seat (\d{{1,2}}): (.+) \({_CHIPS} in chips.*")
_DEALT = re.compile(r"Dealt to (.+) \[(.. ..)\]")
_STREET = re.compile(r"\*\*\* (?:FIRST )?(FLOP|TURN|RIVER) \*\*\* .*\[([^]]*)\]")
_TOTAL_POT = re.compile(rf"Total pot {_CHIPS}")
_MOVE = re.compile(
    r"(posts the ante|posts small blind|posts big blind|posts small & big blinds|folds|checks|"
    rf"calls|bets|raises \S+ to)(?: {_CHIPS})?(?: and is all-in| \[.*\])?"
)
_STREETS = ("FLOP", "TURN", "RIVER")
_KINDS: dict[str, MoveKind] = {
    "folds": "fold",
    "checks": "call",
    "calls": "call",
    "bets": "raise",
    "raises": "raise",
}


def hands_in(text: str) -> Iterator[tuple[str, Callable[[], HandRecord]]]:
    """Yield each hand's number, and a function that reads it or raises `SkippedHandError`."""
    headers = list(_HEADER.finditer(text))
    for header, following in itertools.zip_longest(headers, headers[1:]):
        lines = text[header.start() : following and following.start()].splitlines()
        yield header[1], functools.partial(_record, [line.strip() for line in lines])


def _record(lines: list[str]) -> HandRecord:
    header, blinds = lines[0], _BLINDS.search(lines[0])
    if not _GAME.search(header) or " Cap " in header:
        raise SkippedHandError(OTHER_GAME)
    if "*** SUMMARY ***" not in lines or "*** HOLE CARDS ***" not in lines:
        raise SkippedHandError(CUT_SHORT)
    cards_dealt, summary = lines.index("*** HOLE CARDS ***"), lines.index("*** SUMMARY ***")
    button = next(filter(None, map(_BUTTON.search, lines[:cards_dealt])), None)
    total_pot = next(filter(None, map(_TOTAL_POT.match, lines[summary:])), None)
    if not (blinds and button and total_pot):
        raise SkippedHandError("it does not state its blinds, its button and its pot")

    seats = list(filter(None, map(_SEAT.fullmatch, lines[:cards_dealt])))
    seats.sort(key=lambda seat: (int(seat[1]) <= int(button[1]), int(seat[1])))
    said = [_player_and_move(line, [seat[2] for seat in seats]) for line in lines[:summary]]
    playing = {name for name, move in said if move}
    names = [seat[2] for seat in seats if seat[2] in playing]
    stacks = [_chips(seat[3]) for seat in seats if seat[2] in playing]

    record = HandRecord(names, stacks, {}, _chips(blinds[2]), [], (), _chips(total_pot[1]))
    street, has_small_blind = 0, False
    for line, (name, move) in zip(lines, said, strict=False):
        if move:
            verb, amount = move[1], _chips(move[2] or "0")
            for kind, chips in _meaning(verb, amount, record.big_blind, has_small_blind):
                record.moves.append(RecordedMove(street, names.index(name), kind, chips))
            has_small_blind |= verb == "posts small blind"
        elif (dealt := _DEALT.fullmatch(line)) and dealt[1] in names:
            record.holes[names.index(dealt[1])] = parse_cards(dealt[2])
        elif cards := _STREET.fullmatch(line):
            street = _STREETS.index(cards[1]) + 1
            record = record._replace(board=record.board + parse_cards(cards[2]))
    return record


def _player_and_move(line: str, names: list[str]) -> tuple[str, re.Match[str] | None]:
    """Return who moves in a line, and how. A name may have any characters, a colon too."""
    for name in names:
        if line.startswith(f"{name}: ") and (move := _MOVE.fullmatch(line, len(name) + len(": "))):
            return name, move
    return "", None


def _meaning(
    verb: str, amount: Decimal, big_blind: Decimal, has_small_blind: bool
) -> list[tuple[MoveKind, Decimal]]:
    """A player who has missed its blinds posts them both, and the small one is then dead."""
    if verb == "posts small & big blinds":
        return [("blind", min(amount, big_blind)), ("dead", amount - min(amount, big_blind))]
    if verb == "posts the ante" or (verb == "posts small blind" and has_small_blind):
        return [("dead", amount)]
    return [(_KINDS.get(verb.split()[0], "blind"), amount)]


def _chips(text: str) -> Decimal:
    return Decimal(text.replace(",", ""))
