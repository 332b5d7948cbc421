"""Operators' names, which are all that torch stores of them in an export or in its caches."""

import contextlib
import functools
import hashlib
import re
import types
from collections.abc import Callable, Sequence
from typing import Any

import torch

from tenon import _core
from tenon._bridge import ResultType
from tenon._runtime import ops, python_name
from tenon._schema import Schema, plugins, schema

_PREFIX = "tenon_"
_TAG = " tenon-"

_compiled: set[str] = set()


def path(name: str) -> tuple[str, str]:
    """The op's namespace in `torch.ops`, and its name there."""
    dialect, _, rest = name.partition(".")
    return _PREFIX + dialect, python_name(rest)


def register_on_look_up(register: Callable[[_core.Op], Any]) -> None:
    """Has `torch.ops.tenon_<dialect>.<op>` register the op, as `torch.export.load` needs.

    `torch.ops` and its namespaces are modules, so a `__getattr__` among their attributes is asked
    before that of their class.
    """

    def find_op(namespace: Any, name: str) -> Any:
        with contextlib.suppress(AttributeError):
            dialect = getattr(ops, python_name(namespace.name.removeprefix(_PREFIX)))
            if not name.startswith("__"):
                register(getattr(dialect, name))
        # Registering has looked it up, and a second look-up would make another object.
        return vars(namespace).get(name) or type(namespace).__getattr__(namespace, name)

    def watch(namespace: Any) -> Any:
        if isinstance(namespace, types.ModuleType) and namespace.name.startswith(_PREFIX):
            vars(namespace)["__getattr__"] = functools.partial(find_op, namespace)
        return namespace

    for name in torch.ops:
        watch(getattr(torch.ops, name))
    vars(torch.ops)["__getattr__"] = lambda name: watch(
        type(torch.ops).__getattr__(torch.ops, name)
    )


def lend_to_later_overloads(overload: Any, current: Callable[[], Any]) -> None:
    """Has an overload such as `v2`, if this process has none, stand for the `current` one.

    The number only counts how often the process that made an export had redefined the op.
    """

    class Packet(torch._ops.OpOverloadPacket):
        def __getattr__(self, key: str) -> Any:
            try:
                return super().__getattr__(key)
            except AttributeError:
                if re.fullmatch(r"v\d+", key):
                    return current()
                raise

    overload.overloadpacket.__class__ = Packet


def add_to_cache_key(
    operator: tuple[str, ...], op: Schema, results: Sequence[ResultType | None]
) -> None:
    """Keeps a graph that another process compiled, when the name meant something else, from use.

    `torch.compile` asks for an operator's result types before it looks in its caches. No text tells
    what an infermeta function would answer, so there the answers count too.
    """
    versions = [plugin.version for plugin in plugins() if plugin.name == op.plugin]
    definition = op.text, sorted(op.flags), op.grad and schema(op.grad).text, versions
    answers = results if "infers" in op.flags else None
    _compiled.add(repr((operator, definition, answers)))

    digest = hashlib.sha256(repr((_core.version, sorted(_compiled))).encode()).hexdigest()
    config = torch.compiler.config
    config.cache_key_tag = config.cache_key_tag.partition(_TAG)[0] + _TAG + digest
