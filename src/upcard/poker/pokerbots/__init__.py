"""Working with the bots, engines and logs of the MIT Pokerbots contest.

| Task | Modules |
|---|---|
| Say how a year's engine speaks | `dialect`, `years` |
| Write its messages from a seat's view, and read them | `messages`, `listener`, `moments` |
| Rebuild a hand from what was told of it | `rebuilding` |
| Play a contest bot's folder in upcard's arena | `folders`, `connection`, `program` |
| Play an upcard bot in the official engine | `client` |
| Check a variant against an engine | `comparison`, `frequencies`, `transcripts`, `random_contest` |
| Run a match in an official engine of any year | `engine`, `engine_driver`, `skeletons` |
| Start a script beside such an engine | `engine_scripts` |
| Read the official logs of any year | `logs`, `histories`, `log_faults`, `fold_costs` |
| Import them | `log_summary`, `log_replay` |
| Test a bot on the hands that most often break one | `checks`, `scenarios` |

Start with `dialect`.
"""
