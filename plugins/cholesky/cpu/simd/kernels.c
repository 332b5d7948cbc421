/* Registers the `simd` kernels. */
#include "kernels.h"

#include "methods.h"

#include <stdlib.h>

/* A kernel's data. The schedule sees the recipe, and hands it back to `choose`. */
typedef struct simd_kernel {
    la_recipe recipe;
    int32_t isa;
    la_method method;
} simd_kernel;

static const la_engine *choose(const la_problem *problem)
{
    const simd_kernel *kernel = (const simd_kernel *)problem->recipe;
    return la_choose_engine(problem, kernel->isa, kernel->method);
}

static tn_status prepare(tn_call *call)
{
    return la_schedule_create(call, choose);
}

static tn_status read_method(tn_registrar *registrar, la_method *out_method)
{
    static const char *const names[] = {[LA_TINY] = "tiny",
                                        [LA_VECTORS] = "vectors",
                                        [LA_LANES] = "lanes",
                                        [LA_STRIPS] = "strips",
                                        [LA_ANY_METHOD] = ""};
    const char *name = getenv("TENON_LA_METHOD");
    for (*out_method = 0; *out_method <= LA_ANY_METHOD; ++*out_method)
        if (strcmp(name ? name : "", names[*out_method]) == 0)
            return TN_OK;
    return tn_refuse(
        registrar, "TENON_LA_METHOD is '%.64s', but must be tiny, vectors, lanes or strips", name);
}

tn_status la_add_simd_kernels(tn_registrar *registrar)
{
    static const tn_dtype dtypes[] = {TN_F32, TN_F64};
    la_method method;
    if (read_method(registrar, &method) != TN_OK)
        return TN_PLUGIN_ERROR;
    size_t count = 1;
    while (la_recipes[count].op)
        count++;
    simd_kernel *kernels = registrar->data = calloc(count, sizeof *kernels);
    if (!kernels)
        return TN_OUT_OF_MEMORY;

    for (size_t index = 0; index < count; index++) {
        kernels[index] = (simd_kernel){la_recipes[index], registrar->isa, method};
        for (size_t dtype = 0; dtype < sizeof dtypes / sizeof dtypes[0]; dtype++)
            la_add_kernel(registrar, &kernels[index].recipe,
                          TN_SIZED(tn_kernel_def, .name = "simd", .dtype = dtypes[dtype],
                                   .prepare = prepare));
    }
    return TN_OK;
}
