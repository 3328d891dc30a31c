// The transport: each rank shows its buffers, and the others copy from them between two barriers.
#include "test/cluster/ranks.h"

#include <stdio.h>
#include <stdlib.h>

static bool exchange(void *user, const weft_buffer *to, weft_buffer *from) {
    rank *const self = user;
    job_of_threads *const job = self->job;
    const uint32_t own = self->transport.rank;
    job->outgoing[own] = to;
    self->exchanges++;
    pthread_barrier_wait(&job->barrier);
    for (uint32_t r = 0; r < job->count; r++) {
        if (r == own) continue;
        const weft_sink sink = weft_buffer_sink(&from[r]);
        if (!sink.write(sink.user, job->outgoing[r][own].bytes, job->outgoing[r][own].size))
            abort();
        if (self->tamper) self->tamper(self, r, &from[r]);
        self->bytes_sent += to[r].size;
    }
    pthread_barrier_wait(&job->barrier);
    return self->exchanges != self->failing_exchange;
}

static void keep_message(void *user, weft_status status, const char *message) {
    rank *const self = user;
    pthread_mutex_lock(&self->job->lock);
    const size_t length = strlen(self->messages);
    (void)snprintf(self->messages + length, sizeof self->messages - length, "%s\n", message);
    if (!self->first_told) self->first_told = status;
    pthread_mutex_unlock(&self->job->lock);
}

static void *start_rank(void *arg) {
    rank *const self = arg;
    self->job->body(self);
    return NULL;
}

job_of_threads *run_ranks(uint32_t count, void (*body)(rank *self), const void *arg) {
    job_of_threads *const job = calloc(1, sizeof *job);
    if (!job || pthread_barrier_init(&job->barrier, NULL, count) ||
        pthread_mutex_init(&job->lock, NULL))
        abort();
    job->count = count;
    job->body = body;
    pthread_t threads[MOST_RANKS];
    for (uint32_t r = count; r--;) {
        rank *const self = &job->ranks[r];
        *self = (rank){job, {r, count, self, exchange}, {keep_message, self}, .arg = arg};
        if (r && pthread_create(&threads[r], NULL, start_rank, self)) abort();
    }
    body(&job->ranks[0]);
    for (uint32_t r = 1; r < count; r++) pthread_join(threads[r], NULL);
    pthread_barrier_destroy(&job->barrier);
    pthread_mutex_destroy(&job->lock);
    return job;
}

void keep(rank *self, uint64_t result) {
    if (self->result_count == MOST_RESULTS) abort();
    self->results[self->result_count++] = result;
}

bool same_results(const job_of_threads *job, const job_of_threads *oracle) {
    const rank *const first = &oracle->ranks[0];
    bool same = first->result_count > 0;
    for (uint32_t r = 0; r < job->count; r++) {
        same &= job->ranks[r].result_count == first->result_count &&
                memcmp(job->ranks[r].results, first->results, sizeof first->results) == 0;
    }
    return same;
}
