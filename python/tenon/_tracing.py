"""The programs that functions are traced into, whose Values behave as arrays do.

A program's values never change, so here a Value is a handle: an update in place points it at a new
value, which every name for it then sees. A view is made again from its base once that has changed.
"""

import contextvars
import dataclasses
import math
import os
from collections.abc import Hashable
from typing import Any

import numpy as np

from tenon import _core
from tenon._follow import Follower
from tenon._places import current_place
from tenon._program import Program, Value, refuse_matrix
from tenon._reads import Reads, memory_of
from tenon._runtime import ops
from tenon._structure import is_array, is_frozen

_REFUSAL = "jit: an update in place cannot pass through a view {}; assign a new array instead"


@dataclasses.dataclass
class _Memory:
    """What a Value and its views share."""

    whole: Value
    version: int = 0
    copy_of: Any = None  # The array, if `whole` is a view of one that became a constant.
    # Updates of views, which reach `whole` only if it is needed again.
    pending: list[tuple["_View", Value]] = dataclasses.field(default_factory=list)


@dataclasses.dataclass
class _View:
    value: Value
    memory: _Memory
    steps: tuple[tuple[_core.Op, list[Any]], ...]  # Each op from the whole on, with its attributes.
    version: int

    def of(self, whole: Any) -> Any:
        for op, attributes in self.steps:
            whole = op(whole, *attributes)
        return whole

    def places(self) -> np.ndarray:
        """The flat index, in the whole, of each element. It fails if an update would differ."""
        shape = self.memory.whole.shape
        try:
            whole = np.arange(math.prod(shape)).reshape(shape)
            places = contextvars.Context().run(self.of, whole)  # There, no program is open.
        except (TypeError, ValueError):
            raise TypeError(_REFUSAL.format("whose place depends on the data")) from None
        if places.size and not np.may_share_memory(places, whole):
            raise TypeError(_REFUSAL.format("that `reshape` has to copy"))
        return places

    @property
    def reshapes(self) -> bool:
        """Whether it would be a copy, if the strides did not suit."""
        return any(op.name == "base.reshape" for op, _ in self.steps)


class Handles(Program):
    """A program whose Values can be updated in place."""

    follower: Any = None

    def __init__(self) -> None:
        self._interposes = True
        self._updated_arrays: dict[Hashable, Any] = {}
        self._memories: dict[int, _Memory] = {}
        self._views: dict[int, _View] = {}
        self._numbers: dict[int, Value] = {}

    def close(self) -> None:
        vars(self).clear()  # Values hold their program, and the collector does not see that.
        self._interposes = False

    # The extension calls these three.

    def _place(self) -> tuple[bytes, int]:
        """The file and the line of the op that is being added."""
        place = current_place()
        if self.follower and self.follower.frames:
            self.follower.places.append(place)
        return os.fsencode(place.file), place.line

    def _argument(self, item: Any, is_updated: bool, _dtype: Any, _alike: Any) -> Any:
        """`_operand`, given also the dtype that the op fixes, and the arguments that share one."""
        return self._operand(item, is_updated)

    def _added(
        self, name: str, args: Any, results: Any, is_view: bool, tied: Any, _deciding: Any
    ) -> Any:
        """Gives the results of an op. `tied` has for each the argument that it updates, or -1.

        `_deciding` has the operands whose dtypes decide the results'.
        """
        if is_view:
            source = self._operand(args[0])
            if isinstance(source, Value):
                self._note_view(results, source, _core.Op(name), list(args[1:]))
            elif is_array(source):
                self._memory(results).copy_of = source
            return results
        if max(tied, default=-1) < 0 or not self._can_update():
            return results
        several = isinstance(results, tuple)
        listed = list(results) if several else [results]
        for at, position in enumerate(tied):
            target = self._operand(args[position]) if position >= 0 else None
            if isinstance(target, Value) and target.shape == listed[at].shape:
                listed[at] = self._write(target, listed[at])
        return tuple(listed) if several else listed[0]

    # Value's operators call these two.

    def _computed(self, result: Value) -> Value:
        if not result.shape and self._has_numbers():
            self._views.pop(id(result), None)
            self._numbers[id(result)] = result
        return result

    def _update(self, target: Value, result: Value) -> Value:
        if not self._can_update():
            return result
        if id(target) in self._numbers:
            return self._computed(result)
        if result.dtype != target.dtype:
            raise TypeError(f"an array of {target.dtype} cannot be updated with {result.dtype}")
        if result.shape != target.shape:
            raise ValueError(f"an array of shape {target.shape} cannot take one of {result.shape}")
        return self._write(target, result)

    def _memory(self, value: Value) -> _Memory:
        if view := self._views.get(id(value)):
            return view.memory
        return self._memories.setdefault(id(value), _Memory(value))

    def _note_view(self, value: Value, source: Value, op: _core.Op, attributes: list[Any]) -> None:
        # The caller may go on to change a list or a Value among the attributes.
        def freeze(item: Any) -> Any:
            if type(item) in (list, tuple):
                return type(item)(map(freeze, item))
            return item._copy() if isinstance(item, Value) else item

        memory, earlier = self._memory(source), self._views.get(id(source))
        steps = (*(earlier.steps if earlier else ()), (op, freeze(attributes)))
        self._views[id(value)] = _View(value, memory, steps, memory.version)

    def _write(self, target: Value, result: Value) -> Value:
        memory, view = self._memory(target), self._views.get(id(target))
        if view and any(op.name == "base.broadcast_to" for op, _ in view.steps):
            raise TypeError(_REFUSAL.format("that is broadcast"))
        if memory.copy_of is not None:  # It misses the update, so nothing may read it.
            self._updated_arrays[memory_of(memory.copy_of)] = memory
        memory.version += 1
        target._become(result)
        if view:
            view.version = memory.version
            memory.pending.append((view, result._copy()))
        return target

    def _refresh(self, value: Value) -> Value:
        """Makes `value` show the updates of those that it shares memory with."""
        view, memory = self._views.get(id(value)), self._memories.get(id(value))
        if view and view.version != view.memory.version:
            if view.reshapes:
                view.places()
            value._become(view.of(view.memory.whole))
            view.version = view.memory.version
        elif memory:
            pending, memory.pending = memory.pending, []
            for view, part in pending:
                value._become(self._merged(value._copy(), view, part))
        return value

    def _merged(self, whole: Value, view: _View, part: Value) -> Value:
        """`whole` with `part` in the place of `view`. Any view op can say where that is."""
        places = view.places()
        size = math.prod(whole.shape)
        sources = np.arange(size)
        sources[places.ravel()] = size + np.arange(places.size)
        both = ops.base.concat([ops.base.reshape(x, [-1]) for x in (whole, part)])
        return ops.base.take(both, sources.reshape(whole.shape), 0)


class Tracing(Handles):
    """With `by_reference`, an array from outside the function is an input, and not a constant."""

    def __init__(self) -> None:
        super().__init__()
        self.reads = Reads()
        self.by_reference = False
        self.arrays: list[Any] = []  # One for each input.
        self.values: list[Value] = []
        self.constant_bytes = 0
        self.taken: set[Hashable] = set()
        self.follower = Follower(self.reads, self.taken)
        self._of_array: dict[int, tuple[Any, Value]] = {}

    def add_input(self, name: str, array: Any) -> Value:
        refuse_matrix(array)
        self.arrays.append(array)
        self.values.append(self.input(name, *_core.array_type(array)[:2]))
        return self.values[-1]

    def __exit__(self, *exception: object) -> None:
        super().__exit__(*exception)
        self.close()

    def updated(self) -> list[int]:
        """The positions of the inputs that were updated in place."""
        if not self.reads.read_memory.isdisjoint(self._updated_arrays):
            raise TypeError(
                "jit: an array that an op updates in place is also read by other code, which runs "
                "only during the trace; pass it as an argument"
            )
        if any(self.reads.has_changed(array) for array, _ in self._of_array.values()):
            raise TypeError(
                "jit: the function writes to an array after an op has taken it, and the op runs "
                "later; give the op a copy, or pass the array as an argument"
            )
        memories = (self._memories.get(id(value)) for value in self.values)
        return [at for at, memory in enumerate(memories) if memory and memory.version]

    def reshapes(self, position: int) -> bool:
        """Whether an input has a view that would be a copy if the input were strided."""
        whole = self.values[position]
        return any(view.reshapes for view in self._views.values() if view.memory.whole is whole)

    def _operand(self, item: Any, is_updated: bool = False) -> Any:
        if isinstance(item, Value):
            return self._refresh(item)
        if not is_array(item):
            if isinstance(item, list | tuple):
                self.reads.use(item)  # NumPy makes one array of it, though the op may hold a part.
            return item
        refuse_matrix(item)
        memory = memory_of(item)
        if self._updated_arrays.get(memory, item) is not item or (
            is_updated and self._has_alias(item)
        ):
            raise TypeError("jit: an array that is updated in place shares memory with another")
        if not is_updated and self.reads.has_changed(item):
            return self._as_constant(item)  # It may change again before the program runs.
        if id(item) not in self._of_array:
            if self.by_reference and self.reads.is_outside(item):
                self._of_array[id(item)] = item, self.add_input(f"held{len(self.arrays)}", item)
            elif is_updated:
                self._of_array[id(item)] = item, ops.base.constant(self._as_constant(item))
            else:
                return self._as_constant(item)
        if is_updated:
            self._updated_arrays[memory] = item
        self.taken.add(memory)
        return self._refresh(self._of_array[id(item)][1])

    def _as_constant(self, array: Any) -> Any:
        """Counts an array that the program is about to copy."""
        self.constant_bytes += getattr(array, "nbytes", 0)
        return array

    def _has_numbers(self) -> bool:
        return all(isinstance(array, np.ndarray) for array in self.arrays)

    def _can_update(self) -> bool:
        """JAX's arrays never change."""
        return not any(map(is_frozen, self.arrays))

    def _has_alias(self, array: Any) -> bool:
        others = (other for other, _ in self._of_array.values() if other is not array)
        return any(memory_of(other) == memory_of(array) for other in others)
