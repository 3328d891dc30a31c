// The other ranks. In an exchange every rank hears from every other which call it is in and how it
// has failed, so all of them leave the exchange with the same first failure.
#ifndef WEFT_CLUSTER_PEERS_H
#define WEFT_CLUSTER_PEERS_H

#include "runtime/cluster/bytes.h"
#include "runtime/cluster/failure.h"

enum call {
    CALL_CREATE,
    CALL_DESTROY,
    CALL_TICK,
    CALL_HASH,
    CALL_BALANCE,
    CALL_SET_ENABLED,
    CALL_SAVE,
    CALL_LOAD,
    CALL_GATHER,
    CALLS
};

/// Starts each message. The body follows, and then the text of a failure.
struct header {
    uint8_t call, float_mode, status, breaks;
    uint16_t wish, text_size;
    uint32_t tile, place;
    uint64_t key, argument;
};

struct peer {
    // Exchanges use each of two in turn, so a body outlasts the next exchange.
    struct bytes out[2];
    struct reader body; // What it sent in the last exchange.
};

struct peers {
    weft_transport transport;
    weft_diagnostics diagnostics;
    struct peer *at;
    weft_buffer *to, *from[2];
    uint64_t exchanges, bytes_sent, exchange_ns;
    bool in_call;
    enum call call;
    uint64_t argument;
    /// Set before an exchange; afterwards it says whether any rank had set it.
    bool wish;
    struct failure failure; // The first of this call; or what broke the cluster.
    struct {
        struct header header;
        char text[FAILURE_TEXT];
    } bare; // The message for a rank that gets no body, which needs no memory.
};

/// Returns false if the C library has no memory. Closing is safe after that.
bool weft__peers_open(struct peers *peers, weft_transport transport, const weft_allocator *memory);
void weft__peers_close(struct peers *peers);

/// Begins a collective call, whose arguments all ranks must share; or reports why it cannot.
weft_status weft__call_begin(struct peers *peers, enum call call, uint64_t argument);

/// Ends it, and reports and returns its first failure. Any that does not break the cluster must
/// have been through an exchange.
weft_status weft__call_end(struct peers *peers);

/// The body of the next message to a rank, which may be this one.
struct bytes *weft__body_for(struct peers *peers, uint32_t rank);

void weft__put_to_all(struct peers *peers, const void *bytes, size_t size);

/// Returns the call's first failure so far. If that breaks the cluster, or the ranks are in
/// different calls, all bodies are empty.
weft_status weft__exchange(struct peers *peers);

/// Notes a failure that concerns this rank, and no tile.
#define RANK_FAILS(peers, status, breaks, ...)                                                     \
    (void)weft__note_failure(&(peers)->failure,                                                    \
                             (struct cause){status, breaks, 0, (peers)->transport.rank, 0},        \
                             __VA_ARGS__)

COLD void weft__rank_has_no_memory(struct peers *peers, bool breaks);

/// Breaks the cluster unless the body was read to its end without a fault.
void weft__check_body(struct peers *peers, uint32_t rank);

static inline bool is_broken(const struct peers *peers) {
    return peers->failure.cause.breaks;
}

#endif
