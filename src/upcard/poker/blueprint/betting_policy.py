"""A blueprint's policy in a real betting round, averaged over the round's translated lines."""

import functools
from collections.abc import Callable, Hashable, Iterator
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from upcard.poker.blueprint.action_abstraction import STAGE_OVER, AbstractNode, AbstractTree
from upcard.poker.blueprint.action_translation import TranslatedLine, real_actions, translate_street
from upcard.poker.blueprint.history_abstraction import PublicState
from upcard.poker.blueprint.public_history import StageHistory
from upcard.poker.range_policy import RangePolicy
from upcard.poker.rules import CALL, FOLD, Action, View

Numbers = NDArray[np.float64]

_OWN_FLOOR = 1e-3
"""This keeps an answer for a line that the blueprint never takes, as in a typed position."""
_BY_POT_ODDS = Action("by pot odds")
"""This stands for the action that each hand's pot odds decide, where the blueprint cannot."""
_CACHED_NODES = 256
"""Local best response asks about the same few nodes many times in each deal."""


class AbstractStrategy(Hashable, Protocol):
    """A blueprint of any format."""

    def tree(self, state: PublicState) -> AbstractTree:
        """Return the tree of a stage."""

    def bucket_count(self, stage: int) -> int:
        """Return a stage's number of card buckets."""

    def strategy(self, state: PublicState, node: AbstractNode) -> Numbers:
        """Return a node's probabilities as [action, card bucket], with zeros where it has none."""


def own_node(tree: AbstractTree, view: View) -> AbstractNode:
    """Return a view's node in the tree of a stage of bids or discards."""
    [node] = (node for node in tree.nodes if node.seat == view.seat)
    return node


def bucket_policy(blueprint: AbstractStrategy, street: StageHistory, view: View) -> RangePolicy:
    """Return each card bucket's policy. It must still go through `decided_by_pot_odds`."""
    return RangePolicy.from_rows(_weighted_rows(blueprint, street, view)).normalised()


def decided_by_pot_odds(
    policy: RangePolicy, view: View, equities: Callable[[], NDArray[Any]]
) -> RangePolicy:
    """Where a policy has no answer, check, or else call if `equities` are good enough."""
    if _BY_POT_ODDS not in policy.actions:
        return policy
    if view.to_call:
        calls = equities() * (view.pot + view.to_call) >= view.to_call
        shares = [(action, each) for action, each in ((CALL, calls), (FOLD, ~calls)) if each.any()]
    else:
        shares = [(view.check_or_call(), np.ones(1))]
    rows: list[tuple[Action, Numbers]] = []
    for action, row in policy.by_action().items():
        is_open = action == _BY_POT_ODDS
        rows += [(each, row * share) for each, share in shares] if is_open else [(action, row)]
    return RangePolicy.from_rows(rows)


def street_reach(
    blueprint: AbstractStrategy, street: StageHistory, view: View, seat: int, floor: float
) -> Numbers:
    """Return how likely each card bucket is to have played a street as `seat` did.

    `floor` is added to the probability of each action, so that no bucket is ruled out.
    """
    state = street.state
    lines = _lines(street, blueprint.tree(state), view)
    reaches = [line.probability * _reach(blueprint, state, line, seat, floor) for line in lines]
    total: Numbers = np.sum(reaches, axis=0)
    return total


def _weighted_rows(
    blueprint: AbstractStrategy, street: StageHistory, view: View
) -> Iterator[tuple[Action, Numbers]]:
    """Yield the real actions of each translated line, with their weights for each card bucket."""
    state = street.state
    tree = blueprint.tree(state)
    for line in _lines(street, tree, view):
        line_weight = line.probability * _reach(blueprint, state, line, view.seat, _OWN_FLOOR)
        if line.node == STAGE_OVER:
            yield _BY_POT_ODDS, line_weight
            continue
        actions = real_actions(tree.nodes[line.node], view)
        if FOLD not in actions:
            # A small bet may have been translated to a check, but calling it is not free.
            actions = [_BY_POT_ODDS if action == CALL else action for action in actions]
        strategy = _node_strategy(blueprint, state, line.node)
        yield from zip(actions, line_weight * strategy, strict=True)
        is_trained = strategy.any(axis=0)
        if not is_trained.all():
            yield _BY_POT_ODDS, line_weight * ~is_trained


def _lines(street: StageHistory, tree: AbstractTree, view: View) -> list[TranslatedLine]:
    """Return a street's translated lines, or else one line that says nothing about any hand."""
    return translate_street(street, tree, view.seat) or [TranslatedLine(1.0, (), STAGE_OVER)]


@functools.lru_cache(maxsize=_CACHED_NODES)
def _node_strategy(blueprint: AbstractStrategy, state: PublicState, node: int) -> Numbers:
    return blueprint.strategy(state, blueprint.tree(state).nodes[node])


def _reach(
    blueprint: AbstractStrategy, state: PublicState, line: TranslatedLine, seat: int, floor: float
) -> Numbers:
    """Return, for each card bucket, the product of a seat's action probabilities along a line."""
    reach = np.ones(blueprint.bucket_count(state.stage))
    nodes = blueprint.tree(state).nodes
    for node, action in line.steps:
        if nodes[node].seat == seat:
            reach *= _node_strategy(blueprint, state, node)[action] + floor
    return reach
