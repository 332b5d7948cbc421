/* An op that works along any axis, and joins maps by saying which attribute names that. */
#include <tenon/axes.h>

static tn_status infer(tn_call *call)
{
    const tn_view *x = &call->inputs[0];
    int64_t axis = call->attrs[0].i;
    if (axis < -x->rank || axis >= x->rank)
        return tn_fail(call, TN_INVALID, "'x' has rank %d, and so no axis %lld", x->rank,
                       (long long)axis);
    return tn_set_result(call, 0, x->dtype, x->rank, x->shape);
}

/* Each element adds the one that is a step before it along the axis. */
static tn_status cumsum(tn_call *call)
{
    const tn_view *out = &call->outputs[0];
    int64_t axis = call->attrs[0].i + (call->attrs[0].i < 0 ? out->rank : 0);
    int64_t step = 1;
    for (int64_t later = axis + 1; later < out->rank; later++)
        step *= out->shape[later];
    int64_t block = step * out->shape[axis];
    const double *x = call->inputs[0].data;
    double *y = out->data;
    for (int64_t first = 0; first < tn_view_count(out); first += block)
        for (int64_t at = first; at < first + block; at++)
            y[at] = at < first + step ? x[at] : y[at - step] + x[at];
    return TN_OK;
}

static tn_status load(tn_registrar *registrar)
{
    static const tn_axes axes = {sizeof axes, .along = "axis"};
    TN_ADD_OP(registrar, .schema = "my.cumsum(f64 x, int axis = -1) -> f64", .infer = infer,
              .doc = "The running sums of x along an axis.");
    TN_ADD_KERNEL(registrar, .op = "my.cumsum", .run = cumsum);
    return TN_ADD_AXES(registrar, "my.cumsum", &axes);
}

TN_PLUGIN(.name = "cumsum", .load = load)
