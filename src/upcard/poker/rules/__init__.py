"""Heads-up no-limit hold'em, Auction Hold'em and the freezeout, on one betting core."""

from upcard.poker.rules.actions import CALL as CALL
from upcard.poker.rules.actions import CHECK as CHECK
from upcard.poker.rules.actions import FOLD as FOLD
from upcard.poker.rules.actions import Action as Action
from upcard.poker.rules.actions import bid as bid
from upcard.poker.rules.actions import raise_to as raise_to
from upcard.poker.rules.games import Auction as Auction
from upcard.poker.rules.games import Freezeout as Freezeout
from upcard.poker.rules.games import Holdem as Holdem
from upcard.poker.rules.view import Move as Move
from upcard.poker.rules.view import View as View
