"""Under `jit`, an update in place reaches every name and view of the array, as it does outside."""

import operator
import textwrap

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import tenon


def function_of(body):
    @tenon.register_op(infer_meta=lambda x: x, inplace_map={"x": "out"})
    def bump(x):
        x += 1

    names = {"np": np, "tenon": tenon, "bump": bump, "W": np.ones((2, 3))}
    exec("def f(x):\n" + textwrap.indent(body.replace("; ", "\n"), "    "), names)
    return names["f"]


@pytest.mark.parametrize(
    "body",
    [
        "y = x * 2; bump(y); return y",
        "bump(x); return x * 2",
        "bump(bump(x))",
        "y = x * 2; z = y; y += 1; return z",
        "y = x * 2; z = y * 1; y -= 1; y *= y; y /= 2; return y, z",
        "x += 1; return x",
        "y = x * 2; v = y[0]; y += 1; return v",
        "y = x * 2; v = y[:, ::-2]; v += 1; return y",
        "y = x * 2; a, b = y; a += 1; b *= a; return y, a, b",
        "v = x.mT[1:]; bump(v); return x[0]",
        "v = tenon.reshape(x, [6]); w = v[1:4]; w += 1; x *= 2; return v, w",
        "y = x * 2; s = y[0, 0]; y += 1; t = s; t += 5; return s, t, y",
        "s = tenon.sum(x); t = s; s += 1; return t",
        "s = tenon.sum(x) * 2; t = s; s += 1; return t",
        "y = x[[0, 1]]; y += 1; return x, y",
        "bump(W); return x * W",
        "t = np.zeros(3); bump(t); return x + t",
    ],
)
def test_results_and_arguments_end_as_they_do_without_jit(body):
    def outcome(wrap):
        function, x = function_of(body), np.arange(6.0).reshape(2, 3)
        run = wrap(function)
        results = [run(x) for _ in range(2)]
        return results[1], results[1] is x, x, function.__globals__["W"]

    np.testing.assert_equal(outcome(tenon.jit), outcome(lambda function: function))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("y = x[0] * 1; y += x", "cannot take one of"),
        ("v = tenon.reshape(x.mT, [6]); v += 1; return x", "has to copy"),
        ("v = x[tenon.sum(x > 4):].ravel(); v += 1", "depends on the data"),
        ("bump(W); return x * W.sum()", "also read by other code"),
        ("bump(W); return x * W[0]", "shares memory"),
    ],
)
def test_an_update_that_cannot_be_traced_is_refused(body, message):
    with pytest.raises((TypeError, ValueError), match=message):
        tenon.jit(function_of(body))(np.arange(6.0).reshape(2, 3))


def test_an_updated_argument_must_be_writable_and_alone():
    @tenon.jit
    def update(a, b):
        a += 1
        return a + b

    x = np.zeros(4)
    assert_array_equal(update(x[::2], x[1::2]), [1, 1])
    with pytest.raises(ValueError, match="shares memory"):
        update(x[:2], x[1:3])
    with pytest.raises(ValueError, match="read-only"):
        update(np.broadcast_to(0.0, 2), np.zeros(2))
    assert_array_equal(x, [1, 0, 1, 0])


@pytest.mark.parametrize("library", ["torch", "jax.numpy"])
def test_each_library_keeps_its_own_meaning(library):
    ones = pytest.importorskip(library).ones
    function = function_of("z = x; x += 1; return z")
    given, plain = ones(2), ones(2)
    assert_array_equal(tenon.jit(function)(given), function(plain))
    assert_array_equal(given, plain)


def test_the_values_of_a_program_never_change():
    with tenon.Program() as program:
        before = after = program.input("x", (), "float64")
        after += 1
        program.output(before, after)
    assert program.compile()(1.0) == (1, 2)


@pytest.mark.parametrize("sign", "+-*/")
def test_a_torch_tensor_is_updated_with_a_value(sign):
    torch, names = pytest.importorskip("torch"), {}
    exec(f"def update(tensor, x):\n    tensor {sign}= x", names)
    update = names["update"]

    def run(wrap):
        weight = torch.ones(2)

        @wrap
        def step(x):
            local = torch.ones(2)
            update(local, x)
            update(weight, x)
            return x + local + weight

        return torch.stack([step(torch.tensor([2.0, 4.0])) for _ in range(2)] + [weight])

    assert torch.equal(run(tenon.jit), run(lambda function: function))


def test_an_updated_argument_cannot_be_an_array_that_the_trace_read():
    weight = np.ones(2)
    jitted = tenon.jit(lambda x: operator.iadd(x, 1) * float(weight[0]))
    assert jitted(np.ones(2)).tolist() == [2, 2]
    with pytest.raises(ValueError, match="shares memory"):
        jitted(weight)


def test_memory_is_shared_across_libraries():
    torch = pytest.importorskip("torch")
    array = np.ones(2)
    jitted = tenon.jit(lambda a, b: operator.iadd(a, 1) * b)
    for first in (array, torch.from_numpy(array)):
        assert jitted(first, torch.zeros(2, dtype=torch.float64)).tolist() == [0, 0]
        with pytest.raises(ValueError, match="shares memory"):
            jitted(first, torch.from_numpy(array))


def test_a_product_is_in_place_only_for_numpy():
    def square(x):
        x @= x
        return x

    for array in (np.ones((2, 2)), pytest.importorskip("torch").ones(2, 2)):
        plain = array * 1
        assert tenon.jit(square)(array).tolist() == square(plain).tolist()
        assert array.tolist() == plain.tolist()


def test_an_update_through_a_view_of_a_constant_is_not_lost():
    def update(x, is_read):
        array = np.zeros((2, 2))
        diagonal = tenon.diagonal(array if is_read else np.zeros((2, 2)))
        diagonal += x
        return x * array if is_read else diagonal

    assert tenon.jit(update)(np.ones(2), False).tolist() == [1, 1]
    with pytest.raises(TypeError, match="updated in place"):
        tenon.jit(update)(np.ones(2), True)
