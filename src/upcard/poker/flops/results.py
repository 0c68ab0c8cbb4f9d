"""The result of solving one spot on many flops: each flop's, and their means."""

import dataclasses
import functools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.core.cards import parse_cards
from upcard.poker.flops.subsets import WeightedFlop
from upcard.poker.flops.textures import TEXTURES, textures_of
from upcard.poker.solver.cfr import Numbers
from upcard.poker.spots.spot import Spot
from upcard.runtime.spreadsheets import csv_text

_CSV_DECIMALS = 6


class SolvedFlop(NamedTuple):
    """One flop's solution, at its start.

    Attributes:
        board: Its cards.
        weight: Its share of the means.
        ev: The EVs of oop and ip.
        frequencies: How often oop takes each action.
        ip_frequencies: The same for ip after a check.
        exploitability: In % of the pot.
    """

    board: str
    weight: float
    ev: tuple[float, float]
    frequencies: dict[str, float]
    ip_frequencies: dict[str, float]
    exploitability: float


class FlopFigures(NamedTuple):
    """The figures of a `SolvedFlop` that are averaged, or their standard errors."""

    ev: tuple[float, float]
    frequencies: dict[str, float]
    ip_frequencies: dict[str, float]

    def numbers(self) -> list[float]:
        """Return them all in one list."""
        return [*self.ev, *self.frequencies.values(), *self.ip_frequencies.values()]


class FlopMean(NamedTuple):
    """The weighted mean over some flops.

    Attributes:
        flops: How many they are.
        weight: Their share of the weight of all.
        figures: The means.
        stderr: How far those may be from the means over all 1,755 flops. They are 0 if the flops
            were not sampled, and None if too few were.
    """

    flops: int
    weight: float
    figures: FlopFigures
    stderr: FlopFigures | None

    def to_json(self) -> dict[str, Any]:
        """Return the figures under their own names, with `weight`, `count` and `stderr`."""
        stderr = self.stderr._asdict() if self.stderr else None
        return {
            "count": self.flops,
            "weight": self.weight,
            **self.figures._asdict(),
            "stderr": stderr,
        }


@dataclasses.dataclass(frozen=True)
class FlopSolutions:
    """What `solve_flops` returns.

    Attributes:
        spot: The spot, whose own board does not count.
        flops: Each flop's `board`, `weight`, `ev`, `frequencies`, `ip_frequencies` and
            `exploitability`.
        choice: How those flops were weighted.
        seconds: The time that the solves took.
        seed: The seed that chose any subset.
        run: The run's folder, or None.
    """

    spot: Spot
    flops: tuple[SolvedFlop, ...]
    choice: tuple[WeightedFlop, ...]
    seconds: float
    seed: int
    run: Path | None

    @functools.cached_property
    def mean(self) -> FlopMean:
        """The mean over all of its flops."""
        return self._mean_of(np.ones(len(self.flops), bool))

    @property
    def ev(self) -> tuple[float, float]:
        """The weighted EVs of oop and ip."""
        return self.mean.figures.ev

    @property
    def frequencies(self) -> dict[str, float]:
        """How often oop takes each action, weighted."""
        return self.mean.figures.frequencies

    @functools.cached_property
    def textures(self) -> dict[str, FlopMean]:
        """The mean over each texture that has a flop, such as "monotone"."""
        of_flops = [textures_of(parse_cards(flop.board)) for flop in self.flops]
        members = {name: np.array([name in each for each in of_flops]) for name in TEXTURES}
        return {name: self._mean_of(which) for name, which in members.items() if which.any()}

    def to_json(self) -> dict[str, Any]:
        """Return what `upcard solve --flops --json` prints."""
        mean = self.mean.to_json()
        return {
            **{key: mean[key] for key in (*FlopFigures._fields, "stderr")},
            "exploitability": max(flop.exploitability for flop in self.flops),
            "flops": [flop._asdict() for flop in self.flops],
            "textures": {name: each.to_json() for name, each in self.textures.items()},
            "seconds": self.seconds,
            "seed": self.seed,
            "run": str(self.run.absolute()) if self.run else None,
            "spot": self.spot.to_json(),
        }

    def to_csv(self, *, by_texture: bool = False) -> str:
        """Return the text of a CSV file.

        Args:
            by_texture: Write a row for each texture with its errors, in place of one for each flop.
        """
        first = self.flops[0]
        titles = ["ev oop", "ev ip", *(f"oop {action}" for action in first.frequencies)]
        titles += [f"ip {action}" for action in first.ip_frequencies]
        rows = self._texture_rows(titles) if by_texture else self._flop_rows(titles)
        return csv_text(
            [round(cell, _CSV_DECIMALS) if isinstance(cell, float) else cell for cell in row]
            for row in rows
        )

    def _flop_rows(self, titles: list[str]) -> Iterator[list[Any]]:
        yield ["board", "textures", "weight", *titles, "exploitability"]
        for flop, numbers in zip(self.flops, self._numbers.tolist(), strict=True):
            textures = "; ".join(textures_of(parse_cards(flop.board)))
            yield [flop.board, textures, flop.weight, *numbers, flop.exploitability]

    def _texture_rows(self, titles: list[str]) -> Iterator[list[Any]]:
        yield ["texture", "flops", "weight", *titles, *(f"stderr {each}" for each in titles)]
        for name, mean in {"all": self.mean, **self.textures}.items():
            errors = mean.stderr.numbers() if mean.stderr else [""] * len(titles)
            yield [name, mean.flops, mean.weight, *mean.figures.numbers(), *errors]

    @functools.cached_property
    def _numbers(self) -> Numbers:
        return np.array([figures_of(flop).numbers() for flop in self.flops])

    def _mean_of(self, is_member: NDArray[np.bool_]) -> FlopMean:
        means, errors = weighted_mean(self.choice, self._numbers, is_member)
        weight = sum(
            flop.weight for flop, counts in zip(self.flops, is_member, strict=True) if counts
        )
        stderr = None if errors is None else self._figures(errors)
        return FlopMean(int(is_member.sum()), weight, self._figures(means), stderr)

    def _figures(self, numbers: Numbers) -> FlopFigures:
        oop_ev, ip_ev, *rest = numbers.tolist()
        remaining, first = iter(rest), self.flops[0]
        oop, ip = (
            {action: next(remaining) for action in actions}
            for actions in (first.frequencies, first.ip_frequencies)
        )
        return FlopFigures((oop_ev, ip_ev), oop, ip)


def figures_of(flop: SolvedFlop) -> FlopFigures:
    """Return the part of a flop's result that is averaged."""
    return FlopFigures(flop.ev, flop.frequencies, flop.ip_frequencies)


def weighted_mean(
    choice: Sequence[WeightedFlop], numbers: Numbers, is_member: NDArray[np.bool_]
) -> tuple[Numbers, Numbers | None]:
    """Return the means of some flops' numbers, [flop, figure], and their standard errors.

    The error of a calibrated mean is that of what its covariates leave unexplained. It is taken as
    if the sample were not ordered, which errs on the large side.
    """
    weights = np.array([flop.weight for flop in choice])
    chances = np.array([flop.chance for flop in choice])
    share = weights @ is_member
    means = weights * is_member @ numbers / share
    if (chances == 1).all():
        return means, np.zeros(len(means))
    if is_member.sum() < 2:
        return means, None
    deviations = (numbers - means) * is_member[:, None] / share
    covariates, roots = np.array([flop.covariates for flop in choice]), np.sqrt(weights)[:, None]
    fitted, _, rank, _ = np.linalg.lstsq(covariates * roots, deviations * roots)
    residuals = deviations - covariates @ fitted
    small_sample = max(len(choice) / (len(choice) - rank), is_member.sum() / (is_member.sum() - 1))
    return means, np.sqrt(small_sample * ((1 - chances) * weights**2) @ residuals**2)
