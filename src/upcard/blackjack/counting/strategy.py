"""A counter's whole strategy, from the chart and the sets of indices that a user names."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from upcard.blackjack.chart import Chart
from upcard.blackjack.chart_file import read_chart
from upcard.blackjack.counting.game import CountedGame, ShoeSettings
from upcard.blackjack.counting.index_file import read_indices
from upcard.blackjack.counting.index_plays import PUBLISHED_PLAYS, IndexPlay, idle_plays
from upcard.blackjack.counting.index_search import IndexTable, search_indices
from upcard.blackjack.counting.shoe import new_shoe
from upcard.blackjack.counting.systems import plain_name
from upcard.blackjack.exact.chart_search import basic_strategy
from upcard.blackjack.rules import Rules
from upcard.blackjack.scoring import rule_warnings
from upcard.core.errors import InputError, quoted
from upcard.runtime.executors import Workers
from upcard.runtime.files import PathLike, user_path

_ALL = "all"
_SET_NAMES = {plain_name(name): name for name in (*PUBLISHED_PLAYS, _ALL)}
_SET_NAMES["i18"] = "illustrious-18"

IndexSource = PathLike | IndexTable | IndexPlay
"""The name of a set of index plays, a file of them, a result of `indices`, or one of its plays."""
ChartLike = Chart | PathLike | Sequence[PathLike]


@dataclass(frozen=True)
class CountingStrategy:
    """A counted game, its chart, and the index plays that depart from the chart."""

    game: CountedGame
    chart: Chart
    plays: tuple[IndexPlay, ...]
    warnings: tuple[str, ...]
    """Where the chart or the plays do not fit the game."""

    @classmethod
    def named(
        cls,
        game: CountedGame,
        chart: ChartLike | None,
        indices: IndexSource | Sequence[IndexSource] | None,
        workers: Workers,
    ) -> "CountingStrategy":
        """Read or compute what a user named. A later set of indices overrules an earlier one."""
        if not isinstance(chart, Chart):
            chart = basic_strategy(game.rules) if chart is None else read_chart(chart)
        warnings = [*chart.notes, *rule_warnings(chart, game.rules)]
        by_cell: dict[tuple[str, str, str], IndexPlay] = {}
        sources = (
            indices
            if isinstance(indices, list | tuple) and not isinstance(indices, IndexPlay)
            else [indices]
        )
        for source in (each for each in sources if each is not None):
            found, label = _plays_in(source, game, chart, workers)
            by_cell |= {play.cell_action: play for play in found}
            if label not in ("", game.count_label):
                warnings.append(f"Some indices are for the {label}, not the {game.count_label}.")
            if not found:
                warnings.append(f"No play of {source} gains under these rules.")
        plays = tuple(by_cell.values())
        if idle := idle_plays(chart, game.rules, plays):
            more = f", and {len(idle) - 1} more" if len(idle) > 1 else ""
            warnings.append(f"The rules or the chart leave no room to {idle[0]}{more}.")
        return cls(game, chart, plays, tuple(warnings))

    def new_shoe(self) -> NDArray[np.void]:
        """Return a shoe whose counter plays this way."""
        return new_shoe(self.game, self.chart, self.plays)

    def to_stored(self) -> dict[str, Any]:
        """Return all of it as JSON, for a run's settings."""
        return {
            **self.game.to_json(),
            "chart": ["".join(f"{code:x}" for code in row) for row in self.chart.codes.tolist()],
            "indices": [play._asdict() for play in self.plays],
            "warnings": list(self.warnings),
        }

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> "CountingStrategy":
        """Read what `to_stored` returned."""
        rules, shoe = Rules(**stored["rules"]), ShoeSettings(**stored["shoe"])
        return cls(
            CountedGame.checked(stored["system"], rules, shoe),
            Chart(np.array([[int(code, 16) for code in row] for row in stored["chart"]])),
            tuple(IndexPlay(**play) for play in stored["indices"]),
            tuple(stored["warnings"]),
        )


def _plays_in(
    source: Any, game: CountedGame, chart: Chart, workers: Workers
) -> tuple[Sequence[IndexPlay], str]:
    """Return the plays of one source, and the count that they were made for, if it says."""
    if isinstance(source, IndexPlay):
        return [source], ""
    if isinstance(source, IndexTable):
        return source.plays, source.game.count_label
    path = user_path(source)
    if os.path.lexists(path) and not os.path.isdir(path):
        return read_indices(path)
    names = [_SET_NAMES.get(plain_name(word)) for word in str(source).replace("+", ",").split(",")]
    if None in names:
        raise InputError(
            f"{quoted(str(source))} is neither a file nor a set of indices. The sets are "
            f"{', '.join(PUBLISHED_PLAYS)} and {_ALL}."
        )
    if _ALL in names:
        return search_indices(game, chart, workers), ""
    published = [play for name in names for play in PUBLISHED_PLAYS[str(name)]]
    if _suits_published_indices(game):
        return published, ""
    listed = {play.cell_action for play in published}
    return [play for play in search_indices(game, chart, workers) if play.cell_action in listed], ""


def _suits_published_indices(game: CountedGame) -> bool:
    rules = game.rules
    is_usual_table = rules.peek and not (rules.h17 or rules.early_surrender or rules.charlie)
    return game.count_label == "true count of hi-lo" and game.decks >= 4 and is_usual_table
