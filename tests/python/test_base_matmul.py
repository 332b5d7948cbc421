"""base.matmul against NumPy."""

import itertools

import numpy as np
import pytest
from base_support import COMPLEX, DTYPES, Draw, assert_close, assert_same, quiet

import tenon

pytestmark = quiet

REAL = ["float32", "float64"]


def check(a, b, transpose_a=False, transpose_b=False):
    """Passes an operand with its last axes swapped if the op is to swap them back."""
    left = a.swapaxes(-1, -2) if transpose_a and a.ndim > 1 else a
    right = b.swapaxes(-1, -2) if transpose_b and b.ndim > 1 else b
    actual = tenon.matmul(left, right, transpose_a, transpose_b)
    if a.dtype.kind not in "fc":
        assert_same(actual, a @ b, a, b)
        return
    wide = "complex128" if a.dtype.kind == "c" else "float64"
    a_wide, b_wide = a.astype(wide), b.astype(wide)
    scale = np.abs(a_wide) @ np.abs(b_wide)
    assert_close(actual, (a_wide @ b_wide).astype(a.dtype), a.shape[-1] + 2, a, b, scale=scale)


def check_random(draw, dtype, batch, m, k, n):
    a_shape = draw.choice([(k,), *[(*draw.broadcasting_to(batch), m, k)] * 7])
    b_shape = draw.choice([(k,), *[(*draw.broadcasting_to(batch), k, n)] * 7])
    flags = [draw.choice([False, True]) for _ in range(2)]
    check(draw.array(a_shape, dtype), draw.array(b_shape, dtype), *flags)


@pytest.mark.parametrize("dtype", DTYPES)
def test_any_layout_and_broadcast(dtype):
    draw = Draw(dtype)
    for _ in range(150 if dtype in REAL else 25):
        sizes = draw.shape(3, 3, 20_000, [0, 1, 1, *range(1, 19), 33, 130])
        check_random(draw, dtype, draw.shape(0, 3, 100, [0, 1, 2, 2, 3, 3, 5, 9, 37]), *sizes)


@pytest.mark.parametrize("dtype", REAL)
@pytest.mark.parametrize("b_layout", ["dense", "transposed", "shared"])
def test_every_small_size(dtype, b_layout):
    draw = Draw(dtype)
    for m, n in itertools.product([*range(1, 10), 13, 16], range(1, 19)):
        k, batch = draw.integer(1, 9), draw.integer(1, 20)
        a = draw.dense(draw.choice([(batch, m, k), (batch, m, k), (m, k)]), dtype)
        b = draw.dense((k, n) if b_layout == "shared" else (batch, k, n), dtype)
        check(a, b.swapaxes(-1, -2).copy().swapaxes(-1, -2) if b_layout == "transposed" else b)


@pytest.mark.parametrize("dtype", REAL + COMPLEX)
def test_the_blas_kernel(dtype):
    draw = Draw(dtype)
    with tenon.options(kernel="blas"):
        for _ in range(40):
            sizes = draw.shape(3, 3, sizes=[1, 1, 2, 5, 18])
            check_random(draw, dtype, draw.shape(0, 2, sizes=[1, 2, 3]), *sizes)


@pytest.mark.parametrize("dtype", [*REAL, *COMPLEX, "float16", "bool", "int8", "uint64"])
def test_products_of_several_blocks_in_any_layout(dtype):
    draw = Draw(dtype)
    shapes = [(50, 530, 260), (200, 65, 391), (1601, 300, 50), (3, 13_000, 2), (7, 2, 13_000)]
    shapes += [(1, 13_000, 1), (1, 6200, 9), (9, 6200, 1), (1, 9, 6200), (6200, 9, 1)]
    for (m, k, n), threads in itertools.product(shapes, [1, 3]):
        with tenon.options(threads=threads):
            check_random(draw, dtype, draw.choice([(), (2,)]), m, k, n)
            check(draw.dense((k, m), dtype).T, draw.dense((n, k), dtype).T)


@pytest.mark.parametrize("dtype", REAL + COMPLEX)
@pytest.mark.parametrize("n", [9, 301])
def test_a_matrix_times_its_own_transpose(n, dtype):
    x = Draw(dtype).dense((2, n, n), dtype)
    with tenon.options(kernel="blas"):
        for a in (x, x[:, :4], x[..., :4], x[..., :1], x[0, ::2]):
            check(a, a.swapaxes(-1, -2))
            check(a.swapaxes(-1, -2), a)
        check(x, x)
        check(x, x[0].T)
        check(x[:, :4], x.swapaxes(-1, -2))


@pytest.mark.parametrize("dtype", ["float32", "complex128", "int16"])
@pytest.mark.parametrize(
    "sizes",
    [
        ((), 101, 170, 150),
        ((), 9001, 7, 5),
        ((3001,), 6, 3, 6),
        ((4001,), 17, 12, 23),
        ((2, 3), 205, 9, 17),
    ],
)
def test_large_products_on_threads(dtype, sizes):
    draw = Draw(dtype, sizes)
    with tenon.options(threads=3):
        for _ in range(3):
            check_random(draw, dtype, *sizes)


@pytest.mark.parametrize("dtype", REAL)
@pytest.mark.parametrize("n", [1, 2, 3, 5, 6, 7, 9])
def test_a_nan_stays_in_its_own_row_and_column(dtype, n):
    a, b = np.ones((2, 20, n, n), dtype)
    a[7, -1, 0] = b[9, 0, -1] = np.nan
    b[11, -1, 0] = np.inf
    assert_same(tenon.matmul(a, b), np.einsum("bij,bjk->bik", a, b))


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        ((2, 3), (4, 2), r"cannot multiply \[2, 3\] by \[4, 2\]: the inner sizes differ"),
        ((2, 1, 1), (3, 1, 1), "the leading axes do not broadcast"),
        ((), (1,), "at least one axis"),
    ],
)
def test_mismatched_shapes_are_errors(a, b, message):
    with pytest.raises(ValueError, match=message):
        tenon.matmul(np.ones(a), np.ones(b))
