/* The plugin's ops, and the item bodies that compute them. */
#include <math.h>
#include <tenon/plugin.h>

/* Each of these compiles NAME.item for every dtype and instruction set. */
#define TN_ITEM softplus
#include <tenon/item.inc>

#define TN_ITEM softplus_grad
#include <tenon/item.inc>

/* The schema has checked dtypes and shapes. Infermeta checks the rest, before any kernel runs. */
static tn_status check_beta(tn_call *call)
{
    double beta = call->attrs[0].f;
    if (!(beta > 0 && isfinite(beta)))
        return tn_fail(call, TN_INVALID, "'beta' must be positive and finite, but is %g", beta);
    return TN_OK;
}

/* If one of these fails, so does the whole load, with the reason. */
static tn_status load(tn_registrar *registrar)
{
    TN_ADD_OP(registrar,
              .schema = "@NAME@.softplus(T[...] x, float beta = 1.0) -> T[...]"
                        " where T in (f32, f64)",
              .doc = "log(1 + exp(beta x)) / beta, a smooth max(x, 0).", .infer = check_beta,
              .grad = "@NAME@.softplus_grad");
    TN_ADD_ITEM(registrar, "@NAME@.softplus", softplus);

    /* The names say what a gradient op is given: `x` and `beta` are those of the op above, and
     * `grad_out` is the gradient of its result. */
    TN_ADD_OP(registrar,
              .schema = "@NAME@.softplus_grad(T[...] x, T[...] grad_out, float beta = 1.0)"
                        " -> (T[...] grad_x) where T in (f32, f64)",
              .doc = "The gradient of softplus.", .infer = check_beta);
    TN_ADD_ITEM(registrar, "@NAME@.softplus_grad", softplus_grad);
    /* @if cuda@ */

    TN_ADD_MODULE(registrar, .file = "@NAME@_cuda.so", .device = "cuda", .dialect = "@NAME@");
    /* @end@ */
    return TN_OK;
}

TN_PLUGIN(.name = "@NAME@", .version = "0.1.0", .load = load)
