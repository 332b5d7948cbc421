"""A compiled program or a jitted function that recurs skips its checks, as an op does."""

import gc
import json
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tenon

ROUNDS = 4  # The shortcut is taken from the third call on.


def by_shortcut(result):
    """The full path leaves a result in a tenon.Tensor."""
    return not isinstance(result.base, tenon.Tensor)


def compiled(function, *shapes, **options):
    with tenon.Program() as program:
        results = function(*(program.input(f"x{i}", s, "float64") for i, s in enumerate(shapes)))
        program.output(*(results if isinstance(results, tuple) else [results]))
    return program.compile(**options)


def layouts(x):
    """Arrays with the elements of a matrix."""
    unaligned = np.frombuffer(bytearray(x.nbytes + 1), offset=1).reshape(x.shape)
    field = np.zeros(x.shape, "i1,f8")["f1"]
    unaligned[:] = field[:] = x
    frozen = x.copy()
    frozen.flags.writeable = False
    spaced = np.repeat(x, 2, axis=1)[:, ::2]
    return [
        x,
        x.T.copy().T,
        x[::-1].copy()[::-1],
        spaced,
        frozen,
        x.astype(">f8"),
        unaligned,
        field,
    ]


def test_a_jitted_function_takes_the_shortcut():
    weight = np.arange(3.0)
    function = tenon.jit(lambda x: x * weight)
    for step in range(ROUNDS):
        weight += 1
        result = function(np.full(3, float(step)))
        assert_array_equal(result, step * weight)
    assert by_shortcut(result)


def test_a_loop_runs_as_long_as_each_calls_values_say():
    def double_until(x, limit):
        return tenon.while_loop(lambda y: y < limit, lambda y: y + y, x)

    function = tenon.jit(double_until)
    results = [function(np.array(1.0), np.array(limit)) for limit in (3.0, 100.0, 0.0, 9.0, 2.0)]
    assert results == [4, 128, 1, 16, 2]
    assert by_shortcut(results[-1])


@pytest.mark.parametrize("passes", [None, ""])
def test_results_are_new_whatever_they_are_inside_and_however_the_inputs_lie(passes):
    def function(x, y):
        z = x * y
        flat = z.reshape(-1) if isinstance(z, np.ndarray) else tenon.reshape(z, [-1])
        return z, z[::-1], z, x, x[1:], flat, (z + y)[0], z - 1.0

    run = compiled(function, [None, 3], [None, 3], passes=passes)
    random = np.random.default_rng(0)
    kept, taken = [], 0
    for _ in range(120):
        rows, first, second = random.integers([1, 0, 0], [4, 8, 8])
        for _ in range(random.integers(1, 2 * ROUNDS)):
            x, y = random.random((2, rows, 3))
            inputs = layouts(x)[first], layouts(y)[second]
            results = run(*inputs)
            taken += by_shortcut(results[0])
            kept += zip(results, [array.copy() for array in function(x, y)], strict=True)
            arrays = [*inputs, *results]
            for at, result in enumerate(results, 2):
                assert result.flags.c_contiguous
                assert result.flags.writeable
                assert not any(np.shares_memory(result, other) for other in arrays[:at])
    assert taken > 50
    for result, expected in kept:
        assert_allclose(result, expected, atol=1e-15, strict=True)


def test_one_array_may_be_several_inputs_and_they_may_be_named():
    run = compiled(lambda x, y: x - 2.0 * y, [2], [2])
    x, y = np.array([[1.0, 2], [3, 5]])
    for _ in range(ROUNDS):
        assert run(x, x).tolist() == [-1, -2]
    assert run(x, y).tolist() == [-5, -8]
    assert run(x1=x, x0=y).tolist() == [1, 1]
    assert run([1, 2], y).tolist() == [-5, -8]
    with pytest.raises(TypeError, match="must be given"):
        run(x)
    with pytest.raises(TypeError, match="must be f64"):
        run(x, y.view("i8"))
    with pytest.raises(TypeError):
        run(x, np.ma.array(y, mask=[0, 1]))


@pytest.mark.parametrize("step", [1, -1, 2])
def test_out_may_lie_anywhere_beside_or_on_an_input(step):
    run = compiled(lambda x: x[::-1] - 3.0 * x, [4], passes="")
    for start in [*range(30)] * 2:
        memory, expected = np.arange(40.0), np.arange(40.0)
        for where in [np.s_[start : start + 4]] * ROUNDS + [np.s_[start : start + 8 : 2]] * ROUNDS:
            out = memory[where]
            assert run(memory[16::step][:4], out=out) is out
            x = expected[16::step][:4]
            expected[where] = x[::-1] - 3 * x
            assert_array_equal(memory, expected)


def test_a_failure_keeps_its_place_and_harms_no_later_call():
    run = compiled(lambda a: tenon.cholesky(a + a) + 1.0, [2, 2, 2])
    good = np.stack([np.eye(2), 4 * np.eye(2)]) / 2
    messages = set()
    for _ in range(ROUNDS):
        with pytest.raises(tenon.LinAlgError, match=r"matrix \[1\]") as failure:
            run(good * [[[1]], [[-1]]])
        messages.add(str(failure.value))
        assert_array_equal(result := run(good), np.sqrt(2 * good) + 1)
    assert by_shortcut(result)
    assert len(messages) == 1


def test_a_shape_that_an_input_gives_is_each_calls_own():
    with tenon.Program() as program:
        x, shape = program.input("x", [6], "float64"), program.input("shape", [2], "int64")
        program.output(tenon.neg(tenon.reshape(x, shape)))
    run = program.compile()
    for shape in [(2, 3)] * ROUNDS + [(3, 2), (6, 1)]:
        assert run(np.ones(6), np.array(shape)).shape == shape


def test_options_hold_however_many_there_are(tmp_path):
    x = np.ones(64)
    plain, capped = (compiled(tenon.neg, [64], memory_cap=cap) for cap in (None, 8))
    for cap in range(4096, 4096 + 40):
        for _ in range(ROUNDS):
            with tenon.options(memory_cap=cap):
                results = plain(x), tenon.neg(x)
        assert all(map(by_shortcut, results))
    for _ in range(ROUNDS):
        assert plain(x)[0] == -1
        with tenon.options(memory_cap=4096):
            assert capped(x)[0] == -1
    for _ in range(ROUNDS):
        with tenon.options(memory_cap=8), pytest.raises(MemoryError):
            plain(x)
        with pytest.raises(MemoryError):
            capped(x)
    for threads in [1] * ROUNDS + [3] * ROUNDS + [1]:
        with tenon.options(threads=threads):
            assert plain(x)[0] == -1

    with tenon.trace(tmp_path / "trace.json"):
        for _ in range(ROUNDS):
            result = plain(x)
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert by_shortcut(result)
    assert sum(event["name"] == "base.neg" for event in events) == ROUNDS


def test_a_new_program_never_gets_a_dropped_ones_shortcut():
    for k in range(50):
        run = compiled(lambda x, k=k: x + float(k), [1])
        assert [run(np.zeros(1))[0] for _ in range(ROUNDS)] == [k] * ROUNDS


def test_threads_that_run_without_the_gil_get_their_own_results():
    """There are more layouts than slots, so some are replaced while others are in use."""
    run = compiled(lambda x: tenon.sum(x * x, [0]), [None, 2])

    def work(seed):
        random = np.random.default_rng(seed)
        for rows in 2 * 4096 + random.integers(40, size=40):
            x = np.full((rows, 2), float(seed))
            for _ in range(ROUNDS):
                assert run(x).tolist() == [rows * seed**2] * 2
                assert (tenon.neg(x) == -seed).all()

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(8)))
    finally:
        sys.setswitchinterval(interval)


def test_the_collector_may_make_the_same_call_in_the_middle_of_one():
    run = compiled(lambda x: (x + 1.0, x * 2.0, -x) * 4, [None])
    inner = []

    def interrupt(phase, _):
        for size in [1] + [2 + len(inner) % 40] * ROUNDS:
            inner.append(run(np.full(size, 7.0))[1][0])

    threshold = gc.get_threshold()
    gc.callbacks.append(interrupt)
    gc.set_threshold(1)
    try:
        results = [run(np.full(1, float(k))) for k in range(200)]
    finally:
        gc.set_threshold(*threshold)
        gc.callbacks.remove(interrupt)
    assert [[x[0] for x in each] for each in results] == [
        [k + 1, 2 * k, -k] * 4 for k in range(200)
    ]
    assert set(inner) == {14}


def test_an_op_that_retains_gets_the_callers_own_memory():
    seen = []

    @tenon.register_op(infer_meta=lambda x: x)
    def note_operand(x: np.ndarray) -> np.ndarray:
        seen.append(x)
        return x

    assert "retains" in note_operand.schema.flags
    x = np.ones(2)
    for function in (note_operand, compiled(note_operand, [2])):
        for _ in range(ROUNDS):
            function(x)
    assert [np.shares_memory(x, operand) for operand in seen] == [True] * 2 * ROUNDS


def test_torch_tensors():
    torch = pytest.importorskip("torch")
    run = compiled(lambda x, y: x - y, [2], [2])
    for step in range(ROUNDS):
        x = torch.full((2,), float(step), dtype=torch.float64)
        for pair in [(x, 3 * x), (x.numpy(), 3 * x), (x, 3 * x.numpy())]:
            result = run(*pair)
            assert type(result) is torch.Tensor
            assert result.tolist() == [-2 * step] * 2
        assert type(run(x.numpy(), x.numpy())) is np.ndarray
        version = x._version
        assert run(result, result, out=x) is x
        assert x._version > version
    assert run(torch._neg_view(result), x).tolist() == [2 * step] * 2
    with pytest.raises(TypeError):
        run(x.clone().requires_grad_(), x)
