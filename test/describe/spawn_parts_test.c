// Spawning entities that refer to each other, whole or not at all.
#include "ecs/private_api.h"
#include "test/support/fixture.h"

#define NTH WEFT_NEW_ENTITY
#define PARTS(entity_count, ...)                                                                   \
    weft_spawn_parts(fx.world,                                                                     \
                     &(weft_parts_desc){.count = (entity_count),                                   \
                                        .parts = (const weft_part[]){__VA_ARGS__},                 \
                                        .part_count = sizeof((const weft_part[]){__VA_ARGS__}) /   \
                                                      sizeof(weft_part),                           \
                                        .entities = fx.e})
#define PAIR(source, to)                                                                           \
    { WEFT_KIND_RELATION, .id = fx.relation.id, .entity = (source), .target = (to) }
#define SCORE(value)                                                                               \
    { WEFT_KIND_RESOURCE, .id = fx.score.id, .data = &(int64_t){value}, .size = sizeof(int64_t) }

WORLD_TEST(spawn_parts, references_become_the_new_ids) {
    const weft_component link = weft_component_register(
        fx.world, &(weft_component_desc){"Link", 8, .fields = {{"to", WEFT_ENTITY, 0, 8}}});
    fx.relation = weft_parent_relation(fx.world);
    CHECK_OK(PARTS(2, {.id = link.id, .entity = NTH(0), .data = &(weft_entity){NTH(1)}, .size = 8},
                   {.id = fx.a.id, .entity = NTH(1), .disabled = true},
                   {WEFT_KIND_TAG, .id = fx.hot.id, .entity = NTH(1)}, PAIR(NTH(0), NTH(1)),
                   SCORE(4)));
    CHECK(*WEFT_GET(fx.world, fx.e[0], weft_entity, link) == fx.e[1] && *score() == 4);
    CHECK(weft_parent_of(fx.world, fx.e[0]) == fx.e[1] && weft_has_tag(fx.world, fx.e[1], fx.hot));
    CHECK_EQ(weft_presence_of(fx.world, fx.e[1], fx.a), WEFT_DISABLED);
}

WORLD_TEST(spawn_parts, a_refusal_leaves_nothing) {
    fx.relation = weft_parent_relation(fx.world);
    const weft_entity old = weft_spawn(fx.world, NULL, 0);
    CHECK_REFUSED(PARTS(3, SCORE(4), PAIR(NTH(2), old), PAIR(NTH(0), NTH(1)), PAIR(NTH(1), NTH(0))),
                  WEFT_ERR_CYCLE, "cycle");
    CHECK_REFUSED(PARTS(1, PAIR(NTH(0), NTH(1))), WEFT_ERR_STALE, "weft_spawn_parts");
    CHECK_REFUSED(PARTS(1, PAIR(old, NTH(0))), WEFT_ERR_INVALID, "WEFT_NEW_ENTITY");
    CHECK_REFUSED(PARTS(1, {.id = fx.a.id, .entity = NTH(0), .data = "", .size = 1}), WEFT_ERR_SIZE,
                  "Alpha");
    CHECK_REFUSED(PARTS(1, {.id = fx.a.id, .entity = NTH(0)}, {.id = fx.a.id, .entity = NTH(0)}),
                  WEFT_ERR_DUPLICATE, "Alpha");
    CHECK_REFUSED(PARTS(0, SCORE(1), SCORE(2)), WEFT_ERR_DUPLICATE, "Score");
    CHECK_REFUSED(PARTS(SIZE_MAX, SCORE(1)), WEFT_ERR_LIMIT, "max_entities");
    CHECK_OK(PARTS(2, PAIR(NTH(1), NTH(0)), PAIR(NTH(0), old)));
    CHECK(weft_parent_of(fx.world, fx.e[1]) == fx.e[0]);
}
