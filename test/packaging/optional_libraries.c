// Links each optional library from the installed package. The last two calls are refused.
#include <weft/weft.h>

int main(void) {
    weft_world *const world = weft_world_create(NULL);
    static const char scene[] = "{\"entities\": [{}]}";
    const weft_status status =
        weft_json_load(world, &(weft_json_load_desc){.text = scene, .size = sizeof scene - 1});
    const bool loaded = status == WEFT_OK && weft_world_count(world) == 1;
    weft_world_destroy(world);
    return !loaded || weft_cluster_create(NULL) || weft_inspector_create(NULL);
}
