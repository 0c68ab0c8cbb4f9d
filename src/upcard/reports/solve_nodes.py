"""One node of a solved tree, as the JSON that `static/tree.js` draws."""

from collections import defaultdict
from typing import Any

import numpy as np

from upcard.core.cards import parse_cards
from upcard.display import spots
from upcard.poker import Situation, Solution
from upcard.poker.combos import live_combos
from upcard.poker.spots.range_stats import HandStats, RangeStats
from upcard.poker.spots.spot import PLAYERS
from upcard.poker.starting_hands import CELL_NAMES, CELL_OF_COMBO

# A larger range, which has three-card hands, is given only by starting hand and by kind.
_MOST_COMBOS = 1326

NodeJson = dict[str, Any]
_Row = tuple[float | None, ...]


def node_json(
    solution: Solution, situation: Situation, *, has_both_ranges: bool = False
) -> NodeJson:
    """Return a node with the range of the player to act. Any other range is under "others"."""
    node: NodeJson = {
        "board": situation.board,
        "money": spots.pot_and_stacks(situation),
        "played": spots.how_often_played(situation),
    }
    if has_both_ranges:
        others = {
            name: _range_json(situation, name) for name in PLAYERS if name != situation.player
        }
        node |= {"line": situation.line, "pot": situation.pot, "others": others}
    if not situation.player:
        return node | {"cards": _cards_before_a_decision(solution, situation)}
    return node | {
        "player": situation.player,
        "lock": spots.lock_note(situation),
        "actions": _styled_actions(situation),
        **_range_json(situation, situation.player),
    }


def next_cards_json(solution: Solution, situation: Situation) -> NodeJson:
    """Return, for each card that can come, both players' totals and oop's first frequencies."""
    cards = _cards_before_a_decision(solution, situation)
    starts = {card: solution.at(f"{situation.line} {card}") for card in cards}
    return {
        "actions": _styled_actions(starts[cards[0]]) if cards else [],
        "cards": {
            card: [_compact_row(start.oop.total, start.actions), _compact_row(start.ip.total, ())]
            for card, start in starts.items()
        },
    }


def _cards_before_a_decision(solution: Solution, situation: Situation) -> tuple[str, ...]:
    """Return the cards that can come next, or none after an all-in, since nobody acts again."""
    cards = situation.next_cards
    return cards if cards and solution.at(f"{situation.line} {cards[0]}").actions else ()


def _styled_actions(situation: Situation) -> list[tuple[str, ...]]:
    return [(action, *style) for action, style in spots.action_styles(situation.actions).items()]


def _range_json(situation: Situation, player: str) -> NodeJson:
    held: RangeStats = getattr(situation, player)
    actions = situation.actions if player == situation.player else ()
    least = spots.LEAST_SHOWN_COMBOS

    def rows(named: dict[str, HandStats]) -> dict[str, _Row]:
        return {name: _compact_row(stats, actions) for name, stats in named.items()}

    return {
        "has_three_cards": any(len(hand) == len("AsKsQs") for hand in held.hands),
        "total": _compact_row(held.total, actions),
        "kinds": rows({kind: stats for kind, stats in held.kinds.items() if stats.weight >= least}),
        "cells": rows(held.starting_hands),
        "heights": _cell_heights(held, situation.board),
        "hands": _merge_equal_rows(rows(held.hands)) if len(held.hands) <= _MOST_COMBOS else {},
    }


def _cell_heights(held: RangeStats, board: str) -> list[int]:
    """Return how full each starting hand of a range is drawn, in % of the fullest, row by row.

    A starting hand is measured against those of its combos that the board does not block.
    """
    is_live = live_combos(2, parse_cards(board))
    counts = np.bincount(CELL_OF_COMBO[is_live], minlength=len(CELL_NAMES)).tolist()
    live_counts = dict(zip(CELL_NAMES, counts, strict=True))
    shares = [stats.weight / live_counts[name] for name, stats in held.starting_hands.items()]
    largest = max(shares, default=0) or 1
    return [round(100 * share / largest) for share in shares]


def _merge_equal_rows(rows: dict[str, _Row]) -> dict[str, _Row]:
    """Return each distinct row once, under the names of all its hands, joined by spaces."""
    hands_by_row = defaultdict(list)
    for hand, row in rows.items():
        hands_by_row[row].append(hand)
    return {" ".join(hands): row for row, hands in hands_by_row.items()}


def _compact_row(stats: HandStats, actions: tuple[str, ...]) -> _Row:
    """Return the combos, EV and equity in %, then each action's frequency in %, then their EVs."""

    def rounded(number: float | None, digits: int, scale: int = 1) -> float | None:
        if number is None:
            return None
        short = round(scale * number, digits)
        return int(short) if short.is_integer() else short

    return (
        rounded(stats.weight, digits=2),
        rounded(stats.ev, digits=2),
        rounded(stats.equity, digits=1, scale=100),
        *(rounded(stats.frequencies.get(action), digits=1, scale=100) for action in actions),
        *(rounded(stats.action_evs.get(action), digits=2) for action in actions),
    )
