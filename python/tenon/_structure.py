"""Nested arguments and results, taken apart into their arrays and a description of the rest."""

import dataclasses
import inspect
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from tenon._core import Tensor
from tenon._program import Value

ARRAY = object()  # Stands in a structure for an array.
_SIMPLE = (int, bool, str, type(None))


def is_array(item: Any) -> bool:
    return hasattr(type(item), "__dlpack__") and not isinstance(item, np.generic)


def is_frozen(array: Any) -> bool:
    """Whether it is of a library whose arrays never change, such as JAX."""
    return not hasattr(array, "__iadd__") and not isinstance(array, Tensor)


def is_record(item: Any) -> bool:
    """Whether it is an instance of a dataclass."""
    return hasattr(type(item), "__dataclass_fields__")


def is_sequence(item: Any) -> bool:
    kind = type(item)
    return kind in (tuple, list) or (isinstance(item, tuple) and hasattr(kind, "_make"))


def is_mapping(item: Any) -> bool:
    return type(item) in (dict, OrderedDict)


def attributes(record: Any) -> dict[str, Any]:
    """A dataclass's fields, and whatever else has been assigned to it."""
    names = (field.name for field in dataclasses.fields(record))
    fields = {name: getattr(record, name) for name in names if hasattr(record, name)}
    return fields | getattr(record, "__dict__", {})


@dataclasses.dataclass(frozen=True)
class Record:
    """Stands for a dataclass. Its `__init__` is not run again, since that may check or convert."""

    kind: type
    names: tuple[str, ...]

    def _make(self, parts: Iterable[Any]) -> Any:
        record: Any = object.__new__(self.kind)
        for name, part in zip(self.names, parts, strict=True):
            object.__setattr__(record, name, part)
        return record


def _holds_value(item: Any, seen: set[int]) -> bool:
    if id(item) in seen:
        return False
    seen.add(id(item))
    parts = attributes(item) if is_record(item) else item
    if not (is_sequence(parts) or is_mapping(parts)):
        return type(item) is Value
    return any(_holds_value(x, seen) for x in (parts.values() if is_mapping(parts) else parts))


def is_container(item: Any) -> bool:
    """Whether `flatten` takes it apart. A dataclass stays whole if it hashes and has no Value."""
    if is_record(item):
        return _stand_in(item) is not item or _holds_value(item, set())
    return is_sequence(item) or is_mapping(item)


class _Held(tuple):
    """An item and its description. Only the description is compared."""

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, _Held) and self[1] == other[1]

    def __hash__(self) -> int:
        return hash(self[1])


def _stand_in(item: Any) -> Any:
    """`item`, or if it does not hash, a stand-in that compares by identity."""
    try:
        hash(item)
    except TypeError:
        return _Held((item, id(item)))
    return item


def _describe(item: Any, within: tuple[int, ...] = ()) -> Any:
    """Tells apart what only compares equal, such as 1, 1.0 and True, or 0.0 and -0.0, also within
    equal objects. `within` has the ids of the objects that hold `item`."""
    kind: Any = type(item)
    if isinstance(item, float | complex | np.inexact):
        return kind, np.asarray(item).tobytes()
    if is_array(item) or kind is Value or id(item) in within or kind.__eq__ is object.__eq__:
        return _Held((item, id(item)))

    inside = (*within, id(item))
    if isinstance(item, tuple | list | set | frozenset | Mapping):
        parts = [*item, *item.values()] if isinstance(item, Mapping) else item
        return kind, None if within else item, tuple(_describe(part, inside) for part in parts)

    state = None if inspect.isroutine(item) else _describe(object.__getstate__(item), inside)
    return kind, _stand_in(item) if within else item, state


def flatten(item: Any, arrays: list[Any]) -> Any:
    """Moves the arrays in nested containers to `arrays`, and describes the rest."""
    kind = type(item)
    if kind in _SIMPLE:
        return None, (item, kind)
    if is_mapping(item):
        return kind, tuple([flatten(pair, arrays) for pair in item.items()])
    if is_sequence(item):
        return kind, tuple([flatten(part, arrays) for part in item])
    if kind is Value or is_array(item):
        arrays.append(item)
        return ARRAY
    if is_container(item):
        found = attributes(item)
        return Record(kind, (*found,)), tuple([flatten(part, arrays) for part in found.values()])
    return None, _Held((item, _describe(item)))


def rebuild(structure: Any, arrays: Iterator[Any]) -> Any:
    """Undoes `flatten`, with other arrays."""
    if structure is ARRAY:
        return next(arrays)
    kind, parts = structure
    if kind is None:
        return parts[0]
    return getattr(kind, "_make", kind)([rebuild(part, arrays) for part in parts])


def others(structure: Any) -> Iterator[Any]:
    """The items that are not arrays."""
    if structure is not ARRAY:
        kind, parts = structure
        if kind is None:
            yield parts[0]
        else:
            for part in parts:
                yield from others(part)
