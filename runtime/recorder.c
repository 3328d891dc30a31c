// Writes the replay log. All that a tick needs is in one record, written after the tick in one
// piece, so a log that is cut anywhere still ends with a whole tick.
#include "runtime/recorder.h"
#include "ecs/private_api.h"
#include "runtime/buffer.h"
#include "runtime/file.h"
#include "runtime/log.h"
#include "sched/private_api.h"

#include <stdatomic.h>
#include <string.h>
#include <weft/save.h>

// The record's buffer is freed when it has grown past this, as it does for a snapshot.
enum { KEPT_RECORD_SIZE = 1 << 20 };

struct weft_recorder {
    struct env env;
    weft_sched *sched;
    weft_world *world;
    char *path;
    int file; ///< Negative when there is none.
    weft_sink sink;
    uint32_t hash_every;
    bool checks_edits;
    weft_status status;
    weft_recorder **holder; ///< A room's pointer to it, or NULL.
    atomic_bool busy;

    // The state after the last logged tick. If the next tick starts from another state, the host
    // made an edit.
    uint64_t next_tick, hash, system_set;
    bool edit_noted;
    struct buffer systems; ///< The list that was last logged.
    struct buffer
        first_names; ///< Of the systems at the start, each with its 0; until the first tick.

    struct buffer record;
    size_t head_at; ///< In `record`.
};

static void put_number(struct buffer *buffer, size_t width, uint64_t value) {
    unsigned char *bytes = weft__buffer_extend(buffer, width);
    if (bytes) log_store(bytes, width, value);
}

static void put_blob(struct buffer *buffer, const void *bytes, size_t size) {
    put_number(buffer, 8, size);
    weft__buffer_append(buffer, bytes, size);
}

static void put_text(struct buffer *buffer, const char *text) {
    put_blob(buffer, text, strlen(text) + 1);
}

// Begins a blob whose size is not known yet, and returns where its bytes start.
static size_t open_blob(struct buffer *buffer) {
    put_number(buffer, 8, 0);
    return buffer->size;
}

static void close_blob(struct buffer *buffer, size_t start) {
    if (!buffer->failed) log_store(buffer->bytes + start - 8, 8, buffer->size - start);
}

static void open_record(weft_recorder *recorder, enum record_kind kind) {
    recorder->head_at = recorder->record.size;
    put_number(&recorder->record, 8, kind); // The check takes the upper half.
    put_number(&recorder->record, 8, 0);
}

static weft_status write_bytes(weft_recorder *recorder, const void *bytes, size_t size) {
    if (recorder->path) {
        const int error = weft__file_write(recorder->file, bytes, size);
        return error ? weft__env_fail_os(&recorder->env, error, "write the log", recorder->path)
                     : WEFT_OK;
    }
    if (recorder->sink.write(recorder->sink.user, bytes, size)) return WEFT_OK;
    return weft__env_fail(&recorder->env, WEFT_ERR_FAILED,
                          "the log's sink refused a record, so the log ends there");
}

static void seal_record(weft_recorder *recorder) {
    struct buffer *record = &recorder->record;
    const size_t payload_size = record->size - recorder->head_at - RECORD_HEAD_SIZE;
    if (recorder->status != WEFT_OK) return;
    if (weft__buffer_extend(record, RECORD_TAIL_SIZE) && !recorder->systems.failed)
        log_seal(record->bytes + recorder->head_at, payload_size);
    else
        recorder->status = weft__env_no_memory(&recorder->env, "go on with the log");
}

static void write_record(weft_recorder *recorder) {
    struct buffer *record = &recorder->record;
    if (recorder->status == WEFT_OK)
        recorder->status = write_bytes(recorder, record->bytes, record->size);
    record->size = 0;
    if (record->capacity > KEPT_RECORD_SIZE) weft__buffer_free(record);
}

static void put_snapshot(weft_recorder *recorder) {
    const size_t start = open_blob(&recorder->record);
    const weft_status status =
        weft_world_save(recorder->world, (weft_sink){weft__buffer_append, &recorder->record});
    close_blob(&recorder->record, start);
    if (status != WEFT_OK && !recorder->record.failed)
        recorder->status =
            weft__env_fail(&recorder->env, status,
                           "the log lacks a snapshot of the world, and ends before "
                           "tick %llu; the world's diagnostic says why",
                           (unsigned long long)weft_sched_next_tick(recorder->sched));
}

// Changes when a system is added or removed, and not when the plan is reordered.
static uint64_t hash_system_set(weft_sched *sched) {
    uint64_t sum = 0;
    for (size_t i = 0, count = weft_sched_count(sched); i < count; i++)
        sum += XXH3_64bits(&weft_sched_system_at(sched, i)->system, sizeof(weft_system));
    return sum;
}

static bool host_edited(const weft_recorder *recorder, uint64_t system_set) {
    if (recorder->edit_noted || system_set != recorder->system_set) return true;
    if (weft_sched_next_tick(recorder->sched) != recorder->next_tick) return true;
    return recorder->checks_edits &&
           (!recorder->hash || weft_world_hash(recorder->world) != recorder->hash);
}

// The list is left empty where it is the same as the last. The tick's outcomes tell which systems
// were disabled, however that came about.
static void put_systems(weft_recorder *recorder, bool even_if_same) {
    struct buffer *record = &recorder->record, *last = &recorder->systems;
    const size_t start = open_blob(record), count = weft_sched_count(recorder->sched);
    put_number(record, 4, count);
    for (size_t i = 0; i < count; i++) {
        const weft_system_report *system = weft_sched_system_at(recorder->sched, i);
        put_text(record, system->name);
        put_number(record, 1, system->outcome != WEFT_SKIPPED_DISABLED);
    }
    if (record->failed) return;
    const size_t size = record->size - start;
    if (!even_if_same && size == last->size && !memcmp(record->bytes + start, last->bytes, size)) {
        record->size = start;
        return;
    }
    close_blob(record, start);
    last->size = 0;
    weft__buffer_append(last, record->bytes + start, size);
}

static weft_status first_failure(weft_status earlier, weft_status later) {
    return earlier != WEFT_OK ? earlier : later;
}

// Emits the inputs, and logs those that the world accepts, unless `record` is NULL.
static weft_status emit_inputs(weft_world *world, const weft_input *inputs, size_t count,
                               struct buffer *record) {
    weft_status first = WEFT_OK;
    for (size_t i = 0; i < count; i++) {
        const weft_input *input = &inputs[i];
        const weft_status status = weft_emit(world, input->queue, input->event, input->size);
        first = first_failure(first, status);
        if (status != WEFT_OK || !record) continue;
        put_text(record, weft_queue_describe(world, input->queue)->name);
        put_blob(record, input->event, input->size);
    }
    return first;
}

weft_status weft__tick_unrecorded(weft_sched *sched, double dt, const weft_input *inputs,
                                  size_t count) {
    const weft_status emitted = emit_inputs(weft_sched_world(sched), inputs, count, NULL);
    return first_failure(emitted, weft_sched_tick(sched, dt));
}

static void put_result(weft_recorder *recorder, uint64_t tick, weft_status status) {
    const bool logs_hash = (tick + 1) % recorder->hash_every == 0;
    recorder->hash = logs_hash || recorder->checks_edits ? weft_world_hash(recorder->world) : 0;
    recorder->next_tick = weft_sched_next_tick(recorder->sched);
    put_number(&recorder->record, 4, status);
    put_number(&recorder->record, 8, logs_hash ? recorder->hash : 0);
}

static void note_first_names(weft_recorder *recorder) {
    for (size_t i = 0, count = weft_sched_count(recorder->sched); i < count; i++) {
        const weft_system_report *system = weft_sched_system_at(recorder->sched, i);
        weft__buffer_append(&recorder->first_names, system->name, strlen(system->name) + 1);
    }
    if (recorder->first_names.failed)
        recorder->status = weft__env_no_memory(&recorder->env, "make a recorder");
}

// A replay finds removals by comparing each list of systems with the one before. The first tick's
// list has none before it, so the systems that it lacks get a record of their own.
static void log_early_removals(weft_recorder *recorder) {
    struct buffer *names = &recorder->first_names, *record = &recorder->record;
    bool found = false;
    for (size_t at = 0; at < names->size;) {
        const char *name = (const char *)names->bytes + at;
        at += strlen(name) + 1;
        if (weft_sched_find(recorder->sched, name).id) continue;
        if (!found) open_record(recorder, RECORD_REMOVALS);
        found = true;
        put_text(record, name);
    }
    weft__buffer_free(names);
    if (!found) return;
    seal_record(recorder);
    write_record(recorder);
}

weft_status weft_recorder_tick(weft_recorder *recorder, double dt, const weft_input *inputs,
                               size_t input_count) {
    if (!recorder || (input_count && !inputs))
        return weft__env_fail(recorder ? &recorder->env : NULL, WEFT_ERR_INVALID,
                              "weft_recorder_tick needs a recorder and its inputs, not NULL");
    if (weft_sched_observe(recorder->sched)) recorder->edit_noted = true;
    if (recorder->first_names.size) log_early_removals(recorder);
    if (recorder->status != WEFT_OK)
        return weft__tick_unrecorded(recorder->sched, dt, inputs, input_count);

    struct buffer *record = &recorder->record;
    const uint64_t tick = weft_sched_next_tick(recorder->sched),
                   system_set = hash_system_set(recorder->sched);
    const bool edited = host_edited(recorder, system_set);
    recorder->system_set = system_set;
    recorder->edit_noted = false;
    uint64_t dt_bits;
    memcpy(&dt_bits, &dt, sizeof dt);
    open_record(recorder, RECORD_TICK);
    put_number(record, 8, tick);
    put_number(record, 8, dt_bits);
    if (edited)
        put_snapshot(recorder);
    else
        put_blob(record, NULL, 0);
    const size_t start = open_blob(record);
    const weft_status emitted = emit_inputs(recorder->world, inputs, input_count, record);
    close_blob(record, start);

    const weft_status ticked = weft_sched_tick(recorder->sched, dt);
    put_systems(recorder, edited);
    put_result(recorder, tick, ticked);
    seal_record(recorder);
    write_record(recorder);
    return first_failure(emitted, ticked);
}

// An older file is replaced only once the first record is on the disk.
static weft_status start_file(weft_recorder *recorder, const char *path) {
    const struct buffer *record = &recorder->record;
    recorder->path = weft__env_copy_text(&recorder->env, path);
    if (!recorder->path) return weft__env_no_memory(&recorder->env, "make a recorder");
    if (!weft__file_is_stream(path))
        return weft_file_replace(path, record->bytes, record->size, recorder->env.diagnostics,
                                 &recorder->file);
    recorder->file = weft__file_open_stream(path);
    if (recorder->file < 0)
        return weft__env_fail_os(&recorder->env, recorder->file, "open the log", path);
    return write_bytes(recorder, record->bytes, record->size);
}

static void start_log(weft_recorder *recorder, const weft_recorder_desc *desc) {
    struct buffer *record = &recorder->record;
    weft__buffer_append(record, LOG_MAGIC, LOG_MAGIC_SIZE);
    put_number(record, 4, WEFT_LOG_VERSION);
    open_record(recorder, RECORD_START);
    put_number(record, 8, recorder->next_tick);
    put_text(record, desc->label ? desc->label : "");
    put_snapshot(recorder);
    if (recorder->status == WEFT_OK) note_first_names(recorder);
    seal_record(recorder);
    if (recorder->status == WEFT_OK && desc->path)
        recorder->status = start_file(recorder, desc->path);
    else
        write_record(recorder);
    weft__buffer_free(record);
}

static weft_status check_desc(const struct env *env, const weft_sched *sched,
                              const weft_recorder_desc *desc) {
    if (!sched || !desc->path == !desc->sink.write)
        return weft__env_fail(env, WEFT_ERR_INVALID,
                              "a recorder needs a scheduler, and either a .path or a .sink");
    if (desc->label && strnlen(desc->label, WEFT_MAX_LABEL + 1) > WEFT_MAX_LABEL)
        return weft__env_fail(env, WEFT_ERR_LIMIT, "a log's .label is at most %d bytes; shorten it",
                              WEFT_MAX_LABEL);
    return weft__env_check_allocator(env);
}

weft_recorder *weft_recorder_create_sized(weft_sched *sched, const weft_recorder_desc *desc,
                                          size_t desc_size) {
    weft_recorder_desc known;
    const bool understood = weft__copy_versioned(&known, sizeof known, desc, desc_size);
    const struct env env = {known.allocator, known.diagnostics};
    if (!understood) weft__env_fail_version(&env, "weft_recorder_create");
    if (!understood || check_desc(&env, sched, &known) != WEFT_OK) return NULL;
    weft_recorder *recorder = weft__env_allocate(&env, sizeof *recorder);
    if (!recorder) {
        weft__env_no_memory(&env, "make a recorder");
        return NULL;
    }
    *recorder = (weft_recorder){.env = env,
                                .sched = sched,
                                .world = weft_sched_world(sched),
                                .file = -1,
                                .sink = known.sink,
                                .hash_every = known.hash_every ? known.hash_every : 1,
                                .checks_edits = !known.no_edit_checks,
                                .next_tick = weft_sched_next_tick(sched),
                                .system_set = hash_system_set(sched),
                                .systems.env = &recorder->env,
                                .first_names.env = &recorder->env,
                                .record.env = &recorder->env};
    start_log(recorder, &known);
    if (recorder->status != WEFT_OK) {
        weft_recorder_close(recorder);
        return NULL;
    }
    if (recorder->checks_edits) recorder->hash = weft_world_hash(recorder->world);
    return recorder;
}

void weft_recorder_note_edit(weft_recorder *recorder) {
    if (recorder) recorder->edit_noted = true;
}

weft_status weft_recorder_status(const weft_recorder *recorder) {
    return recorder ? recorder->status : WEFT_ERR_INVALID;
}

const weft_sched *weft__recorder_sched(const weft_recorder *recorder) {
    return recorder->sched;
}

void weft__recorder_set_busy(weft_recorder *recorder, bool busy) {
    if (recorder) atomic_store(&recorder->busy, busy);
}

void weft__recorder_attach(weft_recorder **holder, weft_recorder *recorder) {
    weft_recorder *old = *holder;
    if (old) old->holder = NULL;
    weft__recorder_set_busy(old, false);
    *holder = recorder;
    if (recorder) recorder->holder = holder;
}

weft_status weft_recorder_close(weft_recorder *recorder) {
    if (!recorder) return WEFT_OK;
    if (atomic_load(&recorder->busy))
        return weft__env_fail(&recorder->env, WEFT_ERR_BUSY,
                              "weft_recorder_close got a recorder that a room uses; close it in "
                              "one of the room's hooks, or once the room is removed");
    if (recorder->holder) *recorder->holder = NULL;
    if (recorder->status == WEFT_OK) {
        open_record(recorder, RECORD_END);
        seal_record(recorder);
        write_record(recorder);
    }
    weft_status status = recorder->status;
    const int error = recorder->file < 0 ? 0 : weft__file_commit(recorder->file);
    if (error && status == WEFT_OK)
        status = weft__env_fail_os(&recorder->env, error, "finish the log", recorder->path);
    weft__buffer_free(&recorder->record);
    weft__buffer_free(&recorder->systems);
    weft__buffer_free(&recorder->first_names);
    weft__env_release_text(&recorder->env, recorder->path);
    weft__env_release(&recorder->env, recorder, sizeof *recorder);
    return status;
}
