/* An op applied to types: checking its operands, and inferring its results. */
#ifndef TENON_CALL_SIGNATURE_H
#define TENON_CALL_SIGNATURE_H

#include "support/arena.h"

#include <tenon/schema.h>

typedef struct tn_signature {
    const tn_op *op;
    const tn_view *inputs;
    const tn_arg *attrs;
    int32_t input_count;

    /* Inferred. */
    int32_t result_count;
    tn_view *results;
    int64_t *dims;
    int64_t *batch_shape;
    int32_t batch_rank;
    tn_dtype dtype; /**< The one that chooses the kernel. */
    tn_arena *arena;
} tn_signature;

/** Matches the patterns and runs infermeta. What it infers is allocated in `arena`. A failure's
 * message does not name the op. */
TN_NODISCARD tn_status tn_signature_infer(tn_signature *signature, tn_arena *arena,
                                          tn_error *error);

/* What tn_set_result and tn_set_dim do during infermeta. */
TN_NODISCARD tn_status tn_signature_set_result(tn_signature *signature, int32_t index,
                                               const tn_view *type, tn_error *error);
TN_NODISCARD tn_status tn_signature_set_dim(tn_signature *signature, int32_t index, int64_t value,
                                            tn_error *error);

#endif
