"""The elementwise ops against NumPy."""

import numpy as np
import pytest
from base_support import (
    COMPLEX,
    DTYPES,
    FLOATS,
    INTEGERS,
    NUMBERS,
    ORDERED,
    Draw,
    assert_close,
    assert_same,
    quiet,
)

import tenon

pytestmark = quiet


def same_names(names, dtypes):
    return {name: (getattr(np, name), dtypes) for name in names.split()}


EXACT = {
    "add": (np.add, DTYPES),
    "sub": (np.subtract, NUMBERS),
    "mul": (np.multiply, ORDERED),
    "div": (np.divide, ORDERED),
    "neg": (np.negative, NUMBERS),
    "sqrt": (np.sqrt, ORDERED),
    "less": (np.less, ORDERED),
    "less_equal": (np.less_equal, ORDERED),
    "equal": (np.equal, DTYPES),
    "not_equal": (np.not_equal, DTYPES),
    "floor_divide": (np.floor_divide, INTEGERS + FLOATS),
    "remainder": (np.remainder, INTEGERS + FLOATS),
    "fmod": (np.fmod, INTEGERS + FLOATS),
    "abs": (np.abs, ORDERED),
    "sign": (np.sign, INTEGERS + FLOATS),
    "round": (np.rint, FLOATS + COMPLEX),
    "conj": (np.conj, COMPLEX),
    "bitwise_not": (np.invert, ["bool", *INTEGERS]),
    **same_names("floor ceil trunc maximum minimum", ORDERED),
    **same_names("copysign nextafter signbit", FLOATS),
    **same_names("isnan isinf isfinite", DTYPES),
    **same_names("bitwise_and bitwise_or bitwise_xor", ["bool", *INTEGERS]),
    **same_names("left_shift right_shift", INTEGERS),
}
ROUNDED = {
    "mul": (np.multiply, COMPLEX),
    "div": (np.divide, COMPLEX),
    "sqrt": (np.sqrt, COMPLEX),
    "exp": (np.exp, DTYPES),
    "log": (np.log, DTYPES),
    "abs": (np.abs, COMPLEX),
    "sign": (np.sign, COMPLEX),
}


def trials(name, oracle, dtypes, special):
    draw = Draw(name)
    for dtype in dtypes * 8:
        shape = draw.shape()
        shapes = [draw.broadcasting_to(shape) for _ in range(oracle.nin)]
        yield [draw.array(each, dtype, special or dtype not in COMPLEX) for each in shapes]


@pytest.mark.parametrize("name", EXACT)
def test_an_exact_op_gives_numpys_result(name):
    oracle, dtypes = EXACT[name]
    for inputs in trials(name, oracle, dtypes, special=True):
        assert_same(getattr(tenon, name)(*inputs), oracle(*inputs), *inputs)


@pytest.mark.parametrize("name", ["floor_divide", "remainder", "fmod"])
@pytest.mark.parametrize("dtype", INTEGERS + FLOATS[1:])
def test_whole_quotients_are_exact_at_every_size(name, dtype):
    """Each row has numbers of one size, so that whole blocks take each of the loops' paths."""
    generator = np.random.default_rng(0)
    bits = np.iinfo(dtype).max.bit_length() if dtype in INTEGERS else 70
    sizes = 2.0 ** np.arange(1, bits + 1)[:, None, None]
    low = 0 if dtype.startswith("u") else -1
    x, y = (generator.uniform(low, 1, (2, bits, 1, 64)) * sizes).astype(dtype)
    y = y.swapaxes(0, 1)
    for dividend in (x, x * y, x * y - 1):
        actual, expected = getattr(tenon, name)(dividend, y), getattr(np, name)(dividend, y)
        assert_same(actual, expected)
        assert_same(np.signbit(actual[actual == 0]), np.signbit(expected[actual == 0]))


@pytest.mark.parametrize("dtype", INTEGERS)
def test_a_power_of_an_integer_wraps_around_or_is_rounded_towards_zero(dtype):
    draw = Draw("pow", dtype)
    for _ in range(12):
        shape = draw.shape()
        x, y = (draw.array(draw.broadcasting_to(shape), dtype) for _ in "xy")
        whole = np.power(x, np.where(y < 0, y & 1, y))
        assert_same(tenon.pow(x, y), whole * ((y >= 0) | (np.abs(x) == 1)), x, y)


@pytest.mark.parametrize("dtype", COMPLEX)
def test_a_complex_number_is_made_of_its_parts(dtype):
    draw = Draw("parts")
    for _ in range(12):
        z = draw.array(draw.shape(), dtype, special=True)
        assert_same(tenon.real(z), z.real, z)
        assert_same(tenon.imag(z), z.imag, z)
        assert tenon.complex(z.real, z.imag).tobytes() == z.tobytes()


@pytest.mark.parametrize("name", ROUNDED)
def test_a_rounded_op_is_close_to_numpy(name):
    oracle, dtypes = ROUNDED[name]
    for inputs in trials(name, oracle, dtypes, special=False):
        assert_close(getattr(tenon, name)(*inputs), oracle(*inputs), 4, *inputs)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", ["exp", "log"])
def test_exp_and_log_are_accurate_over_the_whole_range(name, dtype):
    limits = np.finfo(dtype)
    ends = np.log([limits.smallest_subnormal, limits.max])
    x = np.concatenate([np.linspace(ends[0] - 2, ends[1] + 2, 40_001), np.linspace(-1, 1, 40_001)])
    x = (np.exp(x) if name == "log" else x).astype(dtype)
    exact = getattr(np, name)(x.astype(np.longdouble)).astype(dtype)
    assert_close(getattr(tenon, name)(x), exact, 1.5, x)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_exp_is_accurate_beside_the_ends_of_its_ranges(dtype):
    limits = np.finfo(dtype)
    ends = np.log([limits.smallest_subnormal, limits.smallest_normal, limits.max])
    ends = np.concatenate([ends, ends - np.log(2), -ends]).astype(dtype)
    x = (ends[:, None] + np.spacing(ends)[:, None] * np.arange(-32, 32, dtype=dtype)).ravel()
    x = np.concatenate(
        [x, [limits.max, limits.min, np.inf, -np.inf, np.nan, 1e9, -1e9]], dtype=dtype
    )
    assert_close(tenon.exp(x), np.exp(x.astype(np.longdouble)).astype(dtype), 1.5, x)
    assert_same(tenon.exp(x), np.concatenate([tenon.exp(one) for one in x[:, None]]))


@pytest.mark.parametrize("name", ["exp", "log"])
def test_a_result_does_not_depend_on_its_place_in_the_array(name):
    op = getattr(tenon, name)
    x = np.abs(Draw(name).dense((200,), "float64"))
    assert_same(op(x), [op(x[i : i + 1])[0] for i in range(len(x))])


@pytest.mark.parametrize("dtype", COMPLEX)
def test_complex_division_survives_zero_and_large_divisors(dtype):
    large = np.finfo(dtype).max / 8
    x = np.array([1 + 1j, 0, -2, large + large * 1j], dtype)
    y = np.array([0, 0, 0, large - large * 1j], dtype)
    assert_close(tenon.div(x, y), x / y, 2)


def test_where_chooses_as_numpy_does():
    draw = Draw("where")
    for dtype in DTYPES * 8:
        shape = draw.shape()
        inputs = [
            draw.array(draw.broadcasting_to(shape), each, True) for each in ("bool", dtype, dtype)
        ]
        assert_same(tenon.where(*inputs), np.where(*inputs), *inputs)


@pytest.mark.parametrize("size", [9, 900])
def test_any_byte_but_zero_is_true(size):
    """An image's mask often has 255."""
    stored = np.random.default_rng(0).choice(np.array([0, 1, 2, 255], "uint8"), (2, size))
    odd, plain = stored.view(bool), stored != 0
    for name, (oracle, dtypes) in EXACT.items():
        if "bool" in dtypes:
            assert_same(getattr(tenon, name)(*odd[: oracle.nin]), oracle(*plain[: oracle.nin]))
    for dtype in DTYPES:
        assert tenon.cast(odd, dtype).tobytes() == plain.astype(dtype).tobytes()
    for name in ("sum", "mean", "max"):
        for axis in (0, 1):
            assert_same(getattr(tenon, name)(odd, axis), getattr(np, name)(plain, axis))
    assert_same(tenon.sqrt(odd), np.sqrt(plain))
    assert_same(tenon.matmul(odd, odd.T), plain @ plain.T)


@pytest.mark.parametrize("source", DTYPES)
def test_cast_agrees_with_numpy_where_that_is_defined(source):
    draw = Draw(source)
    for target in DTYPES * 3:
        truncates = target in INTEGERS and np.dtype(source).kind in "fc"
        x = draw.array(draw.shape(), source, special=not truncates)
        if truncates and target.startswith("u"):
            x = np.asarray(np.where(x.real < 0, -x, x))
        assert_same(tenon.cast(x, target), x.astype(target), x)


@pytest.mark.parametrize("source", ["float32", "float64"])
@pytest.mark.parametrize("target", INTEGERS)
def test_a_float_that_does_not_fit_an_integer_saturates(source, target):
    low, high = np.iinfo(target).min, np.iinfo(target).max
    values = [-np.inf, -1e30, low - 1.0, low, -0.9, 5.9, high / 2, high, high + 1.0, 1e30, np.inf]
    x = np.array([*values, np.nan] * 6, source)
    expected = [0 if np.isnan(each) else int(min(max(each, low), high)) for each in x.tolist()]
    assert_same(tenon.cast(x, target), np.array(expected, target))
    assert_same(tenon.cast(x[:12], target), np.array(expected[:12], target))
    for value, result in zip(x[:12], expected, strict=False):  # Alone among ordinary numbers.
        among = np.where(np.eye(40), value, 1).astype(source)
        wanted = np.where(np.eye(40), np.array(result, target), np.ones(1, target))
        assert_same(tenon.cast(among, target), wanted)


@pytest.mark.parametrize("source", ["float32", "float64"])
@pytest.mark.parametrize("target", INTEGERS)
def test_floats_of_every_size_that_fits_are_truncated(source, target):
    limits = np.iinfo(target)
    x = np.geomspace(0.1, limits.max * 0.999, 5000).astype(source)
    x[::2] *= -1 if limits.min else 1
    assert_same(tenon.cast(x, target), x.astype(target))


def test_a_double_is_rounded_to_a_half_only_once():
    halves = np.arange(0x7C00, dtype="uint16").view("float16").astype("float64")
    ties = (halves + np.append(halves[1:], 65536)) / 2
    x = np.concatenate([np.nextafter(ties, 0), ties, np.nextafter(ties, np.inf), [1e-300, 1e300]])
    x = np.concatenate([x, -x, [np.inf, np.nan]])
    assert_same(tenon.cast(x, "float16"), x.astype("float16"))


def test_bfloat16_computes_in_float32_and_rounds_to_even():
    x = tenon.cast(np.array([1.0, 1 + 2**-8, 1 + 3 * 2**-8, np.nan], "float32"), "bf16")
    doubled = np.from_dlpack(tenon.cast(tenon.add(x, x), "float32"))
    assert_same(doubled, np.array([2, 2, 2 + 2**-5, np.nan], "float32"))


@pytest.mark.parametrize("threads", [1, 3])
def test_large_operands_are_split_without_a_seam(threads):
    draw = Draw("large")
    with tenon.options(threads=threads):
        for shape in [(300_001,), (701, 403), (90_001, 3), (3, 90_001), (61, 67, 71)] * 3:
            x = draw.array(shape, "float64")
            y = draw.array(draw.broadcasting_to(shape), "float64")
            assert_same(tenon.sub(x, y), x - y, x, y)


@pytest.mark.parametrize("dtype", ["uint8", "float32", "float64", "complex128"])
def test_large_transposed_operands(dtype):
    draw = Draw(dtype)
    x = draw.dense((2, 301, 135), dtype).swapaxes(-1, -2)
    for shape in [(2, 135, 301), (135, 1), (301,), ()]:
        y, mask = draw.array(shape, dtype), draw.array(shape, "bool")
        assert_same(tenon.sub(y, x), y - x, y)
        assert_same(tenon.equal(x, y), x == y, y)
        assert_same(tenon.where(mask, x, y), np.where(mask, x, y), y, mask)
    assert_same(tenon.cast(x, "complex128"), x.astype("complex128"))


@pytest.mark.parametrize("dtype", ["uint8", "float32", "float64", "complex128"])
@pytest.mark.parametrize("shape", [(2, 301, 135), (259, 1100), (300, 5)])
def test_operands_that_are_all_transposed(dtype, shape):
    draw = Draw(dtype)
    x, y, mask = (draw.dense(shape, each).swapaxes(-1, -2) for each in (dtype, dtype, "bool"))
    assert_same(tenon.sub(x, y), x - y)
    assert_same(tenon.equal(x, y), x == y)
    assert_same(tenon.where(mask, x, y), np.where(mask, x, y))
    assert_same(tenon.cast(mask, "float64"), mask.astype("float64"))


@pytest.mark.parametrize("dtype", ["int16", "float32", "float64"])
@pytest.mark.parametrize("shape", [(3, 256), (2, 262), (1001, 1102)])
def test_every_other_element(dtype, shape):
    x = Draw(dtype).dense(shape, dtype)
    assert_same(tenon.sub(x[:, ::2], x[:, 1::2]), x[:, ::2] - x[:, 1::2])
    assert_same(tenon.neg(x[:, 3::2]), -x[:, 3::2])


@pytest.mark.parametrize("dtype", ["int16", "float32", "float64"])
@pytest.mark.parametrize("width", [1, 2, 3, 4, 8])
def test_differences_of_all_pairs_of_points(dtype, width):
    points = Draw(dtype).dense((5, 31, width), dtype)
    for x in (points, points[..., 0]):
        assert_same(tenon.sub(x[:, :, None], x[:, None]), x[:, :, None] - x[:, None])


def test_dtypes_do_not_promote_and_shapes_must_broadcast():
    with pytest.raises(TypeError, match="f32"):
        tenon.add(np.ones(3, "float32"), np.ones(3))
    with pytest.raises(ValueError, match=r"\[4\]"):
        tenon.add(np.ones(3), np.ones(4))
