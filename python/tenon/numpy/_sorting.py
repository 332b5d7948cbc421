"""Sorting, searching in what is sorted, and sets. Every sort is stable."""

from typing import Any, NamedTuple

import numpy as np

from tenon.numpy import _elementwise as each
from tenon.numpy._creation import zeros
from tenon.numpy._joining import concat, roll
from tenon.numpy._operands import (
    COMPLEX,
    Array,
    base,
    dtype_of,
    kind_of,
    operand,
    promote_arrays,
)
from tenon.numpy._picking import take
from tenon.numpy._pointwise import where
from tenon.numpy._reductions import all, any, diff
from tenon.numpy._shapes import unstack
from tenon.numpy._sizes import (
    along,
    flattened,
    merged,
    other_axes,
    rank_of,
    read_axis,
    shape_of,
    size_of,
)

__all__ = [
    "UniqueAllResult", "UniqueCountsResult", "UniqueInverseResult", "argpartition", "argsort",
    "intersect1d", "isin", "lexsort", "partition", "searchsorted", "setdiff1d", "sort", "union1d",
    "unique", "unique_all", "unique_counts", "unique_inverse", "unique_values",
]  # fmt: skip


def _keys(x: Array) -> list[Array]:
    """What orders it, with the most significant last."""
    if kind_of(dtype_of(x)) != COMPLEX:
        return [x]
    real, imaginary = base.real(x), base.imag(x)
    return [imaginary, real, base.isnan(imaginary), base.isnan(real)]


def _order(arrays: Any, axis: int, descending: bool = False) -> Array:
    first, *others = (key for x in arrays for key in _keys(x))
    order = base.argsort(first, axis, descending)
    for key in others:
        change = base.argsort(base.take_along_axis(key, order, axis), axis, descending)
        order = base.take_along_axis(order, change, axis)
    return order


def argsort(
    a: Any,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool | None = True,
) -> Array:
    x, axis = along(operand(a), axis)
    return _order([x], axis, descending)


def sort(
    a: Any,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool | None = True,
) -> Array:
    """NaN is the greatest. Complex numbers go by their real parts first."""
    x, axis = along(operand(a), axis)
    if kind_of(dtype_of(x)) == COMPLEX:
        return base.take_along_axis(x, _order([x], axis, descending), axis)
    return base.sort(x, axis, descending)


def partition(a: Any, kth: Any, axis: int | None = -1) -> Array:
    """A whole sort, which is partitioned at every place."""
    return sort(a, axis)


def argpartition(a: Any, kth: Any, axis: int | None = -1) -> Array:
    return argsort(a, axis)


def lexsort(keys: Any, axis: int = -1) -> Array:
    """The order by the last key, with ties left to the one before it."""
    arrays = [operand(key) for key in keys]
    return _order(arrays, read_axis(axis, rank_of(arrays[0])))


def searchsorted(a: Any, v: Any, side: str = "left", sorter: Any = None) -> Array:
    """The places in the sorted vector `a` where the elements of `v` would go."""
    if side not in ("left", "right"):
        raise ValueError(f"searchsorted: the side must be 'left' or 'right', but is {side!r}")
    a, v = promote_arrays([a, v])
    if rank_of(a) != 1:
        raise ValueError(f"searchsorted: it searches a vector, but the rank is {rank_of(a)}")
    a = a if sorter is None else take(a, sorter)
    return base.reshape(base.searchsorted(a, flattened(v), side == "right"), shape_of(v))


def isin(
    element: Any, test_elements: Any, assume_unique: bool = False, invert: bool = False
) -> Array:
    """Whether each element is among `test_elements`."""
    x, tests = promote_arrays([element, test_elements])
    if kind_of(dtype_of(x)) == COMPLEX:
        found = any(base.equal(base.expand_dims(x, [-1]), flattened(tests)), -1)
    else:
        tests = sort(tests, None)
        found = base.less(searchsorted(tests, x), searchsorted(tests, x, "right"))
        found = base.bitwise_and(found, base.equal(x, x))
    return base.bitwise_not(found) if invert else found


class UniqueAllResult(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCountsResult(NamedTuple):
    values: Array
    counts: Array


class UniqueInverseResult(NamedTuple):
    values: Array
    inverse_indices: Array


class _Runs:
    """The runs of equal items along an axis, once those are sorted."""

    def __init__(self, a: Any, axis: int | None, equal_nan: bool) -> None:
        a = operand(a)
        self._x, self._axis = along(a, axis)
        self._count = size_of(self._x, self._axis)
        self._shape = shape_of(a) if axis is None else [self._count]
        rows = merged(self._x, [self._axis], other_axes([self._axis], rank_of(self._x)))
        self._order = _order(unstack(rows, axis=1)[::-1], 0)
        rows = base.take(rows, self._order, 0)
        before = roll(rows, 1, 0)
        same = base.equal(rows, before)
        if equal_nan and rank_of(self._x) == 1:
            same = each.logical_or(same, each.logical_and(base.isnan(rows), base.isnan(before)))
        is_first = base.equal(base.arange(self._count), 0)
        self._begins = each.logical_or(is_first, each.logical_not(all(same, 1)))
        self._starts = base.nonzero(self._begins)

    def indices(self) -> Array:
        return base.take(self._order, self._starts, 0)

    def values(self) -> Array:
        return base.take(self._x, self.indices(), self._axis)

    def inverse(self) -> Array:
        numbers = base.sub(base.cumsum(base.cast(self._begins, np.int64)), 1)
        return base.reshape(
            base.scatter(zeros(self._count, int), self._order, numbers), self._shape
        )

    def counts(self) -> Array:
        return diff(self._starts, append=self._count)


def unique(
    ar: Any,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
) -> Any:
    """The distinct elements, or the distinct items along an axis, in order."""
    runs = _Runs(ar, axis, equal_nan)
    wanted = zip(
        (return_index, return_inverse, return_counts),
        (runs.indices, runs.inverse, runs.counts),
        strict=True,
    )
    extras = [make() for is_wanted, make in wanted if is_wanted]
    return (runs.values(), *extras) if extras else runs.values()


def unique_values(x: Any, /) -> Array:
    return unique(x, equal_nan=False)


def unique_counts(x: Any, /) -> UniqueCountsResult:
    return UniqueCountsResult(*unique(x, return_counts=True, equal_nan=False))


def unique_inverse(x: Any, /) -> UniqueInverseResult:
    return UniqueInverseResult(*unique(x, return_inverse=True, equal_nan=False))


def unique_all(x: Any, /) -> UniqueAllResult:
    return UniqueAllResult(*unique(x, True, True, True, equal_nan=False))


def union1d(ar1: Any, ar2: Any) -> Array:
    return unique(concat([ar1, ar2], None))


def setdiff1d(ar1: Any, ar2: Any) -> Array:
    values = unique(ar1)
    return take(values, *where(isin(values, ar2, invert=True)))


def intersect1d(ar1: Any, ar2: Any) -> Array:
    values, others = promote_arrays([unique(ar1), ar2])
    return take(values, *where(isin(values, others)))
