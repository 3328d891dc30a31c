// Every unconfirmed change is sent again in each packet, while there is room for them all. If there
// is not, what the client owns gets up to a third of the room, and the rest goes by how long it has
// waited. Each channel keeps an eighth, and no record takes over a third, so the first always fits.
#include "ecs/net/state_writer.h"

#include "ecs/core/check.h"
#include "ecs/net/record_writer.h"

enum {
    UNSENT_WEIGHT = 4, // How much faster a new change's priority grows than a repeat's.
    MOST_MISFITS = 4,  // Records that are tried and do not fit, before the packet counts as full.
    LARGE_PACKETS = 8, // Large values are queued until they would fill so many.
};

struct writing {
    const weft_sender *sender;
    struct lane *lane;
    struct session *session;
    struct bit_writer writer;
    uint32_t track_bits; // Of a track; or if they ascend, the plain ones of a gap.
    bool ascending;
    uint32_t next_track; // Where the next gap starts.
};

/// Takes in what the client has said of the frames in the seen track's window.
ALWAYS_INLINE void settle(struct session *session, struct seen_track *seen_track) {
    if (!seen_track->sends || session->acked < seen_track->window) return;
    const uint32_t past = session->acked - seen_track->window;
    // Bit 31 of `ack_bits` is for `acked` itself.
    const uint32_t arrived =
        past < 2 * ACK_BITS - 1
            ? seen_track->sends & (uint32_t)((uint64_t)session->ack_bits << 32 >> (63 - past))
            : 0;
    if (arrived) {
        seen_track->confirmed = seen_track->window + bit_length(arrived) - 1;
        session->initial -= seen_track->initial;
        seen_track->initial = false;
    }
    seen_track->sends = past < ACK_BITS - 1 ? seen_track->sends >> (past + 1) : 0;
    seen_track->window = session->acked + 1;
}

/// Lists the seen tracks that need a record, and drops those that are known to have left.
static void find_due(const struct writing *writing) {
    struct session *const session = writing->session;
    const uint32_t *const changed = writing->sender->changed.at;
    uint32_t *const due = writing->lane->due.at, count = 0, kept = 0, gone = 0;
    struct seen_track *const seen_tracks = session->seen_tracks.at;
    for (uint32_t i = 0, end = session->seen_tracks.count; i < end; i++) {
        due[count] = i;
        count +=
            changed[seen_tracks[i].track] > seen_tracks[i].confirmed || !seen_tracks[i].confirmed;
    }
    for (uint32_t i = 0; i < count; i++) {
        struct seen_track *const seen_track = &seen_tracks[due[i]];
        __builtin_prefetch(&writing->sender->tracks.at[seen_track->track].reset);
        __builtin_prefetch(writing->sender->tracks.at[seen_track->track].shared + 1);
        settle(session, seen_track);
        if (UNLIKELY(seen_track->leaving)) {
            gone += seen_track->confirmed != 0;
        } else if (changed[seen_track->track] <= seen_track->confirmed) {
            continue;
        }
        if (!seen_track->waits_since &&
            (seen_track->leaving ? 1 : changed[seen_track->track]) > seen_track->last_sent) {
            seen_track->waits_since = writing->sender->frame;
        }
        due[kept++] = due[i];
    }
    // From the back, so that the seen track which fills a hole is last among the due, or not there.
    for (uint32_t i = kept; gone && i--;) {
        const uint32_t place = due[i];
        if (!seen_tracks[place].leaving || !seen_tracks[place].confirmed) continue;
        const uint32_t last = --session->seen_tracks.count;
        seen_tracks[place] = seen_tracks[last];
        if (due[kept - 1] != last) memmove(due + i, due + i + 1, (kept - i - 1) * sizeof *due);
        kept--;
        gone--;
    }
    writing->lane->due.count = kept;
}

static bool is_owner(const struct writing *writing, const struct track *track) {
    return track->owner == writing->session->number;
}

static void begin_records(struct writing *writing, bool ascending) {
    const uint32_t last = writing->sender->tracks.count - 1;
    // A little under the mean gap, and enough that the rest of any gap fits in a gamma.
    const uint32_t gap = last / (uint32_t)min_size(writing->lane->due.count + 1, 1 << 13) / 2;
    writing->ascending = ascending;
    writing->track_bits = bit_length(ascending ? gap : last);
    put_bits(&writing->writer, writing->track_bits << 1 | ascending, 6);
}

ALWAYS_INLINE void put_record_head(struct writing *writing, enum record_kind kind, uint32_t track) {
    struct bit_writer *const writer = &writing->writer;
    put_bits(writer, kind == RECORD_CHANGES ? 1 : kind << 1, kind == RECORD_CHANGES ? 1 : 3);
    if (writing->ascending) {
        track -= writing->next_track;
        put_gamma(writer, (track >> writing->track_bits) + 1);
    }
    put_bits(writer, track & low_bits(writing->track_bits), writing->track_bits);
}

/// Puts nothing if all that changed is hidden from this client.
ALWAYS_INLINE void put_record(struct writing *writing, const struct seen_track *seen_track) {
    struct bit_writer *const writer = &writing->writer;
    const struct track *const track = &writing->sender->tracks.at[seen_track->track];
    const uint32_t since = seen_track->confirmed;
    if (UNLIKELY(seen_track->leaving)) {
        put_record_head(writing, RECORD_LEAVES, seen_track->track);
        return;
    }
    const bool whole = since < track->reset, owned = is_owner(writing, track);
    if (LIKELY(!whole && !owned && since >= track->shared_from && since < track->shared_until)) {
        put_record_head(writing, RECORD_CHANGES, seen_track->track);
        const uint64_t *word = track->shared;
        uint32_t left = track->shared_bits;
        for (; left > MOST_BITS; left -= MOST_BITS) put_bits(writer, *word++, MOST_BITS);
        put_bits(writer, *word, left);
        return;
    }
    const struct bit_writer before = *writer;
    if (!whole) {
        put_record_head(writing, owned ? RECORD_OWNED_CHANGES : RECORD_CHANGES, seen_track->track);
    } else {
        put_record_head(writing, RECORD_WHOLE, seen_track->track);
        put_bits(writer, owned, 1);
        put_number(writer, track->entity >> 33);
        put_number(writer, writing->sender->protocol.state_count - track->first_large);
    }
    struct excerpt excerpt = {
        .end = track->first_large, .since = whole ? 0 : since, .owned = owned};
    if (!weft__parts_put(writer, writing->sender->protocol.items.at, track->parts, &excerpt) &&
        !whole) {
        *writer = before;
    }
}

/// A record that had nothing in it counts as confirmed.
ALWAYS_INLINE void note_sent(const struct writing *writing, struct seen_track *seen_track,
                             bool empty) {
    const uint32_t frame = writing->sender->frame;
    if (UNLIKELY(empty)) {
        seen_track->confirmed = frame;
        seen_track->sends = 0;
    } else {
        if (!seen_track->sends) seen_track->window = frame;
        if (frame - seen_track->window < ACK_BITS)
            seen_track->sends |= 1U << (frame - seen_track->window);
        if (seen_track->waits_since)
            writing->session->stats
                .waits[min_size(frame - seen_track->waits_since, WEFT_NET_WAITS - 1)]++;
    }
    seen_track->waits_since = 0;
    seen_track->last_sent = frame;
    seen_track->was_sent = true;
}

/// Keys with the greatest first.
struct heap {
    uint64_t *keys;
    uint32_t count;
};

static void sift(struct heap heap, uint32_t at) {
    const uint64_t key = heap.keys[at];
    for (uint32_t child; (child = 2 * at + 1) < heap.count; at = child) {
        child += child + 1 < heap.count && heap.keys[child + 1] > heap.keys[child];
        if (heap.keys[child] <= key) break;
        heap.keys[at] = heap.keys[child];
    }
    heap.keys[at] = key;
}

static void order_heap(struct heap heap) {
    for (uint32_t at = heap.count / 2; at--;) sift(heap, at);
}

/// The seen track's place is in the low half.
static uint64_t pop(struct heap *heap) {
    const uint64_t top = heap->keys[0];
    heap->keys[0] = heap->keys[--heap->count];
    sift(*heap, 0);
    return top;
}

static uint64_t key_of(uint64_t priority, uint32_t place) {
    return min_size(priority, UINT32_MAX) << 32 | (uint32_t)~place;
}

/// Puts all records in order of their tracks, or none.
static bool put_all(struct writing *writing, size_t most_bits) {
    const struct bit_writer before = writing->writer;
    struct seen_track *const seen_tracks = writing->session->seen_tracks.at;
    const number_vec *const due = &writing->lane->due;
    struct heap heap = {writing->lane->ranked.at, due->count};
    for (uint32_t i = 0; i < due->count; i++)
        heap.keys[i] = key_of(~seen_tracks[due->at[i]].track, due->at[i]);
    order_heap(heap);
    begin_records(writing, true);
    while (heap.count) {
        const uint32_t place = ~(uint32_t)pop(&heap);
        const size_t bits = bits_written(&writing->writer);
        put_record(writing, &seen_tracks[place]);
        if (bits_written(&writing->writer) > most_bits) {
            writing->writer = before;
            return false;
        }
        const bool empty = bits_written(&writing->writer) == bits;
        if (!empty) writing->next_track = seen_tracks[place].track + 1;
        heap.keys[heap.count] = (uint64_t)place << 1 | empty; // The heap has given this up.
    }
    for (uint32_t i = 0; i < due->count; i++)
        note_sent(writing, &seen_tracks[heap.keys[i] >> 1], heap.keys[i] & 1);
    return true;
}

/// Puts records by priority, and returns how many are left, which stay among the keys.
static uint32_t put_best(struct writing *writing, struct heap heap, size_t most_bits) {
    uint64_t misfits[MOST_MISFITS];
    uint32_t misfit_count = 0;
    order_heap(heap);
    while (heap.count && misfit_count < MOST_MISFITS) {
        const uint64_t key = pop(&heap);
        struct seen_track *const seen_track = &writing->session->seen_tracks.at[~(uint32_t)key];
        const struct bit_writer before = writing->writer;
        put_record(writing, seen_track);
        if (bits_written(&writing->writer) <= most_bits) {
            note_sent(writing, seen_track, bits_written(&writing->writer) == bits_written(&before));
        } else {
            writing->writer = before;
            misfits[misfit_count++] = key;
        }
    }
    memcpy(heap.keys + heap.count, misfits, misfit_count * sizeof *misfits);
    return heap.count + misfit_count;
}

/// Returns how many records are left out.
static uint32_t put_by_priority(struct writing *writing, size_t most_bits) {
    const weft_sender *const sender = writing->sender;
    const number_vec *const due = &writing->lane->due;
    struct heap heap = {writing->lane->ranked.at, 0};
    begin_records(writing, false);
    for (int owned = 1; owned >= 0; owned--) {
        for (uint32_t i = 0; i < due->count; i++) {
            const struct seen_track *const seen_track =
                &writing->session->seen_tracks.at[due->at[i]];
            if (owned != is_owner(writing, &sender->tracks.at[seen_track->track])) continue;
            const uint64_t priority =
                seen_track->waits_since
                    ? (uint64_t)UNSENT_WEIGHT * (sender->frame - seen_track->waits_since + 1)
                    : sender->frame - seen_track->last_sent;
            heap.keys[heap.count++] = key_of(priority, due->at[i]);
        }
        heap.count =
            put_best(writing, heap,
                     owned ? bits_written(&writing->writer) + sender->record_bits + RECORD_HEAD_BITS
                           : most_bits);
    }
    return heap.count;
}

static void queue_large(const struct writing *writing, struct seen_track *seen_track) {
    const weft_sender *const sender = writing->sender;
    const struct track *const track = &sender->tracks.at[seen_track->track];
    byte_vec *const scratch = &writing->lane->scratch;
    uint64_t bits = (uint64_t)2 * RECORD_HEAD_BITS;
    for (uint32_t i = 0; i < track->parts->count; i++) {
        const struct part *const part = &track->parts->at[i];
        bits += weft__part_most_bits(track->parts, part, item_at(sender, part->item));
    }
    if (bits / 8 > MOST_MESSAGE) {
        writing->session->stats.status = writing->lane->status =
            weft__fail(sender->protocol.types, WEFT_ERR_LIMIT,
                       "one entity's replicated values may take over %d bytes", MOST_MESSAGE);
        return;
    }
    if (!lane_has(writing->lane,
                  VEC_RESERVE(sender->protocol.memory, *scratch, bits / 8 + WRITER_SLACK)))
        return;
    struct bit_writer writer = writer_at(scratch->at);
    struct excerpt excerpt = {.first = track->first_large,
                              .end = sender->protocol.state_count,
                              .since = seen_track->large_sent,
                              .owned = is_owner(writing, track)};
    put_bits(&writer, sender->frame, 32);
    put_number(&writer, seen_track->track);
    put_number(&writer, excerpt.end - excerpt.first);
    put_bits(&writer, (uint32_t)excerpt.owned << 1 | !excerpt.since, 2);
    const bool any = weft__parts_put(&writer, sender->protocol.items.at, track->parts, &excerpt);
    const uint32_t size = (uint32_t)end_byte(&writer);
    if ((!any && excerpt.since) ||
        lane_has(writing->lane, weft__channel_send(sender->protocol.memory,
                                                   &writing->session->channels[CHANNEL_LARGE],
                                                   scratch->at, size))) {
        seen_track->large_sent = sender->frame;
    }
}

/// A client drops the large values that are older than an entity's last whole record, so they wait
/// until it has confirmed one. A value that keeps changing is queued again behind all others.
static void queue_large_values(const struct writing *writing) {
    const weft_sender *const sender = writing->sender;
    struct session *const session = writing->session;
    struct heap heap = {writing->lane->ranked.at, 0};
    for (uint32_t i = 0; i < session->seen_tracks.count; i++) {
        struct seen_track *const seen_track = &session->seen_tracks.at[i];
        const struct track *const track = &sender->tracks.at[seen_track->track];
        if (seen_track->leaving || track->first_large == sender->protocol.state_count) continue;
        if (seen_track->confirmed < track->reset) {
            seen_track->large_sent = 0;
        } else if (!seen_track->large_sent || track->large_changed > seen_track->large_sent) {
            const uint32_t since = seen_track->large_sent ? seen_track->large_sent : track->reset;
            heap.keys[heap.count++] = key_of(sender->frame - since, i);
        }
    }
    order_heap(heap);
    while (heap.count && !session->stats.status && writing->lane->status != WEFT_ERR_NO_MEMORY &&
           unconfirmed(&session->channels[CHANNEL_LARGE]) <
               LARGE_PACKETS * sender->protocol.packet_size) {
        queue_large(writing, &session->seen_tracks.at[~(uint32_t)pop(&heap)]);
    }
}

static void put_head(struct writing *writing) {
    const weft_sender *const sender = writing->sender;
    const struct session *const session = writing->session;
    struct bit_writer *const writer = &writing->writer;
    put_bits(writer, sender->frame, 32);
    put_number(writer, sender->tick);
    put_number(writer, session->number);
    put_bits(writer, session->inputs_captured, 32);
    put_number(writer, session->inputs_received - session->inputs_captured);
    put_number(writer, session->stats.late_inputs);
    put_number(writer, session->heard_update);
    put_number(writer, zigzag(session->heard_update ? session->heard_tick - sender->tick : 0));
}

/// What a channel may take at least, with its segment's head.
static size_t reserved_for(const struct writing *writing, uint32_t channel) {
    const size_t share = (writing->sender->protocol.packet_size - PACKET_HEAD_BYTES) / 8;
    return SEGMENT_HEAD_BYTES + min_size(unconfirmed(&writing->session->channels[channel]), share);
}

static void put_segments(struct writing *writing) {
    for (uint32_t channel = 0; channel < CHANNEL_COUNT; channel++) {
        const size_t used = (bits_written(&writing->writer) + 7) / 8 + SEGMENT_HEAD_BYTES +
                            (channel == CHANNEL_EVENTS ? reserved_for(writing, CHANNEL_LARGE) : 0);
        weft__segment_put(&writing->writer, &writing->session->channels[channel],
                          writing->sender->protocol.packet_size - used, writing->sender->frame);
    }
}

static size_t write_state(const weft_sender *sender, struct lane *lane, struct session *session) {
    struct writing writing = {.sender = sender,
                              .lane = lane,
                              .session = session,
                              .writer = weft__packet_begin(&session->endpoint, session->packet)};
    const bool listening = is_listening(session);
    lane->due.count = 0;
    if (listening) {
        const weft_allocator *const memory = sender->protocol.memory;
        const size_t most = (size_t)session->seen_tracks.count + 1;
        if (!lane_has(lane, VEC_RESERVE(memory, lane->due, most) &&
                                VEC_RESERVE(memory, lane->ranked, most)))
            return 0;
        find_due(&writing);
        if (sender->has_large) queue_large_values(&writing);
    }
    put_head(&writing);
    const size_t most_bits =
        8 * (sender->protocol.packet_size - reserved_for(&writing, CHANNEL_EVENTS) -
             reserved_for(&writing, CHANNEL_LARGE)) -
        5;
    session->stats.waiting =
        put_all(&writing, most_bits) ? 0 : put_by_priority(&writing, most_bits);
    const bool complete = listening && !session->stats.waiting;
    const bool joined = session->first_frame && (complete || !session->initial);
    put_bits(&writing.writer, (uint32_t)joined << 4 | (uint32_t)complete << 3 | RECORD_END << 1, 5);
    put_segments(&writing);
    return weft__packet_end(&session->endpoint, &writing.writer);
}

void weft__state_write(const weft_sender *sender, struct lane *lane, struct session *session) {
    if (session->stats.status) return;
    session->packet_size = must_list_types(&session->endpoint)
                               ? weft__packet_of_types(&session->endpoint, session->packet)
                               : write_state(sender, lane, session);
    WEFT_ASSERT(session->packet_size <= sender->protocol.packet_size);
    session->frame = sender->frame;
    session->stats.silence += session->stats.silence < UINT32_MAX;
    session->stats.packets += session->packet_size != 0;
    session->stats.bytes += session->packet_size;
    session->stats.backlog = (size_t)unconfirmed(&session->channels[CHANNEL_EVENTS]) +
                             unconfirmed(&session->channels[CHANNEL_LARGE]);
}
