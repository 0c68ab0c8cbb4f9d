"""Exact methods for any game that is small enough to list: solving it, and best responses.

The game's own Python code runs once, in a walk of its whole tree. All else is done by kernels.

| Module | Job |
|---|---|
| `copying`, `states` | Copying a game's states, stepping them, and saying what is wrong with them |
| `survey` | A quick look before the walk, which estimates the game's size and finds mistakes |
| `deal_check`, `bayes_factor` | Testing `deals` against `deal`, by a Bayes factor |
| `walk` | The walk, which finds the infosets and gives the game in sequence form |
| `sequence_form` | That form, with expected values, best responses and exploitability |
| `cfr` | Solving it by counterfactual regret minimisation |
| `training` | The loop and the result of a run that does so |
| `bot_strategy` | Asking a bot for its strategy, or sampling it |
| `play_check` | Checking in whole games that it plays so |
| `aivat` | AIVAT with exact values, for a match |
| `exploitability` | A bot's exploitability, which is exact or a lower bound |
| `leak_search`, `leaks` | Finding the infosets at which a bot loses most, and describing them |
| `strategy_table` | A strategy as a file, and the bot that plays it |
"""
