"""Dueling Double DQN for games of one or two seats. Only `updates` and `learner` need JAX."""
