// A set of CPUs, in the layout that the kernel and hwloc use.
#ifndef WEFT_JOBS_CPU_MASK_H
#define WEFT_JOBS_CPU_MASK_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

enum { MAX_CPUS = 8192, CPUS_PER_WORD = sizeof(unsigned long) * CHAR_BIT };

struct cpu_mask {
    unsigned long words[MAX_CPUS / CPUS_PER_WORD];
};

static inline bool cpu_mask_has(const struct cpu_mask *mask, uint32_t cpu) {
    return cpu < MAX_CPUS && (mask->words[cpu / CPUS_PER_WORD] >> cpu % CPUS_PER_WORD & 1);
}

static inline void cpu_mask_add(struct cpu_mask *mask, uint32_t cpu) {
    mask->words[cpu / CPUS_PER_WORD] |= 1UL << cpu % CPUS_PER_WORD;
}

static inline uint32_t cpu_mask_count(const struct cpu_mask *mask) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < MAX_CPUS / CPUS_PER_WORD; i++)
        count += (uint32_t)__builtin_popcountl(mask->words[i]);
    return count;
}

#endif
