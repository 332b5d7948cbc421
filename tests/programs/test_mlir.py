"""mlir-opt reads what Tenon prints, and Tenon reads the same program from what that prints."""

import shutil
import subprocess

import numpy as np
import pytest

MLIR_OPT = shutil.which("mlir-opt-16")
pytestmark = pytest.mark.skipif(not MLIR_OPT, reason="mlir-opt-16 is not installed")

FORMS = [[], ["--mlir-print-op-generic"], ["--mlir-print-debuginfo"]]
SIZES = {"i8": 1, "i16": 2, "i32": 4, "i64": 8, "ui8": 1, "ui16": 2, "ui32": 4, "ui64": 8}
SIZES |= {"f16": 2, "bf16": 2, "f32": 4, "f64": 8, "complex<f32>": 8, "complex<f64>": 16}


@pytest.fixture
def opt(run_tenon, build):
    plugin = build / "tests" / "c" / "libtext_ops.so"

    def run(text, *options):
        return run_tenon("opt", "-", "--plugin", plugin, "--passes=", *options, input=text).stdout

    return run


def mlir_opt(text, *options):
    command = [MLIR_OPT, "--allow-unregistered-dialect", *options]
    result = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout


def function(lines, inputs=""):
    return "\n".join([f"func.func @main({inputs}) {{", *lines, "return", "}"])


def assert_survives(opt, text, *options):
    """Our printing loses no bits by MLIR's account, and neither does our reading of MLIR's."""
    printed = opt(text, *options)
    for form in FORMS:
        assert opt(mlir_opt(printed, *form)) == printed
    return printed


def test_constants_keep_every_bit(opt):
    rng = np.random.default_rng(0)
    values = []
    for dtype, size in SIZES.items():
        values.append(f"dense<> : tensor<2x0x{dtype}>")
        for shape, count in [("", 1), ("2x3x", 6), ("100x", 100), ("3x67x", 201)]:
            values.append(f'dense<"0x{rng.bytes(count * size).hex()}"> : tensor<{shape}{dtype}>')
        values.append(f'dense<"0x{rng.bytes(size).hex()}"> : tensor<500x{dtype}>')
    for count in [1, 8, 9, 101, 1001]:
        bits = ", ".join(rng.choice(["true", "false"], count))
        values.append(f"dense<[{bits}]> : tensor<{count}xi1>")
    for dtype in ["f16", "bf16"]:
        for start in range(0, 1 << 16, 1 << 10):
            bits = np.arange(start, start + (1 << 10), 11, dtype="<u2")
            values.append(f'dense<"0x{bits.tobytes().hex()}"> : tensor<{bits.size}x{dtype}>')
    text = function(f'"t.hold"() {{value = {value}}} : () -> tensor<f32>' for value in values)
    assert mlir_opt(assert_survives(opt, text)) == mlir_opt(text)


def test_attributes_keep_every_bit(opt):
    rng = np.random.default_rng(1)
    special = np.array([0.0, -0.0, np.inf, np.nan, 5e-324, 1e-5, 1e22, 123456789.0, 0.1])
    words = [*special.view(np.uint64), *rng.integers(0, 1 << 64, 300, np.uint64)]
    floats = [f"0x{word:016X}" for word in words]
    every_byte = "".join(f"\\{byte:02X}" for byte in range(1, 256))
    attributes = [
        *(f"real = {bits} : f64, number = {bits} : f64" for bits in floats),
        f"reals = array<f64: {', '.join(floats)}>",
        f'text = "{every_byte}", texts = ["// }}", ""], place = "cpu"',
        "flag = true, flags = [true, false], whole = -9223372036854775808, wholes = [-1, 2]",
        "flags = [], wholes = [], reals = [], texts = [], number = true",
        "number = dense<(0x7FF0000000000000, -0.0)> : tensor<complex<f64>>",
        *(f"type = {dtype}" for dtype in [*SIZES, "i1"]),
    ]
    text = function(f'"t.attrs"() {{{each}}} : () -> tensor<f32>' for each in attributes)
    assert mlir_opt(assert_survives(opt, text)) == mlir_opt(text)


def test_names_and_operands_survive(opt):
    inputs = (
        '%x: tensor<?xf64>, %y: tensor<i64> {tenon.name = "température \\22}"}, %0: tensor<f64>'
    )
    lines = [
        '%p, %absent = "t.pair"(%x)',
        '"t.pick"(%x, %p, %0) {tenon.operands = [1, 0, 1, 1]}',
        '"t.join"(%x, %p, %y) {tenon.operands = [2, 1]}',
        '"t.note"(%p)',
    ]
    printed = assert_survives(opt, function(lines, inputs))
    assert r'{tenon.name = "temp\C3\A9rature \"}"}' in printed
    assert printed.count("tenon.operands") == 2


def test_lowered_program_survives(opt):
    text = """func.func @main(%x: tensor<3xf64>) {
      %p:2 = "t.pair"(%x)
      %q = "t.pick"(%p#0)
      %r = "t.erf"(%q)
      return %r, %x
    }"""
    assert '"kernel.custom_call"' in assert_survives(opt, text, "--lower")


@pytest.mark.parametrize("options", [[], ["--lower"]])
def test_regions_survive(opt, root, options):
    text = (root / "tests/fuzz/seeds/program/loops.mlir").read_text()
    assert assert_survives(opt, text, *options).count("tenon.yield") == 7
