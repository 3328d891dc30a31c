// Identifying the build.
#include "runtime/cluster/build.h"

#include <math.h>

#include "ecs/base/memory.h"
#include "runtime/cluster/os.h"

enum { MATHS_ROUNDS = 25000 };

static uint64_t hash_maths(void) {
    uint64_t hash = 0;
    for (uint64_t round = 1; round <= MATHS_ROUNDS; round++) {
        const double x = (double)(mix64(round) >> 11 | 1) * 0x1p-53;
        const double results[] = {sin(100 * x), exp(40 * x - 20), log(1000 * x),
                                  pow(10 * x, 1 + x)};
        uint64_t bits[4];
        memcpy(bits, results, sizeof bits);
        for (int i = 0; i < 4; i++) hash = mix64(hash ^ bits[i]);
    }
    return hash;
}

struct build weft__this_build(const weft_cluster_desc *desc) {
    return (struct build){weft__os_build_id((uintptr_t)desc->setup), hash_maths()};
}
