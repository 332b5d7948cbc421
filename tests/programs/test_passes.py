"""What each bundled pass rewrites, and what it must leave alone."""

import json
import re

import numpy as np
import pytest

tenon = pytest.importorskip("tenon")

rng = np.random.default_rng(0)
LONG = rng.random(100_003)
MATRICES = rng.random((5003, 3, 3)) + 4 * np.eye(3)


def ops_in(executable):
    """The ops that it runs, without those inside a map."""
    text = re.sub(r"\(\{\n.*?\n  \}\)", "", str(executable), flags=re.DOTALL)
    names = re.findall(r'"(?:.*tenon\.op = ")?\w+\.(\w+)".*', text)
    return [name for name in names if name != "constant"]


def check(function, *arrays, passes=None):
    """Asserts that the passes keep the results of eager calls, and gives the ops that are left."""
    run = tenon.jit(function).trace(*arrays).compile(passes=passes)
    actual, expected = run(*arrays), function(*arrays)
    pairs = (
        zip(actual, expected, strict=True) if isinstance(expected, tuple) else [(actual, expected)]
    )
    for ours, eager in pairs:
        np.testing.assert_allclose(ours, eager, rtol=1e-11, atol=1e-13, strict=True)
    return ops_in(run)


def test_constants_repeats_and_dead_code_go():
    def function(x):
        tenon.exp(x)
        return (x + x) * (x + x) * (tenon.full([3], 2.0, "float64") + 1.0)

    assert check(function, np.ones(3)) == ["add", "mul", "mul"]


def test_transposes_fold_into_products_and_solves():
    a = MATRICES[:2]
    assert check(lambda a: a.mT @ a.mT, a) == ["matmul"]
    assert check(lambda a: tenon.triangular_solve(a.mT, a, True), a) == ["triangular_solve"]
    assert check(lambda a: tenon.cholesky_solve(a.mT, a), a) == ["cholesky_solve"]
    assert "transpose" in check(lambda a: tenon.cholesky_inverse(a.mT), a + 1j * np.tri(3, k=-1).T)


def test_a_factor_that_is_only_solved_with_is_not_kept():
    def keeps_factor(a):
        factor = tenon.cholesky(a)
        return tenon.cholesky_solve(factor, a), factor

    a = MATRICES[:2]
    assert check(lambda a: tenon.cholesky_solve(tenon.cholesky(a), a), a) == ["spd_solve"]
    assert check(keeps_factor, a) == ["cholesky", "cholesky_solve"]


def test_a_matrix_is_checked_even_if_its_solve_turns_out_empty():
    with tenon.Program() as program:
        a, b = (program.input(name, (None, 3, 3), "float64") for name in "ab")
        program.output(tenon.cholesky_solve(tenon.cholesky(a), b))
    with pytest.raises(tenon.LinAlgError):
        program.compile()(-MATRICES[:1], MATRICES[:0])


def test_a_chain_and_its_closing_reduction_fuse():
    assert check(lambda x: tenon.exp(-x) * x + 1, LONG) == ["map"]
    assert check(lambda x: tenon.max(x * x - x), LONG) == ["map"]
    assert check(lambda x: tenon.mean(x * x), LONG) == ["map", "div"]
    assert check(lambda x: tenon.exp(-x) * x, LONG[:9]) == ["neg", "exp", "mul"]


@pytest.mark.parametrize("shape", [(4000, 50), (20, 10_000), (3, 70_000), (300, 3, 2_000)])
@pytest.mark.parametrize("axis", [0, None, [0, -1]])
@pytest.mark.parametrize("name", ["sum", "mean", "max", "logsumexp"])
def test_a_reduction_over_the_items_closes_a_group(name, axis, shape):
    x = rng.random(shape)
    for keepdim in False, True:
        assert "mul" not in check(lambda x: getattr(tenon, name)(x * x, axis, keepdim), x)  # noqa: B023


def test_partial_results_take_bounded_memory():
    x = rng.random((2000, 10_000))
    run = tenon.jit(lambda x: tenon.sum(tenon.exp(x), axis=0), memory_cap=8 << 20)
    np.testing.assert_allclose(run(x), np.exp(x).sum(0), rtol=1e-12)


def test_a_long_program_is_one_group():
    def function(x):
        y = x
        for _ in range(1000):
            y = (y + x) * 0.5
        return y

    assert check(function, LONG[:20_000]) == ["map"]


def solve_gathered(first, gather):
    def function(x, y, indices):
        if first == "gather":
            b = gather(y, indices)[..., None]
            factor = tenon.cholesky(x)
        else:
            factor = tenon.cholesky(x)
            b = gather(y, indices)[..., None]
        return tenon.triangular_solve(factor, b)

    return function


@pytest.mark.parametrize("first", ["gather", "factor"])
@pytest.mark.parametrize(
    "gather",
    [
        lambda y, i: tenon.take(y, i, axis=0),
        lambda y, i: tenon.transpose(tenon.take(tenon.transpose(y), i + 0 * i, axis=1)),
    ],
)
def test_the_order_of_statements_does_not_decide_what_is_held(first, gather):
    x = np.broadcast_to(np.eye(12) + 1, (20_000, 12, 12))
    arrays = x, rng.random((50, 12)), rng.integers(50, size=len(x))
    function = solve_gathered(first, gather)
    assert "cholesky" not in check(function, *arrays)
    tenon.jit(function, memory_cap=x.nbytes // 3, threads=2)(*arrays)


def test_of_two_failures_the_first_is_reported_though_their_groups_interleave():
    def function(a, b):
        first, second = tenon.cholesky(a), tenon.cholesky(b)
        return tenon.cholesky(-first), second + 1

    bad = MATRICES.copy()
    bad[77] = -1
    assert ops_in(tenon.jit(function).trace(MATRICES, bad).compile()) == ["map", "map"]
    run = tenon.jit(function)
    for _ in range(4):
        with pytest.raises(tenon.LinAlgError, match=r"matrix \[77\]"):
            run(MATRICES, bad)


def test_of_two_failures_in_a_group_the_first_is_reported():
    a = MATRICES.copy()
    a[-1] = -1
    indices = np.full(len(a), 99)
    for first, error in [("factor", tenon.LinAlgError), ("gather", ValueError)]:
        function = tenon.jit(solve_gathered(first, lambda y, i: tenon.take(y, i, axis=0)))
        with pytest.raises(error, match="la.cholesky" if first == "factor" else "base.take"):
            function(a, np.ones((5, 3)), indices)


@pytest.mark.parametrize("sizes", [(1, 30_000), (30_000, 1), (30_000, 30_000), (1, 1), (0, 1)])
def test_sizes_that_turn_out_to_be_1_broadcast_in_a_group(sizes):
    def function(x, y):
        square = x * x
        return square, tenon.sum(square), square * y + 1

    with tenon.Program() as program:
        program.output(*function(*(program.input(name, (None, 2), "float64") for name in "xy")))
    run = program.compile()
    assert ops_in(run) == ["map"]
    arrays = [rng.random((size, 2)) for size in sizes]
    for actual, expected in zip(run(*arrays), function(*arrays), strict=True):
        np.testing.assert_allclose(actual, expected, strict=True)
    with pytest.raises(ValueError, match="base.mul"):
        run(np.ones((30_000, 2)), np.ones((30_001, 2)))


def test_groups_that_share_an_input_merge():
    assert check(lambda x: (tenon.exp(-x), tenon.sqrt(x) + 1), LONG) == ["map"]


def test_batched_linear_algebra_fuses():
    assert check(lambda a: tenon.cholesky(a @ a.mT)[:, 1] * 2, MATRICES) == ["map"]


def test_a_third_party_s_op_joins_a_group(build):
    tenon.load_plugin(build / "examples" / "libsquare.so")
    assert check(lambda x: tenon.ops.my.square(x + 1) - x, LONG) == ["map"]


def test_a_failure_in_a_late_slice_names_the_whole_batch_s_index():
    a = MATRICES.copy()
    a[4999, 1, 1] = -1
    with pytest.raises(tenon.LinAlgError, match=r"la.cholesky: matrix \[4999\].*minor 2"):
        tenon.jit(lambda a: tenon.cholesky(a * 2) + 1)(a)


def test_fused_results_do_not_depend_on_threads():
    run = tenon.jit(lambda x: tenon.sum(tenon.exp(x) * x))
    sums = set()
    for threads in 1, 2, 3:
        with tenon.options(threads=threads):
            sums.add(float(run(np.tile(LONG, 8))))
    assert len(sums) == 1


def test_a_fused_program_survives_as_text():
    run = tenon.jit(lambda x: tenon.sum(x * x - x)).trace(LONG).compile()
    assert tenon.Program.parse(str(run)).compile()(LONG) == run(LONG)


def test_a_trace_shows_a_map_and_its_first_slices(tmp_path):
    with tenon.options(threads=1), tenon.trace(tmp_path / "trace.json"):
        tenon.jit(lambda x: x * x - x)(LONG)
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert [(each["name"], each["args"]["inputs"]) for each in events if each["ph"] == "X"] == [
        *[("base.chain", ["f64[8192]"])] * 8,
        ("flow.map", ["f64[100003]"]),
    ]


def test_a_drawing_has_an_arrow_for_each_use_and_keeps_names_as_text(run_tenon):
    text = r"""func.func @main(%x: tensor<3xf64> {tenon.name = "a\"]; b -> \\N &lt;"}) {
      %y = "base.mul"(%x, %x)
      %z = "base.sum"(%y)
      return %z, %y
    }"""
    drawing = run_tenon("opt", "-", "--dot", input=text).stdout
    labels = dict(re.findall(r'^  (\w+) \[.*label="((?:\\.|[^"\\])*)"\];$', drawing, re.M))
    names = {shape: label.partition("\\n")[0] for shape, label in labels.items()}
    arrows = [(names[a], names[b]) for a, b in re.findall(r"^  (\w+) -> (\w+)", drawing, re.M)]
    x = r"a\"]; b -> \\N &amp;lt;"
    assert arrows == [
        (x, "base.mul"),
        (x, "base.mul"),
        ("base.mul", "base.sum"),
        ("base.sum", "output 0"),
        ("base.mul", "output 1"),
    ]


@pytest.mark.parametrize("name", ["unsliced", "own.unsliced"])
def test_a_pure_python_op_stays_outside_groups(name):
    op = tenon.register_op(lambda x: x + 1, schema=f"{name}(f64[...] x) -> f64[...]", pure=True)
    assert "unsliced" in check(lambda x: op(x * x) * x, LONG)


def test_a_library_s_function_stays_outside_groups_and_so_on_one_thread(tmp_path):
    (tmp_path / "tenon.yaml").write_text("""externs:
      - op: "unsliced.cbrt(f64[...] x) -> f64[...]"
        library: libm.so.6
        prototype: "double cbrt(double)"
        call: "cbrt(x)"
    """)
    tenon.load_config(tmp_path / "tenon.yaml")
    assert check(lambda x: tenon.ops.unsliced.cbrt(x * x) * x, LONG) == ["mul", "cbrt", "mul"]


def test_steps_that_are_alike_follow_their_own_shapes():
    with tenon.Program() as program:
        x, y = (program.input(name, (None, None), "float64") for name in "xy")
        program.output(x * x * x, y * y * y)
    run = program.compile(passes="")
    a, b = rng.random((2, 3)), rng.random((3, 2))
    for x, y in [(a, a + 1), (a, b), (b, b + 1), (a, b.T), (a, b.T), (b.T, b.T + 1)]:
        for actual, given in zip(run(x, y), (x, y), strict=True):
            np.testing.assert_array_equal(actual, given * given * given)
