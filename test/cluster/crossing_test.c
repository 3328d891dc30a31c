// What crosses tiles does so in the stated order, and tiles go where the work is.
#include <criterion/criterion.h>

#include "runtime/cluster/tile_grid.h"
#include "test/cluster/ranks.h"

TestSuite(crossing, .timeout = 120);

/// Each of four tiles in a row starts with two entities, whose keys are the tile's 2n + 1 and 2n
/// + 2.
struct row {
    weft_component position, key;
    weft_mailbox box, timed, other;
    uint64_t heard, entered, exits, removals, changes; // The first two have a digit for each key.
};

static void write_to_key_3(weft_ctx *ctx, const weft_view *view) {
    const weft_key *const key = WEFT_READ(view, weft_key, 0);
    WEFT_EACH_ROW(view, i)
        WEFT_SEND_KEY(ctx, ((struct row *)weft_ctx_user(ctx))->box, key[i] == 8 ? 99 : 3, key[i]);
}

static void hear(weft_ctx *ctx, const weft_view *view) {
    struct row *const row = weft_ctx_user(ctx);
    weft_events mail = {0};
    WEFT_EACH_ROW(view, i) mail = weft_view_mail(view, 0, i, sizeof(weft_key));
    for (size_t n = 0; n < mail.count; n++)
        row->heard = row->heard * 10 + ((const weft_key *)mail.values)[n];
}

static void enter(weft_ctx *ctx, weft_entity entity) {
    struct row *const row = weft_ctx_user(ctx);
    row->entered = row->entered * 10 + *WEFT_CTX_GET(ctx, entity, weft_key, row->key);
}

static void leave(weft_ctx *ctx, weft_entity entity) {
    (void)entity;
    ((struct row *)weft_ctx_user(ctx))->exits++;
}

static void count_changes(weft_ctx *ctx, const weft_view *view) {
    WEFT_EACH_ROW(view, i)
        ((struct row *)weft_ctx_user(ctx))->changes += weft_view_was_written(view, i);
}

static void count_removals(weft_ctx *ctx) {
    struct row *const row = weft_ctx_user(ctx);
    row->removals += weft_ctx_removed(ctx, row->key, sizeof(weft_key)).count;
}

static bool set_up_row(weft_sched *sched, void *handles, void *user) {
    (void)user;
    struct row *const row = handles;
    weft_world *const world = weft_sched_world(sched);
    row->position = weft_component_register_plain(world, "Position", 2 * sizeof(float), 0);
    row->key = weft_key_component(world);
    row->box = weft_mailbox_register_plain(world, "Name", sizeof(weft_key), 0);
    const weft_space_desc line = {.name = "line",
                                  .position = row->position,
                                  .dimensions = 2,
                                  .type = WEFT_F32,
                                  .high = {4, 1},
                                  .reach = 1,
                                  .keyed = true};
    const weft_system_desc systems[] = {
        {"write", .query = {weft_reads(row->key)}, .access = {weft_sends(row->box)},
         .each = write_to_key_3, .user = row},
        {"hear", 1, .query = {weft_opens(row->box)}, .each = hear, .user = row},
        {"watch", 1, .query = {weft_reads(row->key)}, .changed = {row->key}, .each = count_changes,
         .on_enter = enter, .on_exit = leave, .user = row},
        {"mourn", 1, .access = {weft_consumes_removed(row->key)}, .run = count_removals,
         .user = row}};
    bool added =
        weft_space_register(world, &line).id &&
        weft_sched_add_sync(sched, &(weft_sync_desc){"post", 1, .mailboxes = {row->box}}).id;
    for (size_t i = 0; i < 4; i++) added &= weft_sched_add(sched, &systems[i]).id != 0;
    return added;
}

/// All lie in tile 1, so the first sync takes them there.
static bool populate_row(weft_world *world, const weft_tile *tile, void *handles, void *user) {
    (void)user;
    const struct row *const row = handles;
    static const float position[2] = {1, 0};
    for (weft_key key = 2 * tile->number + 1; key <= 2 * tile->number + 2; key++) {
        if (!WEFT_SPAWN(world, WEFT_VALUE(row->position, position), WEFT_VALUE(row->key, key)))
            return false;
    }
    return true;
}

static void converge(rank *self) {
    weft_cluster *const cluster =
        weft_cluster_create(&(weft_cluster_desc){.transport = self->transport,
                                                 .tiles = {4},
                                                 .handles_size = sizeof(struct row),
                                                 .setup = set_up_row,
                                                 .populate = populate_row});
    keep(self, weft_cluster_tick(cluster, 1));
    keep(self, weft_cluster_last_tick(cluster)->letters_dropped);
    keep(self, weft_cluster_last_tick(cluster)->migrants);
    const weft_tile *tile;
    for (size_t i = 0; (tile = weft_cluster_tile_at(cluster, i)); i++)
        ((struct row *)self->arg)[tile->number] = *(struct row *)tile->handles;
    weft_cluster_destroy(cluster);
}

static bool set_up_without_handles(weft_sched *sched, void *handles, void *user) {
    return !handles && set_up_row(sched, user, NULL);
}

Test(crossing, a_model_that_asks_for_no_handles_gets_null) {
    struct row row = {0};
    weft_cluster *const cluster =
        weft_cluster_create(&(weft_cluster_desc){.setup = set_up_without_handles, .user = &row});
    cr_assert(cluster && !weft_cluster_tile_at(cluster, 0)->handles);
    weft_cluster_destroy(cluster);
}

Test(crossing, arrivals_and_letters_come_in_order_of_tile) {
    for (uint32_t ranks = 1; ranks <= 4; ranks++) {
        struct row rows[4] = {0};
        job_of_threads *const job = run_ranks(ranks, converge, rows);
        cr_expect_arr_eq(job->ranks[ranks - 1].results, ((uint64_t[]){WEFT_OK, 1, 6}),
                         3 * sizeof(uint64_t));
        cr_expect_eq(rows[1].heard, 1234567);
        cr_expect_eq(rows[1].entered, 34125678);
        cr_expect_eq(rows[1].changes, 8);
        cr_expect(rows[0].exits == 2 && !rows[0].removals && !rows[1].exits);
        free(job);
    }
}

/// Tile 1 cancels what tile 0 has set, but not what tile 2 sets, nor another mailbox's.
static void set_and_cancel(weft_ctx *ctx, const weft_view *view) {
    const struct row *const row = weft_ctx_user(ctx);
    const weft_key *const key = WEFT_READ(view, weft_key, 0);
    WEFT_EACH_ROW(view, i) {
        if (key[i] == 1 || key[i] == 5) weft_ctx_send_key_after(ctx, row->timed, 9, 7, 1, NULL, 0);
        if (key[i] == 2) weft_ctx_send_key_after(ctx, row->other, 9, 7, 1, NULL, 0);
        if (key[i] == 3) weft_ctx_cancel_mail_key(ctx, row->timed, 1, 7);
        if (key[i] == 4) weft_ctx_send_key(ctx, row->other, 4, NULL, 0);
    }
}

static void move_on(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    float(*const position)[2] = weft_view_write(view, 0, sizeof *position);
    WEFT_EACH_ROW(view, i) position[i][0] = 3;
}

/// The letter in `other` is delivered in tile 1, and opened in tile 3.
static bool set_up_more_mail(weft_sched *sched, void *handles, void *user) {
    struct row *const row = handles;
    weft_world *const world = weft_sched_world(sched);
    if (!set_up_row(sched, handles, user)) return false;
    row->timed = weft_mailbox_register_plain(world, "Timed", sizeof(weft_key), 0);
    row->other = weft_mailbox_register_plain(world, "Other", sizeof(weft_key), 0);
    const weft_system_desc systems[] = {
        {"set", .query = {weft_reads(row->key)},
         .access = {weft_sends(row->timed), weft_sends(row->other)}, .each = set_and_cancel,
         .user = row},
        {"move on", 2, .query = {weft_writes(row->position)}, .each = move_on},
        {"hear late", 3, .query = {weft_opens(row->other)}, .each = hear, .user = row}};
    bool added =
        weft_sched_add_sync(sched,
                            &(weft_sync_desc){"second", 2, .mailboxes = {row->timed, row->other}})
            .id &&
        weft_sched_add_sync(sched, &(weft_sync_desc){"third", 3, .mailboxes = {row->box}}).id;
    for (size_t i = 0; i < 3; i++) added &= weft_sched_add(sched, &systems[i]).id != 0;
    return added;
}

Test(crossing, a_cancel_goes_by_tile_and_mailbox_and_a_carried_letter_is_not_dropped) {
    weft_cluster *const cluster =
        weft_cluster_create(&(weft_cluster_desc){.tiles = {4},
                                                 .handles_size = sizeof(struct row),
                                                 .setup = set_up_more_mail,
                                                 .populate = populate_row});
    cr_assert_eq(weft_cluster_tick(cluster, 1), WEFT_OK);
    cr_expect_eq(weft_cluster_last_tick(cluster)->letters_dropped, 1, "only that to key 99");
    for (uint32_t i = 0; i < 4; i++) {
        const weft_tile *const tile = weft_cluster_tile_at(cluster, i);
        const struct row *const row = tile->handles;
        cr_expect_eq(weft_mailbox_timers(tile->world, row->timed), i == 2, "tile %u", i);
        cr_expect_eq(weft_mailbox_timers(tile->world, row->other), i == 0, "tile %u", i);
    }
    weft_cluster_destroy(cluster);
}

static void toil(weft_ctx *ctx, const weft_view *view) {
    (void)ctx, (void)view;
    nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
}

static bool set_up_toil(weft_sched *sched, void *handles, void *user) {
    const struct row *const row = handles;
    return set_up_row(sched, handles, user) &&
           weft_sched_add(
               sched, &(weft_system_desc){"toil", .query = {weft_reads(row->key)}, .each = toil})
               .id;
}

static bool populate_half(weft_world *world, const weft_tile *tile, void *handles, void *user) {
    (void)user;
    return tile->number > 1 || WEFT_SPAWN(world, weft_zeroed(((const struct row *)handles)->key));
}

static void share_toil(rank *self) {
    weft_cluster *const cluster =
        weft_cluster_create(&(weft_cluster_desc){.transport = self->transport,
                                                 .tiles = {4},
                                                 .balance_every = 2,
                                                 .handles_size = sizeof(struct row),
                                                 .setup = set_up_toil,
                                                 .populate = populate_half});
    for (int tick = 0; tick < 2; tick++) {
        (void)weft_cluster_tick(cluster, 1);
        keep(self, weft_cluster_tile_at(cluster, 0)->number);
    }
    weft_cluster_destroy(cluster);
}

Test(crossing, balancing_parts_the_slow_tiles) {
    job_of_threads *const job = run_ranks(2, share_toil, NULL);
    cr_expect(job->ranks[1].results[0] == 2 && job->ranks[1].results[1] == 1);
    free(job);
}

Test(crossing, the_curve_goes_from_each_tile_to_a_neighbour) {
    static const uint32_t grids[][3] = {{8, 8, 1}, {4, 4, 4}, {1, 64, 1}, {8, 1, 8}};
    for (size_t g = 0; g < sizeof grids / sizeof *grids; g++) {
        struct tile_grid grid;
        weft__tile_grid_init(&grid, &(struct grid){.axes = {{.high = 1}, {.high = 1}, {.high = 1}}},
                             grids[g]);
        uint32_t order[64];
        weft__hilbert_order(&grid, order, (uint64_t[64]){0});
        cr_expect_eq(order[0], 0);
        for (int i = 1; i < 64; i++) {
            weft_tile last, next;
            weft__tile_locate(&grid, order[i - 1], &last);
            weft__tile_locate(&grid, order[i], &next);
            int steps = 0;
            for (int a = 0; a < 3; a++) steps += abs((int)last.index[a] - (int)next.index[a]);
            cr_expect_eq(steps, 1);
        }
    }
}
