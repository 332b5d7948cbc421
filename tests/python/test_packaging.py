"""The wheel, in a clean environment outside the checkout.

It is built once, by pip from a git URL, which is both ways that users get it.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

MAIN_JOB = """
import numpy as np, tenon
a = np.load("a.npy")
assert tenon.__file__.startswith(sys.prefix)
assert all(plugin.path.startswith(sys.prefix) for plugin in tenon.plugins())
assert np.allclose(tenon.cholesky(a), np.linalg.cholesky(a))
assert np.allclose(tenon.jit(tenon.cholesky)(a), np.linalg.cholesky(a))
"""


def run(*command, cwd, **options):
    result = subprocess.run(
        command, cwd=cwd, capture_output=True, text=True, check=False, **options
    )
    assert result.returncode == 0, f"{result.stdout[-4000:]}\n{result.stderr[-4000:]}"
    return result.stdout


def commit_working_tree(root, repository):
    if not (root / ".git").exists():
        pytest.skip("the sources are not a git checkout")
    run("git", "init", "-q", repository, cwd=root)
    git = ["git", f"--git-dir={repository}/.git", "-c", "user.name=t", "-c", "user.email=t@invalid"]
    run(*git, f"--work-tree={root}", "add", "--all", cwd=root)
    run(*git, "-c", "commit.gpgsign=false", "commit", "-qm", "Snapshot", cwd=root)


@pytest.fixture(scope="module")
def environment(root, tmp_path_factory):
    """A new virtual environment that holds the wheel, and a link to this one's NumPy."""
    pytest.importorskip("mesonpy")
    folder = tmp_path_factory.mktemp("wheel")
    commit_working_tree(root, folder / "repository")

    # Optimising the kernels again would take most of the time, and show nothing about packaging.
    pip = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = os.environ | {"PATH": path, "PYTHONPATH": ""}
    options = ["--no-deps", "--no-index"]
    build = ["wheel", *options, "--no-build-isolation", "-Csetup-args=-Doptimization=0"]
    build.append("-Csetup-args=-Dcuda=disabled")
    run(*pip, *build, f"git+file://{folder}/repository", cwd=folder, env=variables)
    shutil.rmtree(folder / "repository")

    venv = folder / "my env"
    run(sys.executable, "-m", "venv", "--without-pip", venv, cwd=folder)
    install = ["--python", venv / "bin/python", "install", *options, "--no-compile"]
    run(*pip, *install, *folder.glob("tenon-*.whl"), cwd=folder, env=variables)
    for part in Path(np.__file__).parent.parent.glob("numpy*"):
        (next(venv.glob("lib/python*/site-packages")) / part.name).symlink_to(part)
    return venv


@pytest.fixture
def installed(environment, tmp_path, spd):
    """Runs a program of the environment, without activating it."""
    np.save(tmp_path / "a.npy", spd(2, 3, 3))

    def run_installed(program, *arguments):
        return run(
            environment / "bin" / program, *arguments, cwd=tmp_path, env={"PATH": os.defpath}
        )

    return run_installed


def test_the_package_runs_the_main_job(installed, environment):
    installed("python", "-c", "import sys" + MAIN_JOB)
    assert "def cholesky(" in next(environment.glob("**/tenon/_functions.pyi")).read_text()


def test_the_wheel_holds_the_handler_for_jax(installed):
    pytest.importorskip("jaxlib")
    script = "from tenon import _core, _xla; print(*_xla.handlers(_core.runtime()))"
    assert installed("python", "-c", script).split() == ["cpu", "CUDA"]


def test_the_program_runs_the_main_job(installed, tmp_path):
    installed("tenon", "call", "la.cholesky", "a.npy", "-o", "l.npy")
    assert np.allclose(np.load(tmp_path / "l.npy"), np.linalg.cholesky(np.load(tmp_path / "a.npy")))


def test_the_program_embeds_its_own_environment(installed, tmp_path):
    (tmp_path / "tenon.yaml").write_text("plugins: [{name: pyop, options: {modules: [ops.py]}}]")
    (tmp_path / "ops.py").write_text(
        "import tenon\ntenon.register_op(lambda x: -x, schema='minus(T[...] x) -> T[...]')"
    )
    installed("tenon", "call", "py_op.minus", "a.npy", "-o", "b.npy", "--config", "tenon.yaml")
    assert np.array_equal(np.load(tmp_path / "b.npy"), -np.load(tmp_path / "a.npy"))


def test_the_sdk_builds_a_plugin_and_a_host(installed, tmp_path):
    installed("tenon", "new", "fresh")
    (tmp_path / "host.c").write_text(
        "#include <tenon/host.h>\n"
        "int main(void) {\n"
        "    tn_runtime *runtime;\n"
        '    return tn_runtime_create(0, &runtime, 0) || tn_runtime_load(runtime, "./p.so", 0);\n'
        "}\n"
    )
    flags, libraries = (installed("tenon", "sdk", what).strip() for what in ("--cflags", "--libs"))
    script = f"cc -shared {flags} -Ifresh fresh/*.c -o p.so -lm && cc {flags} host.c {libraries}"
    run("sh", "-c", script + " && ./a.out", cwd=tmp_path)
    assert Path(installed("tenon", "sdk", "--pkg-config-path").strip(), "tenon.pc").is_file()
    assert Path(installed("tenon", "sdk", "--cmake-dir").strip(), "tenon-config.cmake").is_file()
