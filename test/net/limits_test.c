// Replication at its limits, and one past them.
#include <stdio.h>

#include "test/net/support.h"

TestSuite(limits, .fini = close_rig);

static weft_status sender_status(const weft_net_desc *desc) {
    weft_sender *const sender = weft_sender_create(r.server.world, desc);
    weft_sender_destroy(sender);
    return sender ? WEFT_OK : r.log.statuses[0];
}

static weft_status client_status(weft_net_desc desc) {
    weft_client *const client = weft_client_create(r.server.world, &desc);
    weft_client_destroy(client);
    return client ? WEFT_OK : r.log.statuses[0];
}

Test(limits, the_greatest_client_owns_an_entity_in_the_largest_packets) {
    OPEN(.packet_size = WEFT_NET_MAX_PACKET);
    CHECK_OK(weft_sender_remove(r.sender, FIRST->number));
    CHECK_OK(weft_sender_add(r.sender, FIRST->number = WEFT_NET_MAX_CLIENTS, 0));
    rig_connect(&r, FIRST);
    const weft_entity own = SERVER_SPAWN(AT(1, 1), WORD(OWNER, FIRST->number), WORD(SECRET, 7));
    for (int i = 0; i < 40; i++) SERVER_SPAWN(weft_zeroed(r.server.c[SLAB]));
    rig_step(&r, 1);
    CHECK(FIRST->sent.size > WEFT_NET_MAX_PACKET - sizeof(Slab) - 100);
    SETTLE();
    CHECK(stats_of(FIRST)->number == FIRST->number && *SEEN(FIRST, own, uint32_t, SECRET) == 7);
    REFUSED(weft_sender_add(r.sender, WEFT_NET_MAX_CLIENTS + 1, 0), WEFT_ERR_LIMIT, "65535");
    REFUSED(sender_status(&(weft_net_desc){.packet_size = WEFT_NET_MAX_PACKET + 1}), WEFT_ERR_LIMIT,
            "65000");
}

static void fill_every_list(rig_side *side) {
    weft_net_desc *const net = &side->net;
    weft_world *const world = side->world;
    for (int i = 0; i < WEFT_NET_MAX_COMPONENTS; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "private %d", i);
        net->owner_only[i] = weft_component_register_plain(world, name, 1, 0);
        (void)snprintf(name, sizeof name, "public %d", i);
        net->components[i] = weft_component_register_plain(world, name, 1, 0);
        net->interpolated[i] = net->unpredicted[i] = net->components[i];
        if (i >= WEFT_NET_MAX_TYPES) continue;
        net->tags[i] = weft_tag_named(world, name);
        net->relations[i] = weft_relation_register(world, &(weft_relation_desc){.name = name});
        net->resources[i] = weft_resource_register_plain(world, name, 1, 0);
        net->events[i] = (weft_route){weft_queue_register_plain(world, name, 1, 0), NULL};
    }
}

Test(limits, an_entity_with_all_of_every_full_list_arrives_in_the_smallest_packets) {
    OPEN(.adjust = fill_every_list, .packet_size = WEFT_NET_MIN_PACKET);
    weft_world *const server = r.server.world, *const client = FIRST->side.world;
    const weft_net_desc *const theirs = &r.server.net, *const ours = &FIRST->side.net;
    weft_reader *const reader =
        weft_reader_create(client, weft_consumes(ours->events[WEFT_NET_MAX_TYPES - 1].queue));
    weft_value values[2 * WEFT_NET_MAX_COMPONENTS + 1];
    size_t count = 0;
    for (int i = 0; i < WEFT_NET_MAX_COMPONENTS; i++) {
        values[count++] = weft_value_of(theirs->components[i], "a", 1);
        values[count++] = weft_value_of(theirs->owner_only[i], "b", 1);
    }
    values[count++] = WORD(OWNER, 1);
    const weft_entity entity = weft_spawn(server, values, count);
    for (int i = 0; i < WEFT_NET_MAX_TYPES; i++) {
        CHECK_OK(weft_tag_add(server, entity, theirs->tags[i]));
        CHECK_OK(weft_relate(server, theirs->relations[i], entity, entity, NULL, 0));
        CHECK_OK(weft_emit(server, theirs->events[i].queue, "c", 1));
        *WEFT_EDIT_RESOURCE(server, char, theirs->resources[i]) = 'd';
    }
    rig_step(&r, 30);
    const weft_entity mirror = MIRROR(FIRST, entity);
    for (int i = 0; i < WEFT_NET_MAX_COMPONENTS; i++) {
        CHECK_EQ(*WEFT_GET(client, mirror, char, ours->components[i]), 'a');
        CHECK_EQ(*WEFT_GET(client, mirror, char, ours->owner_only[i]), 'b');
    }
    for (int i = 0; i < WEFT_NET_MAX_TYPES; i++) {
        weft_pairs pairs = weft_pairs_of(client, ours->relations[i], mirror, mirror);
        CHECK(weft_has_tag(client, mirror, ours->tags[i]) && weft_pairs_next(&pairs));
        CHECK_EQ(*WEFT_EDIT_RESOURCE(client, char, ours->resources[i]), 'd');
    }
    CHECK_EQ(weft_reader_take(reader, 1).count, 1);
}

Test(limits, a_buffer_that_is_too_long_holds_up_nothing_else) {
    OPEN();
    const weft_entity entity = SERVER_SPAWN(AT(1, 1), weft_zeroed(r.server.c[LINKS]));
    SETTLE();
    Links *const links = EDIT(entity, Links, LINKS);
    CHECK(WEFT_SPLICE(r.server.world, links, 0, 0, NULL, WEFT_NET_MAX_VALUE / sizeof(Link) + 1));
    EDIT(entity, Spot, SPOT)->x = 2;
    rig_step(&r, 1);
    REFUSED(r.log.statuses[0], WEFT_ERR_LIMIT, "Links");
    CHECK(SEEN(FIRST, entity, Spot, SPOT)->x == 2 && !SEEN(FIRST, entity, Links, LINKS)->count);
    EDIT(entity, Links, LINKS)->count = 3;
    SETTLE();
}

Test(limits, a_resource_past_the_largest_value_is_refused_at_once) {
    OPEN();
    weft_world *const world = r.server.world;
    const weft_resource most = weft_resource_register_plain(world, "Most", WEFT_NET_MAX_VALUE, 0),
                        more =
                            weft_resource_register_plain(world, "More", WEFT_NET_MAX_VALUE + 1, 0);
    CHECK_OK(sender_status(&(weft_net_desc){.resources = {most}}));
    REFUSED(sender_status(&(weft_net_desc){.resources = {more}}), WEFT_ERR_LIMIT, "More");
}

enum { HALF = WEFT_NET_MIN_PACKET / 2 };

static void take_long_inputs(rig_side *side) {
    side->net.inputs = (weft_route){weft_queue_register_plain(side->world, "Long", HALF, 0), NULL};
}

Test(limits, a_full_queue_of_the_longest_inputs_arrives) {
    OPEN(.adjust = take_long_inputs, .packet_size = WEFT_NET_MIN_PACKET);
    uint8_t input[HALF] = {0};
    for (int i = 0; i < WEFT_NET_MAX_INPUTS; i++) {
        input[HALF - 1] = (uint8_t)i;
        CHECK_OK(weft_client_input(FIRST->client, input, HALF));
    }
    REFUSED(weft_client_input(FIRST->client, input, HALF), WEFT_ERR_FULL, "input");
    size_t taken = 0;
    for (int tick = 0; tick < 3 * WEFT_NET_MAX_INPUTS; tick++) {
        rig_step(&r, 1);
        for (size_t i = 1; i <= r.inputs.count; i++)
            CHECK_EQ(((const uint8_t *)r.inputs.values)[i * HALF - 1], taken++);
    }
    CHECK_EQ(taken, WEFT_NET_MAX_INPUTS);
    const weft_queue longer = weft_queue_register_plain(r.server.world, "Longer", HALF + 1, 0);
    REFUSED(sender_status(&(weft_net_desc){.inputs.queue = longer, .packet_size = 2 * HALF}),
            WEFT_ERR_LIMIT, "half of a packet");
}

static void predict_own(rig_side *side) {
    side->net.predicted = side->mine;
}

Test(limits, a_client_that_hears_nothing_stops_at_the_greatest_lead_and_recovers) {
    OPEN(.adjust = predict_own);
    FIRST->sched = weft_sched_create(FIRST->side.world, NULL);
    SERVER_SPAWN(AT(1, 1), WORD(OWNER, 1));
    rig_step(&r, 20);
    FIRST->down.loss = 1;
    rig_step(&r, 2 * WEFT_NET_MAX_LEAD);
    const weft_client_stats *const stats = stats_of(FIRST);
    CHECK_EQ(stats->predicted_tick - stats->confirmed_tick, WEFT_NET_MAX_LEAD);
    FIRST->down.loss = 0;
    rig_step(&r, 60);
    CHECK(stats->confirmed_tick == r.tick && stats->predicted_tick - r.tick < 10);
}

Test(limits, settings_are_taken_up_to_their_ends) {
    OPEN();
    CHECK_OK(sender_status(&(weft_net_desc){.max_backlog = 1 << 28}));
    REFUSED(sender_status(&(weft_net_desc){.max_backlog = (1 << 28) + 1}), WEFT_ERR_LIMIT,
            "max_backlog");
    CHECK_OK(client_status((weft_net_desc){.history = 256, .delay = 256, .margin = 64}));
    REFUSED(client_status((weft_net_desc){.history = 257}), WEFT_ERR_LIMIT, ".history");
    REFUSED(client_status((weft_net_desc){.delay = 257}), WEFT_ERR_LIMIT, ".delay");
    REFUSED(client_status((weft_net_desc){.margin = 65}), WEFT_ERR_LIMIT, ".margin");
    for (size_t size = 64; size <= 65; size++) {
        const weft_component key =
            weft_component_register_plain(r.server.world, size == 64 ? "Key" : "Long key", size, 0);
        const weft_status status = client_status(
            (weft_net_desc){.components = {key}, .predicted = r.server.mine, .spawn_key = key});
        CHECK_EQ(status == WEFT_OK, size == 64);
    }
    REFUSED(r.log.statuses[0], WEFT_ERR_INVALID, "64");
}
