"""Getting NumPy code traced where NumPy does not hand a Value back to us.

That is so for a function that only converts its arguments, such as `np.array([a, b])`, and for an
array that NumPy made and that is then to hold Values, as in `out = np.zeros(n); out[0] = a`. Both
end in a refusal, at which we know what was being done. The function is then traced again, with that
NumPy function replaced as it is loaded, or with a Value in that variable. So nothing is replaced in
code that can be traced as it is.
"""

import threading
import types
import weakref
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numpy as np

from tenon import _core, _dispatch
from tenon._errors import describe_refusal
from tenon._runtime import ops

_MAKE_IT = "make the array with tenon.numpy, or with np.zeros_like of a Value"
_TAKE_IT = "use np.take, or tenon.numpy.asarray(array)[...]"
_lending = threading.Lock()


class Retrace(Exception):
    """The trace failed, and another may not."""


class Doing(NamedTuple):
    """What an instruction does with what: "call" a function, or "index" or "write" an array."""

    verb: str
    subject: Any


def _holds_value(item: Any) -> bool:
    is_list = isinstance(item, list | tuple)
    return any(map(_holds_value, item)) if is_list else isinstance(item, _core.Value)


class _StandIn:
    """A function of NumPy's that also takes Values. Another thread may come by it, unharmed."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.users = 0

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        if _holds_value([args, *keywords.values()]):
            return _dispatch.answer(_dispatch.name_of(self.function) or "", args, keywords)
        return self.function(*args, **keywords)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.function, name)


def _original(item: Any) -> Any:
    return item.function if type(item) is _StandIn else item


def _root(array: np.ndarray) -> np.ndarray:
    return array.base if isinstance(array.base, np.ndarray) else array


def _describe(function: Any) -> tuple[str, str | None]:
    """Its name, and what to use in its place if it is a numerical library's."""
    if own := _dispatch.name_of(function):
        return f"np.{own}", _dispatch.alternative(own)
    name, module = function.__name__, getattr(function, "__module__", None) or "builtins"
    if isinstance(function, type) and issubclass(function, np.generic):
        return f"np.{name}", f"use astype(np.{name})"
    is_numerical = module.partition(".")[0] in ("numpy", "scipy", "math", "cmath")
    advice = _dispatch.alternative(name) if is_numerical else None
    return f"{module}.{name}".removeprefix("builtins."), advice


class Adapter:
    """That of one trace. `remedies` has what earlier ones found, and gains what this one does."""

    def __init__(
        self,
    ) -> None:
        self.remedies: set[Hashable] = set()
        self.refusal: tuple[TypeError, Hashable] | None = None  # Of the current instruction.
        self._births: dict[int, tuple[weakref.ref[np.ndarray], Hashable]] = {}
        self._replaced: list[tuple[weakref.ref[np.ndarray], str]] = []

    def refuse(self, use: str, advice: str, code: Any, doing: Doing | None) -> TypeError:
        """Words a refusal for what the user's code is doing, and looks for a remedy."""
        remedy: Hashable = None
        match doing:
            case "write", np.ndarray() as array:
                use, advice, remedy = "no NumPy array can hold it", _MAKE_IT, self._birth(array)
            case "index", np.ndarray() as array:
                use, remedy = "it cannot index a NumPy array", self._birth(array)
                advice = _TAKE_IT
            case "index", joiner if joiner is np.r_ or joiner is np.c_:
                use, advice = "np.r_ and np.c_ cannot take it", "use np.hstack or np.column_stack"
            case "index", _ if use.startswith("NumPy"):  # The array has no name, as in `f()[i]`.
                use, advice = "it cannot index a NumPy array", _TAKE_IT
            case "call", types.BuiltinMethodType(__self__=np.ndarray() as array, __name__=name):
                use, remedy = f"a NumPy array's {name}() cannot take it", self._birth(array)
                advice = f"use np.{name}(array, ...)" if _dispatch.find(name) else _MAKE_IT
            case "call", function if hasattr(function := _original(function), "__name__"):
                name, better = _describe(function)
                use, advice = f"{use} in {name}()", better or advice
                if _dispatch.find(_dispatch.name_of(function) or ""):
                    remedy = code, id(function)
        error = TypeError(describe_refusal(use, advice))
        self.refusal = error, remedy
        return error

    def _birth(self, array: np.ndarray) -> Hashable:
        """The store by which its memory first came into a variable, or None."""
        born, site = self._births.get(id(_root(array)), (lambda: None, None))
        return site if born() is _root(array) else None

    def lend(self, code: types.CodeType, namespace: dict[str, Any], name: str) -> Any:
        """Replaces a function that `code` is about to load, if it must. Gives what undoes that."""
        if not self.remedies or (code, id(_original(namespace.get(name)))) not in self.remedies:
            return None
        with _lending:
            if type(stand_in := namespace[name]) is not _StandIn:
                stand_in = namespace[name] = _StandIn(stand_in)
            stand_in.users += 1

        def restore() -> None:
            with _lending:
                stand_in.users -= 1
                if not stand_in.users:
                    namespace[name] = stand_in.function

        return restore

    def stored(self, site: Hashable, name: str, array: np.ndarray) -> Any:
        """Notes a new array in a variable. Gives the Value that is to replace it, if any."""
        root = _root(array)
        if self._birth(array) or array.dtype.kind not in "biufc":
            return None
        if site not in self.remedies:
            self._births[id(root)] = weakref.ref(root), site
            return None
        self._replaced.append((weakref.ref(root), name))
        if array.flags.c_contiguous and not array.reshape(-1).view(np.uint8).any():
            return ops.base.full(array.shape, False, array.dtype)
        return ops.base.constant(array)

    def check_replaced(self) -> None:
        """An array that is still alive has another name, which would miss the updates."""
        while self._replaced:
            array, name = self._replaced.pop()
            if array() is not None:
                raise TypeError(
                    f"jit: the NumPy array '{name}' is to hold Values, but something else refers "
                    f"to it too; {_MAKE_IT}"
                )
