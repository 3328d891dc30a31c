// A snapshot, a delta and a hash of moving bodies, by the call that takes an executor, and by the
// one that does not. Every body has moved before each snapshot, and between a delta's two.
#include "perf/compare/libraries.h"
#include "perf/compare/weft/fixture.h"

#include <stdlib.h>
#include <weft/delta.h>

typedef struct bodies {
    fixture fixture;
    weft_snapshot *older, *newer;
    unsigned char *bytes;
    size_t size, capacity;
    uint64_t hash;
} bodies;

static bool is_parallel(const bodies *b) {
    return b->fixture.setting.variant == COMPARE_PARALLEL;
}

static weft_executor executor_of(const bodies *b) {
    return weft_pool_executor(b->fixture.pool);
}

static void *create(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    bodies *b = fixture_create(sizeof *b, setting, false);
    fixture_spawn_all(&b->fixture);
    fixture_add_move(&b->fixture);
    return b;
}

static void destroy(void *state) {
    bodies *b = state;
    weft_snapshot_release(b->older);
    weft_snapshot_release(b->newer);
    free(b->bytes);
    fixture_destroy(b);
}

static void move_on(void *state) {
    bodies *b = state;
    weft_snapshot_release(b->older);
    b->older = b->newer;
    b->newer = NULL;
    fixture_tick(b);
}

static void take(void *state) {
    bodies *b = state;
    weft_world *world = b->fixture.world;
    b->newer = is_parallel(b) ? weft_snapshot_take_parallel(world, executor_of(b))
                              : weft_snapshot_take(world);
    compare_require(b->newer != NULL, "take a snapshot");
}

static uint64_t hash_snapshot(void *state) {
    return weft_snapshot_hash(((bodies *)state)->newer, &(weft_selection){0});
}

static void *create_with_snapshots(const compare_setting *setting, const compare_threads *threads) {
    bodies *b = create(setting, threads);
    take(b);
    move_on(b);
    take(b);
    return b;
}

static bool append(void *user, const void *bytes, size_t size) {
    bodies *b = user;
    if (!b->bytes || b->size + size > b->capacity) {
        b->capacity = 2 * (b->size + size) + 1;
        b->bytes = realloc(b->bytes, b->capacity);
        if (!b->bytes) return false;
    }
    if (size) memcpy(b->bytes + b->size, bytes, size);
    b->size += size;
    return true;
}

static void write_delta(void *state) {
    bodies *b = state;
    weft_delta_desc desc = {.from = b->older, .to = b->newer};
    const weft_sink sink = {append, b};
    b->size = 0;
    if (is_parallel(b)) desc.executor = executor_of(b);
    const weft_status status = weft_delta_write(&desc, sink);
    compare_require(status == WEFT_OK, "write a delta");
}

static uint64_t sum_delta(void *state) {
    const bodies *b = state;
    uint64_t sum = b->size;
    for (size_t i = 0; i < b->size; i++) sum = digest(sum, b->bytes[i]);
    return sum;
}

static void hash(void *state) {
    bodies *b = state;
    b->hash = is_parallel(b) ? weft_world_hash_parallel(b->fixture.world, executor_of(b))
                             : weft_world_hash(b->fixture.world);
}

// The two hashes are different numbers, so the parallel one is checked against itself on one
// thread.
static uint64_t check_hash(void *state) {
    const bodies *b = state;
    if (!is_parallel(b)) return b->hash;
    const weft_world *world = b->fixture.world;
    compare_require(b->hash && b->hash == weft_world_hash_parallel(world, (weft_executor){0}),
                    "get one hash on any executor");
    return weft_world_hash(world);
}

const compare_contender compare_weft_parallel_calls[] = {
    {"snapshot-moved", create, take, hash_snapshot, destroy, .prepare = move_on},
    {"delta", create_with_snapshots, write_delta, sum_delta, .destroy = destroy},
    {"hash", create, hash, check_hash, .destroy = destroy},
    {0},
};
