"""`upcard review`: reading histories, and the losses that it finds."""

from decimal import Decimal

import pokerkit
import pytest

import upcard
from tests.samples import DATA
from upcard import InputError, poker
from upcard.core.errors import RunInterrupted
from upcard.poker.reviews import phh
from upcard.poker.reviews.preflop_ranges import PreflopRanges
from upcard.poker.reviews.reading import read_pots
from upcard.poker.reviews.records import ChipsInPlay

STARS = DATA / "histories" / "stars.txt"
WRONG_POT = "its bets do not add up to the pot that the file states"
PHH = """
variant = "NT"
antes = [0, 20, 0, 0]
blinds_or_straddles = [10, 20, 0, 0]
min_bet = 20
starting_stacks = [2000, 2000, 900, 3000]
actions = [
  "d dh p1 ????", "d dh p2 ????", "d dh p3 7h6h", "d dh p4 ????",
  "p3 cbr 50", "p4 cbr 150 # a comment", "p1 f", "p2 f", "p3 cc",
  "d db Ac9d2s", "p3 cc", "p4 cbr 2850", "p3 cc", "d db 3c", "d db Jd",
]
players = ["a", "b", "me", "d"]
"""


def pots_in(text, tmp_path, player="Hero", name="hands.txt", encoding="utf-8"):
    (tmp_path / name).write_text(text, encoding)
    return read_pots([tmp_path / name], player, PreflopRanges())


@pytest.fixture(scope="module")
def reviewed(tmp_path_factory):
    return poker.review(STARS, "Hero", out=tmp_path_factory.mktemp("review"), workers=1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_pokerstars_file_gives_each_streets_pot_stack_and_actions(tmp_path, encoding):
    text = STARS.read_text("utf-8").replace("\n", "\r\n")
    (cash, tournament), skipped = pots_in(text, tmp_path, encoding=encoding)
    assert (cash.player, cash.hole, cash.preflop) == (0, "AhKh", ["bb call", "btn open"])
    assert [tuple(street) for street in cash.streets] == [
        ("QhJh4c", 0.55, 3.0, ["x", "b0.21", "c"]),
        ("QhJh4cTh", 0.97, 2.79, ["x", "x"]),
        ("QhJh4cTh2d", 0.97, 2.79, ["x", "b0.7", "f"]),
    ]
    assert (tournament.player, tournament.big_blind) == (1, 100)
    assert [tuple(each) for each in tournament.streets] == [
        ("9s7d2c", 480, 690, ["b130", "r690", "c"])
    ]
    assert [(each.hand, each.reason) for each in skipped] == [
        ("1003", "more than two players saw the flop"),
        ("1004", "it is not no-limit hold'em"),
    ]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("big: posts the ante 10\n", "", WRONG_POT),
        ("Total pot 1860", "Total pot 1830", WRONG_POT),
        ("[9c 9d]\nHero: r", "[9c 9s]\nHero: r", "a card is dealt twice"),
        ("[9c 9d]\nHero: r", "[9c 1d]\nHero: r", "a card, an amount or a field cannot be read"),
        ("Dealt to Hero [9c 9d]\n", "", "the player's cards are not shown"),
        ("1160 to 1290", "1160 to 9290", "a bet does not fit its player's stack"),
        ("*** SUMMARY ***\nTotal pot 1860", "", "it is cut short, or was cancelled"),
    ],
)
def test_a_hand_that_is_not_whole_is_counted_with_its_reason(tmp_path, old, new, reason):
    pots, skipped = pots_in(STARS.read_text("utf-8").replace(old, new), tmp_path)
    assert ([pot.name for pot in pots], skipped[0].reason) == (["1001"], reason)


def test_phh_has_the_same_chips_as_in_pokerkit(tmp_path):
    [(_, read)] = phh.hands_in(PHH)
    chips = ChipsInPlay(read())
    at_the_flop = next(list(chips.stacks) for move in chips.played() if move.street)
    history = pokerkit.HandHistory.loads(PHH)
    theirs = next(list(state.stacks) for state in history if state.board_cards)
    assert at_the_flop == list(map(Decimal, theirs))
    [pot], _ = pots_in(PHH, tmp_path, "me", "hand.phh")
    assert pot.preflop == ["co call-3-bet", "btn 3-bet"]
    assert [tuple(street) for street in pot.streets] == [("Ac9d2s", 350, 750, ["x", "b750", "c"])]
    _, [skipped] = pots_in(f"{PHH}finishing_stacks = [1990, 1980, 0, 3930]", tmp_path, "me")
    assert skipped.reason == WRONG_POT


def test_every_exported_hand_of_a_match_adds_up(tmp_path):
    played = upcard.match("holdem:ante=1", "random", "raise", 300, seed=1, out=tmp_path / "run")
    upcard.export(played.run, out=tmp_path / "all.phhs")
    pots, skipped = read_pots([tmp_path], "raise", PreflopRanges())
    assert len(pots) + len(skipped) == 300
    assert all("flop" in each.reason for each in skipped)
    assert {pot.preflop[0].split()[0] for pot in pots} == {"hu-bb"}


def test_folding_the_nuts_comes_first_and_loses_at_least_the_pot(reviewed):
    assert (reviewed.hands, reviewed.reviewed, sum(reviewed.skipped.values())) == (4, 2, 2)
    worst, *others = reviewed.decisions
    assert (worst.hand, worst.line, worst.action, worst.is_estimate) == (
        "1001",
        "x b0.7",
        "f",
        False,
    )
    assert worst.evs["c"] == pytest.approx(0.97 + 0.70, abs=1e-3)
    assert 16.7 <= worst.loss == pytest.approx(worst.loss_chips / 0.10)
    assert [each.loss for each in others] == sorted((each.loss for each in others), reverse=True)
    assert len(others) == 5
    assert others[-1].loss >= 0


def test_a_spot_file_has_the_real_sizes_and_gives_the_same_evs(reviewed):
    for decision in reviewed.decisions[:3]:
        situation = poker.solve(reviewed.run / decision.spot, target=0.3).at(decision.line)
        evs = getattr(situation, situation.player).hands[decision.cards].action_evs
        assert decision.action in situation.actions
        assert evs == pytest.approx(decision.evs, abs=0.06 * decision.pot)


def test_calling_a_bet_that_the_solution_never_makes_is_still_judged(tmp_path):
    (tmp_path / "hand.phh").write_text(PHH.replace("900, 3000", "3000, 3000"))
    worst, _ = poker.review(tmp_path / "hand.phh", "me", out=tmp_path / "run").decisions
    assert (worst.action, worst.best) == ("c", "f")
    assert 100 < worst.loss < 2850 / 20
    assert poker.read_spot(tmp_path / "run" / worst.spot).lock


def test_a_stopped_review_goes_on_without_its_histories(reviewed, tmp_path):
    def stop(progress):
        raise KeyboardInterrupt

    with pytest.raises(RunInterrupted):
        poker.review(STARS, "Hero", out=tmp_path, progress=stop)
    assert (
        upcard.resume(tmp_path).decisions
        == reviewed.decisions
        == upcard.resume(reviewed.run).decisions
    )


def test_a_name_from_a_history_stays_text_in_the_report_and_the_spot_file(tmp_path):
    name = "<script>alert(1)</script>\\npot = 1"
    text = PHH.replace('"me"', f'"{name}"') + f'hand = "{name}"'
    (tmp_path / "hand.phh").write_text(text)
    result = poker.review(tmp_path / "hand.phh", name.replace("\\n", "\n"), out=tmp_path / "run")
    assert "<script>alert" not in upcard.report(result.run).read_text("utf-8")
    assert poker.read_spot(result.run / result.decisions[0].spot).pot == 350


def test_a_users_ranges_come_before_the_defaults(tmp_path):
    (tmp_path / "mine.txt").write_text("QQ+")
    (tmp_path / "ranges.toml").write_text('[3bet]\nBTN = "@mine.txt"\n[open]\nany = "AKs"')
    ranges, defaults = PreflopRanges(tmp_path / "ranges.toml"), PreflopRanges()
    assert (ranges.range_of("3-bet", "btn"), ranges.range_of("open", "utg")) == ("QQ+", "AKs")
    assert ranges.range_of("3-bet", "sb") == defaults.range_of("3-bet", "sb")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[opne]\nbtn = "AA"', "open"),
        ('[open]\nbutton = "AA"', "no such position"),
        ('[open]\nbtn = "AZ"', r"\[open\], btn"),
        ('open = "AA"', r"write \[open\]"),
        ("[open", "not TOML"),
    ],
)
def test_bad_ranges_are_refused(tmp_path, text, cause):
    (tmp_path / "ranges.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        PreflopRanges(tmp_path / "ranges.toml")


def test_an_unknown_player_or_file_is_refused_and_leaves_no_run(cli, tmp_path):
    (tmp_path / "notes.txt").write_text("no hands here")
    assert "Hero" in cli.error(f"review '{STARS}' --player hero --out mine")
    assert "has no hand" in cli.error("review notes.txt --player Hero --out mine")
    assert not (tmp_path / "mine").exists()


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('"p2 f", "p3 cc"', '"p2 f"', "a betting round is not finished"),
        (
            '"p4 cbr 2850", "p3 cc", "d db 3c"',
            '"d db 3c", "p3 cc"',
            "a betting round is not finished",
        ),
        ('"p4 cbr 2850"', '"p4 cc"', "a player acts out of turn"),
        ('"d db Jd"', '"d db Jd", "d db 5s", "p3 cc"', "its board has over five cards"),
        (
            ', "p3 cc", "p4 cbr 2850", "p3 cc", "d db 3c", "d db Jd"',
            "",
            "it is cut short, or was cancelled",
        ),
        ("900, 3000", "inf, inf", "its stacks are not known"),
        ("min_bet", "finishing_stacks = [2000, 1960, 0, 9999]\nmin_bet", WRONG_POT),
    ],
)
def test_a_phh_hand_that_cannot_have_been_played_is_skipped(tmp_path, old, new, reason):
    pots, [skipped] = pots_in(PHH.replace(old, new), tmp_path, "me")
    assert (pots, skipped.reason) == ([], reason)


def test_a_player_who_limps_and_then_calls_has_a_range_of_its_own(tmp_path):
    [pot], _ = pots_in(PHH.replace("p3 cbr 50", "p3 cc"), tmp_path, "me")
    assert pot.preflop == ["co limp-call", "btn open"]


def test_another_file_in_a_folder_is_left_out_with_a_warning(tmp_path):
    (tmp_path / "hand.phh").write_text(PHH)
    (tmp_path / "summary.txt").write_text("PokerStars Tournament #77")
    with pytest.warns(upcard.InputWarning, match=r"summary\.txt.*left out"):
        pots, _ = read_pots([tmp_path], "me", PreflopRanges())
    assert len(pots) == 1
