/* Elementary functions for one variant of the kit, without tables, so that all lanes take one path.
 * Each is within 3 units in the last place, and treats zeros, infinities and NaN as C's does.
 *
 * The polynomials of exp and log interpolate at Chebyshev nodes; those of sin and cos are Taylor's.
 * No subnormal number goes into or comes out of a multiplication in exp or log, since that takes
 * many times as long. */

/* exp is a normal number from TN_EXP_LOWEST to TN_EXP_HIGHEST, and 0 below TN_EXP_ZERO. */
#define TN_EXP_ZERO TN_BY_BITS(-105, -746)
#define TN_EXP_LOWEST TN_BY_BITS(-87.33654F, -708.3964185322641)
#define TN_EXP_HIGHEST TN_BY_BITS(88.72283F, 709.782712893384)
#define TN_LN2_HIGH TN_BY_BITS(0x1.62ep-1, 0x1.62e42feep-1)
#define TN_LN2_LOW TN_BY_BITS(0x1.0bfbe8p-15, 0x1.a39ef35793c76p-33)

/** Of at least two terms, lowest power first. The even and odd terms make two chains, each half as
 * long as Horner's one. */
#define tn_polynomial TN_VARIANT(tn_polynomial)
TN_INLINE tn_vector tn_polynomial(tn_vector x, const tn_real *terms, int count)
{
    tn_vector square = x * x;
    tn_vector last = tn_splat(terms[count - 1]);
    tn_vector other = tn_splat(terms[count - 2]);
    TN_UNROLLED
    for (int i = count - 3; i >= 0; i--) {
        tn_vector next = tn_multiply_add(last, square, tn_splat(terms[i]));
        last = other;
        other = next;
    }
    return tn_multiply_add(last, x, other);
}

/** The same, of an array. */
#define TN_POLYNOMIAL(x, terms) tn_polynomial(x, terms, sizeof(terms) / sizeof(tn_real))

/* exp(x) = 2^k exp(r), with |r| <= ln(2) / 2. Returns r, and leaves k plus twice the exponent's
 * bias in the low bits of `*out_exponent`. */
#define tn_exp_reduce TN_VARIANT(tn_exp_reduce)
TN_INLINE tn_vector tn_exp_reduce(tn_vector x, tn_bits *out_exponent)
{
    const tn_vector shift = tn_splat(TN_WHOLE + 2 * TN_EXPONENT_BIAS);
    tn_vector shifted = tn_multiply_add(x, tn_splat(1.4426950408889634), shift);
    tn_vector k = shifted - shift;
    *out_exponent = tn_to_bits(shifted);
    return tn_multiply_add(k, tn_splat(-TN_LN2_LOW), tn_multiply_add(k, tn_splat(-TN_LN2_HIGH), x));
}

/* exp(r) - 1 = r + r^2 P(r) */
#define tn_expm1_reduced TN_VARIANT(tn_expm1_reduced)
TN_INLINE tn_vector tn_expm1_reduced(tn_vector r)
{
#if TN_BITS == 32
    const tn_real terms[] = {0.5F,           0.166666672F,   0.041666463F,
                             0.00833331048F, 0.00139337312F, 0.000198910799F};
#else
    const tn_real terms[] = {0.5000000000000001,     0.16666666666666669,    0.041666666666623824,
                             0.008333333333330039,   0.0013888888917367081,  0.00019841269863171557,
                             2.4801521057868204e-05, 2.7557268276905696e-06, 2.7620201591031547e-07,
                             2.5100472505694996e-08};
#endif
    return tn_multiply_add(r * r, TN_POLYNOMIAL(r, terms), r);
}

/* 2^k, where that is a normal number. */
#define tn_exp_scale TN_VARIANT(tn_exp_scale)
TN_INLINE tn_vector tn_exp_scale(tn_bits exponent)
{
    return tn_from_bits((exponent - TN_EXPONENT_BIAS) << TN_FRACTION_BITS);
}

/* exp(x) from its reduction, for any x. A subnormal result is TN_SMALLEST_NORMAL times a fraction,
 * and adding 1 to that fraction rounds it, and leaves the result's bits in those of the sum. */
#define tn_exp_finish TN_VARIANT(tn_exp_finish)
TN_INLINE tn_vector tn_exp_finish(tn_vector x, tn_vector r, tn_bits exponent)
{
    tn_bits normal = tn_to_bits(1 + tn_expm1_reduced(r)) +
                     ((exponent - 2 * TN_EXPONENT_BIAS) << TN_FRACTION_BITS);
    tn_vector fraction =
        tn_from_bits(normal + ((tn_unsigned)(TN_EXPONENT_BIAS - 1) << TN_FRACTION_BITS));
    tn_vector subnormal = tn_from_bits(tn_to_bits(fraction + 1) - tn_to_bits(tn_splat(1)));
    tn_vector result = tn_select(tn_less(x, TN_EXP_LOWEST), subnormal, tn_from_bits(normal));
    result = tn_select(tn_less(x, TN_EXP_ZERO), tn_splat(0), result);
    return tn_select(tn_less_equal(x, TN_EXP_HIGHEST), result, x + TN_INFINITY);
}

#define tn_exp TN_VARIANT(tn_exp)
TN_INLINE tn_vector tn_exp(tn_vector x)
{
    tn_bits exponent;
    tn_vector r = tn_exp_reduce(x, &exponent);
    return tn_exp_finish(x, r, exponent);
}

/* exp(x) - 1 from its reduction, where exp(x) is a normal number. */
#define tn_expm1_finish TN_VARIANT(tn_expm1_finish)
TN_INLINE tn_vector tn_expm1_finish(tn_vector r, tn_bits exponent)
{
    tn_vector scale = tn_exp_scale(exponent);
    return tn_multiply_add(scale, tn_expm1_reduced(r), scale - 1);
}

/** exp(x) - 1, without the cancellation. */
#define tn_expm1 TN_VARIANT(tn_expm1)
TN_INLINE tn_vector tn_expm1(tn_vector x)
{
    tn_bits exponent;
    tn_vector r = tn_exp_reduce(x, &exponent);
    tn_vector near = tn_copysign(tn_expm1_finish(r, exponent), x);
    return tn_select(tn_less(tn_abs(x), 8), near, tn_exp_finish(x, r, exponent) - 1);
}

/* From 20 on, it rounds to 1. */
#define tn_tanh TN_VARIANT(tn_tanh)
TN_INLINE tn_vector tn_tanh(tn_vector x)
{
    tn_bits exponent;
    tn_vector size = tn_select(tn_greater(tn_abs(x), 20), tn_splat(20), tn_abs(x));
    tn_vector r = tn_exp_reduce(-2 * size, &exponent);
    tn_vector less_one = tn_expm1_finish(r, exponent);
    return tn_copysign(less_one / (less_one + 2), x);
}

/* For a normal x > 0, log(x 2^-scale). With x = 2^k (1 + f) and 1 + f within a factor sqrt(2) of 1,
 * log(1 + f) = 2 atanh(s) = 2s + s^3 P(s^2), where s = f / (2 + f). Writing 2s as
 * f - (1 - s) f^2 / 2 leaves the exact f as the leading term. */
#define tn_log_normal TN_VARIANT(tn_log_normal)
TN_INLINE tn_vector tn_log_normal(tn_vector x, tn_vector scale)
{
#if TN_BITS == 32
    const tn_real terms[] = {0.666666865F, 0.3998878F, 0.295799494F};
#else
    const tn_real terms[] = {0.666666666666667,  0.39999999999899505, 0.28571428625975487,
                             0.2222221113479508, 0.18182889125261723, 0.15331721600556042,
                             0.14616449685043406};
#endif
    const tn_bits lowest = tn_to_bits(tn_splat(0.7071067811865476));
    tn_bits bits = tn_to_bits(x) + (tn_to_bits(tn_splat(1)) - lowest);
    tn_vector f = tn_from_bits((bits & (((tn_unsigned)1 << TN_FRACTION_BITS) - 1)) + lowest) - 1;
    tn_vector k = tn_from_bits(bits >> TN_FRACTION_BITS | tn_to_bits(tn_splat(TN_WHOLE))) -
                  (TN_WHOLE + TN_EXPONENT_BIAS + scale);
    tn_vector s = f / (2 + f);
    tn_vector half_square = tn_splat(0.5) * f * f;
    tn_vector rest = tn_multiply_add(s * s, TN_POLYNOMIAL(s * s, terms), half_square);
    tn_vector small = tn_multiply_add(s, rest, k * TN_LN2_LOW) - half_square;
    return tn_multiply_add(k, tn_splat(TN_LN2_HIGH), f + small);
}

#define tn_log TN_VARIANT(tn_log)
TN_INLINE tn_vector tn_log(tn_vector x)
{
    tn_mask subnormal = tn_less(x, TN_SMALLEST_NORMAL);
    /* x / TN_SMALLEST_NORMAL */
    tn_vector fraction = tn_from_bits(tn_to_bits(x) | tn_to_bits(tn_splat(1))) - 1;
    tn_vector scale = tn_select(subnormal, tn_splat(TN_EXPONENT_BIAS - 1), tn_splat(0));
    tn_vector finite = tn_log_normal(tn_select(subnormal, fraction, x), scale);
    tn_vector not_positive = tn_select(tn_equal(x, 0), tn_splat(-TN_INFINITY), tn_splat(TN_NAN));
    tn_vector not_negative = tn_select(tn_less(x, TN_INFINITY), finite, x);
    return tn_select(tn_greater(x, 0), not_negative, not_positive);
}

/** log(1 + x). What rounding took from the sum goes back in, times the logarithm's slope. */
#define tn_log1p TN_VARIANT(tn_log1p)
TN_INLINE tn_vector tn_log1p(tn_vector x)
{
    tn_vector sum = 1 + x;
    tn_vector lost = (x - (sum - 1)) / sum;
    tn_vector result = tn_log(sum) + tn_select(tn_is_nan(lost), tn_splat(0), lost);
    return tn_select(tn_equal(x, 0), x, result);
}

/* sin(x + quarters pi / 2). With x = r + k pi / 2, it is the sine or the cosine of r. The first
 * three parts of pi / 2 are so short that their products with k are exact, up to a limit on x.
 * Past that, the C library is called for the lane. */
#define tn_turned_sine TN_VARIANT(tn_turned_sine)
TN_INLINE tn_vector tn_turned_sine(tn_vector x, tn_unsigned quarters)
{
#if TN_BITS == 32
    const tn_real parts[] = {0x1.922p+0F, -0x1.2afp-18F, 0x1.0b48p-34F, -0x1.ee59dap-50F};
    const tn_real odd[] = {-1.0F / 6, 1.0F / 120, -1.0F / 5040, 1.0F / 362880};
    const tn_real even[] = {-0.5F, 1.0F / 24, -1.0F / 720, 1.0F / 40320, -1.0F / 3628800};
#else
    const tn_real parts[] = {0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69,
                             0x1.b839a252049c1p-104};
    const tn_real odd[] = {
        -1 / 6.0,        1 / 120.0,        -1 / 5040.0,          1 / 362880.0,
        -1 / 39916800.0, 1 / 6227020800.0, -1 / 1307674368000.0, 1 / 355687428096000.0};
    const tn_real even[] = {
        -1 / 2.0,       1 / 24.0,        -1 / 720.0,         1 / 40320.0,
        -1 / 3628800.0, 1 / 479001600.0, -1 / 87178291200.0, 1 / 20922789888000.0};
#endif
    const tn_vector shift = tn_splat(1.5 * TN_WHOLE);
    tn_vector shifted = tn_multiply_add(x, tn_splat(0.6366197723675814), shift);
    tn_vector r = x;
    TN_UNROLLED
    for (int i = 0; i < 4; i++)
        r = tn_multiply_add(shift - shifted, tn_splat(parts[i]), r);
    tn_vector square = r * r;
    tn_vector sine = tn_multiply_add(r * square, TN_POLYNOMIAL(square, odd), r);
    tn_vector cosine = tn_multiply_add(square, TN_POLYNOMIAL(square, even), tn_splat(1));
    tn_bits turn = tn_to_bits(shifted) + quarters;
    tn_vector result = tn_select(tn_equal(turn & 1U, 0U), sine, cosine);
    result = tn_from_bits(tn_to_bits(result) ^ (turn >> 1U << (TN_BITS - 1U)));

    tn_mask far = tn_greater(tn_abs(x), TN_BY_BITS(0x1p9, 0x1p20));
    if (tn_any(far)) {
        TN_ROLLED
        for (int lane = 0; lane < TN_LANES; lane++) {
            double angle = TN_LANE(x, lane);
            if (TN_LANE(far, lane))
                TN_LANE(result, lane) =
                    (tn_real)(quarters ? __builtin_cos(angle) : __builtin_sin(angle));
        }
    }
    return result;
}

#define tn_sin TN_VARIANT(tn_sin)
TN_INLINE tn_vector tn_sin(tn_vector x)
{
    return tn_select(tn_equal(x, 0), x, tn_turned_sine(x, 0));
}

#define tn_cos TN_VARIANT(tn_cos)
TN_INLINE tn_vector tn_cos(tn_vector x)
{
    return tn_turned_sine(x, 1);
}
