"""What Python's operations read, worked out on shadows of their operands and without running them.

A shadow is the object itself where we know it, and otherwise an `Among`. The rule that makes this
safe is that an operation reads all that its operands hold, unless it is known here to read less.
Knowing more only spares checks and traces.
"""

import functools
import gc
import io
import types
from collections import Counter, OrderedDict, defaultdict, namedtuple
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from tenon import _core
from tenon._array import Array
from tenon._dispatch import INQUIRIES, name_of
from tenon._reads import ABSENT, CONTAINERS, Reads, is_followed, memory_of
from tenon._structure import is_array


class Among:
    """Stands for an object that we have not seen, and that can hold nothing but `parts`."""

    def __init__(self, *parts: Any) -> None:
        self.parts = parts
        self.members: Among | None = None


class Group(Among):
    """A new container or iterator. Each of its members is among `parts`."""


class _Rows(Group):
    """An iterator of new tuples. Each member of those is among `parts`."""


UNKNOWN = Among()
_TRACED = Among()  # The result of an op.
_TRACED_METHOD = Among()  # A method of one, which gives another.
LOCAL_FUNCTION = Among()
_TRANSFORMED = Among()  # What `vmap` gives.

_PLAIN = {*CONTAINERS, OrderedDict, defaultdict}
_TYPE_ATTRIBUTES = {"shape", "dtype", "ndim", "size", "device", "itemsize"}
_TRACED_ATTRIBUTES = {"T", "mT", "real", "imag"}
_RECORDING_METHODS = {"append", "appendleft", "extend", "add", "write", "flush"}
_REGROUPING = (reversed, iter, tuple, list)
_WALKERS = tuple(map(type, (iter([]), iter(()), iter({}), iter({}.values()))))
_BLIND = (isinstance, id, callable, print)
_METHODS = (types.FunctionType, types.MethodDescriptorType, types.ClassMethodDescriptorType)
_FIELD = type(namedtuple("_", "field").field)  # type: ignore[attr-defined]

# What gives another answer each time, by its module or its qualified name.
UNREPEATABLE = {
    *("time", "posix", "io", "_io", "uuid", "secrets", "input"),
    *("SystemRandom.getrandbits", "SystemRandom.random", "SystemRandom.randbytes"),
    *("datetime.now", "datetime.utcnow", "date.today", "datetime.today", "Path.open", "fromfile"),
    *("numpy.lib.npyio", "numpy.lib._npyio_impl", "torch.serialization"),
    *("Thread.start", "ThreadPoolExecutor.submit"),  # Another thread's reads are not seen.
}


def _is_traced(item: Any) -> bool:
    return item is _TRACED or isinstance(item, _core.Value)


def _is_key(item: Any) -> bool:
    return type(item) in (str, int, bool, types.NoneType)


def _is_followed_function(item: Any) -> bool:
    return isinstance(item, types.FunctionType) and is_followed(item.__globals__)


def _is_op(item: Any) -> bool:
    generated = (
        isinstance(item, types.BuiltinFunctionType) and item.__module__ == "tenon._functions"
    )
    return generated or isinstance(item, _core.Op)


def _is_composition(item: Any) -> bool:
    """A function of `tenon.numpy` that gives arrays. It hands an argument to ops, or reads it."""
    return (
        isinstance(item, types.FunctionType)
        and str(item.__module__).startswith("tenon.numpy.")
        and item.__name__ not in INQUIRIES
    )


def _is_unrepeatable(item: Any) -> bool:
    return isinstance(item, types.BuiltinFunctionType) and not UNREPEATABLE.isdisjoint(
        (item.__module__, item.__qualname__)
    )


def _is_transform(item: Any) -> bool:
    """It tells what it reads of its arguments itself, and has the functions among them followed."""
    return isinstance(item, types.FunctionType) and item.__module__ == "tenon._transforms"


def _find(kind: type, name: str) -> Any:
    return next((vars(base)[name] for base in kind.__mro__ if name in vars(base)), ABSENT)


class Operations:
    """Those of one frame. Each tells `reads` what it reads, and gives the shadow of its result."""

    def __init__(self, reads: Reads, taken: set[Hashable]) -> None:
        self._reads = reads
        self._taken = taken
        self.awaits = False  # The last result is what a followed function will return.
        self.counts = False  # The next store is that of a counter.
        self.updated: Any = None  # What `+=` has updated, which the next store puts back.
        self.afterwards: Callable[[], Any] | None = None

    def finish(self) -> None:
        if self.afterwards:
            self.afterwards()
        self.awaits, self.afterwards = False, None

    def use(self, *items: Any) -> Among:
        self._reads.use(*(item for item in self._unwrap(items) if item is not _TRACED))
        return UNKNOWN

    @staticmethod
    def _unwrap(items: Any) -> list[Any]:
        pending, found = list(items), []
        while pending:
            item = pending.pop()
            if isinstance(item, Among) and item is not _TRACED:
                pending += item.parts
            else:
                found.append(item)
        return found

    def _enters(self, owner: Any, method: str) -> bool:
        """Whether a special method of `owner` is code that will be followed."""
        if not _is_followed_function(_find(type(owner), method)):
            return False
        self._reads.class_attribute(self._reads.class_of(owner), method)
        return True

    def _await(self, *operands: Any) -> Among:
        self.awaits = True
        return Among(*operands)

    def members(self, item: Any) -> Among:
        """What iterating over `item` gives."""
        if _is_traced(item):
            return _TRACED
        if isinstance(item, Among):
            if item.members is None:  # A loop asks at each turn.
                inner = map(self.members, self._unwrap([item]))
                item.members = Among(*(item.parts if isinstance(item, Group) else inner))
            return item.members
        if type(item) in _PLAIN or _find(type(item), "__iter__") is tuple.__iter__:
            return Among(*self._reads.items(item))
        if isinstance(item, _WALKERS) and not self._reads.is_outside(item):
            walked = (x for x in gc.get_referents(item) if isinstance(x, CONTAINERS))
            return Among(*map(self.members, walked))
        return self.use(item)

    def iterator(self, iterable: Any) -> Among:
        if isinstance(iterable, Group):
            return iterable
        return Group(self.members(iterable))

    def begin_loop(self, iterable: Any) -> Among:
        return self._await() if self._enters(iterable, "__iter__") else self.iterator(iterable)

    def advance(self, iterator: Any) -> Among:
        """Each item of `zip` and the like is a group again, which is most often unpacked."""
        return iterator if isinstance(iterator, _Rows) else self.members(iterator)

    def length(self, item: Any) -> Among:
        """Its length or its truth."""
        if type(item) not in _PLAIN:
            return self.use(item)
        if self._reads.is_outside(item):
            self._reads.read(len, item)
        return UNKNOWN

    def identify(self, *items: Any) -> None:
        """`id` or `is`. Any array differs from None."""
        if all(item is not None for item in items):
            self._reads.identify(*self._unwrap(items))

    def contains(self, key: Any, container: Any) -> None:
        if type(container) not in _PLAIN or not _is_key(key):
            self.use(key, container)
        elif self._reads.is_outside(container):
            self._reads.read(type(container).__contains__, container, key)

    def attribute(self, owner: Any, name: str) -> Any:
        reads = self._reads
        if _is_traced(owner):
            is_method = callable(vars(Array).get(name)) and not name.startswith("_")
            return (
                _TRACED if name in _TRACED_ATTRIBUTES else _TRACED_METHOD if is_method else UNKNOWN
            )
        if isinstance(owner, Among):
            return self.use(owner)
        if is_array(owner):
            if name not in _TYPE_ATTRIBUTES and name not in ("T", "mT"):
                self.use(owner)
                is_method = type(owner) is np.ndarray and callable(vars(np.ndarray).get(name))
                return getattr(owner, name) if is_method else UNKNOWN
            reads.inspect(owner)
            return UNKNOWN if name in _TYPE_ATTRIBUTES else Among(owner)
        if self._enters(owner, "__getattribute__"):
            return self.use(owner)
        if issubclass(type(owner), super):
            found = reads.class_attribute(owner.__self_class__, name, owner.__thisclass__)
            return self._bind(found, owner.__self__, owner.__self_class__)
        if isinstance(owner, type):
            if (found := reads.class_attribute(owner, name)) is not ABSENT:
                return self._bind(found, None, owner)
            self.use(owner)
            return self._bind(reads.class_attribute(type(owner), name), owner, type(owner))

        overrides = hasattr(type(_find(type(owner), name)), "__set__")
        if not overrides and (found := reads.own_attribute(owner, name)) is not ABSENT:
            return found
        if (found := reads.class_attribute(reads.class_of(owner), name)) is not ABSENT:
            return self._bind(found, owner, type(owner))
        if self._enters(owner, "__getattr__"):
            return self._await()
        if hasattr(type(owner), "__getattr__") or not reads.is_outside(owner):
            return self.use(owner)
        return reads.read(getattr, owner, name)  # It may be a proxy that is written in C.

    def _bind(self, found: Any, owner: Any, kind: type) -> Any:
        """What an attribute of a class gives for `owner`, which is None for the class itself."""
        reads = self._reads
        if not hasattr(type(found), "__get__"):
            return found
        if isinstance(found, staticmethod | classmethod):
            reads.adopt(found.__func__)
            return found.__get__(owner, kind)
        if owner is None:
            return found if isinstance(found, _METHODS) else self.use(found, kind)
        if isinstance(found, _METHODS) or type(found).__module__ == "tenon._jit":
            return found.__get__(owner, kind)
        if isinstance(found, property) and _is_followed_function(reads.adopt(found.fget)):
            return self._await()
        if isinstance(found, types.MemberDescriptorType | _FIELD) and reads.is_outside(owner):
            return reads.read(found.__get__, owner)
        if isinstance(found, types.GetSetDescriptorType) and found.__name__ == "__dict__":
            return reads.adopt(vars(owner)) if reads.is_outside(owner) else vars(owner)
        return self.use(found, owner)

    def parent(self, kind: Any, owner: Any) -> Any:
        known = isinstance(kind, type) and isinstance(owner, kind)
        return super(kind, owner) if known else Among(kind, owner)

    def store(self, value: Any, place: str, read: Callable[[], Any]) -> None:
        """Later calls do not store again, so they must find what this one left."""
        if value is self.updated and value is not None:
            return
        parts = self._unwrap([value])
        if self._reads.use(*parts) or any(part is _TRACED for part in parts):
            raise TypeError(
                f"jit: the function stores a traced array in {place}, which outlasts the call; "
                "return the array, or update the old one in place"
            )
        self.afterwards = None if self.counts else read

    def store_attribute(self, name: str, value: Any, owner: Any) -> None:
        if isinstance(owner, Among) or is_array(owner):
            self.use(value, owner)
        elif self._reads.is_outside(owner):
            read = (
                self._reads.class_attribute
                if isinstance(owner, type)
                else self._reads.own_attribute
            )
            self.store(value, f"the attribute '{name}'", functools.partial(read, owner, name))

    def store_item(self, value: Any, owner: Any, key: Any) -> None:
        if _is_traced(owner):
            self._apply([key, value], is_composition=True)
        elif type(owner) not in (dict, list, OrderedDict, defaultdict) or not _is_key(key):
            self.use(value, owner, key)
        elif self._reads.is_outside(owner):
            self.store(value, f"the item {key!r}", lambda: self._reads.item(owner, key))

    def subscript(self, owner: Any, key: Any) -> Any:
        getter = _find(type(owner), "__getitem__")
        if getter is dict.__getitem__ and _is_key(key):
            found = self._reads.item(owner, key)
            return self.use(owner) if found is ABSENT else found
        if (getter is list.__getitem__ or getter is tuple.__getitem__) and type(key) is int:
            return self._reads.item(owner, key)
        if type(owner) is np.ndarray and type(key) is int and owner.ndim and 0 <= key < len(owner):
            self._reads.inspect(owner)
            row = owner[key, ...]
            return row if row.ndim else self.use(row)
        if self._enters(owner, "__getitem__"):
            return self._await()
        if type(owner) in (tuple, list, dict):
            self.use(key)
            return self.members(owner)
        return self._apply([key]) if _is_traced(owner) else self.use(owner, key)

    def operate(self, operands: list[Any]) -> Any:
        return self._apply(operands) if any(map(_is_traced, operands)) else self.use(*operands)

    def update(self, target: Any, other: Any) -> Any:
        """An operator such as `+=`. A NumPy array stays one, though a Value is added to it."""
        result = self.operate([target, other])
        if result is not _TRACED or type(target) is not np.ndarray:
            return result
        self.updated = target
        return target

    def _is_answered(self, callee: Any, args: list[Any]) -> bool:
        """Whether it is a function of NumPy's that gets a Value, and so gives one."""
        name = "abs" if callee is abs else name_of(callee)
        return name not in (None, *INQUIRIES) and any(map(_is_traced, self._unwrap(args)))

    def _apply(self, operands: list[Any], *, is_composition: bool = False) -> Among:
        """An op holds some of its arrays by reference, and reads the rest of its arguments."""
        taken = self._taken
        taken.clear()

        items = self._unwrap(operands)
        lists = [item for item in items if type(item) in (tuple, list)]
        items = [item for item in items if type(item) not in (tuple, list)]
        items += (member for each in lists for member in self._reads.items(each))

        # An array that is given twice may be both an operand and, say, a shape.
        uses = Counter(memory_of(x) for x in items if is_composition and is_array(x))

        def read_the_rest() -> None:
            held = {memory for memory in taken if uses[memory] < 2}
            self.use(*(x for x in items if not (is_array(x) and memory_of(x) in held)))

        self.afterwards = read_the_rest
        return _TRACED

    def call(self, callee: Any, args: list[Any]) -> Any:
        reads = self._reads
        if callee is LOCAL_FUNCTION or _is_followed_function(callee):
            return self._await(*args)
        if _is_op(callee):
            return self._apply(args)
        if _is_composition(callee) or callee is _TRACED_METHOD or self._is_answered(callee, args):
            return self._apply(args, is_composition=True)
        if callee is _TRANSFORMED:
            return _TRACED
        if _is_transform(callee):
            return _TRANSFORMED if callee.__name__ == "vmap" else _TRACED
        if isinstance(callee, types.MethodType):
            return self.call(callee.__func__, [callee.__self__, *args])
        if isinstance(callee, functools.partial):
            return self.call(callee.func, [*callee.args, *args, *callee.keywords.values()])
        if type(callee).__module__ == "tenon._jit":
            function = callee._function
            return self.call(reads.adopt(function) if reads.is_outside(callee) else function, args)
        if self._enters(callee, "__call__"):
            return self._await(callee, *args)
        is_class = isinstance(callee, type) and _find(callee, "__new__") is object.__new__
        if is_class and _is_followed_function(reads.class_attribute(callee, "__init__")):
            return Among(callee, *args)
        return self._call_builtin(callee, args)

    def call_bare(self, callee: Any, frame: types.FrameType) -> Any:
        """Some built-in functions take their caller's variables for arguments."""
        if callee is super:
            variables = frame.f_locals
            return self.parent(
                variables.get("__class__"), variables.get(frame.f_code.co_varnames[0])
            )
        if callee is globals:
            return self._reads.adopt(frame.f_globals)
        if callee is locals or callee is vars:
            return dict(frame.f_locals)
        return self.call(callee, [])

    def _call_builtin(self, callee: Any, args: list[Any]) -> Any:
        if callee is id:
            self.identify(*args)
        if any(callee is each for each in _BLIND):
            return UNKNOWN
        if any(map(_is_unrepeatable, (callee, *args))):
            self._reads.repeatable = False
        if callee is super and len(args) == 2:
            return self.parent(*args)
        if callee is type and len(args) == 1:
            return args[0] if isinstance(args[0], Among) else type(args[0])
        if callee is zip or callee is enumerate:
            return _Rows(*map(self.members, args))
        if len(args) == 1 and any(callee is each for each in _REGROUPING):
            return self.iterator(*args)
        if callee is len and len(args) == 1:
            if not is_array(args[0]):
                return self.length(args[0])
            self._reads.inspect(args[0])
            return UNKNOWN
        if callee is setattr and len(args) == 3 and type(args[1]) is str:
            return self.store_attribute(args[1], args[2], args[0])
        if (callee is getattr or callee is hasattr) and len(args) > 1 and type(args[1]) is str:
            self.use(*args[2:])
            found = self.attribute(*args[:2])
            return UNKNOWN if found is ABSENT or callee is hasattr else found
        if not isinstance(callee, types.BuiltinFunctionType):
            return self.use(callee, *args)

        owner, name = callee.__self__, callee.__name__
        is_file = isinstance(owner, io.IOBase)
        if name in _RECORDING_METHODS and (is_file or type(owner) in _PLAIN):
            self._reads.record(owner)
            return self.use(*args)
        if type(owner) in _PLAIN and name in ("keys", "values", "items"):
            return (_Rows if name == "items" else Group)(self.members(owner))
        if type(owner) is dict and name == "get" and args and _is_key(args[0]):
            found = self._reads.item(owner, args[0])
            return Among(*args[1:]) if found is ABSENT else found
        if is_file:
            self._reads.repeatable = False
        return self.use(*args) if isinstance(owner, types.ModuleType) else self.use(callee, *args)
