"""Ops through tenon.torch and tenon.jax, beside each framework's own functions."""

import itertools
import math
import multiprocessing
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from bench import harness
from bench.harness import Timed, statement

# isort: split

import jax
import jax.scipy.stats
import numpy as np
import torch

import tenon
from bench.linalg import frameworks

Function = Callable[..., Any]


class Torch:
    name = "torch"
    op = staticmethod(tenon.torch.op)
    own = frameworks.Torch()

    def ready_made(self, op: str) -> dict[str, Function]:
        def density(x: Any, mean: Any, cov: Any) -> Any:
            return torch.distributions.MultivariateNormal(mean, cov, validate_args=False).log_prob(
                x
            )

        return {"logdet": torch.logdet} if op == "spd_logdet" else {"distribution": density}

    def value(self, function: Function, arrays: Sequence[np.ndarray]) -> Function:
        tensors = [torch.from_numpy(array) for array in arrays]
        return lambda: function(*tensors)

    def value_and_gradient(self, function: Function, arrays: Sequence[np.ndarray]) -> Function:
        leaves = [torch.tensor(array, requires_grad=True) for array in arrays]

        def run() -> Any:
            total = function(*leaves).sum()
            return total.detach(), torch.autograd.grad(total, leaves)

        return run


class Jax:
    name = "JAX"
    op = staticmethod(tenon.jax.op)
    own = frameworks.Jax()

    def ready_made(self, op: str) -> dict[str, Function]:
        if op == "spd_logdet":
            return {"slogdet": lambda a: jax.numpy.linalg.slogdet(a)[1]}
        return {"scipy.stats": jax.scipy.stats.multivariate_normal.logpdf}

    def value(self, function: Function, arrays: Sequence[np.ndarray]) -> Function:
        jitted, placed = jax.jit(function), jax.device_put(arrays)
        return lambda: jax.block_until_ready(jitted(*placed))

    def value_and_gradient(self, function: Function, arrays: Sequence[np.ndarray]) -> Function:
        both = jax.value_and_grad(lambda *xs: function(*xs).sum(), range(len(arrays)))
        return self.value(both, arrays)


def covariances(batch: int, n: int, dtype: str) -> np.ndarray:
    m = np.random.default_rng(0).standard_normal((batch, n, n))
    return (m @ m.swapaxes(1, 2) / n + np.eye(n)).astype(dtype)


def symmetrised(run: Function) -> Timed:
    """The gradient of a symmetric matrix, the last one, is defined up to an antisymmetric part."""

    def result() -> list[Any]:
        value, (*others, matrix) = run()
        return [value, *others, matrix + matrix.mT]

    return Timed(result, harness.timed(run).seconds)


def compare_cholesky(table: harness.Table, framework: Torch | Jax, n: int, dtype: str) -> None:
    a = covariances(2**19 // n**2, n, dtype)
    table.compare(
        f"{framework.name}: cholesky, {len(a)} of n = {n}, {dtype}",
        framework.value(framework.op("la.cholesky"), [a]),
        {"cholesky": framework.value(framework.own.cholesky, [a])},
        5,
    )


def compare_gradient(table: harness.Table, framework: Torch | Jax, op: str, dtype: str) -> None:
    cov = covariances(512, 32, dtype)
    vectors = np.random.default_rng(1).standard_normal((2, *cov.shape[:2])).astype(dtype)
    arrays = [cov] if op == "spd_logdet" else [*vectors, cov]

    def contender(function: Function) -> Timed:
        return symmetrised(framework.value_and_gradient(function, arrays))

    peers = {"by cholesky": getattr(framework.own, op), **framework.ready_made(op)}
    table.compare(
        f"{framework.name}: {op} and gradient, 512 of n = 32, {dtype}",
        contender(framework.op(f"la.{op}")),
        {name: contender(function) for name, function in peers.items()},
        10,
    )


def shared_covariance(framework: Torch | Jax, dtype: str) -> tuple[dict[str, Function], list[Any]]:
    """The ways to find the densities of 20,000 points under one Gaussian, and their operands."""

    def by_columns(x: Any, mean: Any, cov: Any) -> Any:
        own = framework.own
        l = own.cholesky(cov)
        z = own.triangular_solve(l, (x - mean).mT)
        return -0.5 * ((z * z).sum(0) + own.factor_logdet(l) + len(l) * math.log(2 * math.pi))

    points = np.random.default_rng(1).standard_normal((20_001, 64)).astype(dtype)
    functions = {"Tenon": framework.op("la.mvn_logpdf"), "by cholesky": by_columns}
    functions |= framework.ready_made("mvn_logpdf")
    return functions, [points[1:], points[0], covariances(1, 64, dtype)[0]]


def resident_growth(name: str, dtype: str) -> int:
    """In torch, whose allocator does not see Tenon's memory. It needs a process of its own."""

    def resident(field: str) -> int:
        return int(Path("/proc/self/status").read_text().split(field)[1].split()[0]) * 1024

    framework = Torch()
    functions, (x, *others) = shared_covariance(framework, dtype)
    framework.value_and_gradient(functions[name], [x[:100], *others])()
    run = framework.value_and_gradient(functions[name], [x, *others])
    Path("/proc/self/clear_refs").write_text("5")  # The peak starts again from here.
    before = resident("VmRSS:")
    run()
    return resident("VmHWM:") - before


def peak_bytes(framework: Torch | Jax, name: str, dtype: str) -> int:
    if isinstance(framework, Torch):
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            return pool.apply(resident_growth, (name, dtype))
    functions, arrays = shared_covariance(framework, dtype)
    both = jax.value_and_grad(lambda *xs: functions[name](*xs).sum(), range(len(arrays)))
    memory = jax.jit(both).lower(*arrays).compile().memory_analysis()
    return memory.temp_size_in_bytes + memory.output_size_in_bytes


def compare_shared_covariance(table: harness.Table, framework: Torch | Jax, dtype: str) -> None:
    functions, arrays = shared_covariance(framework, dtype)
    peaks = {name: peak_bytes(framework, name, dtype) / 1e6 for name in functions}
    runs = {
        name: symmetrised(framework.value_and_gradient(function, arrays))
        for name, function in functions.items()
    }
    harness.check(runs, None)
    times = harness.measure(runs, table.seconds)
    table.add(
        f"{framework.name}: the same, 20,000 under one of n = 64, {dtype}",
        harness.Versus(times.pop("Tenon"), times, 2),
        notes=(f"{peaks.pop('Tenon'):.0f} to {min(peaks.values()):.0f}",),
    )


def compare_tiny_call(table: harness.Table) -> None:
    """The peer wraps the same kernel, so only the way there differs."""
    tenon.load_plugin(harness.BUILD / "examples" / "libsquare.so")
    kernel = tenon.ops.my.square

    @torch.library.custom_op("bench::square", mutates_args=())
    def square(x: torch.Tensor) -> torch.Tensor:
        return kernel(x)

    x = torch.arange(4, dtype=torch.float64)
    ours, peer = (statement("f(x)", f=f, x=x) for f in (tenon.torch.op("my.square"), square))
    table.compare("torch: a tiny op", ours, {"custom_op": peer}, 2)


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--framework", choices=["torch", "JAX"], help="time only this one")
    options = parser.parse_args()
    everyone: list[Torch | Jax] = [Torch(), Jax()]
    chosen = [each for each in everyone if options.framework in (None, each.name)]
    with harness.Table("bridges", "Bridges", options, notes=("Peak MB",), width=54) as table:
        for framework, dtype in itertools.product(chosen, ["float64", "float32"]):
            for n in (8, 32):
                compare_cholesky(table, framework, n, dtype)
            for op in ("spd_logdet", "mvn_logpdf"):
                compare_gradient(table, framework, op, dtype)
            compare_shared_covariance(table, framework, dtype)
        compare_tiny_call(table)


if __name__ == "__main__":
    main()
