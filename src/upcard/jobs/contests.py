"""Starting and resuming matches and tournaments."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from upcard import catalog
from upcard.arena import Match, Tournament
from upcard.arena.contest import Contest, Entrant, play
from upcard.catalog import BotLike, GameLike
from upcard.core.errors import InputError, whole_number
from upcard.core.executors import worker_count
from upcard.core.files import PathLike, user_path
from upcard.core.progress import OnProgress, ignore_progress
from upcard.core.runs import LOG_FILE, Manifest, Run, read_manifest, start_run, stored_settings
from upcard.core.streams import choose_seed

MATCH, TOURNAMENT = "match", "tournament"
MAX_GAMES, MAX_BOTS = 10**10, 64
_CAP_FACTOR = 100


def match(
    game: GameLike,
    a: BotLike,
    b: BotLike,
    n: int | None = None,
    *,
    until_decided: bool = False,
    seed: int | None = None,
    workers: int | None = None,
    out: PathLike | None = None,
    log: bool = True,
    progress: OnProgress = ignore_progress,
) -> Match:
    """Play `n` games, half in each seat, and say whether `a` is better than `b`.

    With `until_decided`, stop as soon as that is known; `n` is then the cap. With `out`, the work
    is a run in that folder, which can be resumed and keeps a `log` of the games.
    """
    contest = _set_up(game, (a, b), n, until_decided, log, seed)
    result = _start(MATCH, contest, out, worker_count(workers), progress)
    assert isinstance(result, Match)
    return result


def tournament(
    game: GameLike,
    *bots: BotLike | Sequence[BotLike],
    n: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    out: PathLike | None = None,
    log: bool = True,
    progress: OnProgress = ignore_progress,
) -> Tournament:
    """Play `n` games between every two of `bots`, given one by one or as a list, and rank them."""
    entered: list[Any] = []
    for each in bots:
        entered += each if isinstance(each, list | tuple) else [each]
    if not 2 <= len(entered) <= MAX_BOTS:
        raise InputError(f"a tournament takes 2 to {MAX_BOTS} bots, not {len(entered)}.")
    contest = _set_up(game, entered, n, False, log, seed)
    result = _start(TOURNAMENT, contest, out, worker_count(workers), progress)
    assert isinstance(result, Tournament)
    return result


def resume_contest(run: Run, workers: int, progress: OnProgress) -> Match | Tournament:
    """Take a reopened run to its end."""
    if run.manifest.status == "finished":  # Its games' and bots' files may have moved on.
        return run.result(Match) if run.manifest.kind == MATCH else run.result(Tournament)
    settings = run.manifest.settings
    with stored_settings(run.folder):
        make_game = catalog.restored_maker(settings["game"])
        game = make_game()
        entrants = [
            Entrant(bot["name"], catalog.restored_maker(bot, game), bot["remembers"])
            for bot in settings["bots"]
        ]
        deals = whole_number("n", settings["n"], 2, MAX_GAMES) // 2
        flags = settings["until_decided"], settings["log"]
    run.require_rules(game.version)
    for entrant in entrants:
        entrant.make()
    contest = Contest(make_game.name, make_game, tuple(entrants), deals, *flags, run.manifest.seed)
    return _complete(run.manifest.kind, contest, run, workers, progress)


def export(folder: PathLike) -> Iterator[str]:
    """Yield each hold'em hand of a match or tournament as a PHH hand history."""
    folder = user_path(folder)
    manifest = read_manifest(folder)
    if manifest.kind not in (MATCH, TOURNAMENT) or not manifest.settings.get("log"):
        raise InputError(f"{folder} is not a match or tournament with a log of its games.")
    with stored_settings(folder):
        game = catalog.restored_maker(manifest.settings["game"])()
        names = [bot["name"] for bot in manifest.settings["bots"]]
    with (folder / LOG_FILE).open("rb") as log:
        for number, line in enumerate(log, 1):
            if not line.endswith(b"\n") and manifest.status != "finished":
                return  # The run was cut off as it wrote.
            try:
                record = json.loads(line)
                position, seated = str(record["position"]), [names[bot] for bot in record["seats"]]
            except (ValueError, LookupError, TypeError):
                raise InputError(f"{folder / LOG_FILE}, line {number}, is damaged.") from None
            yield from game.export(position, seated)


def _set_up(
    game: GameLike,
    bots: Sequence[BotLike],
    n: int | None,
    until_decided: bool,
    log: bool,
    seed: int | None,
) -> Contest:
    make_game, rules = catalog.game_maker(game), catalog.load_game(game)
    if n is None:
        n = rules.default_n * (_CAP_FACTOR if until_decided else 1)
    deals = -(-whole_number("n", n, 1, MAX_GAMES) // 2)
    entrants, named = [], Counter[str]()
    for maker in (catalog.bot_maker(rules, bot) for bot in bots):
        named[maker.name] += 1
        name = maker.name + (f" #{named[maker.name]}" if named[maker.name] > 1 else "")
        entrants.append(Entrant(name, maker, bool(maker().remembers)))
    seed = choose_seed(seed)
    return Contest(make_game.name, make_game, tuple(entrants), deals, until_decided, log, seed)


def _start(
    kind: str, contest: Contest, out: PathLike | None, workers: int, progress: OnProgress
) -> Match | Tournament:
    if out is None:
        return _complete(kind, contest, None, workers, progress)
    settings = {
        "game": contest.make_game.stored(),
        "bots": [
            bot.make.stored() | {"name": bot.name, "remembers": bot.remembers}
            for bot in contest.entrants
        ],
        "n": 2 * contest.deals,
        "until_decided": contest.until_decided,
        "log": contest.keeps_log,
    }
    version = contest.make_game().version
    manifest = Manifest(kind=kind, settings=settings, seed=contest.seed, rules_version=version)
    with start_run(out, manifest) as run:
        return _complete(kind, contest, run, workers, progress)


def _complete(
    kind: str, contest: Contest, run: Run | None, workers: int, progress: OnProgress
) -> Match | Tournament:
    matches = play(contest, run, workers, progress)
    names = [entrant.name for entrant in contest.entrants]
    result = matches[0] if kind == MATCH else Tournament.of(names, matches)
    if run:
        if isinstance(result, Tournament):
            run.write("matrix.csv", result.to_csv())
        run.finish(result.to_json() | {"run": "."})
    return result
