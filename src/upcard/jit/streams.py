"""Random streams that depend on a seed and a name, never on who runs them or when.

A key from `upcard.core.seeds` names a family of streams, and `open_stream(key, n)` is the stream of
deal n. So work can be divided in any way, and a checkpoint needs no generator state.

The generator is SplitMix64 (Steele, Lea and Flood, 2014, "Fast splittable pseudorandom number
generators"). Its state is one integer, which a kernel keeps in a register: each draw returns the
value and the advanced stream.
"""

import functools
import random
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from upcard.core.seeds import Key, stream_key
from upcard.jit.intrinsics import high_product
from upcard.jit.kernels import entry_point, inline, kernel, kernel_helper, short_kernel, u64

_GOLDEN_GAMMA = u64(0x9E3779B97F4A7C15)
_MULTIPLIERS = u64(0xBF58476D1CE4E5B9), u64(0x94D049BB133111EB)


def uniforms(key: Key, *shape: int) -> NDArray[np.float64]:
    """Return an array of independent draws from [0, 1)."""
    draws = np.empty(shape)
    _fill_uniform(key, draws.reshape(-1))
    return draws


class Stream(random.Random):
    """The same streams for Python code, with the methods of `random.Random`.

    Opening one costs next to nothing, where seeding the standard generator costs as much as a hand.
    """

    def seed(self, a: Any = 0, version: int = 2) -> None:
        """Go to the start of stream 0 of the seed `a`."""
        self.open(int(stream_key(a)), 0)

    def open(self, key: int, number: int) -> None:
        """Go to the start of stream `number` of the family `key`."""
        self._key = key
        self._number = number
        self._drawn = 0
        self.gauss_next = None

    def random(self) -> float:
        """Return a draw from [0, 1)."""
        self._drawn += 1
        return _entry_points.bits(self._key, self._number, self._drawn, 53) * 2.0**-53

    def getrandbits(self, k: int, /) -> int:
        """Return `k` random bits."""
        if 0 < k <= 64:
            self._drawn += 1
            return _entry_points.bits(self._key, self._number, self._drawn, k)
        bits = 0
        while k > 0:
            count = min(k, 64)
            bits = bits << count | self.getrandbits(count)
            k -= count
        return bits

    def getstate(self) -> tuple[Any, ...]:
        """Return the state, for `setstate`."""
        return self._key, self._number, self._drawn, self.gauss_next

    def setstate(self, state: tuple[Any, ...]) -> None:
        """Go back to a state from `getstate`."""
        self._key, self._number, self._drawn, self.gauss_next = state


@kernel_helper
def _mix64(bits: int) -> int:
    bits = (bits ^ (bits >> u64(30))) * _MULTIPLIERS[0]
    bits = (bits ^ (bits >> u64(27))) * _MULTIPLIERS[1]
    return bits ^ (bits >> u64(31))


@inline
def open_stream(key: Key | int, number: int) -> int:
    """Return stream `number` of the family `key`."""
    return _mix64(u64(key) + u64(number) * _GOLDEN_GAMMA)


@inline
def next_bits(stream: int) -> tuple[int, int]:
    """Return 64 random bits, and the advanced stream."""
    stream = u64(stream) + _GOLDEN_GAMMA
    return _mix64(stream), stream


@inline
def next_below(stream: int, bound: int) -> tuple[int, int]:
    """Return a draw from 0 to `bound` - 1, and the advanced stream."""
    bits, stream = next_bits(stream)
    return high_product(bits, u64(bound)), stream  # Its bias is under bound / 2**64.


@inline
def next_uniform(stream: int) -> tuple[float, int]:
    """Return a draw from [0, 1), and the advanced stream."""
    bits, stream = next_bits(stream)
    return (bits >> u64(11)) * 2.0**-53, stream


@inline
def draw_cards(stream: int, deck_size: int, cards: NDArray[np.uint8]) -> None:
    """Fill `cards` with distinct cards of a deck of up to 64."""
    taken, count = u64(0), 0
    while count < len(cards):
        card, stream = next_below(stream, deck_size)
        if not taken >> card & u64(1):
            taken |= u64(1) << card
            cards[count] = card
            count += 1


@kernel
def _fill_uniform(key: Key, draws: NDArray[np.float64]) -> None:
    stream = open_stream(key, 0)
    for place in range(len(draws)):
        draws[place], stream = next_uniform(stream)


@short_kernel
def _top_bits(key: int, number: int, draw: int, count: int) -> int:
    """Return the top `count` bits of a stream's draw, which needs none of the earlier draws."""
    return _mix64(open_stream(key, number) + u64(draw) * _GOLDEN_GAMMA) >> u64(64 - count)


class _StreamEntryPoints:
    """The kernel that `Stream` calls for every draw. It is compiled on first use."""

    @functools.cached_property
    def bits(self) -> Callable[[int, int, int, int], int]:
        return entry_point(_top_bits, Key(0), 0, 0, 0)


_entry_points = _StreamEntryPoints()
