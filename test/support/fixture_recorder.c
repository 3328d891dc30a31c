// The diagnostics recorder. One lock serves all recorders, so that a zeroed one needs no set-up.
#include "test/support/fixture_recorder.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void record(void *user, weft_status status, const char *message) {
    recorder *log = user;
    pthread_mutex_lock(&lock);
    if (log->count < RECORDER_KEPT) {
        log->statuses[log->count] = status;
        snprintf(log->messages[log->count], RECORDER_MESSAGE, "%s", message);
    }
    log->count++;
    log->digest = XXH64(message, strlen(message), log->digest + status);
    pthread_mutex_unlock(&lock);
}

weft_diagnostics recorder_hooks(recorder *log) {
    return (weft_diagnostics){record, log};
}

bool recorder_has(const recorder *log, weft_status status, const char *text) {
    bool found = false;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < log->count && i < RECORDER_KEPT; i++) {
        found |= log->statuses[i] == status && strstr(log->messages[i], text);
    }
    pthread_mutex_unlock(&lock);
    return found;
}

void recorder_clear(recorder *log) {
    pthread_mutex_lock(&lock);
    log->count = 0;
    pthread_mutex_unlock(&lock);
}
