"""Rounds that Python plays one action at a time, on the same deals as the simulator."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.blackjack.policy import LATER, PAIR, STAND, legal_actions
from upcard.blackjack.rules import Rules
from upcard.blackjack.simulation.dealing import (
    draw,
    new_table,
    play_dealer,
    shuffle,
    take_from_shoe,
)
from upcard.blackjack.simulation.round import (
    ONE_BET,
    ActiveHand,
    RoundState,
    action_at_natural,
    insurance_payoff,
    is_decided_by_natural,
    opening_state,
    play_action,
    start_round,
)
from upcard.blackjack.totals import (
    ACE,
    BUST,
    CARD_NAMES,
    NATURAL,
    OPENING,
    POINTS,
    TOTAL_NAMES,
    count_of,
    total_of,
    value_of_card,
)
from upcard.core.seeds import Key
from upcard.jit.kernels import short_kernel


class HandObservation(NamedTuple):
    """What the player can see of a round.

    Attributes:
        total: What the hand counts, or 22 for any bust.
        is_soft: Whether an ace in it counts as 11.
        upcard: The value of the dealer's upcard, from 2 to 11.
        has_two_cards: Whether the hand has not drawn yet.
        is_first_pair: Whether it is a pair that was dealt at the start of the round.
        is_from_split: Whether it is the first two cards of a split hand.
        charlie_cards: How many cards count towards a Charlie: all of them, or 0 after a split.
    """

    total: int
    is_soft: bool
    upcard: int
    has_two_cards: bool
    is_first_pair: bool
    is_from_split: bool
    charlie_cards: int


class InteractiveTable:
    """One player's seat at a table. Call `deal`, and then `play` until `payoff` is not None.

    Early surrender and insurance are decided before the peek. Where either is offered, the peek
    comes with the first action, so that the legal actions do not give the hole card away.
    """

    def __init__(self, rules: Rules, key: Key, *, offers_insurance: bool = False) -> None:
        self._rules = rules
        self._offers_insurance = offers_insurance
        self._legal_actions: list[list[int]] = legal_actions(rules).tolist()
        self._tables = new_table(rules, key)
        self._rounds_dealt = 0

    def deal(self) -> None:
        """Begin the next round."""
        self._begin(*_start_round(self._tables, self._rounds_dealt))

    def deal_chosen(self, player: Sequence[int], dealer: Sequence[int]) -> None:
        """Begin the next round from chosen cards, and deal the rest from what the shoe has left.

        If the dealer has peeked, a hole card that is not chosen makes no natural, as in `hand`.

        Args:
            player: The player's two or more cards, which must not be bust.
            dealer: The upcard, and perhaps the hole card. The shoe must hold all these cards.
        """
        cards = np.array(player), np.array(dealer)
        while True:
            state, is_decided = _start_chosen_round(self._tables, self._rounds_dealt, *cards)
            peek_finds_natural = state.dealer == NATURAL and self._rules.peek
            if len(player) > 2:
                total = total_of(int(POINTS[list(player)].sum()), ACE in player)
                state = state._replace(hand=ActiveHand(total, LATER, 0, len(player)))
                is_decided = peek_finds_natural
            self._begin(state, is_decided)
            if not peek_finds_natural or self._is_before_peek or len(dealer) == 2:
                return

    def _begin(self, state: RoundState, is_decided_by_natural: bool) -> None:
        self._rounds_dealt += 1
        self._state, self._is_decided = state, is_decided_by_natural
        has_two_cards = state.hand.size == 2
        self.may_insure = self._offers_insurance and has_two_cards and state.upcard == ACE
        self._is_before_peek = self.may_insure or (has_two_cards and self._rules.early_surrender)
        self._insurance = 0

    def insure(self) -> None:
        """Take insurance, which `may_insure` must allow."""
        self._insurance = insurance_payoff(self._state.dealer)
        self.may_insure = False
        self._is_before_peek = self._rules.early_surrender

    def play(self, action: int) -> None:
        """Play one of `policy.ACTIONS`, which must be legal."""
        if self._is_decided:
            action = action_at_natural(self._rules.early_surrender, action)
        self.may_insure = False
        self._state = _play_action(self._tables, self._state, action)

    @property
    def payoff(self) -> float | None:
        """What the round won per initial bet, or None while it is in progress."""
        state = self._state
        if not state.is_over:
            return None
        bets = state.payoff / ONE_BET
        if state.hand.total == NATURAL:
            bets *= self._rules.blackjack_pays
        return bets + self._insurance / ONE_BET

    def observation(self) -> HandObservation:
        """Return what the player can see."""
        total, turn, _, size = self._state.hand
        was_split = self._state.hand_count > 1
        count, is_soft = count_of(total)
        upcard = value_of_card(self._state.upcard)
        return HandObservation(
            count,
            is_soft,
            upcard,
            size == 2,
            turn == PAIR,
            was_split and size == 2,
            0 if was_split else size,
        )

    def legal_actions(self) -> int:
        """Return the set of legal actions, as the sum of their bits."""
        total, turn, _, _ = self._state.hand
        if total in (BUST, NATURAL) or (self._is_decided and not self._is_before_peek):
            return STAND
        row: int = self._tables[0]["first_card"] if turn == PAIR else total
        return self._legal_actions[turn][row]

    def __str__(self) -> str:
        """Return the round as text. It shows the dealer's total only once the round is over."""
        state = self._state
        dealer = f"Dealer: shows {CARD_NAMES[state.upcard]}"
        player = f"Player: {_total_name(state.hand.total)}"
        if state.hand.turn == PAIR:
            player += f", a pair of {CARD_NAMES[self._tables[0]['first_card']]}s"
        if state.hand_count > 1:
            player += f", in split hand {state.hand.position + 1} of {state.hand_count}"
        if self.payoff is None:
            return f"{dealer}\n{player}"
        return (
            f"{dealer}, ends with {_total_name(state.dealer)}\n{player}\nPayoff: {self.payoff:+g}"
        )


def _total_name(total: int) -> str:
    return {BUST: "a bust", NATURAL: "a natural"}.get(total) or TOTAL_NAMES[total]


# These take the array that holds the table, because Numba is slow to accept a record from Python.


@short_kernel
def _start_round(tables: NDArray[np.void], number: int) -> tuple[RoundState, bool]:
    state = start_round(tables[0], number)
    return state, is_decided_by_natural(tables[0], state)


@short_kernel
def _start_chosen_round(
    tables: NDArray[np.void], number: int, player: NDArray[np.int64], dealer: NDArray[np.int64]
) -> tuple[RoundState, bool]:
    """Take all the chosen cards from the shoe, and deal the player the first two of its own."""
    table = tables[0]
    shuffle(table, number)
    for card in player:
        take_from_shoe(table, card)
    for card in dealer:
        take_from_shoe(table, card)
    table.first_card, table.second_card = player[0], player[1]
    upcard = dealer[0]
    hole_card = dealer[1] if len(dealer) == 2 else draw(table)
    final_total = play_dealer(table, upcard, hole_card)
    state = opening_state(table, OPENING[player[0], player[1]], upcard, final_total)
    return state, is_decided_by_natural(table, state)


@short_kernel
def _play_action(tables: NDArray[np.void], state: RoundState, action: int) -> RoundState:
    return play_action(tables[0], state, action)
