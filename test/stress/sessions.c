// A program goes on, and goes back, as the server of one client over a link that loses packets. The
// packets are the same in every manner, and the client comes to hold just what it may see.
#include <weft/hierarchy.h>
#include <weft/net.h>

#include "test/stress/census.h"
#include "test/stress/epilogue.h"
#include "test/stress/second_world.h"

enum { CLIENT = 1, KEY = 77, MOST_EXCHANGES = 2000 };

struct session {
    struct trial *trial;
    weft_sender *sender;
    weft_client *client;
    uint64_t dice, tick;
    uint32_t hidden; // Bit n hides the slots that are n modulo 8.
};

static weft_entity if_seen(weft_entity entity, const void *user) {
    const struct session *const session = user;
    return session->hidden >> entity % 8 & 1 ? 0 : census_if_alive(entity, session->trial->world);
}

static weft_entity as_remote(weft_entity local, const void *client) {
    const weft_entity remote = weft_client_remote(client, local);
    return remote ? remote : ~local;
}

/// Lists all that the program's world has, by the handles of either side.
static void list_types(const struct trial *trial, weft_world *side, weft_net_desc *net) {
    const weft_contents all = weft_world_contents(trial->world);
    weft_item item;
    for (size_t i = 0; (item = weft_item_at(all, WEFT_KIND_COMPONENT, i)).id; i++)
        net->components[i] = weft_component_find(side, item.name);
    for (size_t i = 0; (item = weft_item_at(all, WEFT_KIND_TAG, i)).id; i++)
        net->tags[i] = weft_tag_named(side, item.name);
    for (size_t i = 0; (item = weft_item_at(all, WEFT_KIND_RELATION, i)).id; i++)
        net->relations[i] = weft_relation_find(side, item.name);
    for (size_t i = 0; (item = weft_item_at(all, WEFT_KIND_RESOURCE, i)).id; i++)
        net->resources[i] = weft_resource_find(side, item.name);
}

static void session_begin(struct session *session, weft_world *second) {
    static const uint32_t packet_sizes[] = {1200, 9000, WEFT_NET_MAX_PACKET};
    struct trial *const trial = session->trial;
    weft_net_desc net = {.packet_size = PICK(&session->dice, packet_sizes),
                         .executor = driver_executor(trial),
                         .session_key = KEY};
    list_types(trial, trial->world, &net);
    MAKE(trial, "sender", session->sender = weft_sender_create(trial->world, &net));
    CALL(trial, "session", weft_sender_add(session->sender, CLIENT, KEY));
    inspect(trial, true);
    list_types(trial, second, &net);
    inspect(trial, false);
    MAKE(trial, "client", session->client = weft_client_create(second, &net));
}

static void choose_interest(struct session *session, bool may_hide) {
    struct trial *const trial = session->trial;
    const uint32_t bits = roll(&session->dice, 1 << 16);
    session->hidden = may_hide && one_in(&session->dice, 2) ? bits & bits >> 8 : 0;
    weft_entity seen[MOST_ENTITIES];
    weft_interest interest = {.entities = {seen, 0}};
    const weft_contents all = weft_world_contents(trial->world);
    for (weft_entity entity = 0; (entity = weft_contents_next_entity(all, entity));) {
        if (if_seen(entity, session)) seen[interest.entities.count++] = entity;
    }
    CALL(trial, "interest", weft_sender_set_interest(session->sender, CLIENT, &interest));
}

/// Returns whether all arrived, and the sender has no more for the client.
static bool exchange(struct session *session, bool lossy) {
    struct trial *const trial = session->trial;
    CALL(trial, "capture", weft_sender_capture(session->sender, ++session->tick));
    ATTEMPT(trial, "write", weft_sender_write(session->sender));
    weft_packet packet = weft_sender_packet(session->sender, CLIENT);
    note(trial, "packet", sum_bytes(packet.bytes, packet.size));
    const bool arrives = packet.size && !(lossy && one_in(&session->dice, 3));
    if (arrives)
        CALL(trial, "receive", weft_client_receive(session->client, packet.bytes, packet.size));
    CALL(trial, "update", weft_client_update(session->client));
    packet = weft_client_packet(session->client);
    if (packet.size && !(lossy && one_in(&session->dice, 3)))
        (void)weft_sender_receive(session->sender, CLIENT, packet.bytes, packet.size);
    const weft_session_stats *const stats = weft_sender_get_stats(session->sender, CLIENT);
    return arrives && !stats->backlog && !stats->waiting &&
           weft_client_get_stats(session->client)->complete;
}

static void check_client(struct session *session, const weft_world *second) {
    struct trial *const trial = session->trial;
    // Large values start only once their entity is confirmed, so one quiet exchange is too few.
    for (uint32_t n = 0, quiet = 0; quiet < 2 && n < MOST_EXCHANGES; n++)
        quiet = exchange(session, false) ? quiet + 1 : 0;
    if (!is_run_for_second_world(trial)) return;
    struct census census;
    census_take(&census, &(struct census_desc){.contents = weft_world_contents(trial->world),
                                               if_seen,
                                               session,
                                               .without_waiting = true});
    census_check(trial, "a client", &census,
                 &(struct census_desc){.contents = weft_world_contents(second),
                                       as_remote,
                                       session->client,
                                       "weft.Mirror",
                                       true});
}

static void sessions(struct trial *trial, uint64_t dice) {
    if (!trial->stress->only_epilogue && !one_in(&dice, 3)) return;
    struct session session = {.trial = trial, .dice = dice};
    weft_world *const second = second_world_create(trial, NULL);
    session_begin(&session, second);
    weft_snapshot *start = NULL;
    MAKE(trial, "snapshot", start = weft_snapshot_take(trial->world));
    for (uint32_t round = 0; round < 3; round++) {
        if (round == 2 && one_in(&dice, 2)) {
            trial->rolled_back = true;
            rollback_go_to(trial, start, one_in(&dice, 3));
        } else if (round) {
            script_step(trial, stir(&dice, round));
        }
        // A mirror without its parent lacks its name if a root has that.
        choose_interest(&session, round < 2 || !weft_relation_find(second, WEFT_NAME_RELATION).id);
        (void)exchange(&session, true);
    }
    check_client(&session, second);
    weft_snapshot_release(start);
    inspect(trial, true);
    weft_client_destroy(session.client);
    weft_sender_destroy(session.sender);
    second_world_destroy(trial, second);
}

EPILOGUE(sessions)
