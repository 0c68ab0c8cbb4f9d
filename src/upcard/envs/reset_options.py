"""Reads the `options` that an environment's `reset` is given."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from upcard.core.errors import quoted, require_type, suggestion
from upcard.core.game import Game, State, parse_given, seat_to_act

_API_TEST_OPTION = "options"
"""PettingZoo's `api_test` passes an option of this name to every environment."""


def read_options(options: Mapping[str, Any] | None, known: Sequence[str]) -> Mapping[str, Any]:
    """Return the options of a reset, after a warning about each one that is not `known`.

    An unknown option is not an error, since wrappers pass their own options on to the environment.
    """
    if options is None:
        return {}
    require_type("options", options, Mapping)
    for name in map(str, options):
        if name not in known and name != _API_TEST_OPTION:
            warnings.warn(
                f"reset ignores the unknown option {quoted(name)}. {suggestion(name, known)}",
                stacklevel=3,
            )
    return options


def state_at(game: Game, position: Any) -> State:
    """Return the state from which an episode starts.

    Raises:
        InputError: `position` is not a position of `game`, or the game is over in it.
    """
    require_type("position", position, str)
    state = parse_given(game, position)
    seat_to_act(state)
    return state
