"""Shapes and axes. A *size* is an int, or an integer Value if it is not known until the run."""

import math
import operator
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np

from tenon._weak import mark_weak
from tenon.numpy._operands import Array, base, is_value

Size: TypeAlias = Any
Axes: TypeAlias = int | Sequence[int] | None

_END = 2**63 - 1


def static_shape(x: Array) -> tuple[int | None, ...]:
    """None stands for a size that is not known yet."""
    return x._shape if is_value(x) else tuple(x.shape)


def rank_of(x: Array) -> int:
    return len(static_shape(x))


def size_of(x: Array, axis: int) -> Size:
    size = static_shape(x)[axis]
    return mark_weak(base.size(x, axis), True) if size is None else size


def shape_of(x: Array) -> list[Size]:
    return [size_of(x, axis) for axis in range(rank_of(x))]


def count_of(x: Array, axes: Iterable[int]) -> Size:
    """The number of elements along `axes`."""
    return math.prod(size_of(x, axis) for axis in axes)


def known_size(x: Array, axis: int, function: str) -> int:
    size = static_shape(x)[axis]
    if size is None:
        raise ValueError(f"{function}: the size of axis {axis} must be known when it is traced")
    return size


def known_shape(x: Array, function: str) -> list[int]:
    return [known_size(x, axis, function) for axis in range(rank_of(x))]


def read_size(size: Any) -> Size:
    return size if is_value(size) else operator.index(size)


def read_shape(shape: Any) -> list[Size]:
    """From one size, or from several."""
    is_several = isinstance(shape, Sequence) or getattr(shape, "ndim", 0) > 0
    return [read_size(size) for size in (shape if is_several else [shape])]


def read_axis(axis: Any, rank: int) -> int:
    """Counted from the front."""
    axis = operator.index(axis)
    if not -rank <= axis < rank:
        raise np.exceptions.AxisError(axis, rank)
    return axis % rank


def read_axes(axis: Axes, rank: int) -> list[int]:
    """None is every axis."""
    if axis is None:
        return list(range(rank))
    axes = [read_axis(each, rank) for each in read_shape(axis)]
    if len(set(axes)) < len(axes):
        raise ValueError(f"an axis is repeated in {axis}")
    return axes


def other_axes(axes: Sequence[int], rank: int) -> list[int]:
    return [axis for axis in range(rank) if axis not in axes]


def flattened(x: Array) -> Array:
    return x if rank_of(x) == 1 else base.reshape(x, [-1])


def along(x: Array, axis: int | None) -> tuple[Array, int]:
    """An operand and its axis. As in NumPy, None means the flattened operand's."""
    return (flattened(x), 0) if axis is None else (x, read_axis(axis, rank_of(x)))


def with_rank(x: Array, rank: int) -> Array:
    """With leading axes of size 1, if it has too few."""
    missing = rank - rank_of(x)
    return base.expand_dims(x, range(missing)) if missing > 0 else x


def cut(x: Array, axis: int, start: Size = 0, stop: Size = _END) -> Array:
    """`x[start:stop]` on an axis."""
    return base.slice(x, [axis], [start], [stop])


def pick(x: Array, axis: int, place: Size) -> Array:
    """`x[place]` on an axis."""
    return base.slice(x, [axis], [place], [_END], drop_axes=[axis])


def reverse(x: Array, axes: list[int]) -> Array:
    count = len(axes)
    return base.slice(x, axes, [_END] * count, [-_END] * count, [-1] * count)


def merged(x: Array, *groups: list[int]) -> Array:
    """With one axis for each group of its axes."""
    moved = base.transpose(x, [axis for group in groups for axis in group])
    if all(len(group) == 1 for group in groups):
        return moved
    return base.reshape(moved, [count_of(x, group) for group in groups])
