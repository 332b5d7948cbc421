"""Programs, and the values that flow through them."""

import os
from collections.abc import Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Literal, NoReturn, Self

from tenon import _core
from tenon._array import Array
from tenon._errors import describe_refusal
from tenon._options import make_settings

# What was open before each `with` that this thread or task is in.
_outer_programs: ContextVar[tuple[Any, ...]] = ContextVar("tenon.outer_programs", default=())


class Program(_core.Program):
    """A function made of ops. Inside `with program:`, calling an op adds it to the program."""

    __module__ = "tenon"

    def __enter__(self) -> Self:
        _outer_programs.set((*_outer_programs.get(), _core.open_program.get(None)))
        _core.set_for_thread(_core.open_program, self)
        return self

    def __exit__(self, *exception: object) -> None:
        *others, outer = _outer_programs.get()
        _outer_programs.set(tuple(others))
        _core.open_program.set(outer)

    def output(self, *values: "Value") -> None:
        """Adds each of `values` to the program's outputs."""
        for value in values:
            self._add_output(value)

    def compile(
        self,
        device: str | None = None,
        *,
        kernel: str | None = None,
        passes: str | Sequence[str] | None = None,
        threads: int | None = None,
        memory_cap: int | None = None,
        errors: Literal["raise", "nan"] = "raise",
    ) -> _core.Executable:
        """Optimises the program and lowers it for `device`.

        Each op that has a kernel called `kernel` uses it. `passes` replaces the default passes.
        With `errors="nan"`, a matrix that would raise LinAlgError gets NaN for its results.
        """
        if errors not in ("raise", "nan"):
            raise ValueError(f"errors must be 'raise' or 'nan', but is {errors!r}")
        if passes is not None and not isinstance(passes, str):
            passes = ",".join(passes)
        if threads is None and memory_cap is None and errors == "raise":
            return _core.Executable(self, device, kernel, passes)
        settings = make_settings(
            threads=threads, memory_cap=memory_cap, prefers_nan=errors == "nan"
        )
        return _core.Executable(self, device, kernel, passes, settings)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Reads program text, as `str(program)` writes it."""
        return cls._parse(text)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Reads the program text in a file."""
        return cls._parse(Path(path).read_bytes(), os.fsencode(path))

    def _refuse_stray(self) -> NoReturn:
        """One of its Values was used in another program, or in none."""
        if _core.get_for_thread(_core.open_program) is None:
            raise ValueError("a Value works only inside its program's `with`")
        raise ValueError("the Value belongs to another program")

    # Here a Value is a plain value. The program that `jit` traces into gives these a meaning.

    def _operand(self, item: Any, is_updated: bool = False) -> Any:
        """What an op is to take in place of `item`."""
        return item

    def _size(self, value: "Value", axis: int) -> "Value | None":
        """What `shape` has for a size that is not known."""
        return None

    def _foreign_library(self) -> str | None:
        """That of the arrays which the Values stand for, unless it is NumPy."""
        return None

    def _apparent_class(self, value: "Value") -> type:
        """What `isinstance` would see without a trace; see `_core.disguise_values`."""
        return Value

    def _can_update(self) -> bool:
        return False

    def _is_number(self, value: Any) -> bool:
        """NumPy's operators give a result of rank 0 as a number, which nothing can update."""
        return False

    def _is_asking_number(self, value: "Value") -> bool:
        """Whether the traced code is calling `hasattr`, and it stands for a number."""
        return False

    def _computed(self, result: "Value") -> "Value":
        """What an operator gives."""
        return result

    def _operated(self, result: "Value", operands: tuple[Any, ...]) -> "Value":
        """Python's operators give a Python number for Python numbers. NumPy's functions do not."""
        return result

    def _apart(self, value: "Value", viewed: list[Any]) -> "Value":
        """`value` as an array of its own, unless it is a view of one among `viewed`."""
        return value

    def _dense(self, value: "Value") -> "Value":
        """Notes that NumPy would have it in C's order."""
        return value

    def _note_permuted(self, value: "Value") -> None:
        """Notes that NumPy would not."""

    def _note_view(self, value: "Value", source: Any, op: _core.Op, attributes: list[Any]) -> None:
        pass

    def _update(self, target: "Value", result: "Value") -> "Value":
        """What an operator such as `+=` gives."""
        return result

    def _destination(self, array: Any) -> "Value":
        """The Value through which an array, or a Value, is written."""
        raise TypeError("outside `jit` a Value never changes, and no array can hold one")

    def _refuse_elements(self, use: str, advice: str) -> NoReturn:
        raise TypeError(describe_refusal(use, advice))


class Value(_core.Value, Array):
    """An input of a program, or a result of one of its ops. It has a type, but no elements.

    It has the operators and the methods of a NumPy array, and NumPy's functions take it.
    """

    __module__ = "tenon"
    __slots__ = ()

    def __repr__(self) -> str:
        name = f"{self.name!r}, " if self.name else ""
        return f"tenon.Value({name}shape={self._shape}, dtype={self.dtype})"
