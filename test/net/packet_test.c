// Packets that must be refused, and stored ones that must always be read.
#include "test/net/support.h"
#include <stdio.h>

TestSuite(packet, .fini = close_rig);

static weft_status to_client(const void *bytes, size_t size) {
    return weft_client_receive(FIRST->client, bytes, size);
}

static weft_status to_server(const void *bytes, size_t size) {
    return weft_sender_receive(r.sender, 1, bytes, size);
}

static void damage(weft_packet packet, weft_status (*receive)(const void *, size_t)) {
    uint8_t bytes[1201] = {0};
    memcpy(bytes, packet.bytes, packet.size);
    REFUSED(receive(NULL, 20), WEFT_ERR_FORMAT, "truncated, corrupted");
    REFUSED(receive(NULL, 20), WEFT_ERR_FORMAT, "session keys");
    for (size_t size = 0; size <= packet.size + 1; size++) {
        if (size != packet.size) CHECK_EQ(receive(bytes, size), WEFT_ERR_FORMAT);
    }
    for (size_t bit = 0; bit < packet.size * 8; bit++) {
        bytes[bit / 8] ^= 1 << bit % 8;
        CHECK_EQ(receive(bytes, packet.size), WEFT_ERR_FORMAT);
        bytes[bit / 8] ^= 1 << bit % 8;
    }
}

/// With a right checksum, which a sender with a fault would give them.
static void cut_and_seal(weft_packet packet, weft_status (*receive)(const void *, size_t)) {
    for (size_t size = 9; size < packet.size; size++) {
        uint8_t framed[1202] = {(uint8_t)size, (uint8_t)(size >> 8)};
        memcpy(framed + 2, packet.bytes, size);
        weft_packet cut;
        rig_next_packet(&r, &(const uint8_t *){framed}, &(size_t){size + 2}, &cut);
        CHECK(receive(cut.bytes, cut.size) != WEFT_OK);
    }
    recorder_clear(&r.log);
}

static uint64_t play(bool hostile) {
    OPEN(.clients = 2, .packet_size = 300);
    for (int tick = 0; tick < 12; tick++, r.now++) {
        for (int i = 0; i < 8; i++) rig_change(&r);
        weft_emit(r.server.world, r.server.events[TO_ALL], NULL, 0);
        rig_serve(&r);
        r.digest += r.inputs.count;
        CHECK_OK(weft_client_input(FIRST->client, NULL, 0));
        if (hostile && tick % 4 == 3) {
            REFUSED(to_client(SECOND->sent.bytes, SECOND->sent.size), WEFT_ERR_FORMAT, "session");
            REFUSED(to_server(FIRST->sent.bytes, FIRST->sent.size), WEFT_ERR_FORMAT, "malformed");
            damage(FIRST->sent, to_client);
            cut_and_seal(FIRST->sent, to_client);
        }
        rig_update(&r, FIRST);
        rig_update(&r, SECOND);
        if (hostile && tick % 4 == 3) {
            damage(weft_client_packet(FIRST->client), to_server);
            cut_and_seal(weft_client_packet(FIRST->client), to_server);
        }
    }
    return r.digest ^ weft_world_hash(FIRST->side.world);
}

Test(packet, damaged_and_foreign_ones_change_nothing_in_either_direction) {
    const uint64_t clean = play(false);
    close_rig();
    CHECK_EQ(play(true), clean);
    CHECK(session_of(FIRST)->refused > 500 && stats_of(FIRST)->refused > 500);
}

Test(packet, a_flood_of_strays_is_counted_and_fills_no_log) {
    OPEN();
    for (uint64_t round = 1; round <= 2; round++) {
        rig_step(&r, 1);
        for (int i = 0; i < 1000; i++) {
            CHECK_EQ(to_server("no packet of Weft's", 19), WEFT_ERR_FORMAT);
            CHECK_EQ(to_client("no packet of Weft's", 19), WEFT_ERR_FORMAT);
        }
        CHECK_EQ(r.log.count, 2 * 8);
        CHECK_EQ(session_of(FIRST)->refused, round * 1000);
        CHECK_EQ(stats_of(FIRST)->refused, round * 1000);
        recorder_clear(&r.log);
    }
}

Test(packet, a_flood_of_inputs_is_bounded) {
    OPEN();
    rig_step(&r, 5);
    for (int i = 0; i < WEFT_NET_MAX_INPUTS; i++)
        CHECK_OK(weft_client_input(FIRST->client, NULL, 0));
    REFUSED(weft_client_input(FIRST->client, NULL, 0), WEFT_ERR_FULL, "256 inputs");
    for (int tick = 0; tick < 60; tick++) {
        rig_step(&r, 1);
        CHECK(r.inputs.count <= WEFT_NET_INPUTS_PER_TICK);
    }
    CHECK_EQ(session_of(FIRST)->inputs, WEFT_NET_MAX_INPUTS);
}

static void expect_named(const char *here, const char *there) {
    bool named[2] = {false, false};
    for (int tick = 0; tick < 40; tick++) {
        rig_step(&r, 1);
        named[0] |= recorder_has(&r.log, WEFT_ERR_CONFLICT, here);
        named[1] |= recorder_has(&r.log, WEFT_ERR_CONFLICT, there);
        recorder_clear(&r.log);
    }
    CHECK(named[0] && named[1]);
    CHECK_EQ(stats_of(FIRST)->states, 0);
}

static void add_on_client(rig_side *side) {
    if (side != &r.server) side->net.tags[1] = weft_tag_named(side->world, "extra");
}

Test(packet, a_type_that_one_side_lacks_is_named_on_both) {
    OPEN(.adjust = add_on_client, .packet_size = 256);
    expect_named("server replicates other types than this side: extra is listed only here",
                 "client replicates other types than this side: extra is listed only there");
}

static void vary_precision(rig_side *side) {
    side->net.components[SECRET] = weft_component_register(
        side->world,
        &(weft_component_desc){
            "Heat", 4, .fields = {{"degrees", WEFT_F32, 0, 4}},
            .details = WEFT_DETAILS({"degrees", .precision = side == &r.server ? 1 : 2})});
}

Test(packet, a_type_with_another_precision_is_named_on_both) {
    OPEN(.adjust = vary_precision);
    expect_named("server replicates other types than this side: Heat has other",
                 "client replicates other types than this side: Heat has other");
}

static size_t read_stored(const char *path, uint8_t bytes[1024]) {
    FILE *const file = fopen(path, "rb");
    cr_assert_not_null(file);
    const size_t size = fread(bytes, 1, 1024, file);
    fclose(file);
    return size;
}

#define STORED(name) WEFT_SOURCE_DIR "/test/fuzz/corpus/" name "_packet/version1"

/// The file has one packet, which keeps the checksum that it was stored with.
static void expect_stored_types(const char *path, weft_status (*receive)(const void *, size_t)) {
    uint8_t bytes[1024];
    const size_t size = read_stored(path, bytes);
    REFUSED(receive(bytes + 2, size - 2), WEFT_ERR_CONFLICT, "extra is listed only there");
}

Test(packet, stored_lists_of_types_of_version_1_are_read) {
    OPEN();
    expect_stored_types(STORED("state") "_types", to_client);
    expect_stored_types(STORED("input") "_types", to_server);
}

Test(packet, stored_states_of_version_1_are_read) {
    OPEN();
    weft_reader *const reader =
        weft_reader_create(FIRST->side.world, weft_consumes(FIRST->side.events[TO_VIEWERS]));
    uint8_t bytes[1024];
    size_t size = read_stored(STORED("state"), bytes);
    weft_packet packet;
    for (const uint8_t *at = bytes; rig_next_packet(&r, &at, &size, &packet);) {
        CHECK_OK(to_client(packet.bytes, packet.size));
        CHECK(!memcmp(packet.bytes, at - packet.size, packet.size)); // The checksum is as stored.
        if (stats_of(FIRST)->states == 3) CHECK_OK(weft_client_input(FIRST->client, NULL, 0));
        CHECK_OK(weft_client_update(FIRST->client));
        if (stats_of(FIRST)->states == 3) CHECK_EQ(weft_world_count(FIRST->side.world), 3);
    }
    const weft_entity a = 0x100000000, b = a + 1;
    weft_world *const world = FIRST->side.world;
    CHECK(weft_world_count(world) == 2 && stats_of(FIRST)->confirmed_tick == 10);
    CHECK(!memcmp(SEEN(FIRST, a, Spot, SPOT), &(Spot){1.234f, 3.333f}, sizeof(Spot)));
    CHECK(!memcmp(SEEN(FIRST, b, Spot, SPOT), &(Spot){9.88f, 75}, sizeof(Spot)));
    CHECK(*SEEN(FIRST, a, uint32_t, SECRET) == 77 &&
          !strcmp(*SEEN(FIRST, b, char *const, TEXT), "hello"));
    const Mixed *const mixed = WEFT_GET_RAW(world, MIRROR(FIRST, b), Mixed, FIRST->side.c[MIXED]);
    CHECK(!SEEN(FIRST, b, Mixed, MIXED) && mixed->tiny == -3 && mixed->flag && mixed->level == 15);
    CHECK(mixed->count == -70000 && mixed->wide == 1ULL << 63 && mixed->exact[0] == 0.1f);
    CHECK(mixed->rounded == -7.25 && mixed->target == MIRROR(FIRST, a) &&
          !strcmp(mixed->label, "label"));
    const Links *const links = SEEN(FIRST, b, Links, LINKS);
    CHECK(links->count == 40 && WEFT_ELEMENTS(links)[39].weight == 7.8f);
    CHECK(weft_parent_of(world, MIRROR(FIRST, b)) == MIRROR(FIRST, a) &&
          weft_has_tag(world, MIRROR(FIRST, b), FIRST->side.red));
    CHECK_EQ(WEFT_EDIT_RESOURCE(world, Mixed, FIRST->side.resources[0])->count, 12);
    const weft_events heard = weft_reader_take(reader, sizeof(Notice));
    CHECK(heard.count == 1 && ((const Notice *)heard.values)->serial == 5);
}

Test(packet, a_stored_state_of_version_1_that_left_entities_out_is_read) {
    OPEN();
    uint8_t bytes[1024];
    const size_t size = read_stored(STORED("state") "_crowd", bytes);
    CHECK_OK(to_client(bytes + 2, size - 2));
    CHECK_OK(weft_client_update(FIRST->client));
    CHECK(!stats_of(FIRST)->complete && weft_world_count(FIRST->side.world) > 20);
    const weft_entity first = 0x100000000, owned = first + 49;
    CHECK(SEEN(FIRST, owned, Spot, SPOT)->x == 49 && SEEN(FIRST, first + 7, Spot, SPOT)->x == 7);
}

Test(packet, stored_inputs_of_version_1_are_read) {
    OPEN(.packet_size = 256, .link = {.loss = 1});
    // So that there is as much to confirm as there was.
    SERVER_SPAWN(weft_zeroed(r.server.c[SLAB]));
    for (int i = 0; i < 20; i++) weft_emit(r.server.world, r.server.events[TO_ALL], NULL, 0);
    uint8_t bytes[1024];
    size_t size = read_stored(STORED("input"), bytes);
    weft_packet packet;
    Notice input = {0};
    for (const uint8_t *at = bytes; rig_next_packet(&r, &at, &size, &packet);) {
        rig_serve(&r);
        if (r.inputs.count) input = *(const Notice *)r.inputs.values;
        CHECK_OK(to_server(packet.bytes, packet.size));
    }
    CHECK(input.client == 1 && input.serial == 9 && input.subject == 0x100000001);
    CHECK_EQ(session_of(FIRST)->inputs, 1);
}
