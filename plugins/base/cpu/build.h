/* What the files in this folder share. Each is compiled once for each instruction set, whose name
 * the build gives as ISA, with vectors of VECTOR_BYTES. */
#ifndef TENON_BASE_CPU_BUILD_H
#define TENON_BASE_CPU_BUILD_H

#include "../loops.h"

/* The kit's tn_bits holds lanes of any dtype. */
#define TN_BITS 64
#define TN_BYTES VECTOR_BYTES
#define TN_FUSES /* Fusing by hand gives an element the same result in a vector as alone. */
#include <tenon/kit.inc>

/** The name of this instruction set's copy of a table. */
#define FOR_ISA(name) TN_JOIN(name, ISA)

/** In a file that is included for each dtype, whose includer defines T: a name for that dtype. */
#define TYPED(name) TN_JOIN(name, T)

#define VECTORISED _Pragma("omp simd")

typedef int8_t i8;
typedef int16_t i16;
typedef int32_t i32;
typedef int64_t i64;
typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef float f32;
typedef double f64;

/* Plain structs, since the compiler does not vectorise C's complex types. */
typedef struct c64 {
    f32 re, im;
} c64;
typedef struct c128 {
    f64 re, im;
} c128;

#define COMPLEX_TIMES(T, a, b)                                                                     \
    ((T){(a).re * (b).re - (a).im * (b).im, (a).re * (b).im + (a).im * (b).re})

extern const base_arithmetic_loops FOR_ISA(base_arithmetic);
extern const base_function_loops FOR_ISA(base_functions);
extern const base_elementary_loops FOR_ISA(base_elementary);
extern const base_exact_loops FOR_ISA(base_exact);
extern const base_length_loops FOR_ISA(base_lengths);
extern const base_division_loops FOR_ISA(base_division);
extern const base_cast_loops FOR_ISA(base_casts);
extern const base_gather_loops FOR_ISA(base_gather);
extern const base_reduce_loops FOR_ISA(base_reduce);
extern const base_running_loops FOR_ISA(base_running);
extern const base_order_loops FOR_ISA(base_order);
extern const base_matmul_loops FOR_ISA(base_matmul);
extern const base_random_loops FOR_ISA(base_random);
extern const base_triangle_loops FOR_ISA(base_triangle);
extern const base_formula_loops FOR_ISA(base_formulas);

/** Prefetches for a loop that takes `bytes` in each step, and is now at `address`. With only
 * one stream to follow, the hardware does not run far enough ahead to keep main memory busy. */
TN_INLINE void prefetch_stream(const void *address, int64_t bytes)
{
    tn_prefetch((const char *)address + 2048, (size_t)bytes);
}

#endif
