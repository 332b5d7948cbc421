/* The `lapack` kernels, which alone take complex numbers. They load only if they are used. */
#include "../schedule.h"

/* Below the `simd` kernels, so that loading this module changes no other call. */
enum { PRIORITY = -1 };

/* engine.c is built for each instruction set and dtype. */
#define DEFINE_PREPARE(isa)                                                                        \
    extern const la_engine la_lapack_##isa##_f32, la_lapack_##isa##_f64, la_lapack_##isa##_c64,    \
        la_lapack_##isa##_c128;                                                                    \
    static const la_engine *choose_##isa(const la_problem *problem)                                \
    {                                                                                              \
        if (tn_dtype_is_complex(problem->dtype))                                                   \
            return problem->dtype == TN_C64 ? &la_lapack_##isa##_c64 : &la_lapack_##isa##_c128;    \
        return problem->dtype == TN_F32 ? &la_lapack_##isa##_f32 : &la_lapack_##isa##_f64;         \
    }                                                                                              \
    static tn_status prepare_##isa(tn_call *call)                                                  \
    {                                                                                              \
        return la_schedule_create(call, choose_##isa);                                             \
    }

DEFINE_PREPARE(generic)
#ifdef HAS_AVX_KERNELS
DEFINE_PREPARE(avx2)
DEFINE_PREPARE(avx512)
#endif

static const tn_call_fn prepare_by_isa[] = {
    [TN_ISA_GENERIC] = prepare_generic,
#ifdef HAS_AVX_KERNELS
    [TN_ISA_AVX2] = prepare_avx2,
    [TN_ISA_AVX512] = prepare_avx512,
#endif
};

static tn_status load(tn_registrar *registrar)
{
    int64_t widest = sizeof prepare_by_isa / sizeof prepare_by_isa[0] - 1;
    tn_call_fn prepare = prepare_by_isa[la_min(registrar->isa, widest)];
    for (const la_recipe *recipe = la_recipes; recipe->op; recipe++)
        la_add_kernel(
            registrar, recipe,
            TN_SIZED(tn_kernel_def, .name = "lapack", .priority = PRIORITY, .prepare = prepare));
    return TN_OK;
}

TN_PLUGIN(.name = "cholesky_lapack", .needs = "cholesky", .load = load)
