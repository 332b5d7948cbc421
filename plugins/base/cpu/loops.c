/* Collects one instruction set's tables. */
#include <tenon/call.h>

#include "build.h"

#if VECTOR_BYTES == 64
#define REDUCE_SHORT base_reduce_avx2
extern const base_reduce_loops base_reduce_avx2;
#else
#define REDUCE_SHORT FOR_ISA(base_reduce)
#endif

const base_loops FOR_ISA(base_loops) = {
    .isa = VECTOR_BYTES == 64   ? TN_ISA_AVX512
           : VECTOR_BYTES == 32 ? TN_ISA_AVX2
                                : TN_ISA_GENERIC,
    .arithmetic = &FOR_ISA(base_arithmetic),
    .functions = &FOR_ISA(base_functions),
    .elementary = &FOR_ISA(base_elementary),
    .exact = &FOR_ISA(base_exact),
    .lengths = &FOR_ISA(base_lengths),
    .division = &FOR_ISA(base_division),
    .casts = &FOR_ISA(base_casts),
    .gather = &FOR_ISA(base_gather),
    .reduce = &FOR_ISA(base_reduce),
    .reduce_short = &REDUCE_SHORT,
    .running = &FOR_ISA(base_running),
    .order = &FOR_ISA(base_order),
    .matmul = &FOR_ISA(base_matmul),
    .random = &FOR_ISA(base_random),
    .triangle = &FOR_ISA(base_triangle),
    .formulas = &FOR_ISA(base_formulas),
};
