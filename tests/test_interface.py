"""What programs rely on: public names with their arguments and fields, and the commands' flags.

A line of data/interface.txt may gain an argument or a flag, but never lose one. After adding to
the interface, run `python -m tests.test_interface`.
"""

import dataclasses
import importlib
import inspect
import re

import typer.main

from tests.samples import DATA, ROOT
from upcard.cli.app import app

PINNED = DATA / "interface.txt"
MODULES = ("", ".blackjack", ".envs", ".poker", ".poker.incremental", ".toepen")


def arguments(function):
    words, parameters = [], inspect.signature(function).parameters.values()
    for each in parameters:
        if each.kind == each.KEYWORD_ONLY and not any(word[0] == "*" for word in words):
            words.append("*")
        is_plain = each.default is None or isinstance(each.default, int | float | str)
        default = "" if each.default is each.empty else f"={each.default!r}" if is_plain else "=..."
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        words.append(stars + each.name + default)
    return words


def described(value):
    if not callable(value):
        return ""
    if dataclasses.is_dataclass(value):
        return ": " + " ".join(field.name for field in dataclasses.fields(value))
    if fields := getattr(value, "_fields", None) or getattr(value, "model_fields", None):
        return ": " + " ".join(fields)
    if inspect.isclass(value) and not inspect.isfunction(vars(value).get("__init__")):
        return ""
    return f"({', '.join(arguments(value))})"


def names():
    for suffix in MODULES:
        module = importlib.import_module(f"upcard{suffix}")
        for name in module.__all__:
            yield f"{module.__name__}.{name}{described(getattr(module, name))}"


def commands(command, words):
    flags = [flag for each in command.params for flag in (*each.opts, *each.secondary_opts)]
    yield " ".join([*words, *(flag if flag[0] == "-" else "ARGUMENT" for flag in flags)])
    for name, child in sorted(getattr(command, "commands", {}).items()):
        yield from commands(child, [*words, name])


def interface():
    return [*names(), *commands(typer.main.get_command(app), ["upcard"])]


def test_the_interface_is_as_pinned():
    assert interface() == PINNED.read_text().splitlines()


def test_no_other_module_lists_public_names():
    package = ROOT / "src" / "upcard"
    listing = [file for file in package.rglob("*.py") if "\n__all__ =" in file.read_text("utf-8")]
    assert len(listing) == len(MODULES)


def test_the_reference_has_every_name_and_command():
    reference = (ROOT / "docs" / "reference.md").read_text("utf-8")
    for line in names():
        name = re.match(r"[\w.]+", line)[0].rpartition(".")[2]
        assert f"`{name}`" in reference
    for line in commands(typer.main.get_command(app), []):
        if "--json" in line:
            assert f"`{re.split(' ARGUMENT| -', line)[0]}" in reference


def test_every_command_prints_json_if_asked():
    lines = commands(typer.main.get_command(app), [])
    assert [line for line in lines if "--json" not in line] == [
        "--version",
        "blackjack",
        "bot",
        "train",
    ]


if __name__ == "__main__":
    PINNED.write_text("".join(f"{line}\n" for line in interface()))
