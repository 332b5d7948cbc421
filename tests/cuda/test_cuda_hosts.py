"""The `tenon` program on the emulator, the tests in on_device/, and a machine without a GPU."""

import os
import subprocess
import sys

import numpy as np
import pytest

PROGRAM = """
func.func @main(%x: tensor<?x3xf64>) -> tensor<3xf64> {
  %e = "base.exp"(%x)
  %y = "base.mul"(%e, %x)
  %m = "base.mean"(%y) {axis = [0]}
  return %m : tensor<3xf64>
}
"""


@pytest.fixture
def emulated(build):
    folder = build / "tests" / "cuda"
    if not (folder / "libbase_cuda.so").is_file():
        pytest.skip("the CUDA modules are not built, which takes nvcc")
    return str(folder)


def test_the_device_tests_pass_on_the_emulator(emulated, root):
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "tests/cuda/on_device"],
        cwd=root,
        env=os.environ | {"TENON_TEST_EMULATOR": emulated, "TENON_TEST_GPU": "0"},
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_program_moves_inputs_and_results(emulated, run_tenon, tmp_path):
    x = np.linspace(-1, 1, 300).reshape(100, 3)
    np.save(tmp_path / "x.npy", x)
    (tmp_path / "p.mlir").write_text(PROGRAM)
    env = {"TENON_PLUGIN_PATH": emulated}
    run_tenon("run", "p.mlir", "x=x.npy", "-o", "m.npy", "--device", "cuda:1", env=env)
    np.testing.assert_allclose(np.load(tmp_path / "m.npy"), (np.exp(x) * x).mean(0))
    run_tenon("call", "base.sub", "x.npy", "2", "-o", "y.npy", "--device", "cuda", env=env)
    np.testing.assert_array_equal(np.load(tmp_path / "y.npy"), x - 2)

    refusal = run_tenon(
        "call", "base.uniform_random", "[2]", "7", "--device", "cuda", env=env, status=1
    )
    assert (
        "base.uniform_random: no kernel for f32 on cuda; there is 'base' on cpu" in refusal.stderr
    )


def test_without_a_gpu_cuda_is_refused_and_the_cpu_works(emulated):
    script = """if True:
        import numpy as np, pytest, tenon

        with tenon.Program() as program:
            program.output(tenon.neg(program.input("x", (2,), "float64")))
        for attempt in (
            lambda: tenon.eye(2, device="cuda"),
            lambda: program.compile(device="cuda")(np.ones(2)),
        ):
            with pytest.raises(RuntimeError, match="cuda:0: no GPU or driver can be used"):
                attempt()
        assert program.compile()(np.ones(2)).tolist() == [-1, -1]
    """
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    subprocess.run([sys.executable, "-c", script], env=hidden, timeout=120, check=True)
