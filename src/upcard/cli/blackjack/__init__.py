"""`upcard blackjack` and its commands."""

import typer

from upcard.cli.blackjack import drill, evolve, hand, score, solve

app = typer.Typer(help="Evolve, score and solve blackjack strategy.", no_args_is_help=True)
app.command()(evolve.evolve)
app.command()(score.score)
app.command()(solve.solve)
app.command()(hand.hand)
app.command()(drill.drill)
