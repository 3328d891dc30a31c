// NEON has no instruction that makes a mask of bits, so each lane keeps its own bit, and they are
// summed.
#include "ecs/space/scan_neon.h"

#ifdef __aarch64__
#include <arm_neon.h>

ALWAYS_INLINE uint32_t *keep_4_floats(float32x4_t squares, float32x4_t limits, uint32_t first,
                                      uint32_t left, uint32_t *found) {
    const uint32_t mask = vaddvq_u32(vcltq_f32(squares, limits) & (uint32x4_t){1, 2, 4, 8});
    return keep_four(mask & first_lanes(left, 4), first, found);
}

ALWAYS_INLINE uint32_t *keep_2_doubles(float64x2_t squares, float64x2_t limits, uint32_t first,
                                       uint32_t left, uint32_t *found) {
    const uint64x2_t inside = vcltq_f64(squares, limits);
    *found = first;
    found += inside[0] & 1;
    *found = first + 1;
    return found + (inside[1] & (left > 1));
}

VECTOR_SCAN(, neon_floats, float, float32x4_t, keep_4_floats)
VECTOR_SCAN(, neon_doubles, double, float64x2_t, keep_2_doubles)
SCAN_TABLE(, neon);
#endif

const scan_table *weft__neon_scans(void) {
#ifdef __aarch64__
    return &neon;
#else
    return NULL;
#endif
}
