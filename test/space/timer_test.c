// Timers equal a serial model and are part of the state, and pending ids in events become real.
#include "test/space/cloud.h"

#include "test/stress/dice.h"

static weft_mailbox box;

static void trace_hits(weft_ctx *ctx) {
    const weft_events hits = weft_ctx_events(ctx, fx.hits, sizeof(int64_t));
    for (size_t i = 0; i < hits.count; i++)
        trace("%d@%d", (int)((const int64_t *)hits.values)[i], (int)weft_ctx_tick(ctx));
}

static void add_reader(void) {
    ADD(.name = "read", .stage = 1, .access = {weft_consumes(fx.hits)}, .run = trace_hits);
}

static void set(uint64_t ticks, uint64_t id, int64_t value) {
    CHECK_OK(weft_emit_after(fx.world, fx.hits, ticks, id, &value, sizeof value));
}

static void set_and_cancel(weft_ctx *ctx) {
    if (weft_ctx_tick(ctx) != 1) return;
    WEFT_EMIT(ctx, fx.hits, (int64_t){5});
    CHECK_OK(WEFT_EMIT_AFTER(ctx, fx.hits, 2, 9, (int64_t){6}));
    CHECK_OK(weft_ctx_cancel_events(ctx, fx.hits, 9));
    CHECK_OK(WEFT_EMIT_AFTER(ctx, fx.hits, 2, 9, (int64_t){7}));
    CHECK_OK(WEFT_EMIT_AFTER(ctx, fx.hits, 0, 9, (int64_t){8}));
}

SCENARIO(timer, arrives_on_its_tick_in_the_order_of_setting_unless_cancelled) {
    add_reader();
    ADD(.name = "set", .access = {weft_emits(fx.hits)}, .run = set_and_cancel);
    set(3, 0, 1);
    set(1, 0, 2);
    set(0, 4, 3);
    set(2, 9, 4);
    set(35, 0, 10); // It shares a bucket with those of tick 3.
    set(5, 4, 11);
    CHECK_OK(weft_cancel_events(fx.world, fx.hits, 4));
    CHECK_EQ(weft_queue_timers(fx.world, fx.hits), 4);
    TICK(40);
    CHECK_TRACE("3@0 2@1 5@1 8@1 1@3 7@3 10@35");
    CHECK_EQ(weft_queue_timers(fx.world, fx.hits), 0);
}

enum { ROUNDS = 30, IDS = 500 };

static struct modelled {
    uint64_t due, id; // `due` is 0 once it is cancelled.
    int64_t value;
} model[ROUNDS * MANY];
static size_t model_count;

/// A `due` of 0 cancels.
static struct modelled request_of(int64_t alpha, uint64_t tick) {
    uint64_t dice = (uint64_t)alpha * ROUNDS + tick;
    const uint64_t id = roll(&dice, IDS);
    const uint64_t ticks = 1 + roll(&dice, one_in(&dice, 9) ? 100000 : 12);
    return (struct modelled){one_in(&dice, 5) ? 0 : tick + ticks, id, (int64_t)stir(&dice, 1)};
}

static void request_timers(weft_ctx *ctx, const weft_view *view) {
    const int64_t *const alpha = WEFT_READ(view, int64_t, 0);
    const uint64_t tick = weft_ctx_tick(ctx);
    WEFT_EACH_ROW(view, i) {
        const struct modelled timer = request_of(alpha[i], tick);
        CHECK_OK(timer.due ? WEFT_EMIT_AFTER(ctx, fx.hits, timer.due - tick, timer.id, timer.value)
                           : weft_ctx_cancel_events(ctx, fx.hits, timer.id));
    }
}

static void compare_with_model(weft_ctx *ctx) {
    const uint64_t tick = weft_ctx_tick(ctx);
    const weft_events hits = weft_ctx_events(ctx, fx.hits, sizeof(int64_t));
    size_t due = 0;
    for (size_t i = 0; tick && i < model_count; i++) {
        if (model[i].due != tick) continue;
        CHECK(due < hits.count && ((const int64_t *)hits.values)[due] == model[i].value);
        due++;
    }
    CHECK_EQ(hits.count, due);
    fx.n[0] += (int64_t)due;
    for (int64_t alpha = 0; alpha < MANY; alpha++) {
        const struct modelled timer = request_of(alpha, tick);
        for (size_t i = 0; !timer.due && i < model_count; i++) {
            if (model[i].id == timer.id) model[i].due = 0;
        }
        if (timer.due) model[model_count++] = timer;
    }
}

static void reload(void) {
    const uint64_t hash = weft_world_hash(fx.world);
    weft_buffer file = {0};
    CHECK_OK(weft_world_save(fx.world, weft_buffer_sink(&file)));
    set(1, 1, 1);
    CHECK(weft_world_hash(fx.world) != hash);
    CHECK_OK(weft_world_load(
        fx.world, &(weft_load_desc){.bytes = file.bytes, .size = file.size, .strict = true}));
    CHECK_EQ(weft_world_hash(fx.world), hash);
    weft_buffer_free(&file);
}

SCENARIO(timer, equals_a_serial_model_through_files) {
    populate(MANY, ALPHA_ONLY);
    model_count = 0;
    ADD(.name = "request", .query = {weft_reads(fx.a)}, .access = {weft_emits(fx.hits)},
        .each = request_timers, .parallel = true);
    ADD(.name = "compare", .access = {weft_receives(fx.hits)}, .run = compare_with_model);
    for (int round = 0; round < 3; round++) {
        TICK(ROUNDS / 3);
        reload();
    }
    CHECK(fx.n[0] > (int64_t)ROUNDS * MANY / 4);
}

static weft_difference_kind difference_from(const weft_snapshot *before) {
    weft_snapshot *const now = weft_snapshot_take(fx.world);
    weft_difference difference;
    CHECK_OK(weft_snapshot_diff(before, now, &difference));
    weft_snapshot_release(now);
    return difference.kind;
}

WORLD_TEST(timer, its_delay_id_and_value_are_state_and_none_is_left_of_one_that_has_gone) {
    const uint64_t empty = weft_world_hash(fx.world);
    set(5, 1, 1);
    const uint64_t waiting = weft_world_hash(fx.world);
    weft_snapshot *const before = weft_snapshot_take(fx.world);
    for (int changed = 0; changed < 4; changed++) {
        CHECK_OK(weft_cancel_events(fx.world, fx.hits, 1));
        CHECK_OK(weft_world_compact(fx.world));
        CHECK_EQ(weft_world_hash(fx.world), empty);
        set(5 + (changed == 1), 1 + (changed == 2), 1 + (changed == 3));
        CHECK_EQ(weft_world_hash(fx.world) == waiting, !changed);
        CHECK_EQ(difference_from(before), changed ? WEFT_DIFFERS_EVENTS : WEFT_SAME);
        CHECK_OK(weft_world_restore(fx.world, before));
    }
    weft_snapshot_release(before);
}

static void set_too_far(weft_ctx *ctx) {
    CHECK_OK(WEFT_EMIT_AFTER(ctx, fx.hits, 1, 0, (int64_t){1}));
    CHECK_EQ(WEFT_EMIT_AFTER(ctx, fx.hits, (uint64_t)-1, 0, (int64_t){1}), WEFT_ERR_LIMIT);
}

static void cancel_undeclared(weft_ctx *ctx) {
    CHECK_EQ(weft_ctx_cancel_events(ctx, fx.hits, 0), WEFT_ERR_ACCESS);
}

WORLD_TEST(timer, bad_requests_are_refused_and_a_failed_call_sets_none) {
    CHECK_REFUSED(weft_emit_after(fx.world, fx.hits, WEFT_MAX_DELAY + 1, 0, NULL, 0),
                  WEFT_ERR_LIMIT, "WEFT_MAX_DELAY");
    CHECK_REFUSED(weft_emit_after(fx.world, fx.hits, 1, 0, "", 1), WEFT_ERR_SIZE, "Hit");
    CHECK_REFUSED(weft_world_run(fx.world, set_too_far, NULL), WEFT_ERR_LIMIT, "WEFT_MAX_DELAY");
    set(WEFT_MAX_DELAY, 0, 1);
    ADD(.name = "cancel", .access = {weft_no_access()}, .run = cancel_undeclared);
    CHECK_EQ(try_tick(), WEFT_ERR_ACCESS);
    CHECK_REPORTED(WEFT_ERR_ACCESS, "cancel|Hit");
    CHECK_EQ(weft_queue_timers(fx.world, fx.hits), 1);
}

static void send_timed(weft_ctx *ctx) {
    for (int i = 0; i < 3; i++) {
        for (int64_t id = 1; id <= 2; id++)
            CHECK_OK(WEFT_SEND_AFTER(ctx, box, (uint64_t)id, (uint64_t)id, fx.e[i], id));
    }
    for (int64_t id = 3; id <= 4; id++)
        CHECK_OK(weft_ctx_send_key_after(ctx, box, 2, (uint64_t)id, 77, &id, sizeof id));
    CHECK_OK(weft_ctx_cancel_mail(ctx, box, fx.e[0], 1));
    CHECK_OK(weft_ctx_cancel_mail_key(ctx, box, 77, 3));
}

static void trace_letters(weft_ctx *ctx, const weft_view *view) {
    WEFT_EACH_ROW(view, i) {
        const weft_events mail = weft_view_mail(view, 0, i, sizeof(int64_t));
        for (size_t n = 0; n < mail.count; n++)
            trace("%d<%d@%d", slot_of(weft_view_entity(view, i)),
                  (int)((const int64_t *)mail.values)[n], (int)weft_ctx_tick(ctx));
    }
}

SCENARIO(timer, a_letter_is_cancelled_for_one_recipient_and_dropped_for_a_dead_one) {
    box = weft_mailbox_register_plain(fx.world, "Note", sizeof(int64_t), 0);
    const weft_component key = weft_key_component(fx.world);
    for (int i = 0; i < 3; i++) fx.e[i] = SPAWN(INT(key, 76 + i));
    SYNC(.name = "post", .mailboxes = {box});
    ADD(.name = "open", .query = {weft_opens(box)}, .each = trace_letters);
    CHECK_OK(weft_world_run(fx.world, send_timed, NULL));
    CHECK_EQ(weft_mailbox_timers(fx.world, box), 6);
    TICK(2);
    CHECK_OK(weft_despawn(fx.world, fx.e[2]));
    reload();
    TICK(2);
    CHECK_TRACE("1<1@1 2<1@1 0<2@2 1<2@2 1<4@2");
    CHECK_EQ(weft_mailbox_dropped(fx.world, box), 1);
}

typedef struct birth {
    weft_entity parent, children[2];
} birth;

static weft_queue births;

static void open_births(void) {
    births = weft_queue_register(
        fx.world,
        &(weft_queue_desc){WEFT_LAYOUT(birth),
                           .fields = {WEFT_FIELDS(birth, WEFT_ENTITY, parent, children)}});
    box = weft_mailbox_register(
        fx.world,
        &(weft_mailbox_desc){"Greeting", sizeof(birth),
                             .fields = {WEFT_FIELDS(birth, WEFT_ENTITY, parent, children)}});
}

/// Each child's Beta is its parent.
static void bear(weft_ctx *ctx, weft_entity parent) {
    birth born = {.parent = parent};
    for (int i = 0; i < 2; i++) born.children[i] = WEFT_CMD_SPAWN(ctx, INT(fx.b, (int64_t)parent));
    WEFT_EMIT(ctx, births, born);
    WEFT_EMIT_AFTER(ctx, births, 1, 0, born);
    WEFT_EMIT_AFTER(ctx, births, 9, born.children[0], born);
    WEFT_SEND(ctx, box, born.children[0], born);
    WEFT_SEND_AFTER(ctx, box, 1, 0, born.children[1], born);
    WEFT_SEND_AFTER(ctx, box, 9, 0, born.children[0], born);
}

static void bear_once(weft_ctx *ctx, const weft_view *view) {
    WEFT_EACH_ROW(view, i) {
        if (!weft_ctx_tick(ctx)) bear(ctx, weft_view_entity(view, i));
    }
}

static void check_birth(weft_ctx *ctx, const birth *born) {
    for (int i = 0; i < 2; i++) {
        const int64_t *const beta = WEFT_CTX_GET(ctx, born->children[i], int64_t, fx.b);
        CHECK(beta && (weft_entity)*beta == born->parent);
    }
    fx.n[0]++;
}

static void check_births(weft_ctx *ctx) {
    const weft_events events = weft_ctx_events(ctx, births, sizeof(birth));
    for (const birth *born = events.values; born < (const birth *)events.values + events.count;
         born++) {
        check_birth(ctx, born);
        CHECK_OK(weft_ctx_cancel_events(ctx, births, born->children[0]));
        CHECK_OK(weft_ctx_cancel_mail(ctx, box, born->children[0], 0));
    }
}

static void check_greetings(weft_ctx *ctx, const weft_view *view) {
    WEFT_EACH_ROW(view, i) check_birth(ctx, weft_view_mail(view, 0, i, sizeof(birth)).values);
}

static void check_all_births(int64_t count) {
    SYNC(.name = "post", .stage = 1, .mailboxes = {box});
    ADD(.name = "events", .stage = 1, .run = check_births,
        .access = {weft_consumes(births), weft_emits(births), weft_sends(box), weft_reads(fx.b)});
    ADD(.name = "letters", .stage = 1, .query = {weft_opens(box)}, .access = {weft_reads(fx.b)},
        .each = check_greetings, .parallel = true);
    TICK(1);
    fx.n[1] = (int64_t)last_tick()->commands_in_phases;
    TICK(1);
    CHECK_EQ(fx.n[0], 4 * count);
    CHECK_EQ(weft_queue_timers(fx.world, births) + weft_mailbox_timers(fx.world, box), 0);
}

SCENARIO(pending_id, becomes_real_in_events_letters_and_timers_also_in_phases) {
    open_births();
    populate(MANY, ALPHA_ONLY);
    SPAWN(INT(fx.b, 0)); // A spawn that makes an archetype is applied alone.
    ADD(.name = "bear", .query = {weft_reads(fx.a)},
        .access = {weft_emits(births), weft_sends(box)}, .each = bear_once, .parallel = true);
    // It has the events merged while the stage runs.
    ADD(.name = "early", .access = {weft_consumes(births)}, .run = run_nothing);
    check_all_births(MANY);
    if (fx.workers == 7) CHECK_EQ(fx.n[1], 2 * MANY);
}

static void add_gamma(weft_ctx *ctx) {
    if (!weft_ctx_tick(ctx)) weft_cmd_add(ctx, fx.e[2], fx.c);
}

static void bear_for_first(weft_ctx *ctx) {
    bear(ctx, fx.e[0]);
}

SCENARIO(pending_id, becomes_real_from_the_host_and_from_hooks) {
    open_births();
    populate(3, ALPHA_ONLY);
    fx.query = QUERY(.terms = {weft_required(fx.c)}, .on_enter = bear);
    CHECK_OK(weft_world_run(fx.world, bear_for_first, NULL));
    CHECK_OK(weft_add(fx.world, fx.e[1], fx.c));
    ADD(.name = "add", .access = {weft_no_access()}, .run = add_gamma);
    check_all_births(3);
}

typedef struct old_fuse {
    int16_t life;
} old_fuse;

typedef struct fuse {
    double power;
    int64_t hp, twice;
} fuse;

static weft_queue fuses;

static void light_old_fuses(weft_ctx *ctx) {
    CHECK_OK(WEFT_EMIT_AFTER(ctx, fuses, 1, 5, (old_fuse){-3}));
    CHECK_OK(WEFT_EMIT_AFTER(ctx, fuses, 1, 6, (old_fuse){-4}));
    CHECK_OK(WEFT_SEND_AFTER(ctx, box, 1, 0, fx.e[0], (old_fuse){7}));
}

static bool double_hp(void *value, const weft_old_value *old, void *user) {
    (void)old;
    ((fuse *)value)->twice = 2 * ((fuse *)value)->hp;
    return user == &fuses;
}

static void trace_fuses(weft_events events) {
    for (const fuse *at = events.values; at && at < (const fuse *)events.values + events.count;
         at++)
        trace("%g/%d/%d", at->power, (int)at->hp, (int)at->twice);
}

static void read_fuses(weft_ctx *ctx, const weft_view *view) {
    trace_fuses(weft_ctx_events(ctx, fuses, sizeof(fuse)));
    trace_fuses(weft_view_mail(view, 0, 0, sizeof(fuse)));
}

/// The stored file was saved from this world.
static void save_old_fuses(weft_buffer *file) {
    fixture_open(NULL);
    populate(1, ALPHA_ONLY);
    fuses = weft_queue_register(
        fx.world, &(weft_queue_desc){"Old", sizeof(old_fuse),
                                     .fields = {WEFT_FIELD(old_fuse, life, WEFT_I16)}});
    box = weft_mailbox_register(
        fx.world, &(weft_mailbox_desc){"OldBox", sizeof(old_fuse),
                                       .fields = {WEFT_FIELD(old_fuse, life, WEFT_I16)}});
    CHECK_OK(weft_world_run(fx.world, light_old_fuses, NULL));
    CHECK_OK(weft_world_save(fx.world, weft_buffer_sink(file)));
    fixture_close();
}

#define FUSE(called, former)                                                                       \
    (called), sizeof(fuse),                                                                        \
        .fields = {WEFT_FIELD(fuse, power, WEFT_F64), WEFT_FIELDS(fuse, WEFT_I64, hp, twice)},     \
        .details = WEFT_DETAILS(                                                                   \
            {"power", .default_value = 1.5}, {"hp", .formerly = {"life"}},                         \
            {WEFT_TYPE_ITSELF, .formerly = {former}, .upgrade = double_hp, .user = &fuses})

Test(timer, waiting_ones_load_into_renamed_and_changed_types) {
    weft_buffer file = {0};
    save_old_fuses(&file);
    const weft_load_desc loads[] = {{.bytes = file.bytes, .size = file.size},
                                    {.path = WEFT_SOURCE_DIR "/test/space/timers.weft"}};
    for (size_t i = 0; i < 2; i++) {
        fixture_open(NULL);
        fuses = weft_queue_register(fx.world, &(weft_queue_desc){FUSE("New", "Old")});
        box = weft_mailbox_register(fx.world, &(weft_mailbox_desc){FUSE("NewBox", "OldBox")});
        SYNC(.name = "post", .mailboxes = {box});
        ADD(.name = "read", .query = {weft_opens(box)}, .access = {weft_receives(fuses)},
            .each = read_fuses);
        CHECK_OK(weft_world_load(fx.world, &loads[i]));
        CHECK_OK(weft_cancel_events(fx.world, fuses, 6));
        TICK(1);
        CHECK_TRACE("");
        TICK(1);
        CHECK_TRACE("1.5/-3/-6 1.5/7/14");
        fixture_close();
    }
    weft_buffer_free(&file);
}

WORLD_TEST(timer, that_finds_no_memory_arrives_in_the_next_tick) {
    add_reader();
    set(1, 0, 7);
    TICK(1);
    test_allocator_refuse(&fx.memory, 0, SIZE_MAX);
    CHECK_EQ(weft_sched_tick(fx.sched, 1), WEFT_ERR_NO_MEMORY);
    CHECK_REPORTED(WEFT_ERR_NO_MEMORY, "timers");
    test_allocator_refuse(&fx.memory, 0, 0);
    TICK(1);
    CHECK_TRACE("7@2");
}

WORLD_TEST(timer, the_hash_does_not_depend_on_the_size_of_the_wheel) {
    set(20, 0, 1); // In a wheel of 16 its bucket comes first.
    set(5, 0, 2);
    const uint64_t hash = weft_world_hash(fx.world);
    for (int i = 0; i < 40; i++) set(1, 9, 0);
    CHECK_OK(weft_cancel_events(fx.world, fx.hits, 9));
    CHECK(weft_world_hash(fx.world) == hash);
}

WORLD_TEST(timer, with_no_value_is_zeros_even_in_the_place_of_another) {
    add_reader();
    set(1, 9, 7);
    CHECK_OK(weft_cancel_events(fx.world, fx.hits, 9));
    CHECK_OK(weft_emit_after(fx.world, fx.hits, 1, 0, NULL, 0));
    TICK(2);
    CHECK_TRACE("0@1");
}
