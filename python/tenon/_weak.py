"""Weak types. A Python number that a transform traces has no dtype yet, as in JAX: it takes that of
the array that it meets, unless that is of a lower kind."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

_KINDS = {"bool": 0, "int": 1, "uint": 1, "float": 2, "bfloat": 2, "complex": 3}
_WEAK_DTYPES = {int: np.dtype(np.int64), float: np.dtype(float), complex: np.dtype(complex)}


class Type(NamedTuple):
    shape: tuple[int | None, ...]
    dtype: Any
    is_weak: bool = False

    def __str__(self) -> str:
        return f"{self.dtype}[{', '.join('?' if x is None else str(x) for x in self.shape)}]"

    @property
    def kind(self) -> int:
        return _KINDS[str(self.dtype).rstrip("0123456789")]


def is_number(item: Any) -> bool:
    """Whether it is one of Python's. NumPy's have a dtype."""
    return isinstance(item, int | float | complex) and not isinstance(item, np.generic)


def type_of_number(number: complex) -> Type:
    if isinstance(number, bool):
        return Type((), np.dtype(bool))
    return Type((), next(x for kind, x in _WEAK_DTYPES.items() if isinstance(number, kind)), True)


def join(first: Type, second: Type) -> Type | None:
    """A type that both can take, or None."""
    if len(first.shape) != len(second.shape):
        return None
    sizes = list(zip(first.shape, second.shape, strict=True))
    if any(a != b and None not in (a, b) for a, b in sizes):
        return None
    chosen = prevailing([first, second])
    if not (can_become(first, chosen) and can_become(second, chosen)):
        return None
    return chosen._replace(shape=tuple(a if a == b else None for a, b in sizes))


def prevailing(types: Iterable[Type]) -> Type:
    """The one whose dtype the weak ones would take."""
    return max(types, key=lambda each: (not each.is_weak, each.kind))


def can_become(given: Type, wanted: Type) -> bool:
    return given.dtype == wanted.dtype or (given.is_weak and given.kind <= wanted.kind)


def is_weak_dtype(dtype: Any) -> bool:
    return any(dtype == each for each in _WEAK_DTYPES.values())
