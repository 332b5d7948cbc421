/* What the files of base.matmul's CPU kernels share. */
#ifndef TENON_BASE_MATMUL_H
#define TENON_BASE_MATMUL_H

#include <tenon/plugin.h>

#include "product.h"

/** The real dtype in which the loops multiply `dtype`: halves in f32; integers and bool in u64,
 * whose low bits come out right. */
static inline tn_dtype base_multiplied_as(tn_dtype dtype)
{
    tn_dtype real = base_is_half(dtype) ? TN_F32 : tn_dtype_real(dtype);
    return tn_dtype_is_float(real) ? real : TN_U64;
}

/* These multiply matrices of any size but 0, in a workspace of a fixed size for each thread. The
 * first takes f32, f64, c64 and c128, and the second every other dtype. */
tn_status base_multiply_packed(tn_call *call, const base_product *product);
tn_status base_multiply_in_blocks(tn_call *call, const base_product *product);

void base_add_blas_kernels(tn_registrar *registrar, const base_loops *loops);

#endif
