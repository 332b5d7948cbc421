"""Programs, and the values that flow through them."""

import os
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Literal, NoReturn, Self

import numpy as np

from tenon import _core
from tenon._indexing import index
from tenon._options import make_settings
from tenon._runtime import ops

# What was open before each `with` that this thread or task is in.
_outer_programs: ContextVar[tuple[Any, ...]] = ContextVar("tenon.outer_programs", default=())

_TORCH_UPDATES = {"add_": "add", "sub_": "sub", "mul_": "mul", "div_": "div", "__idiv__": "div"}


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

    def _can_update(self) -> bool:
        return False

    def _has_numbers(self) -> bool:
        """NumPy's operators give a result of rank 0 as a number, which nothing can update."""
        return False

    def _computed(self, result: "Value") -> "Value":
        """What an operator gives."""
        return result

    def _update(self, target: "Value", result: "Value") -> "Value":
        """What an operator such as `+=` gives."""
        return result


def refuse_matrix(array: Any) -> None:
    if isinstance(array, np.matrix):
        raise TypeError(
            "an np.matrix cannot be traced, because its `*` and its indexing are not an array's; "
            "pass np.asarray(matrix)"
        )


def _computed(result: "Value") -> "Value":
    return result._program._computed(result)


def _binary(name: str, *, reflected: bool = False) -> Any:
    def method(self: "Value", other: Any) -> Any:
        if name == "mul":
            refuse_matrix(other)
        op = getattr(ops.base, name)
        return _computed(op(other, self) if reflected else op(self, other))

    return method


def _in_place(name: str) -> Any:
    def method(self: "Value", other: Any) -> Any:
        result = getattr(self, name)(other)
        return result._program._update(self, result)

    return method


class Value(_core.Value):
    """An input of a program, or a result of one of its ops. It has a type, but no elements."""

    __module__ = "tenon"
    __slots__ = ()
    __array_ufunc__ = None  # So that `array + value` comes to __radd__.
    __hash__ = object.__hash__

    __add__ = _binary("add")
    __radd__ = _binary("add", reflected=True)
    __sub__ = _binary("sub")
    __rsub__ = _binary("sub", reflected=True)
    __mul__ = _binary("mul")
    __rmul__ = _binary("mul", reflected=True)
    __truediv__ = _binary("div")
    __rtruediv__ = _binary("div", reflected=True)
    __matmul__ = _binary("matmul")
    __rmatmul__ = _binary("matmul", reflected=True)
    __iadd__ = _in_place("__add__")
    __isub__ = _in_place("__sub__")
    __imul__ = _in_place("__mul__")
    __itruediv__ = _in_place("__truediv__")
    __lt__ = _binary("less")
    __gt__ = _binary("less", reflected=True)
    __eq__ = _binary("equal")

    def __imatmul__(self, other: Any) -> "Value":  # type: ignore[misc]
        """Only NumPy's `@=` is in place, and only NumPy has numbers."""
        product = self.__matmul__(other)
        return self._program._update(self, product) if self._program._has_numbers() else product

    @classmethod
    def __torch_function__(cls, function: Any, _types: Any, args: Any, keywords: Any = None) -> Any:
        """Left to Python, `tensor += value` would give a new Value and leave the tensor alone."""
        name = _TORCH_UPDATES.get(function.__name__)
        if name is None or keywords or len(args) != 2:
            return NotImplemented
        tensor, value = args
        program = _core.get_for_thread(_core.open_program) or value._program
        target = program._operand(tensor, True)
        return program._update(target, getattr(ops.base, name)(target, value))

    def __ne__(self, other: object) -> Any:
        return ops.base.equal(self == other, False)

    def __le__(self, other: Any) -> "Value":
        return ops.base.where(self < other, True, self == other)

    def __ge__(self, other: Any) -> "Value":
        return ops.base.where(self > other, True, self == other)

    def __neg__(self) -> "Value":
        return _computed(ops.base.neg(self))

    def __getitem__(self, key: Any) -> "Value":
        picked = index(self, key)
        keeps = any(item is ... for item in (key if isinstance(key, tuple) else [key]))
        return picked if keeps or picked is self else _computed(picked)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def mT(self) -> "Value":
        """The transpose of each matrix in the last two dimensions."""
        rank = self.ndim
        if rank < 2:
            raise ValueError(f"mT needs at least 2 dimensions, but the shape is {self.shape}")
        return ops.base.transpose(self, [*range(rank - 2), rank - 1, rank - 2])

    def __len__(self) -> int:
        if not self.shape or self.shape[0] is None:
            raise TypeError(f"a Value of shape {self.shape} has no known length")
        return self.shape[0]

    def __iter__(self) -> Iterator["Value"]:
        return (self[position] for position in range(len(self)))

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "a Value has no elements until its program runs; choose with tenon.where or tenon.cond"
        )

    def __array__(self, *args: object, **keywords: object) -> NoReturn:
        raise TypeError("a Value has no elements until its program runs, so NumPy cannot use it")

    def __repr__(self) -> str:
        name = f"{self.name!r}, " if self.name else ""
        return f"tenon.Value({name}shape={self.shape}, dtype={self.dtype})"
