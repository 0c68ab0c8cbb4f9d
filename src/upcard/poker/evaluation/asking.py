"""Getting a bot's policy for every imaginary hand: at once, hand by hand, or by sampling."""

import copy
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np

from upcard.core.bot import Bot
from upcard.core.errors import BotFaultError, IllegalActionError
from upcard.poker.evaluation.imaginary_hands import ImaginaryHands
from upcard.poker.evaluation.kernels import as_moves
from upcard.poker.range_policy import RangePolicy
from upcard.poker.rules.actions import KIND_NUMBERS, Action, read_action
from upcard.poker.rules.view import View

_SUM_TOLERANCE = 1e-4
"""Probabilities that were computed in single precision are off by less than this."""
_ROUNDING = 1e-12
_DRAWS_IN_ALL, _MOST_DRAWS_FOR_A_HAND = 200, 20


class SampledPolicy(RangePolicy):
    """A policy whose probabilities are frequencies from a few draws."""


class _StatedPart(NamedTuple):
    """What a bot has stated for some of the hands, and the view that it was given."""

    rows: Any
    view: View
    stated: Mapping[Any, Any]


def stated_policy(
    bot: Bot, hands: ImaginaryHands, after: Action | None = None
) -> RangePolicy | None:
    """Return the probabilities that a bot states for its next decision, or None if it does not.

    Args:
        bot: The bot in the examined seat.
        hands: Its range.
        after: The observer's action that comes first, if it is the observer's turn.

    Raises:
        BotFaultError: The answer is not probabilities. The message follows the bot's name.
    """
    policy = _at_once(bot, hands, after)
    return policy or _hand_by_hand(bot.probabilities, hands, after)


def _at_once(bot: Bot, hands: ImaginaryHands, after: Action | None) -> RangePolicy | None:
    holes, parts = hands.holes, []
    for rows in hands.by_secret():
        view = _view_to_act(hands, rows[0], after)
        if not (stated := bot.range_probabilities(view, holes[rows])):
            return None
        if view.discards:
            view = view._replace(discards=tuple(np.unique(holes).tolist()))
        parts.append(_StatedPart(rows if len(rows) < len(hands) else slice(None), view, stated))
    policy = _checked(parts, len(hands))
    if view.discards:
        is_held = (holes[:, :, None] == as_moves(policy.actions)[:, 1]).any(axis=1)
        if policy.probabilities[~is_held.T].any():
            raise BotFaultError("gives a hand of its range a discard that it does not hold.")
    return policy


def sampled_policy(
    bot: Bot, hands: ImaginaryHands, after: Action | None, rng: Random
) -> SampledPolicy:
    """Return how a bot acts when it is tried with each hand. That may change it, so use a spare."""
    draws = min(max(_DRAWS_IN_ALL // len(hands), 1), _MOST_DRAWS_FOR_A_HAND)

    def frequencies(view: View) -> dict[Action, float]:
        counts = Counter(_tried(bot, view, rng) for _ in range(draws))
        return {action: count / draws for action, count in counts.items()}

    policy = _hand_by_hand(frequencies, hands, after)
    assert policy
    return SampledPolicy(*policy)


def own_probabilities(bot: Bot, view: View) -> dict[Action, float] | None:
    """Return a bot's checked `probabilities` for one view, or None if it states none."""
    if not (stated := bot.probabilities(view)):
        return None
    actions, probabilities = _checked([_StatedPart(0, view, stated)], 1)
    return dict(zip(actions, probabilities[:, 0].tolist(), strict=True))


def legal_form(given: Any, view: View) -> Action:
    """Return a bot's action as it is played: the default action stands in for an illegal one."""
    try:
        action = read_action(given, has_bids=view.is_bidding)
    except IllegalActionError:
        return view.check_or_fold()
    return action if action in view.actions else view.check_or_fold()


def _tried(bot: Bot, view: View, rng: Random) -> Action:
    try:
        return legal_form(bot.act(view, rng), view)
    except Exception:  # In play, too, the default action would stand in.
        return view.check_or_fold()


def _view_to_act(hands: ImaginaryHands, row: int, after: Action | None) -> View:
    state = hands.state(row)
    if state.seat != hands.seat:  # Without `after`, the observer's answer is sealed: any will do.
        state = copy.copy(state)
        state.apply(after or state.view(1 - hands.seat).check_or_fold())
    return state.view(hands.seat)


def _hand_by_hand(
    ask: Callable[[View], Mapping[Any, float] | None], hands: ImaginaryHands, after: Action | None
) -> RangePolicy | None:
    parts = []
    for row in range(len(hands)):
        view = _view_to_act(hands, row, after)
        if not (stated := ask(view)):
            return None
        parts.append(_StatedPart(row, view, stated))
    return _checked(parts, len(hands))


def _checked(parts: Sequence[_StatedPart], count: int) -> RangePolicy:
    """Return the policy, from a fold to the largest raise, after checking that it is one."""
    try:
        entries = [
            (action, rows, chances)
            for rows, view, stated in parts
            for action, chances in zip(_legal_forms(stated, view), stated.values(), strict=True)
        ]
        actions = sorted({action for action, _, _ in entries}, key=_aggression)
        is_card_blind = len(parts) == 1 and all(type(each) is float for _, _, each in entries)
        table = np.empty((len(actions), 1 if is_card_blind else count))
        columns = dict(zip(actions, table, strict=True))
        if len(parts) == 1 and len(entries) == len(actions):  # One pass will do for a large table.
            for action, _, chances in entries:
                columns[action][:] = chances
        else:
            table.fill(0)
            for action, rows, chances in entries:
                columns[action][rows] += chances
    except (AttributeError, TypeError, ValueError):
        raise BotFaultError(
            "must give its probabilities as a dict by action, with a number a hand."
        ) from None
    totals = table.sum(axis=0)
    if not (table.min() >= 0 and abs(totals - 1).max() <= _SUM_TOLERANCE):
        raise BotFaultError("must give probabilities from 0 to 1 that add up to 1 for each hand.")
    if abs(totals - 1).max() > _ROUNDING:
        table /= totals
    return RangePolicy(actions, np.broadcast_to(table, (len(actions), count)))


def _legal_forms(given: Iterable[Any], view: View) -> list[Action]:
    """Like `legal_form`, but quick for hundreds of bids that are already legal."""
    legal = view.actions
    return [
        each
        if type(each) is Action and type(each.amount) is int and each in legal
        else legal_form(each, view)
        for each in given
    ]


def _aggression(action: Action) -> tuple[int, int]:
    return KIND_NUMBERS[action.kind], action.amount
