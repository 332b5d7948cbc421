"""Answering NumPy's functions, when they get a Value, with those of that name in `tenon.numpy`."""

import functools
import importlib
import inspect
import sys
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from tenon import _core
from tenon._errors import Untraceable
from tenon._runtime import ops

_MODULES = {"numpy": "", "numpy.linalg": "linalg."}
_UFUNC_METHODS = {
    "add.reduce": "sum",
    "multiply.reduce": "prod",
    "maximum.reduce": "max",
    "minimum.reduce": "min",
    "logical_or.reduce": "any",
    "logical_and.reduce": "all",
    "logaddexp.reduce": "logsumexp",
    "add.accumulate": "cumsum",
    "multiply.accumulate": "cumprod",
}
# The others give an array of their own, even where `tenon.numpy` can spare the copy.
_GIVE_VIEWS = {
    *("asarray", "asanyarray", "array", "astype", "nan_to_num", "real", "imag", "einsum", "diff"),
    *("reshape", "ravel", "squeeze", "expand_dims", "atleast_1d", "atleast_2d", "atleast_3d"),
    *("transpose", "permute_dims", "matrix_transpose", "swapaxes", "moveaxis", "rot90"),
    *("flip", "flipud", "fliplr", "diag", "diagonal", "broadcast_to", "broadcast_arrays"),
    *("split", "array_split", "hsplit", "vsplit", "unstack", "meshgrid", "ascontiguousarray"),
    *("linalg.diagonal", "linalg.matrix_transpose", "linalg.matrix_power"),
}
# The others give a result of rank 0 as a number.
_GIVE_ARRAYS = {
    *("array", "asarray", "asanyarray", "copy", "where", "select", "tensordot", "broadcast_to"),
    *("full", "zeros", "ones", "empty", "full_like", "zeros_like", "ones_like", "empty_like"),
}
_GIVE_ARRAYS_OF_ARRAYS = {"astype", "reshape", "squeeze", "transpose", "moveaxis"}
# What these give is known in the trace, as a rule.
INQUIRIES = {
    *("shape", "ndim", "size", "result_type", "can_cast", "isdtype", "finfo", "iinfo"),
    *("iscomplexobj", "isrealobj", "broadcast_shapes", "__array_namespace_info__"),
}


def _name_in_scipy(function: Any) -> str | None:
    """That of one of `scipy.special` which `tenon.numpy` has too."""
    name, special = getattr(function, "__name__", ""), sys.modules.get("scipy.special")
    return name if special and vars(special).get(name) is function and find(name) else None


def name_of(function: Any) -> str | None:
    """Such as "sum", "linalg.norm" or "add.at"; None unless it is a function of NumPy's."""
    if isinstance(function, np.ufunc):
        name = function.__name__  # Anybody can make a ufunc of any name.
        return name if getattr(np, name, None) is function else _name_in_scipy(function)
    if not inspect.isroutine(function) and not isinstance(function, type(np.sum)):
        return None
    if isinstance(ufunc := getattr(function, "__self__", None), np.ufunc):
        return (owner := name_of(ufunc)) and f"{owner}.{function.__name__}"
    prefix = _MODULES.get(function.__module__) if hasattr(function, "__module__") else None
    return _name_in_scipy(function) if prefix is None else prefix + function.__name__


def _indexing() -> Any:
    return importlib.import_module("tenon._indexing")  # It needs `tenon.numpy`, which needs Value.


def _outer(ufunc: Callable[..., Any], a: Any, b: Any, /, **keywords: Any) -> Any:
    a, b = call("asarray", a), call("asarray", b)
    return ufunc(a[(..., *[None] * b.ndim)], b, **keywords)


def _along_first(
    function: Callable[..., Any], a: Any, /, axis: Any = 0, *rest: Any, **more: Any
) -> Any:
    return function(a, axis, *rest, **more)


def _accumulate(ufunc: Callable[..., Any], array: Any, axis: int = 0) -> Any:
    """Each pass doubles the number of elements that a result covers."""
    x = call("moveaxis", array, axis, 0)
    for power in range(max(len(x) - 1, 0).bit_length()):
        x = call("concat", [x[: 2**power], ufunc(x[: -(2**power)], x[2**power :])])
    return call("moveaxis", x, 0, axis)


def _copy_to(dst: Any, src: Any, *, where: Any = True) -> None:
    dtype = call("result_type", dst, src if np.isscalar(src) else call("asarray", src))
    if not np.can_cast(dtype, dst.dtype, "same_kind"):
        raise TypeError(f"np.copyto: an array of {dst.dtype} cannot take {dtype}")
    dst[...] = src if where is True else call("where", where, src, dst)


def _fill_diagonal(a: Any, val: Any) -> None:
    if a.ndim != 2:
        raise ValueError(
            f"np.fill_diagonal can be traced for a matrix, but the shape is {a._shape}"
        )
    call("diagonal", a)[...] = val


# These update their first argument, so `tenon.numpy` has no use for them outside a trace.
_UPDATES: dict[str, Callable[..., None]] = {
    "add.at": lambda a, indices, b: _indexing().add_at(a, indices, b),
    "subtract.at": lambda a, indices, b: _indexing().add_at(a, indices, call("negative", b)),
    "copyto": _copy_to,
    "fill_diagonal": _fill_diagonal,
}


@functools.cache
def find(name: str) -> Callable[..., Any] | None:
    """What answers NumPy's function of that name."""
    if name in _UPDATES:
        return _UPDATES[name]
    if name in _UFUNC_METHODS:
        return (found := find(_UFUNC_METHODS[name])) and functools.partial(_along_first, found)
    owner, _, last = name.rpartition(".")
    if last == "outer" and owner not in ("", "linalg"):
        return (found := find(owner)) and functools.partial(_outer, found)
    if name in ("maximum.accumulate", "minimum.accumulate"):
        return (found := find(owner)) and functools.partial(_accumulate, found)
    namespace = importlib.import_module("tenon.numpy")
    found = getattr(getattr(namespace, owner, None) if owner else namespace, last, None)
    return found if inspect.isfunction(found) else None


def refuse(function: Any) -> NoReturn:
    """For one that is not among NumPy's own, though it has NumPy's protocols."""
    module = getattr(function, "__module__", None)
    name = f"{module}.{function.__name__}" if module else function.__name__
    raise Untraceable(f"{name} cannot be traced; {alternative('')}")


def alternative(name: str) -> str:
    """What to use in place of a function that cannot be traced."""
    last = name.rpartition(".")[2]
    if name.startswith("linalg.") or not find(last):
        return "write it with the functions of tenon.numpy, or make it an op with tenon.register_op"
    return f"use tenon.numpy.{last}"


def call(name: str, /, *args: Any, **keywords: Any) -> Any:
    """What NumPy's function of that name gives."""
    function = find(name)
    if function is None:
        raise Untraceable(f"np.{name} cannot be traced; {alternative(name)}")
    try:
        result = function(*args, **keywords)
    except TypeError as error:
        if error.__traceback__ and error.__traceback__.tb_next:
            raise
        raise Untraceable(f"np.{name} cannot be traced with these arguments: {error}") from None

    program = _core.get_for_thread(_core.open_program)
    viewed = [*args, *keywords.values()] if name in _GIVE_VIEWS else []

    def as_numpys(item: Any) -> Any:
        if not isinstance(item, _core.Value) or item is keywords.get("out"):
            return item
        if any(item is given for given in viewed) and not program._is_number(item):
            return item
        item = program._apart(item, viewed)
        if keywords.get("order") == "F":
            program._note_permuted(item)
        if name in ("real", "imag") and getattr(args[0], "dtype", np.dtype(float)).kind == "c":
            program._note_view(item, program._operand(args[0]), getattr(ops.base, name), [])
        is_array = name in _GIVE_ARRAYS or (
            name in _GIVE_ARRAYS_OF_ARRAYS and not any(map(program._is_number, args[:1]))
        )
        return item if is_array else program._computed(item)

    return (
        type(result)(map(as_numpys, result)) if type(result) in (list, tuple) else as_numpys(result)
    )


def answer(name: str, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """`call`, for a function that may be told to write to one of NumPy's own arrays."""
    program = _core.get_for_thread(_core.open_program)
    keywords.pop("like", None)
    if name == "shape" and isinstance(args[0], _core.Value):
        return args[0].shape  # type: ignore[attr-defined]
    if program is None:
        return call(name, *args, **keywords)
    if name in _UPDATES and args:
        return call(name, program._destination(args[0]), *args[1:], **keywords)

    out = keywords.get("out")
    if out is None:
        return call(name, *args, **keywords)
    if isinstance(out, tuple) and len(out) > 1:
        raise Untraceable(f"np.{name} cannot be traced with several 'out' arrays; use its results")
    out = out[0] if isinstance(out, tuple) else out
    call(name, *args, **keywords | {"out": program._destination(out)})
    return out
