"""`upcard.advise`: asks a bot what it would do in a position. `upcard play` gets its hints here."""

import contextlib
import copy
import functools
import math
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import Any

from upcard import catalog
from upcard.arena.advice import Advice
from upcard.catalog import BotLike, Factory, GameLike
from upcard.core.bot import Bot
from upcard.core.errors import IllegalActionError, InputError, RunError, require_type, whole_number
from upcard.core.game import Narrator
from upcard.core.seeds import choose_seed
from upcard.jobs.supervised import ask_supervised, guarded
from upcard.runtime.tracebacks import what_went_wrong

_DEFAULT_DRAWS = 100
_MAX_DRAWS = 10**6


def advise(
    game: GameLike,
    bot: BotLike,
    position: str,
    *,
    draws: int = _DEFAULT_DRAWS,
    seed: int | None = None,
) -> Advice:
    """Return what a bot would do in a position, if it sat in the seat that is to act.

    Args:
        game: A name such as "holdem", a Python file, or a `Game`.
        bot: A name such as "nimoa", a Python file, a training run, a `Bot` or a function.
        position: The cards and then both players' moves, such as "AhKh/2h7hTc r6 c". Cards that
            the seat cannot see may be left out. The bot is never shown them.
        draws: If the bot cannot state its probabilities, how many times it is asked to act in
            order to estimate them, from 1 to 1,000,000.
        seed: Decides the bot's random draws. By default a fresh seed is drawn.

    Returns:
        The probability of each action, and the bot's values for them if it has any.

    Raises:
        InputError: The game or bot is unknown, the position is impossible or finished, or the bot
            is a Pokerbots folder, which can only play whole hands.
        RunError: The bot raised an error, chose an illegal action, crashed, or took over 10
            seconds for a decision.

    Example:
        >>> advise("holdem", "raise", "AhKh/2h7hTc r6 c r10").probabilities
        {'raise to 20': 1.0}
    """
    require_type("position", position, str)
    draws = whole_number("draws", draws, 1, _MAX_DRAWS)
    ask = functools.partial(_advise, game, bot, position, draws, choose_seed(seed))
    return ask_supervised(ask, game, bot)


def _advise(game: GameLike, bot: BotLike, position: str, draws: int, seed: int) -> Advice:
    loaded_game = catalog.load_game(game)
    narrator = loaded_game.narrator()
    adviser = Adviser(catalog.bot_factory(loaded_game, bot), narrator)
    with contextlib.closing(adviser):
        return adviser.advice(narrator.views_at(position), seed, draws)


class Adviser:
    """A bot that is asked about positions but does not play. It starts at the first question."""

    def __init__(self, factory: Factory, narrator: Narrator) -> None:
        if factory.is_program:
            raise InputError("a Pokerbots folder plays whole hands only, so it cannot give advice.")
        self._factory = factory
        self._narrator = narrator
        self._bot: Bot | None = None

    def advice(self, views: Sequence[Any], seed: int, draws: int = _DEFAULT_DRAWS) -> Advice:
        """Return the bot's advice for the last of one seat's views.

        The bot first acts on the earlier views, since it may keep state during a game.
        """
        *earlier_views, view = views
        bot = self._started_bot()
        rng = Random(seed)
        with self._calling_bot():
            for earlier_view in earlier_views:
                bot.act(earlier_view, rng)
            stated = bot.probabilities(view)
            values = bot.action_values(view) or {}
            if stated:
                weighted_actions = list(stated.items())
            else:
                weighted_actions = [(bot.act(view, rng), 1) for _ in range(draws)]
            return Advice(
                bot=self._factory.name,
                scene=self._narrator.scene(view),
                probabilities=self._probabilities_by_name(view, weighted_actions),
                values={
                    self._narrator.name_of(action): float(value)
                    for action, value in values.items()
                    if math.isfinite(value)
                },
                draws=None if stated else draws,
                seed=seed,
            )

    def close(self) -> None:
        """Close the bot, if it was ever started."""
        with self._calling_bot():
            if self._bot:
                self._bot.close()

    def _started_bot(self) -> Bot:
        if self._bot is None:
            bot = guarded(self._factory)()
            with self._calling_bot():
                bot.start(copy.copy(self._narrator.game))
            self._bot = bot
        return self._bot

    def _probabilities_by_name(
        self, view: Any, weighted_actions: Iterable[tuple[Any, float]]
    ) -> dict[str, float]:
        """Add up the weights of each action and normalise them, with the most likely first."""
        weights = Counter[str]()
        for action, weight in weighted_actions:
            if weight and not self._narrator.allows(view, action):
                raise IllegalActionError(f"{self._narrator.name_of(action)} is not legal here.")
            weights.update({self._narrator.name_of(action): weight})
        total = weights.total()
        return {name: float(weight / total) for name, weight in weights.most_common()}

    @contextlib.contextmanager
    def _calling_bot(self) -> Iterator[None]:
        """Send what the bot prints to standard error, and turn its faults into `RunError`."""
        try:
            with contextlib.redirect_stdout(sys.stderr):
                yield
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            cause = error if isinstance(error, IllegalActionError) else what_went_wrong(error)
            raise RunError(f"{self._factory.name} failed in this position: {cause}") from None
