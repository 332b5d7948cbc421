/* ABI 1.0's names for an op's bound call that keeps to one context. See <tenon/host/bound.h>. */
#ifndef TENON_HOST_REPEAT_H
#define TENON_HOST_REPEAT_H

#include <tenon/host/context.h>

typedef struct tn_repeat tn_repeat;

/** As tn_op_bind. It borrows `context`, in which each run takes place, until it is released. */
TN_API TN_NODISCARD tn_status tn_repeat_create(tn_context *context, const tn_op *op,
                                               const tn_arg *args, int32_t arg_count,
                                               tn_repeat **out_repeat, tn_error *error);
TN_API void tn_repeat_release(tn_repeat *repeat);
TN_API const tn_view *tn_repeat_result(const tn_repeat *repeat, int32_t index);
TN_API TN_NODISCARD tn_status tn_repeat_run(tn_repeat *repeat, void *const *data, tn_error *error);

#endif
