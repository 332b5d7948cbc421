"""Products of vectors and matrices, and matrices' diagonals and triangles."""

from collections.abc import Sequence
from typing import Any

from tenon.numpy import _elementwise as each
from tenon.numpy._joining import pad
from tenon.numpy._operands import (
    Array,
    are_alike,
    base,
    conjugated,
    into,
    operand,
    promote_arrays,
)
from tenon.numpy._reductions import sum
from tenon.numpy._shapes import diagonal, moveaxis
from tenon.numpy._sizes import (
    flattened,
    known_size,
    merged,
    other_axes,
    pick,
    rank_of,
    read_axes,
    shape_of,
    size_of,
    static_shape,
    with_rank,
)

__all__ = [
    "cross", "diag", "dot", "inner", "kron", "matmul", "matvec", "outer", "polyval", "tensordot",
    "trace", "tril", "triu", "vdot", "vecdot", "vecmat",
]  # fmt: skip


def matmul(x1: Any, x2: Any, /, out: Any = None, *, dtype: Any = None) -> Array:
    if dtype is not None or not are_alike(x1, x2):
        x1, x2 = promote_arrays([x1, x2], dtype)
    return into(out, base.matmul(x1, x2))


def tensordot(a: Any, b: Any, axes: int | Sequence[Any] = 2) -> Array:
    """Sums over the last `axes` axes of `a` and the first of `b`, or over a pair of lists."""
    a, b = promote_arrays([a, b])
    first, second = axes if isinstance(axes, Sequence) else (range(-axes, 0), range(axes))
    summed_a, summed_b = read_axes(first, rank_of(a)), read_axes(second, rank_of(b))
    sizes_a = [static_shape(a)[axis] for axis in summed_a]
    sizes_b = [static_shape(b)[axis] for axis in summed_b]
    if len(sizes_a) != len(sizes_b) or any(
        m != n and None not in (m, n) for m, n in zip(sizes_a, sizes_b, strict=True)
    ):
        raise ValueError(f"the axes to sum over have the sizes {sizes_a} and {sizes_b}")
    kept_a, kept_b = other_axes(summed_a, rank_of(a)), other_axes(summed_b, rank_of(b))
    product = base.matmul(merged(a, kept_a, summed_a), merged(b, summed_b, kept_b))
    sizes = [size_of(a, axis) for axis in kept_a] + [size_of(b, axis) for axis in kept_b]
    return base.reshape(product, sizes)


def dot(a: Any, b: Any, out: Any = None) -> Array:
    a, b = promote_arrays([a, b])
    if not rank_of(a) or not rank_of(b):
        return into(out, base.mul(a, b))
    return into(out, base.matmul(a, b) if rank_of(b) <= 2 else tensordot(a, b, (-1, -2)))


def inner(a: Any, b: Any, /) -> Array:
    a, b = promote_arrays([a, b])
    return tensordot(a, b, (-1, -1)) if rank_of(a) and rank_of(b) else base.mul(a, b)


def outer(a: Any, b: Any, out: Any = None) -> Array:
    a, b = map(flattened, promote_arrays([a, b]))
    return into(out, base.mul(base.expand_dims(a, [1]), b))


def vecdot(x1: Any, x2: Any, /, out: Any = None, *, axis: int = -1) -> Array:
    """The dot products along an axis, with `x1` conjugated. The other axes broadcast."""
    a, b = (moveaxis(x, axis, -1) for x in promote_arrays([x1, x2]))
    products = base.matmul(base.expand_dims(conjugated(a), [-2]), base.expand_dims(b, [-1]))
    return into(out, pick(pick(products, -1, 0), -1, 0))


def vdot(a: Any, b: Any, /) -> Array:
    return matmul(conjugated(flattened(operand(a))), flattened(operand(b)))


def matvec(x1: Any, x2: Any, /, out: Any = None) -> Array:
    return into(out, pick(matmul(x1, base.expand_dims(operand(x2), [-1])), -1, 0))


def vecmat(x1: Any, x2: Any, /, out: Any = None) -> Array:
    row = base.expand_dims(conjugated(operand(x1)), [-2])
    return into(out, pick(matmul(row, x2), -2, 0))


def cross(
    a: Any, b: Any, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None
) -> Array:
    """Of vectors of 3 elements. `axis` stands for all three others."""
    if axis is not None:
        axisa = axisb = axisc = axis
    a, b = promote_arrays([moveaxis(a, axisa, -1), moveaxis(b, axisb, -1)])
    sizes = [known_size(x, -1, "cross") for x in (a, b)]
    if sizes != [3, 3]:
        raise ValueError(f"cross: the vectors must have 3 elements, but have {sizes}")
    u, v = ([pick(x, -1, place) for place in range(3)] for x in (a, b))
    parts = [
        base.sub(base.mul(u[i], v[j]), base.mul(u[j], v[i])) for i, j in ((1, 2), (2, 0), (0, 1))
    ]
    return base.stack(parts, axisc)


def kron(a: Any, b: Any) -> Array:
    a, b = promote_arrays([a, b])
    rank = max(rank_of(a), rank_of(b))
    a, b = with_rank(a, rank), with_rank(b, rank)
    blocks = base.mul(
        base.expand_dims(a, range(1, 2 * rank, 2)), base.expand_dims(b, range(0, 2 * rank, 2))
    )
    return base.reshape(blocks, [m * n for m, n in zip(shape_of(a), shape_of(b), strict=True)])


def trace(
    a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: Any = None, out: Any = None
) -> Array:
    return sum(diagonal(a, offset, axis1, axis2), -1, dtype, out)


def diag(v: Any, k: int = 0) -> Array:
    """Diagonal `k` of a matrix, or the matrix that has a vector there."""
    v = operand(v)
    if rank_of(v) == 2:
        return base.diagonal(v, k)
    if rank_of(v) != 1:
        raise ValueError(f"diag: it takes a vector or a matrix, but the rank is {rank_of(v)}")
    matrix = base.where(base.eye(size_of(v, 0), dtype=bool), v, False)
    return pad(matrix, [(0, k), (k, 0)] if k > 0 else [(-k, 0), (0, -k)]) if k else matrix


def _matrices(m: Any) -> Array:
    """A vector stands for a square matrix with that in each row."""
    m = operand(m)
    return base.broadcast_to(m, shape_of(m) * 2) if rank_of(m) == 1 else m


def tril(m: Any, k: int = 0) -> Array:
    return base.tril(_matrices(m), k)


def triu(m: Any, k: int = 0) -> Array:
    return base.triu(_matrices(m), k)


def polyval(p: Any, x: Any) -> Array:
    """The polynomial whose coefficients are `p`, from the highest power down."""
    p, x = promote_arrays([p, x])
    result = base.where(False, x, False)
    for place in range(known_size(p, 0, "polyval")):
        result = each.add(each.multiply(result, x), pick(p, 0, place))
    return result
