import numba
import numpy as np
import pytest

from upcard.jit import simd_floats as floats
from upcard.jit.intrinsics import bit_count, only_if, scalar, trailing_zeros
from upcard.jit.simd_bytes import broadcast, load, look_up, nonzero_mask, store, transpose
from upcard.jit.simd_floats import lane_sum

BYTES = np.random.default_rng(0).integers(256, size=300, dtype=np.uint8)


def test_lanes_do_what_numpy_does_to_bytes():
    @numba.njit
    def run(data, out):
        a, b = load(data, 1), load(data, 40)
        results = (a + b, a & b, a | 7, a >> 3, a == b, a >= b, look_up(data, b), broadcast(200))
        for row, lanes in enumerate(results):
            store(out, 32 * row, lanes)
        return nonzero_mask(a & 1)

    data, out = BYTES.copy(), np.zeros((8, 32), np.uint8)
    data[40:45] = data[1:6]
    odd = run(data, out.reshape(-1))
    a, b = data[1:33], data[40:72]
    expected = [
        a + b,
        a & b,
        a | 7,
        a >> 3,
        255 * (a == b),
        255 * (a >= b),
        data[b % 16],
        [200] * 32,
    ]
    assert (out == np.array(expected)).all()
    assert odd == sum(1 << lane for lane in range(32) if a[lane] % 2)


def test_transpose_turns_rows_into_columns_and_obeys_bounds_checks():
    run = numba.njit(boundscheck=True)(lambda *args: transpose(args[0], args[1], args[2], args[3]))
    columns = np.zeros((8, 32), np.uint8)
    for stride in (5, 7, 8):
        run(BYTES, 3, stride, columns.reshape(-1))
        assert (columns == BYTES[3 + np.arange(8)[:, None] + stride * np.arange(32)]).all()
    with pytest.raises(IndexError):
        run(BYTES, 45, 8, columns.reshape(-1))


def test_word_operations():
    run = numba.njit(lambda w: (bit_count(w), trailing_zeros(w), scalar(w), only_if(w > 9, w)))
    assert run(np.uint64(0)) == (0, 64, 0, 0)
    assert run(np.uint64(6)) == (2, 1, 6, 0)
    assert run(np.uint64(2**63 + 8)) == (2, 3, 2**63 + 8, 2**63 + 8)


def test_the_lanes_of_a_vector_of_floats_add_up():
    run = numba.njit(
        lambda data: (lane_sum(floats.load(data, 1)), lane_sum(floats.load_wide(data, 2)))
    )
    data = np.arange(40, dtype=np.float32) ** 2
    assert run(data) == (data[1:9].sum(), data[2:34].sum())
