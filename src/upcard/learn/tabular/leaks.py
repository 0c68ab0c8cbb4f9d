"""Describing a bot's leaks: a position for each, and what the best response does there."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from upcard.core.game import State
from upcard.learn.tabular.exploitability import Measurement
from upcard.learn.tabular.leak_search import StrategyChange, best_changes
from upcard.learn.tabular.sequence_form import EMPTY_SEQUENCE, SEATS, Vector
from upcard.learn.tabular.states import after, checked_deals
from upcard.learn.tabular.walk import Infoset, WalkedGame

_NEGLIGIBLE_LOSS = 1e-9
"""As a share of the game's largest payoff."""


@dataclass(frozen=True)
class Leak:
    """An infoset at which a bot should play otherwise.

    Attributes:
        position: The position in it that the best response brings about most often.
        loss: The exploitability that is put down to it, in the game's unit.
        is_saving: If true, the bot would be less exploitable by exactly `loss` if it played
            `better` there and changed nothing else. It is false if the bot's leaks hide each other,
            so that no one change saves much. Then `loss` is the infoset's share of the whole.
        seat: The bot's seat.
        infoset: What the bot knows there.
        plays: The probability with which it takes each action.
        better: The probabilities that it should use. Unless `is_saving`, they are the best
            answer to this best response.
        lead_in: The best response's last action before the position, if it has acted.
        replies: The best response's next action after each of the bot's, where it has one.
    """

    position: str
    loss: float
    is_saving: bool
    seat: int
    infoset: str
    plays: dict[str, float]
    better: dict[str, float]
    lead_in: str | None
    replies: dict[str, str]


class _Visit(NamedTuple):
    """A history, how likely it is, and the best response's last action in it."""

    probability: float
    state: State
    lead_in: Any


def find_leaks(walked: WalkedGame, measured: Measurement, *, is_symmetric: bool) -> list[Leak]:
    """Return a bot's worst leaks, the worst first, unless it is within noise of an equilibrium."""
    least_loss = max(_NEGLIGIBLE_LOSS * walked.game.max_payoff, 2 * measured.stderr)
    if measured.exploitability <= least_loss:
        return []
    changes = best_changes(walked.form, measured, (0,) if is_symmetric else SEATS, least_loss)
    visits = [
        _likeliest_visits(walked, measured, seat, [each for each in changes if each.seat == seat])
        for seat in SEATS
    ]
    return [_leak(walked, measured, each, visits[each.seat][each.infoset]) for each in changes]


def _likeliest_visits(
    walked: WalkedGame, measured: Measurement, seat: int, changes: Sequence[StrategyChange]
) -> dict[int, _Visit]:
    """Return the likeliest history of each change's infoset, against the best response."""
    if not changes:
        return {}
    choices, treeplex = walked.choices[seat], walked.form.treeplexes[seat]
    targets = {choices[each.infoset].first_sequence: each.infoset for each in changes}
    on_the_way = set()
    for infoset in targets.values():
        while (parent := choices[infoset].parent) != EMPTY_SEQUENCE:
            on_the_way.add(parent)
            infoset = treeplex.infoset_of(parent)

    visits: dict[int, _Visit] = {}
    for root, chance in checked_deals(walked.game):
        stack = [_Visit(chance, root, None)]  # The bot's own reach is the same in all of them.
        while stack:
            _, state, lead_in = visit = stack.pop()
            if state.seat is None:
                continue
            here = _infoset_at(walked, state)
            if state.seat != seat:
                actions = [lead_in := _chosen(here, measured.responses[state.seat])]
            elif len(here.actions) == 1:
                actions = list(here.actions)
            else:
                target = targets.get(here.first_sequence)
                if target is not None and chance > visits.setdefault(target, visit).probability:
                    visits[target] = visit
                numbered = enumerate(here.actions, here.first_sequence)
                actions = [action for sequence, action in numbered if sequence in on_the_way]
            stack += [_Visit(chance, after(state, each, walked.game), lead_in) for each in actions]
    return visits


def _leak(walked: WalkedGame, measured: Measurement, change: StrategyChange, visit: _Visit) -> Leak:
    narrator, seat = walked.game.narrator(), change.seat
    infoset = walked.choices[seat][change.infoset]
    names = [narrator.name_of(action) for action in infoset.actions]
    plays = measured.strategies[seat][walked.form.treeplexes[seat].sequences_at(change.infoset)]
    replies = {}
    for name, action, probability in zip(names, infoset.actions, plays, strict=True):
        if probability and (child := after(visit.state, action, walked.game)).seat == 1 - seat:
            reply = _chosen(_infoset_at(walked, child), measured.responses[1 - seat])
            replies[name] = narrator.name_of(reply)
    return Leak(
        position=visit.state.position(),
        loss=change.loss,
        is_saving=change.is_saving,
        seat=seat,
        infoset=narrator.infoset_name(infoset.view),
        plays=dict(zip(names, plays.tolist(), strict=True)),
        better=dict(zip(names, change.probabilities.tolist(), strict=True)),
        lead_in=None if visit.lead_in is None else narrator.name_of(visit.lead_in),
        replies=replies,
    )


def _infoset_at(walked: WalkedGame, state: State) -> Infoset:
    assert state.seat is not None
    return walked.infosets[state.seat][state.view(state.seat)]


def _chosen(infoset: Infoset, response: Vector) -> Any:
    """Return the action of a pure strategy at an infoset."""
    start = infoset.first_sequence
    return infoset.actions[int(response[start : start + len(infoset.actions)].argmax())]
