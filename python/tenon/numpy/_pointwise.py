"""The functions that work element by element, but whose arguments are not a ufunc's."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tenon.numpy import _elementwise as each
from tenon.numpy._dtypes import finfo
from tenon.numpy._operands import (
    COMPLEX,
    INTEGER,
    REAL,
    Array,
    as_type,
    as_types,
    base,
    common_dtype,
    copy_of,
    dtype_of,
    inexact_dtype,
    into,
    kind_of,
    operand,
    operand_or_number,
    promote,
)
from tenon.numpy._sizes import flattened, rank_of, size_of

__all__ = [
    "angle", "argwhere", "around", "clip", "divmod", "flatnonzero", "imag", "isclose", "isneginf",
    "isposinf", "modf", "nan_to_num", "nonzero", "real", "round", "select", "sinc", "where",
]  # fmt: skip


def _truth(x: Any) -> Array:
    return as_type(operand(x), np.dtype(bool))


def flatnonzero(a: Any) -> Array:
    return base.nonzero(flattened(_truth(a)))


def nonzero(a: Any) -> tuple[Array, ...]:
    """The indices of the elements that are not zero, with an array for each axis."""
    a = operand(a)
    if rank_of(a) == 0:
        raise ValueError("nonzero: the array must have at least one axis")
    rest, indices = flatnonzero(a), []
    for axis in range(rank_of(a) - 1, 0, -1):
        indices.append(base.remainder(rest, size_of(a, axis)))
        rest = base.floor_divide(rest, size_of(a, axis))
    return rest, *reversed(indices)


def argwhere(a: Any) -> Array:
    return base.stack(nonzero(a), 1)


def where(condition: Any, x: Any = None, y: Any = None, /) -> Any:
    """`x` where the condition holds, and `y` elsewhere. Without those it is `nonzero`."""
    if x is None and y is None:
        return nonzero(condition)
    if x is None or y is None:
        raise ValueError("where: give both x and y, or neither")
    return base.where(_truth(condition), *promote(x, y))


def select(condlist: Sequence[Any], choicelist: Sequence[Any], default: Any = 0) -> Array:
    """The choice of the first condition that holds."""
    if len(condlist) != len(choicelist) or not len(condlist):
        raise ValueError("select: it needs a choice for each condition, and at least one")
    result, *choices = promote(default, *choicelist)
    dtype = common_dtype([result, *choices])
    for condition, choice in reversed(list(zip(condlist, choices, strict=True))):
        result = base.where(operand(condition), choice, as_type(result, dtype))
    return result


def clip(
    a: Any,
    min: Any = None,
    max: Any = None,
    out: Any = None,
    *,
    a_min: Any = None,
    a_max: Any = None,
) -> Array:
    """Limits the elements from below and above. The bounds have either pair of names."""
    a = operand_or_number(a)
    low, high = (a_min if min is None else min), (a_max if max is None else max)
    if common_dtype([a]).kind in "iu":  # A bound beyond the dtype's range changes nothing.
        limits = np.iinfo(common_dtype([a]))
        low = None if type(low) is int and low <= limits.min else low
        high = None if type(high) is int and high >= limits.max else high
    if low is None and high is None:
        return into(out, copy_of(operand(a)))
    a = a if low is None else each.maximum(a, low)
    return into(out, a if high is None else each.minimum(a, high))


def real(val: Any) -> Array:
    val = operand(val)
    return base.real(val) if kind_of(dtype_of(val)) == COMPLEX else val


def imag(val: Any) -> Array:
    val = operand(val)
    return base.imag(val) if kind_of(dtype_of(val)) == COMPLEX else base.where(False, val, False)


def angle(z: Any, deg: bool = False) -> Array:
    z = operand(z)
    radians = each.atan2(imag(z) if kind_of(dtype_of(z)) == COMPLEX else 0, real(z))
    return each.rad2deg(radians) if deg else radians


def round(a: Any, decimals: int = 0, out: Any = None) -> Array:
    """To a number of decimal places, with halves going to even."""
    a = operand(a)
    dtype = dtype_of(a)
    if kind_of(dtype) == INTEGER and decimals >= 0:
        return into(out, copy_of(a))
    if decimals == 0:
        return each.rint(a, out)
    scale, unscale = (each.multiply, each.divide) if decimals > 0 else (each.divide, each.multiply)
    factor = 10.0 ** abs(decimals)
    return into(out, as_type(unscale(each.rint(scale(a, factor)), factor), dtype))


around = round


def divmod(x1: Any, x2: Any, /) -> tuple[Array, Array]:
    return each.floor_divide(x1, x2), each.remainder(x1, x2)


def modf(x: Any, /) -> tuple[Array, Array]:
    """The fractional and the whole part."""
    whole = each.trunc(each.copysign(x, x))
    return each.copysign(where(each.isinf(x), 0, each.subtract(x, whole)), x), whole


def sinc(x: Any) -> Array:
    x = each.multiply(x, math.pi)
    x = where(each.equal(x, 0), float(finfo(x).eps), x)
    return each.divide(each.sin(x), x)


def isposinf(x: Any) -> Array:
    return each.equal(x, math.inf)


def isneginf(x: Any) -> Array:
    return each.equal(x, -math.inf)


def nan_to_num(
    x: Any, copy: bool = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> Array:
    """Replaces NaN and the infinities, which by default become the largest finite numbers."""
    x = operand(x)
    dtype = dtype_of(x)
    if kind_of(dtype) == COMPLEX:
        parts = (nan_to_num(part(x), True, nan, posinf, neginf) for part in (real, imag))
        result = base.complex(*parts)
    elif kind_of(dtype) == REAL:
        largest = float(finfo(dtype).max)
        result = where(isposinf(x), largest if posinf is None else posinf, x)
        result = where(isneginf(x), -largest if neginf is None else neginf, result)
        result = as_type(where(each.isnan(x), nan, result), dtype)
    else:
        result = copy_of(x)
    return into(None if copy else x, result)


def isclose(a: Any, b: Any, rtol: Any = 1e-05, atol: Any = 1e-08, equal_nan: bool = False) -> Array:
    """Whether `abs(a - b) <= atol + rtol * abs(b)`."""
    items = [operand_or_number(a), operand_or_number(b)]
    a, b = as_types(items, inexact_dtype(common_dtype(items)))
    b = as_type(b, common_dtype([a, b]))
    bound = each.add(atol, each.multiply(rtol, each.abs(b)))
    near = each.less_equal(each.abs(each.subtract(a, b)), bound)
    close = each.logical_or(each.logical_and(near, each.isfinite(b)), each.equal(a, b))
    if equal_nan:
        return each.logical_or(close, each.logical_and(each.isnan(a), each.isnan(b)))
    return close
