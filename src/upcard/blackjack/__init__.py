"""Blackjack: score a chart exactly, find the best one, or evolve one.

>>> from upcard import blackjack
>>> round(blackjack.score("thorp", blackjack.Rules(decks=1)).ev, 6)
-0.00409
"""

from upcard.blackjack.chart import Chart, Code
from upcard.blackjack.chart_file import read_chart, write_chart
from upcard.blackjack.evolution import EvolutionSettings, Generation
from upcard.blackjack.evolution_run import Evolution, evolve
from upcard.blackjack.rules import Rules
from upcard.blackjack.scoring import Mistake, Score, score
from upcard.blackjack.simulation import Simulation
from upcard.blackjack.solver import Solution, hand_values, solve

__all__ = [
    "Chart",
    "Code",
    "Evolution",
    "EvolutionSettings",
    "Generation",
    "Mistake",
    "Rules",
    "Score",
    "Simulation",
    "Solution",
    "evolve",
    "hand_values",
    "read_chart",
    "score",
    "solve",
    "write_chart",
]
