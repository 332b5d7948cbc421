/* The loops that evaluate formulas. An instruction does eight vectors, which repays its dispatch;
 * and one piece is short enough for its divisions and roots to overlap the next one's work. */
#include <math.h>

#include "build.h"

enum { MOST_VECTORS = 8 };
_Static_assert(MOST_VECTORS *VECTOR_BYTES <= FORMULA_BYTES, "a number must fill a piece");

typedef f32 f32_vector TN_VECTOR_OF(f32, VECTOR_BYTES);
typedef f64 f64_vector TN_VECTOR_OF(f64, VECTOR_BYTES);

#define T f32
#define ROOT sqrtf
#define NAME in_vectors_f32
#define Vector f32_vector
#define PIECE_VECTORS MOST_VECTORS
#include "formula.inc"
#define NAME one_by_one_f32
#define Vector f32
#define PIECE_VECTORS 1
#include "formula.inc"
#undef ROOT
#undef T

#define T f64
#define ROOT sqrt
#define NAME in_vectors_f64
#define Vector f64_vector
#define PIECE_VECTORS MOST_VECTORS
#include "formula.inc"
#define NAME one_by_one_f64
#define Vector f64
#define PIECE_VECTORS 1
#include "formula.inc"
#undef ROOT
#undef T

#define EVALUATE(T)                                                                                \
    static void evaluate_##T(int64_t count, const base_formula *formula,                           \
                             const base_operand *values)                                           \
    {                                                                                              \
        bool fills_piece = count * (int64_t)sizeof(T) >= MOST_VECTORS * VECTOR_BYTES;              \
        (fills_piece ? in_vectors_##T : one_by_one_##T)(count, formula, values);                   \
    }

EVALUATE(f32)
EVALUATE(f64)

const base_formula_loops FOR_ISA(base_formulas) = {
    {[SLOT(TN_F32)] = evaluate_f32, [SLOT(TN_F64)] = evaluate_f64},
};
