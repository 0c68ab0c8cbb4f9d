"""Warning of a game whose method `deals` does not list what its method `deal` draws."""

from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import Any

from upcard.core.errors import warn_about_input
from upcard.core.game import Game, State
from upcard.learn.tabular.bayes_factor import DECISIVE_LOG_FACTOR, log_likelihood
from upcard.learn.tabular.states import blaming_the_game, position_of, view_to_act

_DRAWS = 3000
_CONFIDENCES = (10, 300, 10_000)
"""The alternatives to `deals`, from one that is far off to one that is near."""
_OBSERVERS = ("Seat 0 sees", "Seat 1 sees", "The two seats see")


class DealCheck:
    """Compares what the seats see at the start, so `deals` may list one of several like deals."""

    def __init__(self, game: Game, rng: Random) -> None:
        self._counts = [Counter[Any]() for _ in _OBSERVERS]
        self._examples: list[dict[Any, State]] = [{} for _ in _OBSERVERS]
        for _ in range(_DRAWS):
            state = game.deal(rng)
            for counts, examples, seen in zip(
                self._counts, self._examples, _first_views(state), strict=True
            ):
                counts[seen] += 1
                examples.setdefault(seen, state)
        self._listed = [dict.fromkeys(counts, 0.0) for counts in self._counts]

    def add(self, deals: Sequence[tuple[State, float]]) -> None:
        """Take in more of the listed deals."""
        for state, probability in deals:
            for listed, seen in zip(self._listed, _first_views(state), strict=True):
                if seen in listed:
                    listed[seen] += probability

    def warn_of_a_difference(self) -> None:
        """Warn if the random deals cannot have come from the list, once that is complete."""
        for who, counts, listed, examples in zip(
            _OBSERVERS, self._counts, self._listed, self._examples, strict=True
        ):
            if _is_rejected([*counts.values()], [*listed.values()]):
                _, seen = max(
                    ((abs(count / _DRAWS - listed[seen]), seen) for seen, count in counts.items()),
                    key=lambda pair: (not listed[pair[1]], pair[0]),
                )
                warn_about_input(
                    f"deal and deals do not agree. {who} the same as in "
                    f"{position_of(examples[seen])} in {counts[seen] / _DRAWS:.1%} of {_DRAWS:,} "
                    f"random deals, where deals says {listed[seen]:.1%}. The result is for the "
                    "game that deals describes."
                )
                return


def _first_views(state: State) -> tuple[Any, ...]:
    """Return what each of `_OBSERVERS` sees of a deal."""
    if state.seat is None:
        return (None,) * len(_OBSERVERS)
    with blaming_the_game(state):
        own, other = view_to_act(state), state.view(1 - state.seat)
        first, second = (other, own) if state.seat else (own, other)
        return first, second, (first, second)


def _is_rejected(counts: Sequence[int], probabilities: Sequence[float]) -> bool:
    if not all(probabilities):
        return True
    best = max(log_likelihood(counts, probabilities, confidence) for confidence in _CONFIDENCES)
    return best - log_likelihood(counts, probabilities) > DECISIVE_LOG_FACTOR
