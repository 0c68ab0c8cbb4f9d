"""How a solution of push or fold, and the odds of a hand, are shown."""

from collections.abc import Iterator

from upcard.display import html
from upcard.display.poker import range_summary, range_view
from upcard.display.tables import facts, table
from upcard.display.views import Summary, notebook_view
from upcard.poker.hand_odds import Odds
from upcard.poker.push_fold import PushFold


def push_fold_summary(result: PushFold) -> Summary:
    """Yield the small blind's EV, and the chart of each player."""
    yield facts(*_facts(result))
    yield from ("", "The small blind pushes:", *range_summary(result.push))
    yield from ("", "The big blind calls:", *range_summary(result.call))


def odds_summary(result: Odds) -> Summary:
    """Yield the chance of each category that a hand can make, and of that one or a better."""
    rows, at_least = [], 0.0
    for name, chance in result.categories.items():
        at_least += chance
        if chance:
            rows.append((name, f"{chance:.3%}", f"{at_least:.3%}"))
    yield table(("By the river", "Chance", "Or better"), rows, text_columns=1)
    yield ""
    yield (
        f"Exact, from {result.runouts:,} boards."
        if result.runouts > 1
        else "The board is complete."
    )


@notebook_view.register
def _push_fold_view(result: PushFold) -> Iterator[str]:
    yield html.facts(*_facts(result))
    yield from ("The small blind pushes:", *range_view(result.push))
    yield from ("The big blind calls:", *range_view(result.call))


def _facts(result: PushFold) -> list[tuple[str, str]]:
    ante = f", ante {result.ante:g}" if result.ante else ""
    return [
        ("Stack", f"{result.stack:g} big blinds{ante}"),
        ("EV", f"{result.ev:+z.6f} big blinds a hand for the small blind"),
    ]
