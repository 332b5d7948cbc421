"""What item bodies must compute. test_sdk_items.py runs this in a folder with the built plugins."""

from pathlib import Path

import numpy as np
import pytest

import tenon

for library in Path.cwd().glob("lib*.so"):
    tenon.load_plugin(library)
kit, geo = tenon.ops.kit, tenon.ops.geo

each_float = pytest.mark.parametrize("dtype", ["float32", "float64"])
ROUNDED = [np.exp, np.expm1, np.log, np.log1p, np.sin, np.cos, np.tanh]
EXACT = [
    *(np.sqrt, np.abs, np.round, np.floor),
    lambda x: np.minimum(x, 1 - x * x),
    lambda x: np.maximum(x, 1 - x * x),
    lambda x: np.copysign(x.dtype.type(0.1), x),
]
FUNCTIONS = ROUNDED + EXACT


def normal(shape, dtype):
    return np.random.default_rng(0).standard_normal(shape).astype(dtype)


def arguments(dtype):
    """Numbers of every size, those near multiples of pi / 2, ties, and the special ones."""
    random, info = np.random.default_rng(1), np.finfo(dtype)
    positive = [
        np.exp2(random.uniform(info.minexp - info.nmant, info.maxexp - 0.01, 4000)),
        *(random.uniform(0, most, 4000) for most in (1, 10, 100, 800)),
        random.integers(1, 2**20, 2000) * np.pi / 2,
        np.arange(400) * np.pi / 2,
        np.arange(20) / 2,
        [np.inf, np.nan, info.max, info.tiny],
    ]
    x = np.concatenate(positive).astype(dtype)
    return np.concatenate([x, -x])


@each_float
@pytest.mark.parametrize("function", FUNCTIONS)
@np.errstate(all="ignore")
def test_functions_match_numpy(function, dtype):
    x = arguments(dtype)
    result = kit.function(x, FUNCTIONS.index(function))
    exact = function(x if function in EXACT else x.astype(np.longdouble))
    expected = exact.astype(dtype)
    special = ~np.isfinite(expected) | (function in EXACT)
    np.testing.assert_array_equal(result[special], expected[special])
    units = np.abs(result - exact) / np.spacing(np.abs(expected))
    assert units[~special].max(initial=0) <= 3
    numbers = ~np.isnan(expected)
    assert (np.signbit(result) == np.signbit(expected))[numbers].all()


@each_float
def test_an_item_has_the_same_bits_alone_as_in_a_batch(dtype):
    x = 5 * normal(40, dtype)
    for which in range(len(FUNCTIONS)):
        alone = [kit.function(x[i : i + 1], which)[0] for i in range(len(x))]
        np.testing.assert_array_equal(kit.function(x, which), alone)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_rows_of_every_length_and_stride_pass_through(dtype):
    for n in [*range(38), 9000]:
        x = normal((70, n), dtype)
        for batch in (1, 2, 15, 16, 35):
            for rows in (x[:batch], x[::2][:batch], x[::-1][:batch], x[:batch, ::-1]):
                np.testing.assert_array_equal(kit.shift(rows), rows)
                np.testing.assert_array_equal(kit.shift(rows, x[0]), rows + x[0])


@each_float
def test_batches_broadcast_over_several_axes(dtype):
    x, offset = normal((5, 1, 3), dtype), normal((700, 3), dtype)
    np.testing.assert_array_equal(kit.shift(x, offset), x + offset)


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_complex_numbers_are_updated_in_place(dtype):
    z = normal((1000, 6), "float64").view("complex128").astype(dtype)
    expected = z * 1j
    np.testing.assert_array_equal(kit.rotate(z), expected)


@each_float
@pytest.mark.parametrize("integer", ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"])
def test_integers_and_bools_keep_their_values(dtype, integer):
    x, wanted, info = np.arange(1, 38, dtype=dtype), np.arange(37) % 3 > 0, np.iinfo(integer)
    start = np.array([info.min, info.max - 9] * 19, integer)[:37]
    count = np.frexp(x)[1] * wanted
    rest, steps, is_even = kit.halvings(x, start, wanted)
    np.testing.assert_array_equal(rest, np.ldexp(x, -count))
    np.testing.assert_array_equal(steps, start + count.astype(integer))
    np.testing.assert_array_equal(is_even.view(np.uint8), steps % 2 == 0)


@each_float
@pytest.mark.parametrize(
    ("m", "n"), [(2, 2), (3, 3), (4, 4), (2, 4), (4, 3), (7, 7), (0, 3), (3, 0)]
)
def test_sizes_are_read_at_run_time(m, n, dtype):
    f, p = normal((50, m, n), dtype), normal((50, n, n), dtype)
    np.testing.assert_allclose(geo.sandwich(f, p), f @ p @ f.mT, atol=1e-4)


@each_float
def test_products_are_rounded_before_they_are_added(dtype):
    x = normal((50, 3), dtype)
    length = np.sqrt(x[:, 0] ** 2 + x[:, 1] ** 2 + x[:, 2] ** 2)
    np.testing.assert_array_equal(geo.normalize(x, 2.0), (2 / length)[:, None] * x)


@each_float
@pytest.mark.parametrize("threads", [1, 3])
def test_a_large_batch_is_right_and_its_lowest_failure_is_named(dtype, threads):
    f, x = normal((3, 9001, 3, 3), dtype), normal((3, 9001, 3), dtype)
    cov = f @ f.mT + np.eye(3, dtype=dtype)
    expected = np.sqrt(np.vecdot(x, np.linalg.solve(cov, x[..., None])[..., 0]))
    with tenon.options(threads=threads):
        np.testing.assert_allclose(geo.mahalanobis(cov, x), expected, rtol=1e-4)
        # Each is lower than the one before. The second and third share a vector, and the lower of
        # them fails later in the body.
        for item, minor in [((2, 9000), 2), ((1, 8), 1), ((1, 7), 3)]:
            cov[item][minor - 1, minor - 1] = -1
            message = rf"matrix \[{item[0]}, {item[1]}\] is not .* \(leading minor {minor}\)"
            with pytest.raises(np.linalg.LinAlgError, match=message):
                geo.mahalanobis(cov, x)


def test_the_first_failure_of_the_lowest_item_decides_the_kind_of_error():
    rest = np.zeros(4, np.int32), np.ones(4, bool)
    with pytest.raises(np.linalg.LinAlgError, match=r"number \[1\] is infinite"):
        kit.halvings(np.array([1, np.inf, -1, 1], np.float32), *rest)
    with pytest.raises(ValueError, match=r"number \[0\] is negative") as caught:
        kit.halvings(np.array([-np.inf, np.inf, 1, 1], np.float32), *rest)
    assert not isinstance(caught.value, np.linalg.LinAlgError)


def test_jax_gets_nan_for_just_the_items_that_fail():
    jax = pytest.importorskip("jax")
    import tenon.jax

    x = np.full(1001, 3, np.float32)
    x[[5, 600, 1000]] = np.inf
    run = jax.jit(tenon.jax.op(kit.halvings))
    rest, steps, _ = run(x, np.zeros(1001, np.int32), np.ones(1001, bool))
    np.testing.assert_array_equal(rest, np.where(x == 3, 0.75, np.nan))
    np.testing.assert_array_equal(steps, np.where(x == 3, 2, 0))
