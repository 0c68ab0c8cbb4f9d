"""A trained network as a policy: reading it from its file, and playing it without JAX."""

import functools
import math
from collections.abc import Mapping
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.core.bot import draw_action
from upcard.core.errors import InputError
from upcard.learn.network import Network, boltzmann_actions
from upcard.learn.sparse_network import SparseNetwork
from upcard.learn.weights_file import read_network
from upcard.toepen.batch import BatchBot
from upcard.toepen.cards import NO_CARD
from upcard.toepen.encodings import ENCODINGS, Encoding
from upcard.toepen.rules import Records
from upcard.toepen.view import View, record_from_view

_SHIPPED_FOLDER = Path(__file__).parent.parent / "data"
_MIN_TEMPERATURE = 1e-30
"""A temperature of 0 is replaced by this, which is greedy too but can be divided by."""


class BoltzmannPolicy(NamedTuple):
    """Picks each legal action with a probability proportional to exp(Q / temperature).

    Attributes:
        network: Gives the Q-values, or a policy's logits in their place.
        encoding: The encoding that the network was trained on.
        temperature: At 0 the policy is greedy, and the higher it is the more it explores.
    """

    network: Network
    encoding: Encoding
    temperature: float


def read_policy(path: Path) -> BoltzmannPolicy:
    """Return the policy in a weights file.

    Raises:
        InputError: The file is missing or damaged, or its network does not play Toepen.
    """
    network, metadata = read_network(path)
    encoding = ENCODINGS.get(metadata.get("encoding", ""))
    if metadata.get("game") != "toepen" or encoding is None:
        raise InputError(f"{path} holds weights for another game, or from a newer upcard.")
    expected = (len(encoding.highs), encoding.actions)
    if network.shape != expected:
        raise InputError(
            f"{path} has {network.shape} inputs and actions, where its encoding has {expected}."
        )
    try:
        return BoltzmannPolicy(network, encoding, float(metadata["temperature"]))
    except (KeyError, ValueError):
        raise InputError(f"{path} is damaged: it has no temperature.") from None


@functools.cache
def shipped_policy(name: str) -> BoltzmannPolicy:
    """Return a policy that comes with the package: a bot's, or the searcher's "sparring"."""
    return read_policy(_SHIPPED_FOLDER / f"{name}.safetensors")


class PolicyBot(BatchBot):
    """Plays a `BoltzmannPolicy`."""

    def __init__(self, policy: BoltzmannPolicy) -> None:
        self.policy = policy
        self._packed: tuple[Network, SparseNetwork] | None = None

    def probabilities(self, view: View) -> Mapping[int, float]:
        """Return the probability of each legal action."""
        network, encoding, temperature = self.policy
        inputs, slots = encoding.encode(record_from_view(view))
        advantages = _by_action(slots[0], network.advantages(inputs[0]))
        best = max(advantages.values())
        temperature = max(temperature, _MIN_TEMPERATURE)
        weights = [math.exp((advantage - best) / temperature) for advantage in advantages.values()]
        total = sum(weights)
        return {action: weight / total for action, weight in zip(advantages, weights, strict=True)}

    def action_values(self, view: View) -> Mapping[int, float]:
        """Return the Q-value of each legal action."""
        inputs, slots = self.policy.encoding.encode(record_from_view(view))
        return _by_action(slots[0], self.policy.network.q_values(inputs[0], slots[0] != NO_CARD))

    def act(self, view: View, rng: Random) -> int:
        """Return an action drawn from the policy."""
        if len(view.actions) == 1:
            return view.actions[0]
        probabilities = self.probabilities(view)
        return draw_action(probabilities, rng)

    def act_in_batch(self, games: Records, rng: np.random.Generator) -> NDArray[Any]:
        """Return an action drawn from the policy for each game."""
        inputs, slots = self.policy.encoding.encode(games)
        advantages = self._batch_network().advantages(inputs)
        chosen = boltzmann_actions(advantages, slots != NO_CARD, self.policy.temperature, rng)
        return slots[np.arange(len(games)), chosen]

    def _batch_network(self) -> Network | SparseNetwork:
        """Return the policy's network in the form that is fastest for many games."""
        network = self.policy.network
        if network.activation != "relu":
            return network
        if self._packed is None or self._packed[0] is not network:
            self._packed = network, SparseNetwork.from_network(network)
        return self._packed[1]


def _by_action(slots: NDArray[np.int8], values: NDArray[np.float32]) -> dict[int, float]:
    """Return the value of each legal slot, keyed by its card or bet."""
    pairs = zip(slots.tolist(), values.tolist(), strict=True)
    return {action: value for action, value in pairs if action != NO_CARD}
