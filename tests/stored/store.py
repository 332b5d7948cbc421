"""Stores what a release writes, in a folder named after it, for every later one to open.

Run it once for each release, with that release's build: `python tests/stored/store.py build`.
"""

import contextlib
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(sys.argv[1]).resolve()
sys.path.insert(0, str(BUILD / "python"))

import stored_ops  # noqa: E402
from stored_cases import CASES  # noqa: E402

import tenon  # noqa: E402


def trace(case):
    with tenon.Program() as program:
        shapes = [(None, *x.shape[1:]) if case.dynamic else x.shape for x in case.inputs]
        pairs = enumerate(zip(shapes, case.inputs, strict=True))
        program.output(*case.build(*(program.input(f"x{i}", s, x.dtype) for i, (s, x) in pairs)))
    return program


def store_program(name, case):
    program = trace(case)
    executable = program.compile(passes=case.passes, threads=2, memory_cap=2**28)
    assert case.shows in str(executable), executable
    Path(f"{name}.mlir").write_text(str(program))
    Path(f"{name}.lowered.mlir").write_text(str(executable))
    passes = ["--passes", case.passes] if case.passes else []
    command = [BUILD / "cli/tenon", "opt", f"{name}.mlir", "--config", "tenon.yaml", *passes]
    environment = {"PYTHONPATH": f"{BUILD / 'python'}:{HERE}", "VIRTUAL_ENV": sys.prefix}
    subprocess.run([*command, "-o", f"{name}.optimized.mlir"], env=environment, check=True)
    lowered = tenon.Program.parse(str(executable))
    Path(f"{name}.pickle").write_bytes(pickle.dumps((program, lowered, executable)))


def store_objects():
    objects = {
        "function": tenon.cholesky,
        "op": tenon.ops.la.cholesky,
        "dialect": tenon.ops.la,
        "ops": tenon.ops,
        "extern": tenon.ops.stored.hypot,
        "python_op": stored_ops.cube,
        "jit_by_name": stored_ops.halve,
        "jit_by_value": tenon.jit(stored_ops.double, passes="dce"),
        "jit_of_op": tenon.jit(tenon.cholesky),
        "schema": tenon.schema("la.cholesky"),
        "kernel": tenon.kernels("stored.scale")[0],
        "meta": tenon.MetaTensor(shape=(None, 3), dtype="float32"),
        "errors": [tenon.LinAlgError("singular"), tenon.PluginError("refused")],
    }
    Path("objects.pickle").write_bytes(pickle.dumps(objects))
    for bridge in ("jax", "torch"):
        operator = getattr(tenon, bridge).op("la.cholesky")
        Path(f"{bridge}.pickle").write_bytes(pickle.dumps(operator))


if __name__ == "__main__":
    folder = HERE / tenon.__version__
    folder.mkdir()  # What a release has stored is never written again.
    with contextlib.chdir(folder):
        tenon.load_config(shutil.copy(HERE / "tenon.yaml", "."))
        for name, case in CASES.items():
            store_program(name, case)
        store_objects()
