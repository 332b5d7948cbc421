"""The reductions against NumPy."""

import math

import numpy as np
import pytest
from base_support import DTYPES, FLOATS, ORDERED, Draw, assert_close, assert_same, quiet

import tenon

pytestmark = quiet


def trials(name, dtypes):
    """Gives x, Tenon's further arguments, and NumPy's."""
    draw = Draw(name)
    for dtype in dtypes * 20:
        x = draw.array(draw.shape(), dtype)
        axes, keep = draw.axes(x.ndim), draw.choice([False, True])
        yield x, (axes, keep), {"axis": tuple(axes) or None, "keepdims": keep}


def widened(x):
    return x.astype("complex128" if x.dtype.kind == "c" else "float64")


@pytest.mark.parametrize("name", ["sum", "mean"])
def test_sums_and_means_agree_with_numpy(name):
    oracle = getattr(np, name)
    for x, ours, theirs in trials(name, DTYPES):
        expected = oracle(x, **theirs)
        if expected.dtype.kind in "fc":
            expected = oracle(widened(x), **theirs).astype(expected.dtype)
        scale = oracle(np.abs(widened(x)), **theirs)
        assert_close(getattr(tenon, name)(x, *ours), expected, 64, x, scale=scale)


@pytest.mark.parametrize("name", ["max", "min"])
def test_an_extreme_agrees_with_numpy(name):
    for x, ours, theirs in trials(name, ORDERED):
        try:
            expected = getattr(np, name)(x, **theirs)
        except ValueError:
            with pytest.raises(ValueError, match=f"is empty, and so has no {name}imum"):
                getattr(tenon, name)(x, *ours)
        else:
            assert_same(getattr(tenon, name)(x, *ours), expected, x)


def test_a_product_agrees_with_numpy():
    for drawn, ours, theirs in trials("prod", DTYPES):
        if drawn.dtype.kind in "fc":  # Nothing overflows, or wraps around to 0.
            x = np.asarray(np.sign(drawn) * (1 + np.abs(drawn) / 8192), drawn.dtype)
            expected = np.prod(widened(x), **theirs).astype(x.dtype)
        else:
            x = drawn if drawn.dtype == bool else np.asarray(drawn | 1)
            expected = np.prod(x, **theirs)
        assert_close(tenon.prod(x, *ours), expected, 1 if x.dtype == "float16" else x.size, x)


def test_max_finds_a_lone_true_in_any_place():
    x = np.eye(1201, 1200, dtype=bool)
    assert_same(tenon.max(x, 1), np.arange(1201) < 1200)
    assert tenon.max(np.arange(1_500_000) == 1_400_000)


def test_the_complex_mean_of_nothing_is_nan_in_both_parts():
    mean = tenon.mean(np.ones((0, 2), "complex64"), 0)
    assert np.isnan(mean.view("float32")).tolist() == [True] * 4


def test_logsumexp_agrees_with_numpy():
    for x, ours, theirs in trials("logsumexp", ORDERED):
        expected = np.logaddexp.reduce(x.astype(np.longdouble), **theirs)
        expected = expected.astype(x.dtype if x.dtype in FLOATS else "float64")
        assert_close(tenon.logsumexp(x, *ours), expected, 8, x, scale=np.abs(expected) + 8)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("shape", [(300, 2), (40, 37), (2, 70_001)])
def test_logsumexp_is_accurate_relative_to_a_result_near_zero(shape, dtype):
    assert tenon.logsumexp(np.array([0.0, -40])) == pytest.approx(4.248354255291589e-18, abs=1e-32)
    random = np.random.default_rng(1)
    x = random.uniform(-1, 0, shape) - random.uniform(0, 60, (shape[0], 1))
    rows = np.arange(shape[0])
    x[rows, random.integers(shape[1], size=shape[0])] = 0
    x = x.astype(dtype)
    expected = np.log1p(np.exp(x.astype(np.longdouble)).sum(1, where=x != 0)).astype(dtype)
    assert_close(tenon.logsumexp(x, 1), expected, 8)
    assert_close(tenon.logsumexp(x.T.copy(), 0), expected, 8)


@pytest.mark.parametrize("dtype", FLOATS)
def test_logsumexp_takes_infinities_and_large_numbers(dtype):
    inf, nan = np.inf, np.nan
    x = np.array([[-inf, -inf], [inf, 1], [inf, -inf], [-inf, 2], [nan, inf], [6e4, 0]], dtype)
    assert_same(tenon.logsumexp(x, 1), np.array([-inf, inf, inf, 2, nan, 6e4], dtype))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", ["sum", "prod", "max", "min", "logsumexp"])
def test_a_nan_in_any_place_reaches_the_result(name, dtype):
    op = getattr(tenon, name)
    for size in (2, 3, 7, 8, 21, 77):
        x = np.ones((size + 1, size), dtype)
        np.fill_diagonal(x, np.nan)
        expected = np.arange(size + 1) < size
        assert_same(np.isnan(op(x, 1)), expected)
        assert_same(np.isnan(op(x.T.copy(), 0)), expected)


@pytest.mark.parametrize(
    ("shape", "axes"),
    [
        ((1_000_000,), [0]),
        ((500_000, 2), [0]),
        ((50_000, 40), [0]),
        ((2, 500_000), [1]),
        ((200_000, 2, 3), [0, 2]),
    ],
)
def test_the_error_of_a_sum_is_pairwise_on_every_axis(shape, axes):
    """Adding these in order loses about a thousand times the bound."""
    x = np.full(shape, 0.1, "float32")
    exact = math.prod(shape[axis] for axis in axes) * float(x.flat[0])
    assert np.abs(tenon.sum(x, axes) / exact - 1).max() < 8 * np.finfo("float32").eps


@pytest.mark.parametrize("name", ["sum", "max", "logsumexp"])
def test_threads_do_not_change_a_reduction(name):
    op = getattr(tenon, name)
    draw = Draw(name)
    for shape in [(400_001,), (701, 603), (130_001, 3), (3, 130_001), (71, 73, 79)] * 2:
        x, axes = draw.array(shape, "float32"), draw.axes(len(shape))
        with tenon.options(threads=1):
            alone = op(x, axes)
        with tenon.options(threads=3):
            assert_same(op(x, axes), alone, x)


@pytest.mark.parametrize(
    ("axis", "message"),
    [(2, "axis 2 is out of range for rank 2"), (-3, "axis -3"), ([1, -1], "axis 1 is given twice")],
)
def test_a_bad_axis_is_an_error(axis, message):
    with pytest.raises(ValueError, match=message):
        tenon.sum(np.ones((2, 3)), axis)


def test_no_axis_means_every_axis():
    x = np.arange(6).reshape(2, 3)
    assert tenon.mean(x) == tenon.mean(x, None) == tenon.mean(x, []) == 2.5
