"""The kernels for shapes that whole jobs lean on, `mixture` and `rows`, against SciPy."""

import itertools

import numpy as np
import pytest
from scipy.linalg import solve_triangular
from scipy.stats import multivariate_normal

tenon = pytest.importorskip("tenon")


def problem(points, components, n):
    rng = np.random.default_rng(n)
    spread = rng.normal(size=(components, n, n)) / np.sqrt(n)
    covariances = spread @ spread.swapaxes(1, 2) + np.eye(n)
    return rng.normal(size=(points, n)), rng.normal(size=(components, n)), covariances


def logpdf(*arrays):
    with tenon.options(kernel="mixture"):
        return tenon.mvn_logpdf(*arrays)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 2e-5), (np.float64, 1e-12)])
@pytest.mark.parametrize("n", [1, 2, 3, 4, 5, 7, 16, 33, 64])
@pytest.mark.parametrize(("points", "components"), [(256, 1), (32, 9), (1001, 19)])
def test_densities_in_either_order_of_the_axes(points, components, n, dtype, tolerance):
    x, means, covariances = problem(points, components, n)
    pairs = zip(means, covariances, strict=True)
    expected = np.array([multivariate_normal.logpdf(x, *pair) for pair in pairs])
    covariances = np.where(np.tri(n), covariances, np.nan)
    x, means, covariances = (array.astype(dtype) for array in (x, means, covariances))
    by_point = logpdf(x[::-1, None], means, covariances)
    np.testing.assert_allclose(by_point[::-1].T, expected, tolerance)
    np.testing.assert_allclose(logpdf(x, means[:, None], covariances[:, None]), expected, tolerance)


def test_the_first_bad_component_is_named():
    x, means, covariances = problem(40, 19, 5)
    covariances[[13, 17], 2, 2] = -1
    with pytest.raises(tenon.LinAlgError, match=r"matrix \[0, 13\].*minor 3"):
        logpdf(x[:, None], means, covariances)
    with pytest.raises(tenon.LinAlgError, match=r"matrix \[13, 0\].*minor 3"):
        logpdf(x, means[:, None], covariances[:, None])


def test_a_nan_point_spoils_only_itself():
    x, means, covariances = problem(40, 5, 6)
    x[7, 2] = np.nan
    spoiled = np.isnan(logpdf(x[:, None], means, covariances))
    assert spoiled[7].all()
    assert spoiled.sum() == 5


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("n", [2, 7])
def test_an_infinite_point_or_mean_has_no_density(n, dtype):
    x, means, covariances = (array.astype(dtype) for array in problem(100, 19, n))
    covariances[::2] = np.eye(n)
    x[[3, 50, 99], 0] = means[[4, 17], 0] = np.inf
    x[50, 1] = np.nan
    with np.errstate(invalid="ignore"):
        distances = np.abs(x[:, None] - means).sum(-1)
    by_point = logpdf(x[:, None], means, covariances)
    for densities in (by_point, logpdf(x, means[:, None], covariances[:, None]).T):
        np.testing.assert_array_equal(np.isnan(densities), np.isnan(distances))
        np.testing.assert_array_equal(densities == -np.inf, distances == np.inf)


def solve(*arguments):
    with tenon.options(kernel="rows"):
        return tenon.triangular_solve(*arguments)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-5), (np.float64, 1e-13)])
@pytest.mark.parametrize("n", [1, 2, 3, 4])
def test_tiny_solves_with_every_option(n, dtype, tolerance):
    rng = np.random.default_rng(n)
    widths = [2, 7, 8] if n == 4 else [1, 2, 7, 8]
    for k, upper, transpose, unit in itertools.product(widths, *[[False, True]] * 3):
        a = (rng.random((3, n, n)) + np.eye(n)).astype(dtype)
        b = rng.random((3, n, k)).astype(dtype)
        pairs = zip(a, b, strict=True)
        expected = [solve_triangular(*pair, int(transpose), not upper, unit) for pair in pairs]
        is_read = np.tri(n, k=-unit).T if upper else np.tri(n, k=-unit)
        actual = solve(np.where(is_read, a, np.nan), b, upper, transpose, unit)
        np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)


@pytest.mark.parametrize("upper", [False, True])
def test_a_tiny_solve_divides_by_a_subnormal_pivot_and_refuses_a_zero(upper):
    a = np.tile(np.diag([2.0, 5e-324, 4.0]), (5, 1, 1))
    np.testing.assert_array_equal(solve(a, a, upper), np.tile(np.eye(3), (5, 1, 1)))
    a[3:, 1:, 1:] = 0
    with pytest.raises(tenon.LinAlgError, match=r"matrix \[3\] is singular .diagonal element 2"):
        solve(a, a, upper)
