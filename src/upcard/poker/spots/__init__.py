"""Spots of hold'em after the flop: describing one, solving it, and reading the solution.

This package is the user's side of `poker.solver`.

| Step | Modules |
|---|---|
| Describe a spot | `spot`, `spot_values`, `spot_errors`, `bet_sizes`, `numbers` |
| Read its file | `spot_file`, `spot_toml` |
| Turn it into the solver's game | `game`, `lines`, `locks`, `leaves`, `precision` |
| Solve it | `solving`, `stopping` |
| Size its memory, and make it fit | `estimates`, `trimming` |
| Read the result | `solution`, `situation`, `range_stats`, `hand_kinds`, `equities` |
| Say how far off a depth limit may be | `leaf_errors` |
| Practise on it | `drills` |
"""

from upcard.poker.spots.estimates import Estimate as Estimate
from upcard.poker.spots.estimates import estimate as estimate
from upcard.poker.spots.leaves import Leaves as Leaves
from upcard.poker.spots.situation import Situation as Situation
from upcard.poker.spots.solution import Solution as Solution
from upcard.poker.spots.solving import read_solution as read_solution
from upcard.poker.spots.solving import solve as solve
from upcard.poker.spots.spot import Spot as Spot
from upcard.poker.spots.spot_file import read_spot as read_spot
