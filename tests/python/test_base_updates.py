"""take_along_axis, scatter and update_slice against NumPy."""

import itertools

import numpy as np
import pytest
from base_support import DTYPES, Draw, assert_same, quiet

import tenon

pytestmark = quiet


def indices_for(draw, size, shape):
    shape = shape if size else (0,) * max(len(shape), 1)
    return np.asarray(draw.array(shape, "int64") % max(2 * size, 1) - size).T.copy().T


def scattered(x, indices, updates, axis, add):
    result = x.astype("float32" if x.dtype == "float16" else x.dtype)
    where = (*[slice(None)] * (axis % x.ndim), indices.ravel())
    updates = np.broadcast_to(updates, x.take(indices, axis).shape).reshape(result[where].shape)
    if add:
        np.add.at(result, where, updates)
    else:
        for place, index in enumerate(where[-1]):
            result[(*where[:-1], index)] = updates[(*where[:-1], place)]
    return result.astype(x.dtype)


def test_take_along_axis_agrees_with_numpy():
    draw = Draw("take_along_axis")
    for dtype in DTYPES * 12:
        shape = draw.shape(1, sizes=[1, 2, 3, 7, 33])
        axis = draw.integer(-len(shape), len(shape) - 1)
        x, like = (draw.array([draw.choice([1, n, n]) for n in shape], dtype) for _ in range(2))
        indices = indices_for(draw, x.shape[axis], like.shape)
        expected = np.take_along_axis(x, indices, axis)
        assert_same(tenon.take_along_axis(x, indices, axis), expected, x, indices)


@pytest.mark.parametrize("add", [False, True])
def test_scatter_agrees_with_numpy(add):
    draw = Draw("scatter", add)
    for dtype in DTYPES * 12:
        x = draw.array(draw.shape(1, 3, limit=1200), dtype)
        axis = draw.integer(-x.ndim, x.ndim - 1)
        indices = indices_for(draw, x.shape[axis], draw.shape(0, 2, limit=40))
        updates = draw.array(draw.broadcasting_to(x.take(indices, axis).shape), dtype)
        expected = scattered(x, indices, updates, axis, add)
        assert_same(tenon.scatter(x, indices, updates, axis, add), expected, x, indices, updates)


def test_update_slice_agrees_with_numpy():
    draw = Draw("update_slice")
    for dtype in DTYPES * 12:
        x = draw.array(draw.shape(), dtype)
        axes = draw.axes(x.ndim)
        starts, ends = ([draw.integer(-9, 9) for _ in axes] for _ in range(2))
        steps = [draw.choice([1, 1, 2, -1, -3]) for _ in axes]
        where, dropped = [slice(None)] * x.ndim, []
        for axis, start, end, step in zip(axes, starts, ends, steps, strict=True):
            where[axis] = slice(start, end, step)
            if abs(start) < x.shape[axis] and draw.integer(0, 2) == 0:
                where[axis] = start
                dropped.append(axis)
        expected = x.copy()
        updates = draw.array(draw.broadcasting_to(x[tuple(where)].shape), dtype)
        expected[tuple(where)] = updates
        actual = tenon.update_slice(x, updates, axes, starts, ends, steps, dropped)
        assert_same(actual, expected, x, updates)


@pytest.mark.parametrize("shape", [(300_007,), (701, 603), (3, 100_001)])
def test_large_inputs_are_split_without_a_seam(shape):
    draw = Draw(shape)
    x, y = draw.dense(shape, "float32"), draw.dense(shape, "float32")
    with tenon.options(threads=3):
        for axis in range(x.ndim):
            indices = draw.generator.integers(0, shape[axis], shape[axis])
            expected = scattered(x, indices, y, axis, True)
            assert_same(tenon.scatter(x, indices, y, axis, True), expected)
            indices = draw.generator.integers(0, shape[axis], shape)
            expected = np.take_along_axis(x, indices, axis)
            assert_same(tenon.take_along_axis(x, indices, axis), expected)


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("take_along_axis", [[[0], [3]]], "index 3 is out of range for axis 1, of size 3"),
        ("take_along_axis", [[[-3]], 0], "index -3 is out of range for axis 0, of size 2"),
        ("take_along_axis", [[0]], r"'x' is \[2, 3\] and 'indices' is \[1\]"),
        ("take_along_axis", [[[0]] * 3], "broadcast apart from axis 1"),
        ("scatter", [[0, 2], 1.0], "index 2 is out of range for axis 0, of size 2"),
        ("scatter", [[-4], 1.0, 1], "index -4 is out of range for axis 1, of size 3"),
        ("scatter", [[0], np.ones(2)], r"'updates' is \[2\], which does not broadcast to \[1, 3\]"),
        ("update_slice", [np.ones(3), [1], [1], [3]], r"does not broadcast to \[2, 2\]"),
        ("update_slice", [1.0, [0], [2], [0], [], [0]], "index 2 is out of range for axis 0"),
    ],
)
def test_bad_indices_and_shapes_are_errors(name, arguments, message):
    with pytest.raises(ValueError, match=message):
        getattr(tenon, name)(np.ones((2, 3)), np.asarray(arguments[0]), *arguments[1:])


UPDATES = {
    "take": (lambda x, i, u: tenon.add(tenon.take(x, i, 0), u), (3,), (5,)),
    "along": (lambda x, i, u: tenon.add(tenon.take_along_axis(x, i, 1), u), (1, 3), (3,)),
    "rows": (lambda x, i, u: tenon.scatter(x, i, u, 0, True), (2, 3), (5,)),
    "columns": (lambda x, i, u: tenon.scatter(x, i, u, -1), (3,), (4, 1)),
    "slice": (lambda x, i, u: tenon.update_slice(x, u, [-1], [1], [4]), (), (3,)),
    "index": (lambda x, i, u: tenon.update_slice(x, u, [0], [i], [0], [], [0]), (), ()),
}


@pytest.mark.parametrize("case", UPDATES)
def test_any_of_the_operands_may_be_mapped(case):
    f, *shapes = UPDATES[case]
    draw = Draw(case)
    x, updates = draw.dense((6, 4, 5), "float64"), draw.dense((6, *shapes[1]), "float64")
    batches = x, indices_for(draw, 4, (6, *shapes[0])), updates
    for axes in list(itertools.product([0, None], repeat=3))[:-1]:
        pairs = list(zip(batches, axes, strict=True))
        expected = [f(*(a[k if axis == 0 else 0, ...] for a, axis in pairs)) for k in range(6)]
        given = [a if axis == 0 else a[0, ...] for a, axis in pairs]
        assert_same(tenon.vmap(f, axes)(*given), expected)


def test_a_mapped_index_cannot_reach_another_item():
    with pytest.raises(ValueError, match="index 4 is out of range"):
        tenon.vmap(lambda x, i: tenon.scatter(x, i, 1.0))(np.ones((2, 4)), np.array([4, 0]))


@pytest.mark.parametrize("shape", [(), (2,), (1, 2), (9000, 2)])
def test_updates_that_leave_the_first_axis_alone_join_a_group(shape):
    @tenon.jit
    def f(x, indices, updates):
        x = tenon.scatter(tenon.neg(x), indices, updates, 1, True)
        return tenon.update_slice(x, updates, [1], [0], [2])

    draw = Draw(shape)
    arguments = draw.dense((9000, 5), "float64"), np.array([4, 4]), draw.dense(shape, "float64")
    assert str(f.trace(*arguments).compile()).count("flow.map") == 1
    assert_same(f(*arguments), f.__wrapped__(*arguments))
