"""Program text, pickles and config files that a release has stored open in every later version."""

import os
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from stored_cases import CASES, definite

import tenon

HERE = Path(__file__).resolve().parent
RELEASES = sorted(config.parent for config in HERE.glob("*/tenon.yaml"))


def each(pattern):
    paths = [path for release in RELEASES for path in sorted(release.glob(pattern))]
    paths = [path for path in paths if path.name.partition(".")[0] in CASES]
    return pytest.mark.parametrize("path", paths, ids=lambda path: str(path.relative_to(HERE)))


each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def unpickle(path):
    tenon.load_config(path.parent / "tenon.yaml")
    return pickle.loads(path.read_bytes())


def assert_gives_numpys_values(function, path):
    case = CASES[path.name.partition(".")[0]]
    results = function(*case.inputs)
    results = results if isinstance(results, tuple) else [results]
    for result, expected in zip(results, case.expected(*case.inputs), strict=True):
        tolerance = 1e-5 if result.dtype in (np.float32, np.complex64) else 1e-10
        assert result.shape == np.shape(expected)
        assert_allclose(result, expected, tolerance, tolerance)


def test_each_release_in_the_changelog_has_stored_its_files(root):
    headings = (root / "CHANGELOG.md").read_text().split("\n## ")[1:]
    released = {heading.split()[0] for heading in headings} - {"Unreleased"}
    assert released == {release.name for release in RELEASES}
    assert {path.stem for path in HERE.glob("*/*.pickle")} >= set(CASES)


@each("*.mlir")
@pytest.mark.parametrize("passes", [None, []], ids=["passes", "none"])
def test_program_text_runs(path, passes):
    tenon.load_config(path.parent / "tenon.yaml")
    assert_gives_numpys_values(tenon.Program.load(path).compile(passes=passes), path)


@each("foreign.lowered.mlir")
def test_the_command_line_runs_it_with_the_config(path, run_tenon, tmp_path):
    def run(x0, x1):
        np.save(tmp_path / "x0.npy", x0)
        np.save(tmp_path / "x1.npy", x1)
        names = [f"y{index}.npy" for index in range(5)]
        outputs = [word for name in names for word in ("-o", name)]
        config = ["--config", path.parent / "tenon.yaml"]
        run_tenon("run", path, "x0.npy", "x1.npy", *config, *outputs, env=environment)
        return tuple(np.load(tmp_path / name) for name in names)

    environment = {"PYTHONPATH": f"{os.environ['PYTHONPATH']}:{HERE}", "VIRTUAL_ENV": sys.prefix}
    assert_gives_numpys_values(run, path)


@each("*.pickle")
def test_pickled_programs_run(path):
    program, lowered, executable = unpickle(path)
    for function in (program.compile(), lowered.compile(), executable):
        assert_gives_numpys_values(function, path)


@each_release
def test_other_pickled_objects_work(release):
    found = unpickle(release / "objects.pickle")
    a = definite(2, 3)
    factorizations = [found[name] for name in ("function", "op", "jit_of_op")]
    for cholesky in [*factorizations, found["dialect"].cholesky, found["ops"].la.cholesky]:
        assert_allclose(cholesky(a), np.linalg.cholesky(a))
    assert found["extern"](np.float32(3), np.float32(4)) == 5
    assert_allclose(found["python_op"](a, shift=1), a**3 + 1)
    assert_allclose(found["jit_by_name"](a), a / 2)
    assert_allclose(found["jit_by_value"](a), a * 2)
    assert [param.name for param in found["schema"].params] == ["a", "upper"]
    assert found["kernel"].name == "ldexp"
    assert found["meta"].shape == (None, 3)
    assert list(map(type, found["errors"])) == [tenon.LinAlgError, tenon.PluginError]


@each_release
@pytest.mark.parametrize(("bridge", "arrays"), [("jax", "jax.numpy"), ("torch", "torch")])
def test_a_pickled_operator_of_a_framework_works(release, bridge, arrays):
    a = definite(2, 3, np.float32)
    given = pytest.importorskip(arrays).asarray(a)
    assert_allclose(unpickle(release / f"{bridge}.pickle")(given), np.linalg.cholesky(a), 1e-5)
