// Dividing a tick's commands into windows. A window ends before a command that must be applied
// alone. Where those are frequent, ever longer stretches are applied one by one between the
// attempts.
#include "ecs/phases/commands.h"

#include "ecs/change/pending_ids.h"
#include "ecs/phases/deferred.h"
#include "ecs/phases/fold.h"
#include "ecs/phases/link.h"
#include "ecs/phases/plan.h"
#include "ecs/phases/route.h"
#include "ecs/phases/rows.h"
#include "ecs/phases/sequence.h"

enum {
    STEPS_A_WORKER = 4096, // A window's lists for so many about fill a core's cache.
    MOST_PIECES = 1 << 12,
    BUCKET_STEPS = 256,
    MOST_ONE_BY_ONE = 1 << 22,
};

/// A place in the commands, with what is left of its group.
struct position {
    struct command_cursor cursor;
    const struct output_block *group;
    uint32_t left;
};

static struct position group_start(const struct output_block *group) {
    return (struct position){first_command(group), group, group ? group->steps : 0};
}

/// Moves past the commands of so many steps, and past all of one that they end in.
static void skip(struct position *position, size_t steps) {
    while (position->group && steps >= position->left) {
        steps -= position->left;
        *position = group_start(position->group->next_group);
    }
    while (position->group && steps) {
        const uint32_t taken = steps_of(next_command(&position->cursor)->kind);
        steps -= min_size(steps, taken);
        position->left -= taken;
    }
    if (position->group && !position->left) *position = group_start(position->group->next_group);
}

/// Makes pieces of whole groups, up to about `most` steps. With no room for them it only counts.
static void divide(struct window *window, struct position position, uint32_t most) {
    window->piece_count = window->step_count = 0;
    for (; position.group && window->step_count < most && window->piece_count < MOST_PIECES;
         position = group_start(position.group->next_group)) {
        if (window->pieces)
            window->pieces[window->piece_count] = (struct piece){
                .start = position.cursor, .first = window->step_count, .count = position.left};
        window->piece_count++;
        window->step_count += position.left;
    }
}

/// Counts a window of about `usual` steps, with any rest that is too short for one of its own.
/// Returns the bound with which divide() gives that window.
static uint32_t size_window(struct window *window, struct position position, uint32_t usual,
                            uint32_t least) {
    divide(window, position, usual);
    const uint32_t with_rest = window->step_count + least;
    divide(window, position, with_rest);
    if (window->step_count < with_rest) return with_rest;
    divide(window, position, usual);
    return usual;
}

static bool open_window(struct window *window, struct position position, uint32_t most) {
    struct thread_state *const thread = window->thread;
    window->pieces = WINDOW_NEW(window, thread, struct piece, window->piece_count);
    window->steps = WINDOW_NEW(window, thread, struct step, window->step_count);
    window->joined_rows = WINDOW_NEW(window, thread, uint32_t, window->step_count);
    window->bucket_count = 4;
    while (window->bucket_count < MOST_BUCKETS &&
           window->bucket_count * BUCKET_STEPS < window->step_count)
        window->bucket_count *= 2;
    window->buckets = WINDOW_NEW(window, thread, struct bucket, window->bucket_count);
    size_t homes = 16;
    while (homes < min_size(window->world->chunks.count, window->step_count)) homes *= 2;
    window->home_mask = (uint32_t)homes - 1;
    window->homes = WINDOW_NEW(window, thread, uint8_t, homes * 2);
    if (window->failed || !weft__grow_promises(window, 0)) return false;
    memset(window->homes, 0, homes * 2);
    divide(window, position, most);
    return true;
}

/// Links and folds the steps, which tells where the window has to end.
static bool examine(struct window *window, uint32_t least) {
    window->cut = window->step_count;
    return weft__run_phase(window, weft__link_piece, window->piece_count) &&
           (window->cut < least ||
            weft__run_phase(window, weft__fold_bucket, window->bucket_count));
}

static void shorten(struct window *window) {
    window->step_count = window->cut;
    while (window->pieces[window->piece_count - 1].first >= window->cut) window->piece_count--;
    struct piece *const last = &window->pieces[window->piece_count - 1];
    last->count = window->cut - last->first;
}

static bool start_log(weft_world *world, struct stream *log) {
    (void)world;
    log->reserved = 0;
    return true;
}

/// Returns how many steps it applied: all before the window's cut, or none.
static uint32_t apply_window(struct window *window, uint32_t least) {
    if (!examine(window, least) || window->cut < least) return 0;
    if (window->cut < window->step_count) {
        shorten(window);
        if (!examine(window, least) || window->cut < window->step_count) return 0;
    }
    weft__each_log(window->world, start_log);
    if (!weft__run_phase(window, weft__sequence_piece, window->piece_count) ||
        !weft__run_phase(window, weft__plan_item, PLAN_ITEMS) || !weft__route(window))
        return 0;
    weft__install_window(window);
    return window->step_count;
}

static void apply_in_windows(struct window model, struct output_list commands,
                             struct phase_tuning *tuning) {
    const uint32_t least = tuning->least_steps, full = STEPS_A_WORKER * tuning->workers;
    struct position position = group_start(commands.first);
    while (position.group) {
        struct window window = model;
        const uint32_t most =
            size_window(&window, position, tuning->most_steps ? tuning->most_steps : full, least);
        const uint32_t offered = window.step_count;
        const bool tried = offered >= least;
        const uint32_t applied =
            tried && open_window(&window, position, most) ? apply_window(&window, least) : 0;
        for (uint32_t i = 0; applied && i < window.piece_count; i++)
            tuning->commands_in_phases += window.pieces[i].commands;
        weft__block_pool_rewind(&model.world->window_pool, tuning->workers);
        skip(&position, applied);
        if (applied == offered) {
            if (offered >= most) tuning->most_steps = most < full / 4 ? most * 4 : 0;
            tuning->one_by_one = 0;
            continue;
        }

        size_t alone = offered;
        if (tried) {
            tuning->most_steps = (uint32_t)min_size(max_size(applied, least) * 2, full);
            tuning->one_by_one =
                applied ? 0
                        : (uint32_t)min_size((size_t)tuning->one_by_one * 2 + least / 16,
                                             MOST_ONE_BY_ONE);
            if (!window.failed && window.cut < offered)
                alone = window.cut - applied + 1 + tuning->one_by_one;
        }
        struct command_cursor cursor = position.cursor;
        weft__apply(model.world, &cursor, alone);
        skip(&position, alone);
    }
}

void weft__apply_commands(weft_world *world, struct output_list commands,
                          struct thread_state *thread, struct phase_tuning *tuning,
                          struct parallel_time *time) {
    world->change.deferring = true;
    if (tuning->least_steps == UINT32_MAX) {
        struct command_cursor cursor = first_command(commands.first);
        weft__apply(world, &cursor, SIZE_MAX);
    } else {
        apply_in_windows(
            (struct window){
                .world = world, .thread = thread, .workers = tuning->workers, .time = time},
            commands, tuning);
    }
    world->change.deferring = false;
    if (world->unresolved[0] || world->unresolved[1]) weft__resolve_events(world, true);
    if (world->deferred_queries) weft__fire_deferred(world, thread, time);
}
