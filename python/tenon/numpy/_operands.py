"""What every function does first: reading its operands, and promoting them as NumPy 2 does.

An *operand* is an array of any library or a Value. Only ops may compute with one: an operator of
Python's would hand an array to its own library.
"""

import functools
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from tenon import _core
from tenon._hooks import bfloat16, torch_dtype_name
from tenon._runtime import ops
from tenon._structure import is_array
from tenon._weak import is_number, is_weak_value

Array: TypeAlias = Any
DType: TypeAlias = Any

base = ops.base

BOOL, INTEGER, REAL, COMPLEX = range(4)  # The kinds of dtype, from low to high.
_KINDS = {"b": BOOL, "i": INTEGER, "u": INTEGER, "c": COMPLEX}
_NUMBERS = (bool, int, float, complex)
_DEFAULTS = tuple(map(np.dtype, _NUMBERS))


def is_value(item: Any) -> bool:
    return isinstance(item, _core.Value)


def is_weak(item: Any) -> bool:
    """Whether it is a number, or a Value that stands for one."""
    return is_weak_value(item) or is_number(item)


def is_operand(item: Any) -> bool:
    return type(item) is np.ndarray or is_value(item) or is_array(item)


def holds_operand(item: Any) -> bool:
    """Whether it is a list or a tuple with an operand somewhere inside."""
    if not isinstance(item, list | tuple) or set(map(type, item)).issubset(_NUMBERS):
        return False
    return any(is_operand(part) or holds_operand(part) for part in item)


def operand(item: Any) -> Array:
    """Also of a number, a buffer or nested lists. Within a list nothing is weak."""
    if is_operand(item):
        return item
    if not holds_operand(item):
        return np.asanyarray(item)  # An op refuses a masked one.
    parts = [operand(part) for part in item]
    dtype = functools.reduce(np.promote_types, map(dtype_of, parts))
    return base.stack([as_type(part, dtype) for part in parts])


def dtype_of(x: Array) -> DType:
    if is_value(x):
        return x.dtype
    # Only an op can take a tensor that requires grad.
    return read_dtype(x.dtype) if hasattr(x, "requires_grad") else _core.array_type(x)[1]


def read_dtype(dtype: Any) -> DType:
    """Reads it as NumPy does, for which "i8" has 8 bytes. It may also be torch's."""
    if type(dtype).__module__ != "torch":
        return np.dtype(dtype)
    name = torch_dtype_name(dtype)
    return bfloat16() if name == "bfloat16" else np.dtype(name)


def kind_of(dtype: DType) -> int:
    return _KINDS.get(dtype.kind, REAL)  # NumPy has no letter for bfloat16.


def real_dtype(dtype: DType) -> DType:
    return np.finfo(dtype).dtype if kind_of(dtype) == COMPLEX else dtype


def inexact_dtype(dtype: DType) -> DType:
    """That of a mean or a quotient."""
    return dtype if kind_of(dtype) >= REAL else _DEFAULTS[REAL]


def _default_dtype(item: Any) -> DType:
    if is_number(item):
        return next(
            d for kind, d in zip(_NUMBERS, _DEFAULTS, strict=True) if isinstance(item, kind)
        )
    return item if isinstance(item, np.dtype) else dtype_of(item)


def common_dtype(items: Iterable[Any]) -> DType:
    """Of operands, numbers and dtypes. What is weak counts only if it is of a higher kind."""
    strong, weak = None, BOOL
    for item in items:
        dtype = _default_dtype(item)
        if is_weak(item):
            weak = max(weak, kind_of(dtype))
        else:
            strong = dtype if strong is None else np.promote_types(strong, dtype)
    if strong is not None and kind_of(strong) >= weak:
        return strong
    if strong is not None and kind_of(strong) == REAL:
        return np.promote_types(strong, np.complex64)
    return _DEFAULTS[weak]


def fits(number: int, dtype: DType) -> bool:
    limits = np.iinfo(dtype)
    return limits.min <= number <= limits.max


def as_number(number: Any, dtype: DType) -> Any:
    """A number of the kind of `dtype`."""
    converted = _NUMBERS[kind_of(dtype)](number)
    if type(converted) is int and not fits(converted, dtype):
        raise OverflowError(f"the integer {converted} is out of bounds for {dtype}")
    return converted


def filled(shape: list[Any], number: Any, dtype: DType, device: Any = None) -> Array:
    number = as_number(number, dtype)
    if type(number) is int and number >= 2**63:  # No attribute holds it, but it wraps around.
        return base.cast(base.full(shape, number - 2**64, np.int64, device), dtype)
    return base.full(shape, number, dtype, device)


def as_type(x: Any, dtype: DType) -> Array:
    """An operand or a number in `dtype`. It is not a copy if it had that already."""
    if is_number(x):
        return filled([], x, dtype)
    return x if dtype_of(x) == dtype and not is_weak(x) else base.cast(x, dtype)


def copy_of(x: Array) -> Array:
    return base.cast(x, dtype_of(x))


def conjugated(x: Array) -> Array:
    return base.conj(x) if kind_of(dtype_of(x)) == COMPLEX else x


def squared_magnitude(x: Array) -> Array:
    if kind_of(dtype_of(x)) != COMPLEX:
        return base.mul(x, x)
    return base.add(squared_magnitude(base.real(x)), squared_magnitude(base.imag(x)))


def operand_or_number(item: Any) -> Any:
    return item if is_number(item) else operand(item)


def as_types(items: list[Any], dtype: DType) -> list[Any]:
    """Operands and numbers, ready for one op. Its result will not be weak, as NumPy's is not."""
    has_operand = not all(map(is_number, items))
    return [
        as_number(x, dtype) if has_operand and is_number(x) else as_type(x, dtype) for x in items
    ]


def are_alike(x: Any, y: Any) -> bool:
    """Spots floats that need no promotion, far sooner than promoting them would."""
    if type(x) is float:
        x, y = y, x
    if type(x) is not np.ndarray or x.dtype.kind != "f":
        return False
    return type(y) is float or (type(y) is np.ndarray and y.dtype is x.dtype)


def promote(*items: Any) -> list[Any]:
    """For an elementwise op."""
    given = [operand_or_number(item) for item in items]
    return as_types(given, common_dtype(given))


def promote_arrays(items: Iterable[Any], dtype: Any = None) -> list[Array]:
    """For any other op, in which NumPy does not take numbers to be weak."""
    given = [operand(item) for item in items]
    dtype = common_dtype(map(dtype_of, given)) if dtype is None else read_dtype(dtype)
    return [as_type(x, dtype) for x in given]


def guarded(index: Any, is_valid: Array, refused: Any, message: str) -> Array:
    """An index or a count, if all is valid. A program cannot raise an error of its own, so there
    it gives `refused`, which must be one that makes the next op fail."""
    is_valid = base.equal(base.sum(base.bitwise_not(is_valid)), 0)
    if not is_value(is_valid) and not is_valid:
        raise ValueError(message)
    return base.where(is_valid, index, refused)


def into(out: Array | None, result: Array) -> Array:
    """Serves NumPy's `out`."""
    if out is None:
        return result
    (out,) = out if isinstance(out, tuple) else (out,)
    if not np.can_cast(dtype_of(result), dtype_of(out), "same_kind"):
        raise TypeError(f"'out' is of {dtype_of(out)}, which cannot take {dtype_of(result)}")
    out[...] = result
    return out
