"""Nimoa: a rule-based bot that bets by a Monte Carlo estimate of its effective hand strength.

It follows the write-up and the program of Alex-Bubblemaster/hashtagNimoa. Effective hand strength
is from Billings, Papp, Schaeffer and Szafron (1998, "Opponent Modeling in Poker"). The bot compares
its chance of winning with fixed thresholds, and also uses its *merit*:

    merit = chance * pot / cost to call

Where the original says nothing, or does not apply, the choices are ours:

- A raise is clamped to the legal range.
- The merit is infinite when checking is free.
- The opponent counts as an all-in player until it does anything less than go all-in.
- A sealed bid is a multiple of the chance times the pot.
- Where a variant does more than deal a board of five, the chance comes from rollouts of its rules.
- It discards the card that leaves it the best chance.

Since it samples, it cannot state its probabilities. For a range it estimates them: it takes each
hand's sampled chance to be spread round a quick estimate, by the errors of both. The spread is
logistic, whose long tails leave some probability for an action that the bot seldom takes.
"""

import math
from collections import Counter
from collections.abc import Mapping
from random import Random
from typing import Literal, NamedTuple

import numpy as np

from upcard.core.bot import Bot
from upcard.core.cards import SUITS
from upcard.core.errors import SettingError, whole_number
from upcard.core.game import Game
from upcard.core.seeds import Key
from upcard.poker.bots.range_equity import Numbers, holdem_equities, rollout_equities
from upcard.poker.combos import combo_index
from upcard.poker.hand_strength import effective_strength
from upcard.poker.range_policy import Hands, RangePolicy
from upcard.poker.rules import Action, Variant, View, discard
from upcard.poker.rules import bid as bid_chips
from upcard.poker.rules.streets import RIVER_BOARD
from upcard.poker.starting_hands import (
    CELL_NAMES,
    CELL_OF_COMBO,
    cell_equities,
    cell_of,
    starting_hand_equities,
)

_ALL_IN_CHANCE, _RAISING_CHANCE = 0.9, 0.5
_RIVER_SAMPLE_FACTOR = 400 / 250
"""The original draws 250 samples on the flop and the turn, and 400 on the river."""
_ROLLOUTS_IF_EXACT = 10_000
_LOGISTIC_SCALE = math.sqrt(3) / math.pi
"""The scale of the logistic distribution whose standard deviation is 1."""
_TABLE_DEVIATION = 1e-9
"""A chance from the table of starting hands has no error, but a deviation must be above 0."""
_RECENT_HANDS = 2
"""In a freezeout, a hand can end without a decision of the bot's, so it looks back this far."""


class _RaiseTier(NamedTuple):
    """How the bot raises with a chance of winning of at least `min_chance`.

    Attributes:
        min_chance: The lower end of the tier.
        divisors: It raises by its stack divided by a random whole number in this range.
        bold_divisors: The range that the option `bold` uses instead.
        max_share_of_stack: Once its bet on this street exceeds this share of its stack, it calls.
    """

    min_chance: float
    divisors: tuple[int, int]
    bold_divisors: tuple[int, int]
    max_share_of_stack: float


_TIERS = (
    _RaiseTier(0.8, (24, 37), (2, 3), math.inf),
    _RaiseTier(0.7, (38, 51), (3, 7), 1),
    _RaiseTier(0.6, (52, 65), (6, 13), 1 / 2),
    _RaiseTier(0.5, (66, 80), (12, 23), 1 / 4),
)


class Nimoa(Bot):
    """Raises by a share of its stack that grows with its effective hand strength.

    Args:
        samples: The Monte Carlo samples on the flop and the turn. The river gets 1.6 times as
            many. "exact" enumerates every case instead, or takes 10,000 rollouts if it needs them.
        bold: Whether to make the larger raises of the released program, and not the write-up's.
        bid: Where there are bids, it bids this multiple of its chance times the pot.
    """

    def __init__(
        self, samples: int | Literal["exact"] = 250, bold: bool = False, bid: float = 1.0
    ) -> None:
        self._samples = None if samples == "exact" else whole_number("samples", samples, 1, 10**7)
        if not 0 <= bid < math.inf:
            raise SettingError("bid", f"must be a number from 0 up, not {bid}.")
        self._bold = bold
        self._bid_multiplier = bid
        self._faces_all_in_player = True
        self._cached_cards: object = None
        self._cached_chance = 0.0
        self._variant: Variant | None = None

    def start(self, game: Game) -> None:
        """Keep the game's rules, if hand strength alone does not give the chance in them."""
        self._variant = None
        if isinstance(game, Variant) and not game.rules.has_holdem_cards:
            self._variant = game

    def act(self, view: View, rng: Random) -> Action:
        """Return the action of the first rule that fits."""
        self._watch_opponent(view)
        if view.discards:
            return self._best_discard(view, rng)
        choice = self._choose(view, self.chance(view, rng), self._faces_all_in_player)
        return _raise_by(view, rng.choice(choice)) if isinstance(choice, range) else choice

    def range_probabilities(self, view: View, hands: Hands) -> Mapping[Action, Numbers]:
        """Estimate how often `act` would take each action, with each of `hands`."""
        if view.discards:
            return self._discard_policy(view, hands).by_action()
        chances, deviations = self._range_chances(view, hands)
        thresholds = self._thresholds(view)
        above = _logistic((chances - thresholds[:, None]) / (_LOGISTIC_SCALE * deviations))
        in_interval = np.diff(1 - above, axis=0, prepend=0, append=1)
        edges = np.r_[0, thresholds, 1]
        middles = (edges[:-1] + edges[1:]) / 2

        faces_all_in_player = self._faces_all_in_player and _sees_only_all_ins(view)
        rows = []
        for chance, probabilities in zip(middles.tolist(), in_interval, strict=True):
            choice = self._choose(view, chance, faces_all_in_player)
            if isinstance(choice, range):
                counts = Counter(_raise_by(view, divisor) for divisor in choice)
                rows += [(each, probabilities * (n / len(choice))) for each, n in counts.items()]
            else:
                rows.append((choice, probabilities))
        return RangePolicy.from_rows(rows).by_action()

    def chance(self, view: View, rng: Random) -> float:
        """Return its chance of winning. It samples only once for each new set of cards."""
        if self._variant:
            if view.log != self._cached_cards:
                self._cached_cards = view.log
                self._cached_chance = self._variant.equity(view, self._rollouts, rng)
            return self._cached_chance
        if not view.board:
            return _preflop_equity(view.hole)
        cards = view.hole, view.board, view.their_cards
        if cards != self._cached_cards:
            self._cached_cards = cards
            key = Key(rng.getrandbits(64))
            self._cached_chance = effective_strength(*cards, self._samples_on(view), key)
        return self._cached_chance

    def finish(self, view: View, payoff: float) -> None:
        """See the opponent's last moves, and forget this hand's chance."""
        self._watch_opponent(view)
        self._cached_cards = None

    @property
    def _rollouts(self) -> int:
        return self._samples or _ROLLOUTS_IF_EXACT

    def _samples_on(self, view: View) -> int | None:
        """Return the number of samples on a view's street of hold'em, or None to enumerate."""
        if self._samples and len(view.board) == RIVER_BOARD:
            return round(self._samples * _RIVER_SAMPLE_FACTOR)
        return self._samples

    def _choose(self, view: View, chance: float, faces_all_in_player: bool) -> Action | range:
        """Apply the first rule that fits. Return its action, or the divisors of a random raise."""
        if view.is_bidding:
            return bid_chips(round(min(self._bid_multiplier * chance * view.pot, view.stack)))
        merit = chance * view.pot / view.to_call if view.to_call else math.inf
        if merit < 1 and not faces_all_in_player:
            return view.check_or_fold()
        if chance > _ALL_IN_CHANCE:
            return view.raise_or_call(view.max_raise)
        if chance > _RAISING_CHANCE:
            return self._choose_by_tier(view, chance)
        small_blind, _ = view.blinds
        if merit > 1 or view.to_call <= small_blind:
            return view.check_or_call()
        return view.check_or_fold()

    def _choose_by_tier(self, view: View, chance: float) -> Action | range:
        tier = next(tier for tier in _TIERS if chance >= tier.min_chance)
        if view.bet > tier.max_share_of_stack * view.stack:
            return view.check_or_call()
        least, most = tier.bold_divisors if self._bold else tier.divisors
        return range(least, most + 1)

    def _thresholds(self, view: View) -> Numbers:
        """Return, in rising order, the chances at which the answer of `_choose` may change."""
        if view.is_bidding:
            bid_if_certain = self._bid_multiplier * view.pot
            return (np.arange(round(min(bid_if_certain, view.stack))) + 0.5) / bid_if_certain
        break_even = [view.to_call / view.pot] if view.to_call else []
        tier_chances = [tier.min_chance for tier in _TIERS]
        return np.array(sorted({*break_even, _RAISING_CHANCE, *tier_chances, _ALL_IN_CHANCE}))

    def _range_chances(self, view: View, hands: Hands) -> tuple[Numbers, Numbers]:
        """Estimate each hand's chance, and how far from that the one that it samples may lie."""
        if self._variant:
            equities = rollout_equities(self._variant.rules, view, hands)
            return equities.means, equities.deviations(self._rollouts)
        if not view.board:
            chances = cell_equities()[CELL_OF_COMBO[combo_index(hands)]]
            return chances, np.full(len(hands), _TABLE_DEVIATION)
        equities = holdem_equities(view, hands)
        return equities.means, equities.deviations(self._samples_on(view) or math.inf)

    def _discard_policy(self, view: View, hands: Hands) -> RangePolicy:
        """Return a softmax over each hand's cards, which is as soft as the chances are unsure."""
        if not self._variant:
            return RangePolicy.from_amounts(discard, hands.min(axis=1, keepdims=True))
        chances, deviations = self._range_chances(view, hands)
        scales = _LOGISTIC_SCALE * deviations.mean(axis=1, keepdims=True)
        weights = np.exp((chances - chances.max(axis=1, keepdims=True)) / scales)
        return RangePolicy.from_amounts(discard, hands, weights).normalised()

    def _best_discard(self, view: View, rng: Random) -> Action:
        if not self._variant:
            return view.check_or_call()
        equities = self._variant.discard_equities(view, self._rollouts, rng)
        return discard(max(sorted(equities), key=equities.__getitem__))

    def _watch_opponent(self, view: View) -> None:
        self._faces_all_in_player = self._faces_all_in_player and _sees_only_all_ins(view)


def _sees_only_all_ins(view: View) -> bool:
    """Return whether each of the opponent's recent moves was an all-in."""
    return all(
        move.is_all_in
        for hand in (*view.earlier[-_RECENT_HANDS:], view)
        for move in hand.moves
        if move.seat != hand.seat
    )


def _raise_by(view: View, divisor: int) -> Action:
    return view.raise_or_call(view.bet + view.to_call + view.stack // divisor)


def _logistic(scores: Numbers) -> Numbers:
    """Return the logistic function, in a form that cannot overflow."""
    probabilities: Numbers = (1 + np.tanh(scores / 2)) / 2
    return probabilities


def _preflop_equity(hole: tuple[int, ...]) -> float:
    low, high = sorted(hole)
    low_rank, low_suit = divmod(low, len(SUITS))
    high_rank, high_suit = divmod(high, len(SUITS))
    cell = cell_of(high_rank, low_rank, suited=low_suit == high_suit)
    return starting_hand_equities()[CELL_NAMES[cell]]
