"""Safe subgame solving, by the re-solving gadget.

A subgame that is solved from a guess at the opponent's range may be played so that other hands gain
by coming into it. In the gadget game of Burch, Johanson and Bowling (2014, "Solving Imperfect
Information Games Using Decomposition"), each of the opponent's hands first chooses whether to
*enter* the subgame, or to take the value that an earlier solve promised it. A solution then holds
every hand to that value, so the new strategy is no more exploitable than the earlier one.

The gadget alone does not care how little the opponent gets, once that is under its promise. So an
estimate of its range is also made to enter, as in DeepStack (Moravčík et al. 2017). The more weight
the free hands have beside that estimate, the closer the result keeps to the promise.
"""

from typing import Any, NamedTuple

import numpy as np

from upcard.poker.solver.cfr import Numbers, Solver
from upcard.poker.solver.deals import Deal
from upcard.poker.solver.public_tree import FlatTree


class Gadget(NamedTuple):
    """The opponent's choice before a subgame.

    Attributes:
        opponent: Its number.
        free_weights: The weight of each of its hands that may enter, beside those that must.
        promised: The counterfactual value of each hand if it stays out.
    """

    opponent: int
    free_weights: Numbers
    promised: Numbers


class GadgetSolver(Solver):
    """A `Solver` in which the opponent's range is its own `weights`, plus the hands that enter."""

    def __init__(
        self, tree: FlatTree, deal: Deal, weights: list[Numbers], gadget: Gadget, **options: Any
    ) -> None:
        super().__init__(tree, deal, weights, **options)
        self._gadget = gadget
        self._estimate = weights[gadget.opponent]
        self._regrets = np.zeros((2, len(self._estimate)))  # Those of entering, and of staying out.
        self._entries_so_far = np.zeros(len(self._estimate))
        self._weight_so_far = 0.0

    @property
    def entry_chances(self) -> Numbers:
        """How often each hand enters, in the average strategy."""
        return self._entries_so_far / self._weight_so_far

    def iterate(self, count: int = 1) -> None:
        """Run some iterations, in each of which the choice is updated too, as in CFR+."""
        opponent, _, promised = self._gadget
        for _ in range(count):
            totals = self._regrets.sum(axis=0)
            enters = np.divide(self._regrets[0], totals, np.zeros_like(totals), where=totals > 0)
            self._let_in(enters)
            gains = self.iterate_once(values_of=opponent) - promised
            self._regrets = (self._regrets + gains * [1 - enters, -enters]).clip(min=0)
            weight = self.variant.discount(self.iterations).strategy_weight
            self._entries_so_far += weight * enters
            self._weight_so_far += weight
        self._let_in(self.entry_chances)

    def _let_in(self, chances: Numbers) -> None:
        self.set_range(self._gadget.opponent, self._estimate + self._gadget.free_weights * chances)
