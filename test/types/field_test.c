// Declaring fields and their details.
#include "ecs/private_api.h"
#include "test/types/support.h"

#include <math.h>

typedef struct Slot {
    weft_entity item;
    float wear;
} Slot;

typedef struct Rack {
    Slot slots[2];
    char label[8];
} Rack;

typedef struct Ship {
    bool docked;
    Rack rack;
} Ship;

static weft_component register_ship(weft_world *world) {
    const weft_detail *const of_rack = WEFT_DETAILS(
        {"slots", .formerly = {"bays"}, .struct_size = sizeof(Slot),
         .members =
             WEFT_MEMBERS(WEFT_FIELD(Slot, item, WEFT_ENTITY), WEFT_FIELD(Slot, wear, WEFT_F32)),
         .member_details = WEFT_DETAILS({"wear", .formerly = {"rust"}, .default_value = 0.1})},
        {"label", .default_text = "empty"});
    return REGISTER(
        world, WEFT_LAYOUT(Ship),
        .fields = {WEFT_FIELD(Ship, docked, WEFT_BOOL), WEFT_FIELD(Ship, rack, WEFT_STRUCT)},
        .details = WEFT_DETAILS({"rack",
                                 .members = WEFT_MEMBERS(WEFT_FIELD(Rack, slots, WEFT_STRUCT),
                                                         WEFT_FIELD(Rack, label, WEFT_STRING)),
                                 .member_details = of_rack, .max = 1, .precision = 0.01},
                                {"rack.slots[1].wear", .max = 2}, {"docked", .default_value = true},
                                {WEFT_TYPE_ITSELF, .formerly = {"Boat"}}));
}

WORLD_TEST(fields, a_nested_struct_becomes_its_members) {
    const weft_component ship = register_ship(fx.world);
    const weft_component_desc *const desc = weft_component_describe(fx.world, ship);
    const weft_field wanted[] = {WEFT_FIELD(Ship, docked, WEFT_BOOL),
                                 WEFT_FIELD(Ship, rack.slots[0].item, WEFT_ENTITY),
                                 WEFT_FIELD(Ship, rack.slots[0].wear, WEFT_F32),
                                 WEFT_FIELD(Ship, rack.slots[1].item, WEFT_ENTITY),
                                 WEFT_FIELD(Ship, rack.slots[1].wear, WEFT_F32),
                                 WEFT_FIELD(Ship, rack.label, WEFT_STRING)};
    for (int i = 0; i < 6; i++) {
        const weft_field field = desc->fields[i];
        CHECK(field.type == wanted[i].type && field.offset == wanted[i].offset);
        CHECK(field.size == wanted[i].size && strcmp(desc->details[i].field, field.name) == 0);
        CHECK_EQ(weft_field_index(desc, wanted[i].name), i);
    }
    CHECK(!desc->fields[6].name && !*desc->details[6].field && !desc->details[7].field);
    CHECK_EQ(weft_field_index(desc, "rack.bays[1].rust"), 4);
    CHECK_EQ(weft_field_index(desc, "rack.slots[0].rust"), 2);
    CHECK_EQ(weft_field_index(desc, "rack"), -1);
    CHECK(desc->details[2].max == 1 && desc->details[4].max == 2 && desc->details[1].max == 0);
    CHECK(desc->details[4].precision == 0.01);
    Ship value;
    weft_write_defaults(desc, &value);
    CHECK(value.docked && value.rack.slots[1].wear == 0.1F && !value.rack.slots[1].item);
    CHECK(strcmp(value.rack.label, "empty") == 0);
    CHECK(!WEFT_GET(fx.world, SPAWN(weft_zeroed(ship)), Ship, ship)->docked);
}

WORLD_TEST(fields, a_name_present_or_former_means_one_thing) {
    const weft_component ship = register_ship(fx.world);
    CHECK_EQ(weft_component_find(fx.world, "Boat").id, ship.id);
    CHECK_FAILS(!REGISTER(fx.world, .name = "Boat").id, WEFT_ERR_DUPLICATE, "Boat");
    CHECK_FAILS(!REGISTER(fx.world, "Raft",
                          .details = WEFT_DETAILS({WEFT_TYPE_ITSELF, .formerly = {"Log", "Ship"}}))
                     .id,
                WEFT_ERR_DUPLICATE, "Ship|Raft");
    CHECK(!weft_component_find(fx.world, "Log").id);
    CHECK_OK(weft_tag_formerly(fx.world, fx.hot, "warm"));
    CHECK_EQ(weft_tag_named(fx.world, "warm").id, fx.hot.id);
    CHECK_REFUSED(weft_tag_formerly(fx.world, fx.cold, "warm"), WEFT_ERR_DUPLICATE, "warm");
    CHECK_REFUSED(weft_declare_dropped(fx.world, "warm"), WEFT_ERR_DUPLICATE, "warm");
    CHECK_REFUSED(weft_declare_dropped(fx.world, ""), WEFT_ERR_INVALID, "name");
    CHECK_OK(weft_declare_dropped(fx.world, "Gone"));
    CHECK(weft_is_dropped(fx.world, "Gone") && !weft_is_dropped(fx.world, "warm"));
}

static void check_refused(weft_type type, const weft_detail *details, weft_status status,
                          const char *subjects) {
    CHECK_FAILS(!REGISTER(fx.world, "Bad", 256,
                          .fields = {{"v", type, 0, 128}, {"w", WEFT_U8, 128, 1}},
                          .details = details)
                     .id,
                status, subjects);
}

WORLD_TEST(fields, a_detail_that_cannot_be_obeyed_is_refused_by_name) {
    const weft_field *const byte = WEFT_MEMBERS({"b", WEFT_U8, 0, 1});
    const struct {
        weft_type type;
        const weft_detail *details;
        const char *subjects;
    } cases[] = {
        {WEFT_U8, WEFT_DETAILS({"typo", .max = 1}), "typo|not declared"},
        {WEFT_U8, WEFT_DETAILS({"v", .max = 1}, {"v", .precision = 1}), "\"v\"|two details"},
        {WEFT_U8, WEFT_DETAILS({"v", .formerly = {"w"}}), "\"w\"|two fields"},
        {WEFT_U8, WEFT_DETAILS({"v", .default_value = 256}), "default_value"},
        {WEFT_I32, WEFT_DETAILS({"v", .default_value = 0.5}), "default_value"},
        {WEFT_ENTITY, WEFT_DETAILS({"v", .default_value = 1}), "default_value"},
        {WEFT_U8, WEFT_DETAILS({"v", .default_text = "a"}), "default_text"},
        {WEFT_F32, WEFT_DETAILS({"v", .min = 1, .max = 1}), "range"},
        {WEFT_F32, WEFT_DETAILS({"v", .max = INFINITY}), "range"},
        {WEFT_F32, WEFT_DETAILS({"v", .precision = NAN}), "precision"},
        {WEFT_STRING, WEFT_DETAILS({"v", .max = 1}), "not a number"},
        {WEFT_F32, WEFT_DETAILS({"v", .enumerators = WEFT_ENUMERATORS({"a", 1})}), "integer"},
        {WEFT_U8, WEFT_DETAILS({"v", .enumerators = WEFT_ENUMERATORS({"a", -1})}), "fit"},
        {WEFT_U8, WEFT_DETAILS({"v", .enumerators = WEFT_ENUMERATORS({"a", 1}, {"a", 2})}),
         "twice"},
        {WEFT_U8, WEFT_DETAILS({"v", .extends_bytes = true}), "WEFT_TYPE_ITSELF"},
        {WEFT_U8, WEFT_DETAILS({WEFT_TYPE_ITSELF, .max = 1}), "Bad|only fields"},
        {WEFT_U8, WEFT_DETAILS({"v", .members = byte}), "WEFT_STRUCT"},
        {WEFT_U8, WEFT_DETAILS({"v", .reserved = {1}}), "newer"},
        {WEFT_STRUCT, NULL, "members"},
        {WEFT_STRUCT, WEFT_DETAILS({"v", .members = byte, .struct_size = 3}), "struct_size"},
        {WEFT_STRUCT, WEFT_DETAILS({"v", .members = WEFT_MEMBERS({"b", WEFT_U8, 128, 1})}),
         "outside"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        check_refused(cases[i].type, cases[i].details, WEFT_ERR_INVALID, cases[i].subjects);

    check_refused(WEFT_STRUCT, WEFT_DETAILS({"v", .members = byte, .struct_size = 2}),
                  WEFT_ERR_LIMIT, "WEFT_MAX_FIELDS");
    weft_detail endless[2] = {{"v", .members = WEFT_MEMBERS({"v", WEFT_STRUCT, 0, 1})}};
    endless[0].member_details = endless;
    check_refused(WEFT_STRUCT, endless, WEFT_ERR_LIMIT, "WEFT_MAX_NESTING");
    check_refused(WEFT_STRUCT,
                  WEFT_DETAILS({"v", .formerly = {"1", "2", "3"}, .members = byte,
                                .member_details = WEFT_DETAILS({"b", .formerly = {"4", "5"}})}),
                  WEFT_ERR_LIMIT, "WEFT_MAX_FORMER_NAMES");
}

WORLD_TEST(fields, registering_without_memory_leaves_no_trace) {
    size_t granted = 0;
    for (;; granted++) {
        test_allocator_refuse(&fx.memory, granted, 1);
        const bool made = register_ship(fx.world).id;
        test_allocator_refuse(&fx.memory, 0, 0);
        if (made) break;
        CHECK_REPORTED(WEFT_ERR_NO_MEMORY, "");
        CHECK(!weft_component_find(fx.world, "Boat").id);
    }
    CHECK(granted > 20);
}

WORLD_TEST(fields, names_and_upgrades_alone_do_not_change_the_saved_bytes) {
    const weft_component_desc plain = {"T", 4, .fields = {{"v", WEFT_I32, 0, 4}}};
    weft_component_desc named = plain;
    named.details = WEFT_DETAILS({"v", .formerly = {"u"}},
                                 {WEFT_TYPE_ITSELF, .formerly = {"S"}, .extends_bytes = true});
    weft_buffer a = save_values(&plain, "abc", 1), b = save_values(&named, "abc", 1);
    CHECK(a.bytes[5] == 1 && a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0);
    weft_buffer_free(&a);
    weft_buffer_free(&b);
}
