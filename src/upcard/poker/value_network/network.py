"""A value network, and its forward pass as a kernel.

It predicts a correction to a hand's equity: its EV in pots, less its equity, over log(1 + SPR). So
it is exact where the players are all-in, and a network of zeros is the leaf "allin".

Each hand goes through two small layers of ReLUs. The context goes through a larger network, once
for all hands, whose outputs are a factor and a bias for each of those units, and the weights of the
last layer. That is feature-wise linear modulation (FiLM; Perez, Strub, de Vries, Dumoulin and
Courville 2018), and it keeps the cost of a hand at about 4,000 multiplications.
"""

import itertools
from typing import NamedTuple

import numpy as np

from upcard.jit.kernels import kernel_helper, u64
from upcard.jit.simd_floats import WIDE, FloatArray, aligned_zeros, load_wide, store
from upcard.poker.value_network.features import CONTEXT_FEATURES, HAND_FEATURES, RangeFeatures

FIRST_UNITS, SECOND_UNITS, CONTEXT_UNITS = 64, 32, 128
MODULATION_SIZES = (FIRST_UNITS, FIRST_UNITS, SECOND_UNITS, SECOND_UNITS, SECOND_UNITS, WIDE)
"""The factors and biases of both layers, and the output's weights and bias, with padding."""
_, _, _SECOND_FACTORS, _, _OUTPUT_WEIGHTS, _OUTPUT_BIAS, _MODULATIONS = itertools.accumulate(
    MODULATION_SIZES, initial=0
)


class ValueNetwork(NamedTuple):
    """The weights of each layer, [input, output]. Those of the context end with a row of biases."""

    first: FloatArray
    second: FloatArray
    context_first: FloatArray
    context_second: FloatArray
    modulation: FloatArray

    @classmethod
    def zeros(cls) -> "ValueNetwork":
        """Return the network that takes a hand to be worth its equity."""
        return cls(
            np.zeros((HAND_FEATURES, FIRST_UNITS), np.float32),
            np.zeros((FIRST_UNITS, SECOND_UNITS), np.float32),
            np.zeros((CONTEXT_FEATURES + 1, CONTEXT_UNITS), np.float32),
            np.zeros((CONTEXT_UNITS + 1, CONTEXT_UNITS), np.float32),
            np.zeros((CONTEXT_UNITS + 1, _MODULATIONS), np.float32),
        )


class Activations(NamedTuple):
    """The memory of a forward pass. Those of the hands' layers are [unit, 32 hands]."""

    first: FloatArray
    second: FloatArray
    context_first: FloatArray
    context_second: FloatArray
    modulation: FloatArray
    corrections: FloatArray

    @classmethod
    def with_room(cls, width: int) -> "Activations":
        """Return the memory for a padded number of hands."""
        units = FIRST_UNITS * WIDE, SECOND_UNITS * WIDE, CONTEXT_UNITS, CONTEXT_UNITS, _MODULATIONS
        return cls(*map(aligned_zeros, (*units, width)))


@kernel_helper
def predict(network: ValueNetwork, features: RangeFeatures, width: int, units: Activations) -> None:
    """Write the output for each of a player's hands into `units.corrections`."""
    _context_layer(network.context_first, features.context, units.context_first, 0.0)
    _context_layer(network.context_second, units.context_first, units.context_second, 0.0)
    _context_layer(network.modulation, units.context_second, units.modulation, -np.inf)
    modulation = units.modulation
    for hand in range(0, width, WIDE):
        _hand_layer(network.first, features.hands[hand:], width, modulation, units.first)
        _hand_layer(network.second, units.first, WIDE, modulation[_SECOND_FACTORS:], units.second)
        output = load_wide(units.second, 0) * modulation[_OUTPUT_WEIGHTS] + modulation[_OUTPUT_BIAS]
        for unit in range(1, SECOND_UNITS):
            output += load_wide(units.second, unit * WIDE) * modulation[_OUTPUT_WEIGHTS + unit]
        store(units.corrections, hand, output)


@kernel_helper
def _context_layer(weights: FloatArray, inputs: FloatArray, out: FloatArray, least: float) -> None:
    for unit in range(0, len(out), WIDE):
        sums = load_wide(weights[len(inputs)], unit)
        for place, number in enumerate(inputs):
            sums += load_wide(weights[u64(place)], unit) * number
        store(out, unit, max(sums, least))


@kernel_helper
def _hand_layer(
    weights: FloatArray, inputs: FloatArray, stride: int, modulation: FloatArray, out: FloatArray
) -> None:
    """Compute two units at a time for 32 hands. `modulation` has the factors, then the biases."""
    input_count, unit_count = weights.shape
    for even in range(0, unit_count, 2):
        odd, row = even + 1, load_wide(inputs, 0)
        even_sums, odd_sums = row * weights[0, u64(even)], row * weights[0, u64(odd)]
        for place in range(1, input_count):
            row = load_wide(inputs, place * stride)
            even_sums += row * weights[u64(place), u64(even)]
            odd_sums += row * weights[u64(place), u64(odd)]
        even_sums = even_sums * modulation[even] + modulation[unit_count + even]
        odd_sums = odd_sums * modulation[odd] + modulation[unit_count + odd]
        store(out, even * WIDE, max(even_sums, 0.0))
        store(out, odd * WIDE, max(odd_sums, 0.0))
