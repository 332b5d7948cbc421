"""Whether work is linear: the time for each op of a large program, or among many registered ops,
against that with a tenth as many. Anything quadratic gives a ratio near 0.1."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from bench import harness

# isort: split
import numpy as np

import tenon

TARGET = 0.33
"""A larger program outgrows the caches, so each of its ops may cost somewhat more."""

MATRICES = "tensor<?x2x2xf64>"
Times = dict[str, float]


def program(lines: list[str], outputs: list[str], inputs: int = 1) -> str:
    header = ", ".join(f"%x{i}: {MATRICES}" for i in range(inputs))
    return "\n".join([f"func.func @main({header}) {{", *lines, f"return {', '.join(outputs)}", "}"])


def chain(count: int) -> str:
    kinds = ["add", "mul"]
    lines = [f'%x{i + 1} = "base.{kinds[i % 2]}"(%x{i}, %x0)' for i in range(count)]
    return program(lines, [f"%x{count}"])


def fan_out(count: int) -> str:
    lines = [f'%y{i} = "base.tril"(%x0) {{k = {i}}}' for i in range(count)]
    return program(lines, [f"%y{i}" for i in range(count)])


def fan_in(count: int) -> str:
    lines = [f'%y{i} = "base.neg"(%x{i})' for i in range(count)]
    operands = ", ".join(f"%y{i}" for i in range(count))
    return program([*lines, f'%z = "base.concat"({operands})'], ["%z"], inputs=count)


def tree(count: int) -> str:
    lines = [f'%x{count + 1 + i} = "base.add"(%x{2 * i}, %x{2 * i + 1})' for i in range(count)]
    return program(lines, [f"%x{2 * count}"], inputs=count + 1)


def repeats(count: int) -> str:
    lines = [f'%y{i} = "base.exp"(%x0)' for i in range(count)]
    return program(lines, [f"%y{i}" for i in range(count)])


def constants(count: int) -> str:
    lines = ['%c0 = "base.eye"() {num_rows = 2, dtype = f64}']
    lines += [f'%c{i + 1} = "base.add"(%c{i}, %c0)' for i in range(count)]
    return program([*lines, f'%y = "base.mul"(%c{count}, %x0)'], ["%y"])


def rewrites(count: int) -> str:
    lines = []
    for i in range(count // 4):
        lines += [
            f'%t{i} = "base.transpose"(%x{i}) {{axes = [0, 2, 1]}}',
            f'%p{i} = "base.matmul"(%x{i}, %t{i})',
            f'%l{i} = "la.cholesky"(%p{i})',
            f'%x{i + 1} = "la.cholesky_solve"(%l{i}, %x{i})',
        ]
    return program(lines, [f"%x{count // 4}"])


def computed_attributes(count: int) -> str:
    """Every op asks whether its value is a constant, and the answer ends a long list."""
    items = ", ".join(["%c"] * count)
    lines = ['%c = "base.eye"() {num_rows = 2, dtype = f64}', '%m = "base.sum"(%x0) {axis = [0]}']
    lines += [f'%all = "base.stack"({items}, %m)', '%s = "base.sum"(%all)']
    lines += [f'%y{i} = "base.full"(%s) {{shape = [{i}, 0]}}' for i in range(count)]
    return program(lines, [f"%y{i}" for i in range(count)])


SHAPES = [chain, fan_out, fan_in, tree, repeats, constants, rewrites, computed_attributes]


def clocked(times: Times, stage: str, work: Callable[[], Any]) -> Any:
    """Does `work`, and keeps the least time that it has taken."""
    start = time.perf_counter()
    result = work()
    times[stage] = min(times.get(stage, float("inf")), time.perf_counter() - start)
    return result


def time_program(times: Times, text: str) -> None:
    parsed = clocked(times, "parse", lambda: tenon.Program.parse(text))
    clocked(times, "print", lambda: str(parsed))
    plain = clocked(times, "plan", lambda: parsed.compile(passes=""))
    optimized = clocked(times, "passes and plan", parsed.compile)
    inputs = [np.eye(2)[None]] * text.count(MATRICES)
    result = clocked(times, "first run", lambda: optimized(*inputs))
    assert all(map(np.allclose, result[:100], plain(*inputs)[:100]))


def names(count: int) -> Iterator[str]:
    """Ten ops for each dialect."""
    return (f"d{i // 10}.op{i}" for i in range(count))


def write_config(path: Path, count: int) -> None:
    entry = """
  - op: "{}(f64[...] x) -> f64[...]"
    library: libm.so.6
    prototype: "double erf(double)"
    call: "erf(x)"
"""
    path.write_text("externs:" + "".join(map(entry.format, names(count))))


LOOK_UP = "import operator\nfor name in tenon.ops: operator.attrgetter(name)(tenon.ops)"
REGISTER = """
for name in tenon.ops:
    tenon.register_op(schema=f"py_op.{name.replace('.', '_')}(f64[n] x) -> f64[n]")(lambda x: x)
"""


def time_registry(times: Times, config: Path) -> None:
    """Whole processes, each of which first loads the config file."""
    tool, python = [harness.BUILD / "cli" / "tenon"], [sys.executable, "-c"]
    commands = {
        "load, call one": [*tool, "call", "d0.op0", "0.5"],
        "list --json": [*tool, "list", "--json"],
        "gen c": [*tool, "gen", "c"],
        "gen pyi": [*tool, "gen", "pyi"],
        "gen docs": [*tool, "gen", "docs"],
        "import tenon": [*python, "import tenon"],
        "import, look up each": [*python, f"import tenon\n{LOOK_UP}"],
        "import, register as many": [*python, f"import tenon\n{REGISTER}"],
    }
    settings = {"TENON_CONFIG": str(config), "PYTHONPATH": str(harness.BUILD / "python")}
    options = {"env": os.environ | settings, "check": True, "stdout": subprocess.DEVNULL}
    for stage, command in commands.items():
        clocked(times, stage, partial(subprocess.run, command, **options))


def compare(
    table: harness.Table, case: str, large: int, rounds: int, work: Callable[[Times, int], None]
) -> None:
    small = large // 10
    times: dict[int, Times] = {small: {}, large: {}}
    for count in [small, large] * rounds:
        work(times[count], count)
    for stage, seconds in times[large].items():
        fewer = {f"{small:,} ops": times[small][stage] / small}
        table.add(
            f"{case}, {large:,} ops: {stage}",
            harness.Versus(seconds / large, fewer, TARGET),
            notes=(harness.format_seconds(seconds),),
        )


def time_shape(shape: Callable[[int], str], times: Times, count: int) -> None:
    time_program(times, shape(count))


def time_externs(times: Times, count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_config(Path(folder, "tenon.yaml"), count)
        time_registry(times, Path(folder, "tenon.yaml"))


def main() -> None:
    cases = {shape.__name__: (100_000, partial(time_shape, shape)) for shape in SHAPES}
    cases["registry"] = (10_000, partial(time_externs))
    parser = harness.parser(__doc__)
    parser.add_argument("--case", action="append", choices=cases, help="only this one")
    options = parser.parse_args()
    with harness.Table(
        "scaling", "Time for each op", options, notes=("In all",), width=52
    ) as table:
        for name in options.case or cases:
            large, work = cases[name]
            compare(table, name.replace("_", " "), large, 1 if options.quick else 3, work)


if __name__ == "__main__":
    main()
