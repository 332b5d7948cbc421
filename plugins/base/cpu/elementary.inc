/* The elementary functions of a real T, and of the Complex that has such parts. The includer
 * defines those, the kit's variant, and C_NAME(name), the C library's function for T. */

/* A short array is padded, so that an element has the same result wherever it lies. */
#define VECTOR_LOOP(name, arity, value)                                                            \
    static void TYPED(name)(int64_t count, void *result, const base_operand *in)                   \
    {                                                                                              \
        const base_operand first = in[0];                                                          \
        const base_operand second = in[(arity)-1];                                                 \
        for (int64_t start = 0; start < count; start = tn_next_piece(start, TN_LANES, count)) {    \
            tn_vector x = TYPED(load)(first, start, count);                                        \
            tn_vector y __attribute__((unused)) = TYPED(load)(second, start, count);               \
            tn_vector values = (value);                                                            \
            if (count < TN_LANES) {                                                                \
                memcpy(result, &(tn_vector[]){values}, (size_t)count * sizeof(T));                 \
                return;                                                                            \
            }                                                                                      \
            *(tn_loose_vector *)((T *)result + start) = values;                                    \
        }                                                                                          \
    }

TN_INLINE tn_vector TYPED(load)(base_operand operand, int64_t start, int64_t count)
{
    const T *x = (const T *)operand.data + (start & operand.mask);
    if (count >= TN_LANES)
        return *(const tn_loose_vector *)x;
    tn_vector padded = tn_splat(x[0]);
    for (int64_t i = 1; i < count; i++)
        padded[i] = x[i];
    return padded;
}

#define FROM_LIBMVEC(name, operands, ...)                                                          \
    tn_vector TYPED(vector_##name)(__VA_ARGS__) __asm__(TN_JOIN(ENTRIES, TN_BITS) operands         \
                                                        "_" TN_QUOTE(C_NAME(name)))

/* libmvec takes the lanes of a vector one by one if any is NaN, so it is given a number instead. */
#define LIBMVEC_LOOP(name, ordinary)                                                               \
    FROM_LIBMVEC(name, "v", tn_vector);                                                            \
    VECTOR_LOOP(name, 1,                                                                           \
                tn_select(tn_is_nan(x), x,                                                         \
                          TYPED(vector_##name)(tn_select(tn_is_nan(x), tn_splat(ordinary), x))))

LIBMVEC_LOOP(tan, 0.5)
LIBMVEC_LOOP(asin, 0.5)
LIBMVEC_LOOP(acos, 0.5)
LIBMVEC_LOOP(atan, 0.5)
LIBMVEC_LOOP(sinh, 0.5)
LIBMVEC_LOOP(cosh, 0.5)
LIBMVEC_LOOP(asinh, 0.5)
LIBMVEC_LOOP(acosh, 2)
LIBMVEC_LOOP(atanh, 0.5)
LIBMVEC_LOOP(log2, 2)
LIBMVEC_LOOP(log10, 2)
LIBMVEC_LOOP(erf, 0.5)
LIBMVEC_LOOP(erfc, 0.5)
LIBMVEC_LOOP(cbrt, 0.5)

FROM_LIBMVEC(atan2, "vv", tn_vector, tn_vector);
FROM_LIBMVEC(pow, "vv", tn_vector, tn_vector);

/* libmvec is as slow for a base that is not positive, so the sign is dealt with here. */
TN_INLINE tn_vector TYPED(power)(tn_vector x, tn_vector y)
{
    if (!tn_any(tn_not_equal(y, 2)))
        return x * x;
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
    return tn_select(tn_equal(y, 2), x * x, result);
}

/* Equal infinities have no difference. */
TN_INLINE tn_vector TYPED(add_exponentials)(tn_vector x, tn_vector y)
{
    tn_vector gap = tn_select(tn_equal(x, y), tn_splat(0), tn_abs(x - y));
    return tn_maximum(x, y) + tn_log1p(tn_exp(-gap));
}

VECTOR_LOOP(sin, 1, tn_sin(x))
VECTOR_LOOP(cos, 1, tn_cos(x))
VECTOR_LOOP(tanh, 1, tn_tanh(x))
VECTOR_LOOP(expm1, 1, tn_expm1(x))
VECTOR_LOOP(log1p, 1, tn_log1p(x))
VECTOR_LOOP(atan2, 2, TYPED(vector_atan2)(x, y))
VECTOR_LOOP(pow, 2, TYPED(power)(x, y))
VECTOR_LOOP(logaddexp, 2, TYPED(add_exponentials)(x, y))
ONE_BY_ONE(TYPED(lgamma), 1, T, TN_JOIN(C_NAME(lgamma), r)(x, &(int){0}))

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
