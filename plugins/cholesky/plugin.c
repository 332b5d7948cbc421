/* The `cholesky` plugin's entry point. */
#include "cpu/simd/kernels.h"
#include "cpu/simd/special.h"
#include "ops.h"
#include "passes.h"

#include <stdlib.h>

static tn_status load(tn_registrar *registrar)
{
    la_add_ops(registrar);
    la_add_passes(registrar);
    la_add_special_kernels(registrar);
    TN_ADD_MODULE(registrar, .file = "cholesky_cuda.so", .device = "cuda", .dialect = "la");
    TN_ADD_MODULE(registrar, .file = "cholesky_lapack.so", .device = "cpu", .dialect = "la");
    return la_add_simd_kernels(registrar);
}

TN_PLUGIN(.name = "cholesky", .version = LA_VERSION, .load = load, .unload = free)
