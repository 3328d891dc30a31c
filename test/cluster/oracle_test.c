// Every arrangement of ranks and workers gives what one process does in linear mode, and any tiling
// gives what a lone world does.
#include <criterion/criterion.h>
#include <weft/jobs.h>

#include "test/cluster/herd.h"
#include "test/cluster/ranks.h"
#include "test/support/alloc.h"
#include "test/support/folder.h"

TestSuite(oracle, .timeout = 120, .init = enter_temporary_folder, .fini = remove_temporary_folder);

enum { TICKS = 12 };

struct arrangement {
    const herd_options *options;
    uint32_t workers; // 0 is linear mode.
    uint32_t balance_every;
    bool always_move;
    uint32_t ticks;
    const char *load, *save;
};

static void play(rank *self) {
    const struct arrangement *const how = self->arg;
    weft_pool *const pool =
        how->workers > 1 ? weft_pool_create(&(weft_pool_desc){.workers = how->workers}) : NULL;
    weft_cluster_desc desc = herd_desc(how->options);
    desc.transport = self->transport;
    desc.executor = pool ? weft_pool_executor(pool) : (weft_executor){0};
    desc.linear = !how->workers;
    desc.balance_every = how->balance_every;
    desc.always_move = how->always_move;
    if (how->load) desc.populate = NULL, desc.seed = 0;
    weft_cluster *const cluster = weft_cluster_create(&desc);
    bool well = cluster && !(how->load && weft_cluster_load(cluster, how->load));
    for (uint32_t tick = 0; well && tick < how->ticks; tick++) {
        if (!self->transport.rank && tick % 4 == 0)
            weft_cluster_send(cluster, 0, "Poke", 1 + weft_cluster_next_tick(cluster),
                              &(uint64_t){5}, 8);
        well = !weft_cluster_tick(cluster, 1);
        keep(self, well ? weft_cluster_hash(cluster) : 0);
    }
    if (well && how->save) (void)weft_cluster_save(cluster, how->save);
    weft_cluster_destroy(cluster);
    weft_pool_destroy(pool);
}

static void expect_same(const job_of_threads *oracle, uint32_t ranks, struct arrangement how) {
    job_of_threads *const job = run_ranks(ranks, play, &how);
    cr_expect(same_results(job, oracle), "%u ranks of %u workers differ", ranks, how.workers);
    free(job);
}

static const herd_options local_herd = {.seed = 1, .animals = 150, .tiles = {3, 2}, .local = true};

Test(oracle, ranks_workers_and_moves_change_no_bit) {
    job_of_threads *const oracle =
        run_ranks(1, play, &(struct arrangement){&local_herd, .ticks = TICKS});
    cr_assert(oracle->ranks[0].results[TICKS - 1]);
    for (uint32_t ranks = 1; ranks <= 5; ranks++) {
        expect_same(
            oracle, ranks,
            (struct arrangement){&local_herd, 1 + ranks % 4, .balance_every = 2, .ticks = TICKS});
    }
    expect_same(oracle, 1,
                (struct arrangement){&local_herd, 1, .always_move = true, .ticks = TICKS});
    expect_same(oracle, 3,
                (struct arrangement){&local_herd, 2, .always_move = true, .ticks = TICKS});
    expect_same(oracle, 8,
                (struct arrangement){&local_herd, 1, .balance_every = 3, .ticks = TICKS});
    free(oracle);
}

Test(oracle, a_restart_on_other_ranks_changes_no_bit) {
    job_of_threads *const straight =
        run_ranks(1, play, &(struct arrangement){&local_herd, .ticks = 8 + 4});
    free(run_ranks(
        3, play,
        &(struct arrangement){&local_herd, 1, .balance_every = 2, .ticks = 8, .save = "run"}));
    // It takes the checkpoint's seed, which its tiles keep when they move.
    herd_options reseeded = local_herd;
    reseeded.seed++;
    job_of_threads *const resumed = run_ranks(
        2, play,
        &(struct arrangement){&reseeded, 2, .always_move = true, .ticks = 4, .load = "run"});
    cr_assert(straight->ranks[0].results[11]);
    cr_expect_arr_eq(resumed->ranks[1].results, straight->ranks[0].results + 8,
                     4 * sizeof(uint64_t));
    free(straight);
    free(resumed);
}

static void play_by_key(rank *self) {
    weft_cluster_desc desc = herd_desc(self->arg);
    desc.transport = self->transport;
    weft_cluster *const cluster = weft_cluster_create(&desc);
    uint64_t crossed = 0;
    for (int tick = 0; tick < TICKS && !weft_cluster_tick(cluster, 1); tick++) {
        const weft_cluster_report *const report = weft_cluster_last_tick(cluster);
        crossed += report->ghosts && report->migrants && report->letters_forwarded;
    }
    keep(self, herd_by_key(cluster));
    keep(self, crossed);
    weft_cluster_destroy(cluster);
}

Test(oracle, any_tiling_gives_a_lone_worlds_values_by_key) {
    static const uint32_t grids[][3] = {{1, 1, 1}, {2, 1, 1}, {5, 3, 1}, {12, 1, 1}, {2, 3, 4}};
    for (int shape = 0; shape < 4; shape++) {
        herd_options options = {
            .seed = 7 + (uint64_t)shape, .animals = 120, .solid = shape & 1, .walled = shape & 2};
        const uint64_t alone = herd_alone(&options, TICKS);
        cr_assert(alone);
        for (uint32_t g = 0; g < (options.solid ? 5U : 4U); g++) {
            memcpy(options.tiles, grids[g], sizeof options.tiles);
            job_of_threads *const job = run_ranks(1 + g % 2, play_by_key, &options);
            cr_expect_eq(job->ranks[0].results[0], alone, "shape %d, grid %u", shape, g);
            cr_expect_eq(job->ranks[0].results[1], g ? TICKS : 0);
            free(job);
        }
    }
}

/// Keeps the rank's memory, and what it sends in a tick.
static void weigh(rank *self) {
    test_allocator memory = {0};
    weft_cluster_desc desc = herd_desc(self->arg);
    desc.transport = self->transport;
    desc.allocator = test_allocator_hooks(&memory);
    weft_cluster *const cluster = weft_cluster_create(&desc);
    (void)weft_cluster_tick(cluster, 1);
    const size_t sent = self->bytes_sent;
    (void)weft_cluster_tick(cluster, 1);
    keep(self, memory.live_bytes);
    keep(self, self->bytes_sent - sent);
    weft_cluster_destroy(cluster);
    keep(self, test_allocator_clean(&memory));
}

Test(oracle, a_ranks_memory_and_messages_follow_its_tiles) {
    const herd_options options = {.seed = 1, .animals = 2000, .solid = true, .tiles = {4, 4, 2}};
    job_of_threads *const few = run_ranks(2, weigh, &options), *const many =
                                                                   run_ranks(16, weigh, &options);
    for (uint32_t r = 0; r < many->count; r++) {
        cr_expect_lt(many->ranks[r].results[0], few->ranks[0].results[0] / 4);
        cr_expect_lt(many->ranks[r].results[1], few->ranks[0].results[1]);
        cr_expect(many->ranks[r].results[2]);
    }
    free(few);
    free(many);
}
