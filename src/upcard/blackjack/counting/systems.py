"""Counting systems. A *tag* is what a card adds to the running count when it is seen."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from upcard.blackjack.exact.hands import Floats
from upcard.blackjack.totals import ACE, CARD_NAMES, CARDS, ONE_DECK
from upcard.core.errors import InputError, quoted, suggestion

TAG_ORDER = (ACE, *range(ACE))
"""The cards in the order in which tags are written: from the ace to the ten."""
TAG_NAMES = tuple(CARD_NAMES[card] for card in TAG_ORDER)
MAX_TAG = 20

NAMED_TAGS: dict[str, tuple[float, ...]] = {
    "hi-lo": (-1, 1, 1, 1, 1, 1, 0, 0, 0, -1),
    "ko": (-1, 1, 1, 1, 1, 1, 1, 0, 0, -1),
    "hi-opt-2": (0, 1, 1, 2, 2, 1, 1, 0, 0, -2),
    "omega-2": (0, 1, 1, 2, 2, 2, 1, 0, -1, -2),
    "zen": (-1, 1, 1, 2, 2, 2, 1, 0, 0, -2),
    "halves": (-1, 0.5, 1, 1, 1.5, 1, 0.5, 0, -0.5, -1),
}
_OTHER_NAMES = {"hioptii": "hi-opt-2", "omegaii": "omega-2", "wonghalves": "halves"}


@dataclass(frozen=True)
class CountingSystem:
    """Ten tags, from the ace to the ten. Each is a multiple of a half."""

    tags: tuple[float, ...]

    @property
    def tag_text(self) -> str:
        """The tags, as they are given on a command line."""
        return ",".join(f"{tag:zg}" for tag in self.tags)

    @property
    def name(self) -> str:
        """The name under which the tags are known, or else the tags themselves."""
        return next((name for name, tags in NAMED_TAGS.items() if tags == self.tags), self.tag_text)

    @property
    def by_card(self) -> Floats:
        """[card]: its tag."""
        return tags_by_card(np.array(self.tags, float))

    @property
    def half_points(self) -> NDArray[np.int64]:
        """[card]: twice its tag, which is a whole number."""
        return (2 * self.by_card).astype(np.int64)

    @property
    def imbalance(self) -> float:
        """The count of one whole deck, which is 0 for a balanced system."""
        return float(self.by_card @ ONE_DECK)

    def to_json(self) -> dict[str, Any]:
        """Return the keys by which a result names its system."""
        return {"system": self.name, "tags": dict(zip(TAG_NAMES, self.tags, strict=True))}


SystemLike = str | Sequence[float] | Mapping[str, float] | CountingSystem
"""A system, its name, or its ten tags: from the ace to the ten, or by the names of the cards."""


def tags_by_card(tags: Floats) -> Floats:
    """Reorder [..., tag], as it is written, into [..., card]."""
    return tags[..., np.argsort(TAG_ORDER)]


def mean_and_deviation(values: Floats) -> tuple[Floats, Floats]:
    """Return the mean and the standard deviation of `values` [..., card] over a deck."""
    shares = ONE_DECK / ONE_DECK.sum()
    mean = values @ shares
    return mean, np.sqrt((values - mean[..., None]) ** 2 @ shares)


def standardised(values: Floats) -> Floats:
    """Shift and scale `values` [..., card] to have a mean of 0 and a deviation of 1 over a deck."""
    mean, deviation = mean_and_deviation(values)
    return (values - mean[..., None]) / np.maximum(deviation, np.finfo(float).tiny)[..., None]


def plain_name(name: str) -> str:
    """Return a name without its capitals, spaces and hyphens, so that "Hi-Lo" is "hilo"."""
    return re.sub(r"[-_ ]", "", name.lower())


def counting_system(given: SystemLike) -> CountingSystem:
    """Return the system that a user named or wrote out, or raise an error that names the fault."""
    if isinstance(given, CountingSystem):
        return given
    if isinstance(given, Mapping):
        given = ",".join(str(given[name]) for name in TAG_NAMES if name in given)
    if not isinstance(given, str):
        given = ",".join(map(str, given)) if isinstance(given, Iterable) else str(given)
    names = {plain_name(name): name for name in NAMED_TAGS} | _OTHER_NAMES
    if name := names.get(plain_name(given)):
        return CountingSystem(tuple(map(float, NAMED_TAGS[name])))
    words = re.findall(r"[^\s,;]+", given.replace("\N{MINUS SIGN}", "-"))
    if not words or words[0][0].isalpha():
        raise InputError(
            f"{quoted(given)} is not a counting system. {suggestion(given, NAMED_TAGS)} "
            "Or give ten tags, from the ace to the ten."
        )
    tags = tuple(map(_parse_tag, words))
    if len(tags) != CARDS:
        raise InputError(
            f"a counting system has ten tags, from the ace to the ten, and {quoted(given)} has "
            f"{len(tags)}. Hi-Lo is {counting_system('hi-lo').tag_text}."
        )
    if len(set(tags)) == 1:
        raise InputError(f"the tags {quoted(given)} are all equal, so they tell no cards apart.")
    return CountingSystem(tags)


def _parse_tag(word: str) -> float:
    try:
        tag = float(word)
    except ValueError:
        tag = math.nan
    if not (abs(tag) <= MAX_TAG and (2 * tag).is_integer()):
        raise InputError(
            f"{quoted(word)} is not a tag. Write a whole number or a half, from -{MAX_TAG} to "
            f"{MAX_TAG}."
        )
    return tag
