"""An array in a form that can be hashed, so that it can be the key of a cache."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray


class FrozenArray(NamedTuple):
    """A copy of an array's contents. Two of them are equal if their arrays were."""

    contents: bytes
    dtype: np.dtype[Any]
    shape: tuple[int, ...]

    @classmethod
    def from_array(cls, array: NDArray[Any], dtype: DTypeLike) -> "FrozenArray":
        """Freeze an array, after converting it to `dtype`. A small type is faster to hash."""
        converted = np.asarray(array, dtype)
        return cls(converted.tobytes(), converted.dtype, converted.shape)

    def to_array(self) -> NDArray[Any]:
        """Return the contents as a new array."""
        return np.frombuffer(self.contents, self.dtype).reshape(self.shape).copy()
