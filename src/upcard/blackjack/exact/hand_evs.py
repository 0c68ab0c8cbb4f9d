"""Each hand's EV against an upcard if it stands, doubles or busts. No strategy changes these.

The EVs here are *weighted*: each is multiplied by the probability of being dealt the hand in one
given order. That probability is the same for every order, so the weighted EV of hitting is simply
the sum of the weighted EVs of the hands that one more card can make.

The hole card is treated as if it were drawn after the player's cards, which changes no
probability. A dealer's natural is then one more final total, and all that the peek does is to
refund the bets that a double or a split added.

The EVs come in *layers*. `UNSPLIT_LAYER` has the hands that were not split. Each pair has two more
layers, which cover all of its split hands together: one for the hands whose second card is not a
pair card, and one for those where it is. `splits` explains their weights.
"""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.blackjack.exact.dealer import (
    DEALER_OUTCOMES,
    dealer_probabilities,
    depletion,
    ordered_draw_probabilities,
)
from upcard.blackjack.exact.hands import CARD_KEYS, Floats, PlayerHands, all_hands, cards_of_keys
from upcard.blackjack.exact.splits import PAIR_CARD, SECOND_CARDS, split_weights
from upcard.blackjack.rules import Rules
from upcard.blackjack.totals import ACE, CARDS, NATURAL, SHOWDOWN, full_shoe, max_split_hands, soft
from upcard.jit.kernels import kernel, kernel_helper, u64

Indices = NDArray[np.intp]

NONE_SEEN = (0,) * CARDS
UNSPLIT_LAYER = 0
_PAYOFFS = np.ascontiguousarray(SHOWDOWN[:, DEALER_OUTCOMES], np.float64)


class UpcardAnalysis(NamedTuple):
    """Everything about one upcard that does not depend on the player's strategy.

    Attributes:
        frequency: The probability that a round shows this upcard.
        probability: [hand]: the probability of being dealt the hand in one given order.
        dealer_natural: [hand]: the probability of that and of a dealer's natural together.
        peek: Whether the dealer peeks.
        hit_split_aces: Whether a split ace may hit.
        charlie: The number of cards with which an unsplit hand wins, or `NO_CHARLIE`.
        surrender: [hand]: the weighted EV of surrendering.
        stand: [layer, hand]: the weighted EV of standing.
        double: [layer, hand]: the weighted EV of doubling.
        bust: [layer, hand]: the part of the weighted EV of hitting that comes from busting.
        layer_hands: The hands of each layer in turn, each after all that it can become.
        layer_starts: Where each layer begins in `layer_hands`, and where the last one ends.
    """

    frequency: float
    probability: Floats
    dealer_natural: Floats
    peek: bool
    hit_split_aces: bool
    charlie: int
    surrender: Floats
    stand: Floats
    double: Floats
    bust: Floats
    layer_hands: NDArray[np.uint16]
    layer_starts: Indices


class _LayerEvs(NamedTuple):
    """Arrays [layer, hand]: each hand's probability, and its weighted EVs."""

    probability: Floats
    stand: Floats
    double: Floats
    bust: Floats


class _CardRemovals(NamedTuple):
    """Every set of cards that some layer needs to take out of the shoe.

    Attributes:
        cards: [removal, card]: how many of the card are removed.
        unsplit: [hand]: the removal that is just the hand's cards.
        split_hands: For each pair, the hands that splitting it can make.
        split: For each pair, [k, split hand]: the removal that is the hand's cards, the other card
            of the pair, and k more pair cards.
        layer_hands, layer_starts: As in `UpcardAnalysis`.
    """

    cards: NDArray[np.int64]
    unsplit: Indices
    split_hands: list[Indices]
    split: list[Indices]
    layer_hands: NDArray[np.uint16]
    layer_starts: Indices


class _SplitShowdowns(NamedTuple):
    """What is needed to settle any split hand.

    Attributes:
        probability: [removal]: the probability of drawing its cards in one given order.
        peeked_natural: [removal]: the probability of that and of a natural that the peek finds.
        dealer: [removal, outcome]: the probability of each final total of the dealer.
        payoffs: [hand, outcome]: what the hand wins by standing.
    """

    probability: Floats
    peeked_natural: Floats
    dealer: Floats
    payoffs: Floats


@kernel_helper
def split_layer(pair: int, second_card: int) -> int:
    """Return the layer of a pair's split hands that have one of `SECOND_CARDS`."""
    return 1 + len(SECOND_CARDS) * pair + second_card


@functools.lru_cache(maxsize=3 * CARDS)
def analyse_upcard(rules: Rules, upcard: int, seen: tuple[int, ...] = NONE_SEEN) -> UpcardAnalysis:
    """Return the EVs against `upcard`. `seen` says how many of each card have left the shoe."""
    return analyse_shoe(rules, upcard, full_shoe(rules) - depletion(rules) * np.array(seen))


def analyse_shoe(rules: Rules, upcard: int, shoe: Floats) -> UpcardAnalysis:
    """Return the EVs against `upcard`, given how many of each card there are before the deal.

    The numbers need not be whole, so the shoe can be the mean of many.
    """
    hands = all_hands()
    frequency = float(shoe[upcard] / shoe.sum())
    shoe = shoe - depletion(rules) * (np.arange(CARDS) == upcard)

    limits = tuple(max_split_hands(rules).tolist())
    removals = _card_removals(limits, rules.hit_split_aces)
    probability = ordered_draw_probabilities(removals.cards, shoe, rules)
    dealer = dealer_probabilities(shoe, removals.cards, upcard, rules)
    natural = probability * dealer[:, DEALER_OUTCOMES.index(NATURAL)]
    peeked_natural = natural if rules.peek else np.zeros_like(natural)

    unsplit = removals.unsplit
    layers = _LayerEvs(*np.zeros((4, len(removals.layer_starts) - 1, len(unsplit))))
    stand = probability[unsplit] * (_PAYOFFS[hands.total] * dealer[unsplit]).sum(axis=1)
    stand[hands.total == NATURAL] *= rules.blackjack_pays
    layers.probability[UNSPLIT_LAYER], layers.stand[UNSPLIT_LAYER] = probability[unsplit], stand

    split_totals = np.where(hands.total == NATURAL, soft(21), hands.total)
    showdowns = _SplitShowdowns(probability, peeked_natural, dealer, _PAYOFFS[split_totals])
    for pair, split_hands in enumerate(removals.split_hands):
        weights = split_weights(limits[pair])
        _add_split_terms(showdowns, pair, split_hands, removals.split[pair], weights, layers)
    _add_doubles_and_busts(hands, removals.layer_hands, removals.layer_starts, layers)
    layers.double[UNSPLIT_LAYER] += peeked_natural[unsplit]

    # Half the bet is lost. After a late surrender, a dealer's natural takes the other half too.
    surrender = -(probability[unsplit] + (0 if rules.early_surrender else natural[unsplit])) / 2
    return UpcardAnalysis(
        frequency=frequency,
        probability=layers.probability[UNSPLIT_LAYER],
        dealer_natural=natural[unsplit],
        peek=rules.peek,
        hit_split_aces=rules.hit_split_aces,
        charlie=rules.charlie_size,
        surrender=surrender,
        stand=layers.stand,
        double=layers.double,
        bust=layers.bust,
        layer_hands=removals.layer_hands,
        layer_starts=removals.layer_starts,
    )


@kernel
def _add_doubles_and_busts(
    hands: PlayerHands, layer_hands: NDArray[np.uint16], layer_starts: Indices, layers: _LayerEvs
) -> None:
    """Work out the EVs of doubling and of busting from those of standing."""
    for layer in range(len(layer_starts) - 1):
        probability, stand = layers.probability[layer], layers.stand[layer]
        for hand in layer_hands[layer_starts[layer] : layer_starts[layer + 1]]:
            survives = stands = 0.0
            for card in range(CARDS):
                drawn = hands.after_draw[hand, card]
                if drawn < len(stand):
                    survives += probability[drawn]
                    stands += stand[drawn]
            bust = survives - probability[hand]
            layers.bust[layer, hand] = bust
            layers.double[layer, hand] = 2 * (stands + bust)


@kernel
def _add_split_terms(
    showdowns: _SplitShowdowns,
    pair: int,
    split_hands: Indices,
    removals: Indices,
    weights: Floats,
    layers: _LayerEvs,
) -> None:
    """Sum the terms of `split_weights` into the probabilities and stand EVs of a pair's layers.

    A natural that the peek finds is left out of both, since the pair is then never split.
    """
    for extra_pair_cards in range(len(removals)):
        for index in range(u64(len(split_hands))):
            hand, removal = u64(split_hands[index]), u64(removals[extra_pair_cards, index])
            payoff = 0.0
            for outcome in range(len(DEALER_OUTCOMES)):
                payoff += showdowns.payoffs[hand, outcome] * showdowns.dealer[removal, outcome]
            probability = showdowns.probability[removal]
            peeked_natural = showdowns.peeked_natural[removal]
            for second_card in range(len(SECOND_CARDS)):
                layer = u64(split_layer(pair, second_card))
                weight = weights[second_card, extra_pair_cards]
                layers.probability[layer, hand] += weight * (probability - peeked_natural)
                layers.stand[layer, hand] += weight * (probability * payoff + peeked_natural)


@functools.lru_cache(maxsize=4)
def _card_removals(limits: tuple[int, ...], hit_split_aces: bool) -> _CardRemovals:
    """List the removals, given the most hands that splitting each pair can make."""
    cards = all_hands().cards
    hand_keys = cards @ CARD_KEYS
    split_hands = []
    split_keys = []
    layers = [np.arange(len(cards))]
    if max(limits) > 1:
        for pair, max_hands in enumerate(limits):
            can_arise = cards[:, pair] > 0
            if pair == ACE and not hit_split_aces:
                can_arise &= all_hands().size == 2
            other_pair_cards = 1 + np.arange(split_weights(max_hands).shape[1])
            split_hands.append(np.flatnonzero(can_arise))
            split_keys.append(hand_keys[can_arise] + CARD_KEYS[pair] * other_pair_cards[:, None])
            for second_card in SECOND_CARDS:
                pair_cards_needed = 2 if second_card == PAIR_CARD else 1
                layers.append(np.flatnonzero(can_arise & (cards[:, pair] >= pair_cards_needed)))
    all_keys = np.concatenate([hand_keys, *split_keys], axis=None)
    keys, removal_of_key = np.unique(all_keys, return_inverse=True)
    ends = np.cumsum([each.size for each in (hand_keys, *split_keys)])
    unsplit, *split = np.split(removal_of_key, ends[:-1])
    return _CardRemovals(
        cards=cards_of_keys(keys),
        unsplit=unsplit,
        split_hands=split_hands,
        split=[flat.reshape(each.shape) for flat, each in zip(split, split_keys, strict=True)],
        layer_hands=np.concatenate(layers).astype(np.uint16),
        layer_starts=np.cumsum([0, *map(len, layers)]),
    )
