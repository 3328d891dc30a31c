// Making a sender, and the public calls on its sessions. All that a client's packets can fill is
// allocated when the client is added.
#include "ecs/core/executor_check.h"
#include "ecs/net/input_reader.h"
#include "ecs/net/point_grid.h"
#include "ecs/net/state_writer.h"
#include "ecs/net/tracks.h"

enum { DEFAULT_BACKLOG = 1 << 20, LANES_PER_WORKER = 2 };

static weft_status check_desc(const weft_world *world, const weft_net_desc *desc,
                              const char *call) {
    weft_status status = check_executor(world, &desc->executor, call);
    if (!status && desc->space.id) status = check_handle(world, KIND_SPACE, desc->space.id, call);
    if (!status && desc->max_backlog > MOST_MESSAGE)
        status = weft__fail(world, WEFT_ERR_LIMIT, "max_backlog is at most %d bytes", MOST_MESSAGE);
    if (status || !desc->owner.id) return status;
    if ((status = check_handle(world, KIND_COMPONENT, desc->owner.id, call))) return status;
    const struct type *const owner = type_at(world, KIND_COMPONENT, handle_index(desc->owner.id));
    if (owner->size >= sizeof(uint32_t) && !owner->desc.transient) return WEFT_OK;
    return weft__fail(world, WEFT_ERR_SIZE,
                      "%s cannot be the .owner: that starts with a uint32_t, and is not transient",
                      owner->named.name);
}

static bool allocate_parts(weft_sender *sender) {
    const weft_allocator *const memory = sender->protocol.memory;
    const uint32_t workers = sender->executor.workers,
                   lanes = workers > 1 ? LANES_PER_WORKER * workers : 1;
    sender->relations = NEW(memory, struct pair_index, sender->protocol.state_count);
    if (!sender->relations || !VEC_RESERVE(memory, sender->lanes, lanes)) return false;
    for (; sender->lanes.count < lanes; sender->lanes.count++) {
        if (!(sender->lanes.at[sender->lanes.count].record =
                  NEW(memory, uint8_t, packet_room(sender))))
            return false;
    }
    return true;
}

static size_t count_notes(const struct item *item) {
    if (is_list(item)) return 1;
    for (uint32_t i = 0; i < item->codec_count; i++) {
        if (item->codecs[i].fine_bits) return (size_t)2 * item->codec_count;
    }
    return item->codec_count;
}

static weft_status fill_sender(weft_sender *sender, const weft_net_desc *desc, const char *call) {
    struct protocol *const protocol = &sender->protocol;
    const weft_status status = weft__protocol_init(protocol, sender->world, desc, call);
    if (status) return status;
    for (uint32_t i = 0; i < protocol->state_count; i++) {
        struct item *const item = &protocol->items.at[i];
        item->notes_room = (uint32_t)align_up(count_notes(item) * sizeof(uint32_t), 8);
    }
    sender->executor = desc->executor;
    sender->owner = desc->owner.id ? handle_index(desc->owner.id) : NO_INDEX;
    sender->max_backlog = desc->max_backlog ? desc->max_backlog : DEFAULT_BACKLOG;
    sender->record_bits = (protocol->packet_size - PACKET_HEAD_BYTES) / 3 * 8 - RECORD_HEAD_BITS;
    if (desc->space.id) weft__point_grid_init(&sender->grid, sender->world, desc->space);
    if (!allocate_parts(sender)) return weft__no_memory(sender->world, "make a sender");
    for (uint32_t i = 0; i < protocol->event_count; i++) {
        const weft_queue queue = {item_at(sender, protocol->state_count + i)->handle};
        if (!(sender->readers[i] = weft_reader_create(sender->world, weft_consumes(queue))))
            return WEFT_ERR_NO_MEMORY;
    }
    return WEFT_OK;
}

weft_sender *weft_sender_create_sized(weft_world *world, const weft_net_desc *given,
                                      size_t desc_size) {
    const char *const call = "weft_sender_create";
    weft_net_desc desc;
    if (weft__check_idle(world, call) ||
        weft__read_desc(world, &desc, sizeof desc, given, desc_size, call) ||
        check_desc(world, &desc, call)) {
        return NULL;
    }
    weft_sender *const sender = NEW(&world->memory, weft_sender, 1);
    if (!sender) {
        weft__no_memory(world, "make a sender");
        return NULL;
    }
    sender->world = world;
    if (!fill_sender(sender, &desc, call)) return sender;
    weft_sender_destroy(sender);
    return NULL;
}

static void free_session(weft_sender *sender, struct session *session) {
    const weft_allocator *const memory = sender->protocol.memory;
    for (uint32_t i = 0; i < session->seen_tracks.count; i++) {
        const struct seen_track *const seen_track = &session->seen_tracks.at[i];
        if (!seen_track->leaving && !--sender->viewers.at[seen_track->track])
            weft__track_end(sender, seen_track->track);
    }
    VEC_FREE(memory, session->seen_tracks);
    VEC_FREE(memory, session->listed);
    VEC_FREE(memory, session->owned);
    for (uint32_t i = 0; i < CHANNEL_COUNT; i++) VEC_FREE(memory, session->channels[i].bytes);
    DELETE(memory, session->packet, packet_room(sender));
    DELETE(memory, session->inputs, input_room(sender));
    DELETE(memory, session->input_ticks, WEFT_NET_MAX_INPUTS + 1);
    DELETE(memory, session, 1);
}

static void free_lane(const weft_sender *sender, struct lane *lane) {
    const weft_allocator *const memory = sender->protocol.memory;
    VEC_FREE(memory, lane->marks);
    VEC_FREE(memory, lane->found);
    VEC_FREE(memory, lane->touched);
    VEC_FREE(memory, lane->hears);
    VEC_FREE(memory, lane->due);
    VEC_FREE(memory, lane->ranked);
    VEC_FREE(memory, lane->scratch);
    DELETE(memory, lane->record, packet_room(sender));
}

void weft_sender_destroy(weft_sender *sender) {
    if (!sender || weft__check_settled(sender->world, __func__)) return;
    const weft_allocator *const memory = &sender->world->memory;
    for (uint32_t i = 0; i < sender->sessions.count; i++)
        free_session(sender, sender->sessions.at[i]);
    for (uint32_t i = 0; i < sender->tracks.count; i++) weft__track_end(sender, i);
    for (uint32_t i = 0; i < sender->lanes.count; i++) free_lane(sender, &sender->lanes.at[i]);
    for (uint32_t i = 0; i < WEFT_NET_MAX_TYPES; i++) weft_reader_destroy(sender->readers[i]);
    for (uint32_t i = 0; sender->relations && i < sender->protocol.state_count; i++) {
        VEC_FREE(memory, sender->relations[i].first);
        VEC_FREE(memory, sender->relations[i].pairs);
    }
    DELETE(memory, sender->relations, sender->protocol.state_count);
    VEC_FREE(memory, sender->sessions);
    VEC_FREE(memory, sender->lanes);
    VEC_FREE(memory, sender->tracks);
    VEC_FREE(memory, sender->changed);
    VEC_FREE(memory, sender->viewers);
    VEC_FREE(memory, sender->stale);
    VEC_FREE(memory, sender->general);
    VEC_FREE(memory, sender->events);
    VEC_FREE(memory, sender->event_bytes);
    VEC_FREE(memory, sender->first_events);
    DELETE(memory, sender->taken, sender->taken_size);
    weft__point_grid_free(memory, &sender->grid);
    weft_snapshot_release(sender->snapshot);
    weft_snapshot_release(sender->previous);
    weft__protocol_free(&sender->protocol);
    DELETE(memory, sender, 1);
}

/// Makes room for the inputs that one more client can have in a tick.
static bool reserve_taken(weft_sender *sender) {
    const struct item *const input = sender->protocol.input;
    const size_t size =
        (sender->sessions.count + (size_t)1) * WEFT_NET_INPUTS_PER_TICK * input->stride + 1;
    if (size <= sender->taken_size) return true;
    char *const taken = weft__allocate(sender->protocol.memory, 2 * size, input->type->alignment);
    if (!taken) return false;
    DELETE(sender->protocol.memory, sender->taken, sender->taken_size);
    sender->taken = taken;
    sender->taken_size = 2 * size;
    return true;
}

static bool allocate_session(weft_sender *sender, struct session *session) {
    const weft_allocator *const memory = sender->protocol.memory;
    if (!VEC_ROOM(memory, sender->sessions) ||
        !(session->packet = NEW(memory, uint8_t, packet_room(sender))))
        return false;
    return !sender->protocol.input ||
           ((session->inputs = NEW(memory, char, input_room(sender))) &&
            (session->input_ticks = NEW(memory, uint64_t, WEFT_NET_MAX_INPUTS + 1)) &&
            reserve_taken(sender));
}

weft_status weft_sender_add(weft_sender *sender, uint32_t client, uint64_t session_key) {
    if (!sender) return weft__check_given(NULL, sender, "sender", __func__);
    const weft_world *const types = sender->protocol.types;
    if (!client || client > WEFT_NET_MAX_CLIENTS) {
        return weft__fail(types, client ? WEFT_ERR_LIMIT : WEFT_ERR_INVALID,
                          "%s takes a client number from 1 to %d, not %u", __func__,
                          WEFT_NET_MAX_CLIENTS, client);
    }
    if (find_session(sender, client))
        return weft__fail(types, WEFT_ERR_DUPLICATE, "client %u has a session; remove it first",
                          client);
    struct session *const session = NEW(sender->protocol.memory, struct session, 1);
    if (!session || !allocate_session(sender, session)) {
        if (session) free_session(sender, session);
        return weft__no_memory(types, "add a client");
    }
    session->number = client;
    session->endpoint =
        (struct endpoint){.protocol = &sender->protocol, .key = session_key, .side = SIDE_SERVER};
    VEC_INSERT(sender->sessions, session_place(sender, client), session);
    return WEFT_OK;
}

static weft_status check_session(const weft_sender *sender, uint32_t client, const char *call,
                                 struct session **session) {
    *session = sender ? find_session(sender, client) : NULL;
    if (*session) return WEFT_OK;
    if (!sender) return weft__check_given(NULL, sender, "sender", call);
    return weft__fail(sender->protocol.types, WEFT_ERR_UNKNOWN,
                      "%s got client %u, which has no session", call, client);
}

weft_status weft_sender_remove(weft_sender *sender, uint32_t client) {
    struct session *session;
    const weft_status status = check_session(sender, client, __func__, &session);
    if (!session) return status;
    const uint32_t place = session_place(sender, client);
    memmove(sender->sessions.at + place, sender->sessions.at + place + 1,
            (--sender->sessions.count - place) * sizeof(struct session *));
    free_session(sender, session);
    return WEFT_OK;
}

weft_status weft_sender_set_interest_sized(weft_sender *sender, uint32_t client,
                                           const weft_interest *given, size_t interest_size) {
    const char *const call = "weft_sender_set_interest";
    struct session *session;
    weft_status status = check_session(sender, client, call, &session);
    if (!session) return status;
    const weft_world *const types = sender->protocol.types;
    weft_interest interest;
    if ((status = weft__read_desc(types, &interest, sizeof interest, given, interest_size, call)))
        return status;
    if (!(interest.radius >= 0 && isfinite(interest.radius)) ||
        (interest.radius > 0 && !sender->grid.dimensions)) {
        return weft__fail(
            types, WEFT_ERR_INVALID,
            "%s needs a finite radius that is not negative, and a sender with a .space", call);
    }
    if (interest.radius > 0 && !interest.around && sender->owner == NO_INDEX) {
        return weft__fail(types, WEFT_ERR_INVALID,
                          "%s has a radius around nothing; give .around, or the sender an .owner",
                          call);
    }
    const weft_entity_set set = interest.entities;
    if (set.count && !set.entities)
        return weft__check_given(types, NULL, "array of entities", call);
    if (!VEC_RESERVE(sender->protocol.memory, session->listed, set.count))
        return weft__no_memory(types, "keep a client's interest");
    if (set.count) memcpy(session->listed.at, set.entities, set.count * sizeof *set.entities);
    session->listed.count = (uint32_t)set.count;
    session->radius = interest.radius;
    session->around = interest.around;
    session->everything = interest.everything;
    return WEFT_OK;
}

weft_status weft_sender_receive(weft_sender *sender, uint32_t client, const void *bytes,
                                size_t size) {
    struct session *session;
    weft_status status = check_session(sender, client, __func__, &session);
    if (!session) return status;
    status = weft__input_read(sender, session, bytes, size);
    session->stats.refused += status != WEFT_OK;
    return status;
}

weft_events weft_sender_take_inputs(weft_sender *sender, uint64_t tick) {
    if (weft__check_given(NULL, sender, "sender", __func__)) return (weft_events){0};
    sender->input_tick = tick + 1;
    weft_events inputs = {.values = sender->taken};
    for (uint32_t i = 0; sender->protocol.input && i < sender->sessions.count; i++) {
        inputs.count +=
            weft__inputs_take(sender, sender->sessions.at[i], tick,
                              sender->taken + inputs.count * sender->protocol.input->stride);
    }
    return inputs;
}

weft_packet weft_sender_packet(const weft_sender *sender, uint32_t client) {
    struct session *session;
    (void)check_session(sender, client, __func__, &session);
    return session ? (weft_packet){session->packet, session->packet_size} : (weft_packet){0};
}

const weft_session_stats *weft_sender_get_stats(const weft_sender *sender, uint32_t client) {
    struct session *session;
    (void)check_session(sender, client, __func__, &session);
    return session ? &session->stats : NULL;
}
