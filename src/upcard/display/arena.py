"""How the results of matches and tournaments are shown.

The sentences and rows are written once here, for the terminal, for notebooks and for reports.
"""

from collections.abc import Iterator, Sequence

from rich.table import Table

from upcard.arena.results import BeforeLock, Contests, Match, Tournament
from upcard.display import html
from upcard.display.tables import facts, table
from upcard.display.views import Summary, notebook_view

RANKING_HEADER = ("Bot", "Rank", "95% range", "Mean ± standard error")

_VERDICTS = {
    "better": "{} is better than {}.",
    "worse": "{} is worse than {}.",
    "undecided": "Undecided: these games do not tell {} from {}.",
}
_VERDICTS_AFTER_CONTESTS = {
    "better": "By the mean payoff, {} is better than {}.",
    "worse": "By the mean payoff, {} is worse than {}.",
    "undecided": "The mean payoff does not tell {} from {}.",
}
_NOTABLE_VARIANCE_RATIO = 1.05
"""A smaller gain from mirrored deals and the luck correction is not mentioned."""


def match_verdict(match: Match) -> str:
    """Return the headline: which bot is better, if that is known, and which wins contests."""
    return " ".join(_headline(match))


def _headline(match: Match) -> list[str]:
    """Return its sentences. The contests come first where they show what the mean does not."""
    verdict = _VERDICTS[match.verdict].format(*match.bots)
    contests = match.contests
    if contests is None:
        return [verdict]
    on_contests = _contest_sentence(contests, match.bots)
    is_sweep = contests.win_chance in (0, 1)
    mean_agrees = match.verdict == ("better" if contests.win_chance > 0.5 else "worse")
    if (is_sweep or _is_decided(contests)) and not mean_agrees:
        return [on_contests, _VERDICTS_AFTER_CONTESTS[match.verdict].format(*match.bots)]
    return [verdict, on_contests]


def _is_decided(contests: Contests) -> bool:
    low, high = contests.ci
    return low > 0.5 or high < 0.5


def _contest_sentence(contests: Contests, bots: Sequence[str]) -> str:
    total = contests.won + contests.lost + contests.drawn
    most = max(contests.won, contests.lost)
    winner, loser = bots if contests.won > contests.lost else reversed(bots)
    if not most:
        return "Every contest was drawn."
    if contests.won == contests.lost:
        return f"Each won {most:,} of the {total:,} contests."
    if _is_decided(contests):
        return f"{winner} wins more contests than {loser}: {most:,} of {total:,}."
    if total == 1:
        return f"{winner} won the only contest, which may be luck."
    return f"{winner} won {most:,} of {total:,} contests, too few to be sure."


def match_facts(match: Match) -> list[tuple[str, str]]:
    """Return the figures behind the verdict, each as a label and a value."""
    mean = f"{match.mean:+.3f} ± {match.stderr:.3f} {match.unit}"
    if match.luck_corrected:
        mean += ", by AIVAT" if match.estimator == "aivat" else ", corrected for luck"
    low, high = match.ci
    method = "holds at any stopping time" if match.until_decided else f"over {match.sample}s"
    plain_mean = f"{match.plain_mean:+.3f} ± {match.plain_stderr:.3f}"
    if match.variance_ratio is not None and match.variance_ratio > _NOTABLE_VARIANCE_RATIO:
        plain_mean += f", which would need {match.variance_ratio:.1f} times the games"
    return [
        ("Mean", mean),
        ("95% interval", f"{low:+.3f} to {high:+.3f} ({method})"),
        *_facts_on_length(match),
        ("Plain mean", plain_mean),
        ("Win rate", f"{match.win_rate:.1%}"),
        *_contest_facts(match),
        ("Games", f"{match.n:,} of {match.game}, seed {match.seed}"),
    ]


def _facts_on_length(match: Match) -> list[tuple[str, str]]:
    if match.games_needed is None:
        return []
    return [("For a verdict", f"about {match.games_needed:,} games in all, or more")]


def _contest_facts(match: Match) -> list[tuple[str, str]]:
    contests = match.contests
    early = match.before_lock
    if contests is None or early is None:
        return []
    low, high = contests.ci
    rows = [
        ("Contests", f"{contests.won} won, {contests.lost} lost, {contests.drawn} drawn"),
        (
            "Win chance",
            f"{contests.win_chance:.1%} a contest, 95% interval {low:.1%} to {high:.1%}",
        ),
    ]
    if early.safe_leads == (0, 0):
        return [*rows, ("Before a lock", f"Nobody locked: no lead was safe{_at_its_cost(early)}")]
    figures = f"{early.mean:+.3f} ± {early.stderr:.3f} in {early.n:,} hands"
    rows.append(("Before a lock", figures + _at_its_cost(early)))
    if early.locks == (0, 0):
        rows.append(("Locks", "Nobody locked: no bot was seen to fold a safe lead out"))
    elif early.locks:
        lockers = [
            (bot, count) for bot, count in zip(match.bots, early.locks, strict=True) if count
        ]
        rows.append(("Locks", ", ".join(f"{count:,} by {bot}" for bot, count in lockers)))
    return rows


def _at_its_cost(early: BeforeLock) -> str:
    return "" if early.fold_cost is None else f", at {round(early.fold_cost, 1):g} a fold"


def tournament_verdict(result: Tournament) -> str:
    """Return a sentence that names the winner, or the bots that may each be the best."""
    leaders = [standing.bot for standing in result.ranking if min(standing.rank_range) == 1]
    if len(leaders) == 1:
        return f"{leaders[0]} ranks first of {len(result.bots)} bots, by its mean against them all."
    named = " and ".join(leaders) if len(leaders) == 2 else f"the first {len(leaders)} bots"
    return f"Undecided: these games do not tell which of {named} ranks first."


def tournament_description(result: Tournament) -> str:
    """Return a line with the game, the number of games, the seed and the unit of the means."""
    # The means are "for a game" in one game, and "in chips a hand" in another.
    preposition = "for" if result.unit.startswith("a ") else "in"
    return (
        f"{result.game}: {result.n:,} games a pair, seed {result.seed}. "
        f"Means are {preposition} {result.unit}."
    )


def ranking_rows(result: Tournament) -> list[tuple[str, ...]]:
    """Return a row under `RANKING_HEADER` for each bot, the best first."""
    rows: list[tuple[str, ...]] = []
    for standing in result.ranking:
        best, worst = standing.rank_range
        rank_range = str(best) if best == worst else f"{best}-{worst}"
        mean = f"{standing.mean:+.3f} ± {standing.stderr:.3f}"
        rows.append((standing.bot, str(standing.rank), rank_range, mean))
    return rows


def ranked_indices(result: Tournament) -> list[int]:
    """Return each bot's index in the tournament's matrices, the best bot first."""
    return [result.bots.index(standing.bot) for standing in result.ranking]


def remarks(result: Match | Tournament) -> list[str]:
    """Return the result's warnings, and then its notes."""
    return [f"Warning: {text}" for text in result.warnings] + list(result.notes)


def match_summary(match: Match) -> Summary:
    """Yield the verdict, and then the figures behind it."""
    yield from _headline(match)
    yield ""
    yield facts(*match_facts(match))
    yield from _closing_lines(match)


def tournament_summary(result: Tournament) -> Summary:
    """Yield the ranking, and then the matrices of means and of win rates in the same order."""
    yield tournament_verdict(result)
    yield tournament_description(result)
    yield ""
    yield table(RANKING_HEADER, ranking_rows(result), text_columns=1)
    yield ""
    means = _formatted(result.mean, "{:+.2f}")
    stderrs = _formatted(result.stderr, "±{:.2f}")
    yield _matrix_table("Row against column", result, means, stderrs)
    yield ""
    yield _matrix_table("Win rate", result, _formatted(result.win_rate, "{:.1%}"))
    yield from _closing_lines(result)


def _formatted(matrix: Sequence[Sequence[float]], template: str) -> list[list[str]]:
    return [[template.format(value) for value in row] for row in matrix]


def _matrix_table(title: str, result: Tournament, *matrices: list[list[str]]) -> Table:
    """Return a table in the order of the ranking, in which a bot has a line from each matrix."""
    order = ranked_indices(result)
    rows = []
    for place, bot in enumerate(order, 1):
        label = f"{place} {result.bots[bot]}"
        for matrix in matrices:
            cells = ["" if opponent == bot else matrix[bot][opponent] for opponent in order]
            rows.append([label, *cells])
            label = ""
    places = [str(place) for place in range(1, len(order) + 1)]
    return table([title, *places], rows, text_columns=1)


def _closing_lines(result: Match | Tournament) -> Summary:
    """Yield any warnings and notes, each bot's first fault, and where the run is."""
    lines = remarks(result)
    for bot, fault in zip(result.bots, result.first_faults, strict=True):
        if fault:
            lines.append(f"The first fault of {bot}:")
            lines += [f"  {line}" for line in fault.splitlines()]
    if result.run:
        lines.append(f"The run is in {result.run}.")
    if lines:
        yield ""
        yield from lines


@notebook_view.register
def _match_view(match: Match) -> Iterator[str]:
    yield match_verdict(match)
    yield html.facts(*match_facts(match))
    yield from remarks(match)


@notebook_view.register
def _tournament_view(result: Tournament) -> Iterator[str]:
    yield tournament_verdict(result)
    yield html.table(RANKING_HEADER, ranking_rows(result), text_columns=1)
    yield tournament_description(result)
    yield from remarks(result)
