/* The loops for exp and log of a real T, from the kit. The includer defines T and TN_BITS. */
#include <tenon/kit.inc>

/* What tn_exp gives for a BLOCK, sooner if every 2^k is a normal number. Two loops have shorter
 * chains of dependence than one would, so more vectors are in flight. */
TN_INLINE void TYPED(exponentials)(T *out, const T *x)
{
    T reduced[BLOCK];
    tn_bits exponents[BLOCK];
    tn_bits signs = 0;
#pragma omp simd reduction(| : signs)
    for (int i = 0; i < BLOCK; i++) {
        signs |= tn_to_bits(-TN_EXP_LOWEST - tn_abs(x[i]));
        reduced[i] = tn_exp_reduce(x[i], &exponents[i]);
    }
    if (signs >> (TN_BITS - 1U)) {
        VECTORISED
        for (int i = 0; i < BLOCK; i++)
            out[i] = tn_exp_finish(x[i], reduced[i], exponents[i]);
        return;
    }
    VECTORISED
    for (int i = 0; i < BLOCK; i++)
        out[i] = (1 + tn_expm1_reduced(reduced[i])) * tn_exp_scale(exponents[i]);
}

static void TYPED(exp)(int64_t count, void *result, const base_operand *in)
{
    for (int64_t start = 0; start < count; start = tn_next_piece(start, BLOCK, count)) {
        const T *x = (const T *)in->data + (start & in->mask);
        if (count < BLOCK) {
            for (int64_t i = 0; i < count; i++)
                ((T *)result)[i] = tn_exp(x[i]);
            return;
        }
        TYPED(exponentials)((T *)result + start, x);
    }
}

UNARY(TYPED(log), T, T, tn_log(x[i]))

#undef T
#undef TN_BITS
