"""All-in equity: its engines, and `equity`, which checks the question and picks one."""

from upcard.poker.equities.calculation import Equity, PlayerEquity, equity

__all__ = ["Equity", "PlayerEquity", "equity"]
