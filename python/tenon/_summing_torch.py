"""Summed gradients in PyTorch.

The loop over slices is an operator of its own. So `torch.compile` neither unrolls it nor needs its
sizes, and `vmap` shows it the mapped axis.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from tenon import _bridge
from tenon._schema import Schema
from tenon._summing import Shape, Summing
from tenon._torch_autograd import autograd_kernel

Function = Callable[..., Any]


class SummedGradient:
    """A gradient op as `Gradient.apply` calls it. `bridge` gives an op by its name.

    The operator takes `wanted`, each of `shapes`, and then the gradient op's own arguments. A
    result that is not wanted is empty.
    """

    xp = torch

    def __init__(self, gradient: Schema, bridge: Function) -> None:
        self._schema = gradient
        self._bridge = bridge
        self._plain = bridge(gradient.name)
        self._summing = Summing(gradient, self)
        tensors = [each for each in (*gradient.params, *gradient.results) if each.kind == "tensor"]
        self._folds = all("batched" in each.flags for each in tensors)
        self._operator = None if gradient.grad else self._define()

    def __call__(self, args: Sequence[Any], shapes: Sequence[Shape], wanted: Sequence[bool]) -> Any:
        is_transformed = torch._C._are_functorch_transforms_active()
        if not is_transformed and not self._summing.is_needed(args, shapes):
            return _bridge.as_results(self._schema, self._plain(*args))
        # Autograd must see each step to take a second derivative, and vmap if it cannot fold.
        if self._operator is None or (is_transformed and not self._folds):
            return self._summing.run(args, shapes, wanted)
        return _bridge.as_results(self._schema, self._operator(wanted, *shapes, *args))

    def _define(self) -> Any:
        gradient, plain = self._schema, self._plain
        name = plain.name().replace("::", "_").replace(".", "_")
        shapes = [f"_shape_{result.name}" for result in gradient.results]
        declared = ", ".join(["bool[] _wanted", *(f"SymInt[] {shape}" for shape in shapes)])
        self._library = library = torch.library.Library("tenonsums", "FRAGMENT")
        library.define(f"{name}({declared}, {str(plain._schema).partition('(')[2]}")
        operator = getattr(torch.ops.tenonsums, name).default

        lists = [gradient.params[0]._replace(name=x, kind="ints") for x in ("_wanted", *shapes)]
        whole = gradient._replace(params=(*lists, *gradient.params))
        record = autograd_kernel(whole, operator, self._compute, None)
        library.impl(name, self._compute, "CompositeExplicitAutograd")
        library.impl(name, record, "Autograd", with_keyset=True)
        torch.library.register_fake(operator, self._infer, lib=library)
        torch.library.register_vmap(operator, self._map, lib=library)
        return operator

    def _split(self, given: Sequence[Any]) -> tuple[list[Any], Sequence[Shape], Sequence[bool]]:
        """The `args`, `shapes` and `wanted` among the operator's arguments."""
        end = 1 + len(self._schema.results)
        return _bridge.complete(self._schema, given[end:]), given[1:end], given[0]

    def _pack(self, args: Sequence[Any], totals: Sequence[Any], wanted: Sequence[bool]) -> Any:
        """What the operator returns."""
        model = _bridge.operands(self._schema, args)[0][1]
        pairs = zip(totals, wanted, strict=True)
        results = [total if is_wanted else model.new_empty(0) for total, is_wanted in pairs]
        return _bridge.as_returned(self._schema, results)

    def _compute(self, *given: Any) -> Any:
        args, shapes, wanted = self._split(given)
        totals = self._summing.run(args, shapes, wanted)
        return self._pack(args, [None if x is None else x.contiguous() for x in totals], wanted)

    def _infer(self, *given: Any) -> Any:
        args, shapes, wanted = self._split(given)
        pairs = zip(_bridge.as_results(self._schema, self._plain(*args)), shapes, strict=True)
        return self._pack(args, [None if x is None else x.new_empty(s) for x, s in pairs], wanted)

    def _map(self, info: Any, in_dims: Sequence[Any], *given: Any) -> tuple[Any, Any]:
        assert self._operator
        gradient, count = self._schema, info.batch_size
        (args, shapes, wanted), axes = self._split(given), self._split(in_dims)[0]
        mapped = _bridge.map_operands(gradient, lambda _, __, axis: axis is not None, args, axes)
        args = _bridge.map_operands(
            gradient, lambda _, x, axis: x if axis is None else x.movedim(axis, 0), args, axes
        )
        folded = self._summing.fold_mapped_axis(args, mapped, shapes, wanted, count)
        assert folded
        totals = _bridge.as_results(gradient, self._operator(wanted, *folded[1], *folded[0]))
        results = [
            total.reshape(count, *shape) if is_wanted and total is not None else None
            for total, shape, is_wanted in zip(totals, shapes, wanted, strict=True)
        ]
        out_dims = [None if result is None else 0 for result in results]
        return self._pack(args, results, wanted), _bridge.as_returned(gradient, out_dims)

    def call(self, op: Schema, args: Sequence[Any]) -> Any:
        return (self._plain if op is self._schema else self._bridge(op.name))(*args)

    def cast(self, array: Any, dtype: Any) -> Any:
        return array.to(dtype)

    def take(self, array: Any, axis: int, start: int, size: int) -> Any:
        return array.narrow(axis, start, size)

    def extend(self, piece: Any, axis: int, size: int) -> Any:
        whole = piece.new_empty((*piece.shape[:axis], size, *piece.shape[axis + 1 :]))
        return self.put(whole, piece, axis, 0)

    def put(self, array: Any, piece: Any, axis: int, start: int) -> Any:
        array.narrow(axis, start, piece.shape[axis]).copy_(piece)
        return array

    def loop(self, starts: range, body: Function, state: Any) -> Any:
        for start in starts:
            state = body(start, state)
        return state
