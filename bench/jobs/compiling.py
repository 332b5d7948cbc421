"""Prints the seconds and the MiB that tracing and compiling a long Kalman filter take.

The peak of memory is the process's, so each measure needs its own:
`python -m bench.jobs.compiling scan|unrolled STEPS`.
"""

import sys
import time
from typing import Any

import tenon
from bench.jobs import unrolled
from examples.jobs import kalman


def unroll(f: Any, q: Any, h: Any, r: Any, x: Any, p: Any, measurements: Any) -> Any:
    return unrolled.advance((f, q, h, r), (x[:, None], p, 0.0), measurements)


def peak_mib() -> float:
    with open("/proc/self/status", encoding="ascii") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024


def main(kind: str, steps: str) -> None:
    function = {"scan": kalman.filter_tracks, "unrolled": unroll}[kind]
    shapes = [(6, 6), (6, 6), (3, 6), (3, 3), (1000, 6), (1000, 6, 6), (int(steps), 1000, 3)]
    before, start = peak_mib(), time.perf_counter()
    with tenon.Program() as program:
        inputs = map(program.input, kalman.Problem._fields, shapes, ["float64"] * len(shapes))
        program.output(*function(*inputs))
    program.compile()
    print(time.perf_counter() - start, peak_mib() - before)


if __name__ == "__main__":
    main(*sys.argv[1:])
