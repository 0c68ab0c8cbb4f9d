"""A spot: the board, the money, both ranges and the sizes that each player may use."""

import contextlib
import functools
import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from upcard.core.cards import format_cards, parse_cards
from upcard.core.errors import InputError, printable, quoted, suggestion
from upcard.poker.combos import all_combos, mask_of
from upcard.poker.holdings import Holdings
from upcard.poker.ranges import Range
from upcard.poker.solver.betting import MAX_RAISES, Choices
from upcard.poker.solver.engine import Numbers
from upcard.poker.spots.sizes import read_size, size_texts

PLAYERS = ("oop", "ip")
STREETS = ("flop", "turn", "river")
Keys = tuple[str | int, ...]

_DEFAULT_SIZES = {"bet": ("75%",), "raise_": ("3x",)}
_MOST_CHIPS = 10**9

range_of = functools.lru_cache(maxsize=32)(Range)


class SpotError(InputError):
    """One value of a spot is at fault. `keys` lead to it."""

    def __init__(self, keys: Keys, problem: str) -> None:
        super().__init__(keys, problem)
        self.keys, self.problem = keys, problem

    def __str__(self) -> str:
        path = "".join(f" {key + 1}" if isinstance(key, int) else f".{key}" for key in self.keys)
        return f"{printable(path[1:])}: {self.problem}" if path else self.problem


@contextlib.contextmanager
def blaming(*keys: str | int) -> Iterator[None]:
    """Make what is refused inside the block the fault of a value of the spot."""
    try:
        yield
    except SpotError:
        raise
    except InputError as error:
        raise SpotError(keys, str(error)) from None


def _board_text(given: Any) -> str:
    cards = parse_cards(given, "the board")
    if not 3 <= len(cards) <= 5:
        raise InputError(f"a board has 3, 4 or 5 cards, not {len(cards)}.")
    return format_cards(cards)


def _range_text(given: Any) -> str:
    if isinstance(given, list | tuple) and all(isinstance(term, str) for term in given):
        given = ",".join(given)
    if not isinstance(given, str | Range):
        raise InputError(f'a range is text such as "QQ+,AKs", not {given!r}.')
    range_of(text := str(given))
    return text


def _both_stacks(given: Any) -> Any:
    stacks = given if isinstance(given, list | tuple) else (given, given)
    if len(stacks) != 2:
        raise InputError("give one number for both players, or two as in [400, 380].")
    return stacks


def _share(given: Any) -> str | float:
    if isinstance(given, int | float) and not isinstance(given, bool):
        if not 0 <= given <= 1:
            raise InputError(f"a frequency is from 0 to 1, not {given}.")
        return float(given)
    if isinstance(given, str) and (percent := re.fullmatch(r"\s*(\d+(\.\d+)?)\s*%\s*", given)):
        raise InputError(
            f'write {float(percent[1]) / 100:g} for a frequency, or "{percent[1]}%:1" for the '
            "best hands."
        )
    return "rest" if given == "rest" else _range_text(given)


def _with_fractions(strategy: Any) -> Any:
    """TOML reads the key b13.5, unless it is quoted, as the key 5 in a table b13."""
    if not isinstance(strategy, dict):
        return strategy
    joined: dict[str, Any] = {}
    for action, share in strategy.items():
        is_cut = isinstance(share, dict) and share and all(str(key).isdecimal() for key in share)
        joined |= {f"{action}.{k}": v for k, v in share.items()} if is_cut else {action: share}
    return joined


def _not_empty(strategy: dict[str, Any]) -> dict[str, Any]:
    if not strategy:
        raise InputError('it names no action. Write it as { b50 = "QQ+", x = "rest" }.')
    return strategy


_Chips = Annotated[float, Field(ge=0, le=_MOST_CHIPS, strict=True)]
_Bets = Annotated[tuple[str, ...], BeforeValidator(lambda v: size_texts(v, is_raise=False))]
_Raises = Annotated[tuple[str, ...], BeforeValidator(lambda v: size_texts(v, is_raise=True))]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given if isinstance(given, Mapping) else ():
            if key not in keys:
                advice = suggestion(str(key), keys)
                if key in Spot.model_fields:
                    advice = "In a file it belongs at the top, before any [table]."
                raise SpotError((str(key),), f"there is no such key here. {advice}")
        return given


class Sizing(_Table):
    """Sizes. Those that are left out come from a more general table."""

    bet: _Bets | None = None
    raise_: _Raises | None = Field(None, alias="raise")


class StreetSizing(Sizing):
    """Sizes for all streets, and for each."""

    flop: Sizing = Sizing.model_construct()
    turn: Sizing = Sizing.model_construct()
    river: Sizing = Sizing.model_construct()


class Player(StreetSizing):
    """A range, and any sizes of its own."""

    range: Annotated[str, BeforeValidator(_range_text)]
    cards: Literal[2, 3] | None = None
    """With 3, a range of two-card hands gets any third card."""

    @property
    def hand_size(self) -> int:
        """The cards in each hand."""
        return self.cards or range_of(self.range).hand_size

    def weights(self) -> Numbers:
        """Return the weight of every combo of `hand_size`."""
        hands = range_of(self.range)
        if hands.hand_size == self.hand_size:
            return hands.weights
        held = Holdings.of(hands, self.hand_size)
        return held.spread(held.weight)


class FixedPlay(_Table):
    """A node lock: at the end of `line`, each action's range, frequency or "rest"."""

    line: str = ""
    strategy: Annotated[
        dict[str, Annotated[str | float, BeforeValidator(_share)]],
        BeforeValidator(_with_fractions),
        AfterValidator(_not_empty),
    ]


_PlayerOrRange = Annotated[
    Player, BeforeValidator(lambda v: {"range": v} if isinstance(v, str | Range) else v)
]


class Spot(_Table):
    """What to solve. The arguments are a spot file's keys, with a dictionary for each table."""

    board: Annotated[str, BeforeValidator(_board_text)]
    pot: Annotated[_Chips, Field(ge=0.01)]
    stack: Annotated[tuple[_Chips, _Chips], BeforeValidator(_both_stacks)]
    oop: _PlayerOrRange
    ip: _PlayerOrRange
    sizes: StreetSizing = StreetSizing.model_construct()
    max_raises: Annotated[int, Field(ge=0, le=MAX_RAISES, strict=True)] = MAX_RAISES
    chip: Annotated[_Chips, Field(ge=0.000_001)] = 0.01
    streets: Annotated[int, Field(ge=1, le=3, strict=True)] = 3
    """The depth limit: how many streets have betting."""
    leaf: Literal["allin", "showdown"] = "allin"
    boost: Annotated[bool, Field(strict=True)] = False
    lock: tuple[FixedPlay, ...] = ()

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**_plain(values))
        except ValidationError as error:
            raise _explained(error.errors()[0]) from None
        if self.leaf != "allin" and self.streets == len(STREETS):
            raise SpotError(("leaf",), "it needs a depth limit: set streets to 1 or 2.")
        if self.boost and self.leaf != "showdown":
            raise SpotError(("boost",), 'it lifts draws at the leaf "showdown" only.')
        for name, player in zip(PLAYERS, self.players, strict=True):
            with blaming(name, "cards"):
                held = all_combos(player.hand_size).mask[np.flatnonzero(player.weights())]
            if (held & mask_of(self.board_cards)).all():
                problem = f"every hand uses a card that is on the board, {self.board}."
                raise SpotError((name, "range"), problem)

    @property
    def players(self) -> tuple[Player, Player]:
        """The one who acts first, and the other."""
        return self.oop, self.ip

    @functools.cached_property
    def board_cards(self) -> tuple[int, ...]:
        """The board as numbers."""
        return parse_cards(self.board)

    def choices(self, street: str, player: int) -> Choices:
        """Return a player's sizes on a street, each from the most particular table that has it."""
        tables = [*self.players, self.sizes]
        everywhere = [*tables, *(getattr(table, name) for table in tables for name in STREETS)]
        has_bets = any(table.bet is not None for table in everywhere)
        own = self.players[player]
        in_order = (getattr(own, street), own, getattr(self.sizes, street), self.sizes)

        def sizes(key: str) -> Any:
            given = [texts for table in in_order if (texts := getattr(table, key)) is not None]
            return tuple(
                map(read_size, given[0] if given else () if has_bets else _DEFAULT_SIZES[key])
            )

        return Choices(sizes("bet"), sizes("raise_"))

    def to_json(self) -> dict[str, Any]:
        """Return the keys that were given, as `Spot(**keys)` takes them."""
        return self.model_dump(mode="json", by_alias=True, exclude_unset=True)

    def replace(self, **changes: Any) -> Self:
        """Return a copy with some keys changed. A table's other keys stay."""
        return type(self)(**merged(self.to_json(), changes))


def merged(keys: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Return a spot's keys with some changed. New `sizes` for all replace particular ones too."""
    general = changes.get("sizes")
    replaced = {"bet", "raise"} & set(general) if isinstance(general, dict) else set()

    def merge(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
        result = {}
        for key in [*(key for key in old if key not in replaced), *new]:
            before, after = (_as_table(key, table.get(key, {})) for table in (old, new))
            both_are_tables = isinstance(before, dict) and isinstance(after, dict)
            result[key] = (
                merge(before, after) if both_are_tables else after if key in new else before
            )
        return result

    return merge(keys, changes)


def _as_table(key: str, value: Any) -> Any:
    return {"range": value} if key in PLAYERS and isinstance(value, str | Range) else value


def _plain(value: Any) -> Any:
    """Return NumPy's numbers and arrays as Python's, at any depth."""
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def _explained(error: Mapping[str, Any]) -> SpotError:
    keys, cause = tuple(error["loc"]), error.get("ctx", {}).get("error")
    keys = keys[:1] if keys[:1] == ("stack",) else keys
    if isinstance(cause, SpotError):
        return SpotError(keys + cause.keys, cause.problem)
    if isinstance(cause, InputError):
        return SpotError(keys, str(cause))
    if error["type"] == "missing":
        return SpotError(keys, "it is missing.")
    demand = {
        "model_type": "must be a table",
        "dict_type": "must be a table",
        "tuple_type": "must be a list of tables, each headed [[lock]] in a file",
    }.get(
        error["type"],
        error["msg"]
        .replace("Input should", "must")
        .replace("valid ", "")
        .replace("integer", "whole number"),
    )
    given = error["input"]
    shown = quoted(given) if isinstance(given, str) else quoted(repr(given))[1:-1]
    return SpotError(keys, f"it {demand}, not {shown}.")
