"""`vmap` gives what a loop over the items gives, with any op inside."""

import dataclasses
import itertools
import pickle
from collections import namedtuple

import numpy as np
import pytest
from transforms_support import assert_same, check, looped, normal

import tenon
from tenon import vmap

la = tenon.ops.la


def reals(*shape):
    return lambda rng: rng.uniform(0.5, 2, shape)


def ints(limit, *shape):
    return lambda rng: np.asarray(rng.integers(limit, size=shape))


def flags(*shape):
    return lambda rng: np.asarray(rng.random(shape) < 0.5)


def spd(*batch):
    def make(rng):
        m = rng.normal(size=(*batch, 3, 3))
        return m @ m.swapaxes(-1, -2) + np.eye(3)

    return make


def factor(rng):
    return np.linalg.cholesky(spd()(rng))


def elementwise_cases():
    """One for each base op that takes just operands, element by element."""
    for op in (tenon.schema(name) for name in tenon.ops if name.startswith("base.")):
        if all(param.type_text == "T[...]" for param in op.params):
            dtypes = [x for x in ("f8", "c16", "i8") if x in (op.variables["T"] or ["f8"])]
            shapes = [(3, 3), (3,)][: len(op.params)]
            yield op.name.removeprefix("base."), None, *(small(dtypes[0], x) for x in shapes)


def small(dtype, shape):
    return lambda rng: rng.uniform(1 if dtype == "i8" else 0.1, 4, shape).astype(dtype)


S, V, M, B = reals(), reals(3), reals(3, 3), reals(2, 3, 4)
ON_ITEMS = [
    # Each op, a function that calls it if that needs attributes, and what makes its operands.
    *elementwise_cases(),
    ("add", None, S, reals(2, 3)),
    ("mul", None, reals(2, 1), reals(4, 1, 3)),
    *((name, None, M) for name in ("tril", "triu", "transpose")),
    ("exp", None, S),
    ("where", None, flags(3), M, S),
    ("cast", lambda x: tenon.cast(x, "float32"), V),
    *(
        (name, lambda x, name=name, how=how: getattr(tenon, name)(x, *how), B)
        for name in ("sum", "mean", "max", "min", "prod", "logsumexp")
        for how in [(), (0,), ([-1, 0],), (1, True), (None, True)]
    ),
    *((name, None, S) for name in ("sum", "mean", "max", "logsumexp", "transpose")),
    ("reshape", lambda x: tenon.reshape(x, [-1, 6]), B),
    ("reshape", lambda x: tenon.reshape(x, [1, 1]), S),
    ("reshape", lambda x: tenon.reshape(tenon.transpose(x), [24]), B),
    ("broadcast_to", lambda x: tenon.broadcast_to(x, [2, 4, 3]), V),
    ("transpose", lambda x: tenon.transpose(x, [1, -1, 0]), B),
    ("expand_dims", lambda x: tenon.expand_dims(x, [0, -1, 2]), M),
    ("diagonal", None, B),
    ("diagonal", lambda x: tenon.diagonal(x, 1, -1, 0), B),
    ("slice", lambda x: x[1, ::-1, 1:3], B),
    ("slice", lambda x: x[..., -1], V),
    ("slice", lambda x, at: tenon.sum(tenon.slice(x, [0], [at], [3])), V, ints(3)),
    ("take", None, M, ints(9, 2)),
    ("take", lambda x, at: tenon.take(x, at, 0), B, ints(2)),
    ("take", lambda x, at: tenon.take(x, at, 1), B, ints(3, 2, 2)),
    ("take", lambda x, at: tenon.take(x, tenon.neg(at), -1), B, ints(4, 5)),
    *(
        (name, lambda x, name=name, axis=axis: getattr(tenon, name)(x, axis), B)
        for name in ("argmax", "argmin", "argsort", "sort", "cumsum", "cumprod")
        for axis in (0, -1)
    ),
    ("take_along_axis", None, M, ints(3, 1, 2)),
    ("take_along_axis", lambda x, at: tenon.take_along_axis(x, at, 0), M, ints(3, 2, 3)),
    ("scatter", None, M, ints(3, 2), V),
    ("scatter", lambda x, at, y: tenon.scatter(x, at, y, -1, True), M, ints(3, 4), S),
    ("update_slice", lambda x, y: tenon.update_slice(x, y, [0], [1], [3]), M, V),
    ("update_slice", lambda x, y, at: tenon.update_slice(x, y, [-1], [at], [3]), M, S, ints(3)),
    ("searchsorted", lambda x, y: tenon.searchsorted(tenon.sort(x), y), V, M),
    ("nonzero", lambda x: tenon.sum(tenon.nonzero(x)), flags(5)),
    ("size", None, B),
    ("size", lambda x: tenon.size(x, 0), B),
    ("arange", lambda n: tenon.sum(tenon.arange(n)), ints(4)),
    *(("stack", lambda x, y, a=axis: tenon.stack([x, y, x], a), M, M) for axis in (0, 1, -1)),
    ("stack", lambda x, y: tenon.stack([x, y]), S, S),
    ("concat", lambda x, y: tenon.concat([x, y]), M, reals(2, 3)),
    ("concat", lambda x, y: tenon.concat([x, y], -1), M, reals(3, 1)),
    *(("matmul", None, a, b) for a in (V, M, reals(2, 4, 3)) for b in (V, M, reals(2, 3, 4))),
    ("matmul", lambda a, b: tenon.matmul(a, b, True, True), reals(3, 2), reals(4, 3)),
    ("constant", lambda x: tenon.add(x, tenon.constant(np.arange(3.0))), S),
    ("full", lambda x: tenon.full([2], x, "float64"), S),
    ("full", lambda n: tenon.sum(tenon.full([n], 1.5)), ints(4)),
    ("full_int_array", lambda x: tenon.add(x, tenon.full_int_array([1, 2])), ints(5)),
    ("eye", lambda n: tenon.sum(tenon.eye(n)), ints(4)),
    ("uniform_random", lambda seed: tenon.uniform_random([3], seed), ints(99)),
    ("gaussian_random", lambda seed: tenon.gaussian_random([2, 2], seed), ints(99)),
    ("gaussian_random", lambda x: tenon.mul(x, tenon.gaussian_random([3], 1, dtype="f64")), S),
    *((name, None, spd()) for name in ("cholesky", "cholesky_ex", "spd_logdet")),
    ("cholesky", lambda a: tenon.cholesky(a, True), spd(2)),
    ("cholesky_ex", None, M),
    ("cholesky_inverse", None, factor),
    ("cholesky_solve", None, factor, reals(3, 2)),
    ("spd_solve", None, spd(), reals(2, 3, 1)),
    ("triangular_solve", None, factor, reals(3, 2)),
    ("triangular_solve", lambda a, b: la.triangular_solve(a, b, left_side=False), factor, M),
    ("mvn_logpdf", None, reals(2, 3), V, spd()),
    ("cholesky_grad", None, factor, M),
    ("cholesky_ex_grad", None, factor, M),
    ("cholesky_inverse_grad", None, factor, spd(), M),
    ("cholesky_solve_grad", None, factor, M, M),
    ("spd_solve_grad", None, spd(), M, M),
    ("spd_logdet_grad", None, spd(), S),
    ("triangular_solve_grad", None, factor, M, M),
    ("mvn_logpdf_grad", None, V, V, spd(), S),
    ("mvn_logpdf_grad_summed", None, M, M, spd(), V),
]


def test_every_bundled_op_has_a_case():
    bundled = {name.partition(".")[2] for name in tenon.ops if name.startswith(("base.", "la."))}
    assert bundled - {"chain", "fused"} == {case[0] for case in ON_ITEMS}


@pytest.mark.parametrize("case", ON_ITEMS, ids=[case[0] for case in ON_ITEMS])
def test_an_op_with_each_mix_of_axes(case):
    name, function, *makers = case
    function = function or getattr(tenon, name)
    rng = np.random.default_rng(0)
    mixes = itertools.product([0, None, -1], repeat=len(makers))
    # With 3 items, an axis of items that is taken for another gives a wrong value and no error.
    for axes, count in itertools.product([x for x in mixes if set(x) != {None}], [1, 3, 5]):
        arrays = [
            np.asarray(
                make(rng) if axis is None else np.stack([make(rng) for _ in range(count)], axis)
            )
            for make, axis in zip(makers, axes, strict=True)
        ]
        assert_same(vmap(function, axes)(*arrays), looped(function, axes, *arrays))


@pytest.mark.parametrize("case", ON_ITEMS, ids=[case[0] for case in ON_ITEMS])
def test_an_op_in_two_maps_and_in_an_empty_one(case):
    name, function, *makers = case
    function = function or getattr(tenon, name)
    rng = np.random.default_rng(1)
    full = [np.array([[make(rng) for _ in range(3)] for _ in range(2)]) for make in makers]
    every = (0,) * len(full)
    expected = looped(lambda *rows: looped(function, every, *rows), every, *full)
    assert_same(vmap(vmap(function))(*full), expected)

    nothing = tuple(x[0, :0] for x in expected) if type(expected) is tuple else expected[0, :0]
    assert_same(vmap(function)(*(x[0, :0] for x in full)), nothing)

    if len(full) > 1:  # The first operand varies with the outer map, and the rest with the inner.
        arrays = [full[0][:, 0], *(x[0] for x in full[1:])]
        outer, inner = (0, *[None] * (len(full) - 1)), (None, *every[1:])
        expected = looped(lambda *rows: looped(function, inner, *rows), outer, *arrays)
        assert_same(vmap(vmap(function, inner), outer)(*arrays), expected)


def test_many_items_run_in_slices(spd):
    a, b = spd(20_011, 4, 4), normal(4, 20_011)
    solve = vmap(lambda a, b: tenon.spd_solve(a, b[:, None])[:, 0] * 2.0, (0, 1), 1)
    check(solve, 2 * np.linalg.solve(a, b.T[..., None])[..., 0].T, a, b)


@pytest.mark.parametrize("in_axis", [0, 1, 2, -2])
@pytest.mark.parametrize("out_axis", [0, 1, 2, -1, -3])
def test_axes_in_and_out(in_axis, out_axis):
    x = normal(2, 3, 4)
    check(vmap(lambda x: x * x, in_axis, out_axis), np.moveaxis(x * x, in_axis, out_axis), x)


def test_results_that_do_not_depend_on_the_item():
    x, w = normal(4, 2), normal(3)

    def function(x, w):
        return vmap(lambda x: (x, w, w * 2.0, 1.5, np.arange(2), None))(x)

    tiled = [np.stack([each] * 4) for each in (w, w * 2, 1.5, np.arange(2))]
    check(function, (x, *tiled, None), x, w)
    shared = vmap(lambda x, w: (x + 1.0, w, w * 2.0, 3), (0, None), (0, None, None, None))
    check(shared, (x + 1, w, w * 2, 3), x, w)
    with pytest.raises(ValueError, match=r"result\[2\] has no out_axes, and there is no item"):
        shared(x[:0], w)


def test_inner_maps_close_over_the_items_of_outer_ones():
    def function(x, y, z):
        return vmap(lambda a: vmap(lambda b: vmap(lambda c: a * b + c * y[0])(z))(y))(x)

    x, y, z = normal(2), normal(3), normal(4)
    check(function, x[:, None, None] * y[:, None] + z * y[0], x, y, z)


Pair = namedtuple("Pair", "left right")


@dataclasses.dataclass
class Layer:
    weight: object
    bias: object
    name: str = dataclasses.field(default="layer", metadata={"static": True})


@dataclasses.dataclass(frozen=True, slots=True)
class Frozen:
    value: object


@dataclasses.dataclass(eq=False)
class Plain:
    value: object


def test_nested_arguments_with_nested_axes():
    a, b, c = normal(4, 2), normal(2, 4), normal(2)

    def function(pair, table, layer, *, extra):
        total = pair.left + pair.right[0] + table["b"] * table["c"] + extra.value
        return {"sum": total, "layer": Layer(layer.weight * total, layer.bias, layer.name + "!")}

    in_axes = [Pair(0, None), {"c": None, "b": 1}, Layer(-1, None)]
    mapped = vmap(function, in_axes, {"sum": 1, "layer": Layer(0, None)})
    total = a + c + b.T * c + a
    for kind, run in itertools.product([Frozen, Plain], [mapped, tenon.jit(mapped)]):
        result = run(Pair(a, [c]), {"b": b, "c": c}, Layer(b, c, "first"), extra=kind(a))
        assert_same(result, {"sum": total.T, "layer": Layer(b.T * total, c, "first!")})


def test_a_shared_argument_may_be_anything():
    def power(x, n, how):
        for _ in range(n - 1):
            x = how(x, x)
        return x

    x = normal(3)
    assert_same(vmap(power, (0, None, None))(x, 3, tenon.mul), x**4)


def test_sizes_may_be_unknown():
    with tenon.Program() as program:
        x, w = program.input("x", (None, None), "f64"), program.input("w", (None,), "f64")
        program.output(vmap(lambda row: row * w - tenon.sum(row), 1)(x))
    assert program.outputs[0].shape == (None, None)
    run = program.compile()
    for x in normal(3, 4), normal(2, 7), normal(2, 0):
        w = normal(len(x))
        assert_same(run(x, w), x.T * w - x.sum(0)[:, None])


def test_a_failure_names_its_op_and_item(spd):
    a = spd(5000, 3, 3)
    a[4321] *= -1
    with pytest.raises(tenon.LinAlgError, match=r"la\.cholesky.*4321|4321.*la\.cholesky"):
        vmap(tenon.cholesky)(a)


def test_python_ops_get_every_item():
    seen = []

    @tenon.register_op(name="mapped.note", schema="(f64[n] x) -> f64[n]")
    def note(x):
        seen.append(x.copy())
        return x[::-1]

    @tenon.register_op(name="mapped.sort", schema="(f64[n] x) -> f64[n]", pure=True)
    def sort(x):
        return np.sort(x)

    @tenon.register_op(name="mapped.norm", schema="(f64[..., n] x) -> f64[...]", pure=True)
    def norm(x):
        return np.linalg.norm(x, axis=-1)

    x = normal(5, 3)
    check(vmap(lambda x: sort(x) * norm(x)), np.sort(x) * np.linalg.norm(x, axis=1)[:, None], x)
    assert_same(vmap(note)(x), x[:, ::-1])
    assert_same(np.array(seen), x)

    def only_notes(row):
        note(row)
        note(x[0])

    seen.clear()
    assert vmap(only_notes)(x) is None
    assert sorted(map(tuple, seen)) == sorted(map(tuple, [*x, *[x[0]] * 5]))


def test_ops_of_other_plugins(run_python, build):
    script = f"""
        import numpy as np, tenon
        for name in "rms_norm", "nms":
            tenon.load_plugin(f"{build}/examples/lib{{name}}.so")
        rng = np.random.default_rng(0)

        x, weights = rng.normal(size=(2, 5, 4))
        expected = x / np.sqrt((x * x).mean(1, keepdims=True) + 1e-6)
        norm = tenon.ops.nn.rms_norm
        assert np.allclose(tenon.vmap(norm)(x), expected)
        assert np.allclose(tenon.vmap(norm)(x, weights), expected * weights)
        assert np.allclose(tenon.vmap(norm, (0, None))(x, weights[0]), expected * weights[0])

        def kept(boxes, scores):  # How many are kept differs between items.
            return tenon.sum(tenon.take(scores, tenon.ops.vision.nms(boxes, scores, 0.1)))

        corners, scores = rng.random((6, 9, 2), "f"), rng.random((6, 9), "f")
        boxes = np.concatenate([corners, corners + 0.5], -1)
        assert np.allclose(tenon.vmap(kept)(boxes, scores), list(map(kept, boxes, scores)))
    """
    run_python(script)


def test_items_whose_results_differ_in_shape_are_refused():
    with pytest.raises(ValueError, match="a size that depends on values"):
        vmap(lambda n: tenon.full([n], 1.0))(np.array([2, 3]))


@vmap
def doubled(row):
    """Twice the row."""
    return row * 2.0


def test_a_mapped_function_keeps_its_name_and_pickles():
    x = normal(2, 3)
    assert (doubled.__name__, doubled.__doc__) == ("doubled", "Twice the row.")
    assert [each.name for each in tenon.jit(doubled).trace(x).inputs] == ["row"]
    assert pickle.loads(pickle.dumps(doubled)) is doubled
    assert_same(pickle.loads(pickle.dumps(vmap(tenon.sum, 1)))(x), x.sum(0))


X = np.ones((2, 3))


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda: vmap(3), TypeError, "'f' must be a function, but is int"),
        (lambda: vmap(tenon.neg, None)(X), ValueError, "at least one argument must have an axis"),
        (
            lambda: vmap(tenon.neg, 2)(X),
            ValueError,
            r"args\[0\] has 2 dimensions, and so no axis 2",
        ),
        (lambda: vmap(tenon.add)(X, 1.0), ValueError, r"args\[1\] has 0 dimensions"),
        (lambda: vmap(tenon.neg, 0.0)(X), TypeError, r"axis of args\[0\] must be an int"),
        (lambda: vmap(tenon.neg, 0, 2)(X), ValueError, "result has 2 dimensions, and so no axis 2"),
        (
            lambda: vmap(tenon.neg, (0, 0))(X),
            ValueError,
            "a tuple of 1, but in_axes is a tuple of 2",
        ),
        (lambda: vmap(tenon.add)(X, y=X.T), ValueError, r"2 for args\[0\], but 3 for keywords\['y"),
        (lambda: vmap(tenon.neg, 0, None)(X), ValueError, "result depends on the item"),
        (lambda: vmap(lambda x: [x, "a"])(X), TypeError, r"result\[1\] must be an array .* str"),
        (lambda: vmap(len)(Plain(object())), TypeError, r"args\[0\].value must be an array"),
    ],
)
def test_refusals(call, kind, message):
    with pytest.raises(kind, match=f"^vmap: .*{message}"):
        call()
