"""Playing a match in the user's own copy of an official engine, of any year.

The arena sees this as a `BlockRunner`. A block is two contests on the same seed, with the bots in
each other's places in the second. `engine_driver` runs each contest in a subprocess, and the
results are read from the engine's own log, which a run keeps.
"""

import json
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from upcard.arena.game_log import history_line
from upcard.arena.runner import BlockResult, GameTraits, Pairing
from upcard.core.errors import CannotStartError, InputError, RunError, quoted
from upcard.core.seeds import stream_key
from upcard.poker.pokerbots.engine_scripts import FAILURE_OUTPUT_LINES, run_script
from upcard.poker.pokerbots.fold_costs import fold_cost_in_config
from upcard.poker.pokerbots.folders import BotFolder
from upcard.poker.pokerbots.log_faults import DIED, FaultTally
from upcard.poker.pokerbots.logs import GameLog, read_log
from upcard.poker.pokerbots.skeletons import ENGINE_FILE, has_engines_skeleton, require_its_year
from upcard.runtime.files import read_text
from upcard.runtime.subprocesses import last_lines

_LOGS_FOLDER = "gamelogs"
_DRIVER = Path(__file__).with_name("engine_driver.py")
_MAX_NAME_LENGTH = 40
_MAX_PAYOFF_IN_STACKS = 2  # A variant may pay more than a stack, as the bounty of 2025 does.
_CONFIG_SECONDS = 60
_SPARE_SECONDS = 300
"""A contest may take this much longer than the two bots' clocks together."""
_MAX_FILE_BYTES = 10**9
_FIRST_HANDS = 10
"""A bot of another year seldom outlives these."""
_LOST_FAULTS_A_HAND = 0.1
"""If it does, it has more faults than this."""
_OTHER_YEAR = (
    "It may have been written for another year's game. Start from a copy of the skeleton that "
    "comes with this engine."
)


class _BuiltBot(NamedTuple):
    folder: BotFolder
    build_output: str


class _EngineContest(NamedTuple):
    """One run of the engine.

    Attributes:
        text: The engine's log.
        log: The same, parsed.
        order: Which bot, 0 for A and 1 for B, is each of the log's players.
        outputs: What A and B printed.
        faults: Those of A and B.
    """

    text: str
    log: GameLog
    order: tuple[int, int]
    outputs: Sequence[str]
    faults: Sequence[FaultTally]

    def payoffs_of(self, bot: int) -> list[float]:
        return self.log.payoffs(self.order.index(bot))


class EngineRunner(NamedTuple):
    """Plays blocks of a match in an official engine.

    Attributes:
        traits: What the statistics need to know of the engine's game.
        engine: The engine's folder, and the interpreter that runs it.
        bots: Each bot's folder, with what its build printed.
        seed: Decides the cards.
        keeps_log: Whether to return the engine's logs, and a line of log for each hand.
        clock: Each bot's seconds for a contest.
    """

    traits: GameTraits
    engine: BotFolder
    bots: Sequence[_BuiltBot]
    seed: int
    keeps_log: bool
    clock: float

    @classmethod
    def from_folders(
        cls,
        name: str,
        engine: BotFolder,
        bots: Sequence[BotFolder],
        seed: int,
        keeps_log: bool,
        clock: float | None,
    ) -> "EngineRunner":
        """Read the engine's settings, and build the bots. A `clock` of None is the engine's own."""
        for bot in bots:
            require_its_year(bot.path, engine.path)
        with tempfile.TemporaryDirectory() as scratch:
            _run_driver(engine, {}, Path(scratch), _CONFIG_SECONDS)
            config = json.loads(Path(scratch, "config.json").read_bytes())
        try:
            traits = GameTraits(
                name=name,
                unit="chips a hand",
                bound=_MAX_PAYOFF_IN_STACKS * config["STARTING_STACK"],
                fold_cost=fold_cost_in_config(config),
                block_deals=int(config["NUM_ROUNDS"]),
                is_slow=True,
            )
            clock = clock or config["STARTING_GAME_CLOCK"]
        except KeyError as error:
            raise InputError(f"{engine.path / 'config.py'} does not set {error}.") from None
        built = [_BuiltBot(bot, bot.build()) for bot in bots]
        return cls(traits, engine, built, seed, keeps_log, clock)

    def play(self, pairing: Pairing, deals: range) -> BlockResult:
        """Run a contest, and then the same one with the bots in each other's places."""
        first = self._run_contest(pairing, deals, order=(0, 1))
        mirror = self._run_contest(pairing, deals, order=(1, 0))
        a, b = (first.faults[bot].count + mirror.faults[bot].count for bot in (0, 1))
        a_dropouts, b_dropouts = (
            first.faults[bot].dropouts + mirror.faults[bot].dropouts for bot in (0, 1)
        )
        a_first, b_first = (
            self._first_fault(pairing, bot, first if first.faults[bot].count else mirror)
            for bot in (0, 1)
        )
        a_output, b_output = (_more_telling_output(bot, first, mirror) for bot in (0, 1))
        result = BlockResult(
            payoffs=[first.payoffs_of(0), mirror.payoffs_of(0)],
            faults=(a, b),
            first_faults=(a_first, b_first),
            outputs=(a_output, b_output),
            is_mirrored=_have_same_cards(first.log, mirror.log),
            dropouts=(a_dropouts, b_dropouts),
        )
        if not self.keeps_log:
            return result
        block = deals.start // self.traits.block_deals + 1
        stem = f"{_LOGS_FOLDER}/{'-v-'.join(map(self._name_in_log, pairing))}-block-{block:03}"
        return result._replace(
            log=_log_lines(first, pairing, deals) + _log_lines(mirror, pairing, deals),
            files=[(f"{stem}.txt", first.text), (f"{stem}-mirror.txt", mirror.text)],
        )

    def _name_in_log(self, place: int) -> str:
        """Return a name like "today-1", which is one word, is unique, and can name a file."""
        name = re.sub(r"\W", "_", self.bots[place].folder.path.name, flags=re.ASCII)
        return f"{name[:_MAX_NAME_LENGTH]}-{place + 1}"

    def _first_fault(self, pairing: Pairing, bot: int, contest: _EngineContest) -> str:
        """Return a bot's first fault in a contest. If it died there, add what may explain that."""
        tally, folder = contest.faults[bot], self.bots[pairing[bot]].folder
        lines = [tally.first]
        for cause, hand, _ in tally.dropouts:
            if cause == DIED:
                lines.append(f"Its last output, when it died in hand {hand}:")
                lines.append(last_lines(contest.outputs[bot], FAILURE_OUTPUT_LINES))
        is_lost = any(cause == DIED and hand <= _FIRST_HANDS for cause, hand, _ in tally.dropouts)
        if not tally.dropouts:
            is_lost = tally.count > _LOST_FAULTS_A_HAND * len(contest.log.hands)
        if is_lost and not has_engines_skeleton(folder.path, self.engine.path):
            lines.append(_OTHER_YEAR)
        return "\n".join(lines)

    def _run_contest(
        self, pairing: Pairing, deals: range, order: tuple[int, int]
    ) -> _EngineContest:
        task = self._task(pairing, deals, order)
        names = [self._name_in_log(place) for place in pairing]
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            printed = _run_driver(self.engine, task, folder, 2 * self.clock + _SPARE_SECONDS)
            outputs = [_output_in(folder / f"{name}.txt") for name in names]
            text = read_text(folder / "gamelog.txt", most_bytes=_MAX_FILE_BYTES)
        if self._reports_connections():
            for bot in order:
                if f"{names[bot]} connected" not in printed:
                    built = self.bots[pairing[bot]]
                    output = last_lines(built.build_output + outputs[bot])
                    raise CannotStartError(
                        f"{built.folder.path} did not connect. Its output:\n{output}"
                    )
        log = read_log(text, "the engine's log")
        self._check_log(log, len(deals))
        faults = [FaultTally(order.index(bot), name) for bot, name in enumerate(names)]
        for hand in log.hands:
            for tally in faults:
                tally.add(hand)
        return _EngineContest(text, log, order, outputs, faults)

    def _task(self, pairing: Pairing, deals: range, order: tuple[int, int]) -> dict[str, Any]:
        """Return the driver's instructions for one contest."""
        config = {
            "NUM_ROUNDS": len(deals),
            "STARTING_GAME_CLOCK": self.clock,
            "GAME_LOG_FILENAME": "gamelog",
        }
        bots = []
        for place, bot in enumerate(order, 1):
            folder = self.bots[pairing[bot]].folder
            config[f"PLAYER_{place}_NAME"] = self._name_in_log(pairing[bot])
            config[f"PLAYER_{place}_PATH"] = str(folder.path)
            bots.append(
                {
                    "name": self._name_in_log(pairing[bot]),
                    "path": str(folder.path),
                    "run": folder.command("run"),
                    "variables": dict(folder.variables),
                }
            )
        seed = int(stream_key(self.seed, *pairing, "engine", deals.start))
        return {"seed": seed, "config": config, "bots": bots}

    def _reports_connections(self) -> bool:
        """Return whether this engine prints a line when a bot connects."""
        source = read_text(self.engine.path / ENGINE_FILE, most_bytes=_MAX_FILE_BYTES)
        return "connected successfully" in source

    def _check_log(self, log: GameLog, hands: int) -> None:
        if len(log.hands) != hands:
            raise RunError(f"the engine logged {len(log.hands):,} hands of {hands:,}.")
        largest = max(map(abs, log.payoffs(0)))
        if largest > self.traits.bound:
            raise RunError(
                f"the engine paid {largest:g} for a hand, over {_MAX_PAYOFF_IN_STACKS} stacks."
            )


def _run_driver(engine: BotFolder, task: dict[str, Any], folder: Path, seconds: float) -> str:
    """Run `engine_driver` in `folder`, and return what it printed."""
    return run_script(_DRIVER, engine, task, folder, seconds, lambda: _crash(engine, task, folder))


def _crash(engine: BotFolder, task: dict[str, Any], folder: Path) -> str:
    """Return which reply crashed an engine and what to do about it, or "" if none did."""
    if not (crash_file := folder / "crash.json").exists():
        return ""
    crash = json.loads(crash_file.read_bytes())
    bot = next(Path(bot["path"]) for bot in task["bots"] if bot["name"] == crash["player"])
    advice = f"The bot does not follow this engine's protocol. {_OTHER_YEAR}"
    if has_engines_skeleton(bot, engine.path):
        advice = "The engine cannot handle that reply there, so the bot must not send it."
    return f'crashed when {bot} replied {quoted(crash["reply"])} to "{crash["message"]}". {advice}'


def _more_telling_output(bot: int, first: _EngineContest, mirror: _EngineContest) -> str:
    """Return what a bot printed in the contest in which it had more faults."""
    return max(first, mirror, key=lambda contest: contest.faults[bot].count).outputs[bot]


def _output_in(file: Path) -> str:
    return file.read_text(errors="replace") if file.exists() else ""


def _log_lines(contest: _EngineContest, pairing: Pairing, deals: range) -> str:
    """Return a contest's hands as lines of a run's log. They have no luck and no position."""
    lines = []
    for deal, hand in zip(deals, contest.log.hands, strict=True):
        seats = [pairing[contest.order[player]] for player in hand.seats]
        lines.append(history_line(deal, seats, hand.payoffs[0], hand.history))
    return "".join(lines)


def _have_same_cards(first: GameLog, mirror: GameLog) -> bool:
    """Return whether each seat had the same cards, and each hand the same flop if both saw one."""
    for one, other in zip(first.hands, mirror.hands, strict=True):
        if one.seats != other.seats or not one.deal() or one.deal() != other.deal():
            return False
        if one.boards and other.boards and one.boards[0] != other.boards[0]:
            return False
    return True
