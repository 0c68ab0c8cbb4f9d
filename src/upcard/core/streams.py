"""Random streams that depend on a seed and a name, never on who runs them or when.

A key names a family of streams, and `open_stream(key, n)` is the stream of deal n. Work can
therefore be cut anywhere, and a checkpoint needs no generator state.

The generator is SplitMix64 (Steele, Lea and Flood, 2014). Its state is one integer, which a
kernel keeps in a register: each draw returns the value and the advanced stream.
"""

import hashlib
import secrets

import numpy as np
from numpy.typing import NDArray

from upcard.core.errors import whole_number
from upcard.core.intrinsics import high_product
from upcard.core.kernels import inline, kernel, u64

Key = np.uint64

_STRIDE = u64(0x9E3779B97F4A7C15)


def choose_seed(seed: int | None) -> int:
    """Return `seed` once checked, or a fresh one for the caller to report if it is None."""
    return secrets.randbelow(10**9) if seed is None else whole_number("seed", seed, 0, 2**64 - 1)


def stream_key(seed: int, *purpose: str | int) -> Key:
    """Return the key for one use of a seed, as in `stream_key(seed, "breed", generation)`."""
    name = "/".join(str(part) for part in (seed, *purpose))
    return Key(int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], "little"))


def uniforms(key: Key, *shape: int) -> NDArray[np.float64]:
    """Return an array of independent draws from [0, 1)."""
    draws = np.empty(shape)
    _fill_uniform(key, draws.reshape(-1))
    return draws


@inline
def _scramble(bits: int) -> int:
    bits = (bits ^ (bits >> u64(30))) * u64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> u64(27))) * u64(0x94D049BB133111EB)
    return bits ^ (bits >> u64(31))


@inline
def open_stream(key: Key, number: int) -> int:
    """Return stream `number` of the family `key`."""
    return _scramble(u64(key) + u64(number) * _STRIDE)


@inline
def next_bits(stream: int) -> tuple[int, int]:
    """Return 64 random bits, and the advanced stream."""
    stream = u64(stream) + _STRIDE
    return _scramble(stream), stream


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


@kernel
def _fill_uniform(key: Key, draws: NDArray[np.float64]) -> None:
    stream = open_stream(key, 0)
    for place in range(len(draws)):
        draws[place], stream = next_uniform(stream)
