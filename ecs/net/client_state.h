// The structs of a client. Packets change only its copy of the confirmed state, and an update then
// brings the world to that.
#ifndef WEFT_ECS_NET_CLIENT_STATE_H
#define WEFT_ECS_NET_CLIENT_STATE_H

#include "ecs/net/channel.h"
#include "ecs/net/packet.h"
#include "ecs/net/parts.h"
#include "ecs/storage/place.h"

enum { CLOCK_SAMPLES = 32, PREDICTIONS = WEFT_NET_MAX_LEAD + 1, MOST_SPAWN_KEY = 64 };

/// The confirmed state of one of the server's entities or, with no `remote`, of its resources.
struct ghost {
    weft_entity remote;
    weft_entity local; // Its mirror, which may have died; 0 before it has one.
    struct parts *parts;
    uint64_t serial;      // Changes with its mirror.
    uint32_t whole_frame; // Of its last whole record; 0 in one that only a mirror tells of.
    uint16_t known;       // The items from this one on are large, and have yet to arrive.
    bool owned, leaving;
    bool dirty;   // Some part is.
    bool rewrite; // The mirror may differ in anything.
    bool spawns;  // In the update under way.
    bool predicted;
};

/// The notes of a client's part.
struct part_notes {
    uint64_t targets; // A digest of the mirrors that its entity fields led to when it was written.
    uint32_t count, next; // Of an interpolated value's samples, in a ring.
    uint64_t ticks[];     // Their values follow.
};

/// An entity that a predicted tick spawned.
struct early_spawn {
    weft_entity local;
    uint64_t key;  // A digest.
    uint64_t tick; // Of the first state that has it.
};

/// The predicted entities' values before one tick.
struct prediction {
    uint64_t tick;
    bool valid;
    byte_vec bytes;
};

struct weft_client {
    weft_world *world;
    struct protocol protocol;
    struct endpoint endpoint;
    weft_client_stats stats;
    uint32_t history, delay, margin;
    weft_component mirror; // Holds the server's id.
    weft_tag owned, predicted;
    uint32_t spawn_key; // An item, or NO_ITEM.
    weft_query *mirrors, *marked, *unconfirmed;

    VEC(struct ghost *) ghosts; // Oldest first.
    struct hash_table by_slot;
    uint64_t serials;
    bool reshuffled; // Ghosts have come or gone since the world was written.
    bool restored;   // The world's mirrors may not be the ghosts'.
    bool joined;     // Every entity that the session began with has come.

    uint32_t frame, ack_bits; // As a session's `acked` and `ack_bits`.
    uint64_t complete_tick;   // Of the last state that left nothing out.
    struct incoming channels[CHANNEL_COUNT];
    uint32_t event_waits; // Updates for which the first event has waited for its subject.

    // Inputs are numbered from 0, and lie in rings, with the server's ids.
    char *inputs;
    uint64_t input_ticks[WEFT_NET_MAX_INPUTS];
    uint32_t inputs_applied, inputs_received; // By the server.
    uint32_t inputs_emitted, inputs_timed, inputs_end;

    uint32_t updates, heard_update;
    /// For recent packets: the first tick that each was in time for, less its update's number.
    int64_t offsets[CLOCK_SAMPLES];
    uint32_t offset_count;
    bool running;   // `predicted_tick` follows the server's clock.
    bool must_redo; // The predicted state is not to be trusted.
    VEC(struct early_spawn) early_spawns;
    struct prediction predictions[PREDICTIONS];

    byte_vec scratch;
    VEC(weft_entity) entities; // Scratch too.
    uint8_t *packet;
};

static inline const struct item *client_item(const weft_client *client, uint32_t item) {
    return &client->protocol.items.at[item];
}

static inline char *client_input_at(const weft_client *client, uint32_t number) {
    return client->inputs + (size_t)(number % WEFT_NET_MAX_INPUTS) * client->protocol.input->stride;
}

static inline bool is_alive(const weft_client *client, weft_entity local) {
    return locate(client->world, local).chunk != NULL;
}

/// Returns room for `size` bytes, or NULL. What it held is lost.
static inline char *client_scratch(weft_client *client, size_t size) {
    return VEC_RESERVE(client->protocol.memory, client->scratch, size + 1)
               ? (char *)client->scratch.at
               : NULL;
}

static inline void keep_first(weft_status *first, weft_status status) {
    if (!*first) *first = status;
}

#endif
