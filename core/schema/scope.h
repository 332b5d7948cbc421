/* A kernel's scope: the part of its op that it was written for.
 *
 * A kernel finds attributes by position, and cannot tell that its op has gained one, or a dtype.
 * So the host keeps from it every call that uses something outside its scope. */
#ifndef TENON_SCHEMA_SCOPE_H
#define TENON_SCHEMA_SCOPE_H

#include "registry/registry.h"

/** What an extern's call rule shows of the parameters that it uses. */
typedef struct tn_usage {
    uint64_t params;  /**< A bit for each that the rule names. */
    bool is_complete; /**< The kernel has no way to see any other. */
} tn_usage;

/** Works out a new kernel's scope. Fails if it was written for another op of the same name. */
TN_NODISCARD tn_status tn_scope_settle(tn_kernel *kernel, tn_usage usage, tn_error *error);

/** Whether some valid call is outside it. */
static inline bool tn_scope_is_partial(const tn_scope *scope)
{
    return scope->unknown_params || scope->variables;
}

/** The parameter or result that takes `call` outside the kernel's scope; NULL if there is none. */
const tn_param *tn_scope_exceeded_by(const tn_kernel *kernel, const tn_call *call);

#endif
