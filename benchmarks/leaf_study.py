"""What a first street loses by each kind of leaf, on spots that no network was fitted on."""

import math
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from random import Random

from benchmarks.harness import Bench, heading, row
from benchmarks.solver_study import loss_from_playing
from upcard import poker
from upcard.poker.value_network.training.random_spots import is_held_out

_SEED = 7001
_TARGET = 0.2
_LEAVES = "allin", "network"
# The board's cards, the hand sizes, and the number of spots.
_KINDS = {
    "Turn": (4, (2, 2), 20),
    "Flop": (3, (2, 2), 10),
    "Turn, with three cards": (4, (2, 3), 6),
    "Flop, with three cards": (3, (2, 3), 2),
}
# These are written as players write them. The training draws its ranges in another way.
_NARROW_RANGES = (
    "99+,ATs+,A5s,KJs+,QJs,AQo+,KQo:0.5",
    "TT-66,AQs-A9s,KTs+,QTs+,JTs,T9s,98s,87s,AQo,AJo:0.5,KQo",
    "77+,A9s+,A5s-A3s,KTs+,QTs+,J9s+,T9s,AJo+,KQo",
    "JJ-22,AQs-ATs,KJs+,QJs,JTs,T9s,98s,87s,76s,65s,AQo",
    "TT+,AQs+,A5s-A2s,K9s,T8s,76s,65s,AKo,ATo:0.5,KJo:0.5",
)
_WIDE_RANGES = (
    "22+,A2s+,K8s+,Q9s+,J9s+,T8s+,98s,87s,76s,ATo+,KTo+,QTo+,JTo",
    "JJ-22,AQs-A2s,K9s+,Q9s+,J9s+,T8s+,97s+,87s,76s,65s,AQo-ATo,KJo+,QJo,AKo:0.25",
    "99-22,A9s-A2s,KTs-K5s,Q7s+,J7s+,T7s+,96s+,85s+,75s+,64s+,54s,AJo-A7o,KTo+,QTo+,J9o+,T9o,98o",
)
_SIZES = (
    {"bet": ["50%"], "raise": ["allin"]},
    {"bet": ["66%"], "raise": ["3x"]},
    {"bet": ["75%"], "raise": ["3x"], "flop": {"bet": ["33%"]}},
    {"bet": ["100%"], "raise": []},
    {"bet": ["33%", "100%"], "raise": ["allin"]},
    {"bet": ["60%"], "raise": ["2.5x"], "river": {"bet": ["50%", "150%"]}},
)
_STACKS = {3: (1.5, 6.0), 4: (1.0, 12.0)}
"""In pots. A full solve of a deeper flop takes minutes."""
_THREE_CARD_RANGE = "JJ+,AKs,KQs,87s"


def spots(kind: str, seed: int = _SEED) -> Iterator[poker.Spot]:
    """Yield the spots of one kind. Each begins with a flop that the training holds out."""
    rng = Random(f"{seed} {kind}")
    board_size, hand_sizes, count = _KINDS[kind]
    for _ in range(count):
        while not is_held_out(board := rng.sample(range(52), board_size)):
            pass
        ranges = _NARROW_RANGES + _WIDE_RANGES * (board_size > 3)
        players = [
            {"range": rng.choice(ranges) if size == 2 else _THREE_CARD_RANGE, "cards": size}
            for size in rng.sample(hand_sizes, 2)
        ]
        least, most = _STACKS[board_size]
        is_large = board_size == 3 and 3 in hand_sizes
        yield poker.Spot(
            board=poker.format_cards(board),
            pot=100,
            stack=round(100 * least * (most / least) ** (0 if is_large else rng.random())),
            oop=players[0],
            ip=players[1],
            sizes=_SIZES[0] if is_large else rng.choice(_SIZES),
            max_raises=1,
        )


def run(bench: Bench) -> None:
    """Print the mean loss by each leaf, and how much faster a solve with the network is."""
    poker.solve(poker.read_spot("flop", streets=1, leaf="network"), iterations=1)  # It compiles.
    heading("Spots", *(f"Loss by `{leaf}`" for leaf in _LEAVES), "Worst", "EV's error", "Faster")
    for kind in _KINDS:
        found = defaultdict[str, list[float]](list)
        for spot in spots(kind):
            full = poker.solve(spot, target=_TARGET)
            for leaf in _LEAVES:
                started = time.perf_counter()
                limited = poker.solve(spot.replace(streets=1, leaf=leaf))
                seconds = time.perf_counter() - started
                found[leaf].append(loss_from_playing(limited, full, _TARGET) / spot.pot)
            found["ev"].append(abs(limited.ev[0] - full.ev[0]) / spot.pot)
            found["speed"].append(_seconds_to_usual_target(full) / seconds)
        row(
            f"{kind} ({len(found['ev'])})",
            *(_percent(found[leaf]) for leaf in _LEAVES),
            f"{max(found['network']):.1%}",
            _percent(found["ev"]),
            f"{statistics.median(found['speed']):.0f}x (least {min(found['speed']):.1f}x)",
        )


def _seconds_to_usual_target(full: poker.Solution) -> float:
    """Return the time of the last check that had not yet reached 0.5%, which favours that solve."""
    earlier = [check.seconds for check in full.checks if check.exploitability > 0.5]
    return earlier[-1] if earlier else full.checks[0].seconds


def _percent(shares: list[float]) -> str:
    stderr = statistics.stdev(shares) / math.sqrt(len(shares))
    return f"{statistics.mean(shares):.2%} ± {stderr:.2%}"
