"""A small call that recurs skips its checks. It must still do what the first such call did."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tenon

ROUNDS = 4  # The shortcut is taken from the third call on.


def by_shortcut(result):
    """The full path leaves a result in a tenon.Tensor."""
    return not isinstance(result.base, tenon.Tensor)


def test_each_call_reads_its_own_arrays_and_gives_a_new_result(api):
    results = [api.add(np.full(3, step), np.arange(3)) for step in range(ROUNDS)]
    assert by_shortcut(results[-1])
    assert [result.tolist() for result in results] == [[k, k + 1, k + 2] for k in range(ROUNDS)]


def test_calls_that_differ_in_one_thing_are_told_apart(api):
    x = np.arange(1.0, 10).reshape(3, 3)
    unaligned = np.frombuffer(bytearray(x.nbytes + 1), offset=1).reshape(3, 3)
    field = np.zeros((3, 3), "i1,f8")["f1"]
    unaligned[:] = field[:] = x
    layouts = [x, x.T, x[::-1], x[:2], x[0], x.view("i8"), x.astype(">f8"), unaligned, field]
    for array in layouts * 2:
        for number in [2, 3, True] * 2:
            for _ in range(ROUNDS):
                assert_array_equal(api.sub(array, number), array - number, strict=True)
                assert_array_equal(api.sub(number, array), number - array, strict=True)
    for axis, keepdim in [(0, False), (1, False), ((1,), True), ((0, 1), True), (None, False)] * 2:
        for _ in range(ROUNDS):
            assert_array_equal(api.sum(x, axis, keepdim), x.sum(axis, keepdims=keepdim))
    for zero in [0.0] * ROUNDS + [-0.0] * ROUNDS:
        assert np.signbit(api.mul(x, zero)[0, 0]) == np.signbit(zero)


def test_a_wrong_call_is_refused_after_a_right_one_recurred(api):
    x = np.eye(2)
    with tenon.options(kernel="absent"), pytest.raises(NotImplementedError):
        api.cholesky(x)  # This loads every module now. Loading one makes all calls new.
    for _ in range(ROUNDS):
        api.mul(x.astype(int), 2)
    for _ in range(ROUNDS):
        api.cholesky(x, True)
    with pytest.raises(TypeError, match="must be bool"):
        api.cholesky(x, 1)
    with pytest.raises(TypeError):
        api.mul(x.astype(int), 2.5)
    with pytest.raises(tenon.LinAlgError, match=r"la.cholesky: .*\(leading minor 1\)"):
        api.cholesky(-x, True)
    with tenon.options(kernel="absent"), pytest.raises(NotImplementedError, match="absent"):
        api.cholesky(x, True)
    with tenon.Program():
        assert isinstance(api.cholesky(x, True), tenon.Value)
    assert by_shortcut(api.cholesky(x, True))


def test_dtypes_and_numpy_floats_are_told_apart(api):
    x = np.ones(2, np.float32)
    spellings = ["int8", "int16", "complex64", "complex128", int, np.int8, np.dtype("i2"), x.dtype]
    for dtype in spellings * 2:
        for _ in range(ROUNDS):
            assert api.cast(x, dtype).dtype == dtype
    assert by_shortcut(api.cast(x, dtype))
    with pytest.raises(ValueError, match="null character"):
        api.cast(x, "int8\0")
    for k in np.repeat([2.0, 3.0], ROUNDS):
        assert_array_equal(api.mul(x, k), np.full(2, k, np.float32), strict=True)
        assert api.neg(k) == -k


@pytest.mark.parametrize("step", [1, -1, 2])
def test_out_may_lie_anywhere_beside_or_on_an_operand(api, step):
    for start in [*range(30)] * 2:
        memory, expected = np.arange(40.0), np.arange(40.0)
        for where in (np.s_[start : start + 4], np.s_[start : start + 8 : 2]):
            out = memory[where]
            assert api.neg(memory[16::step][:4], out=out) is out
            expected[where] = -expected[16::step][:4]
            assert_array_equal(memory, expected)

    for _ in range(ROUNDS):
        api.neg(np.ones(4), out=memory[:4])
    memory.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        api.neg(np.ones(4), out=memory[:4])


def test_views_are_of_each_calls_own_array(api):
    def layouts(step):
        x = np.arange(6.0).reshape(2, 3) + step
        frozen = x.copy()
        frozen.flags.writeable = False
        return [x, frozen, x.T, x[::-1], x.astype(">f8"), x.view("i8")]

    for which in range(len(layouts(0))):
        for step in range(ROUNDS):
            x = layouts(step)[which]
            pairs = [(api.reshape(x, [-1]), x.reshape(-1)), (api.transpose(x), x.T)]
            pairs += [(api.slice(x, [1], [start], [9]), x[:, start:]) for start in (1, 2, 3)]
            for result, expected in pairs:
                assert_array_equal(result, expected)
                if x.dtype.isnative and expected.size:
                    assert np.shares_memory(result, x) == np.shares_memory(expected, x)
                    assert result.flags.writeable == expected.flags.writeable
    for _ in range(ROUNDS):
        out = np.empty((3, 2), x.dtype)
        assert api.transpose(x, out=out) is out
        assert_array_equal(out, x.T)


def test_options_are_told_apart(api, tmp_path):
    a = np.eye(3)
    for kernel in [None, *(kernel.name for kernel in tenon.kernels("base.neg")[:1])]:
        for _ in range(ROUNDS):
            with tenon.options(kernel=kernel, threads=1):
                result = api.neg(a)
        assert by_shortcut(result)
    for _ in range(ROUNDS):
        with tenon.options(threads=1, kernel="absent"), pytest.raises(NotImplementedError):
            api.neg(a)
        with tenon.options(threads=1, memory_cap=8), pytest.raises(MemoryError):
            api.neg(a)
    with tenon.trace(tmp_path / "trace.json"):
        for _ in range(ROUNDS):
            api.neg(a)
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert sum(event["name"] == "base.neg" for event in events) == ROUNDS


def test_several_results(api, spd):
    a = spd(2, 3, 3)
    for _ in range(ROUNDS):
        factor, info = api.cholesky_ex(a * [[[1]], [[-1]]])
        assert_allclose(factor[0], np.linalg.cholesky(a[0]))
        assert info.tolist() == [0, 1]
    assert by_shortcut(info)


def test_torch_tensors(api):
    torch = pytest.importorskip("torch")
    for step in range(ROUNDS):
        result = api.neg(torch.full((2,), float(step)))
        assert type(result) is torch.Tensor
        assert result.tolist() == [-step, -step]
        out = torch.empty(2)
        assert api.neg(result, out=out) is out
        assert out.tolist() == [step, step]
    assert api.neg(torch.ones(2, requires_grad=True)).requires_grad

    z = torch.tensor([1 + 2j, 3 + 4j])
    for _ in range(ROUNDS):
        api.neg(z), api.neg(z.imag)
    assert api.neg(z.conj()).tolist() == [-1 + 2j, -3 + 4j]
    assert api.neg(z.conj().imag).tolist() == [2, 4]


def test_every_dtype_of_torch_is_told_apart():
    torch = pytest.importorskip("torch")
    names = (
        "bool uint8 int8 int16 int32 int64 uint16 uint32 uint64 float16 bfloat16 float32 float64"
    )
    dtypes = [getattr(torch, name) for name in [*names.split(), "complex64", "complex128"]]
    jitted = tenon.jit(lambda x: tenon.cast(x, "complex128"))
    for dtype in dtypes * 2:
        x = torch.tensor([[1, 0, 1], [0, 0, 1]]).to(dtype).T[1:]
        for _ in range(ROUNDS):
            assert tenon.cast(x, "complex128").tolist() == jitted(x).tolist() == [[0, 0], [1, 1]]
    with pytest.raises(TypeError):
        tenon.cast(x.real.to(torch.float8_e5m2), "complex128")


def test_a_result_keeps_its_memory_while_anything_uses_it(api):
    kept = []
    for step in range(3 * ROUNDS):
        result = api.neg(np.full(4, step))
        result.flags.writeable = False
        result.flags.writeable = True
        kept.append([result[1:], memoryview(result), None][step % 3])
    assert by_shortcut(result)
    assert [x[1] for x in kept if x is not None] == [-k for k in range(3 * ROUNDS) if k % 3 < 2]
