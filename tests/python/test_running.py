"""How calls run: options, traces, threads, Ctrl-C, plugins loaded later, and leaks."""

import asyncio
import concurrent.futures
import contextvars
import json
import os
import shutil
import sys
import threading

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import tenon


def negation(**options):
    with tenon.Program() as program:
        program.output(-program.input("x", [None], float))
    return program.compile(**options)


def test_options_nest_and_end_with_their_block():
    x = np.ones(1000)
    with tenon.options(memory_cap=4000):
        with tenon.options(threads=1), pytest.raises(MemoryError, match="cap of 4000"):
            tenon.neg(x)
        with pytest.raises(MemoryError):
            negation()(x)
    assert tenon.neg(x)[0] == -1
    with tenon.options(threads=1), pytest.raises(MemoryError, match="cap of 5000"):
        negation(memory_cap=5000)(x)


def test_wrong_options_are_refused():
    with tenon.options(kernel="absent"), pytest.raises(NotImplementedError, match="absent"):
        tenon.cholesky(np.eye(2))
    with pytest.raises(ValueError, match="threads must be at least 1"):
        negation(threads=0)
    with pytest.raises(ValueError, match="abacus"):
        negation(device="abacus")


def test_a_trace_lists_what_ran(tmp_path):
    run = negation(threads=1)
    with tenon.trace(tmp_path / "trace.json"):
        tenon.cholesky(np.eye(2))
        run([1.0])
    tenon.eye(2)
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert [event["name"] for event in events if event["ph"] == "X"] == ["la.cholesky", "base.neg"]


def test_threads_share_ops_and_programs_but_not_an_open_program(spd):
    a = spd(2000, 3, 3)
    run = tenon.jit(tenon.cholesky)
    expected = tenon.cholesky(a)
    with tenon.Program(), concurrent.futures.ThreadPoolExecutor(4) as pool:
        for result in pool.map(lambda function: function(a), [run, tenon.cholesky] * 20):
            assert_array_equal(result, expected)


@pytest.mark.parametrize("order", [300, 500])
def test_a_long_kernel_lets_other_threads_run(order):
    a = np.ones((order, order))
    for _ in range(3):  # The smaller call now takes the shortcut.
        tenon.matmul(a, a)
    go, ran = threading.Event(), []
    thread = threading.Thread(target=lambda: (go.wait(), ran.append(True)))
    thread.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # Now only a call that gives the GIL up lets the thread run.
    try:
        go.set()
        assert any(tenon.matmul(a, a) is not None and ran for _ in range(5000))
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_threads_that_repeat_one_call_get_their_own_results():
    def sums(value):
        x = np.full((200, 200), float(value))
        return {total for _ in range(100) for total in tenon.sum(x, 0).tolist()}

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert list(pool.map(sums, range(4))) == [{200 * value} for value in range(4)]


def test_eight_threads_run_python_ops_while_another_loads_plugins(build, run_python):
    script = f"""
        import concurrent.futures, threading, numpy as np, tenon

        def define(name):
            return tenon.register_op(lambda x: x + x, schema=name + "(f64[...] x) -> f64[...]")

        double = define("double")
        x = np.arange(30_000.0)
        run = tenon.jit(lambda x: double(x * x + 1) - 2).trace(x).compile()
        started, loaded = threading.Barrier(9), threading.Event()

        def work(scale):
            started.wait()
            runs = 0
            while runs < 20 or not loaded.is_set():
                assert np.array_equal(run(scale * x), 2 * (scale * x) ** 2)
                assert double(np.float64(scale)) == 2 * scale
                runs += 1

        with concurrent.futures.ThreadPoolExecutor(8) as pool:
            results = pool.map(work, range(8))
            started.wait()
            try:
                for name in "good", "needy", "lazy", "probe", "externs":
                    tenon.load_plugin({str(build / "tests" / "c")!r} + f"/lib{{name}}.so")
                    define("double"), define("after_" + name)
            finally:
                loaded.set()
            list(results)
        print(tenon.ops.lazy.seven(), tenon.ops.py_op.after_externs(1.5))
    """
    assert run_python(script) == "7 3.0\n"


def test_forked_workers_run_threaded_kernels_and_python_ops(run_python):
    script = """
        import multiprocessing, numpy as np, tenon

        double = tenon.register_op(lambda x: x + x, schema="double(f64[...] x) -> f64[...]")
        run = tenon.jit(lambda a: tenon.sum(tenon.cholesky(double(a))))

        def work(scale):
            return float(run(np.tile(scale * np.eye(2), (100_000, 1, 1))))

        before = work(2)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(before, *pool.map(work, [0.5, 8]), work(2))
    """
    printed = run_python(script, env=os.environ | {"TENON_NUM_THREADS": "3"})
    assert list(map(float, printed.split())) == pytest.approx([4e5, 2e5, 8e5, 4e5])


def test_ctrl_c_stops_a_long_program(run_python):
    script = """
        import os, signal, threading, numpy as np, tenon

        def endless(x):
            for _ in range(20000):
                x = x @ x
            return x

        x = np.eye(1000)
        run = tenon.jit(endless).trace(x).compile()
        for _ in range(2):
            try:
                threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()
                run(x)
            except KeyboardInterrupt:
                print("stopped", tenon.sum(x))
            signal.signal(signal.SIGINT, signal.default_int_handler)  # As Jupyter does.
    """
    assert run_python(script) == "stopped 1000.0\n" * 2


def test_ctrl_c_just_before_the_first_kernel_stops_the_program(run_python):
    script = """
        import _thread, functools, operator, numpy as np, tenon

        x = np.eye(300)
        run = tenon.jit(lambda x: x @ x @ x).trace(x).compile()
        for _ in range(2):
            out = np.zeros_like(x)
            # No bytecode runs between these two, so the signal is still pending in the call.
            steps = [_thread.interrupt_main, functools.partial(run, x, out=out)]
            try:
                list(map(operator.call, steps))
            except KeyboardInterrupt:
                print("stopped", out.sum())
    """
    assert run_python(script) == "stopped 0.0\n" * 2


def test_a_config_file_adds_ops(tmp_path):
    config = tmp_path / "tenon.yaml"
    config.write_text(
        "externs:\n"
        '  - op: "from.erf(f64[...] in) -> f64[...]"\n'
        "    library: libm.so.6\n"
        '    prototype: "double erf(double)"\n'
        '    call: "erf(in)"\n'
    )
    tenon.load_config(config)
    assert tenon.ops.from_.erf(in_=np.array([0, np.inf])).tolist() == [0, 1]
    assert str(config) in [plugin.path for plugin in tenon.plugins()]


def test_a_bad_plugin_is_a_plugin_error(tmp_path):
    (tmp_path / "libbad.so").write_text("not a library")
    with pytest.raises(tenon.PluginError, match="libbad.so"):
        tenon.load_plugin(tmp_path / "libbad.so")


def test_an_installed_package_offers_its_plugin(build, run_python, tmp_path):
    (tmp_path / "norms").mkdir()
    shutil.copy(next(build.glob("examples/**/librms_norm.so")), tmp_path / "norms")
    metadata = tmp_path / "norms-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: norms\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[tenon.plugins]\nnn = norms\n")
    script = """
        import sys, tenon
        print("norms" in sys.modules, tenon.ops.nn.rms_norm([3.0, -3.0], eps=0))
    """
    assert run_python(script) == "False [ 1. -1.]\n"


def test_a_million_calls_leak_nothing(run_python):
    script = """
        import ctypes, gc, sys, numpy as np, tenon

        class Mallinfo(ctypes.Structure):
            _fields_ = [("fields", ctypes.c_size_t * 10)]

        mallinfo = ctypes.CDLL(None).mallinfo2
        mallinfo.restype = Mallinfo

        x, out, axis, k = np.eye(2), np.eye(2), [0], 1.5
        double = tenon.register_op(lambda x, k: x, schema="double(T[n, n] x, float k) -> T[n, n]")
        jitted = tenon.jit(lambda x: double(x, 2.0) + x)

        def common():
            tenon.add(x, k), tenon.cholesky_ex(x), tenon.mean(x, axis=axis), jitted(x)
            tenon.ops.base.neg(x, out=out), tenon.reshape(x, (4,)), double(x, k)
            tenon.concat([x, x]), tenon.eye(2, dtype="f64"), tenon.cholesky(x)

        def rare():
            with tenon.Program() as program, tenon.options(threads=1):
                program.output(tenon.eye(program.input("n", (), int), 2) + x.astype("f4"))
            str(tenon.Program.parse(str(program)).compile()), tenon.neg(memoryview(x))
            for wrong in (lambda: tenon.add(x, "k"), lambda: tenon.cholesky(-x)):
                try:
                    wrong()
                except (TypeError, ValueError):
                    pass

        def usage(rounds):
            for _ in range(rounds):
                common()
            for _ in range(rounds // 50):
                rare()
            gc.collect()
            counts = [sys.getrefcount(each) for each in (x, out, axis, k, x.dtype)]
            return counts, sys.getallocatedblocks(), mallinfo().fields[7]

        before, after = usage(5000), usage(100_000)
        assert before[0] == after[0], (before, after)
        assert after[1] - before[1] < 500 and after[2] - before[2] < 30_000, (before, after)
    """
    run_python(script, env=os.environ | {"TENON_NUM_THREADS": "1"})


@pytest.mark.parametrize("matrix", [np.eye(2), [[1, 0], [0, 1]], 3])
def test_trace_is_not_mistaken_for_that_of_a_matrix(matrix):
    with pytest.raises(TypeError, match="takes its path"):
        tenon.trace(matrix)


def test_a_thread_does_not_inherit_what_its_starter_has_open():
    """A free-threaded Python starts every thread in a copy of the context, as this does."""

    def elsewhere(function):
        with concurrent.futures.ThreadPoolExecutor(1) as pool:
            return pool.submit(contextvars.copy_context().run, function).result()

    async def in_a_task():
        return tenon.eye(100)

    with tenon.Program(), tenon.options(memory_cap=100):
        assert_array_equal(elsewhere(lambda: tenon.eye(100)), np.eye(100))
        assert_array_equal(elsewhere(lambda: tenon.jit(tenon.neg)(np.ones(1))), [-1])
        assert isinstance(asyncio.run(in_a_task()), tenon.Value)


def test_outputs_are_refused_exactly_if_they_share_memory():
    with tenon.Program() as program:
        x = program.input("x", (None, None), "float64")
        program.output(x + 1, x + 2)
    run, rng, whole = program.compile(), np.random.default_rng(0), np.zeros((12, 13))

    def view():
        starts, steps = rng.integers(4, size=2), rng.choice([1, 2, 3, -1, -2], size=2)
        array = whole.T if rng.integers(2) else whole
        return array[starts[0] :, starts[1] :][:: steps[0], :: steps[1]][:2, :3]

    for first, second in [(view(),) * 2, *((view(), view()) for _ in range(500))]:
        if np.shares_memory(first, second):
            with pytest.raises(ValueError, match="outputs 0 and 1 share memory"):
                run(np.zeros((2, 3)), out=(first, second))
        else:
            run(np.zeros((2, 3)), out=(first, second))
            assert_array_equal([first, second], np.full((3, 2, 2), [1, 2]).T)


def test_the_outputs_of_one_op_may_not_share_memory():
    factor = np.zeros((1, 2, 2), np.float32)
    with pytest.raises(ValueError, match="share memory"):
        tenon.cholesky_ex(factor + np.eye(2, dtype="f4"), out=(factor, factor.view("i4")[:, 0, 0]))


def test_plans_at_rest_keep_no_buffers(run_python):
    script = """
        import numpy as np, tenon
        def resident():
            return int(open("/proc/self/statm").read().split()[1]) * 4096
        x = np.ones((15 * 2**11, 64))
        jitted = tenon.jit(lambda x: tenon.sum((x + 1)[::-1] * 2), passes=[])
        jitted(x)
        before = resident()
        for rows in range(len(x) - 40, len(x)):
            assert jitted(x[:rows]) == rows * 256
        print((resident() - before) / x.nbytes)
    """
    assert float(run_python(script)) < 2
