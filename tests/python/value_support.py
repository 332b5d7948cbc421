"""Running NumPy code both as it is and under `jit`."""

import copy
import math
import textwrap

import numpy as np
from numpy.testing import assert_allclose

import tenon


def function_of(body, parameters="x", **names):
    """`body` has its statements parted by "; ", or on lines of their own."""
    names |= {"np": np, "tenon": tenon, "math": math}
    text = f"def f({parameters}):\n" + textwrap.indent(body.replace("; ", "\n"), "    ")
    exec(compile(text, "user.py", "exec"), names)
    return names["f"]


def assert_same(found, expected, tolerance=1e-12):
    if isinstance(expected, tuple | list):
        assert len(found) == len(expected)
        for pair in zip(found, expected, strict=True):
            assert_same(*pair, tolerance)
    elif expected is None:
        assert found is None
    else:
        found, expected = np.asarray(found), np.asarray(expected)
        assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
        tolerance = max(tolerance, 1e-5) if expected.dtype.char in "fF" else tolerance
        assert_allclose(found, expected, tolerance, tolerance)


def assert_as_numpy(function, *args, tolerance=1e-12):
    """The results agree, and so do the arguments afterwards."""
    plain, traced = copy.deepcopy(args), copy.deepcopy(args)
    expected = function(*plain)
    assert_same((tenon.jit(function)(*traced), traced), (expected, plain), tolerance)
