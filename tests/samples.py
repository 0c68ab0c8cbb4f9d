"""Data and makers that many tests share."""

import json
import random
from pathlib import Path

import numpy as np

import upcard
from upcard.blackjack import Chart, Code, Rules

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
CHARTS = DATA / "charts"
BLACKJACK = json.loads((DATA / "blackjack_oracle.json").read_text())
POKER = json.loads((DATA / "poker_oracle.json").read_text())
TOEPEN = json.loads((DATA / "toepen_oracle.json").read_text())
SOLVER = json.loads((DATA / "solver_oracle.json").read_text())
KUHN = str(ROOT / "examples" / "kuhn.py")
LIARS_DICE = str(ROOT / "examples" / "liars_dice.py")
VARIANTS = DATA / "variants"
OWN_VARIANTS = {
    "look": str(ROOT / "examples" / "auction_for_a_look.py"),
    "secret-ranks": str(ROOT / "examples" / "secret_ranks.py"),
    "passing": str(VARIANTS / "passing.py"),
    "everything": str(VARIANTS / "everything.toml"),
    "short": str(VARIANTS / "short.toml"),
}
"""Poker variants as users would give them: with twists in Python, and as files."""

# A shell starts background jobs with SIGINT ignored, and children inherit that. This code undoes it
# in the child, since `preexec_fn` would fork a process that may have JAX's threads.
INTERRUPTIBLE_UPCARD = (
    "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
    "from upcard.cli.app import main; main()"
)

COUNTING = json.loads((DATA / "counting_oracle.json").read_text())
VARIED_RULES = [
    Rules(decks=1, split_hands=1),
    Rules(decks=1, h17=True, double="10-11", blackjack_pays="6:5", peek=False, surrender=True),
    Rules(decks=2, double="9-11", blackjack_pays=0, das=False, split_hands=3, resplit_aces=True),
    Rules(decks=8, h17=True, peek=False, split_hands=2),
    Rules(decks=1, split_hands=8, resplit_aces=True, surrender=True),
    Rules(decks=1, hit_split_aces=True, resplit_aces=True, early_surrender=True, charlie=4),
    Rules(decks=2, double="9-10", early_surrender=True, charlie=5, peek=False, hit_split_aces=True),
]


def random_rules(seed):
    rng = random.Random(seed)
    flags = {
        name: rng.random() < 0.5 for name in ("h17", "das", "resplit_aces", "surrender", "peek")
    }
    return Rules(
        decks=rng.choice([1, 1, 2, 4, 6, 8]),
        double=rng.choice(["any", "9-11", "10-11"]),
        split_hands=rng.randint(1, 5),
        blackjack_pays=rng.choice([1.5, 1.2, 1]),
        **flags,
    )


def oracle_rules(fields):
    return Rules(
        decks=fields["decks"],
        h17=fields["hit_soft_17"],
        double=fields["double_on"],
        das=fields["double_after_split"],
        split_hands=fields["max_split_hands"],
        resplit_aces=fields["resplit_aces"],
        surrender=fields["late_surrender"],
        blackjack_pays=fields["blackjack_pays"],
        peek=fields["dealer_peeks"],
    )


def oracle_chart(name):
    tables = BLACKJACK["charts"][name]
    rows = [row for kind in ("hard", "soft", "pairs") for row in tables.get(kind, {}).values()]
    return Chart(np.array([[Code[code] for code in row] for row in rows]))


def random_chart(seed):
    """Every code that a row can hold, in every row, 21 too."""
    rng = np.random.default_rng(seed)
    totals, pairs = rng.integers(Code.Rs + 1, size=(28, 10)), rng.integers(len(Code), size=(10, 10))
    return Chart(np.r_[totals, pairs])


def play_out(game, seed, bots=("random", "random")):
    """Yield a game's one state before each action, and at the end."""
    rng, game = random.Random(seed), upcard.load_game(game)
    players = [upcard.load_bot(game, bot) for bot in bots]
    state = game.deal(rng)
    while state.seat is not None:
        yield state
        state.apply(players[state.seat].act(state.view(state.seat), rng))
    yield state


def last_state(game, seed, bots=("random", "random")):
    *_, state = play_out(game, seed, bots)
    return state
