"""`upcard train`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from upcard.cli import output
from upcard.cli.options import Json, RunFolder, Seed, flag, flag_group

if TYPE_CHECKING:
    from upcard.jobs import BlueprintTraining, Training

app = typer.Typer(no_args_is_help=True, help="Train a bot.")


def _listed(text: str) -> list[int | str]:
    return [int(n) if n.strip().isdecimal() else n for n in text.split(",")] if text else []


def _changes(
    steps: Annotated[int | None, flag("N", "Stop after this many decisions.")] = None,
    games: Annotated[int | None, flag("N", "Or after this many games.")] = None,
    seconds: Annotated[float | None, flag("S", "Or after this long.")] = None,
    encoding: Annotated[str | None, flag("NAME", "summary, cards or original.")] = None,
    payoff: Annotated[str | None, flag("NAME", "An episode is a round or a game.")] = None,
    hidden: Annotated[str | None, flag("N,N", "The layers' widths.")] = None,
    activation: Annotated[str | None, flag("NAME", "relu or elu.")] = None,
    dueling: Annotated[bool | None, Option(help="Separate value and advantages.")] = None,
    double: Annotated[bool | None, Option(help="Double Q-learning.")] = None,
    boltzmann: Annotated[bool | None, Option(help="Else epsilon-greedy.")] = None,
    temperature: Annotated[str | None, flag("FIRST,LAST", "Of exploration, or epsilon.")] = None,
    learning_rate: Annotated[str | None, flag("FIRST,LAST", "Adam's.")] = None,
    anneal_steps: Annotated[int | None, flag("N", "Over which those two fall.")] = None,
    games_at_once: Annotated[int | None, flag("N", "Stepped together.")] = None,
    updates: Annotated[int | None, flag("N", "After each step of them all.")] = None,
    batch: Annotated[int | None, flag("N", "Transitions in an update.")] = None,
    replay: Annotated[int | None, flag("N", "Transitions kept.")] = None,
    warm_up: Annotated[int | None, flag("N", "Random steps at the start.")] = None,
    target_rate: Annotated[float | None, flag("X", "The target's soft update.")] = None,
    average_rate: Annotated[float | None, flag("X", "Weight averaging; 1 is none.")] = None,
    pool: Annotated[float | None, flag("X", "Share of games against past selves.")] = None,
    pool_temperature: Annotated[float | None, flag("X", "At which those play.")] = None,
    epoch_steps: Annotated[int | None, flag("N", "Between checkpoints.")] = None,
) -> dict[str, Any]:
    changes = {name: value for name, value in locals().items() if value is not None}
    if hidden is not None:
        changes["hidden"] = _listed(hidden)
    for pair in changes.keys() & {"temperature", "learning_rate"}:
        ends = changes[pair].split(",")
        changes[pair] = ends * 2 if len(ends) == 1 else ends
    return changes


@app.command()
@flag_group("changes", _changes)
def toepen(
    preset: Annotated[str, flag("NAME", "default, or original for DeepToep's own.")] = "default",
    against: Annotated[str | None, flag("BOT", "Exploit this bot, not itself.")] = None,
    changes: Any = None,
    test_games: Annotated[int, flag("N", "Against each opponent, at the end.")] = 10_000,
    seed: Seed = None,
    out: RunFolder = None,
    as_json: Json = False,
) -> None:
    """Train a Dueling Double DQN by self-play. Other flags change the preset."""
    from upcard import jobs
    from upcard.toepen import TrainingSettings

    settings = TrainingSettings.preset(preset, **changes)
    with output.running("Training", out, "train") as (folder, progress):
        result = jobs.train(
            "toepen",
            settings,
            out=folder,
            against=against,
            test_games=test_games,
            seed=seed,
            progress=progress,
        )
    assert isinstance(result, jobs.Training)
    output.report_run(result, show_training, as_json=as_json)


def show_training(result: "Training") -> None:
    """Print a training's result for people."""
    from upcard.core.display.tables import table
    from upcard.toepen.training import win_rate_table

    output.show(
        f"Trained for {result.steps:,} steps and {result.games:,} games in {result.seconds:.0f} s, "
        f"seed {result.seed}.",
        "",
        table(*win_rate_table(result.win_rates, result.against), text_columns=1),
        "",
        *(
            [f"So {result.against} can be beaten at least about that often."]
            if result.against
            else []
        ),
        f"The run is a bot: {output.command('match', 'toepen', result.folder, 'deeptoep')}",
    )


def _blueprint_changes(
    deals: Annotated[int | None, flag("N", "Stop after this many deals.")] = None,
    seconds: Annotated[float | None, flag("S", "Or after this long.")] = None,
    opens: Annotated[str | None, flag("X,X", "First raises before the flop, in pots.")] = None,
    reraises: Annotated[str | None, flag("X,X", "Second raises before the flop.")] = None,
    bets: Annotated[str | None, flag("X,X", "Bets after the flop.")] = None,
    raises: Annotated[str | None, flag("X,X", "Raises after the flop.")] = None,
    clusters: Annotated[str | None, flag("N,N,N,N", "Auction, flop, turn and river.")] = None,
    explore: Annotated[float | None, flag("X", "Chance of trying unplayed options.")] = None,
    tremble: Annotated[float | None, flag("X", "Chance that the other bids at random.")] = None,
) -> dict[str, Any]:
    given = {name: value for name, value in locals().items() if value is not None}
    return {name: _listed(v) if isinstance(v, str) else v for name, v in given.items()}


@app.command()
@flag_group("changes", _blueprint_changes)
def auction(
    changes: Any = None,
    seed: Seed = None,
    workers: Annotated[
        int | None, flag("N", "All cores by default. Only with one does the seed repeat it.")
    ] = None,
    out: RunFolder = None,
    as_json: Json = False,
) -> None:
    """Train a blueprint for champion by Monte Carlo CFR."""
    from upcard.poker.blueprint.training import BlueprintSettings, train_blueprint

    settings = BlueprintSettings(**changes)
    with output.running("Training", out, "train") as (folder, progress):
        result = train_blueprint(
            settings, out=folder, seed=seed, workers=workers, progress=progress
        )
    output.report_run(result, show_blueprint, as_json=as_json)


def show_blueprint(result: "BlueprintTraining") -> None:
    """Print a blueprint's training for people."""
    output.show(
        f"Trained {result.choices:,} choices on {result.deals:,} deals in {result.seconds:.0f} s, "
        f"seed {result.seed}.",
        f"The run is a bot: {output.command('match', 'auction', result.folder, 'champion')}",
    )
