"""Reviewing a player's own hands against the solver.

| Module | Job |
|---|---|
| `reading`, `pokerstars`, `phh` | Reading hand histories into records |
| `records` | A hand of any number of players, and the chips that its moves put in |
| `preflop_ranges` | The ranges by position and action |
| `heads_up` | A pot that is heads-up from the flop, as the solver needs it |
| `analysis` | Solving each of its streets, and the EV that each decision lost |
| `run`, `results` | The whole review, as a run |
"""
