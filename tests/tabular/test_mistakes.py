"""The mistakes that people make in a game, each of which is named with a position."""

import copy
import itertools
import random
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import upcard
from tests.samples import KUHN, LIARS_DICE
from tests.tabular.games import Seen
from upcard import Game, IllegalActionError, InputError, InputWarning, State
from upcard.learn.tabular.copying import copy_state
from upcard.learn.tabular.survey import survey
from upcard.learn.tabular.walk import walk_game


class GuessState(State):
    """Seat 0 has a coin, and says l or r. Seat 1 answers, and seat 0 has the last word."""

    def __init__(self, coin):
        self.coin, self.moves, self.seat = coin, "", 0

    def view(self, seat):
        return Seen((self.coin if seat == 0 else "?", self.moves), ("l", "r"))

    def apply(self, action):
        self.moves += action
        self.seat = None if len(self.moves) == 3 else 1 - self.seat

    def default_action(self):
        return "l"

    def payoff(self):
        return 1 if (self.moves.count("l") % 2 == 1) == (self.coin == "H") else -1

    def position(self):
        return self.coin + self.moves


def guess(deals=(("H", 0.5), ("T", 0.5)), **methods):
    """Return the game, with some methods of its states replaced."""
    state_class = type("ChangedState", (GuessState,), methods)

    class Guess(Game):
        max_payoff = 1

        def deal(self, rng):
            return state_class(rng.choice("HT"))

        def deals(self):
            return ((state_class(coin), chance) for coin, chance in deals)

        def parse(self, position):
            state = state_class(position[0])
            for action in position[1:]:
                state.apply(action)
            return state

    return Guess


@dataclass(frozen=True)
class WithLooseActions:
    moves: str
    actions: tuple = field(compare=False)


class WithoutEquality:
    actions = ("l", "r")


def refuse_r_with_tails(self, action):
    if (self.coin, self.moves, action) == ("T", "l", "r"):
        raise IllegalActionError("not with tails.")
    GuessState.apply(self, action)


def end_only_by_r(self, action):
    self.moves += action
    self.seat = None if action == "r" else 1 - self.seat


def never_end(self, action):
    self.moves += action


def flip_again(self, action):
    self.coin = str(random.random())
    GuessState.apply(self, action)


def keep_a_generator(self, coin):
    GuessState.__init__(self, coin)
    self.rng = random.Random(1)


def hand_to_chance(self, action):
    self.moves, self.seat = action, -1


SHARED = []


def count_in_a_global(self, action):
    SHARED.append(action)
    self.coin += str(len(SHARED))
    GuessState.apply(self, action)


def share_the_moves(self, action):
    type(self).shared.append(action)
    GuessState.apply(self, action)


MISTAKES = {
    "a list in the class": (
        guess(shared=[], apply=share_the_moves, position=lambda self: "".join(self.shared)),
        "changes the original too",
    ),
    "a payoff for each seat": (guess(payoff=lambda self: (1, -1)), "It is what seat 0 wins"),
    "a truth value for a payoff": (guess(payoff=lambda self: True), "negative for a loss"),
    "forgets its own move": (
        guess(view=lambda self, seat: Seen((seat, len(self.moves), self.coin), ("l", "r"))),
        r'imperfect recall: seat 0 has the same view in "Hll" and in "Hrl"',
    ),
    "forgets its coin": (
        guess(view=lambda self, seat: Seen((self.moves or self.coin,), ("l", "r"))),
        r'imperfect recall: seat 0 has the same view in "Hll" and in "Tll"',
    ),
    "legal actions that the view does not decide": (
        guess(
            view=lambda self, seat: WithLooseActions(
                self.moves, ("l", "r") if self.coin == "H" else ("l",)
            )
        ),
        r'same view in "H" and in "T", but other legal actions',
    ),
    "a listed action is refused": (
        guess(apply=refuse_r_with_tails),
        r'view in "Tl" lists "r" among its legal actions, but apply refuses it: not with tails',
    ),
    "too little probability": (
        guess(deals=[("H", 0.5), ("T", 0.4)]),
        r'add up to 0\.9, and not to 1\. The first is 0\.5, for "H"',
    ),
    "weights for probabilities": (guess(deals=[("H", 1), ("T", 1)]), "add up to 2,"),
    "a negative probability": (
        guess(deals=[("H", 1.5), ("T", -0.5)]),
        r'gives "T" the probability -0\.5',
    ),
    "no deals": (guess(deals=[]), "at least one state"),
    "an end that can be put off": (guess(apply=end_only_by_r), r'does not end.*"[HT]l+"'),
    "no end at all": (guess(apply=never_end), r'does not end.*"[HT][lr]+"'),
    "a list in the view": (
        guess(view=lambda self, seat: Seen([self.moves], ("l", "r"))),
        r'view in "[HT]" is not hashable',
    ),
    "views that are never equal": (
        guess(view=lambda self, seat: WithoutEquality()),
        r'two views of "[HT]" are not equal',
    ),
    "no field actions": (guess(view=lambda self, seat: self.moves), "needs a field actions"),
    "no actions": (guess(view=lambda self, seat: Seen((), ())), r'no actions in "[HT]"'),
    "an action twice": (
        guess(view=lambda self, seat: Seen((self.coin, self.moves), ("l", "l"))),
        'view in "H" lists the action "l" twice',
    ),
    "chance after the deal": (guess(apply=flip_again), "does not always lead to the same state"),
    "state outside the state": (guess(apply=count_in_a_global), "does not always lead"),
    "a generator in the state": (guess(__init__=keep_a_generator), "keeps a random generator"),
    "a turn for chance": (guess(apply=hand_to_chance), r'in "[HT][lr]" the seat is -1'),
    "no payoff": (guess(payoff=lambda self: None), 'payoff of "Hlll" must be a number'),
    "an exception": (
        guess(payoff=lambda self: 1 / (self.position() != "Trrl")),
        r'game failed in "Trrl": ZeroDivisionError.*test_mistakes\.py, line',
    ),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_named_and_leaves_no_run(name, tmp_path):
    game, complaint = MISTAKES[name]
    with pytest.raises(InputError, match=complaint):
        upcard.train(game, out=tmp_path / "run")
    with pytest.raises(InputError, match=complaint):
        upcard.exploit(game, "random", out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_the_game_without_a_mistake_is_solved(tmp_path):
    game = guess(deals=[("H", Fraction(1, 2)), ("T", Fraction(1, 2)), ("edge", 0)])
    assert upcard.train(game, out=tmp_path).value == pytest.approx(1, abs=1e-4)


def test_seats_that_a_bot_cannot_tell_apart_are_refused_unless_the_game_is_symmetric(tmp_path):
    def apply(self, action):
        self.moves += action
        self.seat = None if len(self.moves) == 2 else 1

    game = guess(
        view=lambda self, seat: Seen((), ("l", "r")),
        apply=apply,
        payoff=lambda self: {"ll": 1, "rr": 0.5}.get(self.moves, -1),
    )
    with pytest.raises(InputError, match='seat 0 in "H" has the same view as seat 1 in "Hl"'):
        upcard.train(game, out=tmp_path)
    with pytest.warns(InputWarning, match="cannot be played as a bot"):
        assert upcard.exploit(game, "random").exploitability == pytest.approx(0.125)


@pytest.mark.parametrize("deals", [[("H", 1)], [("H", 0.6), ("T", 0.4)]])
def test_deals_that_are_not_what_deal_draws_get_a_warning(deals):
    with pytest.warns(InputWarning, match='deal and deals do not agree.*"[HT]"'):
        upcard.exploit(guess(deals=deals), "random")


@pytest.mark.parametrize(
    ("payoff", "complaint"),
    [
        (lambda self: 1 - (np.random.random() < 1e-9), "random numbers were drawn"),
        (lambda self: 1 - (random.random() < 1e-9), "random numbers were drawn"),
        (lambda self: -5, "can pay 5, so a match will refuse its max_payoff of 1"),
    ],
)
def test_a_doubtful_payoff_gets_a_warning(payoff, complaint):
    with pytest.warns(InputWarning, match=complaint):
        walk_game(guess(payoff=payoff)())


def test_sorted_dice_that_are_listed_as_equally_likely_get_a_warning():
    class Sorted(type(upcard.load_game(LIARS_DICE))):
        def deals(self):
            rolls = [*map("".join, itertools.combinations_with_replacement(self.faces, 2))]
            pairs = itertools.product(rolls, repeat=2)
            return ((self.parse("/".join(pair)), 1 / len(rolls) ** 2) for pair in pairs)

    with pytest.warns(InputWarning, match="deal and deals do not agree"):
        survey(Sorted(sides=4, dice=2))


def test_a_position_that_does_not_read_back_gets_a_warning_even_from_a_file(cli):
    source = Path(KUHN).read_text().replace("position[:2], position[2:]", "position[:2], ''")
    Path("game.py").write_text(source)
    assert cli("exploit game.py random").stderr.count("warning: Kuhn.parse does not read") == 1


class Endless(guess()):
    """It would take hours only to list these deals, so the test ends only if they are not."""

    def deals(self):
        return ((GuessState(str(number)), 1e-10) for number in itertools.count())

    def parse(self, position):
        state = GuessState(position.rstrip("lr"))
        for action in position.lstrip("0123456789"):
            state.apply(action)
        return state


@pytest.mark.parametrize(
    "game", ["holdem", "auction:stack=1000000000", f"{LIARS_DICE}:dice=2", Endless]
)
def test_a_game_that_is_too_large_is_refused_with_the_other_method(game, tmp_path):
    with pytest.raises(InputError, match=r"too large for the exact methods.*--minutes"):
        upcard.train(game, upcard.CfrSettings(), out=tmp_path)
    with pytest.raises(InputError, match=r"too large for the exact methods.*--method l"):
        upcard.exploit(game, "random", method="exact")


def test_a_copy_shares_nothing_that_can_change_and_keeps_what_is_the_same_object():
    game, state = guess()(), GuessState("H")
    hand, pile = [1, 2], {"top": [3]}
    vars(state).update(game=game, hands=[hand, [4]], own=hand, both=(hand, pile), itself=state)
    clone = copy_state(state, game)
    before = copy.deepcopy([state.hands, state.both])
    clone.own.append(5)
    clone.both[1]["top"].append(6)
    assert [state.hands, state.both] == before
    assert clone.hands[0] is clone.own is clone.both[0]
    assert (clone.game is game, clone.itself is clone) == (True, True)


def test_a_state_with_slots_is_copied_whole():
    class Slotted(GuessState):
        __slots__ = ("cards",)

    state = Slotted("H")
    state.cards = [1]
    clone = copy_state(state, guess()())
    assert (clone.coin, clone.cards, clone.cards is state.cards) == ("H", [1], False)
