"""Whole programs on one core: the cost of an op, a fused chain, three jobs, and compiling them."""

import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from bench import harness

# isort: split
import jax
import numpy as np
import onnxruntime
from onnx import TensorProto, helper

import tenon
from bench.jobs import peers as job_peers
from bench.jobs import unrolled
from bench.jobs.peers import JAX, NUMPY, TORCH
from examples.jobs import kalman, mixture, vecchia

CHAIN_LENGTH = 1000


def onnx_chain(x: Any, y: Any) -> Callable[[], Any]:
    kinds = ["Add", "Mul"]
    nodes = [
        helper.make_node(kinds[i % 2], [f"x{i}", "y"], [f"x{i + 1}"]) for i in range(CHAIN_LENGTH)
    ]
    *inputs, output = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, x.shape)
        for name in ["x0", "y", f"x{CHAIN_LENGTH}"]
    )
    graph = helper.make_graph(nodes, "chain", inputs, [output])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return lambda: session.run(None, {"x0": x, "y": y})[0]


def time_tiny_ops(table: harness.Table) -> None:
    @tenon.jit(passes="")
    def chain(x: Any, y: Any) -> Any:
        for _ in range(CHAIN_LENGTH // 2):
            x = (x + y) * y
        return x

    x, y = np.random.default_rng(0).random((2, 4), np.float32)
    peers = {"ONNX Runtime": onnx_chain(x, y)}
    table.compare("Each of 1,000 tiny ops", lambda: chain(x, y), peers, 15, items=CHAIN_LENGTH)


def arithmetic(xp: Any, x: Any, y: Any) -> Any:
    return ((x + y) * (x - y) + 2.0) * x / (y * y + 1.0)


def transcendental(xp: Any, x: Any, y: Any) -> Any:
    return xp.exp(-xp.sqrt(x * x + y * y)) * x + y


def jitted(function: Callable[..., Any], *arrays: Any) -> Callable[[], Any]:
    compiled, inputs = jax.jit(function), [JAX.array(array) for array in arrays]
    return lambda: jax.block_until_ready(compiled(*inputs))


def time_chains(table: harness.Table) -> None:
    x, y = np.random.default_rng(0).random((2, 4_000_000))
    for chain in arithmetic, transcendental:
        case = f"8 ops on 4 million f64, {chain.__name__}"
        ours = partial(tenon.jit(partial(chain, tenon)), x, y)
        table.compare(case, ours, {"NumPy": partial(chain, np, x, y)}, 4)
        table.compare(case, ours, {"JAX": jitted(partial(chain, jax.numpy), x, y)}, 1.2)


def frameworks(job: Any, problem: Any) -> dict[str, Callable[[], Any]]:
    return {
        "NumPy": partial(job, NUMPY, *problem),
        "PyTorch": partial(job, TORCH, *map(TORCH.array, problem)),
        "JAX": jitted(partial(job, JAX), *problem),
    }


def time_compiling(table: harness.Table, name: str, ours: Any, peer: Any, problem: Any) -> None:
    def compile_peer() -> None:
        jax.clear_caches()
        jax.jit(partial(peer, JAX)).lower(*problem).compile()

    table.compare(f"Compiling: {name}", ours, {"jax.jit": compile_peer}, 20, agree=False)


def time_jobs(table: harness.Table, quick: bool) -> None:
    tracks = kalman.make_problem(steps=10 if quick else 100)
    clusters = mixture.make_problem(points=20_000 if quick else 100_000)
    field = vecchia.make_problem(points=10_030)
    for name, job, peer, problem in [
        ("Kalman filter", kalman, job_peers.kalman, tracks),
        ("Kalman filter, peers unrolled by hand", kalman, job_peers.kalman_unrolled, tracks),
        ("Mixture E-step", mixture, job_peers.mixture, clusters),
        ("Vecchia likelihood", vecchia, job_peers.vecchia, field),
    ]:
        table.compare(name, partial(job.run, problem), frameworks(peer, problem), 3)

    by_hand = {"Tenon, unrolled": partial(unrolled.run, tracks)}
    table.compare("Kalman filter, vmap of scan", partial(kalman.run, tracks), by_hand, 1)

    for name, function, arguments, peer, problem in [
        ("Kalman filter", kalman.filter_tracks, tracks, job_peers.kalman, tracks),
        ("mixture E-step", mixture.e_step, clusters, job_peers.mixture, clusters),
        ("Vecchia likelihood", vecchia.log_likelihood, field, job_peers.vecchia, field),
    ]:
        ours = partial(lambda jit, arrays: jit.trace(*arrays).compile(), function, arguments)
        time_compiling(table, name, ours, peer, problem)


def time_long_filter(table: harness.Table, steps: int) -> None:
    def measure(kind: str) -> list[float]:
        command = [sys.executable, "-m", "bench.jobs.compiling", kind, str(steps)]
        paths = {"PYTHONPATH": os.pathsep.join(sys.path)}
        return list(map(float, subprocess.check_output(command, env=os.environ | paths).split()))

    (ours, our_mib), (theirs, their_mib) = measure("scan"), measure("unrolled")
    case = f"Compiling {steps:,} Kalman steps, in {our_mib:.1f} MiB against {their_mib:,.0f}"
    table.add(case, harness.Versus(ours, {"Tenon, unrolled": theirs}))


def main() -> None:
    options = harness.parser(__doc__).parse_args()
    with harness.Table("programs", "Whole programs, one core", options) as table:
        time_tiny_ops(table)
        time_chains(table)
        time_jobs(table, options.quick)
        time_long_filter(table, 100 if options.quick else 10_000)


if __name__ == "__main__":
    main()
