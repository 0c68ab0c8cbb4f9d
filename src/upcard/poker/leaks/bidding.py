"""How a bot bids: the sizes, how predictable they are, what they give away, and what they cost."""

import itertools
import math
import statistics
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from upcard.poker.leaks.counter_bids import (
    Auctions,
    CardEquities,
    Column,
    CounterBid,
    best_counter_bid,
    card_equities,
    chips_text,
    pots_text,
)
from upcard.poker.leaks.evidence import (
    FEWEST_DECISIONS,
    SampleSums,
    Suspicion,
    leak_of,
    share_of,
)
from upcard.poker.leaks.results import BidBand, BidHabits, Figure
from upcard.poker.leaks.turns import Turn, position_before
from upcard.poker.rules.phases import CardAuction
from upcard.poker.rules.variant import Variant

MOST_BIDS_READ = 3_000
_SAMPLES = 300
_QUARTILES = (0.25, 0.5, 0.75)
_LEAST_LOSS_IN_POTS = 0.05
"""An opponent's best steady bid must win more than this at an auction, for it to be a leak."""
_BAND_STARTS = {
    "nothing": 0.0,
    "under 1/2 pot": math.ulp(0.0),
    "1/2 to 1 pot": 0.5,
    "1 to 2 pots": 1.0,
    "2 to 5 pots": 2.0,
    "5 pots or more": 5.0,
}


class _ReadBid(NamedTuple):
    """One bid. The stacks and the equity need the rules, and `outcomes` needs a `CardAuction`."""

    chips: int
    their_chips: int
    pot: int
    stack: int | None = None
    their_stack: int | None = None
    equity: float | None = None
    outcomes: CardEquities | None = None


class BiddingTally:
    """Keeps one bot's first `MOST_BIDS_READ` bids. The game is None if its rules are not known."""

    def __init__(self, game: Variant | None, rng: Random) -> None:
        self._game, self._rng = game, rng
        self._bids: list[_ReadBid] = []
        self._count = 0
        self._position = ""

    def add(self, turns: Sequence[Turn], seat: int, position: str) -> None:
        """Take in the auctions of a hand that the bot played in `seat`."""
        for index, own in enumerate(turns):
            if own.seat != seat or own.action.kind != "bid":
                continue
            self._count += 1
            if len(self._bids) < MOST_BIDS_READ:
                beside = turns[max(index - 1, 0) : index + 2]
                theirs = [each for each in beside if _is_same_auction(each, own)]
                self._bids.append(self._read(own, theirs[0] if theirs else None, position))
                self._position = self._position or position_before(position, own.number)

    def _read(self, own: Turn, theirs: Turn | None, position: str) -> _ReadBid:
        read = _ReadBid(own.action.amount, theirs.action.amount if theirs else 0, max(own.pot, 1))
        game, view = self._game, own.view
        if not (game and view):
            return read
        equity = game.equity(view, _SAMPLES, self._rng)
        read = read._replace(stack=view.stack, their_stack=view.their_stack, equity=equity)
        if theirs and type(game.phase_at(view.history()[-1].step)) is CardAuction:
            first = min(own, theirs, key=lambda turn: turn.number)
            return read._replace(outcomes=card_equities(game, position, own, first, self._rng))
        return read

    def habits(self, hands: int) -> BidHabits | None:
        """Return how the bot bids, or None if it never did."""
        if not (bids := self._bids):
            return None
        chips = np.array([each.chips for each in bids], float)
        pots = chips / [each.pot for each in bids]
        usual, usual_count = _usual_bid(bids)
        prices = SampleSums.from_values(
            each.their_chips for each in bids if each.outcomes and each.chips >= each.their_chips
        )
        counter = self._counter_bid()
        return BidHabits(
            bids=len(bids),
            chips=SampleSums.from_values(chips).figure(),
            pots=SampleSums.from_values(pots).figure(),
            quartiles_in_chips=np.quantile(chips, _QUARTILES).tolist(),
            quartiles_in_pots=np.quantile(pots, _QUARTILES).tolist(),
            usual=usual,
            usual_share=share_of(usual_count, len(bids)),
            correlation=_rank_correlation(pots, [each.equity for each in bids]),
            wins=_share_won(bids),
            ties=share_of(sum(each.chips == each.their_chips for each in bids), len(bids)),
            price=prices.figure() if prices.count else None,
            paid=prices.spread_over(self._hands_of(len(bids), hands)) if prices.count else None,
            counter_bid=counter.name if counter else None,
            counter_gain=self._a_hand(counter.losses, hands) if counter else None,
            bands=list(_bands(bids, pots)),
        )

    def suspicions(self, hands: int) -> Iterator[Suspicion]:
        """Yield the test of whether a steady bidder wins from the bot."""
        if not (counter := self._counter_bid()):
            return
        usual, usual_count = _usual_bid(self._bids)
        if 2 * usual_count > len(self._bids):
            habit = f"bids {usual} in {usual_count / len(self._bids):.0%} of its auctions"
        else:
            median = np.median([each.chips / each.pot for each in self._bids])
            habit = f"bids a median of {pots_text(round(median, 1))}"
        line = f"{habit}, and loses to a steady bid of {counter.name}"
        losses = counter.losses
        leak = leak_of("bidding", line, self._position, losses, self._hands_of(losses.count, hands))
        least = _LEAST_LOSS_IN_POTS * float(np.mean([each.pot for each in self._bids]))
        both = losses, counter.losses_with_betting
        yield Suspicion(leak, max(each.p_value_above(least) for each in both))

    def _hands_of(self, bids: int, hands: int) -> float:
        """Return how many of the log's hands so many bids stand for."""
        return hands * bids / self._count

    def _a_hand(self, losses: SampleSums, hands: int) -> Figure:
        return losses.spread_over(self._hands_of(losses.count, hands))

    def _counter_bid(self) -> CounterBid | None:
        rows = [
            (each.chips, each.pot, each.their_stack, *each.outcomes)
            for each in self._bids
            if each.outcomes
        ]
        if len(rows) < 2 * FEWEST_DECISIONS:
            return None
        return best_counter_bid(Auctions(*np.array(rows, float).T))


def _is_same_auction(turn: Turn, own: Turn) -> bool:
    return turn.seat != own.seat and turn.action.kind == "bid" and turn.street == own.street


def _share_won(bids: Sequence[_ReadBid]) -> Figure:
    return share_of(sum(each.chips > each.their_chips for each in bids), len(bids))


def _usual_bid(bids: Sequence[_ReadBid]) -> tuple[str, int]:
    """Return the rule that gives the most bids, and their number. No bid exceeds the stack."""
    chips, pots = np.array([(each.chips, each.pot) for each in bids], float).T
    stacks = np.array([each.stack or math.inf for each in bids])
    usual_chips, usual_pots = statistics.mode(chips), statistics.mode((chips / pots).round(2))
    rules = {
        "its stack": stacks,
        chips_text(usual_chips): np.full(len(bids), usual_chips),
        pots_text(usual_pots): usual_pots * pots,
    }
    # A bot may round a share of the pot either way.
    counts = {
        name: (abs(np.minimum(each, stacks) - chips) < 1).sum() for name, each in rules.items()
    }
    usual = max(counts, key=counts.__getitem__)
    return usual, int(counts[usual])


def _rank_correlation(pots: Column, equities: Sequence[float | None]) -> Figure | None:
    """Return Spearman's correlation, with its error if there is really none."""
    if None in equities or len(pots) < FEWEST_DECISIONS:
        return None
    ranks = [_ranks(values).tolist() for values in (pots, np.array(equities, float))]
    if not all(np.ptp(each) for each in ranks):
        return None
    return Figure(statistics.correlation(*ranks), 1 / math.sqrt(len(pots) - 1))


def _ranks(values: Column) -> Column:
    """Return each value's place in order. Equal values share the mean of their places."""
    ordered = np.sort(values)
    return (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")) / 2


def _bands(bids: Sequence[_ReadBid], pots: Column) -> Iterator[BidBand]:
    places = np.searchsorted(list(_BAND_STARTS.values()), pots, "right") - 1
    for place, name in enumerate(_BAND_STARTS):
        if inside := list(itertools.compress(bids, places == place)):
            equities = SampleSums.from_values(
                each.equity for each in inside if each.equity is not None
            )
            yield BidBand(
                size=name,
                share=share_of(len(inside), len(bids)),
                chips=sum(each.chips for each in inside) / len(inside),
                wins=_share_won(inside),
                equity=equities.figure() if equities.count else None,
            )
