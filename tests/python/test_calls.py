"""Eager calls: arguments, results and errors, through generated functions and `tenon.ops` alike."""

import inspect
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tenon


def test_cholesky_agrees_with_numpy_on_every_cpu_kernel(api, spd):
    a = spd(2, 3, 3)
    kernels = {kernel.name for kernel in tenon.kernels("la.cholesky") if kernel.device == "cpu"}
    assert len(kernels) >= 2
    for kernel in kernels:
        with tenon.options(kernel=kernel):
            factor = api.cholesky(a)
        assert type(factor) is np.ndarray
        assert_allclose(factor, np.linalg.cholesky(a), rtol=1e-13)


def test_arguments_go_by_position_or_keyword_and_have_defaults(api):
    x = np.arange(6.0).reshape(2, 3)
    assert api.mean(x) == 2.5
    assert api.mean(x, None) == 2.5
    assert_array_equal(api.mean(x, [1], True), [[1], [4]])
    assert_array_equal(api.mean(keepdim=True, axis=-1, x=x), [[1], [4]])
    assert_array_equal(api.mean(x, **{"".join(["ax", "is"]): (0,)}), [1.5, 2.5, 3.5])


def test_several_results_come_as_a_tuple(api):
    factor, info = api.cholesky_ex(np.array([np.eye(2), -np.eye(2)]))
    assert_array_equal(factor[0], np.eye(2))
    assert info.tolist() == [0, 1]


def test_numpy_scalars_and_dtypes_are_accepted(api):
    assert_array_equal(api.eye(np.int8(2), np.uint64(3), np.int16), np.eye(2, 3, dtype=np.int16))
    assert api.mean(np.ones((2, 3)), [np.int32(0)], np.True_).shape == (1, 3)
    assert api.mean(np.ones((2, 3)), np.array([0, 1])).shape == ()
    assert api.mul(np.ones(2, np.float32), np.sqrt(4.0)).dtype == np.float32
    assert api.exp(np.float32(0)).dtype == np.float32


@pytest.mark.parametrize("dtype", ["f64", "float64", float, np.float64, np.dtype("<f8")])
def test_a_dtype_has_many_spellings(api, dtype):
    assert api.eye(1, dtype=dtype).dtype == np.float64


def test_integers_stay_exact(api):
    assert api.full([1], 2**62 + 1, "int64")[0] == 2**62 + 1
    assert api.add(np.array([1]), 2**62 + 1)[0] == 2**62 + 2
    assert api.add(np.array([1], np.uint64), 2**63 + 1)[0] == 2**63 + 2
    assert api.mul(np.ones(1), 10**30)[0] == 1e30
    with pytest.raises(ValueError, match="exact as a float"):
        api.full([1], 2**63 + 1, "uint64")


@pytest.mark.parametrize("number", [2**63, 10**19, np.uint64(10**19), 2**64, -(10**19)])
@pytest.mark.parametrize("dtype", ["float32", "float64", "complex128"])
def test_an_int_beyond_i64_takes_a_float_dtype(api, number, dtype):
    x, expected = np.ones(1, dtype), np.full(1, float(number), dtype)
    assert_array_equal(api.mul(number, x), expected, strict=True)
    assert_array_equal(tenon.jit(lambda x: x * number)(x), x * number, strict=True)
    assert_array_equal(api.full([1], number, dtype), expected, strict=True)


def test_a_list_of_operands(api):
    assert_array_equal(api.concat([np.ones(1)] * 100 + [[2.0]]), [1] * 100 + [2])


X = np.ones((2, 2))


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (
            lambda api: api.eye("3"),
            TypeError,
            "eye(): argument 'num_rows' (position 1) must be int or Value, but got str",
        ),
        (lambda api: api.eye(2.0), TypeError, "must be int or Value, but got float"),
        (lambda api: api.eye(True), TypeError, "must be int or Value, but got bool"),
        (lambda api: api.eye(2**63), ValueError, "(position 1) must fit in a signed 64-bit"),
        (lambda api: api.eye(), TypeError, "'num_rows' (position 1) must be given"),
        (lambda api: api.eye(2, num_rows=2), TypeError, "'num_rows' (position 1) is given twice"),
        (lambda api: api.eye(2, dtyp="f32"), TypeError, "'dtyp'; did you mean 'dtype'?"),
        (lambda api: api.eye(2, dtype="i8"), ValueError, "write 'int8' or 'int64'"),
        (
            lambda api: api.eye(2, dtype=object),
            TypeError,
            "(position 3): Tenon has no dtype object",
        ),
        (lambda api: api.eye(2, dtype=3), TypeError, "must be a dtype, but got int"),
        (lambda api: api.eye(2, device=0), TypeError, "'device' (position 4): a device is a str"),
        (lambda api: api.eye(2, device="cpu\0"), ValueError, "null character"),
        (lambda api: api.cholesky(X, 1), TypeError, "(position 2) must be bool, but got int"),
        (lambda api: api.cholesky(X, True, 3), TypeError, "at most 2 positional arguments"),
        (lambda api: api.cholesky(None), TypeError, "but got NoneType"),
        (lambda api: api.cholesky("a"), TypeError, "(position 1) must be an array"),
        (lambda api: api.cholesky(np.array(["a"])), TypeError, "Tenon has no dtype <U1"),
        (lambda api: api.cholesky(np.ones((2, 3))), ValueError, "la.cholesky: 'a' must be"),
        (lambda api: api.cholesky(X.astype(int)), TypeError, "la.cholesky"),
        (lambda api: api.cholesky(X), np.linalg.LinAlgError, "leading minor 2"),
        (lambda api: api.mean(X, [0, "1"]), TypeError, "a list of int, but item 1 is str"),
        (lambda api: api.concat([X, "a"]), TypeError, "a list of arrays, but item 1 is str"),
        (lambda api: api.neg(np.ma.masked_equal(X, 1)), TypeError, "masked array"),
        (lambda api: api.neg(X, out=[1]), TypeError, "neg(): argument 'out' must be an array"),
        (lambda api: api.neg(X, out=np.ones(3)), ValueError, "base.neg"),
        (lambda api: api.neg(X, out=np.ones((2, 2), ">f8")), ValueError, "native byte order"),
        (lambda api: api.cholesky_ex(X, out=X), TypeError, "each of 2 results, but has 1"),
    ],
)
def test_a_wrong_argument_is_named(api, call, kind, message):
    with pytest.raises(kind, match=re.escape(message)):
        call(api)


def test_out_receives_the_result(api, spd):
    a = spd(2, 3, 3)
    out = np.zeros((2, 3, 6))[..., ::2]
    assert api.cholesky(a, out=out) is out
    assert_allclose(out, np.linalg.cholesky(a))

    info = np.ones(2, np.int32)
    factor, returned = api.cholesky_ex(a, out=(None, info))
    assert returned is info
    assert info.tolist() == [0, 0]
    assert api.cholesky(a, out=a) is a
    assert_array_equal(a, factor)


def test_a_read_only_out_is_refused(api):
    out = np.zeros(2)
    out.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        api.neg(np.ones(2), out=out)
    assert_array_equal(out, 0)


def test_both_kinds_of_function_describe_an_op_alike():
    assert str(inspect.signature(tenon.cholesky)) == "(a, upper=False, *, out=None)"
    for name in tenon.ops:
        if name.startswith(("base.", "la.")):
            op = tenon.ops[name]
            generated = getattr(tenon, op.__name__)
            assert generated.__doc__ == op.__doc__
            assert op.schema.text in op.__doc__
            left, right = (inspect.signature(each).parameters for each in (generated, op))
            assert list(left.values()) == list(right.values())


def test_a_schema_is_exposed_parsed():
    op = tenon.schema("la.cholesky_ex")
    a, upper = op.params
    assert (op.plugin, a.variable, a.dims, a.required) == ("cholesky", "T", ("n", "n"), True)
    assert a.flags == {"shaped", "batched"}
    assert (upper.kind, upper.default, upper.required) == ("bool", False, False)
    assert [(result.name, result.dtype) for result in op.results] == [
        ("factor", None),
        ("info", "i4"),
    ]
    assert {"pattern", "itemwise"} <= op.flags
    assert np.complex64 in op.variables["T"]


def test_an_unknown_op_gets_a_suggestion():
    with pytest.raises(AttributeError, match="did you mean 'la.cholesky'"):
        tenon.ops.la.choleski  # noqa: B018
    with pytest.raises(AttributeError, match="those loaded are base, .*la"):
        tenon.ops.nowhere  # noqa: B018
    assert "cholesky" in dir(tenon.ops.la)


@pytest.mark.parametrize("name", ["sum", "mean", "max", "logsumexp"])
def test_an_empty_tuple_of_axes_is_not_taken_for_all(api, name):
    reduce, a = getattr(api, name), np.ones((2, 3))
    for _ in range(4):  # The later calls take the shortcut.
        assert reduce(a, axis=[]).shape == reduce(a, axis=None).shape == ()
    for empty in (), range(0):
        for function in reduce, tenon.jit(reduce):
            with pytest.raises(ValueError, match=r"'axis'.*no axis to NumPy"):
                function(a, axis=empty)
    assert api.reshape(np.ones(1), ()).shape == ()


def test_an_array_of_one_integer_may_stand_among_the_axes(api):
    def mean(x):
        return api.mean(x, axis=[0, np.array([1])])

    a = np.arange(24.0).reshape(2, 3, 4)
    mixed = tenon.jit(lambda x, first: api.mean(x, axis=[first, np.array([1])]))
    for result in mean(a), tenon.jit(mean)(a), mixed(a, np.array(0)):
        assert_array_equal(result, a.mean((0, 1)))
    for item in np.array([1.0]), np.array([True]), np.array([1, 2]):
        with pytest.raises(TypeError):
            api.mean(a, axis=[0, item])


def test_a_mask_is_never_dropped():
    masked = np.ma.masked_equal([1.0, 2.0], 1)

    class Variable:
        def __array__(self, dtype=None, copy=None):
            return masked

    with tenon.Program() as program:
        program.output(program.input("x", (None, 2), "float64"))
    for operand in [masked, masked], ([[1.0, 2.0], masked],), [[1.0, np.ma.masked]], Variable():
        for function in tenon.sum, program.compile():
            with pytest.raises(TypeError, match="masked array"):
                function(operand)


@pytest.mark.parametrize(("framework", "module"), [("torch", "torch"), ("jax", "jax.numpy")])
def test_the_bridges_tell_an_empty_tuple_of_axes_from_a_list(framework, module):
    a = pytest.importorskip(module).ones((2, 3))
    total = getattr(tenon, framework).op("base.sum")
    assert total(a, axis=[]) == total(a) == 6
    if framework == "torch":
        assert tenon.sum(a.requires_grad_(), axis=[0, np.array([1])]) == 6
    for call in lambda: total(a, axis=()), lambda: total(a, ()), lambda: tenon.sum(a, axis=()):
        with pytest.raises(ValueError, match="no axis to NumPy"):
            call()
