"""`upcard explore`, in Chromium and over plain HTTP, and the page of many flops."""

import http.client
import json
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import upcard
from tests.reports.test_in_a_browser import rows_of
from upcard import InputError, poker

SPOT = poker.Spot(
    board="Td9d6d",
    pot=10,
    stack=40,
    oop="AA,TT:0.5,87s,QJo",
    ip="KK,99,AQs,J8s:0.3",
    sizes={"bet": "50%"},
)


@pytest.fixture(scope="module")
def solution(tmp_path_factory):
    return poker.solve(SPOT, iterations=6, out=tmp_path_factory.mktemp("explored"))


@pytest.fixture(scope="module")
def address(solution):
    with upcard.explore(solution.run) as served:
        yield served


@pytest.fixture
def page(browser):
    page, problems = browser.new_page(), []
    page.on("pageerror", problems.append)
    yield page
    page.close()
    assert problems == []


def totals(stats):
    return ["All", f"{stats.weight:.2f}", f"{stats.ev:.2f}", f"{stats.equity:.1%}"]


def get(address, path, **headers):
    connection = http.client.HTTPConnection(urlsplit(address).netloc)
    connection.request("GET", path, headers={k.replace("_", "-"): v for k, v in headers.items()})
    response = connection.getresponse()
    body = response.read()
    connection.close()
    return response.status, body


def test_any_line_opens_with_both_ranges_and_back_and_a_copied_address_work(
    page, address, solution
):
    page.goto(address)
    for word in ("x", "b5", "c", "Qs", "b10", "c", "Kh"):
        page.click(f'#choices [value="{word}"]')
        expect(page.locator("#line button").last).to_contain_text(word[0])
    assert page.url == f"{address}#x/b5/c/Qs/b10/c/Kh"
    expect(page.locator("#situation")).to_contain_text("oop to act")
    river = solution.at("x b5 c Qs b10 c Kh")
    assert rows_of(page, "#details tr")[1][:4] == totals(river.oop.total)
    page.click('#views [value="ip"]')
    assert rows_of(page, "#details tr")[1] == totals(river.ip.total)
    page.click('#views [value="Equity"]')
    equity = round(100 * river.ip.starting_hands["KK"].equity, 1)
    assert int(page.inner_text('#hands [value="KK"] small')) == pytest.approx(equity, abs=0.5)

    page.go_back()
    expect(page.locator("#situation")).to_contain_text("A card comes")
    page.goto("about:blank")
    page.goto(f"{address}#x/b5")
    expect(page.locator("#choices button")).to_have_count(len(solution.at("x b5").actions))


def test_the_next_cards_are_listed_one_by_one(page, address, solution):
    page.goto(f"{address}#b5/c")
    expect(page.locator("#next-cards tr")).to_have_count(50, timeout=60_000)
    turn = solution.at("b5 c As")
    evs = [f"{turn.oop.total.ev:.2f}", f"{turn.ip.total.ev:.2f}"]
    assert rows_of(page, "#next-cards tr")[1][:3] == ["A♠", *evs]


def test_a_wrong_line_in_the_address_is_explained_as_text(page, address):
    page.goto(f"{address}#x/b77")
    expect(page.locator("#problem")).to_contain_text("is not an action")
    page.click("#line button")
    expect(page.locator("#situation")).to_contain_text("oop to act")


def test_back_works_in_the_one_file_report_too(opened, solution):
    page = opened(solution.run, decisions=4)
    page.click('#choices [value="x"]')
    assert page.url.endswith("#x")
    page.go_back()
    expect(page.locator("#situation")).to_contain_text("oop to act")


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "cross-site"},
        {"Sec_Fetch_Site": "same-site"},
        {"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "iframe"},
    ],
)
def test_another_sites_requests_are_not_answered(address, headers):
    assert [get(address, path, **headers)[0] for path in ("/", "/node?line=x")] == [403, 403]


def test_it_serves_nothing_but_the_solution(address):
    assert urlsplit(address).hostname == "127.0.0.1"
    assert json.loads(get(address, "/node?line=check")[1])["line"] == "x"
    assert [get(address, path)[0] for path in ("/run.json", "/../run.json", "/node?line=z")] == [
        404,
        404,
        400,
    ]


def test_a_port_that_is_taken_is_refused(address, solution):
    with (
        pytest.raises(InputError, match="cannot be used"),
        upcard.explore(solution.run, port=urlsplit(address).port),
    ):
        pass


def test_the_page_of_many_flops_can_be_filtered(opened, tmp_path):
    flops = ["Kd7h2c", "9s8s2s:3", "AsAdTc"]
    result = poker.solve_flops(SPOT.replace(streets=1), flops, iterations=5, out=tmp_path / "run")
    page = opened(result.run)
    assert rows_of(page, "#textures tbody tr")[0][:4] == [
        "all",
        "3",
        "100.0%",
        f"{result.ev[0]:.2f}",
    ]
    page.fill("#filter", "monotone")
    [[_, weight, ev, *_]] = rows_of(page, "#boards tbody tr:visible")
    assert (weight, ev) == ("60.00%", f"{result.flops[1].ev[0]:.2f}")
