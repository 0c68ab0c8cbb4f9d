import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import upcard
from tests.samples import DATA
from upcard import InputError, blackjack, poker
from upcard.arena.game_log import GameRecord
from upcard.jobs.flops import FLOPS
from upcard.reports import bot_statistics, solve, svg
from upcard.reports.log_aggregation import BotAggregator
from upcard.reports.page import setting_rows, thinned
from upcard.reports.plots import Curve, Plot
from upcard.runtime.manifests import Manifest
from upcard.runtime.runs import read_run, start_run

SOLVE = DATA / "runs" / "solve-1"


def test_a_run_says_how_to_get_its_page_and_the_page_goes_into_it(cli, monkeypatch):
    shown = cli("match holdem call raise -n 20 --out 'my run'").stderr
    assert "upcard report 'my run' --open" in shown
    monkeypatch.setattr("webbrowser.open", (urls := []).append)
    path = Path(cli.json("report 'my run' --open")["path"])
    assert (path, urls) == (Path("my run/report.html").absolute(), [path.as_uri()])
    first = path.read_bytes()
    assert upcard.report("my run").read_bytes() == first


def test_what_cannot_be_reported_is_refused_and_no_file_is_lost(cli):
    cli("match holdem call raise -n 20 --out run")
    Path("thesis.html").write_text("Mine")
    assert "is not a report" in cli.error("report run --out thesis.html")
    assert Path("thesis.html").read_text() == "Mine"
    assert "run's own files" in cli.error("report run --out run/result.json")
    assert "is not a run" in cli.error("report .")
    assert "--line does not apply" in cli.error("report run --line x")
    assert "not an action" in cli.error(f"report {SOLVE} --line b77 --out page.html")


@pytest.mark.parametrize(
    ("old", "new"), [('"deal"', "deal"), ('"seats": [0', '"seats": [7'), (" r4 ", " r1 ")]
)
def test_a_damaged_log_is_named(tmp_path, old, new):
    upcard.match("holdem", "call", "raise", 20, seed=1, out=tmp_path)
    log = tmp_path / "log.jsonl"
    log.write_text(log.read_text().replace(old, new))
    with pytest.raises(InputError, match=r"log.* damaged"):
        upcard.report(tmp_path)


def test_a_finished_run_whose_log_was_cut_is_refused(tmp_path):
    settings = blackjack.EvolutionSettings(population=10, generations=5)
    blackjack.evolve(settings=settings, out=tmp_path / "a")
    upcard.match("holdem", "call", "raise", 20, out=tmp_path / "b")
    for log in tmp_path.glob("*/log.jsonl"):
        log.write_text("".join(log.read_text().splitlines(keepends=True)[:3]))
        with pytest.raises(InputError, match="is damaged"):
            upcard.report(log.parent)


def test_a_tournament_whose_result_lacks_a_row_is_refused(tmp_path):
    result = upcard.tournament("holdem", "call", "raise", n=2, out=tmp_path).to_json()
    (tmp_path / "result.json").write_text(json.dumps(result | {"mean": result["mean"][:1]}))
    with pytest.raises(InputError, match=r"result\.json is damaged"):
        upcard.report(tmp_path)


def test_a_band_is_as_narrow_as_the_verdicts_error(tmp_path):
    upcard.match("holdem", "call", "call", 40, seed=1, luck=False, out=tmp_path)
    (statistics,) = bot_statistics.read_bot_statistics(
        read_run(tmp_path), ["a", "b"], {0: 0.0}, 40, None
    )
    assert not statistics.winnings.curves[0].margin.any()


def test_matches_without_a_log_and_imported_ones_have_pages(tmp_path):
    upcard.match("freezeout:stack=6", "call", "raise", 4, out=tmp_path / "a", log=False)
    assert "no log of its games" in upcard.report(tmp_path / "a").read_text()
    upcard.import_logs(DATA / "pokerbots" / "gamelog.txt", out=tmp_path / "b")
    assert "Its costliest games" in upcard.report(tmp_path / "b").read_text()


def test_the_aggregate_of_many_games_is_small_and_counts_them_all():
    aggregator = BotAggregator(max_losses=3)
    payoffs = np.random.default_rng(1).integers(-400, 400, 20_000).tolist()
    for deal, payoff in enumerate(payoffs):
        aggregator.add(GameRecord(deal, (1, 0), payoff, 1.0, "position"), 1, {})
    games, plain, corrected = aggregator.running_totals()
    assert len(games) <= 601
    assert plain.tolist() == [-sum(payoffs[: int(count)]) for count in games]
    assert (games[-1], corrected[-1]) == (20_000, plain[-1] + 20_000)
    assert [loss.amount for loss in aggregator.largest_losses()] == sorted(payoffs)[:-4:-1]
    assert aggregator.plain.stderr == pytest.approx(np.std(payoffs, ddof=1) / 20_000**0.5)


def test_a_long_log_is_classified_in_part_and_says_so(tmp_path, monkeypatch):
    upcard.match("holdem", "call", "raise", 60, seed=1, out=tmp_path)
    monkeypatch.setattr(
        bot_statistics, "_MAX_BYTES_CLASSIFIED", (tmp_path / "log.jsonl").stat().st_size
    )
    assert "in 20 of the 60 games" in upcard.report(tmp_path).read_text()


@pytest.mark.parametrize("count", [1, 10, 11, 12, 1000])
def test_thinning_keeps_both_ends_and_an_even_spacing(count):
    kept = thinned(range(count), 10)
    assert (kept[0], kept[-1], len(set(np.diff(kept[:-1]))) <= 1) == (0, count - 1, True)
    assert min(count, 5) <= len(kept) <= 12


def test_the_longest_hands_under_the_longest_names_fit_a_page(tmp_path):
    def named(number):
        def bot(view, rng):
            return view.raise_or_call(view.min_raise)

        bot.__name__ = f"{number}" + "<" * 5000
        return bot

    upcard.tournament("holdem", *map(named, range(14)), n=2, seed=1, out=tmp_path)
    assert upcard.report(tmp_path).stat().st_size < 10_000_000


def test_a_solve_stops_at_its_budget_of_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr(solve, "_MOST_BYTES", 20_000)
    page = upcard.report(shutil.copytree(SOLVE, tmp_path / "run"), decisions=10_000).read_text()
    data = page.partition('id="data">')[2].partition("</script>")[0]
    assert ("the likeliest" in page, len(data) < 30_000) == (True, True)
    assert {"", "x", "x x"} <= json.loads(data)["nodes"].keys()


def nodes_in(path):
    return json.loads(path.read_text().partition('id="data">')[2].partition("</script>")[0])[
        "nodes"
    ]


def test_every_river_card_opens_after_the_likely_lines_of_the_turn_example(tmp_path):
    solution = poker.solve("turn", out=tmp_path)
    path = upcard.report(tmp_path)
    nodes = nodes_in(path)
    assert path.stat().st_size < 10_000_000
    for line in ("x x", "b7.26 c", "x b7.26 c", "x b7.26 r21.78 c", "b7.26 r21.78 c"):
        cards = solution.at(line).next_cards
        assert len(cards) == 48
        assert all(f"{line} {card}" in nodes for card in cards)


def test_a_small_page_follows_a_flops_likeliest_line_to_the_showdown(tmp_path):
    sizes = {"bet": ["50%"], "raise": []}
    spot = poker.Spot(board="Kc8d3s", pot=10, stack=90, sizes=sizes, oop="AA,76s", ip="KQs")
    solution = poker.solve(spot, iterations=20, out=tmp_path)
    nodes, at = nodes_in(upcard.report(tmp_path, decisions=60)), solution.at()
    while at.actions or at.next_cards:
        choices = {action: share for action, share in at.frequencies.items() if action != "f"}
        at = solution.at(
            f"{at.line} {max(choices, key=choices.get, default=0) or at.next_cards[0]}"
        )
        assert at.line in nodes
    assert len(at.dealt) == 2


@pytest.mark.parametrize(
    ("low", "high"),
    [(0.31, 0.48), (2.1, 8.9), (0.7, 1.4), (0.48, 17), (5, 5), (1.01e-7, 1.04e-7), (1e-6, 300)],
)
def test_a_log_axis_has_numbers_however_little_it_spans(low, high):
    drawn = svg.plot_html(Plot([1, 2], [Curve("", [high, low])], "x", "y", (), "%", "y"))
    for drawing in drawn.split("<svg")[1:]:
        numbers = [float(text) for text in re.findall(r">([0-9.]+)%</text>", drawing)]
        assert 3 <= len(numbers) <= 10
        assert numbers == sorted(set(numbers))
        assert low / 10 <= numbers[0] < numbers[-1] <= high * 10


def test_a_starting_hand_is_the_mean_of_its_combos():
    at = poker.read_solution(SOLVE).at()
    aces = [row.weight for hand, row in at.oop.hands.items() if hand[0] == "A"]
    assert at.oop.starting_hands["AA"].weight == pytest.approx(sum(aces))
    assert list(at.oop.starting_hands["87s"].frequencies.values()) == pytest.approx(at.grid()[6, 7])


def test_things_draw_themselves_in_a_notebook():
    def bot(view, rng):
        return view.check_or_call()

    bot.__name__, rules = "<b>", blackjack.Rules(decks=1)
    solution, game = poker.read_solution(SOLVE), upcard.load_game
    for thing, text in [
        (blackjack.read_chart("thorp"), "double, else hit"),
        (blackjack.score("thorp", rules), "-0.4090%"),
        (blackjack.solve(rules), "Best play by exact cards"),
        (blackjack.hand("T,6", "T"), "T,6 against T: hit."),
        (poker.Range("QQ+,AKs:0.5"), 'title="held 50%, not held 50%">AKs'),
        (poker.equity("AhKh", "QQ"), "46.05%"),
        (solution, f"{solution.iterations} iterations"),
        (solution.at("x"), "ip to act"),
        (game("auction").parse("AhKh/QsQd/2h7hTc3s9d/4c5c r6 c"), "Q♠"),
        (game("freezeout").parse("seed=1; AhKh/QsQd/2h7hTc3s9d r6"), "raise to 6"),
        (game("toepen").parse("Jd8s8dTh/QdQsKs9h Jd"), "9♥"),
        (upcard.match("holdem", bot, "fold", 100, seed=1), "&lt;b&gt;"),
        (upcard.tournament("holdem", bot, "fold", n=10, seed=1), "&lt;b&gt;"),
        (upcard.advise("holdem", "call", "AhKh"), "100.0%"),
    ]:
        assert text in thing._repr_html_()


def test_settings_keep_their_case_and_nested_ones_are_spelt_out():
    stored = {
        "board": "AhKs",
        "hidden": [8, 4],
        "rules": {"h17": False, "charlie": None, "decks": 6},
    }
    assert setting_rows(stored) == [
        ("board", "AhKs"),
        ("hidden", "8, 4"),
        ("rules", "h17: false; decks: 6"),
    ]


def test_a_run_whose_page_needs_its_result_says_how_to_finish_it(cli):
    with start_run(
        "stopped", Manifest(kind=FLOPS.name, settings={}, seed=1, rules_version=1)
    ) as run:
        run.begin()
    assert "upcard resume stopped" in cli.error("report stopped")
