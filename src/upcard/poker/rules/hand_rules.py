"""A variant's rules without its stakes, in the form that the kernels take."""

import dataclasses
import functools
import itertools
from collections.abc import Sequence
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from upcard.core.errors import InputError
from upcard.jit.pointers import address_of
from upcard.poker.combos import mask_of
from upcard.poker.rules import records
from upcard.poker.rules.betting import UNLIMITED_BETS
from upcard.poker.rules.deck import Deck
from upcard.poker.rules.payoffs import Payoff, Secrets
from upcard.poker.rules.phases import Betting, Dealing, Phase, Repeat
from upcard.poker.rules.plan import PlannedStep, plan_steps
from upcard.poker.rules.records import HAND, MAX_SECRET_LENGTH, MAX_SETTINGS, NOBODY, STEP
from upcard.poker.rules.streets import BOARD_SIZES, HOLE_CARDS, HOLE_CARDS_WITH_THIRD

FLOP_DEAL, AFTER_FLOP_DEAL, TURN_DEAL, LAST_DEAL = range(4)
"""The numbers by which `HandState.luck` counts chance events. The last has all the rest."""

_ASKS = {"": records.NOTHING, "bid": records.BIDS, "card": records.CARDS}
_SECRET_SAMPLES = 2048
_SECRETS = records.offset_of("secrets")


@dataclasses.dataclass(frozen=True)
class HandRules:
    """All that decides how a hand goes, apart from the chips that it starts with.

    Making one checks the phases. Nothing is compiled until `steps` is first used.

    Attributes:
        phases: The phases, in order.
        deck: The deck.
        payoff: How hands are ranked and paid.
        fold_when_free: Whether a player may fold when there is nothing to call.
        as_in_engine: See `Variant`.
    """

    phases: tuple[Phase, ...]
    deck: Deck
    payoff: Payoff
    fold_when_free: bool
    as_in_engine: bool

    def __post_init__(self) -> None:
        self.plan, self.sample_secrets  # noqa: B018

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave out what is cached, since the addresses in it hold only in this process."""
        return hand_rules, tuple(getattr(self, each.name) for each in dataclasses.fields(self))

    @functools.cached_property
    def plan(self) -> tuple[PlannedStep, ...]:
        """The steps before the showdown."""
        return plan_steps(self.phases, self.deck)

    @functools.cached_property
    def pile_sizes(self) -> tuple[int, ...]:
        """The cards in each pile of a deal."""
        return tuple(map(sum, zip(*(step.cards for step in self.plan), strict=True)))

    @functools.cached_property
    def pile_starts(self) -> tuple[int, ...]:
        """Where each pile begins in a deal's cards, and then their number."""
        return (0, *itertools.accumulate(self.pile_sizes))

    @functools.cached_property
    def draw_odds(self) -> tuple[tuple[float, ...], ...]:
        """The probability of each outcome, for each random draw of a deal."""
        return tuple(tuple(step.needs.odds) for step in self.plan for _ in range(step.needs.draws))

    @functools.cached_property
    def has_bids(self) -> bool:
        """Whether any phase asks for bids."""
        return any(step.needs.asks == "bid" for step in self.plan)

    @functools.cached_property
    def has_holdem_cards(self) -> bool:
        """Whether the cards come as in hold'em, with perhaps a third, and are ranked as usual."""
        streets = [step.needs.board_cards for step in self.plan if step.needs.board_cards]
        return (
            all(
                step.phase.only_deals and step.hole_size <= HOLE_CARDS_WITH_THIRD
                for step in self.plan
            )
            and self.plan[0].needs.hole_cards == self.pile_sizes[0] == HOLE_CARDS
            and not any(step.needs.spare_cards and not step.street for step in self.plan)
            and (0, *itertools.accumulate(streets)) == BOARD_SIZES
            and self.deck == Deck()
            and not (self.has_loop or self.overrides("strength"))
        )

    @functools.cached_property
    def moves_chips(self) -> bool:
        """Whether chips may go into the pot other than by betting."""
        return any(step.phase.moves_chips for step in self.plan)

    @functools.cached_property
    def has_loop(self) -> bool:
        """Whether the cards decide which steps are reached."""
        return any(step.color for step in self.plan)

    @functools.cached_property
    def is_built_in(self) -> bool:
        """Whether all its phases, and its payoff, are upcard's own."""
        loops = [phase.phases for phase in self.phases if isinstance(phase, Repeat)]
        phases = itertools.chain(self.phases, *loops)
        return is_built_in(self.payoff) and all(map(is_built_in, phases))

    @property
    def may_tell_suits_apart(self) -> bool:
        """Whether one suit may be worth more than another, as in a loop or a user's twist."""
        return self.has_loop or not self.is_built_in

    @functools.cached_property
    def deal_decides_loop(self) -> bool:
        """Whether it has a loop that no player can lengthen, as by a discard onto the board."""
        losses = (step.needs.gains_of(seat)[0] < 0 for step in self.plan for seat in range(2))
        return self.has_loop and not any(losses)

    @functools.cached_property
    def first_decision(self) -> int:
        """The first step at which a player may be asked, or else the showdown."""
        asking = (number for number, step in enumerate(self.plan) if _asks_of(step))
        return next(asking, len(self.plan))

    def overrides(self, method: str) -> bool:
        """Return whether the payoff has a `strength` or `settle` of its own."""
        return getattr(type(self.payoff), method) is not getattr(Payoff, method)

    @functools.cached_property
    def sample_secrets(self) -> Secrets:
        """Some secrets of the payoff's, which show how long they are."""
        secrets = self.payoff.draw_secrets(Random(0))
        self.secret_numbers(secrets)
        return secrets

    @functools.cached_property
    def secret_pool(self) -> NDArray[np.uint8]:
        """Many draws of the secrets, for a rollout that lacks them: [draw, whose, symbol]."""
        rng = Random(0)
        count = 1 if self.sample_secrets == Secrets() else _SECRET_SAMPLES
        draws = b"".join(self.secret_numbers(self.payoff.draw_secrets(rng)) for _ in range(count))
        return np.frombuffer(draws, np.uint8).reshape(count, -1, MAX_SECRET_LENGTH)

    def secret_numbers(self, secrets: Secrets) -> bytes:
        """Return the fields `secrets` and `hidden` of a hand's record, as one run of bytes."""
        try:
            texts = [bytes(map(self.payoff.symbols.index, text)) for text in secrets.own]
            texts.append(bytes(map(self.payoff.symbols.index, secrets.hidden)))
        except (AttributeError, TypeError, ValueError):
            texts = []
        if len(texts) != len(Secrets().own) + 1 or max(map(len, texts)) > MAX_SECRET_LENGTH:
            raise InputError(
                f"{type(self.payoff).__name__}.draw_secrets must return a poker.Secrets of texts, "
                f"each with up to {MAX_SECRET_LENGTH} of {self.payoff.symbols}, not {secrets!r}."
            )
        return b"".join(text.ljust(MAX_SECRET_LENGTH, b"\0") for text in texts)

    @functools.cached_property
    def new_hand(self) -> bytes:
        """The record of a hand that has no deal and no chips yet."""
        hand = np.zeros(1, HAND)
        hand["undealt"] = mask_of(self.deck.cards)
        hand["next_slots"] = self.pile_starts[:-1]
        hand["folder"] = hand["called"] = NOBODY
        hand["fold_when_free"] = self.fold_when_free
        hand["asks_all_in"] = self.fold_when_free and self.as_in_engine
        hand["keeps_log"] = True
        return hand.tobytes()

    def with_secrets(self, seat: int, secret: str, theirs: str = "") -> bytearray:
        """Return a `new_hand` in which one seat has its secret, and perhaps the other too."""
        memory = bytearray(self.new_hand)
        if secret:
            numbers = self.secret_numbers(Secrets((theirs, secret) if seat else (secret, theirs)))
            memory[_SECRETS : _SECRETS + len(numbers)] = numbers
        return memory

    @functools.cached_property
    def steps(self) -> NDArray[np.void]:
        """The `STEP` records, with the addresses of the phases' kernels."""
        steps = np.zeros(len(self.plan) + 1, STEP)
        for planned, step in zip(self.plan, steps, strict=False):
            _write_step(planned, step)
        showdown = steps[-1]
        showdown["is_showdown"] = showdown["only_deals_ahead"] = True
        if self.overrides("settle"):
            showdown["run"] = _compile(self.payoff, "settle", showdown)
        if self.overrides("strength"):
            showdown["strength"] = _compile(self.payoff, "strength", showdown, np.dtype(np.int64))
        self._mark_what_is_ahead(steps)
        return steps

    def _mark_what_is_ahead(self, steps: NDArray[np.void]) -> None:
        """Fill in the fields for rollouts, each of which sums up the steps from there on."""
        betting = [
            number for number, step in enumerate(self.plan) if isinstance(step.phase, Betting)
        ]
        asks_all_in = self.fold_when_free and self.as_in_engine
        # Even a player who is all-in by the blinds may have one to call.
        always_asked = betting if asks_all_in else betting[:1]
        for number, planned in reversed(list(enumerate(self.plan))):
            step, later, needs = steps[number], steps[number + 1], planned.needs
            has_chance = bool(sum(planned.cards) or needs.draws)
            step["is_chance"] = has_chance and number >= self.first_decision
            step["has_chance_ahead"] = has_chance or later["has_chance_ahead"]
            step["has_bids_ahead"] = needs.asks == "bid" or later["has_bids_ahead"]
            step["moves_chips_ahead"] = planned.phase.moves_chips or later["moves_chips_ahead"]
            only_deals = planned.phase.only_deals and not (needs.draws or planned.color)
            step["only_deals_ahead"] = only_deals and later["only_deals_ahead"]
            has_choice = needs.asks == "card" or number in always_asked
            step["has_choice_ahead"] = has_choice or later["has_choice_ahead"]
            deals_board = isinstance(planned.phase, Dealing) and needs.board_cards > 0
            is_plain = number in betting or needs.asks == "bid" or deals_board
            if is_plain and not planned.color and later["board_to_come"] >= 0:
                step["board_to_come"] = later["board_to_come"] + needs.board_cards
            else:
                step["board_to_come"] = -1


@functools.lru_cache(maxsize=256)
def hand_rules(
    phases: tuple[Phase, ...], deck: Deck, payoff: Payoff, fold_when_free: bool, as_in_engine: bool
) -> HandRules:
    """Return the rules, which all games with the same phases share."""
    return HandRules(phases, deck, payoff, fold_when_free, as_in_engine)


def is_built_in(part: Phase | Payoff) -> bool:
    """Return whether a phase or a payoff is one of upcard's own."""
    return type(part).__module__ in (Phase.__module__, Payoff.__module__)


def _asks_of(step: PlannedStep) -> int:
    return records.BETS if isinstance(step.phase, Betting) else _ASKS[step.needs.asks]


def _write_step(planned: PlannedStep, step: Any) -> None:
    phase, needs = planned.phase, planned.needs
    step["asks"] = _asks_of(planned)
    step["color"], step["otherwise"] = planned.color, planned.otherwise
    if isinstance(phase, Betting):
        step["first_seat"] = phase.opener
        step["limit"] = phase.size or 0
        step["max_bets"] = phase.max_bets or UNLIMITED_BETS
        return
    step["run"] = _compile(phase, "run", step)
    step["first_seat"], step["last_seat"] = needs.seats[0], needs.seats[-1]
    step["cards"], step["draws"] = planned.cards, needs.draws
    step["thresholds"] = thresholds_of(needs.odds)
    if planned.street > 1:
        step["deal_number"] = min(planned.street, LAST_DEAL)
    elif planned.street and not needs.board_cards:
        step["deal_number"] = AFTER_FLOP_DEAL


def thresholds_of(odds: Sequence[float]) -> NDArray[np.float64]:
    """Return the chance of each outcome or an earlier one. From the last on, it is above 1."""
    thresholds = np.full(records.MAX_OUTCOMES, np.inf)
    thresholds[: len(odds) - 1] = np.cumsum(odds[:-1])
    return thresholds


def _compile(owner: Phase | Payoff, method: str, step: Any, *more: np.dtype[Any]) -> int:
    """Compile a method, and write the numbers that it will find in `self` into a step."""
    values = {each.name: getattr(owner, each.name) for each in dataclasses.fields(owner)}
    numbers = {name: value for name, value in values.items() if isinstance(value, int | float)}
    if len(numbers) > MAX_SETTINGS:
        raise InputError(f"{type(owner).__name__} may have up to {MAX_SETTINGS} numeric fields.")
    fields = [(name, "f8" if isinstance(value, float) else "i8") for name, value in numbers.items()]
    settings = np.dtype([*fields, ("", "i8")][: len(fields) or 1], align=True)
    if numbers:
        packed = np.array([tuple(numbers.values())], settings)
        step["settings"][: len(numbers)] = packed.view(np.int64)
    function = getattr(type(owner), method)
    return address_of(function, settings, HAND, *more, returns_number=method != "run")
