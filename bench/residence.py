"""The `la` ops in and out of the cache, on each instruction set, beside a copy of their operands.

A cold call takes the next batch of a pool that is far larger than any cache, and writes to the next
part of another. Times are for one matrix. `--methods` also forces each of the `simd` methods.
"""

import argparse
import itertools
import multiprocessing
import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from bench import harness
from bench.harness import Table, Versus
from bench.linalg import cases
from bench.linalg.cases import DTYPES, Case

POOL_BYTES = 192 << 20
SIZES = (3, 7, 8, 13, 16, 23, 32, 37, 48, 64)
METHODS = ("tiny", "vectors", "lanes", "strips")
COPY = "copy"

# In each contender's process: the calls of the case in hand, which go round the pool.
calls: Iterator[Callable[[], Any]]


def repeated(array: np.ndarray, count: int) -> np.ndarray:
    """That many copies, from the start of a cache line, as Tenon's own results are."""
    memory = np.empty(count * array.nbytes + 64, np.uint8)
    start = -memory.ctypes.data % 64
    pool = memory[start:][: count * array.nbytes].view(array.dtype).reshape(count, *array.shape)
    pool[:] = array
    return pool


def copy_each(targets: list[np.ndarray], sources: list[np.ndarray]) -> None:
    for target, source in zip(targets, sources, strict=True):
        np.copyto(target, source)


def load(case: Case, cold: bool, copies: bool) -> None:
    import tenon

    global calls  # noqa: PLW0603
    operands = case.operands()
    count = max(2, POOL_BYTES // sum(each.nbytes for each in operands)) if cold else 1
    pools = [repeated(each, count) for each in operands]
    batches = [[pool[index] for pool in pools] for index in range(count)]
    if copies:
        targets = [repeated(each, count) for each in operands]
        each = [partial(copy_each, [t[i] for t in targets], batches[i]) for i in range(count)]
    else:
        op, upper = getattr(tenon, case.op), [True] * case.upper
        outs = repeated(op(*operands), count)
        each = [partial(op, *batches[i], *upper, out=outs[i]) for i in range(count)]
    calls = itertools.cycle(each)


def sample() -> np.ndarray:
    return next(calls)()[-cases.USUAL_BATCH :]


def seconds(count: int) -> float:
    start = time.perf_counter()
    for call in itertools.islice(calls, count):
        call()
    return time.perf_counter() - start


def set_environment(variables: dict[str, str]) -> None:
    os.environ.update(variables)


def start(**variables: str) -> ProcessPoolExecutor:
    """A process of its own, since Tenon reads its environment at import."""
    return ProcessPoolExecutor(
        1, multiprocessing.get_context("spawn"), partial(set_environment, variables)
    )


def bind(process: ProcessPoolExecutor, case: Case, cold: bool, copies: bool) -> harness.Timed:
    process.submit(load, case, cold, copies).result()
    return harness.Timed(
        lambda: process.submit(sample).result(), lambda n: process.submit(seconds, n).result()
    )


def copy_target(case: Case) -> float | None:
    """As a ratio of the copy's time to ours."""
    return 1 / 1.3 if case.n <= 16 else 1 / 1.6 if case.n <= 48 else None


def time_case(
    case: Case, cold: bool, processes: dict[str, ProcessPoolExecutor], table: Table
) -> None:
    ways = {name: bind(each, case, cold, name == COPY) for name, each in processes.items()}
    harness.check({name: way for name, way in ways.items() if name != COPY})
    times = {name: each / case.batch for name, each in harness.measure(ways, 0.03).items()}
    ours, copy = times.pop("default"), times.pop(COPY)
    table.add(
        f"{case} {'cold' if cold else 'hot'}",
        Versus(ours, {COPY: copy}, round(copy_target(case) or 0, 3) if cold else None),
        Versus(ours, times, 0.95) if times else None,
        notes=tuple(map(harness.format_seconds, times.values())),
    )


def main() -> None:
    parser = harness.parser(__doc__)
    cases.add_filters(parser)
    parser.add_argument("--bytes", type=float, default=7.8e6, help="of matrices in a cold batch")
    parser.add_argument("--methods", action="store_true", help="also force each method")
    options: argparse.Namespace = parser.parse_args()
    options.size = options.size or ([8, 37] if options.quick else SIZES)

    isas = harness.instruction_sets()
    others = {isa: start(TENON_ISA=isa) for isa in isas[:-1]}
    for isa, method in itertools.product(isas[-2:], METHODS if options.methods else ()):
        others[f"{isa} {method}"] = start(TENON_ISA=isa, TENON_LA_METHOD=method)
    processes = {"default": start(), COPY: start(), **others}

    title = f"The la ops on {isas[-1]}, beside a copy and the other ways to run them"
    with Table(
        "residence", title, options, groups=("Tenon",) * 2, notes=(*others,), width=52
    ) as table:
        for case in cases.select(options):
            item_bytes = case.n**2 * np.dtype(DTYPES[case.dtype]).itemsize
            time_case(case, False, processes, table)
            batch = max(2, int(options.bytes / item_bytes))
            time_case(replace(case, batch=batch), True, processes, table)


if __name__ == "__main__":
    main()
