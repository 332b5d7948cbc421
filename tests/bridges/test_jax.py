"""tenon.jax.op, against JAX's own functions and its check of gradients."""

import concurrent.futures
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tenon

jax = pytest.importorskip("jax")
check_grads = pytest.importorskip("jax.test_util").check_grads
jnp = jax.numpy
op = tenon.jax.op

pytestmark = pytest.mark.usefixtures("examples", "python_ops")


@pytest.fixture(autouse=True)
def x64():
    before = jax.config.jax_enable_x64
    jax.config.update("jax_enable_x64", True)
    yield
    jax.config.update("jax_enable_x64", before)


def rms_norm(x, weight):
    return x / ((x * x).mean(-1, keepdims=True) + 1e-6) ** 0.5 * weight


def test_an_op_is_one_custom_call_with_no_python_in_it(covariance):
    a = covariance(2, 3, 3)
    cholesky = op("la.cholesky")
    assert cholesky is op(tenon.ops.la.cholesky) is pickle.loads(pickle.dumps(cholesky))
    assert_allclose(cholesky(a, upper=True), np.linalg.cholesky(a).swapaxes(1, 2))
    text = jax.jit(jax.vmap(cholesky)).lower(a).as_text()
    assert text.count("custom_call @tenon") == 1
    assert "callback" not in text
    assert "while" not in text


def test_rms_norm(normal):
    x, weight = normal(2, 3, 4), normal(4)
    assert_allclose(jax.jit(op("nn.rms_norm"))(x, weight), rms_norm(x, weight))
    assert_allclose(op("nn.rms_norm")(x), rms_norm(x, 1))


@pytest.mark.parametrize(("wide", "dtype"), [(True, np.int64), (False, np.int32)])
def test_nms_comes_padded_with_its_count(wide, dtype, detections):
    jax.config.update("jax_enable_x64", wide)
    boxes, scores, kept = detections
    rows, count = jax.jit(op("vision.nms"), static_argnames="iou")(boxes, scores, iou=0.5)
    assert (rows.tolist(), count) == ([*kept, 0, 0], 3)
    assert rows.dtype == count.dtype == dtype


def test_an_op_that_needs_64_bits_works_without_them():
    def scatter(x, index, grad_value):
        return np.where(np.arange(len(x)) == index, grad_value, 0)

    @tenon.register_op(schema="bridged.top(f64[n] x) -> (f64[] value, i64[] index)", grad=scatter)
    def top(x):
        return x.max(), x.argmax()

    jax.config.update("jax_enable_x64", False)
    best = jax.vmap(jax.value_and_grad(lambda x: op(top)(x)[0]))
    values, gradients = jax.jit(best)(jnp.array([[1.0, 3.0], [4.0, 2.0]]))
    assert (values.tolist(), gradients.tolist()) == ([3, 4], [[0, 1], [1, 0]])
    assert values.dtype == gradients.dtype == np.float32


def test_vmap_gives_each_bounded_result_its_count():
    x = np.array([[[1.0, 2], [3, 4]], [[-1, 2], [5, 6]], [[-1, 2], [-3, 4]]])
    rows, counts = jax.vmap(op("bridged.positive_rows"))(x)
    assert counts.tolist() == [2, 1, 0]
    assert rows.tolist() == [[[1, 2], [3, 4]], [[5, 6], [0, 0]], [[0, 0], [0, 0]]]
    assert op("bridged.positive_rows")(x[0, :0])[1] == 0


def test_indices_can_be_used_under_grad(detections):
    boxes, scores, _ = detections
    best = jax.grad(lambda s: s[op("vision.nms")(boxes, s, 0.5)[0][0]])(jnp.asarray(scores))
    assert best.tolist() == [0, 0, 0, 0, 1]


@pytest.mark.parametrize("n", [2, 40, 300])
def test_a_matrix_that_is_not_positive_definite_gives_nan(n):
    a = np.stack([np.eye(n), -np.eye(n), np.eye(n)])
    logdet = op("la.spd_logdet")

    @jax.jit
    def results(a):
        gradient = jax.grad(lambda a: logdet(a).sum())(a)
        return op("la.cholesky")(a), op("la.spd_solve")(a, a), gradient, logdet(a)

    *matrices, logarithms = results(a)
    for result in matrices:
        assert_array_equal(result, [np.eye(n), np.full((n, n), np.nan), np.eye(n)])
    assert_array_equal(logarithms, [0, np.nan, 0])
    with pytest.raises(tenon.LinAlgError):
        tenon.cholesky(a)


def test_a_kernel_that_cannot_give_nan_fails():
    @tenon.register_op(schema="bridged.singular(T[n] x) -> T[n]")
    def singular(x):
        raise tenon.LinAlgError("it is singular")

    with pytest.raises(Exception, match="bridged.singular.*it is singular"):
        op(singular)(np.ones(1)).block_until_ready()


@pytest.mark.parametrize("start", ["", "a"])
def test_a_message_that_is_cut_inside_a_letter_still_arrives(start):
    @tenon.register_op(schema="bridged.wordy(T[n] x) -> T[n]")
    def wordy(x):
        raise ValueError(start + "é" * 5000)

    with pytest.raises(Exception, match="bridged.wordy.*ééé") as caught:
        op(wordy)(np.ones(1)).block_until_ready()
    assert not isinstance(caught.value, UnicodeError)


def test_subnormal_numbers_are_not_flushed():
    assert_allclose(op("la.cholesky")(np.array([[2.0**-1060]])), [[2.0**-530]])


def test_a_bad_call_fails_while_tracing(detections):
    with pytest.raises(
        ValueError, match=r"la.cholesky: 'a' must be \[..., n, n\], but is \[2, 3\]"
    ):
        op("la.cholesky")(np.ones((2, 3)))
    with pytest.raises(ValueError, match=r"'a' must be \[..., n, n\], but is \[2\]"):
        jax.vmap(op("la.cholesky"))(np.eye(2))
    with pytest.raises(TypeError, match="'upper'.*must be bool, but got int"):
        op("la.cholesky")(np.eye(2), 1)
    with pytest.raises(TypeError, match="la.cholesky: .*'uper'"):
        op("la.cholesky")(np.eye(2), uper=True)
    with pytest.raises(TypeError, match="'iou'.* must be float"):
        op("vision.nms")(*detections[:2])
    with pytest.raises(TypeError, match="'iou' must be static"):
        jax.jit(op("vision.nms"))(*detections[:2], 0.5)
    with pytest.raises(NotImplementedError, match="bridged.unique: JAX needs a bound"):
        op("bridged.unique")(np.ones(2))


@pytest.mark.parametrize(
    "attributes",
    [
        {},
        {"text": "la.cholesky", "words": np.int64([1, 1, 12, 1, 0, 0])},
        {"text": "la.cholesky\0", "words": np.int64([1, 1, 12, 1])},
        {"text": "la.cholesky\0", "words": np.int64([1, 2, 12, 1, 0, 0])},
        {"text": "la.cholesky\0", "words": np.int64([1, 1, 12, 2, 0, 0])},
        {"text": "la.cholesky\0", "words": np.int64([1, 1, 12, 1, 9, -1])},
    ],
)
def test_the_handler_refuses_a_call_that_does_not_fit_its_op(attributes):
    call = jax.ffi.ffi_call("tenon", jax.ShapeDtypeStruct((2, 2), np.float64))
    with pytest.raises(Exception, match="not made by this version|changed since JAX traced"):
        call(np.eye(2), **attributes).block_until_ready()


def test_attributes_arrive_as_given(spy):
    spy_op, attributes, received = spy
    op(spy_op)(np.ones(1), **attributes | {"kind": jnp.int16}).block_until_ready()
    assert received[-1] == attributes
    for value in (0.0, -0.0, 0, False):
        op(spy_op)(np.ones(1), **attributes | {"ctx": value}).block_until_ready()
        assert repr(received[-1]["ctx"]) == repr(value)


def test_an_op_with_effects_is_kept(spy):
    spy_op, attributes, received = spy
    received.clear()
    jax.jit(lambda x: (op(spy_op)(x, **attributes), x + 1)[1])(np.ones(1)).block_until_ready()
    jax.effects_barrier()
    assert len(received) == 1


def test_unusual_ops():
    x = jnp.array([[1, 2], [3, 4]], jnp.float32)
    assert op("base.neg")([1, 2]).tolist() == [-1, -2]
    assert op("base.transpose")(x).tolist() == [[1, 3], [2, 4]]
    assert op("base.concat")([x, x[:1]]).tolist() == [[1, 2], [3, 4], [1, 2]]
    assert op("base.sum")(x, np.int64(0)).tolist() == [4, 6]
    assert op("base.add")(x, 0.5).dtype == np.float32
    assert op("base.add")(2, 0.5) == 2.5
    assert op("base.eye")(2, dtype=bool).tolist() == [[True, False], [False, True]]
    assert op("base.cast")(x, jnp.bfloat16).tolist() == x.tolist()
    assert op("la.cholesky")(np.ones((0, 3, 3))).shape == (0, 3, 3)

    row = x[0]
    assert (op("bridged.bump")(row).tolist(), row.tolist()) == ([2, 3], [1, 2])
    assert [each.tolist() for each in op("bridged.signs")(row)] == [[1, 2], [-1, -2]]
    assert op("bridged.second")(row) is None


def test_check_grads(gradient_case):
    function = jax.jit(gradient_case.around(op(gradient_case.name)))
    check_grads(function, gradient_case.operands, order=1, modes=["rev"])


def test_check_grads_of_python_ops(normal):
    z = normal(3) + 1j * normal(3)
    check_grads(lambda x: op("bridged.square")(x, 3), [z], order=1, modes=["rev"])
    check_grads(op("bridged.square"), [z], order=1, modes=["rev"])
    check_grads(lambda x: op("bridged.multiples")(x)[1], [z], order=1, modes=["rev"])


def test_a_missing_gradient_is_an_error():
    x = jnp.ones(2)
    partly = op("bridged.partly")
    with pytest.raises(NotImplementedError, match="bridged.bump has no gradient"):
        jax.grad(lambda x: op("bridged.bump")(x).sum())(x)
    with pytest.raises(NotImplementedError, match="base.stack has no gradient"):
        jax.grad(lambda y: op("base.stack")([x, y]).sum())(x)
    with pytest.raises(NotImplementedError, match="partly has no gradient for 'y'"):
        jax.grad(lambda y: partly(x, y)[0].sum())(x)
    with pytest.raises(NotImplementedError, match="partly has no gradient through 'second'"):
        jax.grad(lambda y: partly(y, x)[1].sum())(x)
    assert jax.grad(lambda y: partly(y, x)[0].sum())(x).tolist() == [1, 1]
    with pytest.raises(NotImplementedError, match="la.spd_logdet_grad has no gradient"):
        jax.grad(lambda a: jax.grad(op("la.spd_logdet"))(a).sum())(jnp.eye(2))


def test_transforms_compose(normal):
    def per_sample(function):
        gradient = jax.grad(lambda x, weight: jnp.sin(function(x, weight)).sum(), (0, 1))
        return jax.jit(jax.vmap(gradient, (0, None)))

    def of_mapped(function):
        return jax.jit(jax.grad(lambda *xs: jnp.sin(jax.vmap(function)(*xs)).sum(), (0, 1)))

    x, weights = normal(3, 2, 4), normal(3, 4)
    for transform, weight in [(per_sample, weights[0]), (of_mapped, weights)]:
        expected = transform(rms_norm)(x, weight)
        jax.tree.map(assert_allclose, transform(op("nn.rms_norm"))(x, weight), expected)


def scanned(function):
    return lambda *xs: jax.lax.scan(lambda *_: (function(*xs), None), 0.0, length=1)[0]


def mapped(function):
    return lambda *xs: jax.vmap(function)(*(x[None] for x in xs))[0]


def branched(function):
    return lambda *xs: jax.lax.cond(xs[0][0] > 0, function, lambda *_: 0.0, *xs)


@pytest.mark.parametrize("seed", range(2))
def test_a_gradient_does_not_depend_on_those_taken_before(seed):
    logpdf = op("la.mvn_logpdf")
    x = np.arange(1.0, 3 + seed)
    operands = x, 0 * x, np.eye(len(x))
    expected = -x, x, (np.outer(x, x) - np.eye(len(x))) / 2
    wrappers = [lambda f: f, jax.jit, jax.checkpoint, scanned, mapped, branched]
    functions = [wrap(logpdf) for wrap in wrappers]
    cases = [(f, wanted) for f in functions for wanted in [(0,), (1,), (2,), (0, 2)]]
    for index in np.random.default_rng(seed).permutation(len(cases)):
        function, wanted = cases[index]
        for position, gradient in zip(wanted, jax.grad(function, wanted)(*operands), strict=True):
            assert_allclose(gradient, expected[position], atol=1e-12)


def test_a_missing_gradient_is_an_error_whatever_was_taken_before():
    x = jnp.ones(5)

    def first(x, y):
        return op("bridged.partly")(x, y)[0].sum()

    for wrap in (lambda f: f, jax.jit, mapped, scanned):
        assert jax.grad(wrap(first), 0)(x, x).tolist() == [1] * 5
        with pytest.raises(NotImplementedError, match="partly has no gradient for 'y'"):
            jax.grad(wrap(first), 1)(x, x)


def test_gradients_pass_through_loops_and_checkpoints(covariance):
    def total(a):
        step = jax.checkpoint(lambda so_far, item: (so_far + op("la.spd_logdet")(item), None))
        return jax.lax.scan(step, 0.0, a)[0]

    a = covariance(2, 3, 3)
    assert_allclose(jax.jit(jax.grad(total))(a), np.linalg.inv(a))


def test_shard_map_knows_that_results_and_gradients_vary(covariance, normal):
    logpdf, cov = op("la.mvn_logpdf"), covariance(3, 3)
    mesh = jax.sharding.Mesh(jax.devices()[:1], ["batch"])
    split, whole = jax.sharding.PartitionSpec("batch"), jax.sharding.PartitionSpec()
    sharded = jax.shard_map(logpdf, mesh=mesh, in_specs=(split, whole, whole), out_specs=split)
    x, mean = normal(4, 3), normal(3)
    gradients = jax.jit(jax.grad(lambda *xs: sharded(*xs, cov).sum(), (0, 1)))(x, mean)
    pulls = np.linalg.solve(cov, (x - mean).T).T
    jax.tree.map(assert_allclose, gradients, (-pulls, pulls.sum(0)))


def test_vmap_aligns_operands_of_different_ranks(covariance, normal):
    a, b = covariance(2, 3, 3), normal(2, 3, 2, 1)
    assert_allclose(
        jax.vmap(jax.vmap(op("la.spd_solve"), (0, None)), (None, 2))(a, b),
        np.linalg.solve(a[None, :, None], np.moveaxis(b, 2, 0)[:, None]),
    )


def test_one_export_serves_any_batch_size(covariance):
    shape = jax.ShapeDtypeStruct(jax.export.symbolic_shape("batch, 3, 3"), np.float64)
    unchecked = [jax.export.DisabledSafetyCheck.custom_call("tenon")]
    exported = jax.export.export(jax.jit(op("la.cholesky")), disabled_checks=unchecked)(shape)
    for a in (covariance(2, 3, 3), covariance(5, 3, 3)):
        assert_allclose(exported.call(a), np.linalg.cholesky(a))


def test_an_op_follows_a_new_infermeta_function():
    def define(size):
        return tenon.register_op(
            lambda x: x[:size],
            schema="bridged.head(Tensor x) -> Tensor",
            infer_meta=lambda x: tenon.MetaTensor((size,), x.dtype),
        )

    assert [op(define(size))(np.ones(3)).tolist() for size in (1, 2)] == [[1], [1, 1]]


def test_threads_share_the_handler(covariance):
    batches = [covariance(64, 8, 8) for _ in range(32)]
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        results = list(pool.map(op("la.cholesky"), batches))
    assert_allclose(results, np.linalg.cholesky(batches), atol=1e-12)
