"""How a solved game is shown: on a terminal, a page or a notebook."""

from collections.abc import Iterator

from upcard.display import html
from upcard.display.commands import command_line
from upcard.display.tables import facts
from upcard.display.views import Summary, notebook_view
from upcard.learn.tabular.training import CfrTraining


def cfr_verdict(result: CfrTraining) -> str:
    """Return how near an equilibrium the strategy is, in one sentence."""
    within = f"to within {result.exploitability:.2g} {result.unit}"
    if result.exploitability <= result.target:
        return f"{result.game} is solved {within}."
    return f"{result.game} is solved only {within}, since a limit came before the target."


def cfr_facts(result: CfrTraining) -> list[tuple[str, str]]:
    """Return the figures of a solved game."""
    return [
        ("Exploitability", f"{result.exploitability:.3g}, with a target of {result.target:.3g}"),
        ("Value to seat 0", f"{round(result.value, 6) + 0:+.6f} {result.unit}"),
        ("Size", size_text(result.histories, result.infosets)),
        (
            "Work",
            f"{result.walk_seconds:.2f} s to walk the game, and {result.seconds:.2f} s for "
            f"{result.iterations:,} iterations",
        ),
        ("Variant of CFR", result.variant),
    ]


def cfr_summary(result: CfrTraining) -> Summary:
    """Yield what the command line prints after it has solved a game."""
    yield from (cfr_verdict(result), "", facts(*cfr_facts(result)), "")
    yield f"The run is a bot: {command_line('match', result.game, result.run, 'random')}"


def size_text(histories: int, infosets: int) -> str:
    """Return the size of a game."""
    return f"{histories:,} histories, {infosets:,} infosets"


@notebook_view.register
def _cfr_view(result: CfrTraining) -> Iterator[str]:
    yield from (cfr_verdict(result), html.facts(*cfr_facts(result)))
