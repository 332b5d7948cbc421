"""Fixtures for the tests of the Python package."""

import types

import numpy as np
import pytest

import tenon


@pytest.fixture(params=["generated", "from_schema"])
def api(request):
    """The bundled ops, as generated functions and as `tenon.ops` makes them."""
    if request.param == "generated":
        return tenon
    names = [name for name in tenon.ops if name.startswith(("base.", "la."))]
    return types.SimpleNamespace(**{name.partition(".")[2]: tenon.ops[name] for name in names})


@pytest.fixture
def spd():
    """Makes a batch of positive definite matrices."""

    def make(*shape, dtype=np.float64):
        m = np.random.default_rng(0).standard_normal(shape)
        return (m @ m.swapaxes(-1, -2) + shape[-1] * np.eye(shape[-1])).astype(dtype)

    return make
