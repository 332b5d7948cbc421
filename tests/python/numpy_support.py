"""The ways to run a function of `tenon.numpy`, and comparison with NumPy's."""

import numpy as np

import tenon


def leaves(result):
    is_nested = isinstance(result, tuple | list)
    return [leaf for part in result for leaf in leaves(part)] if is_nested else [result]


def _as_arrays(function):
    return lambda *args: tuple(map(tenon.numpy.asarray, leaves(function(*args))))


def eagerly(function, *arrays):
    return function(*arrays)


def jitted(function, *arrays):
    return tenon.jit(function)(*arrays)


def _batches(arrays):
    """The arrays as the last of three items, of which the first is reversed."""
    return [np.stack([np.flip(x), x, x]) for x in arrays]


def mapped(function, *arrays):
    return [y[-1] for y in tenon.vmap(_as_arrays(function))(*_batches(arrays))]


def scanned(function, *arrays):
    _, ys = tenon.scan(lambda _, xs: (None, _as_arrays(function)(*xs)), None, _batches(arrays))
    return [y[-1] for y in ys]


def with_unknown_sizes(function, *arrays):
    with tenon.Program() as program:
        inputs = [program.input(f"x{at}", [None] * x.ndim, x.dtype) for at, x in enumerate(arrays)]
        program.output(*_as_arrays(function)(*inputs))
    return program.compile()(*arrays)


def assert_agrees(actual, expected, about, *, epsilons=8, floor=0.0):
    """In dtype, shape and value. An error is relative to the element, or to `floor` if more."""
    for ours, theirs in zip(leaves(actual), leaves(expected), strict=True):
        ours, theirs = np.asarray(ours), np.asarray(theirs)  # noqa: PLW2901
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape), about
        if theirs.dtype.kind not in "fc":
            np.testing.assert_array_equal(ours, theirs, about)
            continue
        limits = np.finfo(theirs.dtype)
        relative = epsilons * float(limits.eps)
        absolute = relative * max(floor, float(limits.tiny))
        np.testing.assert_allclose(ours, theirs, relative, absolute, err_msg=about)
