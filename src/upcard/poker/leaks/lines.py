"""Splits what a bot lost in a match among the lines that its hands took.

A line is a situation that the bot was put in, and not the answer that it gave. A loss that is
corrected for luck has had the luck of the bot's own choice taken out, so it is the same, on
average, whether the bot happened to fold or to call. A hand's line is the first of these that fits:

1. The opponent's last bet or raise, if no later street has any: "folds 71% to a half-pot bet".
2. The bot's own last bet or raise, with the answer that it got.
3. A fold by the bot before anyone has bet.
4. A fold by the opponent before anyone has bet.
5. A showdown without a bet.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from upcard.learn.exploitation import LineLeak
from upcard.poker.leaks.evidence import SampleSums
from upcard.poker.leaks.situations import (
    THE_BIG_BLIND,
    SituatedTurn,
    deed_of,
    plural_of,
    situated,
)
from upcard.poker.leaks.streets import Street
from upcard.poker.leaks.turns import Turn, position_before, replay_turns
from upcard.poker.rules.variant import Variant

_MOST_SUMMARIES_KEPT = 20_000


class PlayedHand(NamedTuple):
    """A finished hand, the examined bot's seat in it, and the chips that the bot lost."""

    position: str
    seat: int
    loss: float


class _LineKey(NamedTuple):
    """What hands of the same line have in common.

    Attributes:
        kind: Whether the text has to say how the bot answers, or how it bids, or is complete.
        words: What the bot faced, or else the text without any figure.
        street: Where it faced that.
    """

    kind: Literal["answer", "bid", "plain"]
    words: str
    street: Street | None = None


class _HandSummary(NamedTuple):
    """All that is needed of one hand.

    Attributes:
        line: Its line.
        actions_shown: How many of its actions came before the decision that stands for it.
        answers: What the bot faced at each turn of a betting round, and the kind of its action.
        bids: The bot's bids, in pots.
    """

    line: _LineKey
    actions_shown: int
    answers: list[tuple[_LineKey, str]]
    bids: list[float]


@dataclass(slots=True)
class _LineLosses:
    """The losses of a line's hands, and the costliest of those hands."""

    sums: SampleSums = field(default_factory=SampleSums)
    largest: float = -math.inf
    position: str = ""

    def add(self, hand: PlayedHand, actions_shown: int) -> None:
        self.sums.add(hand.loss)
        if hand.loss > self.largest:
            self.largest, self.position = hand.loss, position_before(hand.position, actions_shown)

    def leak(self, text: str, all_hands: int) -> LineLeak:
        loss = self.sums.spread_over(all_hands)
        return LineLeak(text, self.position, loss.mean, loss.stderr, self.sums.count)


class _Habits:
    """How the bot answers and bids over all hands, whatever line they took in the end."""

    def __init__(self) -> None:
        self._answers = defaultdict[_LineKey, Counter[str]](Counter)
        self._bids = SampleSums()

    def add(self, hand: _HandSummary) -> None:
        for key, kind in hand.answers:
            self._answers[key][kind] += 1
        for pots in hand.bids:
            self._bids.add(pots)

    def text_of(self, line: _LineKey) -> str:
        if line.kind == "bid":
            return f"bids {self._bids.mean:.1f} pots on average, and {line.words}"
        if line.street is None:
            return line.words
        answers, where = self._answers[line], line.street.phrase
        shares = {kind: f"{count / answers.total():.0%}" for kind, count in answers.items()}
        if line.words == THE_BIG_BLIND:
            return f"folds {shares['fold']} of its small blinds {where}"
        if not line.words:
            return f"folds {shares['fold']} with nothing to call {where}"
        [(usual, _)] = answers.most_common(1)
        if usual == "fold":
            return f"folds {shares[usual]} to {line.words} {where}"
        return f"{usual}s {shares[usual]} of {plural_of(line.words)} {where}"


def losing_lines(game: Variant, hands: Iterable[PlayedHand]) -> list[LineLeak]:
    """Return what a bot lost in each line, the worst first.

    Args:
        game: The variant that was played.
        hands: The bot's hands. They are read once, and not kept.

    Returns:
        Every line that a hand took, so the losses add up to the mean loss of a hand. The errors
        take the hands to be independent. Each position is from the line's costliest hand.

    Raises:
        InputError: A position is not a finished hand of the game.

    Example:
        >>> from upcard.poker import Holdem
        >>> hand = PlayedHand("AhKh/QsQd/2h7hTc3s9d c x x x x r2 f", seat=1, loss=2.0)
        >>> [leak] = losing_lines(Holdem(), [hand])
        >>> leak.line, leak.position
        ('folds 100% to a half-pot bet on the turn', 'AhKh/QsQd/2h7hTc3s9d c x x x x r2')
    """
    losses = defaultdict[_LineKey, _LineLosses](_LineLosses)
    habits, count = _Habits(), 0
    for hand, summary in _summarised(game, hands):
        habits.add(summary)
        losses[summary.line].add(hand, summary.actions_shown)
        count += 1
    leaks = [each.leak(habits.text_of(line), count) for line, each in losses.items()]
    return sorted(leaks, key=lambda leak: (-leak.loss, leak.line))


def _summarised(
    game: Variant, hands: Iterable[PlayedHand]
) -> Iterator[tuple[PlayedHand, _HandSummary]]:
    """Where no card changes the chips or the streets, the same actions are replayed only once."""
    rules = game.rules
    cards_matter = rules.has_loop or not all(step.phase.only_deals for step in rules.plan)
    known: dict[tuple[int, str], _HandSummary] = {}
    for hand in hands:
        _, _, actions = hand.position.partition(" ")
        if (summary := known.get((hand.seat, actions))) is None:
            summary = _summary_of(replay_turns(game, hand.position), hand.seat)
            if not cards_matter and len(known) < _MOST_SUMMARIES_KEPT:
                known[hand.seat, actions] = summary
        yield hand, summary


def _summary_of(turns: Sequence[Turn], seat: int) -> _HandSummary:
    betting = list(situated(turns))
    line, decision = _line_of(turns, betting, seat)
    own_betting = (each for each in betting if each.turn.seat == seat)
    own_bids = (turn for turn in turns if turn.seat == seat and turn.action.kind == "bid")
    return _HandSummary(
        line,
        actions_shown=decision.number if decision else 0,
        answers=[(_answer_key(each), each.turn.action.kind) for each in own_betting],
        bids=[turn.action.amount / max(turn.pot, 1) for turn in own_bids],
    )


def _answer_key(answer: SituatedTurn) -> _LineKey:
    """Both positions are one line, and so are all the turns with nothing to call."""
    street, _, facing = answer.situation
    return _LineKey("answer", facing if answer.turn.to_call else "", street)


def _line_of(
    turns: Sequence[Turn], betting: Sequence[SituatedTurn], seat: int
) -> tuple[_LineKey, Turn | None]:
    """Return a hand's line, and the bot's decision that stands for it, if it made any."""
    if answers := [each for each in betting if each.faced]:
        last_turn, _, aggression = answers[-1]
        for answer in reversed(answers):
            if answer.turn.seat == seat and answer.turn.street == last_turn.street:
                return _answer_key(answer), answer.turn
        assert aggression
        outcome = "wins the pot" if last_turn.action.kind == "fold" else "is called"
        words = f"{deed_of(aggression)} {aggression.street.phrase}, and {outcome}"
        return _LineKey("plain", words), aggression

    own = [turn for turn in turns if turn.seat == seat]
    last_own = own[-1] if own else None
    if betting and betting[-1].turn.action.kind == "fold":
        if betting[-1].turn.seat == seat:
            return _answer_key(betting[-1]), last_own
        return _LineKey("plain", "wins the pot without a bet"), last_own
    if bids := [turn for turn in own if turn.action.kind == "bid"]:
        return _LineKey("bid", "checks down"), bids[0]
    return _LineKey("plain", "checks down"), last_own
