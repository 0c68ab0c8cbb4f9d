"""A trained network's forward pass in NumPy, which is all that playing needs."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

FIRST_ADVANTAGE = 1
"""The last layer's output 0 is the state's value, and the actions' advantages follow it."""

_TINY = np.float32(1e-30)
_LOWEST_SCORE = -1e38


def layer_shapes(inputs: int, hidden: Sequence[int], actions: int) -> list[tuple[int, int]]:
    """Return the numbers of inputs and outputs of each layer."""
    return list(itertools.pairwise((inputs, *hidden, FIRST_ADVANTAGE + actions)))


class Network(NamedTuple):
    """A multilayer perceptron that gives a state's value and each action's advantage.

    In a policy network from `upcard.learn.selfplay`, the policy's logits take the advantages'
    place, so Boltzmann sampling at a temperature of 1 plays the policy.

    Attributes:
        layers: Each dense layer's weights, by [input, output], and its biases.
        activation: The hidden layers' activation function, "relu" or "elu".
        dueling: Whether the mean advantage of the legal actions is subtracted from each Q-value.
    """

    layers: tuple[tuple[Floats, Floats], ...]
    activation: str
    dueling: bool

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of inputs and of actions."""
        first_weights, _ = self.layers[0]
        _, last_biases = self.layers[-1]
        return len(first_weights), len(last_biases) - FIRST_ADVANTAGE

    def outputs(self, observations: NDArray[Any]) -> Floats:
        """Return the last layer's outputs for one observation, or for each row of them."""
        units: Floats = observations.astype(np.float32)
        for depth, (weights, biases) in enumerate(self.layers):
            if depth > 0:
                if self.activation == "elu":
                    units = np.maximum(units, np.expm1(np.minimum(units, 0)))
                else:
                    np.maximum(units, 0, out=units)
            units = units @ weights
            units += biases
        return units

    def advantages(self, observations: NDArray[Any]) -> Floats:
        """Return each action's advantage, which is its Q-value plus a constant for the state."""
        return self.outputs(observations)[..., FIRST_ADVANTAGE:]

    def q_values(self, observations: NDArray[Any], masks: NDArray[np.bool_]) -> Floats:
        """Return each action's Q-value, or minus infinity where `masks` says it is illegal."""
        outputs = self.outputs(observations)
        value, advantages = outputs[..., :FIRST_ADVANTAGE], outputs[..., FIRST_ADVANTAGE:]
        if self.dueling:
            value = value - advantages.mean(axis=-1, where=masks, keepdims=True)
        return np.where(masks, value + advantages, np.float32(-np.inf))

    def sample_actions(
        self,
        observations: NDArray[Any],
        masks: NDArray[np.bool_],
        temperature: float,
        rng: np.random.Generator,
    ) -> NDArray[np.intp]:
        """Return `boltzmann_actions` for each row's advantages."""
        return boltzmann_actions(self.advantages(observations), masks, temperature, rng)


def boltzmann_actions(
    advantages: Floats, masks: NDArray[np.bool_], temperature: float, rng: np.random.Generator
) -> NDArray[np.intp]:
    """Draw a legal action for each row, with probability proportional to exp(Q / temperature).

    This is Boltzmann exploration by the Gumbel-max trick. A temperature of 0 is greedy.
    """
    gumbel = -np.log(rng.standard_exponential(masks.shape, np.float32) + _TINY)
    scores = advantages + np.float32(temperature) * gumbel
    # A network that has diverged must still answer legally, so that the cause gets reported.
    scores = np.fmax(scores, _LOWEST_SCORE)
    actions: NDArray[np.intp] = np.where(masks, scores, -np.inf).argmax(axis=1)
    return actions
