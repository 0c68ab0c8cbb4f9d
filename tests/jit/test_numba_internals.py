"""The private parts of Numba that upcard relies on. Run this before allowing a new version."""

import pkgutil
import tomllib

import numba
import numpy as np
import pytest
from packaging.requirements import Requirement

from tests.samples import ROOT
from upcard.jit.kernels import entry_point, kernel, kernel_helper
from upcard.jit.pointers import address_of, call_at

ADVICE = f"in Numba {numba.__version__}. Adapt upcard/jit/numba_internals.py to it."


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("UPCARD_CACHE_DIR", str(tmp_path))


@kernel_helper
def doubled(number):
    return 2 * number


def doubled_first(array):
    return doubled(array[0])


def test_the_allowed_versions_end_with_the_tested_minor_release():
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    [allowed] = [each.specifier for each in map(Requirement, dependencies) if each.name == "numba"]
    major, minor, *_ = numba.version_info.full
    assert numba.__version__ in allowed
    assert f"{major}.{minor + 1}" not in allowed


@pytest.mark.parametrize(
    "member",
    [
        "codegen:JITCodeLibrary._finalize_final_module",
        "codegen:JITCodeLibrary._get_module_for_linking",
        "codegen:JITCodeLibrary._optimize_final_module",
        "codegen:JITCodeLibrary.enable_object_caching",
        "codegen:JITCodeLibrary.has_dynamic_globals",
        "codegen:JITCPUCodegen.magic_tuple",
        "compiler:CompileResult._rebuild",
        "compiler:CompileResult._reduce",
        "registry:cpu_target.target_context.refresh",
        "registry:cpu_target.typing_context.resolve_value_type",
        "serialize:dumps",
        "sigutils:normalize_signature",
    ],
)
def test_each_member_that_we_call_or_override_exists(member):
    try:
        pkgutil.resolve_name(f"numba.core.{member}")
    except (AttributeError, ImportError):
        pytest.fail(f"{member} does not exist {ADVICE}")


def test_a_dispatcher_saves_to_our_cache_and_loads_from_it():
    first, second = kernel(doubled_first), kernel(doubled_first)
    assert first(np.array([4])) == second(np.array([4])) == 8
    assert not first.dispatcher.stats.cache_hits
    assert second.dispatcher.stats.cache_hits, f"a dispatcher does not use its _cache {ADVICE}"


def test_kernels_are_compiled_without_the_runtime_that_allocates():
    @kernel
    def allocate():
        return np.zeros(3).sum()

    with pytest.raises(numba.TypingError, match="Only accept returning of array passed into"):
        allocate()


def test_a_helper_has_no_machine_code_outside_the_kernel_that_calls_it():
    compiled = kernel(doubled_first)
    compiled(np.array([4]))
    [llvm_code] = compiled.dispatcher.inspect_llvm().values()
    defined = [line for line in llvm_code.splitlines() if line.startswith("define")]
    assert any("doubled_first" in line for line in defined)
    assert not any("7doubledB" in line for line in defined), f"a helper is emitted {ADVICE}"


def test_an_entry_point_can_be_called_without_its_dispatcher():
    assert entry_point(kernel(doubled_first), np.array([0]))(np.array([21])) == 42


def first_field(record):
    return record.first


def test_a_function_is_compiled_again_when_only_its_records_layout_changes():
    call = kernel(lambda address, records: call_at(address, (records[0],)))
    for fields in (["first", "second"], ["second", "first"]):
        layout = np.dtype([(name, "i8") for name in fields])
        address = address_of(first_field, layout, returns_number=True)
        records = np.zeros(1, layout)
        records["first"], records["second"] = 1, 2
        assert call(np.uint64(address), records) == 1
