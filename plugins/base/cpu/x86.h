/* x86's intrinsics, for the few instructions that neither the kit nor the compiler gives. */
#ifndef TENON_BASE_CPU_X86_H
#define TENON_BASE_CPU_X86_H

#ifdef __SSE2__
#include <immintrin.h>
#endif

#include "build.h"

/* An x86 intrinsic at this instruction set's width. */
#if VECTOR_BYTES == 64
#define X86(name) _mm512_##name
#define X86_INTEGERS __m512i
#elif VECTOR_BYTES == 32
#define X86(name) _mm256_##name
#define X86_INTEGERS __m256i
#elif defined(__SSE2__)
#define X86(name) _mm_##name
#define X86_INTEGERS __m128i
#endif

/** The same, for a name that is a macro. */
#define X86_OF(name) X86(name)

#endif
