/* Parsing a schema into a tn_op. */
#ifndef TENON_SCHEMA_SCHEMA_H
#define TENON_SCHEMA_SCHEMA_H

#include "support/arena.h"

#include <tenon/host/registry.h>

/** Fills in `op` from its `schema` and the `flags` that it has so far. */
TN_NODISCARD tn_status tn_schema_parse(tn_op *op, tn_runtime *runtime, tn_arena *arena,
                                       tn_error *error);

/** Checks that a parsed op makes sense, and derives its remaining flags. */
TN_NODISCARD tn_status tn_schema_check(tn_op *op, tn_error *error);

/** The parameter or result called `name`, or NULL. */
const tn_param *tn_params_find(const tn_param *const *params, int32_t count, const char *name);

/** Whether an op could gain it without a change to any call or kernel. */
static inline bool tn_param_may_be_later(const tn_param *param)
{
    return param->kind != TN_ARG_TENSOR && !tn_param_is_required(param);
}

bool tn_variable_allows(const tn_variable *variable, tn_dtype dtype);

/** The declaration that input `index` of a call falls under. */
const tn_param *tn_op_operand(const tn_op *op, int32_t index);

#endif
