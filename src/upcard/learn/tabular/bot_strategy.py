"""Reading a bot's strategy at every infoset of a game: from its `probabilities`, or by sampling.

One instance of the bot is asked about the infosets one by one. That is right only if its play
depends on the view alone, so it can also be watched in whole games.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from numbers import Real
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.core.bot import Bot
from upcard.core.errors import BotFaultError, IllegalActionError, InputError, RunError, quoted
from upcard.core.game import Game
from upcard.core.progress import OnProgress, Progress
from upcard.learn.tabular.sequence_form import EMPTY_SEQUENCE, SEATS, Strategies, Vector
from upcard.learn.tabular.states import after, shown_position
from upcard.learn.tabular.walk import Infoset, WalkedGame
from upcard.runtime.tracebacks import what_went_wrong

_SUM_TOLERANCE = 1e-4
"""Probabilities that were computed in single precision are off by less than this."""
_INFOSETS_BETWEEN_REPORTS = 64


class WatchedGames(NamedTuple):
    """How often a bot took each sequence in each seat, and what its opponent won in each game."""

    counts: Strategies
    opponents_payoffs: NDArray[np.float64]
    """Indexed by the number of a pair of games, and the opponent's seat."""


class ActionFinder:
    """Matches what a bot answers with an infoset's legal actions, however the bot spells them.

    Its `BotFaultError`s have messages that follow the bot's name.
    """

    def __init__(self, game: Game) -> None:
        self._game = game
        self._respelled: dict[tuple[int, str, str], int] = {}

    def probabilities(self, stated: Any, infoset: Infoset) -> list[float] | None:
        """Return the probability of each legal action, or None if the bot has stated none."""
        if stated is None or (isinstance(stated, Mapping) and not stated):
            return None
        if not isinstance(stated, Mapping):
            raise _bad_probabilities(
                infoset, f"are not a dict by action, but {quoted(repr(stated))}"
            )
        probabilities = [0.0] * len(infoset.actions)
        for action, probability in stated.items():
            if not (isinstance(probability, float | Real) and float(probability) >= 0):
                raise _bad_probabilities(
                    infoset, f"are not numbers from 0 to 1, such as {probability!r}"
                )
            if probability:
                probabilities[self.index_of(action, infoset)] += float(probability)
        total = math.fsum(probabilities)
        if abs(total - 1) > _SUM_TOLERANCE:
            raise _bad_probabilities(infoset, f"add up to {total:.7g}, and not to 1")
        return [probability / total for probability in probabilities]

    def index_of(self, action: Any, infoset: Infoset) -> int:
        """Return an action's place among the legal ones."""
        try:
            return infoset.actions.index(action)
        except ValueError:
            key = infoset.first_sequence, infoset.position, repr(action)
        if key not in self._respelled:
            self._respelled[key] = self._index_by_outcome(action, infoset)
        return self._respelled[key]

    def _index_by_outcome(self, action: Any, infoset: Infoset) -> int:
        game = self._game
        try:
            state = game.parse(infoset.position)
            outcomes = [after(state, each, game).position() for each in infoset.actions]
            state.apply(action)
            return outcomes.index(state.position())
        except Exception:
            legal = ", ".join(map(game.narrator().name_of, infoset.actions))
            played = quoted(str(action))
            if str(action) in map(str, infoset.actions):  # Only its type is wrong.
                played = f"the {type(action).__name__} {played}"
            raise BotFaultError(
                f"plays {played} in {shown_position(infoset.position)}, "
                f"where the legal actions are {quoted(legal)}."
            ) from None


def _bad_probabilities(infoset: Infoset, what: str) -> BotFaultError:
    return BotFaultError(f"gives probabilities in {shown_position(infoset.position)} that {what}.")


class BotReader:
    """Asks a started bot what it does.

    Attributes:
        name: The bot's name.
        stated: The probabilities that it has stated. They are 0 at the `silent` infosets.
        silent: Each seat's infosets at which it gave none, so that it must be sampled there.
    """

    def __init__(self, walked: WalkedGame, bot: Bot, name: str, progress: OnProgress) -> None:
        self.name = name
        self._walked, self._bot, self._progress = walked, bot, progress
        self._finder = ActionFinder(walked.game)
        self.silent: list[list[Infoset]] = [[], []]
        first, second = map(self._read_stated, SEATS)
        self.stated: Strategies = first, second

    def sample(self, draws: int, rng: Random) -> Strategies:
        """Return an unbiased estimate of its strategy, from some draws at each silent infoset."""
        first, second = (self._sample_seat(seat, draws, rng) for seat in SEATS)
        return first, second

    def watch(self, opponent: Strategies, pairs: int, rng: Random) -> WatchedGames:
        """Let the bot play whole games against a strategy, as many in each seat."""
        counts = np.zeros_like(self.stated[0]), np.zeros_like(self.stated[1])
        weights = [strategy.tolist() for strategy in opponent]
        payoffs = [
            [self._play_game(1 - seat, weights[seat], counts[1 - seat], rng) for seat in SEATS]
            for _ in range(pairs)
        ]
        return WatchedGames(counts, np.array(payoffs))

    def _play_game(self, seat: int, opponent: list[float], counts: Vector, rng: Random) -> float:
        """Play one game with the bot in `seat`, count its sequences, and return what it loses."""
        state, last = self._walked.game.deal(rng), None
        while state.seat is not None:
            view = state.view(state.seat)
            infoset = self._walked.infosets[state.seat].get(view)
            if infoset is None:  # The game's `deals` lacks this deal, which it was warned of.
                return 0.0
            start, width = infoset.first_sequence, len(infoset.actions)
            if state.seat == seat:
                with self._blaming_the_bot(last := infoset):
                    action = self._bot.act(view, rng)
                index = self._index_of(action, infoset)
                counts[start + index] += width > 1
            elif width > 1:
                [index] = rng.choices(range(width), opponent[start : start + width])
            else:
                index = 0
            state.apply(infoset.actions[index])
        payoff = state.payoff() * (1 - 2 * seat)
        with self._blaming_the_bot(last):
            self._bot.finish(state.view(seat), payoff)
        return -payoff

    def _read_stated(self, seat: int) -> Vector:
        """Read one seat. A bot may fail at an infoset that its own play never leads to."""
        choices = self._walked.choices[seat]
        strategy = [1.0]
        is_reached = [True]
        for number, infoset in enumerate(choices):
            if not number % _INFOSETS_BETWEEN_REPORTS:
                self._progress(Progress(number, len(choices), f"asking the bot in seat {seat}"))
            try:
                probabilities = self._ask(infoset)
            except (InputError, RunError):
                if is_reached[infoset.parent]:
                    raise
                probabilities = [1 / len(infoset.actions)] * len(infoset.actions)
            if probabilities is None:
                self.silent[seat].append(infoset)
                strategy += [0.0] * len(infoset.actions)
                is_reached += [is_reached[infoset.parent]] * len(infoset.actions)
            else:
                strategy += probabilities
                is_reached += [is_reached[infoset.parent] and each > 0 for each in probabilities]
        return np.array(strategy)

    def _ask(self, infoset: Infoset) -> list[float] | None:
        """Return the probability of each legal action, if the bot states them."""
        with self._blaming_the_bot(infoset):
            stated = self._bot.probabilities(infoset.view)
        with self._naming_the_bot():
            return self._finder.probabilities(stated, infoset)

    def _sample_seat(self, seat: int, draws: int, rng: Random) -> Vector:
        strategy, act = self.stated[seat].copy(), self._bot.act
        for infoset in self.silent[seat]:
            places = slice(infoset.first_sequence, infoset.first_sequence + len(infoset.actions))
            try:
                with self._blaming_the_bot(infoset):
                    actions = [act(infoset.view, rng) for _ in range(draws)]
                counts = Counter(self._index_of(action, infoset) for action in actions)
            except (InputError, RunError):
                if self._leads_to(infoset, seat, strategy):
                    raise
                counts = Counter({0: draws})
            strategy[places] = [counts[index] / draws for index in range(len(infoset.actions))]
        return strategy

    def _leads_to(self, infoset: Infoset, seat: int, strategy: Vector) -> bool:
        """Return whether a strategy takes each of the seat's own actions on the way there."""
        treeplex, sequence = self._walked.form.treeplexes[seat], infoset.parent
        while sequence != EMPTY_SEQUENCE and strategy[sequence] > 0:
            sequence = int(treeplex.parents[treeplex.infoset_of(sequence)])
        return sequence == EMPTY_SEQUENCE

    def _index_of(self, action: Any, infoset: Infoset) -> int:
        with self._naming_the_bot():
            return self._finder.index_of(action, infoset)

    @contextmanager
    def _naming_the_bot(self) -> Iterator[None]:
        try:
            yield
        except BotFaultError as error:
            raise InputError(f"{self.name} {error}") from None

    @contextmanager
    def _blaming_the_bot(self, infoset: Infoset | None) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            is_ours = isinstance(error, BotFaultError | IllegalActionError)
            cause = error if is_ours else what_went_wrong(error)
            place = shown_position(infoset.position) if infoset else "a game without a turn"
            raise RunError(f"{self.name} failed in {place}: {cause}") from None
