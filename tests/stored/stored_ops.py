"""The Python ops and functions that stored programs and pickles name. Only add to this file."""

import numpy as np

import tenon


@tenon.register_op(schema="stored.cube(T[...] x, float shift = 0.5) -> T[...]", pure=True)
def cube(x, shift):
    return x**3 + shift


@tenon.register_op(name="stored.ends", infer_meta=lambda x: (x, x), output_names=["low", "high"])
def ends(x, axis: int = 0) -> tuple[np.ndarray, np.ndarray]:
    return np.minimum.accumulate(x, axis), np.maximum.accumulate(x, axis)


def double(x):
    return x * 2.0


@tenon.jit
def halve(x):
    return x / 2.0
