"""`upcard train GAME`: CFR, a blueprint or self-play, whichever suits the game."""

import pkgutil
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import upcard
from upcard.cli import output
from upcard.cli.options import (
    BlueprintWorkers,
    GameArgument,
    Json,
    RunFolder,
    Seed,
    flag,
    flag_group,
    given_flags,
    path_flag,
)
from upcard.cli.train.number_lists import with_lists_parsed
from upcard.core.errors import SettingError, quoted


def _mccfr_flags(
    deals: Annotated[int | None, flag("N", "For blueprint: stop after this many deals.")] = None,
    buckets: Annotated[
        int | None, flag("N", "For blueprint: card buckets at a stage.", default="to suit the time")
    ] = None,
    rollouts: Annotated[
        int | None, flag("N", "For blueprint: hands to learn the buckets from.")
    ] = None,
    opens: Annotated[
        str | None, flag("X,X", "For blueprint: first raises in the first round, in pots.")
    ] = None,
    reraises: Annotated[
        str | None, flag("X,X", "For blueprint: second raises in the first round, in pots.")
    ] = None,
    bets: Annotated[
        str | None, flag("X,X", "For blueprint: bets in later rounds, in pots.")
    ] = None,
    raises: Annotated[
        str | None, flag("X,X", "For blueprint: raises in later rounds, in pots.")
    ] = None,
    prune: Annotated[
        float | None,
        flag("X", "For blueprint: prune a regret below -X times its noise.", default="10"),
    ] = None,
    explore: Annotated[
        float | None,
        flag("X", "For blueprint: the chance of trying pruned actions.", default="0.1"),
    ] = None,
    tremble: Annotated[
        float | None,
        flag("X", "For blueprint: the chance that the opponent bids at random.", default="0.15"),
    ] = None,
    measure: Annotated[
        bool | None, Option(help="For blueprint: measure its strength as it trains.")
    ] = None,
) -> dict[str, Any]:
    """Return the settings of a blueprint that were given as flags."""
    return with_lists_parsed(given_flags(locals()))


@flag_group("mccfr_flags", _mccfr_flags)
def any_game(
    game: GameArgument,
    method: Annotated[
        str | None, flag("NAME", "cfr, blueprint or self-play.", default="cfr, if the game fits")
    ] = None,
    minutes: Annotated[float | None, flag("M", "Stop after this long.")] = None,
    target: Annotated[
        float | None, flag("E", "For cfr: the exploitability to reach.", default="max_payoff/1e5")
    ] = None,
    iterations: Annotated[
        int | None, flag("N", "For cfr: stop after this many iterations.")
    ] = None,
    variant: Annotated[
        str | None,
        flag("NAME", "For cfr: its variant, such as cfr+.", default="dcfr and pdcfr+ race"),
    ] = None,
    steps: Annotated[
        int | None, flag("N", "For self-play: stop after this many decisions.")
    ] = None,
    against: Annotated[
        str | None, flag("BOT", "For self-play: learn a best response to this bot instead.")
    ] = None,
    mccfr_flags: Any = None,
    start_from: Annotated[
        Path | None, path_flag("RUN", "For blueprint: go on from this earlier run.", "--from")
    ] = None,
    seed: Seed = None,
    workers: BlueprintWorkers = None,
    out: RunFolder = None,
    as_json: Json = False,
) -> None:
    """Solve any game exactly, train a blueprint for a poker variant, or learn by self-play."""
    from upcard.jobs.registry import kind_of
    from upcard.runtime.runs import read_run

    flags = given_flags({"iterations": iterations, "variant": variant, "steps": steps})
    limits = given_flags({"minutes": minutes, "target": target})
    method = method or _method_implied_by(flags, mccfr_flags)
    how = {"settings": _settings_for(method, flags | mccfr_flags | limits)} if method else limits
    with output.running("Training", out, "train") as (folder, progress):
        result = upcard.train(
            game,
            **how,
            out=folder,
            against=against,
            start_from=start_from,
            seed=seed,
            workers=workers,
            progress=progress,
        )
    output.report_run(result, kind_of(read_run(result.run)).summary, as_json=as_json)


def _method_implied_by(flags: dict[str, Any], mccfr_flags: dict[str, Any]) -> str | None:
    """Return the method that the given flags belong to. With None, the game decides."""
    if "steps" in flags:
        return "self-play"
    if flags:
        return "cfr"
    return "blueprint" if mccfr_flags else None


def _settings_for(method: str, flags: dict[str, Any]) -> Any:
    kinds = {
        "cfr": "upcard:CfrSettings",
        "blueprint": "upcard.poker:MccfrSettings",
        "self-play": "upcard:SelfPlaySettings",
    }
    if method not in kinds:
        raise SettingError("method", f"must be cfr, blueprint or self-play, not {quoted(method)}.")
    kind = pkgutil.resolve_name(kinds[method])
    if misplaced := [name for name in flags if name not in kind.model_fields]:
        raise SettingError(misplaced[0], f"does not apply to the method {method}.")
    return kind(**flags)
