"""`upcard train auction`: a blueprint of format 1 for Auction Hold'em."""

from typing import Annotated, Any

from upcard.cli import output
from upcard.cli.options import (
    BlueprintWorkers,
    Json,
    RunFolder,
    Seed,
    flag,
    flag_group,
    given_flags,
)
from upcard.cli.train.number_lists import with_lists_parsed


def _blueprint_changes(
    deals: Annotated[
        int | None, flag("N", "Stop after this many deals.", default="40000000")
    ] = None,
    seconds: Annotated[float | None, flag("S", "Stop after this many seconds.")] = None,
    opens: Annotated[
        str | None, flag("X,X", "First raises before the flop, in pots.", default="0.5,1,2.5,6")
    ] = None,
    reraises: Annotated[
        str | None, flag("X,X", "Second raises before the flop, in pots.", default="0.5,1,2.5")
    ] = None,
    bets: Annotated[
        str | None, flag("X,X", "Bets after the flop, in pots.", default="0.25,0.5,1,2")
    ] = None,
    raises: Annotated[
        str | None, flag("X,X", "Raises after the flop, in pots.", default="0.8")
    ] = None,
    clusters: Annotated[
        str | None,
        flag(
            "N,N,N,N", "Hand clusters in the auction, flop, turn and river.", default="40,40,40,28"
        ),
    ] = None,
    explore: Annotated[
        float | None, flag("X", "The probability of exploring unplayed actions.", default="0.5")
    ] = None,
    tremble: Annotated[
        float | None, flag("X", "The probability that the opponent bids at random.", default="0.15")
    ] = None,
) -> dict[str, Any]:
    """Return the settings of a blueprint of format 1 that were given as flags."""
    return with_lists_parsed(given_flags(locals()))


@flag_group("changes", _blueprint_changes)
def auction(
    changes: Any = None,
    seed: Seed = None,
    workers: BlueprintWorkers = None,
    out: RunFolder = None,
    as_json: Json = False,
) -> None:
    """Train a blueprint of format 1 for Auction Hold'em, as the shipped champion has.

    With --minutes or --method, it is trained as any other poker variant is.
    """
    from upcard.display.training import blueprint_summary
    from upcard.poker.blueprint.format_1.training import BlueprintSettings, train_auction_blueprint

    settings = BlueprintSettings(**changes)
    with output.running("Training", out, "train") as (folder, progress):
        result = train_auction_blueprint(
            settings, out=folder, seed=seed, workers=workers, progress=progress
        )
    output.report_run(result, blueprint_summary, as_json=as_json)
