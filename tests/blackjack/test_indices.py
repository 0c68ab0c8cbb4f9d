"""Effects of removal, index plays and their files, and the evolution of tags."""

import itertools
import math

import numpy as np
import openpyxl
import pytest

from tests.samples import COUNTING, DATA
from upcard import InputError
from upcard.blackjack import BetSettings, Rules, ShoeSettings, TagSettings, count, indices, removal
from upcard.blackjack.counting.game import CountedGame
from upcard.blackjack.counting.index_file import read_indices
from upcard.blackjack.counting.index_plays import PUBLISHED_PLAYS, IndexPlay
from upcard.blackjack.counting.systems import tags_by_card
from upcard.blackjack.counting.tag_evolution import search_tags
from upcard.blackjack.counting.tag_fitness import LinearModel
from upcard.blackjack.totals import ONE_DECK
from upcard.runtime.executors import Workers

NO_SPLITS = Rules(split_hands=1)


def test_the_effects_of_removal_equal_farmers_to_the_last_digit():
    result = removal("hi-lo")
    effects = {card: round(100 * effect, 5) for card, effect in result.effects.items()}
    assert effects == COUNTING["effects_percent"]
    ranks = [*range(10), 9, 9, 9]
    rows = np.array([result.system.tags, list(result.effects.values())])[:, ranks]
    assert result.betting_correlation == pytest.approx(np.corrcoef(rows)[0, 1])


@pytest.mark.parametrize(("system", "expected"), COUNTING["correlations"].items())
def test_the_correlations_are_the_published_ones(system, expected):
    result = removal(system, NO_SPLITS)
    assert [
        round(result.griffin_correlation, 4),
        round(result.insurance_correlation, 4),
    ] == expected


@pytest.mark.parametrize(("name", "surrender"), [("illustrious-18", False), ("fab-4", True)])
def test_the_published_indices_are_found_within_one(name, surrender):
    plays = indices("hi-lo", Rules(surrender=surrender)).plays
    found = {play.cell_action: play for play in plays}
    for published in PUBLISHED_PLAYS[name]:
        assert found[published.cell_action].when == "at or above"
        assert abs(found[published.cell_action].index - published.index) <= 1
    assert [play.gain for play in plays] == sorted((play.gain for play in plays), reverse=True)


def test_a_count_of_tens_insures_when_a_third_of_the_cards_are_tens():
    """With these tags, that is a true count of 52 x (9 - 2 x 4) / 3, or 17.3."""
    assert indices("4,4,4,4,4,4,4,4,4,-9", NO_SPLITS).insurance in (17, 18)


def test_tags_that_are_turned_round_turn_the_indices_round():
    turned = {
        play.cell_action: play for play in indices("1,-1,-1,-1,-1,-1,0,0,0,1", NO_SPLITS).plays
    }
    assert turned["any", "A", "insure"][3:5] == (-3, "below")


@pytest.mark.parametrize(
    ("system", "shoe"), [("zen", ShoeSettings()), ("ko", ShoeSettings(running_count=True))]
)
def test_the_indices_gain_in_a_simulation_about_what_they_promise(system, shoe):
    rules = Rules(decks=1, surrender=True, h17=True)
    table = indices(system, rules, shoe)
    chart, counted = (
        count(system, rules, shoe, indices=plays, rounds=20_000_000, seed=1).outlook
        for plays in ((), table)
    )
    promised, error = (
        sum(play.gain for play in table.plays),
        math.hypot(chart.stderr, counted.stderr),
    )
    assert promised > 10 * error
    assert counted.ev - chart.ev == pytest.approx(promised, rel=0.3)


def test_another_system_gets_its_own_numbers_for_a_named_set():
    plays = count("zen", NO_SPLITS, indices="I18", rounds=1000, seed=1).strategy.plays
    assert len(plays) == 16  # There are no splits of tens.
    assert next(play.index for play in plays if play.action == "insure") == 5


def test_a_ramp_changes_the_gains_but_no_index():
    flat, watching = (indices("hi-lo", NO_SPLITS, ramp=ramp).plays for ramp in ("0:1", "1:0,2:4"))
    assert {play[:5] for play in flat} == {play[:5] for play in watching}
    before, after = ({play.cell_action: play.gain for play in each} for each in (flat, watching))
    assert after["any", "A", "insure"] == pytest.approx(4 * before["any", "A", "insure"])
    assert after["hard 13", "2", "stand"] == 0 < before["hard 13", "2", "stand"]


def test_the_published_numbers_are_not_used_where_they_lose():
    rules = NO_SPLITS.replace(early_surrender=True)
    plays = count("hi-lo", rules, indices="fab-4", rounds=1000, seed=1).strategy.plays
    assert next(play.index for play in plays if play.hand == "hard 14") < 1


def test_plays_that_do_not_fit_the_game_are_warned_of():
    def warnings(*arguments, **options):
        return " ".join(count(*arguments, **options, rounds=1000, seed=1).warnings)

    assert "for the true count of hi-lo" in warnings("zen", indices=DATA / "indices-1.csv")
    assert "no room to stand pair 8" in warnings(
        "zen", indices=IndexPlay("pair 8", "T", "stand", 5)
    )
    assert "No play of fab-4 gains" in warnings("zen", NO_SPLITS, indices="fab-4")
    assert "never splits" in warnings("zen", chart="thorp")
    assert warnings(removal("zen", NO_SPLITS).system, indices="all") == ""


def test_saved_indices_play_as_the_computed_ones_do(tmp_path):
    table, betting = (
        indices("halves", NO_SPLITS, out=tmp_path / "a.csv"),
        BetSettings(ramp="0:1,2:5"),
    )
    results = [
        count("halves", NO_SPLITS, betting=betting, indices=source, rounds=10**5, seed=1).outlook
        for source in (table, table.path, "all", ())
    ]
    assert results[0] == results[1] == results[2] != results[3]


def test_saved_indices_of_a_system_without_a_name_are_read_back(tmp_path):
    table = indices("-1,1,2,2,2,1,1,0,0,-2", NO_SPLITS, out=tmp_path / "a.csv")
    plays, label = read_indices(table.path)
    assert plays == [play._replace(gain=None) for play in table.plays]
    assert label == "true count of -1 1 2 2 2 1 1 0 0 -2"


def test_a_stored_file_of_indices_is_read():
    plays, label = read_indices(DATA / "indices-1.csv")
    assert (len(plays), label) == (5, "true count of hi-lo")
    assert set(plays) <= set(PUBLISHED_PLAYS["illustrious-18"])


ROWS = [
    ["My indices"],
    ["Hand", "Up", "Action", "Index"],
    ["16", "10", "Stand", "0"],
    ["T,T", "5", "split", "+5"],
    ["A,8", "6", "double", "1"],
    ["hard 13", "2", "hit", "\N{MINUS SIGN}1"],
    ["", "", "insurance", "3"],
]
PLAYS = [
    IndexPlay("hard 16", "T", "stand", 0),
    IndexPlay("pair T", "5", "split", 5),
    IndexPlay("soft 19", "6", "double", 1),
    IndexPlay("hard 13", "2", "stand", -1, "below"),
    IndexPlay("any", "A", "insure", 3),
]


@pytest.mark.parametrize(
    ("separator", "encoding"), [(",", "utf-8-sig"), (";", "utf-8"), ("\t", "utf-16")]
)
def test_a_persons_file_is_read_however_it_was_saved(separator, encoding, tmp_path):
    lines = (
        separator.join(f'"{cell}"' if separator in cell else cell for cell in row) for row in ROWS
    )
    (tmp_path / "mine.csv").write_bytes("\r\n".join(lines).encode(encoding))
    assert read_indices(tmp_path / "mine.csv") == (PLAYS, "")


def test_an_s_before_a_card_is_a_pair_if_the_play_is_to_split(tmp_path):
    (tmp_path / "mine.csv").write_text("hand,up,action,index\nS9,7,split,3\n")
    assert read_indices(tmp_path / "mine.csv") == ([IndexPlay("pair 9", "7", "split", 3)], "")


def test_a_workbook_of_indices_is_read(tmp_path):
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append([int(cell) if cell.isdigit() else cell for cell in row])
    book.save(tmp_path / "mine.xlsx")
    assert read_indices(tmp_path / "mine.xlsx") == (PLAYS, "")


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        ("hard 16,T,stand,1.5", 'line 3: the index "1.5" must be a whole number'),
        ("hard 16,T,fold,1", '"fold" is not one of'),
        ("hard 16,X,stand,1", '"X" is not an upcard'),
        ("13-16,T,stand,1", "is not one hand"),
        ("BJ,6,double,3", '"BJ" is a natural'),
        ("S8,6,double,1", '"S8" is a pair to some and a soft hand to others'),
        ("hard 11,A,hit,1", "unclear what hard 11 does when it does not hit"),
        ("hard 16,T,split,1", "is not a pair"),
        ("hard 15,T,stand,5", r"an earlier row says to stand hard 15 against T at or above \+4"),
    ],
)
def test_a_bad_row_is_refused_by_its_line(row, complaint, tmp_path):
    (tmp_path / "bad.csv").write_text(f"hand,up,action,index\nhard 15,T,stand,4\n{row}\n")
    with pytest.raises(InputError, match=complaint):
        read_indices(tmp_path / "bad.csv")


def test_evolution_finds_the_best_of_all_balanced_tags_of_level_one():
    model = LinearModel(CountedGame.checked("hi-lo", NO_SPLITS, ShoeSettings()), 12, Workers())
    every = np.array(list(itertools.product((-1.0, 0.0, 1.0), repeat=10)))
    balanced = every[tags_by_card(every) @ ONE_DECK == 0]
    scores = model.scores(tags_by_card(balanced))
    for seed in range(3):
        tags, history = search_tags(model, TagSettings(generations=30), seed)
        assert tags == balanced[scores.argmax()].tolist()
        assert history[0] < history[-1] == pytest.approx(scores.max())
