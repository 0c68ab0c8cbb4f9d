"""Dealing hands in a solved spot, for a person to practise on."""

from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple

from upcard.core.cards import parse_cards
from upcard.core.errors import InputError, quoted
from upcard.poker.spots.situation import Situation
from upcard.poker.spots.solution import Solution
from upcard.poker.spots.spot import PLAYERS

_MOST_HANDS_WITHOUT_A_QUESTION = 200


class SpotQuestion(NamedTuple):
    """A decision of the person's.

    Attributes:
        situation: The node.
        hand: The person's cards.
        evs: The EV of each action with them.
    """

    situation: Situation
    hand: str
    evs: dict[str, float]

    def loss(self, action: str) -> float:
        """Return the chips that an action gives up against the best."""
        return max(self.evs.values()) - self.evs[action]


def drill(
    solution: Solution,
    line: str,
    player: str | None,
    rng: Random,
    ask: Callable[[SpotQuestion], str],
) -> Iterator[tuple[SpotQuestion, str]]:
    """Deal and play hands without end, and yield each question with the action that was chosen.

    Args:
        solution: The solved spot. The opponent plays by it.
        line: Where each hand begins.
        player: The person's seat, or None for each in turn at random.
        rng: Draws the cards, and the opponent's actions.
        ask: Returns the person's action.
    """
    start = solution.at(line)
    if not start.probability:
        raise InputError(f"the solution never plays {quoted(start.line)}, so no hand can be dealt.")
    hands_without = 0
    while hands_without < _MOST_HANDS_WITHOUT_A_QUESTION:
        hands_without += 1
        for answered in _one_hand(solution, start, player or rng.choice(PLAYERS), rng, ask):
            hands_without = 0
            yield answered
    raise InputError(f"{player or 'a player'} has no choice to make from here on.")


def _one_hand(
    solution: Solution,
    situation: Situation,
    seat: str,
    rng: Random,
    ask: Callable[[SpotQuestion], str],
) -> Iterator[tuple[SpotQuestion, str]]:
    hands = dict(zip(PLAYERS, situation.deal_hands(rng), strict=True))
    held = {card for hand in hands.values() for card in parse_cards(hand)}
    while situation.actions or situation.next_cards:
        if situation.player is None:
            word = rng.choice(
                [card for card in situation.next_cards if held.isdisjoint(parse_cards(card))]
            )
        elif situation.player == seat and len(situation.actions) > 1:
            if not (evs := situation.best_response_evs(hands[seat])):
                return  # The solution does not come this way.
            question = SpotQuestion(situation, hands[seat], evs)
            word = ask(question)
            yield question, word
        else:
            [word] = rng.choices(situation.actions, situation.strategy_of(hands[situation.player]))
        situation = solution.at(f"{situation.line} {word}")
