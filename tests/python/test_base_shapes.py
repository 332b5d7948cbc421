"""The ops that re-index, join and pick from tensors, against NumPy."""

import numpy as np
import pytest
from base_support import DTYPES, INTEGERS, Draw, assert_same

import tenon


def arrays(name, lowest_rank=0, limit=3000):
    draw = Draw(name)
    for dtype in DTYPES * 10:
        yield draw, draw.array(draw.shape(lowest_rank, limit=limit), dtype)


def test_transpose_and_expand_dims():
    for draw, x in arrays("transpose"):
        order = [
            int(axis) - draw.choice([0, x.ndim]) for axis in draw.generator.permutation(x.ndim)
        ]
        assert_same(tenon.transpose(x), x.T, x)
        assert_same(tenon.transpose(x, order), x.transpose(order), x)
        added = draw.axes(x.ndim + 1)[:1]
        assert_same(tenon.expand_dims(x, added), np.expand_dims(x, added), x)


def test_reshape():
    for draw, x in arrays("reshape"):
        shape = [int(size) for size in draw.choice([x.shape, draw.generator.permutation(x.shape)])]
        if len(shape) > 1 and draw.integer(0, 1):
            at = draw.integer(0, len(shape) - 2)
            shape[at : at + 2] = [shape[at] * shape[at + 1]]
        if shape and shape[-1] % 2 == 0:
            shape[-1:] = [2, shape[-1] // 2]
        shape.insert(draw.integer(0, len(shape)), 1)
        if x.size:
            shape[draw.integer(0, len(shape) - 1)] = -1
        assert_same(tenon.reshape(x, shape), x.reshape(shape), x)


def test_diagonal():
    for draw, x in arrays("diagonal", 2):
        first, second = map(int, draw.generator.permutation(x.ndim)[:2])
        arguments = (draw.integer(-5, 5), first, second - x.ndim)
        assert_same(tenon.diagonal(x, *arguments), x.diagonal(*arguments), x)


def test_slice():
    for draw, x in arrays("slice"):
        axes = draw.axes(x.ndim)
        bounds = [*range(-9, 10), 40, 2**63 - 1, -(2**63)]
        starts, ends = ([draw.choice(bounds) for _ in axes] for _ in range(2))
        steps = [draw.choice([1, 1, 2, -1, -3, 2**63 - 1, -(2**63)]) for _ in axes]
        key, dropped = [slice(None)] * x.ndim, []
        for axis, start, end, step in zip(axes, starts, ends, steps, strict=True):
            key[axis] = slice(start, end, step)
            if -x.shape[axis] <= start < x.shape[axis] and draw.integer(0, 3) == 0:
                key[axis] = start
                dropped.append(axis)
        assert_same(tenon.slice(x, axes, starts, ends, steps, dropped), x[tuple(key)], x)


def test_take():
    for draw, x in arrays("take", 1, limit=500):
        axis = draw.choice([None, draw.integer(-x.ndim, x.ndim - 1)])
        size = min(x.size if axis is None else x.shape[axis], 127)
        dtype = draw.choice(INTEGERS)
        lowest = 0 if dtype.startswith("u") else -size
        shape = draw.shape(0, 2, 200) if size else (0,)
        indices = draw.generator.integers(lowest, max(size, 1), shape, dtype).T
        assert_same(tenon.take(x, indices, axis), x.take(indices.astype(int), axis), x, indices)


@pytest.mark.parametrize("index", [5, -6, 2**63 - 1, -(2**63), np.uint64(2**64 - 1), np.uint8(255)])
@pytest.mark.parametrize("count", [1, 100_000])
def test_an_index_out_of_range_is_an_error(index, count):
    indices = np.zeros(count, np.asarray(index).dtype)
    indices[-1] = index
    with pytest.raises(ValueError, match=f"index {index} is out of range"):
        tenon.take(np.ones((2, 5)), indices, 1)


def test_nothing_can_be_taken_from_an_empty_axis():
    with pytest.raises(ValueError, match="index 0 is out of range for axis 0, of size 0"):
        tenon.take(np.ones((0, 2)), np.array([0]), 0)


def test_stack():
    for draw, x in arrays("stack"):
        xs = [x, *(draw.array(x.shape, x.dtype) for _ in range(draw.integer(0, 3)))]
        axis = draw.integer(-x.ndim - 1, x.ndim)
        assert_same(tenon.stack(xs, axis), np.stack(xs, axis), *xs)


def test_concat():
    for draw, x in arrays("concat", 1, limit=1200):
        axis = draw.integer(0, x.ndim - 1)
        sizes = [draw.choice([0, 1, 2, 3, 9]) for _ in range(draw.integer(0, 3))]
        xs = [x, *(draw.array((*x.shape[:axis], n, *x.shape[axis + 1 :]), x.dtype) for n in sizes)]
        axis -= draw.choice([0, x.ndim])
        assert_same(tenon.concat(xs, axis), np.concatenate(xs, axis), *xs)


@pytest.mark.parametrize("name", ["tril", "triu"])
def test_triangles(name):
    for draw, x in arrays(name, 2):
        k = draw.choice([0, 0, 1, -1, 3, -4, 2000, -2000])
        assert_same(getattr(tenon, name)(x, k), getattr(np, name)(x, k), x)


@pytest.mark.parametrize("shape", [(701, 403), (30_001, 3, 3), (2, 130_001)])
def test_large_results_are_split_without_a_seam(shape):
    draw = Draw(shape)
    x, y = draw.dense(shape, "float64"), draw.dense(shape, "float64")
    with tenon.options(threads=3):
        assert_same(tenon.tril(x, 1), np.tril(x, 1))
        for axis in (0, -1):
            indices = draw.generator.permutation(shape[axis])
            assert_same(tenon.concat([x, y], axis), np.concatenate([x, y], axis))
            assert_same(tenon.stack([x, y], axis), np.stack([x, y], axis))
            assert_same(tenon.take(x, indices, axis), x.take(indices, axis))


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("reshape", [[4, -1]], r"cannot reshape \[2, 3\] to \[4, -1\]"),
        ("reshape", [[2**62, 2**62, 6]], "cannot reshape"),
        ("reshape", [[-1, -1]], "may have one -1"),
        ("reshape", [[1] * 99], "rank 99"),
        ("transpose", [[0]], "'axes' has 1 axes, but 'x' has rank 2"),
        ("transpose", [[0, -2]], "axis 0 is given twice"),
        ("expand_dims", [[3]], "axis 3 is out of range"),
        ("diagonal", [0, 1, 1], "axis 1 is given twice"),
        ("slice", [[0], [0], [1], [0]], "a step must not be 0"),
        ("slice", [[0, 1], [0], [1]], "one entry for each"),
        ("slice", [[1], [3], [0], [], [1]], "index 3 is out of range for axis 1, of size 3"),
    ],
)
def test_bad_attributes_are_errors(name, arguments, message):
    with pytest.raises(ValueError, match=message):
        getattr(tenon, name)(np.ones((2, 3)), *arguments)


@pytest.mark.parametrize("threads", [1, 3])
def test_tall_and_narrow_operands_are_joined_in_bands(threads):
    x = np.arange(3 * 50_001.0).reshape(3, -1).T
    xs = [x, x[::-1, :1], x[:, :0], x[:, 1:].copy()]
    with tenon.options(threads=threads):
        assert_same(tenon.concat(xs, 1), np.concatenate(xs, 1))
        for axis in (1, 2):
            assert_same(tenon.stack([x, -x], axis), np.stack([x, -x], axis))


def test_joined_dtypes_must_match():
    with pytest.raises(TypeError, match="'xs' must have one dtype, but has f64 and f32"):
        tenon.concat([np.ones(2), np.ones(2, "float32")])


@pytest.mark.parametrize("name", ["stack", "concat"])
def test_joined_shapes_must_match(name):
    with pytest.raises(ValueError, match=r"tensor 1 is \[2, 4\], which does not match \[2, 3\]"):
        getattr(tenon, name)([np.ones((2, 3)), np.ones((2, 4))])
    with pytest.raises((TypeError, ValueError), match="xs"):
        getattr(tenon, name)([])


def test_rows_longer_than_a_task_are_copied_in_pieces():
    x = Draw("long rows").dense((3, 2, 150_001), "float64")
    assert_same(tenon.take(x, np.array([1, -2, 1]), axis=1), x[:, [1, 0, 1]])
    assert_same(
        tenon.concat([x[..., ::-1], x[..., ::2]], 2), np.dstack([x[..., ::-1], x[..., ::2]])
    )
    for k in (-1, 70_000, 150_000):
        assert_same(tenon.tril(x, k), np.tril(x, k))
        assert_same(tenon.triu(x, k), np.triu(x, k))
    with pytest.raises(ValueError, match="index 2 is out of range"):
        tenon.take(x, np.array([0, 2]), axis=1)


def test_a_huge_operand_is_made_dense_in_pieces():
    x = np.random.default_rng(0).integers(256, size=(4099, 4101), dtype="uint8").T
    assert_same(tenon.triu(x, -5000), x)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", "float64", "complex128"])
@pytest.mark.parametrize("offset", [0, 1], ids=["aligned", "misaligned"])
def test_every_kind_of_strided_copy_is_exact(dtype, offset):
    """Sides around those of a vector, a band and a tile, and one that makes several pieces."""
    size = np.dtype(dtype).itemsize
    for rows, columns in [(3, 5), (4, 4), (5, 9), (17, 7), (8, 33), (70, 67), (5, 300), (613, 911)]:
        memory = np.random.default_rng(0).integers(0, 64, 2 * rows * columns * size + 1, np.uint8)
        x = np.frombuffer(memory, dtype, 2 * rows * columns, offset).reshape(2, rows, columns)
        views = [x.mT, x.T, x[::-1, ::-1].mT, x[..., ::-1], x[..., ::2], x[..., 1:], x[..., :3]]
        for view in [*views, np.broadcast_to(x[..., :1], x.shape)]:
            expected = np.concatenate([view, view], -1)
            np.testing.assert_array_equal(tenon.concat([view, view], -1), expected)
