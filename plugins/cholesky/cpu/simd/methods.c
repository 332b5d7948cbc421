/* The costs and limits here are fits to timings, which `./dev bench residence --methods` repeats.
 */
#include "methods.h"

#include "variants.h"

/* An engine for each method. */
typedef const la_engine *const build[LA_ANY_METHOD];

#define BUILD(variant)                                                                             \
    {                                                                                              \
        &la_tiny_##variant, &la_vectors_##variant, &la_lanes_##variant, &la_strips_##variant       \
    }

static build builds[][2] = {
    [TN_ISA_GENERIC] = {BUILD(generic_f32), BUILD(generic_f64)},
#ifdef HAS_AVX_KERNELS
    [TN_ISA_AVX2] = {BUILD(avx2_f32), BUILD(avx2_f64)},
    [TN_ISA_AVX512] = {BUILD(avx512_f32), BUILD(avx512_f64)},
#endif
};

static bool can_do(la_method method, const la_problem *problem)
{
    switch (method) {
    case LA_TINY:
        return problem->recipe->returns_factor && problem->n <= LA_TINY_ORDER;
    case LA_VECTORS:
        return la_solves_vectors(problem) && problem->n <= LA_LANES_ORDER;
    case LA_LANES:
        return problem->n <= LA_LANES_ORDER;
    default:
        return method == LA_STRIPS;
    }
}

/* Whether a solve is all that each item takes. */
static bool only_solves(const la_problem *problem)
{
    return problem->recipe->merges && (!problem->recipe->factors || problem->shared);
}

static la_role matrix_result(const la_problem *problem)
{
    return problem->recipe->outputs[problem->recipe->matrix];
}

/* What an item costs in full lanes, as a percentage of its cost in strips. Lanes lose their lead as
 * a group outgrows the cache, which is sooner if a matrix is a result, and as strips get columns to
 * fill them. */
static int64_t cost_in_lanes(const la_problem *problem, int64_t lanes)
{
    if (la_solves_vectors(problem))
        return 100 / lanes + problem->n / 2;
    bool is_wide = lanes * tn_dtype_size(problem->dtype) == LA_CACHE_LINE;
    la_role result = matrix_result(problem);
    int64_t growth = result == LA_TRIANGLE ? 11 : result != LA_SQUARE ? 8 : is_wide ? 19 : 14;
    int64_t column_cost = !only_solves(problem) ? 1 : is_wide ? 6 : 13;
    int64_t columns = la_max(problem->k - 1, 0) * (problem->n + 4);
    return (100 + columns * column_cost / 8) / lanes + growth * problem->n / 10;
}

static bool suits_lanes(const la_problem *problem, int64_t lanes)
{
    int64_t length = problem->run_length;
    if (la_can_merge(problem) && length > lanes)
        return false;
    return cost_in_lanes(problem, lanes) <= 100 * length / la_round_up(length, lanes);
}

/* Whether vectors of 32 bytes beat those of 64. */
static bool suits_narrow_vectors(la_method method, const la_problem *problem)
{
    int64_t size = tn_dtype_size(problem->dtype);
    int64_t wide_lanes = LA_CACHE_LINE / size;
    /* It does little but load 16 bytes at a time, and fewer lanes keep fewer lines in the cache. */
    if (method == LA_VECTORS)
        return true;
    /* Columns that do not fill a vector are gathered one by one. */
    if (method == LA_STRIPS)
        return !la_can_merge(problem) && problem->k < wide_lanes &&
               (only_solves(problem) || problem->n < 2 * wide_lanes);
    /* Nine numbers fit the wide squares of a transposition badly. */
    if (method == LA_TINY && problem->n == 3)
        return true;
    /* Sixteen items that are whole pages apart overflow a set of the cache. */
    if (wide_lanes == 16 && problem->n % 32 == 0 &&
        (matrix_result(problem) == LA_SQUARE || matrix_result(problem) == LA_TRIANGLE))
        return true;
    /* A wide group takes about 1.4 times as long, so its lanes must be well filled. */
    return 7 * la_pieces(problem->run_length, wide_lanes) >
           5 * la_pieces(problem->run_length, wide_lanes / 2);
}

static const la_engine *engine_of(la_method method, const la_problem *problem, int32_t isa)
{
    return builds[isa][problem->dtype == TN_F64][method];
}

static const la_engine *best_engine_of(la_method method, const la_problem *problem, int32_t isa)
{
    bool narrows = isa == TN_ISA_AVX512 && suits_narrow_vectors(method, problem);
    return engine_of(method, problem, narrows ? TN_ISA_AVX2 : isa);
}

const la_engine *la_choose_engine(const la_problem *problem, int32_t isa, la_method method)
{
    isa = (int32_t)la_min(isa, sizeof builds / sizeof builds[0] - 1);
    if (can_do(method, problem))
        return engine_of(method, problem, isa);

    for (method = 0; method < LA_STRIPS; method++) {
        const la_engine *engine = best_engine_of(method, problem, isa);
        if (can_do(method, problem) && (method == LA_TINY || suits_lanes(problem, engine->lanes)))
            return engine;
    }
    return best_engine_of(LA_STRIPS, problem, isa);
}
