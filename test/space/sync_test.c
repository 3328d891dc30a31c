// Syncs in the plan, keys and totals, and all of it in graph mode, in a replay and with no memory.
#include "test/space/cloud.h"

static const weft_space_desc field = {
    .dimensions = 2, .type = WEFT_F32, .high = {20, 20}, .wrap = {true}, .reach = 2, .keyed = true};

static const weft_key first_given = (weft_key)1 << 48;

static weft_mailbox box;

POOL_TEST(sync, the_plan_orders_only_what_conflicts_and_says_why, 2) {
    box = weft_mailbox_register_plain(fx.world, "Note", 8, 0);
    ADD(.name = "bystander", .query = {weft_writes(fx.d)}, .each = each_nothing);
    ADD(.name = "sender", .access = {weft_sends(box)}, .run = run_nothing);
    ADD(.name = "opener", .query = {weft_opens(box)}, .access = {weft_sends(box)},
        .each = each_nothing);
    ADD(.name = "reader", .query = {weft_opens(box)}, .each = each_nothing);
    cloud_open(field);
    cloud_add(spot_at(1, 1, 0), 1);
    SYNC(.name = "post", .mailboxes = {box});
    ADD(.name = "one", .access = {weft_searches(cloud.space)}, .run = run_nothing);
    ADD(.name = "two", .access = {weft_searches(cloud.space)}, .run = run_nothing);
    ADD(.name = "mover", .query = {weft_writes(cloud.desc.position)}, .each = each_nothing);
    static const char *const names[] = {"sync",   "post", "bystander", "sender", "opener",
                                        "reader", "one",  "two",       "mover"};
    static const uint32_t batches[] = {0, 1, 0, 2, 2, 2, 1, 1, 1};
    for (size_t rank = 0; rank < 9; rank++) {
        CHECK_EQ(batch_of(names[rank]), batches[rank]);
        CHECK_CONTAINS(weft_sched_system_at(fx.sched, rank)->name, names[rank]);
    }
    for (weft_plan_format format = WEFT_PLAN_TABLE; format <= WEFT_PLAN_DOT; format++) {
        CHECK_CONTAINS(plan_text(format), "that builds and this searches space near");
        CHECK_CONTAINS(plan_text(format), "that delivers and this opens mailbox Note");
        CHECK_CONTAINS(plan_text(format), "that delivers and this sends to mailbox Note");
        CHECK_CONTAINS(plan_text(format), "that reads and this writes Spot");
    }
}

static void count_rows(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    fx.n[0] += (int64_t)weft_view_count(view);
}

SCENARIO(sync, gives_out_keys_in_row_order_even_if_it_was_added_before_them) {
    SYNC(.name = "sync");
    TICK(3);
    const weft_component key = weft_key_component(fx.world);
    CHECK_EQ(weft_key_component(fx.world).id, key.id);
    ADD(.name = "watch", .query = {weft_reads(key)}, .changed = {key}, .each = count_rows);
    for (int i = 0; i < 4; i++) fx.e[i] = SPAWN(INT(key, i == 1 ? 77 : 0));
    TICK(1);
    CHECK_EQ(value_of(fx.e[0], key), first_given);
    CHECK_EQ(value_of(fx.e[1], key), 77);
    CHECK_EQ(value_of(fx.e[3], key), first_given + 2);
    CHECK(!fx.workers || batch_of("watch") == 1);
    weft_snapshot *const before = weft_snapshot_take(fx.world);
    for (int round = 0; round < 2; round++) {
        CHECK_OK(weft_set(fx.world, fx.e[1], INT(key, 0)));
        fx.n[0] = 0;
        TICK(2);
        CHECK_EQ(value_of(fx.e[1], key), first_given + 3);
        CHECK_EQ(fx.n[0], 1);
        CHECK_OK(weft_world_restore(fx.world, before));
    }
    weft_snapshot_release(before);
}

SCENARIO(sync, reports_the_first_repeated_key) {
    const weft_component key = weft_key_component(fx.world);
    SYNC(.name = "sync");
    for (int i = 0; i < 5000; i++) SPAWN(INT(key, i < 4500 ? i + 1 : 9000 - i));
    CHECK_REFUSED(try_tick(), WEFT_ERR_DUPLICATE, "sync|key 4500|0x100001193|0x100001194");
}

static void add_numbers(void *total, const void *part, void *user) {
    (void)user;
    *(int64_t *)total += *(const int64_t *)part;
}

SCENARIO(sync, a_lone_worlds_total_is_its_part) {
    const weft_resource sum = weft_resource_register_plain(fx.world, "Sum", sizeof(int64_t), 0);
    SYNC(.name = "sync", .totals = {{fx.score, sum, add_numbers}});
    *score() = 21;
    TICK(2);
    CHECK_EQ(*WEFT_EDIT_RESOURCE(fx.world, int64_t, sum), 21);
}

// A model in which each entity tells its nearest neighbours its Alpha, and adds up what it hears.

static void tell(weft_ctx *ctx, const weft_view *view) {
    const weft_points *const points = weft_ctx_points(ctx, cloud.space);
    const spot *const at = WEFT_READ(view, spot, 0);
    const int64_t *const alpha = WEFT_READ(view, int64_t, 1);
    WEFT_EACH_ROW(view, i) {
        const weft_found found =
            weft_ctx_nearest_except(ctx, cloud.space, &at[i], 2, 2, weft_view_entity(view, i));
        for (size_t n = 0; n < found.count; n++)
            WEFT_SEND_KEY(ctx, box, points->keys[found.points[n]], alpha[i]);
    }
}

static void hear(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    uint64_t *const alpha = WEFT_WRITE(view, uint64_t, 0);
    WEFT_EACH_ROW(view, i) {
        const weft_events mail = weft_view_mail(view, 1, i, sizeof(int64_t));
        for (size_t n = 0; n < mail.count; n++)
            alpha[i] = alpha[i] * 3 + ((const uint64_t *)mail.values)[n];
    }
}

static void add_gossip(void) {
    box = weft_mailbox_register_plain(fx.world, "Note", sizeof(int64_t), 0);
    cloud_open(field);
    SYNC(.name = "post", .mailboxes = {box});
    ADD(.name = "hear", .query = {weft_writes(fx.a), weft_opens(box)}, .each = hear,
        .parallel = true);
    ADD(.name = "tell", .query = {weft_reads(cloud.desc.position), weft_reads(fx.a)},
        .access = {weft_searches(cloud.space), weft_sends(box)}, .each = tell, .parallel = true);
}

static void start_gossip(void) {
    add_gossip();
    for (int i = 0; i < MANY; i++)
        cloud_add(spot_at(i * 37 % 200 / 10.0, i % 19, 0), (weft_key)(MANY - i));
    TICK(1);
}

static void run_node_in_parts(uint32_t node) {
    size_t parts;
    CHECK_OK(weft_node_open(fx.sched, node, &parts));
    while (parts--) CHECK_OK(weft_node_run_parts(fx.sched, node, parts, parts + 1));
    CHECK_OK(weft_node_close(fx.sched, node));
}

SCENARIO(sync, graph_mode_gives_what_a_tick_does) {
    start_gossip();
    weft_snapshot *const before = weft_snapshot_take(fx.world);
    const int64_t unheard = sum_of(fx.a);
    TICK(1);
    const uint64_t ticked = weft_world_hash(fx.world);
    CHECK(sum_of(fx.a) != unheard);
    CHECK_OK(weft_world_restore(fx.world, before));
    weft_snapshot_release(before);
    CHECK_OK(weft_sched_begin(fx.sched, 1));
    for (const weft_segment *segment; !weft_sched_next_segment(fx.sched, &segment) && segment;) {
        for (uint32_t n = 0; n < segment->node_count; n++)
            run_node_in_parts(segment->first_node + n);
    }
    CHECK_OK(weft_sched_end(fx.sched));
    CHECK_EQ(weft_world_hash(fx.world), ticked);
}

Test(sync, a_log_that_starts_with_waiting_mail_replays_in_a_new_world) {
    fixture_open(NULL);
    start_gossip();
    weft_buffer log = {0};
    weft_recorder *const recording =
        weft_recorder_create(fx.sched, &(weft_recorder_desc){.sink = weft_buffer_sink(&log)});
    for (int i = 0; i < 3; i++) CHECK_OK(weft_recorder_tick(recording, 1, NULL, 0));
    CHECK_OK(weft_recorder_close(recording));
    const uint64_t recorded = weft_world_hash(fx.world);
    fixture_close();

    fixture_open(&(fixture_desc){.workers = 3});
    add_gossip();
    weft_replay *const replay =
        weft_replay_open(&(weft_replay_desc){.bytes = log.bytes, .size = log.size});
    CHECK_OK(weft_replay_run(replay, fx.sched, 3));
    CHECK_EQ(weft_world_hash(fx.world), recorded);
    weft_replay_close(replay);
    weft_buffer_free(&log);
    fixture_close();
}

static uint64_t begin_zone(void *user, const weft_zone *zone) {
    (void)user;
    if (zone->kind == WEFT_ZONE_SYSTEM) trace("%s", zone->name);
    return 0;
}

static void end_zone(void *user, uint64_t token) {
    (void)user, (void)token;
}

Test(sync, is_a_zone_in_traces) {
    fixture_open(&(fixture_desc){.sched.profiler = {begin_zone, end_zone}});
    start_gossip();
    CHECK_TRACE("sync post hear tell");
    fixture_close();
}

/// Returns whether some memory was refused.
static bool tick_with_little_memory(size_t granted, size_t refused) {
    fixture_open(NULL);
    start_gossip();
    weft_snapshot *const before = weft_snapshot_take(fx.world);
    TICK(1);
    const uint64_t wanted = weft_world_hash(fx.world);
    CHECK_OK(weft_world_restore(fx.world, before));
    CHECK_OK(weft_world_compact(fx.world));
    test_allocator_refuse(&fx.memory, granted, refused);
    const weft_status status = weft_sched_tick(fx.sched, 1);
    const bool was_refused = fx.memory.refused;
    test_allocator_refuse(&fx.memory, 0, 0);
    if (status) {
        CHECK_EQ(status, WEFT_ERR_NO_MEMORY);
        CHECK_REPORTED(WEFT_ERR_NO_MEMORY, "memory");
        if (report_of("post")->outcome == WEFT_FAILED && !report_of("hear")->rows)
            CHECK(weft_queue_depth(fx.world, weft_queue_find(fx.world, "Note")) >= MANY);
        CHECK_OK(weft_world_restore(fx.world, before));
        TICK(1);
    }
    CHECK_EQ(weft_world_hash(fx.world), wanted);
    weft_snapshot_release(before);
    fixture_close();
    return was_refused;
}

Test(sync, with_no_memory_a_tick_says_so_and_letters_go_on_waiting) {
    size_t granted = 0;
    while (tick_with_little_memory(granted, 1) && tick_with_little_memory(granted, SIZE_MAX))
        granted++;
    CHECK(granted > 3);
}

static bool register_all(void) {
    weft_space_desc desc = field;
    desc.name = "near";
    desc.position = fx.a;
    if (!weft_sched_find(fx.sched, "keys").id && !TRY_SYNC(.name = "keys").id) return false;
    if (!box.id) box = weft_mailbox_register_plain(fx.world, "Note", 8, 0);
    if (box.id && !cloud.space.id) cloud.space = weft_space_register(fx.world, &desc);
    return cloud.space.id &&
           TRY_SYNC(.name = "all", .spaces = {cloud.space}, .mailboxes = {box}).id;
}

Test(sync, registering_with_no_memory_can_be_tried_again) {
    for (size_t granted = 0, refused = 1; refused; granted++) {
        fixture_open(NULL);
        box.id = cloud.space.id = 0;
        test_allocator_refuse(&fx.memory, granted, 1);
        const bool done = register_all();
        refused = fx.memory.refused;
        test_allocator_refuse(&fx.memory, 0, 0);
        if (!done) CHECK_REPORTED(WEFT_ERR_NO_MEMORY, "memory");
        CHECK(done || register_all());
        const weft_entity entity = SPAWN(weft_zeroed(weft_key_component(fx.world)));
        TICK(1);
        CHECK_EQ(value_of(entity, weft_key_component(fx.world)), first_given);
        fixture_close();
    }
}

WORLD_TEST(sync, a_resource_is_not_totalled_into_itself) {
    CHECK_FAILS(!TRY_SYNC(.name = "sync", .totals = {{fx.score, fx.score, add_numbers}}).id,
                WEFT_ERR_INVALID, "Score|two resources");
}

SCENARIO(sync, an_inactive_entity_gets_a_key_too) {
    const weft_component key = weft_key_component(fx.world);
    populate(1, key);
    CHECK_OK(weft_set_active(fx.world, fx.e[0], false));
    SYNC(.name = "sync");
    TICK(1);
    CHECK_EQ(*WEFT_GET_RAW(fx.world, fx.e[0], weft_key, key), first_given);
}
