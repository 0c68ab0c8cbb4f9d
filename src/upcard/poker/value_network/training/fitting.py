"""Fitting a value network to examples, with JAX. `network` describes the layers.

The loss is Huber's on the error in a hand's EV, in pots, and the optimiser is Muon (Jordan et al.
2024). The inputs are standardised during the fit, and that is then folded into the weights.
"""

import itertools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from upcard.core.seeds import Key
from upcard.poker.value_network.network import FIRST_UNITS, MODULATION_SIZES, ValueNetwork
from upcard.poker.value_network.training.examples import Examples

_BATCH = 128
_LEARNING_RATE, _WEIGHT_DECAY = 0.008, 0.2
_WARM_UP_SHARE = 0.02
_HUBER_POTS = 0.15
_STEPS_BETWEEN_REPORTS = 200
_EXAMPLES_TO_STANDARDISE = 5000
_LEAST_DEVIATION = 0.02
_OPTIMISER = optax.chain(
    optax.clip_by_global_norm(1.0), optax.contrib.muon(1.0, weight_decay=_WEIGHT_DECAY)
)
"""Its steps are for a learning rate of 1, so that one compiled step serves any schedule."""


def outputs(network: ValueNetwork, hands: Any, contexts: Any) -> Any:
    """Return [example, hand]: what `network.predict` computes."""
    units = contexts
    for layer in (network.context_first, network.context_second):
        units = jax.nn.relu(units @ layer[:-1] + layer[-1])
    modulation = (units @ network.modulation[:-1] + network.modulation[-1])[:, None]
    first_factors, first_biases, second_factors, second_biases, weights, bias = jnp.split(
        modulation, list(itertools.accumulate(MODULATION_SIZES[:-1])), axis=-1
    )
    units = jax.nn.relu(hands @ network.first * first_factors + first_biases)
    units = jax.nn.relu(units @ network.second * second_factors + second_biases)
    return (units * weights).sum(axis=-1) + bias[..., 0]


def errors(network: ValueNetwork, examples: Examples) -> Any:
    """Return [example, hand]: the error in each EV, in pots."""
    predicted = outputs(network, examples.hands.astype(jnp.float32), examples.contexts)
    return predicted * examples.scales[:, None] - examples.corrections


def fit_network(
    examples: Examples, epochs: int, key: Key, report: Callable[[float], None]
) -> ValueNetwork:
    """Return a new network for some examples. `report` is told the share that is done."""
    rng = np.random.default_rng(key)
    sample = examples.select(slice(_EXAMPLES_TO_STANDARDISE))
    hand_means, hand_deviations = _mean_and_deviation(sample.hands)
    context_means, context_deviations = _mean_and_deviation(sample.contexts)
    steps = max(epochs * len(examples.scales) // _BATCH, 2)
    warm_up = int(_WARM_UP_SHARE * steps) + 1
    schedule = optax.warmup_cosine_decay_schedule(0.0, _LEARNING_RATE, warm_up, steps)
    scaling = hand_means, hand_deviations, context_means, context_deviations

    network = _random_network(rng)
    state = _OPTIMISER.init(network)
    for number, rate in enumerate(np.asarray(schedule(np.arange(steps)))):
        batch = examples.select(rng.integers(len(examples.scales), size=_BATCH))
        network, state = _step(network, state, batch, scaling, rate)
        if number % _STEPS_BETWEEN_REPORTS == 0:
            np.asarray(network.first)  # This waits for the steps so far.
            report(number / steps)

    fitted = ValueNetwork(*map(np.array, network))
    fitted.context_first[:-1] /= context_deviations[:, None]
    fitted.context_first[-1] -= context_means @ fitted.context_first[:-1]
    fitted.first[:] /= hand_deviations[:, None]
    factors, biases = np.split(fitted.modulation[:, : 2 * FIRST_UNITS], 2, axis=1)
    biases -= factors * (hand_means @ fitted.first)
    return fitted


@jax.jit
def _step(network: ValueNetwork, state: Any, batch: Examples, scaling: Any, rate: Any) -> Any:
    hand_means, hand_deviations, context_means, context_deviations = scaling
    standardised = batch._replace(
        hands=(batch.hands - hand_means) / hand_deviations,
        contexts=(batch.contexts - context_means) / context_deviations,
    )

    def loss(network: ValueNetwork) -> Any:
        return optax.huber_loss(errors(network, standardised), delta=_HUBER_POTS).mean()

    updates, state = _OPTIMISER.update(jax.grad(loss)(network), state, network)
    return jax.tree.map(lambda layer, update: layer + rate * update, network, updates), state


def _mean_and_deviation(features: Any) -> tuple[Any, Any]:
    rows = features.reshape(-1, features.shape[-1]).astype(np.float64)
    return rows.mean(axis=0, dtype=np.float32), np.float32(rows.std(axis=0) + _LEAST_DEVIATION)


def _random_network(rng: np.random.Generator) -> ValueNetwork:
    """Return He's first weights, with a modulation that hardly changes the layers of the hands."""
    network = ValueNetwork.zeros()
    for layer in network:
        layer[:] = rng.normal(0, (2 / len(layer)) ** 0.5, layer.shape)
    network.modulation[:] *= 0.02
    first_factors, _, second_factors, *_ = np.split(
        network.modulation[-1], list(itertools.accumulate(MODULATION_SIZES))
    )
    first_factors[:] = second_factors[:] = 1
    return network
