"""A bridged op's kernel for autograd.

`torch.library.register_autograd` would go through the dispatcher twice for each call, which is most
of the time of a small one. This kernel also serves `torch.func`, and refuses tangents.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd import forward_ad
from torch.autograd.function import _SingleLevelFunction

from tenon import _bridge
from tenon._gradient import Gradient
from tenon._schema import Schema
from tenon._torch_tensors import key_bits

# The dispatch keys of dense tensors, when no mode or transform is active.
_ORDINARY = frozenset(key_bits(device, f"Autograd{device}") for device in ("CPU", "CUDA"))


def _needs_gradient(args: Sequence[Any]) -> bool:
    for arg in args:
        if isinstance(arg, torch.Tensor):
            if arg.requires_grad:
                return torch.is_grad_enabled()
        elif isinstance(arg, list | tuple) and _needs_gradient(arg):
            return True
    return False


def autograd_kernel(
    schema: Schema, overload: Any, compute: Callable[..., Any], gradient_op: Any
) -> Callable[..., Any]:
    """Records a call of `overload` if autograd needs that. `compute` is the kernel beneath."""

    def proceed(keys: Any, args: Sequence[Any]) -> Any:
        if keys.raw_repr() in _ORDINARY:
            return compute(*args)
        with torch._C._AutoDispatchBelowAutograd():
            return overload.redispatch(keys & torch._C._after_autograd_keyset, *args)

    function = _autograd_function(schema, proceed, gradient_op)

    def kernel(keys: Any, *args: Any) -> Any:
        if not _needs_gradient(args) and forward_ad._current_level < 0:
            return proceed(keys, args)
        args = tuple(_bridge.complete(schema, args))
        operands = [operand for _, operand in _bridge.operands(schema, args)]
        with enable_single_level_autograd_function():
            return _bridge.as_returned(schema, function.apply((keys, args), *operands))

    return kernel


def _autograd_function(schema: Schema, proceed: Callable[..., Any], gradient_op: Any) -> Any:
    """A node of autograd's graph. It takes the call, and then each operand for autograd to see."""
    gradient = Gradient(schema)
    positions = {param.name: position for position, param in enumerate(schema.params)}

    def forward(context: Any, call: Any, *_operands: Any) -> tuple[Any, ...]:
        keys, args = call
        if torch._C._are_functorch_transforms_active():
            # The transforms further out have yet to record the call.
            with torch.enable_grad(), forward_ad._set_fwd_grad_enabled(True):
                results = _bridge.as_results(schema, proceed(keys, args))
        else:
            results = _bridge.as_results(schema, proceed(keys, args))

        saved = gradient.saved(args, results)
        tensors = {name: saved.pop(name) for name in list(saved) if torch.is_tensor(saved[name])}
        context.save_for_backward(*tensors.values())
        context.set_materialize_grads(False)
        context.names, context.attributes = list(tensors), saved
        context.positions = [positions[param.name] for param, _ in _bridge.operands(schema, args)]
        context.shapes = [getattr(arg, "shape", None) for arg in args]
        context.types = [None if x is None else (x.shape, x.dtype, x.device) for x in results]
        return results

    def backward(context: Any, *cotangents: Any) -> tuple[Any, ...]:
        def zeros(position: int) -> Any:
            if context.types[position] is None:
                return None
            shape, dtype, device = context.types[position]
            return torch.zeros(shape, dtype=dtype, device=device)

        wanted = [False] * len(positions)
        for position, is_wanted in zip(
            context.positions, context.needs_input_grad[1:], strict=True
        ):
            wanted[position] |= is_wanted
        saved = context.attributes | dict(zip(context.names, context.saved_tensors, strict=True))
        gradients = gradient.apply(gradient_op, saved, context.shapes, wanted, cotangents, zeros)
        # Autograd itself sums a gradient over the dimensions that were broadcast.
        return None, *(gradients[position] for position in context.positions)

    def jvp(*_: Any) -> Any:
        raise NotImplementedError(f"{schema.name} has no forward-mode derivative")

    steps: list[Callable[..., Any]] = [forward, backward, jvp]
    methods = {step.__name__: staticmethod(step) for step in steps}
    return type(schema.name.replace(".", "_"), (_SingleLevelFunction,), methods)
