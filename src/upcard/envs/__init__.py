"""The games as PettingZoo and Gymnasium environments, and agents from there as bots."""

from upcard.core.extras import needs_extra
from upcard.envs.agents import as_bot

with needs_extra("envs", "upcard.envs"):
    import gymnasium

    from upcard.envs.blackjack import BlackjackEnv
    from upcard.envs.turns import AecEnv
    from upcard.envs.vector import ToepenVectorEnv
    from upcard.envs.versus import VersusEnv

__all__ = ["AecEnv", "BlackjackEnv", "ToepenVectorEnv", "VersusEnv", "as_bot"]

gymnasium.register("upcard/Blackjack-v0", "upcard.envs:BlackjackEnv")
gymnasium.register("upcard/Versus-v0", "upcard.envs:VersusEnv")
