"""`scan`, `while_loop`, `fori_loop` and `cond` give what Python's loops and `if` give."""

import concurrent.futures
import dataclasses
import itertools

import numpy as np
import pytest
from transforms_support import assert_same, check, looped, normal, plain_while, scanned

import tenon
from tenon import cond, fori_loop, scan, vmap, while_loop


def smooth(carry, x):
    level = carry * 0.5 + x
    return level, (level * x, carry)


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("steps", [1, 2, 7])
def test_scan(steps, reverse):
    init, xs = normal(3), normal(steps, 3)
    expected = scanned(smooth, init, xs, reverse)
    check(lambda init, xs: scan(smooth, init, xs, reverse=reverse), expected, init, xs)


def test_scan_of_no_steps():
    init, xs = normal(3), normal(0, 3)
    check(lambda init, xs: scan(smooth, init, xs), (init, (xs, xs)), init, xs)


def test_scan_without_xs_or_without_a_carry():
    def fibonacci(pair, nothing):
        assert nothing is None
        return (pair[1], pair[0] + pair[1]), pair[0]

    check(lambda: scan(fibonacci, (0, 1), length=6), ((8, 13), np.array([0, 1, 1, 2, 3, 5])))
    xs = normal(4)
    check(lambda xs: scan(lambda _, x: (None, x * x), None, xs, 4), (None, xs * xs), xs)
    check(lambda: scan(lambda *_: ((), 2.0), (), length=3), ((), np.full(3, 2.0)))


def test_carries_may_swap_repeat_and_be_views():
    def step(carry, x):
        a, b, _, m = carry
        return (b, a, a, m.mT[::-1]), m[0] * x

    arrays = normal(2), normal(2, seed=1), normal(2, seed=2), normal(2, 2)
    xs = normal(5)
    check(lambda xs, *init: scan(step, init, xs), scanned(step, arrays, xs), xs, *arrays)


@dataclasses.dataclass
class State:
    position: object
    extras: dict
    label: str = dataclasses.field(default="state", metadata={"static": True})


def test_nested_carries_whose_keys_change_order():
    def step(state, x):
        extras = {"sum": state.extras["sum"] + x["a"], "count": state.extras["count"] + 1}
        return State(state.position * x["b"][0], extras), [state.position]

    def run(position, a, b):
        return scan(step, State(position, {"count": 0, "sum": 0.0}), {"a": a, "b": (b,)})

    position, a, b = normal(2), normal(4), normal(4, 2)
    path = position * np.cumprod([np.ones(2), *b], axis=0)
    for function in run, tenon.jit(run):
        last = State(path[-1], {"count": 4, "sum": a.sum()})
        assert_same(function(position, a, b), (last, [path[:-1]]))


def collatz(n):
    def step(carry):
        n, steps = carry
        half = tenon.cast(n / 2, "int64")
        return cond(half * 2 == n, lambda: half, lambda: 3 * n + 1), steps + 1

    return while_loop(lambda carry: carry[0] > 1, step, (n, 0))[1]


def plain_collatz(n):
    return 0 if n <= 1 else 1 + plain_collatz(3 * n + 1 if n % 2 else n // 2)


@pytest.mark.parametrize("n", [1, 6, 27])
def test_while_loop(n):
    check(collatz, plain_collatz(n), np.array(n))


def test_the_condition_and_the_body_close_over_different_values():
    def run(limit, factor):
        return while_loop(lambda x: x < limit, lambda x: x * factor, 1.0)

    check(run, 243.0, np.array(100.0), np.array(3.0))


def test_a_counter_does_not_wrap_round():
    assert fori_loop(np.uint8(250), 256, lambda i, _: i, 0) == 255
    with pytest.raises(ValueError, match="'upper' is 257, which uint8 cannot count to"):
        fori_loop(np.uint8(250), 257, lambda i, _: i, 0)


@pytest.mark.parametrize(("lower", "upper"), [(0, 5), (2, 4), (-2, 1), (3, 3), (4, 1)])
def test_fori_loop(lower, upper):
    xs = normal(5)
    expected = sum((xs[i] * i for i in range(lower, upper)), 1.0)

    def run(xs, lower, upper):
        return fori_loop(
            lower, upper, lambda i, total: total + tenon.take(xs, i) * tenon.cast(i, "f64"), 1.0
        )

    check(lambda xs: run(xs, lower, upper), expected, xs)
    check(lambda xs: run(xs, np.int32(lower), upper), expected, xs)
    check(lambda xs, upper: run(xs, lower, upper), expected, xs, np.array(upper, np.int8))
    check(run, expected, xs, np.array(lower), np.array(upper))


@pytest.mark.parametrize("pred", [True, False, 0, 3, 0.0, -0.5])
def test_cond(pred):
    def run(pred, x, y):
        return cond(pred, lambda a: {"v": a * y, "k": 1}, lambda a: {"k": 2.5, "v": a - x}, x + 1.0)

    x, y = normal(3), normal(3, seed=1)
    expected = {"v": (x + 1) * y, "k": 1.0} if pred else {"v": np.ones(3), "k": 2.5}
    check(run, expected, np.array(pred), x, y)
    check(lambda x, y: run(pred, x, y), expected, x, y)


def test_an_untaken_branch_does_not_run():
    def run(a):
        return cond(a[0, 0] > 0.0, tenon.cholesky, lambda a: a, a)

    check(run, -np.eye(2), -np.eye(2))
    check(run, 2 * np.eye(2), 4 * np.eye(2))
    bad = -np.eye(2)
    check(lambda p: cond(p, lambda: tenon.cholesky(bad), lambda: bad), bad, np.array(False))
    check(lambda a: fori_loop(0, 0, lambda *_: tenon.cholesky(a), a), bad, bad)


# Weak types


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.complex64, np.float16])
@pytest.mark.parametrize("first", [0, 0.0])
def test_a_number_takes_the_dtype_of_what_it_meets(first, dtype):
    xs = np.arange(4).astype(dtype)
    expected = dtype(6), np.array([0, 0, 2, 9], dtype)
    check(lambda xs: scan(lambda c, x: (c + x, c * x), first, xs), expected, xs)


def test_a_number_that_meets_only_numbers_stays_weak():
    def step(carry, x):
        count, scale, total = carry
        total += x * scale + count
        return (count + 1, scale / 2, total), tenon.stack([x, count])

    xs = np.arange(3, dtype=np.float32) * 4
    expected = (3, 0.125, np.float32(7)), np.stack([xs, xs / 4], 1)
    check(lambda xs: scan(step, (0, 1, 0), xs), expected, xs)


def test_a_dtype_travels_along_the_carries():
    x = np.array(1, np.float32)
    expected = tuple(np.float32(each) for each in (0, 1, 2))
    check(lambda x: fori_loop(0, 2, lambda _, c: (c[1], c[2], c[2] + x), (0, 0, 0)), expected, x)


def test_the_counter_and_an_operand_of_cond_are_weak():
    x = normal(2, dtype=np.float32)
    check(lambda x: fori_loop(0, 4, lambda i, c: c + x * i + i * 0.5, x), 7 * x + 3, x)
    check(lambda x: cond(x[0] < 9, lambda k: x * k, lambda k: x, 2), 2 * x, x)
    check(lambda x: cond(x[0] > 9, lambda: x[0], lambda: 1), np.float32(1), x)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "uint64"])
def test_the_counter_compares_exactly_with_integers_that_cannot_hold_it(dtype):
    def count(x):
        return fori_loop(-3, 300, lambda i, c: (c[0] + (x < i), c[1] + (i == x)), (0, 0))

    check(count, (294, 1), np.array(5, dtype))


def test_a_weak_number_takes_the_dtype_of_a_numpy_scalar_in_an_op():
    total = fori_loop(0, 2, lambda _, c: tenon.add(c, np.float32(1.5)), 0)
    np.testing.assert_array_equal(total, np.float32(3), strict=True)


def test_a_number_stays_weak_through_inner_transforms():
    def step(k, x):
        k = fori_loop(0, 2, lambda _, k: cond(x > 0, lambda: k + 1, lambda: k), k)
        return k, x * k

    xs = np.array([1, -1, 1], np.float32)
    check(lambda xs: scan(step, 0, xs), (4, np.array([2, -2, 4], np.float32)), xs)


def test_a_step_may_give_a_number_for_an_array():
    x = np.array(5, np.uint8)
    check(lambda x: while_loop(lambda c: c[1], lambda _: (7, False), (x, True)), (x + 2, False), x)


# Nesting


def test_vmap_of_scan_and_scan_of_vmap():
    init, xs = normal(5, 3), normal(4, 5, 3)
    last, (ys, olds) = scanned(smooth, init, xs)
    inside = vmap(lambda init, xs: scan(smooth, init, xs), (0, 1), (0, 1))
    check(inside, (last, (ys, olds)), init, xs)
    check(lambda init, xs: scan(vmap(smooth), init, xs), (last, (ys, olds)), init, xs)


@pytest.mark.parametrize("reverse", [False, True])
def test_vmap_of_scan_with_each_mix_of_axes(reverse):
    def step(w, carry, x):
        a, b, c = carry  # What differs between items reaches one more carry with each step.
        return (b * w, c + x, c * 0.5), (a, x)

    def run(loop, a, c, xs, w):
        return loop(lambda carry, x: step(w, carry, x), (a, a, c), xs, reverse=reverse)

    for axes in list(itertools.product([0, None], repeat=4))[:-1]:
        shapes = zip([(2,), (2,), (3, 2), ()], axes, strict=True)
        arrays = [normal(*(() if axis is None else (3,)), *shape) for shape, axis in shapes]
        expected = looped(lambda *args: run(scanned, *args), axes, *arrays)
        check(vmap(lambda *args: run(scan, *args), axes), expected, *arrays)


@pytest.mark.parametrize("count", [0, 1, 9, 3000])
def test_each_item_has_its_own_trip_count(count):
    starts = np.arange(count)
    check(vmap(collatz), np.array([plain_collatz(n) for n in starts], np.int64), starts)


def test_finished_items_never_fail():
    def run(a, n, table):
        def step(i, carry):
            a, total = carry  # One more step would find `a` indefinite, and `i` out of range.
            return a - np.eye(2), total + tenon.cholesky(a)[0, 0] * table[n - 1 - i * 2]

        return fori_loop(0, n, step, (a, 0.0))[1]

    n, table = np.array([3, 0, 6, 1, 2]), normal(6)
    a = n[:, None, None] * np.eye(2)
    expected = [sum(np.sqrt(k - i) * table[k - 1 - 2 * i] for i in range(k)) for k in n]
    check(vmap(run, (0, 0, None)), np.array(expected), a, n, table)


@pytest.mark.parametrize("signs", [[1, -1, -1, 1, 1], [1, 1], [-1, -1]])
def test_untaken_branches_never_fail(signs):
    def root(a):
        return cond(a[0, 0] > 0, tenon.cholesky, lambda a: -tenon.cholesky(-a), a)

    a = np.multiply.outer(signs, np.eye(2))
    check(vmap(root), a, a)


def test_a_branch_that_no_item_takes_does_not_run_its_shared_work():
    def run(x, bad):
        return cond(x > 0, lambda: x, lambda: x * tenon.cholesky(bad)[0, 0])

    x = np.arange(1.0, 4)
    check(vmap(run, (0, None)), x, x, -np.eye(2))


def test_vmap_of_a_shared_predicate_and_a_shared_trip_count():
    def run(x, n):
        grown = while_loop(lambda c: c[0] < n, lambda c: (c[0] + 1, c[1] * x), (0, 1.0))
        return cond(n > 2, lambda: grown, lambda: (n, 0.0))

    x = normal(4)
    check(vmap(run, (0, None)), (np.full(4, 3), x**3), x, np.array(3))
    check(vmap(run, (0, None)), (np.full(4, 2), x * 0), x, np.array(2))


@dataclasses.dataclass
class Transforms:
    """Each takes a function from vectors to vectors, and gives another."""

    vmap: object
    scan: object
    while_loop: object
    cond: object

    def mapped(self, f):
        return lambda x: tenon.mean(self.vmap(lambda k: f(tenon.mul(x, k)))(x[:2]), 0)

    def scanning(self, f):
        return lambda x: self.scan(lambda c, k: (tenon.add(f(c), k), None), x, x[:2])[0]

    def repeated(self, f):
        def step(carry):
            return tenon.add(carry[0], 0.7), f(carry[1])

        return lambda x: self.while_loop(lambda c: c[0] < 1, step, (tenon.mul(x[0], x[0]), x))[1]

    def chosen(self, f):
        return lambda x: self.cond(x[1] > 0, f, lambda y: f(tenon.sub(x[::-1], 0.1)), x)


REAL = Transforms(vmap, scan, while_loop, cond)
PLAIN = Transforms(
    lambda f: lambda x: looped(f, [0], x),
    scanned,
    plain_while,
    lambda pred, a, b, x: (a if pred else b)(x),
)
LAYERS = ["mapped", "scanning", "repeated", "chosen"]


@pytest.mark.parametrize("layers", list(itertools.product(LAYERS, repeat=3)), ids="-".join)
def test_any_nesting_under_a_map(layers):
    def build(transforms):
        def function(x):
            return tenon.div(tenon.sub(x[::-1], 0.3), tenon.add(tenon.mul(x, x), 1.0))

        for layer in layers:
            function = getattr(transforms, layer)(function)
        return transforms.vmap(function)

    x = normal(6, 3)
    assert_same(build(REAL)(x), build(PLAIN)(x))


def test_nesting_has_a_limit():
    def nest(depth, x):
        return fori_loop(0, 1, lambda _, c: nest(depth - 1, c), x) if depth else x + 1.0

    assert nest(16, np.array(1.0)) == 2
    with pytest.raises(ValueError, match="nested more than 16 deep"):
        nest(17, np.array(1.0))


def test_the_size_of_a_loop_does_not_depend_on_its_trip_count():
    def size(steps):
        run = tenon.jit(lambda xs: fori_loop(0, steps, lambda _, c: scan(smooth, c, xs)[0], xs[0]))
        return len(str(run.trace(np.zeros((steps, 2))).compile()).splitlines())

    assert size(10) == size(100_000)


def test_a_scan_of_unknown_length():
    with tenon.Program() as program:
        init, xs = program.input("init", (None,), "f64"), program.input("xs", (None, None), "f64")
        last, ys = scan(smooth, init, xs)
        program.output(last, *ys)
    run = program.compile()
    for xs in normal(5, 2), normal(2, 3):
        last, ys = scanned(smooth, xs[0], xs)
        assert_same(run(xs[0], xs), (last, *ys))


def test_effects_happen_at_each_step_in_order():
    seen = []

    @tenon.register_op(name="looped.note", schema="(f64[] x) -> ()")
    def note(x):
        seen.append(float(x))

    def step(_, x):
        cond(x > 0, note, lambda _: None, x)
        return None, None

    def count_down(n):
        while_loop(lambda k: k > 0, lambda k: note(k) or k - 1, n)

    run = tenon.jit(lambda xs: scan(step, None, xs, reverse=True))
    for _ in range(2):
        run(np.array([1.0, -2, 3, 4]))
    assert seen == [4, 3, 1] * 2
    seen.clear()
    vmap(count_down)(np.array([2.5, 0, 1]))
    assert sorted(seen) == [0.5, 1, 1.5, 2.5]


def test_threads_share_a_loop_and_trace_their_own():
    shared = vmap(collatz)

    def work(first):
        starts = np.arange(first, first + 50)
        return shared(starts), vmap(collatz)(starts)

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        for first, results in enumerate(pool.map(work, range(12))):
            expected = np.array([plain_collatz(n) for n in range(first, first + 50)])
            assert_same(results, (expected, expected))


def test_the_number_of_threads_changes_no_bit():
    run = vmap(lambda xs: scan(smooth, xs[0], xs))
    xs = normal(30_001, 4, 3)
    with tenon.options(threads=1):
        alone = run(xs)
    with tenon.options(threads=3):
        np.testing.assert_equal(run(xs), alone)


@pytest.mark.parametrize(
    "loop",
    [
        "tenon.while_loop(lambda x: x > 0, lambda x: x + 1.0, x[0])",
        "tenon.while_loop(lambda _: True, lambda x: x, x)",
        "tenon.fori_loop(0, 2**62, lambda i, x: x * 1.5, x)",
        "tenon.vmap(lambda x: tenon.while_loop(lambda x: x > 0, lambda x: x + 1.0, x))(x)",
    ],
)
def test_ctrl_c_stops_an_endless_loop(run_python, loop):
    script = f"""
        import os, signal, threading, numpy as np, tenon

        x = np.ones(3)
        run = tenon.jit(lambda x: {loop}).trace(x).compile()
        try:
            threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()
            run(x)
        except KeyboardInterrupt:
            print("stopped", tenon.sum(x))
    """
    assert run_python(script) == "stopped 3.0\n"


@pytest.mark.parametrize("library", ["torch", "jax.numpy"])
def test_results_are_arrays_of_the_callers_library(library):
    xp = pytest.importorskip(library)
    plain = normal(4, 3, dtype=np.float32)
    xs = xp.asarray(plain)
    for result, expected in [
        (vmap(tenon.sum, 1)(xs), plain.sum(0)),
        (scan(lambda c, x: (c + x[0], c), 0.0, xs)[1], np.cumsum([0, *plain[:-1, 0]])),
        (fori_loop(0, 3, lambda _, c: c + tenon.sum(xs), 0.0), 3 * plain.sum()),
        (while_loop(lambda c: tenon.max(c) < 9, lambda c: c + 10, xs), plain + 10),
        (cond(xs[0, 0] > 9, tenon.neg, tenon.exp, xs), np.exp(plain)),
    ]:
        assert type(result) is type(xs)
        assert result.dtype == xs.dtype
        np.testing.assert_allclose(result, expected, rtol=1e-5)


X = np.ones((2, 3))


def same(carry, *_):
    return carry


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (
            lambda: scan(lambda c, x: ({"a": [c["a"][0], x]}, x), {"a": [X, X]}, X),
            TypeError,
            r"scan: carry\['a'\]\[1\] is float64\[2, 3\] before a step, but float64\[3\] after it",
        ),
        (
            lambda: fori_loop(0, 2, lambda _, s: State(s.position > 0, {}), State(X, {})),
            TypeError,
            r"fori_loop: carry.position is float64\[2, 3\] before a step, but bool\[2, 3\]",
        ),
        (
            lambda: fori_loop(0, 2, lambda _, s: State(X, {}, "other"), State(X, {})),
            TypeError,
            "carry is a State of .*label='state' before a step, but .*label='other'",
        ),
        (
            lambda: while_loop(lambda _: True, list, (X, X)),
            TypeError,
            "while_loop: carry is a tuple of 2 before a step, but a list of 2 after it",
        ),
        (lambda: fori_loop(0, 2, lambda *_: None, X), TypeError, "an array before .* but None"),
        (lambda: fori_loop(0, 2, lambda *_: 0.5, np.int8(1)), TypeError, r"int8\[\] .* float64"),
        (lambda: fori_loop(0, 2, lambda *_: X, 0.0), TypeError, r"float64\[\] before"),
        (lambda: fori_loop(0, 2, lambda *_: np.int8(1), 300), ValueError, "300"),
        (lambda: fori_loop(0, 2.0, same, X), TypeError, "'upper' must be one integer"),
        (lambda: fori_loop(np.int8(0), np.int16(2), same, X), TypeError, "'lower' is int8"),
        (lambda: while_loop(same, same, "a"), TypeError, "carry must be an array or a number"),
        (lambda: while_loop(same, same, X), TypeError, r"must be one bool, but is float64\[2, 3"),
        (lambda: scan(same, X, X), TypeError, "must be a pair of the carry and y, but is an array"),
        (lambda: scan(same, X), ValueError, "'length' must be given"),
        (lambda: scan(same, X, length=-1), ValueError, "'length' must not be negative"),
        (lambda: scan(same, X, length=1.0), TypeError, "'length' must be an int, but is float"),
        (lambda: scan(same, X, X, 3), ValueError, "is 2 for xs, but 3 for length"),
        (lambda: scan(same, X, [X, X.T]), ValueError, r"is 2 for xs\[0\], but 3 for xs\[1\]"),
        (lambda: scan(same, X, [1.0]), ValueError, r"xs\[0\] has 0 dimensions"),
        (lambda: cond(X > 0, same, same, X), TypeError, "'pred' must be one bool or number"),
        (
            lambda: cond(True, lambda: (X, X), lambda: (X, X[0])),
            TypeError,
            r"cond: result\[1\] is float64\[2, 3\] in the true branch, but float64\[3\] in the",
        ),
        (lambda: cond(True, lambda: X, lambda: (X,)), TypeError, "an array .* but a tuple of 1"),
    ],
)
def test_refusals(call, kind, message):
    with pytest.raises(kind, match=message):
        call()
    assert tenon.neg(1.0) == -1  # No program is left open.
