"""Solving one spot on many flops.

| Module | Job |
|---|---|
| `textures` | The kinds of flop, such as paired or monotone |
| `subsets` | Choosing flops and their weights: all, a sample, or a list from a file |
| `solving` | The run |
| `results` | The means over the flops, with their errors |
"""
