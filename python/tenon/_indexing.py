"""NumPy's indexing of a Value, and assignment to it, as base ops.

A key is applied in two steps. Its slices, integers and new axes make a view. If it also has arrays,
the axes that they index are then merged into one, and they into one array of places on that axis.
"""

import operator
import types
from typing import Any

import numpy as np

from tenon import numpy as xp
from tenon._program import Value
from tenon._weak import is_number
from tenon.numpy._operands import as_type, base, dtype_of, holds_operand, is_operand, operand
from tenon.numpy._sizes import count_of, rank_of, shape_of, size_of, static_shape

_END = 2**63 - 1
_INDEX = np.dtype(np.int64)
_KEEPS = slice | types.EllipsisType | None  # Even a `...` that stands for no axis parts two picks.


def _read(item: Any) -> Any:
    """An item of a key as an int, an array of integers or a mask, unless it picks nothing."""
    if isinstance(item, _KEEPS):
        return item
    if isinstance(item, bool | np.bool_ | float | np.floating | str):
        raise IndexError(f"a Value cannot be indexed by a {type(item).__name__}")
    if not is_operand(item) and hasattr(item, "__index__"):
        return operator.index(item)
    array = operand(item)
    if not is_operand(item) and 0 in static_shape(array):
        return as_type(array, _INDEX)  # NumPy has made floats of an empty list.
    if dtype_of(array).kind not in "iub":
        raise IndexError(f"a Value cannot be indexed by {dtype_of(array)}")
    return array


def _is_mask(item: Any) -> bool:
    return is_operand(item) and dtype_of(item).kind == "b"


def _width(item: Any) -> int:
    """The number of axes that an item stands for."""
    return rank_of(item) if _is_mask(item) else int(item is not None)


def _expand(key: list[Any], rank: int) -> list[Any]:
    """The key's items, with whole slices in place of `...` and of the axes that it leaves out."""
    items = key.copy()
    gaps = [position for position, item in enumerate(items) if item is ...]
    count = sum(map(_width, items)) - len(gaps)
    if len(gaps) > 1:
        raise IndexError("an index may have only one '...'")
    if count > rank:
        raise IndexError(f"there are {count} indices for {rank} dimensions")
    gap = gaps[0] if gaps else len(items)
    items[gap : gap + 1] = [slice(None)] * (rank - count)
    return items


def _clamp(bound: Any, default: int) -> int:
    return default if bound is None else max(-_END, min(operator.index(bound), _END))


def _bounds(item: slice) -> tuple[Any, Any, int]:
    """The start, stop and step. The program may compute the first two."""

    def bound(given: Any, default: int) -> Any:
        return given if isinstance(given, Value) else _clamp(given, default)

    step = _clamp(item.step, 1)
    start, stop = (0, _END) if step > 0 else (_END, -_END)
    return bound(item.start, start), bound(item.stop, stop), step


def _cuts(item: Any) -> bool:
    return isinstance(item, slice) and not (item.start is item.stop is item.step is None)


def _view(value: Value, items: list[Any]) -> Value:
    """Applies the slices, the integers and the new axes among `items`."""
    dropped: list[int] = []
    added: list[int] = []
    bounds, axis = {}, 0
    for item in items:
        if not _width(item):  # A mask of rank 0 is one for a new axis.
            added.append(axis - len(dropped) + len(added))
        elif _cuts(item):
            bounds[axis] = _bounds(item)
        elif isinstance(item, int):
            size = value._shape[axis]
            if size is not None and not -size <= item < size:
                raise IndexError(f"index {item} is out of range for axis {axis} of size {size}")
            bounds[axis] = _bounds(slice(item, item + 1 or None))
            dropped.append(axis)
        axis += _width(item)
    if bounds:
        value = base.slice(value, list(bounds), *zip(*bounds.values(), strict=True), dropped)
    return base.expand_dims(value, added) if added else value


def _is_computed_int(item: Any) -> bool:
    """Whether it is a Value that without a trace would be an int, and so would give a view."""
    return isinstance(item, Value) and not _is_mask(item) and item._tracer._is_number(item)


def _permuted(value: Value, order: list[int]) -> Value:
    return value if order == sorted(order) else base.transpose(value, order)


class _Selection:
    """What a key picks of a Value: `view`, or what `arrays` pick of that."""

    def __init__(self, value: Value, key: Any) -> None:
        given = list(map(_read, key if isinstance(key, tuple) else [key]))
        items = _expand(given, value.ndim)
        self.view = _view(value, items)
        self.arrays: list[tuple[Any, list[int]]] = []  # Each with the view's axes that it indexes.
        axis = 0
        for item in items:
            if _is_computed_int(item):
                self.view = value._tracer._take_view(self.view, as_type(item, _INDEX), axis)
            elif is_operand(item):
                array = item if _width(item) else base.reshape(item, [1])
                self.arrays.append((array, [*range(axis, axis + _width(array))]))
                axis += _width(array)
            else:
                axis += not isinstance(item, int)

        # The arrays' dimensions take the place of their axes, if those are side by side.
        picks = [at for at, item in enumerate(given) if not isinstance(item, _KEEPS)]
        self._axes = [axis for _, axes in self.arrays for axis in axes]
        self._start = self._axes[0] if self._axes and picks[-1] - picks[0] < len(picks) else 0
        self._order = [axis for axis in range(self.view.ndim) if axis not in self._axes]
        self._order[self._start : self._start] = self._axes

    def _merged(self) -> Value:
        """The view, with one axis in place of those that the arrays index."""
        moved = _permuted(self.view, self._order)
        if len(self._axes) == 1:
            return moved
        shape = shape_of(moved)
        shape[self._start : self._start + len(self._axes)] = [count_of(self.view, self._axes)]
        return base.reshape(moved, shape)

    def _unmerged(self, merged: Value) -> Value:
        if len(self._axes) > 1:
            merged = base.reshape(merged, [size_of(self.view, axis) for axis in self._order])
        return _permuted(merged, np.argsort(self._order).tolist())

    def _fitted(self, mask: Any, axes: list[int]) -> Any:
        """A mask never broadcasts. Where a size is unknown, the run checks that."""
        given, wanted = static_shape(mask), tuple(self.view._shape[axis] for axis in axes)
        if any(a != b and None not in (a, b) for a, b in zip(given, wanted, strict=True)):
            raise IndexError(f"a mask of shape {given} cannot index axes of sizes {wanted}")
        if None not in (*given, *wanted):
            return mask
        sizes = [size_of(self.view, axis) for axis in axes]
        return base.bitwise_and(base.reshape(mask, sizes), base.broadcast_to(mask, sizes))

    def _places_of(self, array: Any, axes: list[int]) -> Any:
        if not _is_mask(array):
            return as_type(array, _INDEX)
        mask = self._fitted(array, axes)
        return np.flatnonzero(mask) if isinstance(mask, np.ndarray) else xp.flatnonzero(mask)

    def _places(self) -> Any:
        """Those on the merged axis."""
        if len(self.arrays) == 1:
            return self._places_of(*self.arrays[0])
        total = None
        for array, axes in self.arrays:
            # `take` counts negative indices from the end, and refuses those that are out of range.
            count = count_of(self.view, axes)
            places = base.take(base.arange(count), self._places_of(array, axes), 0)
            total = places if total is None else base.add(base.mul(total, count), places)
        return total

    def get(self) -> Value:
        return base.take(self._merged(), self._places(), self._start) if self.arrays else self.view

    def replaced(self, new: Any, *, adds: bool = False) -> Value:
        """The elements of the view, with `new` in place of those that are picked, or added."""
        if not self.arrays:
            new = base.broadcast_to(_with_rank(new, self.view.ndim), shape_of(self.view))
            return base.add(self.view, new) if adds else new

        (first, axes), *others = self.arrays
        if _is_mask(first) and not others and not adds and not rank_of(new):  # It needs no count.
            rest = [axis for axis in range(self.view.ndim) if axis not in axes]
            return base.where(base.expand_dims(self._fitted(first, axes), rest), new, self.view)

        merged, places = self._merged(), self._places()
        new = _with_rank(new, merged.ndim - 1 + rank_of(places))
        return self._unmerged(base.scatter(merged, places, new, self._start, adds))


def _with_rank(new: Any, rank: int) -> Any:
    """What is assigned may have too many axes, if the first have size 1."""
    extra = max(rank_of(new) - rank, 0)
    if any(size != 1 for size in static_shape(new)[:extra]):
        raise ValueError(f"an array of shape {static_shape(new)} cannot go into {rank} dimensions")
    return base.reshape(new, shape_of(new)[extra:]) if extra else new


def _converted(new: Any, dtype: Any) -> Any:
    if is_operand(new) or holds_operand(new):
        return as_type(operand(new), dtype)
    return as_type(new, dtype) if is_number(new) else np.asanyarray(new, dtype)


def index(value: Value, key: Any) -> Value:
    """`value[key]`"""
    return _Selection(value, key).get()


def assign(value: Value, key: Any, new: Any) -> None:
    """`value[key] = new`"""
    program = value._tracer
    value = program._destination(value)
    selection = _Selection(value, key)
    # `value[key] += 1` has updated a view, and now assigns that to itself.
    if selection.arrays or not program._are_same_view(selection.view, new):
        program._write(selection.view, selection.replaced(_converted(new, value.dtype)))


def add_at(value: Value, key: Any, new: Any) -> None:
    """`np.add.at(value, key, new)`"""
    program = value._tracer
    value = program._destination(value)
    dtype = xp.result_type(value, new if is_number(new) else operand(new))
    if not np.can_cast(dtype, value.dtype, "same_kind"):
        raise TypeError(f"np.add.at: an array of {value.dtype} cannot be updated with {dtype}")
    selection = _Selection(value, key)
    program._write(selection.view, selection.replaced(_converted(new, value.dtype), adds=True))
