"""Tenon's ops as JAX functions, for `jit`, `vmap` and `grad`.

Each call becomes a custom call of one C handler. Around it go a rule for `vmap`, and around that
a rule for `grad`.
"""

import dataclasses
import functools
import inspect
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.custom_derivatives import SymbolicZero, custom_vjp_primal_tree_values

from tenon import _bridge, _core, _summing, _xla_call
from tenon._gradient import Gradient, backward
from tenon._runtime import find_op
from tenon._schema import Param, Schema
from tenon._summing_jax import SummedGradient, fold_first

try:
    from tenon._xla import handlers
except ModuleNotFoundError:
    raise ImportError("Tenon was built without jaxlib; install that, and build again") from None

__all__ = ["op"]

_TARGET = "tenon"

for _platform, _handler in handlers(_core.runtime()).items():
    jax.ffi.register_ffi_target(_TARGET, _handler, platform=_platform)

_functions: dict[tuple[Any, ...], "_Function"] = {}


def op(name: str | _core.Op) -> "_Function":
    """The op called `name`, as a function of JAX arrays. Its attributes are static.

    A result whose size is bounded, `[k <= n]`, comes as a pair: n rows padded with zeros, and k.
    """
    schema = _bridge.bridged_schema(name)
    key = _bridge.definition(schema)
    if key not in _functions:
        _functions[key] = _Function(schema)
    return _functions[key]


class _Function:
    """An op as users call it. It is jitted for each choice of attributes."""

    def __init__(self, schema: Schema) -> None:
        plain = find_op(schema.name)
        parameters = list(inspect.signature(plain).parameters.values())[: len(schema.params)]
        self.__signature__ = inspect.Signature(parameters)
        self.__name__ = self.__qualname__ = schema.name.partition(".")[2]
        self.__doc__ = plain.__doc__
        self._schema = schema
        self._jitted = functools.lru_cache(maxsize=256)(self._jit)

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        if not keywords and len(args) <= len(self._schema.params):
            return self.run(*_bridge.complete(self._schema, args))
        try:
            given = self.__signature__.bind(*args, **keywords).arguments
        except TypeError as error:
            raise TypeError(f"{self._schema.name}: {error}") from None
        return self.run(*map(given.get, self.__signature__.parameters))

    def __reduce__(self) -> tuple[Any, ...]:
        return op, (find_op(self._schema.name),)

    def __repr__(self) -> str:
        return f"tenon.jax.op({self._schema.name!r})"

    def run(self, *args: Any) -> Any:
        """Takes an argument for each parameter, by position."""
        arrays, attributes = [], []
        for param, arg in zip(self._schema.params, args, strict=True):
            is_operand = param.kind == "tensor"
            arrays.append(arg if is_operand else None)
            attributes.append(None if is_operand else _static(self._schema, param, arg))
        return self._jitted(tuple(attributes), repr(attributes))(*arrays)

    def _jit(self, attributes: tuple[Any, ...], _spelling: str) -> Any:
        """The spelling tells apart what only compares equal: 1 and True, or 0.0 and -0.0."""
        return jax.jit(_Call(self._schema, attributes))


def _static(schema: Schema, param: Param, arg: Any) -> Any:
    """An attribute as plain Python that hashes."""
    if arg is None or type(arg) in (bool, int, float):
        return arg
    if isinstance(arg, jax.core.Tracer):
        raise TypeError(
            f"{schema.name}: the attribute '{param.name}' must be static, but is traced"
        )
    if isinstance(arg, np.ndarray | np.generic | jax.Array):
        arg = arg.tolist()
    if isinstance(arg, list) and not arg and param.default == []:
        return None  # As an axis, `()` is not `[]`.
    if isinstance(arg, list | tuple | range):
        return tuple(_static(schema, param, item) for item in arg)
    return arg


class _Call:
    """An op with its attributes. In `arrays`, there is None in the place of each attribute."""

    def __init__(self, schema: Schema, attributes: tuple[Any, ...]) -> None:
        self._schema = schema
        self._gradient = Gradient(schema)
        self._attributes = attributes
        self._mappable = jax.custom_batching.custom_vmap(self._call)
        self._mappable.def_vmap(self._map)
        self._differentiable = jax.custom_vjp(self._mappable)
        self._differentiable.defvjp(self._forward, self._backward, symbolic_zeros=True)
        if _summing.applies(schema):
            self._differentiable = fold_first(schema, self._differentiable)
        self.__name__ = schema.name

    def __call__(self, *arrays: Any) -> Any:
        settled = _settle_numbers(self._schema, arrays)
        results = self._differentiable(*_vary_like(settled, settled))
        return _bridge.as_returned(self._schema, results)

    def _args(self, arrays: Sequence[Any]) -> list[Any]:
        pairs = zip(arrays, self._attributes, strict=True)
        return [attribute if array is None else array for array, attribute in pairs]

    def _call(self, *arrays: Any) -> tuple[Any, ...]:
        schema = self._schema
        widened = _bridge.map_operands(schema, functools.partial(_widen, schema), arrays)
        args = self._args(widened)
        types = _bridge.result_types(schema, args, jnp.broadcast_shapes)
        call = jax.ffi.ffi_call(
            _TARGET,
            [buffer for each in types if each for buffer in _buffers(schema, each)],
            has_side_effect="effects" in schema.flags,
            vmap_method="sequential",
        )
        outputs = call(*jax.tree.leaves(widened), **_xla_call.describe(schema, args, types))
        remaining = map(_narrow, _vary_like(outputs, arrays))

        def collect(result: _bridge.ResultType) -> Any:
            rows = next(remaining)
            return rows if result.bound is None else _pad(rows, next(remaining))

        return tuple(each and collect(each) for each in types)

    def _map(self, _size: int, mapped: Sequence[Any], *arrays: Any) -> tuple[Any, Any]:
        folded = _bridge.fold_mapped_axis(self._schema, arrays, mapped)
        if folded is None:
            axes = jax.tree.map(lambda is_mapped: 0 if is_mapped else None, tuple(mapped))
            results = jax.vmap(self._call, axes)(*arrays)
        else:
            results = self._mappable(*folded)
        return results, jax.tree.map(lambda _: True, results)

    def _forward(self, *primals: Any) -> tuple[Any, Any]:
        """JAX keeps one structure of residuals for a traced call, whichever operands each later
        transform perturbs. So that choice travels in a residual: as the sizes of an empty array.
        """
        arrays = custom_vjp_primal_tree_values(primals)
        results = self._differentiable(*arrays)
        shapes = _Shapes(tuple(getattr(array, "shape", None) for array in arrays))
        choice = jnp.zeros((0, *(int(_is_perturbed(primal)) for primal in primals)))
        return results, (self._gradient.saved(arrays, results), shapes, choice)

    def _backward(self, residuals: Any, cotangents: Sequence[Any]) -> tuple[Any, ...]:
        arrays, shapes, choice = residuals
        attributes = self._gradient.saved(self._attributes, ())
        saved = arrays | {name: value for name, value in attributes.items() if value is not None}

        def zeros(position: int) -> Any:
            return jax.tree.map(lambda x: jnp.zeros(x.shape, x.dtype), cotangents[position])

        def function(*args: Any) -> Any:
            if any(isinstance(cotangent, tuple) for cotangent in cotangents):
                raise NotImplementedError(f"{self._schema.name} is padded, so it has no gradient")
            return backward(self._schema, lambda name: op(name).run, SummedGradient)(*args)

        wanted = [size == 1 for size in choice.shape[1:]]
        incoming = [_incoming(cotangent) for cotangent in cotangents]
        gradients = self._gradient.apply(
            function, saved, shapes.of_operands, wanted, incoming, zeros
        )
        return tuple(map(_outgoing, gradients, shapes.of_operands))


@jax.tree_util.register_static
@dataclasses.dataclass(frozen=True)
class _Shapes:
    """For the backward pass: the shape of each argument that is an array, else None."""

    of_operands: tuple[Any, ...]


def _settle_numbers(schema: Schema, arrays: Sequence[Any]) -> list[Any]:
    """Gives a Python number, which is weakly typed, the dtype of the arrays beside it."""
    arrays = _bridge.map_operands(schema, lambda _, array: jnp.asarray(array), arrays)
    rows = _bridge.operands(schema, arrays)

    def settle(param: Param, array: Any) -> Any:
        if not array.weak_type or (param.variable is None and param.dtype is None):
            return array
        alike = [other for each, other in rows if each.variable == param.variable]
        return array.astype(jnp.result_type(array, *(alike if param.variable else [param.dtype])))

    return _bridge.map_operands(schema, settle, arrays)


def _vary_like(arrays: Any, models: Any) -> Any:
    """Under `shard_map`, marks `arrays` as differing between devices wherever any of `models` does.

    JAX does this for its own operations, and sums gradients by it. It has renamed the direct way
    more than once, so this leaves it to a choice that XLA optimises away.
    """
    if not jax.sharding.get_abstract_mesh().manual_axes:
        return arrays
    marks = [jax.lax.full_like(model, True, bool, ()) for model in jax.tree.leaves(models)]
    always = functools.reduce(jnp.logical_and, marks, jnp.array(True))
    return jax.tree.map(lambda array: jax.lax.select(always, array, array), arrays)


def _buffers(schema: Schema, result: _bridge.ResultType) -> list[Any]:
    """The types of XLA's results that hold one of the op's."""
    if result.bound is not None:
        rows = jax.ShapeDtypeStruct((result.bound, *result.shape[1:]), result.dtype)
        return [rows, jax.ShapeDtypeStruct((), np.int64)]
    if _bridge.has_open_size(result):
        raise NotImplementedError(
            f"{schema.name}: JAX needs a bound on a size that depends on the data, as in [k <= n], "
            "and a shape pattern for one that is symbolic"
        )
    return [jax.ShapeDtypeStruct(result.shape, result.dtype)]


def _widen(schema: Schema, param: Param, array: Any) -> Any:
    """Undoes `_narrow`, for an operand that must have 64 bits."""
    allowed = schema.variables[param.variable] if param.variable else [param.dtype]
    wide = {jax.dtypes.canonicalize_dtype(dtype): dtype for dtype in allowed if dtype is not None}
    if array.dtype not in wide or array.dtype in allowed:
        return array
    with jax.enable_x64(True):
        return array.astype(wide[array.dtype])


def _narrow(array: Any) -> Any:
    """Unless JAX is set to allow 64 bits, it expects the 32-bit dtype."""
    return jax.lax.convert_element_type(array, jax.dtypes.canonicalize_dtype(array.dtype))


def _pad(rows: Any, count: Any) -> tuple[Any, Any]:
    """The handler leaves the rows after `count` unset."""
    is_set = jax.lax.broadcasted_iota(count.dtype, rows.shape, 0) < count
    return jnp.where(is_set, rows, jnp.zeros_like(rows)), count


def _is_perturbed(primal: Any) -> bool:
    members = primal if isinstance(primal, list) else [primal]
    return any(each.perturbed for each in members if each)


def _incoming(cotangent: Any) -> Any:
    """A cotangent for the gradient op, or None if it is zero. JAX's are the conjugates of ours."""
    rows = cotangent[0] if isinstance(cotangent, tuple) else cotangent
    if rows is None or isinstance(rows, SymbolicZero) or rows.dtype == jax.dtypes.float0:
        return None
    return jnp.conj(rows)


def _outgoing(gradient: Any, shape: Any) -> Any:
    """An operand's cotangent: its gradient, summed over the dimensions that were broadcast."""
    if gradient is None:
        return None
    added = gradient.ndim - len(shape)
    stretched = [axis for axis, size in enumerate(shape, added) if size != gradient.shape[axis]]
    return jnp.conj(gradient.sum((*range(added), *stretched)).reshape(shape))
