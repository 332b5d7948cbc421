/* The types of one variant of the kit, and what C's operators do not give them.
 *
 * `+ - * /` work lane by lane, between vectors or with a tn_real or a small integer on one side.
 * Code that keeps to those and to the names below means the same with scalars as with vectors. */

#define tn_real TN_VARIANT(tn_real)         /**< float or double. */
#define tn_integer TN_VARIANT(tn_integer)   /**< The signed integer of that size. */
#define tn_unsigned TN_VARIANT(tn_unsigned) /**< The unsigned one. */
#define tn_vector TN_VARIANT(tn_vector)     /**< A tn_real in each lane. */
#define tn_integers TN_VARIANT(tn_integers) /**< A tn_integer in each lane. */
#define tn_bits TN_VARIANT(tn_bits)         /**< A tn_unsigned in each lane. */
/** -1 in each lane that is true, and 0 in the others. Combine masks with `& | ^ ~`. */
#define tn_mask tn_integers
/** A tn_vector in memory that is aligned only as a tn_real is. */
#define tn_loose_vector TN_VARIANT(tn_loose_vector)

#if TN_BITS == 32
typedef float tn_real;
typedef int32_t tn_integer;
typedef uint32_t tn_unsigned;
#else
typedef double tn_real;
typedef int64_t tn_integer;
typedef uint64_t tn_unsigned;
#endif

#if TN_BYTES
typedef tn_real tn_vector __attribute__((vector_size(TN_BYTES)));
typedef tn_integer tn_integers __attribute__((vector_size(TN_BYTES)));
typedef tn_unsigned tn_bits __attribute__((vector_size(TN_BYTES)));
typedef tn_real tn_loose_vector __attribute__((vector_size(TN_BYTES), aligned(sizeof(tn_real))));
#else
typedef tn_real tn_vector;
typedef tn_integer tn_integers;
typedef tn_unsigned tn_bits;
typedef tn_real tn_loose_vector;
#endif

/** The tn_real for the variant's size. */
#define TN_BY_BITS(if_32, if_64) ((tn_real)(TN_BITS == 32 ? (double)(if_32) : (double)(if_64)))
#define TN_EPSILON TN_BY_BITS(0x1p-23, 0x1p-52) /**< The distance from 1 to the next number. */
#define TN_SMALLEST_NORMAL TN_BY_BITS(0x1p-126, 0x1p-1022)
#define TN_INFINITY ((tn_real)__builtin_huge_val())
#define TN_NAN ((tn_real)__builtin_nan(""))
#define TN_FRACTION_BITS (TN_BITS == 32 ? 23U : 52U)
#define TN_EXPONENT_BIAS (TN_BITS == 32 ? 127U : 1023U)
/** From this number to twice it, the low bits of a tn_real are its integer part. */
#define TN_WHOLE TN_BY_BITS(0x1p23, 0x1p52)

/** Lane `lane` of a variable of any of the kit's types, to read or to set. */
#define TN_LANE(variable, lane) TN_JOIN(TN_LANE, TN_BYTES)(variable, lane)
#define TN_LANE_0(variable, lane) (&(variable))[lane]
#define TN_LANE_16(variable, lane) (variable)[lane]
#define TN_LANE_32 TN_LANE_16
#define TN_LANE_64 TN_LANE_16

/** A number in every lane. This is how to write a literal. */
#define tn_splat(number) TN_VARIANT(tn_splat)((tn_real)(number))
TN_INLINE tn_vector TN_VARIANT(tn_splat)(tn_real number)
{
    const tn_vector zero = {0};
    return number - zero;
}

#define tn_splat_integer(number) TN_VARIANT(tn_splat_integer)((tn_integer)(number))
TN_INLINE tn_integers TN_VARIANT(tn_splat_integer)(tn_integer number)
{
    const tn_integers zero = {0};
    return number + zero;
}

/** 0, 1, 2 and so on. */
#define tn_lane_numbers TN_VARIANT(tn_lane_numbers)
TN_INLINE tn_integers tn_lane_numbers(void)
{
    tn_integers numbers = {0};
    TN_UNROLLED
    for (int lane = 0; lane < TN_LANES; lane++)
        TN_LANE(numbers, lane) = lane;
    return numbers;
}

/* Comparisons, of vectors or of integers. C's own give -1 in a vector, but 1 in a scalar. */
#define TN_MASK_OF(comparison) ((tn_mask)(comparison) * (TN_BYTES ? 1 : -1))
#define tn_equal(a, b) TN_MASK_OF((a) == (b))
#define tn_not_equal(a, b) TN_MASK_OF((a) != (b))
#define tn_less(a, b) TN_MASK_OF((a) < (b))
#define tn_less_equal(a, b) TN_MASK_OF((a) <= (b))
#define tn_greater(a, b) TN_MASK_OF((a) > (b))
#define tn_greater_equal(a, b) TN_MASK_OF((a) >= (b))

#define tn_select TN_VARIANT(tn_select)
TN_INLINE tn_vector tn_select(tn_mask chosen, tn_vector yes, tn_vector no)
{
#if TN_BYTES
    return (tn_vector)(((tn_mask)yes & chosen) | ((tn_mask)no & ~chosen));
#else
    return chosen ? yes : no;
#endif
}

#define tn_select_integers TN_VARIANT(tn_select_integers)
TN_INLINE tn_integers tn_select_integers(tn_mask chosen, tn_integers yes, tn_integers no)
{
    return (yes & chosen) | (no & ~chosen);
}

/** Whether any lane is true. */
#define tn_any TN_VARIANT(tn_any)
TN_INLINE bool tn_any(tn_mask lanes)
{
#if defined(__x86_64__) && TN_BYTES == 32
    typedef float signs __attribute__((vector_size(32)));
    return __builtin_ia32_movmskps256((signs)lanes) != 0;
#elif defined(__x86_64__) && TN_BYTES == 64
    typedef int32_t signs __attribute__((vector_size(64)));
    return __builtin_ia32_cvtd2mask512((signs)lanes) != 0;
#else
    tn_integer all = 0;
    TN_UNROLLED
    for (int lane = 0; lane < TN_LANES; lane++)
        all |= TN_LANE(lanes, lane);
    return all != 0;
#endif
}

#if TN_BYTES && TN_BITS == 64
/* These two treat a vector as bytes, so they serve lanes of any size. */

/** Moves the `bytes` bytes that follow the first `bytes`, a power of two, to the start. The rest is
 * arbitrary. */
#define tn_shift_down TN_VARIANT(tn_shift_down)
TN_INLINE tn_bits tn_shift_down(tn_bits vector, int64_t bytes)
{
    if (bytes < 8)
        return vector >> (tn_unsigned)(8 * bytes);
#if TN_BYTES == 64
    if (bytes == 32)
        return __builtin_shufflevector(vector, vector, 4, 5, 6, 7, 0, 1, 2, 3);
    if (bytes == 16)
        return __builtin_shufflevector(vector, vector, 2, 3, 0, 1, 6, 7, 4, 5);
    return __builtin_shufflevector(vector, vector, 1, 0, 3, 2, 5, 4, 7, 6);
#elif TN_BYTES == 32
    if (bytes == 16)
        return __builtin_shufflevector(vector, vector, 2, 3, 0, 1);
    return __builtin_shufflevector(vector, vector, 1, 0, 3, 2);
#else
    return __builtin_shufflevector(vector, vector, 1, 0);
#endif
}

#define tn_any_bit TN_VARIANT(tn_any_bit)
TN_INLINE bool tn_any_bit(tn_bits vector)
{
#if defined(__x86_64__) && TN_BYTES == 32
    typedef long long words __attribute__((vector_size(32)));
    return !__builtin_ia32_ptestz256((words)vector, (words)vector);
#else
    TN_UNROLLED
    for (int64_t bytes = TN_BYTES / 2; bytes >= 8; bytes /= 2)
        vector |= tn_shift_down(vector, bytes);
    return vector[0] != 0;
#endif
}
#endif

/* tn_to_bits and tn_from_bits keep the bits. tn_to_integers and tn_from_integers keep the value:
 * the first rounds towards zero, and needs a number that a tn_integer can hold. */
#define tn_to_bits TN_VARIANT(tn_to_bits)
#define tn_from_bits TN_VARIANT(tn_from_bits)
#define tn_to_integers TN_VARIANT(tn_to_integers)
#define tn_from_integers TN_VARIANT(tn_from_integers)

typedef union {
    tn_vector value;
    tn_bits bits;
    tn_real lanes[TN_LANES];
} TN_VARIANT(tn_either);

TN_INLINE tn_bits tn_to_bits(tn_vector value)
{
    TN_VARIANT(tn_either) either = {value};
    return either.bits;
}

TN_INLINE tn_vector tn_from_bits(tn_bits bits)
{
    TN_VARIANT(tn_either) either;
    either.bits = bits;
    return either.value;
}

TN_INLINE tn_integers tn_to_integers(tn_vector value)
{
#if TN_BYTES
    return __builtin_convertvector(value, tn_integers);
#else
    return (tn_integers)value;
#endif
}

TN_INLINE tn_vector tn_from_integers(tn_integers integers)
{
#if TN_BYTES
    return __builtin_convertvector(integers, tn_vector);
#else
    return (tn_vector)integers;
#endif
}

#define tn_abs TN_VARIANT(tn_abs)
TN_INLINE tn_vector tn_abs(tn_vector x)
{
    return tn_from_bits(tn_to_bits(x) & ~tn_to_bits(tn_splat(-0.0)));
}

#define tn_copysign TN_VARIANT(tn_copysign)
TN_INLINE tn_vector tn_copysign(tn_vector magnitude, tn_vector sign)
{
    tn_bits sign_bit = tn_to_bits(sign) & tn_to_bits(tn_splat(-0.0));
    return tn_from_bits(tn_to_bits(tn_abs(magnitude)) | sign_bit);
}

#define tn_is_nan TN_VARIANT(tn_is_nan)
TN_INLINE tn_mask tn_is_nan(tn_vector x)
{
    return tn_not_equal(x, x); /* NOLINT(misc-redundant-expression) */
}

/* As in NumPy, these give NaN if either number is. */
#define tn_minimum TN_VARIANT(tn_minimum)
TN_INLINE tn_vector tn_minimum(tn_vector a, tn_vector b)
{
    return tn_select(tn_less(a, b) | tn_is_nan(a), a, b);
}

#define tn_maximum TN_VARIANT(tn_maximum)
TN_INLINE tn_vector tn_maximum(tn_vector a, tn_vector b)
{
    return tn_select(tn_greater(a, b) | tn_is_nan(a), a, b);
}

/** To the nearest integer; a tie goes to the even one. */
#define tn_round TN_VARIANT(tn_round)
TN_INLINE tn_vector tn_round(tn_vector x)
{
    tn_vector rounded = tn_copysign((tn_abs(x) + TN_WHOLE) - TN_WHOLE, x);
    return tn_select(tn_less(tn_abs(x), TN_WHOLE), rounded, x);
}

#define tn_floor TN_VARIANT(tn_floor)
TN_INLINE tn_vector tn_floor(tn_vector x)
{
    tn_vector nearest = tn_round(x);
    return tn_select(tn_greater(nearest, x), nearest - 1, nearest);
}

/* While it has to set errno, C's square root is a call for each lane. */
#define tn_sqrt TN_VARIANT(tn_sqrt)
TN_INLINE tn_vector tn_sqrt(tn_vector x)
{
#if defined(__x86_64__) && TN_BYTES && !defined(__NO_MATH_ERRNO__)
#if TN_BYTES > 16 || defined(__AVX__)
#define TN_ROOT "vsqrtp"
#else
#define TN_ROOT "sqrtp"
#endif
#if TN_BITS == 32
    __asm__(TN_ROOT "s %1, %0" : "=v"(x) : "v"(x));
#else
    __asm__(TN_ROOT "d %1, %0" : "=v"(x) : "v"(x));
#endif
#undef TN_ROOT
    return x;
#else
    TN_VARIANT(tn_either) roots = {x};
    TN_ROLLED
    for (int lane = 0; lane < TN_LANES; lane++)
#if TN_BITS == 32
        roots.lanes[lane] = __builtin_sqrtf(roots.lanes[lane]);
#else
        roots.lanes[lane] = __builtin_sqrt(roots.lanes[lane]);
#endif
    return roots.value;
#endif
}

/** a b + c. It rounds once if the file defines TN_FUSES, and the compiler's flags allow that. */
#define tn_multiply_add TN_VARIANT(tn_multiply_add)
TN_INLINE tn_vector tn_multiply_add(tn_vector a, tn_vector b, tn_vector c)
{
#if defined(TN_FUSES) && (defined(__FMA__) || defined(__ARM_FEATURE_FMA))
    TN_UNROLLED
    for (int lane = 0; lane < TN_LANES; lane++)
#if TN_BITS == 32
        TN_LANE(c, lane) = __builtin_fmaf(TN_LANE(a, lane), TN_LANE(b, lane), TN_LANE(c, lane));
#else
        TN_LANE(c, lane) = __builtin_fma(TN_LANE(a, lane), TN_LANE(b, lane), TN_LANE(c, lane));
#endif
    return c;
#else
    return a * b + c;
#endif
}
