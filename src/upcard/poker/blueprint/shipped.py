"""The blueprints that come with upcard. Each is named for the family of games that it plays."""

from pathlib import Path

from upcard.core.errors import WrongGameError
from upcard.poker.blueprint.format_1.strategy import AuctionBlueprint
from upcard.poker.blueprint.reading import cached_blueprint
from upcard.poker.blueprint.strategy import Blueprint
from upcard.poker.rules import Variant

SHIPPED_FOLDER = Path(__file__).parent.parent / "data" / "blueprints"


def shipped_blueprint(game: Variant) -> Blueprint | AuctionBlueprint:
    """Return the blueprint for a game, or raise `WrongGameError` if there is none."""
    files = (SHIPPED_FOLDER / f"{family}.npz" for family in game.families)
    if not (file := next(filter(Path.is_file, files), None)):
        raise WrongGameError(
            "no blueprint comes with upcard for this game, so its champion needs `weights`."
        )
    return cached_blueprint(file)
