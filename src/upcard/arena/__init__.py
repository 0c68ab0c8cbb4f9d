"""Matches and tournaments between bots, with statistics that can be trusted."""

from upcard.arena.results import Match, Standing, Tournament

__all__ = ["Match", "Standing", "Tournament"]
