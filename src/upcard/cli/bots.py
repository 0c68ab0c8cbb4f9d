"""`upcard bots`."""

import inspect
from typing import Annotated, Any

from typer import Argument

from upcard.cli import output
from upcard.cli.options import Json


def bots(
    game: Annotated[str | None, Argument(metavar="GAME", help="Only this game's.")] = None,
    as_json: Json = False,
) -> None:
    """List the games and their bots, with their options."""
    from upcard import catalog
    from upcard.core.display.tables import table

    listing = {}
    for name in [game] if game else catalog.game_names():
        rules = catalog.load_game(name)
        makers = {bot: catalog.bot_maker(rules, bot) for bot in catalog.bot_names(rules)}
        described = {bot: _describe(maker.source()) for bot, maker in makers.items()}
        listing[name] = _describe(type(rules)) | {"bots": described}
    if as_json:
        output.show_json({"games": listing})
        return
    for name, entry in listing.items():
        rows = [(bot, _in_words(each)) for bot, each in entry["bots"].items()]
        output.show(f"{name}: {_in_words(entry)}", table(("Bot", ""), rows, text_columns=2), "")
    output.show("Options follow a colon, as in nimoa:samples=exact,bold=true.")


def _describe(source: Any) -> dict[str, Any]:
    from upcard.catalog.options import options_of

    defaults = {name: parameter.default for name, parameter in options_of(source).items()}
    return {
        "summary": (inspect.getdoc(source) or "").partition("\n")[0],
        "options": {
            name: value if isinstance(value, bool | int | float | str) else None
            for name, value in defaults.items()
        },
    }


def _in_words(entry: dict[str, Any]) -> str:
    options = ", ".join(f"{name}={str(value).lower()}" for name, value in entry["options"].items())
    return f"{entry['summary']} Options: {options}" if options else str(entry["summary"])
