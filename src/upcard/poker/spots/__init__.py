"""Spots of hold'em after the flop: describing one, solving it, and reading the solution."""

from upcard.poker.spots.leaves import Leaves as Leaves
from upcard.poker.spots.situation import Row as Row
from upcard.poker.spots.situation import Side as Side
from upcard.poker.spots.situation import Situation as Situation
from upcard.poker.spots.solution import Solution as Solution
from upcard.poker.spots.solving import Estimate as Estimate
from upcard.poker.spots.solving import estimate as estimate
from upcard.poker.spots.solving import read_solution as read_solution
from upcard.poker.spots.solving import solve as solve
from upcard.poker.spots.spot import Spot as Spot
from upcard.poker.spots.spot_file import read_spot as read_spot
