"""The rounds of a shoe, as questions for a person who is learning to count.

The simulator plays each round first, and keeps the counter's decisions. The questions retell it. So
the round goes on with the right play, whatever is answered.
"""

import itertools
from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.blackjack.counting.game import COUNTS
from upcard.blackjack.counting.index_plays import RESPLIT, name_of_action
from upcard.blackjack.counting.ramps import Ramp
from upcard.blackjack.counting.shoe import CHART_ROW, ShoeDecision, shuffle_shoe
from upcard.blackjack.counting.shoe_round import PlayedRound, play_round
from upcard.blackjack.counting.strategy import CountingStrategy
from upcard.blackjack.policy import (
    ACTIONS,
    DOUBLE,
    FIRST,
    HIT,
    LATER,
    PAIR,
    SPLIT,
    SPLIT_HAND,
    STAND,
    legal_actions,
)
from upcard.blackjack.totals import ACE, BUST, CARD_NAMES, NATURAL, OPENING, PAIR_TOTALS
from upcard.core.seeds import Key, stream_key
from upcard.jit.kernels import short_kernel
from upcard.jit.streams import open_stream


class ShoeQuestion(NamedTuple):
    """One question, with what happened since the last.

    Attributes:
        kind: "count", "bet", "insurance" or "play".
        events: Lines that say which cards were dealt.
        choices: The legal actions, or none if the answer is a number.
        answer: The right action or number.
        reason: A sentence that explains it.
        is_index_play: Whether the count makes it differ from the chart.
    """

    kind: str
    events: tuple[str, ...]
    choices: tuple[str, ...]
    answer: str | float
    reason: str
    is_index_play: bool = False


def shoe_questions(
    strategy: CountingStrategy, ramp: Ramp | None, seed: int
) -> Iterator[ShoeQuestion]:
    """Yield the questions of shoe after shoe, without end. Bets are asked only with a `ramp`."""
    return _ShoeNarrator(strategy, ramp).questions(stream_key(seed, "shoes"))


class _ShoeNarrator:
    def __init__(self, strategy: CountingStrategy, ramp: Ramp | None) -> None:
        self._game, self._ramp = strategy.game, ramp
        self._shoes = strategy.new_shoe()
        self._shoe = self._shoes[0]
        self._shoe["keeps_decisions"] = True
        self._legal = legal_actions(self._game.rules)
        self._events: list[str] = []

    def questions(self, key: Key) -> Iterator[ShoeQuestion]:
        game = self._game
        for number in itertools.count():
            _shuffle(self._shoes, key, number)
            self._events.append(f"A new shoe. The running count is {game.initial_count:+d}.")
            start = 0
            while start < game.cut:
                bet = yield from self._before_the_deal(start)
                played = _play(self._shoes, start)
                if bet:
                    yield from self._round(start, played)
                else:
                    cards = ",".join(self._cards(start, played.position))
                    self._events.append(f"You sit the round out, and see {cards}.")
                start = played.position

    def _ask(
        self, kind: str, choices: tuple[str, ...], answer: str | float, reason: str
    ) -> ShoeQuestion:
        events, self._events = tuple(self._events), []
        return ShoeQuestion(kind, events, choices, answer, reason)

    def _cards(self, start: int, stop: int, step: int = 1) -> list[str]:
        return [CARD_NAMES[card] for card in self._shoe["cards"][start:stop:step]]

    def _count_row(self, half_points: int, seen: int) -> int:
        return int(
            self._game.count_rows(np.array([[half_points]], np.int64), np.array([seen]))[0, 0]
        )

    def _count_text(self, row: int) -> str:
        return f"The {self._game.shoe.count_name} is {COUNTS[row]:+d}"

    def _before_the_deal(self, start: int) -> Generator[ShoeQuestion, None, float]:
        """Ask for the count and the bet, and return the bet."""
        game, half_points = self._game, int(self._shoe["running"][start])
        running = game.initial_count + half_points / 2
        if start:
            yield self._ask("count", (), running, f"The running count is {running:+g}.")
        sum_shown = ""
        if not game.shoe.running_count:
            decks = float(game.decks_left(start))
            self._events.append(f"{game.size - start} cards or {decks:.2f} decks are left.")
            drift = game.system.imbalance * (game.decks - decks)
            less = f", less a drift of {drift:+.1f}," if drift else ""
            sum_shown = f"Divide {running:+g}{less} by {decks:.3f} decks. "
        if not self._ramp:
            return 1
        row = self._count_row(half_points, start)
        bet = float(self._ramp.bets(COUNTS[[row]])[0])
        yield self._ask(
            "bet", (), bet, f"{sum_shown}{self._count_text(row)}, so the bet is {bet:g}."
        )
        return bet

    def _round(self, start: int, played: PlayedRound) -> Iterator[ShoeQuestion]:
        shoe, hands = self._shoe, self._game.shoe.players + 1
        dealt = start + 2 * hands
        *others, own, (up, hole) = (self._cards(start + n, dealt, hands) for n in range(hands))
        upcard, hole_card = CARD_NAMES.index(up), CARD_NAMES.index(hole)
        if others:
            self._events.append(f"The others have {' and '.join(map(','.join, others))}.")
        self._events.append(f"You have {','.join(own)}, and the dealer shows {up}.")
        if upcard == ACE and shoe["insures"].any():
            row = self._count_row(
                shoe["running"][dealt] - shoe["half_points"][hole_card], dealt - 1
            )
            answer = "insure" if shoe["insures"][row] else "decline"
            reason = f"{self._count_text(row)}, so {answer}."
            question = self._ask("insurance", ("insure", "decline"), answer, reason)
            yield question._replace(is_index_play=answer == "insure")

        is_peeked = OPENING[upcard, hole_card] == NATURAL and shoe["peek"]
        shown = dealt
        if shoe["early_surrender"] or not is_peeked:
            shown = yield from self._decisions(own, upcard, dealt, played.position)
        rest = self._cards(shown, played.position)
        more = f" The round ends with {','.join(rest)}." if rest else ""
        self._events.append(f"The hole card is {hole}.{more} You win {played.payoff:+g} bets.")

    def _decisions(
        self, hand: list[str], upcard: int, shown: int, end: int
    ) -> Generator[ShoeQuestion, None, int]:
        """Ask for each decision, and return the position up to which the cards were shown.

        The round ends at the position `end`, which is at once if a late peek finds a natural.
        """
        shoe, first_card, last_action = self._shoe, hand[0], None
        for kept in shoe["decisions"][: shoe["decision_count"]].tolist():
            position, turn, total, row, action = ShoeDecision(*kept)
            new_cards = self._cards(shown, position)
            shown = position
            if last_action is not None and new_cards:
                *new_cards, own_card = new_cards
                hand = [*hand, own_card] if last_action == HIT else [first_card, own_card]
                if new_cards:
                    self._events.append(f"Other cards come first: {','.join(new_cards)}.")
                self._events.append(f"You get {own_card}, and have {','.join(hand)}.")
            elif new_cards:
                self._events.append(f"The others draw {','.join(new_cards)}.")
            last_action = action
            if total in (BUST, NATURAL) or (turn == RESPLIT and action != SPLIT):
                continue
            legal = self._legal[turn, total] if turn != RESPLIT else self._legal_at_resplit(total)
            choices = tuple(name_of_action(each) for each in ACTIONS if legal & each)
            answer = name_of_action(action)
            is_index_play = bool(action != shoe["actions"][CHART_ROW, upcard, turn, total])
            source = f"{self._count_text(row)}, so an index" if is_index_play else "The chart"
            question = self._ask("play", choices, answer, f"{source} says to {answer}.")
            yield question._replace(is_index_play=is_index_play)
            others_draw_next = (
                shoe["early_surrender"] and turn in (FIRST, PAIR) and shoe["players"] > 1
            )
            if action == DOUBLE and shown < end and not others_draw_next:
                self._events.append(f"You double, and get {self._cards(shown, shown + 1)[0]}.")
                shown += 1
        return shown

    def _legal_at_resplit(self, pair: int) -> int:
        if pair == ACE and not self._game.rules.hit_split_aces:
            return SPLIT | STAND
        return SPLIT | int(self._legal[LATER if pair == ACE else SPLIT_HAND, PAIR_TOTALS[pair]])


@short_kernel
def _shuffle(shoes: NDArray[np.void], key: Key, number: int) -> None:
    shoes[0].stream = open_stream(key, number)
    shuffle_shoe(shoes[0])


@short_kernel
def _play(shoes: NDArray[np.void], start: int) -> PlayedRound:
    return play_round(shoes[0], start)
