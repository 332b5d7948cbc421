"""Indexing a Value, assigning to it, and its aliases, against NumPy on random keys and programs."""

import numpy as np
import pytest
from value_support import assert_as_numpy, assert_same, function_of

import tenon


def random_slice(rng, size):
    start, stop = (rng.choice([None, None, *range(-size - 1, size + 2)]) for _ in range(2))
    return slice(start, stop, rng.choice([None, None, 1, 2, -1, -2]))


def random_key(rng, shape, *, arrays=True):
    """Its arrays broadcast against each other."""
    key, axis, count = [], 0, int(rng.integers(1, 4))
    has_gap = False
    while axis < len(shape) and rng.random() < 0.9:
        size, kind = shape[axis], rng.integers(8 if arrays else 5)
        if kind == 0:
            key.append(None)
            continue
        if kind == 1 and not has_gap:
            has_gap = True
            key.append(...)
            axis += int(rng.integers(len(shape) - axis + 1))
            continue
        if kind <= 3 or not size:
            key.append(random_slice(rng, size))
        elif kind == 4:
            key.append(int(rng.integers(-size, size)))
        elif kind <= 6:
            dtype = rng.choice(["i1", "i4", "i8"])
            key.append(rng.integers(-size, size, [(), (count,), (2, 1)][rng.integers(3)], dtype))
            key[-1] = np.asarray(key[-1])
        else:
            mask = np.zeros(shape[axis : axis + rng.integers(1, 3)], bool)
            chosen = count if count <= mask.size else min(mask.size, 1)
            mask.flat[rng.permutation(mask.size)[:chosen]] = True
            key.append(mask)
            axis += mask.ndim - 1
        axis += 1
    if has_gap:
        key += [slice(None)] * (len(shape) - axis)
    return tuple(key)


def random_array(rng, rank=None):
    shape = rng.integers(1, 5, rng.integers(1, 5) if rank is None else rank)
    return rng.integers(100, size=shape).astype(rng.choice(["f4", "f8", "i8"]))


def apart(rng, key):
    """Some of the key's arrays are to be arguments, and the others are lists or constants."""
    traced = {at: x for at, x in enumerate(key) if isinstance(x, np.ndarray) and rng.random() < 0.6}
    fixed = [x.tolist() if isinstance(x, np.ndarray) and rng.random() < 0.5 else x for x in key]
    return traced, lambda given: tuple(given.get(at, x) for at, x in enumerate(fixed))


def cases(seed, count=40):
    rng = np.random.default_rng(seed)
    for _ in range(count):
        x = random_array(rng)
        key = random_key(rng, x.shape)
        try:
            shape = x[key].shape
        except IndexError:  # A mask that is too small to match the other arrays.
            continue
        new = rng.integers(100, size=[rng.choice([1, n]) for n in shape[rng.integers(5) :]])
        yield x, *apart(rng, key), np.asarray(new, x.dtype)


@pytest.mark.parametrize("seed", range(4))
def test_indexing(seed):
    for x, arrays, key, _ in cases(seed):
        function = function_of("return x[key(arrays)]", "x, arrays", key=key)
        assert_same(tenon.jit(function)(x, arrays), function(x, arrays))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "statement",
    ["x[k] = new", "x[k] = 7", "x[k] += new", "np.add.at(x, k, new)", "x[k] = x[k] * 2 + 0.5"],
)
def test_assignment(seed, statement):
    for x, arrays, key, new in cases(seed, 25):
        function = function_of(f"k = key(arrays); {statement}", "x, arrays, new", key=key)
        expected = x.copy()
        function(expected, arrays, new)
        tenon.jit(function)(x, arrays, new)
        assert_same(x, expected)


def random_program(rng, x):
    """Statements that make views and copies, and update any of them."""
    names, lines = {"np": np, "a0": x.copy()}, ["a0 = x" if rng.random() < 0.5 else "a0 = x + 1"]
    for count in range(1, 9):
        a, b = rng.choice([name for name in names if name[0] == "a"], 2)
        key = random_key(rng, np.shape(names[a]), arrays=False)
        new = f"a{count}"
        line = rng.choice(
            [
                *(f"{new} = {a}[{key}]", f"{new} = {a}[{key}]", f"{new} = {a}", f"{new} = {a}.T"),
                *(f"{new} = {a}.copy()", f"{new} = +{a}", f"{new} = {a}.reshape(-1)"),
                *(f"{new} = {a}.ravel()", f"{new} = {a}.flatten()", f"{new} = np.flip({a})"),
                *(f"{new} = {a}[[0, -1]]", f"{new} = {a}[..., [0, -1]]", f"{new} = {a}.sum()"),
                *(f"{new} = {a}.squeeze()", f"{new} = {a}.astype(x.dtype)"),
                *(f"{a} += {count}", f"{a} *= 2", f"{a} -= {b}", f"{a}[{key}] = {count}"),
                *(f"{a}[{key}] += {b}.sum()", f"{a}[{key}] = {b}", f"{a}[{a} > 50] = 0"),
                *(f"{a}[...] = {a}[::-1]", f"np.negative({a}, out={a})"),
            ]
        )
        try:
            exec(line, names | {"x": x}, names)
        except (IndexError, TypeError, ValueError):
            continue
        lines.append(line)
    kept = [name for name in names if name[0] == "a"]
    return "; ".join([*lines, f"return [{', '.join(kept)}]"])


@pytest.mark.parametrize("seed", range(6))
def test_aliases_end_as_numpys_or_are_refused(seed):
    rng, refusals = np.random.default_rng(seed), []
    for _ in range(50):
        x = random_array(rng, rng.integers(1, 4))
        body = random_program(rng, x)
        print(x.shape, body)
        try:
            assert_as_numpy(function_of(body), np.asfortranarray(x) if rng.random() < 0.2 else x)
        except (TypeError, ValueError) as error:
            refusals.append(str(error))
    assert all("reshape" in message for message in refusals), refusals
    assert len(refusals) < 8


@pytest.mark.parametrize(
    "body",
    [
        "i = x[:, 0].argmin(); row = x[i]; row += 1; x[i][1] = 0; x[i, 2] *= 3; return row",
        "i = x[:, 0].argmax(); x[[0, i]] = x[[i, 0]]",
        "v = x[(x > 4).sum():]; v += 1",
        "x[x > 2] += 10; return x[x > 13].mean(), x[x[:, 0] > 1]",
        "m = x > 2; y = np.zeros_like(x); y[m] = np.log(x[m]); return y",
        "x[1:] = x[:-1]; x[:, 1:] += x[:, :-1]",
        "x[0] = [x[1, 2], 1, 2]; x[1] = np.ones((1, 1, 3))",
        "y = x.copy(); y[0, 0] = 5; y[...] = 1; return y",
        "np.fill_diagonal(x, -1); np.copyto(x, 9, where=x > 4); x[1].fill(2)",
        "y = -x; z = y[0]; y.sort(); return z",
        "z = x * 1j; part = z.imag; z *= 2; return part",
        "y = x.astype('f4'); y += x; return y",
        "np.einsum('ii->i', x[:, :2])[...] = 9",
        "y = np.einsum('ij,kl->likj', x, x); y[0] = 0; return y",
        "for y in np.tile(x, 1), np.roll(x, 0), np.pad(x, 0), np.vstack([x]), x.sum(()): y += 1",
        "for y in np.asarray(x), *np.split(x, 2), np.atleast_3d(x), np.real(x): y += 1",
        "y = x[0, 1, ...]; s = y[()]; t = u = s.copy(); y[y > 0] = 7; t += 1; return u, x[y > 9]",
        "return x[[]], x[:, []]",
        "np.subtract.at(x, ([0, 0], [1, 1]), 2)",
    ],
)
def test_statements(body):
    assert_as_numpy(function_of(body), np.arange(6.0).reshape(2, 3))


def test_a_result_shares_no_memory_that_numpys_does_not():
    body = "y = np.empty_like(x); y[...] = x; z = np.empty_like(x); z[:] = 1; return x.copy(), y, z"
    x = np.zeros((2, 3))
    results = tenon.jit(function_of(body))(x)
    for result in results:
        result[0, 0] += 1
    assert [array.sum() for array in (x, *results)] == [0, 1, 1, 7]


@pytest.mark.parametrize(
    ("body", "kind", "message"),
    [
        ("x[2] = 0", IndexError, "out of range"),
        ("return x[i, i]", ValueError, "out of range"),
        ("return x[[0], i + 1]", ValueError, "out of range"),
        ("x[i] = 0", ValueError, "out of range"),
        ("return x[x[0] > 0]", IndexError, "a mask of shape"),
        ("return x[x[0]]", IndexError, "cannot be indexed by float64"),
        ("x[0] = x", ValueError, "cannot go into"),
        ("x[x > 0] = x[0]", ValueError, "user.py:2"),
        ("i += 0.5", TypeError, "cannot be updated with float64"),
        ("s = x.sum(); s[...] = 0", TypeError, "a number has no items"),
        ("z = x * 1j; z.real[0] = 1", TypeError, "real part"),
        ("y = x.T * 2; y.reshape(-1)[1] = 0; return y", TypeError, "has to copy"),
    ],
)
def test_refusals(body, kind, message):
    with pytest.raises(kind, match=message):
        tenon.jit(function_of(body, "x, i"))(np.arange(6.0).reshape(2, 3), np.array([2]))


def test_an_update_through_reshape_needs_contiguous_arguments():
    function = function_of("y = x * 2; y.reshape(-1)[1] = -1; return y")
    assert_as_numpy(function, np.ones((2, 3)))
    with pytest.raises(ValueError, match="not contiguous"):
        tenon.jit(function)(np.ones((3, 2)).T)


def test_assignments_to_an_array_that_the_function_made_need_no_second_one():
    body = (
        "y = x * 2\nfor t in range(1, 9):\n  y[t] += y[t - 1]\n  y[[t], 0] = t\nreturn y[8].sum()"
    )
    function, x = function_of(body), np.ones((100, 10000))
    capped = tenon.jit(function, memory_cap=int(1.5 * x.nbytes))
    for _ in range(3):
        assert_same(capped(x), function(x))


def test_assignment_inside_loops_and_maps():
    def histogram(places):
        def step(counts, place):
            counts[place] += 1
            return counts, None

        return tenon.scan(step, np.zeros(4), places)[0]

    places = np.random.default_rng(0).integers(4, size=(5, 9))
    assert_same(tenon.vmap(histogram)(places), np.eye(4)[places].sum(1))


def test_the_values_of_a_plain_program_take_no_assignment():
    with tenon.Program() as program, pytest.raises(TypeError, match="never changes"):
        program.input("x", (2,), "float64")[0] = 1
