"""Training the value networks on our own solves.

| Module | Job |
|---|---|
| `random_spots` | Random boards, ranges, stacks and sizes to begin from |
| `self_play` | Solving a street with the networks, and the ranges that arise at its leaves |
| `examples` | The features and the true EVs of those ranges |
| `fitting` | Fitting a network to examples. It is the only module that needs JAX |
| `settings`, `run`, `results` | The whole training, as a run |
"""
