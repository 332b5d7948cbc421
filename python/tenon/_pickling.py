"""Pickling ops and programs.

A pickle holds names and program text, and never a path or machine code. The process that reads it
finds each op in its own installation or config, and compiles for its own hardware.
"""

import copyreg
import importlib
import re
import sys
from typing import Any, NamedTuple

from tenon import _core
from tenon._errors import PluginError
from tenon._jit import Jitted
from tenon._program import Program
from tenon._python_operator import definitions
from tenon._runtime import find_op, load_plugin
from tenon._schema import schema

_QUOTED_NAME = re.compile(r'"(\w+\.[\w.]+)"')


class Need(NamedTuple):
    """An op, and where it came from."""

    name: str
    schema: str
    plugin: str
    module: str | None  # The one that defined it, if it is a Python op.


def _need(name: str) -> Need:
    op = schema(name)
    return Need(name, op.text, op.plugin, definitions[name].module if name in definitions else None)


def _is_registered(name: str) -> bool:
    try:
        find_op(name)
    except ValueError:
        return False
    return True


def _provide(need: Need) -> None:
    """Loads an op, or says why it cannot."""
    if not _is_registered(need.name):
        origin = f"the module {need.module}" if need.module else f"the plugin {need.plugin}"
        complaint = (
            f"cannot unpickle {need.name}, which is from {origin}: install that for this process "
            "too, or name it in its TENON_CONFIG"
        )
        try:
            if need.module:
                importlib.import_module(need.module)
            elif re.fullmatch(r"[\w-]+", need.plugin):  # Anything else could be taken for a path.
                load_plugin(need.plugin)
        except (ImportError, PluginError) as error:
            raise PluginError(complaint) from error
        if not _is_registered(need.name):
            raise PluginError(complaint)

    try:
        _core.check_edition(need.name, need.schema)
    except ValueError as difference:
        found = schema(need.name).text
        raise PluginError(
            f"cannot unpickle {need.schema}, because this process has {found}: {difference}"
        ) from None


def _load_op(need: Need) -> _core.Op:
    _provide(need)
    return _core.Op(need.name)


def _load_program(text: str, needs: list[Need]) -> Program:
    for need in needs:
        _provide(need)
    return Program.parse(text)


def _load_executable(program: Program, options: dict[str, Any]) -> _core.Executable:
    return program.compile(**options)


def _reduce_op(op: _core.Op) -> tuple[Any, ...]:
    return _load_op, (_need(op.name),)


def _reduce_program(program: Program) -> tuple[Any, ...]:
    text = str(program)
    names = set(_QUOTED_NAME.findall(text)).intersection(_core.op_names())
    return _load_program, (text, [_need(name) for name in sorted(names)])


def _reduce_executable(executable: _core.Executable) -> tuple[Any, ...]:
    program, *choices = executable._source
    options = dict(zip(("device", "kernel", "passes"), choices, strict=True))
    settings = executable._settings.chosen if executable._settings else {}
    if settings.pop("prefers_nan", False):
        options["errors"] = "nan"
    return _load_executable, (program, options | settings)


def _reduce_jitted(jitted: Any) -> Any:
    """By name if it replaced its function in a module or class. A script cannot be imported."""
    name, module = getattr(jitted, "__qualname__", ""), jitted.__module__
    found = sys.modules.get(module)
    for part in name.split("."):
        found = getattr(found, part, None)
    if module != "__main__" and found is jitted:
        return name
    return Jitted, (jitted._function, jitted._compile_options)


def register() -> None:
    copyreg.pickle(_core.Op, _reduce_op)
    copyreg.pickle(Program, _reduce_program)
    copyreg.pickle(_core.Executable, _reduce_executable)
    copyreg.pickle(Jitted, _reduce_jitted)
