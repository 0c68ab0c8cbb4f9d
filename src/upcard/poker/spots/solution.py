"""The result of a solve."""

from pathlib import Path
from typing import Any

from upcard.core.displayable import Displayable
from upcard.core.errors import InputError
from upcard.poker.solver.cfr import Solver
from upcard.poker.solver.schedule import TraversalSchedule
from upcard.poker.solver.strategy_codec import PackedStrategy
from upcard.poker.spots.game import SpotGame
from upcard.poker.spots.leaf_errors import LeafError, measured_error
from upcard.poker.spots.lines import follow_line
from upcard.poker.spots.situation import Situation
from upcard.poker.spots.spot import is_depth_limited
from upcard.poker.spots.stopping import ExploitabilityCheck
from upcard.runtime.memory import bytes_text, free_bytes


class Solution(Displayable):
    """Both players' average strategies in a spot, which `at` reads node by node.

    `solve` and `read_solution` return one.

    Attributes:
        spot: What was solved.
        ev: The EVs of oop and ip: the chips that each takes from the pot, minus those that it still
            puts in. They add up to the pot, less the mean rake.
        exploitability: The mean of what the two best responses would gain, in % of the pot.
        iterations: The number of iterations of CFR.
        seconds: The time that they took.
        checks: Each measurement on the way, as `iterations`, `exploitability` and `seconds`.
        target: The exploitability that was asked for, in % of the pot, or None.
        memory_bytes: The memory of the solver's arrays.
        bits: The size of each regret and strategy sum in the solve.
        run: The folder in which the solution is stored, or None.

    Args:
        game: The spot's betting tree, boards and hands.
        strategy: The strategies, in their stored form.
        first_ev: The EV of oop.
        second_ev: That of ip, if it is not the rest of the pot.
    """

    def __init__(
        self,
        game: SpotGame,
        strategy: PackedStrategy,
        checks: tuple[ExploitabilityCheck, ...],
        *,
        first_ev: float,
        target: float | None,
        memory_bytes: int,
        run: Path | None,
        second_ev: float | None = None,
        bits: int = 32,
    ) -> None:
        if len(strategy) != game.codec.size:
            raise InputError(f"{run} is damaged: its strategy is not that of its spot.")
        self._game = game
        self._strategy = strategy
        self._solver: Solver | None = None
        self.spot = game.spot
        self.ev = (first_ev, game.spot.pot - first_ev if second_ev is None else second_ev)
        self.bits = bits
        self.iterations, self.exploitability, self.seconds = checks[-1]
        self.checks = checks
        self.target = target
        self.memory_bytes = memory_bytes
        self.run = run

    @property
    def combos(self) -> tuple[int, int]:
        """The number of hands that oop and ip can hold."""
        return self._game.combos

    @property
    def is_estimate(self) -> bool:
        """Whether the solve has a depth limit. The leaves' error is not in `exploitability`."""
        return is_depth_limited(self.spot)

    @property
    def estimate_error(self) -> LeafError | None:
        """How far off the shipped value network was on test spots, if the solve has used it."""
        return measured_error(self.spot) if self._game.uses_network else None

    @property
    def frequencies(self) -> dict[str, float]:
        """How often oop takes each action at the root."""
        return self.at().frequencies

    def at(self, line: str = "") -> Situation:
        """Return the node at the end of a line.

        Args:
            line: The actions and cards from the root, such as "x b50 c Qh". An action is x (check),
                c (call), f (fold), or bN, rN or aN (bet, raise or all-in, to N on this street).

        Raises:
            InputError: The line is not in the tree. The message lists the actions that are.
        """
        game = self._game
        path = follow_line(game.root, line, self.spot.board_cards, game.streets)
        return Situation(game, self._strategy, path, self._unpacked_solver)

    def to_json(self) -> dict[str, Any]:
        """Return what `upcard solve --json` prints."""
        return {
            "ev": list(self.ev),
            "exploitability": self.exploitability,
            "iterations": self.iterations,
            "memory_bytes": self.memory_bytes,
            "bits": self.bits,
            "seconds": self.seconds,
            "target": self.target,
            "combos": list(self.combos),
            "frequencies": self.frequencies,
            "is_estimate": self.is_estimate,
            "estimate_error": self.estimate_error._asdict() if self.estimate_error else None,
            "run": str(self.run.absolute()) if self.run else None,
            "spot": self.spot.to_json(),
        }

    def __repr__(self) -> str:
        return (
            f"<Solution of {self.spot.board}: ev {self.ev[0]:.2f} and {self.ev[1]:.2f}, "
            f"exploitable by {self.exploitability:.3g}% of the pot>"
        )

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_solver": None}

    def _unpacked_solver(self) -> Solver:
        """Return a solver that holds the strategies. It is large, so it is made on first use."""
        if self._solver is None:
            game = self._game
            bits = self.bits if game.sizes.memory_bytes(1, 1, self.bits) < free_bytes() else 16
            if (needed := game.sizes.memory_bytes(1, 1, bits)) > free_bytes():
                raise InputError(
                    f"this solution's values need {bytes_text(needed)} of free memory."
                )
            schedule = TraversalSchedule(game.tree, game.deal.boards)
            sums = game.codec.unpack(schedule, self._strategy, bits)
            self._solver = game.solver(saved={"sums": sums})
        return self._solver
