"""Python ops under a Python host."""

import concurrent.futures
import dataclasses
import gc
import json
import os
import re
import sys
import traceback
import weakref
from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tenon
from tenon import MetaTensor


def same(x: MetaTensor) -> MetaTensor:
    return x


def test_an_op_works_eagerly_in_a_program_and_in_text():
    def infer(x: MetaTensor, k: float) -> MetaTensor:
        return MetaTensor(shape=x.shape, dtype=x.dtype)

    @tenon.register_op(infer_meta=infer)
    def scale(x, k: float = 2.0):
        """Multiplies."""
        return x * k

    assert scale.__doc__ == "Multiplies.\n\npy_op.scale(Tensor x, float k = 2.0) -> (Tensor out)"
    assert tenon.ops.py_op.scale(np.ones(2), k=3).tolist() == [3, 3]
    with tenon.Program() as program:
        program.output(scale(program.input("x", [None], "f32")) + 1)
    assert program.outputs[0].shape == (None,)
    run = tenon.Program.parse(str(program)).compile()
    assert '"py_func.call"' in str(run)
    assert run([1, 2]).tolist() == [3, 5]
    assert tenon.Program.parse(str(run)).compile()([1]).tolist() == [3]


def test_attributes_take_their_types_from_annotations_and_defaults():
    seen = []

    @tenon.register_op(infer_meta=same)
    def typed(
        x: np.ndarray,
        bias: np.ndarray | None,
        count: "int",
        names: list[str],
        weights: Sequence[float] = (1, 2.5),
        *,
        limit: int | None = None,
        label='a "b"\\\né) -> (',
        flags=(True,),
        dtype=np.int8,
        z: complex = 1,
    ):
        seen.append((bias, count, names, weights, limit, label, flags, dtype, z))
        return x

    typed(np.ones(1), None, 2**62 + 1, ["é"], z=2j)
    label = 'a "b"\\\né) -> ('
    assert seen == [(None, 2**62 + 1, ["é"], [1, 2.5], None, label, [True], np.int8, 2j)]
    with pytest.raises(TypeError, match=r"'count' \(position 3\) must be int, but got float"):
        typed(np.ones(1), None, 1.0, [])


def test_decorated_annotations_and_numpy_defaults_are_attributes():
    two = np.float32(2)

    @tenon.register_op(infer_meta=same)
    def tuned(x, k: Annotated[float, "gain"], mode: Literal["a", "b"] | None, j=two):
        return x

    assert "(Tensor x, float k, str? mode, float j = 2.0)" in tuned.schema.text
    with pytest.raises(TypeError, match="default of 'z' must not be a complex"):
        tenon.register_op(lambda x, z=1j: x, name="turned", infer_meta=same)


def test_several_inputs_and_results():
    def infer(a, b, k: int) -> tuple[MetaTensor, MetaTensor]:
        return a, MetaTensor((), "int64")

    @tenon.register_op(
        name="mine.pair", infer_meta=infer, input_names=["a", "b"], output_names=["total", "n"]
    )
    def pair(a, b, k):
        return a + b, k

    assert [result.name for result in tenon.schema("mine.pair").results] == ["total", "n"]
    assert pair(np.ones(1), np.ones(1), 7) == (2, 7)


def test_lists_of_operands_and_of_results():
    def infer(parts) -> list[MetaTensor]:
        return parts[::-1]

    @tenon.register_op(infer_meta=infer)
    def reverse(*parts):
        return parts[::-1]

    for call in (reverse, tenon.jit(reverse)):
        assert [part.tolist() for part in call([np.ones(1), np.zeros(2)])] == [[0, 0], [1]]


def test_a_schema_alone_gives_the_body_real_shapes():
    shapes = []

    @tenon.register_op(schema="(T[..., d] x, T[d]? weight, T[...] shift) -> T[..., d]")
    def affine(x, weight, shift):
        shapes.append((x.shape, None if weight is None else weight.shape, shift.shape))
        return x * (1 if weight is None else weight) + shift[..., None]

    x, weight = np.ones((2, 3, 4)), np.arange(4.0)
    assert_array_equal(affine(x, weight, np.ones(3)), x * weight + 1)
    assert_array_equal(affine(x[0, 0], None, 2.0), [3] * 4)
    assert shapes == [((2, 3, 4), (4,), (2, 3)), ((4,), None, ())]


def test_sizes_that_only_the_body_knows():
    unique = tenon.register_op(
        lambda x: np.unique(x[:]), name="unique", infer_meta=lambda x: MetaTensor((None,), x.dtype)
    )
    positive = tenon.register_op(lambda x: x[x > 0], schema="positive(T[n] x) -> T[k <= n]")
    both = tenon.jit(lambda x: positive(unique(x)) * 2)
    assert unique([3, 1, 3]).tolist() == [1, 3]
    assert both(np.array([2, -1, 2, 5])).tolist() == [4, 10]
    assert both(np.array([0, 0, 0, 0])).tolist() == []


def test_an_operand_in_place():
    @tenon.register_op(infer_meta=same, inplace_map={"x": "out"})
    def bump(x, flip=False):
        x += 1
        return x[::-1] if flip else None

    x = np.arange(6.0)
    assert bump(x) is x
    bump(x[::2], True)
    assert x.tolist() == [6, 2, 4, 4, 2, 6]

    with tenon.Program() as program:
        value = program.input("x", x.shape, x.dtype)
        program.output(value, bump(value))
    before, after = program.compile()(x)
    assert_array_equal(before, x)
    assert_array_equal(after, x + 1)
    x.flags.writeable = False
    assert_array_equal(bump(x), x + 1)


def test_a_broadcast_operand_is_not_passed_off_as_updated():
    bump = tenon.register_op(
        lambda x: x + np.arange(1, 3), name="bump", schema="(T[n]! x) -> T[n] x"
    )
    x = np.lib.stride_tricks.as_strided(np.zeros(1), (2,), (0,))
    assert bump(x).tolist() == [1, 2]
    assert x.tolist() == [0, 0]
    for x in np.zeros(4)[::-2], np.frombuffer(bytearray(17), offset=1):
        assert bump(x) is x
        assert x.tolist() == [1, 2]


def test_other_operands_cannot_be_written_but_can_be_kept():
    kept = []

    @tenon.register_op(infer_meta=same)
    def hoard(x):
        kept.append(x)
        with pytest.raises(ValueError, match="read-only"):
            x[0] = 0
        with pytest.raises(ValueError, match="WRITEABLE"):
            x.flags.writeable = True
        return x

    run = tenon.jit(lambda x: hoard(x + 1) * 2 + 1)
    for start in range(3):
        run(np.full(4, start))
    assert [int(x[0]) for x in kept] == [1, 2, 3]
    x = np.ones(3)
    assert not np.shares_memory(hoard(x), x)
    assert np.shares_memory(kept[-1], x)


@pytest.mark.parametrize(
    ("body", "kind", "message"),
    [
        (lambda x: (x[:1], x), ValueError, "result 'a' must be f32[2], but is f32[1]"),
        (lambda x: (x, x.astype(float)), TypeError, "result 'b' must be f32[2], but is f64[2]"),
        (lambda x: (x, "text"), TypeError, "result 'b' must be f32[2], but is str"),
        (lambda x: None, TypeError, "result 'a' must be f32[2], but is NoneType"),
        (lambda x: (x, x, x), ValueError, "must return 2 results, but returned 3"),
        (lambda x: x, TypeError, "must return 2 results, but returned ndarray"),
        (lambda x: sys.exit(3), RuntimeError, "called sys.exit(3)"),
    ],
)
def test_results_are_checked(body, kind, message):
    op = tenon.register_op(body, schema="faulty(T[n] x) -> (T[n] a, T[n] b)")
    with pytest.raises(kind, match=re.escape(message)):
        op(np.ones(2, np.float32))


def test_an_exception_keeps_its_type_and_traceback():
    class Mine(Exception):
        pass

    def fail(x):
        raise Mine("é\0" * 5000)

    inner = tenon.register_op(fail, infer_meta=same)
    outer = tenon.register_op(lambda x: -inner(x), name="outer", infer_meta=same)
    picky = tenon.register_op(lambda x: x, name="picky", infer_meta=fail)
    for call in (inner, outer, picky, tenon.jit(outer), tenon.jit(picky)):
        with pytest.raises(Mine) as caught:
            call(np.ones(2))
        assert traceback.extract_tb(caught.value.__traceback__)[-1].name == "fail"


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({}, TypeError, "needs infer_meta= or schema="),
        ({"schema": "(T[n] x) ->"}, tenon.PluginError, "bad schema"),
        ({"schema": "(T[n] a, T[n] b, int c) -> T[n]"}, TypeError, "must take (a, b, c)"),
        ({"schema": "base.add(T[n] x, int k) -> T[n]"}, tenon.PluginError, "base.add"),
        ({"infer_meta": same, "input_names": ["y"]}, ValueError, "'y' is not among"),
        ({"infer_meta": same, "input_names": ["x"]}, TypeError, "annotate the attribute 'k'"),
        ({"infer_meta": same, "grad": lambda dy: dy}, TypeError, "takes 'dy', but may take"),
        ({"infer_meta": same, "grad": "py_op.absent"}, tenon.PluginError, "py_op.absent"),
    ],
)
def test_a_bad_definition_leaves_no_op(options, kind, message):
    def never(x, k):
        return x

    with pytest.raises(kind, match=re.escape(message)):
        tenon.register_op(never, **options)
    assert not [name for name in tenon.ops if "never" in name]


def test_redefining_an_op_leaves_compiled_programs_as_they_were():
    op = tenon.register_op(lambda x: x + 1, name="version", infer_meta=same)
    run = tenon.jit(op).trace(np.zeros(1)).compile()
    tenon.register_op(lambda x, step=2: x + step, name="version", infer_meta=same)
    assert (run([0]), op([0.0]), op([0.0], step=3)) == (1, 2, 3)


@pytest.mark.parametrize("options", [{"infer_meta": same}, {"schema": "(T[...] x) -> T[...]"}])
def test_a_function_becomes_the_gradient_op(options):
    op = tenon.register_op(
        lambda x: np.e**x, name="grow", grad=lambda out, grad_out: out * grad_out, **options
    )
    gradient = tenon.ops[op.schema.grad]
    assert [result.name for result in gradient.schema.results] == ["grad_x"]
    x = np.array([0.0, 1.0])
    assert_allclose(gradient(x=x, out=op(x), grad_out=np.full(2, 2.0)), 2 * np.exp(x))


def test_an_op_calls_tenon_from_many_threads(spd):
    factor = tenon.register_op(lambda x: tenon.cholesky(a=x), name="factor", infer_meta=same)
    run = tenon.jit(lambda a: factor(a * 4) / 2)
    a = spd(2000, 3, 3)
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        for result in pool.map(run, [a] * 32):
            assert_allclose(result, np.linalg.cholesky(a), atol=1e-12)


def test_a_frozen_exception_reaches_the_caller():
    @dataclasses.dataclass(frozen=True)
    class FrozenError(Exception):
        code: int

    @tenon.register_op(infer_meta=same)
    def fails(x):
        raise FrozenError(3)

    with pytest.raises(FrozenError):
        fails(np.ones(1))


def test_an_unreadable_result_or_type_is_named():
    masks = tenon.register_op(lambda x: np.ma.array(x, mask=True), name="masks", infer_meta=same)
    with pytest.raises(TypeError, match=r"py_op\.masks: result 'out' must not be a masked array"):
        masks(np.ones(1))
    sized = tenon.register_op(lambda x: x, name="sized", infer_meta=lambda x: MetaTensor(1, "f64"))
    with pytest.raises(TypeError, match=r"infer_meta of py_op\.sized, for result 0: a shape is"):
        sized(np.ones(1))


def test_an_operand_that_fails_to_convert_keeps_its_traceback():
    class Broken:
        def __array__(self, *args, **keywords):
            raise ValueError("not yet")

    with pytest.raises(ValueError, match=r"\(position 1\): not yet") as caught:
        tenon.neg(Broken())
    assert caught.traceback[-1].name == "__array__"


def test_endless_recursion_is_an_error():
    x = np.ones(1)
    eager = tenon.register_op(lambda x: eager(-x), name="eager", infer_meta=same)
    inferring = tenon.register_op(same, name="inferring", infer_meta=lambda _: inferring(x))
    planned = tenon.jit(tenon.register_op(lambda x: planned(-x), name="planned", infer_meta=same))
    for call in (eager, inferring, planned):
        with pytest.raises(RecursionError, match="nested more than 64 deep"):
            call(x)


def test_a_lambda_needs_a_name():
    with pytest.raises(TypeError, match="a lambda needs name="):
        tenon.register_op(lambda x: x, infer_meta=same)


def test_a_wrong_infermeta_result_is_refused():
    op = tenon.register_op(same, name="shapeless", infer_meta=lambda x: MetaTensor(2, x.dtype))
    with pytest.raises(TypeError, match="a shape is a sequence of sizes, but got int"):
        op(np.ones(2))


def test_a_body_is_eager_even_while_a_program_is_open():
    op = tenon.register_op(lambda x: tenon.neg(x=x), name="negate", infer_meta=same)
    run = tenon.jit(op).trace(np.ones(1)).compile()
    with tenon.Program():
        assert run([2]) == -2
        assert isinstance(tenon.eye(1), tenon.Value)


def test_a_trace_shows_the_wait_for_the_gil(tmp_path):
    op = tenon.register_op(lambda x: x, name="waiter", infer_meta=same)
    with tenon.trace(tmp_path / "trace.json"):
        op(np.ones(100_000))
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert events[-1]["args"]["waited_for"] == "GIL"


def test_a_config_in_the_environment_imports_into_this_interpreter(run_python, tmp_path):
    (tmp_path / "tenon.yaml").write_text("plugins: [{name: pyop, options: {modules: [mine.py]}}]")
    (tmp_path / "mine.py").write_text(
        "import tenon\n"
        "print('imported')\n"
        "tenon.register_op(lambda x: x + 1, schema='next(T[...] x) -> T[...]')\n"
    )
    script = """
        import tenon, mine
        tenon.load_config("tenon.yaml")
        print(tenon.ops.py_op.next(1))
    """
    assert run_python(script, env=os.environ | {"TENON_CONFIG": "tenon.yaml"}) == "imported\n2\n"


def test_a_module_is_imported_again_after_its_config_failed(tmp_path):
    plugins = "plugins:\n  - {name: pyop, options: {modules: [retried.py]}}\n"
    (tmp_path / "bad.yaml").write_text(plugins + "  - ./libabsent.so\n")
    (tmp_path / "good.yaml").write_text(plugins)
    (tmp_path / "retried.py").write_text(
        "import tenon\ntenon.register_op(lambda x: -x, schema='retried(T[...] x) -> T[...]')"
    )
    with pytest.raises(tenon.PluginError, match="libabsent"):
        tenon.load_config(tmp_path / "bad.yaml")
    assert "py_op.retried" not in tenon.ops
    tenon.load_config(tmp_path / "good.yaml")
    assert tenon.ops.py_op.retried(1) == -1


@pytest.mark.parametrize(("pure", "runs"), [(False, 3), (True, 1)])
def test_passes_merge_and_drop_only_pure_ops(pure, runs):
    calls = []

    @tenon.register_op(schema="(f64[...] x) -> f64[...]", pure=pure)
    def counted(x):
        calls.append(x)
        return x + 1

    @tenon.jit
    def program(x):
        counted(-x)
        return counted(x) + counted(x)

    assert program(np.ones(2)).tolist() == [4, 4]
    assert len(calls) == runs


def test_a_redefined_function_is_freed_once_no_plan_uses_it():
    def define(k):
        table = np.full(1, float(k))
        tenon.register_op(
            lambda x: x * table,
            name="freed",
            infer_meta=lambda x: tenon.MetaTensor(table.shape, x.dtype),
            grad=lambda grad_out: grad_out * table,
        )
        return weakref.ref(table)

    def alive():
        gc.collect()
        return [k for k, table in enumerate(tables) if table() is not None]

    x, tables = np.ones(1), [define(0)]
    jitted = tenon.jit(lambda x: tenon.ops.py_op.freed(x + 0))
    run = tenon.Program.parse(str(jitted.trace(x))).compile()
    for k in range(1, 50):
        tables.append(define(k))
        assert tenon.ops.py_op.freed(x) == jitted(x) == k
    assert (alive(), run(x)) == ([0, 49], 0)
    del run
    assert alive() == [49]


@pytest.mark.parametrize("schema", ["(T[n] x) -> T[n]", "(T[m] x) -> T[m]"])
def test_an_op_may_be_redefined_while_a_call_of_it_begins(schema):
    class Late:
        def __array__(self, dtype=None, copy=None):
            tenon.register_op(lambda x: x * 3, name="late", schema=schema)
            return np.ones(1)

    late = tenon.register_op(lambda x: x * 2, name="late", schema="(T[n] x) -> T[n]")
    if "[n]" in schema:
        assert late(Late()) == 3
    else:
        with pytest.raises(TypeError, match="redefined with another schema"):
            late(Late())
