// Checks of results against values that must never change.
#ifndef WEFT_TEST_PINNED_PINNED_H
#define WEFT_TEST_PINNED_PINNED_H

#include "test/support/fixture.h"

#define PINNED_FOLDER WEFT_SOURCE_DIR "/test/pinned/"

/// The worker counts at which each result must come out. 0 is linear mode.
enum { WORKER_COUNTS = 4 };
extern const uint32_t worker_counts[WORKER_COUNTS];

/// A failure prints both values in hexadecimal, and the test goes on.
#define CHECK_PINNED(got, pinned) check_pinned(__FILE__, __LINE__, #got, got, pinned)
void check_pinned(const char *file, int line, const char *text, uint64_t got, uint64_t pinned);

/// The XXH64 of the bytes, which it frees.
uint64_t checksum_and_free(weft_buffer bytes);

/// The bytes are those of the file of that name in this folder. If not, they are written beside the
/// test program, to be compared with it.
void check_pinned_file(const char *name, weft_buffer bytes);

/// The bytes last until the next call.
weft_buffer read_stored(const char *path);

#endif
