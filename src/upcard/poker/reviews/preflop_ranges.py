"""The ranges with which players come to the flop, by their position and their last action."""

from pathlib import Path

from upcard.core.errors import InputError, quoted, suggestion
from upcard.poker.ranges import Range
from upcard.poker.ranges.range_file import names_a_file, relative_to
from upcard.poker.spots.spot_toml import SpotToml
from upcard.runtime.files import PathLike, user_path

RAISES = ("open", "3-bet", "4-bet")
CALLS = ("limp", "call", "call-3-bet", "call-4-bet")
"""Each by the raises that came before it. The last also stands for any more."""
CHECK, LIMP_CALL = "check", "limp-call"
_ACTIONS = (*RAISES, *CALLS, LIMP_CALL, CHECK)

_HEADS_UP, _BLINDS, _FROM_THE_BUTTON = ("hu-bb", "hu-btn"), ("sb", "bb"), ("btn", "co", "hj", "utg")
_ANY = "any"
_POSITIONS = (*_FROM_THE_BUTTON[::-1], *_BLINDS, *_HEADS_UP, _ANY)

DEFAULTS_FILE = Path(__file__).with_name("default_ranges.toml")


def position_of(player: int, players: int, big_blind: int) -> str:
    """Return a position. The players are numbered in the order in which they act after the flop."""
    if players == len(_HEADS_UP):
        return _HEADS_UP[player]
    if player <= big_blind:  # A hand may have no small blind.
        return _BLINDS[player == big_blind]
    return _FROM_THE_BUTTON[min(players - 1 - player, len(_FROM_THE_BUTTON) - 1)]


class PreflopRanges:
    """The ranges of a user's file, and upcard's own for whatever that leaves out."""

    def __init__(self, path: PathLike | None = None) -> None:
        paths = [DEFAULTS_FILE] if path is None else [user_path(path), DEFAULTS_FILE]
        self._files = list(map(_read_ranges, paths))

    def range_of(self, action: str, position: str) -> str:
        """Return a range as text."""
        keys = (action, position), (action, _ANY)
        return next(file[key] for file in self._files for key in keys if key in file)


def _read_ranges(path: Path) -> dict[tuple[str, str], str]:
    ranges = {}
    for written, table in SpotToml(path).keys.items():
        action = _one_of(written, _ACTIONS, f"{path} has no such table as")
        if not isinstance(table, dict):
            raise InputError(f'{path}: write [{action}], and under it lines such as btn = "40%".')
        for key, text in table.items():
            position = _one_of(key, _POSITIONS, f"{path}, [{action}], has no such position as")
            try:
                hands = Range(relative_to(path.parent, text) if names_a_file(text) else text)
                if hands.hand_size != 2:
                    raise InputError("its hands must have two cards.")
            except InputError as error:
                raise InputError(f"{path}, [{action}], {position}: {error}") from None
            ranges[action, position] = str(hands)
    return ranges


def _one_of(written: str, names: tuple[str, ...], complaint: str) -> str:
    """Return the name that is meant, whatever its case and its dashes."""

    def plain(name: str) -> str:
        return "".join(filter(str.isalnum, name.lower()))

    if not (found := [name for name in names if plain(name) == plain(written)]):
        raise InputError(f"{complaint} {quoted(written)}. {suggestion(written, names)}")
    return found[0]
