"""`tenon call`, `run`, `opt` and `list`, and what all commands share."""

import json
import re
import socket
import subprocess

import numpy as np
import pytest

PROGRAM = """
func.func @main(%a: tensor<?x2x2xf64>, %shift: tensor<2x2xf64>)
    -> (tensor<?x2x2xf64>, tensor<?x2x2xf64>) {
  %unused = "base.neg"(%a)
  %l = "la.cholesky"(%a)
  %moved = "base.add"(%l, %shift)
  return %l, %moved : tensor<?x2x2xf64>, tensor<?x2x2xf64>
}
"""
A = np.array([[[4.0, 2], [2, 5]], [[9, 3], [3, 2]]])


@pytest.fixture(autouse=True)
def files(tmp_path):
    (tmp_path / "p.mlir").write_text(PROGRAM)
    np.save(tmp_path / "a.npy", A)
    np.save(tmp_path / "shift.npy", np.eye(2))


def test_every_command_has_help(run_tenon):
    pending, seen = [()], set()
    while pending:
        words = pending.pop()
        text = run_tenon(*words, "--help").stdout
        assert text.startswith(" ".join(["usage: tenon", *words]))
        assert max(map(len, text.splitlines())) <= 100
        listed = text.partition("\nCommands:\n")[2].partition("\n\n")[0]
        pending += [(*words, line.split()[0]) for line in listed.splitlines()]
        seen.add(" ".join(words))
    assert seen >= {"run", "call", "opt", "list", "gen c", "gen docs"}


def test_version(run_tenon):
    assert re.fullmatch(r"tenon [\d.]+ \(plugin ABI 1\.\d+\)\n", run_tenon("--version").stdout)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "expected a command"),
        ("cal", "unknown command 'cal'; did you mean 'call'?"),
        ("gen doc", "did you mean 'docs'?\nTry 'tenon gen --help'."),
        ("call", "expected OP"),
        ("list --jsno", "unknown option '--jsno'; did you mean '--json'?"),
        ("list --json=1", "--json takes no value"),
        ("list --config", "--config needs a value"),
        ("opt p.mlir -o --lower", "-o needs a value"),
        ("opt p.mlir q.mlir", "unexpected argument 'q.mlir'"),
        ("opt p.mlir --kernel simd", "--kernel needs --lower"),
        ("call la.cholesky a.npy --threads 0", "--threads must be a whole number from 1"),
        ("call la.cholesky a.npy --kernel a --kernel=b", "--kernel is given twice"),
        ("call la.cholesky", "no 'a' is given"),
        ("call base.add a.npy 1e400", "1e400 does not fit in 64 bits"),
        ("call base.stack", "no 'xs' is given"),
        ("call la.cholesky a.npy uper=true", "did you mean 'upper'?"),
        ("call la.cholesky a.npy upper=maybe", "upper"),
        ("call la.cholesky a.npy a=a.npy", "'a' is given twice"),
        ("call la.cholesky a.npy true 3", "unexpected argument '3'"),
        ("call la.cholesky_ex a.npy -o l.npy", "there are 2, and 1 -o"),
        ("run p.mlir a.npy", "input 'shift' is not given"),
        ("run p.mlir a.npy shfit=a.npy", "did you mean 'shift'?"),
        ("run p.mlir a.npy a=a.npy", "input 'a' is given twice"),
        ("run p.mlir a.npy a.npy b.npy", "no further input for 'b.npy'"),
    ],
)
def test_wrong_usage_exits_with_2(run_tenon, line, message):
    result = run_tenon(*line.split(), status=2)
    assert message in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("call la.choleski a.npy", "did you mean 'la.cholesky'?"),
        ("list --plugin choleksy", "plugin 'choleksy'; did you mean 'cholesky'?"),
        ("list cholesky", "did you mean 'la.cholesky'?"),
        ("call la.cholesky bad.npy", "matrix [1] is not positive definite (leading minor 1)"),
        ("call la.cholesky a.npy --kernel smid", "smid"),
        ("call la.cholesky a.npy --device abacus", "abacus"),
        ("run p.mlir bad.npy shift.npy", "p.mlir:5"),
        ("run p.mlir a.npy a.npy", "shift"),
        ("run absent.mlir", "absent.mlir"),
        ("opt p.mlir --passes dec", "did you mean 'dce'?"),
        ("list --plugin absent.so", "absent.so"),
        ("list --config absent.yaml", "absent.yaml"),
    ],
)
def test_a_failure_exits_with_1(run_tenon, tmp_path, line, message):
    np.save(tmp_path / "bad.npy", [np.eye(2), -np.eye(2)])
    result = run_tenon(*line.split(), status=1)
    assert message in result.stderr
    assert result.stdout == ""


def test_call_takes_every_kind_of_attribute(probe, tmp_path):
    np.save(tmp_path / "x=1.npy", np.ones(2))
    assert json.loads(probe("call", "probe.echo").stdout) == [0, 0, 2, 0.5, 2, 4, 0]
    words = ["./x=1.npy", "true", "-7", "list=[1, 9]", "type=c128", "text=a=b.npy", "errno=-1e3"]
    assert json.loads(probe("call", "probe.echo", *words).stdout) == [1, 1, -7, -1e3, 7, 16, 9]


def test_call_takes_numbers_lists_and_mutable_attributes(run_tenon, tmp_path):
    np.save(tmp_path / "axis.npy", [0, 2])
    for words, expected in [
        (["base.add", "a.npy", "-1.5"], A - 1.5),
        (["base.concat", "a.npy", "a.npy", "axis=1"], np.concatenate([A, A], 1)),
        (["base.mean", "a.npy", "axis=axis.npy"], A.mean((0, 2))),
        (["base.transpose", "a.npy", "[1, 2, 0]"], A.transpose(1, 2, 0)),
    ]:
        run_tenon("call", *words, "-o", "out.npy")
        np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), expected)


def test_several_results_are_named(probe):
    assert probe("call", "probe.pair", "1.5").stdout == "first:\n1.5\nsecond:\n1.5\n"
    assert probe("call", "probe.repeat", "1.5", "2").stdout == "out0:\n1.5\nout1:\n1.5\n"
    assert "there are 2" in probe("call", "probe.repeat", "1.5", "2", "-o", "y", status=2).stderr


@pytest.mark.parametrize(
    ("array", "text"),
    [
        (np.array([[1, -20], [300, 4]]), "[[  1, -20],\n [300,   4]]"),
        (np.array([[[True]], [[False]]]), "[[[ true]],\n\n [[false]]]"),
        (np.array([2**64 - 1], "u8"), "[18446744073709551615]"),
        (np.array([0.1, 100, 1e30, -0.0], "f4"), "[0.1, 100.0, 1e+30, -0.0]"),
        (np.array([0.1, np.inf, -np.nan], "f2"), "[0.1, inf, nan]"),
        (np.array([1 + 2j, 0.1 - 3j], "c8"), "[1.0+2.0j, 0.1-3.0j]"),
        (np.zeros((0, 3)), "[] : f64[0, 3]"),
        (np.arange(2000, dtype="i4"), "[0, 1, 2, ..., 1997, 1998, 1999] : i32[2000]"),
    ],
)
def test_printing(probe, tmp_path, array, text):
    np.save(tmp_path / "x.npy", array)
    assert probe("call", "probe.copy", "x.npy").stdout == text + "\n"


@pytest.mark.parametrize("size", [2, 4, 8])
def test_printed_numbers_read_back_exactly(probe, tmp_path, size):
    values = np.frombuffer(np.random.default_rng(0).bytes(size * 500), f"f{size}")
    values = values[np.isfinite(values)]
    np.save(tmp_path / "x.npy", values)
    printed = json.loads(probe("call", "probe.copy", "x.npy").stdout)
    np.testing.assert_array_equal(np.array(printed, values.dtype), values)


@pytest.mark.parametrize("inputs", [("a.npy", "shift.npy"), ("shift=shift.npy", "a=a.npy")])
def test_run_saves_each_result(run_tenon, tmp_path, inputs):
    assert run_tenon("run", "p.mlir", *inputs, "-o", "l.npy", "-o", "m.npy").stdout == ""
    np.testing.assert_allclose(np.load(tmp_path / "l.npy"), np.linalg.cholesky(A))
    np.testing.assert_allclose(np.load(tmp_path / "m.npy"), np.linalg.cholesky(A) + np.eye(2))


def test_a_program_comes_from_any_kind_of_standard_input(run_tenon):
    ours, theirs = socket.socketpair()
    with ours:
        ours.sendall(PROGRAM.encode())
    with theirs:
        assert "la.cholesky" in run_tenon("opt", "-", stdin=theirs).stdout
    assert "<stdin>:1:1: expected 'func.func'" in run_tenon("opt", "-", input="", status=1).stderr
    assert "<stdin>:1:2: there is a NUL" in run_tenon("opt", "-", input="f\0", status=1).stderr


def test_an_absent_output_takes_no_file(run_tenon, build, tmp_path):
    text = 'func.func @f(%x: tensor<1xf64>) { %a, %b = "t.pair"(%x) return %b, %x }'
    np.save(tmp_path / "x.npy", [1.5])
    plugin = build / "tests" / "c" / "libtext_ops.so"
    run_tenon("run", "-", "x.npy", "--plugin", plugin, "-o", "y.npy", input=text)
    assert np.load(tmp_path / "y.npy").tolist() == [1.5]


LOG_DETERMINANT = """
func.func @main(%a: tensor<?x?xf64>) -> tensor<f64> {
  %l = "la.cholesky"(%a)
  %d = "base.diagonal"(%l)
  %logs = "base.log"(%d)
  %half = "base.sum"(%logs)
  %whole = "base.add"(%half, %half)
  return %whole : tensor<f64>
}
"""


@pytest.mark.parametrize("kernel", ["simd", "lapack"])
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("LFAT5", 73.5327761),
        ("bcsstk01", 818.9775299),
        ("bcsstk02", 499.4682358),
        ("nos4", -157.6750605),
        ("pts5ldd03", 864.2793103),
    ],
)
def test_log_determinants_of_real_matrices(run_tenon, shared, kernel, name, expected):
    matrix = shared / "data" / "spd" / f"{name}.npy"
    result = run_tenon("run", "-", f"a={matrix}", "--kernel", kernel, input=LOG_DETERMINANT)
    assert float(result.stdout) == pytest.approx(expected, abs=1e-7)


def test_a_trace_names_op_kernel_shapes_and_line(run_tenon, tmp_path):
    run_tenon("run", "p.mlir", "a.npy", "shift.npy", "--kernel", "lapack", "--trace", "t.json")
    first, second = json.loads((tmp_path / "t.json").read_text())["traceEvents"]
    assert (first["ph"], first["name"], second["name"]) == ("X", "la.cholesky", "base.add")
    expected = {"kernel": "lapack", "device": "cpu", "inputs": ["f64[2, 2, 2]"], "line": 5}
    assert first["args"] == expected
    assert 0 < first["ts"] < first["ts"] + first["dur"] <= second["ts"]


def test_a_trace_shows_waits(probe, tmp_path):
    probe("call", "probe.wait", "a.npy", "--trace", "t.json")
    (event,) = json.loads((tmp_path / "t.json").read_text())["traceEvents"]
    assert (event["args"]["waited_for"], event["args"]["waited_us"]) == ('a "lock"', 1.5)


def test_opt_runs_the_passes_that_are_asked_for(run_tenon):
    assert "base.neg" in run_tenon("opt", "p.mlir", "--passes", "").stdout
    assert "base.neg" not in run_tenon("opt", "p.mlir").stdout
    result = run_tenon("opt", "p.mlir", "--passes", "cse,dce", "--print-after-all")
    _, after_cse, after_dce = result.stderr.split("// After ")
    assert after_cse.startswith("cse\n")
    assert after_dce == "dce\n" + result.stdout


def test_a_lowered_program_runs(run_tenon):
    run_tenon("opt", "p.mlir", "--lower", "--kernel", "lapack", "-o", "low.mlir")
    assert 'tenon.kernel = "lapack"' in run_tenon("opt", "low.mlir").stdout
    results = [run_tenon("run", name, "a.npy", "shift.npy") for name in ("p.mlir", "low.mlir")]
    assert results[0].stdout == results[1].stdout


def test_opt_draws(run_tenon):
    drawing = run_tenon("opt", "p.mlir", "--dot", "--passes=").stdout
    assert drawing.startswith("digraph")
    assert "la.cholesky" in drawing


def test_list_shows_in_json_what_it_shows_as_text(probe):
    listing = json.loads(probe("list", "--json").stdout)
    text = probe("list").stdout
    assert {plugin["name"] for plugin in listing["plugins"]} >= {"base", "cholesky", "probe"}
    assert all(op["schema"] in text for op in listing["ops"])
    assert all(f"\n  {each['name']} " in text for each in listing["passes"] + listing["plugins"])
    docs = {op["name"]: op["doc"] for op in listing["ops"]}
    assert docs["probe.copy"].endswith('"quotes", <b>markup</b>, `a*b`, é, \ufffd and \\')


def test_list_describes_one_op(run_tenon):
    (op,) = json.loads(run_tenon("list", "la.cholesky", "--json").stdout)["ops"]
    assert op["params"][1] == {"name": "upper", "type": "bool", "default": "false"}
    assert {kernel["name"] for kernel in op["kernels"]} >= {"simd", "lapack"}
    text = run_tenon("list", "la.cholesky").stdout
    assert text.index("simd") < text.index("lapack")


def test_list_loads_the_device_that_it_is_asked_about(run_tenon, build):
    words = ["list", "--plugin", build / "tests" / "c" / "liblazy_device.so"]
    assert "libshadow_device.so" not in run_tenon(*words).stdout
    assert "libshadow_device.so" in run_tenon(*words, "--device", "shadow").stdout
    assert "there are only two" in run_tenon(*words, "--device", "shadow:2", status=1).stderr


def test_the_demo_verifies_each_kernel(root, build):
    command = [build / "examples/demo/demo", root / "examples/demo/tenon.yaml"]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    residuals = re.findall(r"^(?:simd|lapack) .* ([\d.]+)$", text, re.MULTILINE)
    assert [0 < float(residual) < 30 for residual in residuals] == [True] * 4
