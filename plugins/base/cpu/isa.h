/* What the files in this folder share. Each is compiled once for each instruction set, whose name
 * the build gives as ISA. */
#ifndef TENON_BASE_CPU_ISA_H
#define TENON_BASE_CPU_ISA_H

#include "../loops.h"

#define PASTE(a, b) a##_##b
#define JOIN(a, b) PASTE(a, b)

/** The name of this instruction set's copy of a table. */
#define FOR_ISA(name) JOIN(name, ISA)

/** In a file that is included for each dtype, whose includer defines T: a name for that dtype. */
#define TYPED(name) JOIN(name, T)

/* Inlining and unrolling make sizes constant. Under a sanitizer they would only multiply the checks
 * to compile, so the build asks for them when it wants speed. */
#ifdef BASE_SPECIALIZE
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")
#else
#define ALWAYS_INLINE static inline
#define UNROLLED
#endif
#define VECTORISED _Pragma("omp simd")

#if defined(__AVX512F__) && !defined(BASE_NARROW)
#define VECTOR_BYTES 64
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

/** Makes a typedef a vector that may be loaded from any array of `type`. */
#define VECTOR_OF(type, bytes) __attribute__((vector_size(bytes), aligned(sizeof(type)), may_alias))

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

extern const base_arithmetic_loops FOR_ISA(base_arithmetic);
extern const base_function_loops FOR_ISA(base_functions);
extern const base_cast_loops FOR_ISA(base_casts);
extern const base_gather_loops FOR_ISA(base_gather);
extern const base_reduce_loops FOR_ISA(base_reduce);
extern const base_matmul_loops FOR_ISA(base_matmul);
extern const base_random_loops FOR_ISA(base_random);
extern const base_triangle_loops FOR_ISA(base_triangle);
extern const base_formula_loops FOR_ISA(base_formulas);

/** Prefetches for a loop that takes `bytes` in each step, and is now at `address`. With only
 * one stream to follow, the hardware does not run far enough ahead to keep main memory busy. */
ALWAYS_INLINE void prefetch_stream(const void *address, int64_t bytes)
{
    UNROLLED
    for (int64_t line = 0; line < bytes; line += 64)
        __builtin_prefetch((const char *)address + 2048 + line);
}

/** The start of the piece after the one at `start`, when `count` is covered by pieces of `width`.
 * The last piece overlaps the one before it, so that nothing is left over. */
ALWAYS_INLINE int64_t next_piece(int64_t start, int64_t width, int64_t count)
{
    return start + width == count ? count : base_min(start + width, count - width);
}

#endif
