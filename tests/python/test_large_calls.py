"""Large calls within a process: their threads, forks, exit, memory and Ctrl-C."""

import os
import resource
import subprocess
import sys
import textwrap

import numpy as np
import pytest
from base_support import Draw, assert_same

import tenon

CPUS = len(os.sched_getaffinity(0))
MIB = 2**20

PRELUDE = """
import os, signal, threading, time
import numpy as np, tenon

signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.

def definite(n, dtype="complex128"):
    return np.ones((n, n), dtype) + n * np.eye(n, dtype=dtype)

def repeated(*shape, dtype="float32"):
    return np.broadcast_to(np.ones((), dtype), shape)
"""


def run_alone(script, **variables):
    """Runs it in a new process that has only the given thread settings, and gives its output."""
    kept = {name: value for name, value in os.environ.items() if "NUM_THREADS" not in name}
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(script)]
    options = {"env": kept | variables, "capture_output": True, "text": True, "timeout": 120}
    result = subprocess.run(command, check=False, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize(
    ("variables", "threads"),
    [
        ({"TENON_NUM_THREADS": "1"}, 1),
        ({"OMP_NUM_THREADS": "1"}, 1),
        ({"OMP_NUM_THREADS": "1,4"}, 1),
        ({"OMP_NUM_THREADS": "1", "TENON_NUM_THREADS": "3"}, 3),
    ],
)
def test_large_calls_start_only_the_threads_that_were_asked_for(variables, threads):
    script = """
        before = len(os.listdir("/proc/self/task"))
        for dtype in ("float32", "complex128"):
            tenon.matmul(definite(500, dtype), definite(500, dtype))
            with tenon.options(kernel="lapack"):
                tenon.cholesky_inverse(tenon.cholesky(definite(500, dtype)))
        print(1 + len(os.listdir("/proc/self/task")) - before)
    """
    assert int(run_alone(script, **variables)) == threads


def test_a_bad_or_excessive_omp_num_threads_leaves_the_default():
    script = """
        before = len(os.listdir("/proc/self/task"))
        tenon.exp(repeated(10**7))
        print(len(os.listdir("/proc/self/task")) - before)
    """
    default = run_alone(script)
    for value in ("many", "0", str(CPUS + 1)):
        assert run_alone(script, OMP_NUM_THREADS=value) == default


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
def test_threads_change_no_bit_of_a_product(dtype):
    draw = Draw(dtype)
    a, b = draw.dense((433, 577), dtype), draw.dense((577, 385), dtype)
    wide = draw.dense((1345, 577), dtype)
    for x, y in [(a, b), (a, a.T), (b.T, b), (a[:3], b), (wide, a[0]), (a[0], wide.T.copy())]:
        with tenon.options(threads=1, kernel="blas"):
            alone = tenon.matmul(x, y)
        for threads in (2, 3, 16):
            with tenon.options(threads=threads, kernel="blas"):
                assert_same(tenon.matmul(x, y), alone)


@pytest.mark.parametrize("dtype", ["float64", "complex64", "complex128"])
@pytest.mark.parametrize("upper", [False, True])
@pytest.mark.parametrize("n", [300, 577])
def test_the_lapack_kernel_is_right_and_threads_change_no_bit(n, upper, dtype):
    b = Draw(dtype).dense((n, n), dtype)
    a = (b @ b.conj().T / np.abs(b).max() ** 2 + n * np.eye(n)).astype(dtype)

    def results(threads):
        with tenon.options(threads=threads, kernel="lapack"):
            factor = tenon.cholesky(a, upper)
            solution = tenon.cholesky_solve(factor, b, upper)
            return factor, solution, tenon.cholesky_inverse(factor, upper)

    alone = results(1)
    expected = np.linalg.cholesky(a, upper=upper), np.linalg.solve(a, b), np.linalg.inv(a)
    for ours, theirs in zip(alone, expected, strict=True):
        assert np.abs(ours - theirs).max() < 100 * np.finfo(dtype).eps * np.abs(theirs).max()
    for threads in (2, 5):
        for shared, own in zip(results(threads), alone, strict=True):
            assert_same(shared, own)


def test_a_process_exits_while_daemon_threads_compute():
    script = """
        def work(started):
            while True:
                tenon.cholesky(definite(150))
                tenon.matmul(definite(150), definite(150))
                started.set()

        for started in [threading.Event() for _ in range(3)]:
            threading.Thread(target=work, args=[started], daemon=True).start()
            started.wait()
        print("leaving")
    """
    for _ in range(6):
        assert run_alone(script, TENON_NUM_THREADS="2") == "leaving\n"


def test_a_product_goes_on_while_another_thread_forks():
    script = """
        a = np.ones((600, 600))
        sums = []
        thread = threading.Thread(
            target=lambda: sums.extend(tenon.matmul(a, a + 1).sum() for _ in range(30))
        )
        thread.start()
        while thread.is_alive():
            if (child := os.fork()) == 0:
                os._exit(int(tenon.matmul(a[:200], a).sum() != 200 * 600**2))
            assert os.waitpid(child, 0)[1] == 0
        print(sums == [2 * 600**3] * 30)
    """
    assert run_alone(script, TENON_NUM_THREADS="2") == "True\n"


@pytest.mark.parametrize("kibibytes", [60_000, 250_000])
def test_a_call_needs_little_address_space(run_tenon, tmp_path, kibibytes):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (kibibytes << 10,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    for n, words in [(8, ["la.cholesky", "a.npy"]), (300, ["base.matmul", "a.npy", "a.npy"])]:
        np.save(tmp_path / "a.npy", 4 * np.eye(n, dtype=complex))
        run_tenon("call", *words, "-o", "b.npy", preexec_fn=cap, env={"TENON_NUM_THREADS": "2"})
        assert_same(np.load(tmp_path / "b.npy"), (2 if n == 8 else 16) * np.eye(n, dtype=complex))


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16", "float32", "complex64"])
def test_the_workspace_of_a_product_does_not_grow_with_it(dtype):
    """The operands stand for 4 million elements or more."""
    ones = np.ones(2**22, dtype)
    square = np.broadcast_to(ones[:1], (2048, 2048))
    tall = ones.reshape(4, -1).T
    for a, b in [(ones, ones), (square[:2], square), (tall, ones[:4]), (tall.T, tall)]:
        expected = np.full(a.shape[:-1] + b.shape[1:], a.shape[-1])
        cap = 6 * MIB + expected.size * ones.itemsize
        with tenon.options(threads=1, memory_cap=cap), np.errstate(over="ignore"):
            assert_same(tenon.matmul(a, b), expected.astype(dtype))


def test_ctrl_c_stops_calls_that_would_take_hours():
    script = """
        long = 2**44
        calls = [(op, repeated(long)) for op in (tenon.sum, tenon.mean, tenon.max, tenon.logsumexp)]
        calls += [
            (tenon.sum, repeated(100, long), 1),
            (tenon.sum, repeated(long, 3, dtype="int8"), 0),
            (tenon.max, repeated(2, 2**22, 2**22, dtype="bool"), [1, 2]),
        ]
        for dtype in ("float32", "complex128", "float16", "uint8"):
            for m, n in [(1, 1), (1, 100), (100, 1), (100, 100)]:
                a, b = repeated(m, long, dtype=dtype), repeated(long, n, dtype=dtype)
                calls += [(tenon.matmul, a, b)]
        for threads in (1, 2):
            for op, *arguments in calls:
                try:
                    threading.Timer(0.02, os.kill, [os.getpid(), signal.SIGINT]).start()
                    with tenon.options(threads=threads):
                        op(*arguments)
                    print("finished", op)
                except KeyboardInterrupt:
                    pass
    """
    assert run_alone(script) == ""
