"""Scoring many charts on the same rounds, for little more than the cost of scoring one.

Playing every candidate on the same random draws is known as common random numbers. The command
line calls it "shared deals". It takes most of the luck out of a comparison, and here it also lets
each round be dealt only once:

1. Start from what every round pays if the player stands at once.
2. Each further card changes that payoff by a known amount, for exactly those charts that hit on
   every total on the way to it. So the rounds are sorted into a trie of the cards drawn, and each
   node adds up the gain of its last hit.
3. A chart's payoff is the payoff of standing, plus the gains of the nodes that it reaches, plus
   those of its doubles, splits and surrenders.

Nothing is approximated: the result equals playing the rounds one by one.

This is the one place that does not step `round.play_action`. That function follows one action,
whereas the speed here comes from following every action of a round in a single pass over its
cards. The deal, the peek, resplitting, split aces and all payoffs still come from `round` and
`dealing`. The tests hold its results exactly equal to the simulator's.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.blackjack.policy import (
    DOUBLE,
    FIRST,
    HIT,
    LATER,
    PAIR,
    SPLIT,
    SPLIT_HAND,
    STAND,
    SURRENDER,
    Policy,
)
from upcard.blackjack.rules import MAX_HANDS, NO_CHARLIE, Rules
from upcard.blackjack.simulation.dealing import (
    Table,
    burn_until_bust,
    deal_split_hands,
    draw,
    new_table,
)
from upcard.blackjack.simulation.round import (
    DOUBLED_BET,
    ONE_BET,
    charlie_payoff,
    is_decided_by_natural,
    showdown_payoff,
    split_hands_may_act,
    start_round,
    surrender_payoff,
)
from upcard.blackjack.totals import ACE, AFTER_DRAW, BUST, CARDS, LIVE_TOTALS, NATURAL
from upcard.core.seeds import Key
from upcard.jit.kernels import i64, kernel, kernel_helper, u64

# A *context* is an upcard together with how the two-card hand came about: dealt without a pair,
# dealt as a pair, or split from a given card. The trie has a *root* for each row of each context.
_NO_PAIR, _DEALT_PAIR, _SPLIT_FROM_CARD = range(3)

# A set of decisions in one context is a mask. It has a bit for each row of the first decision, and
# above those a bit for each total of a later decision.
_FIRST_BITS = slice(0, LIVE_TOTALS)
_LATER_BITS = slice(LIVE_TOTALS, 2 * LIVE_TOTALS)
_MASK_BITS = 64

_NODE = np.dtype(
    [
        ("hits", np.uint64),  # The mask of the decisions at which a chart must hit to earn `gain`.
        ("gain", np.int32),  # In half bets.
        ("context", np.uint8),
        ("children", np.uint32, CARDS),  # By the card drawn; 0 until some round goes that way.
    ],
    align=True,
)
_MAX_CARDS_IN_A_HAND = 21
_MAX_NEW_NODES_A_ROUND = _MAX_CARDS_IN_A_HAND * (1 + MAX_HANDS)
_SPARE_NODES = 1 << 15
_MAX_ROUNDS_IN_A_TRIE = 1 << 24  # So that a gain fits in 32 bits.


class PackedPolicies(NamedTuple):
    """The policies of many charts, with the charts on the last axis, where SIMD can use them.

    Attributes:
        non_hits: [context, chart]: the mask of the decisions at which the chart does not hit.
        first_actions: [root, chart]: what the chart does with the two cards.
    """

    non_hits: NDArray[np.uint64]
    first_actions: Policy

    @classmethod
    def from_policies(cls, policies: Policy, rules: Rules) -> "PackedPolicies":
        """Pack policies that are given as [chart, upcard, turn, total]."""
        by_origin = [policies[:, :, FIRST]]
        if rules.split_hands > 1:
            pairs = policies[:, :, PAIR]
            by_origin.append(pairs)
            for card in range(CARDS if rules.hit_split_aces else ACE):
                turn = LATER if card == ACE else SPLIT_HAND
                # A chart that does not split "stands" on the split hands, and so gains nothing.
                splits = pairs[..., [card]] == SPLIT
                by_origin.append(np.where(splits, policies[:, :, turn], STAND))
        first_actions = np.stack(by_origin, axis=1)

        bits = np.zeros((*first_actions.shape[:-1], _MASK_BITS), np.bool_)
        bits[..., _FIRST_BITS] = first_actions != HIT
        bits[..., _LATER_BITS] = policies[:, None, :, LATER] != HIT
        non_hits = np.packbits(bits, axis=-1, bitorder="little").view("<u8")
        charts = len(policies)
        return cls(
            non_hits.reshape(charts, -1).T.copy(), first_actions.reshape(charts, -1).T.copy()
        )


class _HitTrie(NamedTuple):
    """Rounds, sorted by the cards that the player would draw.

    Attributes:
        nodes: The roots, and then the other nodes in the order that they were needed.
        action_gains: [root, action]: the half bets that a double, a split or a surrender gains
            over standing.
    """

    nodes: NDArray[np.void]
    action_gains: NDArray[np.int64]


def play_shared_rounds(
    rules: Rules, policies: PackedPolicies, key: Key, rounds: range
) -> tuple[NDArray[np.int64], int]:
    """Play the rounds of `key` that have these numbers with every chart.

    Return each chart's total payoff in half bets without winning naturals, and how many those were.
    """
    tables = new_table(rules, key)
    root_count, chart_count = policies.first_actions.shape
    payoffs = np.zeros(chart_count, np.int64)
    naturals = 0
    number = rounds.start
    while number < rounds.stop:
        trie = _HitTrie(
            nodes=np.zeros(root_count + _SPARE_NODES, _NODE),
            action_gains=np.zeros((root_count, SURRENDER + 1), np.int64),
        )
        stop = min(rounds.stop, number + _MAX_ROUNDS_IN_A_TRIE)
        number, node_count, stand_payoff, new_naturals = _insert_rounds(tables, number, stop, trie)
        payoffs += stand_payoff
        _add_gains(trie, node_count, policies, payoffs)
        naturals += new_naturals
    return payoffs, naturals


@kernel_helper
def _root(origin: int, upcard: int, row: int) -> int:
    context = origin * CARDS + i64(upcard)
    return context * LIVE_TOTALS + i64(row)


@kernel_helper
def _insert_draws(
    table: Table, trie: _HitTrie, node_count: int, root: int, total: int, dealer: int, charlie: int
) -> int:
    """Hit a hand until it is bust, recording what each card gains. Return the new node count.

    The hand wins once it has `charlie` cards.
    """
    node = trie.nodes[u64(root)]
    before = showdown_payoff(total, dealer, ONE_BET)
    card = draw(table)
    total = AFTER_DRAW[u64(total), card]
    trie.action_gains[u64(root), DOUBLE] += showdown_payoff(total, dealer, DOUBLED_BET) - before
    size = 3
    while True:
        if size == charlie and total != BUST:
            node.gain += charlie_payoff(dealer) - before
            burn_until_bust(table, total)
            return node_count
        after = showdown_payoff(total, dealer, ONE_BET)
        node.gain += after - before
        if total == BUST:
            return node_count
        if node.children[card] == 0:
            node.children[card] = node_count
            child = trie.nodes[node_count]
            child.context = node.context
            child.hits = node.hits | u64(1) << u64(LIVE_TOTALS + total)
            node_count += 1
        node = trie.nodes[node.children[card]]
        before = after
        size += 1
        card = draw(table)
        total = AFTER_DRAW[u64(total), card]


@kernel_helper
def _insert_split(
    table: Table, trie: _HitTrie, node_count: int, upcard: int, dealer: int
) -> tuple[int, int]:
    """Record the split hands. Return the new node count, and their payoff if they all stand."""
    stand_payoff = 0
    for position in range(deal_split_hands(table)):
        total = i64(table.split_totals[position])
        stand_payoff += showdown_payoff(total, dealer, ONE_BET)
        if split_hands_may_act(table):
            root = _root(_SPLIT_FROM_CARD + table.first_card, upcard, total)
            node_count = _insert_draws(
                table, trie, node_count, root, total, dealer, i64(NO_CHARLIE)
            )
    return node_count, stand_payoff


@kernel
def _insert_rounds(
    tables: NDArray[np.void], number: int, stop: int, trie: _HitTrie
) -> tuple[int, int, int, int]:
    """Sort the rounds from `number` on into an empty trie, until `stop` or until it is full.

    Return the number of the next round, the node count, the payoff of always standing, and the
    count of winning naturals.
    """
    table = tables[0]
    node_count = len(trie.action_gains)
    for root in range(node_count):
        trie.nodes[root].context = root // LIVE_TOTALS
        trie.nodes[root].hits = 1 << root % LIVE_TOTALS

    stand_payoff = 0
    naturals = 0
    while number < stop and node_count + _MAX_NEW_NODES_A_ROUND <= len(trie.nodes):
        state = start_round(table, number)
        number += 1
        total, turn, _, _ = state.hand
        dealer = state.dealer
        stand = showdown_payoff(total, dealer, ONE_BET)
        if total == NATURAL:
            naturals += stand > 0
            continue
        stand_payoff += stand

        may_split = table.max_split_hands[table.first_card] > 1 and turn == PAIR
        if may_split:
            root = _root(_DEALT_PAIR, state.upcard, table.first_card)
        else:
            root = _root(_NO_PAIR, state.upcard, total)
        surrender = surrender_payoff(table.early_surrender, dealer)
        trie.action_gains[u64(root), SURRENDER] += surrender - stand
        if is_decided_by_natural(table, state):
            continue
        # The cards drawn here are the ones that the simulator burns before it splits.
        node_count = _insert_draws(table, trie, node_count, root, total, dealer, i64(table.charlie))
        if may_split:
            node_count, split_stand = _insert_split(table, trie, node_count, state.upcard, dealer)
            trie.action_gains[u64(root), SPLIT] += split_stand - stand
    return number, node_count, stand_payoff, naturals


@kernel
def _add_gains(
    trie: _HitTrie, node_count: int, policies: PackedPolicies, payoffs: NDArray[np.int64]
) -> None:
    """Add to each chart's payoff what its actions gain. The inner loops are over charts: SIMD."""
    for root in range(len(trie.action_gains)):
        first_actions = policies.first_actions[root]
        for action in (DOUBLE, SPLIT, SURRENDER):
            gain = trie.action_gains[root, action]
            if gain != 0:
                for chart in range(len(payoffs)):
                    payoffs[chart] += gain if first_actions[chart] == action else 0
    for index in range(node_count):
        node = trie.nodes[index]
        gain = i64(node.gain)
        if gain != 0:
            hits = node.hits
            non_hits = policies.non_hits[node.context]
            for chart in range(len(payoffs)):
                payoffs[chart] += 0 if hits & non_hits[chart] else gain
