"""Tenon's ops as PyTorch operators, for autograd, `vmap` and `torch.compile`.

An op's schema becomes a definition in `torch.library`, with a kernel that computes, one for types
alone, and one each for `vmap`, autograd and autocast.
"""

import functools
import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch._higher_order_ops.effects import _EffectType, _register_effectful_op

from tenon import _bridge, _core, _torch_names, _torch_sizes
from tenon._errors import refuse_no_axes
from tenon._gradient import backward
from tenon._runtime import find_op, python_name
from tenon._schema import Param, Schema, kernels
from tenon._summing_torch import SummedGradient
from tenon._torch_autograd import autograd_kernel
from tenon._torch_tensors import NARROW_FLOATS

__all__ = ["op"]

_ATTRIBUTE_TYPES = {
    "bool": "bool",
    "int": "int",
    "float": "float",
    "str": "str",
    "dtype": "ScalarType",
    "device": "Device",
    "bools": "bool[]",
    "ints": "int[1]",  # Any count of them, or one that is in no list.
    "floats": "float[]",
    "strs": "str[]",
    "scalar": "Scalar",
}

_operators: dict[tuple[Any, ...], "_Operator"] = {}
_lock = threading.RLock()


def op(name: str | _core.Op) -> Any:
    """The op called `name`, as an operator of torch: `torch.ops.tenon_<dialect>.<op>`.

    It never changes its operands, and its results are new contiguous tensors.
    """
    return _look_up(_register(name))


def _look_up(path: tuple[str, str, str]) -> Any:
    namespace, name, overload = path
    return getattr(getattr(getattr(torch.ops, namespace), name), overload or "default")


@torch.compiler.assume_constant_result
def _register(name: str | _core.Op) -> tuple[str, str, str]:
    """Gives the operator's path, because `torch.compile` takes strings for constants."""
    schema = _bridge.bridged_schema(name)
    key = _bridge.definition(schema)
    with _lock:
        if key not in _operators:
            earlier = sum(known[0] == schema.name for known in _operators)
            _operators[key] = _Operator(schema, f"v{earlier + 1}" if earlier else "")
            try:
                _operators[key].define()  # torch looks the name up meanwhile, and so comes here.
            except BaseException:
                del _operators[key]
                raise
        return _operators[key].path


class _Operator:
    """An op's registration with torch, which lasts as long as this object does."""

    def __init__(self, schema: Schema, overload: str) -> None:
        self.path = *_torch_names.path(schema.name), overload
        self._schema = schema

    def define(self) -> None:
        schema = self._schema
        full_name = ".".join(filter(None, self.path[1:]))
        self._library = library = torch.library.Library(self.path[0], "FRAGMENT")
        library.define(full_name + _signature(schema), tags=_tags(schema))
        self.overload = _look_up(self.path)

        compute = _computing_kernel(schema)
        record = autograd_kernel(schema, self.overload, compute, _gradient_op(schema))
        library.impl(full_name, compute, "CompositeExplicitAutograd")
        library.impl(full_name, record, "Autograd", with_keyset=True)
        for device in ("CPU", "CUDA"):
            library.impl(full_name, functools.partial(self._autocast, device), f"Autocast{device}")
        torch.library.register_fake(self.overload, self._infer, lib=library)
        torch.library.register_vmap(self.overload, self._map, lib=library)
        self.overload.__reduce_ex__ = lambda _: (op, (find_op(schema.name),))  # For pickle.
        _torch_names.lend_to_later_overloads(self.overload, lambda: op(schema.name))
        if "effects" in schema.flags:
            _register_effectful_op(self.overload, _EffectType.ORDERED)
        if hasattr(self.overload, "_enable_pyobj_dispatch"):
            self.overload._enable_pyobj_dispatch()  # Arguments then skip a round trip to C++.
        _guard_axis(schema, self.overload)

    def _autocast(self, device: str, *given: Any) -> Any:
        args = _widen(self._schema, device.lower(), _bridge.complete(self._schema, given))
        key = getattr(torch._C.DispatchKey, f"Autocast{device}")
        with torch._C._ExcludeDispatchKeyGuard(torch._C.DispatchKeySet(key)):
            return self.overload(*args)

    def _infer(self, *given: Any) -> Any:
        schema = self._schema
        args = _bridge.complete(schema, given)
        devices = [operand.device for _, operand in _bridge.operands(schema, args)]
        devices += [arg for arg in args if isinstance(arg, torch.device)]

        def empty(result: _bridge.ResultType) -> Any:
            shape = [_new_size(result.bound) if size is None else size for size in result.shape]
            return torch.empty(shape, dtype=_dtype(result.dtype), device=(*devices, "cpu")[0])

        types = _torch_sizes.result_types(schema, args)
        _torch_names.add_to_cache_key(self.path, schema, types)
        return _bridge.as_returned(schema, [each and empty(each) for each in types])

    def _map(self, info: Any, in_dims: Sequence[Any], *given: Any) -> tuple[Any, Any]:
        schema = self._schema
        args, axes = _bridge.complete(schema, given), _bridge.complete(schema, in_dims)
        mapped = _bridge.map_operands(schema, lambda _, __, axis: axis is not None, args, axes)
        args = _bridge.map_operands(
            schema, lambda _, x, axis: x if axis is None else x.movedim(axis, 0), args, axes
        )
        folded = _bridge.fold_mapped_axis(schema, args, mapped)
        if folded is None:
            results = self._loop(info.batch_size, args, mapped)
        else:
            results = _bridge.as_results(schema, self.overload(*folded))
        out_dims = [None if result is None else 0 for result in results]
        return _bridge.as_returned(schema, results), _bridge.as_returned(schema, out_dims)

    def _loop(self, count: int, args: Sequence[Any], mapped: Sequence[Any]) -> Sequence[Any]:
        schema = self._schema
        if any(schema.dims.values()):
            raise NotImplementedError(
                f"{schema.name}: vmap needs sizes that the data do not decide"
            )

        def call(function: Any, pick: Callable[[Any], Any]) -> tuple[Any, ...]:
            item = _bridge.map_operands(schema, lambda _, x, m: pick(x) if m else x, args, mapped)
            return _bridge.as_results(schema, function(*item))

        if count == 0:
            models = call(self._infer, lambda x: x.new_empty(x.shape[1:]))
            return [None if x is None else x.new_empty((0, *x.shape)) for x in models]
        items = [call(self.overload, lambda x, i=i: x[i]) for i in range(count)]  # type: ignore[misc]
        return [None if x[0] is None else torch.stack(x) for x in zip(*items, strict=True)]


def _guard_axis(schema: Schema, overload: Any) -> None:
    """Refuses `axis=()` as the plain op does, before the dispatcher has made `[]` of it."""
    places = (at for at, x in enumerate(schema.params) if x.name == "axis" and x.default == [])
    place, dispatch = next(places, None), overload._op
    if place is None:
        return

    def guarded(*args: Any, **keywords: Any) -> Any:
        axis = args[place] if place < len(args) else keywords.get("axis")
        if isinstance(axis, tuple) and not axis:
            refuse_no_axes(axis, f"{schema.name}: 'axis' ")
        return dispatch(*args, **keywords)

    overload._op = guarded


def _signature(schema: Schema) -> str:
    """The schema in torch's words. None stands for a default, which Tenon then supplies."""

    def type_of(param: Param) -> str:
        if "list" in param.flags:
            return "Tensor[]"
        return _ATTRIBUTE_TYPES.get(param.kind, "Tensor") + ("" if param.required else "?")

    def declare(position: int, param: Param) -> str:
        may_omit = not any(later.required for later in schema.params[position:])
        return f"{type_of(param)} {python_name(param.name)}{'=None' if may_omit else ''}"

    params = ", ".join(declare(*pair) for pair in enumerate(schema.params))
    results = ["Tensor[]"] if _bridge.returns_list(schema) else map(type_of, schema.results)
    return f"({params}) -> ({', '.join(results)})"


def _tags(schema: Schema) -> list[Any]:
    bounded = [torch.Tag.dynamic_output_shape] if any(schema.dims.values()) else []
    return [torch.Tag.pt2_compliant_tag, *bounded]


def _dtype(dtype: Any) -> Any:
    return getattr(torch, str(dtype))


def _new_size(bound: Any) -> Any:
    return torch.library.get_ctx().new_dynamic_size(max=bound if isinstance(bound, int) else None)


def _widen(schema: Schema, device: str, args: Sequence[Any]) -> list[Any]:
    """Under autocast, an operand of 16 bits becomes f32 unless the op can run on it as it is."""
    rows = _bridge.operands(schema, args)

    def is_taken(param: Param, dtype: Any) -> bool:
        if param.dtype is not None:
            return _dtype(param.dtype) == dtype
        allowed = schema.variables[param.variable] if param.variable else ()
        alike = {x.dtype for each, x in rows if param.variable and each.variable == param.variable}
        if len(alike) > 1 or (allowed and dtype not in map(_dtype, allowed)):
            return False
        served = [each.dtype for each in kernels(schema.name) if each.device == device]
        return not served or any(each is None or _dtype(each) == dtype for each in served)

    def widen(param: Param, operand: Any) -> Any:
        is_narrow = operand.dtype in NARROW_FLOATS
        return operand.float() if is_narrow and not is_taken(param, operand.dtype) else operand

    return _bridge.map_operands(schema, widen, args)


def _computing_kernel(schema: Schema) -> Callable[..., Any]:
    """The op itself, unless its results could share memory with its operands."""
    plain = _core.Op(schema.name, True)
    is_view = "view" in schema.flags
    if not is_view and not any("inplace" in param.flags for param in schema.params):
        return plain

    def protect(param: Param, operand: Any) -> Any:
        return _dense_copy(operand) if "inplace" in param.flags else operand

    def compute(*given: Any) -> Any:
        returned = plain(*_bridge.map_operands(schema, protect, _bridge.complete(schema, given)))
        return _dense_copy(returned) if is_view else returned

    return compute


def _dense_copy(tensor: Any) -> Any:
    return tensor.clone(memory_format=torch.contiguous_format)


def _gradient_op(schema: Schema) -> Callable[..., Any] | None:
    """It is registered now, and takes the op's defaults too, whose dtypes are NumPy's."""
    if schema.grad is None:
        return None
    run = backward(schema, op, SummedGradient)
    return lambda args, *rest: run(
        [_dtype(x) if isinstance(x, np.dtype) else x for x in args], *rest
    )


_torch_names.register_on_look_up(_register)
