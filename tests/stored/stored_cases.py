"""The programs that each release stores, with inputs and NumPy's results. Only add to them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

import tenon


class Case(NamedTuple):
    inputs: tuple
    build: Callable
    expected: Callable
    shows: str  # What its lowered text must hold when it is stored.
    dynamic: bool = False  # The first size of each input is left open.
    passes: str | None = None


def wave(*shape, dtype=np.float64):
    return np.sin(np.arange(1, np.prod(shape) + 1) ** 2).reshape(shape).astype(dtype)


def definite(count, n, dtype=np.float64):
    root = wave(count, n, n) * (1 + 0.5j * wave(n) if np.dtype(dtype).kind == "c" else 1)
    return (root @ root.conj().swapaxes(1, 2) + np.eye(n)).astype(dtype)


def linear_algebra(a, b):
    upper, info = tenon.cholesky_ex(a, upper=True)
    solution = tenon.cholesky_solve(tenon.cholesky(a), b)
    return solution, tenon.cholesky_inverse(upper, upper=True), tenon.spd_logdet(a), info


def rearrange(module, x):
    joined = module.concat([x, -x], axis=1)
    lower = module.tril(module.reshape(joined, [-1, 4, 2]), k=1)
    return module.stack([lower[:, ::-1, 0], module.where(x < 0, x, 1.0)], axis=0)


def constants(x):
    table = np.arange(120, dtype=np.float32).reshape(40, 3)  # Over 100 elements print as bytes.
    return (
        tenon.take(table, np.array([39, 2], np.int8), axis=0) * x + tenon.eye(2, 3),
        tenon.cast(x, "complex64") * np.complex64(1 - 2j),
        tenon.where(np.array([True, False, True]), x, -np.inf),
    )


def foreign(x, y):
    stored = tenon.ops.stored
    return stored.hypot(x, y), stored.scale(x, power=3), stored.cube(x), *stored.ends(y, axis=-1)


CASES = {
    "fused": Case(
        (wave(40_000), wave(40_000)[::-1]),
        lambda x, y: [tenon.sum(tenon.exp(-x * x) * y)],
        lambda x, y: [np.sum(np.exp(-x * x) * y)],
        "base.fused",
    ),
    "fused_dynamic": Case(
        (definite(700, 3),),
        lambda a: [tenon.logsumexp(tenon.cholesky(a @ a.mT), axis=[2]), tenon.mean(a, axis=[0])],
        lambda a: [logsumexp(np.linalg.cholesky(a @ a.swapaxes(1, 2)), axis=2), a.mean(0)],
        "base.fused",
        dynamic=True,
    ),
    "chain": Case(
        (wave(3, 12, 12),),
        lambda x: [tenon.tril(tenon.sqrt(x * x + 1.0) - tenon.log(2.0 + x) / 3.0)],
        lambda x: [np.tril(np.sqrt(x * x + 1) - np.log(2 + x) / 3)],
        "base.chain",
        passes="fold,chain,dce",
    ),
    "blas": Case(
        (wave(300, 300), wave(300, 300) + 1),
        lambda a, b: [a.mT @ b],
        lambda a, b: [a.T @ b],
        'kernel = "blas"',
    ),
    "lapack": Case(
        (definite(2, 4, np.complex128),),
        lambda a: [tenon.cholesky(a)],
        lambda a: [np.linalg.cholesky(a)],
        'kernel = "lapack"',
    ),
    "mixture": Case(
        (wave(256, 1, 3), wave(2, 3), definite(2, 3)),
        lambda x, mean, cov: [tenon.mvn_logpdf(x, mean, cov)],
        lambda x, mean, cov: [
            np.stack([multivariate_normal.logpdf(x[:, 0], mean[k], cov[k]) for k in (0, 1)], 1)
        ],
        'kernel = "mixture"',
    ),
    "rows": Case(
        (definite(5, 3), wave(5, 3, 7)),
        lambda a, b: [tenon.triangular_solve(a, b, upper=True, transpose_a=True)],
        lambda a, b: [np.linalg.solve(np.tril(a), b)],
        'kernel = "rows"',
    ),
    "simd": Case(
        (definite(9, 5, np.float32), wave(9, 5, 2, dtype=np.float32)),
        linear_algebra,
        lambda a, b: [np.linalg.solve(a, b), np.linalg.inv(a), np.linalg.slogdet(a)[1], [0] * 9],
        "la.spd_solve",
    ),
    "shapes": Case(
        (wave(3, 4),),
        lambda x: [rearrange(tenon, x)],
        lambda x: [rearrange(np, x)],
        "tensor<?x4xf64>",
        dynamic=True,
        passes="fold,cse,dce",
    ),
    "sizes": Case(
        (np.array(3),),
        lambda n: [tenon.eye(n, 5), tenon.full([n, 2], 1.5)],
        lambda n: [np.eye(n, 5), np.full((n, 2), 1.5)],
        "tensor<?x2xf32>",
    ),
    "constants": Case(
        (wave(3, dtype=np.float32),),
        constants,
        lambda x: [
            [[117, 118, 119], [6, 7, 8]] * x + np.eye(2, 3),
            x * (1 - 2j),
            [x[0], -np.inf, x[2]],
        ],
        "dense<",
    ),
    "foreign": Case(
        (wave(2, 3), wave(2, 3) - 0.5),
        foreign,
        lambda x, y: [
            np.hypot(x, y),
            x * 8,
            x**3 + 0.5,
            np.minimum.accumulate(y, 1),
            np.maximum.accumulate(y, 1),
        ],
        'tenon.symbol = "hypot"',
    ),
}
