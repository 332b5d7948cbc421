"""Weak types. A Python number that a transform traces has no dtype yet, as in JAX, and nor has
an unknown size: it takes that of the array that it meets, unless that is of a lower kind."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from tenon import _core
from tenon._array import open_program
from tenon._program import Program, Value
from tenon._runtime import ops
from tenon._structure import is_array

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


def is_weak_value(item: Any) -> bool:
    return isinstance(item, Value) and item._id in getattr(item._program, "weak", ())


def type_of(item: Any) -> Type:
    """Of a Value, an array or a number."""
    if is_number(item):
        return type_of_number(item)
    if isinstance(item, Value):
        return Type(item._shape, item.dtype, is_weak_value(item))
    return Type(*_core.array_type(item)[:2])


def as_value(item: Any, wanted: Type | None = None) -> Value:
    """A Value, an array or a number, as a Value of the open program. A weak one may be cast."""
    program = open_program()
    wanted = wanted or type_of(item)
    if is_number(item):
        return mark_weak(ops.base.full([], item, wanted.dtype), wanted.is_weak)
    value = program._operand(item)
    if not isinstance(value, Value):
        return ops.base.constant(value)
    if value._program is not program:
        value._program._refuse_stray()
    if value.dtype == wanted.dtype:
        return value
    return mark_weak(ops.base.cast(value, wanted.dtype), wanted.is_weak)


def mark_weak(value: Value, is_weak: bool) -> Value:
    if is_weak and isinstance(value._program, WeakProgram):
        value._program.weak.add(value._id)
    return value


def members(arguments: Any) -> Iterator[Any]:
    for argument in arguments:
        yield from argument if isinstance(argument, tuple | list) else [argument]


class WeakProgram(Program):
    """A program in which some Values stand for numbers. The extension calls its two methods."""

    def __init__(self) -> None:
        self.weak: set[int] = set()  # The `_id`s of those Values.

    def _operated(self, result: Value, operands: tuple[Any, ...]) -> Value:
        are_weak = all(is_number(x) or is_weak_value(x) for x in operands)
        return mark_weak(result, are_weak and is_weak_dtype(result.dtype))

    def _argument(self, item: Any, is_updated: bool, dtype: Any, alike: Any) -> Any:
        """`_operand`, given also the dtype that the op fixes, and the arguments that share one."""
        value = self._operand(item, is_updated)
        if not is_weak_value(value):
            return value
        others = (np.asarray(x) if isinstance(x, np.generic) else x for x in members(alike))
        typed = (x for x in others if isinstance(x, Value) or is_array(x) or is_number(x))
        given = type_of(value)
        wanted = prevailing([given, *map(type_of, typed)]) if dtype is None else Type((), dtype)
        return as_value(value, wanted) if can_become(given, wanted) else value

    def _added(
        self, name: str, args: Any, results: Any, is_view: bool, tied: Any, deciding: Any
    ) -> Any:
        """Gives the results of an op. `tied` has for each the argument that it updates, or -1.

        `deciding` has the operands whose dtypes decide the results'.
        """
        typed = [x for x in members(deciding) if not is_number(x)]
        if typed and all(map(is_weak_value, typed)):
            made = (x for x in members([results]) if x is not None)
            self.weak.update(x._id for x in made if is_weak_dtype(x.dtype))
        return results
