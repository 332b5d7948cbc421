"""Ops and programs in pickles, read here and by other processes."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tenon

MODULE = """
import numpy
import tenon

pickled_root = tenon.register_op(numpy.sqrt, schema="py_op.pickled_root(T[...] x) -> T[...]")

class Roots:
    @staticmethod
    @tenon.jit
    def twice(x):
        return pickled_root(x) * 2
"""


def again(thing):
    return pickle.loads(pickle.dumps(thing))


@pytest.fixture
def elsewhere(tmp_path):
    """Unpickles a function in a new process and calls it. Gives the result, or else the error."""

    def call(function, *args, **environment):
        script = (
            "import pickle, sys\n"
            "try:\n"
            "    function, args = pickle.load(sys.stdin.buffer)\n"
            "    result = function(*args)\n"
            "except Exception as error:\n"
            "    result = error\n"
            "pickle.dump(result, sys.stdout.buffer)\n"
        )
        output = subprocess.check_output(
            [sys.executable, "-c", script],
            input=pickle.dumps((function, args)),
            cwd=tmp_path,
            env=os.environ | environment,
        )
        return pickle.loads(output)

    return call


def test_every_way_to_name_an_op(covariance):
    a = covariance(3, 3)
    ways = [again(tenon.cholesky), again(tenon.ops.la.cholesky), again(tenon.jit(tenon.cholesky))]
    for way in [*ways, again(tenon.ops.la).cholesky, again(tenon.ops).la.cholesky]:
        assert_allclose(way(a), np.linalg.cholesky(a))


def test_a_program_keeps_its_names_and_constants(normal):
    constant = normal(200)
    with tenon.Program() as program:
        program.output(program.input('x "la.absent"(', (None, 200), "float64") * constant)
    assert str(again(program)) == str(program)
    assert_array_equal(again(program).compile()(np.ones((1, 200))), [constant])


def test_a_compiled_program_keeps_its_options_and_not_later_changes():
    with tenon.Program() as program:
        x = program.input("x", (None,), "float64")
        program.output(-x + 1.0)
        run = program.compile(passes=[], memory_cap=4096)
        program.output(x)
    copy = again(again(run))
    assert str(copy) == str(run) == str(again(tenon.Program.parse(str(run))))
    assert copy(x=np.ones(2)).tolist() == [0, 0]
    with pytest.raises(MemoryError):
        copy(np.ones(4096))


def test_a_process_finds_a_plugin_in_its_own_config(examples, build, elsewhere, tmp_path):
    x = np.array([3.0, -3.0])
    run = tenon.jit(tenon.ops.nn.rms_norm).trace(x).compile()
    assert b"librms_norm" not in pickle.dumps(run)

    error = elsewhere(run, x)
    assert isinstance(error, tenon.PluginError)
    assert "nn.rms_norm, which is from the plugin rms_norm" in str(error)

    (tmp_path / "libmoved.so").write_bytes((build / "examples/librms_norm.so").read_bytes())
    (tmp_path / "tenon.yaml").write_text("plugins: [./libmoved.so]")
    assert_allclose(elsewhere(run, x, TENON_CONFIG="tenon.yaml"), [1, -1], rtol=1e-6)


def test_a_process_loads_a_plugin_that_it_has_installed(examples, build, elsewhere, tmp_path):
    (tmp_path / "boxes").mkdir()
    (tmp_path / "boxes/libnms.so").symlink_to(build / "examples/libnms.so")
    (tmp_path / "boxes-1.dist-info").mkdir()
    (tmp_path / "boxes-1.dist-info/METADATA").write_text("Name: boxes\nVersion: 1\n")
    (tmp_path / "boxes-1.dist-info/entry_points.txt").write_text("[tenon.plugins]\nvision = boxes")
    boxes, scores = np.float32([[0, 0, 1, 1]] * 2), np.float32([1, 2])
    assert elsewhere(tenon.ops.vision.nms, boxes, scores, 0.5).tolist() == [1]


def test_a_process_imports_the_module_of_a_python_op(elsewhere, tmp_path, monkeypatch):
    (tmp_path / "pickled_ops.py").write_text(MODULE)
    monkeypatch.syspath_prepend(tmp_path)
    module = __import__("pickled_ops")
    assert again(module.Roots.twice) is module.Roots.twice
    assert elsewhere(module.Roots.twice.trace(np.ones(1)).compile(), [9.0]) == 6

    (tmp_path / "pickled_ops.py").write_text(MODULE.replace("T[...] x", "T[...] x, int k"))
    assert "because this process has py_op.pickled_root(" in str(elsewhere(module.pickled_root))
    (tmp_path / "pickled_ops.py").unlink()
    assert "which is from the module pickled_ops" in str(elsewhere(module.pickled_root))
