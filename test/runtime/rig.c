// The rig and its simulation.
#include "test/runtime/rig.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

Rig rig;

static uint64_t read_clock(void *user) {
    (void)user;
    return rig.now;
}

weft_runtime_desc rig_desc(void) {
    return (weft_runtime_desc){.pool = rig.pool,
                               .clock = {.now = read_clock},
                               .allocator = test_allocator_hooks(&rig.memory),
                               .diagnostics = recorder_hooks(&rig.log)};
}

void rig_open(uint32_t workers) {
    rig.now = 5000 * MS;
    rig.pool = weft_pool_create(
        &(weft_pool_desc){.workers = workers, .diagnostics = recorder_hooks(&rig.log)});
    const weft_runtime_desc desc = rig_desc();
    rig.runtime = weft_runtime_create(&desc);
    cr_assert(rig.runtime);
}

const char *rig_path(const char *name) {
    static char paths[8][384];
    static unsigned next;
    if (!*rig.folder) {
        // In memory where it can be, since the tests sync hundreds of files.
        snprintf(rig.folder, sizeof rig.folder, "%s/weft-test-XXXXXX",
                 access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "/tmp");
        cr_assert(mkdtemp(rig.folder));
    }
    char *path = paths[next++ % 8];
    snprintf(path, sizeof *paths, "%s/%s", rig.folder, name);
    return path;
}

static void remove_folder(void) {
    DIR *folder = opendir(rig.folder);
    cr_assert(folder);
    for (struct dirent *entry; (entry = readdir(folder));)
        if (*entry->d_name != '.') unlink(rig_path(entry->d_name));
    closedir(folder);
    CHECK_EQ(rmdir(rig.folder), 0);
    *rig.folder = '\0';
}

void rig_close(void) {
    weft_runtime_destroy(rig.runtime);
    weft_pool_destroy(rig.pool);
    rig.runtime = NULL;
    rig.pool = NULL;
    if (*rig.folder) remove_folder();
    cr_assert(rig.log.count == 0, "unexpected: %s", rig.log.messages[0]);
    CHECK(test_allocator_clean(&rig.memory));
}

void rig_pass(uint64_t ns) {
    rig.now += ns;
    CHECK_OK(weft_runtime_settle(rig.runtime));
}

static void absorb(weft_ctx *ctx) {
    const Sim *sim = weft_ctx_user(ctx);
    const weft_events nudges = weft_ctx_events(ctx, sim->nudges, sizeof(uint64_t));
    uint64_t *digest = WEFT_CTX_EDIT_RESOURCE(ctx, uint64_t, sim->digest);
    for (size_t i = 0; i < nudges.count; i++)
        *digest = *digest * 1000 + ((const uint64_t *)nudges.values)[i];
}

static void stir(weft_ctx *ctx, const weft_view *view) {
    const Sim *sim = weft_ctx_user(ctx);
    const uint64_t salt =
        *WEFT_CTX_RESOURCE(ctx, uint64_t, sim->digest) + (uint64_t)(weft_ctx_dt(ctx) * 1e6);
    uint64_t *value = WEFT_WRITE(view, uint64_t, 0);
    WEFT_EACH_ROW(view, i) value[i] = value[i] * 6364136223846793005u + salt;
}

static void garnish(weft_ctx *ctx, const weft_view *view) {
    const Sim *sim = weft_ctx_user(ctx);
    if (sim->fail_at == UINT64_MAX || sim->fail_at == weft_ctx_tick(ctx) + 1)
        weft_ctx_fail(ctx, "out of parsley");
    uint64_t *value = WEFT_WRITE(view, uint64_t, 0);
    WEFT_EACH_ROW(view, i) value[i] ^= weft_ctx_random(ctx, weft_view_entity(view, i), 0);
}

void sim_open(Sim *sim, weft_pool *pool, size_t entities) {
    *sim = (Sim){.world = weft_world_create(&(weft_world_desc){
                     .chunk_size = 256, .diagnostics = recorder_hooks(&rig.log)})};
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

void sim_close(Sim *sim) {
    weft_sched_destroy(sim->sched);
    weft_world_destroy(sim->world);
}

uint64_t *sim_digest(const Sim *sim) {
    return WEFT_EDIT_RESOURCE(sim->world, uint64_t, sim->digest);
}

weft_status sim_post(const Sim *sim, uint64_t nudge) {
    return weft_room_post(rig.runtime, sim->room, sim->nudges, &nudge, sizeof nudge);
}

static void count_tick(const weft_room_state *state) {
    Sim *sim = state->user;
    sim->last = *state;
    sim->ticked++;
}

static void count_removal(const weft_room_state *state) {
    ((Sim *)state->user)->removed++;
}

weft_room_desc sim_room(Sim *sim, weft_room_desc desc) {
    desc.sched = sim->sched;
    desc.user = sim;
    if (desc.rate == 0) desc.rate = 100;
    if (!desc.on_ticked) desc.on_ticked = count_tick;
    if (!desc.on_removed) desc.on_removed = count_removal;
    return desc;
}

void rig_add(Sim *sim, weft_room_desc desc) {
    sim_open(sim, rig.pool, 100);
    desc = sim_room(sim, desc);
    desc.unstaggered = true;
    sim->room = weft_room_add(rig.runtime, &desc);
    CHECK(sim->room.id);
}

weft_room_stats stats_of(const Sim *sim) {
    weft_room_stats stats = {0};
    CHECK_OK(weft_room_get_stats(rig.runtime, sim->room, &stats));
    return stats;
}
