"""The games and bots that have names, each as "module:attribute". A new one is a line here.

Another package adds its own as entry points: a game in the group `upcard.games`, and a bot in
`upcard.bots.FAMILY`. It cannot replace one of these.
"""

import functools
from importlib import metadata
from typing import Any

from upcard.core.game import Game

_VARIANTS = "upcard.poker.rules.games"
VARIANT_FILE = f"{_VARIANTS}:VariantFile"
GAMES = {
    "toepen": "upcard.toepen:Toepen",
    "holdem": "upcard.poker:Holdem",
    "freezeout": "upcard.poker:Freezeout",
    "auction": "upcard.poker:Auction",
    "toss": f"{_VARIANTS}:toss",
    "bounty": f"{_VARIANTS}:bounty",
    "blood-river": f"{_VARIANTS}:blood_river",
    "swap": f"{_VARIANTS}:swap",
    "leduc": f"{_VARIANTS}:leduc",
}

_HEURISTICS = "upcard.toepen.bots.heuristics"
_BASELINES = "upcard.poker.bots.baselines"
HEURISTICS = {
    "random": f"{_HEURISTICS}:RandomPlay",
    "random-nofold": f"{_HEURISTICS}:RandomNoFold",
    "lowest": f"{_HEURISTICS}:Lowest",
    "lowest-nofold": f"{_HEURISTICS}:LowestNoFold",
    "highest": f"{_HEURISTICS}:Highest",
    "highest-nofold": f"{_HEURISTICS}:HighestNoFold",
}
_CHAMPION = "upcard.poker.bots.champion:Champion"
_EXPERT = "upcard.poker.bots.expert:Expert"
_BOTS = {
    "toepen": {
        **HEURISTICS,
        "deeptoep": "upcard.toepen.bots.deeptoep:DeepToep",
        "balanced": "upcard.toepen.bots.balanced:Balanced",
        "searcher": "upcard.toepen.bots.searcher:Searcher",
    },
    "poker": {
        "random": f"{_BASELINES}:RandomPoker",
        "call": f"{_BASELINES}:Call",
        "fold": f"{_BASELINES}:Fold",
        "allin": f"{_BASELINES}:AllIn",
        "raise": f"{_BASELINES}:Raise",
        "nimoa": "upcard.poker.bots.nimoa:Nimoa",
        "prober": "upcard.poker.bots.prober:Prober",
    },
    "holdem": {"champion": _CHAMPION, "expert": _EXPERT},
    "bounty": {"champion": _CHAMPION},
    "toss": {"champion": _CHAMPION},
    "bids": {"bid-all": f"{_BASELINES}:BidAll"},
    "auction": {
        "bid-all": f"{_BASELINES}:BidAll",
        "resolver": "upcard.poker.bots.resolver:Resolver",
        "champion": _CHAMPION,
        "expert": _EXPERT,
    },
}
"""The named bots of each family of games. A game has the bots of all its `families`."""
FORMAT_1_OPTIONS = {_BOTS["auction"]["resolver"]: {"adapt": False, "noise": 0.0}}
"""The options with which a bot plays as it did in a run of format 1, so that such a run goes on."""
_WITH_WEIGHTS = {"poker": {"champion": _CHAMPION}}
"""Bots that play a whole family, but are listed only where upcard ships their weights."""
_FOR_ANY_GAME = {"random": "upcard.core.bot:UniformBot"}
RUN_BOTS = (
    "upcard.learn.tabular.strategy_table:TableBot",
    "upcard.learn.tabular.strategy_table:BestResponseBot",
    "upcard.jobs.selfplay_bot:SelfPlayBot",
    "upcard.jobs.learned_exploitation:LearnedResponseBot",
)
"""The bots that have no name, since they only play what a run has found. They play any game."""


@functools.cache
def _entry_points() -> Any:
    """Search the installed packages once, since that is slow."""
    return metadata.entry_points()


@functools.cache
def _added(group: str) -> dict[str, str]:
    return {point.name: point.value for point in _entry_points().select(group=group)}


def _with_added(ours: dict[str, str], group: str) -> dict[str, str]:
    """Return our names, followed by the others that a group of entry points adds."""
    return ours | {name: target for name, target in _added(group).items() if name not in ours}


def game_names() -> dict[str, str]:
    """Return every named game."""
    return _with_added(GAMES, "upcard.games")


def bot_names(game: Game) -> dict[str, str]:
    """Return the named bots that play a game."""
    bots = dict(_FOR_ANY_GAME)
    for family in game.families:
        bots |= _with_added(_BOTS.get(family, {}), f"upcard.bots.{family}")
    return bots


def all_bot_names(game: Game) -> dict[str, str]:
    """Return those of `bot_names`, and the bots that play the game once they are given weights."""
    bots: dict[str, str] = {}
    for family in game.families:
        bots |= _WITH_WEIGHTS.get(family, {})
    return bots | bot_names(game)
