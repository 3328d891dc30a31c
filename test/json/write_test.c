// What is written, and that it reads back to the same bits.
#include <float.h>
#include <math.h>
#include <stdio.h>

#include "test/json/support.h"
#include "test/snapshot/sample_world.h"

static uint64_t next_random(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

static const char *text_of(weft_component component, const void *value) {
    static weft_buffer text;
    const weft_sink sink = weft_buffer_sink(&text);
    text.size = 0;
    CHECK_OK(weft_json_write_value(weft_world_contents(fx.world),
                                   weft_component_describe(fx.world, component), value, sink));
    sink.write(sink.user, "", 1);
    return (const char *)text.bytes;
}

static weft_status read_into(weft_component component, void *value, const char *text) {
    return weft_json_read_value(weft_world_contents(fx.world),
                                weft_component_describe(fx.world, component), value, text,
                                strlen(text));
}

static void check_numbers(const Numbers *numbers) {
    Numbers back = {0};
    const char *const text = text_of(gx.numbers, numbers);
    CHECK_OK(read_into(gx.numbers, &back, text));
    cr_assert(memcmp(&back, numbers, offsetof(Numbers, i8) + 1) == 0, "%s", text);
}

GAME_TEST(write, numbers_are_short_and_keep_every_digit) {
    CHECK_TEXT(text_of(gx.position, &(Position){0.1F, -250}), "{'x': 0.1, 'y': -250}");
    CHECK_TEXT(text_of(gx.position, &(Position){-0.0F, 1e-20F}), "{'x': -0.0, 'y': 1e-20}");
    CHECK_TEXT(text_of(gx.position, &(Position){-INFINITY, NAN}), "{'x': '-inf', 'y': 'nan'}");
    CHECK_TEXT(text_of(gx.numbers, &(Numbers){UINT64_MAX, INT64_MIN, .f64 = 1.0 / 3}),
               "{'u64': '18446744073709551615', 'i64': '-9223372036854775808', "
               "'f64': 0.3333333333333333,");
    CHECK_TEXT(text_of(gx.numbers, &(Numbers){1ULL << 53, .i8 = -128}), "9007199254740992,|-128}");
}

GAME_TEST(write, any_number_reads_back_to_its_bits) {
    const double edges[] = {0,    -0.0, FLT_MAX, FLT_MIN, FLT_TRUE_MIN,
                            1e15, 1e16, 1e17,    0x1p63,  1e-5};
    for (size_t i = 0; i < sizeof edges / sizeof *edges; i++)
        check_numbers(&(Numbers){.f64 = -edges[i], .f32 = (float)edges[i]});
    check_numbers(&(Numbers){.f64 = DBL_MAX, .f32 = INFINITY, .i64 = INT64_MIN});
    check_numbers(&(Numbers){.f64 = DBL_TRUE_MIN, .f32 = 7.038531e-26F, .u64 = UINT64_MAX});
    uint64_t state = 1, words[sizeof(Numbers) / 8];
    for (int round = 0; round < (UNDER_TSAN ? 500 : 10000); round++) {
        Numbers numbers;
        for (size_t i = 0; i < sizeof words / 8; i++) words[i] = next_random(&state);
        if (round % 4 == 1) words[2] |= 0x7ffULL << 52;
        memcpy(&numbers, words, sizeof numbers);
        if (round % 2 == 0) numbers.f32 = (float)(numbers.f64 = numbers.i32 / (numbers.u16 + 1.0));
        check_numbers(&numbers);
    }
}

GAME_TEST(write, fields_nest_and_text_stays_text) {
    Sign sign = {"<\"\\\né", true, {1, 2}, {{3, 4}, {5, 6}}, {7, -8, 9}}, back = {0};
    CHECK_TEXT(text_of(gx.sign, &sign),
               "{'text': '<\\'\\\\\\né', 'lit': true, 'at': {'x': 1, 'y': 2}, 'corners': "
               "[{'x': 3, 'y': 4}, {'x': 5, 'y': 6}], 'colour': [7, -8, 9]}");
    const char *const odd[] = {"abcdefgh", "a\0b\0\0\0\0", "\xff\0\0\0\0\0\0", "é\t\0\0\0\0"};
    for (size_t i = 0; i < sizeof odd / sizeof *odd; i++) {
        memcpy(sign.text, odd[i], sizeof sign.text);
        CHECK_OK(read_into(gx.sign, &back, text_of(gx.sign, &sign)));
        CHECK(memcmp(back.text, sign.text, sizeof sign.text) == 0 && back.corners[1].y == 6);
    }
    fx.e[0] = weft_spawn(fx.world, NULL, 0);
    CHECK_OK(weft_tag_add(fx.world, fx.e[0], weft_tag_named(fx.world, "\"\n\xff")));
    CHECK_TEXT(WRITTEN(), "'tags': ['\\u0022\\u000a\\ufffd']");
}

GAME_TEST(write, names_that_do_not_nest_stay_whole) {
    const weft_component odd = weft_component_register(
        fx.world, &(weft_component_desc){.name = "Odd",
                                         .size = 6,
                                         .fields = {{"a.x", WEFT_U8, 0, 1},
                                                    {"v[1]", WEFT_U8, 1, 1},
                                                    {"a.y", WEFT_U8, 2, 1},
                                                    {"b", WEFT_U8, 3, 1},
                                                    {"b.c", WEFT_U8, 4, 1},
                                                    {"d.", WEFT_U8, 5, 1}}});
    char back[6] = {0};
    const char *const text = text_of(odd, "\1\2\3\4\5\6");
    CHECK_TEXT(text, "{'a.x': 1, 'v[1]': 2, 'a.y': 3, 'b': 4, 'b.c': 5, 'd': {'': 6}}");
    CHECK_OK(read_into(odd, back, text));
    CHECK(memcmp(back, "\1\2\3\4\5\6", sizeof back) == 0);
}

GAME_TEST(write, reading_a_value_sets_what_it_names_or_nothing) {
    Health health = {1, 2};
    CHECK_OK(read_into(gx.health, &health, "{\"hp\": 5}"));
    CHECK_REFUSED(read_into(gx.health, &health, "{\"hp\": 6, \"mst\": 1}"), WEFT_ERR_UNKNOWN,
                  "Health:1:11|most");
    Position position = {0};
    CHECK_OK(read_into(gx.position, &position, "{\"x\": \"-2.5\", \"y\": \"3\"}"));
    CHECK(position.x == -2.5F && position.y == 3);
    CHECK(health.hp == 5 && health.most == 2);
    CHECK_REFUSED(read_into(gx.cargo, &(Cargo){0}, "[]"), WEFT_ERR_INVALID, "plain");
}

GAME_TEST(write, an_entity_or_the_rows_of_a_query) {
    populate(3, ALPHA_ONLY);
    CHECK_OK(weft_set(fx.world, fx.e[1], WEFT_VALUE(gx.position, (Position){1, 2})));
    CHECK_OK(weft_tag_add(fx.world, fx.e[1], fx.hot));
    CHECK_OK(weft_set_parent(fx.world, fx.e[1], fx.e[0]));
    CHECK_OK(weft_set_name(fx.world, fx.e[1], "one"));
    const char *const one = "{\n  'weft': 1,\n  'entities': [\n    {'id': '0x100000001', 'name': "
                            "'one', 'parent': '0x100000000', 'components': {'Alpha': "
                            "'0100000000000000', 'Position': {'x': 1, 'y': 2}}, 'tags': ['hot']}\n"
                            "  ]\n}\n";
    const weft_entity listed[] = {fx.e[1], 0, fx.e[1]};
    CHECK_TEXT(WRITTEN(.entities = &(weft_entity_set){listed, 3}), one);
    CHECK_TEXT(WRITTEN(.query = QUERY(.terms = {weft_reads(gx.position)})), one);
    weft_snapshot *const snapshot = weft_snapshot_take(fx.world);
    CHECK_TEXT(written((weft_json_write_desc){weft_snapshot_contents(snapshot),
                                              .terms = (weft_term[]){weft_reads(gx.position)},
                                              .term_count = 1}),
               one);
    weft_snapshot_release(snapshot);
    CHECK_TEXT(WRITTEN(.components = &gx.position, .component_count = 1),
               "[\n    {'id': '0x100000001'|{'Position': {'x': 1, 'y': 2}}}\n  ]\n}");
    CHECK_REFUSED(weft_json_write_entity(weft_world_contents(fx.world), fx.e[0], (weft_sink){0}),
                  WEFT_ERR_INVALID, "sink");
}

GAME_TEST(write, the_state_has_events_timers_and_systems) {
    ADD(.name = "count", .run = run_nothing, .locals_size = 2, .every = 2,
        .access = {weft_receives(fx.hits)});
    TICK(2);
    CHECK_OK(weft_emit(fx.world, fx.hits, &(int64_t){1}, sizeof(int64_t)));
    CHECK_OK(weft_emit_after(fx.world, fx.hits, 5, 77, &(int64_t){2}, sizeof(int64_t)));
    weft_snapshot *const snapshot = weft_snapshot_take(fx.world);
    const char *const waiting = "'Hit': ['0100000000000000']|"
                                "'Hit': [{'ticks': 5, 'id': 77, 'value': '0200000000000000'}]";
    CHECK_TEXT(WRITTEN(), waiting);
    const char *const text =
        written((weft_json_write_desc){.from = weft_snapshot_contents(snapshot)});
    CHECK_TEXT(text, waiting);
    CHECK_TEXT(text, "'next_tick': 2|'count': {'elapsed': 1, 'locals': '0000'}");
    weft_snapshot_release(snapshot);
}

enum { CROWD = 60 };

/// Each entity gets its components at once, so that its rows are in the order of its ids.
static void spawn_at_random(uint64_t *state) {
    const weft_entity other = 1ULL << 32 | next_random(state) % CROWD;
    const uint64_t bits = next_random(state);
    Cargo cargo = {0};
    for (uint64_t left = bits >> 60; left; left--)
        CHECK(WEFT_PUSH(fx.world, &cargo, (Item){(uint8_t)left, (uint16_t)bits, other}));
    Position position;
    memcpy(&position, &bits, sizeof position);
    const Secret secret = bits & 16 ? game_secret((int32_t)bits, other) : (Secret){0};
    const weft_value all[] = {WEFT_VALUE(gx.position, position), WEFT_VALUE(gx.cargo, cargo),
                              WEFT_VALUE(gx.aim, other),         weft_zeroed(gx.hostile),
                              WEFT_VALUE(gx.secret, secret),     weft_value_of(gx.raw, &bits, 4)};
    weft_value values[6];
    size_t count = 0;
    for (size_t i = 0; i < 6; i++) {
        if (bits >> i & 1) values[count++] = all[i];
    }
    const weft_entity entity = weft_spawn(fx.world, values, count);
    WEFT_CLEAR(&cargo);
    if (bits & 64) CHECK_OK(weft_disable(fx.world, entity, gx.cargo));
    if (bits & 128) CHECK_OK(weft_tag_add(fx.world, entity, bits & 256 ? fx.hot : fx.cold));
    CHECK_OK(weft_set_active(fx.world, entity, bits & 512));
}

static void relate_at_random(uint64_t *state) {
    const weft_entity source = 1ULL << 32 | next_random(state) % CROWD;
    const weft_entity target = 1ULL << 32 | next_random(state) % CROWD;
    const Item item = {7, 2, source};
    CHECK_OK(weft_relate(fx.world, gx.likes, source, target, &item, sizeof item));
    if (source > target) CHECK_OK(weft_set_parent(fx.world, source, target));
    if (source < target) CHECK_OK(weft_relate(fx.world, gx.follows, source, target, NULL, 0));
}

static void check_random_world(uint64_t state) {
    for (int i = 0; i < CROWD; i++) spawn_at_random(&state);
    for (int i = 0; i < CROWD; i++) relate_at_random(&state);
    for (int i = 0; i < CROWD; i += 2) {
        char name[16];
        sprintf(name, "é\"%d", i);
        CHECK_OK(weft_set_name(fx.world, 1ULL << 32 | (weft_entity)i, name));
    }
    *WEFT_EDIT_RESOURCE(fx.world, Rules, gx.rules) = (Rules){1, 2, 1ULL << 32 | 3};
    CHECK(hash_of_scene(WRITTEN(), 0) == weft_world_hash(fx.world));
    weft_buffer bytes = {0};
    CHECK_OK(weft_world_save(fx.world, weft_buffer_sink(&bytes)));
    weft_file *const file =
        weft_file_open(&(weft_file_desc){.bytes = bytes.bytes, .size = bytes.size});
    CHECK(file);
    const weft_contents opened = weft_snapshot_contents(weft_file_get_report(file)->snapshot);
    CHECK(hash_of_scene(written((weft_json_write_desc){.from = opened}), 0) ==
          weft_world_hash(fx.world));
    weft_file_close(file);
    weft_buffer_free(&bytes);
}

Test(write, a_random_world_and_its_save_read_back_to_the_same_hash) {
    for (uint64_t seed = 0; seed < 12; seed++) {
        fixture_open(NULL);
        gx = game_register(fx.world);
        check_random_world(seed);
        fixture_close();
    }
}

static char *text_after_ticks(sample_world_desc desc) {
    sample_world sw;
    sample_world_open(&sw, desc);
    sample_world_populate(&sw, 100);
    for (int i = 0; i < 5; i++) cr_assert(weft_sched_tick(sw.sched, 1) == WEFT_OK);
    weft_snapshot *const snapshot = weft_snapshot_take(sw.world);
    char *const text =
        strdup(written((weft_json_write_desc){.from = weft_snapshot_contents(snapshot)}));
    weft_snapshot_release(snapshot);
    sample_world_close(&sw);
    return text;
}

Test(write, the_text_is_the_same_on_any_workers_and_in_any_order_of_registration) {
    char *const linear = text_after_ticks((sample_world_desc){0});
    for (uint32_t workers = 1; workers < 8; workers += 3) {
        char *const pooled =
            text_after_ticks((sample_world_desc){.workers = workers, .reversed = true});
        cr_assert_str_eq(pooled, linear);
        free(pooled);
    }
    free(linear);
}

GAME_TEST(write, an_integer_is_quoted_from_the_first_that_a_double_cannot_hold) {
    SPAWN(
        WEFT_VALUE(gx.numbers, (Numbers){.u64 = (uint64_t)1 << 53, .i64 = ((int64_t)1 << 53) + 1}));
    CHECK_TEXT(WRITTEN(), "'u64': 9007199254740992,|'i64': '9007199254740993'");
}
