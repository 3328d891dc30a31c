// A herd of random shape in a random grid: random ranks give the hashes of one process in linear
// mode, and unless the herd feeds its tiling back, its values by key are those of a lone world.
#include <stdlib.h>

#include "test/cluster/herd.h"
#include "test/cluster/ranks.h"
#include "test/stress/epilogue.h"

enum { TICKS = 4 };

struct spread_herd {
    herd_options options;
    bool linear, always_move;
};

static void play_herd(rank *self) {
    const struct spread_herd *const how = self->arg;
    weft_cluster_desc desc = herd_desc(&how->options);
    desc.transport = self->transport;
    desc.linear = how->linear;
    desc.always_move = how->always_move;
    desc.balance_every = 2;
    desc.mixed_builds = true;
    weft_cluster *const cluster = weft_cluster_create(&desc);
    for (int tick = 0; tick < TICKS; tick++)
        keep(self, weft_cluster_tick(cluster, 1) ? 0 : weft_cluster_hash(cluster));
    self->own = herd_by_key(cluster);
    weft_cluster_destroy(cluster);
}

static void tiles(struct trial *trial, uint64_t dice) {
    // It has worlds of its own, so once for a program is enough.
    if (!trial->leading || trial->alloc_failure || !one_in(&dice, 6)) return;
    struct spread_herd how = {.options.seed = dice, .linear = true};
    herd_options *const options = &how.options;
    options->animals = 1 + roll(&dice, 60);
    options->solid = one_in(&dice, 3);
    options->walled = one_in(&dice, 2);
    options->local = one_in(&dice, 2);
    for (int a = 0; a < (options->solid ? 3 : 2); a++)
        options->tiles[a] = 1 + roll(&dice, a ? 2 : 4);
    job_of_threads *const oracle = run_ranks(1, play_herd, &how);
    if (!oracle->ranks[0].results[TICKS - 1]) fault(trial, "a herd's tick failed");
    if (!options->local && oracle->ranks[0].own != herd_alone(options, TICKS))
        fault(trial, "a herd in tiles differs from a lone one");
    how.linear = false;
    how.always_move = one_in(&dice, 4);
    job_of_threads *const job = run_ranks(2 + roll(&dice, 3), play_herd, &how);
    if (!same_results(job, oracle)) fault(trial, "a herd differs on %u ranks", job->count);
    free(job);
    free(oracle);
}
EPILOGUE_WITH_OWN_WORLDS(tiles)
