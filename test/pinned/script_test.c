// A fixed script that changes a world in every way there is. Its transcript, script.txt, has the
// ids, row order, view boundaries, stamps, hashes and order of hooks after each step.
#include "test/pinned/pinned.h"
#include "test/pinned/transcript.h"
#include "test/snapshot/support.h"

#include <inttypes.h>

enum { FIRST_SPAWNS = 30 };
static weft_entity e[FIRST_SPAWNS];

static void tick(noted_world *w) {
    CHECK_OK(weft_sched_tick(w->sched, 0.5));
    const weft_tick_report *const report = weft_sched_last_tick(w->sched);
    note("\n  applied %" PRIu64 ", dropped %" PRIu64 ", hash %016" PRIx64, report->commands_applied,
         report->commands_dropped, weft_world_hash(w->world));
}

/// The tick shows what the step left for systems to see.
static void end_step(noted_world *w) {
    tick(w);
    note_state(w);
}

static void like(noted_world *w, weft_entity source, weft_entity target, int64_t amount) {
    CHECK_OK(weft_relate(w->world, w->likes, source, target, &amount, sizeof amount));
}

static void spawn_directly(noted_world *w) {
    note("== direct spawns\n ");
    int64_t numbers[20];
    for (int i = 0; i < 20; i++) numbers[i] = i;
    const weft_value column = weft_value_of(w->number, numbers, sizeof *numbers);
    CHECK_OK(weft_spawn_many(w->world, 20, &column, 1, e));
    for (int i = 20; i < 25; i++) {
        e[i] = WEFT_SPAWN(w->world, INT(w->owned, i % 2 ? -i : i), INT(w->number, i));
    }
    for (int i = 25; i < 29; i++) {
        e[i] = WEFT_SPAWN(w->world, INT(w->number, i), WEFT_VALUE(w->link, (Link){e[i - 25]}));
    }
    e[29] = weft_spawn(w->world, NULL, 0);
    end_step(w);
}

static void edit_directly(noted_world *w) {
    note("== direct sets, removes, toggles, tags and pairs\n ");
    weft_world *const world = w->world;
    CHECK_OK(weft_set(world, e[1], INT(w->number, 101)));
    *WEFT_EDIT(world, e[18], int64_t, w->number) = 118;
    CHECK_OK(weft_set(world, e[2], INT(w->owned, -2)));
    CHECK_OK(weft_set(world, e[20], INT(w->owned, 120)));
    CHECK_OK(weft_add(world, e[3], w->link));
    CHECK_OK(weft_remove(world, e[25], w->number));
    CHECK_OK(weft_remove(world, e[21], w->owned));
    CHECK_OK(weft_disable(world, e[4], w->number));
    CHECK_OK(weft_disable(world, e[5], w->number));
    CHECK_OK(weft_enable(world, e[5], w->number));
    CHECK_OK(weft_disable(world, e[22], w->owned));
    CHECK_OK(weft_set_active(world, e[6], false));
    for (int i = 0; i < FIRST_SPAWNS; i += 4) CHECK_OK(weft_tag_add(world, e[i], w->red));
    CHECK_OK(weft_tag_remove(world, e[8], w->red));
    like(w, e[0], e[9], 1);
    like(w, e[0], e[1], 2);
    like(w, e[0], e[3], 3);
    like(w, e[0], e[1], 4);
    like(w, e[26], e[0], 5);
    CHECK_OK(weft_unrelate(world, w->likes, e[0], e[3]));
    const int children[][2] = {{10, 7}, {9, 7}, {23, 10}, {11, 9}, {13, 12}, {24, 13}, {15, 14}};
    for (size_t i = 0; i < sizeof children / sizeof *children; i++) {
        CHECK_OK(weft_relate(world, w->child_of, e[children[i][0]], e[children[i][1]], NULL, 0));
    }
    end_step(w);
}

static void despawn_directly(noted_world *w) {
    note("== direct despawns, a cascade, and spawns that reuse slots\n ");
    CHECK_OK(weft_despawn(w->world, e[7]));
    CHECK_OK(weft_despawn_many(w->world, (weft_entity[]){e[27], e[17], e[29]}, 3));
    for (int i = 0; i < 2; i++) note_entity(" new:", WEFT_SPAWN(w->world, INT(w->number, 200 + i)));
    weft_entity many[3];
    const weft_value zeros = weft_zeroed(w->number);
    CHECK_OK(weft_spawn_many(w->world, 3, &zeros, 1, many));
    for (int i = 0; i < 3; i++) note_entity(" new:", many[i]);
    CHECK_OK(weft_despawn(w->world, many[1]));
    end_step(w);
}

static void commit_transaction(noted_world *w) {
    note("== a transaction\n ");
    weft_snapshot *const snapshot = take(w->world);
    weft_transaction *const t = weft_transaction_create(snapshot);
    const weft_entity first = WEFT_TRANSACTION_SPAWN(t, INT(w->number, 300), INT(w->owned, 300));
    CHECK_OK(weft_transaction_despawn(t, e[12]));
    CHECK_OK(weft_transaction_despawn(t, e[2]));
    CHECK_OK(weft_transaction_despawn(t, WEFT_TRANSACTION_SPAWN(t, INT(w->number, 301))));
    const weft_entity second =
        WEFT_TRANSACTION_SPAWN(t, INT(w->number, 302), WEFT_VALUE(w->link, (Link){first}));
    CHECK_OK(weft_transaction_set(t, e[19], INT(w->owned, -19)));
    CHECK_OK(weft_transaction_set(t, e[0], INT(w->number, 303)));
    CHECK_OK(weft_transaction_set(t, e[20], INT(w->owned, 304)));
    CHECK_OK(weft_transaction_remove(t, e[28], w->number));
    CHECK_OK(weft_transaction_enable(t, e[4], w->number));
    CHECK_OK(weft_transaction_disable(t, e[1], w->number));
    CHECK_OK(weft_transaction_set_active(t, e[6], true));
    CHECK_OK(weft_transaction_set_active(t, e[8], false));
    CHECK_OK(weft_transaction_tag_add(t, second, w->red));
    CHECK_OK(weft_transaction_tag_remove(t, e[16], w->red));
    CHECK_OK(weft_transaction_commit(t, w->world));
    note_entity(" new:", weft_transaction_resolve(t, first));
    note_entity(" new:", weft_transaction_resolve(t, second));
    weft_transaction_destroy(t);
    weft_snapshot_release(snapshot);
    end_step(w);
}

static void command_one(weft_ctx *ctx, weft_entity entity, weft_entity other) {
    const noted_world *const w = weft_ctx_user(ctx);
    const int64_t number = (int64_t)(weft_ctx_random(ctx, entity, 1) % 100) - 50;
    switch (weft_ctx_random(ctx, entity, 0) % 16) {
    case 0:
        weft_cmd_despawn(ctx, entity);
        weft_cmd_tag_add(ctx, entity, w->red); // Dropped.
        break;
    case 1: {
        const weft_entity parent = WEFT_CMD_SPAWN(ctx, INT(w->number, number));
        const weft_entity child = WEFT_CMD_SPAWN(ctx, WEFT_VALUE(w->link, (Link){parent}));
        weft_cmd_set(ctx, child, INT(w->number, number));
        weft_cmd_relate(ctx, w->child_of, child, parent, NULL, 0);
        break;
    }
    case 2: weft_cmd_set(ctx, entity, INT(w->number, number)); break;
    case 3: weft_cmd_set(ctx, entity, INT(w->owned, number)); break;
    case 4: weft_cmd_remove(ctx, entity, w->owned); break;
    case 5: weft_cmd_add(ctx, entity, w->link); break;
    case 6: weft_cmd_remove(ctx, entity, number < -25 ? w->number : w->mark); break;
    case 7: weft_cmd_disable(ctx, entity, w->number); break;
    case 8: weft_cmd_enable(ctx, entity, w->number); break;
    case 9: weft_cmd_tag_add(ctx, entity, w->red); break;
    case 10: weft_cmd_tag_remove(ctx, entity, w->blue); break;
    case 11: weft_cmd_relate(ctx, w->likes, entity, other, &number, sizeof number); break;
    case 12: weft_cmd_unrelate(ctx, w->likes, entity, other); break;
    case 13: weft_cmd_set_active(ctx, entity, number > -25); break;
    default: WEFT_EMIT(ctx, w->hits, entity); break;
    }
}

static void command_rows(weft_ctx *ctx, const weft_view *view) {
    const weft_entity first = weft_view_entity(view, weft_view_row(view, 0));
    WEFT_EACH_ROW(view, i) command_one(ctx, weft_view_entity(view, i), first);
}

static void write_some_rows(weft_ctx *ctx, const weft_view *view) {
    WEFT_EACH_ROW(view, i) {
        if (weft_ctx_random(ctx, weft_view_entity(view, i), 0) % 8) continue;
        *WEFT_WRITE_ROW(view, int64_t, 0, i) += (int64_t)weft_view_count(view);
    }
}

static void run_commands(noted_world *w) {
    note("== commands from parallel systems");
    const weft_system_desc writer = {.name = "writer",
                                     .query = {weft_writes(w->number)},
                                     .each = write_some_rows,
                                     .parallel = true,
                                     .grain = 4};
    const weft_system_desc commands = {.name = "commands",
                                       .query = {weft_toggles(w->number)},
                                       .access = {weft_emits(w->hits)},
                                       .each = command_rows,
                                       .user = w,
                                       .parallel = true};
    const weft_system writing = weft_sched_add(w->sched, &writer);
    const weft_system commanding = weft_sched_add(w->sched, &commands);
    for (int i = 0; i < 8; i++) tick(w);
    CHECK_OK(weft_sched_remove(w->sched, writing));
    CHECK_OK(weft_sched_remove(w->sched, commanding));
    note("\n  commands from an iteration");
    weft_query *const query =
        weft_query_create(w->world, &(weft_query_desc){.terms = {weft_reads(w->number)}});
    CHECK_OK(weft_query_each(query, command_rows, w));
    CHECK_OK(weft_query_destroy(query));
    end_step(w);
}

static void apply_delta(noted_world *receiver, weft_replica *replica, const weft_snapshot *from,
                        const weft_snapshot *to) {
    note("== %s delta, in the second world\n ", from ? "a" : "a full");
    const weft_buffer bytes = delta_of(&(weft_delta_desc){.from = from, .to = to});
    CHECK_OK(weft_replica_apply(replica, bytes.bytes, bytes.size));
    note("\n  bytes %016" PRIx64, checksum_and_free(bytes));
    note(", mirrors %016" PRIx64, weft_replica_hash(replica, &(weft_selection){0}));
    end_step(receiver);
}

static void note_arrival(weft_entity exported, weft_entity imported, void *user) {
    (void)user;
    note_entity(" ", exported);
    note_entity(">", imported);
}

/// Imports a snapshot of the world into that same world, where some slots are free.
static void import_copies(noted_world *w, const weft_snapshot *snapshot) {
    note("== an import\n ");
    const weft_entity_set chosen = {
        (weft_entity[]){e[26], e[0], e[1], e[20], e[22], e[4], e[6], e[15], e[14], e[28]}, 10};
    weft_buffer bytes = {0};
    CHECK_OK(weft_snapshot_export(snapshot, &(weft_selection){.entities = &chosen},
                                  weft_buffer_sink(&bytes)));
    for (int i = 14; i < 20; i++) {
        if (weft_alive(w->world, e[i])) CHECK_OK(weft_despawn(w->world, e[i]));
    }
    const weft_import_desc import = {
        .bytes = bytes.bytes, .size = bytes.size, .arrived = note_arrival};
    CHECK_OK(weft_world_import(w->world, &import));
    note("\n  bytes %016" PRIx64, checksum_and_free(bytes));
    end_step(w);
}

static void roll_back(noted_world *w, const weft_snapshot *snapshot) {
    note("== a restore, compaction and more spawns\n ");
    CHECK_OK(weft_world_restore(w->world, snapshot));
    CHECK_OK(weft_world_compact(w->world));
    for (int i = 0; i < 5; i++) note_entity(" new:", WEFT_SPAWN(w->world, INT(w->number, 400 + i)));
    end_step(w);
    note("saved %016" PRIx64 "\n", checksum_and_free(bytes_of(w->world)));
}

static void run_script(uint32_t workers) {
    noted_world w, receiver;
    noted_world_open(&w, workers);
    noted_world_open(&receiver, workers);
    weft_replica *const replica = weft_replica_create(receiver.world);
    CHECK(WEFT_SPAWN(receiver.world, INT(receiver.number, 1000)));

    spawn_directly(&w);
    edit_directly(&w);
    despawn_directly(&w);
    weft_snapshot *const early = take(w.world);
    apply_delta(&receiver, replica, NULL, early);
    commit_transaction(&w);
    run_commands(&w);
    weft_snapshot *const late = take(w.world);
    apply_delta(&receiver, replica, early, late);
    import_copies(&w, early);
    roll_back(&w, early);
    check_pinned_file("script.txt", transcript);

    weft_snapshot_release(early);
    weft_snapshot_release(late);
    weft_replica_destroy(replica);
    noted_world_close(&receiver);
    noted_world_close(&w);
    weft_buffer_free(&transcript);
}

WORLD_TEST(script, gives_the_stored_transcript) {
    for (size_t i = 0; i < WORKER_COUNTS; i++) run_script(worker_counts[i]);
}
