// The structs of a sender.
//
// Each write is a frame, numbered from 1. A track has an entity's values, and the frame in which
// each field last changed. A session has, for each entity that its client sees, the last frame in
// which the client is known to have got it. A record holds all that changed since then, so it is
// right whichever of the packets in between arrived.
#ifndef WEFT_ECS_NET_SENDER_STATE_H
#define WEFT_ECS_NET_SENDER_STATE_H

#include "ecs/net/channel.h"
#include "ecs/net/packet.h"
#include "ecs/net/parts.h"
#include "ecs/snapshot/image.h"

enum {
    RESOURCES = 0,      // The track of the resources. An entity's is its slot plus 1.
    SILENT_AFTER = 128, // Frames.
    PACKET_HEAD_BYTES = 80,
    RECORD_HEAD_BITS = 128,
    SHARED_WORDS = 6,
};

static inline uint32_t track_of(weft_entity entity) {
    return (uint32_t)entity + 1;
}

/// It exists while someone sees the entity. The notes of a part are a frame for each field, and
/// then, if any field has fine bits, one for each field's coarse bits.
struct track {
    struct parts *parts;
    weft_entity entity;
    uint32_t reset;     // A client that lacks this frame gets the entity whole. 0 in an unused one.
    uint32_t refreshed; // The last frame in which all of its values were read.
    uint32_t owner;
    uint32_t large_changed;
    uint16_t first_large; // The items from this one on go through a channel.
    // The parts of a record for others than the owner, good for these frames of theirs.
    uint16_t shared_bits;
    uint32_t shared_from, shared_until;
    uint64_t shared[SHARED_WORDS]; // MOST_BITS in each.
};

/// What one client has of one track.
struct seen_track {
    uint32_t track;
    uint32_t confirmed;     // 0 until a record since it entered or left is.
    uint32_t window, sends; // A bit for each frame from `window` on that had an unconfirmed record.
    uint32_t last_sent;
    uint32_t waits_since; // The frame of its oldest change that has not been sent, or 0.
    uint32_t large_sent;  // The frame of its large values that the channel has, or 0.
    bool leaving, was_sent;
    bool initial; // It was there in the session's first frame, and has not been confirmed.
};

typedef VEC(uint32_t) number_vec;

struct session {
    uint32_t number;
    struct endpoint endpoint;
    weft_session_stats stats;

    double radius;
    weft_entity around;
    bool everything;
    VEC(weft_entity) listed;
    number_vec owned;     // Tracks, in this frame.
    uint32_t first_event; // Of those addressed to it.

    VEC(struct seen_track) seen_tracks;
    uint32_t initial;            // How many of them are.
    uint32_t first_frame, frame; // Of its packets.
    uint32_t acked, ack_bits;    // Bit 31 - n: the client applied frame `acked` - n.
    struct outgoing channels[CHANNEL_COUNT];
    uint8_t *packet;
    size_t packet_size;

    // Inputs are numbered from 0, and lie in rings.
    char *inputs;
    uint64_t *input_ticks;
    uint32_t inputs_received, inputs_taken;
    uint32_t inputs_captured; // Those that had been taken at the last capture.
    uint32_t heard_update;    // The number of the client's latest packet,
    uint64_t heard_tick;      // and the first tick that its inputs were in time for.
};

/// An event that the next write gives out. The write links those with one address, in order; a link
/// is one more than an event's place, or 0.
struct routed_event {
    weft_entity subject;
    uint32_t client; // With neither of these, it is for everyone.
    uint32_t offset, size;
    uint32_t next;
    bool alive; // The subject is, in the snapshot.
};

/// What one thread needs in a write.
struct lane {
    weft_status status;
    VEC(uint64_t) marks; // A bit for each track, clear between uses; `count` is unused.
    number_vec found;
    number_vec touched; // Tracks that gained their first viewer, or lost their last.
    number_vec hears;   // Links to the events for one session, but for those to everyone.
    number_vec due;     // Seen tracks.
    VEC(uint64_t) ranked;
    byte_vec scratch;
    uint8_t *record; // Room for one record.
    char padding[CACHE_LINE];
};

struct indexed_pair {
    uint32_t track;
    uint32_t next, last; // Of its source's pairs; only the first has `last`.
    weft_entity target;
    const char *payload;
};

/// A relation's pairs by source.
struct pair_index {
    const struct snapshot_array *array; // Of the last snapshot; it is only compared.
    number_vec first;                   // By track: one more than a place in `pairs`, or 0.
    VEC(struct indexed_pair) pairs;
};

/// The entities of the space, by cell. Cells repeat after `1 << bits` along each axis.
struct point_grid {
    weft_query_desc query;
    uint32_t position, position_size; // The component.
    uint32_t dimensions;              // 0 if there is no space.
    bool is_double;
    double period[3]; // 0 where it does not wrap.
    double scale;
    uint32_t bits;
    byte_vec gathered, points;
    number_vec cells, starts;
};

struct weft_sender {
    weft_world *world;
    struct protocol protocol;
    weft_executor executor;
    uint32_t owner; // The component, or NO_INDEX.
    size_t max_backlog;
    uint32_t record_bits; // The most in the parts of a record.

    VEC(struct session *) sessions; // By number.
    VEC(struct lane) lanes;
    uint64_t float_mode;

    weft_snapshot *snapshot;
    weft_snapshot *previous; // What the tracks were last brought to; NULL if that failed.
    uint64_t tick;           // Of the snapshot.
    uint64_t input_tick;     // The first whose inputs have not been taken.
    uint32_t frame;

    // By track. All three have room for `tracks.count`.
    VEC(struct track) tracks;
    number_vec changed; // The last frame in which anything but a large value did.
    number_vec viewers; // Seen tracks that are not leaving. Lanes change it atomically.
    bool has_large;
    number_vec stale;             // Tracks whose values must all be read in this frame.
    number_vec general;           // The tracks of all entities with a replicated component.
    struct pair_index *relations; // By item.
    struct point_grid grid;

    weft_reader *readers[WEFT_NET_MAX_TYPES];
    VEC(struct routed_event) events;
    byte_vec event_bytes;
    number_vec first_events;  // By their subject's track; all 0 outside a write.
    uint32_t first_broadcast; // Of the events for everyone.
    char *taken;              // Inputs.
    size_t taken_size;
};

static inline const struct item *item_at(const weft_sender *sender, uint32_t item) {
    return &sender->protocol.items.at[item];
}

static inline bool is_listening(const struct session *session) {
    return !session->stats.status && session->stats.silence < SILENT_AFTER;
}

/// Where the session of that number is, or would go.
static inline uint32_t session_place(const weft_sender *sender, uint32_t number) {
    uint32_t low = 0;
    for (uint32_t high = sender->sessions.count; low < high;) {
        const uint32_t middle = (low + high) / 2;
        if (sender->sessions.at[middle]->number < number) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static inline struct session *find_session(const weft_sender *sender, uint32_t number) {
    const uint32_t place = session_place(sender, number);
    return place < sender->sessions.count && sender->sessions.at[place]->number == number
               ? sender->sessions.at[place]
               : NULL;
}

/// Notes a lack of memory, and returns `enough`.
static inline bool lane_has(struct lane *lane, bool enough) {
    if (UNLIKELY(!enough)) lane->status = WEFT_ERR_NO_MEMORY;
    return enough;
}

#endif
