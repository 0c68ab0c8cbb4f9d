"""Spots of hold'em after the flop: describing one, solving it, and reading the solution."""

from upcard.poker.spots.leaves import Leaves
from upcard.poker.spots.situation import Row, Side, Situation
from upcard.poker.spots.solution import Solution
from upcard.poker.spots.solving import Estimate, estimate, read_solution, solve
from upcard.poker.spots.spot import Spot
from upcard.poker.spots.spot_file import read_spot

__all__ = [
    "Estimate",
    "Leaves",
    "Row",
    "Side",
    "Situation",
    "Solution",
    "Spot",
    "estimate",
    "read_solution",
    "read_spot",
    "solve",
]
