"""Making arrays, and converting to them."""

import math
import operator
from typing import Any

import numpy as np

from tenon import _core
from tenon._array import open_program
from tenon._weak import is_number
from tenon.numpy import _elementwise as each
from tenon.numpy._operands import (
    INTEGER,
    Array,
    DType,
    as_type,
    base,
    common_dtype,
    copy_of,
    dtype_of,
    filled,
    holds_operand,
    is_value,
    kind_of,
    operand,
    operand_or_number,
    read_dtype,
)
from tenon.numpy._pointwise import where
from tenon.numpy._sizes import (
    Size,
    flattened,
    rank_of,
    read_axis,
    read_shape,
    read_size,
    shape_of,
    with_rank,
)

__all__ = [
    "arange", "array", "asanyarray", "asarray", "ascontiguousarray", "astype", "copy", "empty",
    "empty_like", "eye", "from_dlpack", "full", "full_like", "identity", "linspace", "logspace",
    "meshgrid", "ones", "ones_like", "tri", "zeros", "zeros_like",
]  # fmt: skip


def _check_device(x: Array, device: Any) -> None:
    if device is not None and not is_value(x) and str(device) != _core.array_type(x)[2]:
        raise ValueError(f"the array is on {_core.array_type(x)[2]}; its library can move it")


def _dtype_or(dtype: Any, default: Any) -> DType:
    return read_dtype(default if dtype is None else dtype)


def asarray(
    a: Any, dtype: Any = None, order: Any = None, *, device: Any = None, copy: bool | None = None
) -> Array:
    """An array of a number, a buffer or nested lists, which may hold arrays and Values.

    It is copied if `copy` is true, and never if that is false. `order` has no effect.
    """
    dtype = None if dtype is None else read_dtype(dtype)
    is_new = is_number(a) or isinstance(a, list | tuple | range | np.generic)
    if is_new and not holds_operand(a):
        x = np.array(a, dtype)
        dtype_of(x)  # It refuses what is not numbers.
        x = base.constant(x) if open_program() else x
    else:
        x = operand(a)
    _check_device(x, device)
    dtype = dtype_of(x) if dtype is None else dtype
    if copy is False and (is_new or dtype != dtype_of(x)):
        raise ValueError("asarray: it has to make a copy, but copy=False")
    if copy and not is_new:
        return base.cast(x, dtype)
    x = as_type(x, dtype)
    is_plain = not open_program() and (type(x) is np.ndarray or not isinstance(x, np.ndarray))
    return x if is_plain or is_value(x) else base.expand_dims(x, [])


asanyarray = asarray


def array(
    object: Any, dtype: Any = None, *, copy: bool | None = True, order: Any = None, ndmin: int = 0
) -> Array:
    """`asarray`, which copies by default and gives at least `ndmin` axes."""
    return with_rank(asarray(object, dtype, copy=copy), ndmin)


def ascontiguousarray(a: Any, dtype: Any = None) -> Array:
    """It is a view if the array is contiguous already."""
    x = array(a, dtype, copy=None, ndmin=1)
    if is_value(x):  # Its strides are not known, and a trace has rules for that in `reshape`.
        return base.reshape(base.reshape(x, [-1]), shape_of(x))
    return x if isinstance(x, np.ndarray) and x.flags.c_contiguous else copy_of(x)


def copy(a: Any, order: Any = None) -> Array:
    return array(a)


def astype(x: Any, dtype: Any, /, *, copy: bool = True, device: Any = None) -> Array:
    return asarray(x, read_dtype(dtype), device=device, copy=copy or None)


def from_dlpack(x: Any, /, *, device: Any = None, copy: bool | None = None) -> Array:
    """A NumPy array that shares the memory of another library's. A Value stays one."""
    return asarray(x if is_value(x) else np.from_dlpack(x), device=device, copy=copy)


def full(
    shape: Any, fill_value: Any, dtype: Any = None, order: Any = None, *, device: Any = None
) -> Array:
    """`fill_value` may be an array that broadcasts to the shape."""
    if is_number(fill_value):
        dtype = _dtype_or(dtype, np.asarray(fill_value).dtype)
        return filled(read_shape(shape), fill_value, dtype, device)
    fill = operand(fill_value)
    _check_device(fill, device)
    return base.cast(base.broadcast_to(fill, read_shape(shape)), _dtype_or(dtype, dtype_of(fill)))


def zeros(shape: Any, dtype: Any = None, order: Any = None, *, device: Any = None) -> Array:
    return full(shape, 0.0, dtype, device=device)


def ones(shape: Any, dtype: Any = None, order: Any = None, *, device: Any = None) -> Array:
    return full(shape, 1.0, dtype, device=device)


def full_like(
    a: Any,
    fill_value: Any,
    dtype: Any = None,
    order: Any = None,
    *,
    shape: Any = None,
    device: Any = None,
) -> Array:
    a = operand(a)
    dtype = _dtype_or(dtype, dtype_of(a))
    if shape is None and device is None and not (is_value(a) or isinstance(a, np.ndarray)):
        # An op's result is of its operands' library, and on their device.
        return base.where(False, as_type(a, dtype), as_type(operand_or_number(fill_value), dtype))
    return full(shape_of(a) if shape is None else shape, fill_value, dtype, device=device)


def zeros_like(
    a: Any, dtype: Any = None, order: Any = None, *, shape: Any = None, device: Any = None
) -> Array:
    return full_like(a, 0, dtype, shape=shape, device=device)


def ones_like(
    a: Any, dtype: Any = None, order: Any = None, *, shape: Any = None, device: Any = None
) -> Array:
    return full_like(a, 1, dtype, shape=shape, device=device)


empty, empty_like = zeros, zeros_like


def eye(N: Size, M: Size = None, k: Size = 0, dtype: Any = None, *, device: Any = None) -> Array:
    """A matrix with ones on diagonal `k`."""
    rows, columns = read_size(N), read_size(N if M is None else M)
    dtype = _dtype_or(dtype, float)
    if not is_value(columns) and columns < 0:
        raise ValueError(f"eye: a size must not be negative, but is {columns}")
    if not is_value(k) and k == 0:
        return base.eye(rows, columns, dtype, device)
    return as_type(each.equal(_diagonal_numbers(rows, columns, device), k), dtype)


def _diagonal_numbers(rows: Size, columns: Size, device: Any = None) -> Array:
    down = base.expand_dims(base.arange(rows, device=device), [1])
    return base.sub(base.arange(columns, device=device), down)


def identity(n: Size, dtype: Any = None) -> Array:
    return eye(n, dtype=dtype)


def tri(N: Size, M: Size = None, k: Size = 0, dtype: Any = None) -> Array:
    """A matrix with ones on diagonal `k` and below it."""
    below = each.less_equal(_diagonal_numbers(N, N if M is None else M), k)
    return as_type(below, _dtype_or(dtype, float))


def _number_or_value(item: Any) -> Any:
    return item if is_number(item) or is_value(item) else item.item()


def _steps_within(start: Any, stop: Any, step: Any) -> Size:
    if any(map(is_value, (start, stop, step))):
        ratio = each.divide(each.subtract(stop, start, dtype=np.float64), step)
        return as_type(each.maximum(each.ceil(ratio), 0), np.dtype(np.int64))
    if step == 0:
        raise ZeroDivisionError("arange: the step must not be zero")
    if all(isinstance(item, int) for item in (start, stop, step)):
        return len(range(start, stop, step))
    return max(math.ceil((stop - start) / step), 0)


def arange(
    start: Any = 0, stop: Any = None, step: Any = 1, dtype: Any = None, *, device: Any = None
) -> Array:
    """From `start` in steps, to just before `stop`. With one argument, from 0 to that."""
    given = [0, start] if stop is None else [start, stop]
    start, stop, step = map(_number_or_value, [*given, 1 if step is None else step])
    natural = common_dtype([start, stop, step, np.dtype(np.int64)])
    dtype = _dtype_or(dtype, natural)
    count = _steps_within(start, stop, step)
    if kind_of(natural) == INTEGER and kind_of(dtype) == INTEGER:
        # Whatever wraps around on the way does so again in the cast.
        start, step = (x if is_value(x) else (x + 2**63) % 2**64 - 2**63 for x in (start, step))
        result = base.arange(count, np.int64, device)
    else:
        result = base.arange(count, np.float64, device)
        if not any(map(is_value, (start, step))):  # NumPy goes on from its first two elements.
            start, second = (
                int(x) if kind_of(dtype) == INTEGER else x for x in (start, start + step)
            )
            step = second - start
    if is_value(step) or step != 1:
        result = each.multiply(result, step)
    if is_value(start) or start != 0:
        result = each.add(result, start)
    return as_type(result, dtype)


def linspace(
    start: Any,
    stop: Any,
    num: Size = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: Any = None,
    axis: int = 0,
    *,
    device: Any = None,
) -> Any:
    """`num` evenly spaced numbers. If the ends are arrays, they lie along the new `axis`."""
    ends = [operand_or_number(start), operand_or_number(stop)]
    natural = common_dtype([*ends, 0.0])
    start, stop = (as_type(end, natural) for end in ends)
    span, steps = each.subtract(stop, start), read_size(num) - operator.index(endpoint)
    step = each.divide(span, as_type(each.maximum(steps, 1), natural))
    places = base.expand_dims(base.arange(num, device=device), range(1, rank_of(span) + 1))
    result = each.add(each.multiply(as_type(places, natural), step), start)
    if endpoint:
        result = where(each.equal(places, each.maximum(steps, 1)), stop, result)

    order = list(range(1, rank_of(result)))
    order.insert(read_axis(axis, rank_of(result)), 0)
    result, dtype = base.transpose(result, order), _dtype_or(dtype, natural)
    result = as_type(each.floor(result) if kind_of(dtype) == INTEGER else result, dtype)
    return (result, where(each.greater(steps, 0), step, math.nan)) if retstep else result


def logspace(
    start: Any,
    stop: Any,
    num: Size = 50,
    endpoint: bool = True,
    base: Any = 10.0,
    dtype: Any = None,
) -> Array:
    return asarray(each.pow(base, linspace(start, stop, num, endpoint)), dtype)


def meshgrid(
    *xi: Any, copy: bool = True, sparse: bool = False, indexing: str = "xy"
) -> tuple[Array, ...]:
    """The coordinates of a grid. With "xy", the first runs along its second axis."""
    if indexing not in ("xy", "ij"):
        raise ValueError(f"meshgrid: indexing must be 'xy' or 'ij', but is {indexing!r}")
    lines = [flattened(operand(x)) for x in xi]
    axes = list(range(len(lines)))
    if indexing == "xy":
        axes[:2] = axes[1::-1]
    shape = [shape_of(lines[axis])[0] for axis in axes]
    grids = []
    for line, axis in zip(lines, axes, strict=True):
        grid = base.expand_dims(line, [other for other in axes if other != axis])
        grid = grid if sparse else base.broadcast_to(grid, shape)
        grids.append(copy_of(grid) if copy else grid)
    return tuple(grids)
