"""The usual ways to make a spot smaller, from the mildest on."""

import warnings
from collections.abc import Iterator
from typing import Any

from upcard.core.errors import InputWarning
from upcard.poker.spots.spot import Spot, streets_to_come

_USUAL_THRESHOLDS = {"force_allin": 0.15, "merge": 0.1}


def trimmed_trees(spot: Spot) -> Iterator[tuple[str, Spot]]:
    """Yield ever smaller spots with the same streets, each after the changes that make it."""
    steps: list[tuple[str, dict[str, Any]]] = []
    if any(spot.choices(street, 0).donks != () for street in streets_to_come(spot)[1:]):
        steps.append(("donk = []", {"sizes": {"donk": []}}))
    if missing := {
        key: usual for key, usual in _USUAL_THRESHOLDS.items() if not getattr(spot, key)
    }:
        steps.append((", ".join(f"{key} = {usual}" for key, usual in missing.items()), missing))
    words: list[str] = []
    for text, changes in steps:
        words, spot = [*words, text], _changed(spot, changes)
        yield ", ".join(words), spot
    for raises in range(min(spot.max_raises - 1, 2), 0, -1):
        yield ", ".join([*words, f"max_raises = {raises}"]), _changed(spot, {"max_raises": raises})


def depth_limits(spot: Spot) -> Iterator[tuple[str, Spot]]:
    """Yield the same for ever fewer streets. A solve of such a spot is an estimate."""
    leaf = "allin" if spot.rake else "network"
    for streets in range(min(spot.streets, len(streets_to_come(spot))) - 1, 0, -1):
        changes = {"streets": streets, "leaf": leaf, "boost": False}
        yield f'streets = {streets} and leaf = "{leaf}", for an estimate,', _changed(spot, changes)


def _changed(spot: Spot, changes: dict[str, Any]) -> Spot:
    """Return the changed spot without its locks, whose lines may be gone."""
    with warnings.catch_warnings(action="ignore", category=InputWarning):
        return spot.replace(**changes, lock=[])
