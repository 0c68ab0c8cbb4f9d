"""What a local best response may do: its bets, and the rounds in which it may use them."""

import re
from typing import Any, Literal, NamedTuple

from upcard.core.errors import SettingError, quoted
from upcard.poker.rules.phases import Betting
from upcard.poker.rules.variant import Variant

Bets = Literal["none", "pot", "own", "many"]

_BETS_IN_WORDS = {
    "none": "fold and call",
    "pot": "fold, call, pot and all-in",
    "own": "fold, call and the bot's own sizes",
    "many": "fold, call and any size",
}
_ROUNDS = re.compile(r"\s*(\d{1,3})(?:\s*-\s*(\d{1,3}))?\s*", re.ASCII)


class LbrSettings(NamedTuple):
    """One way to run a local best response.

    Attributes:
        bets: The paper calls "none" fc, "pot" fcpa, "own" on-tree, and "many" 56 bets.
        first_round: The first betting round in which it does more than check or call, from 1.
        last_round: The last such round.
    """

    bets: Bets
    first_round: int
    last_round: int

    def __str__(self) -> str:
        bets, first, last = self
        rounds = f"round {first}" if first == last else f"rounds {first}-{last}"
        return f"{_BETS_IN_WORDS[bets]}, in {rounds}"


def settings_to_try(game: Variant, rounds: Any = None) -> list[LbrSettings]:
    """Return the paper's settings, as far as they differ in a game.

    A response that bets early often does worse than one that waits, since it takes no account of
    what it could win later. So the later half of the rounds is also tried alone, unless `rounds`
    are given, as "3-4" or a pair.
    """
    steps = [step for step in game.rules.plan if isinstance(step.phase, Betting)]
    if not steps:
        raise SettingError("method", "cannot be lbr, since this game has no betting round.")
    last = len(steps)
    spans = [(1, last), (sum(not step.is_in_loop for step in steps) // 2 + 1, last)]
    if rounds is not None:
        spans = [_read_rounds(rounds, last)]
    has_limit = all(getattr(step.phase, "size", None) for step in steps)
    all_bets: tuple[Bets, ...] = ("pot",) if has_limit else ("pot", "own", "many")
    with_bets = [LbrSettings(bets, *span) for span in dict.fromkeys(spans) for bets in all_bets]
    return [*with_bets, LbrSettings("none", *spans[0])]


def _read_rounds(rounds: Any, most: int) -> tuple[int, int]:
    text = "-".join(map(str, rounds)) if isinstance(rounds, tuple | list) else str(rounds)
    found = _ROUNDS.fullmatch(text)
    first, last = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
    if not 1 <= first <= last <= most:
        example = f"{most // 2 + 1}-{most}"
        raise SettingError(
            "rounds",
            f"must be betting rounds from 1 to {most}, such as {example}, not {quoted(text)}.",
        )
    return first, last
