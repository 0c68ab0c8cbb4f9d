"""Laying a list of phases out as steps, and refusing a list that cannot be played.

A loop is unrolled into as many passes as the deck allows, each of which begins with a test of the
last board card. So the number of cards that a step can meet is known before any hand is dealt.
"""

import inspect
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral, Real
from typing import NamedTuple

from upcard.core.errors import InputError, whole_number
from upcard.poker.rules.deck import Deck
from upcard.poker.rules.flow import has_color
from upcard.poker.rules.phases import Needs, Phase, Repeat, checked_seats
from upcard.poker.rules.records import (
    ANY_COLOR,
    BLACK,
    MAX_DRAWS,
    MAX_HOLE_CARDS,
    MAX_OUTCOMES,
    MAX_STEPS,
    RED,
)

_COLORS = {"red": RED, "black": BLACK}
_MAX_NEED = 1000


class PlannedStep(NamedTuple):
    """One step of a hand.

    Attributes:
        phase: The phase that it runs.
        needs: What that needs here.
        place: Its place in the list as it was written. All passes of a loop have the same places.
        hole_size: The most hole cards that a seat may hold before it.
        street: How many steps up to and including this one deal to the board.
        color: The color that the last board card must have for this step to be reached,
        otherwise: and the step at which the hand goes on if it has not.
    """

    phase: Phase
    needs: Needs
    place: tuple[int, ...]
    hole_size: int
    street: int
    color: int = ANY_COLOR
    otherwise: int = 0

    @property
    def is_in_loop(self) -> bool:
        """Whether it is part of a `Repeat`."""
        *loop, _index, _part = self.place
        return bool(loop)

    @property
    def cards(self) -> tuple[int, int, int, int]:
        """The cards that it takes from each pile."""
        needs = self.needs
        return needs.hole_cards, needs.hole_cards, needs.board_cards, needs.spare_cards


def plan_steps(phases: Sequence[Phase], deck: Deck) -> tuple[PlannedStep, ...]:
    """Return the steps of a hand before its showdown.

    Raises:
        InputError: The phases cannot be played with this deck. The message names the phase.
    """
    without_loops = _Planner(deck, spare=0)
    without_loops.add_all(phases)
    planner = _Planner(deck, spare=len(deck.cards) - without_loops.cards)
    planner.add_all(phases)
    if not any(step.needs.hole_cards for step in planner.steps):
        raise InputError('no phase deals hole cards. Begin with { deal = 2, to = "hands" }.')
    return tuple(planner.steps)


@contextmanager
def errors_in_phase(number: int, phase: object, *, is_inner: bool = False) -> Iterator[None]:
    """Begin the message of any error in the block with a phase's number, counted from 1."""
    try:
        yield
    except InputError as error:
        name = f" ({type(phase).__name__})" if isinstance(phase, Phase) else ""
        raise InputError(f"{'its ' if is_inner else ''}phase {number}{name}: {error}") from None


class _Planner:
    """Adds steps, and counts the cards that they need.

    Args:
        deck: The deck.
        spare: The cards that are left for loops once each of them has had one pass.
    """

    def __init__(self, deck: Deck, spare: int) -> None:
        self.steps: list[PlannedStep] = []
        self.cards = 0
        self._deck = deck
        self._spare = spare
        self._draws = 0
        self._street = 0
        self._fewest, self._most = [0, 0], [0, 0]  # The hole cards of each seat.

    def add_all(self, phases: Sequence[Phase], loop: tuple[int, ...] = ()) -> None:
        for index, phase in enumerate(phases):
            with errors_in_phase(index + 1, phase, is_inner=bool(loop)):
                if not isinstance(phase, Repeat):
                    for part, each in enumerate(phase.parts()):
                        self._add(each, (*loop, index, part))
                elif loop:
                    raise InputError("a repeat cannot be inside another.")
                else:
                    loops_left = sum(isinstance(each, Repeat) for each in phases[index:])
                    self._add_loop(phase, index, self._spare - self._spare // loops_left)

    def _add(self, phase: Phase, place: tuple[int, ...]) -> None:
        needs = _needs_of(phase, max(self._most))
        self._street += needs.board_cards > 0
        step = PlannedStep(phase, needs, place, max(self._most), self._street)
        self.steps.append(step)
        self.cards += sum(step.cards)
        self._draws += needs.draws
        if self.cards > len(self._deck.cards):
            raise InputError(
                f"by now a hand needs {self.cards} cards, but the deck has {len(self._deck.cards)}."
            )
        for seat in (*needs.seats, *{0, 1}.difference(needs.seats)):
            least_gain, most_gain = needs.gains_of(seat)
            if self._fewest[seat] < max(needs.asks == "card" and seat in needs.seats, -least_gain):
                raise InputError(f"seat {seat} would have to discard from an empty hand.")
            self._fewest[seat] += least_gain
            self._most[seat] += most_gain
        limits = {
            "hole cards for one player": (max(self._most), MAX_HOLE_CARDS),
            "random draws": (self._draws, MAX_DRAWS),
            "steps, counting every pass of a loop": (len(self.steps), MAX_STEPS - 1),
        }
        for what, (count, limit) in limits.items():
            if count > limit:
                raise InputError(f"by now a hand has {count} {what}, and the most is {limit}.")

    def _add_loop(self, loop: Repeat, index: int, kept_back: int) -> None:
        """Add as many passes as leave `kept_back` spare cards for the loops that follow."""
        color = _COLORS[loop.color]
        matching = sum(has_color(card, color) for card in self._deck.cards)
        if not self._street:
            raise InputError("there is no board card yet whose color could decide the loop.")
        if matching == len(self._deck.cards):
            raise InputError(f"this loop cannot end, since every card in the deck is {loop.color}.")

        starts: list[int] = []
        fewest, most = self._fewest.copy(), self._most.copy()
        pass_cards = 0
        while not starts or (len(starts) < matching and pass_cards <= self._spare - kept_back):
            starts.append(len(self.steps))
            cards_before, street_before = self.cards, self._street
            self.add_all(loop.phases, (index,))
            if self._street == street_before:
                raise InputError(
                    "this loop cannot end, since none of its phases deals to the board."
                )
            pass_cards = self.cards - cards_before
            self._spare -= pass_cards if len(starts) > 1 else 0
            fewest = list(map(min, fewest, self._fewest))
            most = list(map(max, most, self._most))
        self._fewest, self._most = fewest, most
        for start in starts:
            self.steps[start] = self.steps[start]._replace(color=color, otherwise=len(self.steps))


def _needs_of(phase: Phase, hole_size: int) -> Needs:
    try:
        inspect.signature(phase.needs).bind(hole_size)
    except TypeError:
        raise InputError("its method needs must begin `def needs(self, hole_size)`.") from None
    needs = phase.needs(hole_size)
    if not isinstance(needs, Needs):
        raise InputError(f"its method needs must return a poker.Needs, not {needs!r}.")
    if needs.asks not in ("", "bid", "card"):
        raise InputError(f'it may ask for a "bid" or a "card", not {needs.asks!r}.')
    for name in ("spare_cards", "board_cards", "draws", "hole_cards"):
        whole_number(name, getattr(needs, name), 0, _MAX_NEED)
    for name in ("gains", "other_gains"):
        gains = getattr(needs, name)
        if not (_is_list_of(Integral, gains) and len(gains) == 2 and gains[0] <= gains[1]):
            raise InputError(f"its {name} must be the least and the most cards, not {gains!r}.")
    is_list = _is_list_of(Real, needs.odds)
    if not is_list or len(needs.odds) > MAX_OUTCOMES or min(needs.odds, default=-1) < 0:
        raise InputError(f"its odds must be 1 to {MAX_OUTCOMES} chances, not {needs.odds!r}.")
    if not math.isclose(sum(needs.odds), 1):
        raise InputError(f"its odds add up to {sum(needs.odds):g}, and not to 1.")
    return needs._replace(seats=checked_seats("seats", needs.seats))


def _is_list_of(kind: type, given: object) -> bool:
    return isinstance(given, list | tuple) and all(isinstance(each, kind) for each in given)
