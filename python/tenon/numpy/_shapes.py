"""Views: the same elements, in another shape or order."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tenon.numpy._operands import Array, base, copy_of, is_value, operand
from tenon.numpy._sizes import (
    Axes,
    Size,
    count_of,
    cut,
    known_size,
    other_axes,
    pick,
    rank_of,
    read_axes,
    read_axis,
    read_shape,
    read_size,
    reverse,
    shape_of,
    size_of,
    static_shape,
    with_rank,
)

__all__ = [
    "array_split", "atleast_1d", "atleast_2d", "atleast_3d", "broadcast_arrays", "broadcast_shapes",
    "broadcast_to", "diagonal", "expand_dims", "flip", "fliplr", "flipud", "hsplit",
    "matrix_transpose", "moveaxis", "ndim", "permute_dims", "ravel", "reshape", "rot90", "shape",
    "size", "split", "squeeze", "swapaxes", "transpose", "unstack", "vsplit",
]  # fmt: skip


def shape(a: Any) -> tuple[Size, ...]:
    """A size that is not known until the run is a Value."""
    return tuple(shape_of(operand(a)))


def ndim(a: Any) -> int:
    return rank_of(operand(a))


def size(a: Any, axis: Axes = None) -> Size:
    a = operand(a)
    return count_of(a, read_axes(axis, rank_of(a)))


def reshape(a: Any, /, shape: Any, order: str = "C", *, copy: bool | None = None) -> Array:
    """It is a view if it can be. `copy` insists on a copy, or on none."""
    a, sizes = operand(a), read_shape(shape)
    if order == "F":
        return base.transpose(reshape(base.transpose(a), sizes[::-1], copy=copy))
    if order != "C":
        raise ValueError(f"the order must be 'C' or 'F', but is {order!r}")
    result = base.reshape(copy_of(a) if copy else a, sizes)
    is_checked = copy is False and isinstance(result, np.ndarray) and result.size
    if is_checked and not np.may_share_memory(a, result):
        raise ValueError("reshape: these strides need a copy, but copy=False")
    return result


def ravel(a: Any, order: str = "C") -> Array:
    return reshape(a, -1, order)


def transpose(a: Any, axes: Axes = None) -> Array:
    """With its axes in the given order, or else reversed."""
    a = operand(a)
    return base.transpose(a, None if axes is None else read_axes(axes, rank_of(a)))


permute_dims = transpose


def swapaxes(a: Any, axis1: int, axis2: int) -> Array:
    a = operand(a)
    order = list(range(rank_of(a)))
    first, second = read_axis(axis1, len(order)), read_axis(axis2, len(order))
    order[first], order[second] = second, first
    return base.transpose(a, order)


def matrix_transpose(x: Any, /) -> Array:
    return swapaxes(x, -2, -1)


def moveaxis(a: Any, source: Axes, destination: Axes) -> Array:
    a = operand(a)
    sources, destinations = read_axes(source, rank_of(a)), read_axes(destination, rank_of(a))
    if len(sources) != len(destinations):
        raise ValueError(f"moveaxis: the axes {source} cannot go to the places {destination}")
    order = other_axes(sources, rank_of(a))
    for place, axis in sorted(zip(destinations, sources, strict=True)):
        order.insert(place, axis)
    return base.transpose(a, order)


def expand_dims(a: Any, axis: int | Sequence[int] = 0) -> Array:
    a = operand(a)
    return base.expand_dims(a, read_axes(axis, rank_of(a) + len(read_shape(axis))))


def squeeze(a: Any, axis: Axes = None) -> Array:
    """Without the given axes, or without all whose size is 1."""
    a = operand(a)
    axes, sizes = read_axes(axis, rank_of(a)), static_shape(a)
    if axis is None:
        axes = [each for each in axes if known_size(a, each, "squeeze") == 1]
    if any(sizes[each] not in (1, None) for each in axes):
        raise ValueError(f"squeeze: axis {axis} of the shape {sizes} must have size 1")
    if any(sizes[each] is None for each in axes):  # The run checks this.
        return base.reshape(a, [size_of(a, each) for each in other_axes(axes, len(sizes))])
    return base.slice(a, axes, [0] * len(axes), [1] * len(axes), drop_axes=axes)


def _one_or_all(arrays: list[Array]) -> Any:
    return arrays[0] if len(arrays) == 1 else tuple(arrays)


def atleast_1d(*arys: Any) -> Any:
    return _one_or_all([with_rank(operand(a), 1) for a in arys])


def atleast_2d(*arys: Any) -> Any:
    return _one_or_all([with_rank(operand(a), 2) for a in arys])


def atleast_3d(*arys: Any) -> Any:
    matrices = [atleast_2d(a) for a in arys]
    return _one_or_all([expand_dims(a, 2) if rank_of(a) == 2 else a for a in matrices])


def _broadcast_size(first: Size, second: Size) -> Size:
    """If either is unknown, what is broadcast to it is checked in the run."""
    if is_value(first) and is_value(second):
        return base.where(base.equal(first, 1), second, first)
    if is_value(first) or is_value(second):
        unknown, known = (first, second) if is_value(first) else (second, first)
        return unknown if known == 1 else known
    if first != second and 1 not in (first, second):
        raise ValueError(f"the sizes {first} and {second} do not broadcast")
    return second if first == 1 else first


def broadcast_shapes(*shapes: Any) -> tuple[Size, ...]:
    result: list[Size] = []
    for sizes in map(read_shape, shapes):
        result[:0] = [1] * (len(sizes) - len(result))
        for axis in range(-len(sizes), 0):
            result[axis] = _broadcast_size(result[axis], sizes[axis])
    return tuple(result)


def broadcast_to(array: Any, shape: Any) -> Array:
    return base.broadcast_to(operand(array), read_shape(shape))


def broadcast_arrays(*args: Any) -> tuple[Array, ...]:
    arrays = [operand(a) for a in args]
    common = broadcast_shapes(*map(shape_of, arrays))
    return tuple(base.broadcast_to(a, common) for a in arrays)


def flip(m: Any, axis: Axes = None) -> Array:
    m = operand(m)
    return reverse(m, read_axes(axis, rank_of(m)))


def flipud(m: Any) -> Array:
    return flip(m, 0)


def fliplr(m: Any) -> Array:
    return flip(m, 1)


def rot90(m: Any, k: int = 1, axes: tuple[int, int] = (0, 1)) -> Array:
    """Turned `k` times by a quarter, from the first of `axes` towards the second."""
    m = operand(m)
    for _ in range(k % 4):
        m = swapaxes(flip(m, axes[1]), *axes)
    return m


def diagonal(a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    a = operand(a)
    return base.diagonal(a, offset, read_axis(axis1, rank_of(a)), read_axis(axis2, rank_of(a)))


def unstack(x: Any, /, *, axis: int = 0) -> tuple[Array, ...]:
    x = operand(x)
    axis = read_axis(axis, rank_of(x))
    return tuple(pick(x, axis, place) for place in range(known_size(x, axis, "unstack")))


def array_split(ary: Any, indices_or_sections: Any, axis: int = 0) -> list[Array]:
    """The parts between some indices, or a number of parts whose sizes differ by at most 1."""
    ary, parts = operand(ary), indices_or_sections
    axis = read_axis(axis, rank_of(ary))
    length = size_of(ary, axis)
    if isinstance(parts, Sequence) or ndim(parts):
        bounds = [0, *map(read_size, parts), length]
    elif parts <= 0:
        raise ValueError(f"the number of parts must be positive, but is {parts}")
    else:
        least = base.minimum if is_value(length) else min
        bounds = [length // parts * at + least(length % parts, at) for at in range(parts + 1)]
    return [cut(ary, axis, *bounds[at : at + 2]) for at in range(len(bounds) - 1)]


def split(ary: Any, indices_or_sections: Any, axis: int = 0) -> list[Array]:
    """`array_split`, for which a number of parts must divide the size."""
    parts = array_split(ary, indices_or_sections, axis)
    is_count = isinstance(indices_or_sections, int | np.integer)
    if is_count and (length := known_size(operand(ary), axis, "split")) % len(parts):
        raise ValueError(f"split: a size of {length} does not divide into {len(parts)} equal parts")
    return parts


def hsplit(ary: Any, indices_or_sections: Any) -> list[Array]:
    return split(ary, indices_or_sections, min(ndim(ary) - 1, 1))


def vsplit(ary: Any, indices_or_sections: Any) -> list[Array]:
    return split(ary, indices_or_sections, 0)
