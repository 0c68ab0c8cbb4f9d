"""Weighted ranges of hands, read from and written as the usual notation."""

from upcard.poker.ranges.range import Range, RangeLike, as_range

__all__ = ["Range", "RangeLike", "as_range"]
