/* Kernels that are ordinary C functions, such as a library's, which the host calls through libffi.
 *
 *     TN_ADD_EXTERN(registrar, void, dpotrf_,
 *                   (const char *, const int *, double *, const int *, int *, size_t),
 *                   .op = "my.potrf", .call = "dpotrf_('U', &n, a, &n, &status, 1)");
 *
 * The call rule says what fills each parameter. The host checks it against the op's schema and the
 * prototype when it is registered, and checks at each call that every number fits its parameter.
 *
 *     a              An operand or result: a pointer to its item, or NULL if it is absent. An
 *                    operand's pointer is to const, unless it is marked `!`. An operand whose item
 *                    is one number also passes by value.
 *     n, upper       A named dimension, or an attribute.
 *     1, 0.5, NULL   A literal. So are 'U' and "text", which pass as a `char` or a string.
 *     &n             The address of a copy, as Fortran wants.
 *     max(n, 1)      The larger of two integers.
 *     upper ? 1 : 2  A choice made by a `bool` attribute.
 *
 * These names have a meaning of their own, unless the schema uses them:
 *
 *     &status        An integer that the function sets, and that is then checked.
 *     stream, state  Those of the tn_call.
 *     call           The tn_call, for a wrapper that uses tn_workspace or tn_fail. What such a
 *                    function returns, if not a result, is a tn_status, and is passed on as it is.
 *     item           The index in the batch, for tn_fail_item.
 *     batch          The number of items. The function is then called once, with pointers to the
 *                    first; otherwise the host calls it for each item in turn, on one thread.
 *     stride(a)      Elements from one item of `a` to the next; never negative, and 0 if `a` is
 *                    broadcast. Where a rule with `batch` leaves it out, the items are adjacent.
 *
 * The return value fills the one result that the rule does not name. If there is none, it is a
 * status, and is checked. A status other than 0 fails the call. */
#ifndef TENON_EXTERN_H
#define TENON_EXTERN_H

#include <tenon/ctype.h>
#include <tenon/plugin.h>

struct tn_extern_def {
    uint32_t size;

    /* TN_ADD_EXTERN sets these. */
    int32_t type_count;
    const tn_ctype *types; /**< The result's, then each parameter's; `(void)` may count as one. */
    void (*function)(void);
    const char *symbol;
    const char *prototype; /**< For people to read. */

    const char *op;
    const char *call; /**< The rule. */
    /** Words a status other than 0, through tn_fail or tn_fail_item, and returns the failure; or
     * TN_OK to go on. Without it, the call fails with TN_KERNEL_ERROR and the number. */
    tn_status (*explain)(tn_call *call, int64_t item, int64_t status);

    /* As in tn_kernel_def. */
    const char *name;
    const char *device;
    tn_dtype dtype;
    int32_t priority;
    void *data;
    tn_call_fn supports;
    tn_call_fn open;
    void (*close)(void *state);

    /** For a prototype that no compiler has seen: the header that `tenon check` compares it with.
     */
    const char *header;

    /** TN_KERNEL_STRIDED_*, for a wrapper that finds all its operands and results through `call`.
     * Its rule names none of them. */
    uint32_t flags;

    /** As in tn_kernel_def. Without it, and without `call` or `supports`, a kernel for another
     * plugin's op gets no call that uses an optional parameter which its rule omits. ABI 1.1. */
    const char *schema;
};

/** Registers function `name` as a kernel, with further fields of tn_extern_def, and gives the
 * status. `params` lists up to 24 types, without names, in parentheses. It does not compile unless
 * the function is declared with just that `result` and those `params`. */
#define TN_ADD_EXTERN(registrar, result, name, params, ...)                                        \
    (registrar)->host->add_extern(                                                                 \
        registrar,                                                                                 \
        TN_SIZED(tn_extern_def, .type_count = 1 + TN_C_COUNT params,                               \
                 .types = TN_C_TYPES(result, params),                                              \
                 .function = TN_C_FUNCTION(result, name, params), .symbol = TN_C_TEXT(name),       \
                 .prototype = TN_C_TEXT(result name) TN_C_TEXT(params), __VA_ARGS__))

/* Text as it is once macros have been expanded. */
#define TN_C_TEXT(...) #__VA_ARGS__

#endif
