"""Marking each call of a user's bot, so that a supervisor can tell whose call hung or crashed.

When a call does, its process is lost, and with it the block. The block is then played again in a
new process, with an `Outage`: that call and all the bot's later ones in the block are not made, and
each decision among them is a fault.
"""

import functools
import math
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Any, NamedTuple

from upcard.core.bot import OPTIONAL_METHODS, Bot, overrides
from upcard.core.errors import BotFaultError
from upcard.runtime import activity


class Outage(NamedTuple):
    """The call from which a bot is out of its block, and why."""

    step: int
    reason: str


outages: ContextVar[Mapping[int, Outage] | None] = ContextVar("outages", default=None)
"""Those of the block that is being played, by side. It is None unless the process is supervised."""


def side_of(step: int) -> int:
    """Return whose call has this step: 0 for A, and 1 for B."""
    return step % 2


class Guard:
    """Numbers the calls of one side's bots in one block. A's steps are even, and B's are odd."""

    def __init__(self, side: int, outage: Outage | None = None) -> None:
        self._step = side
        self._out_from = outage.step if outage else math.inf
        self._reason = outage.reason if outage else ""
        self._slots = activity.slots

    def make(self, make_bot: Callable[[], Bot]) -> Bot:
        """Make a bot whose calls are guarded."""
        if self._step + 2 >= self._out_from:
            self._step += 2
            return _GuardedBot(Bot(), self)
        return _GuardedBot(self.set_up(make_bot), self)

    def decide(self, method: Callable[..., Any], *arguments: Any) -> Any:
        """Call a method that must answer."""
        self._step = step = self._step + 2
        if step >= self._out_from:
            raise BotFaultError(self._reason)
        self._slots[activity.STEP] = step
        try:
            return method(*arguments)
        except KeyboardInterrupt:  # It is the bot's own, since the process ignores Ctrl-C.
            raise BotFaultError("It raised KeyboardInterrupt.") from None
        finally:
            self._slots[activity.STEP] = 0

    def tell(self, method: Callable[..., Any], *arguments: Any) -> Any:
        """Call a method that needs no answer. Once the bot is out, that is no further fault."""
        return None if self._step >= self._out_from else self.decide(method, *arguments)

    def set_up(self, method: Callable[..., Any], *arguments: Any) -> Any:
        """Like `tell`, for a call that may take longer than a decision."""
        self._slots[activity.IS_SETTING_UP] = True
        try:
            return self.tell(method, *arguments)
        finally:
            self._slots[activity.IS_SETTING_UP] = False


class _GuardedBot(Bot):
    """Passes each call on to a bot through its guard."""

    def __init__(self, bot: Bot, guard: Guard) -> None:
        self._bot, self._guard = bot, guard
        self.remembers, self.is_slow, self.is_program = bot.remembers, bot.is_slow, bot.is_program
        self.act = functools.partial(guard.decide, bot.act)  # type: ignore[method-assign]
        for method in OPTIONAL_METHODS:
            if overrides(bot, method):
                call = guard.tell if method == "finish" else guard.decide
                setattr(self, method, functools.partial(call, getattr(bot, method)))

    def start(self, game: Any) -> None:
        self._guard.set_up(self._bot.start, game)

    def close(self) -> None:
        self._guard.set_up(self._bot.close)

    def output(self) -> str:
        return self._bot.output()

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name == "clock":
            self._bot.clock = value
