"""`upcard blackjack evolve-count`: breed a counting system with a genetic algorithm."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from upcard.cli import output
from upcard.cli.blackjack.count_flags import shoe_flags
from upcard.cli.blackjack.rule_flags import rule_flags
from upcard.cli.options import Json, RunFolder, Seed, WorkersOption, flag, flag_group

if TYPE_CHECKING:
    from upcard.blackjack import Rules, ShoeSettings, TagSettings


def _tag_flags(
    level: Annotated[int, flag("N", "The largest tag, on either side of 0.")] = 1,
    balanced: Annotated[
        bool, Option("--balanced/--unbalanced", help="Whether a deck must count to 0.")
    ] = True,
    spread: Annotated[float, flag("N", "The top bet, as a multiple of the least.")] = 12,
    rounds: Annotated[int, flag("N", "Rounds for the winner and each named system.")] = 300_000_000,
    population: Annotated[int, flag("N", "Systems in a generation.")] = 500,
    generations: Annotated[int, flag("N", "Generations, including the random first one.")] = 100,
    tournament: Annotated[int, flag("N", "Each parent is the fittest of this many.")] = 3,
    elitism: Annotated[float, flag("SHARE", "Share of the fittest that pass on unchanged.")] = 0.01,
    crossover: Annotated[float, flag("CHANCE", "Chance that two parents swap any one tag.")] = 0.5,
    mutation: Annotated[float, flag("SHARE", "Share of children that mutate.")] = 0.6,
    mutated_genes: Annotated[int, flag("N", "Tags changed in a mutant.")] = 2,
) -> "TagSettings":
    """Return the settings that the flags describe."""
    flags: dict[str, Any] = dict(locals())
    from upcard.blackjack import TagSettings

    return TagSettings(**flags)


@flag_group("settings", _tag_flags)
@flag_group("shoe", shoe_flags)
@flag_group("rules", rule_flags)
def evolve_count(
    settings: "TagSettings",
    shoe: "ShoeSettings",
    rules: "Rules",
    seed: Seed = None,
    workers: WorkersOption = None,
    out: RunFolder = None,
    as_json: Json = False,
) -> None:
    """Evolve the tags with the best SCORE, and simulate them beside the named systems."""
    from upcard import blackjack
    from upcard.display.counting import count_evolution_summary

    with output.running("Evolving", out, "evolve-count") as (folder, progress):
        result = blackjack.evolve_count(
            rules, shoe, settings, seed=seed, workers=workers, out=folder, progress=progress
        )
    output.report_run(result, count_evolution_summary, as_json=as_json)
