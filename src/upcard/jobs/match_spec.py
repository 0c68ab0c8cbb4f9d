"""Who plays what: from names and settings to a schedule, and to and from a run's `run.json`."""

import functools
import os
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field

from upcard import catalog
from upcard.arena.game_runner import GameRunner
from upcard.arena.runner import BlockRunner, GameTraits
from upcard.arena.schedule import Schedule
from upcard.arena.standings import Entrant
from upcard.catalog import BotLike, Factory, GameLike
from upcard.catalog.dialects import as_in_engine
from upcard.catalog.names import FORMAT_1_OPTIONS, GAMES, VARIANT_FILE
from upcard.catalog.pokerbots_folders import build_if_needed, folder_of, is_folder, program_factory
from upcard.core.bot import Bot
from upcard.core.errors import InputError, SettingError
from upcard.core.game import CONTEST_DEALS, Game
from upcard.core.settings import Settings, between
from upcard.jobs.aivat_plan import AivatPlan, plan_aivat
from upcard.jobs.supervised import DECISION_SECONDS
from upcard.poker.pokerbots.engine import EngineRunner
from upcard.poker.pokerbots.folders import BUILD_SECONDS, BotFolder, find_python
from upcard.poker.pokerbots.skeletons import ENGINE_FILE, how_to_get_a_folder
from upcard.poker.rules.games import variant_table
from upcard.runtime.files import user_path
from upcard.runtime.manifests import Manifest, stored_settings
from upcard.runtime.seals import HAS_CHANGED, FileSeal, checksum_of

_CAP_IN_USUAL_MATCHES = 100
"""How long a match that is played until decided may go on, if the user gives no cap."""

_Seconds = Annotated[float, Field(gt=0, le=10**6)]


class MatchSettings(Settings):
    """The arguments of `upcard.match` that decide what is played."""

    n: Annotated[int, between(1, 10**10)] | None = None
    until_decided: bool = False
    luck: bool = True
    aivat: bool | None = None
    clock: _Seconds | None = None
    python: str | None = None
    build_seconds: _Seconds = BUILD_SECONDS
    log: bool = True
    memory: bool = True
    decision_seconds: Annotated[float, Field(ge=0, le=10**6)] = DECISION_SECONDS

    def games(self, usual_n: int) -> int:
        """Return how many games each pair is to play at most, given a game's usual number."""
        return self.n or usual_n * (_CAP_IN_USUAL_MATCHES if self.until_decided else 1)

    @classmethod
    def from_manifest(cls, manifest: Manifest) -> Self:
        """Return the settings of a stored run."""
        stored = manifest.settings
        if manifest.format == 1:  # It did not correct a match for luck until it was decided.
            luck = stored["luck"] and not stored["until_decided"]
            stored = stored | {"luck": luck, "memory": True, "decision_seconds": DECISION_SECONDS}
        stored = {"aivat": False} | stored  # A run that began without it goes on without it.
        return cls(**{name: stored[name] for name in cls.model_fields})


@dataclass(frozen=True)
class MatchSpec:
    """A game, or else the folder of an official engine, and the bots that are to play it."""

    game: Factory | Path
    bots: tuple[Factory, ...]
    settings: MatchSettings

    @classmethod
    def from_names(
        cls, game: GameLike, bots: Sequence[BotLike], settings: MatchSettings
    ) -> "MatchSpec":
        """Look up what the user named."""
        settings = settings.replace(python=find_python(settings.python) or None)
        if engine := _engine_folder(game):
            advice = how_to_get_a_folder(engine)
            return cls(engine, tuple(program_factory(bot, advice=advice) for bot in bots), settings)
        factory, rules = catalog.game_factory(game), catalog.load_game(game)
        factories = tuple(catalog.bot_factory(rules, bot) for bot in bots)
        if any(map(is_folder, factories)):
            factory = as_in_engine(factory)
        return cls(factory, factories, settings)

    @classmethod
    def from_run(
        cls, folder: Path, manifest: Manifest, seal: FileSeal, *, allow_changed_data: bool
    ) -> "MatchSpec":
        """Return the spec of a run that is to go on, unless a file that it has used has changed."""
        with stored_settings(folder):
            spec = cls._from_stored(
                manifest, allow_changed_data=allow_changed_data, written=seal.written
            )
        seal.require_unchanged("a bot", allow_changed_data=allow_changed_data)
        return spec

    @classmethod
    def _from_stored(
        cls, manifest: Manifest, *, allow_changed_data: bool, written: Collection[str]
    ) -> "MatchSpec":
        """Return the spec that `stored` wrote, unless one of its files has changed.

        `catalog.restored_factory` explains the other arguments.
        """
        stored, settings = manifest.settings, MatchSettings.from_manifest(manifest)
        restore = functools.partial(
            catalog.restored_factory, allow_changed_data=allow_changed_data, written=written
        )
        if "game" in stored:
            game = restore(stored["game"], catalog.game_factory)
            look_up = functools.partial(catalog.bot_factory, game())
            bots = tuple(restore(bot, look_up) for bot in stored["bots"])
            if manifest.format == 1:
                bots = tuple(map(_as_in_format_1, bots))
            return cls(game, bots, settings)
        engine = Path(stored["engine"]["path"])
        bots = tuple(restore(bot, program_factory) for bot in stored["bots"])
        if _stored_engine(engine) != stored["engine"]:
            raise InputError(f"the engine in {engine} {HAS_CHANGED}")
        return cls(engine, bots, settings)

    def stored(self) -> dict[str, Any]:
        """Return the `settings` of a run's `run.json`."""
        settings = self.settings.model_dump() | {"bots": list(map(catalog.stored_form, self.bots))}
        if isinstance(self.game, Factory):
            is_named = self.game.spec.partition(":")[0] in GAMES
            if not is_named and (table := variant_table(self.game())):
                settings["variant"] = table  # A report needs neither the file nor its code.
            return settings | {"game": catalog.stored_form(self.game)}
        return settings | {"engine": _stored_engine(self.game)}

    @property
    def factories(self) -> tuple[Factory, ...]:
        """Those of the bots, and that of the game unless an official engine plays it."""
        return (*self.bots, self.game) if isinstance(self.game, Factory) else self.bots

    @property
    def _watched(self) -> tuple[Factory, ...]:
        """The factories whose options may name a file."""
        is_file = isinstance(self.game, Factory) and self.game.target == VARIANT_FILE
        return self.factories if is_file else self.bots

    @property
    def has_python_files(self) -> bool:
        """Whether the game or any bot comes from a user's Python file."""
        return any(factory.file for factory in self.factories)

    @property
    def rules_version(self) -> int:
        """The version of the game's rules."""
        version: int = self.game().version if isinstance(self.game, Factory) else 1
        return version

    def schedule(self, seed: int) -> Schedule:
        """Build the bots that need it, and return what is to be played."""
        settings, python = self.settings, self.settings.python or ""
        runner: BlockRunner
        names = _numbered_where_equal([bot.name for bot in self.bots])
        plan = AivatPlan()
        if isinstance(self.game, Factory):
            game = self.game()
            factories = [build_if_needed(bot, python, settings.build_seconds) for bot in self.bots]
            bots = [factory() for factory in factories]
            usual_n = game.default_n
            plan = self._aivat_plan(game, factories, bots, seed)
            runner = GameRunner(
                traits=self._traits(self.game.name, game, any(bot.is_program for bot in bots)),
                game=self.game,
                bots=factories,
                seed=seed,
                keeps_log=settings.log,
                clock=settings.clock,
                users_bots={place for place, bot in enumerate(self.bots) if bot.is_users_code},
                seals_files=self.has_python_files or any(each.options for each in self._watched),
                correctors=plan.correctors,
            )
            remembering = [bool(bot.remembers) for bot in bots]
        else:
            folders = [folder_of(bot, python, settings.build_seconds) for bot in self.bots]
            engine = BotFolder(self.game, {}, python)
            runner = EngineRunner.from_folders(
                self.game.name, engine, folders, seed, settings.log, settings.clock
            )
            remembering = [True] * len(folders)
            usual_n = Game.default_n

        if settings.aivat and not (plan.correctors or plan.distrust):
            raise SettingError("aivat", f"cannot be used here, since {plan.obstacle}")
        entrants = tuple(
            Entrant(name, remembers and settings.memory, plan.distrust.get(place, ""))
            for place, (name, remembers) in enumerate(zip(names, remembering, strict=True))
        )
        deals = (settings.games(usual_n) + 1) // 2
        return Schedule(runner, entrants, deals, settings.until_decided, seed, self._seal())

    def _aivat_plan(
        self, game: Game, factories: Sequence[Factory], bots: Sequence[Bot], seed: int
    ) -> AivatPlan:
        settings = self.settings
        if settings.aivat is False or not settings.luck:
            return AivatPlan(obstacle="the correction for luck is turned off.")
        if settings.clock is not None:
            return AivatPlan(obstacle="a bot could think off its clock while it is being asked.")
        games = settings.games(game.default_n)
        return plan_aivat(game, factories, bots, games, seed, is_required=bool(settings.aivat))

    def _seal(self) -> FileSeal:
        """Seal the files as they are now, in case one changes before a worker has loaded it."""
        needs = [
            factory.dependencies()
            for factory in self.factories
            if factory.file or factory.target == VARIANT_FILE
        ]
        return FileSeal(
            {str(file): checksum_of(file) for each in needs for file in each.files},
            {str(file) for each in needs for file in each.written},
        )

    def _traits(self, name: str, game: Game, has_program: bool) -> GameTraits:
        settings = self.settings
        is_clocked = has_program or settings.clock is not None
        in_contests = is_clocked and game.fold_cost > 0
        can_use_luck = not settings.until_decided or game.max_corrected_payoff is not None
        return GameTraits(
            name=name,
            unit=game.unit,
            bound=game.max_payoff,
            block_deals=CONTEST_DEALS if in_contests else game.block_deals,
            fold_cost=game.fold_cost if in_contests else 0.0,
            corrects_luck=game.knows_luck and settings.luck and can_use_luck,
            corrected_bound=game.max_corrected_payoff or 0.0,
            is_slow=is_clocked,
            has_series=game.series_deals > 1,
        )


def _as_in_format_1(bot: Factory) -> Factory:
    return replace(bot, options=FORMAT_1_OPTIONS.get(bot.target, {}) | bot.options)


def _engine_folder(game: GameLike) -> Path | None:
    """Return the folder of an official engine, if that is what was given as the game."""
    if not isinstance(game, str | os.PathLike) or game in catalog.game_names():
        return None
    folder = user_path(game).absolute()
    if not os.path.isdir(folder):
        return None
    if not os.path.isfile(folder / ENGINE_FILE):
        raise InputError(
            f"{folder} is not an engine's folder: it has no {ENGINE_FILE}. "
            "The game comes first, and then the bots."
        )
    return folder


def _stored_engine(folder: Path) -> dict[str, Any]:
    checksums = [checksum_of(folder / name) for name in (ENGINE_FILE, "config.py")]
    return {"path": str(folder), "checksums": checksums}


def _numbered_where_equal(names: list[str]) -> list[str]:
    seen, numbered = Counter[str](), []
    for name in names:
        seen[name] += 1
        numbered.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return numbered
