"""Gradients of broadcast operands: right, finite beside failed items, and not held per item."""

import subprocess
import sys
import types

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tenon
from tenon import _summing


@pytest.fixture(params=["torch", "jax"])
def framework(request):
    """The words in which the two differ. `grad` takes the places of the operands."""
    if request.param == "torch":
        torch = pytest.importorskip("torch")
        yield types.SimpleNamespace(
            op=tenon.torch.op, xp=torch, grad=torch.func.grad, vmap=torch.vmap
        )
        return
    jax = pytest.importorskip("jax")
    jax.clear_caches()  # A trace has the size of the slices in it.
    with jax.enable_x64(True):
        yield types.SimpleNamespace(op=tenon.jax.op, xp=jax.numpy, grad=jax.grad, vmap=jax.vmap)


@pytest.fixture
def tiny_slices(monkeypatch):
    monkeypatch.setattr(_summing, "_SLICE_ELEMENTS", 1)


@pytest.fixture(scope="module")
def slices():
    """Registers `summed.affine`. Gives the number of items in each call of its gradient op."""
    counts = []

    def gradient(x, w, scale, k, grad_out):
        counts.append(grad_out[..., 0].size)
        spread = (k * grad_out * x * w).reshape(-1, x.shape[-1]).sum(0)
        return k * grad_out * w * scale, k * grad_out * x * scale, spread

    tenon.register_op(
        lambda x, w, scale, k: k * x * w * scale,
        schema="summed.affine(T[..., n] x, T[..., n] w, T[n] scale, float k = 3) -> T[..., n]",
        grad=gradient,
    )
    return counts


def sum_to(array, shape):
    padded = (1,) * (array.ndim - len(shape)) + shape
    return array.sum(tuple(np.flatnonzero(np.not_equal(padded, array.shape)))).reshape(shape)


def density_gradients(x, mean, cov, weights):
    """Of the weighted sum of log densities, for each item."""
    inverse = np.linalg.inv(cov)
    z = (inverse @ (x - mean)[..., None])[..., 0]
    weighted = weights[..., None] * z
    outer = weighted[..., None] * z[..., None, :]
    return -weighted, weighted, (outer - weights[..., None, None] * inverse) / 2


@pytest.mark.parametrize(
    "batches",
    [
        ((50,), (), ()),
        ((), (50,), ()),
        ((50,), (), (50,)),
        ((37, 1), (3,), (3,)),
        ((37,), (3, 1), (3, 1)),
        ((11, 1, 13), (11, 2, 13), (2, 1)),
        ((0,), (), ()),
    ],
)
@pytest.mark.parametrize("places", [(0, 1, 2), (0,)])
def test_densities(framework, tiny_slices, normal, covariance, batches, places):
    arrays = [normal(*batches[0], 3), normal(*batches[1], 3), covariance(*batches[2], 3, 3)]
    weights = normal(*np.broadcast_shapes(*batches))

    def loss(*operands):
        return (framework.op("la.mvn_logpdf")(*operands) * framework.xp.asarray(weights)).sum()

    actual = framework.grad(loss, places)(*map(framework.xp.asarray, arrays))
    for found, each, array in zip(
        actual, density_gradients(*arrays, weights), arrays, strict=False
    ):
        assert_allclose(found, sum_to(each, array.shape), atol=1e-12)


@pytest.mark.parametrize("name", ["triangular_solve", "cholesky_solve", "spd_solve"])
def test_solves_equal_the_sums_of_their_items(framework, tiny_slices, normal, covariance, name):
    arrays = [covariance(5, 1, 3, 3), normal(21, 3, 2)]
    gradients = framework.grad(lambda *x: (framework.op(f"la.{name}")(*x) ** 2).sum(), (0, 1))
    spread = [np.broadcast_to(array, (5, 21, *array.shape[-2:])).copy() for array in arrays]
    actual, each = (gradients(*map(framework.xp.asarray, given)) for given in (arrays, spread))
    for found, items, array in zip(actual, each, arrays, strict=True):
        assert_allclose(found, sum_to(np.asarray(items), array.shape), atol=1e-12)


def test_vmap_inside_and_outside(framework, tiny_slices, normal, covariance):
    arrays = [normal(40, 3), normal(3), covariance(3, 3)]
    each = density_gradients(*arrays, np.ones(40))
    operands = list(map(framework.xp.asarray, arrays))
    density, axes = framework.op("la.mvn_logpdf"), (0, None, None)

    inside = framework.grad(lambda *x: framework.vmap(density, axes)(*x).sum(), (0, 1, 2))
    for found, gradient, array in zip(inside(*operands), each, arrays, strict=True):
        assert_allclose(found, sum_to(gradient, array.shape))
    for places in [(0,), (0, 1, 2)]:
        outside = framework.vmap(framework.grad(density, places), axes)
        for found, gradient in zip(outside(*operands), each, strict=False):
            assert_allclose(found, gradient)


def test_a_third_partys_op_runs_in_slices(framework, tiny_slices, slices, normal):
    x, w, scale = normal(2, 50, 4), normal(4), normal(4)
    operands = list(map(framework.xp.asarray, (x, w, scale)))
    gradients = framework.grad(lambda *x: framework.op("summed.affine")(*x).sum(), (0, 1, 2))
    expected = [np.broadcast_to(3 * w * scale, x.shape), 3 * x * scale, 3 * x * w]

    slices.clear()
    for found, each, array in zip(gradients(*operands), expected, (x, w, scale), strict=True):
        assert_allclose(found, sum_to(each, array.shape))
    assert sum(slices) == 100
    assert max(slices) <= 8
    mapped = framework.vmap(gradients, (0, None, None))(*operands)
    for found, each in zip(mapped, [expected[0], *(e.sum(1) for e in expected[1:])], strict=True):
        assert_allclose(found, each)


def test_a_failed_factor_that_the_loss_leaves_out(framework):
    xp = framework.xp
    matrices, b = xp.asarray(np.stack([np.eye(2), -np.eye(2)])), xp.asarray(np.ones((2, 1)))

    def of_factors(s):
        factor, info = framework.op("la.cholesky_ex")(s * matrices)
        return xp.where(info[:, None, None] == 0, factor, 0).sum()

    def of_solutions(s, b):
        factor = framework.op("la.cholesky_ex")(s * matrices)[0]
        inverse = framework.op("la.cholesky_inverse")(factor)
        solves = (
            framework.op(f"la.{name}_solve")(factor, b) for name in ("cholesky", "triangular")
        )
        return inverse[0].sum() + sum(solution[0].sum() for solution in solves)

    one = xp.asarray(np.array(1.0))
    assert_allclose(framework.grad(of_factors)(one), 1)
    assert_allclose(framework.grad(of_solutions, 0)(one, b), -2 - 2 - 1)
    assert_allclose(framework.grad(of_solutions, 1)(one, b), [[2], [2]])


@pytest.mark.parametrize("name", ["cholesky", "spd_logdet", "spd_solve", "mvn_logpdf"])
def test_jaxs_nan_items_that_the_loss_leaves_out(tiny_slices, name):
    jax = pytest.importorskip("jax")
    matrices = np.float32([np.eye(2), -np.eye(2)])[:, None]
    shared = np.linspace(0, 1, 60, dtype=np.float32).reshape(30, 2)

    def loss(s, shared, matrices):
        others = {"spd_solve": [shared[..., None]], "mvn_logpdf": [shared, shared[0]]}.get(name, [])
        operands = [*others, s * matrices] if name == "mvn_logpdf" else [s * matrices, *others]
        return tenon.jax.op(f"la.{name}")(*operands)[0].sum()

    gradients = jax.grad(loss, (0, 1))
    pairs = zip(gradients(1.0, shared, matrices), gradients(1.0, shared, matrices[:1]), strict=True)
    for beside, alone in pairs:
        assert np.isfinite(alone).all()
        assert_allclose(beside, alone, 1e-5, 1e-6)


@pytest.mark.parametrize("dynamic", [False, True])
def test_torch_compiles_the_loop_as_one_operator(tiny_slices, normal, covariance, dynamic):
    torch = pytest.importorskip("torch")
    density = torch.compile(
        tenon.torch.op("la.mvn_logpdf"), backend="aot_eager", fullgraph=True, dynamic=dynamic
    )
    for count in (30, 41):
        arrays = [normal(count, 3), normal(3), covariance(3, 3)]
        leaves = [torch.tensor(array, requires_grad=True) for array in arrays]
        density(*leaves).sum().backward()
        for leaf, each in zip(leaves, density_gradients(*arrays, np.ones(count)), strict=True):
            assert_allclose(leaf.grad, sum_to(each, tuple(leaf.shape)))


def test_a_second_derivative_is_still_refused(framework, tiny_slices, normal):
    x, cov = framework.xp.asarray(normal(30, 2)), framework.xp.asarray(np.eye(2))
    first = framework.grad(lambda mean: framework.op("la.mvn_logpdf")(x, mean, cov).sum())
    with pytest.raises(NotImplementedError, match="has no gradient"):
        framework.grad(lambda mean: first(mean).sum())(x[0])


PEAK = """
import re, sys, numpy as np, tenon

bridge = getattr(tenon, sys.argv[1])
if sys.argv[1] == "jax":
    from jax import grad, numpy as xp, vmap
else:
    import torch as xp
    from torch.func import grad, vmap

def peak():
    return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024

density, solve = bridge.op("la.mvn_logpdf"), bridge.op("la.spd_solve")
axes = (0, None, None)
functions = [
    grad(lambda *x: density(*x).sum(), (0, 1, 2)),
    grad(lambda *x: vmap(density, axes)(*x).sum(), (0, 1, 2)),
    vmap(grad(density), axes),
    grad(lambda x, _, cov: solve(cov, x[..., None]).sum(), (0, 2)),
    grad(lambda x, _, cov: vmap(solve, (None, 0))(cov, x[..., None]).sum(), (0, 2)),
]
for count in (500, 20_000):
    before = peak()
    x, cov = (xp.asarray(a.astype("float32")) for a in (np.ones((count, 64)), np.eye(64)))
    for function in functions:
        np.asarray(function(x, x[0], cov)[0])
print(peak() - before)
"""


@pytest.mark.parametrize("name", ["torch", "jax"])
def test_no_matrix_is_held_for_each_point(name):
    pytest.importorskip(name)
    each = 20_000 * 64 * 64 * 4
    assert int(subprocess.check_output([sys.executable, "-c", PEAK, name])) < each / 3
