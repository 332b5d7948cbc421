"""Dtypes, which are NumPy's, and what the namespace says about itself."""

import sys
from typing import Any

import numpy as np

from tenon._weak import is_number
from tenon.numpy._operands import (
    BOOL,
    COMPLEX,
    REAL,
    DType,
    common_dtype,
    dtype_of,
    is_operand,
    kind_of,
    read_dtype,
)

__all__ = [
    "__array_namespace_info__", "can_cast", "finfo", "iinfo", "iscomplexobj", "isdtype",
    "isrealobj", "result_type",
]  # fmt: skip

_MOST_DIMENSIONS = 32
_STANDARD = [
    "bool",
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
    *("float32", "float64", "complex64", "complex128"),
]
_KINDS = {
    "bool": lambda dtype: kind_of(dtype) == BOOL,
    "signed integer": lambda dtype: dtype.kind == "i",
    "unsigned integer": lambda dtype: dtype.kind == "u",
    "integral": lambda dtype: dtype.kind in "iu",
    "real floating": lambda dtype: kind_of(dtype) == REAL,
    "complex floating": lambda dtype: kind_of(dtype) == COMPLEX,
    "numeric": lambda dtype: kind_of(dtype) != BOOL,
}


def _dtype(item: Any) -> DType:
    return dtype_of(item) if is_operand(item) or isinstance(item, np.generic) else read_dtype(item)


def result_type(*arrays_and_dtypes: Any) -> DType:
    """The dtype that these arrays, dtypes and numbers promote to."""
    if not arrays_and_dtypes:
        raise ValueError("result_type: it needs at least one array, dtype or number")
    return common_dtype(
        x if is_number(x) or is_operand(x) else _dtype(x) for x in arrays_and_dtypes
    )


def can_cast(from_: Any, to: DType, casting: Any = "safe") -> bool:
    return np.can_cast(_dtype(from_), read_dtype(to), casting)


def finfo(dtype: Any, /) -> Any:
    """The limits of a floating dtype, or of an array's."""
    dtype = _dtype(dtype)
    return (sys.modules["ml_dtypes"] if dtype.name == "bfloat16" else np).finfo(dtype)


def iinfo(dtype: Any, /) -> Any:
    """The limits of an integer dtype, or of an array's."""
    return np.iinfo(_dtype(dtype))


def isdtype(dtype: DType, kind: Any) -> bool:
    """Whether it is of a kind, such as "integral", or is a given dtype, or any of a tuple's."""
    if isinstance(kind, tuple):
        return any(isdtype(dtype, each) for each in kind)
    if not isinstance(kind, str):
        return read_dtype(dtype) == read_dtype(kind)
    if kind not in _KINDS:
        raise ValueError(f"isdtype: the kind must be one of {list(_KINDS)}, but is {kind!r}")
    return _KINDS[kind](read_dtype(dtype))


def iscomplexobj(x: Any) -> bool:
    return kind_of(dtype_of(x)) == COMPLEX


def isrealobj(x: Any) -> bool:
    return not iscomplexobj(x)


class __array_namespace_info__:
    """What the array API standard lets a program ask about a namespace."""

    def capabilities(self) -> dict[str, Any]:
        return {
            "boolean indexing": True,
            "data-dependent shapes": True,
            "max dimensions": _MOST_DIMENSIONS,
        }

    def default_device(self) -> str:
        return "cpu"

    def devices(self) -> tuple[str, ...]:
        """Those on which every function works."""
        return ("cpu",)

    def default_dtypes(self, *, device: Any = None) -> dict[str, DType]:
        return {
            "real floating": np.dtype(np.float64),
            "complex floating": np.dtype(np.complex128),
            "integral": np.dtype(np.int64),
            "indexing": np.dtype(np.int64),
        }

    def dtypes(self, *, device: Any = None, kind: Any = None) -> dict[str, DType]:
        return {name: np.dtype(name) for name in _STANDARD if kind is None or isdtype(name, kind)}
