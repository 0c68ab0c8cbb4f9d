"""`upcard demo`: a short tour of the four games, which leaves a run and a report of each."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

import upcard
from upcard.cli import output
from upcard.cli.options import Json, WorkersOption, path_flag

if TYPE_CHECKING:
    from rich.console import RenderableType


class _DemoMatch(NamedTuple):
    game: str
    bot: str
    opponent: str
    games: int
    title: str


_GENERATIONS = 150
_SIMULATED_ROUNDS = 20_000_000
_SPREAD, _BANKROLL = 12, 2000
_RAISER_RANGE = "77+,ATs+,KQs,AQo+"
_CALLER_RANGE = "JJ-22,AJs-A2s,KQs-54s:0.5"
_MATCHES = (
    _DemoMatch("holdem", "nimoa", "call", 1000, "At hold'em, a Monte Carlo bot against a caller:"),
    _DemoMatch(
        "toepen", "deeptoep", "lowest", 200, "At Toepen, a self-taught network against a rule:"
    ),
    _DemoMatch(
        "auction", "champion:river=false", "call", 600, "At Auction Hold'em, a CFR blueprint:"
    ),
)


def demo(
    seed: Annotated[int, typer.Option(metavar="N", help="Decides every random draw.")] = 1,
    workers: WorkersOption = None,
    out: Annotated[Path | None, path_flag("DIR", "The folder for its four runs.")] = None,
    as_json: Json = False,
) -> None:
    """Show all four games, and write a report of each."""
    from upcard.runtime.runs import run_folder

    with run_folder(out, "demo") as folder:
        tour = _DemoTour(folder, seed, workers, is_quiet=as_json)
        results = tour.evolve_and_simulate()
        results["count"] = tour.count_cards()
        results["equity"] = tour.compute_equity()
        results["flop"] = tour.estimate_a_flop()
        results["matches"] = {match.game: tour.play(match) for match in _MATCHES}
    games = ["blackjack", *(match.game for match in _MATCHES)]
    with output.progress_bar("Drawing"):
        pages = {game: upcard.report(folder / game).absolute() for game in games}
    if as_json:
        output.show_json(results | {"reports": {game: str(page) for game, page in pages.items()}})
    else:
        output.show("", "The reports:", *(f"  {page.as_uri()}" for page in pages.values()))


@dataclass(frozen=True)
class _DemoTour:
    """The steps of the demo. Each shows its result unless `is_quiet`, and returns it as JSON."""

    folder: Path
    seed: int
    workers: int | None
    is_quiet: bool

    def evolve_and_simulate(self) -> dict[str, Any]:
        from upcard import blackjack
        from upcard.display.blackjack import evolution_summary, simulation_summary

        output.note("Breeding blackjack charts, starting from random ones.")
        with output.progress_bar("Evolving") as progress:
            evolution = blackjack.evolve(
                settings=blackjack.EvolutionSettings(generations=_GENERATIONS),
                seed=self.seed,
                workers=self.workers,
                out=self.folder / "blackjack",
                progress=progress,
            )
        self._show(evolution_summary(evolution))

        with output.progress_bar("Simulating") as progress:
            score = blackjack.score(
                evolution.chart,
                evolution.score.rules,
                rounds=_SIMULATED_ROUNDS,
                seed=self.seed,
                workers=self.workers,
                progress=progress,
            )
        title = "As a check, the simulator deals that chart real cards:"
        self._show(simulation_summary(score), title)
        return {"evolve": evolution.to_json(), "score": score.to_json()}

    def count_cards(self) -> dict[str, Any]:
        from upcard import blackjack
        from upcard.display.counting import outlook_facts
        from upcard.display.tables import facts

        with output.progress_bar("Dealing") as progress:
            result = blackjack.count(
                "hi-lo",
                betting=blackjack.BetSettings(spread=_SPREAD, bankroll=_BANKROLL),
                indices="illustrious-18",
                rounds=_SIMULATED_ROUNDS,
                seed=self.seed,
                workers=self.workers,
                progress=progress,
            )
        title = f"A Hi-Lo counter at six decks, with the best bets for a spread of {_SPREAD}:"
        self._show([facts(*outlook_facts(result))], title)
        return result.to_json()

    def estimate_a_flop(self) -> dict[str, Any]:
        from upcard import poker
        from upcard.display.spots import solution_summary

        spot = poker.read_spot("flop").replace(streets=1, leaf="network")
        solution = poker.solve(spot, workers=self.workers)
        self._show(solution_summary(solution), "A flop, solved with a value network for the rest:")
        return solution.to_json()

    def compute_equity(self) -> dict[str, Any]:
        from upcard import poker
        from upcard.display.poker import equity_summary

        equity = poker.equity(_RAISER_RANGE, _CALLER_RANGE, exact=True, workers=self.workers)
        title = "In poker, a raiser's range against a caller's, over every board:"
        self._show(equity_summary(equity), title)
        return equity.to_json()

    def play(self, match: _DemoMatch) -> dict[str, Any]:
        from upcard.display.arena import match_summary

        with output.progress_bar("Playing") as progress:
            result = upcard.match(
                match.game,
                match.bot,
                match.opponent,
                match.games,
                memory=False,
                seed=self.seed,
                workers=self.workers,
                out=self.folder / match.game,
                progress=progress,
            )
        self._show(match_summary(result), match.title)
        return result.to_json()

    def _show(self, summary: "Iterable[RenderableType]", title: str = "") -> None:
        if self.is_quiet:
            return
        if title:
            output.show("", title)
        output.show(*summary)
