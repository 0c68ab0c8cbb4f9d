"""Reading the Poker Hand History format (Kim 2024), with one hand in a file or many.

Its players are numbered from the first to act after the flop. Heads-up that is the big blind, and
the lists of blinds and antes are then in the other order.
"""

import functools
import tomllib
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Annotated, Any

import pydantic

from upcard.core.cards import parse_cards
from upcard.poker.reviews.records import (
    OTHER_GAME,
    ZERO,
    HandRecord,
    MoveKind,
    RecordedMove,
    SkippedHandError,
)

_NO_LIMIT_HOLDEM = "NT"
_Amount = Annotated[Decimal, pydantic.Field(ge=0, le=10**15)]
_AMOUNT = pydantic.TypeAdapter[Decimal](_Amount)


class _PhhFields(pydantic.BaseModel):
    antes: list[_Amount]
    blinds_or_straddles: list[Decimal]
    starting_stacks: list[_Amount]
    actions: list[str]
    players: list[str] = []
    finishing_stacks: list[_Amount] | None = None


def hands_in(text: str) -> Iterator[tuple[str, Callable[[], HandRecord]]]:
    """Yield each hand's name, and a function that reads it or raises `SkippedHandError`.

    Raises:
        tomllib.TOMLDecodeError: The text is not TOML.
    """
    document = tomllib.loads(text, parse_float=Decimal)
    for name, fields in ({"1": document} if "variant" in document else document).items():
        if isinstance(fields, dict) and "variant" in fields:
            yield str(fields.get("hand", name)), functools.partial(_record, fields)


def _record(given: dict[str, Any]) -> HandRecord:
    if given["variant"] != _NO_LIMIT_HOLDEM:
        raise SkippedHandError(OTHER_GAME)
    stated_stacks = given.get("starting_stacks")
    if isinstance(stated_stacks, list) and Decimal("inf") in stated_stacks:
        raise SkippedHandError("its stacks are not known")
    fields = _PhhFields.model_validate(given)
    stacks, finals = fields.starting_stacks, fields.finishing_stacks
    names = fields.players or [f"p{number}" for number in range(1, len(stacks) + 1)]
    lists = names, fields.antes, fields.blinds_or_straddles, finals or stacks
    if any(len(each) != len(stacks) for each in lists):
        raise SkippedHandError("its lists are not all for the same number of players")
    # A negative blind is one that a newcomer posts, and that does not change who opens.
    antes, blinds = fields.antes, list(map(abs, fields.blinds_or_straddles))
    big_blind = max(blinds[:2], default=ZERO)
    if len(stacks) == 2:
        antes, blinds = antes[::-1], blinds[::-1]

    record = HandRecord(names, stacks, {}, big_blind, [], (), final_stacks=finals)
    record.moves.extend(RecordedMove(0, player, "dead", each) for player, each in enumerate(antes))
    record.moves.extend(
        RecordedMove(0, player, "blind", each) for player, each in enumerate(blinds)
    )
    places = {f"p{player + 1}": player for player in range(len(stacks))}
    for action in fields.actions:
        street = max(len(record.board) - 2, 0)
        match action.partition("#")[0].split():
            case ["d", "db", cards]:
                record = record._replace(board=record.board + parse_cards(cards))
            case ["d", "dh", player, cards] | [player, "sm", cards] if player in places:
                if "?" not in cards and cards != "-":
                    record.holes[places[player]] = parse_cards(cards)
            case [player, "f" | "cc" as verb] if player in places:
                kind: MoveKind = "fold" if verb == "f" else "call"
                record.moves.append(RecordedMove(street, places[player], kind))
            case [player, "cbr", amount] if player in places:
                total = _AMOUNT.validate_python(amount)
                record.moves.append(RecordedMove(street, places[player], "raise", total))
            case [] | [_, "sm"]:
                pass
            case _:
                raise SkippedHandError("it has an action that is not one of PHH")
    return record
