"""Finds the notebook view of any result. `Displayable._repr_html_` calls it."""

# Importing a module registers its views.
from upcard.display import (  # noqa: F401
    arena,
    blackjack,
    counting,
    exact,
    exploitation,
    html,
    leaks,
    play,
    poker,
    preflop,
    selfplay,
    spots,
    states,
    training,
)
from upcard.display.views import notebook_view


def html_of(result: object) -> str:
    """Return a result as the output of one notebook cell."""
    return html.for_notebook(*notebook_view(result))
