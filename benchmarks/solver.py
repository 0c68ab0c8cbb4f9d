"""The solver beside postflop-solver, and its three-card showdowns beside mitpoker-2024's."""

import functools
import json
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.harness import Bench, Rival, heading, row, timed
from upcard import poker
from upcard.jit.kernels import kernel
from upcard.jit.simd_floats import LANES, aligned_zeros
from upcard.poker.solver.betting import BetSize, BetSizes, BettingRules, betting_tree
from upcard.poker.solver.cfr import Solver
from upcard.poker.solver.deals import Deal, Records
from upcard.poker.solver.public_tree import FlatTree, Node, RoundEnd
from upcard.poker.solver.runouts import BoardTree
from upcard.poker.solver.terminal_nodes import TerminalBuffers, terminal_values

TARGET = 0.5
_ORACLE = Path(__file__).parent.parent / "tests" / "data" / "solver_oracle.json"
_RIVER, _SHOWDOWNS = "Ks9h5d2cJh", 8000


def spots() -> dict[str, poker.Spot]:
    """Return the river, turn and flop spots whose values the tests check."""
    return {
        street: poker.Spot(
            **{key: known[key] for key in ("board", "pot", "stack")},
            oop=known["oop_range"],
            ip=known["ip_range"],
            sizes=known["sizes"]["river"]["oop"],
        )
        for street, known in json.loads(_ORACLE.read_text())["spots"].items()
    }


def _peer_arguments(spot: poker.Spot) -> tuple[object, ...]:
    money = (int(spot.pot), int(spot.stack[0]))
    sizes = (",".join(texts or ()) for texts in (spot.sizes.bet, spot.sizes.raise_))
    return spot.board, spot.oop.range, spot.ip.range, *money, *sizes, TARGET


def run(bench: Bench) -> None:
    """Print the times, the memory, and what a small solve costs."""
    bench.start_races()
    for street, spot in spots().items():
        on_one, on_two = (
            functools.partial(poker.solve, spot, target=TARGET, workers=count) for count in (1, 2)
        )
        peer = bench.peer("postflop", "solve", *_peer_arguments(spot))
        bench.race(f"The {street} spot to {TARGET}%", 1, on_one, peer)
        if street != "river":
            bench.race("The same on two threads", 1, on_two, Rival("one thread", timed(on_one)))
    _race_showdowns(bench)

    heading("Spot", "upcard's memory", "postflop-solver's")
    for street, spot in spots().items():
        ours = poker.estimate(spot, workers=1).memory_bytes
        ask = bench.peer("postflop", "memory", *_peer_arguments(spot)).seconds
        row(street, f"{ours / 1e6:.2f} MB", f"{ask() / 1e6:.2f} MB" if ask else "not given")
    _time_small_solves(bench)


def _race_showdowns(bench: Bench) -> None:
    runouts = BoardTree(
        poker.parse_cards(_RIVER), (3, 3), [*np.random.default_rng(1).random((2, 22_100))]
    )
    ends = [Node(end=RoundEnd.SHOWDOWN, stake=stake) for stake in range(1, 9)]
    solver = Solver(FlatTree(Node(0, ends)), runouts.deal(), runouts.weights)
    deal = solver.deal
    peer = bench.peer("mitpoker", "showdown", _RIVER, _SHOWDOWNS)
    _, *lengths = solver.schedule.sizes.scratch_floats
    buffers = TerminalBuffers(*map(aligned_zeros, lengths))
    floats = deal.max_width * LANES
    buffers.reach[:floats] = np.random.default_rng(2).random(floats)
    work = functools.partial(_sweep, deal, solver.tree.batches, buffers, _SHOWDOWNS // LANES)
    bench.race("Showdown nodes' values, three cards each", _SHOWDOWNS, work, peer)
    whole = functools.partial(solver.iterate, _SHOWDOWNS // (2 * LANES))
    bench.race("The same with all the rest of an iteration", _SHOWDOWNS, whole, peer)


@kernel
def _sweep(deal: Deal, batches: Records, buffers: TerminalBuffers, times: int) -> None:
    for _ in range(times):
        terminal_values(deal, deal.boards[0], 0, batches[0], buffers)


def _time_small_solves(bench: Bench) -> None:
    choices = BetSizes((BetSize("pot", 0.75),), (BetSize("allin"),))
    betting = BettingRules(40, 380, [(choices, choices)])
    heading(
        "A river of 6 decisions, any hands",
        "Once a board",
        "Tree and tables",
        "An iteration",
    )
    for sizes in ((2, 2), (2, 3), (3, 3)):
        ranges = [np.ones(1326 if size == 2 else 22_100) for size in sizes]
        steps = _small_solve(
            betting, functools.partial(BoardTree, poker.parse_cards(_RIVER), sizes, ranges)
        )
        best = (min(timed(step)() for _ in range(20 * bench.repeats)) for step in steps)
        row("{} cards v {}".format(*sizes), *(f"{1e6 * seconds:,.0f} µs" for seconds in best))


def _small_solve(
    betting: BettingRules, hands: Callable[[], BoardTree]
) -> list[Callable[[], object]]:
    """Return the three steps of a re-solve: ranking the hands, making the solver, an iteration."""
    runouts = hands()
    deal = runouts.deal()

    def solver() -> Solver:
        return Solver(FlatTree(betting_tree(betting)), deal, runouts.weights)

    return [lambda: hands().deal(), solver, solver().iterate]
