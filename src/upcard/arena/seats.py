"""A bot in its seat: asking it for actions, counting its faults, and keeping its clock."""

import copy
import time
import traceback
from collections.abc import Callable, Sequence
from random import Random
from types import TracebackType
from typing import Any, Protocol

from upcard.arena.runner import Dropout
from upcard.core.bot import Bot, overrides
from upcard.core.errors import BotFaultError, CannotStartError, IllegalActionError, RunError
from upcard.core.game import Game, State
from upcard.jit.streams import Stream

_MAX_TRACEBACK_CHARS = 4000
_MAX_ANSWER_CHARS = 200
_WARM_UP_GAMES = 10
_ARENA_MODULES = ("upcard.arena", "upcard.catalog")


class Spectator(Protocol):
    """Follows each game of a half block, and changes nothing in it."""

    def begin(self, state: State, seat_of_a: int, seed: Sequence[int]) -> None:
        """Begin a game. `seed` is some numbers that decide any sampling."""

    def before_action(self, state: State) -> None:
        """See a state in which a bot is about to act."""

    def after_action(self, state: State, action: Any) -> None:
        """See the action, and the state that it led to."""


class SeatedBot:
    """A bot that has been started. With a `clock`, it has that many seconds in all."""

    def __init__(self, bot: Bot, game: Game, clock: float | None = None) -> None:
        self.bot = bot
        self.rng = Stream()
        self.faults = 0
        self.first_fault = ""
        self.has_finish = overrides(bot, "finish")  # If not, its last view need not be made.
        self.act: Callable[[Any, Random], Any] = bot.act
        self.finish: Callable[[Any, float], None] = bot.finish
        if clock is not None:
            bot.clock = self._clock = clock
            if not bot.is_program:  # A program is timed at its socket.
                self.act, self.finish = self._timed_act, self._timed_finish
        self._bots_game, self._rules = copy.copy(game), dict(vars(game))
        self.tell(None, bot.start, self._bots_game)

    def take_turn(self, state: State, seat: int) -> Any:
        """Play the bot's action, or after a fault the game's default action, and return it."""
        view = state.view(seat)
        try:
            action = self.act(view, self.rng)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            self.blame(error, state)
            action = state.default_action()
        try:
            state.apply(action)
        except IllegalActionError as error:
            self.blame(error, state, answer=repr(action)[:_MAX_ANSWER_CHARS])
            state.apply(action := state.default_action())
        return action

    def tell(self, state: State | None, method: Callable[..., None], *arguments: object) -> None:
        """Call a method of the bot that returns nothing, and count a fault if it fails."""
        try:
            method(*arguments)
        except (CannotStartError, KeyboardInterrupt):
            raise
        except BaseException as error:
            self.blame(error, state)

    def close(self) -> None:
        """Close the bot, and count a fault if it has tried to change the rules."""
        self.tell(None, self.bot.close)
        for name, value in self._rules.items():
            if vars(self._bots_game).get(name) is not value and not name.startswith("_"):
                message = f"It changed the game's {name}. Only its own copy of the game has that."
                self.blame(BotFaultError(message), None)

    def output(self) -> str:
        """Return what the bot's own process printed, if it has one."""
        return self.bot.output() if self.bot.is_program else ""

    @property
    def dropouts(self) -> list[Dropout]:
        """How a program left its contest. The list is empty if it played to the end."""
        return getattr(self.bot, "dropouts", []) if self.bot.is_program else []

    def blame(self, error: BaseException, state: State | None, answer: str = "") -> None:
        """Count a fault: an error that the bot raised, or else what was wrong with its `answer`."""
        self.faults += 1
        if self.first_fault:
            return
        if answer:
            details = f"It answered {answer}: {error}\n"
        elif isinstance(error, BotFaultError):
            details = f"{error}\n"
        else:
            frames = _from_the_bots_code(error.__traceback__)
            details = "".join(traceback.format_exception(type(error), error, frames))
        where = f"Position: {state.position()}" if state else ""
        self.first_fault = (details[-_MAX_TRACEBACK_CHARS:] + where).rstrip()

    def _timed_act(self, view: Any, rng: Random) -> Any:
        action = self._on_the_clock(self.bot.act, view, rng)
        if self._clock <= 0:
            raise BotFaultError("It ran out of time.")
        return action

    def _timed_finish(self, view: Any, payoff: float) -> None:
        self._on_the_clock(self.bot.finish, view, payoff)

    def _on_the_clock(self, method: Callable[..., Any], *arguments: Any) -> Any:
        if self._clock <= 0:
            return None
        started = time.perf_counter()
        try:
            return method(*arguments)
        finally:
            self._clock -= time.perf_counter() - started
            self.bot.clock = self._clock


def _from_the_bots_code(frames: TracebackType | None) -> TracebackType | None:
    """Return a traceback without the arena's own frames at its start."""
    while frames and frames.tb_next:
        if not str(frames.tb_frame.f_globals.get("__name__")).startswith(_ARENA_MODULES):
            break
        frames = frames.tb_next
    return frames


def play_out(state: State, seated: list[SeatedBot], spectators: Sequence[Spectator] = ()) -> float:
    """Play a game to its end, and tell the bots how it ended. Return seat 0's payoff."""
    if not hasattr(state, "seat"):
        raise RunError(
            f"{type(state).__name__} must set seat: whose turn it is, or None at the end."
        )
    while (seat := state.seat) is not None:
        for spectator in spectators:
            spectator.before_action(state)
        action = seated[seat].take_turn(state, seat)
        for spectator in spectators:
            spectator.after_action(state, action)
    payoff = state.payoff()
    try:
        payoff = float(payoff)
    except (TypeError, ValueError):
        raise RunError(
            f"{type(state).__name__}.payoff must return one number, what seat 0 has won, "
            f"not {payoff!r}."
        ) from None
    for seat, player in enumerate(seated):
        if player.has_finish:
            player.tell(state, player.finish, state.view(seat), -payoff if seat else payoff)
    return payoff


def warm_up(bot: Bot, game: Game, clock: float) -> None:
    """Let a spare copy of a bot play itself, so that compiling does not come off a clock."""
    if bot.is_program:
        return
    bot.clock = clock
    player, deck = SeatedBot(bot, game), Stream(0)
    for _ in range(_WARM_UP_GAMES):
        play_out(game.deal(deck), [player, player])
    player.close()
