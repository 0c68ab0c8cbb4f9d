"""Finding the mistakes in a user's own phases and payoffs, before a match meets them.

Some show in the objects themselves. The others show only once the compiled methods have run, so a
few trial hands are played at random.
"""

import dataclasses
import functools
from numbers import Real
from random import Random

from upcard.core.errors import InputError
from upcard.poker.rules.actions import Action, bid, discard
from upcard.poker.rules.deals import deal_format
from upcard.poker.rules.hand import HandState
from upcard.poker.rules.hand_rules import HandRules, is_built_in
from upcard.poker.rules.payoffs import Payoff
from upcard.poker.rules.phases import Phase, Repeat
from upcard.poker.rules.stakes import Stakes
from upcard.poker.rules.view import Stage, View

_TRIAL_HANDS = 40
_FOLD_CHANCE, _RAISE_CHANCE = 0.1, 0.3
_LOSSES = ("tossed", "mucked", "shown", "passed")
_WHAT_NUMBA_TAKES = (
    "In that method, use loops, numbers and upcard.poker.dealer, but make no list or array. "
    "`self` has only the numeric fields of a @dataclass(frozen=True), and no methods."
)


def require_frozen(twist: Phase | Payoff) -> None:
    """Refuse a phase or a payoff that could be mistaken for one with other settings."""
    name, fields = type(twist).__name__, [each.name for each in dataclasses.fields(twist)]
    if strays := [key for key in vars(twist) if key not in fields]:
        raise InputError(
            f"{name} has the attribute {strays[0]}, which is not a field. Make the class a "
            f"@dataclass(frozen=True), and declare it there, as in `{strays[0]}: int`."
        )
    for phase in twist.phases if isinstance(twist, Repeat) else ():
        require_frozen(phase)
    for field in fields:
        value = getattr(twist, field)
        try:
            hash(value)
        except TypeError:
            raise InputError(
                f"{name}'s field {field} must not be able to change, but it is a "
                f"{type(value).__name__}. Use a number, a text or a tuple of them."
            ) from None


def checked_most(payoff: Payoff, chips: int) -> float:
    """Return the most that a hand can pay, as the payoff states it."""
    most = payoff.most(chips)
    if not (isinstance(most, Real) and 0 < most < float("inf")):
        raise InputError(
            f"{type(payoff).__name__}.most must return a number above 0, not {most!r}."
        )
    return most


@functools.lru_cache(maxsize=256)
def try_out(rules: HandRules, stakes: Stakes, max_payoff: float) -> None:
    """Compile any phase or payoff that is not upcard's, and play some hands with it.

    Raises:
        InputError: It cannot be compiled, it fails, or it does more than it has declared.
    """
    parts: list[Phase | Payoff] = [*(step.phase for step in rules.plan), rules.payoff]
    names = [type(part).__name__ for part in parts if not is_built_in(part)]
    if not names:
        return
    try:
        rules.steps  # noqa: B018
    except InputError as error:
        raise InputError(f"{str(error).rstrip('.')}. {_WHAT_NUMBA_TAKES}") from error.__cause__
    rng, deals = Random(0), deal_format(rules)
    for number in range(_TRIAL_HANDS):
        deal = deals.shuffled(0, number, rules.payoff.draw_secrets(rng))
        try:
            hand = HandState(deals, deal, stakes)
            _play_at_random(hand, rng)
        except InputError:
            raise
        except (ValueError, LookupError) as error:
            raise InputError(
                f"{' or '.join(dict.fromkeys(names))} failed in a trial hand: "
                f"{str(error).rstrip('.')}. Check that needs() states its cards, draws and gains."
            ) from None
        _check_result(hand, max_payoff)


def _play_at_random(hand: HandState, rng: Random) -> None:
    while True:
        view = hand.view(hand.seat or 0)
        try:
            stages = view.history()
        except KeyError:
            raise ValueError("give_up takes a place such as dealer.TO_MUCK.") from None
        for stage in stages[:-1]:
            _check_gains(hand.rules, stage)
        if hand.seat is None:
            return
        hand.apply(_random_action(view, rng))


def _random_action(view: View, rng: Random) -> Action:
    if view.discards:
        return discard(rng.choice(view.discards))
    if view.is_bidding:
        return bid(rng.choice([0, min(1, view.stack), rng.randint(0, view.stack)]))
    chance = rng.random()
    if chance < _FOLD_CHANCE:
        return view.check_or_fold()
    if chance < _FOLD_CHANCE + _RAISE_CHANCE:
        return view.raise_or_call(rng.choice([view.min_raise, view.max_raise]))
    return view.check_or_call()


def _check_gains(rules: HandRules, stage: Stage) -> None:
    step = rules.plan[stage.step]
    for seat in range(2):
        own = [event.kind for event in stage.events if event.seat == seat]
        theirs = [event.kind for event in stage.events if event.seat == 1 - seat]
        gain = own.count("dealt") + theirs.count("passed") - sum(map(own.count, _LOSSES))
        least, most = step.needs.gains_of(seat)
        if not least <= gain <= most:
            field = "gains" if seat in step.needs.seats else "other_gains"
            raise InputError(
                f"{type(step.phase).__name__} changed the number of seat {seat}'s hole cards by "
                f"{gain:+}. Say so in its needs(), as in "
                f"{field}=({min(least, gain)}, {max(most, gain)})."
            )


def _check_result(hand: HandState, max_payoff: float) -> None:
    name, sample = type(hand.rules.payoff).__name__, hand.rules.sample_secrets
    secrets = hand.deal.secrets
    if [*map(len, secrets.own), len(secrets.hidden)] != [*map(len, sample.own), len(sample.hidden)]:
        raise InputError(
            f"{name}.draw_secrets must give texts of the same lengths every time, but it gave "
            f"{sample} and {secrets}."
        )
    if abs(hand.payoff()) > max_payoff:
        raise InputError(
            f"{name} paid {abs(hand.payoff())} for the hand {hand.position()}, but its method "
            f"most allows only {max_payoff:g}. Let most(chips) return the most that a hand can pay."
        )
