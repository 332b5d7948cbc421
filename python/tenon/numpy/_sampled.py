"""Functions that are known by their samples: interpolation, slopes, integrals and convolution."""

import functools
from typing import Any

import numpy as np

from tenon.numpy import _elementwise as each
from tenon.numpy._joining import concat, pad
from tenon.numpy._operands import (
    Array,
    as_type,
    base,
    common_dtype,
    conjugated,
    dtype_of,
    inexact_dtype,
    operand,
    operand_or_number,
    promote_arrays,
)
from tenon.numpy._picking import take
from tenon.numpy._pointwise import where
from tenon.numpy._reductions import all, diff, sum
from tenon.numpy._shapes import atleast_1d, flip
from tenon.numpy._sizes import (
    Axes,
    cut,
    known_size,
    other_axes,
    pick,
    rank_of,
    read_axes,
    read_axis,
)
from tenon.numpy._sorting import searchsorted

__all__ = ["convolve", "correlate", "gradient", "interp", "trapezoid"]


def interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Array:
    """The broken line through the points (`xp`, `fp`), at `x`. `xp` must rise."""
    x, xp = promote_arrays([x, xp], np.float64)
    fp = operand(fp)
    fp = as_type(fp, common_dtype([fp, dtype_of(x)]))
    after = searchsorted(xp, x, "right")
    x0, f0 = (take(a, base.sub(after, 1), mode="clip") for a in (xp, fp))
    x1, f1 = (take(a, after, mode="clip") for a in (xp, fp))
    slope = each.divide(base.sub(f1, f0), base.sub(x1, x0))
    onwards, back = (
        base.add(each.multiply(slope, base.sub(x, at)), f) for at, f in ((x0, f0), (x1, f1))
    )
    # From an infinite sample only the other way gives a number, and between two neither does.
    is_level = base.bitwise_and(base.equal(f0, f1), base.equal(x, x))
    result = where(base.isnan(onwards), where(is_level, f0, back), onwards)
    result = where(base.equal(x, x0), f0, result)
    result = where(base.less(x, pick(xp, 0, 0)), f0 if left is None else left, result)
    return where(base.less(pick(xp, 0, -1), x), f1 if right is None else right, result)


def _lying_along(vector: Array, axis: int, rank: int) -> Array:
    return base.expand_dims(vector, other_axes([axis], rank))


def trapezoid(y: Any, x: Any = None, dx: Any = 1.0, axis: int = -1) -> Array:
    """The integral along an axis, of samples that are at `x`, or else `dx` apart."""
    y = operand(y)
    axis = read_axis(axis, rank_of(y))
    if x is not None:
        x = operand(x)
        dx = diff(_lying_along(x, axis, rank_of(y)) if rank_of(x) == 1 else x, axis=axis)
    heights = base.add(cut(y, axis, 1), cut(y, axis, 0, -1))
    return sum(each.divide(each.multiply(dx, heights), 2.0), axis)


def _slopes(f: Array, spacing: Any, axis: int) -> Array:
    """Within, the slopes on the two sides are weighted so as to be right for a parabola."""
    spacing, dtype = operand_or_number(spacing), dtype_of(f)
    across = base.sub(cut(f, axis, 2), cut(f, axis, 0, -2))  # It skips a NaN between the two.
    if not rank_of(operand(spacing)):
        slopes = each.divide(diff(f, axis=axis), spacing)
        within = each.divide(across, each.multiply(spacing, 2.0))
    else:
        steps = diff(_lying_along(spacing, axis, rank_of(f)), axis=axis)
        slopes = each.divide(diff(f, axis=axis), steps)
        before, after = cut(steps, axis, 0, -1), cut(steps, axis, 1)
        weighted = base.add(
            each.multiply(cut(slopes, axis, 1), before),
            each.multiply(cut(slopes, axis, 0, -1), after),
        )
        is_even = all(base.equal(before, after))
        rise = where(is_even, across, weighted)
        within = each.divide(rise, base.add(before, after))
    first, last = (base.expand_dims(pick(slopes, axis, end), [axis]) for end in (0, -1))
    return concat([first, within, last], axis, dtype=dtype)


def gradient(f: Any, *varargs: Any, axis: Axes = None) -> Any:
    """The slopes along each axis. For each there may be a spacing, or the coordinates."""
    f = operand(f)
    f = as_type(f, inexact_dtype(dtype_of(f)))
    axes = read_axes(axis, rank_of(f))
    spacings = varargs if len(varargs) > 1 else (varargs or (1,)) * len(axes)
    if len(spacings) != len(axes):
        raise TypeError(f"gradient: there are {len(spacings)} spacings for {len(axes)} axes")
    slopes = tuple(_slopes(f, *pair) for pair in zip(spacings, axes, strict=True))
    return slopes[0] if len(slopes) == 1 else slopes


def convolve(a: Any, v: Any, mode: str = "full") -> Array:
    """Of two vectors. It takes two ops for each element of the shorter one."""
    a, v = promote_arrays(atleast_1d(a, v))
    if rank_of(a) != 1 or rank_of(v) != 1:
        raise ValueError(f"convolve: it takes vectors, not ranks {rank_of(a)} and {rank_of(v)}")
    v, a = sorted((v, a), key=lambda x: known_size(x, 0, "convolve"))
    count = known_size(v, 0, "convolve")
    widths = {"full": count - 1, "same": (count // 2, (count - 1) // 2), "valid": 0}
    if mode not in widths or not count:
        raise ValueError(f"convolve: it needs elements, and a mode among {list(widths)}")
    padded = pad(a, widths[mode])
    length = known_size(padded, 0, "convolve") - count + 1
    terms = (base.mul(cut(padded, 0, at, at + length), pick(v, 0, -1 - at)) for at in range(count))
    return functools.reduce(base.add, terms)


def correlate(a: Any, v: Any, mode: str = "valid") -> Array:
    """The products of `a` with the conjugate of `v`, as that slides along it."""
    a, v = promote_arrays(atleast_1d(a, v))
    if known_size(a, 0, "correlate") < known_size(v, 0, "correlate"):
        return flip(conjugated(correlate(v, a, mode)))
    return convolve(a, flip(conjugated(v)), mode)
