import csv
from pathlib import Path

import pytest

TOY = "solve --board Ts3h2h5c9s --pot 100 --stack 100 --oop AA,QQ --ip KK --bet allin"


def test_a_spot_of_flags_is_solved_walked_and_exported(cli):
    result = cli.json(f"{TOY} --target 0.001 --out toy")
    assert result["ev"] == pytest.approx([75, 25], abs=0.01)
    assert result["exploitability"] <= 0.001
    assert result["memory_bytes"] == cli.json(f"{TOY} --estimate")["memory_bytes"]
    assert cli.json("resume toy") == result

    facing = cli.json("solution toy a100 --csv hands.csv --kinds-csv kinds.csv")
    assert facing["ip"]["kinds"]["overpair"]["frequencies"]["c"] == pytest.approx(0.5, abs=0.01)
    rows = list(csv.DictReader(Path("hands.csv").read_text().splitlines()))
    assert [row["player"] for row in rows] == ["oop"] * 12 + ["ip"] * 6
    assert float(rows[-1]["c"]) == pytest.approx(
        facing["ip"]["hands"]["KdKc"]["frequencies"]["c"], abs=1e-6
    )
    assert '"ip","overpair",6.0' in Path("kinds.csv").read_text()


def test_people_get_values_a_grid_and_tables(cli):
    shown = cli(f"{TOY} --target 0.001 --out toy").stdout
    assert "oop 75.00, ip 25.00" in shown
    assert ["Q", ".", ".", "50", *"." * 10] in [line.split() for line in shown.splitlines()]
    shown = cli("solution toy --hands AsAh").stdout
    assert "AsAh 1.00 150.00 100.0% 150% 0% 100%" in " ".join(shown.split())
    assert "overpair" in cli("solution toy a100 c --player ip").stdout


def test_a_line_that_is_never_taken_has_no_made_up_values(cli):
    Path("spot.toml").write_text("[[lock]]\nstrategy = { x = 1 }\n")
    cli(f"{TOY} spot.toml --out toy")
    at = cli.json("solution toy a100")
    assert (at["probability"], at["frequencies"], at["ip"]["ev"]) == (0, {}, None)
    assert "never take this line" in cli("solution toy a100").stdout


def test_flags_change_a_file(cli):
    spot = cli.json("solve auction --stack 50,60 --ip AA --raise none --iterations 1")["spot"]
    assert (spot["stack"], spot["ip"]) == ([50, 60], {"range": "AA", "cards": 3})
    assert spot["sizes"] == {"bet": ["50%", "100%"], "raise": []}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solve --pot 5", "or add --board, --stack, --oop, --ip."),
        ("solve rivr", "Did you mean river?"),
        ("solve river --bet 50", '--bet: "50" is not a size.'),
        ("solve river --stack 1,500", "--stack: write 1500, or 1/500 for two stacks."),
        ("solve flop --leaf showdown", "--leaf: it needs a depth limit"),
        (f"{TOY} --oop TsTh", "--oop: every hand uses a card that is on the board"),
        (f"{TOY} --target 0", "--target must be greater than 0"),
        (f"{TOY} --variant dcf", '--variant cannot be "dcf". Did you mean dcfr?'),
        ("solution nowhere", "nowhere is not a run"),
    ],
)
def test_bad_input_names_its_cause_and_leaves_no_run(cli, line, message):
    assert message in cli.error(line)
    assert not list(Path().glob("runs/*"))
