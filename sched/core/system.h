// The life of one system.
#ifndef WEFT_SCHED_CORE_SYSTEM_H
#define WEFT_SCHED_CORE_SYSTEM_H

#include "sched/core/state.h"

/// Call it when anything changes that decides whether the system runs.
static inline void refresh_conditions(struct system *system) {
    system->quick = QUICK_NEVER;
    system->conditional = !system->enabled || system->every > 1 || system->should_run ||
                          system->reactive || system->state.cursor_count ||
                          system->predecessors.count;
}

/// Checks a descriptor, and returns a system that is in none of the scheduler's lists; or reports a
/// failure and returns NULL.
struct system *weft__system_create(weft_sched *sched, const weft_system_desc *desc);

void weft__system_destroy(struct system *system);

/// Takes the functions and the `user` from a descriptor.
void weft__system_bind(struct system *system, const weft_system_desc *desc);

/// Refreshes the system's report.
const weft_system_report *weft__report_of(struct system *system);

#endif
