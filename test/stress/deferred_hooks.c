// A system with deferred hooks beside a program's own. After each step, the entities that its hooks
// have let in must be its query's. Its body also holds WEFT_EACH_RUN against WEFT_EACH_ROW.
#include "test/stress/epilogue.h"

struct watcher {
    struct trial *trial;
    _Atomic weft_entity inside[SLOTS];
    _Atomic uint64_t sum;
    atomic_int members;
    atomic_bool flawed;
};

static void cross(weft_ctx *ctx, weft_entity entity, bool enters) {
    struct watcher *const watcher = weft_ctx_user(ctx);
    const weft_entity before =
        atomic_exchange(&watcher->inside[(uint32_t)entity % SLOTS], enters ? entity : 0);
    if (before != (enters ? 0 : entity)) watcher->flawed = true;
    watcher->members += enters ? 1 : -1;
    uint64_t mixed = entity;
    watcher->sum += stir(&mixed, enters);
    reach(watcher->trial, REACHED_DEFERRED_HOOKS, 1);
}

static void on_enter(weft_ctx *ctx, weft_entity entity) {
    cross(ctx, entity, true);
}

static void on_leave(weft_ctx *ctx, weft_entity entity) {
    cross(ctx, entity, false);
}

static void compare_loops(weft_ctx *ctx, const weft_view *view) {
    uint64_t by_row = 0, by_run = 0;
    WEFT_EACH_ROW(view, row) stir(&by_row, row);
    WEFT_EACH_RUN(view, begin, end) {
        for (size_t row = begin; row < end; row++) stir(&by_run, row);
    }
    if (by_row != by_run) ((struct watcher *)weft_ctx_user(ctx))->flawed = true;
}

static void deferred_hooks(struct trial *trial, uint64_t dice) {
    struct watcher watcher = {.trial = trial};
    const weft_term filters[] = {
        {0}, weft_not_tagged(trial->tags[0]), weft_excluded(trial->components[1])};
    const weft_system_desc desc = {
        .name = "deferred",
        .query = {weft_reads(trial->components[0]), PICK(&dice, filters)},
        .each = compare_loops,
        .user = &watcher,
        .on_enter = on_enter,
        .on_exit = on_leave,
        .defer_hooks = true};
    weft_system system;
    MAKE(trial, "system", (system = weft_sched_add(trial->scheds[0], &desc)).id);
    for (uint32_t step = 0; step < 3; step++) {
        script_step(trial, stir(&dice, step));
        note(trial, "deferred hooks", watcher.sum);
        const size_t count = weft_query_count(weft_sched_query(trial->scheds[0], system));
        if (!trial->left_journal && (watcher.flawed || (size_t)watcher.members != count))
            fault(trial, "deferred hooks, or runs of rows, disagree with their query");
    }
    CALL(trial, "remove", weft_sched_remove(trial->scheds[0], system));
}

EPILOGUE(deferred_hooks)
