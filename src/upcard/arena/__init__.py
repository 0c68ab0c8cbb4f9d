"""Matches and tournaments between bots, with statistics that can be trusted."""

from upcard.arena.results import Match as Match
from upcard.arena.results import Standing as Standing
from upcard.arena.results import Tournament as Tournament
