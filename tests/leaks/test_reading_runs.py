"""`upcard leaks` on every kind of log, the page that shows the same, and bad input."""

import json
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

import upcard
from tests.samples import DATA
from upcard.reports import bot_statistics

YEARS = (2022, 2023, 2024, 2025, 2026)


def log_of(year):
    return DATA / "pokerbots" / f"gamelog-{year}.txt"


def answers_in(report):
    counts = Counter()
    for row in report["situations"]:
        for kind in ("folds", "raises"):
            counts[kind] += round(row[kind]["mean"] * row["decisions"])
    return counts


def as_an_engines_run(folder):
    """Make an imported run of unknown rules look as if an official engine had played it."""
    manifest = json.loads((folder / "run.json").read_text())
    manifest["settings"]["engine"] = {"path": "engine", "checksums": []}
    (folder / "run.json").write_text(json.dumps(manifest))


@pytest.mark.parametrize("year", YEARS)
def test_an_engines_log_gives_the_same_actions_with_its_rules_and_without(year, cli):
    text, name = log_of(year).read_text(), f"r{year}-1"
    expected = Counter(
        folds=text.count(f"{name} folds"), raises=len(re.findall(rf"{name} (bets|raises)", text))
    )
    cli(f"import {log_of(year)} --out known")
    cli(f"import {log_of(year)} --game {2026 if year == 2024 else 2024} --out unknown")
    known, unknown = cli.json(f"leaks known {name}"), cli.json(f"leaks unknown {name}")
    assert answers_in(known) == answers_in(unknown) == expected
    assert "rules are not known" in unknown["notes"][0]
    assert bool(unknown["discarding"]) == (year == 2026)
    assert bool(unknown["bidding"]) == (year == 2024)

    def bluff_gains(run):
        rows = cli.json(f"leaks {run} d{year}-2")["situations"]
        return sum(row["bluff_gain"]["mean"] for row in rows if row["bluff_gain"])

    assert bluff_gains("unknown") == pytest.approx(bluff_gains("known"))

    as_an_engines_run(Path("unknown"))
    assert cli.json(f"leaks unknown {name}")["situations"] == known["situations"]


def test_a_pokerbots_folder_is_played_and_read(cli):
    """The starter bids the pot."""
    cli("bot new starter")
    report = cli.json("leaks auction starter -n 200 --seed 1 --workers 1 --out run")
    assert (report["hands"], report["bidding"]["usual"]) == (200, "1 pot")
    assert report["bidding"]["usual_share"]["mean"] == 1
    assert cli.json("leaks run starter") == report


def test_a_stored_tournament_of_format_1_is_read_for_any_of_its_bots(cli):
    run = DATA / "runs" / "tournament-235570d-finished"
    games = [json.loads(line) for line in (run / "log.jsonl").read_text().splitlines()]
    bots = json.loads((run / "result.json").read_text())["bots"]
    report = cli.json(f"leaks {run} {bots[2]}")
    assert report["hands"] == sum(2 in game["seats"] for game in games)
    assert bots[1] in cli.json(f"leaks {run}")["notes"][-1]
    assert "not finished" in cli(f"leaks {DATA / 'runs' / 'tournament-1'}").stdout


class Locker(upcard.Bot):
    """It raises until it can fold out its contest."""

    def __init__(self):
        self.lead, self.hands_left = 0, 1000

    def act(self, view, rng):
        is_safe = self.lead > 1.5 * self.hands_left + 2
        return view.check_or_fold() if is_safe else view.raise_or_call(view.min_raise)

    def finish(self, view, payoff):
        self.lead, self.hands_left = self.lead + payoff, self.hands_left - 1


class OpensAndFolds(upcard.Bot):
    def act(self, view, rng):
        return view.check_or_fold() if view.moves else view.raise_or_call(6)


def test_folding_out_a_safe_lead_is_no_leak(tmp_path):
    upcard.match("holdem", Locker, OpensAndFolds, 2000, clock=100, seed=1, workers=1, out=tmp_path)
    report = upcard.leaks(tmp_path)
    assert report.leaks == []
    assert 500 < report.hands < 600  # It wins 4 a hand, and 4 h = 1.5 (1000 - h) at h = 273.
    assert f"{2000 - report.hands:,} hands are left out" in report.notes[0]


def test_the_terminal_the_page_and_a_notebook_say_the_same(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    printed = cli("leaks auction fold -n 600 --seed 1 --workers 1 --out run").stdout
    report = upcard.leaks("run")
    page = upcard.report("run").read_text("utf-8")
    assert max(map(len, printed.splitlines())) <= 80
    for text in " ".join(printed.split()), page, report._repr_html_():
        assert all(part in text for part in (report.leaks[0].line, "How it plays", "How it bids"))
    assert [leak.loss for leak in report.leaks] == sorted(
        (x.loss for x in report.leaks), reverse=True
    )


def test_a_page_reads_part_of_a_long_log_and_says_so(cli, monkeypatch):
    cli("match holdem fold raise -n 4000 --seed 1 --workers 1 --out run")
    monkeypatch.setattr(bot_statistics, "_MAX_BYTES_READ_FOR_LEAKS", 100_000)
    page = upcard.report("run").read_text("utf-8")
    hands = int(re.search(r"in ([\d,]+) hands of holdem", page)[1].replace(",", ""))
    assert 500 <= hands <= 2000
    assert "evenly spaced parts" in page


def test_a_name_from_a_log_stays_text(cli):
    name = "<img/src=x>[bold]"
    Path("log.txt").write_text(log_of(2024).read_text().replace("r2024-1", name))
    cli("import log.txt --out run")
    assert cli("leaks run").stdout.startswith(f"{name} shows no leak")
    for html in upcard.leaks("run")._repr_html_(), upcard.report("run").read_text("utf-8"):
        assert "&lt;img/src=x&gt;[bold] shows" in html
        assert "<img" not in html


def test_a_variant_with_code_is_loaded_only_when_it_is_named(cli):
    shutil.copy(DATA / "variants" / "passing.py", ".")
    played = cli.json("leaks passing.py call -n 40 --seed 1 --workers 1 --out run")
    assert "--game" in cli.error("leaks run")
    assert cli.json("leaks run call --game passing.py") == played


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"{DATA}/runs/match-2-finished", "not a poker variant"),
        (f"{DATA}/runs/match-1-finished", "a freezeout"),
        (f"{DATA}/runs/solve-1", 'of the kind "solve"'),
        (f"{DATA}/runs/match-235570d-resolver-stopped", "has no log"),
        (f"{DATA}/runs/tournament-2-finished nobody", 'has no bot "nobody"'),
        (f"{DATA}/runs/tournament-2-finished -n 5", "-n is for playing a bot"),
        (f"{DATA}/runs", "it has no run.json"),
        (f"{log_of(2024)}", "upcard import"),
        ("runs/none", "neither a run's folder nor the name of a game"),
        ("toepen random", "not a poker variant"),
        ("freezeout call", "a freezeout"),
        ("holdem", "name the bot"),
        ("holdem nobody", "nobody"),
        ("holdem call -n 0", "-n must be"),
        ("holdem call --game holdem", "--game applies only to a run"),
    ],
)
def test_bad_input_is_named(line, message, cli):
    assert message in cli.error(f"leaks {line}")


def test_a_damaged_log_is_named(cli):
    cli("match holdem call call -n 4 --seed 1 --workers 1 --out run")
    log = Path("run/log.jsonl")
    log.write_text(log.read_text().replace(" c x ", " c c ", 1))
    assert "log.jsonl is damaged" in cli.error("leaks run")
