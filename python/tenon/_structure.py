"""Nested arguments and results, taken apart into their arrays and a description of the rest."""

import inspect
from collections import OrderedDict
from collections.abc import Iterator, Mapping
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

    attributes = None if inspect.isroutine(item) else _describe(object.__getstate__(item), inside)
    return kind, _stand_in(item) if within else item, attributes


def flatten(item: Any, arrays: list[Any]) -> Any:
    """Moves the arrays in nested tuples, lists and dicts to `arrays`, and describes the rest."""
    kind = type(item)
    if kind in _SIMPLE:
        return None, (item, kind)
    if kind in (dict, OrderedDict):
        return kind, tuple([flatten(pair, arrays) for pair in item.items()])
    if kind in (tuple, list) or (isinstance(item, tuple) and hasattr(kind, "_make")):
        return kind, tuple([flatten(part, arrays) for part in item])
    if kind is Value or is_array(item):
        arrays.append(item)
        return ARRAY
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
