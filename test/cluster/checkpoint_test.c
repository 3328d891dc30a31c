// A checkpoint is replaced whole or not at all, and a load that fails changes no tile.
#include <criterion/criterion.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ecs/private_api.h"
#include "test/cluster/herd.h"
#include "test/cluster/ranks.h"
#include "test/support/folder.h"

TestSuite(checkpoint, .timeout = 120, .init = enter_temporary_folder,
          .fini = remove_temporary_folder);

static const herd_options small_herd = {.seed = 3, .animals = 12, .tiles = {2, 1}};

static weft_cluster *ticked_herd(rank *self, const herd_options *options, int ticks) {
    weft_cluster_desc desc = herd_desc(options);
    desc.transport = self->transport;
    desc.diagnostics = self->diagnostics;
    weft_cluster *const cluster = weft_cluster_create(&desc);
    while (ticks--) (void)weft_cluster_tick(cluster, 1);
    return cluster;
}

struct saving {
    const char *folder;
    int ticks;
    size_t failing_exchange; // Of the save, on rank 1.
};

static void save(rank *self) {
    const struct saving *const saving = self->arg;
    weft_cluster *const cluster = ticked_herd(self, &small_herd, saving->ticks);
    (void)weft_cluster_set_enabled(cluster, "wander", false);
    keep(self, weft_cluster_hash(cluster));
    if (self->transport.rank == 1 && saving->failing_exchange)
        self->failing_exchange = self->exchanges + saving->failing_exchange;
    keep(self, weft_cluster_save(cluster, saving->folder));
    (void)weft_cluster_tick(cluster, 1);
    keep(self, weft_cluster_hash(cluster));
    weft_cluster_destroy(cluster);
}

struct loading {
    const char *folder;
    const herd_options *options;
};

/// Keeps what save() does, and whether the hash was that from before the load.
static void load(rank *self) {
    const struct loading *const loading = self->arg;
    weft_cluster *const cluster = ticked_herd(self, loading->options, 1);
    const uint64_t before = weft_cluster_hash(cluster);
    const weft_status status = weft_cluster_load(cluster, loading->folder);
    keep(self, weft_cluster_hash(cluster));
    keep(self, status);
    keep(self, weft_cluster_tick(cluster, 1) ? 0 : weft_cluster_hash(cluster));
    keep(self, self->results[0] == before);
    weft_cluster_destroy(cluster);
}

static void expect_refused(const herd_options *options, weft_status status, const char *words) {
    job_of_threads *const job = run_ranks(2, load, &(struct loading){"run", options});
    for (int r = 0; r < 2; r++) {
        const rank *const one = &job->ranks[r];
        cr_expect(one->results[1] == status && one->results[2] && one->results[3] &&
                      strstr(one->messages, words),
                  "%s: %s", words, one->messages);
    }
    free(job);
}

static void flip_byte(const char *path, long offset) {
    FILE *const file = fopen(path, "r+b");
    cr_assert(file && !fseek(file, offset, SEEK_SET));
    const int byte = fgetc(file);
    cr_assert(!fseek(file, offset, SEEK_SET) && fputc(byte ^ 1, file) != EOF && !fclose(file));
}

Test(checkpoint, a_bad_one_is_refused_and_no_tile_changes) {
    expect_refused(&small_herd, WEFT_ERR_OS, "\"run\" holds no checkpoint");
    free(run_ranks(1, save, &(struct saving){.folder = "run", .ticks = 3}));
    free(run_ranks(1, save, &(struct saving){.folder = "other", .ticks = 4}));
    expect_refused(&(herd_options){.animals = 9, .tiles = {1, 2}}, WEFT_ERR_CONFLICT,
                   "has 2x1x1 tiles, but the cluster has 1x2x1");
    expect_refused(&(herd_options){.animals = 9, .tiles = {2, 1}, .walled = true},
                   WEFT_ERR_CONFLICT, "whose box wraps along x");
    flip_byte("run/tiles-1/1.weft", 200);
    expect_refused(&small_herd, WEFT_ERR_FORMAT, "run/tiles-1/1.weft");
    cr_assert(!rename("other/tiles-1/1.weft", "run/tiles-1/1.weft"));
    expect_refused(&small_herd, WEFT_ERR_DIVERGED, "tile 1 was saved with the hash");
    cr_assert(!remove("run/tiles-1/1.weft"));
    expect_refused(&small_herd, WEFT_ERR_OS, "run/tiles-1/1.weft");
    flip_byte("run/weft-manifest", 100);
    expect_refused(&small_herd, WEFT_ERR_FORMAT, "is cut short or damaged");
    flip_byte("run/weft-manifest", 0);
    expect_refused(&small_herd, WEFT_ERR_FORMAT, "is not a manifest");
}

Test(checkpoint, a_save_that_stops_leaves_the_old_one_or_the_new) {
    job_of_threads *const old = run_ranks(2, save, &(struct saving){.folder = "run", .ticks = 2});
    for (size_t exchange = 1; exchange <= 4; exchange++) {
        job_of_threads *const stopped = run_ranks(2, save, &(struct saving){"run", 3, exchange});
        job_of_threads *const resumed = run_ranks(3, load, &(struct loading){"run", &small_herd});
        cr_expect_eq(stopped->ranks[1].results[1], WEFT_ERR_OS);
        cr_expect_eq(resumed->ranks[2].results[1], WEFT_OK);
        cr_expect_eq(resumed->ranks[2].results[0],
                     (exchange < 3 ? old : stopped)->ranks[0].results[0]);
        // The next tick shows that the system stayed disabled.
        if (exchange < 3) cr_expect_eq(resumed->ranks[2].results[2], old->ranks[0].results[2]);
        free(stopped);
        free(resumed);
    }
    free(old);
}

Test(checkpoint, a_save_removes_only_what_checkpoints_left) {
    cr_assert(!mkdir("run", 0777) && !mkdir("run/tiles-1", 0777) && !mkdir("keep", 0777) &&
              !symlink("../keep", "run/tiles-7"));
    static const char *const files[] = {"run/tiles-1/notes.txt", "keep/0.weft",
                                        "run/tiles-1/0.weft"};
    for (int i = 0; i < 3; i++)
        cr_assert(!weft_file_replace(files[i], "x", 1, (weft_diagnostics){0}, NULL));
    for (int ticks = 1; ticks <= 2; ticks++)
        free(run_ranks(2, save, &(struct saving){.folder = "run/", .ticks = ticks}));
    weft_cluster_manifest info;
    cr_assert(!weft_cluster_get_manifest("run", (weft_diagnostics){0}, &info));
    cr_expect(info.next_tick == 2 && info.seed == 3 && info.tiles[0] == 2 &&
              info.chunk_size == 1024);
    cr_expect_str_eq(info.subfolder, "tiles-3");
    cr_expect(!access(files[0], F_OK) && !access(files[1], F_OK) && access(files[2], F_OK) &&
              access("run/tiles-2", F_OK));

    job_of_threads *const job = run_ranks(2, save, &(struct saving){.folder = "no/parent"});
    cr_expect(job->ranks[1].results[1] == WEFT_ERR_OS && job->ranks[1].results[2] &&
              strstr(job->ranks[1].messages, "no/parent"));
    free(job);
}

Test(checkpoint, the_stored_one_resumes) {
    const char *const stored = WEFT_SOURCE_DIR "/test/cluster/format1";
    if (getenv("WEFT_WRITE_CHECKPOINT"))
        free(run_ranks(1, save, &(struct saving){.folder = stored, .ticks = 5}));
    job_of_threads *const fresh = run_ranks(1, save, &(struct saving){.folder = "run", .ticks = 5});
    job_of_threads *const resumed = run_ranks(2, load, &(struct loading){stored, &small_herd});
    cr_expect_arr_eq(resumed->ranks[0].results, fresh->ranks[0].results, 3 * sizeof(uint64_t),
                     "%s%s", resumed->ranks[0].messages, fresh->ranks[0].messages);
    free(fresh);
    free(resumed);
}
