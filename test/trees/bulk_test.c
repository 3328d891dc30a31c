// A bulk instantiation makes its pairs by a pattern. These hold it to the same pairs made singly.

#include "test/trees/tree.h"

enum { PARTS = 6, MOST_COPIES = 700, ROUNDS = 6 };

static const int parents[PARTS] = {-1, 0, 0, 0, 1, 1};
static const char *const names[PARTS] = {NULL, "bow", NULL, "stern", "gun", "bow"};
static const int feeds[][2] = {{0, 4}, {2, 2}, {2, 4}, {2, 0}, {5, 4}, {5, 1}};
static const int follows[][2] = {{0, 3}, {1, 0}, {3, 5}, {4, 0}};
static const size_t counts[ROUNDS] = {MOST_COPIES, 5, MOST_COPIES, 2, 200, 30};
static weft_relation child_of, following;
static weft_entity parts[PARTS][MOST_COPIES];

static void relate_parts(size_t copy) {
    for (int i = 1; i < PARTS; i++) {
        CHECK_OK(weft_set_parent(fx.world, parts[i][copy], parts[parents[i]][copy]));
        CHECK_OK(weft_set_name(fx.world, parts[i][copy], names[i]));
    }
    for (size_t i = 0; i < sizeof feeds / sizeof *feeds; i++) {
        CHECK_OK(weft_relate(fx.world, fx.relation, parts[feeds[i][0]][copy],
                             parts[feeds[i][1]][copy], &(int64_t){(int64_t)i}, sizeof(int64_t)));
    }
    for (size_t i = 0; i < sizeof follows / sizeof *follows; i++) {
        CHECK_OK(weft_relate(fx.world, following, parts[follows[i][0]][copy],
                             parts[follows[i][1]][copy], NULL, 0));
    }
}

static void make_singly(size_t count, weft_entity *roots) {
    for (int i = 0; i < PARTS; i++) {
        for (size_t copy = 0; copy < count; copy++) parts[i][copy] = SPAWN(INT(fx.a, i));
    }
    for (size_t copy = 0; copy < count; copy++) {
        relate_parts(copy);
        roots[copy] = parts[0][copy];
    }
}

static void observe_rows(weft_ctx *ctx, const weft_view *view) {
    (void)ctx;
    WEFT_EACH_ROW(view, i) observe(weft_view_entity(view, i));
}

static void visit_by_depth(weft_ctx *ctx) {
    const weft_relation relations[] = {child_of, following};
    for (int i = 0; i < 2; i++) {
        CHECK_OK(weft_ctx_pass_by_depth_with(
            ctx, &(weft_depth_pass_desc){.relation = relations[i], .each = observe_rows}));
    }
}

static void observe_lists(weft_entity entity) {
    observe(weft_lookup(fx.world, entity, "bow"));
    for (weft_pairs p = weft_pairs_of(fx.world, fx.relation, entity, 0); weft_pairs_next(&p);)
        observe(p.target + *(const uint64_t *)p.payload);
    for (weft_pairs p = weft_pairs_of(fx.world, fx.relation, 0, entity); weft_pairs_next(&p);)
        observe(p.source);
    for (weft_pairs p = weft_children_of(fx.world, entity); weft_pairs_next(&p);)
        observe_lists(p.source);
}

/// Few copies take their pairs from the free list, and many sweep the array for them.
static uint64_t run_rounds(bool in_bulk) {
    static weft_entity roots[ROUNDS * MOST_COPIES];
    fixture_open(NULL);
    child_of = weft_parent_relation(fx.world);
    fx.relation = RELATION(.name = "Feeds", sizeof(int64_t));
    following = RELATION(.name = "Follows", .exclusive = true, .acyclic = true);
    for (int i = 0; i < PARTS; i++) parts[i][0] = WEFT_PREFAB(fx.world, INT(fx.a, i));
    relate_parts(0);
    const weft_entity prefab = parts[0][0];
    ADD(.name = "visit", .query = {weft_reads(fx.a)}, .run = visit_by_depth,
        .access = {weft_reads_relation(child_of), weft_reads_relation(following)});
    uint64_t dice = 1;
    size_t living = 0;
    for (int round = 0; round < ROUNDS; round++) {
        weft_snapshot *const before = weft_snapshot_take(fx.world);
        const size_t count = counts[round];
        for (int again = 0; again < 2; again++) {
            if (again) CHECK_OK(weft_world_restore(fx.world, before));
            if (in_bulk)
                CHECK_OK(weft_instantiate_many(fx.world, prefab, count, NULL, roots + living));
            if (!in_bulk) make_singly(count, roots + living);
        }
        weft_snapshot *const after = weft_snapshot_take(fx.world);
        // This changes every page of pairs, so that all come back from the snapshot.
        CHECK_OK(weft_despawn_many(fx.world, roots, living + count));
        CHECK_OK(weft_world_restore(fx.world, after));
        weft_snapshot_release(before);
        weft_snapshot_release(after);
        living += count;
        TICK(1);
        for (size_t i = living; i--;) {
            observe_lists(roots[i]);
            if (next_random(&dice, 4) >= (uint32_t)round % 4) continue;
            CHECK_OK(weft_despawn(fx.world, roots[i]));
            roots[i] = roots[--living];
        }
    }
    make_singly(MOST_COPIES, roots + living); // Uses up most of what the last sweep left free.
    TICK(1);
    return fixture_close();
}

Test(bulk, instances_have_the_pairs_that_single_calls_make) {
    cr_assert_eq(run_rounds(true), run_rounds(false));
}

WORLD_TEST(bulk, an_entity_in_a_payload_is_each_copys_own) {
    fx.relation = RELATION(.name = "Guards", sizeof(weft_entity),
                           .fields = {{"for", WEFT_ENTITY, 0, sizeof(weft_entity)}});
    const weft_entity prefab = WEFT_PREFAB(fx.world, INT(fx.a, 0)),
                      part = WEFT_PREFAB(fx.world, INT(fx.a, 1));
    CHECK_OK(weft_set_parent(fx.world, part, prefab));
    CHECK_OK(weft_relate(fx.world, fx.relation, prefab, part, &prefab, sizeof prefab));
    weft_entity roots[3];
    CHECK_OK(weft_instantiate_many(fx.world, prefab, 3, NULL, roots));
    for (int i = 0; i < 3; i++) {
        weft_pairs pairs = weft_pairs_of(fx.world, fx.relation, roots[i], 0);
        CHECK(weft_pairs_next(&pairs) && *(const weft_entity *)pairs.payload == roots[i]);
    }
}
