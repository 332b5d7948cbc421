"""What is registered: ops' parsed schemas, their kernels, and the plugins.

The fields follow <tenon/schema.h>, with names in place of indices.
"""

from typing import Any, NamedTuple

from tenon import _core
from tenon._runtime import find_op

_KINDS = {
    1: "bool",
    2: "int",
    3: "float",
    5: "str",
    6: "dtype",
    7: "device",
    8: "bools",
    9: "ints",
    10: "floats",
    11: "strs",
    12: "tensor",
    17: "scalar",
    18: "dense",
    19: "region",
}
_PARAM_FLAGS = ("optional", "inplace", "list", "shaped", "batched", "real", "mutable", "later")
_OP_FLAGS = {
    0: "effects",
    1: "checks",
    2: "constant",
    3: "stacks",
    4: "whole",
    6: "retains",
    16: "pattern",
    17: "itemwise",
    18: "view",
    19: "infers",
    20: "regions",
}


class Param(NamedTuple):
    """A parameter or a result."""

    name: str
    kind: str  # "tensor" for an operand or a result; any other is an attribute.
    flags: frozenset[str]
    type_text: str  # As in the schema, such as "T[..., n, n]".
    required: bool
    default: Any
    dtype: Any  # A fixed dtype, or None.
    variable: str | None  # Its dtype variable, such as "T".
    tied: str | None  # If it is in place, the name of its result or its parameter.
    dims: tuple[int | str, ...]  # Its pattern without the `...`: sizes, and names of dimensions.


class Schema(NamedTuple):
    """An op's definition."""

    name: str
    text: str
    doc: str
    plugin: str
    grad: str | None  # The name of its gradient op.
    flags: frozenset[str]
    params: tuple[Param, ...]
    results: tuple[Param, ...]
    variables: dict[str, tuple[Any, ...]]  # The dtypes that each may be; none means any.
    dims: dict[str, str | None]  # Each named dimension, with the n of its `k <= n`.


class Kernel(NamedTuple):
    name: str
    plugin: str
    device: str
    dtype: Any  # None if it takes any.
    priority: int


class Plugin(NamedTuple):
    name: str
    version: str
    path: str


def schema(name: str) -> Schema:
    """The parsed schema of the op called `name`."""
    name, text, doc, plugin, grad, flags, params, results, variables, dims = _core.schema(
        find_op(name).name
    )

    def name_at(items: list[Any], index: int) -> Any:
        return items[index][0] if index >= 0 else None

    def read(fields: Any, partners: list[Any]) -> Param:
        name, kind, flags, type_text, required, default, dtype, variable, tied, sizes = fields
        return Param(
            name,
            _KINDS[kind],
            frozenset(flag for bit, flag in enumerate(_PARAM_FLAGS) if flags >> bit & 1),
            type_text,
            required,
            default,
            dtype,
            name_at(variables, variable),
            name_at(partners, tied),
            tuple(size if size >= 0 else name_at(dims, ~size) for size in sizes),
        )

    return Schema(
        name,
        text,
        doc,
        plugin,
        grad,
        frozenset(flag for bit, flag in _OP_FLAGS.items() if flags >> bit & 1),
        tuple(read(param, results) for param in params),
        tuple(read(result, params) for result in results),
        dict(variables),
        {dim: name_at(dims, bound) for dim, bound in dims},
    )


def kernels(name: str) -> list[Kernel]:
    """The kernels of the op called `name`, most preferred first."""
    return [Kernel(*fields) for fields in _core.kernels(find_op(name).name)]


def plugins() -> list[Plugin]:
    """The plugins that are loaded."""
    return [Plugin(*fields) for fields in _core.plugins()]
