"""In CI, a test may skip only for what `./dev test` cannot install."""

import os
import subprocess
import sys

import pytest

IN_TESTS = """
import pytest

def test_tool():
    pytest.skip("abidiff is not installed")

@pytest.mark.skipif(True, reason="mlir-opt-16 is not installed")
def test_marked():
    pass

def test_gpu():
    pytest.skip("it needs a GPU")

@pytest.mark.xfail
def test_known_fault():
    assert False
"""
IN_MODULE = "import pytest; pytest.importorskip('a_package_that_is_absent')"


@pytest.mark.parametrize(
    ("ci", "summary"),
    [("true", "1 failed, 1 skipped, 1 xfailed, 2 errors"), ("", "4 skipped, 1 xfailed")],
)
def test_a_skip_for_want_of_a_tool_fails_in_ci(root, tmp_path, ci, summary):
    (tmp_path / "test_tests.py").write_text(IN_TESTS)
    (tmp_path / "test_module.py").write_text(IN_MODULE)
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "conftest", "--continue-on-collection-errors"],
        cwd=tmp_path,
        env=os.environ | {"CI": ci, "PYTHONPATH": str(root / "tests")},
        capture_output=True,
        text=True,
        check=False,
    )
    assert f"= {summary} in " in result.stdout
