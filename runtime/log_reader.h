// Splits a log into checked records. The bytes may be anything: a size is believed only once its
// check has passed and the log is known to be that long.
#ifndef WEFT_RUNTIME_LOG_READER_H
#define WEFT_RUNTIME_LOG_READER_H

#include "runtime/buffer.h"

#include <weft/replay.h>

typedef struct LogReader {
    const Owner *owner;
    const unsigned char *bytes; ///< NULL for a file.
    int file;                   ///< Negative when there is none.
    uint64_t size, max_record_size;
    uint64_t record_at, next_at; ///< Where the last record began, and the next one does.
    Buffer window;               ///< What was last read from the file.
} LogReader;

/// Bytes being taken apart. Taking too many sets `bad`, and from then on gives zeros.
typedef struct Cursor {
    const unsigned char *at;
    size_t left;
    bool bad;
} Cursor;

typedef struct Record {
    bool cut; ///< The log ends before a whole record; the rest is unset.
    uint32_t kind;
    Cursor payload; ///< Lasts until the next record is read.
} Record;

/// Checks the header. Whatever it returns, close the reader.
weft_status weft__log_open(LogReader *log, const Owner *owner, const weft_replay_desc *desc);
void weft__log_close(LogReader *log);

weft_status weft__log_next(LogReader *log, Record *record);

/// Reports that the last record is damaged, and how.
weft_status weft__log_damaged(const LogReader *log, const char *how);

uint64_t weft__cursor_number(Cursor *cursor, size_t width);
Cursor weft__cursor_blob(Cursor *cursor);
const char *weft__cursor_text(Cursor *cursor, size_t max_length);

#endif
