// Splits a log into checked records. The bytes may be anything: a size is trusted only once its
// check has passed and the log is known to be that long.
#ifndef WEFT_RUNTIME_LOG_READER_H
#define WEFT_RUNTIME_LOG_READER_H

#include "runtime/buffer.h"

#include <weft/replay.h>

struct log_reader {
    const struct env *env;
    const unsigned char *bytes; ///< NULL for a file.
    int file;                   ///< Negative when there is none.
    uint32_t version;
    uint64_t size, max_record_size;
    uint64_t record_at, next_at; ///< Where the last record began, and the next one does.
    struct buffer window;        ///< What was last read from the file.
};

/// Bytes being taken apart. Taking too many sets `bad`, and from then on gives zeros.
struct cursor {
    const unsigned char *at;
    size_t left;
    bool bad;
};

struct record {
    bool cut; ///< The log ends before a whole record; the rest is unset.
    uint32_t kind;
    struct cursor payload; ///< Lasts until the next record is read.
};

/// Checks the header. Whatever it returns, close the reader.
weft_status weft__log_open(struct log_reader *log, const struct env *env,
                           const weft_replay_desc *desc);
void weft__log_close(struct log_reader *log);

weft_status weft__log_next(struct log_reader *log, struct record *record);

/// Reports that the last record is damaged, and how.
weft_status weft__log_damaged(const struct log_reader *log, const char *how);

uint64_t weft__cursor_number(struct cursor *cursor, size_t width);
struct cursor weft__cursor_blob(struct cursor *cursor);
const char *weft__cursor_text(struct cursor *cursor, size_t max_length);

#endif
