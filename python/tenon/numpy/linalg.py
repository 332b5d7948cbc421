"""NumPy's `linalg`, on batches of matrices."""

import functools
import math
import operator
from collections.abc import Sequence
from typing import Any, NoReturn

from tenon._errors import LinAlgError, Untraceable
from tenon._runtime import ops
from tenon.numpy import _creation, _products, _reductions, _shapes
from tenon.numpy import _elementwise as each
from tenon.numpy._operands import (
    Array,
    as_type,
    base,
    dtype_of,
    inexact_dtype,
    operand,
    squared_magnitude,
)
from tenon.numpy._products import matmul, tensordot, vecdot
from tenon.numpy._shapes import matrix_transpose
from tenon.numpy._sizes import Axes, rank_of, read_axes, shape_of, size_of, static_shape

__all__ = [
    "LinAlgError", "cholesky", "cross", "det", "diagonal", "eig", "eigh", "eigvals", "eigvalsh",
    "inv", "matmul", "matrix_norm", "matrix_power", "matrix_rank", "matrix_transpose", "multi_dot",
    "norm", "outer", "pinv", "qr", "slogdet", "solve", "svd", "svdvals", "tensordot", "trace",
    "vecdot", "vector_norm",
]  # fmt: skip


class _Missing(Untraceable, NotImplementedError):
    pass


def _refuse(what: str) -> NoReturn:
    raise _Missing(
        f"tenon.numpy.linalg does not have {what} yet. For a positive definite matrix there are "
        "tenon.cholesky, tenon.spd_solve, tenon.cholesky_inverse and tenon.spd_logdet"
    )


def _missing(name: str) -> Any:
    def function(*args: Any, **keywords: Any) -> NoReturn:
        """Tenon has no op for it yet, so it raises NotImplementedError."""
        _refuse(name)

    function.__name__ = function.__qualname__ = name
    return function


det, slogdet, inv, solve, qr = map(_missing, ("det", "slogdet", "inv", "solve", "qr"))
eig, eigvals, eigh, eigvalsh = map(_missing, ("eig", "eigvals", "eigh", "eigvalsh"))
svd, svdvals, pinv, matrix_rank = map(_missing, ("svd", "svdvals", "pinv", "matrix_rank"))


def _inexact(x: Any) -> Array:
    x = operand(x)
    return as_type(x, inexact_dtype(dtype_of(x)))


def _check_square(x: Array, function: str) -> None:
    shape = static_shape(x)
    if len(shape) < 2 or len(set(shape[-2:]) - {None}) > 1:
        raise LinAlgError(f"{function}: the matrices must be square, but the shape is {shape}")


def cholesky(a: Any, /, *, upper: bool = False) -> Array:
    """The lower factor of each matrix, or the upper one. It reads only that triangle."""
    a = _inexact(a)
    _check_square(a, "cholesky")
    return ops.la.cholesky(a, upper)


def matrix_power(a: Any, n: int) -> Array:
    a, n = operand(a), operator.index(n)
    _check_square(a, "matrix_power")
    if n < 0:
        return matrix_power(inv(a), -n)
    if n == 0:
        return _creation.full(shape_of(a), base.eye(size_of(a, -1), dtype=dtype_of(a)))
    result = a
    for bit in f"{n:b}"[1:]:
        result = base.matmul(result, result)
        result = base.matmul(result, a) if bit == "1" else result
    return result


def multi_dot(arrays: Sequence[Any]) -> Array:
    """The product of some matrices, from left to right."""
    return functools.reduce(matmul, arrays)


def cross(x1: Any, x2: Any, /, *, axis: int = -1) -> Array:
    return _products.cross(x1, x2, axis=axis)


def diagonal(x: Any, /, *, offset: int = 0) -> Array:
    return _shapes.diagonal(x, offset, -2, -1)


def trace(x: Any, /, *, offset: int = 0, dtype: Any = None) -> Array:
    return _products.trace(x, offset, -2, -1, dtype)


def outer(x1: Any, x2: Any, /) -> Array:
    x1, x2 = operand(x1), operand(x2)
    if rank_of(x1) != 1 or rank_of(x2) != 1:
        raise ValueError(f"outer: it takes vectors, but the ranks are {rank_of(x1)}, {rank_of(x2)}")
    return _products.outer(x1, x2)


def vector_norm(x: Any, /, *, axis: Axes = None, keepdims: bool = False, ord: Any = 2) -> Array:
    """The `ord`-norm over the given axes, or over all."""
    x = _inexact(x)
    if isinstance(ord, str):
        raise ValueError(f"a vector has no norm of order {ord!r}")
    total = functools.partial(_reductions.sum, axis=axis, keepdims=keepdims)
    if ord in (2, None):
        return base.sqrt(total(squared_magnitude(x)))
    sizes = base.abs(x)
    if ord == math.inf:
        return _reductions.max(sizes, axis, keepdims=keepdims, initial=0)
    if ord == -math.inf:
        return _reductions.min(sizes, axis, keepdims=keepdims)
    if ord == 0:
        return total(base.not_equal(sizes, 0), dtype=dtype_of(sizes))
    return (
        total(sizes) if ord == 1 else each.pow(total(each.pow(sizes, float(ord))), 1 / float(ord))
    )


def _matrix_norm(x: Array, ord: Any, axes: list[int], keepdims: bool) -> Array:
    if ord in ("fro", "f", None):
        return vector_norm(x, axis=axes, keepdims=keepdims)
    if ord in (2, -2, "nuc"):
        _refuse(f"svd, for the norm of order {ord!r},")
    if ord not in (1, -1, math.inf, -math.inf):
        raise ValueError(f"a matrix has no norm of order {ord!r}")
    sums = vector_norm(x, axis=axes[abs(ord) != 1], keepdims=True, ord=1)
    return vector_norm(sums, axis=axes, keepdims=keepdims, ord=math.inf * ord)


def matrix_norm(x: Any, /, *, keepdims: bool = False, ord: Any = "fro") -> Array:
    """Frobenius's, or the greatest or least sum of a column (±1) or of a row (±inf)."""
    return norm(x, ord, (-2, -1), keepdims)


def norm(x: Any, ord: Any = None, axis: Axes = None, keepdims: bool = False) -> Array:
    """Of the vectors along one axis, or of the matrices along two."""
    x = operand(x)
    axes = read_axes(axis, rank_of(x))
    if len(axes) == 1 or (ord is None and axis is None):
        return vector_norm(x, axis=axes, keepdims=keepdims, ord=ord)
    if len(axes) != 2:
        raise ValueError(f"norm: it is over one axis or two, but there are {len(axes)}")
    return _matrix_norm(x, ord, axes, keepdims)
