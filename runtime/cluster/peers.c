// Exchanges between ranks, and the headers by which they agree.
#include "runtime/cluster/peers.h"

#include <float.h>
#include <stdlib.h>

enum { TRIM_EVERY = 64 };

static const char *const call_names[CALLS] = {
    "weft_cluster_create", "weft_cluster_destroy", "weft_cluster_tick",
    "weft_cluster_hash",   "weft_cluster_balance", "weft_cluster_set_enabled",
    "weft_cluster_save",   "weft_cluster_load",    "weft_cluster_gather"};

bool weft__peers_open(struct peers *peers, weft_transport transport, const weft_allocator *memory) {
    const size_t ranks = transport.ranks;
    peers->transport = transport;
    peers->at = calloc(ranks, sizeof *peers->at);
    peers->to = calloc(3 * ranks, sizeof *peers->to);
    if (!peers->at || !peers->to) return false;
    peers->from[0] = peers->to + ranks;
    peers->from[1] = peers->to + 2 * ranks;
    for (size_t r = 0; r < ranks; r++)
        peers->at[r].out[0].memory = peers->at[r].out[1].memory = memory;
    return true;
}

void weft__peers_close(struct peers *peers) {
    for (uint32_t r = 0; peers->from[0] && r < peers->transport.ranks; r++) {
        for (int turn = 0; turn < 2; turn++) {
            weft__bytes_free(&peers->at[r].out[turn]);
            weft_buffer_free(&peers->from[turn][r]);
        }
    }
    free(peers->at);
    free(peers->to);
}

weft_status weft__call_begin(struct peers *peers, enum call call, uint64_t argument) {
    if (peers->in_call) {
        return weft__tell(peers->diagnostics, WEFT_ERR_BUSY,
                          "%s was called inside %s; call it afterwards", call_names[call],
                          call_names[peers->call]);
    }
    if (is_broken(peers)) {
        return weft__tell(
            peers->diagnostics, peers->failure.cause.status,
            "%s was called on a broken cluster; start again from a checkpoint. It broke because %s",
            call_names[call], peers->failure.text);
    }
    peers->in_call = true;
    peers->call = call;
    peers->argument = argument;
    peers->failure.cause = (struct cause){0};
    return WEFT_OK;
}

weft_status weft__call_end(struct peers *peers) {
    const struct failure *const failure = &peers->failure;
    // The others hear of it in their next exchange, whichever call that is part of.
    if (is_broken(peers) && !failure->shared) (void)weft__exchange(peers);
    if (failure->cause.status && !failure->told)
        weft__tell(peers->diagnostics, failure->cause.status, "%s", failure->text);
    peers->in_call = false;
    return failure->cause.status;
}

static struct bytes *out_to(const struct peers *peers, uint32_t rank) {
    return &peers->at[rank].out[peers->exchanges % 2];
}

struct bytes *weft__body_for(struct peers *peers, uint32_t rank) {
    struct bytes *const out = out_to(peers, rank);
    if (!out->size) (void)extend(out, sizeof(struct header));
    return out;
}

void weft__put_to_all(struct peers *peers, const void *bytes, size_t size) {
    for (uint32_t r = 0; size && r < peers->transport.ranks; r++)
        put_bytes(weft__body_for(peers, r), bytes, size);
}

void weft__rank_has_no_memory(struct peers *peers, bool breaks) {
    RANK_FAILS(peers, WEFT_ERR_NO_MEMORY, breaks, "rank %u had no memory for %s",
               peers->transport.rank, call_names[peers->call]);
}

void weft__check_body(struct peers *peers, uint32_t rank) {
    if (!peers->at[rank].body.failed && !peers->at[rank].body.left) return;
    RANK_FAILS(peers, WEFT_ERR_FORMAT, true, "rank %u got a damaged message from rank %u in %s",
               peers->transport.rank, rank, call_names[peers->call]);
}

/// Tells the ways of rounding and of treating denormals apart, alike on every processor.
static uint8_t probe_float_mode(void) {
    const volatile double one = 1, half_step = DBL_EPSILON / 2, least = DBL_MIN,
                          denormal = DBL_MIN / 4;
    const volatile double quarter = least / 4;
    uint64_t bits;
    memcpy(&bits, &(double){quarter}, sizeof bits);
    return (uint8_t)((one + half_step > one) | (-one - half_step < -one) << 1 |
                     (one - half_step / 4 < one) << 2 | !bits << 3 | (denormal * 8 == 0) << 4);
}

static void write_header(struct peers *peers) {
    const struct failure *const failure = &peers->failure;
    const struct cause cause = failure->shared ? (struct cause){0} : failure->cause;
    const size_t text_size = cause.status ? strlen(failure->text) : 0;
    peers->bare.header =
        (struct header){(uint8_t)peers->call, probe_float_mode(), (uint8_t)cause.status,
                        cause.breaks,         peers->wish,        (uint16_t)text_size,
                        cause.tile,           cause.place,        cause.key,
                        peers->argument};
    memcpy(peers->bare.text, failure->text, text_size);
}

/// A tick cannot go on without a body, but any other call can be given up.
static void seal(struct peers *peers) {
    write_header(peers);
    bool whole = true;
    for (uint32_t r = 0; r < peers->transport.ranks; r++) {
        struct bytes *const out = out_to(peers, r);
        if (out->size) put_bytes(out, peers->bare.text, peers->bare.header.text_size);
        whole &= !out->failed;
    }
    if (!whole) weft__rank_has_no_memory(peers, peers->call == CALL_TICK);
    if (!whole) write_header(peers);
    for (uint32_t r = 0; r < peers->transport.ranks; r++) {
        const struct bytes *const out = out_to(peers, r);
        if (out->size && whole && !is_broken(peers)) {
            memcpy(out->at, &peers->bare.header, sizeof(struct header));
            peers->to[r] = (weft_buffer){(unsigned char *)out->at, out->size, out->size};
        } else {
            const size_t size = sizeof(struct header) + peers->bare.header.text_size;
            peers->to[r] = (weft_buffer){(unsigned char *)&peers->bare, size, size};
        }
    }
}

static bool transmit(struct peers *peers, weft_buffer *from) {
    const weft_transport *const transport = &peers->transport;
    const weft_buffer own = peers->to[transport->rank];
    peers->to[transport->rank] = (weft_buffer){0};
    for (uint32_t r = 0; r < transport->ranks; r++) {
        if (peers->exchanges % TRIM_EVERY < 2 && from[r].size < from[r].capacity / 4)
            weft_buffer_free(&from[r]);
        from[r].size = 0;
        peers->bytes_sent += peers->to[r].size;
    }
    const uint64_t start = weft__now_ns();
    const bool sent =
        transport->ranks == 1 || transport->exchange(transport->user, peers->to, from);
    peers->exchange_ns += weft__now_ns() - start;
    for (uint32_t r = 0; r < transport->ranks; r++) {
        const weft_buffer message = r == transport->rank ? own : from[r];
        peers->at[r].body =
            (struct reader){(const char *)message.bytes, sent ? message.size : 0, false};
    }
    return sent;
}

/// Takes the header and the text off a rank's message, and notes its failure.
static bool open_message(struct peers *peers, uint32_t rank, struct header *header) {
    struct reader *const body = &peers->at[rank].body;
    if (!take_item(body, header, sizeof *header) ||
        !expect(body, header->call < CALLS && header->text_size <= body->left &&
                          (header->status || !header->breaks))) {
        return false;
    }
    body->left -= header->text_size;
    const struct cause cause = {header->status, header->breaks, header->tile, header->place,
                                header->key};
    if (cause.status && rank != peers->transport.rank)
        (void)weft__note_failure(&peers->failure, cause, "%.*s", header->text_size,
                                 body->at + body->left);
    return true;
}

static bool same_call(const struct header *a, const struct header *b) {
    return a->call == b->call && a->argument == b->argument && a->float_mode == b->float_mode;
}

/// It hides the failures that do not break the cluster, since those belong to different calls.
static void note_conflict(struct peers *peers, const struct header *first,
                          const struct header *other, uint32_t rank, bool breaks) {
    if (is_broken(peers)) return;
    const struct cause cause = {.status = WEFT_ERR_CONFLICT, .breaks = breaks};
    struct failure *const failure = &peers->failure;
    failure->cause = (struct cause){0};
    if (first->call != other->call) {
        weft__note_failure(
            failure, cause,
            "rank %u called %s while rank 0 called %s; every rank must make the same calls", rank,
            call_names[other->call], call_names[first->call]);
    } else if (first->float_mode != other->float_mode) {
        weft__note_failure(failure, cause,
                           "rank %u is in another floating-point mode than rank 0; give all the "
                           "same rounding and flushing of denormals",
                           rank);
    } else {
        weft__note_failure(failure, cause, "rank %u called %s with %s than rank 0", rank,
                           call_names[first->call],
                           first->call == CALL_TICK ? "another dt" : "other arguments");
    }
}

/// Returns whether the bodies are of use.
static bool read_headers(struct peers *peers) {
    struct header first = {0}, odd = {0};
    uint32_t odd_rank = 0;
    bool past_return = false; // Some rank cannot take its call back.
    peers->wish = false;
    for (uint32_t r = 0; r < peers->transport.ranks; r++) {
        struct header header;
        if (!open_message(peers, r, &header)) {
            weft__check_body(peers, r);
            return false;
        }
        if (!r) first = header;
        if (!odd_rank && !same_call(&first, &header)) odd = header, odd_rank = r;
        past_return |=
            header.call == CALL_TICK || header.call == CALL_DESTROY || header.call == CALL_CREATE;
        peers->wish |= header.wish != 0;
    }
    if (odd_rank) note_conflict(peers, &first, &odd, odd_rank, past_return);
    peers->failure.shared = true;
    return !odd_rank && !is_broken(peers);
}

weft_status weft__exchange(struct peers *peers) {
    bool usable = false;
    if (!is_broken(peers) || !peers->failure.shared) {
        seal(peers);
        const bool was_broken = is_broken(peers);
        if (transmit(peers, peers->from[peers->exchanges++ % 2])) {
            usable = read_headers(peers);
        } else if (!was_broken) {
            RANK_FAILS(peers, WEFT_ERR_OS, true, "the transport failed on rank %u in %s",
                       peers->transport.rank, call_names[peers->call]);
        }
        peers->failure.shared |= was_broken;
    }
    for (uint32_t r = 0; r < peers->transport.ranks; r++) {
        weft__bytes_clear(out_to(peers, r));
        if (!usable) peers->at[r].body = (struct reader){0};
    }
    return peers->failure.cause.status;
}
