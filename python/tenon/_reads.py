"""What a traced function read from outside itself, kept as checks that later calls repeat.

An object is *outside* if it was there before the call: an argument, a module, a class, or whatever
was read from one of those. Objects that the function made need no check, since it would make them
again.
"""

import contextlib
import contextvars
import functools
import gc
import io
import operator
import pickle
import sys
import types
import weakref
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from tenon import _core
from tenon._structure import attributes, is_array, is_frozen, is_record

ABSENT: Any = NotImplemented  # What a read gives if it raises an exception, here and in replay.c.

# Their code is taken to depend on its arguments alone, and is not followed.
_LIBRARIES = sys.stdlib_module_names | {"tenon", "numpy", "scipy", "jax", "jaxlib", "torch"}

_LITERALS = (int, float, complex, str, bytes)
_CONSTANTS = (
    *(types.NoneType, range, np.number, np.bool_, np.dtype),
    *(np.ufunc, types.CodeType, types.FrameType, _core.Op, _core.Value, _core.Program),
)
CONTAINERS = (tuple, list, dict, set, frozenset, deque)
_RECORDERS = {"logging.Logger", "logging.LoggerAdapter"}
_GENERATORS = {
    "_random.Random",
    "numpy.random._generator.Generator",
    "numpy.random.bit_generator.BitGenerator",
    "numpy.random.bit_generator.SeedSequence",
    "numpy.random.mtrand.RandomState",
    "torch._C.Generator",
    "_queue.SimpleQueue",
}
# Libraries draw from these without being handed them.
_DEFAULT_GENERATORS = {
    "random": "_inst",
    "numpy.random.mtrand": "_rand",
    "torch": "default_generator",
}
_CELL = "cell_contents"
_IMMUTABLE_TYPE = 1 << 8  # Py_TPFLAGS_IMMUTABLETYPE


class Check(NamedTuple):
    """`function(*args)` must give `expected` again, or else it gives the held array at `place`."""

    function: Callable[..., Any]
    args: tuple[Any, ...]
    expected: Any
    place: int | None = None


_NEVER = Check(bool, (), True)


def is_followed(namespace: dict[str, Any]) -> bool:
    """Whether the code of a module is the user's, whose every read counts."""
    name = str(namespace.get("__name__"))
    if name.startswith("torch.nn.modules."):
        return True  # It leads to a model's parameters, and to its `forward`.
    package = name.partition(".")[0]
    return package not in _LIBRARIES or not _is_installed(package, namespace.get("__file__"))


def _is_installed(package: str, file: str | None) -> bool:
    """A user's module may have the name of one in the standard library, such as `signal`."""
    standard = contextlib.__file__.removesuffix("contextlib.py")
    return package not in sys.stdlib_module_names or not file or file.startswith(standard)


def _is_any(item: Any, names: set[str]) -> bool:
    """`isinstance`, for classes that may not have been imported."""
    return any(f"{kind.__module__}.{kind.__name__}" in names for kind in type(item).__mro__)


def is_constant(item: Any) -> bool:
    """A literal of the user's own class may have attributes."""
    if isinstance(item, _LITERALS):
        return bool(type(item).__flags__ & _IMMUTABLE_TYPE)
    return isinstance(item, _CONSTANTS)


def memory_of(array: Any) -> Hashable:
    """Something that an array has in common with its views."""
    if hasattr(array, "untyped_storage"):
        return array.untyped_storage()._cdata
    while isinstance(array, np.ndarray) and is_array(array.base):
        array = array.base
    return id(array)


def _layout(array: Any) -> tuple[Any, ...]:
    """What a view of the array depends on, and for a tensor what autograd would do with it."""
    common = tuple(array.shape), array.dtype, memory_of(array)
    if not hasattr(array, "untyped_storage"):
        return *common, getattr(array, "strides", None)
    is_recorded = array.requires_grad and sys.modules["torch"].is_grad_enabled()
    return *common, array.stride(), array.storage_offset(), array.requires_grad, is_recorded


def _elements(array: Any) -> bytes:
    if hasattr(array, "untyped_storage"):
        dense = array.detach().cpu().resolve_conj().resolve_neg().contiguous()
        return dense.reshape(-1).view(sys.modules["torch"].uint8).numpy().tobytes()
    return (array.numpy() if isinstance(array, _core.Tensor) else array).tobytes()


def _generator_state(generator: Any) -> bytes:
    is_torch = hasattr(generator, "manual_seed")
    return _elements(generator.get_state()) if is_torch else pickle.dumps(generator)


class Reads:
    def __init__(self) -> None:
        self.repeatable = True  # False once it has read what no check can, such as a clock.
        self.read_memory: set[Hashable] = set()  # Of arrays whose elements were used.
        self.told_apart: list[tuple[Any, ...]] = []  # The operands of each `is`.
        self._checks: dict[Hashable, Check] = {}
        self._outside: dict[int, Any] = {}
        self._outside_memory: set[Hashable] = set()
        self._sources: dict[int, set[Hashable]] = {}  # The keys of the checks that gave each array.
        self._inspected: dict[int, Any] = {}
        self._recorded: set[tuple[Any, ...]] = set()  # The id of a container, and perhaps a key.
        self._cells: dict[str, list[types.CellType]] = {}
        self._used: set[int] = set()
        self._methods: dict[types.CodeType, types.FunctionType] = {}
        self._classes: dict[type, Any] = {}  # Each one's namespace.
        self._generators: list[tuple[Any, bytes]] = []  # Each with its state before the function.
        for module, name in _DEFAULT_GENERATORS.items():
            if generator := getattr(sys.modules.get(module), name, None):
                self._generators.append((generator, _generator_state(generator)))

    def is_outside(self, item: Any) -> bool:
        if is_array(item):
            return memory_of(item) in self._outside_memory
        return id(item) in self._outside or isinstance(item, type | types.ModuleType)

    def adopt(self, item: Any, source: Hashable = None) -> Any:
        """Notes that `item` is outside, and gives it."""
        if is_constant(item) or item is ABSENT:
            return item
        if is_array(item):
            self._outside_memory.add(memory_of(item))
            self._sources.setdefault(id(item), set()).add(source)
        if id(item) not in self._outside:
            self._outside[id(item)] = item
            self._note_methods(type(item))
            self._adopt_parts(item)
        return item

    def _adopt_parts(self, item: Any) -> None:
        """A frame does not tell its function, so what a function carries is read beforehand."""
        if isinstance(item, types.MethodType):
            self.adopt(item.__self__)
            self.adopt(item.__func__)
        elif isinstance(item, functools.partial):
            for part in (item.func, *item.args, *self.items(self.adopt(item.keywords))):
                self.adopt(part)
        elif isinstance(item, types.FunctionType) and is_followed(item.__globals__):
            self.read(_core.code_of, item)
            for name in ("__defaults__", "__kwdefaults__"):
                if getattr(item, name):
                    self.items(self.read(getattr, item, name))
            for name, cell in zip(item.__code__.co_freevars, item.__closure__ or (), strict=True):
                self._cells.setdefault(name, []).append(cell)

    def enclosed(self, name: str, value: Any) -> bool:
        """Reads the variable of a closure that has this name and value, if there is one outside."""
        cells = [x for x in self._cells.get(name, ()) if _attempt(getattr, x, _CELL) is value]
        for cell in cells:
            self.read(getattr, cell, _CELL)
        return bool(cells)

    def record(self, container: Any) -> None:
        """Notes that the function adds to a container, which is harmless unless it reads that."""
        self._recorded.add((id(container),))

    @contextlib.contextmanager
    def counting(self) -> Iterator[None]:
        """The same for a counter. If the block reads an int, that is only to add to it."""
        count = len(self._checks)
        yield
        if (
            len(self._checks) > count
            and type(next(reversed(self._checks.values())).expected) is int
        ):
            owner, *key = self._checks.popitem()[1].args
            has_aliases = isinstance(owner, list)  # Its first item is also counted from the end.
            self._recorded.add((id(owner),) if has_aliases else (id(owner), *key[:1]))

    def enter(self, code: types.CodeType) -> None:
        """Covers a method that no attribute named, such as one that an operator calls."""
        self.adopt(self._methods.get(code))

    def _check(self, function: Callable[..., Any], owner: Any, *key: Any) -> tuple[Any, Hashable]:
        args = (owner, *key)
        value = _attempt(function, *args)
        name = function, id(owner), *key
        self._checks.setdefault(name, Check(function, args, value))
        return value, name

    def read(self, function: Callable[..., Any], owner: Any, *key: Any) -> Any:
        """`function(owner, *key)`, which is outside, and which later calls must find unchanged."""
        return self.adopt(*self._check(function, owner, *key))

    def entry(self, namespace: dict[Any, Any], key: Hashable) -> Any:
        return self.read(dict.get, namespace, key, ABSENT)

    def item(self, container: Any, key: Hashable) -> Any:
        """An item of a dict, a list or a tuple, or ABSENT."""
        if not isinstance(container, dict):
            if not -len(container) <= key < len(container):  # type: ignore[operator]
                self.items(container)
                return ABSENT
            if not self.is_outside(container):
                return container[key]
            return self.read(operator.getitem, container, key)
        return (
            self.entry(container, key) if self.is_outside(container) else container.get(key, ABSENT)
        )

    def items(self, container: Any) -> tuple[Any, ...]:
        """All that a built-in container holds: for a dict, its keys and values."""
        kind: Any = next(kind for kind in CONTAINERS if isinstance(container, kind))
        lister = _dict_items if kind is dict else tuple
        if not self.is_outside(container):
            return lister(container)
        found = container if kind is tuple else self._check(lister, container)[0]
        return tuple(map(self.adopt, found))

    def contents(self, item: Any) -> Iterable[Any]:
        """What a tuple, a list, a dict or a dataclass holds. Anything else gives nothing."""
        if isinstance(item, tuple | list | dict):
            return self.items(item)
        found = attributes(item) if is_record(item) else {}
        if self.is_outside(item):
            return [self.read(getattr, item, name) for name in found]
        return found.values()

    def class_attribute(self, kind: type, name: str, after: type | None = None) -> Any:
        self._note_methods(kind)
        for base in kind.__mro__[kind.__mro__.index(after) + 1 if after else 0 :]:
            if base.__flags__ & _IMMUTABLE_TYPE:
                found = vars(base).get(name, ABSENT)
            else:
                found = self.read(types.MappingProxyType.get, self._classes[base], name, ABSENT)
            if found is not ABSENT:
                return found
        return ABSENT

    def _note_methods(self, kind: type) -> None:
        for base in set(kind.__mro__).difference(self._classes):
            self._classes[base] = vars(base)
            functions = (x for x in vars(base).values() if isinstance(x, types.FunctionType))
            self._methods |= {function.__code__: function for function in functions}

    def own_attribute(self, owner: Any, name: str) -> Any:
        """What the object's `__dict__` has under `name`, or ABSENT."""
        self._note_methods(type(owner))
        namespace = _namespace(owner)
        if namespace is None:
            return ABSENT
        if not self.is_outside(owner):
            return namespace.get(name, ABSENT)
        if not isinstance(owner, types.ModuleType):
            self._check(object.__getattribute__, owner, "__dict__")
        return self.entry(namespace, name)

    def class_of(self, item: Any) -> type:
        """`__class__` can be assigned, as it is when a module is reloaded."""
        if not type(item).__flags__ & _IMMUTABLE_TYPE and self.is_outside(item):
            self._check(type, item)
        return type(item)

    def identify(self, *items: Any) -> None:
        """Notes that it matters which objects these are, so that no other array may replace one."""
        self.told_apart.append(items)
        for item in items:
            self._sources.get(id(item), set()).add(None)

    def inspect(self, array: Any) -> None:
        """Notes that the array's shape or dtype was read, or a view of it made."""
        if id(array) in self._outside:
            self._inspected[id(array)] = array

    def use(self, *items: Any) -> bool:
        """Notes that code which is not followed got these, and may have read all that they hold.

        Gives whether there is a Value in them.
        """
        pending, seen, has_value = list(items), {}, False
        while pending:
            item = pending.pop()
            has_value |= isinstance(item, _core.Value)
            if is_constant(item) or id(item) in seen or id(item) in self._used:
                continue
            seen[id(item)] = item
            if id(item) in self._outside:
                self._used.add(id(item))
            pending += self._parts(item)
        return has_value

    def _parts(self, item: Any) -> Iterable[Any]:
        if is_array(item):
            self._use_elements(item)
            return self._array_parts(item) if self.is_outside(item) else ()
        if isinstance(item, types.FunctionType):
            return self._function_parts(item)
        if isinstance(item, type | types.ModuleType):
            return self._namespace_parts(item)
        if isinstance(item, io.IOBase) or _is_any(item, _RECORDERS):
            return ()
        if not self.is_outside(item):
            return gc.get_referents(item)
        if _is_any(item, _GENERATORS):
            self._generators.append((item, _attempt(_generator_state, item)))
            return ()
        if isinstance(item, Iterator):
            self.repeatable = False
            return ()
        return self._state(item)

    def _array_parts(self, array: Any) -> Iterator[Any]:
        if isinstance(array, np.ndarray) and array.dtype == object:
            yield from map(self.adopt, self._check(_objects, array)[0])
        if getattr(array, "is_leaf", False):
            yield self.read(getattr, array, "grad")
        if not is_frozen(array) and (namespace := _namespace(array)):
            yield self.adopt(namespace)

    def _function_parts(self, function: types.FunctionType) -> Iterable[Any]:
        """One that is followed will show what it reads. A library's may wrap one of the user's."""
        if not self.is_outside(function):
            return ()
        if is_followed(function.__globals__):
            return [self.adopt(vars(function))] if vars(function) else ()
        if isinstance(registry := vars(function).get("registry"), types.MappingProxyType):
            self._check(_dict_items, registry)  # That of `functools.singledispatch`.
        enclosed = (self.read(getattr, cell, _CELL) for cell in function.__closure__ or ())
        return filter(callable, enclosed)

    def _namespace_parts(self, owner: type | types.ModuleType) -> Iterable[Any]:
        """The data in a class or a module of the user's."""
        module = sys.modules.get(owner.__module__) if isinstance(owner, type) else owner
        if module is None or not is_followed(vars(module)):
            return ()
        names = [name for name, x in vars(owner).items() if name[:2] != "__" and not callable(x)]
        if isinstance(owner, type):
            return [*(self.class_attribute(owner, name) for name in names), *owner.__bases__]
        found = (self.own_attribute(owner, name) for name in names)
        return [x for x in found if not isinstance(x, types.ModuleType)]

    def _state(self, item: Any) -> Iterator[Any]:
        kind = type(item)
        if hasattr(kind, "__self__"):
            yield self.adopt(item.__self__)
        if isinstance(item, CONTAINERS):
            yield from self.items(item)
        elif isinstance(item, contextvars.ContextVar):
            yield self.read(kind.get, item)
        elif isinstance(item, weakref.ref):
            yield self.read(weakref.ref.__call__, item)
        elif _attempt(memoryview, item) is not ABSENT:
            self._check(_buffer, item)
        elif kind.__flags__ & _IMMUTABLE_TYPE:
            yield from map(self.adopt, gc.get_referents(item))
        if (namespace := _namespace(item)) is not None:
            self._check(object.__getattribute__, item, "__dict__")
            yield self.adopt(namespace)
        for base in kind.__mro__:
            if "__slots__" in vars(base):
                slots = (x for x in vars(base).values() if type(x) is types.MemberDescriptorType)
                yield from (self.read(slot.__get__, item) for slot in slots)
        yield self.class_of(item)

    def _use_elements(self, array: Any) -> None:
        self.read_memory.add(memory_of(array))
        if self.is_outside(array):
            self._check(_layout, array)
            if not is_frozen(array):
                self.repeatable &= self._check(_elements, array)[0] is not ABSENT

    def has_changed(self, array: Any) -> bool:
        """Whether code that is not followed has written to the array's memory."""
        memory = memory_of(array)
        return memory in self.read_memory and any(
            function is _elements and memory_of(*args) == memory and _elements(*args) != expected
            for function, args, expected, _ in self._checks.values()
        )

    def compared(self) -> list[Any]:
        """The arrays whose elements each call compares with a copy."""
        return [check.args[0] for check in self._checks.values() if check.function is _elements]

    def snapshot(self) -> dict[int, bytes]:
        """The elements that those have now, for `has_changed_since`."""
        return {id(array): _attempt(_elements, array) for array in self.compared()}

    def has_changed_since(self, snapshot: dict[int, bytes]) -> bool:
        """Whether code that is not followed has written to any array from outside since then."""
        return any(
            _attempt(function, *args) != snapshot.get(id(args[0]), expected)
            for function, args, expected, _ in self._checks.values()
            if function is _elements
        )

    def _has_written(self) -> bool:
        """Whether it changed what it read. The old value may return, but the write would not."""
        return not all(
            _core.are_same(_attempt(function, *args), expected)
            for function, args, expected, _ in self._checks.values()
        )

    def _has_drawn(self) -> bool:
        return any(x is ABSENT or x != _generator_state(each) for each, x in self._generators)

    def _reads_a_record(self) -> bool:
        owners = {owner for owner, *_ in self._recorded}
        for owner, *key in (x.args for x in self._checks.values() if x.function is not type):
            whole, part = (id(owner),), (id(owner), *key[:1])
            if not self._recorded.isdisjoint((whole, part)) or (not key and id(owner) in owners):
                return True
        return False

    def can_repeat(self) -> bool:
        """Whether running the function again would do what it has done so far."""
        return self.repeatable and not (
            self._has_drawn() or self._has_written() or self._reads_a_record()
        )

    def checks(self, held: list[Any]) -> tuple[Check, ...]:
        """An array among `held` that only ops have read may be replaced by another of its type."""
        if not self.can_repeat():
            return (_NEVER,)
        checks = self._checks
        memories = [memory_of(array) for array in held]
        replaceable = set()
        for place, array in enumerate(held):
            source, *others = self._sources.get(id(array), [None])
            alone = memories.count(memories[place]) == 1 and memories[place] not in self.read_memory
            if not source or not alone or others:
                continue
            function, args, expected, _ = checks[source]
            if expected is array and _attempt(function, *args) is array:
                checks[source] = checks[source]._replace(expected=None, place=place)
                replaceable.add(id(array))
        for key in self._inspected.keys() - replaceable:
            self._check(_layout, self._inspected[key])
        return tuple(checks.values())


def _attempt(function: Callable[..., Any], *args: Any) -> Any:
    try:
        return function(*args)
    except Exception:
        return ABSENT


def _dict_items(mapping: dict[Any, Any]) -> tuple[Any, ...]:
    return *mapping, *mapping.values()


def _objects(array: np.ndarray) -> tuple[Any, ...]:
    return tuple(array.flat)


def _buffer(item: Any) -> bytes:
    return memoryview(item).tobytes()


def _namespace(owner: Any) -> dict[str, Any] | None:
    try:
        return object.__getattribute__(owner, "__dict__")
    except AttributeError:
        return None
