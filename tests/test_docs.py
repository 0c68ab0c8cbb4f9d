"""The examples in the manual run as printed."""

import doctest
import re
import shutil
from pathlib import Path

import pytest

from tests.samples import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]


def pages_with(text):
    pages = [page for page in PAGES if text in page.read_text(encoding="utf-8")]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pages_with(">>>")
def test_python_examples_give_what_they_show(page):
    failed, tried = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert (failed, tried > 0) == (0, True)


@pages_with("```sh\nupcard ")
def test_commands_run(page, cli):
    """A block with a title is saved as that file. Commands that take long are in console blocks."""
    blocks = r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```'
    for language, title, text in re.findall(blocks, page.read_text("utf-8"), re.DOTALL | re.M):
        if title:
            Path(title).write_text(text, "utf-8")
        for program, words in re.findall(r"^(upcard|cp) (.*?)(?: +#.*)?$", text, re.MULTILINE):
            if language == "sh":
                assert cli(words).stdout if program == "upcard" else shutil.copy(*words.split())


@pages_with("](")
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for name, anchor in links:
        target = page.parent / name if name else page
        titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
        assert anchor in ["", *(title.lower().replace(" ", "-") for title in titles)]
