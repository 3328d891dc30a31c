// Taking and restoring snapshots of moving bodies, beside a memcpy of as many bytes as a full
// snapshot holds. Releasing a snapshot is not timed.
#include "perf/compare/libraries.h"
#include "perf/compare/weft/fixture.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <weft/snapshot.h>

enum { FEW_WRITES = 10, DESPAWN_STRIDE = 64 };

typedef struct snapshot_state {
    fixture fixture;
    weft_snapshot *newest, *older;
    size_t newest_bytes;
    uint64_t dice;
} snapshot_state;

static void take(void *state) {
    snapshot_state *a = state;
    const size_t before = a->fixture.memory.live;
    a->newest = weft_snapshot_take(a->fixture.world);
    compare_require(a->newest != NULL, "take a snapshot");
    a->newest_bytes = a->fixture.memory.live - before;
}

static void *create(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    snapshot_state *a = fixture_create(sizeof *a, setting, true);
    fixture_spawn_all(&a->fixture);
    fixture_add_move(&a->fixture);
    take(a);
    return a;
}

static void forget(void *state) {
    snapshot_state *a = state;
    weft_snapshot_release(a->older);
    weft_snapshot_release(a->newest);
    a->older = a->newest = NULL;
}

static void destroy(void *state) {
    forget(state);
    fixture_destroy(state);
}

static void write_few(void *state) {
    snapshot_state *a = state;
    weft_snapshot_release(a->older);
    a->older = a->newest;
    a->newest = NULL;
    for (int i = 0; i < FEW_WRITES; i++) {
        const weft_entity entity = a->fixture.ids[dice_roll(&a->dice) % a->fixture.setting.count];
        WEFT_EDIT(a->fixture.world, entity, vec3, a->fixture.pos)->x++;
    }
}

static size_t newest_bytes(void *state) {
    return ((snapshot_state *)state)->newest_bytes;
}

static uint64_t sum_newest(void *state) {
    const snapshot_state *a = state;
    uint64_t sum = 0;
    for (size_t i = 0; i < a->fixture.setting.count; i++) {
        sum = digest_vec3(sum,
                          *WEFT_SNAPSHOT_GET(a->newest, a->fixture.ids[i], vec3, a->fixture.pos));
    }
    compare_require(sum == fixture_sum_positions(state), "find the world's values in its snapshot");
    return sum;
}

// Changes values and rows throughout, so that a restore can skip nothing.
static void disturb(void *state) {
    const fixture *f = state;
    fixture_tick(state);
    for (size_t i = 0; i < f->setting.count; i += DESPAWN_STRIDE) weft_despawn(f->world, f->ids[i]);
}

static void restore(void *state) {
    const snapshot_state *a = state;
    compare_require(weft_world_restore(a->fixture.world, a->newest) == WEFT_OK,
                    "restore a snapshot");
}

// A first snapshot is of a new world with the default allocator, so it gets no memory that an
// earlier one has touched.
typedef struct first_state {
    compare_setting setting;
    snapshot_state *current;
} first_state;

static void *create_first(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    first_state *s = compare_allocate(1, sizeof *s);
    s->setting = *setting;
    return s;
}

static void renew(void *state) {
    first_state *s = state;
    if (s->current) destroy(s->current);
    s->current = fixture_create(sizeof *s->current, &s->setting, false);
    fixture_spawn_all(&s->current->fixture);
    fixture_trim_heap();
}

static void take_first(void *state) {
    take(((first_state *)state)->current);
}

static uint64_t sum_first(void *state) {
    return sum_newest(((first_state *)state)->current);
}

static void destroy_first(void *state) {
    destroy(((first_state *)state)->current);
    free(state);
}

const compare_contender compare_weft_snapshots[] = {
    {"snapshot-first", create_first, take_first, sum_first, destroy_first, .prepare = renew},
    {"snapshot-full", create, take, sum_newest, destroy, forget, .bytes = newest_bytes},
    {"snapshot-few", create, take, sum_newest, destroy, write_few, .bytes = newest_bytes},
    {"snapshot-restore", create, restore, fixture_sum_positions, destroy, .prepare = disturb},
    {0},
};

// The positions lead the bytes, to give a checksum.
typedef struct copier {
    size_t count, size;
    vec3 *from, *to;
} copier;

static void *create_copier(const compare_setting *setting, const compare_threads *threads) {
    snapshot_state *a = create(setting, threads);
    copier *c = compare_allocate(1, sizeof *c);
    c->count = setting->count;
    c->size = a->newest_bytes;
    destroy(a);
    compare_require(c->size >= c->count * sizeof(vec3), "size a full snapshot");
    c->from = compare_allocate(c->size, 1);
    c->to = compare_allocate(c->size, 1);
    for (size_t i = 0; i < c->count; i++) c->from[i] = first_pos(i);
    return c;
}

static void copy(void *state) {
    const copier *c = state;
    memcpy(c->to, c->from, c->size);
}

static void reallocate(void *state) {
    copier *c = state;
    free(c->to);
    c->to = malloc(c->size);
    compare_require(c->to != NULL, "get memory for a copy");
}

static void reallocate_fresh(void *state) {
    reallocate(state);
    const copier *c = state;
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), skipped = -(uintptr_t)c->to % page;
    const size_t size = c->size > skipped ? (c->size - skipped) / page * page : 0;
    compare_require(!madvise((char *)c->to + skipped, size, MADV_DONTNEED), "give pages back");
}

static uint64_t sum_copy(void *state) {
    const copier *c = state;
    uint64_t sum = 0;
    for (size_t i = 0; i < c->count; i++) sum = digest_vec3(sum, c->to[i]);
    return sum;
}

static void destroy_copier(void *state) {
    copier *c = state;
    free(c->from);
    free(c->to);
    free(c);
}

const compare_contender compare_memcpy[] = {
    {"snapshot-full", create_copier, copy, sum_copy, .destroy = destroy_copier},
    {"snapshot-full", create_copier, copy, sum_copy, destroy_copier, reallocate,
     .style = "after malloc"},
    {"snapshot-first", create_copier, copy, sum_copy, .destroy = destroy_copier},
    {"snapshot-first", create_copier, copy, sum_copy, destroy_copier, reallocate_fresh,
     .style = "to fresh pages"},
    {"snapshot-restore", create_copier, copy, sum_copy, .destroy = destroy_copier},
    {0},
};
