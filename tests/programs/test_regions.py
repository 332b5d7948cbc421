"""Programs with regions, as text: reading, printing, drawing, passes, tracing and refusals."""

import json
import re

import numpy as np
import pytest

tenon = pytest.importorskip("tenon")

rng = np.random.default_rng(0)


@pytest.fixture(scope="module")
def loops(root):
    return (root / "tests/fuzz/seeds/program/loops.mlir").read_text()


def by_hand(x, limit):
    sums = np.cumsum(x[:, ::-1], axis=1)[:, ::-1]
    steps = np.maximum(np.ceil(2 * limit - sums[:, 0]), 0)
    return steps, np.where(steps[:, None] > 0, -sums, sums).sum(0)


@pytest.mark.parametrize("rows", [0, 1, 7, 20_011])
@pytest.mark.parametrize("passes", ["", None])
def test_nested_regions_run_before_and_after_lowering(loops, rows, passes):
    x, limit = rng.integers(6, size=(rows, 4)).astype(float), np.array(6.0)
    run = tenon.Program.parse(loops).compile(passes=passes)
    for each in run, tenon.Program.parse(str(run)).compile():
        for actual, expected in zip(each(x, limit), by_hand(x, limit), strict=True):
            np.testing.assert_array_equal(actual, expected, strict=True)


def test_printing_is_a_fixed_point(loops):
    printed = str(tenon.Program.parse(loops))
    assert str(tenon.Program.parse(printed)) == printed


def test_what_all_items_share_leaves_the_map(loops):
    text = str(tenon.Program.parse(loops).compile())
    assert re.search(
        r'^  %\d+ = "kernel.call"\(%limit, %limit\) \{tenon.op = "base.add"', text, re.M
    )


@pytest.mark.parametrize("length", [0, None])
@pytest.mark.parametrize(
    "over",
    [lambda f, xs: tenon.vmap(f)(xs), lambda f, xs: tenon.scan(lambda c, x: (c, f(x)), (), xs)[1]],
)
def test_nothing_that_may_fail_leaves_a_body_that_never_runs(over, length):
    @tenon.register_op(schema="(f64[] x) -> f64[]", pure=True)
    def refuses(x):
        raise KeyError

    with tenon.Program() as program:
        xs, k = program.input("xs", (length,), "float64"), program.input("k", (), "float64")
        program.output(over(lambda x: x + refuses(k), xs))
    assert program.compile()(np.zeros(0), 1.0).shape == (0,)


def outer(x):
    return x[:, None] * x


def total(x):
    return tenon.scan(lambda c, x: (c + tenon.sum(x), outer(x)), 0.0, x)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: total(x)[0],
        lambda x: tenon.sum(tenon.vmap(lambda x: (outer(x), tenon.sum(x)))(x)[1]),
        lambda x: tenon.cond(x[0, 0] >= 0, total, lambda x: total(-x), x)[0],
        lambda x: tenon.vmap(total)(x[None])[0][0],
    ],
)
def test_a_result_that_nothing_uses_is_not_made(function):
    x = rng.random((2000, 30))
    np.testing.assert_allclose(tenon.jit(function, memory_cap=2 << 20, threads=2)(x), x.sum())


def test_a_map_keeps_the_reduction_of_the_result_that_is_used(loops):
    x, limit = rng.integers(6, size=(7, 4)).astype(float), np.array(6.0)
    for name, expected in zip(["%counts", "%total"], by_hand(x, limit), strict=True):
        program = tenon.Program.parse(loops.replace("return %counts, %total", f"return {name}"))
        np.testing.assert_array_equal(program.compile()(x, limit), expected, strict=True)


def test_an_unused_result_is_still_checked():
    last = tenon.jit(lambda a: tenon.scan(lambda c, a: (c + 1, tenon.cholesky(a)), 0, a)[0])
    with pytest.raises(tenon.LinAlgError, match="in step 1"):
        last(np.array([[[1.0]], [[-1.0]]]))


@pytest.mark.parametrize("axis", [0, 1])
def test_a_sum_of_a_map_along_any_axis_holds_no_batch(axis):
    x = rng.random((5000, 30))
    summed = tenon.jit(
        lambda x: tenon.sum(tenon.vmap(outer, axis)(x), 0), memory_cap=8 << 20, threads=2
    )
    np.testing.assert_allclose(summed(np.moveaxis(x, 0, axis)), x.T @ x)


def test_a_drawing_frames_each_region_and_gives_each_shape_its_own_name(loops):
    drawing = tenon.Program.parse(loops).dot()
    assert len(re.findall("subgraph cluster", drawing)) == 7
    shapes = re.findall(r"^  (\w+) \[", drawing, re.M)
    ends = {end for arrow in re.findall(r"^  (\w+) -> (\w+)", drawing, re.M) for end in arrow}
    assert len(shapes) == len(set(shapes))
    assert ends <= set(shapes)


def scan(body, carry="f64", attributes="carries = 1, scanned = 1"):
    return f"""func.func @main(%first: tensor<{carry}>, %xs: tensor<?xf64>) {{
      %r = "flow.scan"(%first, %xs) ({{
      ^bb0(%c: tensor<{carry}>, %x: tensor<f64>):
        {body}
        "tenon.yield"(%y)
      }}) {{{attributes}}}
      return %r
    }}"""


ADD = '%y = "base.add"(%c, %x)'


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        (scan('%y = "base.add"(%c, %first)'), ValueError, "4:.*%first is outside this region"),
        (scan('%y = "base.cast"(%c) {dtype = f32}'), TypeError, r"2:.*carry 0 is f64\[\].*f32\[\]"),
        (scan('%y = "base.stack"(%c, %x)'), ValueError, r"carry 0 is f64\[\], .* f64\[2\]"),
        (scan('%y = "base.matmul"(%c, %x)'), ValueError, r"^<text>:4:\d+: base.matmul: cannot"),
        (scan(ADD, attributes="carries = 3, scanned = 1"), ValueError, "'carries' is 3"),
        (scan(ADD, attributes="carries = 1, scanned = 0"), ValueError, "needs something to scan"),
        (scan(ADD, attributes="").replace("flow.scan", "base.add"), ValueError, "1 regions, but"),
    ],
)
def test_a_mistake_is_named_with_its_line(text, error, message):
    with pytest.raises(error, match=message):
        tenon.Program.parse(text)


def test_a_failure_in_a_loop_names_its_op_line_and_step():
    body = """%m = "base.reshape"(%x) {shape = [1, 1]}
        %l = "la.cholesky"(%m)
        %y = "base.sum"(%l)"""
    run = tenon.Program.parse(scan(body)).compile()
    with pytest.raises(tenon.LinAlgError, match=r"^<text>:5:\d+: la.cholesky: .*in step 2 of"):
        run(np.array(0.0), np.array([1.0, 1, -1, 1]))


def test_a_size_that_only_the_run_knows_is_checked_in_a_carry():
    text = scan('%y = "base.concat"(%c, %c)', carry="?xf64")
    with pytest.raises(ValueError, match=r"carry 0 is f64\[2\], but 'body' makes it f64\[4\]"):
        tenon.Program.parse(text).compile()(np.ones(2), np.ones(3))


def test_only_an_op_that_says_so_combines_items(loops):
    with pytest.raises(ValueError, match="base.mean cannot combine items"):
        tenon.Program.parse(loops.replace('"base.sum"]', '"base.mean"]'))


def test_a_trace_shows_the_first_steps_of_a_loop(tmp_path):
    run = tenon.Program.parse(scan(ADD)).compile()
    with tenon.trace(tmp_path / "trace.json"):
        assert run(np.array(0.0), np.ones(10_000)) == 10_000
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    seen = [(each["name"], each["args"]["line"]) for each in events if each["ph"] == "X"]
    assert seen == [("base.add", 4)] * 8 + [("flow.scan", 2)]


def test_a_named_kernel_is_used_inside_a_map(tmp_path):
    text = """func.func @main(%a: tensor<9x2x2xf64>) {
      %l = "flow.map"(%a) ({
      ^bb0(%m: tensor<2x2xf64>):
        %f = "la.cholesky"(%m)
        "tenon.yield"(%f)
      }) {axes = [0]}
      return %l
    }"""
    with tenon.trace(tmp_path / "trace.json"):
        tenon.Program.parse(text).compile(kernel="lapack")(np.tile(np.eye(2), (9, 1, 1)))
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert [each["args"]["kernel"] for each in events if each["ph"] == "X"] == ["lapack", "flow"]


@pytest.mark.parametrize(("axis", "maps"), [(1, 1), (-1, 1), (0, 0)])
def test_a_third_party_s_op_joins_a_map_by_its_axes(build, axis, maps):
    tenon.load_plugin(build / "examples" / "libcumsum.so")
    x = rng.random((9001, 5))
    run = tenon.jit(lambda x: tenon.ops.my.cumsum(x * x, axis) + 1).trace(x).compile()
    np.testing.assert_allclose(run(x), np.cumsum(x * x, axis) + 1)
    assert str(run).count("flow.map") == str(run).count('= "my.cumsum"(') == maps
