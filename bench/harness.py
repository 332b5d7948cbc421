"""Times Tenon and its peers in turn on one input, checks that they agree, and reports the ratios.

    def main() -> None:
        options = harness.parser(__doc__).parse_args()
        with harness.Table("calls", "Call cost", options) as table:
            table.compare("add", lambda: tenon.add(a, b), {"NumPy": lambda: a + b}, target=2)

    if __name__ == "__main__":
        main()

Importing this module confines the process to one core, so import it before a library starts its
threads. A timed function returns its result, and waits for it (JAX's `block_until_ready`).
"""

import argparse
import json
import math
import os
import platform
import sys
import timeit
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("TENON_BUILD", ROOT / "build")).resolve()
REPORTS = BUILD / "bench"
sys.path.insert(0, str(BUILD / "python"))

CORES = sorted(os.sched_getaffinity(0))
os.sched_setaffinity(0, CORES[-1:])

ROUNDS = 5
"""Every contender is timed at least this often, unless one call uses up its time."""


@contextmanager
def cores(count: int) -> Iterator[None]:
    """Lets this thread, and those that it starts meanwhile, use `count` of the CORES."""
    os.sched_setaffinity(0, CORES[-count:])
    try:
        yield
    finally:
        os.sched_setaffinity(0, CORES[-1:])


def parser(description: str | None) -> argparse.ArgumentParser:
    """A parser of the options that every benchmark takes, to which it may add its own."""
    result = argparse.ArgumentParser(description=description)
    length = result.add_mutually_exclusive_group()
    length.add_argument("--quick", action="store_true", help="fewer cases and repeats")
    length.add_argument("--full", action="store_true", help="every case")
    return result


@dataclass(frozen=True)
class Timed:
    """A contender with a loop of its own, such as one in C."""

    result: Callable[[], Any]
    """Runs once, and gives what to compare."""
    seconds: Callable[[int], float]
    """The time that a number of calls takes."""


Contender = Timed | Callable[[], Any]


def statement(expression: str, **names: Any) -> Timed:
    """Times an expression with no call around it, which matters below a microsecond."""
    return Timed(lambda: eval(expression, names), timeit.Timer(expression, globals=names).timeit)


def timed(contender: Contender) -> Timed:
    if isinstance(contender, Timed):
        return contender
    return Timed(contender, timeit.Timer(contender).timeit)


def assert_agree(name: str, actual: Any, expected: Any, tolerance: float | None = None) -> None:
    """Compares arrays of any framework, or sequences of them.

    `tolerance` is relative to the largest element. The default is the square root of the dtype's
    epsilon, and 0 for integers.
    """
    if isinstance(expected, tuple | list):
        for part, expected_part in zip(actual, expected, strict=True):
            assert_agree(name, part, expected_part, tolerance)
        return
    actual, expected = np.asarray(actual), np.asarray(expected)
    if actual.shape != expected.shape:
        raise AssertionError(f"{name} gives the shape {actual.shape}, not {expected.shape}")
    bound = 0.0
    if np.issubdtype(expected.dtype, np.inexact):
        relative = math.sqrt(np.finfo(expected.dtype).eps) if tolerance is None else tolerance
        bound = relative * float(np.abs(expected).max(initial=0, where=np.isfinite(expected)))
        if np.abs(actual - expected).max(initial=0) <= bound:
            return
    np.testing.assert_allclose(actual, expected, rtol=0, atol=bound, err_msg=f"{name} disagrees")


def check(contenders: Mapping[str, Contender], tolerance: float | None = None) -> None:
    """Runs each contender once, and asserts that it agrees with the first."""
    first, *others = contenders
    expected = timed(contenders[first]).result()
    for name in others:
        assert_agree(name, timed(contenders[name]).result(), expected, tolerance)


def _calibrate(contender: Timed, seconds: float) -> tuple[int, float]:
    """The calls that fill about `seconds`, and the time of one."""
    calls = 1
    while (elapsed := contender.seconds(calls)) < seconds / 4:
        calls *= 4
    return max(1, round(calls * seconds / elapsed)), elapsed / calls


def measure(contenders: Mapping[str, Contender], seconds: float = 0.1) -> dict[str, float]:
    """The least time of one call of each contender, spending about `seconds` on each.

    They take short turns, so that a change in the machine's load falls on all alike.
    """
    loops = {name: timed(contender) for name, contender in contenders.items()}
    turn = min(seconds / ROUNDS, 0.005)
    calls, best, spent = {}, {}, {}
    for name, contender in loops.items():
        calls[name], best[name] = _calibrate(contender, turn)
        spent[name] = 0.0
    for done in range(math.ceil(seconds / turn)):
        for name, contender in loops.items():
            # One that is far behind cannot be the peer to beat, and needs no more precision.
            in_contention = best[name] < 2 * sorted(best.values())[:2][-1]
            owed = done < ROUNDS and in_contention and spent[name] < max(10 * seconds, 0.2)
            if spent[name] < seconds or owed:
                elapsed = contender.seconds(calls[name])
                spent[name] += elapsed
                best[name] = min(best[name], elapsed / calls[name])
    return best


def format_seconds(seconds: float) -> str:
    """Three significant digits, with a unit."""
    for unit, scale in (("ns", 1e9), ("µs", 1e6), ("ms", 1e3)):
        if seconds * scale < 999.5:
            return f"{seconds * scale:.3g} {unit}"
    return f"{seconds:.3g} s"


def processor() -> str:
    """The CPU's name, for reports."""
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.machine()


def instruction_sets() -> list[str]:
    """The values of TENON_ISA that this CPU can run, from the narrowest."""
    flags = Path("/proc/cpuinfo").read_text().split()
    return ["generic"] + ["avx2"] * ("avx2" in flags) + ["avx512"] * ("avx512f" in flags)


@dataclass(frozen=True)
class Versus:
    """Our time against the fastest of some peers. `target` is the ratio to reach, if any."""

    ours: float
    peers: Mapping[str, float]
    target: float | None = None

    @property
    def peer(self) -> str:
        return min(self.peers, key=self.peers.__getitem__)

    @property
    def ratio(self) -> float:
        return self.peers[self.peer] / self.ours

    @property
    def missed(self) -> bool:
        return self.target is not None and self.ratio < self.target

    def cells(self) -> list[str]:
        verdict = f"{self.target:g}× {'MISSED' if self.missed else 'met'}" if self.target else ""
        times = [format_seconds(self.ours), self.peer, format_seconds(self.peers[self.peer])]
        return [*times, f"{self.ratio:.2f}×", verdict]


VERSUS_COLUMNS = (("Tenon", 8), ("Fastest peer", 12), ("Its time", 8), ("Ratio", 7), ("Target", 11))


class Table:
    """Prints each row as it comes. On leaving `with`, writes `name`.md and `name`.json to REPORTS.

    `groups` names the comparisons in each row, if there are several, and `notes` further columns.
    A missed target is reported, and is not an error.
    """

    def __init__(
        self,
        name: str,
        title: str,
        options: argparse.Namespace,
        *,
        groups: tuple[str, ...] = ("Tenon",),
        notes: tuple[str, ...] = (),
        width: int = 44,
    ) -> None:
        self.name = name
        self.title = title
        self.seconds = 0.04 if options.quick else 0.2
        self.rows: list[tuple[str, tuple[Versus | None, ...], tuple[str, ...]]] = []
        self._columns = [("Case", -width)]
        for group in groups:
            self._columns += [(group, max(8, len(group))), *VERSUS_COLUMNS[1:]]
        self._columns += [(note, max(8, len(note))) for note in notes]
        self._lines: list[str] = []

    def __enter__(self) -> Self:
        self._print(f"## {self.title}\n")
        self._print_cells([heading for heading, _ in self._columns])
        self._print_cells(["-" * abs(width) for _, width in self._columns])
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is not None:
            return
        judged = [each for _, row, _ in self.rows for each in row if each and each.target]
        met = sum(not each.missed for each in judged)
        summary = f"{met} of {len(judged)} targets met" if judged else "Measured"
        self._print(f"\n{summary} on {processor()}.\n")
        records = [
            {"case": case, "notes": notes, "versus": [each and vars(each) for each in row]}
            for case, row, notes in self.rows
        ]
        report = {"title": self.title, "processor": processor(), "rows": records}
        REPORTS.mkdir(parents=True, exist_ok=True)
        (REPORTS / f"{self.name}.md").write_text("\n".join(self._lines), encoding="utf-8")
        (REPORTS / f"{self.name}.json").write_text(json.dumps(report, indent=1))

    def _print(self, line: str) -> None:
        self._lines.append(line)
        print(line, flush=True)

    def _print_cells(self, cells: list[str]) -> None:
        padded = [
            cell.rjust(width) if width > 0 else cell.ljust(-width)
            for cell, (_, width) in zip(cells, self._columns, strict=True)
        ]
        self._print(f"| {' | '.join(padded)} |")

    def add(self, case: str, *row: Versus | None, notes: tuple[str, ...] = ()) -> None:
        """Adds times that were measured already: one Versus for each group, or None."""
        self.rows.append((case, row, notes))
        blank = [""] * len(VERSUS_COLUMNS)
        cells = [cell for each in row for cell in (each.cells() if each else blank)]
        filled = [case, *cells, *notes]
        self._print_cells(filled + [""] * (len(self._columns) - len(filled)))

    def compare(
        self,
        case: str,
        ours: Contender,
        peers: Mapping[str, Contender],
        target: float | None = None,
        *,
        items: int = 1,
        tolerance: float | None = None,
        agree: bool = True,
    ) -> Versus:
        """Checks, times and adds one case. Times are divided by `items`.

        `agree=False` is for results that cannot be compared, such as random numbers.
        """
        contenders = {"Tenon": ours, **peers}
        if agree:
            check(contenders, tolerance)
        times = {name: time / items for name, time in measure(contenders, self.seconds).items()}
        versus = Versus(times.pop("Tenon"), times, target)
        self.add(case, versus)
        return versus
