"""Which variant of CFR is best, and how far each leaf is from a full solve."""

import numpy as np

from benchmarks import solver
from benchmarks.harness import Bench, heading, row
from upcard import poker
from upcard.learn.regrets import VARIANTS

_LEAVES: dict[str, dict[str, object]] = {
    "allin": {"leaf": "allin"},
    "showdown": {"leaf": "showdown"},
    "showdown, boost": {"leaf": "showdown", "boost": True},
}


def run(bench: Bench) -> None:
    """Print both tables."""
    spots = {f"test {street}": spot for street, spot in solver.spots().items()}
    spots |= {name: poker.read_spot(name) for name in ("river", "turn", "flop", "auction")}
    heading("Variant", *spots)
    for variant in VARIANTS:
        solutions = (poker.solve(spot, variant=variant) for spot in spots.values())
        row(f"`{variant}`", *(solution.iterations for solution in solutions))

    heading("Spot", "Leaf", "Error in the value", "In a hand's value", "Lost by its first street")
    for name, spot in spots.items():
        if len(spot.board_cards) < 5:
            full = poker.solve(spot, target=0.1)
            for leaf, keys in _LEAVES.items():
                errors = _errors(full, poker.solve(spot.replace(streets=1, **keys), target=0.1))
                row(name, leaf, *(f"{error / spot.pot:.1%}" for error in errors))


def _errors(full: poker.Solution, cut: poker.Solution) -> tuple[float, float, float]:
    true, guessed = full.at(), cut.at()
    misses, weights = [], []
    for side, other in ((true.oop, guessed.oop), (true.ip, guessed.ip)):
        misses += [
            abs((hand.ev or 0) - (other.hands[name].ev or 0)) for name, hand in side.hands.items()
        ]
        weights += [hand.weight for hand in side.hands.values()]
    # A player keeps to the cut solve on the first street, and the rest is solved around that.
    losses = [
        full.ev[player]
        - poker.solve(full.spot.replace(lock=_locks(cut, name)), target=0.1).ev[player]
        for player, name in enumerate(("oop", "ip"))
    ]
    return abs(full.ev[0] - cut.ev[0]), float(np.average(misses, weights=weights)), sum(losses) / 2


def _locks(solution: poker.Solution, player: str, line: str = "") -> list[dict[str, object]]:
    at = solution.at(line)
    locks = [lock for action in at.actions for lock in _locks(solution, player, f"{line} {action}")]
    if at.player != player:
        return locks
    hands = getattr(at, player).hands
    strategy = {
        action: ",".join(terms)
        for action in at.actions
        if (
            terms := [
                f"{name}:{f:.5f}"
                for name, h in hands.items()
                if (f := h.frequencies[action]) > 1e-5
            ]
        )
    }
    return [*locks, {"line": line, "strategy": strategy}]
