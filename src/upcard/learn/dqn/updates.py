"""The network and its gradient steps, in JAX.

The loss is (Q(s, a) - r - Q'(s', a'))**2 without discount, where Q' is the target network (Mnih et
al., 2015) and a' is the best legal action by Q (Double DQN: van Hasselt et al., 2016) or else by
Q'. The dueling head is that of Wang et al. (2016), with the mean taken over legal actions only.
"""

import itertools
from typing import Any, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax.flatten_util import ravel_pytree
from numpy.typing import NDArray

from upcard.learn.dqn.network import Floats, Network
from upcard.learn.dqn.replay import Transitions
from upcard.learn.dqn.settings import DqnSettings

_ACTIVATIONS: dict[str, Any] = {
    "relu": jax.nn.relu,
    "elu": lambda x: jnp.where(x > 0, x, jnp.exp(jnp.minimum(x, 0)) - 1),  # Quicker than expm1.
}


class QNetwork(eqx.Module):
    """The twin of `Network`, for inputs scaled to at most 1."""

    layers: list[tuple[jax.Array, jax.Array]]
    activation: str = eqx.field(static=True)
    dueling: bool = eqx.field(static=True)

    def __call__(self, signal: jax.Array, masks: jax.Array) -> jax.Array:
        *trunk, (head, head_biases) = self.layers
        for weights, biases in trunk:
            signal = _ACTIVATIONS[self.activation](signal @ weights + biases)
        outputs = signal @ (head * _wiring(head.shape, self.dueling)) + head_biases
        value, advantages = outputs[:, :1], outputs[:, 1:]
        if self.dueling:
            value -= (advantages * masks).sum(1, keepdims=True) / masks.sum(1, keepdims=True)
        return value + advantages


def _wiring(shape: tuple[int, ...], dueling: bool) -> Floats:
    """Return 1 where a unit of the last hidden layer feeds an output, and else 0."""
    wiring = np.ones(shape, np.float32)
    half = shape[0] // 2 if dueling else 0
    wiring[half:, 0] = wiring[:half, 1:] = 0
    return wiring


class Weights(NamedTuple):
    """Three networks and Adam's state. Each network is one flat vector, which updates fastest."""

    online: Any
    target: Any
    average: Any
    count: Any
    mu: Any
    nu: Any


class Updater:
    """Trains networks of one shape. `highs` has the largest value of each input."""

    def __init__(
        self,
        settings: DqnSettings,
        highs: NDArray[np.uint8],
        actions: int,
        rng: np.random.Generator,
    ) -> None:
        self._settings, self._scale = settings, 1 / highs.astype(np.float32)
        self._shapes = list(itertools.pairwise((len(highs), *settings.hidden, 1 + actions)))
        layers = [
            (
                jnp.asarray(rng.normal(0, shape[0] ** -0.5, shape), "float32"),
                jnp.zeros(shape[1], "float32"),
            )
            for shape in self._shapes
        ]
        flat, self._unflatten = ravel_pytree(
            QNetwork(layers, settings.activation, settings.dueling)
        )
        self.initial = Weights(flat, flat, flat, *optax.scale_by_adam().init(flat))
        self.update = jax.jit(self._update)

    def network(self, flat: Any) -> Network:
        """Return a flat vector as a NumPy network, which takes its inputs unscaled."""
        rest, layers = np.asarray(flat), []
        for inputs, outputs in self._shapes:
            weights, biases, rest = np.split(rest, [inputs * outputs, (inputs + 1) * outputs])
            layers.append([weights.reshape(inputs, outputs), biases])
        layers[0][0] = layers[0][0] * self._scale[:, None]
        layers[-1][0] = layers[-1][0] * _wiring(self._shapes[-1], self._settings.dueling)
        settings = self._settings
        return Network(tuple((w, b) for w, b in layers), settings.activation, settings.dueling)

    def q_values(self, flat: jax.Array, observations: Any, masks: Any) -> jax.Array:
        """Return the value of every action, legal or not."""
        values: jax.Array = self._unflatten(flat)(observations * self._scale, masks)
        return values

    def targets(self, weights: Weights, batch: Transitions) -> jax.Array:
        """Return what each transition's Q-value should move toward."""
        later = batch.next_observations, batch.next_masks
        valued = self.q_values(weights.target, *later)
        ranked = self.q_values(weights.online, *later) if self._settings.double else valued
        best = jnp.where(batch.next_masks, ranked, -jnp.inf).argmax(axis=1)
        targets: jax.Array = batch.rewards + batch.goes_on * _pick(valued, best)
        return targets

    def _update(
        self, weights: Weights, batches: Transitions, rate: float
    ) -> tuple[Weights, jax.Array]:
        """Return the weights after a step on each batch, and the mean loss."""

        def step(old: Weights, batch: Transitions) -> tuple[Weights, jax.Array]:
            targets = self.targets(old, batch)

            def loss_of(flat: jax.Array) -> jax.Array:
                values = _pick(self.q_values(flat, batch.observations, batch.masks), batch.actions)
                return jnp.mean(batch.is_complete * (values - targets) ** 2)

            loss, gradient = jax.value_and_grad(loss_of)(old.online)
            adam = optax.ScaleByAdamState(old.count, old.mu, old.nu)
            direction, adam = optax.scale_by_adam().update(gradient, adam)
            online = old.online - rate * direction
            # Early on, the average forgets faster, so that it does not drag the random start along.
            average_rate = jnp.maximum(self._settings.average_rate, 6 / (5 + adam.count))
            target = optax.incremental_update(online, old.target, self._settings.target_rate)
            average = optax.incremental_update(online, old.average, average_rate)
            return Weights(online, target, average, *adam), loss

        weights, losses = jax.lax.scan(step, weights, batches)
        return weights, losses.mean()


def _pick(values: jax.Array, actions: jax.Array) -> jax.Array:
    return (values * jax.nn.one_hot(actions, values.shape[1])).sum(axis=1)
