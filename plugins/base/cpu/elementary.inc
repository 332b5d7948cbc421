/* The elementary functions of a real T, and of the Complex that has such parts. The includer
 * defines those, the kit's variant, and C_NAME(name), the C library's function for T. */

/* A short array is padded, so that an element has the same result wherever it lies. */
TN_INLINE tn_vector TYPED(padded)(const T *x, int64_t count)
{
    tn_vector lanes = tn_splat(x[0]);
    for (int64_t i = 1; i < count; i++)
        lanes = tn_select(tn_equal(tn_lane_numbers(), (tn_integer)i), tn_splat(x[i]), lanes);
    return lanes;
}

#define VECTOR_LOOP(name, arity, value)                                                            \
    TN_INLINE tn_vector TYPED(name##_of)(tn_vector x, __attribute__((unused)) tn_vector y)         \
    {                                                                                              \
        return (value);                                                                            \
    }                                                                                              \
    static void TYPED(name)(int64_t count, void *result, const base_operand *in)                   \
    {                                                                                              \
        const T *x = in[0].data;                                                                   \
        const T *y = in[(arity)-1].data;                                                           \
        const int64_t x_mask = in[0].mask;                                                         \
        const int64_t y_mask = in[(arity)-1].mask;                                                 \
        if (count < TN_LANES) {                                                                    \
            tn_vector values = TYPED(name##_of)(TYPED(padded)(x, count), TYPED(padded)(y, count)); \
            memcpy(result, &values, (size_t)count * sizeof(T));                                    \
            return;                                                                                \
        }                                                                                          \
        for (int64_t next = 0; next < count; next += TN_LANES) {                                   \
            int64_t start = base_min(next, count - TN_LANES);                                      \
            *(tn_loose_vector *)((T *)result + start) =                                            \
                TYPED(name##_of)(*(const tn_loose_vector *)(x + (start & x_mask)),                 \
                                 *(const tn_loose_vector *)(y + (start & y_mask)));                \
        }                                                                                          \
    }

#define FROM_LIBMVEC(name, operands, ...)                                                          \
    tn_vector TYPED(vector_##name)(__VA_ARGS__) __asm__(TN_JOIN(ENTRIES, TN_BITS) operands         \
                                                        "_" TN_QUOTE(C_NAME(name)))

/* libmvec takes the lanes of a vector one by one if any is NaN, so it is given a number instead. */
#define LIBMVEC_LOOP(name, ordinary)                                                               \
    FROM_LIBMVEC(name, "v", tn_vector);                                                            \
    TN_INLINE tn_vector TYPED(name##_or_nan)(tn_vector x)                                          \
    {                                                                                              \
        if (!tn_any(tn_is_nan(x)))                                                                 \
            return TYPED(vector_##name)(x);                                                        \
        tn_vector numbers = tn_select(tn_is_nan(x), tn_splat(ordinary), x);                        \
        return tn_select(tn_is_nan(x), x, TYPED(vector_##name)(numbers));                          \
    }                                                                                              \
    VECTOR_LOOP(name, 1, TYPED(name##_or_nan)(x))

LIBMVEC_LOOP(tan, 0.5)
LIBMVEC_LOOP(asin, 0.5)
LIBMVEC_LOOP(acos, 0.5)
LIBMVEC_LOOP(atan, 0.5)
LIBMVEC_LOOP(sinh, 0.5)
LIBMVEC_LOOP(cosh, 0.5)
LIBMVEC_LOOP(asinh, 0.5)
LIBMVEC_LOOP(acosh, 2)
LIBMVEC_LOOP(atanh, 0.5)
LIBMVEC_LOOP(log1p, 0.5)
LIBMVEC_LOOP(log2, 2)
LIBMVEC_LOOP(log10, 2)
LIBMVEC_LOOP(erf, 0.5)
LIBMVEC_LOOP(erfc, 0.5)
LIBMVEC_LOOP(cbrt, 0.5)

FROM_LIBMVEC(atan2, "vv", tn_vector, tn_vector);

FROM_LIBMVEC(pow, "vv", tn_vector, tn_vector);

FROM_LIBMVEC(exp2, "v", tn_vector);

#if TN_BITS == 64
TN_INLINE tn_vector vector_sin_f64(tn_vector x)
{
    return tn_sin(x);
}

TN_INLINE tn_vector vector_cos_f64(tn_vector x)
{
    return tn_cos(x);
}
#else
/* The lanes of a vector of floats, in two vectors of doubles. */
typedef f64 long_vector __attribute__((vector_size(2 * VECTOR_BYTES)));
typedef union doubles {
    long_vector all;
    TN_JOIN(tn_vector_64, VECTOR_BYTES) halves[2];
} doubles;

/* The kit takes large angles one by one, and doubles have room for far larger ones. */
#define OF_ANY_ANGLE(name)                                                                         \
    TN_INLINE tn_vector vector_##name##_f32(tn_vector x)                                           \
    {                                                                                              \
        tn_mask is_far = tn_greater(tn_abs(x), 512);                                               \
        if (!tn_any(is_far))                                                                       \
            return tn_##name(x);                                                                   \
        doubles wide = {__builtin_convertvector(x, long_vector)};                                  \
        wide.halves[0] = vector_##name##_f64(wide.halves[0]);                                      \
        wide.halves[1] = vector_##name##_f64(wide.halves[1]);                                      \
        tn_vector near = tn_##name(tn_select(is_far, tn_splat(0), x));                             \
        return tn_select(is_far, __builtin_convertvector(wide.all, tn_vector), near);              \
    }

OF_ANY_ANGLE(sin)
OF_ANY_ANGLE(cos)
#endif

/* C's power, unlike its root, is never negative or NaN for a zero or an infinity. */
TN_INLINE tn_vector TYPED(root)(tn_vector x)
{
    return tn_sqrt(tn_select(tn_equal(x, -TN_INFINITY), -x, x + 0));
}

/* Common powers that take at most three roundings, as X(name, exponent, value). */
#define EACH_SIMPLE_POWER(X)                                                                       \
    X(square, 2, (x * x))                                                                          \
    X(cube, 3, (x * x * x))                                                                        \
    X(fourth_power, 4, ((x * x) * (x * x)))                                                        \
    X(half_power, 0.5, TYPED(root)(x))                                                             \
    X(three_halves, 1.5, TYPED(root)(x) * tn_abs(x))                                               \
    X(reciprocal, -1, 1 / x)                                                                       \
    X(inverse_square, -2, 1 / x / x)                                                               \
    X(inverse_root, -0.5, 1 / TYPED(root)(x))                                                      \
    X(inverse_three_halves, -1.5, 1 / TYPED(root)(x) / tn_abs(x))

#define OR_IS_POWER(name, exponent, value) | tn_equal(y, (T)(exponent))
#define SELECT_POWER(name, exponent, value)                                                        \
    result = tn_select(tn_equal(y, (T)(exponent)), value, result);
#define POWER_LOOP(name, exponent, value) VECTOR_LOOP(name, 1, value)
#define CHOOSE_LOOP(name, exponent, value) loop = power == (T)(exponent) ? TYPED(name) : loop;

/* The powers that have loops of their own get the same results in any other loop. */
TN_INLINE tn_vector TYPED(or_simple_power)(tn_vector result, tn_vector x, tn_vector y)
{
    if (tn_any(tn_less(tn_abs(x), 0) EACH_SIMPLE_POWER(OR_IS_POWER))) {
        EACH_SIMPLE_POWER(SELECT_POWER)
    }
    return result;
}

/* libmvec is as slow for a base that is not positive, so the sign is dealt with here. */
TN_INLINE tn_vector TYPED(power)(tn_vector x, tn_vector y)
{
    tn_vector size = tn_abs(x);
    tn_mask is_ordinary = tn_greater(size, 0) & tn_less(size, TN_INFINITY);
    tn_vector base = tn_select(is_ordinary, size, tn_splat(1));
    tn_vector result = TYPED(vector_pow)(base, y);
    if (tn_any(tn_not_equal(base, x))) {
        tn_vector limit = tn_select(tn_greater(y, 0), size, 1 / size);
        limit = tn_select(tn_equal(y, 0), tn_splat(1), tn_select(tn_is_nan(y), y, limit));
        tn_mask is_imaginary = tn_less(x, 0) & tn_not_equal(tn_round(y), y);
        result = tn_select(is_ordinary, tn_select(is_imaginary, tn_splat(TN_NAN), result), limit);
        tn_mask is_odd = tn_equal(tn_abs(y - 2 * tn_round(y / 2)), 1);
        result = tn_select(is_odd, tn_copysign(result, x), result);
    }
    if (tn_any(tn_equal(x, 2)))
        result = tn_select(tn_equal(x, 2), TYPED(vector_exp2)(y), result);
    return TYPED(or_simple_power)(result, x, y);
}

/* Equal infinities have no difference. */
TN_INLINE tn_vector TYPED(add_exponentials)(tn_vector x, tn_vector y)
{
    tn_vector gap = tn_select(tn_equal(x, y), tn_splat(0), tn_abs(x - y));
    return tn_maximum(x, y) + tn_log1p(tn_exp(-gap));
}

VECTOR_LOOP(sin, 1, TYPED(vector_sin)(x))
VECTOR_LOOP(cos, 1, TYPED(vector_cos)(x))
VECTOR_LOOP(tanh, 1, tn_tanh(x))
VECTOR_LOOP(expm1, 1, tn_expm1(x))
VECTOR_LOOP(atan2, 2, TYPED(vector_atan2)(x, y))
VECTOR_LOOP(any_power, 2, TYPED(power)(x, y))
VECTOR_LOOP(power_of_two, 2, TYPED(or_simple_power)(TYPED(vector_exp2)(y), x, y))
EACH_SIMPLE_POWER(POWER_LOOP)
VECTOR_LOOP(logaddexp, 2, TYPED(add_exponentials)(x, y))
ONE_BY_ONE(TYPED(lgamma), 1, T, TN_JOIN(C_NAME(lgamma), r)(x, &(int){0}))

static void TYPED(pow)(int64_t count, void *out, const base_operand *in)
{
    T power = in[1].mask == REPEATED ? *(const T *)in[1].data : 0;
    bool is_of_two = in[0].mask == REPEATED && *(const T *)in[0].data == 2;
    base_map_fn loop = is_of_two ? TYPED(power_of_two) : TYPED(any_power);
    EACH_SIMPLE_POWER(CHOOSE_LOOP)
    loop(count, out, in);
}

typedef __typeof__(C_NAME(cexp)(0)) TYPED(native);

#define COMPLEX_LOOP(name, arity, value)                                                           \
    ONE_BY_ONE(TN_JOIN(name, Complex), arity, TYPED(native), value)

COMPLEX_LOOP(sin, 1, C_NAME(csin)(x))
COMPLEX_LOOP(cos, 1, C_NAME(ccos)(x))
COMPLEX_LOOP(tan, 1, C_NAME(ctan)(x))
COMPLEX_LOOP(asin, 1, C_NAME(casin)(x))
COMPLEX_LOOP(acos, 1, C_NAME(cacos)(x))
COMPLEX_LOOP(atan, 1, C_NAME(catan)(x))
COMPLEX_LOOP(sinh, 1, C_NAME(csinh)(x))
COMPLEX_LOOP(cosh, 1, C_NAME(ccosh)(x))
COMPLEX_LOOP(tanh, 1, C_NAME(ctanh)(x))
COMPLEX_LOOP(asinh, 1, C_NAME(casinh)(x))
COMPLEX_LOOP(acosh, 1, C_NAME(cacosh)(x))
COMPLEX_LOOP(atanh, 1, C_NAME(catanh)(x))
COMPLEX_LOOP(log2, 1, C_NAME(clog)(x) * (T)M_LOG2E)
COMPLEX_LOOP(log10, 1, C_NAME(clog)(x) * (T)M_LOG10E)
COMPLEX_LOOP(expm1, 1, complex_expm1(x))
COMPLEX_LOOP(log1p, 1, complex_log1p(x))
COMPLEX_LOOP(pow, 2, complex_power(x, y))

#undef T
#undef Complex
#undef C_NAME
