"""Counting cards: whether a game can be beaten, by how much, and at what risk.

| Module | Job |
|---|---|
| `systems` | The tags of a counting system |
| `game` | The cut card, the other players, and how a running count becomes a true count |
| `index_plays`, `index_file` | Departures from the chart at some counts, and their file |
| `shoe`, `shoe_round` | A shoe and a round that are dealt in a casino's order |
| `count_table` | Simulates shoes, and holds what a unit bet wins at each count |
| `ramps`, `risk`, `betting` | Bets by the count, the chance of ruin, and the best ramp |
| `advantages` | The exact gain of each play that could have an index, on any shoe |
| `removal_effects`, `index_search` | `removal` and `indices`, from the exact analysis |
| `strategy` | The chart and the sets of indices that a user names |
| `run` | `count` and `bets` |
| `tag_fitness`, `tag_evolution` | `evolve_count`: the genetic algorithm's search for tags |
| `shoe_drill` | The rounds of a shoe, as questions for a person |

SCORE, the Illustrious 18 and the Fab 4 are from Don Schlesinger's "Blackjack Attack". Effects of
removal and their correlations are from Peter Griffin's "The Theory of Blackjack".
"""
