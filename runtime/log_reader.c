// Reads a log's framing, from memory or from a file, holding one record at a time.
#include "runtime/log_reader.h"
#include "runtime/assert.h"
#include "runtime/file.h"
#include "runtime/log.h"

#include <inttypes.h>
#include <string.h>

// Returns a range of the log's bytes, or NULL after a failure.
static const unsigned char *fetch(struct log_reader *log, uint64_t at, size_t size,
                                  weft_status *status) {
    WEFT_ASSERT(at <= log->size && size <= log->size - at);
    *status = WEFT_OK;
    if (log->bytes) return log->bytes + at;
    log->window.size = 0;
    unsigned char *bytes = weft__buffer_extend(&log->window, size);
    const int64_t count = bytes ? weft__file_read(log->file, at, bytes, size) : 0;
    if (!bytes)
        *status = weft__env_no_memory(log->env, "read a record of the log");
    else if (count < 0)
        *status = weft__env_fail_os(log->env, (int)count, "read the log", NULL);
    else if ((size_t)count < size)
        *status = weft__log_damaged(log, "was cut from the file while it was being replayed");
    return *status == WEFT_OK ? bytes : NULL;
}

static weft_status open_file(struct log_reader *log, const char *path) {
    log->file = weft__file_open(path);
    const int64_t size = log->file < 0 ? log->file : weft__file_size(log->file);
    if (size < 0) return weft__env_fail_os(log->env, (int)size, "open the log", path);
    log->size = (uint64_t)size;
    return WEFT_OK;
}

weft_status weft__log_open(struct log_reader *log, const struct env *env,
                           const weft_replay_desc *desc) {
    *log = (struct log_reader){.env = env,
                               .bytes = desc->bytes,
                               .file = -1,
                               .size = desc->size,
                               .max_record_size =
                                   desc->max_record_size ? desc->max_record_size : SIZE_MAX / 2,
                               .next_at = LOG_HEADER_SIZE,
                               .window.env = env};
    weft_status status = desc->path ? open_file(log, desc->path) : WEFT_OK;
    if (status != WEFT_OK) return status;
    const unsigned char *header =
        log->size < LOG_HEADER_SIZE ? NULL : fetch(log, 0, LOG_HEADER_SIZE, &status);
    if (status != WEFT_OK) return status;
    const uint64_t version = header ? log_load(header + LOG_MAGIC_SIZE, 4) : 0;
    if (!version || memcmp(header, LOG_MAGIC, LOG_MAGIC_SIZE) != 0)
        return weft__env_fail(env, WEFT_ERR_FORMAT,
                              "this is not a replay log; give one that a weft_recorder wrote");
    if (version > WEFT_LOG_VERSION)
        return weft__env_fail(env, WEFT_ERR_VERSION,
                              "the log has format %" PRIu64
                              ", and this Weft reads up to %d; use a newer one",
                              version, WEFT_LOG_VERSION);
    log->version = (uint32_t)version;
    return WEFT_OK;
}

void weft__log_close(struct log_reader *log) {
    if (log->file >= 0) weft__file_close(log->file);
    weft__buffer_free(&log->window);
}

weft_status weft__log_damaged(const struct log_reader *log, const char *how) {
    return weft__env_fail(log->env, WEFT_ERR_FORMAT,
                          "the log is damaged: its record at byte %" PRIu64
                          " %s; only the ticks before it replay",
                          log->record_at, how);
}

weft_status weft__log_next(struct log_reader *log, struct record *record) {
    *record = (struct record){.cut = true};
    const uint64_t at = log->record_at = log->next_at, left = log->size - at;
    if (left < RECORD_HEAD_SIZE + RECORD_TAIL_SIZE) return WEFT_OK;
    weft_status status;
    const unsigned char *head = fetch(log, at, RECORD_HEAD_SIZE, &status);
    if (!head) return status;
    if (log_load(head + RECORD_CHECK_AT, 4) != log_head_check(head))
        return weft__log_damaged(log, "has a head that fails its check");
    const uint32_t kind = (uint32_t)log_load(head, 4);
    const uint64_t size = log_load(head + RECORD_SIZE_AT, 8);
    if (size > left - RECORD_HEAD_SIZE - RECORD_TAIL_SIZE) return WEFT_OK;
    if (size > log->max_record_size)
        return weft__env_fail(log->env, WEFT_ERR_LIMIT,
                              "the log has a record of %" PRIu64
                              " bytes; raise .max_record_size from %" PRIu64,
                              size, log->max_record_size);

    const unsigned char *payload =
        fetch(log, at + RECORD_HEAD_SIZE, size + RECORD_TAIL_SIZE, &status);
    if (!payload) return status;
    if (log_load(payload + size, 8) != XXH3_64bits(payload, size))
        return weft__log_damaged(log, "fails its checksum");
    log->next_at = at + RECORD_HEAD_SIZE + size + RECORD_TAIL_SIZE;
    *record = (struct record){.kind = kind, .payload = {.at = payload, .left = size}};
    return WEFT_OK;
}

static struct cursor take(struct cursor *cursor, uint64_t size) {
    if (cursor->bad || size > cursor->left) return *cursor = (struct cursor){.bad = true};
    const struct cursor part = {.at = cursor->at, .left = size};
    cursor->at += size;
    cursor->left -= size;
    return part;
}

uint64_t weft__cursor_number(struct cursor *cursor, size_t width) {
    const struct cursor part = take(cursor, width);
    return log_load(part.at, part.left);
}

struct cursor weft__cursor_blob(struct cursor *cursor) {
    return take(cursor, weft__cursor_number(cursor, 8));
}

const char *weft__cursor_text(struct cursor *cursor, size_t max_length) {
    const struct cursor part = weft__cursor_blob(cursor);
    const char *text = (const char *)part.at;
    if (part.left && part.left - 1 <= max_length && strnlen(text, part.left) == part.left - 1)
        return text;
    *cursor = (struct cursor){.bad = true};
    return "";
}
