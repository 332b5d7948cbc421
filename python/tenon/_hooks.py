"""What the extension leaves to Python, because it is rare and far shorter here."""

import difflib
import inspect
import itertools
import sys
from collections.abc import Iterable, Sequence
from typing import Any, NoReturn

import numpy as np

from tenon import _core, _errors, _python_operator
from tenon._program import Value
from tenon._python_operator import MetaTensor as MetaTensor
from tenon._runtime import ops, python_name
from tenon._schema import schema

# Errors

exception = _errors.from_status
op_failed = _errors.to_status
refuse_no_axes = _errors.refuse_no_axes


def with_subject(error: BaseException, subject: str) -> BaseException:
    if not isinstance(error, TypeError | ValueError | OverflowError | BufferError | RuntimeError):
        return error
    kind = ValueError if isinstance(error, ValueError | OverflowError) else TypeError
    message = str(error)
    joint = "" if message.startswith("must ") else ":"
    return kind(f"{subject}{joint} {message}").with_traceback(error.__traceback__)


def refuse_keyword(function: str, name: str, known: Iterable[str]) -> NoReturn:
    close = difflib.get_close_matches(name, [*known, "out"], 1)
    hint = f"; did you mean '{close[0]}'?" if close else ""
    raise TypeError(f"{function}(): there is no argument '{name}'{hint}")


# Running


def combine_settings(defaults: _core.Settings, chosen: _core.Settings) -> _core.Settings:
    return _core.Settings(**defaults.chosen | chosen.chosen)


# Dtypes and arrays

_NUMPY_MOST_DIMENSIONS = 64
_FLAT = (str, bytes, bytearray, memoryview, range)


def bfloat16() -> np.dtype:
    try:
        import ml_dtypes
    except ImportError:
        raise TypeError("NumPy needs the package ml_dtypes to hold bfloat16") from None
    return np.dtype(ml_dtypes.bfloat16)


def torch_dtype_name(dtype: Any) -> str:
    return str(dtype).removeprefix("torch.")


def _is_inexact(operand: Any) -> bool:
    if operand is None or isinstance(operand, int | float | complex):
        return isinstance(operand, float | complex)
    dtype = operand.dtype if isinstance(operand, Value) else _core.array_type(operand)[1]
    return str(dtype).startswith(("float", "bfloat", "complex"))


def large_operand(number: int, dtype: str | None, alike: tuple[Any, ...]) -> Any:
    """An int beyond i64 stays exact as a u64 if it can, unless a float is called for."""
    inexact = dtype not in (None, "u64") or any(map(_is_inexact, alike))
    return float(number) if inexact or not 0 <= number < 2**64 else np.array(number, np.uint64)


def large_scalar(number: int) -> float:
    """One that a u64 would hold must not be rounded, because it may be meant for one."""
    if 0 <= number < 2**64 and float(number) != int(number):
        raise ValueError("must fit in a signed 64-bit integer, or be exact as a float")
    return float(number)


def native_copy(array: np.ndarray, written: bool) -> np.ndarray:
    if written:
        raise ValueError("must have native byte order and whole-element strides to be written to")
    return np.array(array, array.dtype.newbyteorder("="), order="C")


def _refuse_what_numpy_would_lose(item: Any) -> None:
    """That is a mask, or what torch has beside a tensor's memory. It looks as deep as NumPy."""
    masked, torch = sys.modules.get("numpy.ma"), sys.modules.get("torch")
    level = [item]
    for _ in range(_NUMPY_MOST_DIMENSIONS + 1 if masked or torch else 0):
        kinds = set(map(type, level))
        if masked and any(issubclass(kind, masked.MaskedArray) for kind in kinds):
            raise TypeError("must not be a masked array, or hold one: its mask would be ignored")
        if torch and any(issubclass(kind, torch.Tensor) for kind in kinds):
            _check_listed_tensors(each for each in level if isinstance(each, torch.Tensor))
        nested = {x for x in kinds if issubclass(x, Sequence) and not issubclass(x, _FLAT)}
        if not nested:
            return
        lists = {id(each): each for each in level if type(each) in nested}
        level = list(itertools.chain.from_iterable(lists.values()))


def _check_listed_tensors(tensors: Iterable[Any]) -> None:
    try:
        for tensor in tensors:
            _core.array_type(tensor)
    except TypeError as error:
        raise TypeError(
            "must not be a list of tensors that torch has to see; stack them"
        ) from error


def as_numpy(item: Any, written: bool) -> np.ndarray | None:
    """An array of a subclass, a buffer or nested lists; None for anything else."""
    _refuse_what_numpy_would_lose(item)
    if isinstance(item, np.ndarray):
        return np.asarray(item)
    if isinstance(item, list | tuple | range | np.number | np.bool_) or hasattr(item, "__array__"):
        if written:
            raise TypeError(f"must be an array to be written to, but got {type(item).__name__}")
        return as_numpy(np.asanyarray(item), written)  # `__array__` may give a masked one.
    try:
        return np.asarray(memoryview(item))
    except TypeError:
        return None


def _read_literal(literal: Any, kind: str) -> tuple[np.ndarray, bool]:
    """An array of `literal`, exact for a dtype of `kind`, and whether it is all ints."""
    array = np.asarray(literal)
    # NumPy makes floats or objects of ints that none of its integer dtypes holds together.
    if array.dtype.kind == "O" or (array.dtype.kind == "f" and kind in "iu"):
        exact = np.asarray(literal, object)
        if all(isinstance(item, int) for item in exact.flat):
            return exact, True
    return array, array.dtype.kind in "iu"


def literal_array(literal: Any, dtype: Any) -> np.ndarray:
    """A number or nested lists as an array, of `dtype` if they are of that kind."""
    _refuse_what_numpy_would_lose(literal)
    kind = np.dtype(dtype).kind
    array, integers = _read_literal(literal, kind)
    if integers and kind in "iu" and array.size:
        limits = np.iinfo(dtype)
        if int(array.min()) < limits.min or int(array.max()) > limits.max:
            raise ValueError(f"must fit in {dtype}")
    fits = (integers and kind != "b") or np.can_cast(array.dtype, dtype, "same_kind")
    return array.astype(dtype) if fits or array.size == 0 else array


_CPU, _CUDA = 1, 2  # DLPack's types of device.

# CuPy destroys a stream with its object, but a result's memory is freed on it some time later.
_cupy_streams: dict[int, Any] = {}


def _current_stream(array: Any, index: int) -> int | None:
    """The CUDA stream that the array's library works on, if it says."""
    cupy = sys.modules.get("cupy")
    if cupy is None or not isinstance(array, cupy.ndarray):
        return None
    stream = cupy.cuda.get_current_stream(index)
    return _cupy_streams.setdefault(stream.ptr, stream).ptr


def shareable(array: Any) -> tuple[Any, tuple[int, int], int | None]:
    """What to ask for `__dlpack__`, with its device and stream."""
    kind, index = array.__dlpack_device__() if hasattr(array, "__dlpack_device__") else (_CPU, 0)
    return array, (kind, index), _current_stream(array, index) if kind == _CUDA else 0


def array_like(tensor: _core.Tensor, model: Any) -> Any:
    """`tensor` as an array of the library that `model` is from."""
    if hasattr(model, "__array_namespace__"):
        return model.__array_namespace__().from_dlpack(tensor)
    library: Any = sys.modules.get(type(model).__module__.partition(".")[0])
    if hasattr(library, "from_dlpack"):
        return library.from_dlpack(tensor)
    return np.from_dlpack(tensor) if tensor.device == "cpu" else tensor


def describe_tensor(tensor: _core.Tensor) -> str:
    return f"tenon.Tensor(shape={tensor.shape}, dtype={tensor.dtype}, device={tensor.device!r})"


# torch, which is imported by now


def torch_facts() -> tuple[Any, ...]:
    from tenon import _torch_tensors

    return _torch_tensors.facts()


def admit_torch_tensor(tensor: Any, caller: int, written: bool) -> Any:
    return sys.modules["tenon._torch_tensors"].admit(tensor, caller, written)


def pin_torch_storage(tensor: Any) -> None:
    sys.modules["tenon._torch_tensors"].pin(tensor)


def shareable_torch_tensor(tensor: Any) -> tuple[Any, tuple[int, int], int]:
    return sys.modules["tenon._torch_tensors"].shareable(tensor)


def call_through_torch(*call: Any) -> Any:
    from tenon import _torch_plain

    return _torch_plain.call(*call)


def torch_tensor(tensor: _core.Tensor) -> Any:
    return sys.modules["torch"].from_dlpack(tensor)


# Values


def value_type() -> type:
    return Value


def constant(array: Any) -> Value:
    return ops.base.constant(array)


def literal(attribute: Any) -> Value:
    """A mutable attribute's literal, as a value of the open program."""
    if isinstance(attribute, list):
        return ops.base.full_int_array(attribute)
    return ops.base.full([], attribute, type(attribute))


def single_item(item: Any) -> Any:
    """The number in an array that has one, and at most one axis. Anything else stays as it is."""
    is_single = hasattr(item, "item") and getattr(item, "shape", None) in ((), (1,))
    return item.item() if is_single else item


def stack_ints(items: tuple[Any, ...]) -> Value:
    """An IntArray of literals and values, as one value."""

    def as_value(position: int, item: Any) -> Value:
        if isinstance(item, Value):
            if item._shape not in ((), (1,)) or np.dtype(item.dtype).kind not in "iu":
                raise TypeError(f"must be a list of single integers, but item {position} is {item}")
            item = ops.base.reshape(item, []) if item._shape else item
            return item if item.dtype == np.int64 else ops.base.cast(item, np.int64)
        item = single_item(item)
        if isinstance(item, bool) or not hasattr(item, "__index__"):
            kind = type(item).__name__
            raise TypeError(f"must be a list of int or Value, but item {position} is {kind}")
        return literal(item.__index__())

    return ops.base.stack([as_value(*pair) for pair in enumerate(items)])


# Ops


def keyword(name: str) -> str:
    return sys.intern(python_name(name))


op_schema = schema
redefined_functions = _python_operator.redefined_functions


def op_function_name(name: str) -> str:
    return python_name(name.partition(".")[2])


def op_doc(name: str) -> str:
    op = schema(name)
    return f"{op.doc}\n\n{op.text}" if op.doc else op.text


def op_signature(name: str) -> inspect.Signature:
    """As `tenon gen pyi` writes it: a required parameter after an optional one is keyword-only."""
    parameters: list[inspect.Parameter] = []
    kind: Any = inspect.Parameter.POSITIONAL_OR_KEYWORD
    for param in schema(name).params:
        if param.required and any(other.default is not other.empty for other in parameters):
            kind = inspect.Parameter.KEYWORD_ONLY
        default = inspect.Parameter.empty if param.required else param.default
        parameters.append(inspect.Parameter(python_name(param.name), kind, default=default))
    if all(parameter.name != "out" for parameter in parameters):
        parameters.append(inspect.Parameter("out", inspect.Parameter.KEYWORD_ONLY, default=None))
    return inspect.Signature(parameters)


# The results of Python ops


def result_tuple(op: str, returned: Any, count: int) -> tuple[Any, ...]:
    items = (None,) * count if returned is None else returned
    if not isinstance(items, tuple | list):
        raise TypeError(f"{op} must return {count} results, but returned {type(items).__name__}")
    if len(items) != count:
        raise ValueError(f"{op} must return {count} results, but returned {len(items)}")
    return tuple(items)


def refuse_result(op: str, name: str, given: Any, expected: Any, found: Any) -> NoReturn:
    def describe(dtype: str, shape: tuple[int | None, ...]) -> str:
        return f"{dtype}[{', '.join('?' if size is None else str(size) for size in shape)}]"

    kind = ValueError if found[0] == expected[0] else TypeError
    actual = describe(*found) if found[0] else type(given).__name__
    raise kind(f"{op}: result '{name}' must be {describe(*expected)}, but is {actual}")
