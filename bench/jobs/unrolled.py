"""The Kalman filter of examples/jobs without `vmap` or `scan`: batched by hand, and unrolled."""

from typing import Any

import numpy as np

import tenon
from examples.jobs.kalman import Problem


def step(model: tuple[Any, ...], estimate: tuple[Any, ...], z: Any) -> Any:
    """Predicts, and then updates with the measurements `z`. States are rows, [tracks, 1, 6]."""
    f, q, h, r = model
    x, p, log_likelihood = estimate
    x = x @ f.mT
    p = f @ p @ f.mT + q
    hp = h @ p
    factor = tenon.cholesky(hp @ h.mT + r)
    gain = tenon.triangular_solve(factor, hp)
    surprise = tenon.triangular_solve(factor, (z - x @ h.mT).mT).mT
    diagonal = tenon.diagonal(factor, axis1=1, axis2=2)[:, None]
    terms = tenon.log(diagonal) + 0.5 * (surprise * surprise + np.log(2 * np.pi))
    return x + surprise @ gain, p - gain.mT @ gain, log_likelihood - tenon.sum(terms, axis=[1, 2])


@tenon.jit
def advance(model: tuple[Any, ...], estimate: tuple[Any, ...], measurements: Any) -> Any:
    """Several steps in one program, so that a slice of the tracks stays in the cache for all."""
    for time in range(measurements.shape[0]):
        estimate = step(model, estimate, measurements[time, :, None])
    return estimate


def run(problem: Problem) -> tuple[Any, Any, Any]:
    """The last states and covariances, and the log-likelihoods."""
    estimate = problem.state[:, None], problem.covariance, np.zeros(len(problem.state))
    for time in range(0, len(problem.measurements), 10):
        estimate = advance(problem[:4], estimate, problem.measurements[time : time + 10])
    x, p, log_likelihood = estimate
    return x[:, 0], p, log_likelihood
