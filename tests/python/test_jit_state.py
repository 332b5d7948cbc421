"""A jitted function gives what the plain one gives, whatever has changed since it was traced."""

import dataclasses
import functools
import gc
import itertools
import random
import sys
import textwrap
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tenon

X = np.array([1.0, 2.0])

WORLD = """
import collections, contextvars, ctypes, functools, logging, operator, os, random
import threading, time, types, weakref
import numpy as np
import tenon

class Base:
    factor = 2.0
    def scaled(self, x):
        return x * self.factor

class Slotted:
    __slots__ = ("w", "k")

class Model(Base):
    def __init__(self):
        self.w, self.b, self.k, self.m = np.array([1.0, 2.0]), np.ones(2), 2.0, np.eye(2) + 1
        self.inner = types.SimpleNamespace(deep=types.SimpleNamespace(w=np.ones(2), k=3.0))
        self.ws, self.table = [np.ones(2), np.ones(2) * 2], {"w": np.ones(2), "k": 2.0}
        self.pair = collections.namedtuple("Pair", "w k")(np.ones(2), 2.0)
        self.axes, self.picks, self.tied = [0], np.array([0, 1]), self.w
        self.slotted, self.layers = Slotted(), [(np.ones(2), np.ones(2))]
        self.slotted.w, self.slotted.k = np.ones(2), 2.0
    @property
    def weight(self):
        return self.b
    def __call__(self, x):
        return x * self.b
    def __getitem__(self, at):
        return self.ws[at]
    def scaled(self, x):
        return super().scaled(x)
    def each(self):
        yield from self.ws

class Converted:
    def __array__(self, dtype=None, copy=None):
        return W * K
class Position:
    def __index__(self):
        return counts[0]

def helper(x, k=2.0, *, w=np.ones(2)):
    return x * K * k * w
def product(a, b):
    return a * b
def closed():
    k, w = 2.0, np.ones(2)
    def change(value):
        nonlocal k
        k = value
    return (lambda x: x * k * w), change, w

m, W, K = Model(), np.ones(2), 2.0
closure, change, enclosed = closed()
config = types.ModuleType("config")
config.k = 2.0
local, weak, counts = threading.local(), weakref.ref(m), [0]
local.k, m.count, COUNT = 2.0, 0, 0
variable = contextvars.ContextVar("variable", default=2.0)
user, queue, raw = collections.UserDict(k=2.0), collections.deque([2.0]), bytearray([2])
cell, boxes, position = ctypes.c_double(2), np.array([config], object), Position()
number, converted = type("Number", (float,), {})(), Converted()
number.k = product.k = 2.0
"""


def world(body):
    """The globals of a module whose function `f` runs `body`, and counts that in `traces`."""
    names = {"__name__": "world", "traces": []}
    lines = body if "return" in body else f"return {body}"
    exec(f"{WORLD}\ndef f(x):\n    traces.append(1)\n{textwrap.indent(lines, '    ')}", names)
    return names


def traces_to_follow(body, change):
    """Checks `f` before and after the change, and gives the number of times that it was traced."""
    names = world(body)
    plain, jitted = names["f"], tenon.jit(names["f"])
    before = np.array(plain(X))
    for _ in range(2):
        assert_allclose(jitted(X), before)
    exec(change, names)
    after = plain(X)
    assert not np.array_equal(before, after)
    for _ in range(2):
        assert_allclose(jitted(X), after)
    return len(names["traces"]) - 2


@pytest.mark.parametrize(
    ("body", "change"),
    [
        ("x * m.w", "m.w -= 0.5"),
        ("m.b * x + m.b", "m.b = m.b + 1"),
        ("tenon.add(x, y=W) * len(W) / W.shape[0]", "W = W * 3"),
        ("x @ m.m.T + m.b", "m.m[0, 1] = 7"),
        ("x * m.m[1]", "m.m[1] = 7"),
        ("x * m.inner.deep.w", "m.inner.deep.w = np.zeros(2)"),
        ("x * m.ws[1]", "m.ws[1] = np.zeros(2)"),
        ("x * m.table['w'] * m.table.get('w')", "m.table['w'] = np.zeros(2)"),
        ("x * m.pair.w", "m.pair.w[:] = 5"),
        ("x * m.slotted.w", "m.slotted.w = np.zeros(2)"),
        ("x * m.weight", "m.b += 1"),
        ("m(x)", "m.b += 1"),
        ("x * m[0]", "m.ws[0] += 1"),
        ("x * getattr(m, 'b')", "m.b += 1"),
        ("product(x, m.w)", "m.w += 1"),
        ("tenon.stack([x, m.w])", "m.w += 1"),
        ("tenon.concat(m.ws) * x[0]", "m.ws[0] += 1"),
        ("closure(x)", "enclosed += 1"),
        ("helper(x)", "helper.__kwdefaults__['w'] += 1"),
        ("m.b", "m.b += 1"),
        ("w, b = m.w, m.b\nreturn x * w + b", "m.b += 1"),
        ("for w, b in m.layers:\n    x = x * w + b\nreturn x", "m.layers[0][0][:] = 3"),
        ("tenon.stack([x * w for w in m.ws])", "m.ws[0] += 1"),
        ("for w in m.ws:\n    x = x * w\nreturn x", "m.ws[0] += 1"),
        ("for i, w in enumerate(m.ws):\n    x = x * w + i\nreturn x", "m.ws[0] += 1"),
        ("for name, w in m.table.items():\n    x = x * w\nreturn x", "m.table['w'] += 1"),
    ],
)
def test_a_weight_that_only_ops_read_changes_without_a_new_trace(body, change):
    assert traces_to_follow(body, change) == 1


@pytest.mark.parametrize(
    ("body", "change"),
    [
        ("x * m.k", "m.k = 3.0"),
        ("x * m.inner.deep.k", "m.inner.deep.k = 4.0"),
        ("x * m.inner.deep.k", "m.inner = types.SimpleNamespace(deep=m)"),
        ("x * m.slotted.k", "m.slotted.k = 4.0"),
        ("x * m.pair.k", "m.pair = m.pair._replace(k=5.0)"),
        ("m.scaled(x)", "Base.factor = 4.0"),
        ("m.scaled(x)", "m.factor = 4.0"),
        ("m.scaled(x)", "Model.scaled = lambda self, x: x"),
        ("Model().scaled(x)", "Base.factor = 4.0"),
        ("x * type(m).factor", "Base.factor = 4.0"),
        ("x * globals()['K']", "K = 4.0"),
        ("x * eval('K')", "K = 4.0"),
        ("x * local.k", "local.k = 4.0"),
        ("x * weak().k", "m.k = 4.0"),
        ("[x, m.ws[0] * 0], m.ws", "m.ws[0] = np.zeros(2)"),
        ("x * config.k", "config.k = 4.0"),
        ("x * vars(config)['k']", "config.k = 4.0"),
        ("x * vars(m)['k']", "m.k = 4.0"),
        ("x * getattr(m, 'new', 1.0)", "m.new = 4.0"),
        ("x * hasattr(m, 'new')", "m.new = 4.0"),
        ("x * ('new' in m.table)", "m.table['new'] = 4.0"),
        ("x * m.table.get('new', 1.0)", "m.table['new'] = 4.0"),
        ("x * len(m.ws)", "m.ws.append(1)"),
        ("x * user['k']", "user['k'] = 4.0"),
        ("x * queue[0]", "queue[0] = 4.0"),
        ("x * raw[0]", "raw[0] = 4"),
        ("x * variable.get()", "variable.set(4.0)"),
        ("x * float(os.environ.get('TENON_TEST_K', 1))", "os.environ['TENON_TEST_K'] = '4'"),
        ("x * float(os.getenv('TENON_TEST_K'))", "os.environ['TENON_TEST_K'] = '4'"),
        ("x * sum(m.axes or [2])", "m.axes[0] = 4"),
        ("x * m.k", "m.__dict__ = {'k': 4.0}"),
        ("x * m.factor", "m.__class__ = type('New', (), {'factor': 4.0})"),
        ("x * cell.value", "cell.value = 4"),
        ("x * boxes[0].k", "config.k = 4.0"),
        ("x * number.k", "number.k = 4.0"),
        ("x * max([product]).k", "product.k = 4.0"),
        ("x * tenon.add(W, [W])", "W += 1"),
        ("x * converted", "K = 4.0"),
        ("x[position]", "counts[0] = 1"),
        ("x * m.b + W * (m.b is W)", "m.b = W"),
        ("x * m.b if m.b is m.ws[0] else x + m.b", "m.b = m.ws[0]"),
        ("helper(x)", "K = 4.0"),
        ("helper(x)", "helper.__defaults__ = (4.0,)"),
        ("functools.partial(helper, k=1.0)(x)", "K = 4.0"),
        ("product(x, 2)", "product.__code__ = (lambda a, b: a + b).__code__"),
        ("tenon.jit(helper)(x)", "K = 4.0"),
        ("closure(x)", "change(4.0)"),
        ("x * np.vectorize(lambda v: v * K)(np.ones(2))", "K = 4.0"),
        ("tenon.sum(x[:, None] * m.m, axis=m.axes)", "m.axes[0] = 1"),
        ("tenon.transpose(x[:, None] * m.m, m.picks)", "m.picks[:] = [1, 0]"),
        ("x * m.w", "m.w = np.ones((3, 2))"),
        ("x * m.w", "m.w.shape = (2, 1)"),
        ("x * m.w + m.tied", "m.w = np.zeros(2)"),
        ("x @ m.m.T", "m.m = np.eye(2)"),
        ("x * (m.w * 2)", "m.w += 1"),
        ("x * m.w[0]", "m.w += 1"),
        ("x * float(m.b[:1].item())", "m.b += 1"),
        ("x * m.w + m.w.sum()", "m.w += 1"),
        ("tenon.add(m.w, np.array(m.w)) * x", "m.w += 1"),
        ("x @ m.m / np.linalg.norm(m.m.T)", "m.m[0] += 1"),
        ("product(x, m.w) + product(m.w, 2)", "m.w += 1"),
        ("x * m.w * (2 if m.w.max() > 5 else 1)", "m.w[1] = 9"),
        ("x * m.ws[0] + np.stack(m.ws).sum()", "m.ws[0] += 1"),
        ("x * m.ws[0] + sum(w.sum() for w in m.ws)", "m.ws[0] += 1"),
        ("x * m.ws[0] + sum([w[0] for w in m.each()])", "m.ws[0] += 1"),
        ("x * m.weight + np.exp(m.weight)", "m.b += 1"),
        ("x * W + np.add(*[W, W])", "W += 1"),
        ("x * W + tenon.neg([W, W])[0]", "W += 1"),
        ("for a, b in m.ws:\n    x = x * a\nreturn x * m.ws[0]", "m.ws[0] += 1"),
        ("a, b = W\nreturn x * W + a", "W += 1"),
        ("t = m.m.T\nreturn x @ m.m + t.sum()", "m.m += 1"),
        ("z = zip(m.ws)\nreturn x * m.ws[0] + np.sum(list(z))", "m.ws[0] += 1"),
        ("d = {}\nd['w'] = W\nreturn x * W + np.sum(*d.values())", "W += 1"),
        ("try:\n    return x * m.new\nexcept AttributeError:\n    return x", "m.new = 4.0"),
    ],
)
def test_any_other_change_is_traced_once_more(body, change, monkeypatch):
    monkeypatch.setenv("TENON_TEST_K", "1")
    assert traces_to_follow(body, change) == 2


def test_what_the_function_did_not_read_may_change():
    names = world("logging.getLogger('quiet').debug('%s', K)\nreturn x * m.table['k'] * m.k")
    jitted = tenon.jit(names["f"])
    jitted(X)
    exec("m.w += 1; m.b = None; m.table['w'] = 0; m.k = float('2'); W = 0", names)
    assert_array_equal(jitted(X), X * 4)
    assert len(names["traces"]) == 1


def test_a_new_trace_of_the_same_program_is_not_compiled(monkeypatch):
    names, compiled = world("x * m.ws[0] * (m.ws[0].max() < 100)"), []
    compile_program = tenon.Program.compile
    monkeypatch.setattr(
        tenon.Program, "compile", lambda *a, **k: compiled.append(1) or compile_program(*a, **k)
    )
    jitted = tenon.jit(names["f"])
    for k in range(3):
        names["m"].ws = [np.full(2, float(k))]
        assert_array_equal(jitted(X), X * k)
    assert len(compiled) == 1


@pytest.mark.parametrize("make", [lambda m: m, lambda m: m.__call__, functools.partial])
def test_the_function_itself_may_carry_the_state(make):
    model = world("x")["m"]
    jitted = tenon.jit(make(model))
    for k in range(3):
        model.b[:] = k
        assert_array_equal(jitted(X), X * k)


def test_equal_arguments_may_hold_objects_that_change():
    @dataclasses.dataclass(frozen=True)
    class Holder:
        model: object

    model = world("x")["m"]
    jitted = tenon.jit(lambda holder, x: x * holder.model.k * holder.model.b)
    for k in range(3):
        model.k = model.b[:] = float(k)
        assert_array_equal(jitted(Holder(model), X), X * k * k)


@pytest.mark.parametrize(
    "body",
    [
        "m.k += 1\nreturn x * m.k",
        "global K\nK *= 2\nreturn x * K",
        "m.w += 1\nreturn x * m.w",
        "m.ws.append(0)\nreturn x * len(m.ws)",
        "queue.append(queue.pop() + 1)\nreturn x * queue[0]",
        "m.count += 1\nreturn x * m.count",
        "counts[0] += 1\nreturn x * sum(counts)",
        "counts[0] += 1\nreturn x * counts[-1]",
        "m.k = -m.k\nreturn x * m.k",
        "y = x * m.w\nm.w = np.full(2, 5.0)\nreturn y",
        "W[:] = 3\ny = x * W\nW[:] = 4\nreturn y + W",
        "x * next(counter)",
        "x + rng.normal(size=2)",
        "x + np.random.rand()",
        "x + random.random()",
    ],
)
def test_a_function_that_changes_what_it_reads(body):
    def results(wrap):
        names = world(body)
        names.update(counter=itertools.count(), rng=np.random.default_rng(0))
        random.seed(0)
        np.random.seed(0)
        function = wrap(names["f"])
        return [function(X) for _ in range(4)]

    assert_array_equal(results(tenon.jit), results(lambda function: function))


@pytest.mark.parametrize(
    "source",
    [
        "time.perf_counter_ns()",
        "operator.call(time.perf_counter_ns)",
        "np.random.default_rng().random()",
        "random.Random().random()",
        "random.SystemRandom().random()",
    ],
)
def test_a_clock_or_fresh_entropy_is_read_on_each_call(source):
    jitted = tenon.jit(world(f"x * float({source})")["f"])
    assert len({jitted(X)[0] for _ in range(3)}) == 3


def test_a_counter_that_nothing_else_reads_counts_traces():
    names, count = (
        world("global COUNT\nCOUNT += 1\nm.count += 1\ncounts[0] += 1\nreturn x * m.k"),
        0,
    )

    @tenon.jit
    def counted(x):
        nonlocal count
        count += 1
        return names["f"](x)

    for _ in range(3):
        counted(X)
    assert [count, names["COUNT"], names["m"].count, *names["counts"]] == [1, 1, 1, 1]


def test_a_generator_that_the_function_seeds_is_traced_once():
    assert traces_to_follow("x * W + np.random.default_rng(0).random(2)", "W += 1") == 1


@pytest.mark.parametrize(
    ("body", "place"),
    [
        ("m.w = m.w + x\nreturn x", "attribute 'w'"),
        ("m.table['w'] = x\nreturn x", "item 'w'"),
        ("global W\nW = x * 2\nreturn x", "global 'W'"),
        ("m.state = [x + 1, 2]\nreturn x", "attribute 'state'"),
        ("setattr(m, 'w', x)\nreturn x", "attribute 'w'"),
        ("change(x)\nreturn x", "variable 'k'"),
    ],
)
def test_a_traced_array_cannot_be_stored(body, place):
    names, tracer = world(body), sys.gettrace()
    with pytest.raises(TypeError, match=f"stores a traced array in .*{place}"):
        tenon.jit(names["f"])(X)
    assert isinstance(names["m"].w, np.ndarray)
    assert sys.gettrace() is tracer


def test_an_array_cannot_be_overwritten_once_an_op_holds_it():
    with pytest.raises(TypeError, match="writes to an array after an op has taken it"):
        tenon.jit(world("y = x * m.w\nm.w += 1\nreturn y")["f"])(X)


def test_a_generator_that_is_not_drawn_from_takes_no_trace():
    pytest.importorskip("scipy.stats")
    body = "from scipy import stats\nreturn x * W * stats.norm.ppf(0.9)"
    assert traces_to_follow(body, "W += 1; np.random.rand()") == 1


def test_a_container_among_the_arguments_cannot_be_changed():
    with pytest.raises(TypeError, match="changes a list, dict or dataclass"):
        tenon.jit(lambda state: state.update(w=state["w"] + 1))({"w": X})


def test_a_torch_module_follows_its_optimizer_and_its_state_dict():
    torch = pytest.importorskip("torch")
    traces = []

    class Net(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.layers = torch.nn.ModuleList([torch.nn.Linear(2, 2)])
            self.layer = self.layers[0]

        def forward(self, x):
            traces.append(1)
            for layer in self.layers:
                x = x @ layer.weight.T + layer.bias
            return x

    torch.manual_seed(0)
    net, x = Net(), torch.ones(3, 2)
    jitted, derived = tenon.jit(net), tenon.jit(lambda x: x * float(net.layer.weight.sum()))
    optimizer = torch.optim.SGD(net.parameters(), lr=0.1)

    def step():
        net.layer(x).sum().backward()
        optimizer.step()

    for change in (step, step, lambda: net.load_state_dict(Net().state_dict())):
        change()
        with torch.no_grad():
            assert_allclose(jitted(x), net.layer(x), rtol=1e-5)
            assert_allclose(derived(x), x * net.layer.weight.sum(), rtol=1e-5)
    assert len(traces) == 1

    noisy = tenon.jit(lambda x: x + torch.rand(2))
    assert not torch.equal(noisy(x), noisy(x))


@pytest.mark.parametrize(
    ("body", "change"),
    [
        ("x * W.grad", "W.grad += 1"),
        ("x * W.grad", "W.grad = W.grad + 1"),
        ("sum(x * (w - w.grad) for w in [W])", "W.grad += 1"),
        ("x * W.requires_grad", "W.requires_grad_(False)"),
        ("x * W.k", "W.k = 3.0"),
        ("x @ W.T", "W.data = W.data.T"),
    ],
)
def test_a_tensor_has_more_to_read_than_its_elements(body, change):
    torch = pytest.importorskip("torch")
    names, x = world(body), torch.tensor([1.0, 2.0])
    weight = names["W"] = torch.arange(4.0).reshape(2, 2).requires_grad_()
    weight.grad, weight.k = torch.ones(2, 2), 2.0
    jitted = tenon.jit(names["f"])
    with torch.no_grad():
        before = jitted(x)
        exec(change, names)
        assert_array_equal(jitted(x), names["f"](x))
        assert not torch.equal(jitted(x), before)


def test_a_trace_without_gradients_does_not_serve_a_call_with_them():
    torch = pytest.importorskip("torch")
    weight = torch.ones(2, requires_grad=True)
    jitted = tenon.jit(lambda x: x * (weight * 2))
    with torch.no_grad():
        jitted(torch.ones(2))
    with pytest.raises(TypeError, match="requires grad"):
        jitted(torch.ones(2))


def test_one_array_cannot_pass_for_two():
    other = X.copy()
    for function in (lambda a, b: a * 2 if a is b else a, lambda a, b: a * 2 if b is X else a):
        jitted = tenon.jit(function)
        assert_array_equal(jitted(X, other), X)
        with pytest.raises(ValueError, match="the same one"):
            jitted(X, X)


def test_each_call_returns_an_object_of_its_own():
    jitted = tenon.jit(world("x + 1, types.SimpleNamespace(k=1)")["f"])
    jitted(X)[1].k = 2
    assert jitted(X)[1].k == 1


@pytest.mark.parametrize("body", ["x * W.sum()", "tenon.sum(x) * np.ones(2**22)"])
def test_signatures_that_copy_large_arrays_give_way(body):
    names = world(body)
    names["W"] = np.ones(2**22)
    jitted = tenon.jit(names["f"])
    for size in (1, 2, 3, 4, 5, 2, 3, 4, 5):
        jitted(np.ones(size))
    assert len(names["traces"]) == 5
    jitted(np.ones(1))
    assert len(names["traces"]) == 6


def test_a_jitted_function_is_freed_with_what_it_read():
    names = world("x * m.w")
    names["jitted"] = tenon.jit(names["f"])
    names["jitted"](X)
    weight = weakref.ref(names["m"].w)
    del names
    gc.collect()
    assert weight() is None


def test_inputs_have_the_order_and_names_of_the_parameters():
    run = tenon.jit(lambda a, b: a - b).trace(b=X * 3, a=X).compile()
    assert_array_equal(run(X, X * 3), -2 * X)
    assert_array_equal(run(b=X, a=X * 3), 2 * X)

    program = tenon.jit(lambda p, k, *rest, z, **more: z * X).trace((X, X), 2, X, q=X, z=X)
    assert [value.name for value in program.inputs] == ["p_0", "p_1", "rest_0", "z", "q"]
    assert type(program) is tenon.Program


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_a_matrix_is_refused():
    array, matrix = np.eye(2), np.matrix(np.eye(2))
    product = tenon.jit(lambda a, b: a * b)
    product(array, array)
    for call in (
        lambda: product(matrix, matrix),
        lambda: tenon.jit(lambda a: a * matrix)(array),
        lambda: tenon.jit(lambda a: matrix * a)(array),
    ):
        with pytest.raises(TypeError, match=r"np\.matrix"):
            call()


def test_a_later_registration_with_singledispatch_is_seen():
    factor = functools.singledispatch(lambda _: 1.0)
    scale = tenon.jit(lambda x: x * factor(3))
    assert_array_equal(scale(X), X)
    factor.register(int, lambda _: 2.0)
    assert_array_equal(scale(X), 2 * X)
