"""The part of a solved tree that a page holds. `solve_nodes` describes each node.

A whole solution is far too large for a page, so a best-first search chooses the decisions. It ranks
a line by how likely its actions are, with two changes:

- One card at each chance node, the *sample card*, ranks far above the others. So the likeliest
  lines can be followed to the showdown, even from a flop.
- After any other card, each action lowers the rank further. So the first decision after every card
  of a likely line comes before the long sequences of bets after the cards of the likeliest one.
"""

import heapq
import itertools
import json
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from upcard.core.progress import OnProgress, Progress
from upcard.poker import Situation, Solution
from upcard.reports.solve_nodes import NodeJson, node_json

# The factors by which one more action or card multiplies a line's rank.
_LEAST_FREQUENCY = 0.05
_SAMPLE_CARD_FACTOR = 0.5
_OTHER_CARD_FACTOR = 0.02
_LATER_ACTION_FACTOR = 0.15


class PageTree(NamedTuple):
    """The nodes of a page by their lines, how many are decisions, and whether none is left out."""

    nodes: dict[str, NodeJson]
    decisions: int
    is_whole: bool


class _Candidate(NamedTuple):
    line: str
    rank: float
    has_other_card: bool
    """Whether the line has a card that is not a sample card."""


def likeliest_nodes(
    solution: Solution, root_line: str, most_decisions: int, most_bytes: int, progress: OnProgress
) -> PageTree:
    """Search best first from a line, until the tree ends or one of the two limits is reached."""
    nodes: dict[str, NodeJson] = {}
    decisions = size_bytes = 0
    tie_breaker = itertools.count()
    queue = [(0.0, next(tie_breaker), _Candidate(root_line, 1.0, has_other_card=False))]
    while queue:
        *_, candidate = heapq.heappop(queue)
        situation = solution.at(candidate.line)
        if situation.actions:
            if decisions == most_decisions or size_bytes > most_bytes:
                return PageTree(nodes, decisions, is_whole=False)
            decisions += 1
        node = nodes[candidate.line] = node_json(solution, situation)
        cards = node.get("cards", ())
        size_bytes += len(json.dumps({candidate.line: node}, separators=(",", ":")))
        for child in _children(candidate, situation, cards):
            # A node without a decision is tiny, so it always comes with its parent.
            priority = child.rank if cards or solution.at(child.line).actions else np.inf
            heapq.heappush(queue, (-priority, next(tie_breaker), child))
        expected = min(most_decisions, decisions * most_bytes // size_bytes + 1)
        progress(Progress(decisions, max(expected, decisions), candidate.line))
    return PageTree(nodes, decisions, is_whole=True)


def _children(
    parent: _Candidate, situation: Situation, cards: tuple[str, ...]
) -> Iterator[_Candidate]:
    """Yield each line that is one action or card longer. The lowest card is the sample card."""
    for card in cards:
        is_other = card != cards[0]
        rank = parent.rank * (_OTHER_CARD_FACTOR if is_other else _SAMPLE_CARD_FACTOR)
        yield _Candidate(f"{parent.line} {card}", rank, parent.has_other_card or is_other)
    for action in situation.actions:
        rank = parent.rank * max(situation.frequencies.get(action, 0), _LEAST_FREQUENCY)
        if parent.has_other_card:
            rank *= _LATER_ACTION_FACTOR
        yield _Candidate(f"{parent.line} {action}".strip(), rank, parent.has_other_card)
