"""A program written against a release keeps working in every later one.

Each file in data/interface describes one release, and is never edited. The present interface must
contain them all. It may add a name, an optional argument or flag, a field at the end, or a key.
"""

import dataclasses
import json

import pytest

from tests.interface.commands import SMALL_RUNS, commands, objects_in
from tests.interface.compatibility import breaks
from tests.interface.names import MODULES, arguments, describe_class, exported
from tests.interface.record import RELEASES, present_interface
from tests.samples import ROOT


def takes_json(command):
    return any("--json" in parameter.opts for parameter in command.params)


def test_the_interface_contains_that_of_every_release():
    present, records = present_interface(), sorted(RELEASES.glob("*.json"))
    assert records
    for record in records:
        found = breaks(json.loads(record.read_text()), present)
        assert not found, "\n".join([f"Programs written for {record.stem} could break:", *found])


def test_no_other_module_lists_public_names():
    package = ROOT / "src" / "upcard"
    listing = [file for file in package.rglob("*.py") if "\n__all__ =" in file.read_text("utf-8")]
    assert len(listing) == len(MODULES)


def test_the_reference_has_every_name_and_command():
    reference = (ROOT / "docs" / "reference.md").read_text("utf-8")
    for name in exported():
        assert f"`{name.rpartition('.')[2]}`" in reference
    for name, command in commands():
        if takes_json(command):
            assert f"`{name.removeprefix('upcard ')}" in reference


def test_every_command_prints_json_if_asked():
    without = [name for name, command in commands() if not takes_json(command)]
    assert without == ["upcard", "upcard blackjack", "upcard bot", "upcard train"]


def test_every_quick_command_has_its_json_checked():
    names = {name.removeprefix("upcard ") for name, command in commands() if takes_json(command)}
    assert names - SMALL_RUNS.keys() == {"demo", "explore", "table"}


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        (lambda game, n=10, log=True, *, seed=None, luck=True: 0, None),
        (lambda game="holdem", n=10, seed=None: 0, None),
        (lambda game, *, seed=None: 0, "n is gone from place 2"),
        (lambda game, *, n=10, seed=None: 0, "n is gone from place 2"),
        (lambda game, count=10, *, seed=None: 0, "place 2 had n, and has count"),
        (lambda game, n=20, *, seed=None: 0, "n=10 became n=20"),
        (lambda game, n=10, *, seed: 0, "seed=None became seed"),
        (lambda game, n=10: 0, "seed is gone"),
        (lambda game, n=10, *, seed=None, out: 0, "out is newly required"),
    ],
)
def test_a_signature_may_only_take_more_calls(later, expected):
    released = {"match: arguments": arguments(lambda game, n=10, *, seed=None: 0)}
    found = breaks(released, {"match: arguments": arguments(later)})
    assert found == ([f"match: arguments: {expected}."] if expected else [])


def record_with(*fields, **members):
    return describe_class("Result", dataclasses.make_dataclass("Any", fields, namespace=members))


def test_a_field_may_be_added_only_at_the_end():
    released = record_with("mean", "stderr")
    assert breaks(released, record_with("mean", "stderr", ("n", int, 0))) == []
    swapped = breaks(released, record_with("stderr", "mean"))
    assert "Result: fields: place 1 had mean, and has stderr." in swapped


@pytest.mark.parametrize(
    ("entry", "later", "expected"),
    [
        ("upcard.match: arguments", None, "upcard.match is gone."),
        ("upcard match --seed: parameter", None, "upcard match --seed is gone."),
        ("upcard match --luck: parameter", ["bool", "optional"], "default True is gone."),
        ("upcard match: required parameters", ["--out"], "--out is newly required."),
        ("upcard.Match: members", ["to_json"], "_repr_html_ is gone."),
        ("upcard.State: abstract methods", ["luck"], "luck is newly required."),
        ("upcard.InputError: bases", ["UpcardError"], "ValueError is gone."),
        ("upcard.toepen.TOEP: value", ["0"], "32 became 0."),
        (
            "upcard.envs.VersusEnv.metadata: value",
            ["{'render_modes': ['human']}"],
            "'ansi' is gone.",
        ),
        ("upcard equity --json $.players[]: keys", ["equity"], "win is gone."),
    ],
)
def test_a_loss_from_a_real_release_is_named(entry, later, expected):
    released = json.loads((RELEASES / "235570d.json").read_text())
    present = released | {entry: later}
    if later is None:
        del present[entry]
    assert any(sentence.endswith(expected) for sentence in breaks(released, present))


def test_keys_are_found_inside_lists_and_objects():
    printed = {"players": [{"win": 1, "by_combo": {"AhKh": 1}}]}
    assert dict(objects_in(printed, "$")) == {
        "$": ["players"],
        "$.players[]": ["win", "by_combo"],
        "$.players[].by_combo": [],
    }
