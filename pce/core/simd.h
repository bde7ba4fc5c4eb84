/* Marks a hot static function to be compiled for AVX-512, AVX2 and the baseline from one source.
 * The loader picks the best that the processor has. */
#ifndef PCE_CORE_SIMD_H
#define PCE_CORE_SIMD_H

#if defined(HAVE_TARGET_CLONES) && !defined(__clang__)
#define PCE_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define PCE_VECTORISED
#endif

#endif
