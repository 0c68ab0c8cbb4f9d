import shutil

import pytest

from tests.samples import DATA


def test_a_match_has_the_promised_keys(cli):
    result = cli.json("match holdem raise fold -n 100 --seed 1")
    keys = ("n", "mean", "stderr", "ci", "plain_mean", "win_rate", "verdict", "faults")
    assert [result[key] for key in keys] == [100, 1.5, 0, [1.5, 1.5], 1.5, 1, "better", [0, 0]]
    assert result["plain_stderr"] == pytest.approx(0.5 / 99**0.5)
    assert cli.json(f"resume {result['run']}") == result


def test_a_tournament_prints_and_saves_its_matrix(cli, tmp_path):
    shown = cli("tournament holdem fold raise allin -n 100 --seed 1 --csv m.csv --out run").stdout
    result = cli.json("resume run")
    assert result["mean"][0] == [0, -1.5, -1.5]
    assert result["ranking"][-1]["bot"] == "fold"
    assert cli("resume run").stdout == shown
    assert len((tmp_path / "m.csv").read_text().splitlines()) == 7


def test_a_noisy_faulty_bot_leaves_the_json_clean_and_is_shown_up(cli, tmp_path):
    (tmp_path / "my.py").write_text(
        "print('hi')\ndef act(view, rng):\n    print('x')\n    view.oops"
    )
    assert cli.json("match holdem my.py raise -n 10")["faults"] == [10, 0]
    shown = cli("match holdem my.py raise -n 10").stdout
    assert "my.py had 10 faults" in shown
    assert 'my.py", line 4' in shown


def test_bots_are_listed_with_their_options(cli):
    listed = cli.json("bots auction")["games"]["auction"]["bots"]
    assert listed["nimoa"]["options"] == {"samples": 250, "bold": False, "bid": 1}
    assert "lowest-nofold" in cli("bots").stdout


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("match holdem call call -n 0", "-n must be"),
        ("match holdem cal call", "Did you mean call?"),
        ("tournament holdem call", "2 to 64 bots"),
        ("tournament holdem call fold --csv .", "cannot be written"),
        ("export nowhere", "no such folder"),
    ],
)
def test_bad_input_leaves_no_run(line, message, cli, tmp_path):
    assert message in cli.error(line)
    assert not list(tmp_path.glob("runs/*"))


@pytest.mark.parametrize(
    "line",
    [
        "export duel --out {}",
        "report duel --out {}",
        "tournament holdem call fold -n 2 --csv {}",
        "solution solved --csv {}",
        "solution solved --kinds-csv {}",
        "blackjack solve --out {}",
    ],
)
def test_an_output_replaces_its_own_kind_and_nothing_else(line, cli, tmp_path):
    cli("match holdem call fold -n 2 --out duel")
    shutil.copytree(DATA / "runs" / "solve-1", "solved")
    (tmp_path / "my.py").write_text("print('mine')")
    assert "exists and is not" in cli.error(line.format("my.py"))
    assert (tmp_path / "my.py").read_text() == "print('mine')"
    for _ in ("new", "again"):
        cli(line.format("output"))


def test_bots_that_play_alike_are_said_to(cli):
    said = cli("match holdem call call -n 400 --seed 1").stdout
    assert ("Every deal and its mirror cancelled" in said, "dominate" in said) == (True, False)


def test_a_warning_about_many_pairs_is_given_once(cli):
    warnings = cli.json("tournament holdem fold random nimoa -n 10 --seed 1")["warnings"]
    assert [text.partition(":")[0] for text in warnings] == [
        "fold v random, fold v nimoa, random v nimoa"
    ]
