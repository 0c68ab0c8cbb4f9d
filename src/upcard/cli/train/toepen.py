"""`upcard train toepen`: a Dueling Double DQN for Toepen."""

from typing import Annotated, Any

from typer import Option

import upcard
from upcard.cli import output
from upcard.cli.options import (
    Json,
    RunFolder,
    Seed,
    flag,
    flag_group,
    given_flags,
)
from upcard.cli.train.number_lists import parse_list


def _parse_first_and_last(text: str) -> list[str]:
    """Split "FIRST,LAST". A single value stands for both."""
    return text.split(",") if "," in text else [text, text]


def _dqn_changes(
    steps: Annotated[
        int | None, flag("N", "Stop after this many decisions.", default="25000000")
    ] = None,
    games: Annotated[int | None, flag("N", "Stop after this many games.")] = None,
    seconds: Annotated[float | None, flag("S", "Stop after this many seconds.")] = None,
    encoding: Annotated[
        str | None, flag("NAME", "The inputs: summary, cards or original.", default="summary")
    ] = None,
    payoff: Annotated[
        str | None, flag("NAME", "What one episode is: round or game.", default="round")
    ] = None,
    hidden: Annotated[
        str | None, flag("N,N", "The hidden layers' widths.", default="192,128")
    ] = None,
    activation: Annotated[str | None, flag("NAME", "relu or elu.", default="relu")] = None,
    initializer: Annotated[
        str | None, flag("NAME", "The first weights: lecun or glorot.", default="lecun")
    ] = None,
    scale_inputs: Annotated[bool | None, Option(help="Scale each input to at most 1.")] = None,
    dueling: Annotated[bool | None, Option(help="Use a dueling network.")] = None,
    legal_mean: Annotated[
        bool | None, Option(help="Take the mean advantage over legal actions only.")
    ] = None,
    double: Annotated[bool | None, Option(help="Use Double DQN targets.")] = None,
    boltzmann: Annotated[
        bool | None, Option(help="Use Boltzmann exploration, not epsilon-greedy.")
    ] = None,
    temperature: Annotated[
        str | None,
        flag("FIRST,LAST", "The exploration temperature, or epsilon.", default="0.25,0.02"),
    ] = None,
    learning_rate: Annotated[
        str | None, flag("FIRST,LAST", "Adam's learning rate.", default="0.002,5e-05")
    ] = None,
    decay_power: Annotated[
        float | None, flag("X", "The power of the learning rate's polynomial decay.", default="1.0")
    ] = None,
    anneal_steps: Annotated[
        int | None, flag("N", "Steps over which the temperature and learning rate fall.")
    ] = None,
    games_at_once: Annotated[
        int | None, flag("N", "Games that are stepped together.", default="2048")
    ] = None,
    updates: Annotated[
        int | None, flag("N", "Gradient steps for each step of all the games.", default="4")
    ] = None,
    batch: Annotated[int | None, flag("N", "Transitions in a minibatch.", default="512")] = None,
    replay: Annotated[
        int | None, flag("N", "The replay buffer's capacity.", default="500000")
    ] = None,
    warm_up: Annotated[int | None, flag("N", "Random steps at the start.", default="20000")] = None,
    target_rate: Annotated[
        float | None, flag("X", "The target network's Polyak averaging rate.", default="0.02")
    ] = None,
    average_rate: Annotated[
        float | None,
        flag("X", "The final weights' averaging rate; 1 keeps the last.", default="0.0001"),
    ] = None,
    pool: Annotated[
        float | None, flag("X", "The share of games against the opponent pool.", default="0.25")
    ] = None,
    pool_temperature: Annotated[
        float | None, flag("X", "The temperature of the pool's networks.", default="0.6")
    ] = None,
    epoch_steps: Annotated[
        int | None, flag("N", "Steps between tests and checkpoints.", default="1000000")
    ] = None,
) -> dict[str, Any]:
    """Return the settings of the DQN that were given as flags."""
    changes = given_flags(locals())
    if hidden is not None:
        changes["hidden"] = parse_list(hidden)
    if temperature is not None:
        changes["temperature"] = _parse_first_and_last(temperature)
    if learning_rate is not None:
        changes["learning_rate"] = _parse_first_and_last(learning_rate)
    return changes


@flag_group("changes", _dqn_changes)
def toepen(
    preset: Annotated[str, flag("NAME", "default, or original for DeepToep's own.")] = "default",
    against: Annotated[str | None, flag("BOT", "Train against this bot, not by self-play.")] = None,
    changes: Any = None,
    test_games: Annotated[
        int, flag("N", "Games against each opponent in the final test.")
    ] = 10_000,
    seed: Seed = None,
    workers: Annotated[
        int | None,
        flag(
            "N",
            "The most cores to use, on Linux. It never changes the result.",
            default="all cores",
        ),
    ] = None,
    out: RunFolder = None,
    as_json: Json = False,
) -> None:
    """Train a Dueling Double DQN by self-play. Other flags change the preset.

    With --minutes or --method, Toepen is trained as any other game is.
    """
    from upcard.display.training import training_summary
    from upcard.toepen import TrainingSettings

    settings = TrainingSettings.preset(preset, **changes)
    with output.running("Training", out, "train") as (folder, progress):
        result = upcard.train(
            "toepen",
            settings,
            out=folder,
            against=against,
            test_games=test_games,
            seed=seed,
            workers=workers,
            progress=progress,
        )
    assert isinstance(result, upcard.Training)
    output.report_run(result, training_summary, as_json=as_json)
