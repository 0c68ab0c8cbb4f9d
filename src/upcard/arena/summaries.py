"""Results in words, which the terminal, reports and notebooks share."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from upcard.arena.results import Match, Tournament

RANKING_HEADER = ("Bot", "Rank", "95% range", "Mean ± standard error")

_VERDICTS = {
    "better": "{} is better than {}.",
    "worse": "{} is worse than {}.",
    "undecided": "Undecided: these games do not tell {} from {}.",
}


def match_verdict(match: "Match") -> str:
    """Return one sentence."""
    return _VERDICTS[match.verdict].format(*match.bots)


def match_facts(match: "Match") -> list[tuple[str, str]]:
    """Return the figures behind the verdict."""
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
    return [*rows, ("Games", f"{match.n:,} of {match.game}, seed {match.seed}")]


def tournament_verdict(result: "Tournament") -> str:
    """Return one sentence."""
    leaders = [each.bot for each in result.ranking if each.rank_range[0] == 1]
    if len(leaders) == 1:
        return f"{leaders[0]} ranks first of {len(result.bots)} bots, by its mean against them all."
    named = " and ".join(leaders) if len(leaders) == 2 else f"the first {len(leaders)} bots"
    return f"Undecided: these games do not tell which of {named} ranks first."


def tournament_terms(result: "Tournament") -> str:
    """Return what was played."""
    unit = f"{'for' if result.unit.startswith('a ') else 'in'} {result.unit}"
    return f"{result.game}: {result.n:,} games a pair, seed {result.seed}. Means are {unit}."


def ranking_rows(result: "Tournament") -> list[tuple[str, ...]]:
    """Return rows under `RANKING_HEADER`."""
    return [
        (
            each.bot,
            str(each.rank),
            "-".join(map(str, dict.fromkeys(each.rank_range))),
            f"{each.mean:+.3f} ± {each.stderr:.3f}",
        )
        for each in result.ranking
    ]


def remarks(result: "Match | Tournament") -> list[str]:
    """Return the warnings and notes."""
    return [f"Warning: {text}" for text in result.warnings] + list(result.notes)
