"""All-in equity: its engines, and `equity`, which checks the question and picks one."""

from upcard.poker.equities.calculation import Equity as Equity
from upcard.poker.equities.calculation import equity as equity
