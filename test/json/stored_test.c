// version1.json is a world as version 1 of the writer gave it. It must always load.
#include <stdio.h>

#include "test/json/support.h"

#define STORED WEFT_SOURCE_DIR "/test/json/version1.json"

GAME_TEST(stored, version_1_loads) {
    CHECK_OK(weft_json_load_file(fx.world, STORED));
    CHECK(AT("flagship", Health, health).most == 300 && AT("Cruiser", Health, health).hp == 80);
    CHECK(AT("flagship/right", Aim, aim).at == named("raider"));
    CHECK(AT("raider", Numbers, numbers).u64 == UINT64_MAX);
    CHECK(!strcmp(AT("raider", Sign, sign).text, "né"));
    CHECK(WEFT_ELEMENTS(&AT("raider", Cargo, cargo))->maker == named("flagship/left"));
    CHECK(*AT("raider", Secret, secret).number == 42);
    CHECK_EQ(weft_presence_of(fx.world, named("raider"), gx.health), WEFT_DISABLED);
    CHECK(!weft_active(fx.world, named("flagship/left")));
    CHECK_EQ(count_of(weft_required(weft_prefab_marker(fx.world))), 6);
    CHECK(WEFT_EDIT_RESOURCE(fx.world, Rules, gx.rules)->boss == named("raider"));
}

GAME_TEST(stored, version_1_is_still_what_is_written) {
    static char text[8192];
    FILE *const file = fopen(STORED, "rb");
    CHECK(file && fread(text, 1, sizeof text - 1, file) && fclose(file) == 0);
    weft_world *const world = weft_world_create(NULL); // It has none of the fixture's resources.
    game_register(world);
    CHECK_OK(weft_json_load_file(world, STORED));
    cr_assert_str_eq(written((weft_json_write_desc){.from = weft_world_contents(world)}), text);
    weft_world_destroy(world);
}
