"""A chart as a row of genes."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from upcard.blackjack.chart import Code
from upcard.blackjack.policy import Choices, distinct_choices
from upcard.blackjack.rules import Rules
from upcard.blackjack.totals import CARDS, LIVE_TOTALS, hard, soft
from upcard.learn.genetic import Genome, Population

GenomeName = Literal["full", "original"]


class ChartGenome:
    """A gene for each cell that has a choice of codes; its allele is the code.

    That works because every choice is the first few of H, S, Dh and Ds, which count from 0.
    """

    def __init__(self, name: GenomeName, rules: Rules) -> None:
        self.choices = distinct_choices(rules) if name == "full" else _original_choices()
        counts = np.array([len(codes) for codes in self.choices], np.uint8)
        self._free_rows = np.flatnonzero(counts > 1)
        self._first_choices = np.array([[codes[0]] * CARDS for codes in self.choices], np.uint8)
        weights = np.ones(len(self._free_rows))
        if name == "original":  # Half of its mutations fall in each of its two tables.
            is_soft = self._free_rows >= soft(12)
            weights /= np.where(is_soft, is_soft.sum(), (~is_soft).sum())
        self.genes = Genome(counts[self._free_rows].repeat(CARDS), weights.repeat(CARDS))

    def decode(self, population: Population) -> NDArray[np.uint8]:
        """Return the codes of each individual's chart, as [individual, row, upcard]."""
        codes = np.tile(self._first_choices, (len(population), 1, 1))
        codes[:, self._free_rows] = population.reshape(len(population), -1, CARDS)
        return codes


def _original_choices() -> Choices:
    """BlackjackGA's: hit, stand or double on hard 4-20 and soft 13-20."""
    fixed = {hard(21): (Code.S,), soft(12): (Code.H,), soft(21): (Code.S,)}
    return tuple(fixed.get(total, (Code.H, Code.S, Code.Dh)) for total in range(LIVE_TOTALS))
