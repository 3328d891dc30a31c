// Plays a log's records into a scheduler. A record is checked whole before any of it is applied.
#include "runtime/log.h"
#include "runtime/log_reader.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <weft/save.h>

struct weft_replay {
    struct env env;
    struct log_reader log;
    char *label;
    struct cursor start;        ///< The first snapshot, which lasts until a tick's record is read.
    weft_sched *sched;          ///< NULL until the first run.
    struct buffer systems;      ///< The last list that the log gave.
    weft_logged_tick_fn *visit; ///< Not NULL once it is scanned, and not run.
    void *user;
    weft_status status;
    weft_replay_report report;
    char conversion[256]; ///< The first way in which a load changed one of the log's snapshots.
};

struct logged_tick {
    uint64_t number, hash;
    double dt;
    struct cursor snapshot, inputs, systems;
    weft_status status;
};

static const char *take_system(struct cursor *list, bool *enabled) {
    const char *name = weft__cursor_text(list, WEFT_MAX_NAME);
    const uint64_t flag = weft__cursor_number(list, 1);
    if (flag > 1) *list = (struct cursor){.bad = true};
    *enabled = flag != 0;
    return name;
}

// Returns the entries that follow a list's count. An empty blob has none.
static struct cursor entries_of(struct cursor list) {
    if (list.left) weft__cursor_number(&list, 4);
    return list;
}

static bool is_system_list(struct cursor list) {
    const uint64_t count = list.left ? weft__cursor_number(&list, 4) : 0;
    uint64_t seen = 0;
    for (bool enabled; list.left; seen++) take_system(&list, &enabled);
    return !list.bad && seen == count && count <= WEFT_MAX_SYSTEMS;
}

static bool is_input_list(struct cursor list) {
    while (list.left) {
        weft__cursor_text(&list, WEFT_MAX_NAME);
        weft__cursor_blob(&list);
    }
    return !list.bad;
}

static bool parse_tick(struct cursor payload, struct logged_tick *tick) {
    tick->number = weft__cursor_number(&payload, 8);
    const uint64_t dt_bits = weft__cursor_number(&payload, 8);
    memcpy(&tick->dt, &dt_bits, sizeof tick->dt);
    tick->snapshot = weft__cursor_blob(&payload);
    tick->inputs = weft__cursor_blob(&payload);
    tick->systems = weft__cursor_blob(&payload);
    tick->status = (weft_status)weft__cursor_number(&payload, 4);
    tick->hash = weft__cursor_number(&payload, 8);
    return !payload.bad && !payload.left && is_input_list(tick->inputs) &&
           is_system_list(tick->systems);
}

__attribute__((format(printf, 2, 3))) static weft_status diverge(weft_replay *replay,
                                                                 const char *format, ...) {
    char how[WEFT_MAX_NAME + 256];
    va_list values;
    va_start(values, format);
    vsnprintf(how, sizeof how, format, values);
    va_end(values);
    replay->report.diverged = true;
    return weft__env_fail(&replay->env, WEFT_ERR_DIVERGED,
                          "the replay diverged at tick %" PRIu64 ": %s", replay->report.tick, how);
}

static void note_conversion(const weft_load_change *change, void *user) {
    weft_replay *const replay = user;
    if (!*replay->conversion)
        snprintf(replay->conversion, sizeof replay->conversion, "%s", change->text);
}

static weft_status restore(weft_replay *replay, struct cursor snapshot) {
    const weft_load_desc desc = {
        .bytes = snapshot.at, .size = snapshot.left, .on_change = note_conversion, .user = replay};
    const weft_status status = weft_world_load(weft_sched_world(replay->sched), &desc);
    if (status == WEFT_OK) return WEFT_OK;
    return weft__env_fail(&replay->env, status,
                          "the world refused the log's snapshot for tick %" PRIu64
                          ", and its diagnostic says why",
                          replay->report.tick);
}

// Searches from `*next`, where the last name was found, and then from the start: lists seldom
// change their order.
static bool lists(struct cursor entries, struct cursor *next, const char *name) {
    bool enabled;
    for (int round = 0; round < 2; round++) {
        while (next->left)
            if (!strcmp(take_system(next, &enabled), name)) return true;
        *next = entries;
    }
    return false;
}

// Removes the systems that the log had and has no more. Those that it never had are left alone.
static weft_status drop_systems(weft_replay *replay, struct cursor list) {
    struct cursor old =
        entries_of((struct cursor){.at = replay->systems.bytes, .left = replay->systems.size});
    struct cursor next = entries_of(list);
    while (old.left) {
        bool enabled;
        const char *name = take_system(&old, &enabled);
        const weft_system system = weft_sched_find(replay->sched, name);
        if (system.id && !lists(entries_of(list), &next, name))
            weft_sched_remove(replay->sched, system);
    }
    replay->systems.size = 0;
    if (weft__buffer_append(&replay->systems, list.at, list.left)) return WEFT_OK;
    return weft__env_no_memory(&replay->env, "keep the log's list of systems");
}

static weft_status enable_systems(weft_replay *replay, struct cursor list) {
    weft_status status = WEFT_OK;
    for (struct cursor entries = entries_of(list); entries.left && status == WEFT_OK;) {
        bool enabled;
        const char *name = take_system(&entries, &enabled);
        const weft_system system = weft_sched_find(replay->sched, name);
        if (!system.id)
            return diverge(replay, "the recording had system \"%s\"; add it before this tick",
                           name);
        status = weft_sched_set_enabled(replay->sched, system, enabled);
    }
    return status;
}

static weft_status emit_inputs(weft_replay *replay, struct cursor inputs) {
    weft_world *world = weft_sched_world(replay->sched);
    weft_status status = WEFT_OK;
    while (inputs.left && status == WEFT_OK) {
        const char *name = weft__cursor_text(&inputs, WEFT_MAX_NAME);
        const struct cursor event = weft__cursor_blob(&inputs);
        const weft_queue queue = weft_queue_find(world, name);
        if (!queue.id || weft_queue_describe(world, queue)->size != event.left)
            return diverge(replay,
                           "the recording had a queue \"%s\" of %zu-byte events; register it", name,
                           event.left);
        status = weft_emit(world, queue, event.at, event.left);
    }
    return status;
}

// Does what the host did before the tick.
static weft_status prepare(weft_replay *replay, const struct logged_tick *tick) {
    weft_status status = tick->systems.left ? drop_systems(replay, tick->systems) : WEFT_OK;
    if (status == WEFT_OK && tick->snapshot.left) {
        status = restore(replay, tick->snapshot);
        replay->report.snapshots++;
    }
    if (status == WEFT_OK) status = enable_systems(replay, tick->systems);
    if (status != WEFT_OK) return status;
    const uint64_t number = weft_sched_next_tick(replay->sched);
    if (number != tick->number)
        return diverge(replay,
                       "the scheduler is at tick %" PRIu64
                       "; give it the recorded one's .name, and let only the replay tick it",
                       number);
    return emit_inputs(replay, tick->inputs);
}

static weft_status play(weft_replay *replay, const struct logged_tick *tick) {
    weft_replay_report *report = &replay->report;
    report->tick = tick->number;
    weft_status status = prepare(replay, tick);
    if (status != WEFT_OK) return status;
    status = weft_sched_tick(replay->sched, tick->dt);
    report->ticks++;
    if (status != tick->status && status == WEFT_ERR_NO_MEMORY)
        return weft__env_no_memory(&replay->env, "replay a tick");
    if (status != tick->status)
        return diverge(replay, "it returned \"%s\", and the log has \"%s\"",
                       weft_status_name(status), weft_status_name(tick->status));
    if (!tick->hash) return WEFT_OK;

    const uint64_t hash = weft_world_hash(weft_sched_world(replay->sched));
    if (!hash)
        return weft__env_fail(
            &replay->env, WEFT_ERR_FAILED,
            "the replayed world could not be hashed, and its diagnostic says why");
    report->checked++;
    report->logged_hash = tick->hash;
    report->hash = hash;
    if (hash == tick->hash) return WEFT_OK;
    if (*replay->conversion)
        return diverge(replay,
                       "the hashes differ, and this world is not set up as the recorded one was "
                       "(%s); replay with the build that recorded it",
                       replay->conversion);
    return diverge(replay,
                   "the world's hash is %016" PRIx64 ", and the log has %016" PRIx64
                   "; weft_snapshot_diff() finds what differs",
                   hash, tick->hash);
}

static weft_status scan(weft_replay *replay, const struct logged_tick *tick) {
    weft_logged_tick seen = {.number = tick->number,
                             .snapshot = tick->snapshot.left ? tick->snapshot.at : NULL,
                             .snapshot_size = tick->snapshot.left,
                             .input_bytes = tick->inputs.left};
    for (struct cursor inputs = tick->inputs; inputs.left; seen.input_count++) {
        weft__cursor_text(&inputs, WEFT_MAX_NAME);
        weft__cursor_blob(&inputs);
    }
    replay->report.tick = tick->number;
    replay->report.ticks++;
    replay->report.checked += tick->hash != 0;
    replay->report.snapshots += seen.snapshot != NULL;
    return replay->visit(&seen, replay->user);
}

// Removes the systems that the host removed between the log's start and its first tick.
static weft_status play_removals(weft_replay *replay, struct cursor names) {
    struct cursor checked = names;
    while (checked.left) weft__cursor_text(&checked, WEFT_MAX_NAME);
    if (checked.bad || replay->report.ticks)
        return weft__log_damaged(&replay->log, "is not a well-formed list of early removals");
    while (names.left) {
        const weft_system system =
            weft_sched_find(replay->sched, weft__cursor_text(&names, WEFT_MAX_NAME));
        if (system.id) weft_sched_remove(replay->sched, system);
    }
    return WEFT_OK;
}

// Plays the next tick, or finds the log's end.
static weft_status play_record(weft_replay *replay) {
    struct record record;
    weft_status status = weft__log_next(&replay->log, &record);
    if (status == WEFT_OK && !record.cut && record.kind == RECORD_REMOVALS) {
        status = play_removals(replay, record.payload);
        if (status == WEFT_OK) status = weft__log_next(&replay->log, &record);
    }
    if (status != WEFT_OK) return status;
    if (record.cut || record.kind == RECORD_END) {
        if (!record.cut && (record.payload.left || replay->log.next_at != replay->log.size))
            return weft__log_damaged(&replay->log, "ends the log, but more follows");
        replay->report.ended = true;
        replay->report.cut = record.cut;
        return WEFT_OK;
    }
    struct logged_tick tick;
    if (record.kind != RECORD_TICK || !parse_tick(record.payload, &tick))
        return weft__log_damaged(&replay->log, "is not a well-formed tick");
    return replay->visit ? scan(replay, &tick) : play(replay, &tick);
}

static weft_status refuse_second_use(const weft_replay *replay) {
    return weft__env_fail(&replay->env, WEFT_ERR_ORDER,
                          "a replay is either run or scanned once; open the log again");
}

weft_status weft_replay_scan(weft_replay *replay, weft_logged_tick_fn *visit, void *user) {
    if (!replay || !visit)
        return weft__env_fail(replay ? &replay->env : NULL, WEFT_ERR_INVALID,
                              "weft_replay_scan needs a replay and a visitor, not NULL");
    if (replay->sched || replay->visit) return refuse_second_use(replay);
    replay->visit = visit;
    replay->user = user;
    const weft_logged_tick start = {.is_start = true,
                                    .number = replay->report.first_tick,
                                    .snapshot = replay->start.at,
                                    .snapshot_size = replay->start.left};
    weft_status status = visit(&start, user);
    while (status == WEFT_OK && !replay->report.ended) status = play_record(replay);
    return status;
}

weft_status weft_replay_run(weft_replay *replay, weft_sched *sched, uint64_t max_ticks) {
    if (!replay || !sched)
        return weft__env_fail(replay ? &replay->env : NULL, WEFT_ERR_INVALID,
                              "weft_replay_run needs a replay and a scheduler, not NULL");
    if (replay->visit) return refuse_second_use(replay);
    if (replay->sched && replay->sched != sched)
        return weft__env_fail(
            &replay->env, WEFT_ERR_FOREIGN,
            "a replay goes on in the scheduler where it began; open the log again for another");
    if (!replay->sched) {
        replay->sched = sched;
        replay->status = restore(replay, replay->start);
    }
    while (replay->status == WEFT_OK && !replay->report.ended && max_ticks--)
        replay->status = play_record(replay);
    return replay->status;
}

static weft_status read_start(weft_replay *replay) {
    struct record record;
    const weft_status status = weft__log_next(&replay->log, &record);
    if (status != WEFT_OK) return status;
    if (record.cut)
        return weft__log_damaged(&replay->log, "is cut short, and holds the starting snapshot");
    replay->report.version = replay->log.version;
    replay->report.tick = replay->report.first_tick = weft__cursor_number(&record.payload, 8);
    const char *label = weft__cursor_text(&record.payload, WEFT_MAX_LABEL);
    replay->start = weft__cursor_blob(&record.payload);
    if (record.kind != RECORD_START || !replay->start.left || record.payload.left)
        return weft__log_damaged(&replay->log, "is not a well-formed start");
    replay->report.label = replay->label = weft__env_copy_text(&replay->env, label);
    return replay->label ? WEFT_OK : weft__env_no_memory(&replay->env, "open a log");
}

static weft_replay *open_log(const struct env *env, const weft_replay_desc *desc) {
    weft_replay *replay = weft__env_allocate(env, sizeof *replay);
    if (!replay) {
        weft__env_no_memory(env, "open a log");
        return NULL;
    }
    *replay = (weft_replay){.env = *env, .systems.env = &replay->env};
    if (weft__log_open(&replay->log, &replay->env, desc) == WEFT_OK &&
        read_start(replay) == WEFT_OK)
        return replay;
    weft_replay_close(replay);
    return NULL;
}

weft_replay *weft_replay_open_sized(const weft_replay_desc *desc, size_t desc_size) {
    weft_replay_desc known;
    const bool understood = weft__copy_versioned(&known, sizeof known, desc, desc_size);
    const struct env env = {known.allocator, known.diagnostics};
    if (!understood)
        weft__env_fail_version(&env, "weft_replay_open");
    else if (!known.path == !known.bytes)
        weft__env_fail(&env, WEFT_ERR_INVALID, "a replay needs either a .path or .bytes");
    else if (weft__env_check_allocator(&env) == WEFT_OK)
        return open_log(&env, &known);
    return NULL;
}

void weft_replay_close(weft_replay *replay) {
    if (!replay) return;
    weft__log_close(&replay->log);
    weft__buffer_free(&replay->systems);
    weft__env_release_text(&replay->env, replay->label);
    weft__env_release(&replay->env, replay, sizeof *replay);
}

const weft_replay_report *weft_replay_get_report(const weft_replay *replay) {
    return replay ? &replay->report : NULL;
}
