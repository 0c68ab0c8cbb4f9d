"""From names, files and objects to games and bots."""

from upcard.catalog.lookup import (
    BotLike,
    GameLike,
    bot_maker,
    game_maker,
    load_bot,
    load_game,
    ready_maker,
    restored_maker,
)
from upcard.catalog.makers import Maker
from upcard.catalog.names import bot_names, game_names

__all__ = [
    "BotLike",
    "GameLike",
    "Maker",
    "bot_maker",
    "bot_names",
    "game_maker",
    "game_names",
    "load_bot",
    "load_game",
    "ready_maker",
    "restored_maker",
]
