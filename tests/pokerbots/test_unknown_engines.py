"""What `--engine` finds out by itself, in an engine whose game it has never seen."""

import re
import shutil
from pathlib import Path

import pytest

import upcard
from upcard import InputError, RunError
from upcard.arena.results import Dropouts
from upcard.core.errors import RunInterrupted

HANDS = 20
CONFIG = f"""
NUM_ROUNDS, STARTING_STACK, SMALL_BLIND, BIG_BLIND, STARTING_GAME_CLOCK = {HANDS}, 400, 1, 2, 60.0
SECONDS_A_REPLY, IS_BRITTLE = 0, False
"""
# The clauses that the official runners of these years read, apart from those of every year.
CLAUSES = {2022: "U", 2023: "", 2024: "AN", 2025: "GY", 2026: "GA", 2099: "EZ"}


@pytest.fixture
def engine(mock, tmp_path):
    folder = tmp_path / "engine"
    folder.mkdir()
    shutil.copy(Path(__file__).with_name("mock_silent_engine.py"), folder / "engine.py")
    (folder / "config.py").write_text(CONFIG)
    return folder


def add_skeleton(folder, year, actions="Fold Call Check Raise Peek"):
    (folder / "skeleton").mkdir(parents=True)
    branches = (f"if clause[0] == '{letter}': ..." for letter in "TPHFCKRBODQ" + CLAUSES[year])
    (folder / "skeleton" / "runner.py").write_text("\n".join(branches))
    (folder / "skeleton" / "actions.py").write_text(actions)


def test_a_reply_that_is_replaced_in_silence_is_a_fault(engine):
    result = upcard.match(engine, "mock", "mock:mode=illegal", 2 * HANDS)
    # It raises from its second hand on, both when it is asked and when it is told the result.
    assert (result.faults, result.dropouts) == ((0, 2 * 2 * (HANDS - 1)), ((), ()))
    assert result.first_faults[1].startswith("Hand 2: mock-2 replied 'R99999', which was played as")


def test_a_bot_that_dies_misses_all_its_later_decisions_even_across_a_resume(engine):
    def interrupt(at):
        raise KeyboardInterrupt

    with pytest.raises(RunInterrupted):
        upcard.match(
            engine, "mock:mode=crash", "mock", 4 * HANDS, workers=1, out="run", progress=interrupt
        )
    result, missed = upcard.resume("run", workers=1), 4 * (HANDS - 1)
    assert result.dropouts == ((Dropouts("crashed or disconnected", 4, 2, missed),), ())
    assert result.faults == (missed, 0)
    assert f"in 4 contests, as early as hand 2, and missed {missed} decisions" in result.warnings[0]
    assert "out of cheese" in result.first_faults[0]
    assert upcard.resume("run") == result


def test_a_bot_that_runs_out_of_time_is_told_from_one_that_dies(engine):
    (engine / "config.py").write_text(CONFIG + "SECONDS_A_REPLY = 1")
    result = upcard.match(engine, "mock", "mock", 2 * HANDS, clock=14.5)
    # There are two replies a hand, so the 15th is the decision of hand 8.
    assert result.dropouts[0] == (Dropouts("ran out of time", 2, 8, 2 * (HANDS - 7)),)


def test_the_logs_are_kept_and_the_report_is_made_from_their_lines(engine, cli):
    result = upcard.match(engine, "mock", "mock:mode=illegal", 2 * HANDS, seed=1, out="run")
    logs = sorted(Path("run/gamelogs").iterdir())
    assert [log.name for log in logs] == [
        "mock-1-v-mock-2-block-001-mirror.txt",
        "mock-1-v-mock-2-block-001.txt",
    ]
    imported = upcard.import_logs(*reversed(logs))
    assert (imported.plain_mean, imported.faults) == (result.plain_mean, result.faults)

    page = Path(cli.json("report run")["path"]).read_text("utf-8")
    rows = re.findall(r">Ocean, (.*?)</th>.*?facing (.*?)</td><td>(\d+)</td>", page)
    assert rows == [("out of position", "nothing", "20"), ("in position", "a check", "20")] * 2
    assert page.count('class="replay"') == 16
    assert "The tide is &lt;b&gt;high" in page


def test_no_log_keeps_no_logs(engine):
    upcard.match(engine, "mock", "mock", 2, out="run", log=False)
    assert not Path("run/gamelogs").exists()


@pytest.mark.parametrize("year", [2022, 2023, 2024, 2025, 2026])
def test_a_folder_of_another_year_is_refused_by_name(year, engine, mock):
    add_skeleton(engine / "python_skeleton", 2099)
    add_skeleton(mock, year)
    with pytest.raises(InputError, match=rf"mock is a bot for .*{year}.*copy of this engine's"):
        upcard.match(engine, "mock", "mock", 2)


def test_a_folder_that_lacks_an_action_of_the_game_is_refused(engine, mock):
    add_skeleton(mock, 2099, actions="Fold Call Check Raise")
    with pytest.raises(InputError, match="another year's game, and cannot peek"):
        upcard.match(engine, "mock", "mock", 2)


def test_a_folder_of_the_engines_own_year_plays(engine, mock):
    add_skeleton(engine / "python_skeleton", 2099)
    add_skeleton(mock, 2099)
    assert upcard.match(engine, "mock", "mock", 2).faults == (0, 0)


def test_a_reply_that_crashes_the_engine_is_named_and_no_package_is_blamed(engine):
    (engine / "config.py").write_text(CONFIG + "IS_BRITTLE = True")
    with pytest.raises(RunError, match=r'mock replied "R99999" to "T1 Z".*another year') as caught:
        upcard.match(engine, "mock", "mock:mode=illegal", 10)
    assert "--python" not in str(caught.value)


@pytest.mark.parametrize(
    ("year", "advised"),
    [(2024, "bot bundle BOT --game auction"), (2026, "--game toss"), (2099, "python_skeleton")],
)
def test_the_advice_of_engine_and_of_bundle_leads_somewhere(year, advised, engine, mock, cli):
    add_skeleton(engine / "python_skeleton", year)
    add_skeleton(mock, year)
    assert advised in cli.error("match --engine engine mock nimoa")
    refusal = cli.error("bot bundle mock --out bundle")
    assert ("submit it as it is" in refusal, "--engine" in refusal) == (True, False)
