"""Value networks: what each hand is worth at the depth limit of a solve, given both ranges.

DeepStack's networks read whole ranges, and took millions of solves to train (Moravčík et al. 2017).
These score each hand from features of its own, beside a summary of both ranges. So one solve gives
many examples, and a hand of three cards needs nothing new.

| Module | Job |
|---|---|
| `board_tables`, `percentiles` | All matchups and draws, which are found once for a board |
| `later_betting` | The stacks and the sizes that are to come, as inputs |
| `features` | The inputs that depend on both ranges |
| `network`, `network_file` | The layers, their forward pass, and their file |
| `evaluation` | The EVs of many pairs of ranges, and the leaves of a solve |
| `training` | `upcard train leaves` |
"""
