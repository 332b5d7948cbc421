/* The bodies for elementary.h, which defines the type T, its format and the polynomials. */

typedef union {
    T value;
    Bits bits;
} TYPED(number);

ALWAYS_INLINE Bits TYPED(to_bits)(T value)
{
    return (TYPED(number)){.value = value}.bits;
}

ALWAYS_INLINE T TYPED(from_bits)(Bits bits)
{
    return (TYPED(number)){.bits = bits}.value;
}

/* Fusing by hand, and nowhere else, gives an element the same result in a vector as alone. */
ALWAYS_INLINE T TYPED(multiply_add)(T a, T b, T c)
{
#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
    return FUSED(a, b, c);
#else
    return a * b + c;
#endif
}

/* The even and odd terms make two chains, each half as long as Horner's one. */
ALWAYS_INLINE T TYPED(polynomial)(T x, const T *terms, int count)
{
    T square = x * x;
    T last = terms[count - 1];
    T other = terms[count - 2];
    UNROLLED
    for (int i = count - 3; i >= 0; i--) {
        T next = TYPED(multiply_add)(last, square, terms[i]);
        last = other;
        other = next;
    }
    return TYPED(multiply_add)(last, x, other);
}

#define POLYNOMIAL(x, terms) TYPED(polynomial)(x, terms, sizeof(terms) / sizeof(T))

/* In [2^FRACTION_BITS, 2^(FRACTION_BITS + 1)), a float's low bits are its integer part. */
#define WHOLE ((T)((Bits)1 << FRACTION_BITS))

/* exp(x) = 2^k exp(r), with |r| <= ln(2) / 2. Returns r, and leaves k plus twice the exponent's
 * bias in the low bits of `*out_bits`. */
ALWAYS_INLINE T TYPED(reduce_exponent)(T x, Bits *out_bits)
{
    const T shift = WHOLE + 2 * EXPONENT_BIAS;
    T shifted = TYPED(multiply_add)(x, (T)M_LOG2E, shift);
    T k = shifted - shift;
    *out_bits = TYPED(to_bits)(shifted);
    return TYPED(multiply_add)(k, -LN2_LOW, TYPED(multiply_add)(k, -LN2_HIGH, x));
}

/* exp(r) = 1 + r + r^2 P(r) */
ALWAYS_INLINE T TYPED(reduced_exponential)(T r)
{
    static const T terms[] = {EXP_TERMS};
    return 1 + TYPED(multiply_add)(r * r, POLYNOMIAL(r, terms), r);
}

/* exp(x) from its reduction, for any x. A subnormal result is SMALLEST_NORMAL times a fraction, and
 * adding 1 to that fraction rounds it, and leaves the result's bits in those of the sum. */
ALWAYS_INLINE T TYPED(any_exponential)(T x, T r, Bits exponent)
{
    Bits normal = TYPED(to_bits)(TYPED(reduced_exponential)(r)) +
                  ((exponent - 2 * EXPONENT_BIAS) << FRACTION_BITS);
    T fraction = TYPED(from_bits)(normal + ((Bits)(EXPONENT_BIAS - 1) << FRACTION_BITS));
    T subnormal = TYPED(from_bits)(TYPED(to_bits)(fraction + 1) - TYPED(to_bits)(1));
    T result = x < EXP_LOWEST ? subnormal : TYPED(from_bits)(normal);
    result = x < EXP_ZERO ? 0 : result;
    return x <= EXP_HIGHEST ? result : x + (T)INFINITY;
}

ALWAYS_INLINE T TYPED(exponential)(T x)
{
    Bits exponent;
    T r = TYPED(reduce_exponent)(x, &exponent);
    return TYPED(any_exponential)(x, r, exponent);
}

/* The same results for a BLOCK, sooner if every 2^k is a normal number. Two loops have shorter
 * chains of dependence than one would, so more vectors are in flight. */
ALWAYS_INLINE void TYPED(exponentials)(T *out, const T *x)
{
    T reduced[BLOCK];
    Bits exponents[BLOCK];
    Bits signs = 0;
#pragma omp simd reduction(| : signs)
    for (int i = 0; i < BLOCK; i++) {
        T magnitude = TYPED(from_bits)(TYPED(to_bits)(x[i]) & (Bits)-1 >> 1U);
        signs |= TYPED(to_bits)(-EXP_LOWEST - magnitude);
        reduced[i] = TYPED(reduce_exponent)(x[i], &exponents[i]);
    }
    if (signs >> (8 * sizeof signs - 1)) {
        VECTORISED
        for (int i = 0; i < BLOCK; i++)
            out[i] = TYPED(any_exponential)(x[i], reduced[i], exponents[i]);
        return;
    }
    VECTORISED
    for (int i = 0; i < BLOCK; i++)
        out[i] = TYPED(reduced_exponential)(reduced[i]) *
                 TYPED(from_bits)((exponents[i] - EXPONENT_BIAS) << FRACTION_BITS);
}

/* For a normal x > 0, log(x 2^-scale). With x = 2^k (1 + f) and 1 + f within a factor sqrt(2) of 1,
 * log(1 + f) = 2 atanh(s) = 2s + s^3 P(s^2), where s = f / (2 + f). Writing 2s as
 * f - (1 - s) f^2 / 2 leaves the exact f as the leading term. */
ALWAYS_INLINE T TYPED(normal_logarithm)(T x, T scale)
{
    static const T terms[] = {LOG_TERMS};
    const Bits lowest = TYPED(to_bits)((T)M_SQRT1_2);
    Bits bits = TYPED(to_bits)(x) + (TYPED(to_bits)(1) - lowest);
    T f = TYPED(from_bits)((bits & (((Bits)1 << FRACTION_BITS) - 1)) + lowest) - 1;
    T k = TYPED(from_bits)(bits >> FRACTION_BITS | TYPED(to_bits)(WHOLE)) -
          (WHOLE + EXPONENT_BIAS + scale);
    T s = f / (2 + f);
    T half_square = (T)0.5 * f * f;
    T rest = TYPED(multiply_add)(s * s, POLYNOMIAL(s * s, terms), half_square);
    T small = TYPED(multiply_add)(s, rest, k * LN2_LOW) - half_square;
    return TYPED(multiply_add)(k, LN2_HIGH, f + small);
}

ALWAYS_INLINE T TYPED(logarithm)(T x)
{
    bool subnormal = x < SMALLEST_NORMAL;
    T fraction =
        TYPED(from_bits)(TYPED(to_bits)(x) | TYPED(to_bits)(1)) - 1; /* x / SMALLEST_NORMAL */
    T finite = TYPED(normal_logarithm)(subnormal ? fraction : x, subnormal ? EXPONENT_BIAS - 1 : 0);
    T not_positive = x == 0 ? -(T)INFINITY : (T)NAN;
    T not_negative = x < (T)INFINITY ? finite : x;
    return x > 0 ? not_negative : not_positive;
}

/** sin(x pi / 2), for |x| <= 1/2. */
ALWAYS_INLINE T TYPED(quarter_turn_sine)(T x)
{
    static const T terms[] = {SINE_TERMS};
    return x * POLYNOMIAL(x * x, terms);
}

/** The number in [0, 1) whose digits are the high bits of `word`. */
ALWAYS_INLINE T TYPED(fraction)(Bits word)
{
    return TYPED(from_bits)(word >> (8 * sizeof word - FRACTION_BITS) | TYPED(to_bits)(1)) - 1;
}

#undef POLYNOMIAL
#undef WHOLE
#undef T
#undef Bits
#undef FRACTION_BITS
#undef EXPONENT_BIAS
#undef SMALLEST_NORMAL
#undef EXP_ZERO
#undef EXP_LOWEST
#undef EXP_HIGHEST
#undef LN2_HIGH
#undef LN2_LOW
#undef EXP_TERMS
#undef LOG_TERMS
#undef SINE_TERMS
#undef FUSED
