"""The operators, the methods and the protocols that make a Value pass for a NumPy array."""

import importlib
import math
import types
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar, cast

import numpy as np

from tenon import _core
from tenon._dispatch import answer, call, name_of, refuse
from tenon._runtime import ops

_Method = TypeVar("_Method", bound=Callable[..., Any])

_TORCH_UPDATES = {"add_": "add", "sub_": "sub", "mul_": "mul", "div_": "div", "__idiv__": "div"}
# torch has other methods of NumPy's names, but gives them other meanings.
_AS_IN_TORCH = {
    *("all", "any", "argmax", "argmin", "clip", "conj", "cumprod", "cumsum", "mean", "prod"),
    *("ravel", "reshape", "squeeze", "sum", "swapaxes"),
}


def open_program() -> Any:
    return _core.get_for_thread(_core.open_program)


def refuse_matrix(array: Any) -> None:
    if isinstance(array, np.matrix):
        raise TypeError(
            "an np.matrix cannot be traced, because its `*` and its indexing are not an array's; "
            "pass np.asarray(matrix)"
        )


def _check_promotion(library: str, name: str, operands: list[Any], result: Any) -> None:
    """All libraries agree on the dtype if an operand has it, unless that is a lone number."""
    arrays = [x for x in operands if hasattr(x, "dtype")]
    rank = min(max(x.ndim for x in arrays), 1)
    dtypes = [
        x.dtype if isinstance(x, _core.Value) else _core.array_type(x)[1]
        for x in arrays
        if x.ndim >= rank
    ]
    if result.dtype not in (*dtypes, np.dtype(bool)):
        raise TypeError(
            f"jit: here `{name}` gives {result.dtype} by NumPy's rules, and {library} has its own; "
            "convert the operands with tenon.cast"
        )


def _operate(value: Any, name: str, *operands: Any) -> Any:
    library = value._tracer._foreign_library()
    if not library:
        return call(name, *operands)
    weak = [x.item() if isinstance(x, np.generic) else x for x in operands]
    result = call(name, *weak)
    _check_promotion(library, name, weak, result)
    return result


def _operator(value: Any, name: str, *operands: Any) -> Any:
    return value._tracer._operated(_operate(value, name, *operands), operands)


def _is_int(value: Any) -> bool:
    return value.dtype.kind in "iu" and value._tracer._is_number(value)


def _unary(name: str) -> Any:
    return lambda self: _operator(self, name, self)


def _binary(name: str, *, reflected: bool = False) -> Any:
    def method(self: Any, other: Any) -> Any:
        refuse_matrix(other)
        if name == "multiply" and isinstance(other, list | tuple) and _is_int(self):
            self._program._refuse_elements(
                "it cannot repeat a list", "use np.full or np.tile, or multiply np.array(list)"
            )
        inverts = name == "power" and not reflected and type(other) is int and other < 0
        if inverts and self._tracer._apparent_class(self) is int:  # NumPy's integers refuse it.
            other = float(other)
        return _operator(self, name, *((other, self) if reflected else (self, other)))

    return method


def _arithmetic(name: str) -> tuple[Any, Any, Any]:
    """An operator, its reflection, and its form in place."""
    forward = _binary(name)

    def in_place(self: Any, other: Any) -> Any:
        result = forward(self, other)
        return result._program._update(self, result)

    return forward, _binary(name, reflected=True), in_place


def _method(name: str, function: str | None = None) -> Any:
    """It calls the function of that name, or `function`, with the array first."""

    def method(self: Any, /, *args: Any, **keywords: Any) -> Any:
        library = self._tracer._foreign_library()
        if library == "torch" and name not in _AS_IN_TORCH:
            raise TypeError(f"jit: torch's `{name}` is not NumPy's; use a function of tenon.numpy")
        result = answer(function or name, (self, *args), keywords)
        is_decided = name == "astype" or "dtype" in keywords or library == "torch"
        if library and not is_decided and isinstance(result, _core.Value):
            _check_promotion(library, name, [self], result)
        return result

    method.__name__ = name
    method.__doc__ = f"As NumPy's `ndarray.{name}`."
    return method


def _unknown(use: str, advice: str) -> Any:
    def method(self: Any, *_args: Any, **_keywords: Any) -> Any:
        self._program._refuse_elements(use, advice)

    return method


def _absent(name: str, advice: str) -> Any:
    def get(_self: Any) -> NoReturn:
        raise AttributeError(f"a Value has no '{name}', since it has no memory yet; {advice}")

    return property(get)


def _hidden_in_numbers(method: _Method) -> _Method:
    """Code tells a number from an array by `hasattr(x, "__len__")`."""

    def get(self: Any) -> Any:
        if (program := open_program()) and program._is_asking_number(self):
            raise AttributeError(method.__name__)
        return types.MethodType(method, self)

    return cast(_Method, property(get))


def _spread(args: tuple[Any, ...]) -> Any:
    """Sizes or axes, which may be given in one argument or in one each."""
    return args[0] if len(args) == 1 else args


class Array:
    """Value is its one subclass."""

    __slots__ = ()
    __hash__ = object.__hash__

    if TYPE_CHECKING:  # The extension's class has these.

        @property
        def _shape(self) -> tuple[Any, ...]: ...
        @property
        def _program(self) -> Any: ...
        @property
        def dtype(self) -> Any: ...

    @property
    def _tracer(self) -> Any:
        """The open program, which may be a region within the Value's own."""
        return open_program() or self._program._refuse_stray()

    # Attributes

    @property
    def shape(self) -> tuple[Any, ...]:
        """A size that is not known until the run is None, or in a traced function a Value."""
        if None not in self._shape or not (program := open_program()):
            return self._shape
        sizes = enumerate(self._shape)
        return tuple(program._size(self, axis) if size is None else size for axis, size in sizes)

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def size(self) -> Any:
        shape = self.shape
        return None if any(size is None for size in shape) else math.prod(shape)

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def nbytes(self) -> Any:
        return None if (size := self.size) is None else size * self.itemsize

    @property
    def T(self) -> Any:
        return call("transpose", self)

    @property
    def mT(self) -> Any:
        """The transpose of each matrix in the last two dimensions."""
        if self.ndim < 2:
            raise ValueError(f"mT needs at least 2 dimensions, but the shape is {self._shape}")
        return call("matrix_transpose", self)

    @property
    def real(self) -> Any:
        return call("real", self)

    @property
    def imag(self) -> Any:
        return call("imag", self)

    # Operators

    __add__, __radd__, __iadd__ = _arithmetic("add")
    __sub__, __rsub__, __isub__ = _arithmetic("subtract")
    __mul__, __rmul__, __imul__ = _arithmetic("multiply")
    __truediv__, __rtruediv__, __itruediv__ = _arithmetic("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _arithmetic("floor_divide")
    __mod__, __rmod__, __imod__ = _arithmetic("remainder")
    __pow__, __rpow__, __ipow__ = _arithmetic("power")
    __and__, __rand__, __iand__ = _arithmetic("bitwise_and")
    __or__, __ror__, __ior__ = _arithmetic("bitwise_or")
    __xor__, __rxor__, __ixor__ = _arithmetic("bitwise_xor")
    __lshift__, __rlshift__, __ilshift__ = _arithmetic("left_shift")
    __rshift__, __rrshift__, __irshift__ = _arithmetic("right_shift")
    __matmul__ = _binary("matmul")
    __rmatmul__ = _binary("matmul", reflected=True)
    __lt__ = _binary("less")
    __le__ = _binary("less_equal")
    __gt__ = _binary("greater")
    __ge__ = _binary("greater_equal")
    __eq__ = _binary("equal")
    __ne__ = _binary("not_equal")
    __neg__ = _unary("negative")
    __pos__ = _unary("positive")
    __abs__ = _unary("abs")
    __invert__ = _unary("invert")

    def __imatmul__(self, other: Any) -> Any:  # type: ignore[misc]
        """Only NumPy's `@=` is in place."""
        product = self.__matmul__(other)
        program = product._program
        return product if program._foreign_library() else program._update(self, product)

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple[Any, Any]:
        return other // self, other % self

    # Items

    def __getitem__(self, key: Any) -> Any:
        from tenon._indexing import index

        picked = index(self, key)  # type: ignore[arg-type]
        keeps = any(item is ... for item in (key if isinstance(key, tuple) else [key]))
        if keeps or picked.ndim:
            return picked
        return self._tracer._computed(self._tracer._apart(picked, []))

    def __setitem__(self, key: Any, new: Any) -> None:
        from tenon._indexing import assign

        assign(self, key, new)  # type: ignore[arg-type]

    @_hidden_in_numbers
    def __len__(self) -> int:
        if not self._shape:
            raise TypeError("a Value of shape () has no known length")
        if self._shape[0] is None:
            self._program._refuse_elements(
                f"it has no known length, since its shape is {self._shape}",
                "use x.shape[0] for len(x), and tenon.scan or tenon.vmap for a loop over it",
            )
        return self._shape[0]

    @_hidden_in_numbers
    def __iter__(self) -> Iterator[Any]:
        return (self[position] for position in range(len(self)))

    # Methods

    all = _method("all")
    any = _method("any")
    argmax = _method("argmax")
    argmin = _method("argmin")
    argsort = _method("argsort")
    astype = _method("astype")
    clip = _method("clip")
    cumprod = _method("cumprod")
    cumsum = _method("cumsum")
    diagonal = _method("diagonal")
    dot = _method("dot")
    max = _method("max")
    mean = _method("mean")
    min = _method("min")
    nonzero = _method("nonzero")
    prod = _method("prod")
    ravel = _method("ravel")
    repeat = _method("repeat")
    round = _method("round")
    searchsorted = _method("searchsorted")
    squeeze = _method("squeeze")
    std = _method("std")
    sum = _method("sum")
    swapaxes = _method("swapaxes")
    take = _method("take")
    trace = _method("trace")
    var = _method("var")
    _conj = _method("conj")
    _reshape = _method("reshape")
    _sorted = _method("sort")
    _transpose = _method("transpose")

    def reshape(self, *shape: Any, **keywords: Any) -> Any:
        return self._reshape(_spread(shape), **keywords)

    def transpose(self, *axes: Any) -> Any:
        return self._transpose(_spread(axes) if axes else None)

    def conj(self) -> Any:
        """Unlike `np.conj`, it does not copy a real array."""
        return self._conj() if self.dtype.kind == "c" else self

    conjugate = conj

    def copy(self, order: str = "C") -> Any:
        if order == "F":
            return self.T.copy().T
        return self._tracer._dense(self.__copy__()) if order == "C" else self.__copy__()

    def flatten(self, order: str = "C") -> Any:
        return call("copy", call("ravel", self, order))

    def fill(self, value: Any) -> None:
        self[...] = value

    def sort(self, *args: Any, **keywords: Any) -> Any:
        """It is in place, except for JAX."""
        result = self._sorted(*args, **keywords)
        if self._tracer._foreign_library():
            return result
        self[...] = result
        return None

    def __copy__(self) -> Any:
        return call("astype", self, self.dtype)

    def __deepcopy__(self, _memo: Any) -> Any:
        return self.__copy__()

    # What needs the elements

    __bool__ = _unknown(
        "Python cannot branch on it",
        "choose with np.where, np.maximum or tenon.cond, loop with tenon.while_loop, "
        "and write & | ~ for and, or, not",
    )
    __index__ = _unknown(
        "it cannot be a Python int",
        "index a Value with it, make arrays with tenon.numpy, and loop with tenon.fori_loop",
    )
    __int__ = __float__ = __complex__ = __round__ = item = tolist = _unknown(
        "it cannot be a Python number", "keep it as an array, which `astype` converts"
    )
    __array__ = _unknown("NumPy cannot use it", "use tenon.numpy")
    flat = _absent("flat", "use ravel()")
    view = _absent("view", "use astype, or [...]")
    put = _absent("put", "assign to its items")

    def __format__(self, specification: str) -> str:
        if specification:
            self._program._refuse_elements("it cannot be formatted", "return it, and print that")
        return str(self)

    # Other libraries' protocols

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, /, *args: Any, **keywords: Any) -> Any:
        for item in args:
            refuse_matrix(item)
        name = name_of(ufunc) or refuse(ufunc)
        name += "" if method == "__call__" else f".{method}"
        if method == "__call__" and not keywords and ufunc.nout == 1:
            return _operate(self, name, *args)
        return answer(name, args, keywords)

    def __array_function__(self, function: Any, _types: Any, args: Any, keywords: Any) -> Any:
        return answer(name_of(function) or refuse(function), args, dict(keywords))

    def __array_namespace__(self, *, api_version: str | None = None) -> Any:
        return importlib.import_module("tenon.numpy")

    @classmethod
    def __torch_function__(cls, function: Any, _types: Any, args: Any, keywords: Any = None) -> Any:
        """Left to Python, `tensor += value` would give a new Value and leave the tensor alone."""
        name = _TORCH_UPDATES.get(function.__name__)
        if name is None or keywords or len(args) != 2:
            return NotImplemented
        tensor, value = args
        program = open_program() or value._program
        target = program._operand(tensor, True)
        return program._update(target, getattr(ops.base, name)(target, value))
