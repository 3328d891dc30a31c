// A fault on one rank gives every rank the same status and the cause, and leaves none waiting.
#include <criterion/criterion.h>
#include <fenv.h>
#include <math.h>

#include "test/cluster/herd.h"
#include "test/cluster/ranks.h"
#include "test/support/alloc.h"
#include "test/support/folder.h"

TestSuite(failure, .timeout = 120, .init = enter_temporary_folder, .fini = remove_temporary_folder);

enum { RANKS = 3, ODD_RANK = 1 };

static weft_cluster *open_herd(rank *self, const herd_options *options) {
    weft_cluster_desc desc = herd_desc(options);
    desc.transport = self->transport;
    desc.diagnostics = self->diagnostics;
    return weft_cluster_create(&desc);
}

/// Each rank kept these two statuses, and was told the words. Frees the job.
static void expect_all(job_of_threads *job, weft_status first, weft_status next,
                       const char *words) {
    for (uint32_t r = 0; r < job->count; r++) {
        const rank *const one = &job->ranks[r];
        cr_expect(one->result_count == 2 && one->results[0] == first && one->results[1] == next &&
                      strstr(one->messages, words),
                  "rank %u: wanted %s, %s and \"%s\", but got %s, %s and:\n%s", r,
                  weft_status_name(first), weft_status_name(next), words,
                  weft_status_name((weft_status)one->results[0]),
                  weft_status_name((weft_status)one->results[1]), one->messages);
    }
    free(job);
}

// Faults of a system, in the second tick of the last tiles.

struct planted {
    void (*plant)(weft_ctx *ctx, const herd *h, uint32_t tile);
    weft_status status, afterwards;
    const char *words;
};

static const herd_place corner = {{HERD_SIDE - 1, HERD_SIDE - 1}};

static void give_up(weft_ctx *ctx, const herd *h, uint32_t tile) {
    if (tile == 4) weft_ctx_fail(ctx, "out of hay");
    if (tile == 5) weft_ctx_within(ctx, h->animals, NULL, 1);
}

static void search_too_wide(weft_ctx *ctx, const herd *h, uint32_t tile) {
    if (tile == 5) weft_ctx_within(ctx, h->animals, &corner, HERD_REACH + 1);
}

static void search_too_far(weft_ctx *ctx, const herd *h, uint32_t tile) {
    if (tile == 3) weft_ctx_within(ctx, h->animals, &corner, 1);
}

static void lose_the_way(weft_ctx *ctx, const herd *h, uint32_t tile) {
    if (tile == 5) WEFT_CMD_SPAWN(ctx, WEFT_VALUE(h->place, (herd_place){{NAN}}));
}

static void repeat_a_key(weft_ctx *ctx, const herd *h, uint32_t tile) {
    if (tile == 0 || tile == 5) WEFT_CMD_SPAWN(ctx, WEFT_VALUE(h->key, (weft_key){9000}));
}

static void write_to_a_ghost(weft_ctx *ctx, const herd *h, uint32_t tile) {
    if (tile == 5) WEFT_SEND(ctx, h->reminders, 0, (uint64_t){0});
}

static void disable_a_key(weft_ctx *ctx, const herd *h, uint32_t tile) {
    if (tile == 5)
        weft_cmd_disable(ctx, WEFT_CMD_SPAWN(ctx, WEFT_VALUE(h->key, (weft_key){9000})), h->key);
}

static void register_late(weft_ctx *ctx, const herd *h, uint32_t tile) {
    (void)h;
    if (tile == 5) weft_component_register_plain(weft_ctx_world(ctx), "Late", 1, 0);
}

static void plant(weft_ctx *ctx) {
    const herd *const h = weft_ctx_user(ctx);
    const uint32_t tile =
        *WEFT_CTX_RESOURCE(ctx, uint32_t, weft_resource_find(weft_ctx_world(ctx), "Number"));
    if (weft_ctx_tick(ctx) == 1) ((const struct planted *)h->options->user)->plant(ctx, h, tile);
}

static bool add_planter(herd *h, weft_sched *sched) {
    return weft_resource_register_plain(weft_sched_world(sched), "Number", sizeof(uint32_t), 0)
               .id &&
           weft_sched_add(
               sched,
               &(weft_system_desc){.name = "planter", .run = plant, .user = h, .exclusive = true})
               .id;
}

static void meet_planted(rank *self) {
    const herd_options options = {
        .seed = 1, .animals = 40, .tiles = {3, 2}, .more = add_planter, .user = self->arg};
    weft_cluster *const cluster = open_herd(self, &options);
    const weft_tile *tile;
    for (size_t i = 0; (tile = weft_cluster_tile_at(cluster, i)); i++)
        *WEFT_EDIT_RESOURCE(tile->world, uint32_t, weft_resource_find(tile->world, "Number")) =
            tile->number;
    if (!weft_cluster_tick(cluster, 1)) keep(self, weft_cluster_tick(cluster, 1));
    keep(self, weft_cluster_tick(cluster, 1));
    weft_cluster_destroy(cluster);
}

Test(failure, a_tiles_fault_is_every_ranks) {
    static const struct planted faults[] = {
        {give_up, WEFT_ERR_FAILED, WEFT_OK, "tile 4: system \"planter\""},
        {search_too_wide, WEFT_ERR_LIMIT, WEFT_OK, "past its reach"},
        {search_too_far, WEFT_ERR_LIMIT, WEFT_OK, "beyond its tile's halo"},
        {lose_the_way, WEFT_ERR_INVALID, WEFT_ERR_INVALID, "tile 5: system \"noon\""},
        {repeat_a_key, WEFT_ERR_DUPLICATE, WEFT_ERR_DUPLICATE,
         "the key 9000 is on an entity of tile 0 and on another of tile 5"},
        {write_to_a_ghost, WEFT_ERR_INVALID, WEFT_OK,
         "tile 5 sent a letter of mailbox Reminder to entity 0"},
        {disable_a_key, WEFT_ERR_INVALID, WEFT_ERR_INVALID, "whose key, 9000, is disabled"},
        {register_late, WEFT_ERR_INVALID, WEFT_ERR_INVALID, "tile 5 registered component \"Late\""},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        for (uint32_t ranks = 1; ranks <= RANKS; ranks += 2)
            expect_all(run_ranks(ranks, meet_planted, &faults[i]), faults[i].status,
                       faults[i].afterwards, faults[i].words);
    }
}

// Ranks that part ways.

static const herd_options small_herd = {.seed = 1, .animals = 30, .tiles = {3, 1}};

struct parting {
    weft_status (*call)(weft_cluster *cluster, bool odd);
    weft_status status, afterwards;
    const char *words;
};

static weft_status another_dt(weft_cluster *cluster, bool odd) {
    return weft_cluster_tick(cluster, odd ? 2 : 1);
}

static weft_status no_dt(weft_cluster *cluster, bool odd) {
    (void)odd;
    return weft_cluster_tick(cluster, INFINITY);
}

static weft_status another_rounding(weft_cluster *cluster, bool odd) {
    if (odd) fesetround(FE_TOWARDZERO);
    return weft_cluster_tick(cluster, 1);
}

static weft_status save_in_a_tick(weft_cluster *cluster, bool odd) {
    return odd ? weft_cluster_save(cluster, "run") : weft_cluster_tick(cluster, 1);
}

static weft_status balance_in_a_load(weft_cluster *cluster, bool odd) {
    return odd ? weft_cluster_balance(cluster) : weft_cluster_load(cluster, "none");
}

static weft_status another_folder(weft_cluster *cluster, bool odd) {
    return weft_cluster_save(cluster, odd ? "mine" : "ours");
}

static weft_status unknown_system(weft_cluster *cluster, bool odd) {
    (void)odd;
    return weft_cluster_set_enabled(cluster, "graze", false);
}

static weft_status search_without_sync(weft_cluster *cluster, bool odd) {
    (void)odd;
    (void)weft_cluster_set_enabled(cluster, "dawn", false);
    const weft_status status = weft_cluster_tick(cluster, 1);
    (void)weft_cluster_set_enabled(cluster, "dawn", true);
    return status;
}

static void part_ways(rank *self) {
    weft_cluster *const cluster = open_herd(self, &small_herd);
    keep(self,
         ((const struct parting *)self->arg)->call(cluster, self->transport.rank == ODD_RANK));
    keep(self, weft_cluster_tick(cluster, 1));
    weft_cluster_destroy(cluster);
}

Test(failure, ranks_in_different_calls_are_told_so) {
    static const struct parting partings[] = {
        {another_dt, WEFT_ERR_CONFLICT, WEFT_ERR_CONFLICT,
         "rank 1 called weft_cluster_tick with another dt"},
        {another_rounding, WEFT_ERR_CONFLICT, WEFT_ERR_CONFLICT,
         "rank 1 is in another floating-point mode"},
        {save_in_a_tick, WEFT_ERR_CONFLICT, WEFT_ERR_CONFLICT,
         "rank 1 called weft_cluster_save while rank 0 called weft_cluster_tick"},
        {balance_in_a_load, WEFT_ERR_CONFLICT, WEFT_OK, "rank 1 called weft_cluster_balance"},
        {another_folder, WEFT_ERR_CONFLICT, WEFT_OK, "weft_cluster_save with other arguments"},
        {no_dt, WEFT_ERR_INVALID, WEFT_OK, "not finite"},
        {unknown_system, WEFT_ERR_UNKNOWN, WEFT_OK, "no system named \"graze\""},
        {search_without_sync, WEFT_ERR_ORDER, WEFT_OK, "no sync has built"},
    };
    for (size_t i = 0; i < sizeof partings / sizeof *partings; i++)
        expect_all(run_ranks(RANKS, part_ways, &partings[i]), partings[i].status,
                   partings[i].afterwards, partings[i].words);
}

static void leave_early(rank *self) {
    weft_cluster *const cluster = open_herd(self, &small_herd);
    if (self->transport.rank != ODD_RANK) (void)weft_cluster_tick(cluster, 1);
    weft_cluster_destroy(cluster);
    keep(self, self->first_told);
    keep(self, WEFT_OK);
}

Test(failure, a_rank_that_leaves_ends_the_others_tick) {
    expect_all(run_ranks(RANKS, leave_early, NULL), WEFT_ERR_CONFLICT, WEFT_OK,
               "rank 1 called weft_cluster_destroy");
}

// Faults of a rank, at every point of every call.

struct mishap {
    size_t exchange; // It fails, or with `cut`, its messages lose their last byte.
    bool cut;
    size_t allocation; // Counted from 1.
};

static void cut_short(rank *self, uint32_t sender, weft_buffer *message) {
    (void)sender;
    if (self->exchanges == ((const struct mishap *)self->arg)->exchange) message->size--;
}

static void ignore_row(weft_key key, const void *const *values, void *user) {
    (void)key, (void)values, (void)user;
}

/// Keeps the first failure, the last hash, whether all memory came back, and how much it asked for.
static void meet_mishap(rank *self) {
    const struct mishap *const mishap = self->arg;
    test_allocator memory = {0};
    if (self->transport.rank == ODD_RANK) {
        self->failing_exchange = mishap->cut ? 0 : mishap->exchange;
        self->tamper = mishap->cut ? cut_short : NULL;
        if (mishap->allocation) test_allocator_refuse(&memory, mishap->allocation - 1, 1);
    }
    const herd_options options = {.seed = 1, .animals = 30, .tiles = {2, 1}};
    weft_cluster_desc desc = herd_desc(&options);
    desc.transport = self->transport;
    desc.diagnostics = self->diagnostics;
    desc.allocator = test_allocator_hooks(&memory);
    desc.always_move = desc.mixed_builds = true;
    weft_cluster *const cluster = weft_cluster_create(&desc);
    weft_status status = cluster ? WEFT_OK : self->first_told;
    for (int tick = 0; !status && tick < 2; tick++) status = weft_cluster_tick(cluster, 1);
    if (!status)
        status = weft_cluster_gather(cluster, (const char *[]){"Mind"}, 1, ignore_row, NULL);
    const uint64_t hash = status ? 0 : weft_cluster_hash(cluster);
    weft_cluster_destroy(cluster);
    keep(self, status || hash ? status : self->first_told);
    keep(self, hash);
    keep(self, test_allocator_clean(&memory));
    self->own = memory.calls;
}

/// Both ranks end with that status, or else as if nothing had happened. Returns whether they
/// failed.
static bool expect_agreement(const job_of_threads *well, struct mishap mishap, weft_status status) {
    job_of_threads *const job = run_ranks(2, meet_mishap, &mishap);
    const bool failed = job->ranks[0].results[0];
    cr_expect(same_results(job, failed ? job : well) && job->ranks[0].results[2] &&
                  (!failed || !status || job->ranks[0].results[0] == status),
              "exchange %zu, allocation %zu:\n%s\n%s", mishap.exchange, mishap.allocation,
              job->ranks[0].messages, job->ranks[1].messages);
    free(job);
    return failed;
}

Test(failure, a_transport_may_fail_or_cut_a_message_at_any_exchange) {
    job_of_threads *const well = run_ranks(2, meet_mishap, &(struct mishap){0});
    cr_assert(well->ranks[0].results[1]);
    // After the last two, the other rank has no call left that gives a status.
    for (size_t n = 1; n + 2 <= well->ranks[0].exchanges; n++) {
        cr_expect(expect_agreement(well, (struct mishap){.exchange = n}, WEFT_ERR_OS));
        cr_expect(expect_agreement(well, (struct mishap){.exchange = n, .cut = true}, WEFT_OK),
                  "exchange %zu", n);
    }
    free(well);
}

Test(failure, a_rank_may_run_out_of_memory_anywhere) {
    job_of_threads *const well = run_ranks(2, meet_mishap, &(struct mishap){0});
    const size_t stride = getenv("WEFT_EVERY_ALLOCATION") ? 1 : 23;
    size_t failures = 0;
    for (size_t n = 1; n <= well->ranks[ODD_RANK].own; n += stride)
        failures += expect_agreement(well, (struct mishap){.allocation = n}, WEFT_ERR_NO_MEMORY);
    cr_expect_gt(failures, 20);
    free(well);
}

// Refusals at creation.

struct refusal {
    bool (*more)(herd *h, weft_sched *sched);
    void (*change)(weft_cluster_desc *desc);
    bool everywhere; // And not on one rank.
    weft_status status;
    const char *words;
};

static bool with_type(weft_sched *sched, weft_component_desc *desc) {
    desc->name = "Odd";
    desc->size = 8;
    return weft_component_register(weft_sched_world(sched), desc).id;
}

#define MORE(name, ...)                                                                            \
    static bool name(herd *h, weft_sched *sched) {                                                 \
        (void)h, (void)sched;                                                                      \
        return __VA_ARGS__;                                                                        \
    }
#define CHANGE(name, ...)                                                                          \
    static void name(weft_cluster_desc *desc) {                                                    \
        desc->__VA_ARGS__;                                                                         \
    }

static void no_hook(void *value, weft_entity entity, void *user) {
    (void)value, (void)entity, (void)user;
}

static void no_run(weft_ctx *ctx) {
    (void)ctx;
}

static bool no_animals(weft_world *world, const weft_tile *tile, void *handles, void *user) {
    (void)world, (void)tile, (void)handles, (void)user;
    return false;
}

static bool a_family(weft_world *world, const weft_tile *tile, void *handles, void *user) {
    (void)tile, (void)handles, (void)user;
    return !weft_set_parent(world, weft_spawn(world, NULL, 0), weft_spawn(world, NULL, 0));
}

static bool with_space(const herd *h, weft_sched *sched, bool keyed) {
    const weft_space_desc desc = {.name = "pen",
                                  .position = h->place,
                                  .dimensions = 2,
                                  .type = WEFT_F64,
                                  .high = {9, 9},
                                  .reach = 1,
                                  .keyed = keyed};
    return weft_space_register(weft_sched_world(sched), &desc).id;
}

static void no_fold(void *total, const void *part, void *user) {
    (void)total, (void)part, (void)user;
}

static bool once_more(herd *h, weft_sched *sched) {
    static _Thread_local int calls;
    (void)h;
    return !calls++ || with_type(sched, &(weft_component_desc){0});
}

MORE(a_type, with_type(sched, &(weft_component_desc){0}))
MORE(an_id, with_type(sched, &(weft_component_desc){.fields = {{"other", WEFT_ENTITY, 0, 8}}}))
MORE(a_transient, with_type(sched, &(weft_component_desc){.transient = true}))
MORE(a_hook, with_type(sched, &(weft_component_desc){.on_detach = no_hook}))
MORE(a_relation,
     weft_relation_register(weft_sched_world(sched), &(weft_relation_desc){.name = "Likes"}).id)
MORE(a_system,
     weft_sched_add(sched, &(weft_system_desc){.name = "graze", .stage = 9, .run = no_run}).id)
MORE(an_unkeyed_space, with_space(h, sched, false))
MORE(another_box, with_space(h, sched, true))
MORE(a_second_total,
     weft_sched_add_sync(sched, &(weft_sync_desc){.name = "again",
                                                  .totals = {{h->census, h->counted, no_fold}}})
         .id)
MORE(a_second_scheduler, weft_sched_create(weft_sched_world(sched), &(weft_sched_desc){0}))
MORE(a_failure, false)
CHANGE(another_seed, seed++)
CHANGE(another_grid, tiles[1] = 2)
CHANGE(a_fine_grid, tiles[1] = 13)
CHANGE(a_deep_grid, tiles[2] = 2)
CHANGE(a_huge_grid, tiles[1] = 30000)
CHANGE(no_such_space, space = "sky")
CHANGE(no_setup, setup = NULL)
CHANGE(no_population, populate = no_animals)
CHANGE(a_late_relation, populate = a_family)

static void meet_refusal(rank *self) {
    const struct refusal *const refusal = self->arg;
    const bool odd = refusal->everywhere || self->transport.rank == ODD_RANK;
    herd_options options = small_herd;
    if (odd) options.more = refusal->more;
    weft_cluster_desc desc = herd_desc(&options);
    desc.transport = self->transport;
    desc.diagnostics = self->diagnostics;
    if (odd && refusal->change) refusal->change(&desc);
    weft_cluster *const cluster = weft_cluster_create(&desc);
    keep(self, self->first_told);
    keep(self, cluster != NULL);
    weft_cluster_destroy(cluster);
}

Test(failure, a_model_that_breaks_a_rule_is_refused_with_the_cause) {
    static const struct refusal refusals[] = {
        {a_type, NULL, false, WEFT_ERR_CONFLICT,
         "rank 1 has component \"Odd\" of 8 bytes, where rank 0 has"},
        {a_system, NULL, false, WEFT_ERR_CONFLICT, "rank 1 has system \"graze\" in stage 9"},
        {NULL, another_seed, false, WEFT_ERR_CONFLICT,
         "rank 1 has the seed 2, where rank 0 has the seed 1"},
        {NULL, another_grid, false, WEFT_ERR_CONFLICT, "rank 1 has 3x2x1 tiles"},
        {once_more, NULL, false, WEFT_ERR_CONFLICT, "tile 1 has component \"Odd\""},
        {a_failure, NULL, false, WEFT_ERR_FAILED, "rank 1: the cluster's .setup failed"},
        {NULL, no_population, false, WEFT_ERR_FAILED, "tile 1: the cluster's .populate failed"},
        {NULL, no_setup, false, WEFT_ERR_INVALID, "needs a .setup"},
        {an_id, NULL, true, WEFT_ERR_INVALID, "component \"Odd\" has a WEFT_ENTITY field"},
        {a_transient, NULL, true, WEFT_ERR_INVALID, "\"Odd\" is transient"},
        {a_hook, NULL, true, WEFT_ERR_INVALID, "not all of copy, save and load"},
        {a_relation, NULL, true, WEFT_ERR_INVALID, "relation \"Likes\""},
        {NULL, a_late_relation, true, WEFT_ERR_INVALID, "tiles have no relations"},
        {an_unkeyed_space, NULL, true, WEFT_ERR_INVALID, "\"pen\" must be .keyed"},
        {another_box, NULL, true, WEFT_ERR_INVALID, "\"pen\" does not lie and wrap"},
        {a_second_total, NULL, true, WEFT_ERR_INVALID, "sync \"again\" totals Census"},
        {a_second_scheduler, NULL, true, WEFT_ERR_INVALID, "one scheduler"},
        {NULL, a_fine_grid, true, WEFT_ERR_INVALID,
         "13 tiles along y, but space \"animals\" has only 12 cells"},
        {NULL, a_deep_grid, true, WEFT_ERR_INVALID, "has two dimensions"},
        {NULL, a_huge_grid, true, WEFT_ERR_LIMIT, "the limit is 65535"},
        {NULL, no_such_space, true, WEFT_ERR_UNKNOWN, "\"sky\""},
    };
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++)
        expect_all(run_ranks(RANKS, meet_refusal, &refusals[i]), refusals[i].status, WEFT_OK,
                   refusals[i].words);
}
