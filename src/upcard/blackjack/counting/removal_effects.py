"""`removal`: what taking one card out of the shoe does to the EV, and how well tags follow that."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from upcard.blackjack.counting.game import require_finite_shoe
from upcard.blackjack.counting.systems import (
    TAG_NAMES,
    TAG_ORDER,
    CountingSystem,
    SystemLike,
    counting_system,
    standardised,
    tags_by_card,
)
from upcard.blackjack.exact.hand_evs import analyse_shoe
from upcard.blackjack.exact.hands import Floats
from upcard.blackjack.exact.policy_evs import hand_policy_ev, optimal_hand_policy
from upcard.blackjack.rules import DEFAULT_RULES, Rules
from upcard.blackjack.totals import CARDS, ONE_DECK, TEN, full_shoe
from upcard.core.displayable import Displayable
from upcard.runtime.executors import Workers, thread_workers

_GRIFFIN_EFFECTS = tags_by_card(
    np.array([-0.61, 0.38, 0.44, 0.55, 0.69, 0.46, 0.28, 0.0, -0.18, -0.51])
)
"""Peter Griffin's effects for one deck, in percent, from which published correlations come."""
_INSURANCE_EFFECTS = np.where(np.arange(CARDS) == TEN, -9.0, 4.0)


@dataclass(frozen=True)
class Removal(Displayable):
    """The effects of removal under some rules, and a system's correlations with them.

    A correlation is Pearson's, over the 13 ranks. Without a system, all three are None.

    Attributes:
        rules: The table's rules.
        ev: The exact EV of the best play by exact cards, off a full shoe.
        effects: The exact change in that EV when one card is taken out and the play is kept, for
            "A", "2" to "9" and "T".
        system: The counting system, with its `name` and its `tags`, or None.
        betting_correlation: That of the tags with `effects`.
        insurance_correlation: That of the tags with the effects on insurance.
        griffin_correlation: That of the tags with Griffin's effects for one deck. This is the
            betting correlation that books give.
    """

    rules: Rules
    ev: float
    effects: dict[str, float]
    system: CountingSystem | None
    betting_correlation: float | None
    insurance_correlation: float | None
    griffin_correlation: float | None

    def to_json(self) -> dict[str, Any]:
        """Return what `upcard blackjack removal --json` prints."""
        result = {"effects": self.effects, "ev": self.ev, "rules": self.rules.model_dump()}
        if self.system is None:
            return result
        return {
            **result,
            "betting_correlation": self.betting_correlation,
            "insurance_correlation": self.insurance_correlation,
            "griffin_correlation": self.griffin_correlation,
            **self.system.to_json(),
        }


def removal(
    system: SystemLike | None = None, rules: Rules = DEFAULT_RULES, *, workers: int | None = None
) -> Removal:
    """Compute the exact effects of removal, and a counting system's correlations.

    Args:
        system: A name such as "hi-lo", ten tags from the ace to the ten, or None.
        rules: The table's rules.
        workers: The number of threads. None uses every core.

    Returns:
        The effect of each card, and with a system its betting and insurance correlations.

    Raises:
        InputError: If the system cannot be read, or the deck is infinite.

    Example:
        >>> result = removal("hi-lo")
        >>> round(100 * result.effects["5"], 5), round(result.insurance_correlation, 4)
        (0.12334, 0.7601)
    """
    require_finite_shoe(rules)
    chosen = None if system is None else counting_system(system)
    with thread_workers(workers) as pool:
        ev, effects = ev_and_effects(rules, pool)
    betting, insurance, griffin = (
        None if chosen is None else _correlation(chosen.by_card, each)
        for each in (effects, _INSURANCE_EFFECTS, _GRIFFIN_EFFECTS)
    )
    by_name = dict(zip(TAG_NAMES, effects[list(TAG_ORDER)].tolist(), strict=True))
    return Removal(rules, ev, by_name, chosen, betting, insurance, griffin)


def full_and_short_shoes(rules: Rules) -> Floats:
    """Return [shoe, card]: the full shoe, and then that shoe without one of each card in turn."""
    return np.asarray(full_shoe(rules) - np.eye(CARDS + 1, CARDS, k=-1))


def ev_and_effects(rules: Rules, workers: Workers) -> tuple[float, Floats]:
    """Return the EV off a full shoe, and [card]: its effect of removal."""
    evs = np.sum(list(workers.map(functools.partial(_upcard_evs, rules), range(CARDS))), axis=0)
    return float(evs[0]), evs[1:] - evs[0]


def _upcard_evs(rules: Rules, upcard: int) -> list[float]:
    """Return what an upcard adds to the EV on each of `full_and_short_shoes`."""
    policy = optimal_hand_policy(rules, upcard)
    analyses = (analyse_shoe(rules, upcard, shoe) for shoe in full_and_short_shoes(rules))
    return [analysis.frequency * hand_policy_ev(analysis, policy) for analysis in analyses]


def _correlation(first: Floats, second: Floats) -> float:
    return float(np.average(standardised(first) * standardised(second), weights=ONE_DECK))
