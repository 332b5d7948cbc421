"""Copies that join arrays, or repeat the elements of one."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from tenon._errors import Untraceable
from tenon._weak import is_number
from tenon.numpy import _elementwise as each
from tenon.numpy._creation import full
from tenon.numpy._operands import (
    Array,
    as_type,
    base,
    copy_of,
    dtype_of,
    guarded,
    into,
    is_value,
    operand,
    promote_arrays,
)
from tenon.numpy._shapes import atleast_1d, atleast_2d, atleast_3d, expand_dims, moveaxis
from tenon.numpy._sizes import (
    Axes,
    Size,
    along,
    cut,
    flattened,
    rank_of,
    read_axis,
    read_shape,
    shape_of,
    size_of,
    static_shape,
    with_rank,
)

__all__ = [
    "append", "block", "column_stack", "concat", "concatenate", "dstack", "hstack", "insert", "pad",
    "repeat", "roll", "stack", "tile", "vstack",
]  # fmt: skip


def _members(arrays: Iterable[Any], dtype: Any) -> list[Array]:
    members = promote_arrays(arrays, dtype)
    if not members:
        raise ValueError("there must be at least one array to join")
    return members


def concat(arrays: Any, /, axis: int | None = 0, out: Any = None, *, dtype: Any = None) -> Array:
    """Joined along an axis, or flattened and joined if that is None."""
    parts, axes = zip(*(along(x, axis) for x in _members(arrays, dtype)), strict=True)
    return into(out, base.concat(parts, axes[0]))


concatenate = concat


def stack(arrays: Any, axis: int = 0, out: Any = None, *, dtype: Any = None) -> Array:
    parts = _members(arrays, dtype)
    return into(out, base.stack(parts, read_axis(axis, rank_of(parts[0]) + 1)))


def hstack(tup: Any, *, dtype: Any = None) -> Array:
    parts = _members(map(atleast_1d, tup), dtype)
    return base.concat(parts, min(rank_of(parts[0]) - 1, 1))


def vstack(tup: Any, *, dtype: Any = None) -> Array:
    return concat(map(atleast_2d, tup), 0, dtype=dtype)


def dstack(tup: Any) -> Array:
    return concat(map(atleast_3d, tup), 2)


def column_stack(tup: Any) -> Array:
    parts = map(atleast_1d, tup)
    return concat([expand_dims(x, 1) if rank_of(x) == 1 else x for x in parts], 1)


def append(arr: Any, values: Any, axis: int | None = None) -> Array:
    return concat([arr, values], axis)


def insert(arr: Any, obj: Any, values: Any, axis: int | None = None) -> Array:
    """With `values` before one place on an axis."""
    x, axis = along(operand(arr), axis)
    if is_value(obj) or np.ndim(obj) or isinstance(obj, slice):
        raise Untraceable("insert: it takes one int as the place; join slices with concatenate")
    size = static_shape(x)[axis]
    if size is not None and not -size <= obj <= size:
        raise IndexError(f"insert: index {obj} is out of range for axis {axis} of size {size}")
    new = moveaxis(with_rank(as_type(operand(values), dtype_of(x)), rank_of(x)), 0, axis)
    sizes = shape_of(x)
    sizes[axis] = size_of(new, axis)
    return base.concat(
        [cut(x, axis, 0, obj), base.broadcast_to(new, sizes), cut(x, axis, obj)], axis
    )


def block(arrays: Any) -> Array:
    """Joins nested lists of blocks: the innermost along the last axis, and so on outwards."""

    def join(item: Any) -> tuple[Array, int]:
        if not isinstance(item, list):
            return operand(item), 0
        parts, depths = zip(*map(join, item), strict=True) if item else ((), ())
        if len(set(depths)) != 1:
            raise ValueError("block: the lists must all be nested equally deep, and not be empty")
        depth = depths[0] + 1
        rank = max(depth, *map(rank_of, parts))
        return concat([with_rank(part, rank) for part in parts], -depth), depth

    return join(arrays)[0] if isinstance(arrays, list) else copy_of(operand(arrays))


def _repeated(x: Array, counts: dict[int, Size], *, is_inner: bool) -> Array:
    """Repeats along each axis in `counts`: each element if `is_inner`, and else the whole."""
    new_axes: list[int] = []
    spread: list[Size] = []
    joined = []
    for axis, size in enumerate(shape_of(x)):
        if axis in counts:
            new_axes.append(len(spread) + is_inner)
            spread += [size, counts[axis]] if is_inner else [counts[axis], size]
        else:
            spread.append(size)
        joined.append(size * counts[axis] if axis in counts else size)
    return base.reshape(copy_of(base.broadcast_to(base.expand_dims(x, new_axes), spread)), joined)


def tile(A: Any, reps: Any) -> Array:
    counts = read_shape(reps)
    x = with_rank(operand(A), len(counts))
    return _repeated(x, dict(enumerate(counts, rank_of(x) - len(counts))), is_inner=False)


def repeat(a: Any, repeats: Any, axis: int | None = None) -> Array:
    """Each element `repeats` times, which may be a count for each."""
    x, axis = along(operand(a), axis)
    counts = operand(repeats)
    if dtype_of(counts).kind not in "iub" and static_shape(counts) != (0,):
        raise TypeError(f"repeat: the counts must be integers, but are {dtype_of(counts)}")
    if static_shape(counts) in ((), (1,)):
        return _repeated(x, {axis: read_shape(counts)[0]}, is_inner=True)

    counts = base.broadcast_to(as_type(counts, np.dtype(np.int64)), [size_of(x, axis)])
    total = guarded(base.sum(counts), base.less(-1, counts), -1, "repeat: a count is negative")
    places = base.searchsorted(base.cumsum(counts), base.arange(total), right=True)
    return base.take(x, places, axis)


def roll(a: Any, shift: Any, axis: Axes = None) -> Array:
    """Moves the elements along, and those that fall off one end come in at the other."""
    x = operand(a)
    if axis is None:
        return base.reshape(roll(flattened(x), shift, 0), shape_of(x))
    shifts, axes = read_shape(shift), read_shape(axis)
    if len(shifts) != len(axes) and 1 not in (len(shifts), len(axes)):
        raise ValueError(f"roll: there are {len(shifts)} shifts for {len(axes)} axes")
    if not shifts or not axes:
        return copy_of(x)
    for at in range(max(len(shifts), len(axes))):
        moved, count = read_axis(axes[at % len(axes)], rank_of(x)), shifts[at % len(shifts)]
        size = size_of(x, moved)
        if is_value(size) or is_value(count):  # The sizes of two slices would be unknown.
            x = base.take(x, each.remainder(each.subtract(base.arange(size), count), size), moved)
        else:
            first = -count % max(size, 1)
            x = base.concat([cut(x, moved, first), cut(x, moved, 0, first)], moved)
    return x


def _reflected(places: Array, period: Size, last: Size) -> Array:
    places = each.remainder(places, period)
    return each.minimum(places, each.subtract(last, places))


# Where each place, which may lie beyond either end, takes its element from.
_PADDINGS = {
    "edge": lambda places, size: each.minimum(each.maximum(places, 0), size - 1),
    "wrap": each.remainder,
    "reflect": lambda places, size: _reflected(places, 2 * size - 2, 2 * size - 2),
    "symmetric": lambda places, size: _reflected(places, 2 * size, 2 * size - 1),
}


def _pairs(given: Any, rank: int) -> list[Any]:
    """Broadcasts a number, a pair or a pair for each axis to the last of those."""

    def spread(item: Any, count: int) -> list[Any]:
        is_single = not isinstance(item, list | tuple) and not getattr(item, "ndim", 0)
        items = [item] if is_single else list(item)
        if len(items) not in (1, count):
            raise ValueError(f"pad: {given} must broadcast to a pair for each of {rank} axes")
        return items * count if len(items) == 1 else items

    is_nested = not is_number(given) and rank_of(operand(given)) == 2
    return [spread(pair, 2) for pair in spread(given if is_nested else [given], rank)]


def pad(array: Any, pad_width: Any, mode: str = "constant", *, constant_values: Any = 0) -> Array:
    """The mode is "constant", "edge", "wrap", "reflect" or "symmetric"."""
    if mode != "constant" and mode not in _PADDINGS:
        raise ValueError(f"pad: the mode must be one of {['constant', *_PADDINGS]}, not {mode!r}")
    x = operand(array)
    rank = rank_of(x)
    fills = _pairs(constant_values, rank)
    for axis, widths in enumerate(map(read_shape, _pairs(pad_width, rank))):
        if any(not is_value(width) and width < 0 for width in widths):
            raise ValueError(f"pad: a width must not be negative, but they are {pad_width}")
        sizes = shape_of(x)
        if mode == "constant":
            before, after = (
                full([*sizes[:axis], width, *sizes[axis + 1 :]], fill, dtype_of(x))
                for width, fill in zip(widths, fills[axis], strict=True)
            )
            x = base.concat([before, x, after], axis)
        else:
            places = each.subtract(base.arange(sizes[axis] + sum(widths)), widths[0])
            x = base.take(x, _PADDINGS[mode](places, sizes[axis]), axis)
    return x if rank else copy_of(x)
