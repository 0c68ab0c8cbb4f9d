"""A kernel's fingerprint changes with all that is compiled into it, and with nothing else."""

import sys
from types import ModuleType

import numba
import pytest

from upcard.jit.fingerprints import fingerprint, source_digest

LIBRARY = '''
import enum
from typing import NamedTuple
import numpy as np
from upcard.jit.kernels import inline, kernel_helper
from upcard.jit.simd_floats import load

STEP, FACTOR, UNUSED = 1, 2.0, 0
TABLE = np.array([4, 5, 6], np.int32)
NESTED = (7, (np.uint8(8),))

class Suit(enum.IntEnum):
    CLUBS = 0

class Made(NamedTuple):
    low: int
    high: int = 11

class Given(NamedTuple):
    first: int
    second: int

@kernel_helper
def deepest(x):
    """Some words."""
    return x + TABLE[0] + NESTED[1][0] + sum([n * 12 for n in range(x)])

@inline
def middle(x, extra=9):
    return deepest(x) * 10 + extra + Suit.CLUBS + Made(x).high + (x in {13, 14})

@inline
def uncalled(x):
    return x - 15
'''
USER = """
import upcard.made_up_library as library
from upcard.jit.kernels import kernel
from upcard.made_up_library import STEP, load, middle

@kernel
def top(given, floats):
    load(floats, 0)
    return middle(given[0].first) + STEP + library.FACTOR
"""


@pytest.fixture
def fingerprint_of(monkeypatch):
    def fingerprint_of(library_source):
        for name, source in ("made_up_library", library_source), ("made_up_user", USER):
            module = ModuleType(f"upcard.{name}")
            monkeypatch.setitem(sys.modules, module.__name__, module)
            exec(source, vars(module))
        argument = (sys.modules["upcard.made_up_library"].Given(1, 2),)
        return fingerprint((module.top, numba.typeof(argument)))

    return fingerprint_of


EDITS_THAT_MATTER = {
    "a constant imported by name": ("= 1, 2.0", "= 3, 2.0"),
    "a constant read from its module": ("2.0", "2.5"),
    "a constant's type": ("= 1, 2.0", "= 1.0, 2.0"),
    "an array's contents": ("5, 6]", "5, 7]"),
    "an array's type": ("np.int32", "np.uint32"),
    "a nested tuple": ("np.uint8(8)", "np.int8(8)"),
    "a callee's literal": ("* 10", "* 100"),
    "a callee's default": ("extra=9", "extra=90"),
    "a callee's callee": ("x + TABLE", "x - TABLE"),
    "a comprehension": ("n * 12", "n * 120"),
    "a set": ("{13, 14}", "{13, 140}"),
    "a decorator": ("@inline\ndef middle", "@kernel_helper\ndef middle"),
    "an enumeration": ("CLUBS = 0", "CLUBS = 1"),
    "a named tuple's default": ("int = 11", "int = 110"),
    "the order of an argument's fields": (
        "first: int\n    second: int",
        "second: int\n    first: int",
    ),
    "another intrinsic under the same name": ("import load", "import load_wide as load"),
}
EDITS_THAT_DO_NOT = {
    "a comment that moves every line": ("import enum", "# A comment.\nimport enum"),
    "a docstring": ("Some words.", "Other words."),
    "a constant that is not used": ("2.0, 0", "2.0, 1"),
    "a kernel that is not called": ("x - 15", "x - 150"),
}


@pytest.mark.parametrize("edit", EDITS_THAT_MATTER | EDITS_THAT_DO_NOT)
def test_it_changes_exactly_when_the_machine_code_could(fingerprint_of, edit):
    old, new = (EDITS_THAT_MATTER | EDITS_THAT_DO_NOT)[edit]
    assert LIBRARY.count(old) == 1
    has_changed = fingerprint_of(LIBRARY.replace(old, new)) != fingerprint_of(LIBRARY)
    assert has_changed == (edit in EDITS_THAT_MATTER)


def test_a_callable_from_a_file_that_was_not_imported_by_name_stands_for_that_file(
    tmp_path, monkeypatch
):
    def fingerprint_with(text, name):
        module = ModuleType(name)
        module.__file__ = str(tmp_path / f"{name}.py")
        (tmp_path / f"{name}.py").write_text(text)
        monkeypatch.setitem(sys.modules, name, module)
        exec(text, vars(module))
        source_digest.cache_clear()
        return fingerprint(module.twice)

    text = "import numba\n@numba.vectorize\ndef twice(x): return {} * x\n"
    first, second = (fingerprint_with(text.format(n), "own_twist") for n in (2, 3))
    assert first != second
