"""The public function `train`, which picks the method of training that suits a game."""

import functools

from upcard.catalog import BotLike, GameLike, load_game
from upcard.core.errors import InputError, NotEnumerableError, SettingError, warn_about_input
from upcard.core.progress import OnProgress, ignore_progress
from upcard.jobs.blueprint_training import train_blueprint
from upcard.jobs.cfr_training import train_by_cfr
from upcard.jobs.dqn_training import train_network
from upcard.jobs.selfplay_training import train_by_self_play
from upcard.learn.selfplay.results import SelfPlayTraining
from upcard.learn.selfplay.settings import SelfPlaySettings
from upcard.learn.tabular.training import CfrSettings, CfrTraining
from upcard.poker.blueprint.format_1.training import BlueprintSettings, train_auction_blueprint
from upcard.poker.blueprint.results import BlueprintTraining
from upcard.poker.blueprint.settings import MccfrSettings
from upcard.poker.rules import Variant
from upcard.runtime.executors import worker_count
from upcard.runtime.files import PathLike
from upcard.toepen.training import Training, TrainingSettings

AnySettings = CfrSettings | SelfPlaySettings | TrainingSettings | MccfrSettings | BlueprintSettings
AnyTraining = CfrTraining | SelfPlayTraining | Training | BlueprintTraining

_ONLY_GAME = {TrainingSettings: "toepen", BlueprintSettings: "auction"}


def train(
    game: GameLike,
    settings: AnySettings | None = None,
    *,
    out: PathLike,
    minutes: float | None = None,
    target: float | None = None,
    against: BotLike | None = None,
    start_from: PathLike | None = None,
    test_games: int = 10_000,
    seed: int | None = None,
    workers: int | None = None,
    progress: OnProgress = ignore_progress,
) -> AnyTraining:
    """Build a strategy for a game, as a run that can be interrupted and resumed.

    The run's folder is then a bot. The class of the settings chooses the method:

    | Settings | Method | Games |
    |---|---|---|
    | `CfrSettings` | Solving it exactly, by CFR | Any that has `deals` and is small enough |
    | `poker.MccfrSettings` | A blueprint, by Monte Carlo CFR | Any poker variant |
    | `SelfPlaySettings` | A policy network, by self-play | Any that has a `codec` |
    | `toepen.TrainingSettings` | A Dueling Double DQN | "toepen" |
    | `poker.BlueprintSettings` | A blueprint of format 1 | "auction" |

    Without settings, a game is solved if it can be. If it cannot, a poker variant gets a blueprint,
    "toepen" a DQN unless `minutes` is given, and any other game is learnt by self-play if `minutes`
    is given. For "auction" without `minutes`, the blueprint is of format 1. With `against`, any
    game gets a network. Networks need the extra `train`.

    Args:
        game: The game, in any form that `load_game` takes.
        settings: One of those above, or None.
        out: The folder for the run. It must be new or empty.
        minutes: In place of settings, the most time to train for.
        target: In place of settings, the exploitability at which to stop, in the game's unit.
        against: A fixed bot for a network to train against, in place of self-play. The result
            shows how exploitable that bot is.
        start_from: The folder of a blueprint's run, whose training is to go on in the new one.
        test_games: For the DQN only, the number of games against each opponent in the final test,
            from 1 to 1,000,000.
        seed: Decides every random draw. With None, one is chosen and reported in the result.
        workers: The most cores to use, or None for all. The seed repeats a blueprint only with 1.
            For a network it changes no result. On Linux it holds every thread of this process to
            that many cores until the training ends, and elsewhere it limits NumPy but not JAX.
        progress: A function that is called from time to time with the progress so far.

    Returns:
        A `CfrTraining`, a `SelfPlayTraining`, a `Training` with the DQN's win rates, or the result
        of a blueprint's training. Each has the folder as `run`, and the method `to_json`.

    Raises:
        InputError: The game has a mistake or does not suit the method, or an argument is out of
            range.
        RunError: The training failed, for example because its loss became NaN.

    Example:
        >>> import upcard
        >>> solved = upcard.train("leduc", target=0.0001, out="solved")
        >>> round(solved.value, 3)
        -0.086
        >>> tiny = upcard.toepen.TrainingSettings(steps=256, hidden=(8,), games_at_once=32)
        >>> result = upcard.train("toepen", tiny, out="tiny", test_games=10, seed=1)
        >>> result.steps, result.win_rates["random"].n
        (256, 10)
    """
    workers = worker_count(workers)
    start = functools.partial(
        _start,
        game,
        out,
        against,
        start_from,
        test_games,
        seed=seed,
        workers=workers,
        progress=progress,
    )
    if settings is not None:
        if minutes is not None or target is not None:
            raise InputError("give minutes and target in the settings, or else give no settings.")
        return start(settings)

    limits = CfrSettings(minutes=minutes, target=target)
    if game == "toepen" and minutes is None and target is None:
        return start(TrainingSettings())
    if game == "auction" and all(each is None for each in (minutes, target, against, start_from)):
        return start(BlueprintSettings())
    if start_from is not None:
        if target is not None:
            raise SettingError("target", "is for solving a game, not for training a blueprint.")
        return start(MccfrSettings(minutes=minutes))
    if against is not None:
        if target is not None:
            raise SettingError("target", "is for solving a game, not for training against a bot.")
        return start(SelfPlaySettings() if minutes is None else SelfPlaySettings(minutes=minutes))
    try:
        return start(limits)
    except NotEnumerableError as error:
        is_poker = isinstance(load_game(game), Variant)
        if minutes is None and (target is not None or not is_poker):
            raise
        if target is not None:
            warn_about_input(f"{error.reason} So it is learnt, without a target.")
    if minutes is None or is_poker:
        return start(MccfrSettings(minutes=minutes))
    return start(SelfPlaySettings(minutes=minutes))


def _start(
    game: GameLike,
    out: PathLike,
    against: BotLike | None,
    start_from: PathLike | None,
    test_games: int,
    settings: AnySettings,
    *,
    seed: int | None,
    workers: int,
    progress: OnProgress,
) -> AnyTraining:
    """Train by the method that the settings are for."""
    if not isinstance(settings, AnySettings):
        kinds = ", ".join(kind.__name__ for kind in AnySettings.__args__)
        raise InputError(f"settings must be of type {kinds}, not {type(settings).__name__}.")
    if (only_game := _ONLY_GAME.get(type(settings), game)) != game:
        raise InputError(f"{type(settings).__name__} can only train {only_game}.")
    if start_from is not None and not isinstance(settings, MccfrSettings):
        raise InputError("only the method blueprint can go on from an earlier run.")

    if isinstance(settings, TrainingSettings):
        return train_network(settings, out, against, test_games, seed, workers, progress)
    if isinstance(settings, SelfPlaySettings):
        return train_by_self_play(
            game, settings, out=out, against=against, seed=seed, workers=workers, progress=progress
        )
    if against is not None:
        raise InputError("CFR learns by self-play alone, so it cannot be given against.")
    if isinstance(settings, BlueprintSettings):
        return train_auction_blueprint(
            settings, out=out, seed=seed, workers=workers, progress=progress
        )
    if isinstance(settings, MccfrSettings):
        return train_blueprint(
            game,
            settings,
            out=out,
            start_from=start_from,
            seed=seed,
            workers=workers,
            progress=progress,
        )
    try:
        return train_by_cfr(game, settings, out=out, seed=seed, progress=progress)
    except NotEnumerableError as error:
        advice = "If it has a codec, give --minutes M to learn it by self-play."
        if isinstance(load_game(game), Variant):
            advice = "Give --minutes M alone, to train a blueprint for it."
        raise NotEnumerableError(error.reason, advice) from None
