"""A Kalman filter over many tracks at once, with each track's log-likelihood."""

from typing import Any, NamedTuple

import numpy as np

import tenon


class Problem(NamedTuple):
    transition: Any  # [6, 6]
    process_noise: Any  # [6, 6]
    sensor: Any  # [3, 6]
    sensor_noise: Any  # [3, 3]
    state: Any  # [tracks, 6]
    covariance: Any  # [tracks, 6, 6]
    measurements: Any  # [steps, tracks, 3]


def filter_track(f: Any, q: Any, h: Any, r: Any, x: Any, p: Any, measurements: Any) -> Any:
    """One track's last state and covariance, and its log-likelihood."""

    def step(estimate: Any, z: Any) -> Any:
        x, p, log_likelihood = estimate
        x = f @ x
        p = f @ p @ f.mT + q
        hp = h @ p
        factor = tenon.cholesky(hp @ h.mT + r)
        gain = tenon.triangular_solve(factor, hp)
        surprise = tenon.triangular_solve(factor, (z - h @ x)[:, None])[:, 0]
        terms = tenon.log(tenon.diagonal(factor)) + 0.5 * (surprise * surprise + np.log(2 * np.pi))
        return (x + surprise @ gain, p - gain.mT @ gain, log_likelihood - tenon.sum(terms)), None

    return tenon.scan(step, (x, p, 0.0), measurements)[0]


# The tracks share the model, and lie along the measurements' second axis.
filter_tracks = tenon.vmap(filter_track, in_axes=(None, None, None, None, 0, 0, 1))


def run(problem: Problem) -> tuple[Any, Any, Any]:
    """The last states and covariances, and the log-likelihoods."""
    return filter_tracks(*problem)


def make_problem(tracks: int = 10_000, steps: int = 100) -> Problem:
    """Points that move through space at nearly constant velocity, of which we see the position."""
    rng = np.random.default_rng(0)
    transition = np.eye(6) + 0.1 * np.eye(6, k=3)
    sensor = np.eye(3, 6)
    spread = rng.normal(size=(tracks, 6, 6))
    truth = rng.normal(size=(tracks, 6))
    measurements = np.empty((steps, tracks, 3))
    for z in measurements:
        truth = truth @ transition.T + 0.1 * rng.normal(size=truth.shape)
        z[:] = truth @ sensor.T + 0.5 * rng.normal(size=z.shape)
    covariance = spread @ spread.swapaxes(1, 2) + np.eye(6)
    model = transition, 0.01 * np.eye(6), sensor, 0.25 * np.eye(3)
    return Problem(*model, np.zeros((tracks, 6)), covariance, measurements)


if __name__ == "__main__":
    print(f"mean log-likelihood of a track: {run(make_problem())[2].mean():.3f}")
