"""The programs that functions are traced into, whose Values behave as arrays do.

A program's values never change, so here a Value is a handle: an update in place points it at a new
value, which every name for it then sees. A view is made again from its base once that has changed.
"""

import contextvars
import dataclasses
import os
import sys
from collections.abc import Hashable
from typing import Any, NamedTuple, NoReturn

import numpy as np

from tenon import _core
from tenon._places import current_place
from tenon._program import Value
from tenon._reads import memory_of
from tenon._runtime import ops
from tenon._structure import is_array
from tenon._weak import WeakProgram, is_weak_value, mark_weak, members

_REFUSAL = "jit: an update in place cannot pass through a view {}; assign a new array instead"
_READ_ONLY = {
    "base.broadcast_to": "that is broadcast",
    "base.real": "of a real part",
    "base.imag": "of an imaginary part",
}
_RESHAPES = ("base.reshape", "base.expand_dims")


def _sizes(value: Value) -> list[Any]:
    sizes = enumerate(value._shape)
    return [ops.base.size(value, axis) if size is None else size for axis, size in sizes]


class _Step(NamedTuple):
    """The op that makes a view of its parent."""

    op: _core.Op
    attributes: list[Any]

    def undo(self, parent: Value, part: Value) -> Value:
        """`parent`, with `part` in the place of this view of it."""
        base = ops.base
        match self.op.name, self.attributes:
            case "base.slice", attributes:
                return base.update_slice(parent, part, *attributes)
            case "base.take", [place, axis]:
                return base.scatter(parent, place, part, axis)
            case "base.transpose", [axes]:
                inverse = None if axes is None else np.argsort(np.mod(axes, part.ndim)).tolist()
                return base.transpose(part, inverse)
            case name, _ if name in _RESHAPES:
                return base.reshape(part, _sizes(parent))

        # Any other view says where it is, when it is made of the elements' numbers.
        flat = base.reshape(parent, [-1])
        numbers = base.reshape(base.arange(*_sizes(flat)), _sizes(parent))
        places = self.op(numbers, *self.attributes)
        return base.reshape(base.scatter(flat, places, part), _sizes(parent))


@dataclasses.dataclass
class _Memory:
    """What a Value and its views share."""

    whole: Value
    is_permuted: bool  # NumPy may not have it in C's order.
    version: int = 0
    copy_of: Any = None  # The array, if `whole` is a view of one that became a constant.
    # Updates of views, which reach `whole` only if it is needed again.
    pending: list[tuple["_View", Value]] = dataclasses.field(default_factory=list)


@dataclasses.dataclass
class _View:
    value: Value
    memory: _Memory
    steps: tuple[_Step, ...]  # From the whole on.
    version: int

    def of(self, whole: Any, count: int | None = None) -> Any:
        """The view, or what its first steps give."""
        for op, attributes in self.steps[:count]:
            whole = op(whole, *attributes)
        return whole

    def merged(self, whole: Value, part: Value) -> Value:
        """`whole` with `part` in the place of the view."""
        for count in reversed(range(len(self.steps))):
            part = self.steps[count].undo(self.of(whole, count), part)
        return part

    @property
    def reshapes(self) -> list[int]:
        """The steps that would copy, if the strides did not suit."""
        return [at for at, step in enumerate(self.steps) if step.op.name == "base.reshape"]

    def check_reshapes(self) -> None:
        """Of a contiguous array, `reshape` and `ravel` give a view in every library."""
        if self.memory.is_permuted:
            raise TypeError(_REFUSAL.format("that `reshape` has to copy for some strides"))
        for count in filter(None, self.reshapes):
            try:
                whole = np.empty(self.memory.whole._shape, np.uint8)
                parent = contextvars.Context().run(self.of, whole, count)  # No program is open.
            except (TypeError, ValueError):
                raise TypeError(_REFUSAL.format("whose place depends on the data")) from None
            if not parent.flags.c_contiguous:
                raise TypeError(_REFUSAL.format("that `reshape` has to copy for some strides"))


def _frozen(item: Any) -> Any:
    """The caller may go on to change a list or a Value among the attributes."""
    if type(item) in (list, tuple):
        return type(item)(map(_frozen, item))
    return item._copy() if isinstance(item, Value) else item


def _identity(item: Any) -> Any:
    """What is equal for steps, or attributes, that are the same."""
    if isinstance(item, list | tuple):
        return tuple(map(_identity, item))
    if isinstance(item, _core.Op):
        return item.name
    return (
        item if type(item) is int else ("Value", item._id) if type(item) is Value else (id(item),)
    )


class Handles(WeakProgram):
    """A program whose Values can be updated in place."""

    follower: Any = None

    def __init__(self) -> None:
        super().__init__()
        self._interposes = True
        self._updated_arrays: dict[Hashable, Any] = {}
        self._memories: dict[int, _Memory] = {}
        self._views: dict[int, _View] = {}
        self._numbers: dict[int, Value] = {}
        self._permuted: set[int] = set()  # The `_id`s of what NumPy may not have in C's order.

    def close(self) -> None:
        vars(self).clear()  # Values hold their program, and the collector does not see that.
        self._interposes = False

    def _foreign_library(self) -> str | None:
        raise NotImplementedError

    def _assume_c_order(self) -> None:
        """Notes that the trace holds only if the arrays from outside are in C's order."""
        raise NotImplementedError

    # The extension calls these two.

    def _place(self) -> tuple[bytes, int]:
        """The file and the line of the op that is being added."""
        place = self.follower.place() if self.follower else current_place()
        return os.fsencode(place.file), place.line

    def _added(
        self, name: str, args: Any, results: Any, is_view: bool, tied: Any, deciding: Any
    ) -> Any:
        super()._added(name, args, results, is_view, tied, deciding)
        if self._permutes(name, args):
            self._permuted.update(x._id for x in members([results]) if x is not None and x.ndim > 1)
        if is_view:
            source = self._operand(args[0])
            if is_array(source):
                self._memory(results).copy_of = source
            elif isinstance(source, Value) and not self._is_number(source):
                self._note_view(results, source, _core.Op(name), list(args[1:]))
            return results
        if max(tied, default=-1) < 0 or not self._can_update():
            return results
        several = isinstance(results, tuple)
        listed = list(results) if several else [results]
        for at, position in enumerate(tied):
            target = self._operand(args[position]) if position >= 0 else None
            if isinstance(target, Value) and target._shape == listed[at]._shape:
                listed[at] = self._write(target, listed[at])
        return tuple(listed) if several else listed[0]

    def _permutes(self, name: str, args: Any) -> bool:
        """NumPy lays a result out as its operands are, and puts indexed axes first in memory."""
        if name == "base.transpose" or (name == "base.take" and args[2]):
            return True
        return name != "base.matmul" and any(
            x._id in self._permuted
            if isinstance(x, Value)
            else isinstance(x, np.ndarray) and not x.flags.c_contiguous
            for x in members(args)
        )

    # Value's operators and methods call these.

    def _size(self, value: Value, axis: int) -> Value:
        return mark_weak(ops.base.size(value, axis), True)

    def _apparent_class(self, value: Value) -> type:
        if not self._interposes:
            return Value
        if library := self._foreign_library():
            return sys.modules["torch"].Tensor if library == "torch" else Value
        if is_weak_value(value):
            return type(value.dtype.type().item())
        return value.dtype.type if self._is_number(value) else np.ndarray

    def _is_number(self, value: Any) -> bool:
        if not isinstance(value, Value):
            return np.isscalar(value)
        return is_weak_value(value) or id(value) in getattr(value._program, "_numbers", ())

    def _is_asking_number(self, value: Value) -> bool:
        doing = self.follower and self.follower.frames and self.follower.frames[-1].doing
        return bool(doing) and doing.subject is hasattr and self._is_number(value)

    def _computed(self, result: Value) -> Value:
        if not result._shape and not self._foreign_library():
            self._views.pop(id(result), None)
            self._numbers[id(result)] = result
        return result

    def _apart(self, value: Value, viewed: list[Any]) -> Value:
        memory = self._memory(value := self._operand(value))
        sources = (self._operand(x) for x in viewed if type(x) is Value and not self._is_number(x))
        return value if any(self._memory(x) is memory for x in sources) else value._copy()

    def _dense(self, value: Value) -> Value:
        self._permuted.discard(value._id)
        return value

    def _note_permuted(self, value: Value) -> None:
        if value.ndim > 1:
            self._permuted.add(value._id)
            self._memory(value).is_permuted = True

    def _take_view(self, source: Value, place: Value, axis: int) -> Value:
        """`source[place]` on an axis, as a view."""
        value = ops.base.take(source, place, axis)
        self._note_view(value, self._operand(source), ops.base.take, [place, axis])
        return value

    def _are_same_view(self, value: Value, other: Any) -> bool:
        first, second = self._views.get(id(value)), self._views.get(id(other))
        if not first or not second:
            return value is other
        return first.memory is second.memory and _identity(first.steps) == _identity(second.steps)

    def _destination(self, array: Any) -> Value:
        if not self._can_update():
            raise TypeError("these arrays never change; choose their elements with np.where")
        if isinstance(array, Value):
            if self._is_number(array):
                raise TypeError("a number has no items to assign")
            return array
        if not is_array(array):
            raise TypeError(f"the destination must be an array, but is {type(array).__name__}")
        if self.follower and not self.follower.reads.is_outside(array):
            raise self.follower.refusal("no array can hold it", "use tenon.numpy", array)
        return self._operand(array, True)

    def _update(self, target: Value, result: Value) -> Value:
        if not self._can_update():
            return result
        if self._is_number(target):
            return self._computed(result)
        if not np.can_cast(result.dtype, target.dtype, "same_kind"):
            raise TypeError(f"an array of {target.dtype} cannot be updated with {result.dtype}")
        sizes = zip(target._shape, result._shape, strict=False)
        if target.ndim != result.ndim or any(a != b and None not in (a, b) for a, b in sizes):
            raise ValueError(
                f"an array of shape {target._shape} cannot take one of {result._shape}"
            )
        if None in (*target._shape, *result._shape):  # The run checks that it has not grown.
            result = ops.base.broadcast_to(result, _sizes(target))
        if result.dtype != target.dtype:
            result = ops.base.cast(result, target.dtype)
        return self._write(target, result)

    def _refuse_elements(self, use: str, advice: str) -> NoReturn:
        if self.follower and self.follower.frames:
            raise self.follower.refusal(use, advice)
        super()._refuse_elements(use, advice)

    # Memory

    def _memory(self, value: Value) -> _Memory:
        if view := self._views.get(id(value)):
            return view.memory
        return self._memories.setdefault(id(value), _Memory(value, value._id in self._permuted))

    def _note_view(self, value: Value, source: Any, op: _core.Op, attributes: list[Any]) -> None:
        memory, earlier = self._memory(source), self._views.get(id(source))
        steps = (*(earlier.steps if earlier else ()), _Step(op, _frozen(attributes)))
        self._views[id(value)] = _View(value, memory, steps, memory.version)

    def _write(self, target: Value, result: Value) -> Value:
        memory, view = self._memory(target), self._views.get(id(target))
        for step in view.steps if view else ():
            if step.op.name in _READ_ONLY:
                raise TypeError(_REFUSAL.format(_READ_ONLY[step.op.name]))
        if memory.copy_of is not None:  # It misses the update, so nothing may read it.
            self._updated_arrays[memory_of(memory.copy_of)] = memory
        memory.version += 1
        self._point(target, result)
        if view:
            view.version = memory.version
            memory.pending.append((view, result._copy()))
        else:
            memory.pending.clear()
        return target

    def _point(self, value: Value, other: Value) -> None:
        """Its elements change, but neither its layout nor its dtype does."""
        if value._id in self._permuted:
            self._permuted.add(other._id)
        value._become(other)

    def _refresh(self, value: Value) -> Value:
        """Makes `value` show the updates of those that it shares memory with."""
        view, memory = self._views.get(id(value)), self._memories.get(id(value))
        if view and view.version != view.memory.version:
            self._check_reshapes(view)
            self._point(value, view.of(view.memory.whole))
            view.version = view.memory.version
        elif memory:
            pending, memory.pending = memory.pending, []
            for view, part in pending:
                self._check_reshapes(view)
                self._point(value, view.merged(value._copy(), part))
        return value

    def _check_reshapes(self, view: _View) -> None:
        if view.reshapes:
            view.check_reshapes()
            # One reshape of a vector is a view whatever its stride. `ascontiguousarray` makes two.
            if view.memory.whole.ndim > 1 or len(view.reshapes) > 1:
                self._assume_c_order()
