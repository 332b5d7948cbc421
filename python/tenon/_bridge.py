"""What the bridges to PyTorch and JAX share: the types of an op's results, and mapping it.

Here `args` has an item for each of the op's parameters, with None for one that is not given. An
operand is anything with a `shape` and a `dtype`, and its sizes may be a framework's symbols.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from tenon._program import Program
from tenon._python_operator import definitions
from tenon._runtime import find_op
from tenon._schema import Param, Schema, schema


class ResultType(NamedTuple):
    shape: tuple[Any, ...]  # None for a size that is open.
    dtype: Any
    bound: Any = None  # For a result `[k <= n, ...]`, the size of n.


def bridged_schema(name: Any) -> Schema:
    """The schema of an op that is given by its name, or as a tenon.Op."""
    op = schema(getattr(name, "name", name))
    for param in op.params:
        if what := {"dense": "an array", "region": "a program"}.get(param.kind):
            raise NotImplementedError(
                f"{op.name} cannot be bridged, because its attribute '{param.name}' is {what}"
            )
    return op


def definition(op: Schema) -> tuple[Any, ...]:
    """What a bridge depends on, and so must be made again for if the op is redefined."""
    infer = definitions[op.name].infer_changes if op.name in definitions else 0
    return op.name, op.text, op.flags, infer, op.grad and schema(op.grad).text


def complete(op: Schema, args: Sequence[Any]) -> list[Any]:
    """Adds None for the arguments that were left out at the end."""
    return [*args, *[None] * (len(op.params) - len(args))]


def map_operands(op: Schema, function: Callable[..., Any], *args: Sequence[Any]) -> list[Any]:
    """The first of `args`, with `function(param, operand, ...)` in place of each operand.

    The function also gets what stands in the operand's place in the other `args`.
    """

    def convert(param: Param, arg: Any, *others: Any) -> Any:
        if param.kind != "tensor" or arg is None:
            return arg
        if "list" in param.flags:
            return [function(param, *members) for members in zip(arg, *others, strict=True)]
        return function(param, arg, *others)

    return [convert(*row) for row in zip(op.params, *args, strict=True)]


def operands(op: Schema, *args: Sequence[Any]) -> list[tuple[Any, ...]]:
    """What `map_operands` would call its function with."""
    found: list[tuple[Any, ...]] = []
    map_operands(op, lambda *row: found.append(row), *args)
    return found


def returns_list(op: Schema) -> bool:
    return any("list" in result.flags for result in op.results)


def as_results(op: Schema, returned: Any) -> tuple[Any, ...]:
    """What an op returned, as a tuple however many results it has."""
    if len(op.results) == 1 and not returns_list(op):
        return (returned,)
    return tuple(returned or ())


def as_returned(op: Schema, results: Sequence[Any]) -> Any:
    """Undoes `as_results`."""
    if len(op.results) > 1 or returns_list(op):
        return tuple(results)
    return results[0] if results else None


def result_types(
    op: Schema, args: Sequence[Any], broadcast_shapes: Callable[..., Sequence[Any]]
) -> list[ResultType | None]:
    """Checks a call, and gives the type of each result, or None for one that is absent.

    Shape patterns carry symbols through. Infermeta functions cannot, and leave such a size open.
    """
    values = infer(op, args, lambda size: size if isinstance(size, int) else None)
    sizes, batches = _pattern_sizes(op, args)
    batch = tuple(broadcast_shapes(*batches))

    def describe(position: int, value: Any) -> ResultType | None:
        if value is None:
            return None
        result = op.results[min(position, len(op.results) - 1)]
        if "shaped" not in result.flags:
            return ResultType(value.shape, value.dtype)
        pattern = [*(batch if "batched" in result.flags else ()), *map(sizes.get, result.dims)]
        pairs = zip(value.shape, pattern, strict=True)
        shape = tuple(symbol if size is None else size for size, symbol in pairs)
        bound = op.dims.get(str(result.dims[0])) if result.dims else None
        return ResultType(shape, value.dtype, sizes.get(bound))

    return [describe(*pair) for pair in enumerate(values)]


def has_open_size(result: ResultType) -> bool:
    return any(size is None for size in result.shape)


def infer(op: Schema, args: Sequence[Any], read: Callable[[Any], int | None]) -> tuple[Any, ...]:
    """The op's results as values of a program, whose inputs have the sizes that `read` gives."""
    with Program() as program:

        def declare(param: Param, operand: Any) -> Any:
            name = f"{param.name}_{len(program.inputs)}" if "list" in param.flags else param.name
            return program.input(name, [read(size) for size in operand.shape], operand.dtype)

        return as_results(op, find_op(op.name)(*map_operands(op, declare, args)))


def _pattern_sizes(op: Schema, args: Sequence[Any]) -> tuple[dict[Any, Any], list[Any]]:
    """The size of each named dimension, and the shape that each `...` stands for."""
    sizes: dict[Any, Any] = {}
    batches = []
    for param, operand in operands(op, args):
        leading = len(operand.shape) - len(param.dims)
        sizes |= dict(zip(param.dims, operand.shape[leading:], strict=True))
        if "batched" in param.flags:
            batches.append(operand.shape[:leading])
    return sizes, batches


def fold_mapped_axis(op: Schema, args: Sequence[Any], mapped: Sequence[Any]) -> list[Any] | None:
    """Arguments for one call that does all of a `vmap`, or None if that takes a loop.

    `mapped` is laid out like `args`, and is true for the operands whose first axis is mapped. That
    axis becomes the first of `...`, which is right only if the items of a batch stand alone.
    """
    if "itemwise" not in op.flags:
        return None

    def batch_rank(param: Param, operand: Any, is_mapped: bool) -> int:
        return operand.ndim - len(param.dims) - is_mapped

    rows = operands(op, args, mapped)
    if any(is_mapped and "batched" not in param.flags for param, _, is_mapped in rows):
        return None
    ranks = [batch_rank(*row) for row in rows]
    if min(ranks) < 0:
        return None  # The mapped axis must not pass for one that the operand lacks.

    def align(param: Param, operand: Any, is_mapped: bool) -> Any:
        missing = max(ranks) - batch_rank(param, operand, is_mapped)
        return operand[(slice(None), *[None] * missing)] if is_mapped and missing else operand

    return map_operands(op, align, args, mapped)
