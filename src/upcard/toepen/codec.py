"""Toepen's views as arrays, for agents that are trained elsewhere."""

import numpy as np
from numpy.typing import NDArray

from upcard.core.errors import SettingError, quoted, suggestion
from upcard.core.game import Codec
from upcard.toepen.encodings import ENCODINGS
from upcard.toepen.game import ACTION_NAMES, View, record_of
from upcard.toepen.rules import NO_CARD, TOEP


class ToepenCodec(Codec):
    """One of the `ENCODINGS`."""

    def __init__(self, encoding: str = "cards") -> None:
        if encoding not in ENCODINGS:
            advice = suggestion(str(encoding), ENCODINGS)
            raise SettingError("encoding", f"cannot be {quoted(str(encoding))}. {advice}")
        self.encoding = ENCODINGS[encoding]
        self.highs = self.encoding.highs
        slots = ("card 1", "card 2", "card 3", "card 4", *ACTION_NAMES[TOEP:])
        self.action_names = ACTION_NAMES if encoding == "cards" else slots

    def encode(self, view: View) -> tuple[NDArray[np.uint8], NDArray[np.int8]]:
        """Return the observation and the mask."""
        games = record_of(view)
        games["seat"] = view.seat  # A seat that waits, or has finished, can be observed too.
        inputs, plays = self.encoding.encode(games)
        return np.minimum(inputs[0], self.highs), (plays[0] != NO_CARD).astype(np.int8)

    def decode(self, view: View, action: int) -> int:
        """Return the card or bet."""
        return int(self.encoding.encode(record_of(view))[1][0, action])
