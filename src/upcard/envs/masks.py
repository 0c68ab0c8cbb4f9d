"""Finding a game's codec, and dealing with an action that its mask forbids."""

import warnings
from typing import Any, Literal

from numpy.typing import NDArray

from upcard.core.errors import IllegalActionError, InputError, SettingError, as_integer
from upcard.core.game import Codec, Game

OnIllegal = Literal["warn", "raise"]


def codec_of(game: Game, options: dict[str, Any]) -> Codec:
    """Return a game's codec, or say which options it does not take."""
    try:
        return game.codec(**options)
    except TypeError as error:
        if "unexpected keyword" not in str(error):
            raise
        raise InputError(
            f"{type(game).__name__} does not take all of {', '.join(options)}. "
            "Toepen takes encoding, and poker bets and bids."
        ) from None


def is_allowed(action: Any, mask: NDArray[Any]) -> bool:
    """Return whether `action` is the number of a legal action."""
    number = as_integer(action)
    return number is not None and 0 <= number < len(mask) and bool(mask[number])


class Referee:
    """Gymnasium's tools ignore masks, so by default an illegal action only earns a warning."""

    def __init__(self, illegal: OnIllegal) -> None:
        if illegal not in ("warn", "raise"):
            raise SettingError("illegal", f'must be "warn" or "raise", not {illegal!r}.')
        self._raises, self._has_warned = illegal == "raise", False

    def object_to(self, action: Any, mask: NDArray[Any]) -> None:
        """Raise an error, or warn the first time that the default action will stand in."""
        problem = f"action {action} is not legal here, only {mask.nonzero()[0].tolist()}."
        if self._raises:
            raise IllegalActionError(problem)
        if not self._has_warned:
            self._has_warned = True
            advice = 'The default stands in, and info["fault"] says when. Use info["action_mask"].'
            warnings.warn(f"{problem} {advice}", stacklevel=3)
