"""The result of `upcard.leaks`. Amounts are in chips, and a `Figure` has its standard error."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from upcard.core.displayable import Displayable
from upcard.core.results import json_of


@dataclass(frozen=True)
class Figure:
    """A mean or a share, and its standard error."""

    mean: float
    stderr: float


@dataclass(frozen=True)
class HabitLeak:
    """A habit that costs a bot chips, and that is too marked to be noise.

    Attributes:
        kind: "folding", "calling", "overbluffing", "underbluffing", "bidding" or "discarding".
        line: What the bot does, and what that is compared with, in a sentence.
        position: One hand in which it does so, as far as its decision. It is empty if the log has
            no positions.
        loss: What the habit costs a hand, if the spot comes as often as it did in this log.
        stderr: The standard error of that loss.
        decisions: How many of the bot's decisions show it.
        loss_each: What it costs at each of those decisions.
    """

    kind: str
    line: str
    position: str
    loss: float
    stderr: float
    decisions: int
    loss_each: float


@dataclass(frozen=True)
class SituationRow:
    """How a bot plays in one situation of a betting round.

    Attributes:
        street: The betting round.
        position: "small blind" or "big blind" in the round that has the blinds, and otherwise
            "in position" or "out of position".
        facing: "nothing", "a check", "the big blind", "a limp", or a size such as "a half-pot bet".
        decisions: How often it was there.
        folds: The share of those times in which it folded,
        calls: checked or called,
        raises: and bet or raised.
        break_even: The fold rate at which a pure bluff of the sizes that were bet breaks even. It
            is None if there was no bet or raise.
        bluff_gain: What such bluffs would have won a hand of the log, or None likewise.
    """

    street: str
    position: str
    facing: str
    decisions: int
    folds: Figure
    calls: Figure
    raises: Figure
    break_even: float | None
    bluff_gain: Figure | None


@dataclass(frozen=True)
class CallRow:
    """A bot's calls of one size that ended the betting, judged by its cards.

    Attributes:
        street: The betting round.
        facing: The size, such as "a half-pot bet".
        calls: The number of those calls.
        without_odds: The share that lacked the pot odds even against a random hand.
        loss: What those lost a hand of the log, against random hands and compared with folding.
    """

    street: str
    facing: str
    calls: int
    without_odds: Figure
    loss: Figure


@dataclass(frozen=True)
class BluffRow:
    """A bot's bets or raises of one size in the last betting round, judged by its cards.

    Attributes:
        street: The betting round.
        size: Such as "a half-pot bet".
        bets: Their number.
        bluffs: The share of them with cards that beat under half of all hands.
        below_strong: The share with cards that beat under three quarters of all hands.
        balanced: The share of bluffs at which a call with a bluff catcher breaks even.
    """

    street: str
    size: str
    bets: int
    bluffs: Figure
    below_strong: Figure
    balanced: float


@dataclass(frozen=True)
class BidBand:
    """A bot's bids in one range of sizes.

    Attributes:
        size: The range, such as "1 to 2 pots".
        share: The share of its bids that are in it.
        chips: Their mean.
        wins: The share of them that were the higher bid.
        equity: Its mean equity against a random hand as it bid, or None without its cards.
    """

    size: str
    share: Figure
    chips: float
    wins: Figure
    equity: Figure | None


@dataclass(frozen=True)
class BidHabits:
    """How a bot bids. A figure is None if it needs rules or cards that are not known.

    Attributes:
        bids: How many bids were read.
        chips: Its mean bid.
        pots: The same, as a multiple of the pot.
        quartiles_in_chips: The lower quartile of its bids, their median and the upper quartile.
        quartiles_in_pots: The same in pots.
        usual: The simplest rule that gives the most of its bids, such as "1 pot" or "its stack".
        usual_share: The share of its bids that follow that rule.
        correlation: The rank correlation of its bid in pots with its equity, if its bids vary.
        wins: The share of auctions in which it bid more than its opponent.
        ties: The share in which both bid the same.
        price: What it paid when it got the card.
        paid: What it paid a hand of the log.
        counter_bid: The steady bid that does best against it, if hands are then checked down.
        counter_gain: What that bid wins a hand of the log.
        bands: The distribution of its bids.
    """

    bids: int
    chips: Figure
    pots: Figure
    quartiles_in_chips: list[float]
    quartiles_in_pots: list[float]
    usual: str
    usual_share: Figure
    correlation: Figure | None
    wins: Figure
    ties: Figure
    price: Figure | None
    paid: Figure | None
    counter_bid: str | None
    counter_gain: Figure | None
    bands: list[BidBand]


@dataclass(frozen=True)
class DiscardHabits:
    """How a bot discards on one street. The last three figures are None without the game's rules.

    Attributes:
        street: Where it discards.
        discards: How many discards were read.
        lowest: The share in which it gave up a card of its lowest rank,
        middle: of a rank in between,
        highest: and of its highest rank.
        not_best: The share in which another card would have left it clearly more equity.
        equity_lost: The equity against a random hand that it gives up at a discard.
        loss: That share of the pot as it then stood, a hand of the log.
    """

    street: str
    discards: int
    lowest: Figure
    middle: Figure
    highest: Figure
    not_best: Figure | None
    equity_lost: Figure | None
    loss: Figure | None


@dataclass(frozen=True)
class LeakReport(Displayable):
    """What a log shows of one poker bot.

    Attributes:
        game: The game, as it was named.
        bot: The bot, as the run names it.
        hands: How many of its hands were read.
        leaks: The habits that cost it chips beyond doubt, the worst first.
        tests: How many possible leaks were looked at. The more, the more evidence each needs.
        situations: Its frequencies by street, position and size faced.
        calls: Its calls that ended the betting, if its cards are known.
        bluffs: Its bets in the last betting round, likewise.
        bidding: How it bids, or None if it never did.
        discarding: How it discards, on each street where it does.
        notes: What else the reader should know.
        seed: The seed of the run.
        run: The run's folder, or None if the hands were played and not kept.
    """

    game: str
    bot: str
    hands: int
    leaks: list[HabitLeak]
    tests: int
    situations: list[SituationRow]
    calls: list[CallRow]
    bluffs: list[BluffRow]
    bidding: BidHabits | None
    discarding: list[DiscardHabits]
    notes: list[str]
    seed: int
    run: Path | None

    def to_json(self) -> dict[str, Any]:
        """Return what `upcard leaks --json` prints."""
        return json_of(self)
