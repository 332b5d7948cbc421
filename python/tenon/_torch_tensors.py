"""When a torch tensor is more than its memory, and what a call then does with it.

python/src/torch.c lets the commonest case through by itself, and asks here about any other.
"""

import ctypes
import enum
import functools
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch.autograd import forward_ad
from torch.overrides import _get_current_function_mode_stack
from torch.utils._device import DeviceContext

NARROW_FLOATS = torch.float16, torch.bfloat16

_DEVICES = "CPU", "CUDA", "MPS", "XPU"
_WORD = ctypes.sizeof(ctypes.c_void_p)
_BODY_BYTES = 256  # Not much more than a TensorImpl, whose keys are near its end.


class Caller(enum.IntEnum):
    """As tn_py_caller."""

    PROGRAM = 0
    PLAIN_OP = 1
    TORCH_KERNEL = 2


def key_bits(*names: str) -> int:
    """The bits that stand for these dispatch keys in a set of them."""
    sets = (torch._C.DispatchKeySet(getattr(torch._C.DispatchKey, name)) for name in names)
    return functools.reduce(operator.or_, (keys.raw_repr() for keys in sets))


_AUTOCAST = key_bits(*(f"Autocast{device}" for device in _DEVICES))
_INFERENCE = key_bits("ADInplaceOrView")
_PLAIN = _AUTOCAST | _INFERENCE | key_bits(*_DEVICES, *(f"Autograd{each}" for each in _DEVICES))
_LAZY = key_bits("Conjugate", "Negative", "ZeroTensor")
_SUBCLASS = key_bits("Python", "PythonTLSSnapshot")
_TRANSFORM = key_bits("FuncTorchDynamicLayerFrontMode")
_WATCHING = key_bits("Python", "PreDispatch")


class Facts(NamedTuple):
    """What python/src/torch.c needs."""

    tensor_type: type
    parameter_type: type
    body_offset: int  # Of the pointer to its TensorImpl, in a tensor's Python object.
    keys_offset: int  # Of the dispatch keys, in that TensorImpl.
    plain_keys: int = _PLAIN
    inference_keys: int = _INFERENCE
    autocast_keys: int = _AUTOCAST
    increment_version: Callable[[Any], None] = torch._C._increment_version
    forward_mode: dict[str, Any] = vars(forward_ad)


def facts() -> Facts:
    """The offsets differ between versions of torch, so we look for an example's own values."""
    with torch._C.DisableTorchFunction(), torch._C._DisableTorchDispatch():
        example = torch.Tensor()
        body = example._cdata
    return Facts(
        torch.Tensor,
        torch.nn.Parameter,
        _offset_of(body, id(example), torch._C.TensorBase.__basicsize__),
        _offset_of(_keys(example), body, _BODY_BYTES),
    )


def _offset_of(word: int, address: int, size: int) -> int:
    for offset in range(0, size, _WORD):
        if ctypes.c_uint64.from_address(address + offset).value == word:
            return offset
    raise RuntimeError(f"Tenon does not know how torch {torch.__version__} lays out a tensor")


def _keys(tensor: Any) -> int:
    return torch._C._dispatch_keys(tensor).raw_repr()


def _thread_keys() -> int:
    return torch._C._dispatch_tls_local_include_set().raw_repr()


@torch._disable_dynamo  # It would compile this too, beneath a function that it has compiled.
def admit(tensor: Any, caller: int, written: bool) -> Any:
    """A tensor whose memory holds the values of this one, or None to go through the operator."""
    keys = _keys(tensor)
    with torch._C.DisableTorchFunction():
        _check_is_dense(tensor)
        if written and keys & _LAZY:
            raise ValueError("must not be a lazily conjugated, negated or zeroed tensor to be set")
        obstacle = _memory_obstacle(tensor, keys, caller)
        if not obstacle and caller != Caller.TORCH_KERNEL:
            obstacle = _recording_obstacle(tensor)
        is_autocast = tensor.dtype in NARROW_FLOATS and torch._C._is_any_autocast_enabled()

    if caller == Caller.PLAIN_OP:
        is_special = keys & _LAZY or _thread_keys() & _TRANSFORM or _is_overridden(tensor)
        if obstacle or is_autocast or is_special:
            return None
    if obstacle:
        raise TypeError(obstacle)
    return tensor.clone() if keys & _LAZY else tensor


@torch._disable_dynamo
def shareable(tensor: Any) -> tuple[Any, tuple[int, int], int]:
    """As `_hooks.shareable`, for the versions of torch that lack DLPack's exchange API."""
    stream = torch.cuda.current_stream(tensor.device).cuda_stream if tensor.is_cuda else 0
    return tensor.detach(), tensor.__dlpack_device__(), stream


@torch._disable_dynamo
def pin(tensor: Any) -> None:
    """Forbids resizing the tensor's storage. torch does that only for `numpy()`."""
    with torch._C.DisableTorchFunction(), torch._C._DisableTorchDispatch():
        if tensor.is_cpu and tensor.numel():
            torch.empty(0, dtype=torch.uint8, device="cpu").set_(tensor.untyped_storage()).numpy()


def _check_is_dense(tensor: Any) -> None:
    if tensor.is_nested or tensor.is_quantized:
        raise TypeError(f"must not be a {'nested' if tensor.is_nested else 'quantized'} tensor")
    if tensor.layout != torch.strided:
        raise TypeError(f"must be dense, but its layout is {tensor.layout}; call to_dense()")


def _memory_obstacle(tensor: Any, keys: int, caller: int) -> str | None:
    """Why the tensor's memory does not hold its values, if it does not."""
    unusual = keys & ~(_PLAIN | _LAZY)
    if not unusual:
        if tensor.numel() and not tensor._is_zerotensor() and not _has_memory(tensor):
            raise ValueError("its storage has been freed, or is too small for its shape")
        return None
    # A subclass that has memory of its own may hand itself to the kernel.
    if caller == Caller.TORCH_KERNEL and unusual == _SUBCLASS and _has_memory(tensor):
        return None
    if unusual & _SUBCLASS:
        kind = f"a {type(tensor).__name__}"
    else:
        kind = "a meta tensor" if tensor.is_meta else "a wrapper, as of torch.func"
    return f"it is {kind}, whose memory Tenon cannot read; only single ops take one"


def _has_memory(tensor: Any) -> bool:
    try:
        storage = tensor.untyped_storage()
        last = tensor.storage_offset() + sum(
            (size - 1) * stride for size, stride in zip(tensor.shape, tensor.stride(), strict=True)
        )
        return storage.data_ptr() != 0 and last < storage.nbytes() // tensor.itemsize
    except RuntimeError:
        return False


def _recording_obstacle(tensor: Any) -> str | None:
    """What torch would miss if it did not see the call, if anything."""
    if _thread_keys() & _WATCHING or torch._C._is_tracing():
        return "torch is tracing, or a dispatch mode is active, and it sees only single ops"
    if forward_ad._current_level >= 0 and forward_ad.unpack_dual(tensor).tangent is not None:
        raise TypeError("it has a tangent, and Tenon has no forward mode; pass tensor.detach()")
    if tensor.requires_grad and torch.is_grad_enabled():
        return "it requires grad, which autograd records only for single ops; pass tensor.detach()"
    return None


def _is_overridden(tensor: Any) -> bool:
    """Whether a `__torch_function__` wants the call. That of a default device is for factories."""
    with torch._C.DisableTorchFunctionSubclass():
        has_mode = torch._C._is_torch_function_mode_enabled()
    modes = _get_current_function_mode_stack() if has_mode else []
    if not all(isinstance(mode, DeviceContext) for mode in modes):
        return True
    is_disabled = type(tensor).__torch_function__ is torch._C._disabled_torch_function_impl
    return type(tensor) is not torch.Tensor and not is_disabled
