"""The searcher's parts: kinds of opponent, a belief over them and their hand, and play-outs."""
