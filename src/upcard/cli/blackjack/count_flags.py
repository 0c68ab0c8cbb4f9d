"""The arguments and flags that the commands about counting share."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from upcard.cli.options import flag, given_flags
from upcard.core.errors import InputError, quoted

if TYPE_CHECKING:
    from upcard.blackjack import BetSettings, ShoeSettings

_SYSTEM = Argument(
    metavar="SYSTEM",
    help="hi-lo, ko, hi-opt-2, omega-2, zen or halves, or ten tags from the ace to the ten.",
)
SystemWords = Annotated[list[str], _SYSTEM]
OptionalSystemWords = Annotated[list[str] | None, _SYSTEM]
IndexSets = Annotated[
    list[str] | None,
    flag("SET", "illustrious-18, fab-4, all, or a file. It may be repeated.", default="none"),
]


def system_text(words: list[str]) -> str:
    """Join the words of a system. They include any flag that the command does not know."""
    for word in words:
        if word.startswith("--") or (word[:2].removeprefix("-").isalpha() and word[0] == "-"):
            raise InputError(f"there is no option {quoted(word)}. --help lists them.")
    return " ".join(words)


def shoe_flags(
    penetration: Annotated[
        float, flag("SHARE", "The share of the shoe in front of the cut card.")
    ] = 0.75,
    players: Annotated[int, flag("N", "Players at the table. The counter acts last.")] = 1,
    rounding: Annotated[
        str, flag("floor|truncate|nearest", "How a count is made whole.")
    ] = "floor",
    deck_estimate: Annotated[
        str, flag("exact|quarter|half|whole", "To what part of a deck the cards left are judged.")
    ] = "exact",
    running_count: Annotated[
        bool, Option("--running-count", help="Decide by the running count, as in KO.")
    ] = False,
    initial_count: Annotated[
        int | None, flag("N", "Where that running count starts.", default="KO's way")
    ] = None,
) -> "ShoeSettings":
    """Return the settings that the flags describe."""
    flags: dict[str, Any] = dict(locals())
    from upcard.blackjack import ShoeSettings

    return ShoeSettings(**flags)


def betting_flags(
    ramp: Annotated[
        str | None, flag("RAMP", "Counts and the bet from each up, as 0:1,1:2,2:4. 0 sits out.")
    ] = None,
    spread: Annotated[
        float | None, flag("N", "Find the best ramp whose top bet is at most N times its least.")
    ] = None,
    bankroll: Annotated[
        float | None, flag("B", "What may be lost, in the unit of the bets.")
    ] = None,
    risk: Annotated[
        float | None, flag("CHANCE", "The best ramp's highest risk of ruin.", default="0.05")
    ] = None,
    chip: Annotated[
        float | None, flag("SIZE", "The best ramp's bets are multiples of this.", default="1")
    ] = None,
    sit_out: Annotated[
        bool | None, Option(help="Let the best ramp sit out the bad counts.", show_default=False)
    ] = None,
    hours: Annotated[float | None, flag("H", "Give the chance of ruin within this time.")] = None,
    goal: Annotated[
        float | None, flag("WIN", "Give the chance of winning this before ruin.")
    ] = None,
    rounds_per_hour: Annotated[
        float | None, flag("N", "The rounds dealt in an hour.", default="100")
    ] = None,
) -> dict[str, Any]:
    """Return the fields of `BetSettings` that were given."""
    return given_flags(locals())


def changed_betting(earlier: "BetSettings", given: dict[str, Any]) -> "BetSettings":
    """Return some betting with the flags on top. A new ramp or spread replaces either."""
    kept = earlier.model_dump(exclude_defaults=True)
    if "ramp" in given:
        kept = {name: kept[name] for name in kept.keys() - {"spread", "risk", "chip", "sit_out"}}
    if "spread" in given:
        kept.pop("ramp", None)
    return type(earlier)(**kept | given)
