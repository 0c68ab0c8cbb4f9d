"""How the leaks that a log shows of a poker bot look: on a terminal, a page or a notebook."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markupsafe import Markup
from rich.text import Text

from upcard.core.errors import printable
from upcard.display import html
from upcard.display.tables import facts, table
from upcard.display.views import Summary, notebook_view
from upcard.poker.leaks.results import BidHabits, Figure, LeakReport, SituationRow

_LEAKS_SHOWN = 10
_SMALL_ERROR = 0.005
_FEWEST_ON_A_TERMINAL = 20
_MOST_TABLES_OF_SITUATIONS = 30

_MEANING = (
    "A loss is in chips a hand: what the simplest counter wins if the spot comes as often as in "
    "this log, and the opponent holds the hand for it. Losses overlap, so they do not add up. "
    "Folding more than the break-even rate can be right with a weak range."
)
_FREQUENCIES = (
    "Shares are in percent, with one standard error. A check counts as a call, and a bet as a "
    'raise. A pure bluff breaks even at the fold rate "Even", and wins "Bluff" chips a hand.'
)
_CALLS = (
    'These calls ended the betting. "No odds" is the percentage that lose even against a random '
    'hand, and "Loss" is what those lose a hand.'
)
_BLUFFS = (
    "These bets were in the last round. A bluff beats under half of all hands, and a strong hand "
    "beats three quarters. Shares are in percent."
)
_BIDS = (
    "Equity is against a random hand, as it bids. A card also wins later bets, so a high bid can "
    "be right even if it loses when the hand is checked down."
)
_DISCARDS = (
    "The card that it gives up, by rank, in percent. Equity is in percent of the pot against a "
    'random hand, and "Loss" is that equity in chips a hand.'
)


class LeakTable(NamedTuple):
    """A table whose first column is text, and whose others are figures."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]


class LeakSection(NamedTuple):
    """One part of what is shown after the leaks."""

    title: str
    explanation: str
    facts: Sequence[tuple[str, str]]
    tables: Sequence[LeakTable]


def leak_verdict(report: LeakReport) -> str:
    """Return how many leaks were found, in one sentence."""
    count = len(report.leaks)
    found = {0: "no leak", 1: "1 leak"}.get(count, f"{count} leaks")
    return f"{report.bot} shows {found} in {report.hands:,} hands of {report.game}."


def leak_summary(report: LeakReport) -> Summary:
    """Yield what the command line prints: the leaks, and then the tables behind them."""
    yield leak_verdict(report)
    for leak in report.leaks[:_LEAKS_SHOWN]:
        yield ""
        yield facts(
            (_chips(Figure(leak.loss, leak.stderr)), f"It {leak.line}."),
            ("", f"That costs {leak.loss_each:,.2f} chips each time."),
        )
        if leak.position:
            yield f"  As in {leak.position}"
    yield from ("", Text(_reading_guide(report)))
    for section in _sections(report, _FEWEST_ON_A_TERMINAL):
        yield from ("", Text(section.title, style="bold"))
        yield Text(section.explanation)
        if section.facts:
            yield facts(*section.facts)
        for header, rows in section.tables:
            yield from ("", table(header, rows, text_columns=1))
    if any(row.decisions < _FEWEST_ON_A_TERMINAL for row in report.situations):
        yield ""
        yield f"Situations that came under {_FEWEST_ON_A_TERMINAL} times are only in --json."
    if report.notes:
        yield ""
        yield from (Text(printable(note)) for note in report.notes)


def leak_pieces(report: LeakReport) -> Iterator[Markup]:
    """Yield the same as HTML. Each table lies folded away under its title."""
    yield Markup("<p>{}</p>").format(leak_verdict(report))
    if report.leaks:
        yield Markup('<ol class="leaks">{}</ol>').format(Markup().join(_leak_items(report)))
    for text in _reading_guide(report), *report.notes:
        yield Markup('<p class="aside">{}</p>').format(text)
    for section in _sections(report, fewest=1):
        opening = Markup('<summary>{}</summary><p class="aside">{}</p>')
        parts = [opening.format(section.title, section.explanation)]
        if section.facts:
            parts.append(html.facts(*section.facts))
        parts += [html.table(header, rows, text_columns=1) for header, rows in section.tables]
        yield Markup('<details class="habits">{}</details>').format(Markup().join(parts))


@notebook_view.register
def _leaks_view(report: LeakReport) -> Iterator[str]:
    yield from leak_pieces(report)


def _leak_items(report: LeakReport) -> Iterator[Markup]:
    for leak in report.leaks[:_LEAKS_SHOWN]:
        example = Markup(", as in <code>{}</code>").format(leak.position) if leak.position else "."
        yield Markup(
            "<li><b>{}</b> It {}.<small>That costs {} chips each time{}</small></li>"
        ).format(
            _chips(Figure(leak.loss, leak.stderr)), leak.line, f"{leak.loss_each:,.2f}", example
        )


def _reading_guide(report: LeakReport) -> str:
    tested = f"Each leak stands out from the noise of all {report.tests} tests."
    if not report.tests:
        return "No situation came often enough to be tested. That takes more hands."
    if not report.leaks:
        return (
            f"None of {report.tests} tests found more than noise. That does not prove the bot "
            "sound: a small leak takes more hands, and only simple counters are tried."
        )
    hidden = len(report.leaks) - _LEAKS_SHOWN
    return f"{f'The JSON has {hidden} more. ' if hidden > 0 else ''}{_MEANING} {tested}"


def _sections(report: LeakReport, fewest: int) -> Iterator[LeakSection]:
    """Yield the parts that have anything to show. A row needs `fewest` decisions."""
    situations = [row for row in report.situations if row.decisions >= fewest]
    if tables := list(itertools.islice(_situation_tables(situations), _MOST_TABLES_OF_SITUATIONS)):
        yield LeakSection("How it plays", _FREQUENCIES, (), tables)
    calls = [
        (
            f"{row.street}, {row.facing}",
            f"{row.calls:,}",
            _percent(row.without_odds),
            _chips(row.loss),
        )
        for row in report.calls
        if row.calls >= fewest
    ]
    if calls:
        header = ("Facing", "Calls", "No odds", "Loss")
        yield LeakSection("What it calls with", _CALLS, (), [LeakTable(header, calls)])
    yield from _bluffing_section(report, fewest)
    if report.bidding:
        yield _bidding_section(report.bidding)
    if report.discarding:
        yield _discarding_section(report)


def _situation_tables(rows: Sequence[SituationRow]) -> Iterator[LeakTable]:
    for (street, position), group in itertools.groupby(
        rows, lambda row: (row.street, row.position)
    ):
        cells = [
            (
                f"facing {row.facing}",
                f"{row.decisions:,}",
                _percent(row.folds),
                "" if row.break_even is None else f"{100 * row.break_even:.0f}",
                _percent(row.calls),
                _percent(row.raises),
                _chips(row.bluff_gain, sign="+"),
            )
            for row in group
        ]
        header = (f"{street}, {position}", "Times", "Fold", "Even", "Call", "Raise", "Bluff")
        yield LeakTable(header, cells)


def _bluffing_section(report: LeakReport, fewest: int) -> Iterator[LeakSection]:
    rows = [
        (
            f"{row.street}, {row.size}",
            f"{row.bets:,}",
            _percent(row.bluffs),
            _percent(row.below_strong),
            f"{100 * row.balanced:.0f}",
        )
        for row in report.bluffs
        if row.bets >= fewest
    ]
    if rows:
        header = ("Making", "Bets", "Bluffs", "Not strong", "Balanced")
        yield LeakSection("What it bets with", _BLUFFS, (), [LeakTable(header, rows)])


def _bidding_section(bids: BidHabits) -> LeakSection:
    in_chips = ", ".join(f"{each:,.0f}" for each in bids.quartiles_in_chips)
    in_pots = ", ".join(f"{each:.2f}" for each in bids.quartiles_in_pots)
    rows = [
        ("Mean bid", f"{_chips(bids.chips)} chips, or {_chips(bids.pots)} pots"),
        ("Quartiles", f"{in_chips} chips, or {in_pots} pots"),
        ("Commonest bid", f"{bids.usual}, in {_percent(bids.usual_share)}% of {bids.bids:,} bids"),
        ("Wins", f"{_percent(bids.wins)}% of its auctions, and ties {_percent(bids.ties)}%"),
    ]
    if bids.correlation:
        rows.append(
            ("Gives away", f"A rank correlation of {_chips(bids.correlation)} with its equity")
        )
    if bids.price:
        rows.append(("Pays", f"{_chips(bids.price)} chips a card, or {_chips(bids.paid)} a hand"))
    if bids.counter_bid:
        gain = f"wins {_chips(bids.counter_gain, sign='+')} a hand if it is then checked down"
        rows.append(("Best counter", f"A steady bid of {bids.counter_bid} {gain}"))
    bands = [
        (
            band.size,
            _percent(band.share),
            f"{band.chips:,.1f}",
            _percent(band.wins),
            _percent(band.equity),
        )
        for band in bids.bands
    ]
    header = ("Bid", "Share, %", "Chips", "Wins, %", "Equity, %")
    return LeakSection("How it bids", _BIDS, rows, [LeakTable(header, bands)])


def _discarding_section(report: LeakReport) -> LeakSection:
    rows = [
        (
            row.street,
            f"{row.discards:,}",
            *map(_percent, (row.lowest, row.middle, row.highest, row.not_best)),
            _percent(row.equity_lost, digits=1),
            _chips(row.loss),
        )
        for row in report.discarding
    ]
    header = ("Street", "Times", "Lowest", "Middle", "Highest", "Not best", "Equity lost", "Loss")
    return LeakSection("How it discards", _DISCARDS, (), [LeakTable(header, rows)])


def _percent(share: Figure | None, digits: int = 0) -> str:
    return f"{100 * share.mean:z.{digits}f}±{100 * share.stderr:.{digits}f}" if share else ""


def _chips(amount: Figure | None, sign: str = "") -> str:
    if amount is None:
        return ""
    digits = 3 if 0 < amount.stderr < _SMALL_ERROR else 2
    return f"{amount.mean:{sign}z,.{digits}f}±{amount.stderr:,.{digits}f}"
