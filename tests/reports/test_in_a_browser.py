"""What a page shows in Chromium equals what its run holds."""

import itertools
import json
import shlex
import shutil
from pathlib import Path

import pytest

import upcard
from tests.samples import DATA, KUHN
from upcard import blackjack, poker
from upcard.blackjack.counting.ramps import Ramp
from upcard.display.counting import outlook_facts
from upcard.toepen import TrainingSettings

ATTACK = "<script>alert(1)</script>"
SIGNS = str.maketrans("cdhs", "♣♦♥♠")


def rows_of(page, selector):
    return page.locator(selector).evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.innerText.trim()))"
    )


def log_of(folder):
    return [json.loads(line) for line in (folder / "log.jsonl").read_text().splitlines()]


def test_the_slider_shows_each_generations_chart_and_its_exact_value(opened, tmp_path):
    settings = blackjack.EvolutionSettings(population=20, generations=6)
    result = blackjack.evolve(blackjack.Rules(decks=1), settings, seed=1, out=tmp_path / "run")
    page, rules = opened(result.run), result.score.rules
    assert page.inner_text("#standing") == f"Generation 6: {result.ev:+.4%}"
    assert page.locator("#evolved .marked").count() == len(result.score.mistakes)
    best = blackjack.solve(rules).chart
    assert page.locator("#best td").all_inner_texts() == names_of(best)

    page.locator("#generation").fill("1")
    page.click("#forward")
    chart = blackjack.read_chart(result.run / "charts" / "generation-3.csv")
    assert page.inner_text("#standing") == f"Generation 3: {blackjack.score(chart, rules).ev:+.4%}"
    assert page.locator("#evolved td").all_inner_texts() == names_of(chart)
    assert 0 < page.locator("#evolved .marked").count() <= (chart.codes != best.codes).sum()


def names_of(chart):
    return [blackjack.Code(code).name for code in chart.codes.ravel()]


def test_a_training_stands_beside_the_published_one(opened, tmp_path):
    settings = TrainingSettings(
        steps=600, hidden=(4,), games_at_once=8, warm_up=50, batch=8, replay=512, epoch_steps=200
    )
    result = upcard.train("toepen", settings, out=tmp_path / "run", test_games=40, seed=1)
    page = opened(result.run)
    rate = result.win_rates["lowest"]
    assert rows_of(page, "#win-rates tbody tr")[2] == [
        "lowest",
        f"{rate.win_rate:.1%} ± {rate.stderr:.1%}",
        "40",
        "89.0%",
    ]
    assert page.locator("figure .legend span").all_inner_texts() == [
        f" {b}" for b in result.win_rates
    ]
    page.click("summary")
    assert "600" in page.inner_text("details")


def test_a_blueprints_training(opened):
    page = opened(DATA / "runs" / "auction-train-1")
    assert page.inner_text("h1") == "The blueprint has learnt from 512 deals."
    assert page.locator("figure > svg:visible").count() == 1


def test_a_solved_games_strategy_can_be_filtered_and_its_names_stay_text(opened, tmp_path):
    solved = upcard.train(KUHN, out=tmp_path / "run")
    table = solved.run / "strategy.json"
    table.write_text(table.read_text().replace("card=K", ATTACK))
    page = opened(solved.run)
    assert page.locator(".strategy tbody tr").count() == 12
    page.fill("#filter", "history=b")
    assert {name: plays for name, _, plays in rows_of(page, ".strategy tbody tr:visible")} == {
        "card=J, history=b": "100% p",
        "card=Q, history=b": "67% p 33% b",
        f"{ATTACK}, history=b": "100% b",
    }


def test_a_match_accounts_for_every_chip_and_replays_its_worst_hand(opened, tmp_path):
    result = upcard.match("auction", "random", "call", 400, seed=1, out=tmp_path / "run")
    page = opened(result.run)
    assert result.verdict in page.inner_text("h1").lower()
    assert f"{result.mean:+.3f} ± {result.stderr:.3f}" in page.inner_text(".facts")
    for bot, sign in ((1, -1), (0, 1)):
        page.locator(".tabs button").nth(bot).click()
        for category in range(1, 5):
            rows = rows_of(page, f".breakdown:visible tbody:nth-child({category}) tr")[1:]
            games, total = (sum(int(r[n].replace(",", "")) for r in rows) for n in (1, 3))
            assert (games, total) == (400, round(sign * result.plain_mean * 400))

    def gain(game):
        sign = 1 if game["seats"][0] == 0 else -1
        return sign * game["payoff"], sign * (game["payoff"] - game["luck"])

    worst, replay = min(log_of(result.run), key=gain), page.locator(".replay:visible").first
    assert f"Deal {worst['deal']}: {gain(worst)[0]:g} against call" in replay.inner_text()
    words = worst["position"].split()
    game, seat = upcard.load_game("auction"), worst["seats"][0]
    views = (game.parse(" ".join(words[: n + 1])).view(seat) for n in range(len(words)))
    # The other's sealed bid shows nothing new, so it is no step.
    for _, (view, *_) in itertools.groupby(views, key=lambda view: view.moves):
        scene = replay.locator(".step:visible").inner_text()
        assert f"pot {view.pot}" in scene
        assert poker.format_cards(view.hole).translate(SIGNS) in "".join(scene.split())
        replay.locator(".forward").click()
    assert replay.locator(".later").count() == 0


def test_a_tournaments_matrix_is_its_results(opened, tmp_path):
    bots = ["lowest", "random", "highest-nofold"]
    result = upcard.tournament("toepen", bots, n=60, seed=1, out=tmp_path / "run")
    page, ranked = opened(result.run), [each.bot for each in result.ranking]
    assert [row[0] for row in rows_of(page, "#ranking tbody tr")] == ranked
    a, b = bots.index(ranked[0]), bots.index(ranked[2])
    cell = f"{result.mean[a][b]:+.2f} ± {result.stderr[a][b]:.2f} {result.win_rate[a][b]:.1%}"
    assert rows_of(page, "#matrix tr")[1][3].split() == cell.split()
    page.locator(".tabs button").nth(2).click()
    seats = rows_of(page, ".breakdown:visible tbody:first-child tr")[1:]
    assert sum(int(row[3]) for row in seats) == round(result.ranking[2].mean * 120)
    assert opened(result.run, bot=ranked[2]).inner_text(".tabs button") == ranked[2]


def test_names_faults_and_output_stay_text(opened, tmp_path):
    def bot(view, rng):
        raise ValueError(f"</pre>{ATTACK}<img src=x>")

    bot.__name__, folder = ATTACK, tmp_path / "<img src=y>"
    upcard.tournament("holdem", bot, "raise", "call", n=20, seed=1, out=folder)
    (folder / "output").mkdir()
    (folder / "output" / "bot-1.txt").write_text(f"printed {ATTACK}")
    page = opened(folder)
    page.get_by_text(f"What {ATTACK} printed").click()
    page.get_by_role("button", name=ATTACK).click()
    for selector in ("#ranking", "#matrix", ".step:visible", "details[open] pre >> nth=1"):
        assert ATTACK in page.locator(selector).first.inner_text()
    assert f"</pre>{ATTACK}<img src=x>" in page.inner_text("pre")
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)


def test_a_users_game_is_shown_without_running_its_file(opened, tmp_path):
    game = shutil.copy(KUHN, tmp_path)
    result = upcard.match(game, "random", "random", 40, seed=1, out=tmp_path / "run")
    (tmp_path / "kuhn.py").unlink()
    shown = opened(result.run).inner_text(".replay code")
    assert shown in [game["position"] for game in log_of(result.run)]


@pytest.fixture(scope="module")
def solution():
    return poker.read_solution(DATA / "runs" / "solve-1")


def shown_row(name, row, actions):
    cells = [name, f"{row.weight:.2f}", f"{row.ev:z.2f}", f"{row.equity:.1%}"]
    return cells + [f"{row.frequencies[a]:.1%}\n{row.action_evs[a]:z.2f}" for a in actions]


def test_a_solve_is_walked_by_clicks(opened, solution):
    page = opened(solution.run, decisions=10_000)
    assert "holds all" in page.inner_text("#extent")
    for word in ("x", "x", "Qh"):
        page.click(f"#choices [value='{word}']")
    at = solution.at("x x Qh")
    assert rows_of(page, "#details tr")[1] == shown_row("All", at.oop.total, at.actions)
    assert page.locator("#hands button:enabled").all_inner_texts() == ["AA", "87s"]
    page.click("#hands [value='87s']")
    hands = [(h.translate(SIGNS), row) for h, row in at.oop.hands.items() if h[0] == "8"]
    rows = [("87s", at.oop.starting_hands["87s"]), *hands]
    assert rows_of(page, "#details tr")[1:] == [shown_row(*each, at.actions) for each in rows]
    page.click("#line button >> nth=1")
    assert "ip to act" in page.inner_text("#situation")


def test_a_line_that_is_left_out_can_be_a_pages_root(opened, solution):
    page = opened(solution.run, decisions=2)
    assert "the likeliest 2 decisions" in page.inner_text("#extent")
    page = opened(solution.run, line="x x", decisions=1)
    page.click("#choices [value='Ac']")
    assert page.inner_text("#absent code").endswith('--line "x x Ac"')
    page = opened(solution.run, line="x x Ac")
    at = solution.at("x x Ac")
    assert rows_of(page, "#details tr")[1] == shown_row("All", at.oop.total, at.actions)


def walk(page, line):
    for word in line.split():
        page.click(f"#choices [value='{word}']")


def run_offered_command(page, selector, cli):
    """Run the command that a page shows, and return the page that it writes."""
    program, *arguments = shlex.split(page.inner_text(selector))
    assert program == "upcard"
    arguments.remove("--open")
    return Path(cli.json(shlex.join(arguments))["path"])


def test_an_offered_command_works_anywhere_and_replaces_no_page(opened, cli, monkeypatch):
    shutil.copytree(DATA / "runs" / "solve-1", "it's $my run")
    page = opened("it's $my run", decisions=1)
    first = upcard.report("it's $my run", decisions=1).absolute()
    text = first.read_text()
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    page.goto(first.as_uri())
    written = {}
    for action in poker.read_solution(first.parent).at().actions:
        walk(page, action)
        written[action] = run_offered_command(page, "#absent code", cli)
    assert first.read_text() == text
    assert written["x"] == first.with_name("report-x.html")
    assert len(written) > 1
    for action, path in written.items():
        page.goto(path.as_uri())
        assert page.locator("#line button").all_inner_texts() == [action]
        assert page.title().startswith(f"Solve, from {action}:")


@pytest.fixture(scope="module")
def short_flop(tmp_path_factory):
    spot = poker.Spot(
        board="KsKh7d",
        pot=10,
        stack=(20, 25),
        sizes={"bet": ["33%", "75%", "allin"], "raise": []},
        oop="AA,KK,AKo,KQs,77,22,76s:0.5",
        ip="QQ,JTs",
        lock=[{"line": "x", "strategy": {"x": "QQ"}}],
    )
    return poker.solve(spot, iterations=10, out=tmp_path_factory.mktemp("flop") / "run")


def test_nothing_is_offered_after_an_all_in(opened, short_flop):
    page = opened(short_flop.run, line="a20", decisions=1)
    walk(page, "c")
    assert "No more decisions" in page.inner_text("#situation")
    assert page.locator("#choices button").count() == 0
    assert "holds all 1 " in page.inner_text("#extent")


def test_a_cell_is_full_when_all_its_live_combos_are_there(opened, short_flop):
    def heights():
        return page.locator("#hands i").evaluate_all(
            "bars => Object.fromEntries(bars.map(b => [b.parentNode.value, b.style.height]))"
        )

    page = opened(short_flop.run, decisions=3)
    assert heights() == dict.fromkeys(["AA", "KK", "AKo", "KQs", "77", "22"], "100%") | {
        "76s": "50%"
    }
    page = opened(short_flop.run, line="x x 2c", decisions=1)
    live_combos = {"AA": 6, "KK": 1, "AKo": 6, "KQs": 2, "77": 3, "22": 3, "76s": 3}
    cells = short_flop.at("x x 2c").oop.starting_hands
    shares = {name: cells[name].weight / count for name, count in live_combos.items()}
    assert heights() == {name: f"{x / max(shares.values()):.0%}" for name, x in shares.items()}


def test_a_node_says_what_is_locked_given_and_whose(opened, short_flop):
    page = opened(short_flop.run, line="x", decisions=3)
    assert "oop has 20 behind and ip has 25" in page.inner_text("#situation")
    assert "locked for 6 of 10 combos" in page.inner_text("#lock")
    assert "given" not in page.inner_text("#situation")
    walk(page, "x 2c")
    assert page.inner_text("#situation").endswith("of the time, given this card.")
    assert not page.is_visible("#lock")


def stopped_after(run, games):
    """Make a finished tournament look as it did after its first games."""
    manifest = json.loads((run / "run.json").read_text())
    (run / "run.json").write_text(json.dumps(manifest | {"status": "interrupted"}))
    lines = (run / "log.jsonl").read_text().splitlines(keepends=True)
    (run / "log.jsonl").write_text("".join(lines[:games]))


def test_an_unfinished_tournament_advises_only_what_works(opened, cli, monkeypatch):
    bots = ["call", "raise", "fold", "random"]
    run = upcard.tournament("holdem", bots, n=4, seed=1, out="run").run
    stopped_after(run, games=8)
    played = sorted({bot for game in log_of(run) for bot in game["seats"]})
    assert played == [0, 1, 2]
    page = opened(run, bot="fold")
    assert page.locator(".tabs button").all_inner_texts() == ["fold", "call", "raise"]
    assert page.inner_text("#without-games") == "The log has no games of random yet."
    assert "--bot" not in page.inner_text("main")

    monkeypatch.setattr("upcard.reports.matches._MAX_DETAILED_BOTS", 2)
    page.goto(run_offered_command(opened(run), "#left-out .command", cli).as_uri())
    assert page.locator(".tabs button").all_inner_texts() == ["fold", "call"]


def test_a_toepen_replay_shows_both_cards_of_every_trick(opened, tmp_path):
    run = upcard.match("toepen", "lowest-nofold", "random", 4, seed=1, out=tmp_path / "run").run
    replay = opened(run).locator(".replay").first
    shown = replay.locator(".step .scene").evaluate_all(
        "scenes => scenes.map(scene => [...scene.children].map(part => part.textContent))"
    )
    tricks = []
    for deal in replay.locator("code").inner_text().split("; ")[1:][-12:]:
        cards = [word for word in deal.split()[1:] if word not in ("toep", "call", "fold")]
        tricks += zip(cards[::2], cards[1::2], strict=False)
    with_trick = [scene for scene in shown if len(scene[3]) == len("J♦Q♦")]
    assert len(tricks) > 8
    assert [scene[3] for scene in with_trick][-len(tricks) :] == [
        "".join(trick).translate(SIGNS) for trick in tricks
    ]
    for before, scene in itertools.pairwise(shown):
        if scene in with_trick:
            (led_rank, led_suit, rank, suit), ranks = scene[3], "JQKA789T"
            follower_takes = suit == led_suit and ranks.index(rank) > ranks.index(led_rank)
            other_followed = rank + suit in before[1]
            assert ("takes the trick" in scene[0]) == (follower_takes == other_followed)
            assert ("takes the trick" in scene[4]) == (follower_takes != other_followed)


@pytest.mark.parametrize(
    "name",
    ["blackjack-evolve-1", "match-1", "tournament-1", "toepen-train-1", "self-play-2-stopped"],
)
def test_an_unfinished_run_shows_what_it_has(opened, name):
    page = opened(DATA / "runs" / name)
    assert "not finished" in page.inner_text("header")
    assert page.locator("figure > svg:visible").count() >= 1


def test_a_counters_page_answers_another_ramp_as_the_library_does(opened, tmp_path):
    betting = blackjack.BetSettings(ramp="0:1,2:8", bankroll=500)
    result = blackjack.count("hi-lo", betting=betting, rounds=10**7, seed=1, out=tmp_path / "run")
    page = opened(result.run)
    assert page.locator("figure").count() == 4

    page.fill("#ramp", "0:0, 1:2.5, 3:10")
    page.fill("#bankroll", "800")
    other = result.with_betting(blackjack.BetSettings(ramp="0:0,1:2.5,3:10", bankroll=800))
    expected = dict(outlook_facts(other))
    shown = dict(
        zip(
            *(page.locator(f"#answer {tag}").all_inner_texts() for tag in ("dt", "dd")), strict=True
        )
    )
    assert expected["Risk of ruin"].startswith(shown.pop("Risk of ruin") + " ")
    assert len(shown) == 4
    assert shown.items() <= expected.items()

    page.fill("#ramp", f"0:1,{ATTACK}")
    assert ATTACK in page.inner_text("#problem")
    assert page.inner_text("#answer") == ""


def test_a_counters_page_reads_the_ramps_that_the_library_reads(opened, tmp_path):
    result = blackjack.count("hi-lo", rounds=10**5, seed=1, out=tmp_path / "run")
    page = opened(result.run)
    for text in "\N{MINUS SIGN}1:1, +2:+4", "0 : .5; 3:2.", "-120:1 120:1000000000":
        page.fill("#ramp", text)
        assert page.is_hidden("#problem")
        expected = dict(outlook_facts(result.with_betting(blackjack.BetSettings(ramp=text))))
        assert expected["Deviation a round"] in page.locator("#answer dd").all_inner_texts()
    for text in "", "1-8", "0:1,121:4", "0:1,2:-4", "0:1000000001", "2:4,2:8", "0:0", "0.5:1":
        with pytest.raises(upcard.InputError):
            Ramp.parse(text)
        page.fill("#ramp", text)
        assert page.is_visible("#problem"), text
