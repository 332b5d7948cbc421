"""Reductions, and running sums and differences."""

import functools
import math
from typing import Any

import numpy as np

from tenon.numpy import _elementwise as each
from tenon.numpy._joining import concat
from tenon.numpy._operands import (
    BOOL,
    INTEGER,
    REAL,
    Array,
    DType,
    as_type,
    base,
    dtype_of,
    filled,
    guarded,
    inexact_dtype,
    into,
    kind_of,
    operand,
    operand_or_number,
    read_dtype,
    real_dtype,
    squared_magnitude,
)
from tenon.numpy._pointwise import isclose
from tenon.numpy._sizes import (
    Axes,
    along,
    count_of,
    cut,
    known_shape,
    rank_of,
    read_axes,
    read_axis,
    shape_of,
    static_shape,
    with_rank,
)

__all__ = [
    "all", "allclose", "amax", "amin", "any", "argmax", "argmin", "array_equal", "count_nonzero",
    "cumprod", "cumsum", "cumulative_prod", "cumulative_sum", "diff", "log_softmax", "logsumexp",
    "max", "mean", "min", "nanargmax", "nanargmin", "nancumsum", "nanmax", "nanmean", "nanmin",
    "nanprod", "nanstd", "nansum", "nanvar", "prod", "ptp", "softmax", "std", "sum", "var",
]  # fmt: skip

_BOOL = np.dtype(np.bool_)


def _reduce(op: Any, x: Array, axis: Axes, keepdims: bool) -> Array:
    axes = read_axes(axis, rank_of(x))
    if not axes:  # To an op that would mean all of them.
        return op(base.expand_dims(x, [0]), [0])
    return op(x, axes, bool(keepdims))


def _operand_in(a: Any, dtype: Any) -> Array:
    return operand(a) if dtype is None else as_type(operand(a), read_dtype(dtype))


def _masked(x: Array, where: Any, filler: Any) -> Array:
    """With `filler` for the elements that `where` leaves out."""
    if where is True:
        return x
    return base.where(base.broadcast_to(operand(where), shape_of(x)), x, filler)


def _named(function: Any, name: str) -> Any:
    function.__name__ = function.__qualname__ = name
    return function


def _accumulation(name: str, combine: Any, identity: bool) -> Any:
    def function(
        a: Any,
        axis: Axes = None,
        dtype: Any = None,
        out: Any = None,
        keepdims: bool = False,
        initial: Any = None,
        where: Any = True,
    ) -> Array:
        """Over the given axes, or over all. Integers widen to 64 bits, unless given a dtype."""
        x = _masked(_operand_in(a, dtype), where, identity)
        result = _operand_in(_reduce(getattr(base, name), x, axis, keepdims), dtype)
        if initial is not None:
            result = combine(result, as_type(operand_or_number(initial), dtype_of(result)))
        return into(out, result)

    return _named(function, name)


def _extreme(name: str, combine: Any) -> Any:
    def function(
        a: Any,
        axis: Axes = None,
        out: Any = None,
        keepdims: bool = False,
        initial: Any = None,
        where: Any = True,
    ) -> Array:
        """Over the given axes, or over all. It is NaN if any element is."""
        x = operand(a)
        if initial is None and where is not True:
            raise ValueError(f"{name}: 'where' needs 'initial'")
        if initial is None:
            return into(out, _reduce(getattr(base, name), x, axis, keepdims))

        initial = as_type(operand_or_number(initial), dtype_of(x))
        x = _masked(x, where, initial)
        for reduced in read_axes(axis, rank_of(x)):
            if not static_shape(x)[reduced]:  # It may have no elements.
                x = concat([x, _slab(initial, x, reduced)], reduced)
        return combine(_reduce(getattr(base, name), x, axis, keepdims), initial, out)

    return _named(function, name)


def _slab(scalar: Array, x: Array, axis: int) -> Array:
    """One layer of `scalar`, to join to `x` along an axis."""
    sizes = shape_of(x)
    sizes[axis] = 1
    return base.broadcast_to(scalar, sizes)


def _place_of_extreme(name: str) -> Any:
    def function(
        a: Any, axis: int | None = None, out: Any = None, *, keepdims: bool = False
    ) -> Array:
        """The first such place along an axis, or in the flattened array."""
        a = operand(a)
        places = getattr(base, name)(*along(a, axis))
        if keepdims:
            places = base.expand_dims(places, read_axes(axis, rank_of(a)))
        return into(out, places)

    return _named(function, name)


sum = _accumulation("sum", each.add, False)
prod = _accumulation("prod", each.multiply, True)
max = amax = _extreme("max", each.maximum)
min = amin = _extreme("min", each.minimum)
argmax = _place_of_extreme("argmax")
argmin = _place_of_extreme("argmin")


def ptp(a: Any, axis: Axes = None, out: Any = None, keepdims: bool = False) -> Array:
    return each.subtract(max(a, axis, keepdims=keepdims), min(a, axis, keepdims=keepdims), out)


def count_nonzero(a: Any, axis: Axes = None, *, keepdims: bool = False) -> Array:
    return sum(_operand_in(a, _BOOL), axis, keepdims=keepdims)


def any(
    a: Any, axis: Axes = None, out: Any = None, keepdims: bool = False, *, where: Any = True
) -> Array:
    return max(_operand_in(a, _BOOL), axis, out, keepdims, False, where)


def all(
    a: Any, axis: Axes = None, out: Any = None, keepdims: bool = False, *, where: Any = True
) -> Array:
    return min(_operand_in(a, _BOOL), axis, out, keepdims, True, where)


def allclose(
    a: Any, b: Any, rtol: Any = 1e-05, atol: Any = 1e-08, equal_nan: bool = False
) -> Array:
    return all(isclose(a, b, rtol, atol, equal_nan))


def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> Array:
    """Whether they have the same shape and elements."""
    a, b = operand(a1), operand(a2)
    if known_shape(a, "array_equal") != known_shape(b, "array_equal"):
        return filled([], False, _BOOL)
    same = each.equal(a, b)
    if equal_nan:
        same = base.bitwise_or(same, base.bitwise_and(base.isnan(a), base.isnan(b)))
    return all(same)


def _count(x: Array, axis: Axes, keepdims: bool, where: Any) -> Any:
    if where is True:
        return count_of(x, read_axes(axis, rank_of(x)))
    return sum(base.broadcast_to(operand(where), shape_of(x)), axis, keepdims=keepdims)


def _widened(a: Any, dtype: Any) -> tuple[Array, DType]:
    """An operand to take a mean in, and the dtype of the result."""
    x = _operand_in(a, dtype)
    result = inexact_dtype(dtype_of(x)) if dtype is None else dtype_of(x)
    return as_type(x, np.promote_types(inexact_dtype(result), np.float32)), result


def mean(
    a: Any,
    axis: Axes = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> Array:
    if where is True:
        return into(
            out, _operand_in(_reduce(base.mean, _operand_in(a, dtype), axis, keepdims), dtype)
        )
    x, dtype = _widened(a, dtype)
    total = sum(x, axis, keepdims=keepdims, where=where)
    count = as_type(_count(x, axis, keepdims, where), dtype_of(x))
    return into(out, as_type(base.div(total, count), dtype))


def _spread(name: str, finish: Any) -> Any:
    def function(
        a: Any,
        axis: Axes = None,
        dtype: Any = None,
        out: Any = None,
        ddof: Any = 0,
        keepdims: bool = False,
        *,
        where: Any = True,
        correction: Any = None,
    ) -> Array:
        """The divisor is the count less `ddof`, which the standard calls `correction`."""
        x, dtype = _widened(a, dtype)
        squares = squared_magnitude(base.sub(x, mean(x, axis, keepdims=True, where=where)))
        count = _count(x, axis, keepdims, where)
        count = each.maximum(each.subtract(count, ddof if correction is None else correction), 0)
        total = sum(squares, axis, keepdims=keepdims, where=where)
        variance = base.div(total, as_type(count, dtype_of(total)))
        return into(out, as_type(finish(variance), real_dtype(dtype)))

    return _named(function, name)


var = _spread("var", operand)
std = _spread("std", each.sqrt)


def logsumexp(a: Any, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """`log(sum(exp(a)))` without overflow, as in SciPy."""
    return _reduce(base.logsumexp, operand(a), axis, keepdims)


def softmax(x: Any, axis: Axes = None) -> Array:
    """`exp(x)` over its sum, as in SciPy."""
    weights = each.exp(each.subtract(x, max(x, axis, keepdims=True)))
    return each.divide(weights, sum(weights, axis, keepdims=True))


def log_softmax(x: Any, axis: Axes = None) -> Array:
    largest = max(x, axis, keepdims=True)
    shifted = each.subtract(x, base.where(each.isfinite(largest), largest, 0))
    return each.subtract(shifted, each.log(sum(each.exp(shifted), axis, keepdims=True)))


def _skipping_nan(reduction: Any) -> Any:
    """`nanmean` and the like."""

    @functools.wraps(reduction)
    def function(a: Any, *args: Any, where: Any = True, **keywords: Any) -> Array:
        a = operand(a)
        return reduction(a, *args, where=each.logical_and(where, each.equal(a, a)), **keywords)

    return _named(function, f"nan{reduction.__name__}")


def _extreme_skipping_nan(extreme: Any, worst: float) -> Any:
    def function(a: Any, axis: Axes = None, out: Any = None, keepdims: bool = False) -> Array:
        """It is NaN only if every element is."""
        a = operand(a)
        if kind_of(dtype_of(a)) < REAL:
            return extreme(a, axis, out, keepdims)
        missing = base.isnan(a)
        best = extreme(base.where(missing, worst, a), axis, keepdims=keepdims)
        return into(out, base.where(all(missing, axis, keepdims=keepdims), math.nan, best))

    return _named(function, f"nan{extreme.__name__}")


def _place_skipping_nan(place_of: Any, worst: float) -> Any:
    name = f"nan{place_of.__name__}"

    def function(a: Any, axis: int | None = None, *, keepdims: bool = False) -> Array:
        """A line that has only NaN is refused."""
        a = operand(a)
        if kind_of(dtype_of(a)) < REAL:
            return place_of(a, axis, keepdims=keepdims)
        places = place_of(base.where(base.isnan(a), worst, a), axis, keepdims=keepdims)
        first = guarded(0, any(base.equal(a, a), axis), 1, f"{name}: a line has only NaN")
        return base.take(base.expand_dims(places, [0]), first, 0)

    return _named(function, name)


nanargmax = _place_skipping_nan(argmax, -math.inf)
nanargmin = _place_skipping_nan(argmin, math.inf)
nansum = _skipping_nan(sum)
nanprod = _skipping_nan(prod)
nanmean = _skipping_nan(mean)
nanvar = _skipping_nan(var)
nanstd = _skipping_nan(std)
nanmax = _extreme_skipping_nan(max, -math.inf)
nanmin = _extreme_skipping_nan(min, math.inf)


def _running(name: str, a: Any, axis: int | None, dtype: Any, first: int | None) -> Array:
    """`first`, if any, goes before the result."""
    x, axis = along(with_rank(_operand_in(a, dtype), 1), axis)
    if kind_of(dtype_of(x)) == BOOL or (dtype is None and kind_of(dtype_of(x)) == INTEGER):
        x = as_type(x, np.dtype(np.uint64 if dtype_of(x).kind == "u" else np.int64))
    result = getattr(base, name)(x, axis)
    if first is not None:
        result = base.concat([_slab(filled([], first, dtype_of(x)), x, axis), result], axis)
    return _operand_in(result, dtype)


def cumsum(a: Any, axis: int | None = None, dtype: Any = None, out: Any = None) -> Array:
    return into(out, _running("cumsum", a, axis, dtype, None))


def nancumsum(a: Any, axis: int | None = None, dtype: Any = None, out: Any = None) -> Array:
    return cumsum(_masked(operand(a), each.equal(a, a), False), axis, dtype, out)


def cumprod(a: Any, axis: int | None = None, dtype: Any = None, out: Any = None) -> Array:
    return into(out, _running("cumprod", a, axis, dtype, None))


def _cumulative(name: str, op: str, identity: int) -> Any:
    def function(
        x: Any,
        /,
        *,
        axis: int | None = None,
        dtype: Any = None,
        out: Any = None,
        include_initial: bool = False,
    ) -> Array:
        """Along an axis, which only a vector may leave out."""
        x = operand(x)
        if axis is None and rank_of(x) > 1:
            raise ValueError(f"{name}: an array of rank {rank_of(x)} needs an axis")
        return into(out, _running(op, x, axis, dtype, identity if include_initial else None))

    return _named(function, name)


cumulative_sum = _cumulative("cumulative_sum", "cumsum", 0)
cumulative_prod = _cumulative("cumulative_prod", "cumprod", 1)


def diff(a: Any, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Array:
    """The differences of neighbours along an axis, taken `n` times."""
    x = operand(a)
    axis = read_axis(axis, rank_of(x))
    if n < 0:
        raise ValueError(f"diff: n must not be negative, but is {n}")
    parts = [operand(part) for part in (prepend, x, append) if part is not None]
    if len(parts) > 1 and n > 0:
        x = concat([part if rank_of(part) else _slab(part, x, axis) for part in parts], axis)
    op = base.not_equal if dtype_of(x) == _BOOL else base.sub
    for _ in range(n):
        x = op(cut(x, axis, 1), cut(x, axis, 0, -1))
    return x
