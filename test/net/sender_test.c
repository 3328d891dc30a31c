// What a sender puts in its packets, and what it keeps.
#include "ecs/net/packet.h"
#include "test/net/support.h"
#include <math.h>

TestSuite(sender, .fini = close_rig);

Test(sender, only_changed_fields_are_sent_until_they_are_confirmed) {
    OPEN(.link = {.lag = 2});
    const weft_entity entity =
        SERVER_SPAWN(AT(1, 2), WEFT_VALUE(r.server.c[MIXED], (Mixed){.wide = UINT64_MAX}));
    rig_step(&r, 40); // The numbers in the head keep their lengths up to 63.
    const size_t idle = FIRST->sent.size;
    EDIT(entity, Mixed, MIXED)->flag = true;
    for (int tick = 0; tick < 4; tick++) {
        rig_step(&r, 1);
        CHECK(FIRST->sent.size > idle && FIRST->sent.size <= idle + 3);
    }
    CHECK(SEEN(FIRST, entity, Mixed, MIXED)->flag);
    EDIT(entity, Spot, SPOT)->x += 0.004f;
    rig_step(&r, 1);
    CHECK_EQ(FIRST->sent.size, idle);
}

Test(sender, zero_stays_zero_and_nothing_is_clamped) {
    OPEN();
    const weft_entity zero = SERVER_SPAWN(AT(0, 0.004f)), far = SERVER_SPAWN(AT(-1e9f, NAN));
    const weft_entity plain = SERVER_SPAWN(AT(12.3449f, 0.296f));
    SETTLE();
    CHECK(!memcmp(SEEN(FIRST, zero, Spot, SPOT), &(Spot){0, 0}, sizeof(Spot)));
    CHECK(SEEN(FIRST, far, Spot, SPOT)->x == -1e9f && isnan(SEEN(FIRST, far, Spot, SPOT)->y));
    CHECK(SEEN(FIRST, plain, Spot, SPOT)->x == 12.34f && SEEN(FIRST, plain, Spot, SPOT)->y == 0.3f);
}

Test(sender, nothing_starves_in_a_crowd_and_the_owned_never_wait) {
    enum { CROWD = 600 };
    OPEN(.packet_size = 256, .link = {.lag = 1});
    weft_entity crowd[CROWD];
    for (int i = 0; i < CROWD; i++) crowd[i] = SERVER_SPAWN(AT(0, 0), WORD(OWNER, i == CROWD - 1));
    for (int tick = 1; tick <= 90; tick++) {
        for (int i = 0; i < CROWD; i++) EDIT(crowd[i], Spot, SPOT)->x = (float)tick;
        rig_step(&r, 1);
        CHECK(session_of(FIRST)->waiting > 0);
        if (tick > 1) CHECK_EQ(SEEN(FIRST, crowd[CROWD - 1], Spot, SPOT)->x, tick - 1);
    }
    for (int i = 0; i < CROWD; i++) CHECK(SEEN(FIRST, crowd[i], Spot, SPOT)->x > 65);
}

Test(sender, a_large_value_that_keeps_changing_arrives_whole_beside_the_small_ones) {
    OPEN(.link = {.lag = 2, .loss = 0.1, .reorder = 0.1});
    const weft_entity entity = SERVER_SPAWN(AT(0, 0), weft_zeroed(r.server.c[SLAB]));
    int versions = 0, last = 0;
    for (int tick = 1; tick <= 200; tick++) {
        memset(EDIT(entity, Slab, SLAB)->bytes, tick, sizeof(Slab){0}.bytes);
        EDIT(entity, Spot, SPOT)->x = (float)tick;
        rig_step(&r, 1);
        if (tick > 10) CHECK(SEEN(FIRST, entity, Spot, SPOT)->x > (float)tick - 8);
        const Slab *const slab = SEEN(FIRST, entity, Slab, SLAB);
        if (!slab) continue;
        CHECK(slab->bytes[0] == slab->bytes[2499] && slab->bytes[0] >= last);
        versions += slab->bytes[0] > last;
        last = slab->bytes[0];
    }
    CHECK(versions > 10);
    SETTLE();
}

Test(sender, private_components_follow_the_owner) {
    OPEN(.clients = 2);
    const weft_entity entity = SERVER_SPAWN(AT(0.123f, 0), WORD(OWNER, 1), WORD(SECRET, 42));
    SETTLE();
    const size_t idle = SECOND->sent.size;
    const weft_entity mirror = MIRROR(FIRST, entity);
    *EDIT(entity, uint32_t, SECRET) = 43;
    rig_step(&r, 1);
    CHECK(*SEEN(FIRST, entity, uint32_t, SECRET) == 43 && !SEEN(SECOND, entity, uint32_t, SECRET));
    CHECK_EQ(SECOND->sent.size, idle);
    *EDIT(entity, uint32_t, OWNER) = 2;
    rig_step(&r, 1);
    CHECK(*SEEN(SECOND, entity, uint32_t, SECRET) == 43 && !SEEN(FIRST, entity, uint32_t, SECRET));
    CHECK(SEEN(SECOND, entity, Spot, SPOT)->x == 0.123f &&
          SEEN(FIRST, entity, Spot, SPOT)->x == 0.12f);
    CHECK_EQ(MIRROR(FIRST, entity), mirror);
}

Test(sender, an_event_reaches_those_who_see_its_subject_even_as_it_dies) {
    OPEN(.clients = 2);
    const weft_entity near = SERVER_SPAWN(AT(0, 0), WORD(OWNER, 1)),
                      doomed = SERVER_SPAWN(AT(3, 0));
    SERVER_SPAWN(AT(50, 0), WORD(OWNER, 2));
    weft_reader *readers[2];
    for (int i = 0; i < 2; i++) {
        rig_set_interest(&r, &r.clients[i], (weft_interest){.radius = 10});
        readers[i] = weft_reader_create(r.clients[i].side.world,
                                        weft_consumes(r.clients[i].side.events[TO_VIEWERS]));
    }
    SETTLE();
    const weft_entity mirror = MIRROR(FIRST, doomed);
    weft_emit(r.server.world, r.server.events[TO_VIEWERS], &(Notice){0, 1, near}, sizeof(Notice));
    weft_emit(r.server.world, r.server.events[TO_VIEWERS], &(Notice){0, 2, doomed}, sizeof(Notice));
    weft_despawn(r.server.world, doomed);
    CHECK_EQ((uint32_t)SERVER_SPAWN(AT(51, 0)), (uint32_t)doomed);
    SETTLE();
    const weft_events heard = weft_reader_take(readers[0], sizeof(Notice));
    cr_assert_eq(heard.count, 2);
    CHECK_EQ(((const Notice *)heard.values)[0].subject, MIRROR(FIRST, near));
    CHECK_EQ(((const Notice *)heard.values)[1].subject, mirror);
    CHECK_EQ(weft_reader_take(readers[1], sizeof(Notice)).count, 0);
}

static void keep_little(rig_side *side) {
    side->net.max_backlog = 2000;
}

Test(sender, a_silent_client_costs_bounded_memory_and_can_come_back) {
    OPEN(.adjust = keep_little, .link = {.loss = 1});
    weft_entity entities[20] = {0};
    size_t bytes = 0;
    for (int tick = 0; tick < 600; tick++) {
        if (entities[tick % 20]) weft_despawn(r.server.world, entities[tick % 20]);
        entities[tick % 20] = SERVER_SPAWN(AT(1, 1), weft_zeroed(r.server.c[SLAB]));
        rig_step(&r, 1);
        if (tick == 199) bytes = r.memory.live_bytes;
    }
    CHECK(r.memory.live_bytes <= bytes && FIRST->sent.size < 40);
    CHECK_EQ(session_of(FIRST)->silence, 600);
    FIRST->down.loss = FIRST->up.loss = 0;
    SETTLE();

    FIRST->up.loss = 1;
    for (int tick = 0; tick < 2000 && !session_of(FIRST)->status; tick++) {
        weft_emit(r.server.world, r.server.events[TO_ALL], NULL, 0);
        rig_step(&r, 1);
    }
    CHECK(session_of(FIRST)->status == WEFT_ERR_FULL && !FIRST->sent.size);
    CHECK(session_of(FIRST)->backlog <= 2001);
}

Test(sender, a_silent_client_hears_only_of_what_is_in_its_sight) {
    OPEN();
    SERVER_SPAWN(AT(0, 0), WORD(OWNER, 1));
    const weft_entity leaver = SERVER_SPAWN(AT(3, 0)), comer = SERVER_SPAWN(AT(50, 0));
    const weft_queue queue = r.server.events[TO_VIEWERS];
    weft_reader *const reader =
        weft_reader_create(FIRST->side.world, weft_consumes(FIRST->side.events[TO_VIEWERS]));
    rig_set_interest(&r, FIRST, (weft_interest){.radius = 10});
    SETTLE();
    FIRST->up.loss = FIRST->down.loss = 1;
    rig_step(&r, 140);
    EDIT(leaver, Spot, SPOT)->x = 50;
    EDIT(comer, Spot, SPOT)->x = 3;
    rig_step(&r, 1);
    weft_emit(r.server.world, queue, &(Notice){0, 1, leaver}, sizeof(Notice));
    weft_emit(r.server.world, queue, &(Notice){0, 2, comer}, sizeof(Notice));
    rig_step(&r, 1);
    FIRST->up.loss = FIRST->down.loss = 0;
    SETTLE();
    rig_step(&r, 3);
    const weft_events heard = weft_reader_take(reader, sizeof(Notice));
    cr_assert_eq(heard.count, 1);
    CHECK_EQ(((const Notice *)heard.values)->serial, 2);
    CHECK_EQ(((const Notice *)heard.values)->subject, MIRROR(FIRST, comer));
}

Test(sender, records_of_neighbouring_slots_are_shorter_than_those_of_distant_ones) {
    enum { SLOTS = 4000, MOVED = 40 };
    OPEN();
    static weft_entity entities[SLOTS];
    for (int i = 0; i < SLOTS; i++) entities[i] = SERVER_SPAWN(AT(1, 1));
    rig_step(&r, 60);
    size_t sizes[2];
    for (int far = 0; far < 2; far++) {
        for (int i = 0; i < MOVED; i++) EDIT(entities[far ? 99 * (i + 1) : i], Spot, SPOT)->x = 9;
        rig_step(&r, 1);
        sizes[far] = FIRST->sent.size;
        CHECK_EQ(SEEN(FIRST, entities[far ? 99 * MOVED : MOVED - 1], Spot, SPOT)->x, 9);
    }
    CHECK(sizes[0] + 2 * MOVED / 8 <= sizes[1] + 1); // A gamma of 1 in place of 3 bits.
}

Test(sender, a_write_does_not_use_the_world) {
    OPEN();
    const weft_entity entity = SERVER_SPAWN(AT(1, 1));
    r.sched = weft_sched_create(r.server.world, NULL);
    CHECK_OK(weft_sender_capture(r.sender, 0));
    EDIT(entity, Spot, SPOT)->x = 2;
    weft_despawn(r.server.world, entity);
    CHECK_OK(weft_sched_begin(r.sched, 1));
    CHECK_OK(weft_sender_write(r.sender));
    CHECK_OK(weft_sched_end(r.sched));
    const weft_packet packet = weft_sender_packet(r.sender, 1);
    CHECK_OK(weft_client_receive(FIRST->client, packet.bytes, packet.size));
    CHECK_OK(weft_client_update(FIRST->client));
    CHECK_EQ(SEEN(FIRST, entity, Spot, SPOT)->x, 1);
}

Test(sender, prefabs_stay_on_the_server) {
    OPEN();
    const weft_entity prefab = weft_prefab_define(r.server.world, (weft_value[]){AT(0, 0)}, 1),
                      plain = SERVER_SPAWN(AT(0, 0));
    rig_set_interest(&r, FIRST, (weft_interest){.everything = true, .radius = 5, .around = plain});
    rig_step(&r, 2);
    CHECK(prefab && !MIRROR(FIRST, prefab) && MIRROR(FIRST, plain));
}

typedef struct Point {
    double at[3];
} Point;

static void use_wide_space(rig_side *side) {
    const weft_component point = side->net.components[SECRET] = WEFT_COMPONENT(side->world, Point);
    side->net.space = weft_space_register(
        side->world, &(weft_space_desc){"wide", point, 3, WEFT_F64, .high = {64, 64, 64},
                                        .wrap = {false, false, true}, .reach = 1});
}

Test(sender, a_radius_works_in_three_dimensions_and_far_outside_the_box) {
    OPEN(.adjust = use_wide_space);
    const weft_component point = r.server.net.components[SECRET];
    const weft_entity centre = SERVER_SPAWN(WEFT_VALUE(point, (Point){{-1e6, 0, 1}}));
    int wanted = 1;
    for (int i = 0; i < 1000; i++) {
        const int x = i % 10 * 3 - 15, y = i / 10 % 10 * 3 - 15, z = i / 100 * 3 - 15;
        SERVER_SPAWN(WEFT_VALUE(point, (Point){{x - 1e6, y, (z + 65) % 64}}));
        wanted += x * x + y * y + z * z < 81;
    }
    rig_set_interest(&r, FIRST, (weft_interest){.radius = 9, .around = centre});
    rig_step(&r, 10);
    CHECK_EQ(weft_world_count(FIRST->side.world), wanted);
}

static void use_no_owner(rig_side *side) {
    side->net.owner = (weft_component){0};
}

Test(sender, a_radius_needs_something_to_be_around) {
    OPEN(.adjust = use_no_owner);
    weft_interest interest = {.radius = 5};
    REFUSED(weft_sender_set_interest(r.sender, 1, &interest), WEFT_ERR_INVALID, ".owner");
    interest.around = SERVER_SPAWN(AT(0, 0));
    CHECK_OK(weft_sender_set_interest(r.sender, 1, &interest));
}

static weft_status creation_status(const weft_net_desc *desc) {
    CHECK(!weft_sender_create(r.server.world, desc));
    return r.log.statuses[0];
}

Test(sender, misuse_is_named) {
    OPEN();
    const weft_component *const c = r.server.c;
    REFUSED(creation_status(&(weft_net_desc){.components = {c[SPOT]}, .owner_only = {c[SPOT]}}),
            WEFT_ERR_DUPLICATE, "Spot");
    REFUSED(creation_status(&(weft_net_desc){.components = {c[SPOT], {0}, c[MIXED]}}),
            WEFT_ERR_INVALID, ".components[1]");
    REFUSED(creation_status(&(weft_net_desc){.components = {FIRST->side.c[SPOT]}}),
            WEFT_ERR_FOREIGN, "component");
    REFUSED(creation_status(&(weft_net_desc){.inputs = {r.server.inputs, "subject"}}),
            WEFT_ERR_INVALID, "\"subject\"");
    REFUSED(creation_status(&(weft_net_desc){.packet_size = 255}), WEFT_ERR_LIMIT, "packet_size");
    REFUSED(creation_status(&(weft_net_desc){.owner = c[MARKER]}), WEFT_ERR_SIZE, "Marker");
    REFUSED(weft_sender_add(r.sender, 1, 0), WEFT_ERR_DUPLICATE, "client 1");
    REFUSED(weft_sender_add(r.sender, 0, 0), WEFT_ERR_INVALID, "from 1");
    REFUSED(weft_sender_remove(r.sender, 9), WEFT_ERR_UNKNOWN, "client 9");
    REFUSED(weft_sender_set_interest(r.sender, 1, &(weft_interest){.radius = NAN}),
            WEFT_ERR_INVALID, "radius");
    REFUSED(weft_sender_write(r.sender), WEFT_ERR_ORDER, "weft_sender_capture");
}

Test(sender, an_event_about_an_earlier_entity_of_a_slot_is_not_for_the_viewers_of_the_next) {
    OPEN();
    weft_reader *const reader =
        weft_reader_create(FIRST->side.world, weft_consumes(FIRST->side.events[TO_VIEWERS]));
    const weft_entity earlier = SERVER_SPAWN(AT(1, 1));
    weft_despawn(r.server.world, earlier);
    CHECK_EQ((uint32_t)SERVER_SPAWN(AT(1, 1)), (uint32_t)earlier);
    SETTLE();
    weft_emit(r.server.world, r.server.events[TO_VIEWERS], &(Notice){0, 1, earlier},
              sizeof(Notice));
    rig_step(&r, 40);
    CHECK_EQ(weft_reader_take(reader, sizeof(Notice)).count, 0);
}

Test(sender, everything_leaves_out_what_has_only_another_owners_secrets) {
    OPEN();
    const weft_entity hidden = SERVER_SPAWN(weft_zeroed(r.server.c[SECRET])),
                      shown = SERVER_SPAWN(AT(1, 1));
    rig_step(&r, 3);
    CHECK(MIRROR(FIRST, shown) && !MIRROR(FIRST, hidden));
}

struct kept_packet {
    uint8_t bytes[1200];
    size_t size;
};

static struct kept_packet clients_packet(void) {
    const weft_packet packet = weft_client_packet(FIRST->client);
    struct kept_packet kept = {.size = packet.size};
    memcpy(kept.bytes, packet.bytes, packet.size);
    return kept;
}

Test(sender, an_overtaken_packet_takes_back_no_confirmation) {
    OPEN();
    const weft_entity entity = SERVER_SPAWN(AT(1, 2));
    rig_step(&r, 40);
    const size_t idle = FIRST->sent.size;
    EDIT(entity, Spot, SPOT)->x = 50;
    rig_serve(&r);
    const struct kept_packet early = clients_packet();
    CHECK_OK(weft_client_receive(FIRST->client, FIRST->sent.bytes, FIRST->sent.size));
    const struct kept_packet late = clients_packet();
    CHECK_OK(weft_sender_receive(r.sender, 1, late.bytes, late.size));
    CHECK_OK(weft_sender_receive(r.sender, 1, early.bytes, early.size));
    rig_serve(&r);
    CHECK_EQ(FIRST->sent.size, idle);
}

Test(sender, a_packet_that_confirms_a_frame_to_come_is_refused) {
    OPEN();
    rig_step(&r, 1);
    const struct kept_packet first = clients_packet();
    CHECK_OK(weft_sender_remove(r.sender, 1));
    CHECK_OK(weft_sender_add(r.sender, 1, FIRST->side.net.session_key));
    REFUSED(weft_sender_receive(r.sender, 1, first.bytes, first.size), WEFT_ERR_FORMAT,
            "malformed");
}

Test(sender, a_packet_that_says_it_is_the_servers_is_refused) {
    OPEN();
    rig_step(&r, 1);
    struct kept_packet packet = clients_packet();
    packet.bytes[8] ^= 1;
    weft__packet_seal(packet.bytes, packet.size, FIRST->side.net.session_key);
    REFUSED(weft_sender_receive(r.sender, 1, packet.bytes, packet.size), WEFT_ERR_FORMAT,
            "malformed");
}
