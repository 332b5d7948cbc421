"""Tracing a function into a region of the open program.

A region is closed, so whatever the function uses from outside becomes one more of its inputs, and
one more operand of the op that gets it. The regions of one op share a `Scope`, and those operands.

    with Scope("cond") as scope:
        with scope.region("branch") as region:
            result = scope.call(function, region.parameter(type_of(x)))
            region.output(scope.value(result))
        return op([x, *scope.captured], region)
"""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any, NoReturn, Self

from tenon import _core
from tenon._array import open_program
from tenon._handles import Handles
from tenon._program import Program, Value
from tenon._structure import is_array
from tenon._tree import Tree
from tenon._weak import Type, mark_weak, members, type_of


@contextlib.contextmanager
def _opened(program: Program) -> Iterator[None]:
    token = _core.set_for_thread(_core.open_program, program)
    try:
        yield
    finally:
        _core.open_program.reset(token)


class Scope:
    """What the regions of one op have in common."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.outer: Program = open_program()
        self.follower = getattr(self.outer, "follower", None)
        self.captured: list[Value] = []  # The op's last operands.
        self._places: dict[int, int] = {}
        self._regions: list[Region] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for region in self._regions:
            region.close()

    def region(self, role: str) -> "Region":
        self._regions.append(Region(self, f"the {role} of {self.name}"))
        return self._regions[-1]

    def call(self, function: Callable[..., Any], /, *args: Any, **keywords: Any) -> Any:
        """Calls a function of the user's in the open region, so that `jit` sees what it reads."""
        if not self.follower:
            return function(*args, **keywords)
        snapshot = self.follower.reads.snapshot()
        returned = self.follower.call_back(function, args, keywords)
        if self.follower.reads.has_changed_since(snapshot):
            open_program().refuse_update("an array from outside it")
        return returned

    def tree(self, item: Any, name: str) -> Tree:
        """Takes nested containers apart, so that `jit` sees that too."""
        return Tree(item, name, self.name, self.follower and self.follower.reads.contents)

    def read(self, item: Any) -> Any:
        """The same for anything that is used at once, and does not go into the program."""
        if self.follower:
            self.follower.reads.use(item)
        return item

    def capture(self, item: Any) -> int | None:
        """The place among `captured` of something from outside; None if it is to be a constant."""
        with _opened(self.outer):
            value = self.outer._operand(item)
        if not isinstance(value, Value):
            return None
        if value._program is not self.outer:
            value._program._refuse_stray()
        if value._id not in self._places:
            self._places[value._id] = len(self.captured)
            self.captured.append(value._copy())
            for region in self._regions:
                region.catch_up()
        return self._places[value._id]


class Region(Handles):
    """Add all its parameters first, and then call the function."""

    def __new__(cls, *_: Any) -> Self:
        return super().__new__(cls)

    def __init__(self, scope: Scope, subject: str) -> None:
        super().__init__()
        self.follower = scope.follower
        self.varying: set[int] = set()  # It has `_id`s, and gains what is computed from those.
        self._scope = scope
        self._subject = subject
        self._count = 0
        self._stand_ins: list[Value] = []  # One for each Value that the scope has captured.
        self._lent: set[int] = set()  # The ids of parameters that an op may not update.

    def close(self) -> None:
        subject = self._subject
        super().close()
        self._subject = subject

    def parameter(self, kind: Type, *, is_lent: bool = True) -> Value:
        """Adds an input. One that `is_lent` stands for the caller's array, or for part of it."""
        value = self._input(kind)
        if is_lent:
            self._lent.add(self._memory(value).whole._id)
        return self._computed(value)

    def catch_up(self) -> None:
        """Adds an input for each Value that the scope has captured since the last time."""
        for value in self._scope.captured[len(self._stand_ins) :]:
            self._stand_ins.append(self._input(type_of(value)))

    def output(self, *values: Value) -> None:
        self.catch_up()
        super().output(*values)

    def _input(self, kind: Type) -> Value:
        self._count += 1
        value = self.input(f"arg{self._count - 1}", kind.shape, kind.dtype)
        return mark_weak(value, kind.is_weak)

    def _refuse_stray(self) -> NoReturn:
        raise ValueError(
            f"a Value that was made in {self._subject} has escaped from it; return it from there"
        )

    def refuse_update(self, what: str) -> NoReturn:
        # From a TypeError, torch's `+=` would go on to make a new Value.
        raise ValueError(
            f"{self._subject} updates in place {what}; carry the array or return a new one"
        )

    def _operand(self, item: Any, is_updated: bool = False) -> Any:
        if isinstance(item, Value) and item._program is self:
            if is_updated and self._memory(item).whole._id in self._lent and self._can_update():
                self.refuse_update("an argument that is not a carry")
            return self._refresh(item)
        if not isinstance(item, Value) and not is_array(item):
            return item
        place = self._scope.capture(item)
        if is_updated and self._can_update():
            self.refuse_update("an array from outside it")
        if place is None:
            return item
        self.catch_up()
        return self._stand_ins[place]

    def _added(
        self, name: str, args: Any, results: Any, is_view: bool, tied: Any, deciding: Any
    ) -> Any:
        made = [x for x in members([results]) if x is not None]
        if any(isinstance(x, Value) and x._id in self.varying for x in members(args)):
            self.varying.update(x._id for x in made)
        return super()._added(name, args, results, is_view, tied, deciding)

    def _foreign_library(self) -> str | None:
        return self._scope.outer._foreign_library()

    def _assume_c_order(self) -> None:
        if isinstance(self._scope.outer, Handles):
            self._scope.outer._assume_c_order()

    def _can_update(self) -> bool:
        return self._scope.outer._can_update()

    def _write(self, target: Value, result: Value) -> Value:
        whole = self._memory(target).whole
        if whole._program is not self or any(whole is each for each in self._stand_ins):
            self.refuse_update("an array from outside it")
        return super()._write(target, result)
