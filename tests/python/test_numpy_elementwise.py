"""The ufuncs of `tenon.numpy` and their promotion, against NumPy's."""

import itertools
import pickle
import subprocess
import sys

import numpy as np
import pytest
import scipy.special
from base_support import DTYPES, Draw, describe, quiet
from numpy_support import assert_agrees, eagerly, jitted

import tenon
import tenon.numpy as xp

pytestmark = quiet

UFUNCS = {
    name: ufunc
    for name in dir(xp)
    if isinstance(ufunc := getattr(np, name, None), np.ufunc) and not ufunc.signature
}
NUMBERS = [True, 3, -2, 300, 2**63, 0.5, 2.0, 1.5j]
ORDERINGS = ("less", "greater", "maximum", "minimum", "fmax", "fmin")


def named(operand_count):
    return sorted({x.__name__ for x in UFUNCS.values() if x.nin == operand_count} & UFUNCS.keys())


def check(name, run, *operands):
    """Whatever NumPy refuses is refused too."""
    arrays = [x for x in operands if isinstance(x, np.ndarray)]
    about = f"{name} of {operands}: {describe(*arrays)}"
    try:
        expected = UFUNCS[name](*operands)
    except (TypeError, OverflowError) as error:
        with pytest.raises(OverflowError if isinstance(error, OverflowError) else TypeError):
            run(getattr(xp, name), *operands)
        return
    except ValueError:  # An integer to a negative power, which only the run could see.
        return
    is_complex = any(np.iscomplexobj(x) for x in operands)
    if is_complex and name.startswith(ORDERINGS):
        with pytest.raises(TypeError, match="c64|c128"):
            run(getattr(xp, name), *operands)
        return
    epsilons = 2000 if is_complex and "power" in name else 8
    assert_agrees(run(getattr(xp, name), *operands), expected, about, epsilons=epsilons)


def draw_operand(draw, shape, dtype, *, is_small=False):
    if is_small and np.dtype(dtype).kind in "iu":
        return np.asarray(draw.dense(shape, dtype) % 5)
    return draw.array(shape, dtype, special=np.dtype(dtype).kind == "f" and not is_small)


@pytest.mark.parametrize("name", named(1))
def test_a_unary_ufunc_agrees_for_every_dtype(name):
    draw = Draw(name)
    for dtype, run in itertools.product(DTYPES, (eagerly, jitted)):
        x = draw_operand(draw, draw.shape(limit=40), dtype)
        if name == "reciprocal" and x.dtype.kind in "biu":
            x = np.where(x, x, True)  # NumPy leaves that of 0 to the processor.
        check(name, run, x)
    for number in (True, 3, 0.5, 1.5j):
        check(name, eagerly, number)


@pytest.mark.parametrize("name", named(2))
def test_a_binary_ufunc_agrees_for_every_pair_of_dtypes(name):
    draw = Draw(name)
    for at, dtypes in enumerate(itertools.product(DTYPES, repeat=2)):
        shape = draw.shape(limit=20)
        is_small = any(dtype.startswith("complex") for dtype in dtypes)
        x, y = (
            draw_operand(draw, draw.broadcasting_to(shape), d, is_small=is_small) for d in dtypes
        )
        check(name, eagerly if at % 5 else jitted, x, y)


@pytest.mark.parametrize("name", named(2))
def test_python_numbers_are_weak_and_numpys_are_not(name):
    draw = Draw(name)
    numbers = [*NUMBERS, np.float32(2), np.int16(3)]
    for at, (dtype, number) in enumerate(itertools.product(DTYPES, numbers)):
        if number in (300, 2**63) and ("power" in name or "logical" in name or dtype == "bool"):
            continue
        x = draw_operand(draw, (3,), dtype, is_small=True)
        check(name, eagerly if at % 7 else jitted, *draw.choice([(x, number), (number, x)]))
    for pair in itertools.product((True, 3, 0.5), repeat=2):
        check(name, eagerly, *pair)


def test_numpys_other_spellings_are_the_same_functions():
    for name, ufunc in UFUNCS.items():
        assert getattr(xp, name) is getattr(xp, ufunc.__name__), name


@pytest.mark.parametrize("name", ["erf", "erfc", "gammaln"])
@pytest.mark.parametrize("run", [eagerly, jitted])
def test_special_functions_agree_with_scipy(name, run):
    x = Draw(name).dense((50,), "float64")
    expected = getattr(scipy.special, name)(x)
    assert_agrees(run(getattr(xp, name), x), expected, name, epsilons=50, floor=1)


def test_integers_compare_exactly_without_a_common_dtype():
    signed, unsigned = np.array([2**63 - 1, -1, 5]), np.array([2**63, 2**64 - 1, 5], np.uint64)
    assert xp.less(signed, unsigned).tolist() == [True, True, False]
    assert xp.equal(unsigned, signed).tolist() == [False, False, True]
    assert xp.greater(2**70, 2**69)


def test_an_integer_to_a_negative_number_is_refused():
    with pytest.raises(ValueError, match="negative power"):
        xp.pow(np.arange(3), -1)


def test_out_where_and_dtype_are_numpys():
    x, y = np.array([1.0, 2.0, 3.0]), np.array([2, 0, 4])
    out = np.full(3, -1, np.float32)
    assert xp.divide(x, y, out=out, where=y != 0) is out
    assert out.tolist() == [0.5, -1, 0.75]
    assert xp.add(y, y, dtype="float32").dtype == np.float32
    with pytest.raises(TypeError, match="'out' is of int64, which cannot take float64"):
        xp.add(x, y, y)
    with pytest.raises(TypeError, match="'where' needs 'out'"):
        xp.sqrt(x, where=y != 0)


@pytest.mark.parametrize(
    "scale",
    [
        lambda x: x * (-x.shape[0] * 0.5 + 1),
        lambda x: x / xp.size(x),
        lambda x: xp.multiply(x, x.shape[0] / 2),
        lambda x: x / np.sqrt(x.shape[0]),
        lambda x: x * xp.add(x.shape[0], 0.5),
    ],
)
def test_a_traced_python_number_is_weak_until_a_function_has_taken_it(scale):
    x = np.ones((4, 3), np.float32)
    program = tenon.jit(scale).trace(x, dynamic={"x": [0]})
    assert_agrees(program.compile()(x), scale(x), "")


def test_result_type_is_numpys():
    items = [*map(np.dtype, DTYPES), True, 1, 1.0, 1j, np.float32(1), np.ones(2, "int16")]
    for pair in itertools.product(items, repeat=2):
        assert xp.result_type(*pair) == np.result_type(*pair), pair


def test_the_namespace_describes_itself():
    ours, theirs = xp.__array_namespace_info__(), np.__array_namespace_info__()
    assert ours.default_dtypes() == theirs.default_dtypes()
    for kind in (None, "bool", "integral", "numeric", ("real floating", "unsigned integer")):
        assert ours.dtypes(kind=kind) == theirs.dtypes(kind=kind)
    rank = ours.capabilities()["max dimensions"]
    assert xp.zeros([1] * rank).ndim == rank
    with pytest.raises(ValueError, match=str(rank)):
        xp.zeros([1] * (rank + 1))


def test_functions_pickle_by_name():
    for function in (xp.sin, xp.arctan2, xp.greater, xp.sum, xp.nanmax, xp.linalg.norm):
        assert pickle.loads(pickle.dumps(function)) is function


def test_the_package_loads_on_first_use():
    script = "import sys, tenon; assert 'tenon.numpy' not in sys.modules; tenon.numpy.sin"
    folder = tenon.__path__[0] + "/.."
    subprocess.run([sys.executable, "-c", script], check=True, cwd=folder)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_powers_of_two_are_exact_and_the_same_in_every_loop(dtype):
    limits = np.finfo(dtype)
    whole = np.arange(limits.minexp - limits.nmant, limits.maxexp)
    np.testing.assert_array_equal(xp.exp2(whole.astype(dtype)), np.ldexp(np.ones(1, dtype), whole))
    y = np.array([*np.arange(-9, 9, 0.125), np.nan, np.inf, -np.inf, 1e9, -1e9], dtype)
    with np.errstate(over="ignore"):
        assert_agrees(xp.exp2(y), np.exp2(y), dtype, epsilons=4)
    np.testing.assert_array_equal(xp.exp2(y), xp.pow(np.full_like(y, 2), y))
