"""Blackjack: score a chart exactly, find the best chart, evaluate one hand, or count cards.

Outside `counting`, an EV (expected value) is the player's mean payoff per initial bet, for one
round dealt from a full shoe. An EV of -0.004 is thus a house edge of 0.4%.

>>> from upcard import blackjack
>>> round(blackjack.score("thorp", blackjack.Rules(decks=1, split_hands=1)).ev, 6)
-0.00409

The package has five layers, and each imports only from those before it:

1. `rules`, `totals`, `chart` and `policy` define the game, and a strategy for it.
2. `exact` computes EVs, `simulation` deals cards, and `chart_parser` reads people's charts.
3. `chart_file`, `decisions`, `solver` and `scoring` hold the public functions built on those.
4. `evolution` breeds charts with a genetic algorithm, and `drills` quizzes a person on one.
5. `counting` deals a shoe to its cut card, and finds what a card counter wins and risks there.
"""

from upcard.blackjack.chart import Chart, Code
from upcard.blackjack.chart_file import read_chart, write_chart
from upcard.blackjack.counting.betting import BetSettings
from upcard.blackjack.counting.game import ShoeSettings
from upcard.blackjack.counting.index_search import IndexTable, indices
from upcard.blackjack.counting.removal_effects import Removal, removal
from upcard.blackjack.counting.run import Count, bets, count
from upcard.blackjack.counting.tag_evolution import CountEvolution, TagSettings, evolve_count
from upcard.blackjack.decisions import Decision, hand
from upcard.blackjack.evolution.run import Evolution, evolve
from upcard.blackjack.evolution.settings import EvolutionSettings
from upcard.blackjack.rules import Rules
from upcard.blackjack.scoring import Score, score
from upcard.blackjack.solver import Solution, solve

__all__ = [
    "BetSettings",
    "Chart",
    "Code",
    "Count",
    "CountEvolution",
    "Decision",
    "Evolution",
    "EvolutionSettings",
    "IndexTable",
    "Removal",
    "Rules",
    "Score",
    "ShoeSettings",
    "Solution",
    "TagSettings",
    "bets",
    "count",
    "evolve",
    "evolve_count",
    "hand",
    "indices",
    "read_chart",
    "removal",
    "score",
    "solve",
    "write_chart",
]
