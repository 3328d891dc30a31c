// The fixture and its simulation.
#include "test/runtime/runtime_fixture.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

runtime_fixture rt;

static uint64_t read_clock(void *user) {
    (void)user;
    return rt.now;
}

weft_runtime_desc rt_desc(void) {
    return (weft_runtime_desc){.pool = rt.pool,
                               .clock = {.now = read_clock},
                               .allocator = test_allocator_hooks(&rt.memory),
                               .diagnostics = recorder_hooks(&rt.log)};
}

void rt_open(uint32_t workers) {
    rt.now = 5000 * MS;
    rt.pool = weft_pool_create(
        &(weft_pool_desc){.workers = workers, .diagnostics = recorder_hooks(&rt.log)});
    const weft_runtime_desc desc = rt_desc();
    rt.runtime = weft_runtime_create(&desc);
    cr_assert(rt.runtime);
}

const char *rt_path(const char *name) {
    static char paths[8][384];
    static unsigned next;
    if (!*rt.folder) {
        // In memory where it can be, since the tests sync hundreds of files.
        snprintf(rt.folder, sizeof rt.folder, "%s/weft-test-XXXXXX",
                 access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "/tmp");
        cr_assert(mkdtemp(rt.folder));
    }
    char *path = paths[next++ % 8];
    snprintf(path, sizeof *paths, "%s/%s", rt.folder, name);
    return path;
}

static void remove_folder(void) {
    DIR *folder = opendir(rt.folder);
    cr_assert(folder);
    for (struct dirent *entry; (entry = readdir(folder));)
        if (*entry->d_name != '.') unlink(rt_path(entry->d_name));
    closedir(folder);
    CHECK_EQ(rmdir(rt.folder), 0);
    *rt.folder = '\0';
}

void rt_close(void) {
    weft_runtime_destroy(rt.runtime);
    weft_pool_destroy(rt.pool);
    rt.runtime = NULL;
    rt.pool = NULL;
    if (*rt.folder) remove_folder();
    cr_assert(rt.log.count == 0, "unexpected: %s", rt.log.messages[0]);
    CHECK(test_allocator_clean(&rt.memory));
}

void rt_pass(uint64_t ns) {
    rt.now += ns;
    CHECK_OK(weft_runtime_settle(rt.runtime));
}

static void absorb(weft_ctx *ctx) {
    const simulation *sim = weft_ctx_user(ctx);
    const weft_events nudges = weft_ctx_events(ctx, sim->nudges, sizeof(uint64_t));
    uint64_t *digest = WEFT_CTX_EDIT_RESOURCE(ctx, uint64_t, sim->digest);
    for (size_t i = 0; i < nudges.count; i++)
        *digest = *digest * 1000 + ((const uint64_t *)nudges.values)[i];
}

static void stir(weft_ctx *ctx, const weft_view *view) {
    const simulation *sim = weft_ctx_user(ctx);
    const uint64_t salt =
        *WEFT_CTX_RESOURCE(ctx, uint64_t, sim->digest) + (uint64_t)(weft_ctx_dt(ctx) * 1e6);
    uint64_t *value = WEFT_WRITE(view, uint64_t, 0);
    WEFT_EACH_ROW(view, i) value[i] = value[i] * 6364136223846793005u + salt;
}

static void garnish(weft_ctx *ctx, const weft_view *view) {
    const simulation *sim = weft_ctx_user(ctx);
    if (sim->fail_at == UINT64_MAX || sim->fail_at == weft_ctx_tick(ctx) + 1)
        weft_ctx_fail(ctx, "out of parsley");
    uint64_t *value = WEFT_WRITE(view, uint64_t, 0);
    WEFT_EACH_ROW(view, i) value[i] ^= weft_ctx_random(ctx, weft_view_entity(view, i), 0);
}

void sim_open(simulation *sim, weft_pool *pool, size_t entities) {
    *sim = (simulation){.world = weft_world_create(&(weft_world_desc){
                            .chunk_size = 256, .diagnostics = recorder_hooks(&rt.log)})};
    sim->sched =
        weft_sched_create(sim->world, &(weft_sched_desc){.executor = weft_pool_executor(pool),
                                                         .linear = !pool,
                                                         .always_spread = true,
                                                         .time_all = true});
    sim->value = weft_component_register_plain(sim->world, "Value", 8, 8);
    sim->nudges = weft_queue_register_plain(sim->world, "Nudge", 8, 8);
    sim->digest = weft_resource_register_plain(sim->world, "Digest", 8, 8);
    weft_sched_add(sim->sched, &(weft_system_desc){.name = "absorb",
                                                   .access = {weft_consumes(sim->nudges),
                                                              weft_writes_resource(sim->digest)},
                                                   .run = absorb,
                                                   .user = sim});
    weft_sched_add(sim->sched, &(weft_system_desc){.name = "stir",
                                                   .query = {weft_writes(sim->value)},
                                                   .access = {weft_reads_resource(sim->digest)},
                                                   .each = stir,
                                                   .user = sim,
                                                   .parallel = true});
    sim->garnish =
        weft_sched_add(sim->sched, &(weft_system_desc){.name = "garnish",
                                                       .query = {weft_writes(sim->value)},
                                                       .each = garnish,
                                                       .user = sim,
                                                       .parallel = true});
    CHECK_EQ(weft_sched_count(sim->sched), 3);
    for (uint64_t i = entities; i > 0; i--)
        sim->first = WEFT_SPAWN(sim->world, WEFT_VALUE(sim->value, i));
}

void sim_close(simulation *sim) {
    weft_sched_destroy(sim->sched);
    weft_world_destroy(sim->world);
}

uint64_t *sim_digest(const simulation *sim) {
    return WEFT_EDIT_RESOURCE(sim->world, uint64_t, sim->digest);
}

weft_status sim_post(const simulation *sim, uint64_t nudge) {
    return weft_room_post(rt.runtime, sim->room, sim->nudges, &nudge, sizeof nudge);
}

static void count_tick(const weft_room_state *state) {
    simulation *sim = state->user;
    sim->last = *state;
    sim->ticked++;
}

static void count_removal(const weft_room_state *state) {
    ((simulation *)state->user)->removed++;
}

weft_room_desc sim_room(simulation *sim, weft_room_desc desc) {
    desc.sched = sim->sched;
    desc.user = sim;
    if (desc.rate == 0) desc.rate = 100;
    if (!desc.on_ticked) desc.on_ticked = count_tick;
    if (!desc.on_removed) desc.on_removed = count_removal;
    return desc;
}

void rt_add(simulation *sim, weft_room_desc desc) {
    sim_open(sim, rt.pool, 100);
    desc = sim_room(sim, desc);
    desc.unstaggered = true;
    sim->room = weft_room_add(rt.runtime, &desc);
    CHECK(sim->room.id);
}

weft_room_stats stats_of(const simulation *sim) {
    weft_room_stats stats = {0};
    CHECK_OK(weft_room_get_stats(rt.runtime, sim->room, &stats));
    return stats;
}
