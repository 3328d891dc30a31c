// A change is noted by its members, so that tests do not depend on its wording.
#include "test/types/support.h"

#include <stdio.h>

char changes[4096];

static void note(const weft_load_change *change, void *user) {
    static const char *const kinds[] = {"renamed", "converted", "added", "upgraded",
                                        "dropped", "lost",      "unfit"};
    char slot[16] = "";
    if (change->entity) (void)snprintf(slot, sizeof slot, "@%u", (uint32_t)change->entity);
    const size_t length = strlen(changes);
    (void)snprintf(changes + length, sizeof changes - length, "%s %s%s%s%s%s%s;",
                   kinds[change->kind], change->name ? change->name : "", change->field ? "." : "",
                   change->field ? change->field : "", change->former ? "<" : "",
                   change->former ? change->former : "", slot);
    CHECK(*change->text);
    ++*(_Atomic int64_t *)user;
}

weft_status load_noting(weft_world *world, weft_buffer bytes, weft_load_desc desc) {
    *changes = 0;
    fx.n[0] = 0;
    desc.bytes = bytes.bytes;
    desc.size = bytes.size;
    desc.on_change = note;
    desc.user = (void *)&fx.n[0];
    return weft_world_load(world, &desc);
}

weft_buffer save_values(const weft_component_desc *desc, const void *values, size_t count) {
    weft_world *const world = bare_world();
    const weft_value value =
        weft_value_of(weft_component_register(world, desc), values, desc->size);
    CHECK_OK(weft_spawn_many(world, count, &value, 1, NULL));
    const weft_buffer bytes = bytes_of(world);
    weft_world_destroy(world);
    return bytes;
}
