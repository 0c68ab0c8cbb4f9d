"""The feature network, which predicts what a seat's cards are worth in a variant's own rollouts.

Each stage has a small network with one hidden layer of ReLUs. Few of its inputs are set, so the
first layer is a sum of a few rows, as in the evaluators of chess engines (Nasu 2018, "Efficiently
Updatable Neural-Network-based Evaluation Functions for Computer Shogi"). It takes a tenth of a
microsecond, where rollouts that are as exact would take a millisecond.

Its outputs are the features by which hands are clustered. Most are values: the expected payoff if
nobody bets any more, in units of a typical one.

| Output | What it predicts |
|---|---|
| `VALUE` | The value |
| `AGAINST_STRONG`, `AGAINST_STRONGEST` | The same, against hands that are now good or very good |
| `AGAINST_STRONG_START` | The same, against hands that were good at the first stage |
| `IF_THEY_FOLD`, `IF_FOLDED` | In a betting round, the payoff of a fold by either player |
| `IF_OUTBIDDING`, `IF_OUTBID` | In an auction, the value after either outcome |
| From `NEXT_VALUES` on | The chance that the value at the next stage is under each of 8 levels |

The values against good hands serve as opponent cluster hand strength does (Johanson, Burch,
Valenzano and Bowling 2013). The last eight make the buckets potential-aware (Ganzfried and Sandholm
2014): the distance between two such rows is the Cramér distance between the distributions, which is
the earth mover's distance with squares in place of absolute values, and so suits k-means.
"""

from typing import NamedTuple

import numpy as np

from upcard.jit.kernels import kernel_helper, u64
from upcard.jit.simd_floats import LANES, WIDE, FloatArray, add_to, load, load_wide, store
from upcard.poker.blueprint.card_inputs import INPUT_COUNT, INPUTS
from upcard.poker.rules.records import Record

(
    VALUE,
    AGAINST_STRONG,
    AGAINST_STRONGEST,
    AGAINST_STRONG_START,
    IF_THEY_FOLD,
    IF_FOLDED,
    IF_OUTBIDDING,
    IF_OUTBID,
    NEXT_VALUES,
) = range(9)
FEATURES = 2 * LANES
HIDDEN_UNITS = 2 * WIDE
INPUT_WEIGHTS_SHAPE = INPUT_COUNT, HIDDEN_UNITS
OUTPUT_WEIGHTS_SHAPE = HIDDEN_UNITS + 1, FEATURES
"""The last row has the biases."""

CLUSTERING_WEIGHTS = np.array([1, 0.8, 0.8, 0.5, 0.5, 0.5, 0.7, 0.7, *[0.7] * 8], np.float32)
"""How much each output counts in a distance. The finished network's outputs are scaled by these."""

PREDICTION = np.dtype(
    [("hidden", np.float32, HIDDEN_UNITS), ("features", np.float32, FEATURES), ("inputs", INPUTS)],
    align=True,
)


class FeatureNetwork(NamedTuple):
    """The weights of every stage's network. Each array is flat, with one stage after another."""

    input_weights: FloatArray
    output_weights: FloatArray


@kernel_helper
def _input_row(stage: int, number: int) -> int:
    return (stage * INPUT_COUNT + number) * HIDDEN_UNITS


@kernel_helper
def _output_row(stage: int, unit: int) -> int:
    return (stage * (HIDDEN_UNITS + 1) + unit) * FEATURES


@kernel_helper
def predict(network: FeatureNetwork, stage: int, prediction: Record) -> None:
    """Fill in a prediction whose inputs are set."""
    inputs, hidden = prediction.inputs, prediction.hidden[:]
    row = _input_row(stage, inputs.rows[0])
    low, high = load_wide(network.input_weights, row), load_wide(network.input_weights, row + WIDE)
    for place in range(1, inputs.count):
        row = _input_row(stage, inputs.rows[u64(place)])
        low += load_wide(network.input_weights, row)
        high += load_wide(network.input_weights, row + WIDE)
    store(hidden, 0, max(low, 0))
    store(hidden, WIDE, max(high, 0))

    row = _output_row(stage, HIDDEN_UNITS)
    values, chances = load(network.output_weights, row), load(network.output_weights, row + LANES)
    for unit in range(HIDDEN_UNITS):
        row = _output_row(stage, unit)
        values += load(network.output_weights, row) * hidden[unit]
        chances += load(network.output_weights, row + LANES) * hidden[unit]
    store(prediction.features[:], 0, values)
    store(prediction.features[:], LANES, chances)


@kernel_helper
def descend(network: FeatureNetwork, stage: int, prediction: Record, steps: FloatArray) -> None:
    """Take a step of stochastic gradient descent, which uses up the prediction.

    `steps` has, for each output, its target less its prediction, times the learning rate.
    """
    hidden, weights = prediction.hidden[:], network.output_weights
    value_steps, chance_steps = load(steps, 0), load(steps, LANES)
    for unit in range(HIDDEN_UNITS):
        activation = hidden[unit]
        if activation > 0:
            row = _output_row(stage, unit)
            hidden[unit] = 0
            for output in range(FEATURES):
                hidden[unit] += weights[u64(row + output)] * steps[output]
            add_to(weights, row, value_steps * activation)
            add_to(weights, row + LANES, chance_steps * activation)
    row = _output_row(stage, HIDDEN_UNITS)
    add_to(weights, row, value_steps)
    add_to(weights, row + LANES, chance_steps)

    low, high = load_wide(hidden, 0), load_wide(hidden, WIDE)
    for place in range(prediction.inputs.count):
        row = _input_row(stage, prediction.inputs.rows[place])
        add_to(network.input_weights, row, low)
        add_to(network.input_weights, row + WIDE, high)
