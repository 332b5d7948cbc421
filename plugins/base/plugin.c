/* The plugin's entry point: registers each list of ops with the loops for this CPU. */
#include "base.h"
#include "chain/chain.h"
#include "items.h"
#include "matmul.h"
#include "migration.h"
#include "passes.h"

static const base_loops *const loops_by_isa[] = {
    [TN_ISA_GENERIC] = &base_loops_generic,
#ifdef HAS_AVX_KERNELS
    [TN_ISA_AVX2] = &base_loops_avx2,
    [TN_ISA_AVX512] = &base_loops_avx512,
#endif
};

static const base_loops *choose_loops(const tn_registrar *registrar)
{
    int64_t widest = sizeof loops_by_isa / sizeof loops_by_isa[0] - 1;
    return loops_by_isa[base_min(registrar->isa, widest)];
}

static void add_ops(tn_registrar *registrar, const base_op *ops)
{
    const base_loops *loops = choose_loops(registrar);
    for (const base_op *op = ops; op->name; op++) {
        TN_ADD_OP(registrar, .schema = op->schema, .doc = op->doc, .flags = op->flags,
                  .infer = op->infer, .view = op->view, .sample = op->sample);
        if (op->run)
            TN_ADD_KERNEL(registrar, .op = op->name, .flags = op->kernel_flags, .run = op->run,
                          .supports = op->supports, .data = (void *)loops);
    }
}

static tn_status load(tn_registrar *registrar)
{
    TN_ADD_DIALECT(registrar, .name = "base",
                   .doc = "Creation, shape, elementwise, reduction, matrix and random ops.");
    add_ops(registrar, base_creation_ops);
    add_ops(registrar, base_elementwise_ops);
    add_ops(registrar, base_reduction_ops);
    add_ops(registrar, base_view_ops);
    add_ops(registrar, base_join_ops);
    add_ops(registrar, base_take_ops);
    add_ops(registrar, base_take_along_ops);
    add_ops(registrar, base_update_ops);
    add_ops(registrar, base_cumulative_ops);
    add_ops(registrar, base_search_ops);
    add_ops(registrar, base_sort_ops);
    add_ops(registrar, base_triangle_ops);
    add_ops(registrar, base_matmul_ops);
    add_ops(registrar, base_random_ops);
    base_add_blas_kernels(registrar, choose_loops(registrar));
    TN_ADD_MODULE(registrar, .file = "base_cuda.so", .device = "cuda", .dialect = "base");
    base_add_passes(registrar);
    base_add_chain_op(registrar, choose_loops(registrar));
    base_add_axes(registrar);
    base_add_reuse(registrar);
    base_add_migrations(registrar);
    return base_add_chain_pass(registrar);
}

TN_PLUGIN(.name = "base", .version = BASE_VERSION, .load = load)
