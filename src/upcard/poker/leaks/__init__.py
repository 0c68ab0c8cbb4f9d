"""Where a poker bot loses chips, as far as the hands that it has played can show.

| Task | Modules |
|---|---|
| Name a street, a size and a situation | `streets`, `situations` |
| Follow a hand through its decisions | `turns` |
| Split the winnings of a local best response by line | `lines` |
| Read a bot from its log | `study`, with `folding`, `bluffing`, `bidding`, `discarding` |
| Tell a leak from noise | `evidence` |
| Hold what was found | `results` |

Start with `study`.
"""
