"""Dealing the imaginary hands of a seat, from the other seat's view or around the real deal."""

import functools
import itertools
import math
from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.poker.evaluation import kernels
from upcard.poker.evaluation.kernels import Hands
from upcard.poker.rules.deals import NO_SECRETS, HandDeal
from upcard.poker.rules.hand_rules import HandRules
from upcard.poker.rules.payoffs import Secrets
from upcard.poker.rules.records import HAND_WITHOUT_LOGS, offset_of
from upcard.poker.rules.variant import Variant
from upcard.poker.rules.view import View

MOST_COPIES = 200
"""The most hands that have the same first cards."""

_MORE_FOR_SPARE_CARDS = 3
_MORE_FOR_SHOWN_DISCARDS = 4
"""Only a few of the hands hold a card that is then discarded face up, so there must be more."""
_SECRETS_DRAWN = 64
_SECRETS = offset_of("secrets")
_RECORD = np.dtype((np.void, HAND_WITHOUT_LOGS.itemsize))


class ImaginaryDeals(NamedTuple):
    """Hands whose blinds are posted. A card that is not in them yet is drawn when it is needed.

    Attributes:
        seat: The examined seat.
        records: The hands, as records without fields.
        secrets: The secrets that they have,
        secret_numbers: and each hand's index among those.
        most: How many hands there may be once they are copied to try different private cards.
        listed_slots: The places in the deal whose cards are already chosen, as bits.
        real_deal: The deal of the last hand, if that is the real one.
    """

    seat: int
    records: Hands
    secrets: Sequence[Secrets]
    secret_numbers: NDArray[np.intp]
    most: int
    listed_slots: int = 0
    real_deal: HandDeal | None = None


def deals_for_view(
    game: Variant, view: View, count: int, rng: np.random.Generator
) -> ImaginaryDeals:
    """Return about `count` hands for the other seat, of which a view's seat knows no more.

    If there are no more ways than that to deal its first cards, it gets each of them equally.
    """
    rules, seat = game.rules, 1 - view.seat
    count *= _MORE_FOR_SHOWN_DISCARDS if _has_discards(rules) else 1
    size = rules.plan[0].needs.hole_cards
    own = {event.card for event in view.history()[0].events}
    others = tuple(card for card in rules.deck.cards if card not in own)
    secrets = _possible_secrets(rules, view, rng)
    if not size or math.comb(len(others), size) > count:
        return _without_cards(game, seat, secrets, count, rng)

    combos = np.array(others, np.uint8)[_combinations(len(others), size)]
    has_more_to_hide = len(secrets) > 1 or any(
        step.needs.asks == "card" or step.needs.hole_cards for step in rules.plan[1:]
    )
    if has_more_to_hide:
        combos = np.tile(combos, (min(count // len(combos), MOST_COPIES), 1))
    deals = _without_cards(game, seat, secrets, len(combos), rng)
    cards, first = deals.records.view(HAND_WITHOUT_LOGS)["cards"], rules.pile_starts[seat]
    cards[:, first : first + size] = rng.permuted(combos, axis=1)
    return deals._replace(most=count, listed_slots=(1 << size) - 1 << first)


def deals_around(
    game: Variant, deal: HandDeal, seat: int, count: int, rng: np.random.Generator
) -> ImaginaryDeals:
    """Return `count` hands for a seat, the last of which is the real one.

    The others are drawn just as it was. So to one who knows all of them, and what the observer
    sees, a hand's weight is exactly the probability that it is the real one, however few they are.
    """
    count *= _MORE_FOR_SHOWN_DISCARDS if _has_discards(game.rules) else 1
    deals = _without_cards(game, seat, [deal.secrets], count, rng)
    hands = deals.records.view(HAND_WITHOUT_LOGS)
    hands["cards"][-1, : len(deal.cards)] = list(deal.cards)
    hands["draws"][:, : len(deal.draws)] = list(deal.draws)
    return deals._replace(most=_MORE_FOR_SPARE_CARDS * count, real_deal=deal)


def _without_cards(
    game: Variant, seat: int, secrets: Sequence[Secrets], count: int, rng: np.random.Generator
) -> ImaginaryDeals:
    secret_numbers = np.zeros(count, np.intp)
    if len(secrets) > 1:
        secret_numbers = rng.integers(len(secrets), size=count)
    new_hands = np.frombuffer(b"".join(_new_hand(game, each) for each in secrets), _RECORD)
    return ImaginaryDeals(seat, new_hands[secret_numbers], secrets, secret_numbers, count)


def _new_hand(game: Variant, secrets: Secrets) -> bytes:
    """Return the record of a hand whose blinds are posted, and which has no cards yet."""
    memory = bytearray(game.rules.new_hand)
    kernels.post(memory, *game.stakes)
    if secrets != NO_SECRETS:
        numbers = game.rules.secret_numbers(secrets)
        memory[_SECRETS : _SECRETS + len(numbers)] = numbers
    return bytes(memory[: HAND_WITHOUT_LOGS.itemsize])


def _possible_secrets(rules: HandRules, view: View, rng: np.random.Generator) -> list[Secrets]:
    """Return some draws of the secrets, in each of which a view's seat has its own."""
    if rules.sample_secrets == NO_SECRETS:
        return [NO_SECRETS]
    generator, secrets = Random(int(rng.bit_generator.random_raw())), []
    for _ in range(_SECRETS_DRAWN):
        (first, second), hidden = rules.payoff.draw_secrets(generator)
        secrets.append(
            Secrets((first, view.secret) if view.seat else (view.secret, second), hidden)
        )
    return secrets


def _has_discards(rules: HandRules) -> bool:
    return any(step.needs.asks == "card" for step in rules.plan)


@functools.lru_cache(maxsize=8)
def _combinations(cards: int, size: int) -> NDArray[Any]:
    return np.array(list(itertools.combinations(range(cards), size)))
