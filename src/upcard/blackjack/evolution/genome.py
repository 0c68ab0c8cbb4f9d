"""How a chart is encoded as a row of genes."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from upcard.blackjack.chart import Code
from upcard.blackjack.policy import RowChoices, distinct_choices
from upcard.blackjack.rules import Rules
from upcard.blackjack.totals import CARDS, LIVE_TOTALS, hard, soft
from upcard.learn.genetic import Genome, Population

GenomeName = Literal["full", "original"]


class ChartGenome:
    """One gene for each cell that has a choice of codes. Its allele is an index among those codes.

    Attributes:
        choices: The codes that each row may hold.
        genes: The genome, as the genetic algorithm sees it.
    """

    def __init__(self, name: GenomeName, rules: Rules) -> None:
        self.choices = distinct_choices(rules)
        if name == "original":
            self.choices = _original_choices(rules) + self.choices[LIVE_TOTALS:]
        allele_counts = np.array([len(codes) for codes in self.choices], np.uint8)
        self._evolving_rows = np.flatnonzero(allele_counts > 1)
        self._codes_by_row = [np.array(codes, np.uint8) for codes in self.choices]

        mutation_weights = np.ones(len(self._evolving_rows))
        if name == "original":  # The hard, soft and pair tables get equally many mutations.
            table_of_row = np.digitize(self._evolving_rows, [soft(12), LIVE_TOTALS])
            mutation_weights /= np.bincount(table_of_row)[table_of_row]
        self.genes = Genome(
            alleles=allele_counts[self._evolving_rows].repeat(CARDS),
            mutation_weights=mutation_weights.repeat(CARDS),
        )

    def decode(self, population: Population) -> NDArray[np.uint8]:
        """Return the codes of each individual's chart, as [individual, row, upcard]."""
        cells = np.zeros((len(population), len(self.choices), CARDS), np.uint8)
        cells[:, self._evolving_rows] = population.reshape(len(population), -1, CARDS)
        for row, codes in enumerate(self._codes_by_row):
            cells[:, row] = codes.take(cells[:, row])
        return cells


def _original_choices(rules: Rules) -> RowChoices:
    """Return BlackjackGA's choices: hit, stand or double, on hard 4 to 20 and soft 13 to 20.

    It had no surrender. That is added here if the rules allow it.
    """
    fixed = {hard(21): (Code.S,), soft(12): (Code.H,), soft(21): (Code.S,)}
    evolving: tuple[Code, ...] = (Code.H, Code.S, Code.Dh)
    if rules.may_surrender:
        evolving += (Code.Rh, Code.Rs)
    return tuple(fixed.get(total, evolving) for total in range(LIVE_TOTALS))
