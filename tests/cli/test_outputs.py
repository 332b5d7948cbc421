"""An output is replaced only once it, and every other output, is completely written."""

import json
import os
import resource
import shutil
import signal
import stat
import subprocess

import numpy as np
import pytest

VALUES = np.arange(10_000.0)


@pytest.fixture(autouse=True)
def files(tmp_path):
    np.save(tmp_path / "x.npy", VALUES)
    (tmp_path / "old.npy").write_text("precious")


def assert_untouched(folder, *further):
    assert (folder / "old.npy").read_text() == "precious"
    assert {path.name for path in folder.iterdir()} == {"x.npy", "old.npy", *further}


def test_a_failing_op(run_tenon, tmp_path):
    run_tenon("call", "la.cholesky", "x.npy", "-o", "old.npy", status=1)
    assert_untouched(tmp_path)


def test_a_write_that_runs_out_of_room(probe, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    result = probe("call", "probe.copy", "x.npy", "-o", "old.npy", preexec_fn=limit, status=1)
    assert "cannot write old.npy: File too large" in result.stderr
    assert_untouched(tmp_path)


@pytest.mark.parametrize("operand", ["x.npy", "1.5"])
@pytest.mark.parametrize(
    ("second", "cause"),
    [("/dev/full", "No space left"), ("no/y.npy", "No such file"), (".", "Is a directory")],
)
def test_one_output_that_fails_stops_all(probe, tmp_path, operand, second, cause):
    result = probe("call", "probe.pair", operand, "-o", "old.npy", "-o", second, status=1)
    assert f"cannot write {second}: {cause}" in result.stderr
    assert_untouched(tmp_path)


def test_one_file_for_two_outputs(probe, tmp_path):
    result = probe("call", "probe.pair", "x.npy", "-o", "old.npy", "-o", "./old.npy", status=2)
    assert "two outputs" in result.stderr
    assert_untouched(tmp_path)


def test_a_dtype_that_npy_lacks(run_tenon, tmp_path):
    result = run_tenon("call", "base.cast", "x.npy", "bf16", "-o", "old.npy", status=1)
    assert ".npy has no bf16" in result.stderr
    assert_untouched(tmp_path)


def default_interrupt():
    """A shell starts background jobs with SIGINT ignored, which `tenon` would respect."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.parametrize(
    ("number", "times"),
    [
        (signal.SIGINT, 1),
        (signal.SIGINT, 2),
        (signal.SIGTERM, 1),
        (signal.SIGFPE, 1),
        (signal.SIGILL, 1),
    ],
)
def test_a_signal_ends_the_program_and_leaves_no_draft(probe, tmp_path, number, times):
    arguments = ("call", "probe.interrupt", "x.npy", int(number), times, "-o", "old.npy")
    probe(*arguments, preexec_fn=default_interrupt, status=-number)
    assert_untouched(tmp_path)


def test_ctrl_c_stops_a_long_program(tenon_program, tmp_path):
    """Left alone it would take hours. The log tells when it has got as far as the first factor."""
    lines = [
        "func.func @main() {",
        '%i = "base.eye"() {num_rows = 2000, dtype = c128}',
        '%0 = "la.cholesky"(%i)',
        *(f'%{step + 1} = "la.cholesky"(%{step})' for step in range(20_000)),
        "return %20000 }",
    ]
    (tmp_path / "long.mlir").write_text("\n".join(lines))
    with subprocess.Popen(
        [tenon_program, "run", "long.mlir", "-o", "old.npy"],
        cwd=tmp_path,
        env=os.environ | {"TENON_LOG": "info"},
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=default_interrupt,  # noqa: PLW1509, as it takes no lock.
    ) as process:
        try:
            assert any("lapack" in line for line in process.stderr)
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.5)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == -signal.SIGINT
        finally:
            process.kill()
    assert_untouched(tmp_path, "long.mlir")


def test_an_interrupted_run_keeps_its_trace(probe, tmp_path):
    arguments = ("probe.interrupt", "x.npy", int(signal.SIGINT), "-o", "old.npy", "--trace", "t")
    probe("call", *arguments, preexec_fn=default_interrupt, status=-signal.SIGINT)
    assert_untouched(tmp_path, "t")
    (event,) = json.loads((tmp_path / "t").read_text())["traceEvents"]
    assert event["name"] == "probe.interrupt"
    assert "status" in event["args"]


def test_an_output_may_be_an_input(run_tenon, tmp_path):
    run_tenon("call", "base.add", "x.npy", "x.npy", "-o", "x.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "x.npy"), 2 * VALUES)


def test_permissions_are_kept_or_follow_the_umask(probe, tmp_path):
    (tmp_path / "old.npy").chmod(0o600)
    probe("call", "probe.pair", "x.npy", "-o", "old.npy", "-o", "new.npy", umask=0o027)
    modes = [stat.S_IMODE((tmp_path / name).stat().st_mode) for name in ("old.npy", "new.npy")]
    assert modes == [0o600, 0o640]


@pytest.mark.parametrize("target", ["old.npy", "absent.npy"])
def test_a_link_is_followed(probe, tmp_path, target):
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / "link").symlink_to(f"../{target}")
    probe("call", "probe.copy", "x.npy", "-o", "folder/link")
    assert (tmp_path / "folder" / "link").is_symlink()
    np.testing.assert_array_equal(np.load(tmp_path / target), VALUES)


def test_the_longest_name(probe, tmp_path):
    name = "n" * os.pathconf(tmp_path, "PC_NAME_MAX")
    probe("call", "probe.copy", "x.npy", "-o", name)
    assert_untouched(tmp_path, name)


def test_a_full_standard_output_is_a_failure(run_tenon):
    def redirect():
        os.dup2(os.open("/dev/full", os.O_WRONLY), 1)

    result = run_tenon("--version", preexec_fn=redirect, status=1)
    assert "cannot write standard output: No space left" in result.stderr


@pytest.fixture
def inputs(tmp_path, build):
    """One of each kind, with a symbolic and a hard link to it. Gives their contents."""
    (tmp_path / "p.mlir").write_text("func.func @main(%x: tensor<?xf64>) { return %x }")
    (tmp_path / "c.yaml").write_text("plugins: [./libprobe.so]")
    shutil.copy(build / "tests/c/libprobe.so", tmp_path)
    for path in list(tmp_path.iterdir()):
        (tmp_path / f"soft-{path.name}").symlink_to(path.name)
        (tmp_path / f"hard-{path.name}").hardlink_to(path)
    return {path: path.read_bytes() for path in tmp_path.iterdir()}


@pytest.mark.parametrize("link", ["", "soft-", "hard-"])
@pytest.mark.parametrize(
    "command",
    [
        "call base.neg x.npy --trace {}x.npy",
        "call base.stack {}x.npy --trace x.npy",
        "call base.neg 1 --config c.yaml -o {}c.yaml",
        "call base.neg 1 --config c.yaml -o {}libprobe.so",
        "run p.mlir x.npy -o {}p.mlir",
        "run p.mlir x.npy --trace {}p.mlir",
        "run p.mlir x.npy --trace {}x.npy",
        "opt p.mlir --dot -o {}p.mlir",
        "opt p.mlir --config c.yaml -o {}c.yaml",
        "gen docs --config c.yaml -o {}c.yaml",
        "gen c --plugin ./libprobe.so -o {}libprobe.so",
        "call base.neg 1 -o old.npy --trace {}old.npy",
        "call probe.pair x.npy --config c.yaml -o old.npy -o {}old.npy",
    ],
)
def test_an_output_destroys_no_input_or_output(run_tenon, tmp_path, inputs, command, link):
    message = run_tenon(*command.format(link).split(), status=2).stderr
    assert "would destroy the input" in message or "two outputs" in message
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == inputs


@pytest.mark.parametrize(
    "command",
    [
        "tenon call base.neg - --trace x.npy < x.npy",
        "tenon call base.neg x.npy -o - 1<> x.npy",
        "tenon call base.neg x.npy >> x.npy",
        "tenon call base.neg 1 --trace old.npy >> old.npy",
        "tenon call base.neg 1 --trace -",
        "tenon call base.neg 1 -o - --trace /dev/stdout",
        "tenon call base.neg 1 -o new --trace ./new",
        "TENON_CONFIG=c.yaml tenon call base.neg 1 --trace c.yaml",
    ],
)
def test_nor_does_it_through_a_standard_stream(shell, tmp_path, inputs, command):
    message = shell(command, status=2)
    assert "would destroy the input" in message or "two outputs" in message
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == inputs


@pytest.mark.parametrize("output", ["-o ops.py", "--trace ops.py", "-o link"])
def test_nor_a_module_of_python_ops(run_tenon, tmp_path, output):
    (tmp_path / "ops.py").write_text("import tenon")
    (tmp_path / "link").symlink_to("ops.py")
    message = run_tenon("call", "base.neg", "1", *output.split(), status=2).stderr
    assert "would destroy Python source" in message
    assert (tmp_path / "ops.py").read_text() == "import tenon"


def test_outputs_that_may_share_a_file(probe, tmp_path, inputs):
    both = probe("call", "probe.pair", "x.npy", "-o", "-", "-o", "-", text=False).stdout
    assert both.count(b"NUMPY") == 2
    probe("call", "probe.pair", "x.npy", *["-o", "/dev/null"] * 2, "--trace", "/dev/null")
    assert json.loads(probe("call", "probe.copy", 1, "-o", "y.npy", "--trace", "-").stdout)
    probe("opt", "p.mlir", "-o", "p.mlir")
    assert "-> tensor<?xf64>" in (tmp_path / "p.mlir").read_text()


def closing(*numbers):
    return lambda: [os.close(number) for number in numbers]


@pytest.mark.parametrize("closed", [[1], [0, 1], [0, 1, 2]])
@pytest.mark.parametrize("output", [[], ["-o", "-"], ["-o", "/dev/stdout"]])
def test_a_closed_standard_output_is_a_failure(run_tenon, tmp_path, closed, output):
    call = ["call", "base.neg", "x.npy", *output, "--trace", "t.json"]
    message = run_tenon(*call, preexec_fn=closing(*closed), status=1).stderr
    assert 2 in closed or "Bad file descriptor" in message
    for trace in tmp_path.glob("t.json"):
        assert json.loads(trace.read_text())


def test_a_closed_standard_input_is_a_failure(run_tenon):
    for command in (["call", "base.neg", "-"], ["opt", "-"]):
        message = run_tenon(*command, preexec_fn=closing(0), status=1).stderr
        assert "cannot read standard input" in message


@pytest.mark.parametrize("closed", [[2], [0, 1, 2]])
def test_nothing_meant_for_a_closed_stream_lands_in_a_file(run_tenon, tmp_path, inputs, closed):
    expected = run_tenon("opt", "p.mlir").stdout
    run_tenon("opt", "p.mlir", "--print-after-all", "-o", "q.mlir", preexec_fn=closing(*closed))
    assert (tmp_path / "q.mlir").read_text() == expected
