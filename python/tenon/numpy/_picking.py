"""Reading and writing elements by their indices, and making indices."""

from typing import Any

import numpy as np

from tenon.numpy import _elementwise as each
from tenon.numpy._creation import meshgrid, tri, zeros
from tenon.numpy._operands import (
    Array,
    as_type,
    base,
    dtype_of,
    guarded,
    into,
    operand,
    operand_or_number,
)
from tenon.numpy._pointwise import flatnonzero, nonzero
from tenon.numpy._sizes import Size, along, read_shape, size_of, static_shape

__all__ = [
    "compress", "delete", "diag_indices", "extract", "indices", "ix_", "scatter_add", "take",
    "take_along_axis", "tril_indices", "triu_indices", "unravel_index",
]  # fmt: skip


def _indices(given: Any) -> Array:
    indices = operand(given)
    if dtype_of(indices).kind not in "iub" and 0 not in static_shape(indices):  # `[]` is of floats.
        raise TypeError(f"indices must be integers, but are {dtype_of(indices)}")
    return as_type(indices, np.dtype(np.int64))


def take(
    a: Any, indices: Any, axis: int | None = None, out: Any = None, mode: str = "raise"
) -> Array:
    """The elements at `indices`. With the mode "wrap" or "clip", none is out of range."""
    (x, axis), indices = along(operand(a), axis), _indices(indices)
    if mode == "wrap":
        indices = base.remainder(indices, size_of(x, axis))
    elif mode == "clip":
        indices = base.maximum(base.minimum(indices, size_of(x, axis) - 1), 0)
    elif mode != "raise":
        raise ValueError(f"take: the mode must be 'raise', 'wrap' or 'clip', but is {mode!r}")
    return into(out, base.take(x, indices, axis))


def take_along_axis(arr: Any, indices: Any, axis: int | None = -1) -> Array:
    """Each line along an axis has indices of its own, as `argsort` gives them."""
    x, axis = along(operand(arr), axis)
    return base.take_along_axis(x, _indices(indices), axis)


def compress(condition: Any, a: Any, axis: int | None = None, out: Any = None) -> Array:
    return take(a, flatnonzero(condition), axis, out)


def extract(condition: Any, arr: Any) -> Array:
    return compress(condition, arr)


def delete(arr: Any, obj: Any, axis: int | None = None) -> Array:
    """Without the places that some indices, a slice or a mask pick."""
    x, axis = along(operand(arr), axis)
    size = size_of(x, axis)
    obj = base.arange(size)[obj] if isinstance(obj, slice) else operand(obj)
    if dtype_of(obj) != np.bool_:
        obj = base.scatter(zeros(size, bool), _indices(obj), True)
    return compress(base.bitwise_not(base.broadcast_to(obj, [size])), x, axis)


def scatter_add(x: Any, indices: Any, updates: Any, axis: int = 0) -> Array:
    """A copy of `x`, with `updates` added at `indices` along an axis, as by `np.add.at`.

    An index that is repeated gets each of its updates.
    """
    x, axis = along(operand(x), axis)
    updates = as_type(operand_or_number(updates), dtype_of(x))
    return base.scatter(x, _indices(indices), updates, axis, add=True)


def indices(dimensions: Any, dtype: Any = int, sparse: bool = False) -> Any:
    lines = [base.arange(size, np.dtype(dtype)) for size in read_shape(dimensions)]
    grids = meshgrid(*lines, copy=False, sparse=sparse, indexing="ij")
    return grids if sparse else base.stack(grids)


def ix_(*args: Any) -> tuple[Array, ...]:
    """Indices that pick every combination of the given ones."""
    lines = (flatnonzero(x) if dtype_of(x) == np.bool_ else x for x in map(operand, args))
    return meshgrid(*lines, sparse=True, indexing="ij")


def diag_indices(n: Size, ndim: int = 2) -> tuple[Array, ...]:
    return (base.arange(n),) * ndim


def _places(mask: Array) -> tuple[Array, ...]:
    """`nonzero`, with a size that is known if the mask is a constant."""
    return tuple(base.reshape(line, [base.sum(mask)]) for line in nonzero(mask))


def tril_indices(n: Size, k: Size = 0, m: Size = None) -> tuple[Array, ...]:
    return _places(tri(n, m, k, bool))


def triu_indices(n: Size, k: Size = 0, m: Size = None) -> tuple[Array, ...]:
    return _places(base.bitwise_not(tri(n, m, k - 1, bool)))


def unravel_index(indices: Any, shape: Any) -> tuple[Array, ...]:
    """The index on each axis of a shape, for places in row-major order."""
    sizes, rest, parts = read_shape(shape), _indices(indices), []
    for size in sizes[:0:-1]:
        parts.append(each.remainder(rest, size))
        rest = each.floor_divide(rest, size)
    is_valid = base.bitwise_and(base.less(-1, rest), base.less(rest, sizes[0]))
    rest = guarded(rest, is_valid, sizes[0], "unravel_index: an index is out of range")
    return base.take(base.arange(sizes[0]), rest, 0), *reversed(parts)
