/* Random numbers of type T from random words of type Bits. The includer defines those, and TN_BITS,
 * SINE_TERMS, SQRT and NEXT_AFTER for T. */
#include <tenon/kit.inc>

/* sin(x pi / 2), for |x| <= 1/2. The polynomial interpolates at Chebyshev nodes. */
TN_INLINE T TYPED(quarter_turn_sine)(T x)
{
    static const T terms[] = {SINE_TERMS};
    return x * TN_POLYNOMIAL(x * x, terms);
}

/* The number in [0, 1) whose digits are the high bits of `word`. */
TN_INLINE T TYPED(fraction)(tn_bits word)
{
    return tn_from_bits(word >> (TN_BITS - TN_FRACTION_BITS) | tn_to_bits(1)) - 1;
}

static void TYPED(uniform)(int64_t count, void *result, const void *random, double low, double high)
{
    T *out = result;
    const Bits *words = random;
    T start = (T)low;
    T width = (T)high - start;
    T last = NEXT_AFTER((T)high, start); /* Rounding could otherwise reach `high`. */
    for (int64_t block = 0; block < count; block += BLOCK) {
        VECTORISED
        for (int64_t i = 0; i < BLOCK; i++) {
            T value = start + width * TYPED(fraction)(words[block + i]);
            out[block + i] = value > last ? last : value;
        }
    }
}

/* Box and Muller's method: a radius and an angle give two numbers. The angle lies within an eighth
 * of a turn of an axis, where a short polynomial gives its sine, and two spare bits pick the axis.
 */
static void TYPED(gaussian)(int64_t count, void *result, const void *random, double mean,
                            double deviation)
{
    for (int64_t block = 0; block < count; block += 2 * BLOCK) {
        T *out = (T *)result + block;
        const Bits *words = (const Bits *)random + block;
        VECTORISED
        for (int64_t i = 0; i < BLOCK; i++) {
            T logarithm = tn_log_normal(1 - TYPED(fraction)(words[i]), 0);
            T radius = SQRT(-2 * logarithm) * (T)deviation;
            Bits angle = words[BLOCK + i];
            T sine = TYPED(quarter_turn_sine)(TYPED(fraction)(angle) - (T)0.5);
            T cosine = SQRT(1 - sine * sine);
            radius = angle & 1U ? -radius : radius;
            out[i] = (T)mean + radius * (angle & 2U ? sine : cosine);
            out[BLOCK + i] = (T)mean + radius * (angle & 2U ? cosine : sine);
        }
    }
}

#undef T
#undef TN_BITS
#undef SINE_TERMS
#undef Bits
#undef SQRT
#undef NEXT_AFTER
