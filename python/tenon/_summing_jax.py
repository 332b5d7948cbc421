"""Summed gradients in JAX.

`vmap` of a `custom_vjp` maps the backward pass, and sums an unmapped operand's gradients only after
it has them all. So the op, and then its gradient, is a primitive that takes the mapped axis into
its batch before anything else sees the call.
"""

from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax.extend.core import Primitive, jaxpr_as_fun
from jax.interpreters import ad, batching, mlir

from tenon import _bridge
from tenon._schema import Schema
from tenon._summing import Shape, Summing

Function = Callable[..., Any]


def _evaluate(*arrays: Any, jaxpr: Any, rule: Function) -> Any:
    return jaxpr_as_fun(jaxpr)(*arrays)


def _differentiate(primals: Any, tangents: Any, *, jaxpr: Any, rule: Function) -> Any:
    moving = {place: x for place, x in enumerate(tangents) if not isinstance(x, ad.Zero)}

    def function(moved: dict[int, Any]) -> Any:
        return jaxpr_as_fun(jaxpr)(*(moved.get(*pair) for pair in enumerate(primals)))

    return jax.jvp(function, [{place: primals[place] for place in moving}], [moving])


def _map(arrays: Any, axes: Any, *, jaxpr: Any, rule: Function) -> Any:
    pairs = zip(arrays, axes, strict=True)
    in_front = [array if axis is None else jnp.moveaxis(array, axis, 0) for array, axis in pairs]
    results = rule(in_front, [axis is not None for axis in axes])
    if results is None:
        in_axes = [None if axis is None else 0 for axis in axes]
        results = jax.vmap(jaxpr_as_fun(jaxpr), in_axes)(*in_front)
    return results, [0] * len(results)


_foldable = Primitive("tenon_foldable")
_foldable.multiple_results = True
_foldable.def_impl(_evaluate)
_foldable.def_effectful_abstract_eval(lambda *_, jaxpr, rule: (jaxpr.out_avals, jaxpr.effects))
mlir.register_lowering(_foldable, mlir.lower_fun(_evaluate, multiple_results=True))
ad.primitive_jvps[_foldable] = _differentiate
batching.primitive_batchers[_foldable] = _map


def _call_foldable(function: Function, fold: Function, arrays: Sequence[Any]) -> Any:
    """`function(*arrays)`, whose `vmap` is `fold(arrays, mapped)` unless that gives None."""
    leaves, structure = jax.tree.flatten(list(arrays))
    jaxpr, returned = jax.make_jaxpr(function, return_shape=True)(*arrays)

    def rule(leaves: Any, mapped: Any) -> Any:
        results = fold(structure.unflatten(leaves), structure.unflatten(mapped))
        return results and jax.tree.leaves(results)

    return jax.tree.structure(returned).unflatten(_foldable.bind(*leaves, jaxpr=jaxpr, rule=rule))


def fold_first(op: Schema, function: Function) -> Function:
    """Has the gradients of the op's `function` see a mapped axis as one of the batch."""

    def fold(arrays: Sequence[Any], mapped: Sequence[Any]) -> Any:
        folded = _bridge.fold_mapped_axis(op, arrays, mapped)
        return folded and call(*folded)

    def call(*arrays: Any) -> Any:
        return _call_foldable(function, fold, arrays)

    return call


class SummedGradient:
    """A gradient op as `Gradient.apply` calls it. `bridge` gives an op by its name."""

    xp = jnp

    def __init__(self, gradient: Schema, bridge: Function) -> None:
        self._schema = gradient
        self._bridge = bridge
        self._summing = Summing(gradient, self)

    def __call__(self, args: Sequence[Any], shapes: Sequence[Shape], wanted: Sequence[bool]) -> Any:
        pairs = zip(self._schema.params, args, strict=True)
        arrays = [arg if param.kind == "tensor" else None for param, arg in pairs]

        def fill(arrays: Sequence[Any]) -> list[Any]:
            return [arg if x is None else x for x, arg in zip(arrays, args, strict=True)]

        def run(*arrays: Any) -> Any:
            return self._summing.run(fill(arrays), shapes, wanted)

        def fold(arrays: Sequence[Any], mapped: Sequence[Any]) -> Any:
            count = next(
                x.shape[0] for x, is_mapped in zip(arrays, mapped, strict=True) if is_mapped
            )
            folded = self._summing.fold_mapped_axis(fill(arrays), mapped, shapes, wanted, count)
            if folded is None:
                return None
            totals = zip(self(*folded, wanted), shapes, strict=True)
            return [None if x is None else x.reshape(count, *shape) for x, shape in totals]

        return _call_foldable(run, fold, arrays)

    def call(self, op: Schema, args: Sequence[Any]) -> Any:
        return self._bridge(op.name)(*args)

    def cast(self, array: Any, dtype: Any) -> Any:
        return array.astype(dtype)

    def take(self, array: Any, axis: int, start: Any, size: int) -> Any:
        return jax.lax.dynamic_slice_in_dim(array, start, size, axis)

    def extend(self, piece: Any, axis: int, size: int) -> Any:
        padding = [(0, size - own if each == axis else 0) for each, own in enumerate(piece.shape)]
        return jnp.pad(piece, padding)

    def put(self, array: Any, piece: Any, axis: int, start: Any) -> Any:
        return jax.lax.dynamic_update_slice_in_dim(array, piece, start, axis)

    def loop(self, starts: range, body: Function, state: Any) -> Any:
        return jax.lax.fori_loop(
            0, len(starts), lambda i, state: body(starts.start + i * starts.step, state), state
        )
