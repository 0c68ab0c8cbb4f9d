"""What a steady bidder wins from a bot in a second-price auction for a card.

The winner pays the loser's bid. So an opponent takes the card cheaply from a bot that bids too
little, and bids just under a bot that bids too much. Both are priced as if the hand were then
checked down, and compared with an auction in which both players get the card for nothing.
"""

import copy
from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.poker.leaks.evidence import SampleSums
from upcard.poker.leaks.turns import Turn, position_before
from upcard.poker.rules.actions import bid
from upcard.poker.rules.variant import Variant

WORTH_WITH_BETTING = 2.0
"""A card wins later bets too. A leak must remain if the card's edge is so many times as large."""
_SAMPLES = 100
_QUANTILES = (0.02, 0.1, 0.25, 0.5, 0.75, 0.9)

Column = NDArray[np.float64]


class CardEquities(NamedTuple):
    """A bidder's equity against a random hand if it wins the card, ties for it, or loses it."""

    winning: float
    tying: float
    losing: float


class Auctions(NamedTuple):
    """A column for each fact of a bot's auctions. The equities are those of `CardEquities`."""

    bids: Column
    pots: Column
    their_stacks: Column
    winning: Column
    tying: Column
    losing: Column

    def half(self, start: int) -> "Auctions":
        """Return every second auction."""
        return Auctions(*(column[start::2] for column in self))

    def losses_to(self, their_bids: Column, worth: float = 1.0) -> Column:
        """Return what the bot loses in each auction, if the card's edge counts `worth` times."""
        theirs = np.clip(their_bids, 0, self.their_stacks)
        price = np.minimum(self.bids, theirs)
        winning = self.tying + worth * (self.winning - self.tying)
        losing = self.tying + worth * (self.losing - self.tying)
        values = np.select(
            [self.bids > theirs, self.bids < theirs],
            [winning * (self.pots + price) - price, losing * (self.pots + price)],
            self.tying * (self.pots + 2 * price) - price,
        )
        return self.tying * self.pots - values


class CounterBid(NamedTuple):
    """A steady bid, with what the bot loses to it in auctions that did not help to choose it.

    Attributes:
        name: Such as "just under 1 pot".
        losses: The bot's loss in each auction, if the hand is checked down.
        losses_with_betting: The same if the card is worth `WORTH_WITH_BETTING` times as much.
    """

    name: str
    losses: SampleSums
    losses_with_betting: SampleSums


def card_equities(
    game: Variant, position: str, own: Turn, first: Turn, rng: Random
) -> CardEquities:
    """Return a bidder's equity after each outcome of an auction, with the cards of the deal.

    Args:
        game: The variant.
        position: The whole hand.
        own: The bidder's turn.
        first: The turn of whichever seat bid first.
        rng: Decides the rollouts.
    """
    before, equities = game.parse(position_before(position, first.number)), []
    for own_bid, their_bid in (1, 0), (0, 0), (0, 1):
        state = copy.copy(before)
        for _ in range(2):
            state.apply(bid(own_bid if state.seat == own.seat else their_bid))
        equities.append(game.equity(state.view(own.seat), _SAMPLES, rng))
    return CardEquities(*equities)


def best_counter_bid(auctions: Auctions) -> CounterBid:
    """Choose the best steady bid on half of two or more auctions, and value it on the others."""
    choosing, valuing = auctions.half(0), auctions.half(1)
    rules = dict(_steady_bids(choosing))
    name = max(rules, key=lambda each: choosing.losses_to(rules[each](choosing)).mean())
    their_bids = rules[name](valuing)
    return CounterBid(
        name,
        SampleSums.from_values(valuing.losses_to(their_bids)),
        SampleSums.from_values(valuing.losses_to(their_bids, WORTH_WITH_BETTING)),
    )


def pots_text(pots: float) -> str:
    """Return a multiple of the pot in words."""
    return "1 pot" if pots == 1 else f"{pots:g} pots"


def chips_text(chips: float) -> str:
    """Return a number of chips in words."""
    return "1 chip" if chips == 1 else f"{chips:,.0f} chips"


def _steady_bids(auctions: Auctions) -> Iterator[tuple[str, Callable[[Auctions], Column]]]:
    """Yield bids that lie just under and just over the bot's own, in pots and in chips."""

    def rule(pots: float, chips: float) -> Callable[[Auctions], Column]:
        return lambda each: np.round(pots * each.pots) + chips

    yield "just under its stack", lambda each: each.their_stacks - 1
    for chips in np.quantile(auctions.bids, _QUANTILES, method="lower"):
        for near in max(chips - 1, 0), chips + 1:
            yield chips_text(near), rule(0, near)
    in_pots = np.quantile(auctions.bids / auctions.pots, _QUANTILES, method="lower").round(2)
    for pots in in_pots[in_pots > 0]:
        yield f"just under {pots_text(pots)}", rule(pots, -1)
        yield f"just over {pots_text(pots)}", rule(pots, 1)
