"""The three poker games."""

from collections.abc import Sequence
from random import Random
from typing import Any

from upcard.core.errors import InputError, quoted, whole_number
from upcard.core.game import Game
from upcard.core.positions import SEED_BITS, read_position, replay
from upcard.poker.rules.codec import PokerCodec
from upcard.poker.rules.freezeout import FreezeoutState
from upcard.poker.rules.hand import HandState, deal_cards, read_cards
from upcard.poker.rules.narration import AuctionNarrator, FreezeoutNarrator, PokerNarrator
from upcard.poker.rules.phh import hand_history

STACK, BLINDS = 400, (1, 2)
"""Those of MIT Pokerbots 2024."""

_MOST_CHIPS = 10**9


class Holdem(Game):
    """One hand of heads-up no-limit hold'em."""

    unit = "chips a hand"
    families: tuple[str, ...] = ("poker",)
    has_auction = False
    knows_luck = True

    def __init__(
        self, stack: int = STACK, small_blind: int = BLINDS[0], big_blind: int = BLINDS[1]
    ) -> None:
        self.max_payoff = self.stack = whole_number("stack", stack, 1, _MOST_CHIPS)
        small_blind = whole_number("small_blind", small_blind, 1, _MOST_CHIPS)
        self.blinds = small_blind, whole_number("big_blind", big_blind, small_blind, _MOST_CHIPS)
        self.fold_cost = sum(self.blinds) / 2

    def deal(self, rng: Random) -> HandState:
        """Begin a hand."""
        cards = deal_cards(rng.getrandbits(SEED_BITS), 0, has_auction=self.has_auction)
        return HandState(cards, (self.stack, self.stack), self.blinds)

    def parse(self, position: str) -> HandState:
        """Return the state that a position describes."""
        _, (deal, *more) = read_position(position)
        if more:
            raise InputError(f"position {quoted(position)} has more than this game's one hand.")
        cards = read_cards(deal.cards, has_auction=self.has_auction)
        state = HandState(cards, (self.stack, self.stack), self.blinds)
        for word in deal.actions:
            replay(state, word, 0)
        return state

    def codec(self, **options: Any) -> PokerCodec:
        """Return the codec for the sizes `bets` and `bids`."""
        return PokerCodec(self.has_auction, **options)

    def narrator(self) -> PokerNarrator:
        """Return how a hand is shown to a person."""
        return AuctionNarrator(self) if self.has_auction else PokerNarrator(self)

    def export(self, position: str, names: Sequence[str]) -> list[str]:
        """Return a finished hand as a PHH hand history. That format has no auction."""
        if self.has_auction:
            return super().export(position, names)
        return [hand_history(self.parse(position), names)]


class Auction(Holdem):
    """Hold'em with a sealed auction for a third hole card (MIT Pokerbots 2024)."""

    families = ("poker", "auction")
    has_auction = True


class Freezeout(Game):
    """Hold'em with rising blinds, until one player has no chips. A win is worth 1."""

    max_payoff = 1
    unit = "a game (+1 a win, -1 a loss)"
    families: tuple[str, ...] = ("poker",)
    knows_luck = True
    block_deals = 2
    default_n = 400

    def __init__(self, stack: int = 1000) -> None:
        self.stack = whole_number("stack", stack, 1, _MOST_CHIPS)

    def deal(self, rng: Random) -> FreezeoutState:
        """Begin a game."""
        return FreezeoutState(rng.getrandbits(SEED_BITS), self.stack, [])

    def parse(self, position: str) -> FreezeoutState:
        """Return the state that a position describes."""
        seed, deals = read_position(position)
        cards = [read_cards(deal.cards, has_auction=False) for deal in deals]
        state = FreezeoutState(seed, self.stack, cards)
        for number, deal in enumerate(deals):
            if number >= len(state.hands):
                raise InputError(f"the position's deal {number + 1} does not follow a hand's end.")
            for word in deal.actions:
                if state.hands[number].seat is None:
                    raise InputError(
                        f"the position's deal {number + 1} is over before {quoted(word)}."
                    )
                replay(state, word, number)
        return state

    def codec(self, **options: Any) -> PokerCodec:
        """Return the codec for the sizes `bets`."""
        return PokerCodec(False, **options)

    def narrator(self) -> FreezeoutNarrator:
        """Return how a game is shown to a person."""
        return FreezeoutNarrator(self)

    def export(self, position: str, names: Sequence[str]) -> list[str]:
        """Return each hand of a finished game as a PHH hand history."""
        hands = self.parse(position).hands
        return [hand_history(hand, names[:: (-1) ** number]) for number, hand in enumerate(hands)]
