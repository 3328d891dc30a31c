// Replication over datagrams that may be lost, late or repeated (docs/network.md).
//
// A sender makes one packet a tick for each client, and a client mirrors what it sees in a world of
// its own. Weft only makes and takes the bytes: sockets, connections and encryption are yours.
// Each object is used by one thread at a time, and is destroyed before its world. A call that uses
// the world says so, and comes between its ticks.
#ifndef WEFT_NET_H
#define WEFT_NET_H

#include <weft/delta.h>
#include <weft/events.h>
#include <weft/space.h>

WEFT_BEGIN_C

#define WEFT_NET_MAX_COMPONENTS 256 ///< In each list of components.
#define WEFT_NET_MAX_TYPES 64       ///< In each other list.
#define WEFT_NET_MAX_CLIENTS 65535  ///< The greatest client number.
#define WEFT_NET_MIN_PACKET 256
#define WEFT_NET_MAX_PACKET 65000
#define WEFT_NET_MAX_VALUE 0x1000000 ///< Bytes of one replicated value, buffer or list of pairs.
#define WEFT_NET_MAX_INPUTS 256      ///< Of one client, that the server has yet to apply.
#define WEFT_NET_INPUTS_PER_TICK 8   ///< Of one client; more wait for the next tick.
#define WEFT_NET_MAX_LEAD 127        ///< Ticks that a client runs past its confirmed state.

/// A queue whose events cross the network, and the name of one of their fields, or NULL.
typedef struct weft_route {
    weft_queue queue;
    const char *field;
} weft_route;

/// One function can fill this for both sides. A null handle ends a list.
typedef struct weft_net_desc {
    // What replicates. Both sides must give the same types, in any order.
    weft_component components[WEFT_NET_MAX_COMPONENTS];
    weft_component owner_only[WEFT_NET_MAX_COMPONENTS]; ///< Further ones, for an entity's owner.
    weft_tag tags[WEFT_NET_MAX_TYPES];
    weft_relation relations[WEFT_NET_MAX_TYPES]; ///< A pair shows where both of its ends do.
    weft_resource resources[WEFT_NET_MAX_TYPES];
    /// An event goes to the client whose number is in a WEFT_U32 field, to all who see the entity
    /// in a WEFT_ENTITY field, or with no field to everyone.
    weft_route events[WEFT_NET_MAX_TYPES];
    /// What clients send. Its field, a WEFT_U32, gets the number of the client.
    weft_route inputs;
    uint32_t packet_size; ///< The most bytes in this side's packets; default 1,200.

    // For a sender.
    weft_component owner; ///< Its value starts with the uint32_t number of the entity's owner.
    weft_space space;     ///< Gives the positions, wrapping and filter for an interest's radius.
    weft_executor executor;
    size_t max_backlog; ///< Bytes of events that a client may leave unconfirmed; default 1 MiB.

    // For a client.
    uint64_t session_key; ///< The one that the server gave to weft_sender_add().
    weft_tag owned;       ///< Is kept on the mirrors that this client owns.
    weft_tag predicted;   ///< Marks what it predicts (predict.h). It may be `owned`.
    /// Replicated components that no predicting system writes. They are applied as they arrive.
    weft_component unpredicted[WEFT_NET_MAX_COMPONENTS];
    /// A replicated component of at most 64 plain bytes. An entity that a predicted tick spawns
    /// with it becomes the mirror of the server's entity that has the same value.
    weft_component spawn_key;
    weft_component interpolated[WEFT_NET_MAX_COMPONENTS]; ///< Replicated ones, of plain bytes.
    uint32_t history; ///< Confirmed states kept of each interpolated value; default 16, up to 256.
    uint32_t delay;   ///< Ticks that `view_tick` keeps behind the confirmed state; default 3.
    uint32_t margin;  ///< Ticks by which inputs should be early; default 2.
} weft_net_desc;

/// A datagram. It belongs to the object that made it. With a `size` of 0 there is nothing to send.
typedef struct weft_packet {
    const void *bytes;
    size_t size;
} weft_packet;

// The server's side.

typedef struct weft_sender weft_sender;

WEFT_API weft_sender *weft_sender_create_sized(weft_world *world, const weft_net_desc *desc,
                                               size_t desc_size);

/// Returns a sender with no clients, or NULL. It uses the world, as does destroying it.
WEFT_INLINE weft_sender *weft_sender_create(weft_world *world, const weft_net_desc *desc) {
    return weft_sender_create_sized(world, desc, sizeof *desc);
}

/// NULL is ignored.
WEFT_API void weft_sender_destroy(weft_sender *sender);

/// Starts a session with a client, under a number from 1 that you choose. Packets of a session with
/// another key are refused, so give each session its own. The key is no defence against forgery.
WEFT_API weft_status weft_sender_add(weft_sender *sender, uint32_t client, uint64_t session_key);

/// Ends the session, and drops its waiting inputs and events.
WEFT_API weft_status weft_sender_remove(weft_sender *sender, uint32_t client);

/// What a client sees: all of these together, and always what it owns.
typedef struct weft_interest {
    double radius;      ///< The entities of the sender's space that are nearer than this
    weft_entity around; ///< to this one; default: to any that the client owns.
    weft_entity_set entities;
    /// Every entity that has one of the `components`; a prefab only if its marker is one.
    bool everything;
} weft_interest;

WEFT_API weft_status weft_sender_set_interest_sized(weft_sender *sender, uint32_t client,
                                                    const weft_interest *interest,
                                                    size_t interest_size);

/// Replaces the client's interest with a copy of this one.
WEFT_INLINE weft_status weft_sender_set_interest(weft_sender *sender, uint32_t client,
                                                 const weft_interest *interest) {
    return weft_sender_set_interest_sized(sender, client, interest, sizeof *interest);
}

/// Takes a packet from the client, without allocating. One that is truncated, corrupted or of
/// another session is WEFT_ERR_FORMAT, and one made for other types is WEFT_ERR_CONFLICT. Only a
/// session's first 8 refusals after each of its own packets reach the diagnostics.
WEFT_API weft_status weft_sender_receive(weft_sender *sender, uint32_t client, const void *bytes,
                                         size_t size);

/// Gives the inputs for the tick of this number, and any late ones, by client and then in order.
/// Each comes once: emit or post them before that tick. They last until this is next called or a
/// client is added.
WEFT_API weft_events weft_sender_take_inputs(weft_sender *sender, uint64_t tick);

/// Takes a snapshot of the world, and its new events. Give the number of the tick that comes next.
WEFT_API weft_status weft_sender_capture(weft_sender *sender, uint64_t next_tick);

/// Makes every client's packet from the last capture, which it uses up. It does not use the world,
/// which may be ticking, but may call `save` hooks on the executor's threads. The bytes are the
/// same on any executor. After a failure some clients have no packet, and later writes catch up.
WEFT_API weft_status weft_sender_write(weft_sender *sender);

/// The client's packet from the last write. It lasts until the next, or the client's removal.
WEFT_API weft_packet weft_sender_packet(const weft_sender *sender, uint32_t client);

#define WEFT_NET_WAITS 32

/// Counts are since the session began. Members may be added at the end.
typedef struct weft_session_stats {
    /// Not WEFT_OK once the client has missed an event, as WEFT_ERR_FULL past `max_backlog`. It
    /// then gets no more packets: remove it.
    weft_status status;
    uint32_t visible; ///< Entities that it sees.
    uint32_t waiting; ///< Entities that its last packet had no room for.
    uint32_t silence; ///< Writes since its last good packet. From 128 on it gets no entities.
    uint64_t packets, bytes, refused;
    uint64_t inputs, late_inputs; ///< Taken; and of those, after their tick.
    size_t backlog;               ///< Bytes of events and large values that it has not confirmed.
    /// How many changed entities waited so many writes for room. The last counts longer waits too.
    uint64_t waits[WEFT_NET_WAITS];
} weft_session_stats;

/// The result lasts as long as the session. NULL if there is none.
WEFT_API const weft_session_stats *weft_sender_get_stats(const weft_sender *sender,
                                                         uint32_t client);

// The client's side.

typedef struct weft_client weft_client;

WEFT_API weft_client *weft_client_create_sized(weft_world *world, const weft_net_desc *desc,
                                               size_t desc_size);

/// Returns a client, or NULL. It uses the world, as does destroying it. A world has one client at a
/// time. A new one takes over the mirrors of the last, which keep their ids and local components.
WEFT_INLINE weft_client *weft_client_create(weft_world *world, const weft_net_desc *desc) {
    return weft_client_create_sized(world, desc, sizeof *desc);
}

/// Leaves the mirrors in the world. NULL is ignored.
WEFT_API void weft_client_destroy(weft_client *client);

/// Takes a packet from the server, and fails as weft_sender_receive() does. A late or repeated one
/// is passed over. The world changes at the next update.
WEFT_API weft_status weft_client_receive(weft_client *client, const void *bytes, size_t size);

/// Queues a copy of an input for the next tick, rounded as its fields declare. Its entity fields
/// hold this world's ids. Past WEFT_NET_MAX_INPUTS it is WEFT_ERR_FULL.
WEFT_API weft_status weft_client_input(weft_client *client, const void *input, size_t size);

/// Brings the mirrors up to date, fires their hooks, and emits the events that have arrived. Call
/// this or weft_client_predict() at the server's tick rate. What a failure leaves undone, the next
/// update does.
WEFT_API weft_status weft_client_update(weft_client *client);

/// Makes the packet to send after an update. It lasts until this is next called.
WEFT_API weft_packet weft_client_packet(weft_client *client);

/// The mirror of the server's entity, and the server's id of a mirror; else 0. These two and the
/// next read the world: call them from its thread, or from its systems and hooks.
WEFT_API weft_entity weft_client_local(const weft_client *client, weft_entity remote);
WEFT_API weft_entity weft_client_remote(const weft_client *client, weft_entity local);

/// Writes the mirror's confirmed value at a tick, such as `view_tick`. Between two states, floats
/// blend and other fields keep the earlier; outside those that are kept, it is the nearest. Returns
/// false, quietly, if the entity is no mirror or lacks the component.
WEFT_API bool weft_client_interpolate(const weft_client *client, weft_entity entity,
                                      weft_component component, double tick, void *value,
                                      size_t size);

/// A tick here is the number of the one that comes next in that state. Members may be added at the
/// end.
typedef struct weft_client_stats {
    uint32_t number; ///< The client's own; 0 before the first state.
    bool complete;   ///< The last state left no entity waiting.
    bool replaying;  ///< The running tick has run before, so its sounds and sparks have too.
    uint64_t confirmed_tick, predicted_tick;
    double view_tick;         ///< Follows the confirmed tick smoothly, at a delay.
    uint64_t states, refused; ///< Packets that were applied, and refused.
    uint64_t inputs, late_inputs;
    uint64_t mispredictions, replayed_ticks;
} weft_client_stats;

/// The result lasts as long as the client, and is always up to date. Systems may read it.
WEFT_API const weft_client_stats *weft_client_get_stats(const weft_client *client);

WEFT_END_C

#endif
