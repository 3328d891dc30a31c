// Each deadline is computed from the origin, never from the one before, so rounding cannot add up.
#include "runtime/pace.h"
#include "runtime/assert.h"

#include <math.h>

static uint64_t deadline_at(const struct pace *pace, uint64_t number) {
    return pace->origin + (uint64_t)((double)number * 1e9 / pace->rate);
}

// The number of the last deadline at or before `now`, which is not before the origin.
static uint64_t last_passed(const struct pace *pace, uint64_t now) {
    WEFT_ASSERT(now >= pace->origin);
    uint64_t number = (uint64_t)((double)(now - pace->origin) * pace->rate / 1e9) + 1;
    while (deadline_at(pace, number) > now) number--;
    return number;
}

uint64_t weft__pace_deadline(const struct pace *pace) {
    return deadline_at(pace, pace->next);
}

void weft__pace_restart(struct pace *pace, uint64_t deadline, double rate) {
    pace->origin = deadline;
    pace->next = 0;
    pace->rate = rate;
}

uint64_t weft__pace_stagger(double rate, uint64_t ordinal, uint64_t epoch, uint64_t now) {
    // Each multiple of the golden ratio falls into the widest gap that the earlier ones left.
    const double phase = fmod((double)ordinal * 0.6180339887498949, 1);
    const struct pace grid = {.rate = rate, .origin = epoch + (uint64_t)(phase * 1e9 / rate)};
    return now <= grid.origin ? grid.origin : deadline_at(&grid, last_passed(&grid, now - 1) + 1);
}

uint64_t weft__pace_slip(struct pace *pace, uint64_t now) {
    const uint64_t last = last_passed(pace, now), last_kept = pace->next + pace->max_catch_up;
    const uint64_t slips = last > last_kept ? last - last_kept : 0;
    pace->next += slips;
    return slips;
}

bool weft__pace_track_overload(struct pace *pace, bool overran, bool slipped) {
    const bool behind = overran || slipped;
    pace->streak = behind == pace->overloaded ? 0 : pace->streak + 1;
    const bool changes = pace->overloaded ? pace->streak >= pace->recover_after
                                          : slipped || pace->streak >= pace->overload_after;
    if (!changes) return false;
    pace->overloaded = !pace->overloaded;
    pace->streak = 0;
    return true;
}
