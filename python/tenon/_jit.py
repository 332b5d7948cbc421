"""@tenon.jit: tracing a function into a program, and again whenever that would give another."""

import contextlib
import functools
import inspect
import sys
import threading
import types
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tenon import _core
from tenon._adapting import Retrace
from tenon._program import Program, Value
from tenon._reads import Check, Reads, is_constant, memory_of
from tenon._runtime import ops
from tenon._structure import ARRAY, flatten, is_array, is_container, others, rebuild
from tenon._tracing import Tracing

_SIGNATURES = 256
_TRACES = 4  # For each signature, so that a flag may go back and forth.
# Traces keep copies of arrays. Past these bytes of them, only the latest few signatures stay.
_COPIED_BYTES = 2**27
_LARGE_SIGNATURES = 4


class _Trace(NamedTuple):
    """replay.c reads the first four."""

    run: Callable[..., Any]  # It takes the arguments' arrays, and then those that are held.
    checks: tuple[Check, ...]
    held: tuple[Any, ...]
    held_types: bytes | None
    executable: _core.Executable
    copied_bytes: int
    places: int  # A hash of the lines that its ops came from, which its errors name.


def _uncompiled(method: Callable[..., Any]) -> Callable[..., Any]:
    """Beneath `torch.compile`, Dynamo would rewrite the frames that a trace follows."""

    @functools.wraps(method)
    def call(*args: Any, **keywords: Any) -> Any:
        if "torch._dynamo" not in sys.modules:
            return method(*args, **keywords)
        return sys.modules["torch"].compiler.disable(method)(*args, **keywords)

    return call


class Jitted(_core.Replayer):
    """A function that runs as a compiled program."""

    def __init__(self, function: Callable[..., Any], compile_options: dict[str, Any]) -> None:
        functools.update_wrapper(self, function)
        self._function = function
        self._compile_options = compile_options
        self._generation: bytes | None = None
        self._lock = threading.Lock()

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)

    def _call(self, /, *args: Any, **keywords: Any) -> Any:
        if _core.get_for_thread(_core.open_program) is not None:
            return self._function(*args, **keywords)

        arrays: list[Any] = []
        structure = flatten((args, keywords), arrays)
        key = (not keywords and _core.array_types(*args)) or (structure, _core.array_types(*arrays))
        try:
            hash(key)
        except TypeError as error:
            raise TypeError(f"jit: an argument that is not an array must hash: {error}") from None
        result = self._replay(key, *arrays)
        return self._compile_and_run(key, structure, arrays) if result is _core.STALE else result

    @_uncompiled
    def trace(self, /, *args: Any, **keywords: Any) -> Program:
        """The program of a call with these arguments, whose arrays are its inputs.

        Those have the order and the names of the parameters. Any other array is a constant.
        `dynamic={"x": [0]}` leaves those axes of that parameter, or input, unknown.
        """
        signature = _signature(self._function)
        is_taken = signature and "dynamic" in signature.parameters
        dynamic = None if is_taken else keywords.pop("dynamic", None)
        if signature:
            bound = signature.bind(*args, **keywords)
            args, keywords = bound.args, bound.kwargs
        arrays: list[Any] = []
        structure = flatten((args, keywords), arrays)
        inputs = _named_inputs(bound) if signature else _numbered(len(arrays))
        with self._tracing(structure, arrays, _with_axes(inputs, dynamic or {})) as (program, _):
            program.updated()
            return program._copy_as(Program)

    @contextlib.contextmanager
    def _tracing(
        self, structure: Any, arrays: list[Any], inputs: list["_Input"], by_reference: bool = False
    ) -> Iterator[tuple[Tracing, tuple[Any, list[Any]]]]:
        """Gives the open program of the first trace that succeeds, and what `_trace` gave."""
        remedies: set[Hashable] = set()
        while True:
            with Tracing() as program:
                program.by_reference = by_reference
                program.follower.adapter.remedies = remedies
                try:
                    traced = self._trace(program, structure, arrays, inputs)
                except Retrace:
                    continue
                yield program, traced
                return

    def _trace(
        self, program: Tracing, structure: Any, arrays: list[Any], described: list["_Input"]
    ) -> tuple[Any, list[Any]]:
        """Adds the function's ops and outputs. Gives the structure and the arrays of its result."""
        pairs = zip(described, arrays, strict=True)
        inputs = [program.add_input(each.name, array, each.unknown) for each, array in pairs]
        args, keywords = rebuild(structure, iter(inputs))
        reads = program.reads
        for item in others(structure):
            reads.adopt(item)
        before = flatten((args, keywords), [])

        result = program.follower.call(self._function, args, keywords)

        after: list[Any] = []
        if flatten((args, keywords), after) != before or [*map(id, after)] != [*map(id, inputs)]:
            raise TypeError("jit: the function changes a list, dict or dataclass argument")
        _read_containers(reads, result)
        outputs: list[Any] = []
        returned = flatten(result, outputs)
        if reads.use(*others(returned)):
            raise TypeError(
                "jit: a Value can be returned only alone or in tuples, lists, dicts and dataclasses"
            )
        # An object that the function made is the caller's to change, so each call needs its own.
        reads.repeatable &= all(is_constant(x) or reads.is_outside(x) for x in others(returned))
        outputs = [program._operand(x) for x in outputs]
        program.output(*(x if isinstance(x, Value) else ops.base.constant(x) for x in outputs))
        return returned, outputs

    @_uncompiled
    def _compile_and_run(self, key: Any, structure: Any, arrays: list[Any]) -> Any:
        earlier = self._cache.get(key, ())
        inputs = _numbered(len(arrays))
        with self._tracing(structure, arrays, inputs, True) as (tracing, (returned, outputs)):
            updated = tracing.updated()
            tracing.output(*(tracing._operand(tracing.values[at]) for at in updated))
            places = hash(tuple(tracing.follower.places))
            alike = [trace for trace in earlier if trace.places == places]
            executable = self._compile(tracing._copy_as(Program), tracing.arrays, alike)
            run = _runner(executable, tracing, returned, outputs, updated)
            run = _keeping_apart(run, tracing)
            run = _in_c_order(run) if tracing.assumes_c_order else run
            held = tracing.arrays[len(arrays) :]
            checks = tracing.reads.checks(held)
            copied = tracing.constant_bytes + sum(
                len(check.expected) for check in checks if isinstance(check.expected, bytes)
            )

        held_types = _core.array_types(*held)
        trace = _Trace(run, checks, tuple(held), held_types, executable, copied, places)
        rest = (other for other in earlier if other.executable is not executable)
        with self._lock:
            if self._generation != (generation := _core.array_types()):
                self._cache.clear()  # No key will match again, and they hold redefined ops.
                self._generation = generation
            self._cache.pop(key, None)
            self._cache[key] = (trace, *rest)[:_TRACES]
            while self._keeps_too_much():
                del self._cache[next(iter(self._cache))]
        return run(*arrays, *held)

    def _keeps_too_much(self) -> bool:
        copied = sum(trace.copied_bytes for traces in self._cache.values() for trace in traces)
        return len(self._cache) > (_SIGNATURES if copied <= _COPIED_BYTES else _LARGE_SIGNATURES)

    def _compile(
        self, program: Program, inputs: list[Any], earlier: list[_Trace]
    ) -> _core.Executable:
        """A new trace often gives an earlier program, whose plan then serves again."""
        devices = {_core.array_type(array)[2] for array in inputs} - {"cpu"}
        options: dict[str, Any] = {"device": min(devices, default=None)} | self._compile_options
        text = str(program) if earlier else None
        for trace in earlier:
            source, device, *_ = trace.executable._source
            if device == options["device"] and str(source) == text:
                return trace.executable
        return program.compile(**options)


def _read_containers(reads: Reads, result: Any) -> None:
    """A result may hold a list or a dict from outside, which `flatten` is about to take apart."""
    if is_container(result):
        for item in reads.contents(result):
            _read_containers(reads, item)


class _Input(NamedTuple):
    name: str
    parameter: str | None = None
    unknown: Sequence[int] = ()  # Its axes that may have any size.


def _numbered(count: int) -> list[_Input]:
    return [_Input(f"arg{position}") for position in range(count)]


def _with_axes(inputs: list[_Input], dynamic: Mapping[str, Sequence[int]]) -> list[_Input]:
    if not isinstance(dynamic, Mapping) or not all(
        isinstance(axes, Sequence) for axes in dynamic.values()
    ):
        raise TypeError(f"trace: 'dynamic' must be like {{'x': [0]}}, but is {dynamic!r}")
    for name in dynamic:
        if not any(name in (each.name, each.parameter) for each in inputs):
            known = ", ".join(each.name for each in inputs)
            raise ValueError(f"trace: 'dynamic' names {name!r}, but the inputs are: {known}")
    return [
        each._replace(unknown=dynamic.get(each.name, dynamic.get(each.parameter or "", ())))
        for each in inputs
    ]


def _signature(function: Callable[..., Any]) -> inspect.Signature | None:
    if isinstance(function, Jitted):
        return _signature(function._function)
    try:
        return inspect.signature(function, follow_wrapped=False)
    except ValueError:  # A function written in C may have none.
        return None


def _named_inputs(bound: inspect.BoundArguments) -> list[_Input]:
    """A parameter's name for its array, or with a number for each of its arrays."""
    named: list[tuple[str, Any]] = []
    for name, item in bound.arguments.items():
        is_rest = bound.signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD
        named += item.items() if is_rest else [(name, item)]

    names: dict[str, str] = {}
    for name, item in named:
        arrays: list[Any] = []
        alone = flatten(item, arrays) is ARRAY
        for candidate in [name] if alone else (f"{name}_{at}" for at in range(len(arrays))):
            usable = candidate.isascii() and candidate.isidentifier() and candidate not in names
            names[candidate if usable else f"arg{len(names)}"] = name
    return [_Input(*pair) for pair in names.items()]


def _runner(
    executable: _core.Executable,
    tracing: Tracing,
    returned: Any,
    outputs: list[Any],
    updated: list[int],
) -> Callable[..., Any]:
    """Runs the program, writes back the inputs that it updates, and gives what the function did."""
    count = len(outputs)
    if count and not updated and returned == (ARRAY if count == 1 else (tuple, (ARRAY,) * count)):
        return executable

    # An array that was updated and returned is returned itself.
    positions = {id(tracing.values[at]): at for at in updated}
    sources = [positions.get(id(output)) for output in outputs]
    reshaped = [at for at in updated if tracing.reshapes(at)]
    compared = tracing.reads.compared()
    is_single = count + len(updated) == 1

    def run(*inputs: Any) -> Any:
        for at in updated:
            _check_updatable((*inputs, *compared), at, at in reshaped)
        results = executable(*inputs)
        results = [results] if is_single else results or ()
        for at, result in zip(updated, results[count:], strict=True):
            inputs[at][...] = result
        pairs = zip(sources, results, strict=False)
        return rebuild(returned, (result if at is None else inputs[at] for at, result in pairs))

    return run


def _keeping_apart(run: Callable[..., Any], tracing: Tracing) -> Callable[..., Any]:
    """To `is`, each argument's Value differs from all else, even if its array does not."""
    positions = {id(value): at for at, value in enumerate(tracing.values)}
    groups = []
    for items in tracing.reads.told_apart:
        places = {positions[id(item)] for item in items if id(item) in positions}
        arrays = {id(item): item for item in items if is_array(item)}
        if places and len(places) + len(arrays) > 1:
            groups.append((places, arrays))

    def checked(*inputs: Any) -> Any:
        for places, arrays in groups:
            if len({id(inputs[at]) for at in places} - arrays.keys()) < len(places):
                raise ValueError(
                    "jit: the function asks whether two arrays are the same one, and they are, "
                    "which a trace cannot see; pass a copy, or a flag"
                )
        return run(*inputs)

    return checked if groups else run


def _in_c_order(run: Callable[..., Any]) -> Callable[..., Any]:
    def checked(*inputs: Any) -> Any:
        if not all(map(_is_contiguous, inputs)):
            raise ValueError(
                "jit: an update in place passes through `reshape`, which may give a view or a copy "
                "because an argument is not contiguous; assign a new array instead"
            )
        return run(*inputs)

    return checked


def _is_contiguous(array: Any) -> bool:
    return array.is_contiguous() if hasattr(array, "is_neg") else array.flags.c_contiguous


def _overlap(a: Any, b: Any) -> bool:
    """Arrays of different libraries may share memory, and so may torch's storages."""
    a, b = _as_bytes(a), _as_bytes(b)
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        return np.shares_memory(a, b)
    return memory_of(a) == memory_of(b)


def _as_bytes(array: Any) -> Any:
    """A torch tensor's whole storage as a NumPy array, if it is on the CPU."""
    if not getattr(array, "is_cpu", False):
        return array
    torch = sys.modules["torch"]
    return np.from_dlpack(
        torch.empty(0, dtype=torch.uint8, device="cpu").set_(array.untyped_storage())
    )


def _check_updatable(inputs: tuple[Any, ...], position: int, is_reshaped: bool) -> None:
    """The trace took each input for an array of its own."""
    array = inputs[position]
    is_numpy = isinstance(array, np.ndarray)
    if not (array.flags.writeable if is_numpy else hasattr(array, "__iadd__")):
        problem = "is read-only"
    elif any(_overlap(array, other) for at, other in enumerate(inputs) if at != position):
        problem = "shares memory with another that it reads"
    elif is_reshaped and not _is_contiguous(array):
        problem = "it also reshapes, and that is not contiguous"
    else:
        return
    raise ValueError(f"jit: the function updates in place an array that {problem}")


def jit(function: Callable[..., Any] | None = None, /, **compile_options: Any) -> Any:
    """Traces `function` into a program and compiles it, once for each signature.

    A signature is the shapes and dtypes of the arrays, and the values of all other arguments. It
    traces again when anything else that the function read has changed.
    `@jit(...)` takes the options of `Program.compile`.
    """
    if function is None:
        return functools.partial(jit, **compile_options)
    return Jitted(function, compile_options)
