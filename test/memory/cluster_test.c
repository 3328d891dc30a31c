// Whichever of two ranks runs short, and wherever, both say so or neither does.
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "test/cluster/herd.h"
#include "test/cluster/ranks.h"
#include "test/memory/refusals.h"
#include "test/support/folder.h"

enum { FRAMES = 6 };

TestSuite(cluster, .timeout = 120, .init = enter_temporary_folder, .fini = remove_temporary_folder);

static uint32_t short_rank;

static bool exchange_freely(void *user, const weft_buffer *to, weft_buffer *from) {
    const rank *const self = user;
    spare_this_thread(true);
    const bool done = self->transport.exchange(user, to, from);
    spare_this_thread(self->transport.rank != short_rank);
    return done;
}

static void ignore_row(weft_key key, const void *const *values, void *user) {
    (void)key, (void)values, (void)user;
}

/// Keeps the first failure, or else the last hash.
static void live(rank *self) {
    const herd_options options = {.seed = 1, .animals = 40, .tiles = {2, 1}};
    weft_cluster_desc desc = herd_desc(&options);
    desc.transport = self->transport;
    desc.transport.exchange = exchange_freely;
    desc.diagnostics = self->diagnostics;
    desc.always_move = desc.mixed_builds = true;
    // Until a rank has the memory for an exchange, it cannot tell the others.
    spare_this_thread(self->transport.ranks > 1);
    weft_cluster *const cluster = weft_cluster_create(&desc);
    weft_status status = cluster ? WEFT_OK : self->first_told;
    for (int tick = 0; !status && tick < 3; tick++) status = weft_cluster_tick(cluster, 1);
    if (!status)
        status = weft_cluster_gather(cluster, (const char *[]){"Mind"}, 1, ignore_row, NULL);
    if (!status) status = weft_cluster_save(cluster, "run");
    if (!status) status = weft_cluster_load(cluster, "run");
    const uint64_t hash = status ? 0 : weft_cluster_hash(cluster);
    weft_cluster_destroy(cluster);
    spare_this_thread(true);
    keep(self, status || hash ? status : self->first_told);
    keep(self, hash);
}

static void sweep_ranks(uint32_t count) {
    spare_this_thread(true);
    job_of_threads *const usual = run_ranks(count, live, NULL);
    cr_assert(usual->ranks[0].results[1], "%s", usual->ranks[0].messages);
    SWEEP(ONCE, FRAMES) {
        refusals_on();
        job_of_threads *const job = run_ranks(count, live, NULL);
        const bool failed = refusals_off() && job->ranks[0].results[0];
        cr_expect(same_results(job, failed ? job : usual) &&
                      (!failed || strstr(job->ranks[0].messages, "memory")),
                  "%s\n%s", job->ranks[0].messages, job->ranks[1].messages);
        free(job);
    }
    free(usual);
}

Test(cluster, a_lone_rank_reports_a_lack_of_memory) {
    sweep_ranks(1);
}

Test(cluster, ranks_agree_on_a_lack_of_memory) {
    short_rank = 1;
    sweep_ranks(2);
}
