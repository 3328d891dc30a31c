// The history takes no more than its budget, except while the newest tick waits for the oldest to
// go. Snapshots are measured and released outside the lock.
#include "runtime/inspect/history.h"

#include <stdlib.h>

#include "ecs/private_api.h"

static struct kept_tick *kept_at(const struct history *history, size_t index) {
    return &history->ring[(history->oldest + index) % MAX_KEPT_TICKS];
}

static void drop_newest(struct subject *subject) {
    struct history *const history = &subject->history;
    uv_mutex_lock(&subject->hub->lock);
    const struct kept_tick dropped = *kept_at(history, --history->count);
    history->bytes -= dropped.bytes;
    uv_mutex_unlock(&subject->hub->lock);
    weft_snapshot_release(dropped.snapshot);
}

/// There must be another, which takes over the blocks that the two shared.
static void drop_oldest(struct subject *subject) {
    struct history *const history = &subject->history;
    const struct kept_tick dropped = *kept_at(history, 0);
    struct kept_tick *const next = kept_at(history, 1);
    const size_t whole = weft_snapshot_bytes(next->snapshot, NULL);
    uv_mutex_lock(&subject->hub->lock);
    history->bytes = history->bytes + whole - next->bytes - dropped.bytes;
    next->bytes = whole;
    history->oldest = (history->oldest + 1) % MAX_KEPT_TICKS;
    history->first_tick++;
    history->count--;
    uv_mutex_unlock(&subject->hub->lock);
    weft_snapshot_release(dropped.snapshot);
}

void weft__history_switch(struct subject *subject, bool on, const char *problem) {
    struct history *const history = &subject->history;
    if (on && history->on) return;
    while (history->count) drop_newest(subject);
    struct kept_tick *const old = history->ring;
    struct kept_tick *const ring = on ? calloc(MAX_KEPT_TICKS, sizeof *ring) : NULL;
    if (on && !ring) problem = "there is no memory for the history";
    uv_mutex_lock(&subject->hub->lock);
    subject->hub->histories += (size_t)(ring != NULL) - history->on;
    *history = (struct history){.on = ring != NULL, .problem = problem, .ring = ring};
    uv_mutex_unlock(&subject->hub->lock);
    free(old);
}

size_t weft__history_budget(const struct subject *subject) {
    const size_t sharers = subject->hub->histories;
    return subject->hub->history_bytes / (sharers ? sharers : 1);
}

void weft__history_record(struct subject *subject) {
    struct history *const history = &subject->history;
    if (!history->on || history->version == subject->version) return;
    const uint64_t tick = weft_sched_next_tick(subject->sched);
    weft_snapshot *const snapshot = weft_snapshot_take(weft_sched_world(subject->sched));
    if (!snapshot) {
        weft__history_switch(subject, false,
                             "no snapshot could be taken; the program's log says why");
        return;
    }
    // After an edit or a rollback the ticks from here on are replaced, and after a leap all are.
    while (history->count && history->first_tick + history->count != tick) drop_newest(subject);
    if (history->count == MAX_KEPT_TICKS) drop_oldest(subject);
    const size_t bytes = weft_snapshot_bytes(
        snapshot, history->count ? kept_at(history, history->count - 1)->snapshot : NULL);
    uv_mutex_lock(&subject->hub->lock);
    if (!history->count) history->first_tick = tick;
    *kept_at(history, history->count++) = (struct kept_tick){snapshot, bytes};
    history->bytes += bytes;
    history->version = subject->version;
    uv_mutex_unlock(&subject->hub->lock);

    const size_t budget = weft__history_budget(subject);
    while (history->count > 1 && history->bytes > budget) drop_oldest(subject);
    if (history->bytes > budget)
        weft__history_switch(subject, false, "one tick takes more than the history's budget");
}

weft_snapshot *weft__history_find(struct subject *subject, uint64_t tick) {
    const struct history *const history = &subject->history;
    uv_mutex_lock(&subject->hub->lock);
    const uint64_t index = tick - history->first_tick;
    weft_snapshot *const snapshot =
        index < history->count ? weft_snapshot_retain(kept_at(history, index)->snapshot) : NULL;
    uv_mutex_unlock(&subject->hub->lock);
    return snapshot;
}
