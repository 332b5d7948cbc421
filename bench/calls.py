"""The cost of one call from Python, on arrays so small that the kernel takes no time."""

import subprocess
import tempfile
from pathlib import Path
from typing import Any

from bench import harness
from bench.harness import statement

# isort: split

import jax
import numpy as np
import scipy.linalg
import torch
import tvm_ffi

import tenon

# The kernel of examples/minimal, with the checks that its schema makes, on TVM FFI's C ABI.
TVM_SQUARE = """
#include <tvm/ffi/extra/c_env_api.h>

static int64_t dense_f64_count(const DLTensor *x)
{
    int64_t count = 1;
    for (int axis = x->ndim - 1; axis >= 0; count *= x->shape[axis--])
        if (x->shape[axis] != 1 && x->strides[axis] != count)
            return -1;
    return x->dtype.code == kDLFloat && x->dtype.bits == 64 ? count : -1;
}

extern "C" int __tvm_ffi_square(void *, const TVMFFIAny *args, int32_t count, TVMFFIAny *result)
{
    DLTensor *x = TVMFFITensorGetDLTensorPtr(args[0].v_obj);
    TVMFFIObjectHandle out = count == 2 ? args[1].v_obj : nullptr;
    if (!out) {
        if (TVMFFIEnvTensorAlloc(x, &out) != 0)
            return -1;
        result->type_index = kTVMFFITensor;
        result->v_obj = static_cast<TVMFFIObject *>(out);
    }
    DLTensor *y = TVMFFITensorGetDLTensorPtr(out);
    int64_t items = dense_f64_count(x);
    if (items < 0 || items != dense_f64_count(y)) {
        TVMFFIErrorSetRaisedFromCStr("ValueError", "square takes dense f64 tensors of one size");
        return -1;
    }
    for (int64_t i = 0; i < items; i++)
        ((double *)y->data)[i] = ((double *)x->data)[i] * ((double *)x->data)[i];
    return 0;
}
"""


def build_tvm_square() -> Any:
    package = Path(tvm_ffi.__file__).parent
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "square.so")
        command = ["c++", "-std=c++17", "-O3", "-shared", "-fPIC", "-xc++", "-", "-o", str(library)]
        command += [f"-I{package}/include", f"-L{package}/lib", "-ltvm_ffi"]
        subprocess.run(command, input=TVM_SQUARE, text=True, check=True)
        return tvm_ffi.load_module(library).square


def compare_add(table: harness.Table) -> None:
    a, b = np.arange(8.0).reshape(2, 4)
    for case, arguments, target in (
        ("tenon.add, 4 elements", "a, b", 2.5),
        ("tenon.add, an array and a number", "a, 2.0", None),
        ("tenon.add, with out=", "a, b, out=out", None),
    ):
        ours, peer = (
            statement(f"add({arguments})", add=add, a=a, b=b, out=np.empty(4))
            for add in (vars(tenon)["add"], np.add)
        )
        table.compare(case, ours, {"NumPy": peer}, target)


def compare_cholesky(table: harness.Table) -> None:
    a = np.eye(3) + 1
    jitted = jax.jit(lambda a: jax.lax.linalg.cholesky(a, symmetrize_input=False))
    peers = {
        "NumPy": statement("f(a)", f=np.linalg.cholesky, a=a),
        "SciPy": statement("f(a, lower=True, check_finite=False)", f=scipy.linalg.cholesky, a=a),
        "PyTorch": statement("f(a)", f=torch.linalg.cholesky, a=torch.tensor(a)),
        "JAX": statement("f(a).block_until_ready()", f=jitted, a=jax.numpy.asarray(a)),
    }
    ours = statement("f(a)", f=vars(tenon)["cholesky"], a=a)
    table.compare("tenon.cholesky, one 3×3", ours, peers, 20)


def compare_plugin(table: harness.Table) -> None:
    tenon.load_plugin(harness.BUILD / "examples" / "libsquare.so")
    ours, peer = tenon.ops.my.square, build_tvm_square()
    x = torch.arange(4, dtype=torch.float64)
    table.compare(
        "A plugin's op on torch tensors",
        statement("f(x)", f=ours, x=x),
        {"TVM FFI": statement("f(x)", f=peer, x=x)},
        2,
    )
    table.compare(
        "The same, into a given tensor",
        statement("f(x, out=y)", f=ours, x=x, y=torch.empty_like(x)),
        {"TVM FFI": statement("f(x, y) or y", f=peer, x=x, y=torch.empty_like(x))},
    )


def compare_python_op(table: harness.Table) -> None:
    @tenon.register_op(infer_meta=lambda x: x)
    def scale(x: np.ndarray, k: float) -> np.ndarray:
        return x * k

    @torch.library.custom_op("bench::scale", mutates_args=())
    def torch_scale(x: torch.Tensor, k: float) -> torch.Tensor:
        return x * k

    x = np.arange(4.0)
    run = tenon.jit(scale).trace(x, 2.0).compile()
    peer = statement("f(x, 2.0)", f=torch_scale, x=torch.tensor(x))
    table.compare(
        "A program of one Python op", statement("f(x)", f=run, x=x), {"custom_op": peer}, 8
    )


def compare_jit(table: harness.Table) -> None:
    def function(x: Any) -> Any:
        return x + x

    x = np.arange(4.0)
    peer = statement("f(x).block_until_ready()", f=jax.jit(function), x=jax.numpy.asarray(x))
    ours = statement("f(x)", f=tenon.jit(function), x=x)
    table.compare("A tiny @tenon.jit function", ours, {"jax.jit": peer}, 15)


def main() -> None:
    options = harness.parser(__doc__).parse_args()
    with harness.Table("calls", "Call cost", options) as table:
        compare_add(table)
        compare_cholesky(table)
        compare_plugin(table)
        compare_python_op(table)
        compare_jit(table)


if __name__ == "__main__":
    main()
