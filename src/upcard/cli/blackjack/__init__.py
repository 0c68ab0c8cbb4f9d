"""`upcard blackjack` and its commands."""

import typer

from upcard.cli.blackjack import (
    bets,
    count,
    drill,
    evolve,
    evolve_count,
    hand,
    indices,
    removal,
    score,
    solve,
)

app = typer.Typer(
    help="Score, solve and evolve blackjack strategy, and count cards.", no_args_is_help=True
)
app.command()(evolve.evolve)
app.command()(score.score)
app.command()(solve.solve)
app.command()(hand.hand)
app.command()(drill.drill)

# A system's tags may begin with a minus sign, which would otherwise be taken for a flag.
_TAKES_TAGS = {"ignore_unknown_options": True}
app.command(context_settings=_TAKES_TAGS)(count.count)
app.command()(bets.bets)
app.command(context_settings=_TAKES_TAGS)(indices.indices)
app.command(context_settings=_TAKES_TAGS)(removal.removal)
app.command()(evolve_count.evolve_count)
