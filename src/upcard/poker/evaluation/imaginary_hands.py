"""A seat's range, as whole imaginary hands that all look the same to the other seat.

The other seat is the *observer*. Each imaginary hand gives it the cards that it really has, and
gives the examined seat others. All are played on with the real moves. One that the observer could
tell from the real hand is dropped, and the rest are weighted by how likely the examined bot is to
have played them so. That is a particle filter, and it needs no code for any variant or twist.
"""

import functools
import itertools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from upcard.core.seeds import Key
from upcard.poker.evaluation import kernels
from upcard.poker.evaluation.imaginary_deals import MOST_COPIES, ImaginaryDeals
from upcard.poker.evaluation.kernels import START, DealShape, Hands, Integers, Numbers, as_moves
from upcard.poker.evaluation.sightings import TakenIn, sighting_from_view, sighting_with_deal
from upcard.poker.rules.actions import Action
from upcard.poker.rules.deals import HandDeal
from upcard.poker.rules.hand import HandState
from upcard.poker.rules.hand_rules import HandRules, thresholds_of
from upcard.poker.rules.phases import Betting
from upcard.poker.rules.records import (
    HAND,
    HAND_WITHOUT_LOGS,
    HIDDEN_CARD,
    MAX_OUTCOMES,
    SPARE_PILE,
)
from upcard.poker.rules.variant import Variant
from upcard.poker.rules.view import Move, View

GROWTH_IN_A_ROUND = 0.45
"""By what share a pot is taken to grow for each betting round to come, in `values_after`."""

_MOST_ROUNDS_OF_GROWTH = 3


class ImaginaryHands:
    """The hands that one seat might hold.

    Attributes:
        seat: The examined seat.
        rng: Decides all that is drawn for them.
        weights: The probability of each hand. They add up to 1, unless no hand is left.
        step: The step of the rules at which they stand.
        bets: What each seat has bet in this round.
        stacks: What each seat has left.
    """

    def __init__(self, game: Variant, deals: ImaginaryDeals, rng: np.random.Generator) -> None:
        self.seat, self.rng = deals.seat, rng
        self._game = game
        self._rules = game.rules.steps, _deal_shape(game.rules)
        self._memories = bytearray(HAND.itemsize), bytearray(HAND.itemsize)
        self._most, self._listed_slots = deals.most, deals.listed_slots
        self._real_deal = deals.real_deal
        self._all_secrets, self._secret_numbers = deals.secrets, deals.secret_numbers
        self._taken_in = TakenIn()
        self._moves: tuple[Move, ...] = ()
        self._unseen_discards: dict[int, Integers] = {}
        self._states: dict[int, HandState] = {}
        self._set_records(deals.records)
        self._read_public_state()
        self.weights: Numbers = np.full(len(deals.records), 1 / len(deals.records))

    def _set_records(self, records: Hands) -> None:
        """NumPy copies a record much faster if it does not know the fields."""
        self._records, self._hands = records, records.view(HAND_WITHOUT_LOGS)

    def _read_public_state(self) -> None:
        hand = self._hands[0]
        self.step: int = int(hand["step"])
        self.bets: list[int] = hand["bets"].tolist()
        self.stacks: list[int] = hand["stacks"].tolist()

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def holes(self) -> Integers:
        """The examined seat's cards, as [hand, card]."""
        hands = self._hands
        holes: NDArray[np.uint8] = hands["holes"][:, self.seat, : hands["hole_sizes"][0, self.seat]]
        return holes.astype(np.int64)

    @property
    def payoffs(self) -> Integers:
        """What seat 0 wins in each hand, once they are over."""
        payoffs: Integers = self._hands["payoff"]
        return payoffs

    @property
    def pot(self) -> int:
        """The pot, with the bets of this round."""
        return sum(self._game.stakes.stacks) - sum(self.stacks)

    @property
    def all_in_total(self) -> int:
        """The most that both seats can have bet by the end of this round."""
        return min(bet + stack for bet, stack in zip(self.bets, self.stacks, strict=True))

    @property
    def big_blind(self) -> int:
        """The big blind, or else the ante, or else 1."""
        return self._game.blinds[1] or self._game.ante or 1

    @property
    def is_last_step(self) -> bool:
        """Whether only the showdown follows the present step."""
        return self.step + 1 == len(self._game.rules.plan)

    def by_secret(self) -> list[NDArray[np.intp]]:
        """Return the rows of the hands, in groups that give the examined seat the same secret."""
        if len(self._all_secrets) == 1:
            return [np.arange(len(self))]
        own = [each.own[self.seat] for each in self._all_secrets]
        groups = np.array([own.index(each) for each in own])[self._secret_numbers]
        return [np.flatnonzero(groups == group) for group in np.unique(groups)]

    def state(self, row: int) -> HandState:
        """Return one of the hands as a state, which must not be changed. It has no sealed move."""
        if row not in self._states:
            hand, rules = self._hands[row], self._game.rules
            cards = hand["cards"][: rules.pile_starts[-1]].tobytes()
            draws = hand["draws"][: len(rules.draw_odds)].tobytes()
            secrets = self._all_secrets[self._secret_numbers[row]]
            state = self._states[row] = self._game.begin(HandDeal(cards, draws, secrets))
            for number, move in enumerate(self._moves):
                unseen = self._unseen_discards.get(number)
                state.apply(move.action if unseen is None else Action("discard", int(unseen[row])))
        return self._states[row]

    def new_moves(self, view: View) -> Sequence[Move]:
        """Return the moves in the observer's view that `follow` has not been shown yet."""
        return view.moves[self._taken_in.move_count :]

    def is_behind(self, view: View) -> bool:
        """Return whether anything has happened that `follow` has not been shown."""
        return self._taken_in != (len(view.log), len(view.moves))

    def has_new_events(self, view: View) -> bool:
        """Return whether that is more than moves, such as the end of a betting round."""
        return self._taken_in.log_size != len(view.log)

    def weigh(self, likelihoods: Numbers) -> NDArray[np.intp]:
        """Apply Bayes' rule, and drop the hands that it rules out. Return the rows that stay."""
        weights = self.weights * likelihoods
        rows = np.flatnonzero(weights)
        self.weights = weights[rows] / weights.sum() if len(rows) else weights[rows]
        if len(rows) < len(weights):
            self._take(rows)
        return rows

    def _multiply(self) -> None:
        """Copy each hand before it gets private cards, so that the copies try different ones."""
        if (copies := min(self._most // len(self), MOST_COPIES)) > 1:
            self._take(np.arange(len(self)).repeat(copies))
            self.weights = self.weights.repeat(copies) / copies

    def _has_dealt_spare_cards(self, view: View) -> bool:
        rules = self._game.rules
        if not rules.pile_sizes[SPARE_PILE]:
            return False
        return any(
            step.needs.spare_cards for step in rules.plan[self.step : view.history()[-1].step]
        )

    def _take(self, rows: NDArray[np.intp]) -> None:
        self._set_records(self._records[rows])
        self._secret_numbers = self._secret_numbers[rows]
        self._unseen_discards = {key: each[rows] for key, each in self._unseen_discards.items()}
        self._states = {}

    def follow(self, view: View, unseen_discards: Integers | None = None) -> None:
        """Play the hands on to the observer's view, which is one action or one sealed step later.

        If it did not see which card was discarded, `unseen_discards` has that of each hand.
        """
        if not self.has_new_events(view):
            [(kind, amount)] = as_moves(move.action for move in self.new_moves(view))
            kernels.bet(self._hands, kind, amount)
            self._note_progress(view)
            return
        if unseen_discards is None and self._has_dealt_spare_cards(view):
            self._multiply()
        moves = self.moves_for(view, len(self))
        for number, move in enumerate(self.new_moves(view)):
            if move.action == Action("discard", HIDDEN_CARD):
                assert unseen_discards is not None
                moves[:, number, 1] = unseen_discards
                self._unseen_discards[len(self._moves) + number] = unseen_discards
        if self._real_deal:
            sighting, cards = sighting_with_deal(view, self._taken_in, self._real_deal)
        else:
            sighting, cards = sighting_from_view(view, self._taken_in, self._game.rules, self.step)
            sighting = sighting._replace(slots=sighting.slots | self._listed_slots)

        hands = self._hands
        likelihoods = self._settle(cards)
        fits = np.empty(len(self), np.bool_)
        real_row = len(self) - 1 if self._real_deal else -1
        memory, _ = self._memories
        kernels.advance(hands, memory, self._rules, moves, sighting, real_row, self.new_key(), fits)
        self.weigh(likelihoods * fits)
        self._note_progress(view)

    def _note_progress(self, view: View) -> None:
        self._taken_in, self._moves = TakenIn(len(view.log), len(view.moves)), view.moves
        self._states = {}
        if len(self):
            self._read_public_state()

    def _settle(self, cards: dict[int, int]) -> Numbers:
        """Put seen cards at their places if they are yet to come. Return how likely they were."""
        likelihoods = np.ones(len(self))
        if not cards:
            return likelihoods
        hands, starts = self._hands, self._game.rules.pile_starts
        to_come = map(range, hands["next_slots"][0].tolist(), starts[1:])
        slots = [slot for slot in itertools.chain(*to_come) if slot in cards]
        for number, slot in enumerate(slots):
            hands["cards"][:, slot] = cards[slot]
            likelihoods /= np.bitwise_count(hands["undealt"]) - number
        return likelihoods

    def moves_for(self, view: View, count: int) -> Integers:
        """Return `count` copies of a view's new moves, as [copy, move, (kind, amount)]."""
        actions = [move.action for move in self.new_moves(view)]
        return np.tile(as_moves(actions) if actions else (START, 0), (count, 1, 1))

    def new_key(self) -> Key:
        """Return a key for `values_after`. With the same key, trials meet the same cards."""
        return Key(self.rng.bit_generator.random_raw())

    def values_after(self, rows: Integers, moves: Integers, samples: int, key: Key) -> Numbers:
        """Return seat 0's value in some hands after their moves, with new cards from here on.

        Args:
            rows: The hand of each trial.
            moves: [trial, move, (kind, amount)].
            samples: How many runouts value each trial.
            key: Decides the cards.
        """
        values = np.empty(len(rows))
        growths = _growths(self._game.rules)
        kernels.values_after(
            self._hands, self._memories, self._rules, (rows, moves), growths, samples, key, values
        )
        return values

    def payoffs_after(self, *actions: Action) -> Numbers:
        """Return what seat 0 wins in each hand, or in all alike, by actions that end in a fold."""
        count = len(self) if self._game.rules.overrides("settle") else 1
        moves = np.tile(as_moves(actions), (count, 1, 1))
        return self.values_after(np.arange(count), moves, 1, Key(0))

    def growth(self) -> float:
        """Return the factor by which `values_after` takes the present pot to grow."""
        growth = _growths(self._game.rules)[self.step]
        return float(kernels.limited_growth(growth, self.pot, min(self.stacks)))

    def rounds_after(self) -> int:
        """Return the number of betting rounds after the present step, apart from those of loops."""
        return int(_rounds_from(self._game.rules)[self.step + 1])

    def called_values(self, total: int, samples: int, key: Key) -> Numbers:
        """Return seat 0's checkdown value in each hand, once both have bet `total` this round."""
        values = np.empty(len(self))
        steps, _ = self._rules
        kernels.called_values(self._hands, self._memories, steps, total, samples, key, values)
        return values


@functools.lru_cache(maxsize=8)
def _deal_shape(rules: HandRules) -> DealShape:
    thresholds = np.reshape([thresholds_of(odds) for odds in rules.draw_odds], (-1, MAX_OUTCOMES))
    return DealShape(np.array(rules.pile_starts[1:], np.int64), thresholds)


@functools.lru_cache(maxsize=8)
def _rounds_from(rules: HandRules) -> Integers:
    is_round = [isinstance(step.phase, Betting) and not step.is_in_loop for step in rules.plan]
    return np.cumsum([False, *is_round[::-1]])[::-1].clip(max=_MOST_ROUNDS_OF_GROWTH)


@functools.lru_cache(maxsize=8)
def _growths(rules: HandRules) -> Numbers:
    return 1 + GROWTH_IN_A_ROUND * _rounds_from(rules)
