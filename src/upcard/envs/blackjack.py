"""Blackjack as a Gymnasium environment. It plays the same rounds as the simulator."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from upcard.blackjack.policy import ACTION_NAMES, ACTIONS, STAND
from upcard.blackjack.positions import parse_position
from upcard.blackjack.rules import DEFAULT_RULES, Rules
from upcard.blackjack.simulation.interactive import InteractiveTable
from upcard.core.errors import require_type
from upcard.core.seeds import Key
from upcard.envs.masks import OnIllegal, Referee, is_allowed
from upcard.envs.rendering import RENDER_METADATA, RenderMode, check_render_mode, render_text
from upcard.envs.reset_options import read_options

_OBSERVATION_SIZES = (23, 2, 12, 2, 2, 2)
_INSURE = len(ACTIONS)
_MASKS = [
    np.array([legal & action for action in ACTIONS], bool) for legal in range(sum(ACTIONS) + 1)
]
"""The action mask for each set of legal actions."""


class BlackjackEnv(gymnasium.Env[NDArray[np.int64], np.int64]):
    """Blackjack for one player. An episode is one round, dealt from a full shoe.

    The actions 0 to 4 are stand, hit, double, split and surrender. An observation is six numbers:
    the hand's total (22 for any bust), whether it is soft, the upcard (2 to 11), whether the hand
    has two cards, whether those are the pair that was first dealt, and whether they come from a
    split. Under a Charlie rule there is a seventh: the number of its cards, or 0 after a split.
    The reward is the payoff per initial bet, and comes at the end of the round.

    Split hands are played one after another. A round that a natural decides still takes one step,
    in which only a stand is legal. But while early surrender or insurance is on offer, the dealer
    has not peeked yet: every first action is legal, and a natural then ends the round.

    Args:
        rules: The table's rules.
        illegal: What an illegal action does. With "warn" the hand stands instead, and there is one
            warning. With "raise" it raises `IllegalActionError`.
        render_mode: With "ansi", `render` returns the round as text. With "human", every reset and
            step prints it.
        insurance: Add the action 5, which takes insurance. It is legal as the first action against
            an ace, and the hand then decides again.

    Example:
        >>> env = BlackjackEnv()
        >>> observation, info = env.reset(seed=1)
        >>> observation, reward, terminated, truncated, info = env.step(0)
        >>> terminated
        True
    """

    metadata = dict(RENDER_METADATA)  # noqa: RUF012
    action_names: tuple[str, ...] = ACTION_NAMES

    def __init__(
        self,
        rules: Rules = DEFAULT_RULES,
        *,
        illegal: OnIllegal = "warn",
        render_mode: RenderMode | None = None,
        insurance: bool = False,
    ) -> None:
        require_type("rules", rules, Rules)
        self.rules = rules
        self.render_mode = check_render_mode(render_mode)
        self._offers_insurance = insurance
        if insurance:
            self.action_names = (*ACTION_NAMES, "insure")
        self.action_space = spaces.Discrete(len(self.action_names))
        sizes = [*_OBSERVATION_SIZES, *([rules.charlie + 1] if rules.charlie else [])]
        self.observation_space = spaces.MultiDiscrete(sizes)
        self._observation_length = len(sizes)
        self._referee = Referee(illegal)
        self._table: InteractiveTable | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.int64], dict[str, Any]]:
        """Deal a round, and return its first observation and an info with "action_mask".

        Args:
            seed: Starts a new sequence of rounds. With None, the present sequence goes on.
            options: {"position": "T,6/T"} starts from the player's cards and the dealer's upcard,
                which the hole card may follow. If it does not, a peek has found no natural.

        Raises:
            InputError: The position cannot be read, is bust, or has cards that the shoe lacks.
        """
        position = read_options(options, ["position"]).get("position")
        cards = None if position is None else parse_position(position, self.rules)
        super().reset(seed=seed)
        if seed is not None or self._table is None:
            key = Key(self.np_random.integers(2**63))
            self._table = InteractiveTable(self.rules, key, offers_insurance=self._offers_insurance)
        if cards is None:
            self._table.deal()
        else:
            self._table.deal_chosen(cards.player, cards.dealer)
        return self._observe(self._table, is_fault=False)

    def step(self, action: Any) -> tuple[NDArray[np.int64], float, bool, bool, dict[str, Any]]:
        """Play an action, and return Gymnasium's usual five values.

        Args:
            action: An index into `action_names`. If it is illegal, `info["fault"]` is True.
        """
        table = self._table
        if table is None or table.payoff is not None:
            raise gymnasium.error.ResetNeeded("no round is in progress. Call reset.")
        is_fault = not is_allowed(action, self.action_masks())
        if is_fault:
            self._referee.object_to(action, self.action_masks())
            table.play(STAND)
        elif action == _INSURE:
            table.insure()
        else:
            table.play(ACTIONS[int(action)])
        observation, info = self._observe(table, is_fault)
        payoff = table.payoff
        return observation, payoff or 0.0, payoff is not None, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Return whether each action is legal, as sb3-contrib's MaskablePPO asks for it."""
        if self._table is None:
            return np.array([])
        mask = _MASKS[self._table.legal_actions()]
        return np.append(mask, self._table.may_insure) if self._offers_insurance else mask.copy()

    def render(self) -> Any:
        """Return or print the round, as `render_mode` says."""
        if self.render_mode is None:
            return None
        if self._table is None:
            raise gymnasium.error.ResetNeeded("there is no round to render. Call reset.")
        return render_text(str(self._table), self.render_mode)

    def _observe(
        self, table: InteractiveTable, is_fault: bool
    ) -> tuple[NDArray[np.int64], dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        info = {"action_mask": self.action_masks().astype(np.int8), "fault": is_fault}
        return np.fromiter(table.observation(), np.int64, self._observation_length), info
