"""The rule flags that every blackjack command takes."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

if TYPE_CHECKING:
    from upcard.blackjack import Rules


def _number_or_word(text: str) -> int | str:
    try:
        return int(text)
    except ValueError:
        return text


def rule_flags(
    decks: Annotated[
        int, Option(metavar="N|infinite", help="Decks in the shoe.", parser=_number_or_word)
    ] = 6,
    h17: Annotated[bool, Option("--h17/--s17", help="Dealer hits or stands on soft 17.")] = False,
    double: Annotated[
        str, Option(metavar="any|9-11|10-11|9-10", help="Hands that may double.")
    ] = "any",
    das: Annotated[bool, Option(help="Allow doubling after a split.")] = True,
    split_hands: Annotated[
        int, Option(metavar="N", help="Most hands after splitting; 1 forbids it.")
    ] = 4,
    resplit_aces: Annotated[bool, Option(help="Allow aces to be split again.")] = False,
    surrender: Annotated[bool, Option(help="Allow late surrender.")] = False,
    blackjack_pays: Annotated[
        str, Option(metavar="PAYOUT", help="What a natural wins, such as 3:2, 6:5, 1.2 or 0.")
    ] = "3:2",
    peek: Annotated[bool, Option(help="Dealer checks for a natural first.")] = True,
    hit_split_aces: Annotated[bool, Option(help="Allow split aces to hit.")] = False,
    early_surrender: Annotated[
        bool, Option(help="Allow surrender before the dealer checks for a natural.")
    ] = False,
    charlie: Annotated[
        int | None, Option(metavar="N", help="A hand of this many cards wins, unless it is bust.")
    ] = None,
) -> "Rules":
    """Return the rules that the flags describe."""
    flags: dict[str, Any] = dict(locals())
    from upcard.blackjack import Rules

    return Rules(**flags)
