"""The names of a variant's betting rounds, which come from its list of phases."""

import functools
from collections import Counter
from typing import NamedTuple

from upcard.poker.evaluator.tables import SUIT_COUNT
from upcard.poker.rules.commentary import STREET_NAMES
from upcard.poker.rules.flow import COLOR_OF_SUIT
from upcard.poker.rules.hand_rules import HandRules
from upcard.poker.rules.phases import Betting
from upcard.poker.rules.view import View


class Street(NamedTuple):
    """A part of a hand in which the players decide something.

    Attributes:
        order: Its place in the hand.
        name: What a table calls it, such as "Turn".
        is_limit: Whether all its bets have one fixed size.
    """

    order: int
    name: str
    is_limit: bool = False

    @property
    def phrase(self) -> str:
        """Its name as the end of a sentence, such as "on the turn"."""
        name = self.name.lower()
        if name.startswith(("before ", "after ")):
            return name
        return f"in {name}" if name.startswith("round ") else f"on the {name}"


@functools.lru_cache(maxsize=256)
def streets_by_step(rules: HandRules) -> tuple[Street, ...]:
    """Return the street of each step of a variant. All passes of a loop have the same streets.

    A street is named after the deals to the board before it. Betting rounds that would share a name
    are numbered, and so are those of a game without a board.
    """
    phases = {step.place: step for step in rules.plan}
    names, deals = {}, 0
    for place, step in phases.items():
        deals += step.needs.board_cards > 0
        names[place] = STREET_NAMES[min(deals, len(STREET_NAMES) - 1)]

    rounds = {
        place: each.phase for place, each in phases.items() if isinstance(each.phase, Betting)
    }
    rounds_with_name = Counter(names[place] for place in rounds)
    numbers = Counter[str]()
    streets, name_without_board = {}, "Round 1"
    for order, (place, name) in enumerate(names.items()):
        if place in rounds:
            numbers[name] += 1
            name_without_board = f"Round {numbers[name]}"
            if rounds_with_name[name] > 1:
                name = f"{name} (round {numbers[name]})"
        is_limit = place in rounds and rounds[place].size is not None
        streets[place] = Street(order, name if deals else name_without_board, is_limit)
    return tuple(streets[step.place] for step in rules.plan)


def is_last_round(rules: HandRules, view: View) -> bool:
    """Return whether the showdown comes straight after the betting round that a view is in."""
    step = view.history()[-1].step + 1
    while step < len(rules.plan) and (color := rules.plan[step].color):
        if COLOR_OF_SUIT[view.board[-1] % SUIT_COUNT] == color:
            return False
        step = rules.plan[step].otherwise
    return step == len(rules.plan)
