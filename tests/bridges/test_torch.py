"""tenon.torch.op, against torch's own functions and its own checks of operators."""

import os
import pickle

import numpy as np
import pytest

import tenon

torch = pytest.importorskip("torch")
op = tenon.torch.op
forward_ad = torch.autograd.forward_ad
assert_close = torch.testing.assert_close

pytestmark = pytest.mark.usefixtures("examples", "python_ops")


def leaves(*arrays):
    return [torch.tensor(array, requires_grad=True) for array in arrays]


def rms_norm(x, weight):
    return torch.nn.functional.rms_norm(x, x.shape[-1:], weight, 1e-6)


@pytest.fixture
def compile_once():
    """Compiles a whole function for any sizes, and makes it an error to compile it again."""
    torch.compiler.reset()
    # Inductor would otherwise compile a program for each instruction set, to see if it can.
    trusting = torch._inductor.config.patch({"cpp.vec_isa_ok": True})
    with trusting, torch._dynamo.config.patch(error_on_recompile=True):
        yield lambda function, backend="aot_eager": torch.compile(
            function, fullgraph=True, dynamic=True, backend=backend
        )


def test_an_op_is_registered_once_under_its_own_name(covariance):
    a = torch.tensor(covariance(2, 3, 3))
    assert op("la.cholesky") is op(tenon.ops.la.cholesky) is torch.ops.tenon_la.cholesky.default
    assert pickle.loads(pickle.dumps(op("la.cholesky"))) is op("la.cholesky")
    assert_close(op("la.cholesky")(a, upper=True), torch.linalg.cholesky(a, upper=True))
    with torch.inference_mode():
        assert_close(op("la.cholesky")(a.clone()), torch.linalg.cholesky(a))


def test_the_examples_run(normal, detections):
    x, weight = leaves(normal(2, 3, 4), normal(4))
    assert_close(op("nn.rms_norm")(x, weight), rms_norm(x, weight))
    boxes, scores, kept = detections
    assert op("vision.nms")(*leaves(boxes, scores), 0.5).tolist() == kept


def test_errors_keep_their_type():
    with pytest.raises(tenon.LinAlgError, match=r"matrix \[1\] is not positive definite"):
        op("la.cholesky")(torch.stack([torch.eye(2), -torch.eye(2)]))
    with pytest.raises(ValueError, match="did you mean 'la.cholesky'"):
        op("la.choleski")
    with pytest.raises(NotImplementedError, match="'value' is an array"):
        op("base.constant")
    with pytest.raises(NotImplementedError, match="'body' is a program"):
        op("flow.map")


def test_every_bundled_op_can_be_registered():
    names = {name for name in tenon.ops if name.startswith(("base.", "la."))} - {"base.constant"}
    assert {op(name).name() for name in names} == {f"tenon_{n.replace('.', '::')}" for n in names}


def test_attributes_arrive_as_given(spy):
    spy_op, attributes, received = spy
    op(spy_op)(torch.ones(1), **attributes | {"kind": torch.int16})
    assert received[-1] == attributes


def test_a_lazily_conjugated_operand_is_read_rightly():
    z = torch.tensor([1 + 2j]).conj()
    assert_close(op("base.add")(z, z), z + z)


def test_gradcheck(gradient_case):
    function = gradient_case.around(op(gradient_case.name))
    assert torch.autograd.gradcheck(function, leaves(*gradient_case.operands))


@pytest.mark.parametrize("name", ["bridged.square", "bridged.multiples"])
def test_gradcheck_of_python_ops(name, normal):
    assert torch.autograd.gradcheck(op(name), leaves(normal(3) + 1j * normal(3)))


def test_a_gradient_function_may_take_a_bounded_result_and_skip_a_mask():
    def scatter(x, mask, grad_out):
        gradient = np.zeros_like(x)
        gradient[mask] = grad_out
        return gradient, None

    @tenon.register_op(schema="bridged.masked(T[n] x, bool[n] mask) -> T[k <= n]", grad=scatter)
    def masked(x, mask):
        return x[mask]

    assert torch.autograd.gradcheck(op(masked), [*leaves(np.ones(3)), torch.tensor([1, 0, 1]) > 0])


def test_the_gradient_of_cholesky_is_torchs(covariance, normal):
    [a], cotangent = leaves(covariance(2, 4, 4)), torch.tensor(normal(2, 4, 4))
    expected = torch.autograd.grad(torch.linalg.cholesky(a), a, cotangent)
    assert_close(torch.autograd.grad(op("la.cholesky")(a), a, cotangent), expected)


def test_a_missing_gradient_is_an_error(covariance):
    x, y, a = leaves(np.ones(2), np.ones(2), covariance(2, 2))
    with pytest.raises(NotImplementedError, match="bridged.bump has no gradient"):
        op("bridged.bump")(x).sum().backward()
    with pytest.raises(NotImplementedError, match="base.stack has no gradient"):
        op("base.stack")([x.detach(), y]).sum().backward()
    with pytest.raises(NotImplementedError, match="partly has no gradient for 'y'"):
        op("bridged.partly")(x, y)[0].sum().backward()
    with pytest.raises(NotImplementedError, match="partly has no gradient through 'second'"):
        op("bridged.partly")(x, y.detach())[1].sum().backward()
    op("bridged.partly")(x, y.detach())[0].sum().backward()
    assert x.grad.tolist() == [1, 1]

    [first] = torch.autograd.grad(op("la.spd_logdet")(a), a, create_graph=True)
    with pytest.raises(NotImplementedError, match="la.spd_logdet_grad has no gradient"):
        first.sum().backward()
    with pytest.raises(NotImplementedError, match="la.spd_logdet has no forward-mode"):
        torch.func.jvp(op("la.spd_logdet"), (a.detach(),), (a.detach(),))
    with forward_ad.dual_level(), pytest.raises(NotImplementedError, match="no forward-mode"):
        op("la.spd_logdet")(forward_ad.make_dual(a, a.detach()))


def test_a_saved_operand_that_changed_is_noticed(covariance):
    a = leaves(covariance(2, 2))[0].clone()
    value = op("la.spd_logdet")(a)
    a += 1
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        value.backward()


def test_a_write_through_out_is_noticed_by_a_backward_pass():
    weight, saved, ones = torch.ones(3, requires_grad=True), torch.ones(3), torch.ones(3)
    for _ in range(4):  # A call that recurs takes a quicker path.
        loss = (weight * saved).sum()
        tenon.add(ones, ones, out=saved)
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            loss.backward()
    with torch.inference_mode():
        assert tenon.add(ones, ones, out=torch.empty(3)).tolist() == [2, 2, 2]


def test_transforms_compose(normal):
    def per_sample(function):
        gradient = torch.func.grad(lambda x, weight: function(x, weight).sin().sum(), (0, 1))
        return torch.vmap(gradient, (0, None))

    x, weight = torch.tensor(normal(3, 2, 4)), torch.tensor(normal(4))
    assert_close(per_sample(op("nn.rms_norm"))(x, weight), per_sample(rms_norm)(x, weight))


def test_a_transform_does_not_hide_a_call_from_autograd(covariance):
    [a] = leaves(covariance(2, 3, 3))
    torch.vmap(op("la.spd_logdet"))(a).sum().backward()
    assert_close(a.grad, a.detach().inverse())
    with pytest.raises(NotImplementedError, match="la.spd_logdet_grad has no gradient"):
        torch.func.grad(lambda b: torch.func.grad(op("la.spd_logdet"))(b).sum())(a[0].detach())


def test_vmap_aligns_operands_of_different_ranks(covariance, normal):
    a, b = torch.tensor(covariance(2, 3, 3)), torch.tensor(normal(2, 3, 2, 1))
    assert_close(
        torch.vmap(torch.vmap(op("la.spd_solve"), (0, None)), (None, 2))(a, b),
        torch.linalg.solve(a[None, :, None], b.movedim(2, 0)[:, None]),
    )


@pytest.mark.parametrize("count", [0, 2])
def test_vmap_loops_where_items_do_not_stand_alone(count, normal):
    x, weights = torch.tensor(normal(2, 4)), torch.tensor(normal(count, 4))
    looped = torch.vmap(op("nn.rms_norm"), (None, 0))(x, weights)
    assert_close(looped, rms_norm(x, None) * weights[:, None])
    assert_close(torch.vmap(op("base.sum"))(weights), weights.sum(1))
    joined = torch.vmap(lambda row: op("base.concat")([x[0], row]))(weights)
    assert_close(joined, torch.cat([x[0].expand(count, 4), weights], 1))


def test_vmap_refuses_what_it_cannot_map(detections):
    with pytest.raises(ValueError, match=r"'a' must be \[..., n, n\], but is \[2\]"):
        torch.vmap(op("la.cholesky"))(torch.eye(2))
    boxes, scores = (torch.tensor(array)[None] for array in detections[:2])
    with pytest.raises(NotImplementedError, match="vision.nms: vmap needs sizes"):
        torch.vmap(op("vision.nms"))(boxes, scores, iou=0.5)


def test_opcheck(covariance, normal, detections):
    a, x, weight = leaves(covariance(2, 3, 3), normal(2, 1, 3), normal(3))
    boxes, scores = map(torch.tensor, detections[:2])
    cases = [
        ("la.cholesky_ex", a.mT, True),
        ("la.mvn_logpdf", x, weight, a),
        ("vision.nms", boxes, scores, 0.5),
    ]
    for name, *args in cases:
        assert set(torch.library.opcheck(op(name), args).values()) == {"SUCCESS"}


@pytest.mark.parametrize(
    ("name", "args", "expected"),
    [
        ("base.transpose", [torch.tensor([[1, 2], [3, 4]])], [[1, 3], [2, 4]]),
        ("base.sum", [torch.ones(2, 1), 0], [2]),
        ("base.eye", [2, None, torch.int16], [[1, 0], [0, 1]]),
        ("base.eye", [2, 2, torch.bfloat16], [[1, 0], [0, 1]]),
        ("base.cast", [torch.ones(1), torch.bfloat16], [1]),
        ("bridged.bump", [torch.zeros(2)], [1, 1]),
        ("bridged.unique", [torch.tensor([2, 1, 2])], [1, 2]),
        ("bridged.signs", [torch.ones(1)], [[1], [-1]]),
        ("bridged.second", [torch.ones(1)], None),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusual_ops_keep_torchs_rules(name, args, expected):
    result = op(name)(*args)
    if isinstance(result, list | tuple):
        result = torch.stack(result)
    assert expected == (None if result is None else result.tolist())
    torch.library.opcheck(op(name), args, test_utils=["test_schema", "test_faketensor"])


def test_a_new_batch_size_does_not_recompile(compile_once, covariance, normal):
    solve = op("la.cholesky_solve")

    def function(a, b):
        return solve(tenon.torch.op("la.cholesky")(a), b)

    compiled = compile_once(function, "inductor")
    for batch in (5, 7, 64):
        a, b = leaves(covariance(batch, 3, 3), normal(batch, 3, 2))
        result, expected = compiled(a, b), torch.cholesky_solve(b, torch.linalg.cholesky(a))
        assert_close(result, expected)
        gradients = [torch.autograd.grad(x.sum(), (a, b)) for x in (result, expected)]
        assert_close(*gradients)


def test_a_size_stays_symbolic_through_an_infermeta_function(compile_once, normal):
    halve = tenon.register_op(
        lambda x: x / 2, name="halve", infer_meta=lambda x: x, grad=lambda grad_out: grad_out / 2
    )
    halve, matmul, mean = op(halve), op("base.matmul"), op("base.mean")
    compiled = compile_once(lambda x, a, b: halve(x) + mean(matmul(a, b), 2))
    for batch in (5, 9):
        [x], a, b = leaves(normal(batch, 3)), torch.randn(batch, 3, 4), torch.randn(4, 2)
        result = compiled(x, a, b)
        assert_close(result, x / 2 + (a @ b).mean(2), atol=1e-5, rtol=0)
        assert_close(torch.autograd.grad(result.sum(), x)[0], torch.full_like(x, 0.5))


@pytest.mark.parametrize("size", [lambda n: min(n, 8), lambda n: n + n % 2, lambda n: max(n, 5)])
def test_a_size_that_only_happens_to_be_an_operands_is_not_taken_for_it(size):
    def infer(x):
        return tenon.MetaTensor([x.shape[0] and size(x.shape[0])], x.dtype)

    resize = op(
        tenon.register_op(lambda x: np.resize(x, size(len(x))), name="fit", infer_meta=infer)
    )
    torch.compiler.reset()
    compiled = torch.compile(
        lambda x: len(resize(x)), fullgraph=True, dynamic=True, backend="eager"
    )
    assert [compiled(torch.ones(n)) for n in (6, 3, 11)] == [size(n) for n in (6, 3, 11)]


def test_the_examples_compile(compile_once, detections):
    norm, nms, take = op("nn.rms_norm"), op("vision.nms"), op("base.take")
    compiled = compile_once(lambda boxes, scores: norm(take(boxes, nms(boxes, scores, 0.5), 0)))
    boxes, scores = map(torch.tensor, detections[:2])
    assert_close(compiled(boxes, scores), rms_norm(boxes[[4, 1, 2]], None))
    assert_close(compiled(boxes[:3], scores[:3]), rms_norm(boxes[[1, 2]], None))


def test_compiling_keeps_an_op_with_effects(compile_once, spy):
    spy_op, attributes, received = spy
    bridged, arguments = op(spy_op), list((attributes | {"kind": torch.int16}).values())

    def function(x):
        bridged(x, *arguments)
        bridged(x, *arguments)
        return x + 1

    received.clear()
    compile_once(function)(torch.ones(2))
    assert len(received) == 2


def test_a_python_op_compiles_with_its_gradient(compile_once):
    compiled = compile_once(lambda x: tenon.torch.op("bridged.square")(x, 3.0).sum())
    for size in (2, 3):
        [x] = leaves(np.ones(size))
        compiled(x).backward()
        assert x.grad.tolist() == [6] * size


def test_a_redefined_op_gets_a_new_overload():
    tenon.register_op(lambda x: x + 1, schema="bridged.torch_again(T[n] x) -> T[n]")
    assert op("bridged.torch_again")(torch.ones(1)).item() == 2
    tenon.register_op(lambda x, y: x + y, schema="bridged.torch_again(T[n] x, T[n] y) -> T[n]")
    assert op("bridged.torch_again")(torch.ones(1), torch.full([1], 4.0)).item() == 5


def test_a_graph_that_was_cached_for_an_earlier_definition_is_not_used(run_python, tmp_path):
    script = """
import os, torch, tenon
dtype = os.environ["RESULT"]
def infer(x):
    return tenon.MetaTensor(x.shape, dtype)
edited = tenon.register_op(lambda x: x.astype(dtype), name="edited", infer_meta=infer, pure=True)
operator = tenon.torch.op(edited)
torch._inductor.config.cpp.vec_isa_ok = True
result = torch.compile(lambda x: operator(x).view(torch.uint8), fullgraph=True)(torch.ones(3))
print(len(result))
"""
    environment = os.environ | {"TORCHINDUCTOR_CACHE_DIR": str(tmp_path)}
    runs = [
        run_python(script, env=environment | {"RESULT": dtype}).split()
        for dtype in ("float32", "float64")
    ]
    assert runs == [["12"], ["24"]]


def test_an_export_loads_in_a_new_process(run_python, build, tmp_path):
    class Model(torch.nn.Module):
        def forward(self, a):
            return op("nn.rms_norm")(tenon.cholesky(a))

    torch.export.save(torch.export.export(Model(), (torch.eye(4),)), tmp_path / "model.pt2")
    script = f"""
import torch
assert not hasattr(torch.ops.tenon_la, "cholesky")
import tenon.torch
assert not hasattr(torch.ops.tenon_la, "choleski") and not hasattr(torch.ops.tenon_no, "such")
tenon.load_plugin("{build}/examples/librms_norm.so")
print(torch.export.load("{tmp_path}/model.pt2").module()(9 * torch.eye(4)).trace().round().item())
"""
    assert run_python(script) == "8.0\n"


def test_an_export_of_a_redefined_op_loads_where_it_is_defined_once(run_python, tmp_path):
    for schema in ("(T[n] x) -> T[n]", "(T[...] x) -> T[...]"):
        triple = op(tenon.register_op(lambda x: x * 3, name="again", schema=schema, pure=True))

    class Model(torch.nn.Module):
        def forward(self, x):
            return triple(x)

    assert triple.name().endswith(".v2")
    torch.export.save(torch.export.export(Model(), (torch.ones(2),)), tmp_path / "model.pt2")
    script = f"""
import torch, tenon.torch
tenon.register_op(lambda x: x * 3, name="again", schema="{schema}", pure=True)
print(torch.export.load("{tmp_path}/model.pt2").module()(torch.ones(2)).tolist())
"""
    assert run_python(script) == "[3.0, 3.0]\n"
