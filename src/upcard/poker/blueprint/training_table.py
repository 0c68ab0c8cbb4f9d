"""A variant in the form that the training kernels take, and dealing its hands at random."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.jit.kernels import i64, kernel_helper, short_kernel
from upcard.jit.streams import next_uniform
from upcard.poker.blueprint.secret_inference import lasting_secrets
from upcard.poker.blueprint.stages import stage_of_step
from upcard.poker.rules import flow
from upcard.poker.rules.hand_rules import HandRules
from upcard.poker.rules.records import HAND, NOBODY, Record, copy_hand
from upcard.poker.rules.rollouts import draw_card, draw_outcome, draw_secrets
from upcard.poker.rules.stakes import Stakes

_CHANCE_TO_KNOW_SECRET = 0.6
"""If a secret can be worked out from earlier hands, a blueprint learns to play both ways."""


class TrainingTable(NamedTuple):
    """The rules and the stakes.

    Attributes:
        steps: The rules' `STEP` records.
        stage_of_step: The stage of each.
        new_hand: An array of one hand that has no deal and no chips.
        secret_pool: Many draws of the payoff's secrets.
        card_count: The cards in a deal.
        stakes: The chips.
        chance_to_know: The chance that a seat is told the other's secret.
    """

    steps: NDArray[Any]
    stage_of_step: NDArray[np.int64]
    new_hand: NDArray[Any]
    secret_pool: NDArray[np.uint8]
    card_count: int
    stakes: Stakes
    chance_to_know: float

    @classmethod
    def for_rules(cls, rules: HandRules, stakes: Stakes) -> "TrainingTable":
        """Return the table at which those rules are played for those stakes."""
        new_hand = np.frombuffer(rules.new_hand, HAND).copy()
        new_hand["asks_all_in"] = False  # An engine may ask a player who has no choice.
        card_count = rules.pile_starts[-1]
        chance_to_know = _CHANCE_TO_KNOW_SECRET if lasting_secrets(rules) else 0.0
        return cls(
            rules.steps,
            stage_of_step(rules),
            new_hand,
            rules.secret_pool,
            card_count,
            stakes,
            chance_to_know,
        )


@short_kernel
def deal_hand(table: TrainingTable, hand: Record, sight: Record, stream: int) -> int:
    """Begin a random hand, and draw who knows the other's secret. Return the advanced stream."""
    copy_hand(hand, table.new_hand[0])
    undealt, count = hand.undealt, 0
    for slot in range(table.card_count):
        hand.cards[slot], undealt, stream = draw_card(undealt, stream)
    for step in table.steps:
        for _ in range(step.draws):
            hand.draws[count], stream = draw_outcome(step.thresholds, stream)
            count += 1
    stream = draw_secrets(hand, table.secret_pool, i64(NOBODY), stream)
    for seat in range(2):
        draw, stream = next_uniform(stream)
        sight.knows_their_secret[seat] = draw < table.chance_to_know
    flow.post(hand, table.stakes.stacks, table.stakes.blinds, table.stakes.ante)
    flow.start(hand, table.steps)
    return stream


@kernel_helper
def sign_for(seat: int) -> float:
    """Return the factor between a payoff to seat 0 and the same payoff to `seat`."""
    return 1.0 - 2 * seat
