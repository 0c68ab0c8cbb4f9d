"""A blueprint: a strategy for a whole hand of any poker variant, found by MCCFR in an abstraction.

| Step | Modules |
|---|---|
| Put hands into buckets | `card_inputs`, `feature_network`, `card_abstraction`, `card_learning` |
| Make the betting smaller | `stages`, `action_abstraction`, `history_abstraction`, `state_survey` |
| Give each infoset its place in a table | `layout`, `flat_layout`, `abstract_game` |
| Play abstract hands in a kernel | `training_table`, `abstract_hand`, `bucket_cache` |
| Train | `training`, `trainer`, `mccfr`, `regret_tables`, `all_in_values`, `averaging` |
| Set up and store | `settings`, `strategy`, `reading`, `writing`, `shipped`, `results` |
| Play for real | `player`, `policy`, `betting_policy`, `public_history`, `action_translation` |
| Adapt to the opponent | `exploitation`, `opponent_habits`, `response_search`, `situations` |
| Work out its secret | `secret_inference` |

`format_1` has the older kind of blueprint, which is for Auction Hold'em alone.
"""
