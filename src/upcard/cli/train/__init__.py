"""`upcard train`: for any game, for two games with trainers of their own, and for leaves.

The flag of each setting defaults to None, so that only the flags which were given change the
preset. The defaults that the help shows are those of the settings classes.
"""

from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption

from upcard.cli.train import any_game, auction, leaves, toepen

_ANY_GAME, _LEAVES = "GAME", "leaves"


class _TrainGroup(TyperGroup):
    """Picks the command from the game and the flags, in whatever order they were written."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if not args or args[0] in ctx.help_option_names:
            return super().parse_args(ctx, args)
        place = self._place_of_game(args)
        if place is not None and self._is_own_command(args[place], args):
            return super().parse_args(ctx, [args[place], *args[:place], *args[place + 1 :]])
        return super().parse_args(ctx, [_ANY_GAME, *args])

    def _place_of_game(self, args: list[str]) -> int | None:
        """Return the index of the first word that is neither a flag nor a flag's value."""
        flags_with_values = {
            spelling
            for command in self.commands.values()
            for parameter in command.params
            if isinstance(parameter, TyperOption) and not parameter.is_flag
            for spelling in parameter.opts
        }
        words = enumerate(args)
        for place, word in words:
            if not word.startswith("-"):
                return place
            if word in flags_with_values:
                next(words, None)
        return None

    def _is_own_command(self, name: str, args: list[str]) -> bool:
        """A game's own trainer is meant, unless a flag is given that only `train GAME` has."""
        if name == _ANY_GAME or name not in self.commands:
            return False
        given = {word.partition("=")[0] for word in args}
        return name == _LEAVES or not given & (self._flags_of(_ANY_GAME) - self._flags_of(name))

    def _flags_of(self, name: str) -> set[str]:
        options = (each for each in self.commands[name].params if isinstance(each, TyperOption))
        return {spelling for each in options for spelling in (*each.opts, *each.secondary_opts)}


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
app.command(_LEAVES)(leaves.leaves)
