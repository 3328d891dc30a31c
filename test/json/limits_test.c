// Scenes that are just within a limit, and just past it.
#include <stdio.h>

#include "test/json/support.h"

/// The format gets each number from 1 to `count`, twice. The text lasts until the next call.
static const char *repeated(const char *head, const char *format, int count, const char *tail) {
    static char text[1 << 17];
    char *end = stpcpy(text, head);
    for (int i = 1; i <= count; i++) end += sprintf(end, format, i, i + 1);
    stpcpy(end, tail);
    return text;
}

GAME_TEST(limits, an_entity_has_4096_tags) {
    const char *const head = "{'entities': [{'name': 'a', 'tags': ['0'";
    CHECK_MISTAKE(repeated(head, ",'%x'", WEFT_JSON_MAX_TAGS, "]}]}"), WEFT_ERR_LIMIT, "4096 tags");
    CHECK_OK(LOAD(repeated(head, ",'%x'", WEFT_JSON_MAX_TAGS - 1, "]}]}")));
    CHECK(weft_has_tag(fx.world, named("a"), weft_tag_named(fx.world, "fff")));
}

GAME_TEST(limits, a_lowered_size_and_count_are_exact) {
    const char *const text = "{'prefabs': [{'name': 'p', 'children': [{}]}],"
                             " 'entities': [{'prefab': 'p'}]}";
    CHECK_REFUSED(load_with((weft_json_load_desc){.max_entities = 3}, text), WEFT_ERR_LIMIT,
                  "3 entities");
    CHECK_REFUSED(load_with((weft_json_load_desc){.max_size = strlen(text) - 1}, text),
                  WEFT_ERR_LIMIT, "bytes");
    CHECK_OK(load_with((weft_json_load_desc){.max_size = strlen(text), .max_entities = 4}, text));
    CHECK_EQ(weft_world_count(fx.world), 4);
}

GAME_TEST(limits, a_chain_of_parents_may_be_deeper_than_one_of_children) {
    CHECK_OK(LOAD(repeated("{'entities': [", "{'id': '0x1%08x', 'parent': '0x1%08x'},", 1000,
                           "{'id': '0x1000003e9', 'name': 'root'}]}")));
    int depth = 0;
    for (weft_pairs below = weft_children_of(fx.world, named("root")); weft_pairs_next(&below);
         depth++)
        below = weft_children_of(fx.world, below.source);
    CHECK_EQ(depth, 1000);
}

GAME_TEST(limits, a_name_has_63_bytes) {
    const char *const head = "{'entities': [{'name': '";
    CHECK_MISTAKE(repeated(head, "n", WEFT_MAX_ENTITY_NAME + 1, "'}]}"), WEFT_ERR_LIMIT, "63");
    CHECK_OK(LOAD(repeated(head, "n", WEFT_MAX_ENTITY_NAME, "'}]}")));
    CHECK(named(repeated("", "n", WEFT_MAX_ENTITY_NAME, "")));
}
