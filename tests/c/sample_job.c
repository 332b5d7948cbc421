#include "sample_job.h"

#include <math.h>
#include <stdio.h>

const char *job_config(void)
{
    return write_text("job.yaml", "externs:\n"
                                  "  - op: m.hypot(f64[...] x, f64[...] y) -> f64[...]\n"
                                  "    library: &libm libm.so.6\n"
                                  "    header: math.h\n"
                                  "    schema: m.hypot(f64[...] x, f64[...] y) -> f64[...]\n"
                                  "    prototype: double hypot(double, double)\n"
                                  "    call: hypot(x, y)\n"
                                  "  - op: m.frexp(f64[...] x) -> (f64[...] part, i32[...] power)\n"
                                  "    library: *libm\n"
                                  "    prototype: double frexp(double x, int *exponent)\n"
                                  "    call: frexp(x, power)\n");
}

/* Each %unit is the identity, so each %five has two fives in it. */
const char job_text[] =
    "func.func @main(%x: tensor<?x2x2xf64>, %v: tensor<2x2xf64> {tenon.name = \"v 2\"}) {\n"
    "  %unused = \"base.exp\"(%x)\n"
    "  %c = \"base.constant\"() {value = dense<[[2.0, 0.0], [0.0, 2.0]]> : tensor<2x2xf64>}\n"
    "  %i = \"base.eye\"() {num_rows = 2, dtype = f64}\n"
    "  %three = \"base.add\"(%c, %i)\n"
    "  %four = \"base.add\"(%c, %c)\n"
    "  %t = \"base.transpose\"(%x) {axes = [0, 2, 1]}\n"
    "  %gram = \"base.matmul\"(%x, %t)\n"
    "  %a = \"base.add\"(%gram, %i)\n"
    "  %same = \"base.add\"(%gram, %i)\n"
    "  %l = \"la.cholesky\"(%a)\n"
    "  %unit = \"la.cholesky_solve\"(%l, %same)\n"
    "  %p = \"base.mul\"(%unit, %three)\n"
    "  %q = \"base.mul\"(%unit, %four)\n"
    "  %five = \"m.hypot\"(%p, %q)\n"
    "  %mean = \"base.mean\"(%five)\n"
    "  %square = \"base.mul\"(%v, %v)\n"
    "  %less = \"base.sub\"(%square, %v)\n"
    "  return %five, %mean, %less\n"
    "}\n";

tn_status expect_total(const tn_tensor *tensor, double expected, tn_error *out_error)
{
    const tn_view *view = tn_tensor_view(tensor);
    double total = 0;
    for (int64_t i = 0, count = tn_view_count(view); i < count; i++)
        total += ((const double *)view->data)[i];
    if (fabs(total - expected) <= 1e-9 * fabs(expected))
        return TN_OK;
    snprintf(out_error->message, sizeof out_error->message, "the total is %g, and not %g", total,
             expected);
    return TN_KERNEL_ERROR;
}

static tn_status run_and_check(const tn_plan *plan, tn_context *own, int64_t batch,
                               tn_tensor **inputs, tn_tensor **outputs, tn_error *out_error)
{
    static double matrix[] = {1, 2, 3, 4};
    TN_TRY(tn_tensor_create(own, TN_F64, SHAPE(batch, 2, 2), &inputs[0], out_error));
    for (int64_t i = 0; i < batch; i++)
        memcpy((double *)tn_tensor_view(inputs[0])->data + 4 * i, matrix, sizeof matrix);
    tn_view view = {matrix, {TN_CPU, 0}, 2, TN_F64, (int64_t[]){2, 2}, NULL, 0};
    TN_TRY(tn_tensor_wrap(&view, TN_TENSOR_READ_ONLY, NULL, NULL, &inputs[1], out_error));

    TN_TRY(tn_plan_run(plan, own, inputs, 2, outputs, 3, out_error));
    TN_TRY(expect_total(outputs[0], 10.0 * (double)batch, out_error));
    TN_TRY(expect_total(outputs[1], 2.5, out_error));
    return expect_total(outputs[2], 0 + 2 + 6 + 12, out_error);
}

tn_status job_run(const tn_plan *plan, tn_context *own, int64_t batch, tn_error *out_error)
{
    tn_tensor *tensors[5] = {NULL};
    tn_status status = run_and_check(plan, own, batch, tensors, tensors + 2, out_error);
    for (int i = 0; i < 5; i++)
        tn_tensor_release(tensors[i]);
    return status;
}
