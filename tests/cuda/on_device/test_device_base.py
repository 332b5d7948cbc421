"""base's CUDA kernels against its CPU kernels, which other tests compare with NumPy."""

import itertools

import ml_dtypes
import numpy as np
import pytest
from base_support import DTYPES, NUMBERS, ORDERED, Draw, assert_close, assert_same, quiet
from device_arrays import DeviceArray, upload

import tenon

pytestmark = quiet
BF16 = ml_dtypes.bfloat16


def on_both(op, *operands, **attributes):
    on_device = op(*map(DeviceArray, operands), **attributes)
    assert on_device.device == "cuda:0"
    return on_device.numpy(), op(*operands, **attributes)


@pytest.mark.parametrize(
    ("name", "count", "dtypes"),
    [
        ("add", 2, DTYPES),
        ("sub", 2, NUMBERS),
        ("mul", 2, DTYPES),
        ("div", 2, DTYPES),
        ("neg", 1, NUMBERS),
        ("less", 2, ORDERED),
        ("equal", 2, DTYPES),
        ("exp", 1, DTYPES),
        ("log", 1, DTYPES),
        ("sqrt", 1, DTYPES),
    ],
)
def test_elementwise_ops(name, count, dtypes):
    for dtype, trial in itertools.product(dtypes, range(4)):
        draw = Draw(name, dtype, trial)
        shape = draw.shape(limit=600)
        is_rounded_once = name not in ("exp", "log") and "complex" not in dtype
        special = "complex" not in dtype or name not in ("mul", "div")
        arrays = [draw.array(draw.broadcasting_to(shape), dtype, special) for _ in range(count)]
        assert_close(*on_both(getattr(tenon, name), *arrays), 0 if is_rounded_once else 4, *arrays)


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_complex_functions_at_their_edges(dtype):
    limits = np.finfo(dtype)
    sizes = [0.0, limits.smallest_subnormal, limits.tiny, 1e-9, 1, 89, 710, limits.max, np.inf]
    parts = np.array([np.nan, *sizes, *np.negative(sizes)], limits.dtype)
    z = np.stack(np.meshgrid(parts, parts), -1).view(dtype)[..., 0]
    for op in (tenon.exp, tenon.log, tenon.sqrt):
        actual, expected = on_both(op, z)
        assert_same(np.isinf(actual), np.isinf(expected))
        assert_same(np.isnan(actual), np.isnan(expected))
        finite = np.isfinite(expected)
        assert_close(actual[finite], expected[finite], 4, scale=abs(expected[finite] / 2) * 2)
    assert_same(*(x.view(limits.dtype) for x in on_both(tenon.div, z, np.zeros((), dtype))))


def test_where_and_every_cast():
    for source in [*DTYPES, BF16]:
        draw = Draw(str(source))
        x = (
            draw.dense((9, 20), "float32", special=True).astype(BF16)
            if source is BF16
            else draw.array((9, 20), source, special=True)
        )
        pairs = [on_both(tenon.where, draw.array((9, 1), "bool"), x, x[0, ::-1])]
        pairs += [on_both(tenon.cast, x, dtype=target) for target in [*DTYPES, BF16]]
        for pair in pairs:
            assert_same(*(y.astype("float32") if y.dtype == BF16 else y for y in pair), x)


@pytest.mark.parametrize("dtype", DTYPES)
def test_creation_triangles_and_joins(dtype):
    x = Draw(dtype).array((3, 4, 5), dtype, special=True)
    value = {"b": True, "c": 1.5 - 2j, "f": -0.1}.get(x.dtype.kind, 100)
    for make in (
        lambda: tenon.full([3, 100], value, dtype),
        lambda: tenon.full_int_array(list(range(100)), dtype),
        lambda: tenon.eye(3, 5, dtype),
        lambda: tenon.eye(5, 3, dtype),
        lambda: tenon.constant(x),
    ):
        with tenon.options(device="cuda"):
            made = make()
        assert_same(made.numpy(), make())
    for op, k in itertools.product([tenon.tril, tenon.triu], [-(2**63), -1, 0, 2, 2**63 - 1]):
        assert_same(*on_both(op, x, k=k))
    for op, axis in itertools.product([tenon.stack, tenon.concat], [0, 1, -1]):
        assert_same(*on_both(lambda *xs, op=op, axis=axis: op(xs, axis), x, x[::-1], x))


def test_a_recurring_call_stays_on_the_device():
    for _ in range(5):
        assert tenon.eye(2, device="cuda").numpy().tolist() == [[1, 0], [0, 1]]
        with tenon.options(device="cuda"):
            assert tenon.add(1.0, 2.0).numpy() == 3


@pytest.mark.parametrize("name", ["sum", "mean", "max", "logsumexp"])
def test_reductions(name):
    op = getattr(tenon, name)
    for dtype, trial in itertools.product(DTYPES if name in ("sum", "mean") else ORDERED, range(6)):
        draw = Draw(name, dtype, trial)
        x = draw.array(draw.shape(limit=3000), dtype, special=name in ("max", "logsumexp"))
        axes = draw.axes(x.ndim)
        if name == "max" and x.size == 0:
            continue
        scale = None
        if name != "max":
            sizes = abs(x.astype("complex128"))
            scale = 1 + abs(op(x, axes)) if name == "logsumexp" else op(sizes, axes)
        assert_close(*on_both(op, x, axis=axes), 0 if name == "max" else 8, x, scale=scale)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_long_sums_are_accurate_along_any_axis(dtype):
    tenths = np.full((300_001, 2), 0.1, dtype)
    for x, axis in ((tenths, 0), (tenths.T.copy(), 1)):
        assert_close(tenon.mean(upload(x), axis).numpy(), tenths[0], 8)


@pytest.mark.parametrize("dtype", DTYPES)
def test_matmul(dtype):
    for trial in range(25):
        draw = Draw(dtype, trial)
        batch = draw.shape(0, 3, 20)
        m, k, n = (draw.choice([0, 1, 1, 2, 3, 5, 9, 17]) for _ in range(3))
        flips = {"transpose_a": trial % 2 == 1, "transpose_b": trial % 3 == 1}
        a_shape = (*draw.broadcasting_to(batch), *((k, m) if flips["transpose_a"] else (m, k)))
        b_shape = (*draw.broadcasting_to(batch), *((n, k) if flips["transpose_b"] else (k, n)))
        a, b = (
            draw.array(draw.choice([*[shape] * 5, (k,)]), dtype) for shape in (a_shape, b_shape)
        )
        scale = tenon.matmul(*(abs(x.astype("complex128")) for x in (a, b)), **flips)
        assert_close(*on_both(tenon.matmul, a, b, **flips), 8, a, b, scale=scale)


def test_matmul_of_a_long_batch_and_of_bf16():
    a = Draw().generator.integers(-5, 5, (70_000, 2, 2)).astype("float32")
    assert_same(tenon.matmul(upload(a), upload(a)).numpy(), a @ a)
    halves = upload(a[:9].astype(BF16))
    assert_same(tenon.matmul(halves, halves).numpy().astype("float32"), a[:9] @ a[:9])


def test_matmul_keeps_every_digit_of_f32():
    a = Draw().dense((128, 128), "float32")
    assert_same(tenon.matmul(upload(a), tenon.eye(128, device="cuda")).numpy(), a)


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_matmul_takes_complex_numbers_aligned_as_their_parts(dtype):
    a = (np.arange(9).reshape(3, 3) * (1 + 2j)).astype(dtype)
    skewed, out = (DeviceArray(a, skew=a.itemsize // 2) for _ in range(2))
    assert_same(tenon.matmul(skewed, skewed).numpy(), a @ a)
    tenon.matmul(skewed, skewed, out=out)
    assert_same(tenon.cast(out, dtype).numpy(), a @ a)


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_cholesky_takes_complex_numbers_aligned_as_their_parts(dtype):
    a = np.array([[4, -2j], [2j, 2]], dtype)
    skewed, factor = (DeviceArray(a, skew=a.itemsize // 2) for _ in range(2))
    tenon.cholesky(skewed, out=factor)
    solution = tenon.cast(tenon.cholesky_solve(factor, skewed), dtype)
    np.testing.assert_allclose(solution.numpy(), np.eye(2), atol=1e-6)


def test_cholesky_ignores_the_imaginary_parts_of_the_diagonal():
    a = np.array([[4 + 1j, -2j], [2j, 2 - 3j]])
    np.testing.assert_allclose(tenon.cholesky(upload(a)).numpy(), [[2, 0], [1j, 1]], atol=1e-15)


def test_a_program_is_not_fused_into_ops_that_only_the_cpu_has():
    with tenon.Program() as program:
        a = program.input("a", (None, 4, 4), "float64")
        b = tenon.exp(a * 0.5 + tenon.eye(4, dtype="float64")) - a
        program.output(tenon.sum(b.mT @ b, axis=[-1])[:, 1:], tenon.reshape(b.mT, [-1]))
    x = Draw().dense((50, 4, 4), "float64")
    on_cpu, on_gpu = program.compile(), program.compile(device="cuda")
    assert "flow.map" in str(on_cpu) or "base.chain" in str(on_cpu)
    for moved, stayed, expected in zip(on_gpu(x), on_gpu(upload(x)), on_cpu(x), strict=True):
        np.testing.assert_allclose(moved, expected, 1e-12, 1e-9)
        assert_same(stayed.numpy(), moved)


def test_an_op_without_a_kernel_is_refused():
    with pytest.raises(NotImplementedError, match="base.take: no kernel for f64 on cuda"):
        tenon.take(upload(np.ones(2)), upload(np.zeros(1, "int64")))


def test_a_call_works_after_one_that_ran_out_of_memory():
    with pytest.raises(MemoryError, match="cuda:0: out of memory for 8796093022208 bytes"):
        tenon.full([2**41], 1, device="cuda")
    assert tenon.sum(tenon.full([5], 1, device="cuda")).numpy() == 5
