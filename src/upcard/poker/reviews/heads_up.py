"""A pot that is heads-up from the flop, in the terms of a spot."""

from decimal import Decimal
from typing import NamedTuple

from upcard.core.cards import format_cards
from upcard.poker.reviews.preflop_ranges import (
    CALLS,
    CHECK,
    LIMP_CALL,
    RAISES,
    PreflopRanges,
    position_of,
)
from upcard.poker.reviews.records import (
    CUT_SHORT,
    UNFINISHED_ROUND,
    ZERO,
    ChipsInPlay,
    HandRecord,
    RecordedMove,
    SkippedHandError,
    require_consistent,
)
from upcard.poker.rules.streets import BOARD_SIZES, FLOP_BOARD, HOLE_CARDS
from upcard.poker.solver.betting import chips_text

_MAX_CHIPS = 10**9


class PlayedStreet(NamedTuple):
    """One street's betting.

    Attributes:
        board: Its board.
        pot: The pot at its start.
        stack: The effective stack there.
        actions: As in a line, but a bet or raise is "b" or "r" and its total, even if it is all-in.
    """

    board: str
    pot: float
    stack: float
    actions: list[str]


class HeadsUpPot(NamedTuple):
    """All that the review of one hand needs.

    Attributes:
        name: The hand's number or name.
        file: The file that has it.
        big_blind: In chips.
        player: 0 if the player under review acts first, or else 1.
        hole: That player's cards.
        preflop: For oop and ip, the position and the last action before the flop.
        ranges: Their ranges.
        streets: Each street that had betting.
    """

    name: str
    file: str
    big_blind: float
    player: int
    hole: str
    preflop: list[str]
    ranges: list[str]
    streets: list[PlayedStreet]


def heads_up_pot(
    record: HandRecord, name: str, file: str, player: str, ranges: PreflopRanges
) -> HeadsUpPot:
    """Return a player's pot in a hand, or raise `SkippedHandError`."""
    if player not in record.names:
        raise SkippedHandError("the player is not in it")
    require_consistent(record)
    own = record.names.index(player)
    folded = {move.player for move in record.moves if move.kind == "fold" and not move.street}
    pair = [each for each in range(len(record.names)) if each not in folded]
    if own in folded:
        raise SkippedHandError("the player folded before the flop")
    if len(record.board) < FLOP_BOARD or len(pair) < 2:
        raise SkippedHandError("it ended before the flop")
    if len(pair) > 2:
        raise SkippedHandError("more than two players saw the flop")
    streets = _streets(record, pair)
    if len(record.holes.get(own, ())) != HOLE_CARDS:
        raise SkippedHandError("the player's cards are not shown")

    blinds = [move.player for move in record.moves if move.kind == "blind" and move.amount]
    big_blind = 1 if 1 in blinds else 0
    positions = [position_of(each, len(record.names), big_blind) for each in pair]
    actions = [_last_preflop_action(record, each) for each in pair]
    return HeadsUpPot(
        name,
        file,
        float(record.big_blind),
        pair.index(own),
        format_cards(sorted(record.holes[own], reverse=True)),
        [f"{position} {action}" for position, action in zip(positions, actions, strict=True)],
        list(map(ranges.range_of, actions, positions)),
        streets,
    )


def _last_preflop_action(record: HandRecord, player: int) -> str:
    raises, action = 0, CHECK
    blinds = (move for move in record.moves if move.player == player and move.kind == "blind")
    posted = sum((move.amount for move in blinds), ZERO)
    for move in record.moves:
        is_own = move.player == player and not move.street
        if is_own and move.kind == "raise":
            action = RAISES[min(raises, len(RAISES) - 1)]
        elif is_own and move.kind == "call" and (raises or posted < record.big_blind):
            has_limped = action == CALLS[0]
            action = LIMP_CALL if has_limped and raises == 1 else CALLS[min(raises, len(CALLS) - 1)]
        raises += move.kind == "raise"
    return action


def _streets(record: HandRecord, pair: list[int]) -> list[PlayedStreet]:
    """Return the streets on which both players had chips."""
    chips, streets, stack = ChipsInPlay(record), list[PlayedStreet](), ZERO
    for move in chips.played():
        if move.street > len(streets):
            stack = min(chips.stacks[each] for each in pair)
            if not stack:
                break
            if streets and streets[-1].actions == ["x"]:
                raise SkippedHandError(UNFINISHED_ROUND)
            if move.street != len(streets) + 1 or len(record.board) < BOARD_SIZES[move.street]:
                raise SkippedHandError("a street is missing")
            if max(stack, chips.pot) > _MAX_CHIPS:
                raise SkippedHandError("it has more than a billion chips")
            board = format_cards(record.board[: BOARD_SIZES[move.street]])
            streets.append(PlayedStreet(board, float(chips.pot), float(stack), []))
        if move.street:
            actions = streets[-1].actions
            is_over = actions[-1:] in (["c"], ["f"]) or actions == ["x", "x"]
            if is_over or move.player != pair[len(actions) % 2]:
                raise SkippedHandError("a player acts out of turn")
            actions.append(_word(move, max(chips.bets), stack))
    if not streets:
        is_all_in = not all(chips.stacks[each] for each in pair)
        raise SkippedHandError("a player was all-in before the flop" if is_all_in else CUT_SHORT)
    return streets


def _word(move: RecordedMove, highest_bet: Decimal, stack: Decimal) -> str:
    """Name an action. What is bet beyond the effective stack does not count."""
    if move.kind == "fold":
        return "f"
    if move.kind == "call" or min(move.amount, stack) <= highest_bet:
        return "c" if highest_bet else "x"
    return ("r" if highest_bet else "b") + chips_text(float(min(move.amount, stack)))
