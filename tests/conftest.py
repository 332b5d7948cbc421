"""What all Python tests share: the build under test, the `tenon` program and outside data."""

import os
import re
import shutil
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("TENON_BUILD", ROOT / "build")).resolve()

# Tests and their child processes use this build, and no plugins of the developer's own.
sys.path.insert(0, str(BUILD / "python"))
os.environ["PYTHONPATH"] = str(BUILD / "python")
os.environ.pop("TENON_CONFIG", None)
os.environ.pop("TENON_PLUGIN_PATH", None)

# A shell starts a background job with SIGINT ignored, and the tests' children would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("tenon", derandomize=True, database=None, deadline=None, max_examples=50)
settings.load_profile("tenon")


def fail_needless_skip(report):
    """In CI, `./dev test` has installed all that a test can need, except for these."""
    excuses = "outside data|GPU|this CPU" + ("" if shutil.which("nvcc") else "|nvcc")
    if os.environ.get("CI") and report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2]
        if not re.search(excuses, reason):
            report.outcome, report.longrepr = "failed", f"CI must run this test. {reason}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return fail_needless_skip((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return fail_needless_skip((yield))


@pytest.fixture(scope="session")
def root():
    """The checkout."""
    return ROOT


@pytest.fixture(scope="session")
def build():
    """The build folder: TENON_BUILD, or build/."""
    return BUILD


@pytest.fixture(scope="session")
def shared():
    """The folder of outside data beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip(f"the outside data is not at {folder}")
    return folder


@pytest.fixture(scope="session")
def tenon_program():
    """The path of the `tenon` program."""
    program = BUILD / "cli" / "tenon"
    if not program.is_file():
        pytest.skip(f"{program} is not built; run ./dev build, or set TENON_BUILD")
    return program


@pytest.fixture
def run_tenon(tenon_program, tmp_path):
    """Runs `tenon` in the test's own folder, and asserts its exit status, unless that is None.

    `env` adds to the environment; other keywords go to `subprocess.run`.
    """

    def run(*arguments, status=0, env=None, **options):
        options = {"cwd": tmp_path, "text": True, "timeout": 120} | options
        result = subprocess.run(
            [tenon_program, *map(str, arguments)],
            env=os.environ | (env or {}),
            capture_output=True,
            check=False,
            **options,
        )
        assert status in (None, result.returncode), f"{result.stdout}\n{result.stderr}"
        return result

    return run


@pytest.fixture(scope="session")
def installed(tenon_program, tmp_path_factory):
    """The prefix of an installation, which is not the one that the build was configured for."""
    folder = tmp_path_factory.mktemp("installed")
    command = ["meson", "install", "-C", BUILD, "--no-rebuild", "--quiet", "--destdir", folder]
    subprocess.run(command, check=True)
    [program] = folder.glob(f"**/bin/{tenon_program.name}")
    return program.parent.parent


@pytest.fixture
def shell(installed, tmp_path):
    """Runs a command as a user of the installed Tenon would, and returns all that it printed.

    It runs in the test's own folder, or in `cwd` below that, and must exit with `status`.
    """

    def run(command, cwd=".", status=0):
        path = f"{installed / 'bin'}{os.pathsep}{os.environ['PATH']}"
        result = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", command],
            cwd=tmp_path / cwd,
            env=os.environ | {"PATH": path, "PYTHON": sys.executable, "VIRTUAL_ENV": sys.prefix},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
            check=False,
        )
        assert result.returncode == status, f"$ {command}\n{result.stdout}"
        return result.stdout

    return run


@pytest.fixture
def run_python(tmp_path):
    """Runs a script in a new interpreter, asserts that it succeeds, and gives what it printed."""

    def run(script, **options):
        command = [sys.executable, "-c", textwrap.dedent(script)]
        result = subprocess.run(
            command,
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
            **options,
        )
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run


@pytest.fixture
def probe(run_tenon, build):
    """Like `run_tenon`, with the ops of tests/c/fixtures/probe.c loaded."""

    def run(*arguments, **options):
        return run_tenon(*arguments, "--plugin", build / "tests" / "c" / "libprobe.so", **options)

    return run
