"""Building blocks for Auction Hold'em bots.

| Module | Job |
|---|---|
| `third_card`, `third_card_table` | Look up, and compute, the equity that the third card adds |
| `preflop`, `preflop_solving` | Follow, and compute, a solution of the betting before the flop |
| `bid_history` | Foresee the opponent's bid from its earlier ones |
"""
