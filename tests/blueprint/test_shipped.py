"""The champions that come with upcard for each game. `tests/auction` has more on that game's."""

import shutil

import pytest

import upcard
from upcard import poker
from upcard.catalog.names import bot_names
from upcard.poker.blueprint.shipped import SHIPPED_FOLDER
from upcard.poker.rules import variant_file
from upcard.poker.rules.games import GAMES_WITH_A_CHAMPION

BLUEPRINT_ALONE = "champion:adapt=false,lock=false"


def chance_of(kind, game, position, bot="champion"):
    state = upcard.load_game(game).parse(position)
    chances = upcard.load_bot(game, bot).probabilities(state.view(state.seat))
    assert sum(chances.values()) == pytest.approx(1)
    return sum(chance for action, chance in chances.items() if action.kind == kind)


def test_each_shipped_blueprint_has_its_game_and_its_name():
    assert {file.stem for file in SHIPPED_FOLDER.iterdir()} == set(GAMES_WITH_A_CHAMPION)
    for name in GAMES_WITH_A_CHAMPION:
        assert "champion" in bot_names(upcard.load_game(name))


@pytest.mark.parametrize("game", ["holdem", "bounty", "toss"])
def test_it_beats_a_bot_that_always_calls(game):
    result = upcard.match(game, BLUEPRINT_ALONE, "call", 3000, aivat=False, seed=1, workers=1)
    assert result.faults == (0, 0)
    assert result.mean > 3 * result.stderr


@pytest.mark.parametrize(
    ("game", "best", "worst"),
    [
        ("holdem", "KhKd/AsAd/2h7hTc3s9d", "KhKd/7s2d/2h7hTc3s9d"),
        ("auction", "KhKd/AsAd/2h7hTc3s9d/4c5c", "KhKd/7s2d/2h7hTc3s9d/4c5c"),
        ("bounty", "KhKd/AsAd/2h7hTc3s9d/secret=4,4", "KhKd/7s2d/2h7hTc3s9d/secret=4,4"),
        ("toss", "KhKd4c/QsQdQc/2h7hTc3s", "KhKd4c/8s3d2c/2h7hTc3s"),
    ],
)
def test_one_of_the_best_hands_calls_an_all_in_and_rags_fold(game, best, worst):
    assert chance_of("call", game, f"{best} r400") == 1
    assert chance_of("fold", game, f"{worst} r400") == 1


@pytest.mark.parametrize("size", [2, 13, 37, 150, "huge"])
@pytest.mark.parametrize("checks", ["", "x x", "x x x x"])
@pytest.mark.parametrize(
    ("game", "bot", "to_the_flop", "huge_bet"),
    [
        ("holdem", "champion", "QsQd/QhJhTh8d8c r6 c", 394),
        ("auction", "champion:river=false", "QsQd/QhJhTh8d8c/4c5c r6 c b13 b12", 380),
        ("auction", "champion:river=true", "QsQd/QhJhTh8d8c/4c5c r6 c b13 b12", 380),
    ],
)
def test_a_bet_of_any_size_is_met_with_the_nuts_and_given_up_to_with_nothing(
    game, bot, to_the_flop, huge_bet, checks, size
):
    chips = huge_bet if size == "huge" else size
    line = f"{to_the_flop} {checks} r{chips}"
    assert chance_of("fold", game, f"AhKh/{line}", bot) < 1e-6
    if chips > 30:
        assert chance_of("fold", game, f"3s2d/{line}", bot) > 0.7


def test_at_bounty_it_plays_a_weak_hand_that_has_its_rank():
    with_rank, without = (
        chance_of("fold", "bounty", f"KhKd/7s2d/4h8hTc3s9d/secret=4,{rank} r6") for rank in "7A"
    )
    assert with_rank < 0.1 < 0.9 < without


def test_it_gives_the_hints_only_at_the_stakes_that_it_was_trained_for():
    games = map(upcard.load_game, ("holdem", "toss", "holdem:stack=40", "swap"))
    assert [game.narrator().hint_bot for game in games] == ["champion"] * 2 + ["nimoa"] * 2


def test_a_users_file_gets_the_champion_only_if_it_has_the_same_rules(tmp_path):
    mine = shutil.copy(variant_file.SHIPPED_FOLDER / "bounty.toml", tmp_path / "mine.toml")
    for game in (poker.read_variant(mine, stack=100), poker.read_variant(mine, as_in_engine=True)):
        result = upcard.match(game, BLUEPRINT_ALONE, "random", 100, aivat=False, seed=1, workers=1)
        assert result.faults == (0, 0)
    mine.write_text(mine.read_text().replace("ratio = 1.5", "ratio = 2"))
    with pytest.raises(upcard.InputError, match="upcard train GAME"):
        upcard.load_bot(mine, "champion")
