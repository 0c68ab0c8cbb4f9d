"""`upcard solve`: solve a spot that a file or flags describe."""

import math
import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from upcard.cli import output
from upcard.cli.options import (
    ClusterOption,
    Json,
    RunFolder,
    Seed,
    WorkersOption,
    flag,
    flag_group,
    given_flags,
    path_flag,
)
from upcard.core.errors import InputError, SettingError, warn_about_input

# Where the flags that are not top-level keys of a spot belong: their table, and their key in it.
_NESTED_KEYS = {
    "oop": ("oop", "range"),
    "ip": ("ip", "range"),
    "oop_cards": ("oop", "cards"),
    "ip_cards": ("ip", "cards"),
    "bet": ("sizes", "bet"),
    "donk": ("sizes", "donk"),
    "raise": ("sizes", "raise"),
}
_STAND_IN_FLOPS = "2c3d7h", "4s5h9d"
"""With --flops a spot needs no board. These stand in, since three suits need the most memory."""
_REQUIRED_FLAGS = ("board", "pot", "stack", "oop", "ip")
# Such as 1,500: it is more likely one number than two stacks.
_THOUSANDS = re.compile(r"\d\d?,\d{3}|\d+,0\d\d")
# Such as 97,5 and 1,500.25 and 1.500,25: each is read as two stacks, but may be one number.
_PERHAPS_ONE_NUMBER = re.compile(r"(?:\d+|\d{1,3}\.\d{3}),\d\d?|\d{1,3},\d{3}\.\d+")


def _spot_flags(
    board: Annotated[str | None, flag("CARDS", "Three, four or five cards.")] = None,
    pot: Annotated[float | None, flag("CHIPS", "The chips in the pot.")] = None,
    stack: Annotated[str | None, flag("CHIPS", "Each player's stack, or two: 400/380.")] = None,
    oop: Annotated[str | None, flag("RANGE", "The first player's range, or @FILE.")] = None,
    ip: Annotated[str | None, flag("RANGE", "The last player's range, or @FILE.")] = None,
    oop_cards: Annotated[int | None, flag("N", "With 3, oop also holds any third card.")] = None,
    ip_cards: Annotated[int | None, flag("N", "With 3, ip also holds any third card.")] = None,
    bet: Annotated[
        list[str] | None, flag("SIZES", "Bet sizes, such as 33,75 or 50%,allin.")
    ] = None,
    raises: Annotated[
        list[str] | None, flag("SIZES", "Raise sizes, such as 3x,allin.", "--raise")
    ] = None,
    donk: Annotated[
        list[str] | None,
        flag("SIZES", "oop's bets after it has called on the last street, or none."),
    ] = None,
    add_allin: Annotated[
        float | None, flag("POTS", "Add the all-in where it is at most this. Usual: 1.5.")
    ] = None,
    force_allin: Annotated[
        float | None, flag("POTS", "Go all-in if a call would leave at most this. Usual: 0.15.")
    ] = None,
    merge: Annotated[
        float | None, flag("X", "Drop sizes this close to a larger. Usual: 0.1.")
    ] = None,
    rake: Annotated[float | None, flag("X", "The house's share of the pot, as 0.05.")] = None,
    rake_cap: Annotated[float | None, flag("CHIPS", "The most that the house takes.")] = None,
    max_raises: Annotated[int | None, flag("N", "The most raises on one street.")] = None,
    streets: Annotated[int | None, flag("N", "Depth limit: how many streets have betting.")] = None,
    leaf: Annotated[
        str | None, flag("NAME", "How that limit is valued: allin, showdown or network.")
    ] = None,
    networks: Annotated[
        Path | None, path_flag("RUN", "Your own value networks, from `train leaves`.")
    ] = None,
    boost: Annotated[
        bool | None, Option(help="Count good draws as made hands, with --leaf showdown.")
    ] = None,
) -> dict[str, Any]:
    flags = given_flags(locals())
    if raises is not None:
        flags["raise"] = flags.pop("raises")
    if stack is not None:
        flags["stack"] = _parse_stacks(stack)
    return flags


def _parse_stacks(text: str) -> object:
    """Return the text of one stack, or a list of several. `Spot` reads the numbers."""
    from upcard.poker.spots.numbers import without_comma

    two = text.replace(",", "/")
    if _THOUSANDS.fullmatch(text):
        raise InputError(f"--stack: write {without_comma(text)}, or {two} for two stacks.")
    stacks = text.split("/" if "/" in text else ",")
    if _PERHAPS_ONE_NUMBER.fullmatch(text.strip()):
        warn_about_input(
            f"--stack {text} is read as two stacks: {stacks[0]} for oop and {stacks[1]} for ip. "
            f"For one number, write {without_comma(text.strip())}. To confirm two, write {two}."
        )
    return stacks[0] if len(stacks) == 1 else stacks


@flag_group("flags", _spot_flags)
def solve(
    spot: Annotated[
        str | None,
        Argument(metavar="SPOT", help="A TOML file, or an example: river, turn, flop, auction."),
    ] = None,
    flags: Any = None,
    target: Annotated[
        float | None,
        flag("X", "Stop at an exploitability of X% of the pot. With no other limit, 0.5."),
    ] = None,
    iterations: Annotated[int | None, flag("N", "Stop after this many iterations.")] = None,
    seconds: Annotated[float | None, flag("S", "Stop after this many seconds.")] = None,
    minutes: Annotated[float | None, flag("M", "The same limit, in minutes.")] = None,
    variant: Annotated[
        str | None, flag("NAME", "The variant of CFR, such as dcfr or cfr+.")
    ] = None,
    lookahead: Annotated[
        bool | None,
        Option(
            "--lookahead/--no-lookahead",
            help="Back up values that lean towards the next strategy. Default: only with dcfr4.",
            show_default=False,
        ),
    ] = None,
    bits: Annotated[
        int | None, flag("N", "32, or 16 for half the memory.", default="16 if memory is short")
    ] = None,
    flops: Annotated[
        str | None, flag("N|all|FILE", "Solve this many flops, all 1,755, or those in a file.")
    ] = None,
    seed: Seed = None,
    cluster: ClusterOption = None,
    estimate: Annotated[bool, Option("--estimate", help="Only say what memory it needs.")] = False,
    workers: WorkersOption = None,
    out: RunFolder = None,
    as_json: Json = False,
) -> None:
    """Solve a poker spot after the flop. Flags describe one, or change SPOT."""
    from upcard import poker
    from upcard.display.flops import flops_summary
    from upcard.display.spots import estimate_summary, solution_summary

    if cluster is not None and flops is None:
        raise SettingError("cluster", "needs --flops. One solve needs one machine's memory.")
    seconds = _time_limit(seconds, minutes)
    chosen = _spot_from(spot, flags, {}) if flops is None else _spot_for_many_flops(spot, flags)
    options: dict[str, Any] = {"workers": workers, "bits": bits}
    if variant:
        options["variant"] = variant
    if estimate:
        output.report(poker.estimate(chosen, **options), estimate_summary, as_json=as_json)
        return
    options |= {"target": target, "iterations": iterations, "seconds": seconds}
    options["lookahead"] = lookahead
    with output.running("Solving", out, "solve") as (folder, progress):
        options |= {"out": folder, "progress": progress}
        if flops is None:
            result: Any = poker.solve(chosen, **options)
        else:
            which = int(flops) if flops.isdecimal() else flops
            result = poker.solve_flops(chosen, which, seed=seed, cluster=cluster, **options)
    output.report_run(result, solution_summary if flops is None else flops_summary, as_json=as_json)


def _time_limit(seconds: float | None, minutes: float | None) -> float | None:
    """Return the limit in seconds, from whichever of the two flags was given."""
    if minutes is None:
        return seconds
    if seconds is not None:
        raise SettingError("minutes", "sets the same limit as --seconds. Give only one of the two.")
    if not 0 < minutes < math.inf:
        raise SettingError("minutes", f"must be greater than 0, not {minutes:g}.")
    return 60 * minutes


def _spot_for_many_flops(source: str | None, flags: dict[str, Any]) -> Any:
    """Return the spot on a stand-in flop, unless it has a longer board, which will be refused."""

    def on_flop(board: str) -> Any:
        spot = _spot_from(source, flags, {"board": board})
        is_flop = len(spot.board) == len(board)
        return _spot_from(source, flags | {"board": board}, {}) if is_flop else spot

    first, second = _STAND_IN_FLOPS
    try:
        return on_flop(first)
    except InputError:  # It may block all of a small range. Any other error comes again.
        return on_flop(second)


def _spot_from(source: str | None, flags: dict[str, Any], defaults: dict[str, Any]) -> Any:
    """Return the spot that the flags describe, or `source` with the flags applied to it."""
    from upcard.poker.spots.spot import merge_keys
    from upcard.poker.spots.spot_errors import SpotError
    from upcard.poker.spots.spot_file import checked_spot, spot_in_file

    missing = [f"--{name}" for name in _REQUIRED_FLAGS if name not in flags | defaults]
    if source is None and missing:
        raise InputError(
            f"name a spot file or an example, as in `upcard solve turn`, "
            f"or add {', '.join(missing)}."
        )
    keys: dict[str, Any] = {}
    for name, value in flags.items():
        table, key = _NESTED_KEYS.get(name, (None, name))
        keys = merge_keys(keys, {table: {key: value}} if table else {key: value})
    try:
        return (
            checked_spot(defaults | keys)
            if source is None
            else spot_in_file(source, defaults, keys)
        )
    except SpotError as error:
        raise InputError(f"--{_flag_for(error.keys)}: {error.problem}") from None


def _flag_for(keys: tuple[str | int, ...]) -> str:
    """Return the flag that sets the value at these keys of a spot."""
    nested = (name for name, place in _NESTED_KEYS.items() if place[: len(keys)] == keys)
    name = next(nested, None) or str(keys[0])
    return name.replace("_", "-")
