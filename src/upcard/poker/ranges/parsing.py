"""Reading a range's text: its terms, and the weights on and around them.

Every character is accounted for. A hand that is named twice keeps its last weight.
"""

import math
import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from upcard.core.cards import CARD_PATTERN, DECK_SIZE
from upcard.core.errors import InputError, quoted
from upcard.poker.ranges.terms import NUMBER, BadTermError, read_term

MAX_CHARACTERS = 1_000_000

_WORD = r"[^\s,;:@()\[\]-]+"
_TOKEN = re.compile(
    rf"""
    (?P<gap>[\s,;]+)
    | \[\s*(?P<bracket>{NUMBER})%?\s*\]
    | \[\s*/\s*(?P<end_bracket>{NUMBER})%?\s*\]
    | (?P<paren>{NUMBER})%\(
    | (?P<end_paren>\))
    | (?P<term>{NUMBER}\ %|{_WORD}(?:[^\S\n]*-[^\S\n]*{_WORD})?)
      (?:\s*(?P<mark>[:@])\s*(?P<weight>[^\s,;()\[\]]*))?
    """,
    re.VERBOSE,
)
_WEIGHT = re.compile(f"({NUMBER})(%?)")
_DECIMAL_COMMA = re.compile(r"(?::\s*0,[0-9]+|@\s*[0-9]*([36]),\1[0-9])(?![^\s,;\[)])")
_SPACED_HAND = re.compile(rf"\s*{CARD_PATTERN}(?:[\s,]+{CARD_PATTERN}){{1,2}}\s*")


class _Group(NamedTuple):
    """An open `[50]` or `40%(`."""

    opening: re.Match[str]
    share: Decimal


def parse_range(text: str) -> NDArray[np.float64]:
    """Return the weight of every combo of the range's hand size."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"a range's text may have up to {MAX_CHARACTERS:,} characters.")
    if _SPACED_HAND.fullmatch(text):
        text = "".join(re.findall(CARD_PATTERN, text))
    return _Parser(text).weights()


def _plain(char: str) -> str:
    """Return the one keyboard character that a pasted one stands for."""
    if unicodedata.category(char) == "Cf":
        return " "
    if unicodedata.category(char) == "Pd" or char == "\u2212":
        return "-"
    plain = unicodedata.normalize("NFKC", char)
    return plain if len(plain) == 1 else char


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text if text.isascii() else "".join(map(_plain, text))
        self._groups: list[_Group] = []
        self._last_term: re.Match[str] | None = None
        self._weights: NDArray[np.float64] | None = None

    def weights(self) -> NDArray[np.float64]:
        if found := _DECIMAL_COMMA.search(self._text):
            advice = "Write a weight with a point, as 0.75, or put a space before the next hand."
            self._fail("what may be a decimal comma,", found[0], found.start(), advice)
        place = 0
        while place < len(self._text):
            token = _TOKEN.match(self._text, place)
            if token is None:
                advice = "Write weights as AKs:0.5, AKs@50, [50]AKs[/50] or 50%(AKs)."
                if self._text[place] == "-":
                    advice = "A run has two ends, as in 77-22."
                self._fail("a stray", self._text[place], place, advice)
            if token["term"]:
                self._add(token)
            elif percent := token["bracket"] or token["paren"]:
                self._groups.append(_Group(token, self._share(percent, token.start(), 100)))
            elif not token["gap"]:
                self._close(token)
            place = token.end()
        if self._groups:
            opening = self._groups[-1].opening
            self._fail(
                "an unclosed", opening[0], opening.start(), f"End it with {_closer(opening)}."
            )
        if self._weights is None or not self._weights.any():
            raise InputError(f"range {quoted(self._text)} holds no hands.")
        return self._weights

    def _add(self, token: re.Match[str]) -> None:
        try:
            term = read_term(token["term"])
        except BadTermError as bad:
            self._fail(bad.args[0], token["term"], token.start(), bad.args[1])
        self._refuse_loose_percent(token)
        count = math.comb(DECK_SIZE, term.hand_size)
        if self._weights is None:
            self._weights = np.zeros(count)
        if len(self._weights) != count:
            advice = "A range holds hands of two cards or of three, not both."
            self._fail("a hand of another size,", token["term"], token.start(), advice)
        share = math.prod((group.share for group in self._groups), start=Decimal(1))
        if token["mark"]:
            whole = 100 if token["mark"] == "@" else 1
            share *= self._share(token["weight"], token.start("weight"), whole)
        self._weights[term.combos] = float(share)

    def _refuse_loose_percent(self, token: re.Match[str]) -> None:
        """Beside a hand, "50%" could be its weight as well as the best half of all hands."""
        before, self._last_term = self._last_term, token
        if before is None or self._text[before.end() : token.start()].strip(" \t"):
            return
        for each in (before, token):
            if each[0].endswith("%") and not each["mark"]:
                advice = "Write AKs:50% for a weight, or AKs,50% to add the best hands."
                self._fail("an ambiguous", each[0], each.start(), advice)

    def _share(self, text: str, place: int, whole: int) -> Decimal:
        # Decimal, so that @33.3 and :0.333 are the same float.
        found = _WEIGHT.fullmatch(text)
        if not found or Decimal(found[1]) > (whole := 100 if found[2] else whole):
            advice = "Write 0 to 1 after a colon, as in AKs:0.5, or a percentage, as in AKs@50."
            self._fail("an impossible weight", text, place, advice)
        return Decimal(found[1]) / whole

    def _close(self, token: re.Match[str]) -> None:
        if not self._groups:
            self._fail("a stray", token[0], token.start(), "Nothing is open there.")
        opening = self._groups.pop().opening
        opened, closed = opening["bracket"], token["end_bracket"]
        if (opened and float(opened)) != (closed and float(closed)):
            self._fail("a mismatched", token[0], token.start(), f"Write {_closer(opening)}.")

    def _fail(self, found: str, token: str, place: int, advice: str) -> NoReturn:
        raise InputError(
            f"range {quoted(self._text)} has {found} {quoted(token)} "
            f"at character {place + 1}. {advice}"
        )


def _closer(opening: re.Match[str]) -> str:
    return f"[/{opening['bracket']}]" if opening["bracket"] else '")"'
