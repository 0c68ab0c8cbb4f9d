"""`hand`: the exact EV of each action for one hand, given any cards that have been seen."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from upcard.blackjack.exact.hand_evs import UpcardAnalysis, analyse_upcard
from upcard.blackjack.exact.hands import all_hands
from upcard.blackjack.exact.policy_evs import action_evs, insurance_evs
from upcard.blackjack.policy import ACTION_NAMES, legal_actions
from upcard.blackjack.positions import parse_cards, parse_dealer_cards, shoe_without
from upcard.blackjack.rules import DEFAULT_RULES, Rules
from upcard.blackjack.totals import ACE, CARD_NAMES, CARDS, NATURAL, POINTS, max_split_hands
from upcard.core.displayable import Displayable
from upcard.core.errors import InputError, quoted, require_type

# The most points that a hand can take from the shoe: a ten drawn to 21, or to the dealer's 16.
_MAX_PLAYER_POINTS = 31
_MAX_DEALER_POINTS = 26
_ROUNDING_ERROR = 1e-9


@dataclass(frozen=True)
class Decision(Displayable):
    """The EVs of one hand against one upcard.

    If the dealer peeks, the peek has found no natural. With early surrender, though, the EVs of a
    hand of two cards are those before the peek, which is when it must decide.

    Attributes:
        hand: The player's cards, such as ("T", "6").
        upcard: The dealer's upcard.
        seen: The other cards that have left the shoe.
        rules: The table's rules.
        actions: The exact EV per initial bet of each legal action, with optimal play after it.
        insurance: The EV of taking insurance, per initial bet and before any peek. It is None
            unless the hand has two cards and the upcard is an ace.
    """

    hand: tuple[str, ...]
    upcard: str
    seen: tuple[str, ...]
    rules: Rules
    actions: dict[str, float]
    insurance: float | None = None

    @property
    def best(self) -> str:
        """The action with the highest EV."""
        return max(self.actions, key=self.actions.__getitem__)

    def to_json(self) -> dict[str, Any]:
        """Return what `upcard blackjack hand --json` prints."""
        return {
            "best": self.best,
            "actions": self.actions,
            "insurance": self.insurance,
            "hand": self.hand,
            "upcard": self.upcard,
            "seen": self.seen,
            "rules": self.rules.model_dump(),
        }


def hand(cards: str, up: str | int, rules: Rules = DEFAULT_RULES, *, seen: str = "") -> Decision:
    """Compute the exact EV of each legal action for one hand.

    Args:
        cards: The player's two or more cards, such as "T,6", "A7" or "Kh 6d". Suits are ignored.
        up: The dealer's upcard, such as 7, "T" or "A". Both 1 and 11 are the ace.
        rules: The table's rules.
        seen: Other cards that have left the shoe, written like `cards`.

    Returns:
        The EV of each action, and the best action.

    Raises:
        InputError: If a card cannot be read, the hand is bust or has fewer than two cards, or the
            shoe does not hold enough cards for those named and for the rest of the round.

    Example:
        >>> decision = hand("T,6", "T")
        >>> decision.best, round(decision.actions["hit"], 4)
        ('hit', -0.5347)
        >>> hand("T,6", "T", Rules(decks=1), seen="4,5,5").best
        'stand'
    """
    require_type("cards", cards, str)
    require_type("seen", seen, str)
    require_type("rules", rules, Rules)
    up = str(up)
    player_cards = parse_cards(cards)
    upcards = parse_dealer_cards(up)
    seen_cards = parse_cards(seen)
    if len(upcards) != 1:
        raise InputError(f"the dealer shows one card, not {quoted(up)}.")
    (upcard,) = upcards
    counts = np.bincount(player_cards, minlength=CARDS)
    matches = np.flatnonzero((all_hands().cards == counts).all(axis=1))
    if not matches.size:
        raise InputError(f"the hand {quoted(cards)} must have two cards or more, and not be bust.")
    _require_enough_cards(rules, player_cards, upcard, seen_cards)
    index = int(matches[0])
    analysis = analyse_upcard(
        rules, upcard, tuple(np.bincount(seen_cards, minlength=CARDS).tolist())
    )
    insurance = None
    if upcard == ACE and len(player_cards) == 2:
        insurance = float(insurance_evs(analysis)[index] / analysis.probability[index])
    return Decision(
        hand=tuple(CARD_NAMES[card] for card in player_cards),
        upcard=CARD_NAMES[upcard],
        seen=tuple(CARD_NAMES[card] for card in seen_cards),
        rules=rules,
        actions=_conditional_evs(rules, analysis, index),
        insurance=insurance,
    )


def _conditional_evs(rules: Rules, analysis: UpcardAnalysis, index: int) -> dict[str, float]:
    """Turn the weighted EVs of hand `index` into EVs, given the hand and that no peek ended it."""
    is_before_peek = rules.early_surrender and all_hands().size[index] == 2
    peeked_natural = analysis.dealer_natural[index] if rules.peek and not is_before_peek else 0.0
    probability = analysis.probability[index] - peeked_natural
    if not probability > _ROUNDING_ERROR * peeked_natural:
        raise InputError("with those cards gone, the dealer is sure to have a natural.")

    # The weighted EVs include the bet that is lost to such a natural, unless it is a push.
    lost_to_natural = 0.0 if all_hands().total[index] == NATURAL else peeked_natural
    weighted_evs = action_evs(rules, analysis, legal_actions(rules))[:, index]
    evs = ((weighted_evs + lost_to_natural) / probability).tolist()
    return {name: ev for name, ev in zip(ACTION_NAMES, evs, strict=True) if ev > -np.inf}


def _require_enough_cards(rules: Rules, player: list[int], upcard: int, seen: list[int]) -> None:
    left = shoe_without(rules, [*player, upcard, *seen])
    first = player[0]
    hand_count = 1
    if player == [first, first]:
        hand_count = min(max_split_hands(rules)[first], 2 + left[first])
    points_available = left @ POINTS + POINTS[[*player, upcard]].sum()
    if (
        not rules.is_infinite
        and points_available < hand_count * _MAX_PLAYER_POINTS + _MAX_DEALER_POINTS
    ):
        raise InputError(f"the {left.sum()} cards left might run out during the round. Name fewer.")
