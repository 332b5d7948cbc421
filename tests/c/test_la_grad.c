/* The gradient ops, against central differences of the ops themselves. */
#include "la_support.h"

typedef struct problem {
    int batch;
    int n;
    int k;
} problem;

/* Each operand is a letter: symmetric, a factor or triangle, right-hand sides, or a vector. */
typedef struct signature {
    const char *op;
    const char *operands;
} signature;

static const signature signatures[] = {
    {"la.cholesky", "s"},        {"la.cholesky_ex", "s"},      {"la.triangular_solve", "tb"},
    {"la.cholesky_solve", "tb"}, {"la.cholesky_inverse", "t"}, {"la.spd_solve", "sb"},
    {"la.spd_logdet", "s"},      {"la.mvn_logpdf", "vvs"},
};

static const problem problems[] = {{1, 1, 1},  {19, 2, 1}, {19, 5, 4}, {17, 12, 2},
                                   {1, 14, 1}, {2, 3, 70}, {1, 37, 3}, {1, 50, 27}};

/* One use of an op, in f64. */
typedef struct trial {
    const tn_op *op;
    const char *operands;
    tn_arg args[6];
    tn_tensor *result;
    tn_tensor *cotangent;
} trial;

static tn_tensor *make_operand(char letter, problem size, bool left_side)
{
    if (letter == 'v')
        return random_tensor(SHAPE(size.batch, size.n));
    if (letter != 'b')
        return random_definite(size.batch, size.n, 4, 2);
    return left_side ? random_tensor(SHAPE(size.batch, size.n, size.k))
                     : random_tensor(SHAPE(size.batch, size.k, size.n));
}

static tn_tensor *random_like(const tn_tensor *tensor)
{
    return random_tensor(tn_tensor_view(tensor)->rank, tn_tensor_view(tensor)->shape);
}

/* The bits of `options` are the op's attributes. */
static trial make_trial(signature kind, problem size, unsigned options)
{
    trial use = {.op = tn_runtime_find_op(runtime, kind.op), .operands = kind.operands};
    bool left_side = use.op->attr_count < 4 || (options & 8U);
    for (int32_t index = 0; index < use.op->operand_count; index++)
        use.args[index] = TENSOR(make_operand(kind.operands[index], size, left_side));
    for (int32_t index = 0; index < use.op->attr_count; index++)
        use.args[use.op->operand_count + index] = FLAG((options >> (unsigned)index) & 1U);
    use.result = result_of(kind.op, use.args, use.op->param_count);
    use.cotangent = random_like(use.result);
    return use;
}

/* Fills the gradient op's parameters by their names, as a framework's bridge does. */
static void find_gradients(const trial *use, tn_dtype precision, tn_tensor **gradients)
{
    const tn_op *gradient = tn_runtime_find_op(runtime, use->op->grad);
    tn_arg args[7];
    for (int32_t index = 0; index < gradient->param_count; index++) {
        const char *name = gradient->params[index]->name;
        const char *result = use->op->results[0]->name;
        int32_t forward = 0;
        if (strcmp(name, result) == 0) {
            args[index] = TENSOR(use->result);
        } else if (strncmp(name, "grad_", 5) == 0 && strcmp(name + 5, result) == 0) {
            args[index] = TENSOR(use->cotangent);
        } else {
            assert_ok(tn_op_find_param(use->op, name, &forward, &error));
            args[index] = use->args[forward];
        }
        if (args[index].kind == TN_ARG_TENSOR)
            args[index].tensor = converted(args[index].tensor, precision);
    }
    for (int32_t index = 0; index < use->op->operand_count; index++)
        ck_assert_str_eq(gradient->results[index]->name + 5, use->op->params[index]->name);
    assert_ok(
        call_op(gradient->name, args, gradient->param_count, gradients, gradient->result_count));
}

static double dot(const tn_tensor *a, const tn_tensor *b)
{
    double sum = 0;
    for (int64_t index = count_of(a) - 1; index >= 0; index--)
        sum += creal(get(a, index)) * creal(get(b, index));
    return sum;
}

static tn_tensor *symmetric_part(const tn_tensor *matrices)
{
    tn_tensor *result = converted(matrices, TN_F64);
    int64_t n = tn_tensor_view(matrices)->shape[1];
    for (int64_t at = count_of(matrices) - 1; at >= 0; at--)
        set(result, at,
            (get(matrices, at) + get(matrices, at + (at % n - at / n % n) * (n - 1))) / 2);
    return result;
}

static double loss_after_step(trial use, int32_t operand, const tn_tensor *direction, double step)
{
    tn_tensor *moved = converted(use.args[operand].tensor, TN_F64);
    for (int64_t index = count_of(moved) - 1; index >= 0; index--)
        set(moved, index, get(moved, index) + step * get(direction, index));
    use.args[operand] = TENSOR(moved);
    return dot(result_of(use.op->name, use.args, use.op->param_count), use.cotangent);
}

/* A triangle moves in all its elements, so a gradient that is not zero where the op does not read
 * is caught. */
static void check_gradients(signature kind, problem size, unsigned options, tn_dtype precision)
{
    const double step = 1e-6;
    trial use = make_trial(kind, size, options);
    tn_tensor *gradients[3] = {NULL};
    find_gradients(&use, precision, gradients);
    for (int32_t index = 0; index < use.op->operand_count; index++) {
        const tn_tensor *gradient = gradients[index];
        tn_tensor *direction = random_like(gradient);
        if (kind.operands[index] == 's') {
            direction = symmetric_part(direction);
            ck_assert(relative_difference(gradient, symmetric_part(gradient)) == 0);
        }
        double expected = (loss_after_step(use, index, direction, step) -
                           loss_after_step(use, index, direction, -step)) /
                          (2 * step);
        double actual = dot(gradient, direction);
        double tolerance = (precision == TN_F32 ? 1e-5 : 1e-7) * sqrt(dot(gradient, gradient));
        ck_assert_msg(fabs(actual - expected) <= tolerance,
                      "%s, operand %d, batch %d, n %d, k %d, options %u: %g, not %g", kind.op,
                      index, size.batch, size.n, size.k, options, actual, expected);
    }
}

START_TEST(gradients_match_central_differences)
{
    use_variant(_i, 1);
    tn_dtype precision = dtype;
    dtype = TN_F64;
    for (int op = 0; op < LENGTH(signatures); op++) {
        unsigned attributes = (unsigned)tn_runtime_find_op(runtime, signatures[op].op)->attr_count;
        for (int index = 0; index < LENGTH(problems); index++)
            for (unsigned options = 0; options < 1U << attributes; options++)
                check_gradients(signatures[op], problems[index], options, precision);
    }
}
END_TEST

/* Past the sizes at which products are packed, and are cut along their depth. */
START_TEST(large_gradients_match_central_differences)
{
    use_variant(_i, 2);
    tn_dtype precision = dtype;
    dtype = TN_F64;
    for (int op = 1; op < LENGTH(signatures); op++)
        check_gradients(signatures[op], (problem){1, 197, 200}, (unsigned)(op + _i), precision);
}
END_TEST

static void fill_item(tn_tensor *tensor, int64_t item, double value)
{
    int64_t size = count_of(tensor) / tn_tensor_view(tensor)->shape[0];
    for (int64_t index = 0; index < size; index++)
        set(tensor, item * size + index, value);
}

/* An item is NaN in all that cannot make the op fail, and its cotangent is zero. */
static void check_unused_item(signature kind, problem size, unsigned options, tn_dtype precision)
{
    trial use = make_trial(kind, size, options);
    int unused = size.batch / 2;
    fill_item(use.cotangent, unused, 0);
    tn_tensor *expected[3] = {NULL};
    find_gradients(&use, precision, expected);

    fill_item(use.result, unused, NAN);
    for (int32_t index = 0; index < use.op->operand_count; index++)
        if (kind.operands[index] != 's')
            fill_item(use.args[index].tensor, unused, NAN);
    tn_tensor *actual[3] = {NULL};
    find_gradients(&use, precision, actual);
    for (int32_t index = 0; index < use.op->operand_count; index++) {
        fill_item(expected[index], unused, 0);
        for (int64_t at = count_of(actual[index]) - 1; at >= 0; at--)
            ck_assert_msg(get(actual[index], at) == get(expected[index], at), "%s", kind.op);
    }
}

START_TEST(an_item_whose_cotangent_is_zero_has_zero_gradients)
{
    use_variant(_i, 1);
    tn_dtype precision = dtype;
    dtype = TN_F64;
    for (int op = 0; op < LENGTH(signatures); op++)
        for (int index = 0; index < 6; index++)
            check_unused_item(signatures[op], problems[index], (unsigned)index, precision);
}
END_TEST

static tn_tensor *summed_over_points(const tn_tensor *matrices, problem size)
{
    tn_tensor *sums = random_tensor(SHAPE(size.batch, size.n, size.n));
    int64_t square = (int64_t)size.n * size.n;
    for (int64_t at = 0; at < size.batch * square; at++) {
        number sum = 0;
        for (int64_t point = 0; point < size.k; point++)
            sum += get(matrices, (at / square * size.k + point) * square + at % square);
        set(sums, at, sum);
    }
    return sums;
}

START_TEST(summed_gradients_are_the_sums_of_the_points)
{
    use_variant(_i, 1);
    for (const problem *size = problems; size < problems + LENGTH(problems); size++) {
        tn_tensor *x = random_tensor(SHAPE(size->batch, size->k, size->n));
        tn_tensor *cov = random_definite(size->batch, size->n, 4, 2);
        tn_tensor *cotangent = random_tensor(SHAPE(size->batch, size->k));
        if (size->k > 1) {
            set(x, size->n, NAN);
            set(cotangent, 1, 0);
        }
        tn_arg args[] = {TENSOR(x), TENSOR(random_like(x)), TENSOR(cov), TENSOR(cotangent)};
        tn_tensor *sums[3] = {NULL};
        assert_ok(call_op("la.mvn_logpdf_grad_summed", args, 4, sums, 3));
        args[2] = TENSOR(view_of(cov, 0, SHAPE(size->batch, 1, size->n, size->n), NULL));
        tn_tensor *each[3] = {NULL};
        assert_ok(call_op("la.mvn_logpdf_grad", args, 4, each, 3));
        each[2] = summed_over_points(each[2], *size);
        for (int index = 0; index < 3; index++)
            ck_assert_double_lt(relative_difference(sums[index], each[index]), 100 * epsilon());
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_item_whose_cotangent_is_zero_has_zero_gradients, 0,
                        REAL_VARIANTS);
    tcase_add_loop_test(tests, summed_gradients_are_the_sums_of_the_points, 0, REAL_VARIANTS);
    tcase_add_loop_test(tests, gradients_match_central_differences, 0, REAL_VARIANTS);
    tcase_add_loop_test(tests, large_gradients_match_central_differences, 0, SIMD_VARIANTS);
}
