"""@tenon.register_op: a Python function as an op."""

import functools
import inspect
import re
import traceback
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tenon import _core
from tenon._annotations import write_schema
from tenon._schema import Param, Schema, schema

Function = Callable[..., Any]


class Definition(NamedTuple):
    """What a Python op's schema does not say."""

    module: str
    infer: Function | None
    infer_changes: int  # How often the op has been redefined with another `infer`.
    text: str
    functions: tuple[Function, Function | None]  # As the extension calls them.


definitions: dict[str, Definition] = {}


def redefined_functions(name: str, text: str) -> tuple[Function, Function | None]:
    """What runs in place of the functions of an op that has been retired."""
    if definitions[name].text != text:
        raise TypeError(f"{text} has been redefined with another schema; look the op up again")
    body, infer = definitions[name].functions
    return body, infer or (lambda *_: ())


class MetaTensor(NamedTuple):
    """The type of an operand or a result. In `shape`, None is a size that is not known yet."""

    shape: tuple[Any, ...]
    dtype: Any

    @property
    def ndim(self) -> int:
        return len(self.shape)


def _adapt(function: Function, names: list[str]) -> Function:
    """Makes `function` take an argument for each of `names` by position.

    If each of its own parameters is named after one of those, it gets just these.
    """
    try:
        signature = inspect.signature(function)
    except ValueError:  # A function written in C may have none.
        return function

    own = signature.parameters
    plain = all(parameter.kind <= parameter.POSITIONAL_OR_KEYWORD for parameter in own.values())
    if plain and list(own) == names:
        return function
    if not own.keys() <= set(names):
        try:
            signature.bind(*names)
        except TypeError:
            raise TypeError(f"{_title(function)} must take ({', '.join(names)})") from None
        return function

    def adapted(*arguments: Any) -> Any:
        bound = signature.bind_partial()
        bound.arguments.update((name, arguments[names.index(name)]) for name in own)
        return function(*bound.args, **bound.kwargs)

    return adapted


def _title(function: Function) -> str:
    return getattr(function, "__name__", repr(function))


def _checked(infer: Function, op: Schema) -> Function:
    """Makes an infermeta function give a tuple with a MetaTensor or None for each result."""
    count = len(op.results)
    any_count = count > 0 and "list" in op.results[-1].flags

    def checked(*arguments: Any) -> tuple[Any, ...]:
        returned = infer(*arguments)
        if returned is None:
            return ()  # It only checks; the schema's patterns say the rest.
        several = isinstance(returned, tuple | list) and not isinstance(returned, MetaTensor)
        types = tuple(returned) if several else (returned,)
        if not all(item is None or isinstance(item, MetaTensor) for item in types):
            raise TypeError(f"the infer_meta of {op.name} must return MetaTensors: {returned!r}")
        if len(types) != count and not any_count:
            raise ValueError(f"the infer_meta of {op.name} must give {count} results: {returned!r}")
        return types

    return checked


def _running_module() -> str:
    """The module to import for this registration to happen again. The body may be a library's."""
    frames = (frame for frame, _ in traceback.walk_stack(inspect.currentframe()))
    scopes = (frame.f_globals for frame in frames if frame.f_code.co_name == "<module>")
    return next(scopes, {}).get("__name__", "__main__")


def _define(
    text: str, body: Function, infer: Function | None, grad: Function | str | None, pure: bool
) -> str:
    """Registers an op, and a function that is its `grad`: both or neither."""
    name = text.partition("(")[0].strip()

    functions: Any = None

    def bind() -> tuple[Function, Function | None]:
        nonlocal functions
        op = schema(name)
        if callable(grad):
            _define_gradient(op, grad, pure)
        names = [param.name for param in op.params]
        functions = _adapt(body, names), infer and _checked(_adapt(infer, names), op)
        return functions

    doc = inspect.getdoc(body) if inspect.isfunction(body) else None
    grad_name = f"{name}_grad" if callable(grad) else grad
    _core.define(name, text, doc, grad_name, bool(infer), pure, bind)
    earlier = definitions.get(name)
    changes = earlier.infer_changes + (earlier.infer is not infer) if earlier else 0
    definitions[name] = Definition(_running_module(), infer, changes, text, functions)
    return name


def _define_gradient(op: Schema, function: Function, pure: bool) -> None:
    """Registers `function`, whose parameters name what it needs, as the gradient op of `op`."""
    operands = [param for param in op.params if param.kind == "tensor"]
    if any("list" in param.flags for param in (*operands, *op.results)):
        raise TypeError(f"{op.name} has a list, so its grad must be an op and not a function")

    offered = {param.name: param for param in (*op.results, *op.params)}
    offered |= {f"grad_{result.name}": result for result in op.results}
    wanted = list(inspect.signature(function).parameters)
    for name in wanted:
        if name not in offered:
            raise TypeError(f"{_title(function)} takes '{name}', but may take {', '.join(offered)}")

    def type_of(param: Param) -> str:
        """A size that the op reported is an ordinary one to its gradient."""
        return re.sub(r"!|\s*<=\s*\w+", "", param.type_text)

    # It takes every operand, used or not, because those give its results' types.
    names = list(dict.fromkeys([*(param.name for param in operands), *wanted]))
    params = ", ".join(f"{type_of(offered[name])} {name}" for name in names)
    results = ", ".join(f"{type_of(param)} grad_{param.name}" for param in operands)
    where = re.search(r"\swhere\s[^\"]*$", op.text)
    text = f"{op.name}_grad({params}) -> ({results}){where[0] if where else ''}"
    infer = None if "pattern" in op.flags else lambda *arguments: arguments[: len(operands)]
    _define(text, _allow_none(function, names, len(operands)), infer, None, pure)


def _allow_none(function: Function, names: list[str], count: int) -> Function:
    """Lets a gradient function give None for an integer or bool among its `count` operands."""
    adapted = _adapt(function, names)

    def fill(gradient: Any, operand: Any) -> Any:
        is_exact = operand is not None and operand.dtype.kind in "biu"
        return np.zeros_like(operand) if gradient is None and is_exact else gradient

    def body(*arguments: Any) -> Any:
        gradients = adapted(*arguments)
        if count > 1 and isinstance(gradients, tuple | list) and len(gradients) == count:
            return tuple(map(fill, gradients, arguments))
        return gradients

    body.__doc__ = function.__doc__
    return body


def register_op(
    function: Function | None = None,
    /,
    *,
    name: str | None = None,
    infer_meta: Function | None = None,
    schema: str | None = None,
    input_names: Sequence[str] | None = None,
    output_names: Sequence[str] | None = None,
    inplace_map: Mapping[str, str] | None = None,
    grad: Function | str | None = None,
    pure: bool = False,
) -> Any:
    """Makes a function an op, and returns that op.

    The function gets NumPy arrays, or on a GPU a `tenon.Tensor` for each operand.

    Give `infer_meta`, which maps MetaTensors and attributes to the results' MetaTensors; the schema
    then follows from the annotations. Or give `schema`, whose shape patterns do that job.

    `name` is the function's by default, in the dialect py_op. `input_names` says which parameters
    are operands. `inplace_map` maps each operand that the function updates to its result. `grad` is
    the gradient op, its name, or a function to make one of. `pure` promises that equal arguments
    give equal results and that nothing else happens, so passes may merge, fold or drop the op.
    """
    if function is None:
        return functools.partial(
            register_op,
            name=name,
            infer_meta=infer_meta,
            schema=schema,
            input_names=input_names,
            output_names=output_names,
            inplace_map=inplace_map,
            grad=grad,
            pure=pure,
        )

    name = name or _title(function)
    if schema is None:
        if infer_meta is None:
            raise TypeError(f"register_op: {name} needs infer_meta= or schema=")
        schema = write_schema(function, infer_meta, input_names, output_names, inplace_map or {})
    elif input_names or output_names or inplace_map:
        raise TypeError("register_op: a schema names its own inputs, outputs and in-place operands")

    schema = schema.strip()
    text = name + schema if schema.startswith("(") else schema
    if text.startswith("<lambda>"):
        raise TypeError("register_op: a lambda needs name=")
    if "." not in text.partition("(")[0]:
        text = "py_op." + text

    grad = grad.name if isinstance(grad, _core.Op) else grad
    return _core.Op(_define(text, function, infer_meta, grad, pure))
