"""The program that `jit` traces a function into, which also keeps the arrays from outside it."""

import operator
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from tenon import _core
from tenon._array import refuse_matrix
from tenon._follow import Follower
from tenon._handles import Handles
from tenon._program import Value
from tenon._reads import Reads, memory_of
from tenon._runtime import ops
from tenon._structure import is_array, is_frozen


class Tracing(Handles):
    """With `by_reference`, an array from outside the function is an input, and not a constant."""

    def __init__(self) -> None:
        super().__init__()
        self.reads = Reads()
        self.by_reference = False
        self.arrays: list[Any] = []  # One for each input.
        self.values: list[Value] = []
        self.constant_bytes = 0
        self.assumes_c_order = False  # Of the inputs, since NumPy's results inherit their order.
        self.taken: set[Hashable] = set()
        self.follower = Follower(self.reads, self.taken)
        self._of_array: dict[int, tuple[Any, Value]] = {}

    def add_input(self, name: str, array: Any, unknown: Sequence[int] = ()) -> Value:
        refuse_matrix(array)
        known, dtype, _ = _core.array_type(array)
        shape: list[int | None] = list(known)
        for axis in map(operator.index, unknown):
            if not -len(shape) <= axis < len(shape):
                raise ValueError(f"trace: '{name}' has {len(shape)} dimensions, and no axis {axis}")
            shape[axis] = None
        self.arrays.append(array)
        self.values.append(self.input(name, shape, dtype))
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

    def _foreign_library(self) -> str | None:
        foreign = (x for x in self.arrays if not isinstance(x, np.ndarray | _core.Tensor))
        return next(
            (
                "torch" if hasattr(x, "is_neg") else type(x).__module__.partition(".")[0]
                for x in foreign
            ),
            None,
        )

    def _assume_c_order(self) -> None:
        self.assumes_c_order = True

    def _can_update(self) -> bool:
        """JAX's arrays never change."""
        return not any(map(is_frozen, self.arrays))

    def _has_alias(self, array: Any) -> bool:
        others = (other for other, _ in self._of_array.values() if other is not array)
        return any(memory_of(other) == memory_of(array) for other in others)
