"""The poker games that have a class of their own, and the games that come from a file."""

import dataclasses
import functools
import inspect
import re
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

from upcard.core.errors import InputError, SettingError, quoted, whole_number
from upcard.core.game import Game
from upcard.core.positions import SEED_BITS, read_position, replay
from upcard.poker.rules.codec import PokerCodec
from upcard.poker.rules.deals import HandDeal, deal_format
from upcard.poker.rules.freezeout import (
    HANDS_PER_LEVEL,
    LEVELS,
    MAX_HANDS,
    BlindSchedule,
    FreezeoutState,
    button_of,
)
from upcard.poker.rules.narration import FreezeoutNarrator
from upcard.poker.rules.payoffs import Bounty
from upcard.poker.rules.phh import hand_history
from upcard.poker.rules.stakes import Stakes, checked_ante, checked_blinds, checked_stacks
from upcard.poker.rules.tables import table_of
from upcard.poker.rules.variant import BIG_BLIND, CORRECTED_REACH, SMALL_BLIND, STACK, Variant
from upcard.poker.rules.variant_file import (
    SHIPPED_FOLDER,
    arguments_in,
    read_arguments,
    shipped_arguments,
)
from upcard.runtime.files import PathLike, user_path

GAMES_WITH_A_CHAMPION = "holdem", "auction", "bounty", "toss"
"""Each is also the name of a family of games, and of a shipped blueprint."""


class _RecognisedVariant(Variant):
    """A variant that gets the bots and the exports of a shipped game, if it has the same rules."""

    def _recognise(self) -> None:
        name = next(filter(self._is_played_like, GAMES_WITH_A_CHAMPION), None)
        # Its strong bots take the stacks to be equal, and the pot to come from bets alone.
        if name == "auction" and (self.ante or not isinstance(self.stack, int)):
            self.families = ("poker", "bids")
        elif name:
            self.families = ("poker", name)
            if name == "auction" or self.stakes == _shipped_variant(name).stakes:
                self.hint_bot = "champion"

    def _is_played_like(self, name: str) -> bool:
        """Return whether it has a shipped game's rules, but for an engine's ways of asking."""
        ours, theirs = self.rules, _shipped_variant(name).rules
        return (ours.phases, ours.deck, ours.payoff) == (theirs.phases, theirs.deck, theirs.payoff)

    def export(self, position: str, names: Sequence[str]) -> list[str]:
        """Return a list with one hand history in the PHH format, which holds only plain hold'em.

        Args:
            position: A finished hand.
            names: The name of the player in each seat.
        """
        if self.rules != _shipped_variant("holdem").rules:
            return super().export(position, names)
        return [hand_history(self.parse(position), names)]


@functools.cache
def _shipped_variant(name: str) -> Variant:
    return Variant(**shipped_arguments(name))


class Holdem(_RecognisedVariant):
    """One hand of heads-up no-limit hold'em.

    Seat 0 posts the small blind, and acts first before the flop and last after it. The payoff is
    in chips.

    Args:
        stack: The chips with which each player starts, from 1 to a billion. Or one for each seat,
            as (100, 400) or "100/400".
        small_blind: The small blind, in chips, from 1.
        big_blind: The big blind, in chips. It is at least the small blind.
        ante: What both players put into the pot before the blinds.

    Raises:
        SettingError: An amount is not a whole number in its range.

    Example:
        >>> hand = Holdem(stack=100).parse("AhKh/QsQd/2h7hTc3s9d r6")
        >>> hand.apply("fold")
        >>> hand.payoff()
        2
    """

    has_auction = False
    fold_cost = 0.0  # Each game has its own, from its blinds.

    def __init__(
        self,
        stack: int | str = STACK,
        small_blind: int = SMALL_BLIND,
        big_blind: int = BIG_BLIND,
        ante: int = 0,
    ) -> None:
        phases = shipped_arguments("auction" if self.has_auction else "holdem")["phases"]
        blinds = checked_blinds((small_blind, big_blind), least=1)
        super().__init__(phases, stack=stack, blinds=blinds, ante=ante)
        self.fold_cost = super().fold_cost
        self._recognise()


class Auction(Holdem):
    """Hold'em with a sealed auction for a third hole card (MIT Pokerbots 2024).

    Both players bid once the flop is dealt. The higher bidder pays the lower bid into the pot and
    gets a third card. On a tie, both pay and both get a card.

    Args:
        stack: The chips with which each player starts, from 1 to a billion, or one for each seat.
        small_blind: The small blind, in chips, from 1.
        big_blind: The big blind, in chips. It is at least the small blind.
        ante: What both players put into the pot before the blinds.

    Example:
        >>> view = Auction().parse("AhKh/QsQd/2h7hTc3s9d/4c5c c x b10 b3").view(1)
        >>> len(view.hole), view.pot
        (3, 7)
    """

    families = ("poker", "auction")
    has_auction = True


class VariantFile(_RecognisedVariant):
    """A poker variant from a TOML file, whose values the options replace."""

    def __init__(
        self,
        path: Path,
        stack: int | str | None = None,
        small_blind: int | None = None,
        big_blind: int | None = None,
        ante: int | None = None,
        as_in_engine: bool = False,
    ) -> None:
        is_shipped = path.parent == SHIPPED_FOLDER
        arguments = shipped_arguments(path.stem) if is_shipped else read_arguments(path)
        written = Variant(**arguments).stakes
        small, big = written.blinds
        stakes: dict[str, Any] = {
            "stack": written.stacks if stack is None else stack,
            "blinds": (
                small if small_blind is None else small_blind,
                big if big_blind is None else big_blind,
            ),
            "ante": written.ante if ante is None else ante,
        }
        super().__init__(**arguments | stakes, as_in_engine=as_in_engine)
        self.source_file = None if is_shipped else path
        self._recognise()


def read_variant(source: PathLike, **stakes: Any) -> Variant:
    """Read a poker variant from a TOML file, or one that comes with upcard.

    Args:
        source: The path of the file, or a name such as "toss".
        **stakes: A `stack`, `small_blind`, `big_blind` or `ante` in place of the file's.

    Returns:
        The game.

    Raises:
        InputError: The file cannot be read or played. The message names the phase and the cause.

    Example:
        >>> toss = read_variant("toss")
        >>> toss.parse("9s3hAh/Ks2d6h/3s3dKc4h r4 c dKs d9s x x x x r2 r4 c").payoff()
        8
    """
    is_shipped = source in [file.stem for file in SHIPPED_FOLDER.glob("*.toml")]
    path = SHIPPED_FOLDER / f"{source}.toml" if is_shipped else user_path(source)
    try:
        return VariantFile(path, **stakes)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def variant_table(game: Game) -> dict[str, Any] | None:
    """Return a variant as JSON data, or None for another game or one that needs a user's code."""
    if not isinstance(game, Variant) or any(
        getattr(type(game), name) is not getattr(Variant, name)
        for name in ("begin", "parse", "narrator", "version")
    ):
        return None
    rules, (stacks, blinds, ante) = game.rules, game.stakes
    if not rules.is_built_in:
        return None
    table = {
        "stack": list(stacks),
        "blinds": list(blinds),
        "ante": ante,
        "fold_when_free": rules.fold_when_free,
        "as_in_engine": rules.as_in_engine,
        "deck": dataclasses.asdict(rules.deck),
        "phases": list(map(table_of, rules.phases)),
    }
    if isinstance(rules.payoff, Bounty):
        table["bounty"] = dataclasses.asdict(rules.payoff)
    return table


def variant_from_table(table: Any) -> Variant:
    """Return the game that `variant_table` described."""
    return Variant(**arguments_in(table))


@functools.cache
def __getattr__(name: str) -> type[Variant]:
    """Return a class for each file in `variants`, by the file's name with _ for a dash.

    Its summary is the file's first line, and its options are those of `VariantFile`.
    """
    path = SHIPPED_FOLDER / f"{name.replace('_', '-')}.toml"
    if not path.is_file():
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    stacks, (small_blind, big_blind), ante = _shipped_variant(path.stem).stakes
    defaults = {
        "stack": stacks[0],
        "small_blind": small_blind,
        "big_blind": big_blind,
        "ante": ante,
    }
    _, *options = inspect.signature(VariantFile).parameters.values()
    options = [each.replace(default=defaults.get(each.name, each.default)) for each in options]
    summary, *_ = path.read_text("utf-8").splitlines()
    members = {
        "__init__": functools.partialmethod(VariantFile.__init__, path),
        "__signature__": inspect.Signature(options),
        "__doc__": summary.removeprefix("# "),
        "__module__": __name__,
    }
    return type(name, (VariantFile,), members)


class Freezeout(Game):
    """Hold'em with rising blinds, until one player has no chips. A win is worth 1.

    After 1,000 hands, the player with more chips wins.

    Args:
        stack: The chips with which each player starts, from 1 to a billion, or one for each.
        blinds: The two blinds of each level, as in "5/10,10/20" or [(5, 10), (10, 20)].
            The last level stays. By default they rise from 1/2 to 300/600.
        hands_per_level: How many hands are played at each level.
        ante: What both players put into each pot before the blinds.

    Example:
        >>> Freezeout().parse("AsAd/7c2d/Kh9s4c3dJh r1000 c").payoff()
        1
    """

    max_payoff = 1
    max_corrected_payoff = CORRECTED_REACH
    unit = "a game (+1 a win, -1 a loss)"
    families: tuple[str, ...] = ("poker",)
    knows_luck = True
    block_deals = 2
    default_n = 400

    def __init__(
        self,
        stack: int | str = 1000,
        blinds: str | None = None,
        hands_per_level: int = HANDS_PER_LEVEL,
        ante: int = 0,
    ) -> None:
        self._schedule = BlindSchedule(
            LEVELS if blinds is None else _checked_levels(blinds),
            whole_number("hands_per_level", hands_per_level, 1, MAX_HANDS),
            checked_ante(ante),
        )
        self._first_stakes: Stakes = self._schedule.stakes(0, checked_stacks(stack))
        self.stack = self._first_stakes.stack
        self.rules = _shipped_variant("holdem").rules

    def deal(self, rng: Random) -> FreezeoutState:
        """Begin a game whose cards are drawn from `rng`."""
        return self._begin(rng.getrandbits(SEED_BITS), [])

    def _begin(self, seed: int, written: list[HandDeal]) -> FreezeoutState:
        stacks = self._first_stakes.stacks
        return FreezeoutState(deal_format(self.rules), seed, stacks, self._schedule, written)

    def parse(self, position: str) -> FreezeoutState:
        """Return the game that a position describes.

        Args:
            position: The hands so far, joined by semicolons, each written as in hold'em. It may
                begin with "seed=N", which deals the later hands.

        Raises:
            InputError: The position is malformed, or has an illegal action.
        """
        seed, deals = read_position(position)
        read = deal_format(self.rules).read
        state = self._begin(seed, [read(deal.cards)[0] for deal in deals])
        for number, deal in enumerate(deals):
            if number >= len(state.hands):
                raise InputError(f"the position's deal {number + 1} does not follow a hand's end.")
            for word in deal.actions:
                if state.hands[number].seat is None:
                    raise InputError(
                        f"the position's deal {number + 1} is over before {quoted(word)}."
                    )
                replay(state, word, number)
        return state

    def codec(self, **options: Any) -> PokerCodec:
        """Return the observations and discrete actions that the environments use.

        Args:
            **options: `bets`, a list of sizes as fractions of the pot.
        """
        return PokerCodec(self.rules, **options)

    def narrator(self) -> FreezeoutNarrator:
        """Return the object that shows a game to a person."""
        return FreezeoutNarrator(self, self.rules, self._first_stakes, Variant.hint_bot)

    def export(self, position: str, names: Sequence[str]) -> list[str]:
        """Return each hand of a game as a hand history in the PHH format.

        Args:
            position: A finished game.
            names: The names of the two players, starting with the first hand's small blind.
        """
        histories = []
        for number, hand in enumerate(self.parse(position).hands):
            button = button_of(number)
            histories.append(hand_history(hand, (names[button], names[1 - button])))
        return histories


def _checked_levels(blinds: Any) -> tuple[tuple[int, int], ...]:
    levels = re.split(r"[,\s]+", blinds.strip()) if isinstance(blinds, str) else blinds
    if not isinstance(levels, list | tuple) or not levels:
        raise SettingError("blinds", f'must be levels such as "5/10,10/20", not {blinds!r}.')
    return tuple(checked_blinds(level, least=1) for level in levels)
