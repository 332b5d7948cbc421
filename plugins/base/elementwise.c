/* The elementwise ops. */
#include "base.h"
#include "map.h"

/* Halves compute in f32, and integers in the float that the result has. */
__attribute__((noinline)) static tn_status run_converted(tn_call *call, const base_map_fn *by_dtype)
{
    const base_loops *loops = call->data;
    tn_dtype from = call->inputs[0].dtype;
    tn_dtype to = call->outputs[0].dtype;
    tn_dtype computed = to == TN_F64 ? TN_F64 : TN_F32;
    base_map map = {.loop = by_dtype[base_slot(computed)],
                    .convert_operand = base_cast_loop(loops, from, computed),
                    .convert_result = base_is_half(to) ? base_cast_loop(loops, TN_F32, to) : NULL};
    return base_map_run(call, &map, call->outputs, call->inputs, call->input_count);
}

static inline tn_status run(tn_call *call, const base_map_fn *by_dtype)
{
    base_map map = {.loop = by_dtype[base_slot(call->inputs[call->input_count - 1].dtype)]};
    if (!map.loop)
        return run_converted(call, by_dtype);
    return base_map_run(call, &map, call->outputs, call->inputs, call->input_count);
}

#define KERNEL(table, op)                                                                          \
    static tn_status run_##op(tn_call *call)                                                       \
    {                                                                                              \
        return run(call, ((const base_loops *)call->data)->table->op);                             \
    }

KERNEL(arithmetic, add)
KERNEL(arithmetic, sub)
KERNEL(arithmetic, mul)
KERNEL(arithmetic, div)
KERNEL(arithmetic, neg)
KERNEL(arithmetic, less)
KERNEL(arithmetic, less_equal)
KERNEL(arithmetic, equal)
KERNEL(arithmetic, not_equal)
KERNEL(arithmetic, where)
KERNEL(functions, exp)
KERNEL(functions, log)
KERNEL(functions, sqrt)
KERNEL(elementary, sin)
KERNEL(elementary, cos)
KERNEL(elementary, tan)
KERNEL(elementary, asin)
KERNEL(elementary, acos)
KERNEL(elementary, atan)
KERNEL(elementary, sinh)
KERNEL(elementary, cosh)
KERNEL(elementary, tanh)
KERNEL(elementary, asinh)
KERNEL(elementary, acosh)
KERNEL(elementary, atanh)
KERNEL(elementary, expm1)
KERNEL(elementary, log1p)
KERNEL(elementary, log2)
KERNEL(elementary, log10)
KERNEL(elementary, erf)
KERNEL(elementary, erfc)
KERNEL(elementary, lgamma)
KERNEL(elementary, cbrt)
KERNEL(elementary, atan2)
KERNEL(elementary, logaddexp)
KERNEL(elementary, pow)
KERNEL(exact, floor)
KERNEL(exact, ceil)
KERNEL(exact, trunc)
KERNEL(exact, round)
KERNEL(exact, signbit)
KERNEL(exact, isnan)
KERNEL(exact, isinf)
KERNEL(exact, isfinite)
KERNEL(exact, real)
KERNEL(exact, imag)
KERNEL(exact, conj)
KERNEL(exact, from_parts)
KERNEL(exact, maximum)
KERNEL(exact, minimum)
KERNEL(exact, copysign)
KERNEL(exact, nextafter)
KERNEL(exact, bitwise_not)
KERNEL(exact, bitwise_and)
KERNEL(exact, bitwise_or)
KERNEL(exact, bitwise_xor)
KERNEL(exact, left_shift)
KERNEL(exact, right_shift)
KERNEL(division, floor_divide)
KERNEL(division, remainder)
KERNEL(division, fmod)
KERNEL(lengths, hypot)

#define REAL_OR_COMPLEX_KERNEL(op)                                                                 \
    static tn_status run_##op(tn_call *call)                                                       \
    {                                                                                              \
        const base_loops *loops = call->data;                                                      \
        bool is_complex = tn_dtype_is_complex(call->inputs[0].dtype);                              \
        return run(call, is_complex ? loops->lengths->op : loops->exact->op);                      \
    }

REAL_OR_COMPLEX_KERNEL(abs)
REAL_OR_COMPLEX_KERNEL(sign)

static tn_status run_cast(tn_call *call)
{
    return base_cast(call, call->outputs, call->inputs);
}

static tn_status set_dtype(tn_call *call, tn_dtype dtype)
{
    return tn_set_result(call, 0, dtype, call->outputs[0].rank, call->outputs[0].shape);
}

static tn_status infer_div(tn_call *call)
{
    tn_dtype dtype = call->inputs[0].dtype;
    return set_dtype(call, dtype == TN_BOOL || tn_dtype_is_integer(dtype) ? TN_F64 : dtype);
}

/* As in NumPy, an integer gives the narrowest float that is wider than it, or else f64. */
static tn_status infer_function(tn_call *call)
{
    tn_dtype dtype = call->inputs[0].dtype;
    if (dtype != TN_BOOL && !tn_dtype_is_integer(dtype))
        return set_dtype(call, dtype);
    if (tn_dtype_size(dtype) == 1)
        return set_dtype(call, TN_F16);
    return set_dtype(call, tn_dtype_size(dtype) == 2 ? TN_F32 : TN_F64);
}

static tn_status infer_complex(tn_call *call)
{
    return set_dtype(call, call->inputs[0].dtype == TN_F32 ? TN_C64 : TN_C128);
}

static tn_status infer_cast(tn_call *call)
{
    return set_dtype(call, call->attrs[0].dtype);
}

static tn_status sample_cast(tn_sample *sample)
{
    static const tn_dtype targets[] = {TN_BOOL, TN_I32, TN_U8, TN_F16, TN_F32, TN_F64, TN_C128};
    int64_t choice = base_sample_size(sample, 0, sizeof targets / sizeof targets[0]) - 1;
    return sample->set_attr(sample, 1, tn_arg_dtype(targets[choice]));
}

#define STRIDED(kernel) .run = (kernel), .kernel_flags = TN_KERNEL_STRIDED
#define INTEGERS_GIVE_FLOATS " Integers of 8 bits give f16, of 16 bits f32, and wider ones f64."
#define AMONG(dtypes) " where T in (" dtypes ")"
#define COMPLEXES "c64, c128"

/* The fields of an op of each common form. */
#define OP(op, rest, text) SCHEMA(#op, rest), STRIDED(run_##op), .doc = text
#define FUNCTION(op, where, text)                                                                  \
    OP(op, "(T[...] x) -> Tensor[...]" where, text INTEGERS_GIVE_FLOATS), .infer = infer_function
#define UNARY(op, where, text) OP(op, "(T[...] x) -> T[...]" where, text)
#define TEST(op, where, text) OP(op, "(T[...] x) -> bool[...]" where, text)
#define PART(op, where, text) OP(op, "(T[...] x) -> real(T)[...]" where, text)
#define BINARY(op, dtypes, text) OP(op, "(T[...] x, T[...] y) -> T[...]" AMONG(dtypes), text)
#define RELATION(op, where, text) OP(op, "(T[...] x, T[...] y) -> bool[...]" where, text)

const base_op base_elementwise_ops[] = {
    {OP(add, "(T[...] x, T[...] y) -> T[...]",
        "x + y. Integers wrap around; for bool it is `or`.")},
    {BINARY(sub, NUMBERS, "x - y. Integers wrap around.")},
    {OP(mul, "(T[...] x, T[...] y) -> T[...]",
        "x * y. Integers wrap around; for bool it is `and`.")},
    {OP(div, "(T[...] x, T[...] y) -> Tensor[...]", "x / y. Integers and bool give f64."),
     .infer = infer_div},
    {UNARY(neg, AMONG(NUMBERS), "-x. Integers wrap around.")},
    {BINARY(floor_divide, REALS, "x / y, rounded down. An integer over 0 gives 0.")},
    {BINARY(remainder, REALS, "What floor_divide leaves of x, which has the sign of y.")},
    {BINARY(fmod, REALS, "What x / y, rounded towards 0, leaves of x, which has the sign of x.")},
    {BINARY(pow, NUMBERS,
            "x to the power y. Integers wrap around, and a negative power of one is rounded "
            "towards 0.")},
    {BINARY(hypot, FLOATS, "sqrt(x * x + y * y), without overflow.")},
    {BINARY(atan2, FLOATS,
            "The angle, from -pi to pi, of the point with ordinate x and abscissa y.")},
    {BINARY(logaddexp, FLOATS, "log(exp(x) + exp(y)), without overflow.")},

    {FUNCTION(exp, "", "The exponential of x.")},
    {FUNCTION(expm1, "", "exp(x) - 1, which is accurate near 0.")},
    {FUNCTION(log, "", "The natural logarithm of x.")},
    {FUNCTION(log1p, "", "log(1 + x), which is accurate near 0.")},
    {FUNCTION(log2, "", "The logarithm of x to base 2.")},
    {FUNCTION(log10, "", "The logarithm of x to base 10.")},
    {FUNCTION(sqrt, "", "The square root of x.")},
    {FUNCTION(cbrt, AMONG(ORDERED), "The cube root of x.")},
    {FUNCTION(sin, "", "The sine of x.")},
    {FUNCTION(asin, "", "The inverse sine of x.")},
    {FUNCTION(sinh, "", "The hyperbolic sine of x.")},
    {FUNCTION(asinh, "", "The inverse hyperbolic sine of x.")},
    {FUNCTION(cos, "", "The cosine of x.")},
    {FUNCTION(acos, "", "The inverse cosine of x.")},
    {FUNCTION(cosh, "", "The hyperbolic cosine of x.")},
    {FUNCTION(acosh, "", "The inverse hyperbolic cosine of x.")},
    {FUNCTION(tan, "", "The tangent of x.")},
    {FUNCTION(atan, "", "The inverse tangent of x.")},
    {FUNCTION(tanh, "", "The hyperbolic tangent of x.")},
    {FUNCTION(atanh, "", "The inverse hyperbolic tangent of x.")},
    {FUNCTION(erf, AMONG(ORDERED), "The error function of x.")},
    {FUNCTION(erfc, AMONG(ORDERED), "1 - erf(x), which is accurate for large x.")},
    {FUNCTION(lgamma, AMONG(ORDERED), "The logarithm of the size of the gamma function of x.")},

    {PART(abs, "", "The size of x. The least signed integer is its own.")},
    {UNARY(sign, AMONG(NUMBERS), "x / abs(x), or 0 if x is.")},
    {BINARY(copysign, FLOATS, "The size of x with the sign of y.")},
    {BINARY(nextafter, FLOATS, "The next number after x in the direction of y.")},
    {UNARY(floor, AMONG(ORDERED), "x, rounded down to a whole number.")},
    {UNARY(ceil, AMONG(ORDERED), "x, rounded up to a whole number.")},
    {UNARY(trunc, AMONG(ORDERED), "x, rounded towards 0 to a whole number.")},
    {UNARY(round, "", "The whole number nearest to x. A tie goes to the even one.")},
    {BINARY(maximum, ORDERED, "The greater of x and y, or NaN if either is.")},
    {BINARY(minimum, ORDERED, "The lesser of x and y, or NaN if either is.")},

    {PART(real, AMONG(COMPLEXES), "The real part of x.")},
    {PART(imag, AMONG(COMPLEXES), "The imaginary part of x.")},
    {UNARY(conj, AMONG(COMPLEXES), "The complex conjugate of x.")},
    {SCHEMA("complex", "(T[...] x, T[...] y) -> Tensor[...]" AMONG("f32, f64")),
     STRIDED(run_from_parts), .infer = infer_complex,
     .doc = "The number with real part x and imaginary part y."},

    {UNARY(bitwise_not, AMONG("bool, " INTEGERS),
           "x with each bit flipped; for bool it is `not`.")},
    {BINARY(bitwise_and, "bool, " INTEGERS, "The bits that are in both x and y.")},
    {BINARY(bitwise_or, "bool, " INTEGERS, "The bits that are in x or y.")},
    {BINARY(bitwise_xor, "bool, " INTEGERS, "The bits that are in just one of x and y.")},
    {BINARY(left_shift, INTEGERS, "x << y. A count that is negative or too large shifts all out.")},
    {BINARY(right_shift, INTEGERS,
            "x >> y. A count that is negative or too large shifts all out.")},

    {TEST(isnan, "", "Whether x, or a part of it, is NaN.")},
    {TEST(isinf, "", "Whether x, or a part of it, is infinite.")},
    {TEST(isfinite, "", "Whether x is neither infinite nor NaN.")},
    {TEST(signbit, AMONG(FLOATS), "Whether x has a negative sign, as -0 does.")},
    {RELATION(less, AMONG(ORDERED), "x < y, which is false if either is NaN.")},
    {RELATION(less_equal, AMONG(ORDERED), "x <= y, which is false if either is NaN.")},
    {RELATION(equal, "", "x == y, which is false if either is NaN.")},
    {RELATION(not_equal, "", "x != y, which is true if either is NaN.")},
    {SCHEMA("where", "(bool[...] condition, T[...] x, T[...] y) -> T[...]"), STRIDED(run_where),
     .doc = "x where the condition is true, and y elsewhere."},
    {SCHEMA("cast", "(T[...] x, dtype dtype) -> Tensor[...]"), STRIDED(run_cast),
     .infer = infer_cast, .sample = sample_cast,
     .doc = "x in another dtype. An integer wraps around; a float becomes an integer by "
            "truncation, and saturates; a complex number becomes a real one by losing its "
            "imaginary part."},
    {0},
};
