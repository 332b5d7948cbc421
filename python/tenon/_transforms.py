"""vmap, the loops and cond. Each traces its functions into regions, and adds one op of `flow`.

Where no program is open, a transform runs under `jit`. That knows the functions of this module by
their module's name, and leaves it to their `Scope` to say what they read.
"""

import functools
import inspect
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ParamSpec, TypeVar

import numpy as np

from tenon._array import open_program
from tenon._jit import Jitted
from tenon._program import Value
from tenon._region import Region, Scope
from tenon._runtime import ops
from tenon._tree import Tree
from tenon._weak import Type, as_value, is_number, join, mark_weak, type_of

P = ParamSpec("P")
R = TypeVar("R")


def _in_a_program(transform: Callable[P, R]) -> Callable[P, R]:
    @functools.wraps(transform)
    def run(*args: P.args, **keywords: P.kwargs) -> R:
        call = functools.partial(transform, *args, **keywords)
        return call() if open_program() is not None else Jitted(call, {})()

    return run


def _result(value: Value, is_weak: bool) -> Value:
    """Outside every region it would be an array without `jit`, so there it keeps its dtype."""
    return mark_weak(value, is_weak and isinstance(value._program, Region))


def _arrays(tree: Tree) -> list[Any]:
    return [leaf.array() for leaf in tree.leaves()]


def _integer(number: Any, subject: str) -> int:
    if isinstance(number, bool) or not hasattr(number, "__index__"):
        raise TypeError(f"{subject} must be an int, but is {type(number).__name__}")
    return operator.index(number)


def _axis(leaf: Tree, axis: Any, rank: int, name: str) -> int:
    """An axis of `leaf`, counted from the front."""
    axis = _integer(axis, f"{leaf.subject}: {name} of {leaf.path}")
    if not -rank <= axis < rank:
        leaf.refuse(f"has {rank} dimensions, and so no axis {axis}", ValueError)
    return axis % rank


def _item_type(array: Any, axis: int) -> Type:
    whole = type_of(array)
    return whole._replace(shape=whole.shape[:axis] + whole.shape[axis + 1 :])


def _check_sizes(subject: str, sizes: Iterable[tuple[str, int | None]]) -> None:
    known = [(name, size) for name, size in sizes if size is not None]
    for name, size in known:
        if size != known[0][1]:
            raise ValueError(
                f"{subject}: the number of items is {known[0][1]} for {known[0][0]}, "
                f"but {size} for {name}"
            )


# vmap


class _Mapped(functools.partial):
    """`_map` for one function and its axes."""

    @property
    def __signature__(self) -> inspect.Signature:
        return inspect.signature(self.args[0], follow_wrapped=False)


def vmap(f: Callable[..., Any], in_axes: Any = 0, out_axes: Any = 0) -> Callable[..., Any]:
    """A function that calls `f` for each item along its arguments' axes, and stacks the results.

    `in_axes` is an axis, or None for what all items share, or a tuple with one for each positional
    argument, which may be nested as that is. Keyword arguments have axis 0. `out_axes` is the same
    for the results.
    """
    if not callable(f):
        raise TypeError(f"vmap: 'f' must be a function, but is {type(f).__name__}")
    mapped = Jitted(_Mapped(_map, f, in_axes, out_axes), {})
    return functools.update_wrapper(mapped, f, updated=())


def _map(f: Callable[..., Any], in_axes: Any, out_axes: Any, /, *args: Any, **keywords: Any) -> Any:
    with Scope("vmap") as scope:
        positional, named = scope.tree(args, "args"), scope.tree(keywords, "keywords")
        in_axes = tuple(scope.read(in_axes)) if type(in_axes) is list else in_axes
        given = [*positional.spread(scope.tree(in_axes, "in_axes"))]
        given += [(leaf, 0) for leaf in named.leaves()]
        axes = {
            leaf: _axis(leaf, scope.read(axis), len(type_of(leaf.array()).shape), "the axis")
            for leaf, axis in given
            if axis is not None
        }
        if not axes:
            raise ValueError("vmap: at least one argument must have an axis")
        _check_sizes("vmap", ((x.path, type_of(x.item).shape[axis]) for x, axis in axes.items()))
        operands = [as_value(leaf.item) for leaf in axes]

        with scope.region("function") as body:
            items = {x: body.parameter(_item_type(x.item, axis)) for x, axis in axes.items()}
            body.varying.update(item._id for item in items.values())
            filled = (items.get(leaf, leaf.item) for leaf, _ in given)
            returned = scope.call(f, *positional.fill(filled), **named.fill(filled))
            result = scope.tree(returned, "result")
            wanted = {
                leaf: scope.read(axis)
                for leaf, axis in result.spread(scope.tree(out_axes, "out_axes"))
            }
            outputs = {x: as_value(x.array()) for x in wanted if _is_stacked(x, wanted[x], body)}
            body.output(*outputs.values())

        shared = [-1] * len(scope.captured)
        results = ops.flow.map([*operands, *scope.captured], body, [*axes.values(), *shared])
        stacked = dict(zip(outputs, results, strict=True))
        return result.fill(
            _placed(stacked[leaf], leaf, axis) if leaf in stacked else as_value(leaf.array())
            for leaf, axis in wanted.items()
        )


def _is_stacked(leaf: Tree, axis: Any, body: Region) -> bool:
    """Whether a result has to come out of the map. One that is the same for all items need not,
    unless the body computes it."""
    if axis is not None:
        return True
    is_inner = isinstance(leaf.item, Value) and leaf.item._program is body
    if is_inner and as_value(leaf.item)._id in body.varying:
        leaf.refuse("depends on the item, so its out_axes cannot be None", ValueError)
    return is_inner


def _placed(stacked: Value, leaf: Tree, axis: Any) -> Value:
    """Moves the axis of items from the front to `axis`, or for None removes it."""
    if axis is None:
        if stacked._shape[0] == 0:
            leaf.refuse("has no out_axes, and there is no item to compute it for", ValueError)
        return stacked[0, ...]
    order = list(range(1, stacked.ndim))
    order.insert(_axis(leaf, axis, stacked.ndim, "the out_axes"), 0)
    return ops.base.transpose(stacked, order) if order[0] else stacked


# Loops


class _Carry:
    """What a loop passes from one step to the next. A weak leaf takes the step's dtype."""

    def __init__(self, scope: Scope, init: Any) -> None:
        self._scope = scope
        self._tree = scope.tree(init, "carry")
        self._types = [type_of(array) for array in _arrays(self._tree)]
        # A number waits for its dtype. An array is taken now, before the body can change it.
        self._first = [x if is_number(x) else as_value(x) for x in _arrays(self._tree)]

    def __len__(self) -> int:
        return len(self._types)

    def parameters(self, region: Region) -> Any:
        return self._tree.fill([region.parameter(kind, is_lent=False) for kind in self._types])

    def trace(self, step: Callable[[Region, Any], tuple[Any, list[Value]]]) -> Region:
        """The body. `step` takes it and the carry, and gives the new carry and any more outputs."""
        while True:
            with self._scope.region("body") as body:
                carry, others = step(body, self.parameters(body))
                arrays, types = self._joined(self._scope.tree(carry, "carry"))
                traced, self._types = self._types, types
                if [kind[:2] for kind in traced] == [kind[:2] for kind in types]:
                    body.output(*map(as_value, arrays, types), *others)
                    return body

    def _joined(self, carry: Tree) -> tuple[list[Any], list[Type]]:
        complaint = "is {} before a step, but {} after it"
        arrays, types = [], []
        for (leaf, new), old in zip(self._tree.paired(carry, complaint), self._types, strict=True):
            arrays.append(new.array())
            kind = type_of(arrays[-1])
            types.append(join(old, kind) or leaf.refuse(complaint.format(old, kind)))
        return arrays, types

    def first(self) -> list[Value]:
        return list(map(as_value, self._first, self._types))

    def last(self, results: Sequence[Value]) -> Any:
        return self._tree.fill(map(_result, results, (kind.is_weak for kind in self._types)))


@_in_a_program
def scan(
    f: Callable[[Any, Any], tuple[Any, Any]],
    init: Any,
    xs: Any = None,
    length: int | None = None,
    reverse: bool = False,
) -> tuple[Any, Any]:
    """Runs `carry, y = f(carry, x)` for each `x` along the first axis of `xs`, from `init`.

    It gives the last carry and the stacked `y`s. Without `xs`, it takes `length` steps. With
    `reverse` it starts at the end, and each `y` still has the place of its `x`.
    """
    with Scope("scan") as scope:
        carry, scanned = _Carry(scope, init), scope.tree(xs, "xs")
        sizes = []
        for leaf in scanned.leaves():
            shape = type_of(leaf.array()).shape
            sizes.append((leaf.path, shape[_axis(leaf, 0, len(shape), "the axis")]))
        if length is not None:
            length = _integer(scope.read(length), "scan: 'length'")
            if length < 0:
                raise ValueError(f"scan: 'length' must not be negative, but is {length}")
        elif not sizes:
            raise ValueError("scan: 'xs' has no array, so 'length' must be given")
        _check_sizes("scan", [*sizes, ("length", length)])
        operands = list(map(as_value, _arrays(scanned)))
        ys: list[Tree] = []

        def step(body: Region, old: Any) -> tuple[Any, list[Value]]:
            x = scanned.fill([body.parameter(_item_type(each, 0)) for each in operands])
            pair = scope.tree(scope.call(f, old, x), "the result of 'f'")
            if not isinstance(pair.item, tuple | list) or len(pair.item) != 2:
                pair.refuse(f"must be a pair of the carry and y, but is {pair}")
            ys.append(scope.tree(pair.item[1], "y"))
            return pair.item[0], list(map(as_value, _arrays(ys[-1])))

        body = carry.trace(step)
        results = ops.flow.scan(
            [*carry.first(), *operands, *scope.captured],
            body,
            len(carry),
            len(operands),
            length,
            bool(scope.read(reverse)),
        )
        return carry.last(results[: len(carry)]), ys[-1].fill(results[len(carry) :])


@_in_a_program
def while_loop(cond: Callable[[Any], Any], body: Callable[[Any], Any], init: Any) -> Any:
    """Runs `carry = body(carry)` while `cond(carry)` is true, from `init`, and gives the carry."""
    with Scope("while_loop") as scope:
        carry = _Carry(scope, init)
        step = carry.trace(lambda _, old: (scope.call(body, old), []))
        with scope.region("condition") as condition:
            returned = scope.call(cond, carry.parameters(condition))
            answer = scope.tree(returned, "the result of 'cond'")
            if (kind := type_of(answer.array()))[:2] != ((), np.dtype(bool)):
                answer.refuse(f"must be one bool, but is {kind}")
            condition.output(as_value(answer.array()))
        operands = [*carry.first(), *scope.captured]
        return carry.last(ops.flow.while_(operands, condition, step, len(carry)))


@_in_a_program
def fori_loop(lower: Any, upper: Any, body: Callable[[Any, Any], Any], init: Any) -> Any:
    """Runs `carry = body(i, carry)` for each `i` in `range(lower, upper)`, and gives the carry."""
    with Scope("fori_loop") as scope:
        bounds = [scope.tree(lower, "'lower'"), scope.tree(upper, "'upper'")]
        types = [type_of(bound.array()) for bound in bounds]
        for bound, kind in zip(bounds, types, strict=True):
            if kind.shape or kind.kind != 1:
                bound.refuse(f"must be one integer, but is {kind}")
        counter = join(*types) or bounds[0].refuse(f"is {types[0]}, but 'upper' is {types[1]}")
        start = as_value(bounds[0].array(), counter)
        is_known = all(isinstance(x, int | np.integer) for x in (lower, upper))
        stop = None if is_known else as_value(bounds[1].array(), counter)
        carry = _Carry(scope, init)

        # The counter is the last carry.
        def step(region: Region, old: Any) -> tuple[Any, list[Value]]:
            i = region.parameter(counter)
            following = i + 1
            return scope.call(body, i, old), [following]

        region = carry.trace(step)
        if stop is None:
            if int(upper) - 1 > np.iinfo(counter.dtype).max:
                bounds[1].refuse(f"is {upper}, which {counter.dtype} cannot count to", ValueError)
            count = max(int(upper) - int(lower), 0)
            operands = [*carry.first(), start, *scope.captured]
            return carry.last(ops.flow.scan(operands, region, len(carry) + 1, 0, count)[:-1])
        with scope.region("condition") as condition:
            carry.parameters(condition)
            condition.output(condition.parameter(counter) < stop)
        operands = [*carry.first(), start, *scope.captured]
        return carry.last(ops.flow.while_(operands, condition, region, len(carry) + 1)[:-1])


# cond


@_in_a_program
def cond(
    pred: Any, on_true: Callable[..., Any], on_false: Callable[..., Any], *operands: Any
) -> Any:
    """`on_true(*operands)` if `pred` is true or not zero, and otherwise `on_false(*operands)`.

    Both are traced, and must give the same types. Only the one that is chosen runs.
    """
    with Scope("cond") as scope:
        chooser, given = scope.tree(pred, "'pred'"), scope.tree(operands, "operands")
        predicate = as_value(chooser.array())
        if predicate.ndim:
            chooser.refuse(f"must be one bool or number, but is {type_of(predicate)}")
        if predicate.dtype != bool:
            predicate = predicate != 0
        values = list(map(as_value, _arrays(given)))

        regions, results = [], []
        for role, branch in ("true branch", on_true), ("false branch", on_false):
            with scope.region(role) as region:
                args = given.fill([region.parameter(type_of(x)) for x in _arrays(given)])
                results.append(scope.tree(scope.call(branch, *args), "result"))
                for leaf in results[-1].leaves():  # The other branch may change an array.
                    leaf.item = leaf.item if is_number(leaf.item) else as_value(leaf.array())
            regions.append(region)

        complaint = "is {} in the true branch, but {} in the false one"
        pairs = list(results[0].paired(results[1], complaint))
        types = []
        for pair in pairs:
            kinds = [type_of(leaf.item) for leaf in pair]
            types.append(join(*kinds) or pair[0].refuse(complaint.format(*kinds)))
        for side, region in enumerate(regions):
            with region:
                region.output(*map(as_value, (pair[side].item for pair in pairs), types))
        chosen = ops.flow.cond(predicate, [*values, *scope.captured], *regions)
        return results[0].fill(map(_result, chosen, (kind.is_weak for kind in types)))
