"""`upcard train`: for any game, for two games with trainers of their own, and for leaves.

The flag of each setting defaults to None, so that only the flags which were given change the
preset. The defaults that the help shows are those of the settings classes.
"""

import pkgutil
import re
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option
from typer.core import TyperCommand, TyperGroup

import upcard
from upcard.cli import output
from upcard.cli.options import (
    ClusterOption,
    GameArgument,
    Json,
    RunFolder,
    Seed,
    WorkersOption,
    flag,
    flag_group,
    path_flag,
)
from upcard.core.errors import SettingError, quoted

_ANY_GAME = "GAME"
_FLAGS_FOR_ANY_GAME = (
    "--method",
    "--minutes",
    "--target",
    "--from",
    "--buckets",
    "--rollouts",
    "--prune",
)


class _TrainGroup(TyperGroup):
    """Takes a game's name as a subcommand only if that game's own trainer is meant."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if args and args[0] not in ctx.help_option_names:
            has_own_trainer = args[0] in self.commands.keys() - {_ANY_GAME}
            flags = {word.partition("=")[0] for word in args}
            is_any_game = not has_own_trainer or flags.intersection(_FLAGS_FOR_ANY_GAME)
            if is_any_game and args[0] != leaves.__name__:
                args = [_ANY_GAME, *args]
        return super().parse_args(ctx, args)


class _AnyGameCommand(TyperCommand):
    """Its name already stands for its argument in the line of usage."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]"]


app = typer.Typer(
    cls=_TrainGroup,
    no_args_is_help=True,
    help="Solve a game, or train a bot for it.\n\n`upcard train GAME --help` lists the flags.",
)


def _mccfr_flags(
    deals: Annotated[int | None, flag("N", "For blueprint: stop after this many deals.")] = None,
    buckets: Annotated[
        int | None, flag("N", "For blueprint: card buckets at a stage.", default="by the time")
    ] = None,
    rollouts: Annotated[
        int | None, flag("N", "For blueprint: hands to learn the buckets from.")
    ] = None,
    opens: Annotated[str | None, flag("X,X", "For blueprint: the first raises, in pots.")] = None,
    reraises: Annotated[str | None, flag("X,X", "For blueprint: the raises of those.")] = None,
    bets: Annotated[str | None, flag("X,X", "For blueprint: the bets of later rounds.")] = None,
    raises: Annotated[str | None, flag("X,X", "For blueprint: the raises of those.")] = None,
    prune: Annotated[
        float | None, flag("X", "For blueprint: how bad a pruned action is.", default="10")
    ] = None,
    explore: Annotated[
        float | None, flag("X", "For blueprint: the chance to try one anyway.", default="0.1")
    ] = None,
    tremble: Annotated[
        float | None, flag("X", "For blueprint: the chance of a random bid.", default="0.15")
    ] = None,
    measure: Annotated[
        bool | None, Option(help="For blueprint: measure its strength as it trains.")
    ] = None,
) -> dict[str, Any]:
    """Return the settings of a blueprint that were given as flags."""
    return _with_lists_parsed(_without_none(locals()))


@app.command(_ANY_GAME, cls=_AnyGameCommand)
@flag_group("mccfr_flags", _mccfr_flags)
def any_game(
    game: GameArgument,
    method: Annotated[
        str | None, flag("NAME", "cfr, blueprint or self-play.", default="cfr, if the game fits")
    ] = None,
    minutes: Annotated[float | None, flag("M", "Stop after this long.")] = None,
    target: Annotated[
        float | None, flag("E", "For cfr: the exploitability to reach.", default="max_payoff/1e5")
    ] = None,
    iterations: Annotated[int | None, flag("N", "For cfr: the most iterations.")] = None,
    variant: Annotated[
        str | None, flag("NAME", "For cfr: its variant, such as cfr+.", default="two race")
    ] = None,
    steps: Annotated[
        int | None, flag("N", "For self-play: stop after this many decisions.")
    ] = None,
    against: Annotated[
        str | None, flag("BOT", "For self-play: learn a best response to this bot instead.")
    ] = None,
    mccfr_flags: Any = None,
    start_from: Annotated[
        Path | None, path_flag("RUN", "For blueprint: go on from this earlier run.", "--from")
    ] = None,
    seed: Seed = None,
    workers: WorkersOption = None,
    out: RunFolder = None,
    as_json: Json = False,
) -> None:
    """Solve any game exactly, train a blueprint for a poker variant, or learn by self-play."""
    from upcard.jobs.registry import kind_of
    from upcard.runtime.runs import read_run

    flags = _without_none({"iterations": iterations, "variant": variant, "steps": steps})
    limits = _without_none({"minutes": minutes, "target": target})
    method = method or ("self-play" if "steps" in flags else "cfr" if flags else None)
    method, flags = method or ("blueprint" if mccfr_flags else None), flags | mccfr_flags
    how = {"settings": _settings_for(method, flags | limits)} if method else limits
    with output.running("Training", out, "train") as (folder, progress):
        result = upcard.train(
            game,
            **how,
            out=folder,
            against=against,
            start_from=start_from,
            seed=seed,
            workers=workers,
            progress=progress,
        )
    output.report_run(result, kind_of(read_run(result.run)).summary, as_json=as_json)


def _settings_for(method: str, flags: dict[str, Any]) -> Any:
    kinds = {
        "cfr": "upcard:CfrSettings",
        "blueprint": "upcard.poker:MccfrSettings",
        "self-play": "upcard:SelfPlaySettings",
    }
    if method not in kinds:
        raise SettingError("method", f"must be cfr, blueprint or self-play, not {quoted(method)}.")
    kind = pkgutil.resolve_name(kinds[method])
    if misplaced := [name for name in flags if name not in kind.model_fields]:
        raise SettingError(misplaced[0], f"does not apply to the method {method}.")
    return kind(**flags)


def _with_lists_parsed(flags: dict[str, Any]) -> dict[str, Any]:
    """Read each flag that is text as a list."""
    return {
        name: _parse_list(each) if isinstance(each, str) else each for name, each in flags.items()
    }


def _parse_list(text: str) -> list[float | str]:
    return [_parse_number(part.strip()) for part in text.split(",")] if text else []


def _parse_number(text: str) -> float | str:
    """Read a whole number or a percentage. The settings read or refuse any other text."""
    if re.fullmatch(r"\d+(\.\d+)?%", text):
        return float(text[:-1]) / 100
    return int(text) if text.isdecimal() else text


def _parse_first_and_last(text: str) -> list[str]:
    """Split "FIRST,LAST". A single value stands for both."""
    return text.split(",") if "," in text else [text, text]


def _without_none(flags: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value is not None}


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
    changes = _without_none(locals())
    if hidden is not None:
        changes["hidden"] = _parse_list(hidden)
    if temperature is not None:
        changes["temperature"] = _parse_first_and_last(temperature)
    if learning_rate is not None:
        changes["learning_rate"] = _parse_first_and_last(learning_rate)
    return changes


@app.command()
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
        int | None, flag("N", "The most cores to use, on Linux. All by default. Same result.")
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


def _blueprint_changes(
    deals: Annotated[
        int | None, flag("N", "Stop after this many deals.", default="40000000")
    ] = None,
    seconds: Annotated[float | None, flag("S", "Stop after this many seconds.")] = None,
    opens: Annotated[
        str | None, flag("X,X", "First raises before the flop, in pots.", default="0.5,1,2.5,6")
    ] = None,
    reraises: Annotated[
        str | None, flag("X,X", "Second raises before the flop.", default="0.5,1,2.5")
    ] = None,
    bets: Annotated[str | None, flag("X,X", "Bets after the flop.", default="0.25,0.5,1,2")] = None,
    raises: Annotated[str | None, flag("X,X", "Raises after the flop.", default="0.8")] = None,
    clusters: Annotated[
        str | None,
        flag(
            "N,N,N,N", "Hand clusters in the auction, flop, turn and river.", default="40,40,40,28"
        ),
    ] = None,
    explore: Annotated[
        float | None, flag("X", "The probability of exploring unplayed actions.", default="0.5")
    ] = None,
    tremble: Annotated[
        float | None, flag("X", "The probability that the opponent bids at random.", default="0.15")
    ] = None,
) -> dict[str, Any]:
    """Return the settings of a blueprint of format 1 that were given as flags."""
    return _with_lists_parsed(_without_none(locals()))


@app.command()
@flag_group("changes", _blueprint_changes)
def auction(
    changes: Any = None,
    seed: Seed = None,
    workers: Annotated[
        int | None, flag("N", "All cores by default. The seed repeats a run only with 1.")
    ] = None,
    out: RunFolder = None,
    as_json: Json = False,
) -> None:
    """Train a blueprint of format 1 for Auction Hold'em, as the shipped champion has.

    With --minutes or --method, it is trained as any other poker variant is.
    """
    from upcard.display.training import blueprint_summary
    from upcard.poker.blueprint.format_1.training import BlueprintSettings, train_auction_blueprint

    settings = BlueprintSettings(**changes)
    with output.running("Training", out, "train") as (folder, progress):
        result = train_auction_blueprint(
            settings, out=folder, seed=seed, workers=workers, progress=progress
        )
    output.report_run(result, blueprint_summary, as_json=as_json)


@app.command()
def leaves(
    minutes: Annotated[
        float | None, flag("M", "Choose the states so that it takes about this long.")
    ] = None,
    states: Annotated[
        int | None, flag("N", "Belief states for the river's network.", default="24000")
    ] = None,
    rounds: Annotated[int | None, flag("N", "How often all are trained.", default="2")] = None,
    epochs: Annotated[int | None, flag("N", "Passes over the examples.", default="20")] = None,
    seed: Seed = None,
    workers: WorkersOption = None,
    cluster: ClusterOption = None,
    out: RunFolder = None,
    as_json: Json = False,
) -> None:
    """Train the value networks that estimate a poker solve's leaves."""
    from upcard import poker
    from upcard.display.training import leaves_summary
    from upcard.poker.value_network.training.settings import states_in
    from upcard.runtime.executors import worker_count

    if minutes is not None:
        if states is not None:
            raise SettingError("minutes", "chooses the states, so give only one of the two.")
        states = states_in(minutes, worker_count(workers))
    flags = _without_none({"states": states, "rounds": rounds, "epochs": epochs})
    settings = poker.LeafSettings(**flags)
    with output.running("Training", out, "train") as (folder, progress):
        result = poker.train_leaves(
            settings, out=folder, seed=seed, workers=workers, cluster=cluster, progress=progress
        )
    output.report_run(result, leaves_summary, as_json=as_json)
