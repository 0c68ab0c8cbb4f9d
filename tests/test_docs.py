"""The examples in the manual run as printed."""

import doctest
import re

import pytest

from tests.samples import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def pages_with(text):
    pages = [page for page in PAGES if text in page.read_text(encoding="utf-8")]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pages_with(">>>")
def test_python_examples_give_what_they_show(page):
    failed, tried = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert (failed, tried > 0) == (0, True)


@pages_with("```sh\nupcard ")
def test_commands_run(page, cli):
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    for line in re.findall(r"^upcard (.*?)(?: +#.*)?$", "".join(blocks), re.MULTILINE):
        assert cli(line).stdout


@pages_with("](")
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for name, anchor in links:
        target = page.parent / name if name else page
        titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
        assert anchor in ["", *(title.lower().replace(" ", "-") for title in titles)]
