"""All-in equity of hands and weighted ranges, by enumeration or by Monte Carlo.

| Module | Job |
|---|---|
| `calculation` | The public `equity`, which checks its arguments and picks an engine |
| `matchup` | The input of every engine, after card removal, and the tally that they all return |
| `results` | The public result, made from a tally |
| `runouts` | The boards that the exact engines enumerate, reduced by suit isomorphism |
| `exact_patterns` | Exact equity of two ranges of two-card hands, by counting groups of boards |
| `exact_sweep`, `exact_pairwise` | The same board by board, for wide ranges and for narrow ones |
| `exact_multiway` | Exact equity of three players or more |
| `monte_carlo` | Sampled equity: the choice of a method, and the standard errors |
| `heads_up_trials`, `multiway_trials` | The kernels that deal and evaluate trials |
| `weighted_sampling` | Drawing combos by their weights, with alias tables |
| `strength_tables` | The table of standings from which hand strength and potential come |

A variant's equity and hand strength go through these:

| Module | Job |
|---|---|
| `variant_hands` | Reads hands of any size, also those that a `Range` cannot hold |
| `starting_point` | Finds where in the variant's hand a board of some size stands |
| `variant_matchup` | Checks the cards, and enumerates or samples in chunks |
| `variant_showdowns` | The kernels, which play the hand out by the variant's own rules |
"""

from upcard.poker.equities.calculation import equity as equity
from upcard.poker.equities.results import Equity as Equity
