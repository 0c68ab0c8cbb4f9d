"""Poker by brute force, sharing nothing with the evaluator."""

import functools
import itertools
import math
from collections import Counter, defaultdict


def five_card_value(cards):
    """Return (category, ranks that break ties)."""
    counts = Counter(card // 4 for card in cards)
    ranks = sorted(counts, key=lambda rank: (counts[rank], rank), reverse=True)
    shape = sorted(counts.values(), reverse=True)
    flush = len({card % 4 for card in cards}) == 1
    if ranks == [12, 3, 2, 1, 0]:
        ranks = [3, 2, 1, 0, -1]
    straight = len(ranks) == 5 and ranks[0] - ranks[4] == 4
    if straight or flush:
        return (8 if straight and flush else 5 if flush else 4), tuple(ranks)
    shapes = {(4, 1): 7, (3, 2): 6, (3, 1, 1): 3, (2, 2, 1): 2, (2, 1, 1, 1): 1}
    return shapes.get(tuple(shape), 0), tuple(ranks)


@functools.cache
def _value(cards):
    return max(map(five_card_value, itertools.combinations(cards, 5)))


def value(cards):
    return _value(tuple(sorted(cards)))


def showdowns(ranges, board, dead):
    """Yield (hands, weight, each player's share) for ranges given as {cards: weight}."""
    for deal in itertools.product(*(hands.items() for hands in ranges)):
        hands = [hand for hand, _ in deal]
        out = [*board, *dead, *itertools.chain(*hands)]
        if len(set(out)) < len(out):
            continue
        weight = math.prod(weight for _, weight in deal)
        for coming in itertools.combinations(set(range(52)) - set(out), 5 - len(board)):
            values = [value((*hand, *board, *coming)) for hand in hands]
            best = max(values)
            yield hands, weight, [(each == best) / values.count(best) for each in values]


def equity(ranges, board, dead):
    """Return, for each player, its equity, win and tie, and the equity of each hand."""
    cases = list(showdowns(ranges, board, dead))
    total = sum(weight for _, weight, _ in cases)
    players = []
    for seat in range(len(ranges)):
        met, won = defaultdict(float), defaultdict(float)
        for hands, weight, shares in cases:
            met[hands[seat]] += weight
            won[hands[seat]] += weight * shares[seat]
        players.append(
            {
                "equity": sum(won.values()) / total,
                "win": sum(weight for _, weight, shares in cases if shares[seat] == 1) / total,
                "tie": sum(weight for _, weight, shares in cases if 0 < shares[seat] < 1) / total,
                "by_combo": {hand: won[hand] / met[hand] for hand in met},
            }
        )
    return players


def strength_table(hole, board, their_range, to_come):
    def standing(theirs, shared):
        mine, other = value((*hole, *shared)), value((*theirs, *shared))
        return 0 if mine > other else 1 if mine == other else 2

    table = [[0.0] * 3 for _ in range(3)]
    for theirs, weight in their_range.items():
        if set(theirs) & {*hole, *board}:
            continue
        for coming in itertools.combinations(set(range(52)) - {*hole, *board, *theirs}, to_come):
            table[standing(theirs, board)][standing(theirs, (*board, *coming))] += weight
    return table
