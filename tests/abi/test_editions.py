"""Schemas are ABI too: ops only grow, and a kernel gets no call that it was not written for."""

import re
import subprocess
import sys

import numpy as np
import pytest
from abi_guard import HERE, INCLUDE, SCHEMA_BASELINES, read_schemas

import tenon

FIRST = "my.scale(T[...] x, float factor = 2) -> T[...] where T in (f64)"
GROWN = "my.scale(T[...] x, float factor = 2; float offset = 0) -> T[...] where T in (f64; f32)"
UNMARKED = GROWN.replace(";", ",")
RIVALS = -1  # What the kernel of rival.c gives.


def first_edition(schema):
    return re.sub(r";[^)]*", "", schema)


@pytest.mark.parametrize("baseline", SCHEMA_BASELINES, ids=lambda path: path.stem)
def test_bundled_ops_keep_the_baseline(baseline):
    for frozen in baseline.read_text().splitlines():
        op = tenon.schema(frozen.partition("(")[0])
        tenon._core.check_edition(op.name, frozen)
        assert first_edition(op.text) == first_edition(frozen), "put what is new after a ';'"


def test_every_bundled_op_is_in_the_latest_baseline(tenon_program):
    frozen = SCHEMA_BASELINES[-1].read_text().splitlines()
    assert read_schemas(tenon_program) == frozen, "run ./dev abi"


@pytest.fixture(scope="module")
def plugins(tmp_path_factory):
    """A folder of libgrower.so and libsilent.so, built against ABI 1.0, and libstating.so."""
    folder = tmp_path_factory.mktemp("editions")
    (folder / "tenon").mkdir()
    for header in ("plugin.h", "rewrite.h"):
        (folder / "tenon" / header).symlink_to(HERE / "frozen_1_0.h")
    for name, source, *flags in [
        ("grower", "grower.c", f"-I{folder}"),
        ("silent", "rival.c", f"-I{folder}"),
        ("stating", "rival.c", f"-I{INCLUDE}", "-DSTATES"),
    ]:
        command = ["cc", "-shared", "-fPIC", *flags, HERE / source, "-o", f"lib{name}.so"]
        subprocess.run(command, cwd=folder, check=True)
    return folder


@pytest.fixture
def with_op(run_tenon, plugins, tmp_path):
    """Runs `tenon` where my.scale has a schema, and a rival that may state one."""
    np.save(tmp_path / "f64.npy", [3.0])
    np.save(tmp_path / "f32.npy", np.float32([3]))

    def run(schema, *arguments, rival="silent", stated="", status=0):
        names = filter(None, ["grower", rival])
        loads = [word for name in names for word in ("--plugin", plugins / f"lib{name}.so")]
        result = run_tenon(
            *arguments, *loads, env={"SCHEMA": schema, "STATED": stated}, status=status
        )
        return result.stderr if status else float(result.stdout.strip("[]\n"))

    return run


@pytest.mark.parametrize(
    ("schema", "rival", "stated"),
    [(GROWN, "silent", ""), (GROWN, "stating", FIRST), (UNMARKED, "stating", FIRST)],
)
def test_a_kernel_gets_only_the_calls_of_its_edition(with_op, schema, rival, stated):
    def call(*arguments, **options):
        return with_op(
            schema, "call", "my.scale", *arguments, rival=rival, stated=stated, **options
        )

    assert call("f64.npy", "factor=5") == RIVALS
    assert call("f64.npy", "offset=0") == RIVALS
    assert call("f64.npy", "offset=1") == 7
    assert call("f32.npy") == 6
    forced = call("f64.npy", "offset=1", "--kernel", "rival", status=1)
    assert "'rival' was not written for this 'offset'" in forced


def test_a_kernel_that_states_the_later_edition_gets_its_calls(with_op):
    call = ["call", "my.scale", "f64.npy", "offset=1"]
    assert with_op(GROWN, *call, rival="stating", stated=GROWN) == RIVALS


@pytest.mark.parametrize(
    ("stated", "reason"),
    [
        (FIRST.replace("factor", "power"), "'power' is gone, moved or changed"),
        (FIRST.replace("float", "int"), "'factor' is gone"),
        (FIRST.replace("= 2", "= 3"), "'factor' is gone"),
        (FIRST.replace("T[...] x", "T[..., n] x"), "'x' is gone"),
        (FIRST.replace("-> T[...]", "-> f32[...]"), "'out' is gone"),
        (FIRST.replace("-> T[...]", "-> ()"), "the result 'out' is new"),
        (FIRST.replace("(f64)", "(f64, i8)"), "T has lost a dtype"),
        (FIRST.partition(" where")[0], "T has lost a dtype"),
        (FIRST.replace("scale", "other"), "the names differ"),
        (GROWN.replace("= 0", "= 0, int later = 1"), "'later' is gone"),
        ("my.scale(", "bad schema"),
    ],
)
def test_a_kernel_for_another_schema_is_refused(with_op, stated, reason):
    message = with_op(GROWN, "list", rival="stating", stated=stated, status=1)
    assert f"it was written for {stated}, but the op is {GROWN}: {reason}" in message


@pytest.mark.parametrize("later", ["float offset", "T[...]? offset"])
def test_only_an_attribute_that_may_be_left_out_comes_later(with_op, later):
    schema = GROWN.replace("float offset = 0", later)
    assert "'offset' is after the ';'" in with_op(schema, "list", status=1)
    unmarked = schema.replace(";", ",")
    assert "'offset' is new" in with_op(unmarked, "list", rival="stating", stated=FIRST, status=1)


@pytest.mark.parametrize("size", ["1", "?"])
@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ("factor = 5.0", RIVALS),
        ("factor = 5.0, offset = 1.0", 16),
        ("factor = 1.0", 3),  # The rival's pass has done it.
        ("factor = 1.0, offset = 1.0", 4),
    ],
)
def test_programs_keep_it_from_kernels_and_passes(with_op, tmp_path, size, attributes, expected):
    body = f'%y = "my.scale"(%x) {{{attributes}}}\n return %y'
    (tmp_path / "p.mlir").write_text(f"func.func @main(%x: tensor<{size}xf64>) {{ {body} }}")
    assert with_op(GROWN, "run", "p.mlir", "f64.npy") == expected


def test_lowered_text_opens_once_the_op_has_a_further_attribute(with_op, tmp_path):
    notes = 'tenon.op = "my.scale", tenon.kernel = "rival", tenon.operands = array<i32: 1>'
    body = f'%y = "kernel.call"(%x) {{{notes}, factor = 5.0}}\n return %y'
    (tmp_path / "p.mlir").write_text(f"func.func @main(%x: tensor<1xf64>) {{ {body} }}")
    for schema in (FIRST, GROWN, GROWN.replace("float offset", "Scalar offset")):
        assert with_op(schema, "run", "p.mlir", "f64.npy") == RIVALS


def write_extern(folder, op, call, more=""):
    library = "library: libm.so.6, prototype: 'double fma(double, double, double)'"
    entry = f"{{op: '{op}', dtype: f64, {library}, call: '{call}', {more}}}"
    (folder / "tenon.yaml").write_text(f"externs: [{entry}]")


@pytest.mark.parametrize("schema", [GROWN, UNMARKED])
@pytest.mark.parametrize(
    ("rule", "more", "takes"),
    [
        ("fma(x, 0.0, -1.0)", "", []),
        ("fma(factor, 0.0, -1.0)", "", ["factor"]),
        ("fma(offset, 0.0, -1.0)", "", ["offset"]),
        ("fma(x, 0.0, -1.0)", f"schema: '{FIRST}'", ["factor"]),
    ],
)
def test_an_extern_gets_what_its_rule_names(
    run_tenon, plugins, tmp_path, schema, rule, more, takes
):
    write_extern(tmp_path, "my.scale", rule, more)
    config = tmp_path / "tenon.yaml"
    config.write_text(f"plugins: [{plugins / 'libgrower.so'}]\n{config.read_text()}")

    def is_chosen(*given):
        call = ["call", "my.scale", 3, *given, "--config", config]
        return float(run_tenon(*call, env={"SCHEMA": schema}).stdout) == RIVALS

    assert is_chosen()
    assert [name for name in ("factor", "offset") if is_chosen(f"{name}=5")] == takes


def test_an_extern_does_not_ignore_a_later_attribute_of_its_own_op(run_tenon, tmp_path):
    write_extern(tmp_path, GROWN, "fma(x, factor, 0.0)")
    call = ["call", "--config", "tenon.yaml", "my.scale", 3]
    assert run_tenon(*call).stdout == "6.0\n"
    assert "not written for this 'offset'" in run_tenon(*call, "offset=1", status=1).stderr


REDEFINING = """
import pickle, sys, tenon

def define(schema):
    return tenon.register_op(lambda x, factor, offset=0: x * factor + offset, schema=schema)

stored = pickle.dumps(tenon.jit(define(sys.argv[1])).trace(tenon.eye(1, dtype="f64")))
if sys.argv[4] == "before":
    tenon.load_plugin(sys.argv[3])
scale = define(sys.argv[2])
tenon.load_plugin(sys.argv[3])
print(scale(3.0), scale(3.0, offset=1.0), pickle.loads(stored).compile()([[3.0]])[0, 0])
"""


def redefine(plugins, schema, loading):
    command = [sys.executable, "-c", REDEFINING, FIRST, schema, plugins / "libsilent.so", loading]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    return result.stdout or result.stderr


def test_a_redefined_op_keeps_its_first_edition_and_its_pickles(plugins):
    assert redefine(plugins, UNMARKED, "before") == "6.0 7.0 6.0\n"
    assert redefine(plugins, UNMARKED, "after") == "-1.0 7.0 -1.0\n"


def test_a_silent_kernel_is_refused_once_the_op_is_another(plugins):
    swapped = "my.scale(T[...] x, float offset = 0, float factor = 2) -> T[...] where T in (f64)"
    assert "it must state its schema" in redefine(plugins, swapped, "after")
