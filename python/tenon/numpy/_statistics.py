"""Averages, quantiles, covariances and counts."""

import math
from typing import Any

import numpy as np

from tenon.numpy import _elementwise as each
from tenon.numpy._creation import linspace, zeros
from tenon.numpy._joining import concat
from tenon.numpy._operands import (
    REAL,
    Array,
    as_type,
    base,
    common_dtype,
    dtype_of,
    guarded,
    inexact_dtype,
    into,
    kind_of,
    operand,
    operand_or_number,
    promote_arrays,
)
from tenon.numpy._picking import scatter_add, take
from tenon.numpy._pointwise import clip, real, where
from tenon.numpy._products import matmul
from tenon.numpy._reductions import any, diff, max, mean, min, sum
from tenon.numpy._shapes import atleast_2d, broadcast_to, expand_dims, size
from tenon.numpy._sizes import (
    Axes,
    cut,
    flattened,
    merged,
    other_axes,
    pick,
    rank_of,
    read_axes,
    read_axis,
    shape_of,
    size_of,
    static_shape,
)
from tenon.numpy._sorting import searchsorted

__all__ = [
    "average", "bincount", "corrcoef", "cov", "digitize", "histogram", "median", "nanmedian",
    "percentile", "quantile",
]  # fmt: skip

_FLOAT64 = np.dtype(np.float64)
_INT64 = np.dtype(np.int64)


def average(a: Any, axis: Axes = None, weights: Any = None, *, keepdims: bool = False) -> Array:
    """The weights have the shape of `a`, or are a vector along one axis."""
    if weights is None:
        return mean(a, axis, keepdims=keepdims)
    a = operand(a)
    a, weights = promote_arrays([as_type(a, inexact_dtype(dtype_of(a))), weights])
    if rank_of(weights) != rank_of(a):
        if rank_of(weights) != 1 or not isinstance(axis, int):
            raise TypeError("average: weights of another rank must be a vector, and need an axis")
        weights = base.expand_dims(weights, other_axes([read_axis(axis, rank_of(a))], rank_of(a)))
    weights = broadcast_to(weights, shape_of(a))
    total = sum(base.mul(a, weights), axis, keepdims=keepdims)
    return base.div(total, sum(weights, axis, keepdims=keepdims))


def _lines_in_order(a: Array, axes: list[int]) -> Array:
    """With `axes` as one, which is first."""
    return base.sort(merged(a, axes, *([kept] for kept in other_axes(axes, rank_of(a)))), 0)


def _sorted(a: Array, axes: list[int]) -> Array:
    """The same, but a line that has a NaN is NaN throughout."""
    x = _lines_in_order(a, axes)
    if kind_of(dtype_of(x)) < REAL:
        return x
    return base.where(any(base.isnan(cut(x, 0, -1)), 0), math.nan, x)


def median(a: Any, axis: Axes = None, out: Any = None, *, keepdims: bool = False) -> Array:
    a = operand(a)
    axes = read_axes(axis, rank_of(a))
    x = _sorted(a, axes)
    count = size_of(x, 0)
    middle = mean(cut(x, 0, (count - 1) // 2, count // 2 + 1), 0)
    return into(out, expand_dims(middle, axes) if keepdims else middle)


def nanmedian(a: Any, axis: Axes = None, out: Any = None, *, keepdims: bool = False) -> Array:
    a = operand(a)
    axes = read_axes(axis, rank_of(a))
    x = _lines_in_order(a, axes)
    count = sum(base.equal(x, x), 0, keepdims=True)  # The NaNs come last.
    places = base.concat([each.floor_divide(n, 2) for n in (base.sub(count, 1), count)], 0)
    middle = mean(base.take_along_axis(x, places, 0), 0)
    return into(out, expand_dims(middle, axes) if keepdims else middle)


def quantile(
    a: Any, q: Any, axis: Axes = None, out: Any = None, *, keepdims: bool = False
) -> Array:
    """Interpolates linearly between the sorted elements. The axes of `q` come first."""
    a, q = operand(a), operand_or_number(q)
    dtype = inexact_dtype(common_dtype([a, q]))
    axes = read_axes(axis, rank_of(a))
    x = as_type(_sorted(a, axes), inexact_dtype(dtype_of(a)))
    count, q = size_of(x, 0), as_type(q, _FLOAT64)
    place = each.multiply(q, count - 1)
    is_valid = each.logical_and(each.greater_equal(q, 0), each.less_equal(q, 1))
    low = guarded(as_type(place, _INT64), is_valid, count, "a quantile is out of range")
    below, above = take(x, low, 0), take(x, each.add(low, 1), 0, mode="clip")
    part = base.expand_dims(as_type(each.subtract(place, low), dtype), range(1 - rank_of(x), 0))
    is_past_half = base.less_equal(0.5, part)  # It goes from the nearer of the two.
    offset = each.multiply(base.sub(above, below), each.subtract(part, is_past_half))
    result = each.add(base.where(is_past_half, above, below), offset)
    result = where(base.equal(part, 0), below, result)  # The next element may be infinite.
    return into(out, expand_dims(result, [rank_of(q) + at for at in axes]) if keepdims else result)


def percentile(
    a: Any, q: Any, axis: Axes = None, out: Any = None, *, keepdims: bool = False
) -> Array:
    share = q / 100 if type(q) in (int, float) else each.divide(q, 100)
    return quantile(a, share, axis, out, keepdims=keepdims)


def cov(
    m: Any, y: Any = None, rowvar: bool = True, bias: bool = False, ddof: int | None = None
) -> Array:
    """The covariance matrix of some variables, each of which is a row, or else a column."""
    parts = [operand(x) for x in (m, y) if x is not None]
    if excessive := [rank_of(x) for x in parts if rank_of(x) > 2]:
        raise ValueError(f"cov: it takes vectors and matrices, but a rank is {excessive[0]}")
    rows = [atleast_2d(x if rowvar else base.transpose(x)) for x in parts]
    x = concat(rows, dtype=common_dtype([*map(dtype_of, rows), _FLOAT64]))
    x = base.sub(x, mean(x, 1, keepdims=True))
    freedom = each.maximum(size_of(x, 1) - (int(not bias) if ddof is None else ddof), 0)
    result = each.divide(matmul(x, base.transpose(each.conj(x))), freedom)
    return base.reshape(result, []) if static_shape(result) == (1, 1) else result


def corrcoef(x: Any, y: Any = None, rowvar: bool = True) -> Array:
    covariance = cov(x, y, rowvar)
    if not rank_of(covariance):
        return base.div(covariance, covariance)
    deviations = base.sqrt(real(base.diagonal(covariance)))
    result = each.divide(each.divide(covariance, expand_dims(deviations, 1)), deviations)
    return clip(result, -1, 1) if dtype_of(result) == _FLOAT64 else result


def bincount(x: Any, /, weights: Any = None, minlength: Any = 0) -> Array:
    """How often each integer from 0 occurs, or the sum of its weights."""
    x = operand(x)
    if rank_of(x) != 1 or dtype_of(x).kind not in "iub":
        raise TypeError(f"bincount: it takes a vector of integers, not {dtype_of(x)}{shape_of(x)}")
    x = as_type(x, _INT64)
    length = each.maximum(each.add(max(x, initial=-1), 1), minlength)
    x = guarded(x, base.less(-1, x), length, "bincount: a negative element is out of range")
    totals = zeros(length, _INT64 if weights is None else _FLOAT64)
    return scatter_add(totals, x, 1 if weights is None else weights)


def digitize(x: Any, bins: Any, right: bool = False) -> Array:
    """The bin of each element, between edges that rise or fall."""
    bins = operand(bins)
    places = searchsorted(base.sort(bins), x, "left" if right else "right")
    falls = base.less(pick(bins, 0, -1), pick(bins, 0, 0))
    return where(falls, each.subtract(size(bins), places), places)


def _edges(x: Array, bins: Any, limits: Any) -> Array:
    if isinstance(bins, str):
        raise NotImplementedError(f"histogram: give a number of bins or their edges, not {bins!r}")
    if rank_of(operand(bins)):
        return operand(bins)
    dtype = inexact_dtype(dtype_of(x))
    if limits is None:
        limits = (0, 1) if static_shape(x) == (0,) else (min(x), max(x))
    low, high = (as_type(operand_or_number(end), dtype) for end in limits)
    ends = base.stack([low, high])
    is_valid = base.bitwise_and(base.isfinite(ends), base.less_equal(low, high))
    first = guarded(0, is_valid, 2, "histogram: the range must be finite, and must not fall")
    low = base.take(ends, first, 0)
    margin = as_type(where(base.equal(low, high), 0.5, 0.0), dtype)
    return linspace(base.sub(low, margin), base.add(high, margin), bins + 1)


def _search_even(edges: Array, x: Array) -> Array:
    """How many edges are at or below each element. Division finds that to within one."""
    low, count = pick(edges, 0, 0), size(edges) - 1
    scale = each.divide(count, each.subtract(pick(edges, 0, -1), low, dtype=_FLOAT64))
    near = clip(as_type(each.multiply(each.subtract(x, low), scale), _INT64), 0, count - 1)
    lower, upper = (each.less_equal(take(cut(edges, 0, at), near), x) for at in (0, 1))
    return each.add(each.add(near, lower), upper)


def histogram(
    a: Any, bins: Any = 10, range: Any = None, density: bool = False, weights: Any = None
) -> tuple[Array, Array]:
    """The count in each bin, and the bins' edges. Only the last bin has its upper edge."""
    x = flattened(operand(a))
    edges = _edges(x, bins, range)
    # The first and the last place collect what lies outside.
    places = searchsorted(edges, x, "right") if rank_of(operand(bins)) else _search_even(edges, x)
    places = each.subtract(places, each.equal(x, pick(edges, 0, -1)))
    amounts = operand(1) if weights is None else flattened(operand(weights))
    totals = scatter_add(zeros(size(edges) + 1, dtype_of(amounts)), places, amounts)
    counts = cut(totals, 0, 1, -1)
    if density:
        counts = each.divide(each.divide(counts, as_type(diff(edges), _FLOAT64)), sum(counts))
    return counts, edges
