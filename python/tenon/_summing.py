"""Summing a gradient over the axes along which its operand was broadcast, in bounded memory.

A gradient op gives a gradient for each item. Where that would be much, it runs on one slice of the
batch after another, and each slice's results are summed at once. An op `<gradient op>_summed` does
part of that sum itself, and is used where it fits.

`args` has an item for each of the gradient op's parameters. `shapes` and `wanted` have one for each
of its results: the shape of that result's operand, and whether anything needs its gradient.
"""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any, NamedTuple, Protocol

from tenon import _bridge, _core
from tenon._schema import Param, Schema, schema

Shape = tuple[Any, ...]

# A slice's results stay in the cache. But each call may factor a shared matrix again, so a slice
# has several items however large they are.
_SLICE_ELEMENTS = 2**18
_SLICE_ITEMS = 8


class Framework(Protocol):
    """What PyTorch and JAX spell differently. `xp` is the module with the rest."""

    xp: Any

    def call(self, op: Schema, args: Sequence[Any]) -> Any: ...

    def cast(self, array: Any, dtype: Any) -> Any: ...

    def take(self, array: Any, axis: int, start: Any, size: int) -> Any:
        """Positions `start` to `start + size` along an axis."""

    def extend(self, piece: Any, axis: int, size: int) -> Any:
        """An array that starts with `piece`, and has `size` positions along an axis."""

    def put(self, array: Any, piece: Any, axis: int, start: Any) -> Any:
        """Gives the array with `piece` at `start`. It may change the array."""

    def loop(self, starts: range, body: Callable[[Any, Any], Any], state: Any) -> Any:
        """Sets `state = body(start, state)` for each start."""


class _Goal(NamedTuple):
    """What is to become of one result."""

    result: Param
    shape: Shape  # Its operand's, with as many leading axes as the batch if it has `...`.
    is_wanted: bool

    def keeps(self, axis: int) -> bool:
        return "batched" in self.result.flags and self.shape[axis] != 1

    @property
    def item_size(self) -> int:
        return prod(_split(self.result, self.shape)[1])


def _split(param: Param, shape: Shape) -> tuple[Shape, Shape]:
    """The sizes that `...` stands for, and the others."""
    leading = len(shape) - len(param.dims)
    return tuple(shape[:leading]), tuple(shape[leading:])


def _align(param: Param, shape: Shape, rank: int) -> Shape:
    missing = rank + len(param.dims) - len(shape) if "batched" in param.flags else 0
    return (*[1] * missing, *shape)


def _sum_to(array: Any, shape: Shape) -> Any:
    axes = tuple(axis for axis, size in enumerate(shape) if size != array.shape[axis])
    return array.sum(axes, keepdims=True) if axes else array


def applies(op: Schema) -> bool:
    """Whether an op's operands can be broadcast, and its gradient taken slice by slice."""
    batched = {f"grad_{param.name}" for param in op.params if "batched" in param.flags}
    if op.grad is None or "itemwise" not in op.flags or len(batched) < 2:
        return False
    gradient = schema(op.grad)
    return "pattern" in gradient.flags and all(
        ("batched" in result.flags) == (result.name in batched) for result in gradient.results
    )


class Summing:
    """The gradient op of an op that `applies`, with each result summed to its operand's shape."""

    def __init__(self, gradient: Schema, framework: Framework) -> None:
        self._schema = gradient
        self._framework = framework
        name = f"{gradient.name}_summed"
        self._variant = variant = schema(name) if name in _core.op_names() else None
        # The operands and results to which the variant gives the axis that it sums over.
        self._per_point: set[str] = set()
        if variant:
            plain, summed = ((*op.params, *op.results) for op in (gradient, variant))
            if [each.name for each in plain] != [each.name for each in summed]:
                raise TypeError(f"{name} must have the parameters and results of {gradient.name}")
            pairs = zip(plain, summed, strict=True)
            self._per_point = {a.name for a, b in pairs if len(b.dims) > len(a.dims)}

    def is_needed(self, args: Sequence[Any], shapes: Sequence[Shape]) -> bool:
        """Whether the gradient op itself may hold too much. Symbolic sizes may be anything."""
        batches = [_split(param, x.shape)[0] for param, x in _bridge.operands(self._schema, args)]
        parts = list(map(_split, self._schema.results, shapes))
        if not all(type(size) is int for sizes in (*batches, *shapes) for size in sizes):
            return True
        items = max(map(prod, batches))
        held = sum(items * prod(item) for batch, item in parts if prod(batch) < items)
        return held > _SLICE_ELEMENTS

    def run(
        self, args: Sequence[Any], shapes: Sequence[Shape], wanted: Sequence[bool]
    ) -> list[Any]:
        """Each gradient that is wanted, and None for the others."""
        rank = len(self._batch(args))
        aligned = _bridge.map_operands(
            self._schema, lambda param, x: x.reshape(_align(param, x.shape, rank)), args
        )
        rows = zip(self._schema.results, shapes, wanted, strict=True)
        goals = [_Goal(result, _align(result, shape, rank), wants) for result, shape, wants in rows]
        totals = zip(self._sum(aligned, goals), shapes, strict=True)
        return [None if total is None else total.reshape(shape) for total, shape in totals]

    def fold_mapped_axis(
        self,
        args: Sequence[Any],
        mapped: Sequence[Any],
        shapes: Sequence[Shape],
        wanted: Sequence[bool],
        count: int,
    ) -> tuple[list[Any], list[Shape]] | None:
        """The `args` and `shapes` of one call that does all of a `vmap` over `count` items."""
        folded = _bridge.fold_mapped_axis(self._schema, args, mapped)
        if folded is None:
            return None
        rank = len(self._batch(folded)) - 1
        rows = zip(self._schema.results, shapes, wanted, strict=True)
        return folded, [
            (count if is_wanted else 1, *_align(result, shape, rank))
            for result, shape, is_wanted in rows
        ]

    def _batch(self, args: Sequence[Any]) -> Shape:
        rows = _bridge.operands(self._schema, args)
        batches = [_split(param, x.shape)[0] for param, x in rows]
        return tuple(self._framework.xp.broadcast_shapes(*batches))

    def _sum(self, args: Sequence[Any], goals: Sequence[_Goal]) -> list[Any]:
        batch = self._batch(args)
        if not all(type(size) is int for size in (*batch, *(goal.item_size for goal in goals))):
            return self._sum_at_once(args, goals, None)
        axes = [axis for axis, size in enumerate(batch) if size > 1]
        shared = max(self._shared_axes(args, goals, axes), key=batch.__getitem__, default=None)

        made = held = 0
        for goal in goals:
            is_summed = goal.result.name not in self._per_point
            spanned = [axis for axis in axes if not (is_summed and axis == shared)]
            if "batched" in goal.result.flags:
                size = goal.item_size * prod(batch[axis] for axis in spanned)
                made += size
                held += 0 if all(map(goal.keeps, spanned)) else size
        limit = max(_SLICE_ELEMENTS, *(_SLICE_ITEMS * goal.item_size for goal in goals))
        if held <= limit or 0 in batch:
            return self._sum_at_once(args, goals, shared)
        axis = max(axes, key=lambda axis: (axis != shared, batch[axis]))
        return self._sum_slices(args, goals, axis, batch[axis], batch[axis] * limit // made or 1)

    def _shared_axes(self, args: Sequence[Any], goals: Sequence[_Goal], axes: list[int]) -> Any:
        """Those of `axes` that the variant could sum over."""
        if self._variant is None:
            return []
        shapes = [(param, x.shape) for param, x in _bridge.operands(self._schema, args)]
        shapes += [(goal.result, goal.shape) for goal in goals if goal.is_wanted]
        common = [
            shape
            for param, shape in shapes
            if "batched" in param.flags and param.name not in self._per_point
        ]
        return [axis for axis in axes if all(shape[axis] == 1 for shape in common)]

    def _sum_at_once(
        self, args: Sequence[Any], goals: Sequence[_Goal], shared: int | None
    ) -> list[Any]:
        if shared is None:
            results = _bridge.as_results(self._schema, self._framework.call(self._schema, args))
        else:
            results = self._call_variant(args, shared)
        return [
            _sum_to(result, goal.shape) if goal.is_wanted and result is not None else None
            for result, goal in zip(results, goals, strict=True)
        ]

    def _call_variant(self, args: Sequence[Any], shared: int) -> tuple[Any, ...]:
        """The variant's points are the batch's axis `shared`, which it wants last."""
        assert self._variant
        xp, batch = self._framework.xp, self._batch(args)
        last = len(batch) - 1

        def arrange(param: Param, operand: Any) -> Any:
            if "batched" not in param.flags:
                return operand
            if param.name not in self._per_point:
                return operand.squeeze(shared)
            shape = (*operand.shape[:shared], batch[shared], *operand.shape[shared + 1 :])
            return xp.moveaxis(xp.broadcast_to(operand, shape), shared, last)

        def restore(param: Param, result: Any) -> Any:
            if result is None or "batched" not in param.flags:
                return result
            if param.name in self._per_point:
                return xp.moveaxis(result, last, shared)
            return result.reshape((*result.shape[:shared], 1, *result.shape[shared:]))

        arranged = _bridge.map_operands(self._schema, arrange, args)
        results = _bridge.as_results(self._schema, self._framework.call(self._variant, arranged))
        return tuple(map(restore, self._schema.results, results))

    def _sum_slices(
        self, args: Sequence[Any], goals: Sequence[_Goal], axis: int, length: int, step: int
    ) -> list[Any]:
        framework, xp = self._framework, self._framework.xp

        def sum_slice(start: Any, size: int) -> list[Any]:
            def cut(param: Param, operand: Any) -> Any:
                varies = "batched" in param.flags and operand.shape[axis] != 1
                return framework.take(operand, axis, start, size) if varies else operand

            def narrow(goal: _Goal) -> _Goal:
                shape = (*goal.shape[:axis], size, *goal.shape[axis + 1 :])
                return goal._replace(shape=shape) if goal.keeps(axis) else goal

            return self._sum(
                _bridge.map_operands(self._schema, cut, args), list(map(narrow, goals))
            )

        def begin(goal: _Goal, piece: Any) -> Any:
            if piece is None:
                return None
            if goal.keeps(axis):
                return framework.extend(piece, axis, length)
            return framework.cast(piece, xp.promote_types(piece.dtype, xp.float32))

        def add_slice(start: Any, totals: list[Any]) -> list[Any]:
            def add(goal: _Goal, total: Any, piece: Any) -> Any:
                if piece is None:
                    return None
                return (
                    framework.put(total, piece, axis, start) if goal.keeps(axis) else total + piece
                )

            return list(map(add, goals, totals, sum_slice(start, step)))

        # The odd slice comes first, so that all in the loop are alike.
        odd = length % step or step
        first = sum_slice(0, odd)
        totals = list(map(begin, goals, first))
        dtypes = [getattr(piece, "dtype", None) for piece in first]
        del first
        totals = framework.loop(range(odd, length, step), add_slice, totals)
        pairs = zip(totals, dtypes, strict=True)
        return [None if total is None else framework.cast(total, dtype) for total, dtype in pairs]
