"""How a bot discards: which of its cards by rank, and how much equity that gives up.

A discard is compared with the best by `Variant.discard_equities`. One set of rollouts picks the
best card, and a fresh set measures the difference, so the rollouts' noise does not count as a loss.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from random import Random

from upcard.poker.evaluator.tables import SUIT_COUNT
from upcard.poker.leaks.evidence import FEWEST_DECISIONS, SampleSums, Suspicion, leak_of, share_of
from upcard.poker.leaks.results import DiscardHabits
from upcard.poker.leaks.streets import Street
from upcard.poker.leaks.turns import Turn, position_before
from upcard.poker.rules.variant import Variant
from upcard.poker.rules.view import View

MOST_DISCARDS_JUDGED = 2_000
CLEAR_EQUITY = 0.02
"""Cards whose equities are closer than this are taken to be as good as each other."""
_SAMPLES = 1_000


@dataclass
class _StreetDiscards:
    """The discards of one street. All but `ranks` is of the first `MOST_DISCARDS_JUDGED`.

    Attributes:
        ranks: How often it gave up its "lowest", a "middle" and its "highest" rank.
        not_best: How often another card was clearly better.
        equity_lost: The equity that each discard gave up.
        losses: The same in chips.
        worst: The most equity that one gave up, and its position.
    """

    ranks: Counter[str] = field(default_factory=Counter)
    not_best: int = 0
    equity_lost: SampleSums = field(default_factory=SampleSums)
    losses: SampleSums = field(default_factory=SampleSums)
    worst: tuple[float, str] = (0.0, "")

    def hands_judged(self, hands: int) -> float:
        """Return how many of the log's hands the judged discards stand for."""
        return hands * self.losses.count / self.ranks.total()


class DiscardingTally:
    """Counts and judges one bot's discards. The game is None if its rules are not known."""

    def __init__(self, game: Variant | None, rng: Random) -> None:
        self._game, self._rng = game, rng
        self._streets = defaultdict[Street, _StreetDiscards](_StreetDiscards)

    def add(self, turn: Turn, position: str) -> None:
        """Take in a discard of the bot's. `position` is its whole hand, or empty."""
        card = turn.action.amount
        if card not in turn.hole or len(turn.hole) < 2:
            return
        # Each seat discards at a step of its own, and the two have the same name.
        discards = self._streets[turn.street._replace(order=0)]
        discards.ranks[_place_by_rank(card, turn.hole)] += 1
        if self._game and turn.view and discards.losses.count < MOST_DISCARDS_JUDGED:
            lost = self._equity_lost(self._game, turn.view, card)
            discards.not_best += lost > CLEAR_EQUITY
            discards.equity_lost.add(lost)
            discards.losses.add(lost * turn.pot)
            discards.worst = max(discards.worst, (lost, position_before(position, turn.number)))

    def _equity_lost(self, game: Variant, view: View, card: int) -> float:
        equities = game.discard_equities(view, _SAMPLES, self._rng)
        best = max(equities, key=equities.__getitem__)
        if best == card:
            return 0.0
        fresh = game.discard_equities(view._replace(discards=(best, card)), _SAMPLES, self._rng)
        return fresh[best] - fresh[card]

    def habits(self, hands: int) -> Iterator[DiscardHabits]:
        """Yield how the bot discards on each street."""
        for street, discards in self._streets.items():
            count, judged = discards.ranks.total(), discards.losses.count
            yield DiscardHabits(
                street=street.name,
                discards=count,
                lowest=share_of(discards.ranks["lowest"], count),
                middle=share_of(discards.ranks["middle"], count),
                highest=share_of(discards.ranks["highest"], count),
                not_best=share_of(discards.not_best, judged) if judged else None,
                equity_lost=discards.equity_lost.figure() if judged else None,
                loss=discards.losses.spread_over(discards.hands_judged(hands)) if judged else None,
            )

    def suspicions(self, hands: int) -> Iterator[Suspicion]:
        """Yield a test of each street's discards."""
        for street, discards in self._streets.items():
            lost, (_, position) = discards.equity_lost, discards.worst
            if lost.count < FEWEST_DECISIONS:
                continue
            line = (
                f"discards the wrong card {discards.not_best / lost.count:.0%} of the time "
                f"{street.phrase}, and gives up {lost.mean:.1%} of the pot at each discard"
            )
            leak = leak_of(
                "discarding", line, position, discards.losses, discards.hands_judged(hands)
            )
            yield Suspicion(leak, lost.p_value_above(CLEAR_EQUITY))


def _place_by_rank(card: int, hole: tuple[int, ...]) -> str:
    rank, ranks = card // SUIT_COUNT, [each // SUIT_COUNT for each in hole]
    if rank == min(ranks):
        return "lowest"
    return "highest" if rank == max(ranks) else "middle"
