"""Telling which game a bot's folder was written for.

Nearly every bot contains the official *skeleton* of its year, in Python, Java or C++. A skeleton
names the game's actions, and its runner has a branch for each kind of clause that the engine sends.
The engine's folder holds a skeleton too, so the two can be compared even for an unknown year.
upcard's own bundles and starters name their game.
"""

import json
import re
from pathlib import Path

from upcard.core.errors import InputError
from upcard.poker.pokerbots.dialect import Dialect
from upcard.poker.pokerbots.folders import source_files
from upcard.poker.pokerbots.years import DEFAULT_YEAR, YEARS, Year
from upcard.poker.rules.variant import Variant

ENGINE_FILE = "engine.py"
BUNDLE_FILE = "bundle.json"
_ENGINES_SKELETON = "python_skeleton"
_UNKNOWN_GAME = "another year's game"
_COMMON_ACTIONS = frozenset(["fold", "call", "check", "raise"])
_ACTION_OF_QUESTION = {"bid": "bid", "card": "discard"}
_RULE_FILES = ("actions", "actiontype", "states", "roundstate")
_CLAUSE_BRANCH = re.compile(r"""(?:==|case) ?['"]([A-Z])['"]""")
_ACTION_CLASS = re.compile(r"^(\w+)Action = namedtuple", re.MULTILINE)
_STARTERS_GAME = re.compile(r'^GAME = "(.*)"$', re.MULTILINE)


def require_its_game(name: str, bot: Path, game: Variant, dialect: Dialect) -> None:
    """Refuse a bot that is certain to be for another game than this one.

    A skeleton that its team has altered is given the benefit of the doubt.
    """
    own = _dialect_of(bot)
    if _reads(own.letters if own else _clauses(bot), dialect):
        return
    if own is None and dialect not in (year.dialect for year in YEARS.values()):
        return
    rules = _searchable(_skeleton_source(bot, _RULE_FILES))
    own = own or _dialect_by_words(rules)
    needed = {_ACTION_OF_QUESTION.get(step.needs.asks, "") for step in game.rules.plan}
    lacks_action = bool(rules) and not all(action in rules for action in needed)
    if own == dialect or not (own or lacks_action):
        return
    year = _year_speaking(own)
    advice = f"Give {year.game} as the game" if year else "Give its own variant as the game"
    raise InputError(
        f"{name} is a bot for {own.name if own else _UNKNOWN_GAME}, not {dialect.name}. "
        f"{advice}, or play it in that year's own engine with --engine DIR."
    )


def require_its_year(bot: Path, engine: Path) -> None:
    """Refuse a bot that is certain to be for another game than the engine's.

    Raises:
        InputError: The bot has another year's skeleton, or one that lacks an action of the game.
    """
    own, engines_clauses = _dialect_of(bot), _clauses(engine / _ENGINES_SKELETON)
    skeleton = _skeleton_source(bot).lower()
    lacking = sorted(action for action in _own_actions(engine) if action not in skeleton)
    if own and engines_clauses and not _reads(engines_clauses, own):
        problem = f"is a bot for {own.name}"
    elif lacking and all(action in skeleton for action in _COMMON_ACTIONS):
        own = own or _dialect_by_words(_searchable(skeleton))
        game = own.name if own else _UNKNOWN_GAME
        problem = f"is a bot for {game}, and cannot {' or '.join(lacking)}"
    else:
        return
    engines = _dialect_reading(engines_clauses)
    raise InputError(
        f"{bot} {problem}, but the engine in {engine} plays "
        f"{engines.name if engines else 'another game'}. Use the engine of the bot's own year, or "
        f"move the bot's code into a copy of this engine's {_ENGINES_SKELETON}."
    )


def has_engines_skeleton(bot: Path, engine: Path) -> bool:
    """Return whether a bot is seen to read the same kinds of clause as the engine's own example."""
    own, engines = _dialect_of(bot), _clauses(engine / _ENGINES_SKELETON)
    return bool(engines) and (_reads(engines, own) if own else _clauses(bot) == engines)


def how_to_get_a_folder(engine: Path) -> str:
    """Return advice for someone who gave an engine a bot that is not a folder."""
    if year := _year_speaking(_dialect_reading(_clauses(engine / _ENGINES_SKELETON))):
        return f"`upcard bot bundle BOT --game {year.game} --out DIR` makes one of an upcard bot."
    return (
        f"Start from a copy of {engine / _ENGINES_SKELETON}. Or write this engine's variant and "
        "dialect, check them with `upcard check-variant`, and give that variant to "
        "`upcard bot bundle` as its --game."
    )


def _dialect_of(bot: Path) -> Dialect | None:
    """Return the dialect that a bot is known to speak."""
    if (bot / BUNDLE_FILE).is_file() and (bot / "lib" / "upcard").is_dir():
        try:
            stored = json.loads((bot / BUNDLE_FILE).read_bytes() or "{}")
            return Dialect(**stored["dialect"]) if "dialect" in stored else DEFAULT_YEAR.dialect
        except (ValueError, TypeError, InputError):
            return None
    if clauses := _clauses(bot):
        return _dialect_reading(clauses)
    player = bot / "player.py"
    named = _STARTERS_GAME.findall(_source_of(player)) if player.is_file() else []
    return next((year.dialect for year in YEARS.values() if year.dialect.name in named), None)


def _reads(letters: frozenset[str], dialect: Dialect) -> bool:
    """Return whether these are a dialect's letters. A skeleton may ignore a bare letter."""
    bare = {clause for clause in dialect.start.split() if len(clause) == 1}
    return letters in (dialect.letters, dialect.letters - bare)


def _dialect_reading(letters: frozenset[str]) -> Dialect | None:
    return next((year.dialect for year in YEARS.values() if _reads(letters, year.dialect)), None)


def _dialect_by_words(source: str) -> Dialect | None:
    marked = (year for year in YEARS.values() if year.skeleton_word)
    return next((year.dialect for year in marked if year.skeleton_word in source), None)


def _year_speaking(dialect: Dialect | None) -> Year | None:
    return next((year for year in YEARS.values() if year.dialect == dialect), None)


def _clauses(folder: Path) -> frozenset[str]:
    """Return the letters of the clauses that a folder's skeleton reads. Without one it is empty."""
    return frozenset(_CLAUSE_BRANCH.findall(_skeleton_source(folder, stems=("runner",))))


def _skeleton_source(folder: Path, stems: tuple[str, ...] = ()) -> str:
    return "\n".join(
        _source_of(file)
        for file in source_files(folder, ("build", "lib", "venv"))
        if file.parent.name == "skeleton" and (not stems or file.stem.lower() in stems)
    )


def _searchable(source: str) -> str:
    """Return source in lower case, and without "forbid", in which a search would find "bid"."""
    return source.lower().replace("forbid", "")


def _own_actions(engine: Path) -> set[str]:
    """Return the actions that an engine has beyond those of any poker game, such as "bid"."""
    names = _ACTION_CLASS.findall(_source_of(engine / ENGINE_FILE))
    return {name.lower() for name in names} - _COMMON_ACTIONS


def _source_of(file: Path) -> str:
    return file.read_text("utf-8", errors="replace")
