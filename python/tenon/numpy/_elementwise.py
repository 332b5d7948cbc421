"""NumPy's ufuncs. Each is an op, or a few, and a rule for the dtype that they work in."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tenon._weak import is_number
from tenon.numpy._operands import (
    BOOL,
    COMPLEX,
    INTEGER,
    REAL,
    Array,
    DType,
    are_alike,
    as_type,
    as_types,
    base,
    common_dtype,
    copy_of,
    dtype_of,
    fits,
    inexact_dtype,
    into,
    is_weak,
    kind_of,
    operand,
    operand_or_number,
    read_dtype,
)

__all__ = [
    "abs",
    "absolute",
    "acos",
    "acosh",
    "add",
    "arccos",
    "arccosh",
    "arcsin",
    "arcsinh",
    "arctan",
    "arctan2",
    "arctanh",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "bitwise_and",
    "bitwise_invert",
    "bitwise_left_shift",
    "bitwise_not",
    "bitwise_or",
    "bitwise_right_shift",
    "bitwise_xor",
    "cbrt",
    "ceil",
    "conj",
    "conjugate",
    "copysign",
    "cos",
    "cosh",
    "deg2rad",
    "degrees",
    "divide",
    "equal",
    "erf",
    "erfc",
    "exp",
    "exp2",
    "expit",
    "expm1",
    "fabs",
    "fix",
    "float_power",
    "floor",
    "floor_divide",
    "fmax",
    "fmin",
    "fmod",
    "gammaln",
    "greater",
    "greater_equal",
    "heaviside",
    "hypot",
    "invert",
    "isfinite",
    "isinf",
    "isnan",
    "left_shift",
    "less",
    "less_equal",
    "lgamma",
    "log",
    "log1p",
    "log2",
    "log10",
    "logaddexp",
    "logical_and",
    "logical_not",
    "logical_or",
    "logical_xor",
    "maximum",
    "minimum",
    "mod",
    "multiply",
    "negative",
    "nextafter",
    "not_equal",
    "positive",
    "pow",
    "power",
    "rad2deg",
    "radians",
    "reciprocal",
    "remainder",
    "right_shift",
    "rint",
    "sign",
    "signbit",
    "sin",
    "sinh",
    "sqrt",
    "square",
    "subtract",
    "tan",
    "tanh",
    "true_divide",
    "trunc",
]  # fmt: skip

_Rule = Callable[[list[Any]], DType]


def _numeric(items: list[Any]) -> DType:
    dtype = common_dtype(items)
    return np.dtype(np.int8) if kind_of(dtype) == BOOL else dtype


def _inexact(items: list[Any]) -> DType:
    return inexact_dtype(common_dtype(items))


def _narrowest_float(items: list[Any]) -> DType:
    """Integers go to the first float that holds them all."""
    dtype = common_dtype(items)
    strong = [common_dtype([x]) for x in items if type(x) is bool or not is_weak(x)]
    if kind_of(dtype) >= REAL or not strong or (dtype == np.int64 and strong == [np.bool_]):
        return inexact_dtype(dtype)
    return functools.reduce(np.promote_types, strong, np.dtype(np.float16))


def _real_float(items: list[Any]) -> DType:
    dtype = _narrowest_float(items)
    if kind_of(dtype) == COMPLEX:
        raise TypeError(f"the function takes real numbers, but got {dtype}")
    return dtype


def _truth(_items: list[Any]) -> DType:
    return np.dtype(np.bool_)


def _keeps_floats(rule: _Rule) -> bool:
    return rule([np.dtype(np.float16)]) == np.float16


def _finish(result: Array, out: Array | None, where: Any) -> Array:
    if where is True:
        return into(out, result)
    if out is None:
        raise TypeError("'where' needs 'out', for the elements that it leaves out")
    result = as_type(result, np.promote_types(dtype_of(result), dtype_of(out)))
    return into(out, base.where(operand(where), result, as_type(out, dtype_of(result))))


def _named(function: Any, name: str) -> Any:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"NumPy's `{name}`, element by element."
    return function


def _unary(name: str, compute: Any = None, rule: _Rule = common_dtype) -> Callable[..., Array]:
    """Without `compute`, it is the op of that name."""
    compute, keeps_floats = compute or getattr(base, name), _keeps_floats(rule)

    def function(x: Any, /, out: Any = None, *, where: Any = True, dtype: Any = None) -> Array:
        if keeps_floats and dtype is None and are_alike(x, x):
            return _finish(compute(x), out, where)
        items = [operand_or_number(x)]
        (x,) = as_types(items, rule(items) if dtype is None else read_dtype(dtype))
        return _finish(compute(operand(x)), out, where)

    return _named(function, name)


def _binary(name: str, compute: Any = None, rule: _Rule = common_dtype) -> Callable[..., Array]:
    compute, keeps_floats = compute or getattr(base, name), _keeps_floats(rule)

    def function(
        x1: Any, x2: Any, /, out: Any = None, *, where: Any = True, dtype: Any = None
    ) -> Array:
        if keeps_floats and dtype is None and are_alike(x1, x2):
            return _finish(compute(x1, x2), out, where)
        items = [operand_or_number(x1), operand_or_number(x2)]
        operands = as_types(items, rule(items) if dtype is None else read_dtype(dtype))
        return _finish(compute(*operands), out, where)

    return _named(function, name)


def _compare(op: Any, x: Any, y: Any) -> Array:
    """Integers compare exactly, even if no dtype holds both."""
    if are_alike(x, y):
        return op(x, y)
    if kind_of(common_dtype([x, y])) == INTEGER:  # A traced number may not fit the other's dtype.
        x, y = (n if is_number(n) else as_type(n, dtype_of(n)) for n in (x, y))
    dtype = common_dtype([x, y])
    if kind_of(dtype) == INTEGER and any(is_number(n) and not fits(n, dtype) for n in (x, y)):
        if is_number(x) and is_number(y):
            return op((x > y) - (x < y), 0)
        x, y = ((math.inf if n > 0 else -math.inf) if is_number(n) else n for n in (x, y))
        dtype = inexact_dtype(dtype)
    elif dtype == np.float64 and not (is_number(x) or is_number(y)):
        kinds = dtype_of(x).kind + dtype_of(y).kind
        if kinds in ("iu", "ui"):
            signed, order = (x, (-1, 0)) if kinds == "iu" else (y, (0, -1))
            unsigned = op(*as_types([x, y], np.dtype(np.uint64)))
            return base.where(base.less(signed, 0), op(*order), unsigned)
    return op(*as_types([x, y], dtype))


def _comparison(name: str, op: Any = None, *, swaps: bool = False) -> Callable[..., Array]:
    compute = op or getattr(base, name)

    def function(x1: Any, x2: Any, /, out: Any = None, *, where: Any = True) -> Array:
        x, y = operand_or_number(x1), operand_or_number(x2)
        return _finish(_compare(compute, *((y, x) if swaps else (x, y))), out, where)

    return _named(function, name)


def _power(x: Any, y: Any) -> Array:
    if type(y) is int and y < 0:
        raise ValueError("pow: an integer cannot be raised to a negative power; make it a float")
    if type(y) is float and y == 0.5 and not is_number(x):
        return base.sqrt(x)
    return base.mul(x, x) if is_number(y) and y == 2 else base.pow(x, y)


def _positive(x: Array) -> Array:
    if kind_of(dtype_of(x)) == BOOL:
        raise TypeError("positive: it takes numbers, but got bool")
    return copy_of(x)


def _conjugate(x: Array) -> Array:
    return base.conj(x) if kind_of(dtype_of(x)) == COMPLEX else copy_of(x)


def _reciprocal(x: Array) -> Array:
    return as_type(base.div(1, x), dtype_of(x))


def _ignoring_nan(op: Any) -> Callable[..., Array]:
    def compute(x: Any, y: Any) -> Array:
        either = base.where(base.isnan(x), y, op(x, y))
        return base.where(base.isnan(y), x, either)

    return compute


def _step(x: Any, at_zero: Any) -> Array:
    x = as_type(x, common_dtype([x, at_zero]))
    return base.where(base.equal(x, 0), at_zero, base.maximum(base.sign(x), 0))


def _logistic(x: Array) -> Array:
    return base.div(1, base.add(base.exp(base.neg(x)), 1))


def _scaled(factor: float) -> Callable[..., Array]:
    return lambda x: base.mul(x, factor)


add = _binary("add")
subtract = _binary("subtract", base.sub)
multiply = _binary("multiply", base.mul)
divide = true_divide = _binary("divide", base.div, _inexact)
floor_divide = _binary("floor_divide", rule=_numeric)
remainder = mod = _binary("remainder", rule=_numeric)
fmod = _binary("fmod", rule=_numeric)
pow = power = _binary("pow", _power, _numeric)
float_power = _binary("float_power", _power, lambda xs: common_dtype([*xs, np.dtype(np.float64)]))
negative = _unary("negative", base.neg)
positive = _unary("positive", _positive)
square = _unary("square", lambda x: base.mul(x, x), _numeric)
reciprocal = _unary("reciprocal", _reciprocal, _numeric)
abs = absolute = _unary("abs")
fabs = _unary("fabs", base.abs, _real_float)
sign = _unary("sign")
conj = conjugate = _unary("conj", _conjugate, _numeric)
maximum = _binary("maximum")
minimum = _binary("minimum")
fmax = _binary("fmax", _ignoring_nan(base.maximum))
fmin = _binary("fmin", _ignoring_nan(base.minimum))
heaviside = _binary("heaviside", _step, _real_float)

floor = _unary("floor")
ceil = _unary("ceil")
trunc = fix = _unary("trunc")
rint = _unary("rint", base.round, _narrowest_float)

sqrt = _unary("sqrt")
cbrt = _unary("cbrt")
exp = _unary("exp")
exp2 = _unary("exp2", lambda x: base.pow(2, x), _narrowest_float)
expm1 = _unary("expm1")
log = _unary("log")
log1p = _unary("log1p")
log2 = _unary("log2")
log10 = _unary("log10")
logaddexp = _binary("logaddexp", rule=_narrowest_float)
expit = _unary("expit", _logistic, _inexact)
erf = _unary("erf")
erfc = _unary("erfc")
lgamma = gammaln = _unary("lgamma")

sin = _unary("sin")
cos = _unary("cos")
tan = _unary("tan")
asin = arcsin = _unary("asin")
acos = arccos = _unary("acos")
atan = arctan = _unary("atan")
atan2 = arctan2 = _binary("atan2", rule=_narrowest_float)
hypot = _binary("hypot", rule=_narrowest_float)
sinh = _unary("sinh")
cosh = _unary("cosh")
tanh = _unary("tanh")
asinh = arcsinh = _unary("asinh")
acosh = arccosh = _unary("acosh")
atanh = arctanh = _unary("atanh")
deg2rad = radians = _unary("deg2rad", _scaled(math.pi / 180), _real_float)
rad2deg = degrees = _unary("rad2deg", _scaled(180 / math.pi), _real_float)

isfinite = _unary("isfinite")
isinf = _unary("isinf")
isnan = _unary("isnan")
signbit = _unary("signbit", rule=_narrowest_float)
copysign = _binary("copysign", rule=_narrowest_float)
nextafter = _binary("nextafter", rule=_narrowest_float)

equal = _comparison("equal")
not_equal = _comparison("not_equal")
less = _comparison("less")
less_equal = _comparison("less_equal")
greater = _comparison("greater", base.less, swaps=True)
greater_equal = _comparison("greater_equal", base.less_equal, swaps=True)

logical_and = _binary("logical_and", base.bitwise_and, _truth)
logical_or = _binary("logical_or", base.bitwise_or, _truth)
logical_xor = _binary("logical_xor", base.bitwise_xor, _truth)
logical_not = _unary("logical_not", base.bitwise_not, _truth)

bitwise_and = _binary("bitwise_and")
bitwise_or = _binary("bitwise_or")
bitwise_xor = _binary("bitwise_xor")
bitwise_invert = bitwise_not = invert = _unary("bitwise_invert", base.bitwise_not)
bitwise_left_shift = left_shift = _binary("bitwise_left_shift", base.left_shift, _numeric)
bitwise_right_shift = right_shift = _binary("bitwise_right_shift", base.right_shift, _numeric)
