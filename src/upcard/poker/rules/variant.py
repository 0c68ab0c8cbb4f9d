"""A poker variant as a game: a list of phases, with its stakes."""

import copy
import functools
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any, Self

from upcard.core.errors import InputError, SettingError, quoted, require_type, whole_number
from upcard.core.game import Game
from upcard.core.positions import SEED_BITS, read_position, replay
from upcard.core.seeds import Key
from upcard.poker.rules import rollouts
from upcard.poker.rules.codec import PokerCodec
from upcard.poker.rules.deals import NO_SECRETS, HandDeal, deal_format
from upcard.poker.rules.deck import Deck
from upcard.poker.rules.hand import HandState
from upcard.poker.rules.hand_rules import hand_rules
from upcard.poker.rules.narration import PokerNarrator
from upcard.poker.rules.payoffs import Payoff, Secrets
from upcard.poker.rules.phases import Betting, Phase
from upcard.poker.rules.records import HIDDEN_CARD, PILES
from upcard.poker.rules.stakes import (
    StackLike,
    Stakes,
    checked_ante,
    checked_blinds,
    checked_stacks,
)
from upcard.poker.rules.tables import read_phases
from upcard.poker.rules.twist_checks import checked_most, require_frozen, try_out
from upcard.poker.rules.view import View

# The stakes of MIT Pokerbots since 2023.
STACK = 400
SMALL_BLIND, BIG_BLIND = BLINDS = (1, 2)

CORRECTED_REACH = 2
"""How many times `max_payoff` a deal and its mirror pay at most, on average, less their luck.

It is measured with room to spare, and not proved. A match that exceeds it stops using the luck.
"""

_FOLD_COST_SAMPLES = 1_000_000
_MAX_SAMPLES = 10**9
_MAX_SERIES = 10**6


class Variant(Game):
    """One hand of a heads-up poker game that is a list of phases.

    Seat 0 posts the small blind. After the last phase, the best five of a player's hole cards and
    the board win, or all of them where there are fewer. The payoff is in chips.

    Args:
        phases: What happens, in order. Each is a `Phase`, or a dict as a variant's file has it.
        stack: The chips with which each player starts, from 1 to a billion, or one for each seat.
        blinds: The small and the big blind. They are 1 and 2 by default, or 0 if there is an ante.
        ante: What both players put into the pot before the blinds.
        fold_when_free: Whether a player may fold when there is nothing to call.
        deck: The cards. By default there are all 52.
        payoff: Another way to rank or to pay hands, such as a `Bounty`.
        as_in_engine: Whether to follow the official engines where a bot can throw a hand away: with
            `fold_when_free` a player who is all-in is still asked, and a failed discard is a fold.
            A match with a Pokerbots folder sets it.

    Raises:
        InputError: The phases cannot be played, or an amount is out of range.

    Example:
        >>> from upcard.poker import Betting, Dealing, Discard
        >>> pineapple = Variant(
        ...     [Dealing(3, "hands"), Betting(0), Discard(1), Dealing(5, "board"), Betting(1)]
        ... )
        >>> hand = pineapple.parse("AhKh2c/QsQd3d/2h7hTc3h9d r6 c d3d d2c x r10 c")
        >>> hand.payoff()
        16
    """

    unit = "chips a hand"
    families: tuple[str, ...] = ("poker",)
    knows_luck = True
    hint_bot = "nimoa"
    source_file: Path | None = None
    """The user's file that it came from. Its dialect is looked for beside that."""

    def __init__(
        self,
        phases: Sequence[Phase | Mapping[str, Any]],
        *,
        stack: StackLike = STACK,
        blinds: Sequence[int] | None = None,
        ante: int = 0,
        fold_when_free: bool = False,
        deck: Deck = Deck(),  # noqa: B008
        payoff: Payoff = Payoff(),  # noqa: B008
        as_in_engine: bool = False,
    ) -> None:
        require_type("deck", deck, Deck)
        require_type("payoff", payoff, Payoff)
        for name, value in ("fold_when_free", fold_when_free), ("as_in_engine", as_in_engine):
            if not isinstance(value, bool):
                raise SettingError(name, f"must be true or false, not {value!r}.")
        if blinds is None:
            blinds = (0, 0) if ante else BLINDS
        self.stakes = Stakes(checked_stacks(stack), checked_blinds(blinds), checked_ante(ante))
        self.stack, self.blinds, self.ante = self.stakes.stack, self.stakes.blinds, self.stakes.ante
        checked_phases, payoff = read_phases(phases), payoff.for_deck(deck)
        require_frozen(payoff)
        for phase in checked_phases:
            require_frozen(phase)
        self.rules = hand_rules(checked_phases, deck, payoff, fold_when_free, as_in_engine)
        self._deals = deal_format(self.rules)

        self.max_payoff = checked_most(payoff, self._most_put_in())
        self.max_corrected_payoff = CORRECTED_REACH * self.max_payoff
        self._has_secrets = self.rules.sample_secrets != NO_SECRETS
        if self._has_secrets:
            self.series_deals = whole_number("secrets_last", payoff.secrets_last(), 1, _MAX_SERIES)
            self.block_deals = math.ceil(Game.block_deals / self.series_deals) * self.series_deals
        if self.rules.has_bids and self.families == Variant.families:
            self.families = (*self.families, "bids")

    def for_engine(self) -> Self:
        """Return the same game with `as_in_engine` set."""
        game, rules = copy.copy(self), self.rules
        game.rules = hand_rules(rules.phases, rules.deck, rules.payoff, rules.fold_when_free, True)
        game._deals = deal_format(game.rules)
        return game

    def _most_put_in(self) -> int:
        """Return a bound on the chips that the loser of a hand has put in."""
        stacks, (_, big_blind), ante = self.stakes
        if self.rules.moves_chips:
            return max(stacks)
        rounds = [step.phase for step in self.rules.plan if isinstance(step.phase, Betting)]
        bets = sum((each.size or math.inf) * (each.max_bets or math.inf) for each in rounds)
        return max(int(min(*stacks, ante + big_blind + bets)), 1)

    @functools.cached_property
    def fold_cost(self) -> float:  # type: ignore[override]
        """What folding every hand costs a hand. Under another payoff, it is sampled to 0.01."""
        if not self.rules.overrides("settle"):
            return min(sum(self.blinds) / 2 + self.ante, *self.stakes.stacks)
        memories = bytearray(self.rules.new_hand), bytearray(self.rules.new_hand)
        return rollouts.mean_fold_cost(
            memories,
            self.rules.steps,
            self.rules.secret_pool,
            self.stakes,
            _FOLD_COST_SAMPLES,
        )

    def self_check(self) -> None:
        """Try out any phase or payoff of the user's own on a few hands."""
        try_out(self.rules, self.stakes, self.max_payoff)

    def deal(self, rng: Random) -> HandState:
        """Begin a hand whose cards, and any secrets, are drawn from `rng`."""
        seed = rng.getrandbits(SEED_BITS)
        secrets = self.rules.payoff.draw_secrets(rng) if self._has_secrets else NO_SECRETS
        deals = self._deals
        return HandState(deals, deals.shuffled(seed, 0, secrets), self.stakes)

    def deal_in_series(self, rng: Random, series: Random, number: int) -> HandState:
        """Begin a hand whose secrets are drawn from `series`, and follow the players round."""
        (first, second), hidden = self.rules.payoff.draw_secrets(series)
        secrets = Secrets((second, first) if number % 2 else (first, second), hidden)
        return self.begin(self._deals.shuffled(rng.getrandbits(SEED_BITS), 0, secrets))

    def deals(self) -> Iterator[tuple[HandState, float]]:
        """Yield a hand for every possible deal, with its probability."""
        return ((self.begin(deal), chance) for deal, chance in self._deals.all_deals())

    def begin(self, deal: HandDeal) -> HandState:
        """Begin a hand with a deal that is known to fit this variant."""
        return HandState(self._deals, deal, self.stakes)

    def parse(self, position: str) -> HandState:
        """Return the hand that a position describes.

        Args:
            position: Both hands as dealt, the board's cards from the deck and any spare cards,
                joined by slashes, and then the actions, as in "AhKh/QsQd/2h7hTc3s9d r6 c x".

        Raises:
            InputError: The position is malformed, or has an illegal action.
        """
        _, (written, *more) = read_position(position)
        if more:
            raise InputError(f"position {quoted(position)} has more than this game's one hand.")
        deal, sizes = self._deals.read(written.cards)
        state = self.begin(deal)
        for word in written.actions:
            replay(state, word, 0)
        if self.rules.has_loop:
            ends = (
                start + size for start, size in zip(self.rules.pile_starts, sizes, strict=False)
            )
            if any(end < needed for end, needed in zip(ends, state.reach()[:PILES], strict=True)):
                raise InputError(
                    f"the position's cards {quoted('/'.join(written.cards))} run out before the "
                    "game's loop ends. Give the board as far as the card that ends it."
                )
        return state

    def phase_at(self, step: int) -> Phase | None:
        """Return the phase of a `Stage` in a view's history, or None for the showdown."""
        return self.rules.plan[step].phase if step < len(self.rules.plan) else None

    def equity(self, view: View, samples: int, rng: Random) -> float:
        """Estimate a seat's share of the pot against a random hand, if nobody bets any more.

        The rollouts follow this variant's phases, and use all that the seat has seen.

        Args:
            view: The seat's view.
            samples: The number of rollouts. Each takes about a tenth of a microsecond.
            rng: Decides them.

        Raises:
            InputError: The view is not of this variant.
        """
        [equity] = self._equities(view, [HIDDEN_CARD], samples, rng)
        return equity

    def discard_equities(self, view: View, samples: int, rng: Random) -> dict[int, float]:
        """Return the `equity` after giving up each of `view.discards`, from the same rollouts."""
        return dict(
            zip(view.discards, self._equities(view, view.discards, samples, rng), strict=True)
        )

    def _equities(
        self, view: View, discards: Sequence[int], samples: int, rng: Random
    ) -> list[float]:
        samples = whole_number("samples", samples, 1, _MAX_SAMPLES)
        rules, stages = self.rules, view.history()
        if not stages or stages[-1].step > len(rules.plan):
            raise InputError("this view is not from a hand of this game.")
        theirs, dead = view.seen_cards()
        holes = (
            (bytes(theirs), bytes(view.hole)) if view.seat else (bytes(view.hole), bytes(theirs))
        )
        memory = rules.with_secrets(view.seat, view.secret)
        rollouts.arrange(memory, holes, bytes(view.board), bytes(dead), stages[-1].step)
        memories, key = (memory, bytearray(memory)), Key(rng.getrandbits(64))
        equities = []
        for card in discards:
            player = view.seat, view.their_cards - len(theirs), card
            wins, ties = rollouts.count_showdowns(
                memories, rules.steps, rules.secret_pool, player, samples, key
            )
            equities.append((wins + ties / 2) / samples)
        return equities

    def codec(self, **options: Any) -> PokerCodec:
        """Return the observations and discrete actions that the environments use.

        Args:
            **options: `bets` and `bids`, each a list of sizes as fractions of the pot.
        """
        return PokerCodec(self.rules, **options)

    def narrator(self) -> PokerNarrator:
        """Return the object that shows a hand to a person."""
        return PokerNarrator(self, self.rules, self.stakes, self.hint_bot)
