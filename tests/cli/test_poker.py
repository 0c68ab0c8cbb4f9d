import re

import pytest


def test_equity_gives_the_documented_keys(cli):
    result = cli.json("equity AhKh QsQd --board 2h7hTc3s --dead 4h5hAs")
    assert result["exact"] is True
    expected = {"equity": 12 / 41, "win": 12 / 41, "tie": 0, "stderr": 0, "combos": 1}
    assert {key: result["players"][0][key] for key in expected} == pytest.approx(expected)


def test_a_sampled_equity_states_its_error_and_seed(cli):
    line = "equity '[50]AA[/50]' KK --cards 3,2 --trials 10000"
    result = cli.json(line)
    assert (result["exact"], result["players"][0]["cards"]) == (False, 3)
    assert cli.json(f"{line} --seed {result['seed']}") == result
    assert re.search(r"AA:0.5 \+ a card +292 +\d+\.\d\d% ± 0\.\d\d%", cli(line).stdout)


def test_strength_gives_the_published_example(cli):
    result = cli.json("strength AdQc --board 3h4cJh")
    figures = [round(result[key], 3) for key in ("hs", "ppot", "npot", "ehs", "ehs_optimistic")]
    assert figures == [0.585, 0.208, 0.274, 0.511, 0.672]
    text = cli("strength 9h8h --board Th7c2h --trials 100").stdout
    assert "Ten high (Th 9h 8h 7c 2h), a flush draw, 8 straight outs" in text


def test_range_prints_its_shortest_form_and_grid(cli):
    lines = cli("range AA KK AKs@50").stdout.splitlines()
    assert lines[0] == "KK+,AKs:0.5"
    assert lines[3].split() == ["AA", "AKs*", *"." * 11]
    assert cli.json("range 99-22,AQs-A8s")["combos"] == 68


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (
            "equity QQ+,AKx 22",
            'range "QQ+,AKx" has an unknown hand "AKx" at character 5. Write AKs, AKo or AK.',
        ),
        ("equity AA KK --cards 3,x", '--cards must be a 2 or a 3 for each player, not "3,x".'),
        ("equity AA KK --trials 0", "--trials must be a whole number"),
        ("strength AdQc --board 3h4cJx", 'the board "3h4cJx" has an unknown card "Jx"'),
    ],
)
def test_bad_input_gets_one_line(cli, line, message):
    assert cli.error(line).splitlines()[-1].startswith(f"error: {message}")


def test_repeated_board_and_dead_flags_add_up(cli):
    result = cli.json("equity AhKh QQ --board 2h7hTc --board 3s --dead 4h --dead 5h")
    assert (result["board"], result["dead"]) == ("2h7hTc3s", "4h5h")
