"""How fast each variant of CFR converges, and how far a depth-limited solve is from a full one."""

import numpy as np

from benchmarks import solver
from benchmarks.harness import Bench, heading, row
from upcard import poker
from upcard.learn.cfr.regrets import VARIANTS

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
    plain = (poker.solve(spot, lookahead=False) for spot in spots.values())
    row("`dcfr4 --no-lookahead`", *(solution.iterations for solution in plain))

    heading("Spot", "Leaf", "Error in the EV", "Error in a hand's EV", "Loss from playing it")
    for name, spot in spots.items():
        if len(spot.board_cards) < 5:
            full = poker.solve(spot, target=0.1)
            for leaf, keys in _LEAVES.items():
                errors = _errors(full, poker.solve(spot.replace(streets=1, **keys), target=0.1))
                row(name, leaf, *(f"{error / spot.pot:.1%}" for error in errors))


def _errors(full: poker.Solution, limited: poker.Solution) -> tuple[float, float, float]:
    """Return the error in the EV, the mean error in a hand's EV, and the loss, all in chips."""
    true_root, limited_root = full.at(), limited.at()
    hand_errors, weights = [], []
    for true, estimated in ((true_root.oop, limited_root.oop), (true_root.ip, limited_root.ip)):
        for name, hand in true.hands.items():
            hand_errors.append(abs((hand.ev or 0) - (estimated.hands[name].ev or 0)))
            weights.append(hand.weight)
    ev_error = abs(full.ev[0] - limited.ev[0])
    loss = loss_from_playing(limited, full, target=0.1)
    return ev_error, float(np.average(hand_errors, weights=weights)), loss


def loss_from_playing(limited: poker.Solution, full: poker.Solution, target: float) -> float:
    """Return the mean of what each player loses if its first street is locked to `limited`."""
    losses = []
    for player, name in enumerate(("oop", "ip")):
        locked = poker.solve(full.spot.replace(lock=_locks(limited, name)), target=target)
        losses.append(full.ev[player] - locked.ev[player])
    return sum(losses) / 2


def _locks(solution: poker.Solution, player: str, line: str = "") -> list[dict[str, object]]:
    """Return locks that fix a player's strategy on the first street, from `line` on."""
    situation = solution.at(line)
    locks = []
    for action in situation.actions:
        locks += _locks(solution, player, f"{line} {action}")
    if situation.player != player:
        return locks
    hands = getattr(situation, player).hands
    strategy = {}
    for action in situation.actions:
        frequencies = {name: hand.frequencies[action] for name, hand in hands.items()}
        terms = [f"{name}:{share:.5f}" for name, share in frequencies.items() if share > 1e-5]
        if terms:
            strategy[action] = ",".join(terms)
    return [*locks, {"line": line, "strategy": strategy}]
