"""The example jobs agree with their textbook formulas, at sizes that are run in slices."""

import runpy
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal, norm

pytest.importorskip("tenon")


@pytest.fixture
def job(root):
    return lambda name: SimpleNamespace(**runpy.run_path(str(root / f"examples/jobs/{name}.py")))


def textbook_kalman(f, q, h, r, x, p, measurements):
    log_likelihood = 0
    for z in measurements:
        x, p = x @ f.T, f @ p @ f.T + q
        s = h @ p @ h.T + r
        residual = z - x @ h.T
        gain = p @ h.T @ np.linalg.inv(s)
        x, p = x + np.einsum("tij,tj->ti", gain, residual), p - gain @ h @ p
        distance = np.einsum("ti,tij,tj->t", residual, np.linalg.inv(s), residual)
        log_likelihood -= (distance + np.linalg.slogdet(2 * np.pi * s)[1]) / 2
    return x, p, log_likelihood


def test_kalman_filter(job):
    kalman = job("kalman")
    problem = kalman.make_problem(tracks=1001, steps=13)
    for actual, expected in zip(kalman.run(problem), textbook_kalman(*problem), strict=True):
        np.testing.assert_allclose(actual, expected, rtol=1e-9, atol=1e-11)


def test_kalman_filter_runs_from_saved_text(job, run_tenon, tmp_path):
    kalman = job("kalman")
    problem = kalman.make_problem(tracks=301, steps=13)
    (tmp_path / "kalman.mlir").write_text(str(kalman.filter_tracks.trace(*problem)))
    for name, array in problem._asdict().items():
        np.save(tmp_path / f"{name}.npy", array)
    outputs = ["x.npy", "p.npy", "log_likelihood.npy"]
    inputs = (f"{name}.npy" for name in problem._fields)
    run_tenon("run", "kalman.mlir", *inputs, *(word for x in outputs for word in ("-o", x)))
    for name, expected in zip(outputs, textbook_kalman(*problem), strict=True):
        np.testing.assert_allclose(np.load(tmp_path / name), expected, rtol=1e-9, atol=1e-11)


def test_mixture_e_step(job):
    mixture = job("mixture")
    problem = mixture.make_problem(points=5003, components=20, d=7)
    components = zip(problem.means, problem.covariances, strict=True)
    densities = [multivariate_normal.logpdf(problem.points, *each) for each in components]
    joint = np.transpose(densities) + np.log(problem.weights)
    marginal = logsumexp(joint, axis=1, keepdims=True)
    responsibilities, log_likelihood = mixture.run(problem)
    np.testing.assert_allclose(responsibilities, np.exp(joint - marginal), rtol=1e-10)
    np.testing.assert_allclose(log_likelihood, marginal.sum(), rtol=1e-12)


def test_vecchia_likelihood(job):
    vecchia = job("vecchia")
    problem = vecchia.make_problem(points=300)
    east, north, values, groups, length, nugget = problem
    distances = np.hypot(east[:, None] - east, north[:, None] - north)
    covariance = np.exp(-distances / length) + nugget * np.eye(len(east))
    expected = 0
    for *near, point in groups:
        weights = np.linalg.solve(covariance[np.ix_(near, near)], covariance[near, point])
        variance = covariance[point, point] - weights @ covariance[near, point]
        expected += norm.logpdf(values[point], weights @ values[near], np.sqrt(variance))
    np.testing.assert_allclose(vecchia.run(problem), expected, rtol=1e-10)
