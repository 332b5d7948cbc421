/* Bound calls: an op or a plan, checked once for some layouts and then run on any memory.
 *
 * For a few dozen elements, tn_op_call and tn_plan_run spend longer on tensors and checks than the
 * kernels take. A host that sees the same layouts recur can do that work once. Since ABI 1.1. */
#ifndef TENON_HOST_BOUND_H
#define TENON_HOST_BOUND_H

#include <tenon/host/context.h>
#include <tenon/host/plan.h>

typedef struct tn_bound_call tn_bound_call;

/** Checks a call as tn_op_call does and chooses its kernel for good, but does not run it.
 *
 * It keeps the attributes, the numbers and the tensors' layouts. Fails with TN_UNSUPPORTED unless
 * the call is one run of a CPU kernel, straight on its operands, into results of known shapes that
 * are all present; and for an op with TN_OP_RETAINS. Use tn_op_call for those. */
TN_API TN_NODISCARD tn_status tn_op_bind(tn_context *context, const tn_op *op, const tn_arg *args,
                                         int32_t arg_count, tn_bound_call **out_call,
                                         tn_error *error);

/** Checks inputs as tn_plan_run does and readies each step for their layouts, but runs none.
 *
 * It borrows `plan` until it is released. Fails with TN_UNSUPPORTED unless the plan is for the CPU,
 * the inputs are there and aligned, no shape or attribute depends on their elements, and no op has
 * TN_OP_RETAINS. Use tn_plan_run for the others. */
TN_API TN_NODISCARD tn_status tn_plan_bind(const tn_plan *plan, tn_context *context,
                                           tn_tensor *const *inputs, int32_t input_count,
                                           tn_bound_call **out_call, tn_error *error);

TN_API void tn_bound_call_release(tn_bound_call *call);

/** The dtype, shape and dense strides of a result; NULL past the last one. */
TN_API const tn_view *tn_bound_call_result(const tn_bound_call *call, int32_t index);

/** Runs the call, in any context with the runtime and the thread count of the one that bound it.
 *
 * `data` lends the memory of each operand or input that was given as a tensor, and then that of
 * each result. Nothing checks it: each must be laid out as before and aligned for its dtype, and a
 * result must overlap nothing. Threads: a bound call serves one run at a time. */
TN_API TN_NODISCARD tn_status tn_bound_call_run(tn_bound_call *call, tn_context *context,
                                                void *const *data, tn_error *error);

#endif
