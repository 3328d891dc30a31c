// Ranks as threads, over a transport that needs no MPI. A rank that is left waiting hangs the test.
#ifndef WEFT_TEST_CLUSTER_RANKS_H
#define WEFT_TEST_CLUSTER_RANKS_H

#include <pthread.h>
#include <weft/cluster.h>

enum { MOST_RANKS = 16, MOST_RESULTS = 64 };

typedef struct rank {
    struct job_of_threads *job;
    weft_transport transport;
    weft_diagnostics diagnostics; ///< It keeps the messages.
    const void *arg;
    size_t exchanges, bytes_sent;
    size_t failing_exchange; ///< Counted from 1: the transport does it, and then says it failed.
    /// May change what has come from a rank.
    void (*tamper)(struct rank *rank, uint32_t sender, weft_buffer *message);
    char messages[4096]; ///< With a line break after each, as many as fit.
    weft_status first_told;
    uint64_t results[MOST_RESULTS];
    size_t result_count;
    uint64_t own; ///< A result that the ranks need not share.
} rank;

typedef struct job_of_threads {
    rank ranks[MOST_RANKS];
    uint32_t count;
    void (*body)(rank *self);
    const weft_buffer *outgoing[MOST_RANKS];
    pthread_barrier_t barrier;
    pthread_mutex_t lock;
} job_of_threads;

/// Runs `body` on so many ranks, and returns when all have ended. Free the result.
job_of_threads *run_ranks(uint32_t count, void (*body)(rank *self), const void *arg);

void keep(rank *self, uint64_t result);

/// Whether all ranks of the first kept the same results as rank 0 of the second.
bool same_results(const job_of_threads *job, const job_of_threads *oracle);

#endif
