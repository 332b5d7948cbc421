"""A plain op's call, such as `tenon.add(x, 1)`, on tensors that are more than their memory.

It goes through the op's operator, which torch sees. What a plain op has and an operator lacks is
made up around that: numbers and other libraries' arrays as operands, views, updates and `out=`.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

import tenon.torch
from tenon import _bridge, _core, _hooks
from tenon._program import Program
from tenon._schema import Param, Schema

_NUMBER_KINDS = {bool: 0, int: 1, float: 2, complex: 3}  # A number fits a dtype of a later kind.


@torch.compiler.disable
def call(name: str, generation: int, given: Sequence[Any], out: Any) -> Any:
    """`given` has an item for each parameter. `generation` changes with the ops' definitions."""
    schema, operator = _bridged(name, generation)
    pairs = zip(schema.params, given, strict=True)
    args = _as_tensors(schema, [_attribute(schema, param, arg) for param, arg in pairs])
    if name in _VIEWS:
        _check(schema, args)
        results: Sequence[Any] = [_VIEWS[name](*args)]
    else:
        results = _run(schema, operator, args)

    updated = {param.tied: arg for param, arg in zip(schema.params, given, strict=True)}
    targets = _outs(schema, out, len(results))
    stored = []
    for position, (result, target) in enumerate(zip(results, targets, strict=True)):
        label = schema.results[min(position, len(schema.results) - 1)].name
        held = _store(schema, label, result, updated.get(label))
        stored.append(_store(schema, label, held, target))
    return _bridge.as_returned(schema, stored)


@functools.lru_cache(maxsize=256)
def _bridged(name: str, _generation: int) -> tuple[Schema, Any]:
    return _bridge.bridged_schema(name), tenon.torch.op(name)


def _check(schema: Schema, args: Sequence[Any]) -> None:
    """Raises what the plain op would for a wrong argument."""
    _bridge.infer(schema, args, lambda size: size if isinstance(size, int) else None)


def _run(schema: Schema, operator: Any, args: Sequence[Any]) -> Sequence[Any]:
    def protect(param: Param, operand: Any) -> Any:
        """Autograd may save the operand, which is about to be overwritten."""
        return operand.clone() if param.tied else operand

    try:
        return _bridge.as_results(schema, operator(*_bridge.map_operands(schema, protect, args)))
    except RuntimeError:
        _check(schema, args)
        raise


# Arguments


def _dtype(spelling: Any) -> Any:
    if isinstance(spelling, torch.dtype):
        return spelling
    return getattr(torch, str(Program().input("x", (), spelling).dtype))


def _attribute(schema: Schema, param: Param, arg: Any) -> Any:
    if param.kind == "tensor" or arg is None:
        return arg
    if param.kind == "dtype":
        return _dtype(arg)
    if isinstance(arg, torch.Tensor):
        try:
            _core.array_type(arg)  # It refuses one whose values alone would not do.
        except TypeError as error:
            raise TypeError(f"{schema.name}: '{param.name}' must be a constant: {error}") from None
    if hasattr(arg, "tolist"):
        return arg.tolist()
    if isinstance(arg, list | tuple | range):
        items = [_hooks.single_item(item) if isinstance(item, np.ndarray) else item for item in arg]
        kind = list if arg or isinstance(arg, list) else tuple  # As an axis, `()` is not `[]`.
        return kind(_attribute(schema, param, item) for item in items)
    return arg


def _as_tensors(schema: Schema, args: Sequence[Any]) -> list[Any]:
    def from_array(_: Param, operand: Any) -> Any:
        if operand is None or isinstance(operand, torch.Tensor | int | float | complex):
            return operand
        if isinstance(operand, np.number | np.bool_):
            return operand.item()
        if hasattr(operand, "__dlpack__") and not isinstance(operand, np.ndarray):
            return torch.from_dlpack(operand)
        array = _hooks.as_numpy(operand, False)
        return operand if array is None else torch.tensor(_hooks.native_copy(array, False))

    args = _bridge.map_operands(schema, from_array, args)
    rows = _bridge.operands(schema, args)
    device = next((x.device for _, x in rows if isinstance(x, torch.Tensor)), None)

    def from_number(param: Param, operand: Any) -> Any:
        if isinstance(operand, torch.Tensor):
            return operand
        if not isinstance(operand, int | float | complex):
            kind = type(operand).__name__
            raise TypeError(f"{schema.name}: '{param.name}' must be an array, but got {kind}")
        alike = [x for each, x in rows if param.variable and each.variable == param.variable]
        dtype = _number_dtype(param, alike or [operand])
        _check_fits(schema, param, operand, dtype)
        return torch.tensor(operand, dtype=dtype, device=device)

    return _bridge.map_operands(schema, from_number, args)


def _number_kind(number: Any) -> int:
    return next(rank for kind, rank in _NUMBER_KINDS.items() if isinstance(number, kind))


def _number_dtype(param: Param, alike: Sequence[Any]) -> Any:
    """The schema's, or that of a tensor beside it, or else the widest of the numbers' kind."""
    if param.dtype is not None:
        return _dtype(param.dtype)
    dtypes = [each.dtype for each in alike if isinstance(each, torch.Tensor)]
    widest = torch.bool, torch.int64, torch.float64, torch.complex128
    return dtypes[0] if dtypes else widest[max(map(_number_kind, alike))]


def _check_fits(schema: Schema, param: Param, number: Any, dtype: Any) -> None:
    kind = 3 if dtype.is_complex else 2 if dtype.is_floating_point else int(dtype != torch.bool)
    subject = f"{schema.name}: '{param.name}'"
    if _number_kind(number) > kind:
        raise TypeError(f"{subject} must be {dtype}, but got a {type(number).__name__}")
    if kind == 1 and not torch.iinfo(dtype).min <= number <= torch.iinfo(dtype).max:
        raise ValueError(f"{subject} is {number}, which does not fit in {dtype}")


# Results


def _outs(schema: Schema, out: Any, count: int) -> Sequence[Any]:
    outs = (None,) * count if out is None else out if isinstance(out, tuple) else (out,)
    if len(outs) != count:
        raise TypeError(f"{schema.name}: 'out' needs an array for each of {count} results")
    return outs


def _store(schema: Schema, label: str, result: Any, place: Any) -> Any:
    """Puts the result in the caller's own array, if there is one, and gives whichever holds it."""
    if place is None:
        return result
    subject = f"{schema.name}: the array that receives '{label}'"
    if result is None:
        raise ValueError(f"{subject} must be None, because there is no such result")
    if not isinstance(place, torch.Tensor):
        raise TypeError(f"{subject} must be a torch tensor, since torch has to see this call")
    if place.dtype != result.dtype:
        raise TypeError(f"{subject} must be {result.dtype}, but is {place.dtype}")
    if place.shape != result.shape:
        raise ValueError(f"{subject} must be {list(result.shape)}, but is {list(place.shape)}")
    return place.copy_(result)


# An operator's result is never a view, so the bundled view ops are done by torch's own.


def _list(ints: Any) -> list[Any]:
    return [] if ints is None else ints if isinstance(ints, list) else [ints]


def _transpose(x: Any, axes: Any) -> Any:
    return x.permute(list(reversed(range(x.ndim))) if axes is None else _list(axes))


def _expand_dims(x: Any, axis: Any) -> Any:
    rank = x.ndim + len(_list(axis))
    return functools.reduce(torch.unsqueeze, sorted(each % rank for each in _list(axis)), x)


def _diagonal(x: Any, offset: Any, axis1: Any, axis2: Any) -> Any:
    return x.diagonal(offset or 0, axis1 or 0, 1 if axis2 is None else axis2)


def _slice(x: Any, axes: Any, starts: Any, ends: Any, steps: Any, drop_axes: Any) -> Any:
    key: list[Any] = [slice(None)] * x.ndim
    dropped = [axis % x.ndim for axis in _list(drop_axes)]
    steps = _list(steps) or [1] * len(_list(axes))
    for axis, start, end, step in zip(_list(axes), _list(starts), _list(ends), steps, strict=True):
        if axis % x.ndim in dropped:
            key[axis] = start
        elif step > 0:
            key[axis] = slice(start, end, step)
        else:  # torch has no negative strides. Element i of the flipped axis is element ~i.
            x, key[axis] = x.flip(axis), slice(~start, ~end, -step)
    return x[tuple(key)]


_VIEWS: dict[str, Callable[..., Any]] = {
    "base.reshape": lambda x, shape: x.reshape(_list(shape)),
    "base.transpose": _transpose,
    "base.expand_dims": _expand_dims,
    "base.diagonal": _diagonal,
    "base.slice": _slice,
}
