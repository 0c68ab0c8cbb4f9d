"""Action translation: mapping the betting of a real hand into a blueprint's abstraction.

A real bet of size x may lie between two sizes A and B of the betting tree, all as fractions of the
pot. The pseudo-harmonic mapping of Ganzfried and Sandholm (2013, "Action Translation in
Extensive-Form Games with Large Action Spaces") takes it for A with the probability

    (B - x) * (1 + A) / ((B - A) * (1 + x))

and otherwise for B. A check or a call has the size 0. The paper draws one of the two at random.
Here both are kept, so a street has several translated lines, each with a probability. Only the
present street needs translating, since each stage's public state comes from the real pot.
"""

from collections.abc import Iterator
from typing import NamedTuple

from upcard.poker.blueprint.action_abstraction import (
    ROOT,
    STAGE_OVER,
    AbstractAction,
    AbstractNode,
    AbstractTree,
    raise_total,
)
from upcard.poker.blueprint.public_history import ObservedAction, StageHistory
from upcard.poker.rules import FOLD, Action, View, raise_to, records

_FOLD_SIZE = -1.0
"""A fold is ordered before a call, whose size is 0."""


class TranslatedLine(NamedTuple):
    """One path through a street's betting tree that the real actions may stand for.

    Attributes:
        probability: The product of the mapping's probabilities along the path.
        steps: The index of each node on the path, with that of the action taken there.
        node: The index of the node reached, or `STAGE_OVER` if the street has ended in the tree,
            even though the real one may go on.
    """

    probability: float
    steps: tuple[tuple[int, int], ...]
    node: int


def translate_street(
    street: StageHistory, tree: AbstractTree, own_seat: int
) -> list[TranslatedLine]:
    """Return the lines of the tree, if any, that a street's real betting may stand for."""
    lines = [TranslatedLine(1.0, (), ROOT)]
    for observed in street.actions:
        extended, exact = [], []
        for line in lines:
            if line.node == STAGE_OVER:
                if observed.action.kind != "raise":
                    extended.append(line)
                continue
            node = tree.nodes[line.node]
            actions = real_actions(node, observed.before)
            for index, probability in _pseudo_harmonic_mapping(actions, observed):
                steps = (*line.steps, (line.node, index))
                child = node.actions[index].child
                extended.append(TranslatedLine(line.probability * probability, steps, child))
                if actions[index] == observed.action:
                    exact.append(extended[-1])
        # If the blueprint made this move itself, it came from a line that has exactly this move.
        lines = exact if exact and observed.before.seat == own_seat else extended
    return lines


def real_actions(node: AbstractNode, view: View) -> list[Action]:
    """Return the legal action at the table for each action of a node."""
    return [_real_action(action, view) for action in node.actions]


def _real_action(action: AbstractAction, view: View) -> Action:
    if action.kind == records.FOLD:
        return view.check_or_fold()
    if action.kind != records.RAISE or not view.max_raise:
        return view.check_or_call()
    their_bet = view.bet + view.to_call
    pot_after_call = view.pot + view.to_call
    return raise_to(
        raise_total(action.pot_fraction, pot_after_call, their_bet, view.min_raise, view.max_raise)
    )


def _pseudo_harmonic_mapping(
    actions: list[Action], observed: ObservedAction
) -> Iterator[tuple[int, float]]:
    """Yield the index of each action that the observed one is taken for, with its probability."""
    their_bet = observed.before.bet + observed.before.to_call
    pot_after_call = observed.before.pot + observed.before.to_call

    def size_of(action: Action) -> float:
        return _FOLD_SIZE if action == FOLD else max(action.amount - their_bet, 0) / pot_after_call

    real = size_of(observed.action)
    sizes = [size_of(action) for action in actions]
    low = max((size for size in sizes if size <= real), default=min(sizes))
    high = min((size for size in sizes if size >= real), default=low)
    chance_of_low = (high - real) * (1 + low) / ((high - low) * (1 + real)) if high > low else 1.0
    for index, size in enumerate(sizes):
        if size in (low, high):
            probability = chance_of_low if size == low else 1 - chance_of_low
            yield index, probability / sizes.count(size)
