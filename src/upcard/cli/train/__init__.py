"""`upcard train`: for any game, for two games with trainers of their own, and for leaves.

The flag of each setting defaults to None, so that only the flags which were given change the
preset. The defaults that the help shows are those of the settings classes.
"""

from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from upcard.cli.train import any_game, auction, leaves, toepen

_ANY_GAME = "GAME"
_FLAGS_FOR_ANY_GAME = (
    "--method",
    "--minutes",
    "--target",
    "--from",
    "--buckets",
    "--rollouts",
    "--prune",
)


class _TrainGroup(TyperGroup):
    """Takes a game's name as a subcommand only if that game's own trainer is meant."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if args and args[0] not in ctx.help_option_names:
            has_own_trainer = args[0] in self.commands.keys() - {_ANY_GAME}
            flags = {word.partition("=")[0] for word in args}
            is_any_game = not has_own_trainer or flags.intersection(_FLAGS_FOR_ANY_GAME)
            if is_any_game and args[0] != "leaves":
                args = [_ANY_GAME, *args]
        return super().parse_args(ctx, args)


class _AnyGameCommand(TyperCommand):
    """Its name already stands for its argument in the line of usage."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]"]


app = typer.Typer(
    cls=_TrainGroup,
    no_args_is_help=True,
    help="Solve a game, or train a bot for it.\n\n`upcard train GAME --help` lists the flags.",
)
app.command(_ANY_GAME, cls=_AnyGameCommand)(any_game.any_game)
app.command()(toepen.toepen)
app.command()(auction.auction)
app.command()(leaves.leaves)
