import shutil

import pytest

import upcard


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("the reports are not tried in a browser: there is no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a run's report on a phone, and fails the test for any error, request or dialog."""
    page, troubles = browser.new_page(viewport={"width": 375, "height": 800}), []
    page.set_default_timeout(10_000)
    page.on("console", lambda message: troubles.append(message.text))
    page.on("pageerror", troubles.append)
    page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda asked: asked.is_navigation_request() or troubles.append(asked.url))

    def opened(run, **options):
        page.goto(upcard.report(run, out=tmp_path / "page.html", **options).as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        return page

    yield opened
    page.close()
    assert troubles == []
