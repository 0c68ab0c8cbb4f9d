"""`upcard blackjack evolve`: breed a chart with a genetic algorithm."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from upcard.cli import output
from upcard.cli.blackjack.rule_flags import rule_flags
from upcard.cli.options import (
    ClusterOption,
    Json,
    RunFolder,
    Seed,
    WorkersOption,
    flag_group,
    given_flags,
)

if TYPE_CHECKING:
    from upcard.blackjack import EvolutionSettings, Rules


def _setting(metavar: str, meaning: str, default: object, original: object) -> Any:
    """Return an option whose help gives its value under each of the two presets."""
    return Option(metavar=metavar, help=f"{meaning}  [default: {default}; original: {original}]")


def _evolution_flags(
    preset: Annotated[
        str,
        Option(metavar="default|original", help="The preset that the settings below override."),
    ] = "default",
    population: Annotated[int | None, _setting("N", "Charts in a generation.", 500, 1000)] = None,
    generations: Annotated[
        int | None, _setting("N", "Generations, including the random first one.", 300, 70)
    ] = None,
    tournament: Annotated[
        int | None, _setting("N", "Each parent is the fittest of this many charts.", 3, 2)
    ] = None,
    elitism: Annotated[
        float | None, _setting("SHARE", "Share of the fittest that pass on unchanged.", 0.01, 0.01)
    ] = None,
    crossover: Annotated[
        float | None, _setting("CHANCE", "Chance that two parents swap any one cell.", 0.5, 0.5)
    ] = None,
    mutation: Annotated[
        float | None, _setting("SHARE", "Share of children that mutate.", 0.6, 0.05)
    ] = None,
    mutated_genes: Annotated[int | None, _setting("N", "Cells changed in a mutant.", 1, 1)] = None,
    genome: Annotated[
        str | None,
        _setting(
            "full|original", "The original has no Ds, and always hits soft 12.", "full", "original"
        ),
    ] = None,
    fitness: Annotated[
        str | None, _setting("exact|simulated", "How charts are scored.", "exact", "simulated")
    ] = None,
    rounds: Annotated[
        int | None,
        _setting("N", "Rounds to simulate per chart and generation.", "exact", 500000),
    ] = None,
    shared_deals: Annotated[
        bool | None,
        Option(
            "--shared-deals/--own-deals",
            help="Simulate all charts on the same rounds (the default), or each on its own.",
        ),
    ] = None,
) -> "EvolutionSettings":
    """Return the settings of the preset, with the flags that were given on top."""
    given = given_flags(locals())
    from upcard.blackjack import EvolutionSettings

    return EvolutionSettings.preset(given.pop("preset"), **given)


@flag_group("settings", _evolution_flags)
@flag_group("rules", rule_flags, decks=1, split_hands=1)
def evolve(
    settings: "EvolutionSettings",
    rules: "Rules",
    seed: Seed = None,
    workers: WorkersOption = None,
    cluster: ClusterOption = None,
    out: RunFolder = None,
    as_json: Json = False,
) -> None:
    """Evolve a chart from random ones, and give its exact EV. For tags, see evolve-count."""
    from upcard import blackjack
    from upcard.display.blackjack import evolution_summary

    with output.running("Evolving", out, "evolve") as (folder, progress):
        evolution = blackjack.evolve(
            rules,
            settings,
            seed=seed,
            workers=workers,
            cluster=cluster,
            out=folder,
            progress=progress,
        )
    output.report_run(evolution, evolution_summary, as_json=as_json)
