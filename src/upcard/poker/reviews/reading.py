"""Finding a player's heads-up pots in files of hand histories."""

import tomllib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import pydantic

from upcard.core.errors import InputError, quoted, suggestion, warn_about_input
from upcard.poker.reviews import phh, pokerstars
from upcard.poker.reviews.heads_up import HeadsUpPot, heads_up_pot
from upcard.poker.reviews.preflop_ranges import PreflopRanges
from upcard.poker.reviews.records import HandRecord, SkippedHandError
from upcard.poker.reviews.results import SkippedHand
from upcard.runtime.files import read_text

_MAX_FILE_BYTES = 100_000_000
_SUFFIXES = (".txt", ".phh", ".phhs")
_NAMES_SUGGESTED = 8

_Hands = list[tuple[str, Callable[[], HandRecord]]]


def read_pots(
    paths: Iterable[Path], player: str, ranges: PreflopRanges
) -> tuple[list[HeadsUpPot], list[SkippedHand]]:
    """Return the pots that can be reviewed, and each other hand. A folder stands for its files."""
    pots, skipped, names, seen = [], [], Counter[str](), set()
    for path, hands in _histories(paths):
        for name, read in hands:
            try:
                record = _read(read)
                names.update(record.names)
                if (identity := (name, repr(record))) in seen:
                    raise SkippedHandError("it is a copy of an earlier hand")
                seen.add(identity)
                pots.append(heads_up_pot(record, name, str(path), player, ranges))
            except SkippedHandError as reason:
                skipped.append(SkippedHand(name, str(path), str(reason)))
    if names and player not in names:
        commonest = [name for name, _ in names.most_common(_NAMES_SUGGESTED)]
        raise InputError(
            f"no hand has the player {quoted(player)}. {suggestion(player, commonest)}"
        )
    return pots, skipped


def _read(read: Callable[[], HandRecord]) -> HandRecord:
    try:
        return read()
    except (InputError, pydantic.ValidationError):
        raise SkippedHandError("a card, an amount or a field cannot be read") from None


def _histories(paths: Iterable[Path]) -> Iterator[tuple[Path, _Hands]]:
    """Yield each file with its hands. A folder may also hold other files, such as summaries."""
    for path in paths:
        if not path.is_dir():
            yield path, _hands_in(path)
            continue
        has_hands = False
        for file in sorted(each for each in path.rglob("*") if each.suffix.lower() in _SUFFIXES):
            try:
                hands = _hands_in(file)
            except InputError as error:
                warn_about_input(f"{error} It is left out.")
            else:
                has_hands = True
                yield file, hands
        if not has_hands:
            raise InputError(f"{path} has no hand history that ends in {', '.join(_SUFFIXES)}.")


def _hands_in(path: Path) -> _Hands:
    text, complaint = read_text(path, most_bytes=_MAX_FILE_BYTES), ""
    try:
        if hands := list(pokerstars.hands_in(text)) or list(phh.hands_in(text)):
            return hands
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        complaint = f" As PHH: {error}."
    raise InputError(
        f"{path} has no hand in PHH, nor one as PokerStars saves it in English.{complaint}"
    )
