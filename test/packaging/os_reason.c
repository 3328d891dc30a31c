// A failed file call gives the system's reason, whichever strerror_r() the host's flags select.
#include <errno.h>
#include <string.h>
#include <weft/weft.h>

static void check(void *found, weft_status status, const char *message) {
    *(bool *)found = status == WEFT_ERR_OS && strstr(message, strerror(ENOENT));
}

int main(void) {
    bool found = false;
    weft_world *world = weft_world_create(&(weft_world_desc){.diagnostics = {check, &found}});
    weft_world_save_file(world, "no such folder/world");
    weft_world_destroy(world);
    return found ? 0 : 1;
}
