"""How the results of card counting look, on a terminal and in a notebook."""

from collections.abc import Iterator, Sequence
from typing import Any

from upcard.blackjack.counting.game import CountedGame
from upcard.blackjack.counting.index_search import IndexTable
from upcard.blackjack.counting.removal_effects import Removal
from upcard.blackjack.counting.run import Count
from upcard.blackjack.counting.tag_evolution import CountEvolution, SystemTrial
from upcard.display import html
from upcard.display.tables import facts, table
from upcard.display.views import Summary, notebook_view

Facts = list[tuple[str, str]]
Rows = list[tuple[str, ...]]

TRIAL_HEADER = ("System", "Tags, A to T", "SCORE", "By the model")
_INDEX_HEADER = ("Hand", "Upcard", "Action", "When", "Index", "Units in 10,000 rounds")
_LEAST_FREQUENCY_SHOWN = 0.001


def game_facts(game: CountedGame) -> Facts:
    """Return the system, the rules and the shoe."""
    system = game.system
    name = "" if system.name == system.tag_text else f"{system.name}, with the tags "
    return [
        ("System", f"{name}{system.tag_text} from the ace to the ten"),
        ("Rules", str(game.rules)),
        ("Shoe", str(game.shoe)),
    ]


def count_setting_facts(result: Count) -> Facts:
    """Return what was simulated."""
    plays = len(result.strategy.plays)
    return [
        *game_facts(result.strategy.game),
        ("Play", f"the chart and {plays} index play{'s' * (plays > 1)}" if plays else "the chart"),
        ("Rounds", f"{result.table.rounds:,}, seed {result.seed}"),
    ]


def outlook_facts(result: Count) -> Facts:
    """Return what the bets win and risk."""
    found, betting = result.outlook, result.betting
    lines = [
        ("Ramp" if betting.spread is None else "Best ramp", found.ramp),
        ("Win in 100 rounds", f"{100 * found.ev:+,.3f} ± {100 * found.stderr:,.3f}"),
        ("Win in an hour", f"{found.ev_per_hour:+,.2f}, at {betting.rounds_per_hour:g} rounds"),
        ("Deviation a round", f"{found.sd:,.3f}"),
        ("Mean bet", f"{found.mean_bet:,.3f}, with {found.played:.1%} of the rounds played"),
        ("SCORE", f"{found.score:.2f} ± {found.score_stderr:.2f}"),
        ("N0", "none, without an edge" if found.n0 is None else f"{found.n0:,.0f} rounds"),
    ]
    if found.risk_of_ruin_ci:
        low, high = found.risk_of_ruin_ci
        risk = f"{found.risk_of_ruin:.2%} with a bankroll of {betting.bankroll:,.12g}"
        lines.append(("Risk of ruin", f"{risk} (95% interval {low:.2%} to {high:.2%})"))
    within = "" if betting.hours is None else f" within {betting.hours:,.12g} hours"
    if betting.hours is not None:
        mean = f"{found.ev_per_hour * betting.hours:+,.2f}"
        lines.append((f"Mean win in {betting.hours:,.12g} hours", mean))
    if found.ruin_chance is not None:
        before = "" if betting.goal is None else ", before the goal"
        lines.append((f"Ruin{within}{before}", f"{found.ruin_chance:.2%}"))
    if found.goal_chance is not None:
        lines.append((f"A win of {betting.goal:,.12g}{within}", f"{found.goal_chance:.2%}"))
    return lines


def common_counts(result: Count) -> list[dict[str, Any]]:
    """Return the entries of `true_counts` that come up in one round of a thousand, or more."""
    return [row for row in result.true_counts if row["frequency"] >= _LEAST_FREQUENCY_SHOWN]


def count_table(result: Count) -> tuple[Sequence[str], Rows]:
    """Return the header and the rows of the table by count."""
    header = result.strategy.game.shoe.count_name.capitalize(), "Rounds", "Edge", "Error", "Bet"
    return header, [
        (
            f"{row['count']:+d}",
            f"{row['frequency']:.2%}",
            f"{row['ev']:+.2%}",
            "" if row["stderr"] is None else f"{row['stderr']:.2%}",
            f"{row['bet']:,.12g}",
        )
        for row in common_counts(result)
    ]


def trial_rows(trials: Sequence[SystemTrial]) -> Rows:
    """Return the rows under `TRIAL_HEADER`, the best first, given the winner and then the rest."""
    names = ["evolved", *(trial.system for trial in trials[1:])]
    return [
        (name, each.tags, f"{each.score:.2f} ± {each.score_stderr:.2f}", f"{each.model_score:.2f}")
        for name, each in sorted(zip(names, trials, strict=True), key=lambda pair: -pair[1].score)
    ]


def count_evolution_facts(result: CountEvolution) -> Facts:
    """Return what was searched for, and how the systems were tried."""
    settings = result.settings
    kind = "balanced" if settings.balanced else "balanced or not"
    return [
        ("Rules", str(result.rules)),
        ("Shoe", str(result.shoe)),
        ("Search", f"level {settings.level}, {kind}, seed {result.seed}"),
        (
            "Trial",
            f"{settings.rounds:,} rounds each, with all its indices and its best ramp for a spread "
            f"of {settings.spread:g}",
        ),
    ]


def _index_rows(result: IndexTable) -> Rows:
    return [
        (play.hand, play.up, play.action, play.when, f"{play.index:+d}", f"{1e4 * gain:.4f}")
        for play in result.plays
        if (gain := play.gain) is not None
    ]


def _removal_table(result: Removal) -> tuple[Sequence[str], Rows]:
    rows: Rows = [(card, f"{effect:+.5%}") for card, effect in result.effects.items()]
    if result.system is None:
        return ("Card", "Effect"), rows
    tags = result.system.tags
    return ("Card", "Effect", "Tag"), [(*row, f"{n:zg}") for row, n in zip(rows, tags, strict=True)]


def _removal_facts(result: Removal) -> Facts:
    lines = [("Rules", str(result.rules)), ("EV off a full shoe", f"{result.ev:+.4%}")]
    if result.system:
        betting = f"{result.betting_correlation:.4f} here"
        lines += [
            ("Betting correlation", f"{betting}, {result.griffin_correlation:.4f} by Griffin's"),
            ("Insurance correlation", f"{result.insurance_correlation:.4f}"),
        ]
    return lines


def count_summary(result: Count) -> Summary:
    """Yield what was simulated, the table by count, and what the bets win and risk."""
    yield facts(*count_setting_facts(result))
    yield ""
    yield table(*count_table(result), text_columns=0)
    yield ""
    yield facts(*outlook_facts(result))


def indices_summary(result: IndexTable) -> Summary:
    """Yield the index plays, with the greatest gain first."""
    yield facts(*game_facts(result.game), ("Ramp", result.ramp))
    yield ""
    yield table(_INDEX_HEADER, _index_rows(result), text_columns=4)


def removal_summary(result: Removal) -> Summary:
    """Yield the effects of removal, and the correlations."""
    yield facts(*_removal_facts(result))
    yield ""
    yield table(*_removal_table(result), text_columns=1)


def count_evolution_summary(result: CountEvolution) -> Summary:
    """Yield the winner beside the named systems."""
    yield facts(*count_evolution_facts(result))
    yield ""
    yield table(TRIAL_HEADER, trial_rows([result.winner, *result.named]), text_columns=2)


@notebook_view.register
def _count_view(result: Count) -> Iterator[str]:
    yield html.facts(*count_setting_facts(result), *outlook_facts(result))
    yield html.table(*count_table(result), text_columns=0)
    yield from result.warnings


@notebook_view.register
def _indices_view(result: IndexTable) -> Iterator[str]:
    yield html.facts(*game_facts(result.game), ("Ramp", result.ramp))
    yield html.table(_INDEX_HEADER, _index_rows(result), text_columns=4)


@notebook_view.register
def _removal_view(result: Removal) -> Iterator[str]:
    yield html.facts(*_removal_facts(result))
    yield html.table(*_removal_table(result), text_columns=1)


@notebook_view.register
def _count_evolution_view(result: CountEvolution) -> Iterator[str]:
    yield html.facts(*count_evolution_facts(result))
    yield html.table(TRIAL_HEADER, trial_rows([result.winner, *result.named]), text_columns=2)
