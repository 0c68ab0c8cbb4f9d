"""From names, files and objects to games and bots."""

from upcard.catalog.lookup import BotLike as BotLike
from upcard.catalog.lookup import GameLike as GameLike
from upcard.catalog.lookup import bot_maker as bot_maker
from upcard.catalog.lookup import game_maker as game_maker
from upcard.catalog.lookup import load_bot as load_bot
from upcard.catalog.lookup import load_game as load_game
from upcard.catalog.lookup import ready_maker as ready_maker
from upcard.catalog.lookup import restored_maker as restored_maker
from upcard.catalog.makers import Maker as Maker
from upcard.catalog.names import bot_names as bot_names
from upcard.catalog.names import game_names as game_names
