// Transforms down the parent relation, by views.
#include "perf/compare/transforms.h"
#include "perf/compare/libraries.h"
#include "perf/compare/weft/fixture.h"

typedef struct tree {
    fixture f;
    weft_component local, global;
    weft_relation parent;
    uint64_t dice;
} tree;

static void compose_rows(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    affine *const global = WEFT_WRITE(view, affine, 0);
    const affine *const local = WEFT_READ(view, affine, 1);
    const affine *const *const above = WEFT_READ_TARGETS(view, affine, 2);
    WEFT_EACH_ROW(view, i) {
        if (above[i]) {
            compose(&global[i], above[i], &local[i]);
        } else {
            global[i] = local[i];
        }
    }
}

static void propagate(weft_ctx *ctx) {
    const tree *const t = weft_ctx_user(ctx);
    weft_ctx_pass_by_depth_with(
        ctx, &(weft_depth_pass_desc){.relation = t->parent, .each = compose_rows});
}

static void set_parent(const tree *t, size_t node, size_t parent) {
    compare_require(!weft_set_parent(t->f.world, t->f.ids[node], t->f.ids[parent]), "set a parent");
}

static void *create(const compare_setting *setting, const compare_threads *threads) {
    (void)threads;
    tree *const t = fixture_create(sizeof *t, setting, false);
    t->local = fixture_component(&t->f, "Local", 0, sizeof(affine));
    t->global = fixture_component(&t->f, "Global", 0, sizeof(affine));
    t->parent = weft_parent_relation(t->f.world);
    for (size_t i = 0; i < setting->count; i++) {
        const affine local = local_transform(i);
        t->f.ids[i] = WEFT_SPAWN(t->f.world, WEFT_VALUE(t->local, local), weft_zeroed(t->global));
        if (i) set_parent(t, i, first_parent(i));
    }
    fixture_add(&t->f, &(weft_system_desc){.query = {weft_writes(t->global), weft_reads(t->local),
                                                     weft_reads_target(t->parent, t->global)},
                                           .access = {weft_reads_relation(t->parent)},
                                           .run = propagate,
                                           .user = t});
    return t;
}

static void step(void *state) {
    tree *const t = state;
    for (size_t n = 0; t->f.setting.variant == COMPARE_REPARENTED && n < TREE_MOVES; n++) {
        const tree_move move = next_tree_move(&t->dice, t->f.setting.count);
        set_parent(t, move.node, move.parent);
    }
    fixture_tick(state);
}

static uint64_t checksum(void *state) {
    const tree *const t = state;
    uint64_t sum = 0;
    for (size_t i = 0; i < t->f.setting.count; i++)
        sum = digest_affine(sum, WEFT_GET(t->f.world, t->f.ids[i], affine, t->global));
    return sum;
}

const compare_contender compare_weft_transforms[] = {
    {"transforms", create, step, checksum, .destroy = fixture_destroy},
    {0},
};
