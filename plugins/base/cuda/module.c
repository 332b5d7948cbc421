/* The module with base's CUDA kernels: its entry point, and the ops that are one job or copy. */
#include "module.h"

#include "../base.h"
#include "../join.h"
#include "../space.h"

typedef struct kernel {
    const char *op;
    tn_call_fn run; /* Its `data` is this entry. */
    uint32_t flags;
    int32_t variant;
} kernel;

static int32_t variant_of(const tn_call *call)
{
    return ((const kernel *)call->data)->variant;
}

/* `in` has `count` views of the result's shape. */
static tn_status map(tn_call *call, base_gpu_formula formula, const tn_view *in, int32_t count)
{
    const tn_view *out = &call->outputs[0];
    base_gpu_map job = {
        .formula = formula,
        .computed = base_gpu_computed(formula >= GPU_DIV ? out->dtype : in[count - 1].dtype),
        .count = tn_view_count(out),
        .out = base_gpu_array_of(out),
    };
    for (int32_t i = 0; i < count; i++)
        job.in[i] = base_gpu_array_of(&in[i]);
    for (int32_t axis = 0; axis < out->rank; axis++) {
        base_axis next = {.size = out->shape[axis]};
        for (int32_t i = 0; i < count; i++)
            next.strides[i] = in[i].strides[axis];
        base_space_append(&job.space, next);
    }
    return base_gpu_run_map(call, &job);
}

static tn_status run_elementwise(tn_call *call)
{
    return map(call, variant_of(call), call->inputs, call->input_count);
}

static tn_status run_reduction(tn_call *call)
{
    return base_gpu_reduce(call, variant_of(call));
}

static tn_status run_triangle(tn_call *call)
{
    return base_gpu_keep_triangle(call, variant_of(call));
}

static tn_status run_join(tn_call *call)
{
    int32_t axis = base_axis_index(call->attrs[0].i, call->outputs->rank);
    return base_join_each(call, axis, 0, 0);
}

static tn_status run_constant(tn_call *call)
{
    return tn_copy(call, call->outputs, tn_tensor_view(call->attrs[0].tensor));
}

static tn_status run_full(tn_call *call)
{
    return base_gpu_fill(call, tn_view_count(call->outputs), 1, call->attrs[1]);
}

static tn_status run_eye(tn_call *call)
{
    const int64_t *shape = call->outputs->shape;
    tn_status status = base_gpu_fill(call, shape[0] * shape[1], 1, tn_arg_int(0));
    return status ? status
                  : base_gpu_fill(call, base_min(shape[0], shape[1]), shape[1] + 1, tn_arg_int(1));
}

static tn_status run_int_array(tn_call *call)
{
    tn_view given = call->outputs[0];
    given.dtype = TN_I64;
    tn_view sent = given;
    given.data = (void *)call->attrs[0].ints;
    given.device = (tn_device){TN_CPU, 0};
    sent.data = tn_workspace(call, given.shape[0] * tn_dtype_size(TN_I64));
    tn_status status = sent.data ? tn_copy(call, &sent, &given) : TN_OUT_OF_MEMORY;
    return status ? status : map(call, GPU_CAST, &sent, 1);
}

static const kernel kernels[] = {
    {"base.constant", run_constant, 0, 0},
    {"base.full", run_full, 0, 0},
    {"base.full_int_array", run_int_array, 0, 0},
    {"base.eye", run_eye, 0, 0},
    {"base.add", run_elementwise, TN_KERNEL_STRIDED, GPU_ADD},
    {"base.sub", run_elementwise, TN_KERNEL_STRIDED, GPU_SUB},
    {"base.mul", run_elementwise, TN_KERNEL_STRIDED, GPU_MUL},
    {"base.div", run_elementwise, TN_KERNEL_STRIDED, GPU_DIV},
    {"base.neg", run_elementwise, TN_KERNEL_STRIDED, GPU_NEG},
    {"base.exp", run_elementwise, TN_KERNEL_STRIDED, GPU_EXP},
    {"base.log", run_elementwise, TN_KERNEL_STRIDED, GPU_LOG},
    {"base.sqrt", run_elementwise, TN_KERNEL_STRIDED, GPU_SQRT},
    {"base.less", run_elementwise, TN_KERNEL_STRIDED, GPU_LESS},
    {"base.equal", run_elementwise, TN_KERNEL_STRIDED, GPU_EQUAL},
    {"base.where", run_elementwise, TN_KERNEL_STRIDED, GPU_WHERE},
    {"base.cast", run_elementwise, TN_KERNEL_STRIDED, GPU_CAST},
    {"base.sum", run_reduction, TN_KERNEL_STRIDED, GPU_SUM},
    {"base.mean", run_reduction, TN_KERNEL_STRIDED, GPU_MEAN},
    {"base.max", run_reduction, TN_KERNEL_STRIDED, GPU_MAX},
    {"base.logsumexp", run_reduction, TN_KERNEL_STRIDED, GPU_LOGSUMEXP},
    {"base.stack", run_join, TN_KERNEL_STRIDED, 0},
    {"base.concat", run_join, TN_KERNEL_STRIDED, 0},
    {"base.tril", run_triangle, 0, false},
    {"base.triu", run_triangle, 0, true},
};

static tn_status load(tn_registrar *registrar)
{
    for (size_t i = 0; i < sizeof kernels / sizeof kernels[0]; i++)
        TN_ADD_KERNEL(registrar, .op = kernels[i].op, .name = "base", .device = "cuda",
                      .flags = kernels[i].flags, .run = kernels[i].run,
                      .data = (void *)&kernels[i]);
    base_gpu_add_matmul(registrar);
    return TN_OK;
}

TN_PLUGIN(.name = "base_cuda", .version = BASE_VERSION, .load = load)
