"""Each limit in docs/limits.md: input at it works, and input past it is refused, cheaply.

Every process here has a cap on its memory and its CPU time, far below what the input asks for.
"""

import re
import resource
import subprocess
import sys

import numpy as np
import pytest

MIB = 2**20


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (700 * MIB, 700 * MIB))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


@pytest.fixture
def capped(run_tenon, tmp_path):
    """Runs `tenon` under the caps, with `text` in the file "input", and gives what it printed."""

    def run(text, *arguments, status=0, env=None):
        (tmp_path / "input").write_bytes(text if isinstance(text, bytes) else text.encode())
        env = {"TENON_NUM_THREADS": "1"} | (env or {})
        result = run_tenon(*arguments, status=status, env=env, preexec_fn=cap)
        return result.stdout + result.stderr

    return run


def program(*lines, inputs=""):
    """A program that returns %r."""
    return "\n".join([f"func.func @main({inputs}) {{", *lines, "return %r", "}"])


def splat(name, shape):
    return f'%{name} = "base.constant"() {{value = dense<1.0> : tensor<{shape}xf32>}}'


def extern(op="m.f(f64[...] x) -> f64[...]", prototype="double erf(double)", call="erf(x)"):
    fields = f'op: "{op}", library: libm.so.6, prototype: "{prototype}", call: "{call}"'
    return f"externs: [{{{fields}}}]\n"


def listed(pattern, count):
    return ", ".join(pattern.format(i) for i in range(count))


def padded(text, size):
    return text + "#" * (size - len(text))


def npy(shape, size=128):
    header = f"{{'descr': '<f8', 'fortran_order': False, 'shape': ({shape},)}}".ljust(size)
    return b"\x93NUMPY\x02\x00" + size.to_bytes(4, "little") + header.encode() + bytes(8)


def nested_branches(depth):
    start = '%r = "flow.cond"(%p, %p) ({ ^bb0(%p: tensor<i1>): '
    end = ' "tenon.yield"(%p) }, { ^bb0(%p: tensor<i1>): "tenon.yield"(%p) })'
    return start * depth + end * depth


OPT = ("opt", "--lower", "input")
LIST = ("list", "--config", "input")
CALL = ("call", "base.sum", "input")
SCALAR = "%x: tensor<f32>"

# The input of a given size, the command that reads it, the largest size, and the refusal.
LIMITS = {
    "rank of a type": (
        lambda n: program(inputs=f"%r: tensor<{'1x' * n}f32>"),
        (OPT, 32, r"input:1:\d+: a tensor has at most 32 dimensions"),
    ),
    "rank of a result": (
        lambda n: program(f'%r = "base.full"() {{shape = [{listed("1", n)}], value = 0}}'),
        (OPT, 32, r"input:2:6: base.full: .*rank \d+, and the limit is 32"),
    ),
    "nesting of regions": (
        lambda n: program(nested_branches(n), inputs="%p: tensor<i1>"),
        (OPT, 16, r"input:\d+:\d+: regions are nested more than 16 deep"),
    ),
    "rank of a pattern": (
        lambda n: extern(f"m.f(f64[{listed('1', n)}] x) -> f64[]", "double erf(const double *)"),
        (LIST, 31, "input:1: .*a pattern has more than 31 dimensions"),
    ),
    "rank of a file": (
        lambda n: npy(listed("1", n), 65_524),
        (CALL, 32, "input: it has more than 32 dimensions"),
    ),
    "name of an input": (
        lambda n: program(inputs=f'%r: tensor<f32> {{tenon.name = "{"a" * n}"}}'),
        (OPT, 127, r"input:1:\d+: an input's name must be 1 to 127 bytes"),
    ),
    "name of an op": (
        lambda n: extern("m." + "f" * (n - 2) + "(f64[] x) -> f64[]"),
        (LIST, 127, "input:1: .*is over 127 bytes"),
    ),
    "parameters of an op": (
        lambda n: extern(f"m.f(f64[] x, {listed('int a{}', n - 1)}) -> f64[]"),
        (LIST, 64, "input:1: .*more than 64 parameters"),
    ),
    "parameters of a function": (
        lambda n: extern(
            prototype=f"double erf({listed('double', n)})", call=f"erf({listed('x', n)})"
        ),
        (LIST, 64, "input:1: .*more than 64 parameters"),
    ),
    "nesting of a rule": (
        lambda n: extern(prototype="double erf(int)", call=f"erf({'max(1, ' * n}1{')' * n})"),
        (LIST, 16, "input:1: .*call rule: .*nests more than 16 deep"),
    ),
}


@pytest.mark.parametrize("limit", LIMITS)
def test_input_at_a_limit_works_and_past_it_is_refused(capped, limit):
    make, (command, most, refusal) = LIMITS[limit]
    capped(make(most), *command)
    for size in (most + 1, 20_000):
        assert re.search(refusal, capped(make(size), *command, status=1))


def test_files_have_a_largest_size(capped, tmp_path):
    capped(padded(extern(), 4 * MIB), *LIST)
    assert "limit of 4 MiB" in capped(padded(extern(), 4 * MIB + 1), *LIST, status=1)
    assert "limit of 4 MiB" in capped("", "list", "--config", "/dev/zero", status=1)
    assert capped(npy("1", 65_535), *CALL) == "0.0\n"
    assert "longer than 65535 bytes" in capped(npy("1", 65_536), *CALL, status=1)
    with open(tmp_path / "sparse.mlir", "wb") as file:
        file.truncate(1024 * MIB + 1)
    assert "limit of 1024 MiB" in capped("", "opt", "sparse.mlir", status=1)


def test_threads(capped):
    call = ("call", "base.add", 1, 2)
    assert capped("", *call, "--threads", 1024) == "3\n"
    assert "1 to 1024" in capped("", *call, "--threads", 1025, status=2)
    assert "1 to 1024" in capped("", *call, env={"TENON_NUM_THREADS": "1025"}, status=1)


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60))
HUGE = "1000000x1000000"
FULL = '%r = "base.full"() {shape = [1000000, 1000000], value = 1}'
DEEP = 1_000_000
FUSED = '%r = \\"base.fused\\"() {body = \\"\\"}'

REFUSED = {
    "aliases": (ALIASES, LIST, "its aliases make it larger than the limit of 16 MiB"),
    "nested YAML": ("plugins: " + "[" * DEEP, LIST, "input:1: it nests more than 16 deep"),
    "nested prototype": (extern(prototype="double erf" + "(" * DEEP), LIST, "input:1: "),
    "nested default": (extern("m.f(int[] a = " + "[" * DEEP), LIST, "input:1: "),
    "splat": (program(splat("r", HUGE)), OPT, "constants pass the limit of 1 GiB"),
    "splat past the cap": (program(splat("r", 2**28)), OPT, "input:2:"),
    "overflowing type": (program(inputs=f"%r: tensor<{HUGE}x{HUGE}xi8>"), OPT, "is too large"),
    "nested list": (program('%r = "base.full"() {shape = ' + "[" * DEEP), OPT, "input:2:30: "),
    "nested constant": (
        program('%r = "base.constant"() {value = dense<' + "[" * DEEP + "> : tensor<1xi8>}"),
        OPT,
        "input:2:40: ",
    ),
    "nested location": (program(inputs="%r: tensor<i8> loc" + "(" * DEEP), OPT, "is missing"),
    "nested modules": ("module {" * DEEP, OPT, "input:1:9: "),
    "nested bodies": (
        program(f'%r = "base.fused"() {{body = "func.func @f() {{ {FUSED} }}"}}'),
        OPT,
        "it cannot be inside another",
    ),
    "result count": (
        program('%r:2147483647 = "base.neg"(%x)', inputs=SCALAR),
        OPT,
        "has 1 result, but the text names 2147483647",
    ),
    "list of axes": (
        program(f'%r = "base.sum"(%x) {{axis = [{"0, " * DEEP}0]}}', inputs="%x: tensor<1xf32>"),
        OPT,
        "input:2:6: base.sum: ",
    ),
    "list of attributes": (
        program(f'%r = "base.neg"(%x) {{{"a = 1, " * DEEP}a = 1}}', inputs=SCALAR),
        OPT,
        "there is no parameter 'a'",
    ),
    "running full": (program(FULL), ("run", "input"), "input:2:6: base.full: "),
    "array": (npy(10**12), CALL, "it is cut short"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_small_or_deep_input_that_asks_for_too_much_is_refused(capped, case):
    text, command, refusal = REFUSED[case]
    message = capped(text, *command, status=1)
    assert refusal in message
    assert len(message) < 1500


def steps(first, step, count):
    """`count` ops after %c0, each on the one before, and then their sum as %r."""
    lines = [f"%c{i + 1} = {step.replace('%c', f'%c{i}')}" for i in range(count)]
    return [first, *lines, f'%r = "base.sum"(%c{count})']


# The ops, and how many of them must be left. Under the cap, running out of memory leaves some too.
LEFT_FOR_THE_RUN = {
    "full": ([FULL], 1),
    "eye": (['%r = "base.eye"() {num_rows = 1000000}'], 1),
    "broadcast": ([splat("a", "1000000x1"), splat("b", 1000000), '%r = "base.add"(%a, %b)'], 1),
    "doubling": (steps(splat("c0", 1), '"base.concat"(%c, %c)', 40), 1 + 40 - 22),
    "long chain": (steps(splat("c0", 2**20), '"base.neg"(%c)', 2000), 1 + 2000 - 32),
    "product": (steps(splat("c0", "10000x10000"), '"base.matmul"(%c, %c)', 1), 2),
}


@pytest.mark.parametrize("case", LEFT_FOR_THE_RUN)
def test_compiling_leaves_huge_constant_work_for_the_run(capped, case):
    lines, left = LEFT_FOR_THE_RUN[case]
    assert capped(program(*lines), *OPT, "--passes", "fold,dce").count("tenon.op") == left
    capped(program(*lines), *OPT)


@pytest.mark.parametrize(("count", "shape"), [(2, "100x100"), (7, "?x?"), (12, "?x?")])
def test_parsing_leaves_a_size_unknown_if_it_takes_huge_work(capped, count, shape):
    one = '%c0 = "base.constant"() {value = dense<1> : tensor<1xi8>}'
    *lines, total = steps(one, f'"base.concat"({listed("%c", 10)})', count)
    text = program(*lines, total.replace("%r", "%n"), '%r = "base.eye"(%n)')
    assert f"-> tensor<{shape}xf32> {{" in capped(text, "opt", "--passes", "", "input")


def test_work_that_is_left_for_the_run_gives_the_same_result(capped):
    text = program(*steps(splat("c0", 2**20), '"base.neg"(%c)', 41))
    assert capped(text, "opt", "--passes", "fold,dce", "input").count("base.neg") == 41 - 32
    assert float(capped(text, "run", "input")) == -(2**20)


def test_shapes_stay_static_once_the_budget_for_folding_is_spent(capped):
    lines = steps(splat("c0", 2**20), '"base.neg"(%c)', 100)
    lines += ['%n0 = "base.constant"() {value = dense<2> : tensor<i64>}']
    lines += [f'%n{i + 1} = "base.add"(%n{i}, %n0)' for i in range(30)]
    text = program(*lines, '%e = "base.eye"(%n30)').replace("return %r", "return %r, %e")
    assert "tensor<62x62xf32>" in capped(text, *OPT)


def test_reducing_a_huge_empty_tensor_is_quick(capped, tmp_path):
    np.save(tmp_path / "empty.npy", np.empty((10**6, 10**6, 0)))
    assert capped("", "call", "base.sum", "empty.npy") == "0.0\n"
    for op in ("base.neg", "base.transpose", "base.tril"):
        assert len(capped("", "call", op, "empty.npy")) < 1000


def test_ten_thousand_externs_fit_in_a_config_file(capped):
    entries = (
        extern(f"d{i}.f(f64[...] x) -> f64[...]")[len("externs: [") : -2] for i in range(10**4)
    )
    text = "externs:\n" + "".join(f"  - {entry}\n" for entry in entries)
    assert capped(text, "call", "--config", "input", "d9999.f", 0) == "0.0\n"


@pytest.mark.parametrize(
    ("code", "refusal"),
    [
        ("tenon.Program().input('x', [1] * 10**6, 'float32')", "ValueError: .*at most 32 dim"),
        ("tenon.full([10**6, 10**6], 1.0)", "MemoryError: "),
        ("tenon.sum(x, axis=deep)", "TypeError: "),
        ("tenon.neg(deep)", "(Type|Value)Error: "),
        ("tenon.jit(lambda x, other: x)(x, deep)", "RecursionError: "),
    ],
)
def test_python_raises_past_a_limit(code, refusal):
    pytest.importorskip("tenon")
    start = "import functools, numpy, tenon; x = numpy.ones(1)\n"
    start += "deep = functools.reduce(lambda inner, _: [inner], range(10**5), 0)\n"
    command = [sys.executable, "-c", start + code]
    result = subprocess.run(command, preexec_fn=cap, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert re.match(refusal, result.stderr.splitlines()[-1])
