"""The contenders that run from C, each in a process of worker.c, and installing the peers."""

import contextlib
import mmap
import os
import shutil
import struct
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np

from bench import harness
from bench.linalg.cases import DTYPES, Case

PEERS = harness.ROOT / ".peers"
TRIAL_ELEMENTS = 1 << 15


def install(name: str, package: str, library: str) -> Path | None:
    """The library of a conda-forge package. Says why, if it cannot be had."""
    prefix = PEERS / name
    path = prefix / "lib" / library
    if path.exists():
        return path
    if not shutil.which("micromamba"):
        print(f"{package} is left out: installing it needs micromamba.\n")
        return None
    print(f"Installing {package} from conda-forge into {prefix}.\n", flush=True)
    command = ["micromamba", "create", "-qy", "-p", str(prefix), "-c", "conda-forge", package]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if path.exists():
        return path
    print(f"{package} is left out: micromamba did not install {library}.\n{done.stderr}")
    return None


class Board:
    """Memory that the workers share: the input of one case, and then room for a result."""

    def __init__(self) -> None:
        self.descriptor = os.memfd_create("tenon-bench")
        self.input = self.result = np.empty(0)

    def load(self, case: Case) -> None:
        matrices = case.matrices()
        os.ftruncate(self.descriptor, 2 * matrices.nbytes)
        pages = mmap.mmap(self.descriptor, 2 * matrices.nbytes)
        both = np.frombuffer(pages, matrices.dtype).reshape(2, *matrices.shape)
        both[0] = matrices
        self.input, self.result = both


class Worker:
    """One library. It ends when this process does."""

    def __init__(self, board: Board, contender: str, argument: str | Path = "") -> None:
        self.board = board
        self.contender = contender
        self.process = subprocess.Popen(
            [harness.BUILD / "bench" / "worker", contender, argument, str(board.descriptor)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=[board.descriptor],
            env=os.environ | {"MKL_THREADING_LAYER": "SEQUENTIAL"},
        )

    def _request(self, case: Case, variant: int, calls: int, wants_result: bool) -> float:
        assert self.process.stdin
        assert self.process.stdout
        size = np.dtype(DTYPES[case.dtype]).itemsize
        fields = (case.batch, case.n, size, case.upper, variant, calls, wants_result)
        self.process.stdin.write(struct.pack("8q", *fields, self.board.result.nbytes))
        self.process.stdin.flush()
        answer = self.process.stdout.readline()
        if not answer[:1].isdigit():
            raise RuntimeError(f"{self.contender} variant {variant} failed on {case}: {answer!r}")
        return float(answer)

    def bind(self, case: Case, variant: int = 0) -> harness.Timed:
        """A contender for `case`, which must be on the board, or the start of what is there."""

        def result() -> np.ndarray:
            room = self.board.result[: case.batch]
            room.fill(np.nan)
            self._request(case, variant, 1, wants_result=True)
            return room.copy()

        return harness.Timed(result, lambda calls: self._request(case, variant, calls, False))

    def best(self, case: Case, variants: range, expected: np.ndarray) -> harness.Timed:
        """The fastest right way to use the library, by a trial on the first `expected` factors."""
        trial = replace(case, batch=len(expected))
        ways = {}
        for variant in variants:
            way = self.bind(trial, variant)
            # BLASFEO's spotrf is wrong for some sizes.
            with contextlib.suppress(AssertionError):
                harness.assert_agree(self.contender, way.result(), expected)
                ways[str(variant)] = way
        times = harness.measure(ways, seconds=0.003)
        return self.bind(case, int(min(times, key=times.__getitem__)))


class Specialists:
    """BLASFEO and MKL compact, where they can be installed. peers.c defines their variants."""

    def __init__(self, board: Board) -> None:
        self.board = board
        blasfeo = install("blasfeo", "libblasfeo", "libblasfeo.so.0")
        mkl = install("mkl", "mkl=2025", "libmkl_rt.so.2")
        self.blasfeo = Worker(board, "blasfeo", blasfeo) if blasfeo else None
        self.mkl = Worker(board, "mkl", mkl) if mkl else None
        self.mkl_widths = len(harness.instruction_sets())

    def bind(self, case: Case) -> dict[str, harness.Timed]:
        count = min(case.batch, max(16, TRIAL_ELEMENTS // case.n**2))
        expected = np.linalg.cholesky(self.board.input[:count], upper=case.upper)
        peers = {}
        if self.blasfeo:
            # It packs half a matrix only in f64.
            variants = range(3 if case.dtype == "f64" else 2)
            peers["BLASFEO"] = self.blasfeo.best(case, variants, expected)
        if self.mkl:
            peers["MKL compact"] = self.mkl.best(case, range(2 * self.mkl_widths), expected)
        return peers
