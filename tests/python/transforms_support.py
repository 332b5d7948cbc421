"""The transforms as plain Python loops over NumPy arrays, and ways to run the real ones."""

import dataclasses
import pickle

import numpy as np
from numpy.testing import assert_allclose

import tenon


def normal(*shape, dtype=np.float64, seed=0):
    return np.random.default_rng([seed, *shape]).standard_normal(shape).astype(dtype)


def stacked(results, axis=0):
    """A list of nested results, as nested arrays."""
    first = results[0]
    if isinstance(first, tuple | list):
        return type(first)(stacked(list(each), axis) for each in zip(*results, strict=True))
    if isinstance(first, dict):
        return {key: stacked([each[key] for each in results], axis) for key in first}
    return None if first is None else np.stack(results, axis)


def looped(function, in_axes, *args):
    """`vmap`, for arguments that are arrays."""
    pairs = list(zip(args, in_axes, strict=True))
    [count] = {x.shape[axis] for x, axis in pairs if axis is not None}
    items = ([x if axis is None else x.take(at, axis) for x, axis in pairs] for at in range(count))
    return stacked([function(*item) for item in items])


def scanned(step, carry, xs, reverse=False):
    ys = {}
    for at in sorted(range(len(xs)), reverse=reverse):
        carry, ys[at] = step(carry, xs[at])
    return carry, stacked([ys[at] for at in sorted(ys)])


def plain_while(condition, body, carry):
    while condition(carry):
        carry = body(carry)
    return carry


def assert_same(actual, expected):
    """In structure, dtype and shape, and to rounding in value."""
    if dataclasses.is_dataclass(expected):
        assert type(actual) is type(expected)
        assert_same(vars(actual), vars(expected))
    elif isinstance(expected, dict):
        assert list(actual) == list(expected)
        assert_same(list(actual.values()), list(expected.values()))
    elif isinstance(expected, tuple | list):
        assert type(actual) is type(expected)
        for pair in zip(actual, expected, strict=True):
            assert_same(*pair)
    elif expected is None or isinstance(expected, str):
        assert actual == expected
    else:
        expected = np.asarray(expected)
        assert isinstance(actual, np.ndarray)
        assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
        tolerance = 1e-4 if expected.dtype == np.float32 else 1e-10
        assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)


def _leaves(item):
    if isinstance(item, dict):
        item = list(item.values())
    if isinstance(item, tuple | list):
        return [leaf for part in item for leaf in _leaves(part)]
    return [] if item is None else [item]


def check(function, expected, *arrays):
    """`function(*arrays)` gives that: as it is, under `jit`, and as a program and its pickle."""
    assert_same(function(*arrays), expected)
    assert_same(tenon.jit(function)(*arrays), expected)
    with tenon.Program() as program:
        inputs = [program.input(f"x{at}", x.shape, x.dtype) for at, x in enumerate(arrays)]
        program.output(*_leaves(function(*inputs)))
    text = str(program)
    assert str(tenon.Program.parse(text)) == text
    for run in pickle.loads(pickle.dumps(program.compile())), program.compile(passes=""):
        assert_same(_leaves(run(*arrays)), _leaves(expected))
