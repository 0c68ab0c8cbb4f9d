"""How the result of a training is shown on a terminal, in a report and in a notebook."""

from collections.abc import Iterator, Mapping, Sequence

from upcard.display import html
from upcard.display.commands import command_line
from upcard.display.tables import table
from upcard.display.views import Summary, notebook_view
from upcard.poker.blueprint.results import BlueprintTraining, StrengthCheck
from upcard.poker.value_network.training.results import HeldOutError, LeafTraining
from upcard.toepen.training import Training, WinRate

# The win rates that DeepToep (github.com/mxh/deeptoep) reports, each from 1,000 games.
_PUBLISHED_WIN_RATES = {
    "random": "93.5%",
    "random-nofold": "81.8%",
    "lowest": "89.0%",
    "lowest-nofold": "79.1%",
    "highest": "85.6%",
    "highest-nofold": "78.5%",
}


def win_rate_table(
    rates: Mapping[str, WinRate], against: str | None
) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
    """Return the header and the rows of a table of win rates, with one row for each opponent.

    After self-play, when `against` is None, a last column has DeepToep's published win rates.
    """
    header = ("Opponent", "Wins ± standard error", "Fresh games")
    rows: dict[str, tuple[str, ...]] = {
        bot: (bot, f"{rate.win_rate:.1%} ± {rate.stderr:.1%}", f"{rate.n:,}")
        for bot, rate in rates.items()
    }
    if against:
        return header, list(rows.values())
    with_published = [(*row, _PUBLISHED_WIN_RATES.get(bot, "")) for bot, row in rows.items()]
    return (*header, "DeepToep, as published"), with_published


def training_summary(result: Training) -> Summary:
    """Yield what the command line prints after it has trained a network."""
    yield (
        f"Trained for {result.steps:,} steps and {result.games:,} games in {result.seconds:.0f} s, "
        f"seed {result.seed}."
    )
    yield ""
    yield table(*win_rate_table(result.win_rates, result.against), text_columns=1)
    yield ""
    if result.against:
        yield f"So {result.against} can be beaten at least about that often."
    yield f"The run is a bot: {command_line('match', 'toepen', result.run, 'deeptoep')}"


def blueprint_summary(result: BlueprintTraining) -> Summary:
    """Yield what the command line prints after it has trained a blueprint."""
    yield (
        f"Trained {result.choices:,} choices on {result.deals:,} deals in {result.seconds:.0f} s, "
        f"seed {result.seed}."
    )
    if result.strength:
        yield from ("", table(*strength_table(result.strength), text_columns=0), "")
    opponent = "champion" if result.game == "auction" else "nimoa"
    yield f"The run is a bot: {command_line('match', result.game, result.run, opponent)}"


def strength_table(
    checks: Sequence[StrengthCheck],
) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
    """Return the header and the rows of a blueprint's measurements, in chips a hand."""
    header = ("Deals", f"Chips a hand from {checks[0].opponent}", "Lost to a local best response")
    return header, [
        (
            f"{each.deals:,}",
            f"{each.mean:+.2f} ± {each.stderr:.2f}",
            f"{each.lbr:.2f} ± {each.lbr_stderr:.2f}",
        )
        for each in checks
    ]


def leaves_summary(result: LeafTraining) -> Summary:
    """Yield what the command line prints after it has trained the value networks."""
    yield f"Trained {len(result.errors)} networks in {result.seconds:.0f} s, seed {result.seed}."
    yield from ("", table(*held_out_table(result.errors), text_columns=1), "")
    flags = "--streets", "1", "--leaf", "network", "--networks", result.run
    yield f"To solve with them: {command_line('solve', 'flop', *flags)}"


def held_out_table(errors: Sequence[HeldOutError]) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
    """Return the header and the rows of the value networks' errors, as shares of the pot."""
    header = ("Network", "Round", "States", "Error on held-out boards", "Equity's error")
    rows: list[tuple[str, ...]] = []
    for each in errors:
        figures = "too few boards", ""
        if each.error is not None:
            figures = f"{each.error:.2%} ± {each.stderr:.2%}", f"{each.equity_error:.1%}"
        rows.append((each.network, str(each.round), f"{each.states:,}", *figures))
    return header, rows


@notebook_view.register
def _training_view(result: Training) -> Iterator[str]:
    yield html.table(*win_rate_table(result.win_rates, result.against), text_columns=1)
