"""What a body reads from outside is followed, and what it would change there is refused."""

import dataclasses
import functools
import gc
import weakref

import numpy as np
import pytest
from transforms_support import assert_same, check, normal

import tenon
from tenon import cond, fori_loop, scan, vmap, while_loop

X = normal(3, 2)


@dataclasses.dataclass
class Weights:
    w: object


class Model:
    def __init__(self):
        self.w, self.k, self.steps, self.traces = normal(2), 2.0, 2, 0
        self.listed, self.record, self.axes = [normal(2)], Weights(normal(2)), [0, None]
        self.mapped = vmap(self.apply)

    def apply(self, x):
        self.traces += 1
        return x * self.w * self.k

    __call__ = apply


def scaled(w, x):
    return x * w


# Each has a function of the model and the input, and what NumPy makes of that.
USES = {
    "a method": (lambda m, x: vmap(m.apply)(x), lambda m: X * m.w * m.k),
    "an object": (lambda m, x: vmap(m)(x), lambda m: X * m.w * m.k),
    "an earlier vmap": (lambda m, x: m.mapped(x) + m.w, lambda m: X * m.w * m.k + m.w),
    "a partial": (lambda m, x: vmap(functools.partial(scaled, m.w))(x), lambda m: X * m.w),
    "an op": (lambda m, x: vmap(tenon.mul, m.axes)(x, m.w), lambda m: X * m.w),
    "a NumPy function": (
        lambda m, x: vmap(lambda r: r * np.sin(m.w))(x),
        lambda m: X * np.sin(m.w),
    ),
    "a returned list": (lambda m, x: cond(True, *[lambda: m.listed] * 2)[0], lambda m: m.listed[0]),
    "a first carry": (
        lambda m, x: scan(lambda c, r: ([c[0] + r], None), m.listed, x)[0][0],
        lambda m: m.listed[0] + X.sum(0),
    ),
    "a dataclass": (
        lambda m, x: cond(x[0, 0] < 9, lambda r: r.w * x, lambda _: x, m.record),
        lambda m: m.record.w * X,
    ),
    "nested loops": (
        lambda m, x: fori_loop(0, m.steps, lambda _, c: vmap(m.apply)(c), x),
        lambda m: X * (m.w * m.k) ** m.steps,
    ),
    "a condition": (
        lambda m, x: while_loop(lambda c: c < m.k, lambda c: c + 1, 0.0),
        lambda m: np.ceil(m.k),
    ),
}
CHANGES = [
    "m.w -= 0.5",
    "m.w = m.w * 3",
    "m.k = 3.5",
    "m.steps = 3",
    "m.listed[0] += 1",
    "m.listed[0] = m.listed[0] * 2",
    "m.record.w += 1",
    "m.record.w = m.record.w * 2",
    "m.record = type(m.record)(m.w * 5)",
]


@pytest.mark.parametrize("use", USES)
def test_jit_sees_what_a_body_reads_change(use):
    function, expected = USES[use]
    model = Model()
    jitted = tenon.jit(function)
    for change in ["", *CHANGES]:
        exec(change, {"m": model})
        assert_same(jitted(model, X), expected(model))
        assert_same(function(model, X), expected(model))


@pytest.mark.parametrize("use", ["a method", "an object", "an earlier vmap", "nested loops"])
def test_new_weights_take_no_new_trace(use):
    function, expected = USES[use]
    model, jitted = Model(), tenon.jit(function)
    for _ in range(3):
        model.w -= 0.5
        assert_same(jitted(model, X), expected(model))
    assert model.traces == 1


def test_a_mapped_function_is_traced_once_and_follows_its_weights():
    model = Model()
    for _ in range(3):
        model.w = model.w + 1
        assert_same(model.mapped(X), X * model.w * 2)
    assert model.traces == 1


def test_a_local_vmap_whose_closure_changes_is_traced_once():
    traces = []

    @tenon.jit
    def function(x):
        traces.append(None)
        k = 2.0
        mapped = vmap(lambda row: row * k)
        y = mapped(x)
        k = 3.0
        return mapped(y)

    for _ in range(2):
        assert_same(function(X), X * 6)
    assert len(traces) == 1


def in_program(function):
    with tenon.Program() as program:
        program.output(function(program.input("x", X.shape, X.dtype)))


@pytest.mark.parametrize("run", [in_program, lambda f: tenon.jit(f)(X), lambda f: f(X)])
@pytest.mark.parametrize(
    "use",
    [
        tenon.add,
        lambda x, leaked: leaked * 2.0,
        lambda x, leaked: vmap(lambda row: row + leaked)(x),
        lambda x, leaked: fori_loop(0, 1, lambda _, c: c, leaked),
        lambda x, leaked: cond(True, lambda: leaked, lambda: leaked),
    ],
)
def test_a_value_that_escapes_is_refused(run, use):
    def function(x):
        leaked = []
        scan(lambda _, row: (None, leaked.append(row)), None, x)
        return use(x, leaked[0])

    with pytest.raises(ValueError, match="made in the body of scan has escaped"):
        run(function)


def test_a_value_cannot_pass_from_one_branch_to_the_other():
    def function(x):
        made = []
        return cond(True, lambda: made.append(x * 2.0) or x, lambda: made[0])

    with pytest.raises(ValueError, match="made in the true branch of cond has escaped"):
        tenon.jit(function)(X)


@tenon.register_op(name="body.bump", infer_meta=lambda x: x, inplace_map={"x": "out"})
def bump(x):
    x += 1


def add_to(target, other):
    target += other


@pytest.mark.parametrize(
    "update",
    [
        add_to,
        lambda outer, row: add_to(outer[0], row),
        lambda outer, row: vmap(lambda _: add_to(row, 1.0))(row),
        lambda outer, row: bump(outer),
        lambda outer, row: bump(outer[1:]),
        lambda outer, row: bump(X),
    ],
)
def test_an_update_of_an_outer_array_is_refused(update):
    def function(x):
        outer = x * 2.0
        return scan(lambda _, row: (None, update(outer, row)), None, x)

    with pytest.raises(ValueError, match=r"of (scan|vmap) updates in place an array from outside"):
        tenon.jit(function)(X)


def test_an_update_of_an_outer_tensor_is_refused():
    total = pytest.importorskip("torch").zeros(2, dtype=float)
    with pytest.raises(ValueError, match="updates in place an array from outside"):
        vmap(lambda row: add_to(total, row))(X)


def test_a_write_that_would_happen_once_and_not_at_each_step_is_refused():
    rate = np.ones(2)

    def step(_, carry):
        rate[:] *= 0.5
        return carry * np.sqrt(rate)

    with pytest.raises(
        ValueError, match="body of fori_loop updates in place an array from outside"
    ):
        fori_loop(0, 3, step, X)

    @tenon.jit
    def writes_first(x):
        rate[:] = 4
        return fori_loop(0, 2, lambda _, carry: carry * np.sqrt(rate), x)

    assert_same(writes_first(X), X * 4)


def test_an_op_cannot_update_an_item():
    with pytest.raises(ValueError, match="updates in place an argument that is not a carry"):
        vmap(bump)(X)


def test_a_body_updates_its_own_arrays_and_never_the_callers():
    def step(carry, row):
        row *= 2.0
        carry += row
        return bump(carry), row

    init, xs = np.zeros(2), X.copy()
    check(lambda init, xs: scan(step, init, xs), (2 * X.sum(0) + 3, 2 * X), init, xs)
    assert_same((init, xs), (np.zeros(2), X))


def test_a_body_sees_updates_through_views_as_of_its_call():
    def function(x):
        y = x * 1.0
        first = y[0]
        add_to(y, 1.0)
        before = vmap(lambda row: row * first)(x)
        add_to(first, 1.0)
        return before, vmap(lambda row: row * y[0])(x)

    assert_same(tenon.jit(function)(X), (X * (X[0] + 1), X * (X[0] + 2)))


def test_a_result_shares_no_memory_with_an_argument():
    for result in (
        fori_loop(0, 0, lambda _, c: c + 1, X),
        fori_loop(0, 2, lambda _, c: c, X),
        cond(True, lambda: X, lambda: X),
        vmap(lambda row: row)(X),
        scan(lambda _, row: (None, row), None, X)[1],
    ):
        assert_same(result, X)
        assert not np.shares_memory(result, X)


def test_nothing_is_kept_after_a_call():
    weights = normal(2)
    gone = weakref.ref(weights)
    regions = []

    def step(carry, row, w=weights):
        regions.append(weakref.ref(row._program))
        return carry + tenon.sum(row * w), None

    scan(step, 0, X)
    del step, weights
    gc.collect()
    assert [each() for each in (gone, *regions)] == [None] * 3


def test_an_op_takes_a_program_for_a_region():
    with tenon.Program() as body:
        body.output(tenon.sum(body.input("row", (2,), "f64")))
    with tenon.Program() as program:
        x = program.input("x", (None, 2), "f64")
        program.output(*tenon.ops.flow.map([x], body, [0]))
        with pytest.raises(
            TypeError, match=r"'body' \(position 2\) must be a Program, but got str"
        ):
            tenon.ops.flow.map([x], "body", [0])
    assert_same(program.compile()(X), X.sum(1))
    with pytest.raises(TypeError, match="only a node of a program"):
        tenon.ops.flow.map([X], body, [0])
