// The scalar scan, which defines the result, and the choice among the others.
#include "ecs/space/scan.h"

#include "ecs/space/scan_neon.h"
#include "ecs/space/scan_x86.h"

#define SCALAR_SCAN(name, Number, square_to)                                                       \
    ALWAYS_INLINE uint32_t *name(const weft_points *points, const struct sphere *sphere,           \
                                 const weft_point_run *run, const weft_point_run *last,            \
                                 uint32_t *found, bool has_z) {                                    \
        const Number limit = (Number)sphere->radius * (Number)sphere->radius;                      \
        for (; run < last; run++) {                                                                \
            for (uint32_t j = run->begin, end = run->end; j < end; j++) {                          \
                *found = j;                                                                        \
                found += square_to(points, sphere->at, j, has_z) < limit;                          \
            }                                                                                      \
        }                                                                                          \
        return found;                                                                              \
    }

SCALAR_SCAN(scalar_floats, float, float_square_to)
SCALAR_SCAN(scalar_doubles, double, double_square_to)
SCAN_TABLE(, scalar);

scan_fn *weft__scan_for(const struct grid *grid, enum simd simd) {
    const scan_table *const tables[SIMD_COUNT] = {
        [SIMD_NONE] = &scalar,
        [SIMD_NEON] = weft__neon_scans(),
        [SIMD_AVX2] = weft__avx2_scans(),
        [SIMD_AVX512] = weft__avx512_scans(),
    };
    return tables[simd] ? (*tables[simd])[grid->is_double][grid->dimensions == 3] : NULL;
}

scan_fn *weft__fastest_scan(const struct grid *grid) {
    enum simd simd = SIMD_COUNT - 1;
    while (!weft__scan_for(grid, simd)) simd--;
    return weft__scan_for(grid, simd);
}
