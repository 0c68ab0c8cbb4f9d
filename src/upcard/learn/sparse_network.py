"""A ReLU network's forward pass for many observations, in a kernel that skips the zeros.

Three in four of a trained network's inputs and hidden units are zero. Adding up the weights of just
the others is several times as fast as a product of whole matrices, and it keeps to one thread.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.jit.intrinsics import trailing_zeros
from upcard.jit.kernels import kernel, kernel_helper, u64
from upcard.jit.simd_floats import WIDE, aligned_zeros, load_wide, positive_lanes, store
from upcard.learn.network import FIRST_ADVANTAGE, Floats, Network

_PANEL = 2 * WIDE
"""So many of a layer's outputs are summed at once, in registers."""


class SparseNetwork(NamedTuple):
    """A network's weights, in the order in which the kernel reads them.

    Attributes:
        weights: For each layer and each panel of its outputs, [input, output], with the biases
            after the last input.
        widths: The number of inputs, and of each layer's outputs, padded to whole panels.
        actions: The number of actions.
    """

    weights: Floats
    widths: NDArray[np.intp]
    actions: int

    @classmethod
    def from_network(cls, network: Network) -> "SparseNetwork":
        """Copy a network whose activation is ReLU."""
        inputs, actions = network.shape
        sizes = np.array([inputs, *(len(biases) for _, biases in network.layers)])
        widths = (sizes + _PANEL - 1) // _PANEL * _PANEL
        panels = []
        for depth, (weights, biases) in enumerate(network.layers):
            rows = np.zeros((widths[depth] + 1, widths[depth + 1]), np.float32)
            rows[: len(weights), : len(biases)] = weights
            rows[-1, : len(biases)] = biases
            panels += np.hsplit(rows, widths[depth + 1] // _PANEL)
        packed = aligned_zeros(sum(panel.size for panel in panels))
        np.concatenate(panels, axis=None, out=packed)
        return cls(packed, widths, actions)

    def advantages(self, observations: NDArray[np.uint8]) -> Floats:
        """Return what `Network.advantages` does for each row, but for rounding."""
        widest = int(self.widths.max())
        scratch = _SparseUnits(
            aligned_zeros(widest), np.empty(widest, np.uint32), aligned_zeros(widest)
        )
        advantages = np.empty((len(observations), self.actions), np.float32)
        _forward(self, np.ascontiguousarray(observations), scratch, advantages)
        return advantages


class _SparseUnits(NamedTuple):
    """One layer's units, and then the places and values of those that are above zero."""

    dense: Floats
    places: NDArray[np.uint32]
    values: Floats


@kernel_helper
def _list_positive(units: _SparseUnits, width: int) -> int:
    """Apply ReLU by listing the positive units. Return how many there are."""
    count = u64(0)
    for start in range(0, width, _PANEL):
        low, high = load_wide(units.dense, start), load_wide(units.dense, start + WIDE)
        positive = positive_lanes(low) | positive_lanes(high) << u64(WIDE)
        while positive:
            place = u64(start) + trailing_zeros(positive)
            units.places[count], units.values[count] = place, units.dense[place]
            count += u64(1)
            positive &= positive - u64(1)
    return count


@kernel
def _forward(
    network: SparseNetwork, observations: NDArray[np.uint8], units: _SparseUnits, advantages: Floats
) -> None:
    weights, widths, actions = network
    for row, observation in enumerate(observations):
        for place in range(u64(widths[0])):
            units.dense[place] = 0
        for place in range(u64(len(observation))):
            units.dense[place] = observation[place]
        panel_start = 0
        for depth in range(len(widths) - 1):
            count = _list_positive(units, widths[depth])
            for first_output in range(0, widths[depth + 1], _PANEL):
                biases = panel_start + widths[depth] * _PANEL
                low, high = load_wide(weights, biases), load_wide(weights, biases + WIDE)
                for index in range(count):
                    start = panel_start + units.places[index] * _PANEL
                    low += load_wide(weights, start) * units.values[index]
                    high += load_wide(weights, start + WIDE) * units.values[index]
                store(units.dense, first_output, low)
                store(units.dense, first_output + WIDE, high)
                panel_start = biases + _PANEL
        for action in range(u64(actions)):
            advantages[row, action] = units.dense[FIRST_ADVANTAGE + action]
