"""A round that is dealt in a casino's order, and played by the count.

`simulation.round` deals the dealer's hand first, so that every chart meets the same cards. A count
depends on the true order, so this flow is its own. The legal actions and the payoffs are shared.

Each player gets a card, then the dealer the upcard, then each player another, and then the dealer
the hole card. A split hand is finished before the next gets its second card. The hole card is
shown at the end of every round, and the dealer draws only if some hand still needs a showdown.
"""

from typing import NamedTuple

from upcard.blackjack.counting.game import count_row
from upcard.blackjack.counting.index_plays import RESPLIT
from upcard.blackjack.counting.shoe import (
    CHARLIE,
    CHART_ROW,
    SURRENDERED,
    Shoe,
    ShoeDecision,
    prepare_the_rest,
)
from upcard.blackjack.policy import (
    DOUBLE,
    FIRST,
    HIT,
    LATER,
    PAIR,
    SPLIT,
    SPLIT_HAND,
    STAND,
    SURRENDER,
)
from upcard.blackjack.rules import NO_CHARLIE
from upcard.blackjack.simulation.round import ONE_BET, action_at_natural, insurance_payoff
from upcard.blackjack.totals import ACE, AFTER_DRAW, AFTER_SPLIT, BUST, NATURAL, OPENING
from upcard.jit.kernels import i64, kernel_helper, u64


class _SeatView(NamedTuple):
    """What a player decides by. The counter has not seen the `hidden_points` of the hole card."""

    upcard: int
    hidden_points: int
    is_counter: bool


class _FinishedHand(NamedTuple):
    """A finished hand: the `position` after it, its `ending`, and how many `bets` are on it."""

    position: int
    ending: int
    bets: int


class _PlayedSeat(NamedTuple):
    """A player's finished hands. After a split they are in the shoe, and `hand` has no bets."""

    hand: _FinishedHand
    split_hands: int
    needs_showdown: bool


class PlayedRound(NamedTuple):
    """A finished round.

    Attributes:
        position: The position after it.
        payoff: What the counter won, per initial bet.
    """

    position: int
    payoff: float


@kernel_helper
def row_of_count(shoe: Shoe, half_points: int, seen: int) -> int:
    """Return the count row, given the number of cards `seen` and the sum of their half points."""
    slope, intercept = shoe.count_lines[u64(seen), 0], shoe.count_lines[u64(seen), 1]
    return count_row(i64(half_points), slope, intercept, shoe.negative_shift)


@kernel_helper
def play_round(shoe: Shoe, start: int) -> PlayedRound:
    """Play the round that begins at the position `start`."""
    while True:
        played = _deal_and_play(shoe, start)
        if played.position <= shoe.prepared:
            return played
        prepare_the_rest(shoe, start)


@kernel_helper
def _deal_and_play(shoe: Shoe, start: int) -> PlayedRound:
    hands = shoe.players + 1
    dealt = start + 2 * hands
    upcard, hole_card = shoe.cards[u64(start + hands - 1)], shoe.cards[u64(dealt - 1)]
    dealer = i64(OPENING[upcard, hole_card])
    is_peeked = (dealer == NATURAL) & shoe.peek
    counter = _SeatView(i64(upcard), i64(shoe.half_points[hole_card]), True)
    shoe.decision_count = 0

    position, needs_showdown = dealt, False
    other = _SeatView(counter.upcard, counter.hidden_points, False)
    for first_card in range(start, start + shoe.players - 1):
        seat = _play_seat(shoe, other, first_card, dealt, position, is_peeked)
        position = seat.hand.position
        needs_showdown |= seat.needs_showdown
    seat = _play_seat(shoe, counter, start + shoe.players - 1, dealt, position, is_peeked)
    position, dealer = _play_dealer(
        shoe, seat.hand.position, dealer, needs_showdown | seat.needs_showdown
    )

    payoff = seat.hand.bets * shoe.payoffs[u64(seat.hand.ending), u64(dealer)]
    for hand in range(seat.split_hands):
        payoff += shoe.split_bets[hand] * shoe.payoffs[shoe.split_endings[hand], u64(dealer)]
    if upcard == ACE and shoe.insures[_row_in_round(shoe, counter, dealt)]:
        payoff += insurance_payoff(dealer) / ONE_BET
    return PlayedRound(position, payoff)


@kernel_helper
def _row_in_round(shoe: Shoe, view: _SeatView, position: int) -> int:
    if not view.is_counter:
        return u64(CHART_ROW)
    return row_of_count(shoe, shoe.running[u64(position)] - view.hidden_points, position - 1)


@kernel_helper
def _decide(shoe: Shoe, view: _SeatView, position: int, turn: int, total: int) -> int:
    """Return the action at the present count. At the turns of pairs, `total` is the card."""
    row = _row_in_round(shoe, view, position)
    action = i64(shoe.actions[row, u64(view.upcard), u64(turn), u64(total)])
    if view.is_counter and shoe.keeps_decisions:
        for field, value in enumerate(ShoeDecision(position, turn, total, i64(row), action)):
            shoe.decisions[shoe.decision_count, field] = value
        shoe.decision_count += 1
    return action


@kernel_helper
def _play_seat(
    shoe: Shoe, view: _SeatView, first_card: int, dealt: int, position: int, is_peeked: bool
) -> _PlayedSeat:
    """Play the seat whose first card is at the position `first_card`. The deal ended at `dealt`."""
    first, second = shoe.cards[u64(first_card)], shoe.cards[u64(first_card + shoe.players + 1)]
    total = i64(OPENING[first, second])
    is_pair = first == second
    # Early surrender is decided before the other players draw, and so is the whole first action.
    decided_at = dealt if shoe.early_surrender else position
    turn, row = i64(PAIR if is_pair else FIRST), i64(first) if is_pair else total
    action = _decide(shoe, view, decided_at, turn, row)
    if is_peeked:
        action = action_at_natural(shoe.early_surrender, action)
    if action == SPLIT:
        return _play_split(shoe, view, position, i64(first))
    hand = _play_hand(shoe, view, position, total, action, shoe.charlie)
    return _PlayedSeat(hand, i64(0), hand.ending < BUST)


@kernel_helper
def _play_hand(
    shoe: Shoe, view: _SeatView, position: int, total: int, action: int, charlie: int
) -> _FinishedHand:
    """Play a hand of two cards from its first `action` on. It wins once it has `charlie` cards."""
    charlie_position = position + charlie - 2
    while action == HIT:
        total = i64(AFTER_DRAW[u64(total), shoe.cards[u64(position)]])
        position += 1
        if position == charlie_position and total != BUST:
            return _FinishedHand(position, i64(CHARLIE), i64(1))
        action = _decide(shoe, view, position, i64(LATER), total)
    if action == DOUBLE:
        doubled = i64(AFTER_DRAW[u64(total), shoe.cards[u64(position)]])
        return _FinishedHand(position + 1, doubled, i64(2))
    return _FinishedHand(position, i64(SURRENDERED) if action == SURRENDER else total, i64(1))


@kernel_helper
def _play_split(shoe: Shoe, view: _SeatView, position: int, pair: int) -> _PlayedSeat:
    hand_count, finished, needs_showdown = 2, 0, False
    while finished < hand_count:
        card = shoe.cards[u64(position)]
        position += 1
        may_resplit = card == pair and hand_count < shoe.max_split_hands[card]
        if may_resplit and _decide(shoe, view, position, i64(RESPLIT), pair) == SPLIT:
            hand_count += 1
            continue
        total, action = i64(AFTER_SPLIT[u64(pair), card]), i64(STAND)
        if pair != ACE or shoe.hit_split_aces:
            action = _decide(shoe, view, position, i64(LATER if pair == ACE else SPLIT_HAND), total)
        position, ending, bets = _play_hand(shoe, view, position, total, action, i64(NO_CHARLIE))
        shoe.split_endings[finished], shoe.split_bets[finished] = ending, bets
        needs_showdown |= ending < BUST
        finished += 1
    return _PlayedSeat(_FinishedHand(position, i64(BUST), i64(0)), hand_count, needs_showdown)


@kernel_helper
def _play_dealer(shoe: Shoe, position: int, dealer: int, needs_showdown: bool) -> tuple[int, int]:
    """Return the position after the dealer's draws, and the dealer's final total."""
    # Two cards are looked at whether they are drawn or not. A mispredicted branch costs more.
    total, drawn = u64(dealer), 0
    for ahead in range(2):
        drawn += shoe.dealer_draws[total]
        total = u64(shoe.dealer_after_draw[total, shoe.cards[u64(position + ahead)]])
    while shoe.dealer_draws[total]:
        total = u64(shoe.dealer_after_draw[total, shoe.cards[u64(position + drawn)]])
        drawn += 1
    return position + drawn * needs_showdown, i64(total) if needs_showdown else dealer
