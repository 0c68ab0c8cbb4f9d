"""`upcard.leaks`: finds a poker bot's leaks in a run's log, or plays it first to get one."""

import dataclasses
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from upcard import catalog
from upcard.arena import Match, Tournament
from upcard.catalog import BotLike, GameLike
from upcard.catalog.lookup import names_a_file
from upcard.core.errors import InputError, SettingError, quoted, suggestion
from upcard.core.game import Game
from upcard.core.progress import OnProgress, ignore_progress
from upcard.display.commands import command_line
from upcard.jobs.matches import MATCH, TOURNAMENT, match
from upcard.poker.leaks.results import LeakReport
from upcard.poker.pokerbots.skeletons import ENGINE_FILE
from upcard.poker.rules.games import Freezeout
from upcard.poker.rules.variant import Variant
from upcard.reports.bot_statistics import has_log
from upcard.reports.leaks import read_leaks
from upcard.reports.narrators import given_narrator, stored_game_spec, stored_narrator
from upcard.runtime.files import PathLike, user_path
from upcard.runtime.manifests import stored_settings
from upcard.runtime.run_files import LOG_FILE
from upcard.runtime.runs import Run, read_run

PROBING_HANDS = 10_000
_PROBER = "prober"
_MAX_BYTES_READ = 100_000_000
_MAX_NAMES_LISTED = 8


def leaks(
    source: GameLike | PathLike,
    bot: BotLike | None = None,
    n: int | None = None,
    *,
    game: GameLike | None = None,
    python: str | None = None,
    seed: int | None = None,
    workers: int | None = None,
    out: PathLike | None = None,
    progress: OnProgress = ignore_progress,
) -> LeakReport:
    """Find where a poker bot loses chips, from the hands that it plays and without asking it.

    Args:
        source: The folder of a poker match, tournament or imported log, which is then read. Or a
            poker variant, in any form that `load_game` takes, at which the bot first plays a
            match against `prober`.
        bot: For a run, the name of one of its bots, by default the first. For a variant, the bot
            in any form that `load_bot` takes, such as a Pokerbots folder.
        n: Only for a variant: the number of hands to play, by default 10,000.
        game: Only for a run of a variant that has Python code of your own: that variant. A run's
            own code is never loaded without this.
        python: Only for a variant: the interpreter for a Pokerbots folder, as in `match`.
        seed: Only for a variant: decides the match. By default a fresh one is drawn.
        workers: The most processes to play in, by default one for each core.
        out: Only for a variant: a new or empty folder in which to keep the match as a run.
        progress: A function that is called from time to time with the progress so far.

    Returns:
        The bot's leaks, the worst first, each with its cost in chips a hand; its frequencies by
        street, position and size faced; and how it calls, bluffs, bids and discards.

    Raises:
        InputError: The run or the game is not one of single poker hands, the run has no log or no
            such bot, or an argument does not apply.
        RunError: The match cannot be played, as in `match`.

    Example:
        >>> found = leaks("leduc", "fold", n=400, seed=1)
        >>> found.leaks[0].line
        'folds 100% to a bet before the flop, where a bluff breaks even at 50%'
    """
    if names_a_run(source):
        assert isinstance(source, str | os.PathLike)
        run = read_run(source)
        for name, value in {"n": n, "python": python, "seed": seed, "out": out}.items():
            if value is not None:
                raise SettingError(name, "is for playing a bot, and does not apply to a run.")
        return _leaks_in_run(run, bot, game, progress)

    variant = _variant_to_play(source)
    if game is not None:
        raise SettingError("game", "applies only to a run. Here the game comes first.")
    if bot is None:
        raise InputError("name the bot to play, after the game.")
    with tempfile.TemporaryDirectory() as scratch:
        played = match(
            source,
            bot,
            _PROBER,
            PROBING_HANDS if n is None else n,
            luck=False,
            python=python,
            seed=seed,
            workers=workers,
            out=Path(scratch) if out is None else out,
            progress=progress,
        )
        assert played.run
        found = _read(read_run(played.run), variant, played.bots, 0, progress)
    return dataclasses.replace(found, run=None) if out is None else found


def names_a_run(source: object) -> bool:
    """Return whether `leaks` takes its first argument for a run, and not for a game."""
    if not isinstance(source, str | os.PathLike):
        return False
    path = user_path(source)
    return not _is_a_games_name(source) and os.path.isdir(path) and not _is_engine(path)


def _is_a_games_name(source: PathLike) -> bool:
    return isinstance(source, str) and source.partition(":")[0] in catalog.game_names()


def _is_engine(folder: Path) -> bool:
    return os.path.isfile(folder / ENGINE_FILE)


def _variant_to_play(source: GameLike | PathLike) -> Variant:
    if isinstance(source, str | os.PathLike) and not _is_a_games_name(source):
        _require_a_games_file(user_path(source))
    return _as_variant(catalog.load_game(source), "this game is")


def _require_a_games_file(path: Path) -> None:
    """Say what to do with the likeliest things that are neither a run nor a game."""
    if _is_engine(path):
        raise InputError(
            f"{path} is an engine, which plays only Pokerbots folders. Name its variant instead, "
            "or play a match with --engine and give that run."
        )
    if path.suffix == ".txt" and os.path.isfile(path):
        command = command_line("import", path, "--out", "imported")
        raise InputError(f"{path} is not a run. If it is an engine's log, use: {command}")
    if not path.suffix:
        advice = suggestion(path.name, catalog.game_names())
        raise InputError(f"{path} is neither a run's folder nor the name of a game. {advice}")


def _as_variant(game: Game, subject: str) -> Variant:
    if isinstance(game, Variant):
        return game
    if isinstance(game, Freezeout):
        raise InputError(
            f"{subject} a freezeout, in which a chip has no fixed worth. Leaks are read from a "
            "game of single hands, such as holdem."
        )
    raise InputError(
        f"{subject} {type(game).__name__}, which is not a poker variant. For other games, use "
        "`upcard exploit`."
    )


def _leaks_in_run(
    run: Run, bot: BotLike | None, game: GameLike | None, progress: OnProgress
) -> LeakReport:
    if run.manifest.kind not in (MATCH.name, TOURNAMENT.name):
        raise InputError(
            f"{run.folder} is a run of the kind {quoted(run.manifest.kind)}, and not a match or "
            "tournament. To play a trained bot, name its game first."
        )
    with stored_settings(run.folder):
        names = [str(each["name"]) for each in run.manifest.settings["bots"]]
    if run.is_finished:  # The result has numbered any bots that share a name.
        names = list(_result_of(run).bots)
    if not has_log(run):
        raise InputError(f"{run.folder} has no log of its hands. Play it again without --no-log.")
    variant = _variant_of(run, game, len(names))
    if bot is not None and bot not in names:
        name = str(bot)
        raise InputError(f"{run.folder} has no bot {quoted(name)}. {suggestion(name, names)}")

    try:
        found = _read(run, variant, names, 0 if bot is None else names.index(str(bot)), progress)
    except InputError as error:
        if str(run.folder) in str(error):
            raise
        raise InputError(f"{run.folder / LOG_FILE} is damaged: {error}") from None
    if not found.hands:
        raise InputError(f"the log in {run.folder} has no hands of {quoted(found.bot)}.")
    if bot is None:
        others = ", ".join(names[1:_MAX_NAMES_LISTED]) + ", ..." * (len(names) > _MAX_NAMES_LISTED)
        found.notes.append(f"This is the run's first bot. Name another after the run: {others}")
    return found


def _variant_of(run: Run, game: GameLike | None, bot_count: int) -> Variant | None:
    """Return the variant that a run played, or None if it has only an engine's lines."""
    narrator = stored_narrator(run) if game is None else given_narrator(run, game, bot_count)
    if narrator:
        return _as_variant(narrator.game, f"{run.folder} is a run of")
    if (spec := stored_game_spec(run)) is None:
        return None
    if spec and not names_a_file(spec):
        run.require_rules(catalog.load_game(spec).version)
    raise InputError(
        f"the game of {run.folder} has Python code, which is not run unasked. If it is a poker "
        "variant and you trust it, name it with --game."
    )


def _result_of(run: Run) -> Match | Tournament:
    return run.result(Match) if run.manifest.kind == MATCH.name else run.result(Tournament)


def _read(
    run: Run, game: Variant | None, names: Sequence[str], bot: int, progress: OnProgress
) -> LeakReport:
    found = read_leaks(run, game, names, [bot], _MAX_BYTES_READ, progress)[bot]
    if faults := _faults_of(run, bot):
        found.notes.append(
            f"It had {faults:,} faults. The default actions that stood in count as its own."
        )
    return found


def _faults_of(run: Run, bot: int) -> int:
    if not run.is_finished:
        return 0
    result = _result_of(run)
    if isinstance(result, Match):
        return result.faults[bot]
    return sum(each.faults for each in result.ranking if each.bot == result.bots[bot])
