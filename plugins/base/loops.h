/* The inner loops, which cpu/ builds once for each instruction set. They know nothing of shapes,
 * threads or the host. In each table, a NULL entry is a dtype that has no loop of its own. */
#ifndef TENON_BASE_LOOPS_H
#define TENON_BASE_LOOPS_H

#include <tenon/dtype.h>

#include "axes.h"

/** A dtype's index in the tables. */
#define SLOT(dtype) SLOT_##dtype
#define SLOT_ENUMERATOR(dtype, name) SLOT_##dtype,
enum { TN_EACH_DTYPE(SLOT_ENUMERATOR) SLOT_COUNT };
#undef SLOT_ENUMERATOR

static inline int32_t base_slot(tn_dtype dtype)
{
#define SLOT_CASE(dtype, name)                                                                     \
    case dtype:                                                                                    \
        return SLOT_##dtype;
    switch (dtype) {
        TN_EACH_DTYPE(SLOT_CASE)
    default:
        __builtin_unreachable();
    }
#undef SLOT_CASE
}

/** Whether it is a 16-bit float, which loops compute in f32. */
static inline bool base_is_half(tn_dtype dtype)
{
    return dtype == TN_F16 || dtype == TN_BF16;
}

enum {
    BLOCK = 32,       /**< Elements that an elementwise loop does at a time. */
    MAX_ELEMENT = 16, /**< Bytes in the widest dtype. */
};

/** The block that starts at element `i` is at `data[i & mask]`. So a mask of DENSE reads an array,
 * and one of REPEATED reads one block again and again, which is how a number is broadcast. */
typedef struct base_operand {
    const void *data;
    int64_t mask;
} base_operand;
enum { REPEATED = 0, DENSE = -1 };

/** Computes `count` adjacent elements. `out` overlaps no operand. */
typedef void (*base_map_fn)(int64_t count, void *out, const base_operand *in);

typedef base_map_fn base_by_dtype[SLOT_COUNT];

typedef struct base_arithmetic_loops {
    base_map_fn and_bytes;
    base_by_dtype add, sub, mul, div, neg, less, less_equal, equal, not_equal, where;
} base_arithmetic_loops;

typedef struct base_function_loops {
    base_by_dtype exp, log, sqrt;
    base_by_dtype drop_ones; /**< Makes each 1 a 0. */
} base_function_loops;

typedef struct base_elementary_loops {
    base_by_dtype sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh, expm1,
        log1p, log2, log10, erf, erfc, lgamma, cbrt, atan2, logaddexp, pow;
} base_elementary_loops;

typedef struct base_exact_loops {
    base_by_dtype abs, sign, floor, ceil, trunc, round, signbit, isnan, isinf, isfinite, real, imag,
        conj, from_parts, maximum, minimum, copysign, nextafter, bitwise_not, bitwise_and,
        bitwise_or, bitwise_xor, left_shift, right_shift;
} base_exact_loops;

/** For complex numbers, and for pairs of real ones. */
typedef struct base_length_loops {
    base_by_dtype abs, sign, hypot;
} base_length_loops;

typedef struct base_division_loops {
    base_by_dtype floor_divide, remainder, fmod;
} base_division_loops;

/** Real dtypes other than halves go to each other, and f32 and f64 go to everything. A half goes
 * to f32; a complex dtype goes to bool, to its real dtype and to either complex one. */
typedef struct base_cast_loops {
    base_map_fn from_to[SLOT_COUNT][SLOT_COUNT];
} base_cast_loops;

/** Elements in rows and columns, with strides in elements. */
typedef struct base_plane {
    const void *data;
    int64_t rows;
    int64_t columns;
    int64_t row_stride;
    int64_t column_stride;
} base_plane;

static inline base_plane base_transposed(base_plane x)
{
    return (base_plane){x.data, x.columns, x.rows, x.column_stride, x.row_stride};
}

/** Copies a plane into dense rows that start `out_stride` elements apart. */
typedef void (*base_gather_fn)(void *out, int64_t out_stride, const base_plane *in);

/** Copies `count` planes, which start `step` elements apart, into one dense array. */
typedef void (*base_gather_stack_fn)(void *out, const base_plane *first, int64_t count,
                                     int64_t step);

typedef struct base_gather_loops {
    base_gather_fn by_size[MAX_ELEMENT + 1];
    base_gather_stack_fn stack_by_size[MAX_ELEMENT + 1];
} base_gather_loops;

/** Each reduces a plane that is not empty, and whose column stride is 1, to a dense array. */
typedef struct base_reducer {
    void (*each_row)(void *out, const base_plane *in);
    void (*each_column)(void *out, const base_plane *in);
} base_reducer;

typedef struct base_reduce_loops {
    base_reducer sum[SLOT_COUNT];
    base_reducer prod[SLOT_COUNT];
    base_reducer max[SLOT_COUNT];
    base_reducer min[SLOT_COUNT];
} base_reduce_loops;

/** Some loops take lines, as the rows of a plane that is not empty. Either each is dense, or at
 * most this many lie side by side, with a row stride of 1. */
enum { LINE_BLOCK = 512 };

/** `out` is laid out as the lines are, and may be them. If they continue others, their totals so
 * far are in the column before it. */
typedef void (*base_running_fn)(void *out, const base_plane *lines, bool continues);

/** Updates the first `width` elements of `count` rows. Strides are in elements. */
typedef struct base_scatter {
    void *out;
    int64_t size; /**< Its rows. */
    int64_t stride;
    int64_t width;
    const int64_t *indices; /**< In range, from either end. */
    int64_t count;
    const void *updates;
    int64_t update_stride;
} base_scatter;

typedef void (*base_scatter_fn)(const base_scatter *scatter);

typedef struct base_running_loops {
    base_running_fn cumsum[SLOT_COUNT];
    base_running_fn cumprod[SLOT_COUNT];
    base_scatter_fn set_at[SLOT_COUNT];
    base_scatter_fn add_at[SLOT_COUNT];
    int64_t (*count_true)(const uint8_t *x, int32_t count);
    /** Writes the indices of the true elements in a range, and returns their number. */
    int64_t (*list_true)(int64_t *out, const uint8_t *x, int64_t begin, int64_t end);
} base_running_loops;

/** The loops that rest on the order of one dtype. Its keys are signed, of 4 bytes or else 8. */
typedef struct base_order {
    void (*find_extremes)(int64_t *places, const base_plane *lines, bool least);
    /** Returns whether a number was -0, whose key is that of 0. */
    bool (*to_keys)(void *keys, const void *x, int64_t count, int64_t stride, bool descending);
    void (*from_keys)(void *out, const void *keys, int64_t count, int64_t stride, bool descending);
    /** Gives the zeros of `sorted`, which has some, the signs of those in `x`. */
    void (*restore_zeros)(void *sorted, const void *x, int64_t count, int64_t stride);
    void (*search)(int64_t *out, const void *sorted, int64_t size, const void *values,
                   int64_t count, bool right);
} base_order;

/** A pass of a merge over a `span` of vectors, of which the first `count` exist. It compares them
 * in `step` groups, and leaves each run of `step` vectors to be merged by itself. */
typedef struct base_exchange {
    int64_t count;
    int64_t span;
    int64_t step;
    bool mirrors; /**< It is the first, and so finds two sorted halves. */
} base_exchange;

enum { NETWORK_RADIX = 8 }; /**< The most vectors in a group. */

/** Sorts whole vectors of keys in place. */
typedef struct base_network {
    int64_t lanes;
    void (*sort)(void *keys, int64_t count);
    /** Does every pass that is left of a merge over `span`, which is more than the radix. */
    void (*settle)(void *keys, int64_t count, int64_t span, bool mirrors);
    /** Does some groups of one pass. */
    void (*exchange)(void *keys, const base_exchange *pass, int64_t begin, int64_t end);
} base_network;

typedef struct base_order_loops {
    base_order of[SLOT_COUNT];
    base_network narrow;
    base_network wide;
} base_order_loops;

/** `count` products c = a b, of sizes [m, k] and [k, n], none of them 0. Strides are in elements,
 * and a step goes from one product to the next. The results are adjacent and dense. */
typedef struct base_products {
    int64_t count;
    int64_t m, n, k;
    const void *a;
    int64_t a_step, a_row_stride, a_column_stride;
    const void *b;
    int64_t b_step, b_row_stride; /**< Its rows are dense. */
    void *c;
    int64_t c_step;
    bool is_past_cache; /**< They are part of a batch that is worth prefetching. */
} base_products;

typedef struct base_matmul_loops {
    void (*multiply[SLOT_COUNT])(const base_products *products);
} base_matmul_loops;

/** Turns `count` random words of the dtype's width, a multiple of 2 * BLOCK, into numbers from a
 * distribution with two parameters. */
typedef void (*base_draw_fn)(int64_t count, void *out, const void *words, double first,
                             double second);

typedef struct base_random_loops {
    /** Writes four words for each of `count` counters from `first`. Both are multiples of BLOCK. */
    void (*philox)(int64_t count, uint32_t *out, uint64_t first, uint64_t key);
    base_draw_fn uniform[SLOT_COUNT];
    base_draw_fn gaussian[SLOT_COUNT];
} base_random_loops;

/** By element size, 4 or 8. A packed triangle has the lower part of each row of a square in turn.
 */
typedef struct base_triangle_loops {
    /** Returns the end of what it packed, and may write up to 64 bytes past that. */
    char *(*pack[MAX_ELEMENT + 1])(void *out, const base_plane *in);
    /** Makes `count` triangles into dense matrices, with zeros above the diagonal. */
    void (*unpack[MAX_ELEMENT + 1])(void *out, const void *in, int64_t count, int64_t order);
} base_triangle_loops;

/** What an instruction does with an accumulator and a value. */
typedef enum base_opcode {
    OPCODE_LOAD,
    OPCODE_STORE,
    OPCODE_ADD,
    OPCODE_SUB,
    OPCODE_SUB_FROM, /**< value - accumulator */
    OPCODE_MUL,
    OPCODE_DIV,
    OPCODE_DIV_INTO, /**< value / accumulator */
    OPCODE_SQUARE,
    OPCODE_NEG,
    OPCODE_SQRT,
} base_opcode;

typedef struct base_instruction {
    uint8_t opcode;
    uint8_t value;
} base_instruction;

typedef struct base_formula {
    const base_instruction *instructions;
    int32_t length;
} base_formula;

/** A REPEATED value of a formula has this many bytes. */
enum { FORMULA_BYTES = 512 };

/** Each follows the formula for `count` elements, some of them twice. So no value that it stores
 * may overlap another that it uses. */
typedef struct base_formula_loops {
    void (*evaluate[SLOT_COUNT])(int64_t count, const base_formula *formula,
                                 const base_operand *values);
} base_formula_loops;

/** What every kernel gets as its `data`. */
typedef struct base_loops {
    int32_t isa; /**< TN_ISA_* */
    const base_arithmetic_loops *arithmetic;
    const base_function_loops *functions;
    const base_elementary_loops *elementary;
    const base_exact_loops *exact;
    const base_length_loops *lengths;
    const base_division_loops *division;
    const base_cast_loops *casts;
    const base_gather_loops *gather;
    const base_reduce_loops *reduce;
    const base_reduce_loops *reduce_short; /**< For rows that would fill few 64-byte vectors. */
    const base_running_loops *running;
    const base_order_loops *order;
    const base_matmul_loops *matmul;
    const base_random_loops *random;
    const base_triangle_loops *triangle;
    const base_formula_loops *formulas;
} base_loops;

extern const base_loops base_loops_generic;
extern const base_loops base_loops_avx2;
extern const base_loops base_loops_avx512;

static inline base_map_fn base_cast_loop(const base_loops *loops, tn_dtype from, tn_dtype to)
{
    return loops->casts->from_to[base_slot(from)][base_slot(to)];
}

/** Runs a loop of one dense operand. */
static inline void base_apply(base_map_fn loop, int64_t count, void *out, const void *in)
{
    loop(count, out, &(base_operand){in, DENSE});
}

static inline int64_t base_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t base_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/** `a / b`, rounded up. */
static inline int64_t base_parts(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

/** Of a number that is not 0. */
static inline uint32_t base_floor_log2(uint64_t number)
{
    return 63U - (uint32_t)__builtin_clzll(number);
}

/** The pass over a `span`, a power of 2, that leaves the largest power of the radix. */
static inline base_exchange base_plan_exchange(int64_t count, int64_t span, bool mirrors)
{
    uint64_t step = UINT64_C(1) << (base_floor_log2((uint64_t)span - 1) / 3 * 3);
    return (base_exchange){count, span, (int64_t)step, mirrors};
}

/** Makes an index that counts from the end count from the start. */
static inline int64_t base_wrap(int64_t index, int64_t size)
{
    return index + (index < 0 ? size : 0);
}

#endif
