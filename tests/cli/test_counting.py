import itertools
import json
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tests.naive.counting import stated_count
from upcard.blackjack import Rules, ShoeSettings
from upcard.blackjack.counting.game import CountedGame
from upcard.blackjack.counting.ramps import Ramp
from upcard.blackjack.counting.shoe_drill import shoe_questions
from upcard.blackjack.counting.strategy import CountingStrategy
from upcard.blackjack.counting.systems import NAMED_TAGS
from upcard.cli.app import app
from upcard.runtime.executors import Workers

QUICK = "--rounds 100000 --seed 1"


def test_the_figures_of_a_count_agree_with_each_other(cli):
    result = cli.json(
        "blackjack count hi-lo --ramp 0:1,2:9 --bankroll 900 --rounds 9000000 --seed 1"
    )
    ev, sd, rows = result["ev"], result["sd"], result["true_counts"]
    assert ev == pytest.approx(sum(row["frequency"] * row["bet"] * row["ev"] for row in rows))
    assert sum(row["frequency"] for row in rows) == pytest.approx(1)
    assert (result["score"], result["n0"]) == pytest.approx((1e6 * (ev / sd) ** 2, (sd / ev) ** 2))
    low, high = result["risk_of_ruin_ci"]
    assert 0 < low < result["risk_of_ruin"] < high < 1


@pytest.mark.parametrize(
    "tags", ["-1,1,1,1,1,1,0,0,0,-1", "'-1 1 1 1 1 1 0 0 0 -1'", "-1 +1 1 1 1 1 0 0 0 -1", "Hi-Lo"]
)
def test_tags_may_begin_with_a_minus_sign(cli, tags):
    assert cli.json(f"blackjack count {tags} {QUICK}")["system"] == "hi-lo"


def test_a_finished_run_answers_other_bets_as_a_new_run_would(cli):
    cli(f"blackjack count ko {QUICK} --spread 4 --sit-out --bankroll 500 --out run")
    stored = {path: path.read_bytes() for path in Path("run").iterdir()}
    again = cli.json("blackjack bets run --ramp 0:1,2:6 --hours 50 --goal 100")
    fresh = cli.json(
        f"blackjack count ko {QUICK} --ramp 0:1,2:6 --hours 50 --goal 100 --bankroll 500"
    )
    assert again | {"run": None} == fresh | {"run": None}
    assert stored == {path: path.read_bytes() for path in Path("run").iterdir()}


def test_index_plays_that_the_rules_forbid_are_warned_of(cli):
    assert "no room to surrender" in cli(f"blackjack count hi-lo --indices fab-4 {QUICK}").stderr


def test_an_evolved_count_is_tried_beside_the_named_systems(cli):
    result = cli.json(f"blackjack evolve-count --split-hands 1 --level 2 {QUICK} --out run")
    assert [each["system"] for each in result["named"]] == list(NAMED_TAGS)
    assert all(
        result["winner"]["model_score"] >= each["model_score"] for each in result["named"][:5]
    )
    assert result["winner"]["tags"] in cli("resume run").stdout


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("count hilow", "Did you mean hi-lo?"),
        ("count 1,2,3", "has ten tags"),
        ("count 1,1,1,1,1,1,1,1,1,x", '"x" is not a tag'),
        ("count 0.3,1,1,1,1,1,0,0,0,-1", '"0.3" is not a tag'),
        ("count 0,0,0,0,0,0,0,0,0,0", "all equal"),
        ("count hi-lo --rmap 0:1", 'no option "--rmap"'),
        ("count hi-lo --ramp 1-8", "not a whole count, a colon and a bet"),
        ("count hi-lo --ramp 0:1,2:-4", "bets -4"),
        ("count hi-lo --ramp 2:4,2:8", "must rise"),
        ("count hi-lo --ramp 0:0", "never bets"),
        ("count hi-lo --ramp 0:1 --spread 8", "--spread finds a ramp"),
        ("count hi-lo --goal 100", "--goal needs a bankroll"),
        ("count hi-lo --bankroll -5", "--bankroll must be"),
        ("count hi-lo --penetration 75", "--penetration must be less than 1"),
        ("count hi-lo --penetration 0", "--penetration must be greater than 0"),
        ("count hi-lo --penetration 0.99", "run out in mid-round"),
        ("count hi-lo --decks 1 --players 7", "use at most 0.38"),
        ("count hi-lo --decks infinite", "cannot be counted"),
        ("count ko --running-count --decks 100", "Use the true count"),
        ("count hi-lo --indices sweet-16", "neither a file nor a set"),
        ("count hi-lo --indices .", "neither a file nor a set"),
        ("removal --decks infinite", "cannot be counted"),
        ("indices hi-lo --out notes.txt", "is not a file of indices"),
        ("bets .", "is not a run"),
        ("drill --ramp 0:1", "need --count"),
    ],
)
def test_bad_input_is_refused_with_its_cause(cli, line, complaint):
    Path("notes.txt").write_text("mine")
    assert complaint in " ".join(cli.error(f"blackjack {line}").split())
    assert [path.name for path in Path().rglob("*") if path.is_file()] == ["notes.txt"]


def drill_questions(rules, shoe, ramp, seed):
    game = CountedGame.checked("halves", rules, shoe)
    strategy = CountingStrategy.named(game, None, "illustrious-18", Workers())
    return shoe_questions(strategy, Ramp.parse(ramp), seed)


@pytest.mark.parametrize(
    "rules", [Rules(decks=2), Rules(decks=2, hit_split_aces=True, early_surrender=True, charlie=5)]
)
@pytest.mark.parametrize("players", [1, 3])
def test_a_person_who_counts_the_cards_that_the_drill_shows_is_right(rules, players):
    shoe, seen, asked = ShoeSettings(players=players), [], set()
    for question in itertools.islice(drill_questions(rules, shoe, "-2:0,-1:1,2:4", 1), 6000):
        for event in question.events:
            seen = [] if event.startswith("A new shoe") else seen
            event = re.sub(r", and have .*|You win .*|.* decks are left|The running.*", "", event)
            cards = re.findall(r"\b[2-9TA]\b(?! new)", event)
            seen += ["A23456789T".index(card) + 1 for card in cards]
        true_count = stated_count(seen, NAMED_TAGS["halves"], 2, shoe)
        if question.kind == "count":
            assert question.answer == sum(NAMED_TAGS["halves"][card - 1] for card in seen)
        elif question.kind == "bet":
            assert question.answer == (4 if true_count >= 2 else 1 if true_count >= -1 else 0)
        else:
            assert question.answer in question.choices
            assert not question.is_index_play or f"is {true_count:+d}," in question.reason
        asked.add((question.kind, question.is_index_play))
    assert len(asked) == 6


@pytest.mark.parametrize(
    ("may_hit", "choices"), [(False, {"stand", "split"}), (True, {"stand", "hit", "split"})]
)
def test_the_drill_offers_split_aces_a_hit_only_where_the_rules_do(may_hit, choices):
    rules = Rules(resplit_aces=True, hit_split_aces=may_hit)
    question = next(
        question
        for question in drill_questions(rules, ShoeSettings(), "0:1", 1)
        if "You get A, and have A,A." in question.events
    )
    assert (set(question.choices), question.answer) == (choices, "split")


def test_the_drill_marks_each_kind_of_question():
    questions = list(itertools.islice(drill_questions(Rules(), ShoeSettings(), "0:1", 4), 30))
    replies = ["what", 77, *(question.answer for question in questions[1:])]
    line = "blackjack drill --count halves --indices i18 --ramp 0:1 -n 30 --seed 4 --json"
    result = CliRunner().invoke(app, line.split(), input="".join(f"{each}\n" for each in replies))
    marks = json.loads(result.stdout)
    assert (marks["n"], marks["right"]) == (30, 29)
    assert marks["kinds"]["bet"]["n"] - marks["kinds"]["bet"]["right"] == 1
    assert "by 6.000 decks. The true count is +0, so the bet is 1." in result.stderr


def test_a_resumed_count_gives_its_warnings_again(cli):
    first = cli("blackjack count hi-lo --chart thorp --rounds 100000 --seed 1 --out dealt").stderr
    warnings = [line for line in first.splitlines() if line.startswith("warning: ")]
    assert warnings
    assert set(warnings) <= set(cli("resume dealt").stderr.splitlines())
