// Mail equals a serial model, and waiting letters are part of the world's state.
#include "test/space/cloud.h"

#include "test/stress/dice.h"

#include <stdlib.h>

static weft_mailbox box;

static void open_box(void) {
    box = weft_mailbox_register_plain(fx.world, "Note", sizeof(int64_t), 0);
}

enum { CROWD = 6000, MOST_LETTERS = 4 };

static weft_entity crowd[CROWD];

/// Some go to one entity that gets very many, and the odds rise with the tick.
static bool nth_target(int64_t from, uint64_t tick, int nth, uint32_t *to) {
    uint64_t dice = ((uint64_t)from * MOST_LETTERS + (uint64_t)nth) * 8 + tick;
    *to = one_in(&dice, 4) ? 4321 : roll(&dice, CROWD);
    return one_in(&dice, tick == 0 ? 2000 : tick == 1 ? 20 : 1);
}

static void send_some(weft_ctx *ctx, const weft_view *view) {
    const int64_t *const alpha = WEFT_READ(view, int64_t, 0);
    WEFT_EACH_ROW(view, i) {
        for (int nth = 0; nth < MOST_LETTERS; nth++) {
            uint32_t to;
            if (!nth_target(alpha[i], weft_ctx_tick(ctx), nth, &to)) continue;
            const int64_t value = alpha[i] * MOST_LETTERS + nth;
            if (nth % 2) WEFT_SEND(ctx, box, crowd[to], value);
            if (nth % 2 == 0) WEFT_SEND_KEY(ctx, box, CROWD - to, value);
            if (nth == 2) WEFT_EMIT(ctx, fx.hits, value);
        }
    }
}

static void fold_letters(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    uint64_t *const beta = WEFT_WRITE(view, uint64_t, 1);
    WEFT_EACH_ROW(view, i) {
        const weft_events mail = weft_view_mail(view, 0, i, sizeof(int64_t));
        CHECK(mail.count && weft_view_has(view, 0, i));
        for (size_t n = 0; n < mail.count; n++) stir(&beta[i], ((const uint64_t *)mail.values)[n]);
    }
}

static uint64_t model[CROWD], model_dropped, model_rows;

static void model_send(weft_ctx *ctx, const weft_view *view) {
    static bool has_mail[CROWD];
    const int64_t *const alpha = WEFT_READ(view, int64_t, 0);
    if (!model_rows) memset(has_mail, 0, sizeof has_mail);
    WEFT_EACH_ROW(view, i) {
        for (int nth = 0; nth < MOST_LETTERS; nth++) {
            uint32_t to;
            if (!nth_target(alpha[i], *(const uint64_t *)weft_ctx_user(ctx), nth, &to)) continue;
            model_dropped += to % 10 < 2;
            if (to % 10 < 2) continue;
            stir(&model[to], (uint64_t)(alpha[i] * MOST_LETTERS + nth));
            model_rows += !has_mail[to];
            has_mail[to] = true;
        }
    }
}

SCENARIO_WITH(mail, equals_a_serial_model, .world.chunk_size = 4096) {
    open_box();
    const weft_component key = weft_key_component(fx.world);
    for (int64_t i = 0; i < CROWD; i++)
        crowd[i] = SPAWN(INT(fx.a, i), INT(fx.b, 0), INT(key, CROWD - i),
                         weft_zeroed(i % 3 ? fx.red : fx.c));
    for (int i = 0; i < CROWD; i += 10) {
        CHECK_OK(weft_despawn(fx.world, crowd[i]));
        CHECK_OK(weft_set_active(fx.world, crowd[i + 1], false));
    }
    ADD(.name = "send", .query = {weft_reads(fx.a)},
        .access = {weft_sends(box), weft_emits(fx.hits)}, .each = send_some, .parallel = true);
    ADD(.name = "open", .stage = 1, .query = {weft_opens(box), weft_writes(fx.b)},
        .each = fold_letters, .parallel = true, .grain = fx.workers == 2 ? 50 : 0);
    SYNC(.name = "post", .stage = 1, .mailboxes = {box});
    fx.query = QUERY(.terms = {weft_reads(fx.a)});
    memset(model, 0, sizeof model);
    model_dropped = 0;
    for (uint64_t tick = 0; tick < 3; tick++) {
        model_rows = 0;
        CHECK_OK(weft_query_each(fx.query, model_send, &tick));
        TICK(1);
        CHECK_EQ(report_of("open")->rows, model_rows);
        CHECK_EQ(weft_mailbox_dropped(fx.world, box), model_dropped);
        for (int i = 0; i < CROWD; i++)
            CHECK(i % 10 < 2 || (uint64_t)value_of(crowd[i], fx.b) == model[i]);
    }
    CHECK(model_rows > CROWD / 2 && model_dropped);
}

/// Its `.user` is pairs of digits: a slot of `fx.e`, and a value.
static void send_digits(weft_ctx *ctx) {
    for (const char *at = weft_ctx_user(ctx); *at; at += 2)
        WEFT_SEND(ctx, box, fx.e[at[0] - '0'], (int64_t){at[1] - '0'});
}

static void trace_letters(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    WEFT_EACH_ROW(view, i) {
        const weft_events mail = weft_view_mail(view, 0, i, sizeof(int64_t));
        for (size_t n = 0; n < mail.count; n++)
            trace("%d<%d", slot_of(weft_view_entity(view, i)),
                  (int)((const int64_t *)mail.values)[n]);
    }
}

#define SENDER(called, at, digits)                                                                 \
    ADD(.name = (called), .stage = (at), .access = {weft_sends(box)}, .run = send_digits,          \
        .user = (digits))
#define OPENER(called, at, ...)                                                                    \
    ADD(.name = (called), .stage = (at), .query = {weft_opens(box), __VA_ARGS__},                  \
        .each = trace_letters)

WORLD_TEST(mail, opening_before_any_sync_is_reported_when_the_systems_change) {
    open_box();
    populate(3, ALPHA_ONLY);
    SENDER("send", 0, "07");
    OPENER("deaf", 1, weft_reads(fx.a));
    CHECK_OK(try_tick());
    CHECK_REPORTED(WEFT_ERR_ORDER, "deaf|no sync");
    weft_spawn(fx.world, (weft_value[]){weft_zeroed(fx.a), weft_zeroed(fx.d)}, 2);
    CHECK_OK(try_tick());
    SYNC(.name = "too late", .stage = 2, .mailboxes = {box});
    CHECK_OK(weft_sched_compile(fx.sched));
    CHECK_REPORTED(WEFT_ERR_ORDER, "deaf|no sync");
    SYNC(.name = "in time", .stage = 1, .mailboxes = {box});
    CHECK_OK(try_tick());
    CHECK_TRACE("0<7 0<7 0<7");
}

SCENARIO(mail, arrives_at_the_next_sync_once_and_in_plan_order) {
    open_box();
    populate(3, ALPHA_ONLY);
    SENDER("late", 2, "0718");
    SENDER("same stage", 1, "15");
    SENDER("first", 0, "1102");
    SENDER("second", 0, "13");
    OPENER("open", 1, weft_required(fx.a));
    OPENER("again", 2, weft_required(fx.a));
    SYNC(.name = "post", .stage = 1, .mailboxes = {box});
    SYNC(.name = "post again", .stage = 2, .mailboxes = {box});
    TICK(1);
    CHECK_TRACE("0<2 1<1 1<3 1<5");
    TICK(1);
    CHECK_TRACE("0<7 0<2 1<8 1<1 1<3 1<5");
    CHECK_EQ(weft_mailbox_dropped(fx.world, box), 0);
}

SCENARIO(mail, unopened_letters_last_until_the_tick_ends) {
    open_box();
    populate(3, ALPHA_ONLY);
    CHECK_OK(weft_tag_add(fx.world, fx.e[0], fx.hot));
    CHECK_OK(weft_tag_add(fx.world, fx.e[2], fx.cold));
    SENDER("first", 0, "01122324");
    SYNC(.name = "post", .stage = 1, .mailboxes = {box});
    OPENER("hot", 1, weft_tagged(fx.hot));
    SENDER("second", 1, "0516");
    SYNC(.name = "post again", .stage = 2, .mailboxes = {box});
    OPENER("not cold", 2, weft_not_tagged(fx.cold));
    OPENER("hot again", 3, weft_tagged(fx.hot));
    OPENER("too early", 0, weft_required(fx.a));
    CHECK_OK(weft_sched_compile(fx.sched));
    CHECK_REPORTED(WEFT_ERR_ORDER, "too early");
    TICK(2);
    CHECK_TRACE("0<1 0<5 1<2 1<6 0<5 0<1 0<5 1<2 1<6 0<5");
    CHECK_EQ(weft_mailbox_dropped(fx.world, box), 4);
}

static void rearrange(weft_ctx *ctx) {
    weft_world *const world = weft_ctx_world(ctx);
    CHECK_OK(weft_despawn(world, fx.e[0]));
    fx.e[4] = WEFT_SPAWN(world, INT(fx.a, 0));
    CHECK_EQ((uint32_t)fx.e[4], (uint32_t)fx.e[0]);
    CHECK_OK(weft_add(world, fx.e[1], fx.red));
}

SCENARIO(mail, follows_a_row_that_moves_but_not_a_slot_that_is_reused) {
    open_box();
    populate(MANY, ALPHA_ONLY);
    SENDER("send", 0, "0112");
    SYNC(.name = "post", .stage = 1, .mailboxes = {box});
    ADD(.name = "rearrange", .stage = 1, .exclusive = true, .run = rearrange);
    OPENER("open", 1, weft_required(fx.a));
    TICK(1);
    CHECK_TRACE("1<2");
    CHECK_EQ(report_of("open")->rows, 1);
    CHECK_EQ(weft_mailbox_dropped(fx.world, box), 1);
}

static void send_then_fail(weft_ctx *ctx) {
    send_digits(ctx);
    weft_ctx_fail(ctx, "oops");
}

SCENARIO(mail, waits_while_there_is_no_sync_and_a_failed_sender_sends_none) {
    open_box();
    populate(2, ALPHA_ONLY);
    OPENER("open", 0, weft_required(fx.a));
    CHECK_OK(weft_sched_compile(fx.sched));
    CHECK_REPORTED(WEFT_ERR_ORDER, "no sync");
    CHECK_OK(weft_world_run(fx.world, send_digits, "01"));
    CHECK_REFUSED(weft_world_run(fx.world, send_then_fail, "09"), WEFT_ERR_FAILED, "oops");
    TICK(3);
    CHECK_OK(weft_world_compact(fx.world));
    CHECK_OK(weft_world_run(fx.world, send_digits, "02"));
    SYNC(.name = "post", .mailboxes = {box});
    TICK(2);
    CHECK_TRACE("0<1 0<2");
}

static void add_mail_systems(void) {
    open_box();
    SYNC(.name = "post", .mailboxes = {box});
    OPENER("open", 0, weft_required(fx.a));
}

SCENARIO(mail, waiting_letters_are_hashed_restored_compared_and_saved) {
    add_mail_systems();
    populate(2, ALPHA_ONLY);
    const uint64_t empty = weft_world_hash(fx.world);
    const weft_system sender = SENDER("send", 0, "1304");
    TICK(1);
    CHECK_OK(weft_sched_remove(fx.sched, sender));
    const uint64_t waiting = weft_world_hash(fx.world);
    CHECK(waiting != empty);
    weft_snapshot *const before = weft_snapshot_take(fx.world);
    weft_buffer file = {0};
    CHECK_OK(weft_snapshot_save(before, weft_buffer_sink(&file)));
    for (int round = 0; round < 3; round++) {
        TICK(2);
        CHECK_TRACE("0<4 1<3");
        CHECK_EQ(weft_world_hash(fx.world), empty);
        weft_snapshot *const after = weft_snapshot_take(fx.world);
        weft_difference difference;
        CHECK_OK(weft_snapshot_diff(before, after, &difference));
        CHECK_EQ(difference.kind, WEFT_DIFFERS_EVENTS);
        weft_snapshot_release(after);
        CHECK_OK(weft_world_run(fx.world, send_digits, "09")); // The restore forgets it.
        const weft_load_desc load = {.bytes = file.bytes, .size = file.size, .strict = true};
        CHECK_OK(round ? weft_world_load(fx.world, &load) : weft_world_restore(fx.world, before));
        CHECK_EQ(weft_world_hash(fx.world), waiting);
    }
    weft_snapshot_release(before);
    weft_buffer_free(&file);
}

typedef struct padded {
    _Alignas(128) uint8_t small;
    weft_entity from;
} padded;

static void send_padded(weft_ctx *ctx) {
    padded letter;
    memset(&letter, (int)fx.n[0], sizeof letter);
    letter.small = 7;
    letter.from = fx.e[1];
    for (int i = 0; i < 2; i++) WEFT_SEND(ctx, box, fx.e[0], letter);
    CHECK_OK(weft_ctx_send(ctx, weft_mailbox_find(fx.world, "Knock"), fx.e[0], NULL, 0));
}

static void open_padded(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    const padded *const letters = weft_view_mail(view, 0, 0, sizeof(padded)).values;
    CHECK((uintptr_t)letters % 128 == 0 && letters[1].small == 7 && letters[1].from == fx.e[1]);
    fx.n[1] += (int64_t)weft_view_mail(view, 1, 0, 0).count;
}

WORLD_TEST(mail, a_letter_may_be_empty_or_aligned_and_only_its_fields_are_hashed) {
    populate(2, ALPHA_ONLY);
    box = weft_mailbox_register(
        fx.world, &(weft_mailbox_desc){WEFT_LAYOUT(padded),
                                       .fields = {WEFT_FIELD(padded, small, WEFT_U8),
                                                  WEFT_FIELD(padded, from, WEFT_ENTITY)}});
    const weft_mailbox knock = weft_mailbox_register_plain(fx.world, "Knock", 0, 0);
    SYNC(.name = "post", .mailboxes = {box, knock});
    ADD(.name = "open", .query = {weft_opens(box), weft_opens(knock)}, .each = open_padded);
    uint64_t hashes[2];
    for (fx.n[0] = 0; fx.n[0] < 2; fx.n[0]++) {
        CHECK_OK(weft_world_run(fx.world, send_padded, NULL));
        hashes[fx.n[0]] = weft_world_hash(fx.world);
        TICK(1);
    }
    CHECK_EQ(hashes[0], hashes[1]);
    CHECK_EQ(fx.n[1], 2);
}

static const char alphabet[] = "abcdefghijklmnopq";

static void send_alphabet(weft_ctx *ctx) {
    CHECK_OK(weft_ctx_send(ctx, box, fx.e[0], alphabet, (size_t)fx.n[0]));
}

static void open_alphabet(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    const weft_events mail = weft_view_mail(view, 0, 0, (size_t)fx.n[0]);
    fx.n[1] = mail.count == 1 && memcmp(mail.values, alphabet, (size_t)fx.n[0]) == 0;
}

Test(mail, a_letter_of_any_size_arrives_whole) {
    for (size_t size = 1; size < sizeof alphabet; size++) {
        fixture_open(NULL);
        fx.n[0] = (int64_t)size;
        box = weft_mailbox_register_plain(fx.world, "Text", size, 1);
        populate(1, ALPHA_ONLY);
        ADD(.name = "send", .access = {weft_sends(box)}, .run = send_alphabet);
        SYNC(.name = "post", .stage = 1, .mailboxes = {box});
        ADD(.name = "open", .stage = 1, .query = {weft_opens(box)}, .each = open_alphabet);
        TICK(1);
        cr_expect(fx.n[1], "%zu bytes", size);
        fixture_close();
    }
}

WORLD_TEST(mail, a_further_query_that_opens_undelivered_mail_is_reported) {
    open_box();
    ADD(.name = "open", .access = {weft_uses_query(QUERY(.terms = {weft_opens(box)}))},
        .run = run_nothing);
    (void)weft_sched_compile(fx.sched);
    CHECK_REPORTED(WEFT_ERR_ORDER, "open|Note|no sync");
}
