/* The CUDA kernels, which run the same item bodies with an item in each thread. Their data is on
 * the GPU, and they queue work on the call's stream. */
#include <tenon/cuda.cuh>
#include <tenon/item.h>

/* The bodies, with `T` a float and then a double. That names them softplus_tn_body_32_0 and so on.
 */
#define T tn_vector
#define TN_BYTES 0

#define TN_BITS 32
#include <tenon/kit.inc>
#define TN_ITEM softplus
#include "softplus.item"
#undef TN_ITEM
#define TN_ITEM softplus_grad
#include "softplus_grad.item"
#undef TN_ITEM
#undef TN_BITS

#define TN_BITS 64
#include <tenon/kit.inc>
#define TN_ITEM softplus
#include "softplus.item"
#undef TN_ITEM
#define TN_ITEM softplus_grad
#include "softplus_grad.item"

namespace
{

enum { MOST = 8 }; /* Operands, results, dimensions or attributes of one op. */

/* What a body reads of the call, by value, since the GPU cannot follow the host's pointers. */
struct Arguments {
    tn_item_array inputs[MOST];
    tn_item_array outputs[MOST];
    int64_t dims[MOST];
    tn_arg attrs[MOST];
};

tn_item_array array_of(const tn_view &view)
{
    return {view.data, view.dtype ? view.strides[0] * tn_dtype_size(view.dtype) : 0};
}

/* For a body with no scratch and no failure, whose operands all have the dtype of `T`. */
template <typename Mask, void body(const tn_item *, Mask *)> tn_status run(tn_call *call)
{
    Arguments given = {};
    for (int32_t i = 0; i < call->input_count; i++)
        given.inputs[i] = array_of(call->inputs[i]);
    for (int32_t i = 0; i < call->output_count; i++)
        given.outputs[i] = array_of(call->outputs[i]);
    for (int32_t i = 0; i < call->op->dim_count; i++)
        given.dims[i] = call->dims[i];
    for (int32_t i = 0; i < call->op->attr_count; i++)
        given.attrs[i] = call->attrs[i];
    return tn_cuda_for(call, call->batch, [=] __device__(int64_t index) {
        tn_item item = {given.inputs, given.outputs, given.dims, given.attrs, NULL, index, NULL};
        Mask active = -1;
        body(&item, &active);
    });
}

void add_kernels(tn_registrar *registrar, const char *op, tn_call_fn f32, tn_call_fn f64)
{
    TN_ADD_KERNEL(registrar, .op = op, .device = "cuda", .dtype = TN_F32, .run = f32);
    TN_ADD_KERNEL(registrar, .op = op, .device = "cuda", .dtype = TN_F64, .run = f64);
}

tn_status load(tn_registrar *registrar)
{
    add_kernels(registrar, "@NAME@.softplus", run<int32_t, softplus_tn_body_32_0>,
                run<int64_t, softplus_tn_body_64_0>);
    add_kernels(registrar, "@NAME@.softplus_grad", run<int32_t, softplus_grad_tn_body_32_0>,
                run<int64_t, softplus_grad_tn_body_64_0>);
    return TN_OK;
}

} // namespace

TN_PLUGIN(.name = "@NAME@_cuda", .version = "0.1.0", .needs = "@NAME@", .load = load)
