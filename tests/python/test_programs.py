"""Building, compiling, parsing and tracing programs."""

import collections
import contextvars
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from numpy.testing import assert_allclose, assert_array_equal

import tenon


def mean_factor(api=tenon):
    with tenon.Program() as program:
        a = program.input("a", (None, 3, 3), "float64")
        program.output(api.mean(api.cholesky(a), axis=[0]))
    return program


def test_a_program_runs_on_every_cpu_kernel(api, spd):
    a = spd(2, 3, 3)
    for kernel in {each.name for each in tenon.kernels("la.cholesky") if each.device == "cpu"}:
        run = mean_factor(api).compile(kernel=kernel)
        assert f'"{kernel}"' in str(run)
        assert_allclose(run(a=a), np.linalg.cholesky(a).mean(0), rtol=1e-13)
        assert_allclose(run(a[:1]), np.linalg.cholesky(a[0]), rtol=1e-13)


def test_text_reads_back(spd, tmp_path):
    text = str(mean_factor())
    parsed = tenon.Program.parse(text)
    assert str(parsed) == text
    assert repr(parsed.inputs) == "(tenon.Value('a', shape=(None, 3, 3), dtype=float64),)"
    assert parsed.outputs[0].shape == (3, 3)
    assert "la.cholesky" in parsed.dot()

    path = tmp_path / "é a.mlir"
    path.write_text(text.replace("la.cholesky", "la.choleski"))
    with pytest.raises(ValueError, match="é a.mlir:2"):
        tenon.Program.load(path)


def test_several_inputs_and_outputs():
    with tenon.Program() as program:
        inputs = [program.input(f"x{index}", [], np.float32) for index in range(40)]
        program.output(*(x + 1 for x in inputs))
    run = program.compile()
    assert [int(y) for y in run(*range(39), x39=39)] == list(range(1, 41))

    out = np.zeros((), np.float32)
    assert run(*range(40), out=(out, *[None] * 39))[0] is out
    assert out == 1


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda run, a: run(), TypeError, "input 'a' (position 1) must be given"),
        (lambda run, a: run(a, a), TypeError, "takes 1 input, but got 2"),
        (lambda run, a: run(a, a=a), TypeError, "input 'a' is given twice"),
        (lambda run, a: run(b=a), TypeError, "there is no argument 'b'"),
        (lambda run, a: run("a"), TypeError, "must be an array, but got str"),
        (lambda run, a: run(a.astype("f4")), TypeError, "'a'"),
        (lambda run, a: run(a[0]), ValueError, "'a'"),
        (lambda run, a: run(-a), tenon.LinAlgError, "matrix [0] is not positive definite"),
    ],
)
def test_a_wrong_input_is_named(spd, call, kind, message):
    with pytest.raises(kind, match=re.escape(message)):
        call(mean_factor().compile(), spd(2, 3, 3))


def test_a_literal_beside_a_value_becomes_an_op(api):
    with tenon.Program() as program:
        rows = program.input("rows", (), "int64")
        program.output(api.eye(rows, 5), api.full([2], rows, "int64"))
    assert program.outputs[0].shape == (None, 5)
    assert '"base.full"() ' in str(program)
    assert '"base.full_int_array"' in str(program)
    eye, full = program.compile()(3)
    assert_array_equal(eye, np.eye(3, 5))
    assert full.tolist() == [3, 3]


def test_a_list_mixes_values_and_literals(api):
    with tenon.Program() as program:
        n = program.input("n", (1,), "int32")
        program.output(api.full([n, 2, np.int8(3)], 2**62 + 1, "int64"))
        with pytest.raises(TypeError, match="item 1 is float"):
            api.full([n, 2.0], 1)
        flat = api.reshape(program.outputs[0], [-1, n, 3])
        assert flat.shape == (None, None, 3)
    assert program.outputs[0].shape == (None, 2, 3)
    assert tenon.Program.parse(str(program)).outputs[0].shape == (None, 2, 3)
    assert_array_equal(program.compile()([4]), np.full((4, 2, 3), 2**62 + 1))


def test_an_array_in_a_program_is_a_constant_that_does_not_change():
    weights = np.ones(2)
    with tenon.Program() as program:
        x = program.input("x", (2,), float)
        program.output(tenon.concat([weights * x, weights, tenon.neg(memoryview(weights))]))
    weights[:] = 7
    assert program.compile()([2, 3]).tolist() == [2, 3, 1, 1, -1, -1]


def test_a_value_stays_in_its_own_program():
    with tenon.Program() as first:
        x = first.input("x", (2,), "f32")
        with tenon.Program() as second:
            with pytest.raises(ValueError, match="belongs to another program"):
                tenon.neg(x)
            with pytest.raises(ValueError, match="belongs to another program"):
                second.output(x)
        with pytest.raises(TypeError, match="no 'out'"):
            tenon.neg(x, out=np.ones(2))
        for use in (bool, np.asarray):
            with pytest.raises(TypeError, match="has no elements"):
                use(x)
    with pytest.raises(ValueError, match="only inside its program's"):
        tenon.neg(x)
    assert type(tenon.eye(2)) is np.ndarray


def test_passes_can_be_chosen():
    with tenon.Program() as program:
        x = program.input("x", (2,), "f32")
        program.output(tenon.exp(x), tenon.exp(x))
    assert str(program.compile(passes=[])).count("base.exp") == 2
    assert str(program.compile(passes=["cse", "dce"])).count("base.exp") == 1
    with pytest.raises(ValueError, match="cze"):
        program.compile(passes="cze")


def test_operators_match_numpys():
    def f(a, b):
        c = (a @ b + 1.0) * a[0] / 3 - (2 - b) + 2 / b - np.ones(3) * -a
        return c[..., 0], np.eye(3) @ a, sum(a)

    a, b = np.random.default_rng(0).random((2, 2, 3, 3))
    for actual, expected in zip(tenon.jit(f)(a, b), f(a, b), strict=True):
        assert_allclose(actual, expected, rtol=1e-12)
        assert actual.shape == expected.shape
    assert_array_equal(tenon.jit(lambda a: a.mT)(a), a.swapaxes(-1, -2))


@settings(max_examples=200)
@given(st.data())
def test_indexing_matches_numpys(data):
    shape = data.draw(arrays.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=4))
    key = data.draw(arrays.basic_indices(shape, allow_newaxis=True))
    x = np.arange(np.prod(shape, dtype=int)).reshape(shape)
    known = data.draw(st.tuples(*(st.sampled_from([size, None]) for size in shape)))
    with tenon.Program() as program:
        program.output(program.input("x", known, x.dtype)[key])
    assert_array_equal(program.compile()(x), x[key], strict=True)


def test_an_index_out_of_range_is_an_error():
    with tenon.Program() as program:
        x = program.input("x", (None, 3), "f32")
        with pytest.raises(IndexError, match="index 3 is out of range for axis 1 of size 3"):
            x[:, 3]
        with pytest.raises(IndexError, match="3 indices"):
            x[0, 0, 0]
        program.output(x[2])
    with pytest.raises(ValueError, match="base."):
        program.compile()(np.ones((2, 3), "f4"))


def test_a_slice_takes_values_as_bounds():
    window = tenon.jit(lambda x, start, stop: x[start:stop, ::-1][:, :stop])
    x = np.arange(12).reshape(4, 3)
    for start, stop in [(1, 3), (0, -2), (3, 1)]:
        assert_array_equal(
            window(x, np.array(start), np.array(stop)), x[start:stop, ::-1][:, :stop]
        )


def test_comparisons_match_numpys():
    def f(a, b):
        return a <= b, a >= b, a < b, a > b, a == b, a != b

    a = np.array([0, 1, 2, np.nan])
    for b in (a[:, None], 1.0):
        assert_array_equal(tenon.jit(f)(a, b), f(a, b), strict=True)


def test_an_array_of_indices_takes():
    x = np.arange(12).reshape(3, 4)
    assert_array_equal(tenon.jit(lambda x, i: x[1:, i])(x, np.array([3, 0])), x[1:, [3, 0]])
    assert_array_equal(tenon.jit(lambda x: x[[2, 2]])(x), x[[2, 2]])


@pytest.mark.parametrize("key", [np.True_, True, 1.0])
def test_an_index_that_numpy_reads_otherwise_is_refused(key):
    with pytest.raises(IndexError):
        tenon.jit(lambda x: x[key])(np.ones((2, 2, 2)))


def test_ints_given_to_a_program_stay_exact():
    def run(dtype, literal):
        with tenon.Program() as program:
            program.output(program.input("a", (None,), dtype))
        return program.compile()(literal).tolist()

    assert run("uint64", [2**64 - 1, 1]) == [2**64 - 1, 1]
    assert run("float64", [2**70, 1]) == [2**70, 1]
    for dtype, literal in [("uint64", [-1]), ("int64", [2**63, -1]), ("int8", [2**70])]:
        with pytest.raises(ValueError, match=f"must fit in {dtype}"):
            run(dtype, literal)
    with pytest.raises(TypeError):
        run("int64", [1.5])


def test_threads_may_leave_one_program_in_any_order():
    program, here, there = tenon.Program(), contextvars.Context(), contextvars.Context()
    for context in here, there:
        context.run(program.__enter__)
    for context in here, there:
        assert isinstance(context.run(tenon.eye, 1), tenon.Value)
        context.run(program.__exit__, None, None, None)
        assert isinstance(context.run(tenon.eye, 1), np.ndarray)


def test_jit_traces_once_for_each_signature():
    traced = []

    @tenon.jit
    def scale(x, k=1):
        traced.append((x.shape, k))
        return x * k

    x = np.ones(2)
    for _ in range(2):
        scale(x), scale(np.ones(3)), scale(x.astype("f4"))
        assert scale(x, 2).tolist() == scale(x, k=2.0).tolist() == [2, 2]
        assert [np.signbit(scale(x, zero)[0]) for zero in (0.0, -0.0)] == [False, True]
        assert np.isnan(scale(x, float("nan"))[0])
    assert len(traced) == 8
    assert "base.mul" in str(scale.trace(x, 3))


def test_jit_takes_and_returns_nested_structures():
    State = collections.namedtuple("State", "mean extra")

    class Model:
        @tenon.jit(passes=[])
        def step(self, state, *, weights):
            inner = tenon.jit(lambda x: x + 1)
            return State(inner(state.mean), {"sum": [weights["a"][0] + state.mean], "n": 3}), None

    one = np.ones(1)
    state, nothing = Model().step(State(one, "text"), weights={"a": [2 * one]})
    assert (state, nothing) == (State(2 * one, {"sum": [3 * one], "n": 3}), None)
    assert tenon.jit(lambda x: (x,))(one) == (one,)
    with pytest.raises(TypeError, match="must hash"):
        tenon.jit(lambda x, s: x)(one, {1})
