/* The first half of tn_op_call, for callers that keep the binding. */
#ifndef TENON_CALL_EAGER_H
#define TENON_CALL_EAGER_H

#include "call/binding.h"

/** Makes `binding` ready for these arguments, in a context that has been entered.
 *
 * It sets each input that was given as a number, and passes a reference to that input's owner to
 * the caller. The other owners are NULL. A failure's message does not name the op. */
TN_NODISCARD tn_status tn_eager_bind(tn_context *context, const tn_op *op, const tn_arg *args,
                                     int32_t arg_count, tn_binding *binding);

#endif
