"""A bot that was started for one game, and is then given as an instance for another."""

from random import Random

import pytest

import upcard

QUICK_EXPERT = "expert:iterations=2"
CARDS = "AhKh/QsQd/2h7hTc3s9d"


@pytest.mark.parametrize(
    ("bot", "earlier_game", "game", "position"),
    [
        ("champion", "auction", "holdem", f"{CARDS} r6 c x"),
        ("champion", "holdem", "bounty", "KhKd/7s2d/4h8hTc3s9d/secret=4,7 r6"),
        ("champion", "holdem", "holdem:stack=40", f"{CARDS} r6 c r20"),
        (QUICK_EXPERT, "auction", "holdem", f"{CARDS} r6"),
    ],
)
def test_it_plays_as_a_fresh_one_does(bot, earlier_game, game, position):
    state = upcard.load_game(game).parse(position)
    view = state.view(state.seat)
    again = upcard.load_bot(game, upcard.load_bot(earlier_game, bot))
    assert again.probabilities(view) == upcard.load_bot(game, bot).probabilities(view)


def test_nimoa_forgets_the_earlier_rules():
    view = upcard.load_game("holdem").parse(CARDS).view(0)
    again = upcard.load_bot("holdem", upcard.load_bot("toss", "nimoa"))
    fresh = upcard.load_bot("holdem", "nimoa")
    assert again.chance(view, Random(1)) == fresh.chance(view, Random(1))
