"""A spot: the board, the pot and stacks, both ranges, and the sizes that each player may use.

The pydantic models here mirror the tables of a spot file, and check every value.
"""

import functools
from collections.abc import Mapping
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

from upcard.core.cards import parse_cards
from upcard.core.errors import SettingError, quoted, suggestion, warn_about_input
from upcard.poker.combos import all_combos, mask_of
from upcard.poker.ranges import Range
from upcard.poker.ranges.parsing import parse_range
from upcard.poker.rules.streets import FLOP_BOARD
from upcard.poker.solver.betting import MAX_RAISES, BetSize, BetSizes
from upcard.poker.solver.cfr import Numbers
from upcard.poker.sparse_range import SparseRange
from upcard.poker.spots.bet_sizes import checked_size_texts, parse_size
from upcard.poker.spots.numbers import as_number, as_whole_number
from upcard.poker.spots.spot_errors import SpotError, errors_at
from upcard.poker.spots.spot_values import (
    absolute_path,
    as_player_table,
    board_text,
    both_stacks,
    checked_rake,
    locked_share,
    lower_case,
    player_table,
    range_text,
    rejoin_decimal_keys,
    require_an_action,
    truth_value,
    without_numpy,
)

PLAYERS = ("oop", "ip")
STREETS = ("flop", "turn", "river")

_DEFAULT_SIZES = {"bet": ("75%",), "raise_": ("3x",)}
_MAX_CHIPS = 10**9


@functools.lru_cache(maxsize=32)
def cached_range(text: str) -> Range:
    """Return the range of a spot's text. Any warning about it was issued with the spot."""
    return Range.from_weights(parse_range(text).weights)


_NUMBER = BeforeValidator(as_number)
_WHOLE_NUMBER = BeforeValidator(as_whole_number)
_Chips = Annotated[float, Field(le=_MAX_CHIPS, strict=True)]
_Stack = Annotated[_Chips, Field(ge=0), _NUMBER]
_Threshold = Annotated[float, Field(ge=0, le=1000, strict=True), _NUMBER]
_Bets = Annotated[
    tuple[str, ...], BeforeValidator(lambda given: checked_size_texts(given, is_raise=False))
]
_Raises = Annotated[
    tuple[str, ...], BeforeValidator(lambda given: checked_size_texts(given, is_raise=True))
]


class _SpotTable(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given:
            if key not in keys:
                advice = suggestion(str(key), keys)
                if key in Spot.model_fields:
                    advice = "In a file it belongs at the top, before any [table]."
                raise SpotError((str(key),), f"there is no such key here. {advice}")
        return given


class Sizing(_SpotTable):
    """Sizes of bet and raise. Where one is None, it comes from a more general table.

    Attributes:
        bet: The sizes of a bet, such as "50%", "20 chips", "2e" or "allin".
        donk: Those that replace `bet` for oop when it opens a street after calling on the last.
        raise_: The sizes of a raise, which may also be such as "3x". Its key is "raise".
    """

    bet: _Bets | None = None
    donk: _Bets | None = None
    raise_: _Raises | None = Field(None, alias="raise")


class StreetSizing(Sizing):
    """Sizes for all streets, which `flop`, `turn` and `river` override on their own street."""

    flop: Sizing = Sizing.model_construct()
    turn: Sizing = Sizing.model_construct()
    river: Sizing = Sizing.model_construct()


class Player(StreetSizing):
    """One player of a spot, with any sizes of its own.

    Attributes:
        range: The hands that it may hold, such as "QQ+,AKs:0.5". If it was given as "@path", this
            is the range that the file held.
        cards: The number of cards in its hand. With 3, each two-card hand gets any third card.
    """

    range: Annotated[str, BeforeValidator(range_text)]
    cards: Annotated[Literal[2, 3] | None, _WHOLE_NUMBER] = None

    @property
    def hand_size(self) -> int:
        """The number of cards in its hand, whether or not `cards` was given."""
        return self.cards or cached_range(self.range).hand_size

    def weights(self) -> Numbers:
        """Return the weight of every combo of `hand_size` cards."""
        hands = cached_range(self.range)
        if hands.hand_size == self.hand_size:
            return hands.weights
        held = SparseRange.from_range(hands, self.hand_size)
        return held.to_dense(held.weight)


class LockSpec(_SpotTable):
    """A node lock, as a spot gives it.

    Attributes:
        line: The actions and cards that lead to the node, with * for any card.
        strategy: For each action, the range that takes it, a frequency for all hands, or "rest".
    """

    line: str = ""
    strategy: Annotated[
        dict[str, Annotated[str | float, BeforeValidator(locked_share)]],
        BeforeValidator(rejoin_decimal_keys),
        AfterValidator(require_an_action),
    ]


_PlayerOrRange = Annotated[Player, BeforeValidator(player_table)]


class Spot(_SpotTable):
    """A heads-up situation after the flop, for `solve`.

    The arguments are the keys of a spot file, with a dictionary for each of its tables.

    Attributes:
        board: The three, four or five public cards, such as "Td9d6h".
        pot: The chips in the pot, at least 0.01.
        stack: The chips that oop and ip have left. One number stands for both.
        oop: The player who is out of position, and so acts first on every street. Give a range, or
            a dictionary with "range", and perhaps with "cards" (2 or 3) and sizes of its own.
        ip: The player who is in position, given in the same way.
        sizes: The sizes of both players, such as `{"bet": ["50%"], "raise": ["3x", "allin"]}`.
            Dictionaries under "flop", "turn" and "river" override them on one street. If no bet
            size is given anywhere, a bet is 75% of the pot, and a raise is 3x unless it is given.
        max_raises: The most raises on one street, from 0 to 100.
        add_allin: The all-in is added wherever it is at most this many pots. 0 is off.
        force_allin: A size becomes the all-in if its call would leave at most this many pots.
        merge: A size is dropped if a larger one makes a pot that is larger by under this share.
        rake: The share of the final pot that the house takes, as a fraction.
        rake_cap: The most that it takes, in chips. By default there is no limit.
        chip: Bets and raises are rounded to a multiple of this many chips.
        streets: The depth limit: how many streets have betting, from 1 to 3.
        leaf: How hands are valued at the depth limit: by their equity over all runouts ("allin"),
            by a showdown on the board as it is ("showdown"), or by a value network ("network").
        networks: For the leaf "network", the folder or the file of a run of `upcard train leaves`,
            in place of the shipped networks.
        boost: Whether good draws count as made hands at the leaf "showdown".
        lock: The node locks, each a dictionary with a "line" and a "strategy".

    Raises:
        InputError: A key is unknown or missing, or its value is not allowed.

    Warns:
        InputWarning: A range may have been misread, or `leaf` is given and cannot be used.

    Example:
        >>> spot = Spot(board="Td9d6h", pot=10, stack=50, oop="QQ+,AK", ip="22+")
        >>> spot.stack
        (50.0, 50.0)
    """

    board: Annotated[str, BeforeValidator(board_text)]
    pot: Annotated[_Chips, Field(ge=0.01), _NUMBER]
    stack: Annotated[tuple[_Stack, _Stack], BeforeValidator(both_stacks)]
    oop: _PlayerOrRange
    ip: _PlayerOrRange
    sizes: StreetSizing = StreetSizing.model_construct()
    max_raises: Annotated[int, Field(ge=0, le=MAX_RAISES, strict=True), _WHOLE_NUMBER] = MAX_RAISES
    add_allin: _Threshold = 0.0
    force_allin: _Threshold = 0.0
    merge: _Threshold = 0.0
    rake: Annotated[float, Field(ge=0, strict=True), _NUMBER, AfterValidator(checked_rake)] = 0.0
    rake_cap: _Stack | None = None
    chip: Annotated[_Chips, Field(ge=0.000_001), _NUMBER] = 0.01
    streets: Annotated[int, Field(ge=1, le=3, strict=True), _WHOLE_NUMBER] = 3
    leaf: Annotated[Literal["allin", "showdown", "network"], BeforeValidator(lower_case)] = "allin"
    networks: Annotated[str | None, BeforeValidator(absolute_path)] = None
    boost: Annotated[bool, Field(strict=True), BeforeValidator(truth_value)] = False
    lock: tuple[LockSpec, ...] = ()

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**without_numpy(values))
        except ValidationError as error:
            raise SpotError.from_validation_error(error) from None
        if self.leaf != "allin" and self.streets == len(STREETS):
            raise SpotError(("leaf",), f"it needs a depth limit. {_depth_limit_advice(self)}")
        if self.boost and self.leaf != "showdown":
            raise SpotError(("boost",), 'it lifts draws at the leaf "showdown" only.')
        if self.rake and uses_network(self):
            raise SpotError(("rake",), 'the leaf "network" knows no rake. Remove one of the two.')
        if self.rake and self.rake_cap == 0:
            warn_about_input("a rake_cap of 0 means no rake. For no cap, leave it out.")
        if self.rake_cap and not self.rake:
            warn_about_input("rake_cap is not used, since there is no rake.")
        if self.ip.donk is not None or any(
            getattr(self.ip, each).donk is not None for each in STREETS
        ):
            raise SpotError(("ip",), "only oop opens a street, so ip can have no donk sizes.")
        if self.networks and self.leaf != "network":
            raise SpotError(("networks",), 'they are used at the leaf "network" only.')
        for name, player in zip(PLAYERS, self.players, strict=True):
            with errors_at(name, "cards"):
                held = all_combos(player.hand_size).mask[np.flatnonzero(player.weights())]
            if (held & mask_of(self.board_cards)).all():
                problem = f"every hand uses a card that is on the board, {self.board}."
                raise SpotError((name, "range"), problem)
        if "leaf" in self.model_fields_set and not is_depth_limited(self):
            unused = "leaf and boost are" if self.boost else "leaf is"
            warn_about_input(
                f"{unused} not used, since this spot is solved to the showdown, with no depth "
                f"limit. {_depth_limit_advice(self)}"
            )

    @property
    def players(self) -> tuple[Player, Player]:
        """`oop` and `ip`, which the solver calls players 0 and 1."""
        return self.oop, self.ip

    @functools.cached_property
    def board_cards(self) -> tuple[int, ...]:
        """The cards of the board, as numbers from 0 to 51."""
        return parse_cards(self.board)

    def choices(self, street: str, player: int) -> BetSizes:
        """Return the sizes of bet and raise that a player may use on a street.

        Each comes from the most specific table that has it.

        Args:
            street: "flop", "turn" or "river".
            player: 0 for oop, or 1 for ip.
        """
        general = [*self.players, self.sizes]
        by_street = [getattr(table, name) for table in general for name in STREETS]
        uses_defaults = all(table.bet is None for table in general + by_street)
        own = self.players[player]
        most_specific_first = (getattr(own, street), own, getattr(self.sizes, street), self.sizes)

        def sizes(key: str) -> tuple[BetSize, ...] | None:
            default = _DEFAULT_SIZES.get(key) if uses_defaults else None
            given = (getattr(table, key) for table in most_specific_first)
            texts = next((each for each in given if each is not None), default)
            streets_left = len(STREETS) - STREETS.index(street)
            return texts and tuple(parse_size(text, streets_left) for text in texts)

        return BetSizes(
            sizes("bet") or (), sizes("raise_") or (), None if player else sizes("donk")
        )

    def to_json(self) -> dict[str, Any]:
        """Return the keys that were given, in the form that `Spot(**keys)` takes."""
        return self.model_dump(mode="json", by_alias=True, exclude_unset=True)

    def replace(self, **changes: Any) -> Self:
        """Return a copy with some keys changed.

        Args:
            **changes: New values for any of the keys. A dictionary changes only the keys that it
                has, but a "bet", "donk" or "raise" directly under `sizes` replaces that of
                every table.
        """
        return type(self)(**merge_keys(self.to_json(), changes))


def streets_to_come(spot: Spot) -> tuple[str, ...]:
    """Return the names of the streets from the spot's own to the river."""
    return STREETS[len(spot.board_cards) - FLOP_BOARD :]


def is_depth_limited(spot: Spot) -> bool:
    """Return whether the spot's betting stops before the river."""
    return spot.streets < len(streets_to_come(spot))


def checked_player(name: str | None) -> str | None:
    """Return "oop" or "ip" for either in any case, and None for None."""
    if name is not None and name.lower() not in PLAYERS:
        raise SettingError("player", f"must be oop or ip, not {quoted(name)}.")
    return name and name.lower()


def uses_network(spot: Spot) -> bool:
    """Return whether a value network estimates what follows the spot's betting."""
    return spot.leaf == "network" and is_depth_limited(spot)


def _depth_limit_advice(spot: Spot) -> str:
    limits = " or ".join(map(str, range(1, len(streets_to_come(spot)))))
    if not limits:
        return "A spot on the river cannot have one, so remove leaf."
    return f"Set streets to {limits}, or remove leaf."


def merge_keys(keys: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Return a spot's keys with some changed, by the rule that `Spot.replace` describes."""
    new_sizes = changes.get("sizes")
    replaced = {"bet", "donk", "raise"} & set(new_sizes) if isinstance(new_sizes, dict) else set()

    def value_in(table: Mapping[str, Any], key: str) -> Any:
        value = table.get(key, {})
        return as_player_table(value) if key in PLAYERS else value

    def merge(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
        merged = {}
        kept = [key for key in old if key not in replaced]
        for key in [*kept, *new]:
            before, after = value_in(old, key), value_in(new, key)
            if isinstance(before, dict) and isinstance(after, dict):
                merged[key] = merge(before, after)
            else:
                merged[key] = after if key in new else before
        return merged

    return merge(keys, changes)
