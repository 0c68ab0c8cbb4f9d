"""Exact expected values (EVs) on any shoe, by combinatorial analysis.

Each upcard is a separate problem. The modules build on one another in this order:

| Module | Job |
|---|---|
| `hands` | Lists every set of cards that a player can hold |
| `dealer` | Finds the probability of each final total of the dealer |
| `splits` | Reduces splitting and resplitting to a weighted sum of single hands |
| `hand_evs` | Finds each hand's EV for standing and doubling, which no strategy changes |
| `policy_evs` | Adds the player's decisions, by dynamic programming over the hands |
| `chart_search` | Searches for the best chart, by branch and bound |
"""
