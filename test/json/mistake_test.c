// A mistake is told with its file, its place and the nearest name, and changes nothing.
#include <stdio.h>

#include "test/json/support.h"

#define ENTITY(body) "{'entities': [{'name': 'good'}, {" body "}]}"
#define COMPONENTS(body) ENTITY("'components': {" body "}")

GAME_TEST(mistake, has_its_line_column_and_path) {
    CHECK_MISTAKE(
        "\xef\xbb\xbf{'entities': [\r\n {},\r\n {'name': 'é', 'children': [{'components':\r\n"
        "\t{'Sign': {'text': 'é', 'corners': [{}, {'z': 1}]}}}]}]}",
        WEFT_ERR_UNKNOWN,
        "level.json:4:42: entities[1].children[0].components.Sign.corners[1].z: "
        "there is no field 'corners[1].z'; did you mean 'corners[1].x'?");
    CHECK_MISTAKE("{'entities': [\n{'components': {'Aim': {'at': 'gun'}}},\n{'name': 'gum'}]}",
                  WEFT_ERR_UNKNOWN, "level.json:2:25: entities[0].components.Aim.at|'gum'?");
}

GAME_TEST(mistake, a_name_in_the_wrong_place_is_told_its_own) {
    CHECK_MISTAKE(COMPONENTS("'Rules': {}"), WEFT_ERR_UNKNOWN, "a resource|'resources'");
    CHECK_MISTAKE(COMPONENTS("'Likes': {}"), WEFT_ERR_UNKNOWN, "a relation|'pairs'");
    CHECK_MISTAKE(COMPONENTS("'hot': {}"), WEFT_ERR_UNKNOWN, "a tag|'tags'");
    CHECK_MISTAKE("{'resources': {'Health': {}}}", WEFT_ERR_UNKNOWN, "'components'");
    CHECK_OK(LOAD("{'prefabs': [{'name': 'Ship', 'children': [{'name': 'Aim'}]}]}"));
    CHECK_MISTAKE(ENTITY("'prefab': 'Ship', 'overrides': {'Health': {'most': 1}}"),
                  WEFT_ERR_UNKNOWN, "overrides.Health|a component|'components'");
    CHECK_OK(LOAD(ENTITY("'prefab': 'Ship', 'overrides': {'Aim': {'tags': ['hot']}}")));
}

GAME_TEST(mistake, an_unknown_name_comes_with_the_nearest) {
    CHECK_MISTAKE("{'entites': []}", WEFT_ERR_UNKNOWN, "1:2|key 'entites'|'entities'?");
    CHECK_MISTAKE(ENTITY("'Children': []"), WEFT_ERR_UNKNOWN, "'children'?");
    CHECK_MISTAKE(ENTITY("'Health': {}"), WEFT_ERR_UNKNOWN, "Health|put it under 'components'");
    CHECK_MISTAKE(COMPONENTS("'postion': {}"), WEFT_ERR_UNKNOWN, "component|'Position'?");
    CHECK_MISTAKE(COMPONENTS("'zzzzzzzzzzzz': {}"), WEFT_ERR_UNKNOWN, "the nearest known name is");
    CHECK_MISTAKE(COMPONENTS("'Health': {'mots': 1}"), WEFT_ERR_UNKNOWN, "field|'most'?");
    CHECK_MISTAKE(COMPONENTS("'Cargo': [{'kind': 'gould'}]"), WEFT_ERR_UNKNOWN, "'gold'?");
    CHECK_MISTAKE(ENTITY("'pairs': {'Like': 'good'}"), WEFT_ERR_UNKNOWN, "relation|'Likes'?");
    CHECK_MISTAKE(ENTITY("'parent': 'god'"), WEFT_ERR_UNKNOWN, "entities[1].parent|'good'?");
    CHECK_MISTAKE(ENTITY("'components': {'Aim': {}}, 'disabled': ['Am']"), WEFT_ERR_UNKNOWN,
                  "'Aim'?");
    CHECK_MISTAKE("{'resources': {'Rule': {}}}", WEFT_ERR_UNKNOWN, "resource|'Rules'?");
    CHECK_REFUSED(
        load_with((weft_json_load_desc){.known_tags_only = true}, ENTITY("'tags': ['hit']")),
        WEFT_ERR_UNKNOWN, "hot");
    CHECK_OK(LOAD("{'prefabs': [{'name': 'Ship', 'tags': ['a'], 'children': [{'name': 'gun'}]}]}"));
    CHECK_MISTAKE(ENTITY("'prefab': 'Shop'"), WEFT_ERR_UNKNOWN, "prefab|'Ship'?");
    CHECK_MISTAKE(ENTITY("'prefab': 'Ship', 'overrides': {'gn': {}}"), WEFT_ERR_UNKNOWN, "'gun'?");
    CHECK_MISTAKE(ENTITY("'prefab': 'Ship', 'without': ['b']"), WEFT_ERR_UNKNOWN, "inherited|'a'");
    CHECK_MISTAKE(COMPONENTS("'Aim': {'at': 'Ship/gin'}"), WEFT_ERR_UNKNOWN, "child|'gun'?");
    CHECK_MISTAKE(COMPONENTS("'Aim': {'at': ''}"), WEFT_ERR_UNKNOWN, "entity ''");
    CHECK_MISTAKE(COMPONENTS("'Aim': {'at': '..'}"), WEFT_ERR_UNKNOWN, "Aim.at");
    CHECK_MISTAKE(COMPONENTS("'a\\nb': {}"), WEFT_ERR_UNKNOWN, "'a?b'");
}

GAME_TEST(mistake, what_is_repeated_is_refused) {
    CHECK_MISTAKE("{'entities': [],\n'entities': []}", WEFT_ERR_DUPLICATE, "2:1|entities");
    CHECK_MISTAKE(COMPONENTS("'Position': {'x': 1, 'x': 2}"), WEFT_ERR_DUPLICATE, "duplicate|x");
    CHECK_MISTAKE(COMPONENTS("'Health': {'hp': 1, 'points': 2}"), WEFT_ERR_DUPLICATE, "'hp'");
    CHECK_MISTAKE(COMPONENTS("'Sign': {'at.x': 1, 'at': {'x': 1}}"), WEFT_ERR_DUPLICATE, "'at.x'");
    CHECK_MISTAKE(COMPONENTS("'Health': {}, 'Life': {}"), WEFT_ERR_DUPLICATE, "Health|former");
    CHECK_MISTAKE(ENTITY("'name': 'good'"), WEFT_ERR_DUPLICATE, "entities[1].name|'good'");
    CHECK_MISTAKE("{'entities': [{'id': '0x1'}, {'id': '0x01'}]}", WEFT_ERR_DUPLICATE, "0x1");
    CHECK_MISTAKE("{'prefabs': [{'name': 'A'}, {'name': 'A'}]}", WEFT_ERR_DUPLICATE, "twice");
    CHECK_MISTAKE(ENTITY("'pairs': {'Likes': ['good', '/good']}"), WEFT_ERR_DUPLICATE, "Likes[1]");
    CHECK_MISTAKE(ENTITY("'pairs': {'Follows': ['good', '.']}"), WEFT_ERR_DUPLICATE, "exclusive");
    CHECK_MISTAKE("{'prefabs': [{'name': 'A', 'children': [{'name': 'b'}]}], "
                  "'entities': [{'prefab': 'A', 'children': [{'name': 'b'}]}]}",
                  WEFT_ERR_DUPLICATE, "entities[0].children[0].name");
    CHECK_OK(LOAD(ENTITY("")));
    CHECK_MISTAKE(ENTITY(""), WEFT_ERR_DUPLICATE, "an entity of the world|'good'");
}

GAME_TEST(mistake, cycles_are_refused) {
    CHECK_MISTAKE("{'prefabs': [{'name': 'A', 'prefab': 'A'}]}", WEFT_ERR_CYCLE, "contains itself");
    CHECK_MISTAKE("{'prefabs': [{'name': 'A', 'children': [{'prefab': 'B'}]}, "
                  "{'name': 'B', 'prefab': 'C'}, {'name': 'C', 'children': [{'prefab': 'A'}]}]}",
                  WEFT_ERR_CYCLE, "prefabs[2].children[0].prefab|'A' and 'C' contain each other");
    CHECK_MISTAKE("{'entities': [{'parent': '0x2', 'children': [{'id': '0x2'}]}]}", WEFT_ERR_CYCLE,
                  "entities[0].parent|ancestor");
    CHECK_MISTAKE("{'entities': [{'name': 'a', 'pairs': {'Needs': ['b', 'c']}}, {'name': 'b'}, "
                  "{'name': 'c', 'pairs': {'Needs': ['b', 'a']}}]}",
                  WEFT_ERR_CYCLE, "entities[2].pairs.Needs[1]|acyclic");
}

GAME_TEST(mistake, a_value_that_does_not_fit_is_refused) {
    CHECK_MISTAKE(COMPONENTS("'Numbers': {'u8': 256}"), WEFT_ERR_SIZE, "u8|0 to 255");
    CHECK_MISTAKE(COMPONENTS("'Numbers': {'i8': -129}"), WEFT_ERR_SIZE, "-128 to 127");
    CHECK_MISTAKE(COMPONENTS("'Numbers': {'u64': -1}"), WEFT_ERR_SIZE, "u64");
    CHECK_MISTAKE(COMPONENTS("'Numbers': {'u64': '18446744073709551616'}"), WEFT_ERR_SIZE, "u64");
    CHECK_MISTAKE(COMPONENTS("'Numbers': {'u64': 18446744073709551615}"), WEFT_ERR_FORMAT,
                  "quotes");
    CHECK_MISTAKE(COMPONENTS("'Numbers': {'i64': 9007199254740993.0}"), WEFT_ERR_SIZE, "exact");
    CHECK_MISTAKE(COMPONENTS("'Numbers': {'i32': 1.5}"), WEFT_ERR_FORMAT, "whole");
    CHECK_MISTAKE(COMPONENTS("'Numbers': {'f32': 1e39}"), WEFT_ERR_SIZE, "float");
    CHECK_MISTAKE(COMPONENTS("'Numbers': {'f32': '1,5'}"), WEFT_ERR_FORMAT, "a number|'1,5'");
    CHECK_MISTAKE(COMPONENTS("'Numbers': {'f32': 'nan:0x17fc00000'}"), WEFT_ERR_FORMAT, "f32");
    CHECK_MISTAKE(COMPONENTS("'Sign': {'text': 'abcdefgh'}"), WEFT_ERR_SIZE, "room for 7");
    CHECK_MISTAKE(COMPONENTS("'Sign': {'lit': 2}"), WEFT_ERR_FORMAT, "true or false");
    CHECK_MISTAKE(COMPONENTS("'Sign': {'colour': [1, 2, 3, 4]}"), WEFT_ERR_SIZE, "room for 3");
    CHECK_MISTAKE(COMPONENTS("'Sign': {'colour': 1}"), WEFT_ERR_FORMAT, "an array");
    CHECK_MISTAKE(COMPONENTS("'Position': [1, 2]"), WEFT_ERR_FORMAT, "an object of fields");
    CHECK_MISTAKE(COMPONENTS("'Raw': {'x': 1}"), WEFT_ERR_SIZE, "no fields|8 hex digits");
    CHECK_MISTAKE(COMPONENTS("'Raw': '0102030g'"), WEFT_ERR_FORMAT, "hex");
    CHECK_MISTAKE(COMPONENTS("'Trail': '01'"), WEFT_ERR_FORMAT, "whole elements");
    CHECK_MISTAKE(COMPONENTS("'Secret': '01'"), WEFT_ERR_FAILED, "Secret|load hook");
    CHECK_MISTAKE(ENTITY("'name': 'a/b'"), WEFT_ERR_FORMAT, "no ");
    CHECK_MISTAKE(ENTITY("'tags': 'a'"), WEFT_ERR_FORMAT, "an array of names");
    CHECK_MISTAKE("{'weft': 2, 'entities': [{'new': 1}]}", WEFT_ERR_VERSION, "version 2");
}

GAME_TEST(mistake, what_is_not_json_gets_a_hint) {
    CHECK_MISTAKE(" \n", WEFT_ERR_FORMAT, "level.json|empty");
    CHECK_MISTAKE("[]", WEFT_ERR_FORMAT, "1:1|an object");
    CHECK_MISTAKE("{'entities': [{},\n]}", WEFT_ERR_FORMAT, "2:1|remove the comma");
    CHECK_MISTAKE("{'entities': [{'tags': ['a',]}]}", WEFT_ERR_FORMAT, "1:29|remove the comma");
    CHECK_MISTAKE(ENTITY("'name': 'a' 'tags': []"), WEFT_ERR_FORMAT, "comma missing");
    CHECK_MISTAKE(ENTITY("'children': [{} {}]"), WEFT_ERR_FORMAT, "comma missing");
    CHECK_MISTAKE("{'entities': [\n// ships\n{}]}", WEFT_ERR_FORMAT, "2:1|no comments");
    CHECK_MISTAKE("{'entities': [{}\n{}]}", WEFT_ERR_FORMAT, "2:1|expected");
    CHECK_MISTAKE("{'entities': [{'tags': [],\n{},\n{}]}", WEFT_ERR_FORMAT, "2:1");
    CHECK_MISTAKE("{'entities': [{},\n{}},\n{}]}", WEFT_ERR_FORMAT, "2:3");
    CHECK_MISTAKE("{'entities': [{'name': 'a},\n{'name': 'b'}]}", WEFT_ERR_FORMAT, "json:1:");
    CHECK_MISTAKE("{'entities': [{}, {'na", WEFT_ERR_FORMAT, "ends too early");
    CHECK_MISTAKE("{}\n{}", WEFT_ERR_FORMAT, "2:1|nothing after");
    CHECK_MISTAKE("{'state': {'a' 1}}", WEFT_ERR_FORMAT, "1:16");
    CHECK_MISTAKE(COMPONENTS("'Position': {'x': NaN}"), WEFT_ERR_FORMAT, "in quotes");
    CHECK_MISTAKE(ENTITY("'name': 'a\\u0000'"), WEFT_ERR_FORMAT, "cannot hold");
    CHECK_MISTAKE(ENTITY("'name': 'caf\xe9'"), WEFT_ERR_FORMAT, "UTF-8");
    CHECK_REFUSED(weft_json_load(fx.world, &(weft_json_load_desc){"\xff\xfe{\0}", .size = 6}),
                  WEFT_ERR_FORMAT, "UTF-16");
    CHECK_REFUSED(weft_json_load_file(fx.world, WEFT_SOURCE_DIR "/test/snapshot/format1.weft"),
                  WEFT_ERR_FORMAT, "format1.weft|weft show");
    CHECK_REFUSED(weft_json_load_file(fx.world, "/dev/zero"), WEFT_ERR_FORMAT, "not text");
    CHECK_REFUSED(weft_json_load_file(fx.world, "/"), WEFT_ERR_OS, "directory");
    CHECK_REFUSED(weft_json_load_file(fx.world, "none.json"), WEFT_ERR_OS, "none.json|No such");
    CHECK_REFUSED(weft_json_load(fx.world, NULL), WEFT_ERR_INVALID, ".text|.path");
}

static const char *nested(const char *open, const char *close, int depth) {
    static char text[1 << 17];
    char *end = stpcpy(text, "{'entities': [");
    for (int i = 0; i < depth; i++) end = stpcpy(end, open);
    end = stpcpy(end, "{}");
    for (int i = 0; i < depth; i++) end = stpcpy(end, close);
    stpcpy(end, "]}");
    return text;
}

/// Each prefab has the next one so many times.
static const char *chain_of_prefabs(int length, bool twice) {
    static char text[1 << 17];
    char *end = stpcpy(text, "{'prefabs': [");
    for (int i = 0; i < length; i++) {
        end += sprintf(end, "{'name': 'p%d', 'prefab': 'p%d'", i, i + 1);
        if (twice) end += sprintf(end, ", 'children': [{'prefab': 'p%d'}]", i + 1);
        end = stpcpy(end, "}, ");
    }
    sprintf(end, "{'name': 'p%d'}]}", length);
    return text;
}

GAME_TEST(mistake, limits_hold) {
    CHECK_MISTAKE(nested("{'children': [", "]}", WEFT_JSON_MAX_DEPTH + 1), WEFT_ERR_LIMIT, "500");
    CHECK_MISTAKE(nested("[", "]", 50000), WEFT_ERR_LIMIT, "depth");
    CHECK_MISTAKE(chain_of_prefabs(WEFT_JSON_MAX_DEPTH + 1, false), WEFT_ERR_LIMIT, "500");
    CHECK_MISTAKE(chain_of_prefabs(100, true), WEFT_ERR_LIMIT, "16777216 entities");
    CHECK_REFUSED(load_with((weft_json_load_desc){.max_entities = 1}, ENTITY("")), WEFT_ERR_LIMIT,
                  "entities[1]|1 entities");
    CHECK_REFUSED(load_with((weft_json_load_desc){.max_size = 9}, ENTITY("")), WEFT_ERR_LIMIT,
                  "9 bytes");
    CHECK_OK(LOAD(nested("{'children': [", "]}", WEFT_JSON_MAX_DEPTH)));
    CHECK_OK(LOAD(chain_of_prefabs(WEFT_JSON_MAX_DEPTH, false)));
    CHECK_EQ(weft_world_count(fx.world), 2 * (WEFT_JSON_MAX_DEPTH + 1));
}

static weft_status read_over(weft_component component, void *value, const char *text) {
    return weft_json_read_value(weft_world_contents(fx.world),
                                weft_component_describe(fx.world, component), value,
                                with_quotes(text), strlen(text));
}

GAME_TEST(mistake, an_id_has_at_most_16_digits) {
    Aim aim = {0};
    CHECK_OK(read_over(gx.aim, &aim, "{'at': '0x1000000000000001'}"));
    CHECK_REFUSED(read_over(gx.aim, &aim, "{'at': '0x10000000000000001'}"), WEFT_ERR_FORMAT,
                  "expected an id");
    CHECK_EQ(aim.at, 0x1000000000000001);
}

GAME_TEST(mistake, a_shorter_string_leaves_nothing_of_the_last) {
    Sign sign = {.text = "longer"};
    CHECK_OK(read_over(gx.sign, &sign, "{'text': 'ab'}"));
    CHECK(memcmp(sign.text, (char[sizeof sign.text]){"ab"}, sizeof sign.text) == 0);
}
