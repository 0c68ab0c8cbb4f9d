"""What the environments do about an action that its mask forbids."""

import warnings
from typing import Any, Literal

from numpy.typing import NDArray

from upcard.core.errors import IllegalActionError, SettingError, as_integer

OnIllegal = Literal["warn", "raise"]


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
