"""All the chance of one hand: drawing it from a seed, and its text at the start of a position.

The text is groups joined by slashes: seat 0's cards as dealt, seat 1's, the board's cards from the
deck, and any spare cards. Named groups follow if the variant has them:

| Group | Meaning |
|---|---|
| `draws=0010` | The outcome of each random draw, such as 1 for a swapped card. 0 if left out |
| `secret=T,9` | Each seat's own secret, such as its bounty rank |
| `hidden=5A2...` | The secret that nobody is told |
"""

import functools
import itertools
import math
import operator
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.core.cards import CARD_NAMES, format_cards, parse_cards
from upcard.core.errors import InputError, quoted, warn_about_input
from upcard.jit.kernels import entry_point, short_kernel, u64
from upcard.jit.streams import draw_cards, open_stream
from upcard.poker.rules.hand_rules import HandRules, thresholds_of
from upcard.poker.rules.payoffs import Secrets
from upcard.poker.rules.phases import Swap
from upcard.poker.rules.records import BOARD_PILE, MAX_OUTCOMES, PILES, SPARE_PILE
from upcard.poker.rules.rollouts import draw_outcome

NO_SECRETS = Secrets()
_DIGITS = "0123456789abcdef"
_EXAMPLE_CARDS = parse_cards("AhKh QsQd 2h7hTc3s9d 4c5c")


class HandDeal(NamedTuple):
    """What chance has in store for a hand.

    Attributes:
        cards: The four piles, one after the other.
        draws: The outcome of each random draw.
        secrets: The payoff's secrets, with `own` by seat.
    """

    cards: Sequence[int]
    draws: Sequence[int] = b""
    secrets: Secrets = NO_SECRETS


@short_kernel
def _shuffle(seed: int, number: int, deck: bytes, cards: Any) -> None:
    draw_cards(open_stream(seed, number), u64(len(deck)), cards)
    for slot in range(len(cards)):
        cards[slot] = deck[cards[slot]]


@short_kernel
def _draw(seed: int, number: int, thresholds: NDArray[np.float64], draws: Any) -> None:
    stream = open_stream(seed, ~number)  # The cards have the streams from 0 up.
    for index in range(len(draws)):
        draws[index], stream = draw_outcome(thresholds[index], stream)


class DealFormat:
    """Draws, writes and reads the deals of one variant. Get it from `deal_format`."""

    def __init__(self, rules: HandRules) -> None:
        self.rules = rules
        self.new_hand = bytearray(rules.new_hand)  # Kernels only read it.
        self._deck = bytes(rules.deck.cards)
        self._cards_in_deck = frozenset(rules.deck.cards)
        self._card_count = rules.pile_starts[-1]
        self._draw_count = len(rules.draw_odds)
        with_spares = (step.phase for step in rules.plan if step.needs.spare_cards)
        self._may_deal_spares = not all(isinstance(phase, Swap) for phase in with_spares)
        rows = [thresholds_of(odds) for odds in rules.draw_odds]
        self._thresholds = np.reshape(rows, (-1, MAX_OUTCOMES))
        self._template = _without_empty_end(["%s" * size for size in rules.pile_sizes])

    def __reduce__(self) -> tuple[Any, ...]:
        return deal_format, (self.rules,)

    @functools.cached_property
    def _shuffle(self) -> Any:
        return entry_point(_shuffle, 0, 0, b"", bytearray())

    def shuffled(self, seed: int, number: int, secrets: Secrets = NO_SECRETS) -> HandDeal:
        """Return the deal that `seed` gives to hand `number`."""
        cards = bytearray(self._card_count)
        self._shuffle(seed, number, self._deck, cards)
        draws: Sequence[int] = b""
        if self._draw_count:
            draws = bytearray(self._draw_count)
            _draw(seed, number, self._thresholds, draws)
        return tuple.__new__(HandDeal, (cards, draws, secrets))

    def all_deals(self) -> Iterator[tuple[HandDeal, float]]:
        """Yield every deal, with its probability. A view shows the order of the cards too."""
        orders = math.perm(len(self._deck), self._card_count)
        possible = [[each for each in enumerate(odds) if each[1]] for odds in self.rules.draw_odds]
        for secrets, secrets_chance in self.rules.payoff.all_secrets():
            secrets = NO_SECRETS if secrets == NO_SECRETS else secrets
            for outcomes in itertools.product(*possible):
                draws = bytes(outcome for outcome, _ in outcomes)
                chance = secrets_chance * math.prod(odds for _, odds in outcomes) / orders
                for cards in itertools.permutations(self._deck, self._card_count):
                    yield HandDeal(cards, draws, secrets), chance

    def text(self, deal: HandDeal, reach: Sequence[int] = ()) -> str:
        """Return a deal as text. With `reach`, its piles and its draws end there."""
        cards, draws, secrets = deal
        if reach:
            *pile_ends, draw_count = reach
            piles = zip(self.rules.pile_starts, pile_ends, strict=False)
            text = _without_empty_end([format_cards(cards[start:end]) for start, end in piles])
            draws = draws[:draw_count]
        else:
            text = self._template % operator.itemgetter(*cards)(CARD_NAMES)
        if draws and any(draws):
            text += f"/draws={''.join([_DIGITS[outcome] for outcome in draws])}"
        return text if secrets is NO_SECRETS else text + _secret_groups(secrets)

    def read(self, groups: Sequence[str]) -> tuple[HandDeal, list[int]]:
        """Return the deal in a position's groups, and how many cards they give for each pile.

        With a loop, a pile may be short. Unused cards then fill it up. So they do if the spare
        cards are only for swaps, of which there are none.

        Raises:
            InputError: The groups do not fit the variant.
        """
        rules = self.rules
        card_groups, named = split_named_groups(groups)
        piles = [parse_cards(group, "the position's group") for group in card_groups]
        piles += [()] * (PILES - len(piles))
        sizes, draws = list(map(len, piles)), self.read_draws(named)
        if not (sizes[SPARE_PILE] or any(draws) or self._may_deal_spares):
            sizes[SPARE_PILE] = rules.pile_sizes[SPARE_PILE]
        fits = operator.le if rules.has_loop else operator.eq
        if len(sizes) > PILES or not all(map(fits, sizes, rules.pile_sizes)):
            raise InputError(
                f"the position's cards {quoted('/'.join(groups))} must look like {self.example()}."
            )
        if len(set().union(*piles)) < sum(map(len, piles)):
            parse_cards(" ".join(card_groups), "the position's deal")  # This names the repeat.
        deal = HandDeal(self.filled(piles), draws, self.read_secrets(named))
        return deal, sizes

    def filled(self, piles: Sequence[Sequence[int]], others: Sequence[int] = ()) -> list[int]:
        """Return a deal's cards, in which each pile begins as given and goes on with unused cards.

        `others` are used only if the deck has no more.
        """
        deck = self.rules.deck
        known = set(itertools.chain(*piles))
        if missing := {*known, *others} - self._cards_in_deck:
            suits = "".join(sorted({name[1] for name in map(CARD_NAMES.__getitem__, deck.cards)}))
            raise InputError(
                f"{CARD_NAMES[min(missing)]} is not in this game's deck, which has the ranks "
                f"{deck.ranks} in the suits {suits}."
            )
        free = self._cards_in_deck - known if len(known) < self._card_count else ()
        unused = iter(sorted(free, key=lambda card: (card in others, card)))
        cards: list[int] = []
        for pile, size in zip(piles, self.rules.pile_sizes, strict=True):
            cards += [*pile, *itertools.islice(unused, size - len(pile))]
        return cards

    def read_draws(self, named: dict[str, str]) -> bytes:
        """Return the draws in a position's named groups."""
        text, all_odds = named.get("draws", ""), self.rules.draw_odds
        outcomes = [_DIGITS.find(digit) for digit in text.lower().ljust(len(all_odds), "0")]
        if len(outcomes) > len(all_odds) or not all(
            0 <= outcome < len(odds) for outcome, odds in zip(outcomes, all_odds, strict=True)
        ):
            raise InputError(
                f"the position's draws {quoted(text)} must be a digit for each of this game's "
                f"{len(all_odds)} random draws."
            )
        return bytes(outcomes)

    def read_secrets(self, named: dict[str, str]) -> Secrets:
        """Return the secrets in a position's named groups, and warn if it leaves them out."""
        sample, symbols = self.rules.sample_secrets, self.rules.payoff.symbols
        if sample == NO_SECRETS and ("secret" in named or "hidden" in named):
            raise InputError("this game has no secrets, so leave out secret= and hidden=.")
        if sample != NO_SECRETS and not ("secret" in named or "hidden" in named):
            groups = _secret_groups(sample)
            warn_about_input(f"the position gives no secrets, so its cards are read with {groups}.")
            return sample
        first, _, second = named.get("secret", "").partition(",")
        texts = [
            text if set(text) <= set(symbols) else text.upper().replace("10", "T")
            for text in (first, second, named.get("hidden", ""))
        ]
        for text, like in zip(texts, (*sample.own, sample.hidden), strict=True):
            if len(text) != len(like) or not set(text) <= set(symbols):
                raise InputError(f"the position must give its secrets as in {self.example()}.")
        first, second, hidden = texts
        return Secrets((first, second), hidden) if any(texts) else NO_SECRETS

    def example(self) -> str:
        """Return the text of a deal, for a message."""
        rules = self.rules
        in_deck = [card for card in _EXAMPLE_CARDS if card in rules.deck.cards]
        cards = list(dict.fromkeys([*in_deck, *reversed(rules.deck.cards)]))[: self._card_count]
        reach = [*rules.pile_starts[1:], 0]
        if rules.has_loop:  # Only the cards before the loop are always needed.
            before_loop = itertools.takewhile(lambda step: not step.color, rules.plan)
            reach[BOARD_PILE] = reach[BOARD_PILE - 1] + sum(
                s.needs.board_cards for s in before_loop
            )
        return self.text(HandDeal(cards, b"", rules.sample_secrets), reach)


@functools.lru_cache(maxsize=256)
def deal_format(rules: HandRules) -> DealFormat:
    """Return the format of some rules' deals."""
    return DealFormat(rules)


def split_named_groups(groups: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """Return the groups of cards, and the text of each named group."""
    named = {}
    for group in groups:
        name, equals, text = group.partition("=")
        if equals and (name not in ("draws", "secret", "hidden") or name in named):
            raise InputError(
                f"the position has the group {quoted(group)}. "
                "It may have draws=, secret= and hidden=, once each."
            )
        if equals:
            named[name] = text
    return [group for group in groups if "=" not in group], named


def _secret_groups(secrets: Secrets) -> str:
    own = f"/secret={','.join(secrets.own)}" if any(secrets.own) else ""
    return f"{own}/hidden={secrets.hidden}" if secrets.hidden else own


def _without_empty_end(groups: list[str]) -> str:
    return "/".join(groups).rstrip("/")
