"""A variant's *stages*: the steps at which a player is asked to bet, to bid or to discard.

Each stage has its own card buckets and its own trees. All passes of a loop share their stages.
"""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from upcard.poker.rules.hand_rules import HandRules
from upcard.poker.rules.records import BETS

NO_STAGE = -1


@functools.lru_cache(maxsize=16)
def stage_of_step(rules: HandRules) -> NDArray[np.int64]:
    """Return the stage of each step, or `NO_STAGE`. Do not change it."""
    stages = np.full(len(rules.steps), NO_STAGE)
    stage_at_place: dict[tuple[int, ...], int] = {}
    for number, planned in enumerate(rules.plan):
        if rules.steps[number]["asks"]:
            stages[number] = stage_at_place.setdefault(planned.place, len(stage_at_place))
    return stages


def first_steps(rules: HandRules) -> NDArray[Any]:
    """Return, for each stage, the `STEP` record of the first step that has it."""
    stages, firsts = np.unique(stage_of_step(rules), return_index=True)
    steps: NDArray[Any] = rules.steps[firsts[stages != NO_STAGE]]
    return steps


def first_betting_stage(rules: HandRules) -> int:
    """Return the stage of the first betting round, which has any blinds, or `NO_STAGE`."""
    return int(next(iter(np.flatnonzero(first_steps(rules)["asks"] == BETS)), NO_STAGE))
