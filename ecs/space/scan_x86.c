// Only the marked functions use these instructions, so the library runs on any x86-64.
#include "ecs/space/scan_x86.h"

#ifdef __x86_64__
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,bmi2,popcnt")))
#define AVX512 __attribute__((target("avx512f,avx512vl,avx512dq,bmi2,popcnt")))

AVX2 ALWAYS_INLINE uint32_t *keep_8_floats(__m256 squares, __m256 limits, uint32_t first,
                                           uint32_t left, uint32_t *found) {
    const uint32_t mask = (uint32_t)_mm256_movemask_ps(_mm256_cmp_ps(squares, limits, _CMP_LT_OQ)) &
                          first_lanes(left, 8);
    return keep_four(mask >> 4, first + 4, keep_four(mask & 15, first, found));
}

AVX2 ALWAYS_INLINE uint32_t *keep_4_doubles(__m256d squares, __m256d limits, uint32_t first,
                                            uint32_t left, uint32_t *found) {
    const uint32_t mask = (uint32_t)_mm256_movemask_pd(_mm256_cmp_pd(squares, limits, _CMP_LT_OQ));
    return keep_four(mask & first_lanes(left, 4), first, found);
}

VECTOR_SCAN(AVX2, avx2_floats, float, __m256, keep_8_floats)
VECTOR_SCAN(AVX2, avx2_doubles, double, __m256d, keep_4_doubles)
SCAN_TABLE(AVX2, avx2);

// Both compress into a register and store it whole, which is faster than compressing into memory.

AVX512 ALWAYS_INLINE uint32_t *keep_16_floats(__m512 squares, __m512 limits, uint32_t first,
                                              uint32_t left, uint32_t *found) {
    const uint32_t mask = _mm512_cmp_ps_mask(squares, limits, _CMP_LT_OQ);
    const __m512i points =
        _mm512_add_epi32(_mm512_set1_epi32((int)first),
                         _mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0));
    _mm512_storeu_si512(found, _mm512_maskz_compress_epi32((__mmask16)mask, points));
    return found + __builtin_popcount(_bzhi_u32(mask, left < 16 ? left : 16));
}

AVX512 ALWAYS_INLINE uint32_t *keep_8_doubles(__m512d squares, __m512d limits, uint32_t first,
                                              uint32_t left, uint32_t *found) {
    const uint32_t mask = _mm512_cmp_pd_mask(squares, limits, _CMP_LT_OQ);
    const __m256i points =
        _mm256_add_epi32(_mm256_set1_epi32((int)first), _mm256_set_epi32(7, 6, 5, 4, 3, 2, 1, 0));
    _mm256_storeu_si256((__m256i *)(void *)found,
                        _mm256_maskz_compress_epi32((__mmask8)mask, points));
    return found + __builtin_popcount(_bzhi_u32(mask, left < 8 ? left : 8));
}

VECTOR_SCAN(AVX512, avx512_floats, float, __m512, keep_16_floats)
VECTOR_SCAN(AVX512, avx512_doubles, double, __m512d, keep_8_doubles)
SCAN_TABLE(AVX512, avx512);
#endif

const scan_table *weft__avx2_scans(void) {
#ifdef __x86_64__
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) return &avx2;
#endif
    return NULL;
}

const scan_table *weft__avx512_scans(void) {
#ifdef __x86_64__
    if (weft__avx2_scans() && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512dq")) {
        return &avx512;
    }
#endif
    return NULL;
}
