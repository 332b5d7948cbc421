"""Plain ops and programs on torch tensors that are more than their memory, against torch's own."""

import gc
import os
import weakref

import numpy as np
import pytest

import tenon

torch = pytest.importorskip("torch")
make_fx = pytest.importorskip("torch.fx.experimental.proxy_tensor").make_fx
FakeTensorMode = torch._subclasses.FakeTensorMode
TorchDispatchMode = torch.utils._python_dispatch.TorchDispatchMode
assert_close = torch.testing.assert_close

pytestmark = [
    pytest.mark.usefixtures("python_ops"),
    pytest.mark.filterwarnings("ignore::torch.jit._trace.TracerWarning"),
    pytest.mark.filterwarnings("ignore:(Dynamo does not|.*is deprecated)"),
]


def recur(function, *args):
    """Makes the call often enough for the shortcut to learn it."""
    return [function(*args) for _ in range(4)][-1]


class Wrapper(torch.Tensor):
    """A subclass with no memory of its own."""

    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, inner):
        self = torch.Tensor._make_wrapper_subclass(
            cls, inner.shape, inner.stride(), inner.storage_offset(), dtype=inner.dtype
        )
        self.inner = inner
        return self

    @classmethod
    def __torch_dispatch__(cls, function, types, args=(), kwargs=None):
        args = torch.utils._pytree.tree_map_only(cls, lambda x: x.inner, args)
        return cls(function(*args, **kwargs or {}))


class Marked(torch.Tensor):
    """A subclass that has only the usual `__torch_function__`."""


class DispatchLog(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.seen = []

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        self.seen.append(str(function))
        return function(*args, **kwargs or {})


class FunctionLog(torch.overrides.TorchFunctionMode):
    def __init__(self):
        super().__init__()
        self.seen = []

    def __torch_function__(self, function, types, args=(), kwargs=None):
        self.seen.append(str(function))
        return function(*args, **kwargs or {})


# Each runs a function of one tensor on `x`, after tracing it on other values if it traces.
TRANSFORMS = {
    "functionalize": lambda f, x: torch.func.functionalize(f)(x),
    "vmap": lambda f, x: torch.vmap(f)(torch.stack([2 * x, x]))[1],
    "vjp": lambda f, x: torch.func.vjp(f, x)[0],
    "wrapper": lambda f, x: f(Wrapper(x)).inner,
    "make_fx": lambda f, x: make_fx(f)(2 * x)(x),
    "make_fx-fake": lambda f, x: make_fx(f, tracing_mode="fake")(2 * x)(x),
    "make_fx-symbolic": lambda f, x: make_fx(f, tracing_mode="symbolic")(2 * x)(x),
    "make_fx-pre_dispatch": lambda f, x: make_fx(f, pre_dispatch=True)(2 * x)(x),
    "jit.trace": lambda f, x: torch.jit._trace.trace(f, 2 * x, check_trace=False)(x),
    "requires_grad": lambda f, x: f(x.clone().requires_grad_()).detach(),
}


def through_out(x):
    out = torch.zeros_like(x)
    assert tenon.neg(x, out=out) is out
    return out


def through_view(x):
    y = x.clone()
    tenon.transpose(y).add_(1)
    return y


def through_update(x):
    y = x[0, 0].clone()
    assert tenon.ops.bridged.bump(y) is y
    return y


CALLS = {
    "sliced": (lambda x: tenon.cholesky(x[1:]), lambda x: torch.linalg.cholesky(x[1:])),
    "number": (lambda x: tenon.add(x, 1) * 2, lambda x: (x + 1) * 2),
    "list": (lambda x: tenon.concat([x, x[1:]], axis=0), lambda x: torch.cat([x, x[1:]])),
    "out": (through_out, torch.neg),
    "view": (through_view, lambda x: x + 1),
    "update": (through_update, lambda x: x[0, 0] + 1),
}


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("transform", TRANSFORMS)
def test_a_plain_op_gives_the_right_value_under_a_transform(transform, call, covariance):
    x, (ours, own) = torch.tensor(covariance(3, 2, 2)), CALLS[call]
    assert_close(recur(ours, x), own(x))
    assert_close(TRANSFORMS[transform](ours, x), own(x))


@pytest.mark.parametrize("transform", TRANSFORMS)
@pytest.mark.parametrize("is_compiled", [False, True])
def test_a_program_refuses_what_it_would_get_wrong(transform, is_compiled):
    x, jitted = torch.ones(3, 2), tenon.jit(lambda x: x + 1)
    function = jitted.trace(x[1:]).compile() if is_compiled else jitted
    recur(function, x[1:])
    with pytest.raises(TypeError, match="only (for )?single ops"):
        TRANSFORMS[transform](lambda x: function(x[1:]), x)


@pytest.mark.parametrize("transform", TRANSFORMS)
def test_tensors_in_nested_lists_are_refused_where_torch_has_to_see_them(transform):
    def function(x):
        return tenon.add([[x[1], x[2]]], 1.0)

    assert function(torch.ones(3, 1)).tolist() == [[[2], [2]]]
    with pytest.raises(TypeError, match="list of tensors that torch has to see"):
        TRANSFORMS[transform](function, torch.ones(3, 1))


def test_a_program_runs_where_torch_misses_nothing():
    x, jitted = torch.ones(2), tenon.jit(lambda x: x + 1)
    for mode in (FunctionLog(), torch.device("cpu"), torch.inference_mode(), torch.autocast("cpu")):
        with mode:
            assert jitted(x).tolist() == [2, 2]
    assert jitted(x.as_subclass(Marked)).tolist() == [2, 2]
    assert torch.vmap(lambda y: y * jitted(x))(torch.ones(1, 2)).tolist() == [[2, 2]]


@pytest.mark.parametrize("mode", [DispatchLog, FunctionLog])
def test_a_mode_sees_the_call(mode):
    x = torch.ones(2)
    recur(tenon.add, x, x)
    with mode() as log:
        result = tenon.add(x, x)
    assert result.tolist() == [2, 2]
    assert log.seen.count("tenon_base.add.default") == 1


def test_a_subclass_is_kept():
    assert type(recur(tenon.neg, torch.ones(2).as_subclass(Marked))) is Marked


def test_tensors_without_elements_give_their_results_type():
    meta = tenon.cholesky(torch.empty(5, 3, 3, device="meta")[1:])
    assert (meta.shape, meta.is_meta) == ((4, 3, 3), True)
    with FakeTensorMode():
        fake = torch.empty(5, 3)[1:]
    assert (tenon.sum(fake, 0).shape, type(tenon.sum(fake))) == ((3,), type(fake))


@pytest.mark.filterwarnings("ignore:.*(nested|Sparse CSR)")
def test_a_tensor_that_is_not_dense_is_refused():
    x = torch.eye(2)
    nested = [torch.nested.nested_tensor([x, x], layout=k) for k in (torch.strided, torch.jagged)]
    for tensor in (x.to_sparse(), x.to_sparse_csr(), *nested):
        with pytest.raises(TypeError, match=r"neg\(\): argument 'x'.*(dense|nested)"):
            tenon.neg(tensor)


@pytest.mark.parametrize("left", [0, 8, 396])
def test_a_tensor_whose_storage_was_freed_or_shrunk_is_refused(left):
    x = torch.ones(100)[10:]
    recur(tenon.neg, x)
    x.untyped_storage().resize_(left)
    for function in (tenon.neg, tenon.torch.op("base.neg"), tenon.jit(tenon.neg)):
        with pytest.raises(ValueError, match="storage has been freed"):
            function(x)
    assert tenon.neg(torch.ones(0, 2)).shape == (0, 2)


@pytest.mark.parametrize("add", [tenon.add, tenon.jit(lambda x, y: x + y)], ids=["op", "jit"])
def test_lazy_marks_are_honoured(add):
    x, z = torch.ones(3), torch.full([3], 1j)
    recur(add, x, x), recur(add, z, z)
    assert add(torch._neg_view(x), 3 * x).tolist() == [2] * 3
    assert add(z.conj(), 3 * z).tolist() == [2j] * 3
    assert add(torch._efficientzerotensor(4)[1:], x).tolist() == [1] * 3
    with pytest.raises(ValueError, match="'out'.* negated"):
        tenon.neg(x, out=torch._neg_view(x))


def test_a_plain_op_carries_a_gradient(covariance):
    a = torch.tensor(covariance(3, 3), requires_grad=True)
    recur(tenon.spd_logdet, a.detach())
    for out in (None, torch.empty((), dtype=a.dtype)):
        value = tenon.spd_logdet(tenon.transpose(a), out=out)
        assert_close(torch.autograd.grad(value, a)[0], a.detach().inverse())
    value = tenon.mvn_logpdf(np.ones(3)[::-1], [0.0] * 3, a)
    own = torch.distributions.MultivariateNormal(0 * a[0], a).log_prob(torch.ones(3))
    assert_close(torch.autograd.grad(value, a), torch.autograd.grad(own, a))


@pytest.mark.parametrize("call", ["number", "list", "out", "update"])
def test_an_op_without_a_gradient_fails_in_the_backward_pass(call):
    x = torch.ones(2, 2, 2, requires_grad=True)
    with pytest.raises(NotImplementedError, match="has no gradient"):
        (CALLS[call][0](x).sum() + x.sum()).backward()


def test_a_tensor_for_an_attribute_is_a_constant():
    x = torch.ones(2, 3, requires_grad=True)
    assert tenon.sum(x, torch.tensor([0])).tolist() == [2] * 3
    with pytest.raises(TypeError, match="'value' must be a constant: it requires grad"):
        tenon.full([2], x[0, 0])
    with pytest.raises(TypeError, match="requires grad"):
        tenon.constant(x)


@pytest.mark.parametrize(
    "call",
    [
        lambda x: tenon.add(x, 1j),
        lambda x: tenon.add(x, np.ones(2)),
        lambda x: tenon.add(x, "1"),
        tenon.add,
        lambda x: tenon.add(x, torch.ones(3)),
        lambda x: tenon.add(x, np.ma.ones(2, np.float32)),
        lambda x: tenon.sum(x, keepdim="yes"),
        lambda x: tenon.reshape(x, [3]),
        lambda x: tenon.neg(x, out=torch.ones(3)),
        lambda x: tenon.neg(x, out=torch.ones(2, dtype=torch.float64)),
        lambda x: tenon.neg(x, out=(None, None)),
    ],
)
def test_a_wrong_call_raises_the_same_whichever_way_it_goes(call):
    with pytest.raises((TypeError, ValueError)) as caught:
        call(torch.ones(2))
    with pytest.raises(caught.type):
        call(torch.ones(2, requires_grad=True))


def test_numbers_and_dtypes_mean_the_same_whichever_way_a_call_goes():
    mask, small = torch.tensor([True, False]), torch.ones(2, dtype=torch.uint8)

    def results():
        return tenon.where(mask, 1, 2.5), tenon.add(small, np.int64(3)), tenon.cast(mask, "i16")

    expected = results()
    with DispatchLog():
        found = results()
        with pytest.raises(ValueError, match="does not fit"):
            tenon.add(small, -1)
    assert_close(found, expected)


VIEWS = [
    lambda x: tenon.reshape(x, [-1, 4]),
    tenon.transpose,
    lambda x: tenon.transpose(x, [1, -1, 0]),
    lambda x: tenon.expand_dims(x, [-1, 1]),
    tenon.diagonal,
    lambda x: tenon.diagonal(x, 1, 2, 0),
    lambda x: tenon.slice(x, [-1, 0], [1, -1], [9, 0], [2, 1], [0]),
]


@pytest.mark.parametrize("view", VIEWS)
def test_a_view_is_the_same_whichever_way_it_is_made(view):
    x = torch.arange(36.0).reshape(3, 3, 4)[1:]
    for operand in (x, x.detach().requires_grad_()):
        result = recur(view, operand)
        assert result.tolist() == view(x.numpy()).tolist()
        assert result.untyped_storage().data_ptr() == x.untyped_storage().data_ptr()


@pytest.mark.parametrize(("start", "end"), [(-1, -9), (3, 0), (9, 1), (-2, -4), (0, 2)])
def test_a_reversed_slice_is_the_same_whichever_way_it_is_made(start, end):
    x = torch.arange(5.0, requires_grad=True)
    assert tenon.slice(x, [0], [start], [end], [-2]).tolist() == x.tolist()[start:end:-2]


MAKERS = {
    "op": lambda x: tenon.reshape(x, [2, 1]),
    "jit": tenon.jit(lambda x: x[:, None]),
    "identity": tenon.jit(lambda x: x),
}


@pytest.mark.parametrize("maker", MAKERS)
@pytest.mark.parametrize("writes_view", [False, True])
def test_a_write_to_a_view_or_its_base_never_changes_a_gradient(maker, writes_view):
    weight, x = torch.ones((), requires_grad=True), torch.tensor([1.0, 2.0])
    view = recur(MAKERS[maker], x)
    saved, written = (x, view) if writes_view else (view, x)
    loss = (weight * saved).sum()
    written.add_(10)
    if view.data_ptr() == x.data_ptr():
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            loss.backward()
    else:
        assert maker != "op"
        assert torch.autograd.grad(loss, weight)[0] == 3


def reuse_freed_memory():
    gc.collect()
    return [torch.full([2], -1.0) for _ in range(100)]


@pytest.mark.parametrize("maker", MAKERS)
@pytest.mark.parametrize(
    "change",
    [
        lambda x: setattr(x, "data", x.data.double()),
        lambda x: x.set_(torch.zeros(5)),
        lambda x: x.requires_grad_(False).resize_(100_000),
    ],
    ids=["data", "set_", "resize_"],
)
def test_a_view_outlives_a_change_of_its_bases_storage(maker, change):
    x = torch.nn.Parameter(torch.tensor([1.0, 2.0]))
    with torch.no_grad():
        view = recur(MAKERS[maker], x)
        change(x)
    reuse_freed_memory()
    assert (view.flatten().tolist(), view.requires_grad) == ([1, 2], False)


def test_an_operand_that_a_python_op_keeps_holds_its_storage_until_it_is_dropped():
    kept, memory = [], np.ones(2)
    keep = tenon.register_op(lambda x: kept.append(x) or x, schema="bridged.keep(T[n] x) -> T[n]")
    x, alive = torch.from_numpy(memory), weakref.ref(memory)
    keep(x)
    x.data, memory = torch.zeros(2), None
    assert alive() is not None
    kept.clear()
    assert alive() is None


@pytest.mark.parametrize("wrap", [lambda plain: plain, tenon.torch.op, tenon.jit])
def test_only_an_operand_that_is_kept_cannot_be_resized(wrap):
    kept = []

    @tenon.register_op(schema="bridged.keep_ones(T[n] x) -> T[n]")
    def keep_ones(x):
        if x[0] == 1:
            kept.append(x[1:])
        return x

    zeros, ones = torch.zeros(3), torch.ones(3)
    for x in (zeros, ones):
        wrap(keep_ones)(x)
    views = tenon.slice(zeros, [0], [0], [0]), tenon.jit(tenon.transpose)(zeros)
    zeros.resize_(1000)
    assert [view.sum() for view in views] == [0, 0]
    with pytest.raises(RuntimeError, match="not resizable"):
        ones.resize_(1000)
    assert kept[0].tolist() == [1, 1]


def test_a_compiled_function_may_call_a_plain_op(covariance):
    a = torch.tensor(covariance(3, 3), requires_grad=True)
    torch.compiler.reset()
    compiled = torch.compile(lambda a: 2 * tenon.spd_logdet(a + 0), backend="aot_eager")
    assert_close(torch.autograd.grad(compiled(a), a)[0], 2 * a.detach().inverse())
    assert_close(compiled(torch._neg_view(-a.detach())), 2 * a.detach().logdet())


@pytest.mark.parametrize(
    "square",
    [
        tenon.jit(lambda x: x * x),
        tenon.vmap(lambda x: x * x),
        lambda x: tenon.fori_loop(0, 1, lambda _, y: y * x, x),
        lambda x: tenon.jit(lambda x: x * x).trace(x).compile()(x),
    ],
)
def test_a_compiled_function_may_call_one_that_is_not_yet_traced(square):
    torch.compiler.reset()
    compiled = torch.compile(lambda x: 2 * square(x + 1), backend="aot_eager")
    for x in torch.ones(2), torch.arange(2.0), torch.arange(3.0):
        assert_close(compiled(x), 2 * (x + 1) ** 2)


@pytest.mark.parametrize("find", [tenon.ops.__getitem__, tenon.torch.op], ids=["plain", "operator"])
def test_autocast_widens_only_what_the_op_cannot_take(find):
    w = (2 * torch.eye(3)).requires_grad_()
    with torch.autocast("cpu", torch.bfloat16):
        narrow = w @ w
        factor = find("la.cholesky")(narrow)
        assert_close(factor, torch.linalg.cholesky(narrow))
        assert_close(find("la.cholesky")(narrow.detach()), factor)
        assert_close(find("base.add")(narrow, narrow), narrow + narrow)
        assert_close(find("base.add")(narrow, w), narrow + w)
        assert find("la.cholesky")(w.double()).dtype == torch.float64
    assert_close(torch.autograd.grad(factor.trace(), w)[0], torch.eye(3))
    with pytest.raises(TypeError, match="bf16"):
        find("la.cholesky")(narrow)


def test_torchs_count_of_threads_is_a_limit(run_python):
    script = """
import os, torch, tenon
torch.set_num_threads(1)
def starts_threads(function, a):
    before = len(os.listdir("/proc/self/task"))
    for _ in range(4):
        function(a)
    return len(os.listdir("/proc/self/task")) > before
batches = [torch.eye(16).repeat(count, 1, 1) for count in (1000, 20000)]
functions = tenon.cholesky, tenon.jit(tenon.cholesky), tenon.torch.op("la.cholesky")
print(any(starts_threads(function, a) for function in functions for a in batches))
with tenon.options(threads=2):
    print(starts_threads(tenon.cholesky, batches[1]))
"""
    assert run_python(script).split() == ["False", "True"]
    assert run_python(script, env=os.environ | {"TENON_NUM_THREADS": "2"}).split()[0] == "True"


def test_a_torch_without_the_exchange_api_works_alike(run_python):
    script = """
    import torch, tenon
    del torch.Tensor.__dlpack_c_exchange_api__
    x = torch.ones(2, requires_grad=True)
    y = x.detach()
    compiled = torch.compile(lambda y: tenon.neg(y + 1), backend="eager")
    print(tenon.reshape(y, [2, 1])._base is y, tenon.neg(x).requires_grad, compiled(y).tolist())
    """
    assert run_python(script) == "True True [-2.0, -2.0]\n"


def test_numpys_functions_give_tensors_and_keep_gradients():
    a = (4 * torch.eye(2)).requires_grad_()
    tenon.numpy.linalg.cholesky(a).trace().backward()
    assert torch.equal(a.grad, torch.eye(2) / 4)
    counts = torch.tensor([1, 2], dtype=torch.int32)
    assert torch.equal(tenon.numpy.multiply(counts, 0.5), torch.tensor([0.5, 1]).double())
    assert torch.equal(tenon.numpy.zeros_like(counts), torch.zeros_like(counts))
