import itertools
import math
from collections import Counter

import numpy as np
import pytest

from upcard import poker
from upcard.core.seeds import stream_key
from upcard.jit.streams import uniforms
from upcard.poker.blueprint.action_abstraction import bid_in_band
from upcard.poker.blueprint.action_translation import translate_street
from upcard.poker.blueprint.betting_policy import own_node
from upcard.poker.blueprint.format_1 import history_abstraction
from upcard.poker.blueprint.format_1.card_abstraction import BoardFeatures, textures_of
from upcard.poker.blueprint.format_1.flat_layout import FlatAuctionLayout
from upcard.poker.blueprint.format_1.history_abstraction import BIDS, FLOP, RIVER, SPR_BUCKETS, TURN
from upcard.poker.blueprint.format_1.layout import Abstraction, AuctionLayout
from upcard.poker.blueprint.format_1.mccfr import AuctionIteration, run_iterations
from upcard.poker.blueprint.format_1.percentiles import NO_NEXT_CARD, percentile_table
from upcard.poker.blueprint.format_1.policy import action_probabilities, card_buckets
from upcard.poker.blueprint.format_1.regret_tables import AuctionTables
from upcard.poker.blueprint.format_1.replay import replay_stages
from upcard.poker.blueprint.format_1.strategy import AuctionBlueprint
from upcard.poker.blueprint.format_1.training import BlueprintSettings
from upcard.poker.blueprint.format_1.training_deals import deals_on_one_board, find_centroids
from upcard.poker.range_policy import own_hand
from upcard.poker.rules.deals import HandDeal

SMALL = Abstraction(((1, 3), (1,)), ((0.5, 1.5), (1,)), (3, 3, 3, 3))
CARDS = "AhKh/QsQd/2h7hTc3s9d/4c5c"


@pytest.fixture(scope="module")
def centroids():
    return find_centroids(SMALL.clusters, 1)


def view_at(position):
    state = poker.Auction().parse(position)
    return state.view(state.seat or 0)


def all_strengths(board, size):
    hands = np.array(list(itertools.combinations(set(range(52)) - set(board), size)))
    return poker.evaluate(np.c_[hands, np.tile(board, (len(hands), 1))])


def pure_weights(layout, seed):
    """One action for each infoset, mostly one that lets the hand go on."""
    rng, weights = np.random.default_rng(seed), np.zeros(layout.size, np.uint8)
    for key in layout.block_keys():
        block = layout.block(weights, *key)
        for start, end in itertools.pairwise(
            [*layout.tree(*key[:2]).offsets_of(key[2]), block.shape[-1]]
        ):
            odds = np.r_[1, np.full(end - start - 2, 8), 1]
            chosen = rng.choice(end - start, (*block.shape[:-1], 1), p=odds / odds.sum())
            np.put_along_axis(block, start + chosen, 1, axis=-1)
    return weights


def play_out(blueprint, cards, within, forced=None):
    """Seat 0's payoff when both play a pure blueprint, through the code that a bot uses."""
    state, bids = poker.Auction().begin(HandDeal(tuple(cards))), {}
    while state.seat is not None:
        view = state.view(state.seat)
        if not view.is_bidding:
            [action] = action_probabilities(blueprint, view, own_hand(view)).of_only_hand()
            state.apply(forced if forced and not view.moves else action)
            continue
        public = replay_stages(view)[-1].state
        bands = blueprint.strategy(public, own_node(blueprint.tree(public), view))
        [bucket] = card_buckets(blueprint, BIDS, view.board, own_hand(view), view.their_cards)
        band = bands[:, bucket].argmax()
        bids[view.seat] = bid_in_band(band, within[view.seat], view.pot, view.stack)
        if view.seat == 0 and bids[1] > bids[0]:
            line = [move.action for move in state.moves] + [poker.bid(bids[1])]
            state = poker.Auction().begin(HandDeal((*cards[:9], cards[10], cards[9])))
            for action in line:
                state.apply(action)
        state.apply(poker.bid(bids[view.seat]))
    return state


@pytest.mark.parametrize("size", [2, 3])
@pytest.mark.parametrize(
    "text", ["2c7dKh", "5h6h7h", "AsAdAc", "Th9h3s2s", "2d5d9dJd", "2s3s4s5s7s"]
)
def test_the_percentile_table_counts_every_hand(text, size):
    board = poker.parse_cards(text)
    table = percentile_table(board, size)
    free = [card for card in range(52) if card not in board][::7] if len(board) < 5 else []
    for row in [NO_NEXT_CARD, *free]:
        counts = np.bincount(all_strengths(board if row == NO_NEXT_CARD else [*board, row], size))
        expected = 2 * counts.cumsum() - counts
        assert table[row, 1 : len(counts)].tolist() == expected[1:].tolist()
        assert table[row, 0] == 2 * counts.sum()


def test_features_are_the_moments_of_the_percentile_after_the_next_card():
    board, hand = poker.parse_cards("Th9h3s2s"), poker.parse_cards("AhJh")

    def percentile(cards):
        others, own = all_strengths(cards, 3), poker.evaluate([*hand, *cards])
        return ((others < own).mean() + (others <= own).mean()) / 2

    later = np.array([percentile([*board, c]) for c in set(range(52)) - {*board, *hand}])
    expected = [*((later**power).mean() for power in (1, 3, 9, 27)), percentile(board) ** 3 / 2]
    assert BoardFeatures(board, 3).features(np.array([hand]))[0] == pytest.approx(
        expected, rel=1e-5
    )


def test_a_draw_is_told_from_a_made_hand_of_like_equity():
    hands = np.array([poker.parse_cards(hand) for hand in ("5h4h", "3c4d")])
    draw, pair = BoardFeatures(poker.parse_cards("Th9h3s2s"), 2).features(hands)
    assert draw[2] > 3 * pair[2]
    assert draw[4] < pair[4] / 10


@pytest.mark.parametrize(
    ("board", "texture"),
    [("2c7dKh", 0), ("2c2dKh", 1), ("2c7cKh", 2), ("2c7cKh9h", 0), ("2c7cKc2h9h", 3)],
)
def test_a_texture_is_a_pair_and_a_flush(board, texture):
    assert textures_of(poker.parse_cards(board)) == texture


def test_training_deals_are_whole_and_even(centroids):
    cards = np.concatenate(
        [deals_on_one_board(stream_key(n), centroids)["cards"] for n in range(150)]
    )
    assert all(len(set(row)) == 11 for row in cards[::37].tolist())
    for slot in (0, 3, 8, 9, 10):
        assert np.bincount(cards[:, slot]) == pytest.approx(len(cards) / 52, rel=0.25)


def test_the_trainer_plays_each_deal_as_a_bot_would(centroids):
    layout = AuctionLayout(SMALL)
    blueprint = AuctionBlueprint(layout, centroids, pure_weights(layout, 1), None, "")
    tables = AuctionTables.from_layout(layout)._replace(
        regrets=blueprint.weights.astype(np.float32)
    )
    flat_layout, ends = FlatAuctionLayout.from_layout(layout), Counter()
    for board in range(12):
        deals = deals_on_one_board(stream_key(board), centroids)
        for number in range(0, len(deals), 13):
            key, deal = stream_key(board, number), deals[number : number + 1]
            state = play_out(blueprint, deal["cards"][0].tolist(), uniforms(key, 2))
            assert (
                run_iterations(flat_layout, tables, AuctionIteration(0.0, 1.0, 0.0, 0.0), deal, key)
                == state.payoff()
            )
            last = replay_stages(state.view(0))[-1].state
            ends[last.stage, last.card_state] += 1
    assert all(ends[stage, holder] for stage in (FLOP, TURN, RIVER) for holder in (0, 1))
    assert sum(ends[stage, 2] for stage in (FLOP, TURN, RIVER))


def test_a_regret_is_what_an_action_would_have_gained(centroids):
    layout = AuctionLayout(SMALL)
    blueprint = AuctionBlueprint(layout, centroids, pure_weights(layout, 2), None, "")
    deals, flat_layout = (
        deals_on_one_board(stream_key(3), centroids),
        FlatAuctionLayout.from_layout(layout),
    )
    for number in range(12):
        key, deal = stream_key(number), deals[number : number + 1]
        tables = AuctionTables.from_layout(layout)._replace(
            regrets=1e4 * blueprint.weights.astype(np.float32)
        )
        # So small a weight leaves the strategies all but pure.
        run_iterations(flat_layout, tables, AuctionIteration(2.0**-30, 1.0, 0.0, 0.0), deal, key)
        cards, within = deal["cards"][0].tolist(), uniforms(key, 2)
        usual = play_out(blueprint, cards, within).payoff()
        regrets = layout.block(tables.regrets, 0, 0, 0)[0, 0, deal["buckets"][0, 0, 0, 0]]
        for index, action in ((0, poker.FOLD), (4, poker.raise_to(400))):
            if regrets[index] < 1:
                gain = play_out(blueprint, cards, within, action).payoff() - usual
                assert regrets[index] * 2.0**30 == pytest.approx(gain, abs=1e-3)


def test_a_bot_finds_the_same_buckets_for_many_hands_at_once(centroids):
    blueprint = AuctionBlueprint(AuctionLayout(SMALL), centroids, None, None, "")
    deals = deals_on_one_board(stream_key(4), centroids)
    board, hands = deals["cards"][0, 4:8].tolist(), deals["cards"][:, [2, 3, 10]]
    assert (card_buckets(blueprint, TURN, board, hands, 2) == deals["buckets"][:, TURN, 1, 1]).all()


def test_every_history_bucket_can_be_reached():
    buckets = {0}
    for stage in range(RIVER):
        bets = [(-1, 1.0), *itertools.product((0, 1), (1.1, 1.5, 2.3, 3, 9))]
        buckets = {
            history_abstraction.next_history_bucket(stage, s, *bet) for s in buckets for bet in bets
        }
        assert buckets == set(range(history_abstraction.HISTORY_BUCKETS[stage + 1]))


def test_a_typical_spr_lies_in_its_own_bucket():
    buckets = [
        history_abstraction.spr_bucket_of(history_abstraction.typical_spr(d) * 100, 100)
        for d in range(SPR_BUCKETS)
    ]
    assert buckets == list(range(SPR_BUCKETS))


@pytest.mark.parametrize(
    ("bet", "expected"),
    [
        (50, {0.5: 1}),
        # Ganzfried and Sandholm: (B - x)(1 + A) / ((B - A)(1 + x)) goes to the smaller size.
        (75, {0.5: 0.25 * 1.5 / (0.5 * 1.75), 1: 1 - 0.25 * 1.5 / (0.5 * 1.75)}),
        (10, {0: 0.15 / (0.25 * 1.1), 0.25: 1 - 0.15 / (0.25 * 1.1)}),
    ],
)
def test_a_bet_between_two_sizes_is_translated_to_both(bet, expected):
    street = replay_stages(view_at(f"{CARDS} r10 c b80 b81 r{bet}"))[-1]
    tree = AuctionLayout(BlueprintSettings().abstraction()).tree(
        street.state.stage, street.state.spr_bucket
    )
    lines = translate_street(street, tree, 0)
    found = {
        tree.nodes[node].actions[index].pot_fraction: line.probability
        for line in lines
        for node, index in line.steps
    }
    assert found == pytest.approx(expected)
    assert math.fsum(found.values()) == pytest.approx(1)
