"""Format 1 of a blueprint, which is for Auction Hold'em alone. That game's shipped one has it.

Its file does not hold its abstraction, so this code defines it, and must not change what it does.

| Step | Modules |
|---|---|
| Make the game smaller | `card_abstraction`, `percentiles`, `history_abstraction` |
| Give each infoset its place in a table | `layout`, `flat_layout` |
| Deal and play abstract hands in a kernel | `training_deals`, `abstract_hand` |
| Train | `training`, `mccfr`, `regret_tables`, `averaging` |
| Store | `strategy` |
| Play the real game | `player`, by `replay`, `policy`, `river_resolving` and `bid_exploitation` |
"""
