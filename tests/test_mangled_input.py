"""Every parser, fed good input that was then mangled, gives a result or one of upcard's errors."""

import json
import random
import re
from contextlib import suppress
from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import upcard
from tests.poker.test_range_files import FORMS as RANGE_FILES
from tests.samples import CHARTS, DATA, KUHN, OWN_VARIANTS, VARIANTS, last_state
from upcard import InputError, RunError, blackjack, poker
from upcard.learn.tabular.strategy_table import TableBot
from upcard.poker.pokerbots.client import replies, start_for_contest
from upcard.poker.pokerbots.years import DEFAULT_YEAR
from upcard.poker.rules.variant_file import SHIPPED_FOLDER

ODDITIES = [
    *"\x00\t\r\n \"'`,;:/\\=+-.%@?#_*()[]{}²٣ßİ♥\ufeff\u2028",
    *("-1", "0", "1e999", "1e-999", "nan", "inf", "true", "9" * 20, "9" * 5000),
]
RIVER = (files("upcard.poker.spots") / "examples" / "river.toml").read_text()
LOCKED = """board = "Ts3h2h5c9s"
pot = 100
stack = [100, 120]
chip = 1
max_raises = 2
sizes = { bet = ["50%", "20 chips"], raise = ["3x", "allin"] }
oop = { range = "AA,QQ" }
ip = { range = "KK", cards = 3 }
lock = [{ line = "x", strategy = { b50 = "KK:0.5", b20 = 0.25, x = "rest" } }]
"""
LOG = "Round #".join((DATA / "pokerbots" / "gamelog.txt").read_text().split("Round #")[:9])
MESSAGES = [
    "\n".join(exchange.split(" > ")[0] for exchange in seat)
    for line in (DATA / "pokerbots" / "transcripts.jsonl").read_text().splitlines()
    for seat in json.loads(line)["seats"]
]
KUHN_GAME = upcard.load_game(KUHN)
GAMES = ("holdem", "auction", "freezeout:stack=12", "toepen")
GAMES += ("toss", "bounty", "blood-river", "swap", "leduc", *OWN_VARIANTS.values())
VARIANT_FILES = [
    path.read_text() for path in sorted([*SHIPPED_FOLDER.iterdir(), *VARIANTS.glob("*.toml")])
]


@st.composite
def mangled(draw, samples):
    """A sample with a few of its words and signs cut, doubled, exchanged or replaced."""
    rng = draw(st.randoms(use_true_random=True))
    parts = re.findall(r"\d+|[^\W\d]+|.", rng.choice(samples), re.DOTALL)
    words = sorted(set(parts))
    for _ in range(rng.choice([1, 1, 1, 2, 5])):
        start = rng.randint(0, len(parts))
        span = slice(start, start + rng.choice([0, 1, 1, 1, 2, 8, len(parts)]))
        parts[span] = rng.choice([[], parts[span] * 2, [rng.choice(words)], [rng.choice(ODDITIES)]])
    return "".join(parts)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mangled")

    def save(text, name):
        (folder / name).write_bytes(text.encode())
        return folder / name

    return save


@given(mangled(["Ah Kh Qh Jh Th 2c 2d", "10♥,9♠,8♦,7♣,6♣", "as2d3c4h5s9d9cKh"]))
def test_cards(text):
    with suppress(InputError):
        assert poker.evaluate(text) > 0


@pytest.mark.filterwarnings("ignore::upcard.InputWarning")
@given(
    mangled(
        [
            "77+,ATs+,KQs:0.5,AhKh",
            "Ax,Kh?,KQ-T9s",
            "JJ-22 A5s-A2s@50 15%",
            "random",
            "AsKsQd:0.25,2c2d2h",
        ]
    )
)
def test_ranges(text):
    with suppress(InputError):
        hands = poker.Range(text)
        assert ((hands.weights >= 0) & (hands.weights <= 1)).all()


@pytest.mark.filterwarnings("ignore::upcard.InputWarning")
@given(text=mangled([form for form in RANGE_FILES.values() if len(form) < 1000]))
def test_range_files(saved, text):
    with suppress(InputError):
        hands = poker.Range(f"@{saved(text, 'range.txt')}")
        assert ((hands.weights >= 0) & (hands.weights <= 1)).all()


@given(mangled(["T,6", "A A", "2,3,4,K"]), mangled(["T", "ace"]) | st.just("9"))
def test_blackjack_hands(cards, upcard_shown):
    with suppress(InputError):
        assert all(abs(ev) < 8 for ev in blackjack.hand(cards, upcard_shown).actions.values())


@pytest.mark.filterwarnings("ignore::upcard.InputWarning")
@pytest.mark.parametrize("name", GAMES)
def test_positions(name):
    game = upcard.load_game(name)
    endings = [last_state(name, seed).position() for seed in range(20)]

    @given(mangled([position[:150].rpartition(" ")[0] for position in endings] + endings))
    def check(text):
        with suppress(InputError):
            assert upcard.advise(game, "random", text, draws=1).probabilities
        try:
            position = game.parse(text).position()
        except InputError:
            return
        assert game.parse(position).position() == position

    check()


@given(text=mangled(VARIANT_FILES))
@settings(max_examples=300)
def test_variant_files(saved, text):
    try:
        game = upcard.load_game(saved(text, "variant.toml"))
    except InputError:
        return
    state = last_state(game, 1)
    assert abs(game.parse(state.position()).payoff()) == abs(state.payoff()) <= game.max_payoff


@pytest.mark.filterwarnings("ignore::upcard.InputWarning")
@pytest.mark.parametrize(
    ("game", "position"),
    [
        ("auction", "AhKhQd/2h7hTc r6 c b9 b4 x"),
        ("toepen", "score=9-12 Jd8s8dTh Jd Qd Qs"),
        ("toss", "AhKh/Qh7hKs2c r4 c dKs d2c x"),
        (OWN_VARIANTS["look"], "AhKh/Qs??/2h7hTc c x b10 b3"),
        (OWN_VARIANTS["everything"], "AhKh8d/TsTd/secret=A c x d?? d7c"),
    ],
)
@given(data=st.data())
def test_one_seats_positions(game, position, data):
    with suppress(InputError):
        assert upcard.advise(game, "random", data.draw(mangled([position])), draws=1).probabilities


@given(text=mangled([path.read_text("latin-1") for path in sorted(CHARTS.glob("*.csv"))]))
def test_charts(saved, text):
    try:
        chart = blackjack.read_chart(saved(text, "chart.csv"))
    except InputError:
        return
    blackjack.write_chart(chart, copy := saved("", "copy.csv"))
    assert blackjack.read_chart(copy) == chart


@pytest.mark.filterwarnings("ignore::upcard.InputWarning")
@given(text=mangled([RIVER, LOCKED]))
def test_spots(saved, text):
    with suppress(InputError):
        solution = poker.solve(saved(text, "spot.toml"), iterations=2, workers=1)
        assert solution.exploitability >= 0


@given(text=mangled([(DATA / "strategy-1.json").read_text()]))
def test_strategy_tables(saved, text):
    bot = TableBot(str(saved(text, "strategy.json")))
    with suppress(InputError, RunError):
        assert upcard.exploit(KUHN_GAME, bot).exploitability >= 0


@given(text=mangled([LOG]))
def test_game_logs(saved, text):
    with suppress(InputError):
        assert upcard.import_logs(saved(text, "gamelog.txt")).n > 0


@given(mangled(["R12", "A400", "K"]))
def test_a_bots_replies(text):
    action = DEFAULT_YEAR.dialect.action_of(text)
    assert action is None or action.kind in ("fold", "call", "check", "raise", "bid")


@given(mangled(MESSAGES))
def test_an_engines_messages(text):
    bot = upcard.load_bot("auction", "nimoa")
    with suppress(InputError):
        game, dialect = poker.Auction(), DEFAULT_YEAR.dialect
        start_for_contest(bot, game, dialect)
        answers = replies(bot, game, dialect, text.split("\n"), random.Random(1))
        assert all(map(dialect.action_of, answers))


def test_the_samples_themselves_are_good(saved):
    assert poker.solve(saved(LOCKED, "spot.toml"), iterations=2, workers=1).iterations == 2
    assert upcard.import_logs(saved(LOG, "gamelog.txt")).n == 8


@given(mangled(["hi-lo", "-1,.5,1,1,1.5,1,.5,0,-.5,-1"]), mangled(["0:1,1:2,2:4", "-1:0 3:2.5"]))
def test_tags_and_ramps(system, ramp):
    with suppress(InputError):
        betting = blackjack.BetSettings(ramp=ramp, bankroll=100)
        assert (
            blackjack.count(system, betting=betting, rounds=1000, seed=1, workers=1).outlook.sd >= 0
        )


@given(text=mangled([(DATA / "indices-1.csv").read_text()]))
def test_index_files(saved, text):
    with suppress(InputError):
        file = saved(text, "indices.csv")
        assert blackjack.count("hi-lo", indices=file, rounds=1000, seed=1, workers=1).outlook.sd > 0
