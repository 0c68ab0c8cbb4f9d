"""The flow of a round: the deal, the peek, the player's actions and the settlement.

    state = start_round(table, number)
    while not state.is_over:
        state = play_action(table, state, action)

The simulator runs this loop inside a kernel, and `interactive` runs it step by step. The state is
an immutable tuple, so that the compiler can keep it in registers.

Payoffs are counted in half bets, which keeps them whole numbers. What a natural pays need not be
whole, so a winning natural counts here as a plain win, and the caller applies the table's payout.
"""

from typing import NamedTuple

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
from upcard.blackjack.simulation.dealing import Table, burn_until_bust, deal, deal_split_hands, draw
from upcard.blackjack.totals import ACE, AFTER_DRAW, BUST, NATURAL, SHOWDOWN
from upcard.jit.kernels import i64, kernel_helper, u64

ONE_BET = 2
"""The initial bet, in half bets."""
DOUBLED_BET = 2 * ONE_BET


class ActiveHand(NamedTuple):
    """The player's hand that is being played, or the last one once the round is over.

    Attributes:
        total: Its total, as `totals` numbers them.
        turn: The kind of decision that it faces, one of `policy.TURNS`.
        position: Its place among the round's hands, from 0.
        size: How many cards it holds.
    """

    total: int
    turn: int
    position: int
    size: int


class RoundState(NamedTuple):
    """Where a round stands. The cards themselves are in the `Table`.

    Attributes:
        upcard: The dealer's upcard.
        dealer: The dealer's final total. It is dealt in advance, and the player must not see it.
        hand: The hand to act.
        hand_count: How many hands the player has: 1 until a split.
        payoff: What the finished hands have won, in half bets.
        is_over: Whether every hand is settled.
    """

    upcard: int
    dealer: int
    hand: ActiveHand
    hand_count: int
    payoff: int
    is_over: bool


@kernel_helper
def start_round(table: Table, number: int) -> RoundState:
    """Deal round `number`, and return its state before the player's first action."""
    total, upcard, dealer = deal(table, number)
    return opening_state(table, total, upcard, dealer)


@kernel_helper
def opening_state(table: Table, total: int, upcard: int, dealer: int) -> RoundState:
    """Return the state of a round that has just been dealt."""
    turn = PAIR if table.first_card == table.second_card else FIRST
    hand = ActiveHand(i64(total), i64(turn), i64(0), i64(2))
    return RoundState(i64(upcard), i64(dealer), hand, i64(1), i64(0), False)


@kernel_helper
def is_decided_by_natural(table: Table, state: RoundState) -> bool:
    """Return whether the player has a natural, or the peek finds one."""
    return state.hand.total == NATURAL or (state.dealer == NATURAL and table.peek)


@kernel_helper
def action_at_natural(early_surrender: bool, action: int) -> int:
    """Return what is left of a first action if a natural decides: at most an early surrender."""
    return SURRENDER if early_surrender and action == SURRENDER else STAND


@kernel_helper
def play_action(table: Table, state: RoundState, action: int) -> RoundState:
    """Play one of `policy.ACTIONS`, which must be legal, and return the new state."""
    hand = state.hand
    if action == HIT:
        hand = _draw_to(table, hand)
        if hand.total != BUST:
            if hand.size == table.charlie and state.hand_count == 1:
                return _updated(state, hand, charlie_payoff(state.dealer), True)
            return _updated(state, hand, state.payoff, False)
    elif action == DOUBLE:
        return _settle_hand(table, state, _draw_to(table, hand), DOUBLED_BET)
    elif action == SPLIT:
        return _split(table, state)
    elif action == SURRENDER:
        return _updated(state, hand, surrender_payoff(table.early_surrender, state.dealer), True)
    return _settle_hand(table, state, hand, ONE_BET)


@kernel_helper
def showdown_payoff(total: int, dealer: int, bet: int) -> int:
    """Return what a hand that ends on `total` wins or loses against the dealer's final total."""
    return bet * i64(SHOWDOWN[u64(total), u64(dealer)])


@kernel_helper
def surrender_payoff(early_surrender: bool, dealer: int) -> int:
    """Return the payoff of a surrender. After a late one, a natural takes the whole bet."""
    return -ONE_BET if dealer == NATURAL and not early_surrender else -ONE_BET // 2


@kernel_helper
def charlie_payoff(dealer: int) -> int:
    """Return the payoff of a Charlie, which beats everything but a natural."""
    return -ONE_BET if dealer == NATURAL else ONE_BET


@kernel_helper
def insurance_payoff(dealer: int) -> int:
    """Return the payoff of insurance, a side bet of a half that pays 2 to 1 on a natural."""
    return ONE_BET if dealer == NATURAL else -ONE_BET // 2


@kernel_helper
def split_hands_may_act(table: Table) -> bool:
    """Return False for split aces that get one card each and must stand."""
    may_act: bool = table.first_card != ACE or table.hit_split_aces
    return may_act


@kernel_helper
def _draw_to(table: Table, hand: ActiveHand) -> ActiveHand:
    total = AFTER_DRAW[u64(hand.total), draw(table)]
    return ActiveHand(i64(total), i64(LATER), hand.position, hand.size + 1)


@kernel_helper
def _split_hand(table: Table, position: int) -> ActiveHand:
    turn = LATER if table.first_card == ACE and table.hit_split_aces else SPLIT_HAND
    return ActiveHand(i64(table.split_totals[position]), i64(turn), i64(position), i64(2))


@kernel_helper
def _split(table: Table, state: RoundState) -> RoundState:
    """Split and resplit the pair, and move to the first of its hands."""
    burn_until_bust(table, state.hand.total)
    hand_count = deal_split_hands(table)
    is_over = not split_hands_may_act(table)
    payoff = 0
    if is_over:
        for position in range(hand_count):
            payoff += showdown_payoff(table.split_totals[position], state.dealer, ONE_BET)
    first_hand = _split_hand(table, i64(0))
    return RoundState(state.upcard, state.dealer, first_hand, hand_count, payoff, is_over)


@kernel_helper
def _settle_hand(table: Table, state: RoundState, hand: ActiveHand, bet: int) -> RoundState:
    """Pay a finished hand, and move to the next split hand if there is one."""
    payoff = state.payoff + showdown_payoff(hand.total, state.dealer, bet)
    if hand.position + 1 == state.hand_count:
        return _updated(state, hand, payoff, True)
    burn_until_bust(table, hand.total)
    return _updated(state, _split_hand(table, hand.position + 1), payoff, False)


@kernel_helper
def _updated(state: RoundState, hand: ActiveHand, payoff: int, is_over: bool) -> RoundState:
    return RoundState(state.upcard, state.dealer, hand, state.hand_count, payoff, is_over)
