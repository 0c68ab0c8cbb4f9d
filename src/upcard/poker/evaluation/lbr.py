"""Local best response: a bot that follows its opponent's range, and looks one move ahead.

It is from Lisý and Bowling (2017), "Equilibrium Approximation Quality of Current No-Limit Poker
Bots". It values each of its actions as if the hand were checked down afterwards:

    call  = the mean checkdown value against the range
    raise = for each hand of the range: fold * what a fold pays + (1 - fold) * its checkdown value

where `fold` is the opponent's own probability of folding that hand to that raise. It takes the best
of these and folding. It never sees the opponent's cards, so it is a legal strategy, and what it
wins is a lower bound on the opponent's exploitability. It departs from the paper in these ways:

- Values come from the variant's own rules and payoff, and most are sampled.
- Where the range is too large to list, or has more hidden in it than cards, it is a sample.
- It searches the 56 sizes from coarse to fine, since each may cost the opponent a solve.
- It also bids and discards by looking one move ahead, in all rounds.
- An opponent that states no probabilities is sampled, through a spare copy of it.
"""

import contextlib
import functools
from collections.abc import Callable, Sequence
from random import Random

import numpy as np

from upcard.arena.examiners import Examiner
from upcard.core.bot import Bot, overrides
from upcard.core.game import Game
from upcard.poker.evaluation.asking import (
    SampledPolicy,
    legal_form,
    own_probabilities,
    sampled_policy,
    stated_policy,
)
from upcard.poker.evaluation.imaginary_deals import deals_for_view
from upcard.poker.evaluation.imaginary_hands import ImaginaryHands
from upcard.poker.evaluation.kernels import Integers, Numbers, as_moves
from upcard.poker.evaluation.lbr_settings import Bets
from upcard.poker.evaluation.range_sampling import (
    sample_discards,
    sample_rows,
    sample_rows_and_moves,
)
from upcard.poker.evaluation.round_values import RoundValues
from upcard.poker.range_policy import RangePolicy
from upcard.poker.rules import FOLD, Action, Variant, View, bid, raise_to
from upcard.poker.rules.actions import KIND_NUMBERS
from upcard.poker.rules.phases import Betting
from upcard.poker.rules.records import HIDDEN_CARD

_POT_FRACTIONS = 0.05 * 1.15 ** np.arange(55)
"""With the all-in, these are the paper's 56 bets."""
_SIZES_AT_FIRST = 5
_MOST_OWN_SIZES = 6

_HANDS, _HANDS_ONE_BY_ONE = 2000, 150
_RUNOUTS_IN_ALL = 100_000
_TRIALS_OF_AN_ANSWER, _RUNOUTS_OF_A_TRIAL = 300, 8
_BID_QUANTILES = (0.1, 0.3, 0.5, 0.7, 0.9)
_BIDS_IN_POTS = (0, 0.5, 1, 2)

_SIZE_BANDWIDTH = 0.3
"""A sampled size counts towards a real one by a Gaussian in their logarithms, of this deviation."""
_SAMPLED_FLOOR = 0.02
"""A few draws cannot rule a hand out."""


class LocalBestResponse(Examiner):
    """Takes the action that looks best against its opponent's range. See `LbrSettings`."""

    remembers = False
    is_slow = True

    def __init__(self, bets: Bets, first_round: int, last_round: int) -> None:
        self._bets = bets
        self._rounds = range(first_round, last_round + 1)
        self._their_policy: RangePolicy | None = None
        self._closing = contextlib.ExitStack()

    def start(self, game: Game) -> None:
        """Keep the rules."""
        assert isinstance(game, Variant)
        self._game = game

    def examine(self, opponent: Bot, make_spare: Callable[[], Bot]) -> None:
        """Keep the opponent, to ask it."""
        self._opponent, self._make_spare = opponent, make_spare

    def close(self) -> None:
        """Close the spare copy of the opponent."""
        with contextlib.suppress(Exception):  # The opponent itself gets a fault for that.
            self._closing.close()

    def watch(self, view: View, is_their_turn: bool, seed: Sequence[int] | None) -> None:
        """Update the range by what has happened, and ask the opponent what it is about to do."""
        if seed is not None:
            rng = np.random.default_rng(seed)
            count = (
                _HANDS if overrides(self._opponent, "range_probabilities") else _HANDS_ONE_BY_ONE
            )
            self._range = ImaginaryHands(
                self._game, deals_for_view(self._game, view, count, rng), rng
            )
            self._sampling_rng = Random(int(self._range.new_key()))
            self._their_policy = None
        if len(self._range) and self._range.is_behind(view):
            self._follow(view)
        if len(self._range) and is_their_turn:
            self._their_policy = self._ask(None)

    def act(self, view: View, rng: Random) -> Action:
        """Return the best action. It checks or calls if no hand of its sample fits the play."""
        if not len(self._range):
            return view.check_or_call()
        if view.is_bidding or view.discards:
            return self._best_answer(view)
        phases = (self._game.phase_at(stage.step) for stage in view.history())
        if sum(isinstance(phase, Betting) for phase in phases) not in self._rounds:
            return view.check_or_call()
        return self._best_bet(view)

    @functools.cached_property
    def _spare(self) -> Bot:
        spare = self._closing.enter_context(contextlib.closing(self._make_spare()))
        with contextlib.suppress(Exception):  # The opponent itself gets a fault for that.
            spare.start(self._game)
        return spare

    def _ask(self, after: Action | None) -> RangePolicy:
        with contextlib.suppress(Exception):  # Whatever the bot fails to state can be sampled.
            if policy := stated_policy(self._opponent, self._range, after):
                return policy
        return sampled_policy(self._spare, self._range, after, self._sampling_rng)

    def _follow(self, view: View) -> None:
        hands, policy, unseen_discards = self._range, self._their_policy, None
        for seat, action, _, _ in hands.new_moves(view):
            if seat != hands.seat or policy is None:
                continue
            if action == Action("discard", HIDDEN_CARD):
                unseen_discards = sample_discards(hands, policy)
                continue
            is_possible = np.ones(len(hands))
            if action.kind == "discard":
                is_possible *= (hands.holes == action.amount).any(axis=1)
            likelihoods = _likelihoods(policy, action) * is_possible
            hands.weigh(likelihoods if likelihoods.any() else is_possible)
        self._their_policy = None
        if len(hands):
            hands.follow(view, unseen_discards)

    def _best_bet(self, view: View) -> Action:
        hands = self._range
        round_values = RoundValues(self._game, hands, _RUNOUTS_IN_ALL)
        weights = -hands.weights if view.seat else hands.weights  # The values are seat 0's.
        values = {view.check_or_call(): float(weights @ round_values.if_called(max(hands.bets)))}
        if view.to_call:
            values[FOLD] = float((weights * hands.payoffs_after(FOLD)).sum())
        if not view.max_raise or self._bets == "none":
            return max(values, key=values.__getitem__)
        if_they_fold = hands.payoffs_after(raise_to(view.min_raise), FOLD)

        def raise_value(action: Action) -> float:
            policy = self._ask(action)
            folds = policy.probabilities[0] * (policy.actions[0] == FOLD)
            if_called = round_values.if_called(action.amount)
            return float(weights @ (folds * if_they_fold + (1 - folds) * if_called))

        if self._bets == "many":
            values |= _search(_raises(view, _POT_FRACTIONS.tolist()), raise_value)
        else:
            raises = _raises(view, [1]) if self._bets == "pot" else self._own_raises(view)
            values |= {action: raise_value(action) for action in raises}
        return max(values, key=values.__getitem__)

    def _own_raises(self, view: View) -> list[Action]:
        """Return the raises that the opponent might make in this seat, with the likeliest first.

        A spare copy is asked, so that the one which plays does not see these cards.
        """
        chances: dict[Action, float] = {}
        with contextlib.suppress(Exception):
            if stated := self._spare.range_probabilities(view, np.array([view.hole])):
                chances = {action: float(np.mean(each)) for action, each in stated.items()}
            elif not (chances := own_probabilities(self._spare, view) or {}):
                chances = {self._spare.act(view, self._sampling_rng): 1.0}
        likeliest = sorted(chances, key=chances.__getitem__, reverse=True)
        legal = (legal_form(action, view) for action in likeliest)
        return [action for action in legal if action.kind == "raise"][:_MOST_OWN_SIZES]

    def _best_answer(self, view: View) -> Action:
        """Return the best bid or discard. All are tried against the same hands and cards."""
        hands, seats = self._range, self._game.rules.plan[self._range.step].needs.seats
        policy = None
        if hands.seat in seats:
            policy = self._their_policy or self._ask(None)
        rows = sample_rows(hands, _TRIALS_OF_AN_ANSWER)
        moves = np.empty((len(rows), len(seats), 2), np.int64)
        if policy:
            rows, moves[:, seats.index(hands.seat)] = sample_rows_and_moves(
                hands, len(rows), policy
            )
        candidates = view.actions
        if view.is_bidding:
            candidates = _bids(view, moves[:, seats.index(hands.seat), 1] if policy else None)
        key = hands.new_key()

        def value(action: Action) -> float:
            moves[:, seats.index(view.seat)] = KIND_NUMBERS[action.kind], action.amount
            mean = float(hands.values_after(rows, moves, _RUNOUTS_OF_A_TRIAL, key).mean())
            return -mean if view.seat else mean

        return max(candidates, key=value)


def _likelihoods(policy: RangePolicy, taken: Action) -> Numbers:
    """Return each hand's probability of an action. A sampled size counts if it is near."""
    kinds, amounts = as_moves(policy.actions).T
    matches = (amounts == taken.amount).astype(np.float64)
    is_sampled = isinstance(policy, SampledPolicy)
    if is_sampled and taken.kind != "discard":
        matches = np.exp(-0.5 * (np.log((amounts + 1) / (taken.amount + 1)) / _SIZE_BANDWIDTH) ** 2)
    likelihoods: Numbers = (matches * (kinds == KIND_NUMBERS[taken.kind])) @ policy.probabilities
    return likelihoods + _SAMPLED_FLOOR * is_sampled * float(likelihoods.max())


def _raises(view: View, pot_fractions: Sequence[float]) -> list[Action]:
    """Return the legal raises that are nearest to some sizes, and the all-in."""
    call_total, pot = view.bet + view.to_call, view.pot + view.to_call
    raises = [view.raise_or_call(call_total + fraction * pot) for fraction in pot_fractions]
    return sorted({*raises, raise_to(view.max_raise)})


def _search(raises: Sequence[Action], value_of: Callable[[Action], float]) -> dict[Action, float]:
    """Value a few evenly spaced raises, and then ever closer neighbours of the best."""
    stride = max(-(-(len(raises) - 1) // (_SIZES_AT_FIRST - 1)), 1)
    values = {
        place: value_of(raises[place])
        for place in (*range(0, len(raises) - 1, stride), len(raises) - 1)
    }
    while stride > 1:
        stride = -(-stride // 2)
        best = max(values, key=values.__getitem__)
        for place in (best - stride, best + stride):
            if 0 <= place < len(raises) and place not in values:
                values[place] = value_of(raises[place])
    return {raises[place]: value for place, value in values.items()}


def _bids(view: View, their_bids: Integers | None) -> list[Action]:
    """Return the bids worth trying: some shares of the pot, and just under and over theirs."""
    amounts = {view.stack, *(round(pots * view.pot) for pots in _BIDS_IN_POTS)}
    if their_bids is not None:
        usual = np.quantile(their_bids, _BID_QUANTILES, method="lower").tolist()
        amounts |= {amount + offset for amount in usual for offset in (-1, 1)}
    return [bid(amount) for amount in sorted(amounts) if 0 <= amount <= view.stack]
