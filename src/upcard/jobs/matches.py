"""The two kinds of run in which bots play each other: matches and tournaments."""

import contextlib
import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from upcard.arena import Match, Tournament
from upcard.arena.isolation import IsolatedRunner
from upcard.arena.runner import BlockRunner
from upcard.arena.schedule import Schedule, play, seal_in
from upcard.catalog import BotLike, GameLike
from upcard.core.errors import InputError
from upcard.core.progress import OnProgress, ignore_progress
from upcard.core.seeds import choose_seed
from upcard.display.arena import match_summary, tournament_summary
from upcard.jobs.cluster_runner import ClusterRunner
from upcard.jobs.match_spec import MatchSettings, MatchSpec
from upcard.jobs.run_kind import ResumeOptions, RunKind
from upcard.jobs.supervised import DECISION_SECONDS, needs_supervision, prepared
from upcard.poker.pokerbots.folders import BUILD_SECONDS
from upcard.reports.matches import match_page, tournament_page
from upcard.runtime.cluster import cluster_at
from upcard.runtime.executors import worker_count
from upcard.runtime.files import PathLike
from upcard.runtime.manifests import Manifest, stored_settings
from upcard.runtime.runs import Run, start_run
from upcard.runtime.seals import FileSeal
from upcard.runtime.supervision import ProcessLostError, Supervisor

MAX_BOTS = 64


def match(
    game: GameLike,
    a: BotLike,
    b: BotLike,
    n: int | None = None,
    *,
    until_decided: bool = False,
    luck: bool = True,
    aivat: bool | None = None,
    clock: float | None = None,
    python: str | None = None,
    build_seconds: float = BUILD_SECONDS,
    seed: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    out: PathLike | None = None,
    log: bool = True,
    memory: bool = True,
    decision_seconds: float = DECISION_SECONDS,
    allow_changed_data: bool = False,
    progress: OnProgress = ignore_progress,
) -> Match:
    """Play two bots on mirrored deals, and say whether `a` is better than `b`.

    Args:
        game: A game in any form that `load_game` takes, or the folder of an official Pokerbots
            engine.
        a: The first bot, in any form that `load_bot` takes. The result is from its side.
        b: Its opponent.
        n: The number of games, half in each seat. By default it is the game's `default_n`.
        until_decided: Stop as soon as the better bot is known. `n` is then the cap, by default
            100 times the game's usual number.
        luck: Subtract the luck of the cards from the payoffs, where the game can measure it.
        aivat: Whether to subtract also the luck of a bot's private cards and random choices, where
            it states its `probabilities`. By default that is done where it saves time: in a game
            that is small enough to walk, and in poker with a slow bot. It needs `luck`.
        clock: The seconds that each bot has for a contest of 1,000 hands, or for a block in a
            game without contests. By default only Pokerbots folders have a clock, of 30 seconds.
        python: The interpreter that replaces `python3` in the commands of a Pokerbots folder.
        build_seconds: How long a Pokerbots folder may take to build.
        seed: Decides every random draw. By default a fresh one is drawn, which the result states.
        workers: The most processes to play in, by default one for each core. It does not change
            the result. With 1, a bot that is given as an object stays in this process.
        cluster: The address of a Dask scheduler, whose workers then play the games.
        out: A new or empty folder. With it the match is a run, which can be resumed and reported.
        log: Whether a run keeps a line for each game.
        memory: False declares that no bot carries anything from one game to the next, as if each
            had `remembers = False`. Far fewer games then give a verdict.
        decision_seconds: The longest that a Python bot of yours may take for one decision. After
            that it is out for its block. With 0 there is no limit, and it runs in this process.
        allow_changed_data: Play on even if a file that a bot reads is changed by something else.
        progress: A function that is given a `Progress` after each block.

    Returns:
        The mean payoff of `a` with its standard error and interval, and the verdict.

    Raises:
        InputError: A game, bot or setting cannot be used.
        RunError: The game itself fails, a Pokerbots folder cannot be started, or the workers are
            lost. A bot that fails in play only gets a fault.

    Example:
        >>> import upcard
        >>> result = upcard.match("holdem", "raise", "fold", n=1000, seed=1)
        >>> result.verdict, result.mean
        ('better', 1.5)
    """
    settings = MatchSettings(
        n=n,
        until_decided=until_decided,
        luck=luck,
        aivat=aivat,
        clock=clock,
        python=python,
        build_seconds=build_seconds,
        log=log and out is not None,
        memory=memory,
        decision_seconds=decision_seconds,
    )
    result = _start(
        MATCH, game, (a, b), settings, seed, workers, cluster, out, allow_changed_data, progress
    )
    assert isinstance(result, Match)
    return result


def tournament(
    game: GameLike,
    *bots: BotLike | Sequence[BotLike],
    n: int | None = None,
    luck: bool = True,
    aivat: bool | None = None,
    clock: float | None = None,
    python: str | None = None,
    build_seconds: float = BUILD_SECONDS,
    seed: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    out: PathLike | None = None,
    log: bool = True,
    memory: bool = True,
    decision_seconds: float = DECISION_SECONDS,
    allow_changed_data: bool = False,
    progress: OnProgress = ignore_progress,
) -> Tournament:
    """Play a match between every two of some bots, and rank them by their mean payoffs.

    Args:
        game: A game in any form that `load_game` takes, or the folder of an official Pokerbots
            engine.
        *bots: From 2 to 64 bots, one by one or as a list, in any form that `load_bot` takes.
        n: The number of games for each pair. By default it is the game's `default_n`.
        luck: Subtract the luck of the cards from the payoffs, where the game can measure it.
        aivat: Whether to use AIVAT, as in `match`. By default each pair does where it saves time.
        clock: The seconds that each bot has for a contest, as in `match`.
        python: The interpreter that replaces `python3` in the commands of a Pokerbots folder.
        build_seconds: How long a Pokerbots folder may take to build.
        seed: Decides every random draw. By default a fresh one is drawn, which the result states.
        workers: The most processes to play in, by default one for each core.
        cluster: The address of a Dask scheduler, whose workers then play the games.
        out: A new or empty folder. With it the tournament is a run, which can be resumed.
        log: Whether a run keeps a line for each game.
        memory: False declares that no bot carries anything from one game to the next, as if each
            had `remembers = False`. Far fewer games then give a verdict.
        decision_seconds: The longest that a Python bot of yours may take for one decision. After
            that it is out for its block. With 0 there is no limit, and it runs in this process.
        allow_changed_data: Play on even if a file that a bot reads is changed by something else.
        progress: A function that is given a `Progress` after each block.

    Returns:
        The matrix of mean payoffs with their standard errors, and the ranking.

    Raises:
        InputError: A game, bot or setting cannot be used.
        RunError: The tournament cannot be finished, for the same reasons as a match.

    Example:
        >>> import upcard
        >>> result = upcard.tournament("holdem", "fold", "raise", "allin", n=200, seed=1)
        >>> result.ranking[-1].bot
        'fold'
    """
    entered: list[Any] = []
    for each in bots:
        entered += each if isinstance(each, list | tuple) else [each]
    if not 2 <= len(entered) <= MAX_BOTS:
        raise InputError(f"a tournament takes 2 to {MAX_BOTS} bots, not {len(entered)}.")
    settings = MatchSettings(
        n=n,
        luck=luck,
        aivat=aivat,
        clock=clock,
        python=python,
        build_seconds=build_seconds,
        log=log and out is not None,
        memory=memory,
        decision_seconds=decision_seconds,
    )
    result = _start(
        TOURNAMENT,
        game,
        entered,
        settings,
        seed,
        workers,
        cluster,
        out,
        allow_changed_data,
        progress,
    )
    assert isinstance(result, Tournament)
    return result


class _PreparedMatch(NamedTuple):
    """All that comes of loading a game and its bots, which a supervised process may have done."""

    spec: MatchSpec
    schedule: Schedule
    rules_version: int
    stored: dict[str, Any]
    """The settings for `run.json`, if a new run needs them."""


def _start(
    kind: RunKind,
    game: GameLike,
    bots: Sequence[BotLike],
    settings: MatchSettings,
    seed: int | None,
    workers: int | None,
    address: str | None,
    out: PathLike | None,
    allow_changed_data: bool,
    progress: OnProgress,
) -> Match | Tournament:
    is_supervised = needs_supervision([game, *bots], objects_stay=workers == 1)
    workers, seed = worker_count(workers), choose_seed(seed)
    with contextlib.ExitStack() as stack:

        def prepare(settings: MatchSettings) -> tuple[_PreparedMatch, Supervisor | None]:
            work = functools.partial(
                _prepare_new, game, bots, settings, seed, is_run=out is not None
            )
            return stack.enter_context(
                prepared(work, settings.decision_seconds if is_supervised else 0)
            )

        try:
            ready, supervisor = prepare(settings)
        except ProcessLostError as lost:
            if lost.doing.step <= 0 or settings.aivat:
                raise
            ready, supervisor = prepare(settings.replace(aivat=False))  # A bot hung when tried.
        cluster = stack.enter_context(cluster_at(address))
        options = ResumeOptions(workers, cluster, allow_changed_data, progress)
        schedule = _for_cluster(ready, supervisor) if cluster else ready.schedule
        if out is None:
            return _complete(kind, schedule, None, options, supervisor)
        manifest = Manifest(
            kind=kind.name, settings=ready.stored, seed=seed, rules_version=ready.rules_version
        )
        with start_run(out, manifest) as run:
            return _complete(kind, schedule, run, options, supervisor)


def _resume(run: Run, options: ResumeOptions) -> Match | Tournament:
    kind = MATCH if run.manifest.kind == MATCH.name else TOURNAMENT
    if run.is_finished:  # The files of its game and bots may have changed since.
        return run.result(Match) if kind is MATCH else run.result(Tournament)
    seal, stored = seal_in(run.saved_arrays()), run.manifest.settings
    with stored_settings(run.folder):
        seconds = MatchSettings.from_manifest(run.manifest).decision_seconds
        specs = [str(each.get("spec")) for each in (*stored["bots"], stored.get("game", {}))]
    is_supervised = needs_supervision(specs, objects_stay=False)
    prepare = functools.partial(
        _prepare_stored, run.folder, run.manifest, seal, options.allow_changed_data
    )
    with prepared(prepare, seconds if is_supervised else 0) as (ready, supervisor):
        run.require_rules(ready.rules_version)
        schedule = _for_cluster(ready, supervisor) if options.cluster else ready.schedule
        return _complete(kind, schedule, run, options, supervisor)


def _prepare_new(
    game: GameLike, bots: Sequence[BotLike], settings: MatchSettings, seed: int, *, is_run: bool
) -> _PreparedMatch:
    spec = MatchSpec.from_names(game, bots, settings)
    schedule = spec.schedule(seed)
    return _PreparedMatch(spec, schedule, spec.rules_version, spec.stored() if is_run else {})


def _prepare_stored(
    folder: Path, manifest: Manifest, seal: FileSeal, allow_changed_data: bool
) -> _PreparedMatch:
    spec = MatchSpec.from_run(folder, manifest, seal, allow_changed_data=allow_changed_data)
    return _PreparedMatch(spec, spec.schedule(manifest.seed), spec.rules_version, {})


def _for_cluster(ready: _PreparedMatch, supervisor: Supervisor | None) -> Schedule:
    """Return the schedule with a runner that can be sent. It supervises as would be done here."""
    spec, schedule = ready.spec, ready.schedule
    runner: BlockRunner = ClusterRunner.from_spec(spec, schedule.runner.traits, schedule.seed)
    if supervisor:
        names = [entrant.name for entrant in schedule.entrants]
        runner = IsolatedRunner(runner, spec.settings.decision_seconds, names)
    return schedule._replace(runner=runner)


def _complete(
    kind: RunKind,
    schedule: Schedule,
    run: Run | None,
    options: ResumeOptions,
    supervisor: Supervisor | None,
) -> Match | Tournament:
    matches = play(
        schedule,
        run,
        options.workers,
        options.progress,
        cluster=options.cluster.in_processes() if options.cluster else None,
        supervisor=supervisor,
        allow_changed_data=options.allow_changed_data,
    )
    names = [entrant.name for entrant in schedule.entrants]
    result = matches[0] if kind is MATCH else Tournament.of(names, matches)
    if run:
        if isinstance(result, Tournament):
            run.write("matrix.csv", result.to_csv())
        run.finish(result.to_json())
    return result


MATCH = RunKind(
    name="match",
    resume=_resume,
    summary=match_summary,
    report=match_page,
    report_options=("game",),
    can_use_cluster=True,
)
TOURNAMENT = RunKind(
    name="tournament",
    resume=_resume,
    summary=tournament_summary,
    report=tournament_page,
    report_options=("bot", "game"),
    can_use_cluster=True,
)
