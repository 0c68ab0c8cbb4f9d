"""Weighted ranges of hands, read from and written as the usual notation."""

from upcard.poker.ranges.range import Range as Range
from upcard.poker.ranges.range import RangeLike as RangeLike
from upcard.poker.ranges.range import as_range as as_range
