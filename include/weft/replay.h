// Recording a scheduler's ticks, and replaying them. Neither needs a loop or a pool.
//
// A log holds the starting snapshot and all that the host did to each tick. docs/formats.md gives
// its format. A recorder or a replay is used by one thread at a time, between ticks.
#ifndef WEFT_REPLAY_H
#define WEFT_REPLAY_H

#include <weft/sched.h>

WEFT_BEGIN_C

#define WEFT_LOG_VERSION 1
#define WEFT_MAX_LABEL 65535 ///< Bytes, without the terminator.

/// An event from outside, for the start of a tick.
typedef struct weft_input {
    weft_queue queue;
    const void *event;
    size_t size;
} weft_input;

typedef struct weft_recorder weft_recorder;

typedef struct weft_recorder_desc {
    /// A file, which is replaced as by weft_snapshot_save_file() once the log has its start; or a
    /// FIFO or a device to stream to.
    const char *path;
    weft_sink sink;    ///< Takes the bytes if there is no path, one whole record a call.
    const char *label; ///< Kept for whoever replays: which program and scene to set up, say.
    /// Logs the world's hash after the ticks whose number plus one is a multiple; 0 is 1.
    uint32_t hash_every;
    /// By default the world is hashed on both sides of every tick, and if the host edited it in
    /// between, a snapshot goes into the log. This saves that cost: the host then calls
    /// weft_recorder_note_edit() after its edits, or the replay diverges at the next logged hash.
    bool no_edit_checks;
    weft_allocator allocator;
    weft_diagnostics diagnostics;
} weft_recorder_desc;

WEFT_API weft_recorder *
weft_recorder_create_sized(weft_sched *sched, const weft_recorder_desc *desc, size_t desc_size);

/// Starts a log with the scheduler's present state, or returns NULL and leaves an older file whole.
/// Close it before the scheduler is destroyed.
WEFT_INLINE weft_recorder *weft_recorder_create(weft_sched *sched, const weft_recorder_desc *desc) {
    return weft_recorder_create_sized(sched, desc, sizeof *desc);
}

/// Emits the inputs, runs weft_sched_tick(), and logs the tick with its step, its inputs, which
/// systems exist and are enabled, and any direct edits. Returns the first failure of the inputs
/// and the tick; an input that is refused is left out. If the log cannot be written, it ends at its
/// last whole tick and the ticks go on: see weft_recorder_status().
WEFT_API weft_status weft_recorder_tick(weft_recorder *recorder, double dt,
                                        const weft_input *inputs, size_t input_count);

/// Puts a snapshot into the next tick's record. Edit checks make this unnecessary, except for a
/// write that keeps the value as it was, and that a system's `.changed` is to notice.
WEFT_API void weft_recorder_note_edit(weft_recorder *recorder);

/// WEFT_OK, or the failure that ended the log.
WEFT_API weft_status weft_recorder_status(const weft_recorder *recorder);

/// Marks the log complete, makes a file durable, and frees the recorder. Returns its first failure.
/// A room's recorder is refused with WEFT_ERR_BUSY, except in the room's hooks. NULL is ignored.
WEFT_API weft_status weft_recorder_close(weft_recorder *recorder);

typedef struct weft_replay weft_replay;

typedef struct weft_replay_desc {
    const char *path;  ///< A regular file; or else
    const void *bytes; ///< the log in memory, which must outlive the replay.
    size_t size;
    /// A longer record is WEFT_ERR_LIMIT; default: any that the log's length allows.
    uint64_t max_record_size;
    weft_allocator allocator;
    weft_diagnostics diagnostics;
} weft_replay_desc;

WEFT_API weft_replay *weft_replay_open_sized(const weft_replay_desc *desc, size_t desc_size);

/// Reads and checks the start of a log, or returns NULL.
WEFT_INLINE weft_replay *weft_replay_open(const weft_replay_desc *desc) {
    return weft_replay_open_sized(desc, sizeof *desc);
}

/// NULL is ignored.
WEFT_API void weft_replay_close(weft_replay *replay);

/// Replays up to `max_ticks` more ticks; UINT64_MAX is all. The first call replaces the world's
/// state with the log's. Every call takes the same scheduler, which has the recording's types and
/// systems, on any executor. A system that was added while recording must be added before its
/// first tick here; removing, enabling and disabling are replayed.
///
/// Returns WEFT_ERR_DIVERGED at the first tick whose hash or status is not the logged one, and
/// WEFT_ERR_FORMAT at a damaged record; later calls return the same. A log that was cut short ends
/// at its last whole tick, which is no failure.
WEFT_API weft_status weft_replay_run(weft_replay *replay, weft_sched *sched, uint64_t max_ticks);

/// A log's start, or one of its ticks. It lasts for the call. Members may be added at the end.
typedef struct weft_logged_tick {
    bool is_start;
    uint64_t number;
    const void *snapshot; ///< A save: the start's, or that of the host's edits, if it made any.
    size_t snapshot_size;
    size_t input_count, input_bytes;
} weft_logged_tick;

/// Returns a failure to stop with it.
typedef weft_status weft_logged_tick_fn(const weft_logged_tick *tick, void *user);

/// Checks and visits a whole log, with no scheduler, and fills in the report. It takes the place of
/// weft_replay_run(): after either, this is WEFT_ERR_ORDER, and after this, so is that.
WEFT_API weft_status weft_replay_scan(weft_replay *replay, weft_logged_tick_fn *visit, void *user);

typedef struct weft_replay_report {
    const char *label; ///< Empty if the recorder had none.
    uint64_t first_tick;
    uint64_t ticks;     ///< Replayed so far, a diverging one included.
    uint64_t checked;   ///< Those whose hash was compared.
    uint64_t snapshots; ///< Those that began with the host's direct edits.
    bool ended;         ///< The end of the log was reached.
    bool cut;           ///< It ended without its closing record.
    bool diverged;
    uint64_t tick; ///< The last one read: after a divergence, the first known to differ.
    uint64_t logged_hash, hash; ///< Of the last tick whose hash was compared.
    uint32_t version;           ///< Of the log's format.
} weft_replay_report;

/// The report belongs to the replay, and changes as it runs. NULL for NULL.
WEFT_API const weft_replay_report *weft_replay_get_report(const weft_replay *replay);

WEFT_END_C

#endif
