"""Train an agent of your own in an environment, and enter it in a tournament.

The agent here is a linear Q-function in NumPy. With PyTorch, only `policy` and the update differ.
"""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

import upcard
from upcard import envs

GAMES, STEPS, RATE, EXPLORATION = 256, 1500, 0.05, 0.1

env = envs.ToepenVectorEnv(GAMES, "lowest", encoding="summary", payoff="round")
scale = 1 / env.single_observation_space.high  # type: ignore[attr-defined]
weights = np.zeros((len(scale), len(env.action_names)))


def values(observation: NDArray[Any], mask: NDArray[Any]) -> NDArray[Any]:
    return np.where(mask, observation * scale @ weights, -np.inf)


def policy(observation: NDArray[Any], mask: NDArray[Any]) -> int:
    return int(values(observation, mask).argmax())


rng, rows = np.random.default_rng(1), np.arange(GAMES)
seen, info = env.reset(seed=1)
for _step in range(STEPS):
    before, q = seen, values(seen, info["action_mask"])
    actions = (q + EXPLORATION * rng.gumbel(size=q.shape)).argmax(axis=1)
    seen, rewards, _, _, info = env.step(actions)
    targets = rewards + ~info["round_ended"] * values(seen, info["action_mask"]).max(axis=1)
    errors = np.zeros(q.shape)
    errors[rows, actions] = targets - q[rows, actions]
    weights += RATE * (before * scale).T @ errors / GAMES

bot = envs.as_bot(policy, encoding="summary")
result = upcard.tournament("toepen", bot, "lowest", "deeptoep", n=200, seed=1)
sys.stdout.write(result.to_csv())
