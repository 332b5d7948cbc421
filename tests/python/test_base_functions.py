"""The elementary functions, against NumPy and SciPy in a higher precision."""

import numpy as np
import pytest
import scipy.special
from base_support import COMPLEX, FLOATS, ORDERED, Draw, assert_close, assert_same, quiet

import tenon

pytestmark = quiet

ANY_NUMBER = "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh expm1 log1p log2 log10"
UNARY = {name: getattr(np, name) for name in [*ANY_NUMBER.split(), "cbrt"]}
SPECIAL = {"erf": scipy.special.erf, "erfc": scipy.special.erfc, "lgamma": scipy.special.gammaln}
BINARY = {name: getattr(np, name) for name in ("pow", "atan2", "hypot", "logaddexp")}
EPSILONS = 4


def edges(dtype):
    limits = np.finfo(dtype)
    sizes = [0, limits.smallest_subnormal, limits.smallest_normal, 0.5, 1, 2, 3, limits.max, np.inf]
    return np.array([*sizes, *np.negative(sizes), np.nan], dtype)


def whole_range(dtype):
    limits = np.finfo(dtype)
    sizes = np.geomspace(float(limits.smallest_subnormal), float(limits.max) / 2, 4001)
    sizes = np.concatenate([sizes, np.linspace(0, 2, 4001), np.geomspace(1, 1e7, 4001)])
    return np.concatenate([sizes, -sizes, edges(dtype)]).astype(dtype)


def rounded(oracle, *inputs):
    return oracle(*(x.astype(np.longdouble) for x in inputs)).astype(inputs[0].dtype)


def assert_same_zeros(actual, expected):
    zero = (expected == 0) & (actual == 0)
    assert_same(np.signbit(actual[zero]), np.signbit(expected[zero]))


@pytest.mark.parametrize("name", UNARY)
def test_a_function_has_numpys_dtype_and_shape(name):
    draw = Draw(name)
    for dtype in ORDERED * 3:
        x = draw.array(draw.shape(), dtype, special=True)
        expected = rounded(UNARY[name], x.astype(UNARY[name](x).dtype))
        assert_close(getattr(tenon, name)(x), expected, EPSILONS, x)


@pytest.mark.parametrize("dtype", FLOATS[1:])
@pytest.mark.parametrize("name", UNARY)
def test_a_function_is_accurate_over_the_whole_range(name, dtype):
    x = whole_range(dtype)
    actual, expected = getattr(tenon, name)(x), rounded(UNARY[name], x)
    assert_close(actual, expected, EPSILONS)
    assert_same_zeros(actual, expected)


@pytest.mark.parametrize("dtype", FLOATS[1:])
@pytest.mark.parametrize("name", SPECIAL)
def test_a_special_function_agrees_with_scipy(name, dtype):
    """SciPy's own erfc loses digits in its tail, and its gammaln beside its zeros."""
    x = np.concatenate([np.linspace(-9, 9, 3001), [np.inf, np.nan, 1e30]]).astype(dtype)
    expected = SPECIAL[name](x.astype("float64")).astype(dtype)
    scale = {"erf": expected, "erfc": expected * (1 + x * x), "lgamma": 2 + np.abs(expected)}[name]
    assert_close(getattr(tenon, name)(x), expected, EPSILONS, scale=np.nan_to_num(scale))


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("name", BINARY)
def test_a_function_of_two_is_accurate_and_has_cs_special_cases(name, dtype):
    draw = Draw(name)
    pairs = [(edges(dtype)[:, None], edges(dtype))]
    pairs += [(whole_range(dtype)[::7, None], draw.dense((20,), dtype).round(k)) for k in (0, 3)]
    pairs += [[draw.array(shape, dtype, True) for _ in "xy"] for shape in [(), (3,), (40, 33)]]
    for x, y in pairs:
        actual, expected = getattr(tenon, name)(x, y), rounded(BINARY[name], x, y)
        scale = np.abs(expected) + (name == "logaddexp")  # A sum near 1 has a logarithm near 0.
        assert_close(actual, expected, EPSILONS, x, y, scale=scale)
        if name != "logaddexp":
            assert_same_zeros(actual, expected)


@pytest.mark.parametrize("dtype", FLOATS[1:])
@pytest.mark.parametrize("power", [2, 3, 4, 0.5, 1.5, -1, -2, -0.5, -1.5])
def test_a_common_power_is_accurate_and_the_same_whether_or_not_it_is_broadcast(power, dtype):
    x = np.concatenate([whole_range(dtype), edges(dtype)])
    exact = rounded(BINARY["pow"], x, np.full_like(x, power))
    assert_close(tenon.pow(x, power), exact, EPSILONS, x)
    assert_same_zeros(tenon.pow(x, power), exact)
    actual, expected = tenon.pow(x, power), tenon.pow(x, np.full_like(x, power))
    assert_same(actual, expected)
    assert_same_zeros(actual, expected)


@pytest.mark.parametrize("dtype", FLOATS[1:])
def test_results_that_are_whole_numbers_are_exact(dtype):
    counts = np.arange(11, dtype=dtype)
    tens = (10 ** np.arange(11)).astype(dtype)
    assert_same(tenon.pow(np.array(10, dtype), counts), tens)
    assert_same(tenon.pow(-counts, 3), -counts * counts * counts)
    assert_same(tenon.log2(np.ldexp(np.array(1, dtype), np.arange(11))), counts)
    assert_same(tenon.hypot(3 * counts, 4 * counts), 5 * counts)


@pytest.mark.parametrize("dtype", FLOATS[1:])
@pytest.mark.parametrize("name", [*UNARY, *SPECIAL, *BINARY])
def test_a_result_does_not_depend_on_its_neighbours(name, dtype):
    op = getattr(tenon, name)
    inputs = Draw(name).dense((1 + (name in BINARY), 150), dtype, special=True)
    inputs[:, ::5] = inputs[:, ::5].round()
    inputs[:, ::7] *= 1000
    assert_same(op(*inputs), np.concatenate([op(*inputs[:, i : i + 1]) for i in range(150)]))


@pytest.mark.parametrize("dtype", COMPLEX)
@pytest.mark.parametrize("name", ANY_NUMBER.split())
def test_a_complex_function_agrees_with_numpy(name, dtype):
    z = Draw(name).array((30, 20), dtype)
    expected = UNARY[name](z.astype(np.clongdouble)).astype(dtype)
    assert_close(getattr(tenon, name)(z), expected, EPSILONS, z)


@pytest.mark.parametrize("dtype", COMPLEX)
@pytest.mark.parametrize(
    "name", [*ANY_NUMBER.split()[:12], "log1p", "log2", "log10", "sign", "abs"]
)
def test_a_complex_function_has_numpys_special_cases(name, dtype):
    parts = np.array([0, -0.0, 2, -2, np.inf, -np.inf, np.nan], np.finfo(dtype).dtype)
    z = tenon.complex(parts[:, None], parts)
    actual, expected = getattr(tenon, name)(z), getattr(np, name)(z)
    for part in (np.real, np.imag):
        assert_close(part(actual), part(expected), EPSILONS, scale=1 + np.abs(part(expected)))


@pytest.mark.parametrize("dtype", COMPLEX)
def test_complex_expm1_and_log1p_keep_the_digits_of_small_numbers(dtype):
    z = Draw("small").dense((50,), dtype) * np.finfo(dtype).eps
    assert_close(tenon.expm1(z), z + z * z / 2, EPSILONS)
    assert_close(tenon.log1p(z), z - z * z / 2, EPSILONS)


@pytest.mark.parametrize("dtype", COMPLEX)
def test_a_complex_power_agrees_with_numpy(dtype):
    x, y = Draw("pow").dense((2, 200), dtype)
    x[:20], y[10:40], y[40:90] = 0, 0, y[40:90].real.round()
    expected = np.power(x.astype(np.clongdouble), y).astype(dtype)
    assert_close(tenon.pow(x, y), expected, 40)
    assert_same(tenon.pow(np.array([1j], dtype), 2), np.array([-1], dtype))
