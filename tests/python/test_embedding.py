"""Python ops under a C host, the `tenon` program, which embeds an interpreter."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import sysconfig
import textwrap
from pathlib import Path

import numpy as np
import pytest

OPS = """
import sys
import tenon

@tenon.register_op(schema="(T[...] x, str action = 'none') -> T[...]")
def act(x, action):
    if action == "raise":
        raise KeyError("no luck")
    if action == "exit":
        sys.exit(0)
    if action == "report":
        maps = {line.split()[-1] for line in open("/proc/self/maps") if "libpython" in line}
        print("é", sys.prefix, len(maps), end="")
    return tenon.add(x, 1)
"""

PROGRAM = """
func.func @main(%x: tensor<?xf64>) -> tensor<?xf64> {
  %y = "py_op.act"(%x)
  %z = "base.mul"(%y, %y)
  return %z : tensor<?xf64>
}
"""


@pytest.fixture
def project(tmp_path):
    """Writes the ops and a config file into a folder of their own, and gives the option for it."""

    def write(python=sys.executable, ops=OPS, modules="my_ops.py"):
        folder = tmp_path / "my é project"
        folder.mkdir(exist_ok=True)
        (folder / "my_ops.py").write_text(ops)
        options = f"modules: [{modules}]" + (f", python: '{python}'" if python else "")
        (folder / "tenon.yaml").write_text(f"plugins: [{{name: pyop, options: {{{options}}}}}]")
        np.save(tmp_path / "x.npy", [1.0, 2.0])
        return "--config", folder / "tenon.yaml"

    return write


@pytest.fixture
def static_environment(tmp_path):
    """A virtual environment of the system's python, if that is static and of this version."""
    python = Path("/usr/bin/python{}.{}".format(*sys.version_info))
    if not python.exists() or b"libpython" in subprocess.check_output(["ldd", python]):
        pytest.skip(f"{python} is not a statically linked interpreter")
    folder = tmp_path / "static"
    subprocess.run([python, "-m", "venv", "--without-pip", folder], check=True)
    site = next(folder.glob("lib/python*/site-packages"))
    (site / "outer.pth").write_text(sysconfig.get_path("platlib"))
    return folder


def test_a_program_runs_a_python_op(run_tenon, project, tmp_path):
    (tmp_path / "main.mlir").write_text(PROGRAM)
    (tmp_path / "sysconfig.py").write_text("raise SystemExit('the working directory is trusted')")
    run_tenon("run", "main.mlir", "x=x.npy", "-o", "z.npy", *project())
    assert np.load(tmp_path / "z.npy").tolist() == [4, 9]


def test_the_active_environment_is_used_and_prints_are_flushed(run_tenon, project):
    env = {"VIRTUAL_ENV": sys.prefix, "LC_ALL": "C"}
    arguments = ["py_op.act", "x.npy", "action=report", "-o", "y.npy", *project(python=None)]
    assert run_tenon("call", *arguments, env=env).stdout == f"é {sys.prefix} 1"


def test_a_static_python_is_embedded_through_its_library(run_tenon, project, static_environment):
    arguments = ["py_op.act", "x.npy", "action=report", "-o", "y.npy", *project("../static")]
    prefix = run_tenon("call", *arguments).stdout[2:-2]
    assert static_environment.samefile(prefix)


def test_a_static_python_as_host_maps_no_second_interpreter(project, static_environment):
    script = f"""
        import tenon
        tenon.load_config({os.fspath(project()[1])!r})
        assert tenon.ops.py_op.act(1.0, "report") == 2
    """
    command = [static_environment / "bin/python", "-c", textwrap.dedent(script)]
    assert subprocess.check_output(command, text=True) == f"é {static_environment} 0"


def test_many_threads_of_a_host_call_python_ops(project, shell, tmp_path):
    shutil.copy(Path(__file__).with_name("threaded_host.c"), tmp_path)
    shell("cc -pthread $(tenon sdk --cflags) threaded_host.c $(tenon sdk --libs)")
    assert shell(f"./a.out '{project()[1]}'") == "400\n" * 8


def test_an_exception_is_an_error_that_holds_the_traceback(run_tenon, project):
    message = run_tenon("call", "py_op.act", "x.npy", "action=raise", *project(), status=1).stderr
    assert "py_op.act: KeyError: 'no luck'" in message
    assert 'my_ops.py", line 8, in act' in message


def test_sys_exit_does_not_end_the_host(run_tenon, project):
    message = run_tenon("call", "py_op.act", "x.npy", "action=exit", *project(), status=1).stderr
    assert "a Python op called sys.exit(0)" in message


@pytest.mark.parametrize(
    ("options", "env", "message"),
    [
        ({"ops": "1 / 0"}, {}, "cannot import my_ops.py: ZeroDivisionError"),
        ({"ops": "raise SystemExit(0)"}, {}, "cannot import my_ops.py: SystemExit"),
        ({"modules": "absent.py"}, {}, "there is no file"),
        ({"modules": "absent"}, {}, "No module named 'absent'"),
        ({"python": "./absent"}, {}, "absent: No such file or directory"),
        ({"python": "/bin/true"}, {}, "/bin/true is not a working CPython"),
        ({}, {"PYTHONHOME": "/absent"}, "is not a working CPython"),
        ({}, {"PYTHONPATH": ""}, "cannot import the tenon package"),
    ],
)
def test_a_failure_to_start_is_a_refusal(run_tenon, project, options, env, message):
    assert message in run_tenon("list", *project(**options), env=env, status=1).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("module: a.py", "unknown option 'module'; the options are 'modules' and 'python'"),
        ("python: [one, two]", "'python' names one interpreter"),
        ("python: " + "p" * 5000, "the path in the option 'python' is too long"),
    ],
    ids=["unknown", "two", "long"],
)
def test_a_wrong_option_is_a_refusal(run_tenon, tmp_path, options, message):
    (tmp_path / "tenon.yaml").write_text(f"plugins: [{{name: pyop, options: {{{options}}}}}]")
    assert message in run_tenon("list", "--config", "tenon.yaml", status=1).stderr


def test_python_stays_unloaded_until_it_is_configured(run_tenon):
    log = run_tenon("list", env={"LD_DEBUG": "files"}).stderr
    assert "libpyop.so" in log
    assert "libpython" not in log


def test_python_leaves_the_host_its_interrupt(shell, project, tmp_path):
    (tmp_path / "host.c").write_text("""
        #include <signal.h>
        #include <tenon/host.h>
        int main(int count, char **words)
        {
            tn_runtime *runtime;
            signal(SIGINT, SIG_DFL);
            if (tn_runtime_create(NULL, &runtime, NULL) ||
                tn_runtime_load_config(runtime, words[count - 1], NULL))
                return 1;
            return raise(SIGINT);
        }
    """)
    shell("cc $(tenon sdk --cflags) host.c $(tenon sdk --libs)")
    config = project(ops="import asyncio, subprocess\nasyncio.run(asyncio.sleep(0))" + OPS)[1]
    ended = f"import subprocess; print(subprocess.call(['./a.out', {str(config)!r}]))"
    assert shell(f"{sys.executable} -c {shlex.quote(ended)}") == f"{-signal.SIGINT}\n"
