"""Arrays of every layout and library, on their way in and out."""

import array
import ctypes
import gc
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from numpy.testing import assert_allclose, assert_array_equal

import tenon


class Foreign:
    """An array that offers nothing but DLPack."""

    def __init__(self, values):
        self.values = values

    def __dlpack__(self, **options):
        return self.values.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.values.__dlpack_device__()


class OldForeign(Foreign):
    def __dlpack__(self, stream=None):
        return self.values.__dlpack__()


class Pinned(Foreign):
    def __dlpack__(self, **options):
        capsule = self.values.__dlpack__()
        signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        view = signature(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
        (ctypes.c_int32 * 2).from_address(view + 8)[:] = self.__dlpack_device__()
        return capsule

    def __dlpack_device__(self):
        return 3, 0


class Copying(Foreign):
    def __dlpack__(self, **options):
        return self.values.__dlpack__(copy=True, **options)


def test_a_producers_copy_is_read_but_never_written_to():
    x = np.ones(3)
    assert_array_equal(tenon.neg(Copying(x)), -x)
    with pytest.raises(ValueError, match="read-only"):
        tenon.neg(x, out=Copying(x))


@given(st.data())
def test_any_view_enters_and_leaves_without_a_copy(data):
    dtype = data.draw(
        st.sampled_from(["?", "i1", "u2", "i4", "q", "Q", "f2", "f4", "f8", "c8", "c16"])
    )
    shape = data.draw(arrays.array_shapes(min_dims=0, max_dims=4))
    whole = np.arange(np.prod(shape)).astype(dtype).reshape(shape)
    view = whole[(*data.draw(st.tuples(*map(st.slices, shape))), ...)]
    view.flags.writeable = data.draw(st.booleans())
    axes = data.draw(st.permutations(range(view.ndim)))

    result = tenon.transpose(view, axes)
    assert_array_equal(result, view.transpose(axes), strict=True)
    if view.size:
        assert np.shares_memory(result, view)
        assert result.flags.writeable == view.flags.writeable


def test_awkward_layouts_give_what_a_dense_copy_does(spd):
    a = spd(4, 3, 3)
    unaligned = np.frombuffer(bytearray(a.nbytes + 1), a.dtype, offset=1).reshape(a.shape)
    field = np.zeros(a.shape, "i1,f8")["f1"]
    unaligned[:] = field[:] = a
    layouts = [unaligned, field, a.astype(">f8"), a.copy(order="F"), a.tolist(), memoryview(a)]
    for layout in [*layouts, Foreign(a), OldForeign(a), Pinned(a), a.view(np.recarray)]:
        assert_array_equal(tenon.cholesky(layout), tenon.cholesky(a))
    assert_array_equal(tenon.cholesky(np.broadcast_to(a[0], a.shape))[3], tenon.cholesky(a)[0])
    assert tenon.sum(array.array("i", [1, 2, 3])) == 6


@pytest.mark.parametrize("wrap", [lambda x: x, memoryview, Foreign])
def test_a_view_keeps_its_operand_alive_and_no_longer(wrap):
    if wrap is Foreign:
        pytest.importorskip("numpy", "2.1", "older ones lack DLPack 1.0, and are given a copy")
    x = np.arange(6.0)
    alive = weakref.ref(x)
    view = tenon.reshape(wrap(x), [2, 3])
    del x
    gc.collect()
    assert alive() is not None
    assert view[1, 2] == 5
    del view
    assert alive() is None


def test_a_view_of_a_view_holds_only_the_original():
    for x in np.ones((2, 3)), np.ones((0, 3)):
        view = x
        for _ in range(5):
            view = tenon.transpose(view)
            assert view.base is x


def test_a_long_chain_of_torch_views_can_be_dropped():
    torch = pytest.importorskip("torch")
    x = np.ones((2, 3))
    alive, view = weakref.ref(x), torch.from_numpy(x)
    for _ in range(100_000):
        view = tenon.transpose(view)
    del x, view
    assert alive() is None


def test_a_result_can_be_made_writable_again_unless_its_operand_is_not():
    x = np.ones((200, 200))
    for result in tenon.neg(x), tenon.transpose(x), tenon.reshape(memoryview(x), [-1]):
        result.flags.writeable = False
        result.flags.writeable = True
    x.flags.writeable = False
    for result in tenon.transpose(x), tenon.reshape(memoryview(x), [-1]):
        with pytest.raises(ValueError, match="WRITEABLE"):
            result.flags.writeable = True


def test_empty_results_are_ordinary_arrays():
    result = tenon.cholesky(np.ones((0, 3, 3)))
    assert result.shape == (0, 3, 3)
    assert result.flags.c_contiguous
    assert result.flags.writeable


def test_a_tensor_is_shared_through_dlpack():
    result = tenon.eye(200)
    tensor = result.base
    assert repr(tensor) == "tenon.Tensor(shape=(200, 200), dtype=float32, device='cpu')"
    assert np.shares_memory(np.from_dlpack(tensor), result)
    assert not np.shares_memory(tensor.numpy(), result)
    assert tenon.sum(tensor) == 200


def test_a_tensor_is_copied_if_that_is_asked_for_or_an_old_consumer_could_write_to_it():
    values = np.arange(6.0)
    values.flags.writeable = False
    tensor = tenon.transpose(values.view(np.recarray)).base
    assert np.shares_memory(np.from_dlpack(tensor, copy=False), values)
    for copy in (np.from_dlpack(tensor, copy=True), np.from_dlpack(OldForeign(tensor))):
        assert_array_equal(copy, values)
        assert not np.shares_memory(copy, values)
    with pytest.raises(BufferError, match="read-only"):
        tensor.__dlpack__(copy=False)
    with pytest.raises(BufferError, match="its own device"):
        tensor.__dlpack__(dl_device=(2, 0))


def test_bfloat16_uses_ml_dtypes():
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    result = tenon.cast(np.array([1.5], np.float32), "bf16")
    assert result.dtype == bfloat16
    assert tenon.cast(result, "f32")[0] == 1.5


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch")


def test_torch_in_torch_out(torch, api, spd):
    a = torch.from_numpy(spd(2, 3, 3))
    factor = api.cholesky(a.mT)
    assert type(factor) is torch.Tensor
    assert_allclose(factor, torch.linalg.cholesky(a))
    assert type(api.add(np.ones(3), a)) is torch.Tensor
    assert api.cast(a, torch.bfloat16).dtype == torch.bfloat16
    assert api.reshape(a, [-1]).data_ptr() == a.data_ptr()
    out = torch.empty_like(a)
    assert api.cholesky(a, out=out) is out
    assert torch.equal(out, factor)


def test_torch_gets_a_copy_of_a_reversed_view(torch):
    assert tenon.jit(lambda x: x[::-1])(torch.arange(3)).tolist() == [2, 1, 0]


def test_torchs_lazy_conjugation_and_negation_are_resolved(torch):
    z = torch.tensor([1 + 2j, 3 + 4j])
    assert tenon.neg(z.conj()).tolist() == [-1 + 2j, -3 + 4j]
    assert tenon.neg(z.conj().imag).tolist() == [2, 4]
    assert tenon.neg(z.conj().imag[0]).item() == 2
    with pytest.raises(ValueError, match="lazily conjugated"):
        tenon.neg(z, out=torch.empty_like(z).conj())


def test_a_tensor_that_requires_grad_is_read_as_any_other_while_gradients_are_off(torch):
    x = torch.nn.Parameter(torch.ones(2))
    assert tenon.neg(x).requires_grad
    with torch.no_grad():
        assert tenon.neg(x).tolist() == [-1, -1]


def test_a_tensor_with_a_tangent_is_refused_even_in_a_call_that_recurs(torch):
    x, forward_ad = torch.ones(2), torch.autograd.forward_ad
    for _ in range(4):
        tenon.add(x, x)
    with forward_ad.dual_level():
        assert tenon.add(x, x).tolist() == [2, 2]
        with pytest.raises(TypeError, match=r"\(position 2\): it has a tangent"):
            tenon.add(x, torch._make_dual(x, x, 0))


def test_jax_in_jax_out():
    jax = pytest.importorskip("jax")
    x = jax.numpy.ones(3)
    result = tenon.add(x, 1)
    assert isinstance(result, jax.Array)
    assert result.tolist() == [2, 2, 2]
    with pytest.raises(ValueError, match="read-only"):
        tenon.add(x, 1, out=x)


def test_importing_the_package_imports_no_framework(run_python):
    script = "import sys, tenon; tenon.eye(2); print({'torch', 'jax'} & sys.modules.keys())"
    assert run_python(script) == "set()\n"
