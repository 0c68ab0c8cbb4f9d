"""Finding the public states that a variant can reach, and a tree for each, by playing at random."""

import math
from collections import defaultdict
from random import Random
from typing import NamedTuple

from upcard.core.errors import InputError
from upcard.poker.blueprint.action_abstraction import (
    ALL_IN,
    BID_BANDS,
    DISCARD_CHOICES,
    JITTER,
    AbstractTree,
    RaiseSizes,
    betting_tree,
    bid_in_band,
    sealed_tree,
)
from upcard.poker.blueprint.history_abstraction import PublicState
from upcard.poker.blueprint.public_history import StageHistory, stage_histories
from upcard.poker.blueprint.stages import first_betting_stage, first_steps
from upcard.poker.rules import Action, Variant, View, bid, discard
from upcard.poker.rules.betting import BettingRound
from upcard.poker.rules.records import BETS, BID, BIDS, DISCARD

_RAISE_CHANCE = 0.42
_TIE_CHANCE = 0.1
_ALL_IN_CHANCE = 0.01


class RoundSizes(NamedTuple):
    """The raises of the first betting round, and those of every later one."""

    first: RaiseSizes
    later: RaiseSizes


class SurveyedStates(NamedTuple):
    """The public states that were met, in order, and the tree of each stage and SPR bucket."""

    states: list[PublicState]
    trees: dict[tuple[int, int], AbstractTree]


def survey_states(game: Variant, sizes: RoundSizes, hands: int, rng: Random) -> SurveyedStates:
    """Play some hands in which nobody folds, and return what they met."""
    met = [
        stage._replace(actions=[])
        for _ in range(hands)
        for stage in stage_histories(_random_hand(game, sizes, rng), game.rules, game.stakes)
    ]
    if not met:
        raise InputError("no player ever has a choice in this game, so there is nothing to learn.")
    missed = set(range(len(first_steps(game.rules)))) - {each.state.stage for each in met}
    met += [_stand_in_for(stage, game) for stage in missed]
    samples = defaultdict[tuple[int, int], list[StageHistory]](list)
    for each in met:
        samples[each.state.stage, each.state.spr_bucket].append(each)
    trees = {key: _tree_for(game, sizes, each) for key, each in sorted(samples.items())}
    return SurveyedStates(sorted({each.state for each in met}), trees)


def _stand_in_for(stage: int, game: Variant) -> StageHistory:
    """Return a sample for a stage that is reached only rarely, or never."""
    stacks, opener = game.stakes.stacks, int(first_steps(game.rules)[stage]["first_seat"])
    start = BettingRound(list(stacks), [0, 0], opener, min_bet=1)
    return StageHistory(PublicState(stage, 0, 0, 0), min(stacks), [], start)


def _tree_for(game: Variant, sizes: RoundSizes, samples: list[StageHistory]) -> AbstractTree:
    """Return the tree for the median pot among some samples of one stage."""
    (stage, *_), pot, _, start = sorted(samples, key=lambda each: each.pot)[len(samples) // 2]
    step = first_steps(game.rules)[stage]
    if step["asks"] == BETS:
        assert start
        is_first = stage == first_betting_stage(game.rules)
        return betting_tree(start, pot, sizes.first if is_first else sizes.later)
    seats = list(dict.fromkeys([int(step["first_seat"]), int(step["last_seat"])]))
    if step["asks"] == BIDS:
        return sealed_tree(BID, seats, BID_BANDS)
    return sealed_tree(DISCARD, seats, DISCARD_CHOICES)


def _random_hand(game: Variant, sizes: RoundSizes, rng: Random) -> View:
    """Return seat 0's last view of a hand."""
    hand = game.deal(rng)
    first_round, step, raises, last_bid = None, None, 0, None
    while hand.seat is not None:
        view = hand.view(hand.seat)
        if hand.step != step:
            step, raises, last_bid = hand.step, 0, None
        if view.discards:
            action = discard(rng.choice(view.discards))
        elif view.is_bidding:
            action = _random_bid(view, last_bid, rng)
            last_bid = action.amount
        else:
            first_round = step if first_round is None else first_round
            action = _random_bet(view, sizes, raises, step == first_round, rng)
            raises += action.kind == "raise"
        hand.apply(action)
    return hand.view(0)


def _random_bid(view: View, their_bid: int | None, rng: Random) -> Action:
    if their_bid is not None and rng.random() < _TIE_CHANCE:
        return bid(min(their_bid, view.stack))
    return bid(bid_in_band(rng.randrange(BID_BANDS), rng.random(), view.pot, view.stack))


def _random_bet(view: View, sizes: RoundSizes, raises: int, is_first: bool, rng: Random) -> Action:
    if rng.random() > _RAISE_CHANCE:
        return view.check_or_call()
    by_raise = sizes.first if is_first else sizes.later
    fractions = by_raise[raises] if raises < len(by_raise) else ()
    fraction = rng.choice(fractions) if fractions and rng.random() > _ALL_IN_CHANCE else ALL_IN
    fraction *= math.exp(is_first * rng.uniform(-JITTER, JITTER))
    return view.raise_or_call(view.bet + view.to_call + fraction * (view.pot + view.to_call))
