// Keeps diagnostics for a test to look at. Any thread may report; a zeroed recorder is ready.
#ifndef WEFT_TEST_FIXTURE_RECORDER_H
#define WEFT_TEST_FIXTURE_RECORDER_H

#include <weft/base.h>

enum { RECORDER_KEPT = 32, RECORDER_MESSAGE = 512 };

typedef struct recorder {
    size_t count; ///< Since the last clear; the first RECORDER_KEPT are below.
    weft_status statuses[RECORDER_KEPT];
    char messages[RECORDER_KEPT][RECORDER_MESSAGE];
    uint64_t digest; ///< Of every status and message so far, in order. Clearing keeps it.
} recorder;

weft_diagnostics recorder_hooks(recorder *log);

/// Whether a kept diagnostic has the status, and a message that contains `text`.
bool recorder_has(const recorder *log, weft_status status, const char *text);

void recorder_clear(recorder *log);

#endif
