// Figures that are read off Weft alone, not timed against a rival.
#ifndef PERF_COMPARE_GAUGES_H
#define PERF_COMPARE_GAUGES_H

#include "perf/compare/contender.h"

// Bytes, as asked of the world's allocator.
double gauge_entity_bytes(const compare_setting *setting);
double gauge_watched_bytes(const compare_setting *setting);
double gauge_archetype_bytes(const compare_setting *setting);
double gauge_empty_world_bytes(const compare_setting *setting);

/// The median share of a tick's work that is serial, in percent, in `arena` and in `churn`.
double gauge_serial_share(const compare_setting *setting);
double gauge_churn_serial_share(const compare_setting *setting);

/// The median of `churn`'s tick on several workers over that on one, whose speed is averaged over
/// as many CPUs. Where cores differ in speed, the plain ratio depends on which the one worker gets.
double gauge_churn_scaling(const compare_setting *setting);

#endif
