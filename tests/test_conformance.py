"""What every game must do."""

import copy
import itertools
import pickle
import random
from types import SimpleNamespace

import pytest

import upcard
from tests.samples import KUHN, OWN_VARIANTS, last_state, play_out
from upcard import IllegalActionError, catalog, poker, toepen
from upcard.poker.resolving import time_management
from upcard.poker.rules.actions import read_action
from upcard.poker.solver.cfr import Solver

POKER = ["holdem", "auction", "freezeout", "auction:stack=7", "freezeout:stack=12"]
VARIANTS = [
    *("toss", "bounty", "blood-river", "swap", "leduc", "toss:stack=5/9,ante=1"),
    *(pytest.param(spec, id=name) for name, spec in OWN_VARIANTS.items()),
]
every_game = pytest.mark.parametrize("name", ["toepen", *POKER, *VARIANTS, KUHN])


def views(state):
    return state.view(0), state.view(1)


def some_states(name, games=25):
    return itertools.chain.from_iterable(play_out(name, seed) for seed in range(games))


def test_every_named_game_is_among_those_tested():
    assert all(name in ["toepen", *POKER, *VARIANTS] for name in catalog.game_names())


@every_game
def test_a_position_reads_back_as_the_same_state(name):
    game = upcard.load_game(name)
    for state in some_states(name):
        position = state.position()
        again = game.parse(position)
        assert "\n" not in position
        assert (again.seat, views(again), str(again)) == (state.seat, views(state), str(state))
        assert again.position() == position
        assert state.seat is not None or again.payoff() == state.payoff()


@every_game
def test_what_one_bot_wins_the_other_loses(name):
    told = [[], []]

    class Listener(type(upcard.load_bot(name, "random"))):
        def finish(self, view, payoff):
            told[self.side].append(payoff)

    sides = [type("Side", (Listener,), {"side": side}) for side in (0, 1)]
    result = upcard.match(name, *sides, 40, seed=1, workers=1)
    assert told[0] == [-payoff for payoff in told[1]]
    assert result.plain_mean == pytest.approx(sum(told[0]) / 40)
    assert 0 < max(map(abs, told[0])) <= upcard.load_game(name).max_payoff


@every_game
def test_the_default_action_is_legal_and_rubbish_changes_nothing(name):
    game = upcard.load_game(name)
    for state in some_states(name, 5):
        before = state.position(), views(state)
        for rubbish in (None, "xyzzy", -1, 10**30, 1.5, poker.raise_to(10**30), [1]):
            with pytest.raises(IllegalActionError):
                state.apply(rubbish)
        assert (state.position(), views(state)) == before
        if state.seat is not None:
            again = game.parse(before[0])
            again.apply(again.default_action())
            assert again.position() != before[0]


@every_game
def test_views_are_immutable_and_a_deal_depends_only_on_its_stream(name):
    for state in some_states(name, 3):
        assert hash(views(state)) == hash(views(state))
    assert last_state(name, 1).position() == last_state(name, 1).position()
    assert len({last_state(name, seed).position() for seed in range(9)}) > 1


@pytest.mark.parametrize("name", [*POKER, *VARIANTS])
@pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))]
)
def test_a_copy_of_a_game_or_a_state_goes_its_own_way(name, duplicate):
    game = upcard.load_game(name)
    assert (
        duplicate(game).deal(random.Random(1)).position() == game.deal(random.Random(1)).position()
    )
    for state in some_states(name, 2):
        before, other = (state.position(), views(state)), duplicate(state)
        assert (other.position(), views(other)) == before
        while other.seat is not None:
            other.apply(other.view(other.seat).check_or_call())
        assert other.payoff() == game.parse(other.position()).payoff()
        assert (state.position(), views(state)) == before


@pytest.mark.parametrize("name", [*POKER, *VARIANTS])
def test_chips_are_conserved(name):
    stack = upcard.load_game(name).stack
    chips = 2 * stack if isinstance(stack, int) else sum(stack)
    for state in some_states(name, 100):
        first, second = views(state)
        assert first.stack + second.stack + first.pot == chips
        assert min(first.stack, second.stack) >= 0
        assert (first.their_stack, first.pot) == (second.stack, second.pot)


def with_other_hidden_cards(position, seen, deck, rng):
    """Shuffle the names of the last deal's cards, but for those seen."""
    *earlier, last = position.split("; ")
    cards, *actions = last.split()
    hidden = [card for card in deck if card not in seen]
    renamed = dict(zip(hidden, rng.sample(hidden, len(hidden)), strict=True))
    groups = [
        "".join(
            renamed.get(group[at : at + 2], group[at : at + 2]) for at in range(0, len(group), 2)
        )
        for group in cards.split("/")
    ]
    return "; ".join([*earlier, " ".join(["/".join(groups), *actions])])


@pytest.mark.parametrize("name", ["toepen", *POKER])
def test_a_view_does_not_change_with_the_hidden_cards(name):
    game, rng, compared = upcard.load_game(name), random.Random(1), 0
    deck = (
        toepen.ACTION_NAMES[:32]
        if name == "toepen"
        else [poker.format_cards([n]) for n in range(52)]
    )
    for state, seat in ((state, seat) for state in some_states(name) for seat in (0, 1)):
        if state.seat is None:
            continue
        view = state.view(seat)
        if name == "toepen":
            seen = [*view.hand, *(action for _, action in view.moves if action < toepen.TOEP)]
        else:
            seen = [*view.hole, *view.board]
        position = with_other_hidden_cards(
            state.position(), {deck[card] for card in seen}, deck, rng
        )
        try:
            other = game.parse(position)
        except upcard.InputError as error:
            if "must follow" in str(error):  # The play so far rules that hand out.
                continue
            raise
        assert other.view(seat) == view
        compared += other.view(1 - seat) != state.view(1 - seat)
    assert compared > 50


def with_all_else_redrawn(game, state, seat, rng):
    """Return the hand with new cards and secrets wherever a seat has not seen them."""
    events = [event for stage in state.view(seat).history() for event in stage.events]
    hidden = sorted(set(game.rules.deck.cards) - {event.card for event in events})
    renamed = dict(zip(hidden, rng.sample(hidden, len(hidden)), strict=True))
    own, hidden_secret = game.rules.payoff.draw_secrets(rng)
    own = tuple(state.deal.secrets.own[each] if each == seat else own[each] for each in (0, 1))
    cards = [renamed.get(card, card) for card in state.deal.cards]
    other = game.begin(state.deal._replace(cards=cards, secrets=poker.Secrets(own, hidden_secret)))
    for action in map(read_action, state.position().split()[1:]):
        is_discard = action.kind == "discard"
        other.apply(
            poker.discard(renamed.get(action.amount, action.amount)) if is_discard else action
        )
    return other


@pytest.mark.parametrize("name", VARIANTS)
def test_a_variants_view_does_not_change_with_unseen_cards_or_secrets(name):
    game, rng, compared = upcard.load_game(name), random.Random(1), 0
    for state, seat in ((state, seat) for state in some_states(name) for seat in (0, 1)):
        view = state.view(seat)
        kinds = {event.kind for stage in view.history() for event in stage.events}
        if not kinds & {"won", "announced"}:  # Those tell of hidden cards on purpose.
            other = with_all_else_redrawn(game, state, seat, rng)
            assert other.view(seat) == view
            compared += other.view(1 - seat) != state.view(1 - seat)
    assert compared > 30


@pytest.mark.parametrize(
    ("name", "seat", "positions"),
    [
        (
            "swap",
            1,
            [
                f"AhKh/QsQd/2h7hTc3s9d/2c3c4c5c6c7c8c9c/draws={draws} c x x x"
                for draws in ("0", "11", "010001")
            ],
        ),
        (
            OWN_VARIANTS["everything"],
            0,
            [
                f"AhKh7c8d/QsQd9s9h/TsTc7s/JcJdJhJsAcAdAsKc/secret=A,7 c x d{card}"
                for card in ("Qs", "9h")
            ],
        ),
        (
            OWN_VARIANTS["passing"],
            0,
            [f"AhKh2c/QsQd9s/2h7hTc3s c x d{card}" for card in ("Qs", "9s")],
        ),
        (
            OWN_VARIANTS["look"],
            0,
            [f"AhKh/QsQd/2h7hTc3s9d/draws={draws} c x b9 b1" for draws in ("00", "01")],
        ),
    ],
    ids=["swap", "muck", "pass", "look"],
)
def test_a_view_does_not_change_with_what_only_the_other_seat_is_told(name, seat, positions):
    states = list(map(upcard.load_game(name).parse, positions))
    assert len({state.view(seat) for state in states}) == 1
    assert len({(state.view(1 - seat), state.position()) for state in states}) == len(states)


def test_a_view_does_not_change_with_a_sealed_bid():
    states = [
        poker.Auction().parse(f"AhKh/QsQd/2h7hTc3s9d/4c5c c x b{bid}") for bid in (0, 17, 398)
    ]
    assert {state.seat for state in states} == {0}
    assert len({state.view(0) for state in states}) == 1


def quick_bots(name):
    names = catalog.bot_names(upcard.load_game(name))
    return [f"{each}:iterations=1" if each == "expert" else each for each in names]


@pytest.mark.parametrize("name", catalog.game_names())
def test_every_named_bot_plays_without_a_fault_and_as_it_says(name):
    rng = random.Random(1)
    for each in quick_bots(name):
        assert upcard.match(name, each, "random", 10, seed=1, workers=1).faults == (0, 0)
        bot = upcard.load_bot(name, each)
        for state in some_states(name, 2):
            if state.seat is not None and (chances := bot.probabilities(state.view(state.seat))):
                assert sum(chances.values()) == pytest.approx(1)
                assert chances[bot.act(state.view(state.seat), rng)] > 0


SHIPPED_BOTS = [(name, bot) for name in catalog.game_names() for bot in quick_bots(name)]
SOLVING_BOTS = [("auction", "resolver"), ("auction", "champion")]


class Watched(random.Random):
    """A generator that keeps the distribution from which `choices` last drew."""

    distribution = None

    def choices(self, population, weights):
        self.distribution = {a: w / sum(weights) for a, w in zip(population, weights, strict=True)}
        return super().choices(population, weights)


def answers(bot, view):
    return bot.probabilities(view), bot.action_values(view)


def play_three_games(name, bot_name, clock, ask=lambda bot, view: None):
    """Return each action, what it was drawn from, and the state of the generator after it."""
    game, bot, record = upcard.load_game(name), upcard.load_bot(name, bot_name), []
    bot.clock = clock
    # A calling station takes a hand to the river, and a raiser asks for more decisions a street.
    opponents = ["random"] * 3 if name == "toepen" else ["call", "raise", "random"]
    for seed, opponent in enumerate(upcard.load_bot(name, each) for each in opponents):
        state, seat, rng = game.deal(random.Random(seed)), seed % 2, Watched(seed)
        for _ in range(40):
            if state.seat is None:
                bot.finish(state.view(seat), 0)
                break
            view = state.view(state.seat)
            if state.seat != seat:
                state.apply(opponent.act(view, rng))
                continue
            stated = ask(bot, view)
            rng.distribution = None
            action = bot.act(view, rng)
            assert not stated or stated[action] > 0
            assert not (stated and rng.distribution) or stated == pytest.approx(rng.distribution)
            record.append((action, rng.distribution, hash(rng.getstate())))
            state.apply(action)
    return record


@pytest.fixture
def steady_time(monkeypatch):
    """Each look at the time takes 4 ms, so that play on a clock can be repeated."""
    ticks = itertools.count()
    clock = SimpleNamespace(perf_counter=lambda: next(ticks) / 256)
    monkeypatch.setattr(time_management, "time", clock)


@pytest.mark.usefixtures("steady_time")
@pytest.mark.parametrize(
    ("name", "bot_name", "clock"),
    [(*each, None) for each in SHIPPED_BOTS]
    + [(*each, clock) for each in SOLVING_BOTS for clock in (1.0, 60.0)],
)
def test_asking_a_bot_changes_nothing(name, bot_name, clock):
    states = some_states(name, 9)
    elsewhere = [state.view(state.seat) for state in states if state.seat is not None]
    if name == "auction":
        river = poker.Auction().parse("AhKh/QsQd/2h7hTc3s9d/4c5c c x b1 b2 x x x x r3")
        elsewhere = [river.view(river.seat), *elsewhere[:2]]
    other_views = itertools.cycle(elsewhere)
    earlier_views = []

    def ask(bot, view):
        first = answers(bot, view)
        for other in (next(other_views), *earlier_views[-2:]):
            answers(bot, other)
        assert answers(bot, view) == first
        earlier_views.append(view)
        return first[0]

    assert play_three_games(name, bot_name, clock, ask) == play_three_games(name, bot_name, clock)


@pytest.mark.parametrize(("name", "bot_name"), SOLVING_BOTS)
def test_a_decision_is_solved_once_however_often_it_is_asked_about(name, bot_name, monkeypatch):
    solves, iterate = [], Solver.iterate
    monkeypatch.setattr(Solver, "iterate", lambda *given: solves.append(iterate(*given)))
    play_three_games(name, bot_name, None)
    unasked = len(solves)
    play_three_games(name, bot_name, None, lambda bot, view: answers(bot, view)[0])
    assert len(solves) == 2 * unasked > 0


@pytest.mark.parametrize(("name", "bot_name"), SOLVING_BOTS)
def test_a_bot_says_after_acting_what_it_said_before(name, bot_name):
    bot, line = upcard.load_bot(name, bot_name), "AhKh/QsQd/2h7hTc3s9d/4c5c c x b1 b2 x x x x"
    for position in (line, f"{line} x r5"):
        view = poker.Auction().parse(position).view(1)
        before = bot.probabilities(view)
        bot.act(view, random.Random(1))
        assert bot.probabilities(view) == before


@pytest.mark.parametrize(("name", "bot_name"), SOLVING_BOTS)
def test_a_bot_that_folds_through_a_won_contest_says_so(name, bot_name):
    bot = upcard.load_bot(name, f"{bot_name}:lock=true")
    view = poker.Auction().parse("AhAd/QsQd/2h7hTc3s9d/4c5c").view(0)
    bot.clock = 30.0
    bot.finish(view, 10_000)
    assert bot.probabilities(view) == {bot.act(view, random.Random(1)): 1} == {poker.FOLD: 1}
