// Pinning narrows a thread's mask but not what the process may use, so a pinned thread keeps both.
#include "jobs/cpus.h"

#include "jobs/cgroup.h"
#include "jobs/os.h"

#include <weft/jobs.h>

static _Thread_local const struct cpu_mask *mask_before_pinning;

void weft__allowed_cpus(struct cpu_mask *allowed) {
    if (mask_before_pinning) {
        *allowed = *mask_before_pinning;
    } else {
        weft__os_get_affinity(allowed);
    }
}

uint32_t weft__usable_cpu_count(const struct cpu_mask *allowed) {
    const uint32_t count = cpu_mask_count(allowed), quota = weft__cgroup_cpus("");
    return count < quota ? count : quota;
}

bool weft__pin_this_thread(const uint32_t *cpus, uint32_t count, const struct cpu_mask *allowed) {
    struct cpu_mask mask = {0};
    for (uint32_t i = 0; i < count; i++) cpu_mask_add(&mask, cpus[i]);
    mask_before_pinning = allowed;
    return weft__os_set_affinity(&mask);
}

bool weft__this_thread_is_pinned(void) {
    return mask_before_pinning != NULL;
}

uint32_t weft_available_cpus(void) {
    struct cpu_mask allowed;
    weft__allowed_cpus(&allowed);
    return weft__usable_cpu_count(&allowed);
}
