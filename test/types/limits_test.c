// Types at their limits go through a file, and one step further are refused.
#include <stdio.h>

#include "test/types/support.h"

static const char *numbered(size_t number) {
    static char names[WEFT_MAX_ENUMERATORS + 1][24];
    (void)snprintf(names[number], sizeof *names, "n%zu", number);
    return names[number];
}

/// Saves one value under a descriptor, and checks what a world with the other loads from that.
static void check_loads(const weft_component_desc *saved, const void *value,
                        const weft_component_desc *now, const void *wanted) {
    weft_buffer bytes = save_values(saved, value, 1);
    weft_world *const world = bare_world();
    const weft_component type = weft_component_register(world, now);
    CHECK_OK(weft_world_load(world, &(weft_load_desc){bytes.bytes, bytes.size, .strict = true}));
    CHECK(memcmp(weft_get(world, in_slot(0), type, now->size), wanted, now->size) == 0);
    weft_world_destroy(world);
    weft_buffer_free(&bytes);
}

WORLD_TEST(limits, a_type_has_64_fields_and_a_letter_62) {
    const weft_detail *const bytes =
        WEFT_DETAILS({"v", .members = WEFT_MEMBERS({"b", WEFT_U8, 0, 1}), .struct_size = 1});
    weft_component_desc desc = {"Wide", 64, .fields = {{"v", WEFT_STRUCT, 0, 64}},
                                .details = bytes};
    const char value[64] = {1, [63] = 2};
    check_loads(&desc, value, &desc, value);
    desc.size = desc.fields[0].size = 65;
    CHECK_FAILS(!weft_component_register(fx.world, &desc).id, WEFT_ERR_LIMIT,
                "Wide|WEFT_MAX_FIELDS");

    weft_mailbox_desc letter = {"Long", 63, .fields = {{"v", WEFT_STRUCT, 0, 63}}, bytes};
    CHECK_FAILS(!weft_mailbox_register(fx.world, &letter).id, WEFT_ERR_LIMIT, "Long|62");
    letter.fields[0].size = 62;
    CHECK(weft_mailbox_register(fx.world, &letter).id);
}

WORLD_TEST(limits, structs_nest_8_deep) {
    const weft_field *const inner = WEFT_MEMBERS({"v", WEFT_STRUCT, 0, 1});
    weft_detail levels[WEFT_MAX_NESTING + 1][2] = {
        {{"v", .members = WEFT_MEMBERS({"b", WEFT_U8, 0, 1})}}};
    for (int i = 1; i <= WEFT_MAX_NESTING; i++)
        levels[i][0] = (weft_detail){"v", .members = inner, .member_details = levels[i - 1]};
    weft_component_desc desc = {"Deep", 1, .fields = {*inner},
                                .details = levels[WEFT_MAX_NESTING - 1]};
    check_loads(&desc, "\7", &desc, "\7");
    desc.details = levels[WEFT_MAX_NESTING];
    CHECK_FAILS(!weft_component_register(fx.world, &desc).id, WEFT_ERR_LIMIT,
                "Deep|WEFT_MAX_NESTING");
}

WORLD_TEST(limits, the_last_of_8_former_names_loads) {
    weft_detail details[3] = {{.field = "v"}, {.field = WEFT_TYPE_ITSELF}};
    for (size_t i = 0; i < WEFT_MAX_FORMER_NAMES; i++)
        details[0].formerly[i] = details[1].formerly[i] = numbered(i);
    check_loads(
        &(weft_component_desc){"n7", 1, .fields = {{"n7", WEFT_U8, 0, 1}}}, "\7",
        &(weft_component_desc){"T", 1, .fields = {{"v", WEFT_U8, 0, 1}}, .details = details}, "\7");
}

WORLD_TEST(limits, a_field_has_1024_enumerators) {
    enum { MOST = WEFT_MAX_ENUMERATORS };
    static weft_enumerator rising[MOST + 2], falling[MOST + 1];
    for (int i = 0; i < MOST; i++) {
        rising[i] = (weft_enumerator){numbered((size_t)i), INT64_MIN + i};
        falling[i] = (weft_enumerator){numbered((size_t)i), INT64_MAX - i};
    }
    const weft_component_desc saved = {"Kind", 8, .fields = {{"v", WEFT_I64, 0, 8}},
                                       .details = WEFT_DETAILS({"v", .enumerators = rising})};
    weft_component_desc now = saved;
    now.details = WEFT_DETAILS({"v", .enumerators = falling});
    check_loads(&saved, &rising[MOST - 1].value, &now, &falling[MOST - 1].value);
    rising[MOST] = (weft_enumerator){"more", 0};
    CHECK_FAILS(!weft_component_register(fx.world, &saved).id, WEFT_ERR_LIMIT,
                "Kind|WEFT_MAX_ENUMERATORS");
}

WORLD_TEST(limits, a_buffer_has_a_mebibyte_in_its_row_and_elements_aligned_to_16) {
    typedef struct Block {
        _Alignas(WEFT_MAX_ELEMENT_ALIGNMENT) char bytes[16];
    } Block;
    enum { IN_ROW = WEFT_MAX_VALUE_SIZE / sizeof(Block) - 1 };
    typedef WEFT_BUFFER(Block, IN_ROW) Blocks;
    weft_component_desc desc = {WEFT_BUFFER_LAYOUT(Blocks)};
    desc.size += sizeof(Block);
    CHECK_FAILS(!weft_component_register(fx.world, &desc).id, WEFT_ERR_LIMIT, "Blocks|1048576");
    desc.size = sizeof(Blocks);
    desc.alignment = desc.element_size = 2 * sizeof(Block);
    CHECK_FAILS(!weft_component_register(fx.world, &desc).id, WEFT_ERR_LIMIT,
                "Blocks|WEFT_MAX_ELEMENT_ALIGNMENT");

    const weft_component type = REGISTER(fx.world, WEFT_BUFFER_LAYOUT(Blocks));
    Blocks *const blocks = WEFT_EDIT(fx.world, SPAWN(weft_zeroed(type)), Blocks, type);
    CHECK(WEFT_SPLICE(fx.world, blocks, 0, 0, NULL, IN_ROW));
    CHECK(WEFT_ELEMENTS(blocks) == blocks->at.row && WEFT_PUSH(fx.world, blocks, (Block){"last"}));
    CHECK_EQ((uintptr_t)WEFT_ELEMENTS(blocks) % WEFT_MAX_ELEMENT_ALIGNMENT, 0);
    CHECK(strcmp(WEFT_ELEMENTS(blocks)[IN_ROW].bytes, "last") == 0);
}
