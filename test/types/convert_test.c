// What a load makes of a value whose type has changed.
#include "ecs/core/number.h"
#include "test/support/game.h"
#include "test/types/support.h"

#include <float.h>
#include <math.h>

#define ONE_FIELD(type, bytes) .name = "T", .size = (bytes), .fields = {{"v", type, 0, bytes}}

/// An x87 or quad `long double` holds every element exactly; otherwise the large ones are left out.
static long double exact(weft_type type, const void *element) {
    const struct number number = weft__number_read(type, element);
    if (number.kind == NUMBER_REAL) return number.real;
    return number.kind == NUMBER_NEGATIVE ? (long double)(int64_t)number.bits
                                          : (long double)number.bits;
}

static bool holds(weft_type type, long double value) {
    if (type == WEFT_F32) return isinf(value) || (fabsl(value) <= FLT_MAX && (float)value == value);
    if (type == WEFT_F64) return (double)value == value;
    const long double span = type == WEFT_BOOL ? 2 : ldexpl(1, 8 * (int)weft_type_size(type));
    const long double least = type >= WEFT_I8 && type <= WEFT_I64 ? -span / 2 : 0;
    return floorl(value) == value && value >= least && value < least + span;
}

Test(numbers, each_converts_to_each_type_just_when_it_fits) {
    const int bits[] = {0, 1, 7, 8, 15, 16, 24, 31, 32, 53, 63, 64, 128, -1, -149, -150};
    size_t fitted = 0, refused = 0;
    for (size_t n = 0; n < sizeof bits / sizeof *bits * 6; n++) {
        if (LDBL_MANT_DIG < 64 && bits[n / 6] >= 53 && n % 3 != 1) continue;
        const long double value =
            (ldexpl(1, bits[n / 6]) + ((int)(n % 3) - 1)) * (n % 6 < 3 ? 1 : -1);
        struct number number = {NUMBER_REAL, 0, (double)value};
        if (holds(WEFT_I64, value)) number = signed_number((int64_t)value);
        if (holds(WEFT_U64, value)) number = (struct number){NUMBER_UNSIGNED, (uint64_t)value, 0};
        if (number.kind == NUMBER_REAL && !holds(WEFT_F64, value)) continue;
        for (weft_type from = WEFT_U8; from <= WEFT_BOOL; from++) {
            uint64_t saved = 0;
            cr_assert_eq(weft__number_write(number, from, &saved), holds(from, value));
            for (weft_type to = WEFT_U8; holds(from, value) && to <= WEFT_BOOL; to++) {
                uint64_t loaded = 0;
                const bool fits = weft__number_write(weft__number_read(from, &saved), to, &loaded);
                cr_assert(fits == holds(to, value) && exact(to, &loaded) == (fits ? value : 0),
                          "%Lg from type %d to %d", value, from, to);
                fitted += fits;
                refused += !fits;
            }
        }
    }
    cr_assert(fitted > 1000 && refused > 500);
    float single = 0;
    const struct number nan = {NUMBER_REAL, 0, NAN}, infinite = {NUMBER_REAL, 0, -INFINITY};
    cr_assert(weft__number_write(nan, WEFT_F32, &single) && isnan(single));
    cr_assert(weft__number_write(infinite, WEFT_F32, &single) && single == -INFINITY);
    cr_assert(!weft__number_write(nan, WEFT_I32, &single));
    cr_assert(!weft__number_write(infinite, WEFT_I32, &single));
}

WORLD_TEST(convert, a_value_that_does_not_fit_is_named_and_strict_refuses_it) {
    weft_buffer bytes =
        save_values(&(weft_component_desc){ONE_FIELD(WEFT_I64, 8)}, (int64_t[]){127, 128, -128}, 3);
    weft_world *const world = bare_world();
    const weft_component t =
        REGISTER(world, ONE_FIELD(WEFT_I8, 1), .details = WEFT_DETAILS({"v", .default_value = 9}));
    CHECK_REFUSED(load_noting(world, bytes, (weft_load_desc){.strict = true}), WEFT_ERR_SIZE,
                  "128|T.v|0x100000001");
    CHECK_EQ(weft_world_count(world), 0);
    CHECK_OK(load_noting(world, bytes, (weft_load_desc){0}));
    CHECK_REPORTED(WEFT_ERR_SIZE, "128|T.v|0x100000001");
    CHECK(strcmp(changes, "converted T.v;unfit T.v@1;") == 0);
    const int8_t wanted[] = {127, 9, -128};
    for (uint32_t i = 0; i < 3; i++) CHECK_EQ(*WEFT_GET(world, in_slot(i), int8_t, t), wanted[i]);
    weft_world_destroy(world);
    weft_buffer_free(&bytes);
}

WORLD_TEST(convert, the_callback_gets_every_loss_and_the_log_only_a_few) {
    float halves[1000];
    for (int i = 0; i < 1000; i++) halves[i] = (float)i / 2;
    weft_buffer bytes = save_values(&(weft_component_desc){ONE_FIELD(WEFT_F32, 4)}, halves, 1000);
    weft_world *const world = bare_world();
    REGISTER(world, ONE_FIELD(WEFT_U16, 2));
    CHECK_OK(load_noting(world, bytes, (weft_load_desc){0}));
    CHECK_EQ(fx.n[0], 1 + 500);
    CHECK(fx.log.count == 17 && recorder_has(&fx.log, WEFT_ERR_SIZE, "500 values"));
    CHECK_REPORTED(WEFT_ERR_SIZE, "0.5");
    weft_world_destroy(world);
    weft_buffer_free(&bytes);
}

/// Loads the values as another type, and checks the changes and the results.
static void check_as(const weft_component_desc *from, const void *values, size_t count,
                     const weft_component_desc *to, const void *wanted, const char *changed) {
    weft_buffer bytes = save_values(from, values, count);
    weft_world *const world = bare_world();
    const weft_component t = weft_component_register(world, to);
    CHECK_OK(load_noting(world, bytes, (weft_load_desc){0}));
    CHECK_CONTAINS(changes, changed);
    CHECK_EQ(strlen(changes), strlen(changed));
    CHECK_EQ(fx.log.count != 0, strstr(changed, "unfit") || strstr(changed, "lost"));
    recorder_clear(&fx.log);
    for (uint32_t i = 0; i < count; i++) {
        CHECK(memcmp(weft_get(world, in_slot(i), t, to->size), (const char *)wanted + i * to->size,
                     to->size) == 0);
    }
    weft_world_destroy(world);
    weft_buffer_free(&bytes);
}

#define DESC(...) (&(weft_component_desc){__VA_ARGS__})
#define ENUM(...) .details = WEFT_DETAILS({"v", .enumerators = WEFT_ENUMERATORS(__VA_ARGS__)})

WORLD_TEST(convert, an_enum_goes_by_name) {
    // 3 has lost its name, 4 has gained one, 5 has been given to another, and 6 never had one.
    check_as(DESC(ONE_FIELD(WEFT_U8, 1), ENUM({"a", 1}, {"b", 2}, {"c", 3})),
             (uint8_t[]){1, 2, 3, 4, 5, 6}, 6,
             DESC(ONE_FIELD(WEFT_I16, 2), ENUM({"a", 5}, {"beta", -1}, {"b", -1}, {"d", 4})),
             (int16_t[]){5, -1, 0, 4, 0, 6}, "converted T.v;unfit T.v@2;unfit T.v@4;");
}

WORLD_TEST(convert, a_string_keeps_its_text_where_that_fits) {
    const weft_component_desc *const eight = DESC(ONE_FIELD(WEFT_STRING, 8));
    check_as(eight, "abc\0\0\0\0\0abcd\0\0\0", 2,
             DESC(ONE_FIELD(WEFT_STRING, 4), .details = WEFT_DETAILS({"v", .default_text = "?"})),
             "abc\0?\0\0", "converted T.v;unfit T.v@1;");
    check_as(
        DESC(ONE_FIELD(WEFT_U8, 2)), "a\0bc", 2,
        DESC(ONE_FIELD(WEFT_STRING, 5), .details = WEFT_DETAILS({"v", .default_text = "long"})),
        "a\0\0\0\0bc\0\0", "converted T.v;");
    check_as(eight, "1234567", 1, DESC(ONE_FIELD(WEFT_U64, 8)), &(uint64_t){0}, "lost T.v;");
}

WORLD_TEST(convert, a_bool_is_0_or_1_and_an_entity_is_no_number) {
    const weft_component_desc *const flag = DESC(ONE_FIELD(WEFT_BOOL, 1));
    check_as(flag, (uint8_t[]){0, 1, 2}, 3, flag, (uint8_t[]){0, 1, 0}, "unfit T.v@2;");
    check_as(flag, (uint8_t[]){1}, 1, DESC(ONE_FIELD(WEFT_F32, 4)), &(float){1}, "converted T.v;");
    const weft_component_desc *const id = DESC(ONE_FIELD(WEFT_ENTITY, 8));
    check_as(DESC(ONE_FIELD(WEFT_U64, 8)), &(uint64_t){7}, 1, id, &(uint64_t){7}, "converted T.v;");
    check_as(id, &(uint64_t){7}, 1, DESC(ONE_FIELD(WEFT_F64, 8)), &(double){0}, "lost T.v;");
}

WORLD_TEST(convert, an_array_gains_defaults_or_loses_its_tail) {
    const weft_component_desc *const two = DESC(ONE_FIELD(WEFT_U8, 2));
    check_as(two, (uint8_t[]){1, 2}, 1,
             DESC(ONE_FIELD(WEFT_U64, 24), .details = WEFT_DETAILS({"v", .default_value = 0x1p64})),
             (uint64_t[]){1, 2, UINT64_MAX}, "converted T.v;");
    check_as(two, (uint8_t[]){1, 2}, 1, DESC(ONE_FIELD(WEFT_I32, 4)), &(int32_t){1},
             "converted T.v;lost T.v;");
}

WORLD_TEST(convert, a_present_name_beats_a_former_one) {
    check_as(DESC("T", 2, .fields = {{"old", WEFT_U8, 0, 1}, {"v", WEFT_U8, 1, 1}}),
             (uint8_t[]){1, 2}, 1,
             DESC(ONE_FIELD(WEFT_U8, 1), .details = WEFT_DETAILS({"v", .formerly = {"old"}})),
             &(uint8_t){2}, "lost T.old;");
}

WORLD_TEST(convert, bytes_grow_only_where_the_type_says_so_and_land_only_in_fields) {
    const weft_component_desc *const raw = DESC("T", .size = 4);
    const weft_detail *const extends = WEFT_DETAILS({WEFT_TYPE_ITSELF, .extends_bytes = true});
    check_as(raw, "abcd", 1, DESC("T", 6, .details = extends), "abcd\0", "converted T;");
    check_as(
        raw, "abcd", 1,
        DESC("T", 6, .fields = {{"a", WEFT_U8, 0, 1}, {"b", WEFT_U16, 2, 4}}, .details = extends),
        "a\0cd\0", "converted T;");
    weft_buffer bytes = save_values(raw, "abcd", 1);
    const weft_component_desc *const refused[] = {DESC("T", .size = 6),
                                                  DESC("T", 2, .details = extends)};
    for (int i = 0; i < 2; i++) {
        weft_world *const world = bare_world();
        weft_component_register(world, refused[i]);
        CHECK_REFUSED(load_bytes(world, bytes), WEFT_ERR_SIZE, "T|extends_bytes");
        weft_world_destroy(world);
    }
    weft_buffer_free(&bytes);
}

static bool clamp(void *value, const weft_old_value *old, void *user) {
    int32_t saved = 0;
    CHECK(weft_old_count(old, "v") == 1 && !weft_old_count(old, "none") &&
          !weft_old_bytes(old, NULL));
    CHECK(!weft_old_get(old, "v", 1, WEFT_I32, &saved) && !weft_old_enumerator(old, "v", 0));
    CHECK(weft_old_get(old, "v", 0, WEFT_I32, &saved));
    if (saved > UINT8_MAX) *(uint8_t *)value = UINT8_MAX;
    return saved != *(const int32_t *)user;
}

WORLD_TEST(convert, what_an_upgrade_reads_is_not_lost_and_it_may_refuse) {
    const weft_component_desc *const old =
        DESC("T", 8, .fields = {{"v", WEFT_I32, 0, 4}, {"unread", WEFT_I32, 4, 4}});
    int32_t refused = -1;
    const weft_component_desc *const now =
        DESC(ONE_FIELD(WEFT_U8, 1),
             .details = WEFT_DETAILS({WEFT_TYPE_ITSELF, .upgrade = clamp, .user = &refused}));
    const int32_t values[] = {3, 0, 300, 0};
    check_as(old, values, 2, now, (uint8_t[]){3, 255}, "converted T.v;upgraded T;lost T.unread;");
    refused = 3;
    check_as(now, (uint8_t[]){3}, 1, now, (uint8_t[]){3}, "");
    weft_buffer bytes = save_values(old, values, 2);
    weft_world *const world = bare_world();
    weft_component_register(world, now);
    CHECK_REFUSED(load_bytes(world, bytes), WEFT_ERR_FAILED, "upgrade of T");
    weft_world_destroy(world);
    weft_buffer_free(&bytes);
}

WORLD_TEST(convert, what_a_hook_saved_can_become_a_buffer) {
    typedef WEFT_BUFFER(char, 2) Text;
    sample_world sw;
    open_sample_world(&sw, (sample_world_desc){.no_systems = true});
    const Name name = sample_world_name("otter");
    const weft_entity entity = WEFT_SPAWN(sw.world, WEFT_VALUE(sw.name, name));
    weft_buffer bytes = export_of(sw.world, NULL);
    close_sample_world(&sw);
    weft_world *const world = bare_world();
    const weft_component text = REGISTER(
        world, WEFT_BUFFER_LAYOUT(Text),
        .details = WEFT_DETAILS({WEFT_TYPE_ITSELF, .formerly = {"Name"}, .extends_bytes = true}));
    CHECK_OK(import_bytes(world, bytes));
    const Text *const loaded = WEFT_GET(world, entity, Text, text);
    CHECK(loaded->count >= 5 && memcmp(WEFT_ELEMENTS(loaded), "otter", 5) == 0);
    weft_world_destroy(world);
    weft_buffer_free(&bytes);
}

WORLD_TEST(convert, two_saved_types_cannot_become_one) {
    SPAWN(INT(fx.a, 1), INT(fx.b, 2));
    weft_buffer bytes = bytes_of(fx.world);
    weft_world *const world = weft_world_create(&(weft_world_desc){
        .diagnostics = recorder_hooks(&fx.log), .chunk_size = FIXTURE_CHUNK_SIZE});
    REGISTER(world, "Both", 8,
             .details = WEFT_DETAILS({WEFT_TYPE_ITSELF, .formerly = {"Alpha", "Beta"}}));
    CHECK_REFUSED(load_bytes(world, bytes), WEFT_ERR_DUPLICATE, "Alpha|Beta|Both");
    weft_world_destroy(world);
    weft_buffer_free(&bytes);
}

WORLD_TEST(convert, dropping_types_joins_archetypes_and_keeps_the_values_that_own) {
    sample_world sw;
    open_sample_world(&sw, (sample_world_desc){0});
    sample_world_populate(&sw, 60);
    tick_sample_world(&sw, 5);
    weft_buffer bytes = bytes_of(sw.world);
    weft_world *const world = bare_world();
    const weft_component name =
        weft_component_register(world, weft_component_describe(sw.world, sw.name));
    const char *const gone[] = {"Body",  "Count", "Cache", "Mark",    "Ledger",
                                "Motto", "Hit",   "Ping",  "Follows", "ChildOf"};
    for (size_t i = 0; i < sizeof gone / sizeof *gone; i++)
        CHECK_OK(weft_declare_dropped(world, gone[i]));
    weft_snapshot *loaded;
    CHECK_OK(weft_snapshot_load(world, &(weft_load_desc){.bytes = bytes.bytes, .size = bytes.size},
                                &loaded));
    CHECK_REPORTED(WEFT_ERR_SIZE, "chunk_size");
    CHECK_OK(weft_world_restore(world, loaded));
    CHECK(weft_world_get_stats(world)->archetypes <= 2);
    const weft_selection theirs = {.components = &sw.name, .component_count = 1};
    weft_snapshot *const original = take(sw.world);
    CHECK_EQ(
        weft_snapshot_hash(loaded, &(weft_selection){.components = &name, .component_count = 1}),
        weft_snapshot_hash(original, &theirs));
    weft_snapshot_release(original);
    weft_snapshot_release(loaded);
    weft_world_destroy(world);
    close_sample_world(&sw);
    weft_buffer_free(&bytes);
}

static struct post {
    weft_world *world;
    weft_sched *sched;
    weft_queue queue;
    weft_mailbox box;
} post;

static void send_once(weft_ctx *ctx) {
    if (weft_ctx_tick(ctx)) return;
    WEFT_EMIT_AFTER(ctx, post.queue, 2, 0, (int16_t){1});
    WEFT_SEND(ctx, post.box, in_slot(0), (int16_t){10});
    WEFT_SEND_AFTER(ctx, post.box, 2, 0, in_slot(0), (int16_t){100});
}

static void add_up(weft_ctx *ctx, const weft_view *view) {
    const weft_events events = weft_ctx_events(ctx, post.queue, sizeof(double));
    const weft_events mail = weft_view_mail(view, 0, 0, sizeof(double));
    for (size_t i = 0; i < events.count; i++)
        fx.n[1] += (int64_t)((const double *)events.values)[i];
    for (size_t i = 0; i < mail.count; i++) fx.n[1] += (int64_t)((const double *)mail.values)[i];
}

static void open_post(bool renamed) {
    const weft_field field =
        renamed ? (weft_field){"now", WEFT_F64, 0, 8} : (weft_field){"v", WEFT_I16, 0, 2};
    const weft_detail was = {"now", .formerly = {"v"}};
    post.world = bare_world();
    post.queue = weft_queue_register(
        post.world,
        &(weft_queue_desc){
            renamed ? "Event" : "E", field.size, .fields = {field},
            .details = renamed ? WEFT_DETAILS(was, {WEFT_TYPE_ITSELF, .formerly = {"E"}}) : NULL});
    post.box = weft_mailbox_register(
        post.world,
        &(weft_mailbox_desc){
            renamed ? "Letter" : "L", field.size, .fields = {field},
            .details = renamed ? WEFT_DETAILS(was, {WEFT_TYPE_ITSELF, .formerly = {"L"}}) : NULL});
    post.sched = weft_sched_create(post.world, NULL);
    weft_sched_add_sync(post.sched, &(weft_sync_desc){"post", -1, .mailboxes = {post.box}});
    weft_sched_add(
        post.sched,
        renamed
            ? &(weft_system_desc){"open", .query = {weft_opens(post.box)},
                                  .access = {weft_receives(post.queue)}, .each = add_up}
            : &(weft_system_desc){"send", .access = {weft_emits(post.queue), weft_sends(post.box)},
                                  .run = send_once});
}

static void close_post(void) {
    weft_sched_destroy(post.sched);
    weft_world_destroy(post.world);
}

WORLD_TEST(convert, waiting_letters_and_timers_follow_their_types) {
    open_post(false);
    weft_spawn(post.world, NULL, 0);
    CHECK_OK(weft_sched_tick(post.sched, 1));
    weft_buffer bytes = bytes_of(post.world);
    close_post();
    open_post(true);
    CHECK_OK(load_noting(post.world, bytes, (weft_load_desc){.strict = true}));
    CHECK_OK(weft_sched_tick(post.sched, 1));
    CHECK_EQ(fx.n[1], 10);
    CHECK_OK(weft_sched_tick(post.sched, 1));
    CHECK_EQ(fx.n[1], 111);
    close_post();
    weft_buffer_free(&bytes);
}

static void count_ticks(weft_ctx *ctx) {
    fx.n[1] = ++WEFT_EDIT_LOCALS(ctx, Tally)->ticks;
}

WORLD_TEST(convert, locals_wait_in_a_snapshot_for_a_system_that_comes_later) {
    const weft_system_desc desc = {"count", .run = count_ticks, .locals_size = sizeof(Tally),
                                   .locals_fields =
                                       WEFT_MEMBERS(WEFT_FIELDS(Tally, WEFT_I64, changed, ticks))};
    const weft_system system = weft_sched_add(fx.sched, &desc);
    TICK(3);
    weft_buffer bytes = bytes_of(fx.world);
    CHECK_OK(weft_sched_remove(fx.sched, system));
    weft_snapshot *loaded;
    CHECK_OK(weft_snapshot_load(
        fx.world, &(weft_load_desc){.bytes = bytes.bytes, .size = bytes.size}, &loaded));
    const weft_system later = weft_sched_add(fx.sched, &desc);
    CHECK_OK(weft_world_restore(fx.world, loaded));
    TICK(1);
    CHECK_EQ(fx.n[1], 4);
    CHECK_OK(weft_sched_remove(fx.sched, later));
    ADD("count", .run = count_ticks, .locals_size = sizeof(Tally));
    CHECK_REFUSED(load_noting(fx.world, bytes, (weft_load_desc){.strict = true}), WEFT_ERR_SIZE,
                  "count|fields");
    weft_snapshot_release(loaded);
    weft_buffer_free(&bytes);
}

WORLD_TEST(convert, bytes_that_end_inside_an_element_do_not_begin_it) {
    check_as(DESC("T", .size = 3), "abc", 1,
             DESC(ONE_FIELD(WEFT_U16, 4),
                  .details = WEFT_DETAILS({WEFT_TYPE_ITSELF, .extends_bytes = true})),
             "ab\0", "converted T;");
}

WORLD_TEST(convert, dropping_a_field_drops_its_members_but_no_longer_name) {
    weft_buffer bytes = save_values(
        DESC("T", 3,
             .fields = {{"v", WEFT_U8, 0, 1}, {"at.x", WEFT_U8, 1, 1}, {"atom", WEFT_U8, 2, 1}}),
        "abc", 1);
    weft_world *const world = bare_world();
    weft_component_register(world, DESC(ONE_FIELD(WEFT_U8, 1)));
    CHECK_OK(weft_declare_dropped(world, "T.at"));
    CHECK_OK(load_noting(world, bytes, (weft_load_desc){0}));
    CHECK_CONTAINS(changes, "dropped T.at.x;lost T.atom;");
    CHECK_REPORTED(WEFT_ERR_UNKNOWN, "T.atom");
    weft_world_destroy(world);
    weft_buffer_free(&bytes);
}
