"""The nested arguments and results of a transform, with a name for each part."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NoReturn

import numpy as np

from tenon._program import Value
from tenon._structure import Record, attributes, is_array, is_mapping, is_record, is_sequence


def _static_names(record: Any) -> set[str]:
    return {field.name for field in dataclasses.fields(record) if field.metadata.get("static")}


class Tree:
    """An item, and if that is a tuple, a list, a dict, a dataclass or None, the trees of its parts.

    `path` names it, and `subject` the transform. `note` is called on each container.
    """

    def __init__(self, item: Any, path: str, subject: str, note: Callable[..., Any] | None) -> None:
        self.item, self.path, self.subject = item, path, subject
        self.static: dict[str, Any] = {}  # A dataclass's fields that are marked so, as for JAX.
        self.parts: dict[Any, Tree] | None = None
        found: dict[Any, Any]
        if item is None or is_sequence(item):
            found = dict(enumerate(item or ()))
        elif is_mapping(item):
            found = item
        elif is_record(item):
            found = attributes(item)
            self.static = {x: found.pop(x) for x in _static_names(item).intersection(found)}
        else:
            return
        if note:
            note(item)
        self.parts = {key: Tree(x, self._path(key), subject, note) for key, x in found.items()}

    def _path(self, key: Any) -> str:
        if is_record(self.item):
            return f"{self.path}.{key}"
        if hasattr(self.item, "_fields"):
            return f"{self.path}.{self.item._fields[key]}"
        return f"{self.path}[{key!r}]"

    def leaves(self) -> list["Tree"]:
        if self.parts is None:
            return [self]
        return [leaf for part in self.parts.values() for leaf in part.leaves()]

    def array(self) -> Any:
        """A leaf's item, which must be a Value, an array or a number."""
        if isinstance(self.item, np.number | np.bool_):
            return np.asarray(self.item)
        if not isinstance(self.item, Value | int | float | complex) and not is_array(self.item):
            self.refuse(f"must be an array or a number, but is {self}")
        return self.item

    def fill(self, leaves: Iterable[Any]) -> Any:
        """New containers like these, with other leaves."""
        remaining = iter(leaves)
        if self.parts is None:
            return next(remaining)
        kind: Any = type(self.item)
        parts = {key: part.fill(remaining) for key, part in self.parts.items()} | self.static
        if is_record(self.item):
            return Record(kind, (*parts,))._make(parts.values())
        if is_sequence(self.item):
            return getattr(kind, "_make", kind)(parts.values())
        return None if self.item is None else kind(parts)

    def paired(self, other: "Tree", complaint: str) -> Iterator[tuple["Tree", "Tree"]]:
        """Each leaf, and that of `other` in its place. `complaint` takes two that differ."""
        if self.parts is None and other.parts is None:
            yield self, other
            return
        if not self._is_like(other) or self.static != other.static:
            self.refuse(complaint.format(self, other))
        for key, part in (self.parts or {}).items():
            yield from part.paired((other.parts or {})[key], complaint)

    def spread(self, prefix: "Tree") -> Iterator[tuple["Tree", Any]]:
        """Each leaf, and the item of `prefix` at it or above it. There, None is a leaf."""
        if prefix.parts is None or prefix.item is None:
            yield from ((leaf, prefix.item) for leaf in self.leaves())
            return
        if not self._is_like(prefix):
            self.refuse(f"is {self}, but {prefix.path} is {prefix}", ValueError)
        for key, part in (self.parts or {}).items():
            yield from part.spread(prefix.parts[key])

    def _is_like(self, other: "Tree") -> bool:
        same_kind = type(self.item) is type(other.item)
        return same_kind and (self.parts or {}).keys() == (other.parts or {}).keys()

    def refuse(self, complaint: str, kind: type[Exception] = TypeError) -> NoReturn:
        raise kind(f"{self.subject}: {self.path} {complaint}")

    def __str__(self) -> str:
        name = type(self.item).__name__
        if self.item is None:
            return "None"
        if isinstance(self.item, Value) or is_array(self.item):
            return "an array"
        if self.parts is None:
            return f"of type {name}"
        if is_sequence(self.item):
            return f"a {name} of {len(self.parts)}"
        static = (f"{key}={value!r}" for key, value in self.static.items())
        return f"a {name} of {', '.join([*map(repr, self.parts), *static]) or 'nothing'}"
