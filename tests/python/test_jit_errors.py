"""An error says which line and which matrix it is about, and `errors="nan"` spares the others."""

import pickle
import runpy

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tenon

HELPERS = """import tenon

def factor(a):
    return tenon.cholesky(a)
"""
MAIN = """import tenon

def direct(a):
    b = a * 2
    return tenon.cholesky(b + b) + 1

def helped(a):
    b = a * 2
    return factor(b) + 1

def mapped(a):
    return tenon.vmap(helped)(a * 2)

def scanned(a):
    return tenon.scan(lambda carry, x: (carry + factor(x), None), a[0], a)[0]

def branching(a):
    if a[0, 0, 0] > 0:
        return a

def either(a):
    if flags[0]:
        return tenon.cholesky(a)
    return tenon.cholesky(a)
"""


@pytest.fixture
def code(tmp_path):
    (tmp_path / "helpers.py").write_text(HELPERS)
    (tmp_path / "main.py").write_text(MAIN)
    given = runpy.run_path(tmp_path / "helpers.py") | {"flags": [True]}
    return runpy.run_path(tmp_path / "main.py", given)


def batch(shape, bad):
    a = np.broadcast_to(np.eye(3) * 4, (*shape, 3, 3)).copy()
    a[bad] = -np.eye(3)
    return a


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("direct", "main.py:5"),
        ("helped", "helpers.py:4"),
        ("mapped", "helpers.py:4"),
        ("scanned", "helpers.py:4"),
    ],
)
@pytest.mark.parametrize("count", [4, 20000])
def test_an_error_names_the_line_in_a_trace_and_in_a_run(code, tmp_path, name, place, count):
    function = tenon.jit(code[name])
    for a, kind in (batch([count], 2), tenon.LinAlgError), (np.ones((count, 2, 3)), ValueError):
        with pytest.raises(kind) as caught:
            function(a)
        assert str(caught.value).startswith(f"{tmp_path}/{place}: la.cholesky: ")


def test_a_refusal_names_the_line(code, tmp_path):
    with pytest.raises(TypeError) as caught:
        tenon.jit(code["branching"])(batch([2], 0))
    assert str(caught.value).startswith(f"{tmp_path}/main.py:18: ")


def test_the_same_ops_on_another_line_name_that_one(code):
    function = tenon.jit(code["either"])
    for code["flags"][0], line in (True, 23), (False, 24):
        with pytest.raises(tenon.LinAlgError, match=f"main.py:{line}: "):
            function(batch([2], 0))


def test_an_error_of_the_users_own_is_left_alone():
    def refuse(_):
        raise ValueError("mine")

    with pytest.raises(ValueError, match=r"^mine$"):
        tenon.jit(refuse)(np.ones(2))


@pytest.mark.parametrize(
    ("shape", "bad"), [((), ()), ((5,), (3,)), ((4, 30), (2, 17)), ((50000,), (41234,))]
)
def test_a_linalg_error_has_the_index(code, shape, bad):
    functions = [tenon.cholesky, tenon.jit(code["direct"])]
    if shape:
        functions.append(code["mapped"])
    for function in functions:
        with pytest.raises(tenon.LinAlgError) as caught:
            function(batch(shape, bad))
        assert caught.value.index == bad
        assert pickle.loads(pickle.dumps(caught.value)).index == bad


def test_the_index_starts_with_the_item_of_a_map_that_runs_them_one_by_one():
    with pytest.raises(tenon.LinAlgError, match="of the map") as caught:
        tenon.vmap(tenon.cholesky)(batch((3, 9000), (2, 8000)))
    assert caught.value.index == (2, 8000)


def doubled_factor(a):
    return tenon.cholesky(a * 4) * 2


@pytest.mark.parametrize("count", [3, 50000])
def test_errors_nan_spares_the_other_items(count):
    a = batch([count], 1)
    jitted = tenon.jit(doubled_factor, errors="nan")
    compiled = jitted.trace(a).compile(errors="nan")
    mapped = tenon.jit(tenon.vmap(doubled_factor), errors="nan")
    for function in jitted, compiled, mapped, *pickle.loads(pickle.dumps((jitted, compiled))):
        for _ in range(4):  # It comes to take the shortcut.
            result = function(a)
            assert np.isnan(result[1][np.tril_indices(3)]).all()
            assert_allclose(np.delete(result, 1, 0), [np.eye(3) * 8] * (count - 1))
    with pytest.raises(tenon.LinAlgError):
        tenon.jit(doubled_factor)(a)


def test_errors_nan_holds_for_constants_and_under_options():
    function = tenon.jit(lambda x: x + tenon.cholesky(-np.eye(1)), errors="nan")
    with tenon.options(threads=1):
        assert_array_equal(function(np.ones(1)), [[np.nan]])


def test_errors_has_two_choices():
    with pytest.raises(ValueError, match="'raise' or 'nan', but is 'ignore'"):
        tenon.jit(doubled_factor, errors="ignore")(np.eye(2))
