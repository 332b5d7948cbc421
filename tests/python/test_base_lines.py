"""The ops that work along one axis, against NumPy: running totals, sorting and searching."""

import numpy as np
import pytest
from base_support import NUMBERS, ORDERED, Draw, assert_close, assert_same, quiet

import tenon

pytestmark = quiet

LARGE = [(300_007,), (2, 140_001), (140_001, 2), (601, 703), (3, 300, 600), (50_001, 5)]


def trials(name, dtypes, special=True):
    draw = Draw(name)
    for dtype in dtypes * 12:
        x = draw.array(draw.shape(1), dtype, special and draw.choice([False, True]))
        yield x, draw.integer(-x.ndim, x.ndim - 1)


def stable_order(x, axis, descending):
    if not descending:
        return np.argsort(x, axis, kind="stable")
    return x.shape[axis] - 1 - np.flip(np.argsort(np.flip(x, axis), axis, kind="stable"), axis)


def assert_sorts(x, axis=-1, descending=False):
    order = stable_order(x, axis, descending)
    assert_same(tenon.argsort(x, axis, descending), order, x)
    actual, expected = tenon.sort(x, axis, descending), np.take_along_axis(x, order, axis)
    assert_same(actual, expected, x)
    assert_same(np.signbit(actual[actual == 0]), np.signbit(expected[actual == 0]), x)


@pytest.mark.parametrize("name", ["cumsum", "cumprod"])
def test_a_running_total_is_numpys(name):
    for drawn, axis in trials(name, NUMBERS, special=False):
        x = np.sign(drawn) if name == "cumprod" and drawn.dtype.kind == "c" else drawn
        computed = "float32" if x.dtype == "float16" else x.dtype
        expected = getattr(np, name)(x, axis, computed).astype(x.dtype)
        slack = x.shape[axis] if name == "cumprod" and x.dtype.kind == "c" else 0  # NumPy fuses.
        assert_close(getattr(tenon, name)(x, axis), expected, slack, x)


@pytest.mark.parametrize("name", ["argmax", "argmin"])
def test_the_place_of_an_extreme_is_numpys(name):
    for x, axis in trials(name, ORDERED):
        if x.shape[axis] == 0:
            with pytest.raises(ValueError, match="is empty, and so has no extreme"):
                getattr(tenon, name)(x, axis)
        else:
            assert_same(getattr(tenon, name)(x, axis), getattr(np, name)(x, axis), x)


@pytest.mark.parametrize("dtype", ORDERED)
def test_many_short_rows_each_have_their_own_extreme(dtype):
    for length in (1, 7, 48):
        x = Draw(length).dense((700, length), dtype, special=True)
        assert_same(tenon.argmax(x, 1), np.argmax(x, 1))
        assert_same(tenon.argmin(x, 1), np.argmin(x, 1))


@pytest.mark.parametrize("descending", [False, True])
def test_sorting_is_stable(descending):
    for x, axis in trials("sort", ORDERED):
        assert_sorts(x, axis, descending)


@pytest.mark.parametrize("dtype", ["float32", "int64"])
def test_every_length_is_sorted(dtype):
    draw = Draw("lengths")
    for length in [*range(300), *range(300, 9000, 97)]:
        assert_sorts(draw.dense((length,), dtype))


def test_numbers_that_differ_only_in_their_last_bits_are_sorted():
    generator = np.random.default_rng(0)
    x = generator.choice([-(2**62), 0, 2**62], 5000) + generator.integers(0, 900, 5000)
    assert_sorts(x)
    assert_sorts(x.view("float64"), descending=True)


@pytest.mark.parametrize("dtype", ["int8", "float32", "float64"])
@pytest.mark.parametrize("shape", LARGE)
def test_large_inputs_are_split_without_a_seam(shape, dtype):
    x = Draw(shape).dense(shape, dtype)
    with tenon.options(threads=3):
        assert_sorts(x, int(np.argmax(shape)))
        for axis in range(x.ndim):
            assert_same(tenon.cumsum(x, axis), np.cumsum(x, axis, dtype))
            assert_same(tenon.argmax(x, axis), np.argmax(x, axis))
            assert_same(tenon.argmin(x, axis), np.argmin(x, axis))
        flat = x.ravel()
        rising = np.sort(flat[:999])
        assert_same(tenon.searchsorted(rising, flat), np.searchsorted(rising, flat))
        assert_same(tenon.nonzero(flat > 1), np.flatnonzero(flat > 1))


@pytest.mark.parametrize("side", ["left", "right"])
def test_searchsorted_agrees_with_numpy(side):
    draw = Draw(side)
    for dtype in ORDERED * 8:
        rising = np.sort(draw.dense((2, *draw.shape(1, 1)), dtype, True))
        values = np.concatenate([draw.array(draw.shape(1, 1), dtype, True), rising[0]])
        expected = [np.searchsorted(row, values, side) for row in rising]
        assert_same(tenon.searchsorted(rising, values, side == "right"), expected, rising, values)


def test_nonzero_agrees_with_numpy():
    draw = Draw("nonzero")
    for _ in range(60):
        x = draw.array(draw.shape(1, 1), "bool")
        assert_same(tenon.nonzero(x), np.flatnonzero(x), x)
    stored = draw.generator.choice(np.array([0, 1, 2, 255], "uint8"), 300)
    assert_same(tenon.nonzero(stored.view(bool)), np.flatnonzero(stored))


@pytest.mark.parametrize("dtype", NUMBERS)
def test_a_range_is_numpys(dtype):
    for count in (0, 1, 33, 128) if "8" in dtype[-2:] else (0, 1, 33, 1100):
        assert_same(tenon.arange(count, dtype), np.arange(count).astype(dtype))


def test_a_range_must_fit_its_dtype():
    with tenon.options(threads=3):
        assert_same(tenon.arange(300_001), np.arange(300_001))
    with pytest.raises(ValueError, match="128 does not fit in i8"):
        tenon.arange(129, "int8")
    with pytest.raises(ValueError, match="'count' must be 0 or more, but is -1"):
        tenon.arange(-1)


def test_a_program_may_use_sizes_that_only_a_run_knows():
    with tenon.Program() as program:
        x = program.input("x", (None, 3), "float32")
        rows = tenon.size(x, -2)
        program.output(tenon.arange(rows), tenon.reshape(x, [3, rows]), tenon.size(x))
    run = program.compile()
    for count in (4, 0, 50_000, 4):
        places, reshaped, size = run(x=np.ones((count, 3), "float32"))
        assert (places.tolist(), reshaped.shape, size) == ([*range(count)], (3, count), 3 * count)
    with pytest.raises(ValueError, match="axis 2 is out of range for rank 2"):
        tenon.size(np.ones((2, 3)), 2)


@pytest.mark.parametrize(
    "name", ["cumsum", "cumprod", "sort", "argsort", "argmax", "argmin", "min", "prod", "size"]
)
@pytest.mark.parametrize("axis", [0, 1, -1])
def test_an_op_along_an_axis_is_mapped_and_grouped(name, axis):
    def along(x):
        return getattr(tenon, name)(tenon.neg(x), axis)

    x = Draw(name).dense((3000, 4, 5), "int64")
    assert_same(tenon.vmap(along)(x[:9]), [along(item) for item in x[:9]])
    assert_same(tenon.jit(along)(x), along(x))
