// Long names in the text that snapshots give. None is cut inside a character.
#include <stdio.h>
#include <stdlib.h>

#include "test/snapshot/support.h"

/// One letter, and then two-byte characters, so that an even length ends inside one.
static const char *long_name(void) {
    static char name[WEFT_MAX_NAME + 1] = "x";
    for (size_t at = 1; at + 2 <= 201; at += 2) memcpy(name + at, "\xc3\xa9", 3);
    return name;
}

static void check_whole(const char *text) {
    CHECK(strstr(text, "\xc3\xa9"));
    for (const char *at = text; (at = strchr(at, '\xc3')); at++) CHECK(at[1] == '\xa9');
}

WORLD_TEST(text, a_difference_cuts_names_between_characters) {
    const weft_component_desc desc = {
        .name = long_name(), .size = 8, .fields = {{long_name(), WEFT_I64, 0, 8}}};
    const weft_component component = weft_component_register(fx.world, &desc);
    const weft_entity entity = SPAWN(INT(component, 1));
    weft_snapshot *const before = take(fx.world);
    weft_set(fx.world, entity, INT(component, 2));
    weft_snapshot *const after = take(fx.world);
    weft_difference difference;
    CHECK_OK(weft_snapshot_diff(before, after, &difference));
    CHECK_CONTAINS(difference.text, "\xc3\xa9.x\xc3\xa9");
    check_whole(difference.text);
    weft_snapshot_release(before);
    weft_snapshot_release(after);
}

static void check_message(void *user, weft_status status, const char *message) {
    (void)user;
    CHECK_EQ(status, WEFT_ERR_FORMAT);
    check_whole(message);
    fx.n[0]++;
}

WORLD_TEST(text, a_load_cuts_its_path_between_characters) {
    weft_world *const world = weft_world_create(&(weft_world_desc){.diagnostics = {check_message}});
    for (int shift = 0; shift < 2; shift++) {
        char path[2 * WEFT_MAX_NAME] = "/tmp";
        // Enough slashes to put the end of the message's room for a path inside the name.
        const size_t name_at = WEFT_MAX_NAME - 100 + (size_t)shift;
        memset(path + 4, '/', name_at - 4);
        (void)snprintf(path + name_at, sizeof path - name_at, "%sXXXXXX", long_name());
        FILE *const file = fdopen(mkstemp(path), "w");
        CHECK(file && fputs("no snapshot", file) >= 0 && fclose(file) == 0);
        CHECK_EQ(weft_world_load(world, &(weft_load_desc){.path = path}), WEFT_ERR_FORMAT);
        CHECK_OK(remove(path));
    }
    CHECK_EQ(fx.n[0], 2);
    weft_world_destroy(world);
}
