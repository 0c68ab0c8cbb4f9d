"""Match and tournament results, for people."""

import itertools
from collections.abc import Callable, Sequence

from upcard.arena import Match, Tournament
from upcard.cli.output import show
from upcard.core.display.tables import facts, table

_VERDICTS = {
    "better": "{} is better than {}.",
    "worse": "{} is worse than {}.",
    "undecided": "Undecided: these games do not tell {} from {}.",
}


def show_match(match: Match) -> None:
    """Print the verdict, and then the figures behind it."""
    method = "holds at any stopping time" if match.until_decided else f"over {match.sample}s"
    low, high = match.ci
    mean = f"{match.mean:+.3f} ± {match.stderr:.3f} {match.unit}"
    plain = f"{match.plain_mean:+.3f} ± {match.plain_stderr:.3f}"
    if (match.variance_ratio or 0) > 1.05:
        plain += f", which would need {match.variance_ratio:.1f} times the games"
    rows = [
        ("Mean", mean + ", corrected for luck" * match.luck_corrected),
        ("95% interval", f"{low:+.3f} to {high:+.3f} ({method})"),
        ("Plain mean", plain),
        ("Win rate", f"{match.win_rate:.1%}"),
    ]
    if (contests := match.contests) and (early := match.before_lock):
        rows += [
            ("Contests", f"{contests.won} won, {contests.lost} lost, {contests.drawn} drawn"),
            ("Before a lock", f"{early.mean:+.3f} ± {early.stderr:.3f} in {early.n:,} hands"),
        ]
    rows.append(("Games", f"{match.n:,} of {match.game}, seed {match.seed}"))
    show(_VERDICTS[match.verdict].format(*match.bots), "", facts(*rows))
    _show_remarks(match, match.first_faults)


def show_tournament(result: Tournament) -> None:
    """Print the ranking, and then the matrices in its order."""
    rows = [
        (
            each.bot,
            str(each.rank),
            "-".join(map(str, dict.fromkeys(each.rank_range))),
            f"{each.mean:+.3f} ± {each.stderr:.3f}",
        )
        for each in result.ranking
    ]
    show(
        f"{result.game}: {result.n:,} games a pair, seed {result.seed}. Means are {result.unit}.",
        "",
        table(("Bot", "Rank", "95% range", "Mean ± standard error"), rows, text_columns=1),
    )
    order = [result.bots.index(each.bot) for each in result.ranking]
    header = [str(place) for place in range(1, len(order) + 1)]
    views: dict[str, Callable[[int, int], str]] = {
        "Row against column": lambda a, b: f"{result.mean[a][b]:+.2f}\n±{result.stderr[a][b]:.2f}",
        "Win rate": lambda a, b: f"{result.win_rate[a][b]:.1%}",
    }
    for title, cell in views.items():
        lines: list[Sequence[str]] = []
        for place, a in zip(header, order, strict=True):
            cells = (f"{place} {result.bots[a]}", *("" if a == b else cell(a, b) for b in order))
            lines += itertools.zip_longest(*(text.split("\n") for text in cells), fillvalue="")
        show("", table((title, *header), lines, text_columns=1))
    _show_remarks(result, result.first_faults)


def _show_remarks(result: Match | Tournament, first_faults: Sequence[str | None]) -> None:
    remarks = [f"Warning: {text}" for text in result.warnings] + list(result.notes)
    for bot, fault in zip(result.bots, first_faults, strict=True):
        if fault:
            remarks += [f"The first fault of {bot}:", *(f"  {line}" for line in fault.splitlines())]
    if result.folder:
        remarks.append(f"The run is in {result.folder}.")
    show(*([""] if remarks else []), *remarks)
