"""NumPy code that is traced as it is written, and what is said about code that cannot be."""

import dataclasses
import pickle
import subprocess
import sys

import numpy as np
import pytest
from value_support import assert_as_numpy, assert_same, function_of

import tenon

X = np.array([[0.5, -1.5, 2.0], [4.0, 0.25, -3.0]])
DTYPES = ["?", "u1", "i2", "i8", "f4", "f8", "c8"]
OPERATORS = ["+", "-", "*", "/", "//", "%", "**", "&", "|", "^", "<<", ">>", "==", "!=", "@"]


@pytest.mark.parametrize("sign", [*OPERATORS, "<", "<=", ">", ">="])
def test_operators_promote_as_numpys(sign):
    rng = np.random.default_rng(0)
    bodies = [f"return x {sign} y", f"return y {sign} x", f"return x {sign} n, n {sign} x"]
    bodies += [f"return x {sign} w, w {sign} x"]
    bodies += [f"x {sign}= y"] if sign in OPERATORS and "=" not in sign else []
    for body in bodies:
        for _ in range(12):
            x, y, w = (rng.integers(1, 4, (2, 2)).astype(rng.choice(DTYPES)) for _ in range(3))
            n = [True, 2, 1.5, np.float64(2), np.int8(3)][rng.integers(5)]
            function = function_of(body, "x, y", w=w, n=n)
            try:
                function(x.copy(), y)
            except (TypeError, ValueError):
                with pytest.raises((TypeError, ValueError)):
                    tenon.jit(function)(x, y)
            else:
                if sign[0] not in "<>" or "c" not in x.dtype.kind + y.dtype.kind + w.dtype.kind:
                    assert_as_numpy(function, x, y)


@pytest.mark.parametrize(
    "expression",
    [
        "-x, +x, abs(x), ~(x > 0), divmod(x, 2), divmod(2, x)",
        "x.T, x.mT, x.real, x.imag, x * x.size / x.itemsize / x.nbytes * x.ndim * len(x)",
        "x.sum(), x.sum(0), x.mean(axis=1, keepdims=True), x.prod(1), x.std(ddof=1), x.var(0)",
        "x.max(), x.min(0), x.argmax(), x.argmin(1), (x > 0).any(0), (x > 0).all()",
        "x.cumsum(), x.cumprod(1), x.argsort(), x.clip(0, 1), x.round(1), x.conj(), x.trace()",
        "x.reshape(3, 2), x.reshape((3, 2)), x.reshape(-1), x.ravel(), x.flatten('F'), x.copy('F')",
        "x.transpose(), x.transpose(1, 0), x.transpose((0, 1)), x.swapaxes(0, 1), x[:1].squeeze()",
        "x.astype(int), x.astype('f4'), x.dot(x.T), x.diagonal(), x.repeat(2, 1), x.take([0, 4])",
        "(x > 0).nonzero(), np.sort(x[0]).searchsorted(x[1])",
        "[row * 2 for row in x], sum(x), [a * b for a, b in zip(*x)], list(reversed(x))",
        "np.sin(x), np.maximum(x, 0), np.where(x > 0, x, 0), np.einsum('ij,kj->ik', x, x)",
        "np.concatenate([x, np.ones((1, 3))], 0), np.stack([x, x], -1), np.linalg.norm(x, axis=1)",
        "np.add.reduce(x), np.maximum.reduce(x, 1), np.add.accumulate(x), np.subtract.outer(x, x)",
        "np.maximum.accumulate(x), np.minimum.accumulate(x, 1), np.maximum.accumulate(x.ravel())",
        "np.zeros(3, like=x), np.full_like(x, 2), x * np.shape(x)[1] * np.ndim(x), np.modf(x)",
        "np.exp(x, out=x), np.add(x, 1, out=x, where=x > 1), np.sum(x, 0, out=x[0])",
        "np.array([[x[0, 0], 0], [1, x[1, 1]]]), np.asarray(x), np.array(x, dtype='f4')",
        "np.sum([x, x], axis=0), np.mean([row.max() for row in x]), np.sqrt([x[0, 0], 1])",
        "np.take(np.arange(5.0), x.argmax(1)), np.full(3, x[0, 0]), np.linspace(0, x[0, 0], 4)",
        "[isinstance(y, k) * x for y in (x, x.sum()) for k in (np.ndarray, float, list)]",
        "[hasattr(y, k) * x for y in (x, x.sum(), x[0, 0, ...]) for k in ('__len__', '__iter__')]",
        "[1, 2, 3] * x, np.array([1, 2]) * x.argmax()",
        "np.isscalar(x) * x, np.isscalar(x[0, 0]) * x",
        "x.__array_namespace__().abs(x)",
    ],
)
def test_expressions(expression):
    assert_as_numpy(function_of(f"return {expression}"), X)


@pytest.mark.parametrize(
    "body",
    [
        "out = np.zeros(3); out[0] = x[0, 0]; out[1:] = x[1, 1:]; return out",
        "out = np.ones(3); other = out; out += x[0]; return other.sum() * other",
        "out = np.eye(3); row = out[1]; out[1][2] = x.sum(); out[2, :] -= x[0]; return row, out",
        "out = np.arange(6).reshape(2, 3); out[x > 0] = 9; return out",
        "out = np.zeros(3); np.add.at(out, x.argmax(1), 1.0); return out",
        "out = np.empty((2, 3), 'f4'); np.multiply(x, 2, out=out); return out",
        "a, b = np.eye(3), np.zeros(2); b.fill(x[0, 0]); return a.dot(x.T), b",
        "table = np.arange(3.0) ** 2; return table[x.argmax(1)]",
        "out = np.zeros(2)\nfor i in range(2):\n  t = np.ones(2)\n  t[i] = x[i, i]\n  out += t\n"
        "return out",
        "def make():\n  return np.zeros(3)\nout = make(); out[0] = x[0, 0]; return out",
        "out = np.zeros(2)\ndef put(i):\n  out[i] = x[i, 0]\nput(0); put(1); return out",
        "sizes = np.zeros(2, int); sizes[0] = 2; return x[:, : int(sizes[0])]",
        "return np.array([x[0, 0]]) + np.array([1]).tolist()[0]",
    ],
)
def test_an_array_that_numpy_made_can_hold_values(body):
    assert_as_numpy(function_of(body), X)


def test_numpy_is_left_as_it_was():
    array = np.array
    function = function_of("return np.array([x]), array([x])", array=array)
    assert_as_numpy(function, X)
    assert np.array is array
    assert function.__globals__["array"] is array


def test_weights_stay_by_reference_and_can_be_updated():
    traces = []

    class Model:
        def __init__(self):
            self.w = np.ones(3)

        def step(self, x):
            traces.append(1)
            error = np.tanh(np.dot(x, self.w)) - x.dot(self.w)
            self.w -= 0.01 * x.T @ error
            return np.abs(error).sum()

    plain, traced = Model(), Model()
    expected = [plain.step(X) for _ in range(3)], plain.w
    step = tenon.jit(traced.step)
    assert_same(([step(X) for _ in range(3)], traced.w), expected)
    assert len(traces) == 3 + 1


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return np.fft.fft(x)", r"numpy\.fft\.fft cannot be traced; .*register_op"),
        ("return np.frompyfunc(abs, 1, 1)(x)", r"abs \(vectorized\) cannot be traced"),
        ("return np.gcd(x, x)", r"np\.gcd cannot be traced"),
        ("return np.multiply.reduceat(x, [0])", r"np\.multiply\.reduceat cannot be traced"),
        ("return np.sin(x, casting='no')", r"np\.sin cannot be traced with these arguments"),
        ("return math.sqrt(x[0, 0])", r"in math\.sqrt\(\); use tenon\.numpy\.sqrt"),
        ("return float(x.sum())", r"Python number in float\(\); keep it as an array"),
        ("return x.sum().item()", "Python number"),
        ("return np.float32(x)", r"use astype\(np\.float32\)"),
        ("return max(x[0, 0], 0)", r"branch on it in max\(\); choose with np.where, np.maximum"),
        ("return 1 if x.sum() > 0 else 2", "cannot branch on it; .*tenon.cond"),
        ("return range(x.argmax())", r"Python int in range\(\); .*fori_loop"),
        ("return W[x.argmax(1)]", "cannot index a NumPy array; use np.take"),
        ("return np.eye(3)[x.argmax(1)]", "cannot index a NumPy array; use np.take"),
        ("return [0] * x.argmax()", "cannot repeat a list; use np.full"),
        ("return W.dot(x.T)", r"array's dot\(\) cannot take it; use np\.dot\(array"),
        ("return np.r_[x[0], 1]", "use np.hstack"),
        ("print(f'{x.sum():.2f}')", "cannot be formatted"),
        ("x.flat[0] = 1", "no 'flat'.*use ravel"),
        ("W[0] = x[0, 0]", "no NumPy array can hold it; make the array with tenon.numpy"),
        ("d = {0: np.zeros(3)}\nd[0][0] = x[0, 0]", "no NumPy array can hold it"),
        ("a = b = np.zeros(3); a[0] = x[0, 0]", "something else refers to it too"),
        ("return np.asarray(x) + np.random.rand() if np.random.rand() < 2 else 0", "numpy.asarray"),
        ("return len(x[x > 0])", r"no known length.*use x\.shape\[0\]"),
    ],
)
def test_a_refusal_names_the_line_the_function_and_the_way_out(body, message):
    with pytest.raises((TypeError, AttributeError), match=rf"^user\.py:\d: .*{message}"):
        tenon.jit(function_of(body, W=np.zeros(3)))(X)


@pytest.mark.parametrize(
    "expression", ["float(x.sum())", "np.fft.fft(x)", "np.gcd(x, x)", "np.linalg.eig(x @ x.T)"]
)
def test_a_function_that_catches_a_refusal_is_still_refused(expression):
    function = function_of(f"try:\n  return {expression}\nexcept Exception:\n  return x")
    with pytest.raises(TypeError, match=r"^user\.py:3: "):
        tenon.jit(function)(X)


def test_a_function_may_catch_what_numpy_would_raise_too():
    for expression in "len(x[0, 0])", "x[5]", "np.array([x[0, 0], 1])":
        body = f"try:\n  return {expression}\nexcept Exception:\n  return x"
        assert_as_numpy(function_of(body), X)


def test_what_numpy_does_not_copy_passes_an_update_on():
    contiguous = function_of("y = np.ascontiguousarray(x); y += 1")
    assert_as_numpy(contiguous, X)
    assert_as_numpy(contiguous, X[0])
    assert_as_numpy(function_of("y = x.conj(); y += 1"), X)
    for x in X.copy().T, X.copy()[:, 0]:
        with pytest.raises(ValueError, match="not contiguous"):
            tenon.jit(contiguous)(x)
    with pytest.raises(TypeError, match="`reshape` has to copy"):
        tenon.jit(function_of("y = np.array(x, order='F'); y.ravel()[0] = 9; return y"))(X)


def test_scipys_functions_are_answered_or_named():
    special = pytest.importorskip("scipy.special")
    assert_as_numpy(lambda x: (special.erf(x), special.gammaln(abs(x))), X)
    for name in "softmax", "log_softmax", "logsumexp":
        function = function_of(f"return special.{name}(x * 300, axis=1)", special=special)
        assert_as_numpy(function, X)
    assert_as_numpy(lambda x: (special.expit(x * 300), special.expit(x.astype("f4"))), X)
    for name, message in ("j0", ": j0 cannot"), ("factorial", r"scipy.*factorial"):
        function = function_of(f"return special.{name}(x)", special=special)
        with pytest.raises(TypeError, match=message):
            tenon.jit(function)(X)


@pytest.mark.parametrize("library", ["torch", "jax.numpy"])
def test_another_librarys_rules_are_kept_or_the_code_is_refused(library):
    module = pytest.importorskip(library)
    x, counts = module.asarray(X.astype("f4")), module.asarray(np.arange(3, dtype="i4"))
    function = function_of(
        "return (x * (x > 0) * np.float64(2)).sum(0) ** 2, abs(x.T), i % 2", "x, i"
    )
    assert_same(tenon.jit(function)(x, counts), function(x, counts))
    for body in "x * i", "i / 2", "x.std()" if library == "torch" else "i.sum()":
        with pytest.raises(TypeError, match="NumPy's"):
            tenon.jit(function_of(f"return {body}", "x, i"))(x, counts)


# Jobs, written with no thought of Tenon


def k_means(points, centres):
    for _ in range(3):
        distances = ((points[:, None, :] - centres[None]) ** 2).sum(-1)
        labels = distances.argmin(axis=1)
        sums, counts = np.zeros(centres.shape), np.zeros(len(centres))
        np.add.at(sums, labels, points)
        np.add.at(counts, labels, 1)
        centres = sums / np.maximum(counts, 1)[:, None]
    return centres, labels


def n_bodies(position, velocity):
    for _ in range(2):
        apart = position[np.newaxis] - position[:, np.newaxis]
        distance = np.sqrt(np.einsum("ijk,ijk->ij", apart, apart))
        np.fill_diagonal(distance, np.inf)
        velocity += 0.01 * (apart / distance[..., None] ** 3).sum(axis=1)
        position += 0.01 * velocity


def heat(u, _):
    u = np.array(u, dtype=float)
    for _ in range(3):
        u[1:-1, 1:-1] = (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2]) / 4
        u[0] = u[-1] = 0
    return u


def eliminate(a, b):
    n = a.shape[1]
    m = np.hstack([a.T @ a, b[:n, :1]])
    for k in range(n):
        p = k + np.argmax(np.abs(m[k:, k]))
        m[[k, p]] = m[[p, k]]
        m[k + 1 :] -= np.outer(m[k + 1 :, k] / m[k, k], m[k])
    x = np.zeros(n)
    for k in reversed(range(n)):
        x[k] = (m[k, n] - m[k, k + 1 : n] @ x[k + 1 :]) / m[k, k]
    return x


def cross_entropy(logits, other):
    labels = other.argmax(1)
    p = np.exp(logits - logits.max(axis=1, keepdims=True))
    p /= p.sum(axis=1, keepdims=True)
    loss = -np.log(p[np.arange(len(p)), labels]).mean()
    p[np.arange(len(p)), labels] -= 1
    return loss, p


def rotations(angles, points):
    turned = []
    for (angle, *_), point in zip(angles, points, strict=True):
        c, s = np.cos(angle), np.sin(angle)
        turned.append(np.array([[c, -s], [s, c]]) @ point[:2])
    return np.array(turned)


def clean(x, _):
    x = np.asarray(x).copy()
    x[np.abs(x) > 1.5] = np.nan
    good = ~np.isnan(x).any(axis=1) & (x[:, 0] > -1)
    return (x[good] - x[good].mean(0)) / x[good].std(0)


@pytest.mark.parametrize(
    "job", [k_means, n_bodies, heat, eliminate, cross_entropy, rotations, clean]
)
def test_jobs(job):
    assert_as_numpy(job, *np.random.default_rng(0).standard_normal((2, 12, 4)), tolerance=1e-9)


def test_dataclasses_of_arrays_go_in_and_out():
    @dataclasses.dataclass
    class State:
        position: np.ndarray
        step: float

    def advance(state):
        state.position[0] += state.step
        return dataclasses.replace(state, position=state.position * 2)

    given = State(np.zeros(2), 0.5)
    assert_same(
        (tenon.jit(advance)(given).position, given.position), np.array([[1, 0], [0.5, 0]]).tolist()
    )


# Sizes that are left unknown


@pytest.mark.parametrize(
    "body",
    [
        "return x.sum(0) / x.shape[0], x.mean(0), x * (1 / (x.shape[0] - 0.5)), x.sum() / x.size",
        "return x.reshape(x.shape[0], -1), x.reshape(-1), x.reshape(x.shape[0] * 2, 3)",
        "return x * x.shape[0] ** -1, x * x.shape[0] ** 0.5",
        "return np.zeros_like(x), np.ones(x.shape[0]), np.zeros(x.shape), np.arange(x.shape[0])",
        "n = x.shape[0]; n += 1; return x[: n // 2], x[n - 2], x[-1], x.std(0), np.shape(x)[0] * x",
        "y = x.copy(); y[1:] -= x[:-1]; y[y > 1] = 0; y[0, 0] = 5; y.T[1] *= 2; return y",
        "out = np.zeros((x.shape[0], 2)); out[:, 0] = x[:, 1, 1]; return out",
        "return x[np.arange(x.shape[0]), x[:, :, 0].argmax(1)], x[x[:, 0, 0] > 0]",
        "return tenon.vmap(lambda item: item.sum() / x.shape[0])(x)",
    ],
)
def test_a_program_for_any_batch_size_runs_from_its_text(body):
    rng, function = np.random.default_rng(0), function_of(body)
    program = tenon.jit(function).trace(np.ones((4, 2, 3), "f4"), dynamic={"x": [0]})
    assert program.inputs[0].shape == (None, 2, 3)
    run = tenon.Program.parse(str(program)).compile()
    for count in 1, 5, 300:
        x = rng.standard_normal((count, 2, 3), "f4")
        assert_same(pickle.loads(pickle.dumps(run))(x), function(x), 1e-4)


def test_dynamic_names_a_parameter_or_one_input():
    function = tenon.jit(lambda pair, w: pair[0] @ w + pair[1])
    args = (np.ones((2, 3)), np.ones((2, 3))), np.ones((3, 3))
    for dynamic, shapes in [
        ({"pair": [0]}, [(None, 3), (None, 3), (3, 3)]),
        ({"pair_1": (-2,), "w": [0, 1]}, [(2, 3), (None, 3), (None, None)]),
    ]:
        assert [x.shape for x in function.trace(*args, dynamic=dynamic).inputs] == shapes
    for dynamic, message in [
        ({"v": [0]}, "the inputs are: pair_0, pair_1, w"),
        ({"w": [2]}, "'w' has 2 dimensions, and no axis 2"),
        ({"w": 0}, "must be like"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            function.trace(*args, dynamic=dynamic)
    assert tenon.jit(lambda x, dynamic: x * dynamic).trace(X, dynamic=2).compile()(X)[0, 0] == 1


def test_an_unknown_size_is_no_length():
    with pytest.raises(TypeError, match=r"user\.py:2: .*use x\.shape\[0\] for len\(x\)"):
        tenon.jit(function_of("return x / len(x)")).trace(X, dynamic={"x": [0]})


def test_a_value_works_before_tenon_numpy_is_imported():
    code = "import numpy, tenon; print(tenon.jit(lambda x: x[0] ** 2)(numpy.array([3])))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "9\n"
