// inspect-subject PORT SHIPS [SAVE]: a fleet in a room, with an inspector whose token is
// WEFT_TOKEN. With no token it is read-only. With a path, it saves after as many ticks as PORT
// says, and ends.
#include <stdio.h>
#include <stdlib.h>

#include "test/inspect/fleet.h"

int main(int argc, char **argv) {
    if (argc < 3) return 2;
    const unsigned long port = strtoul(argv[1], NULL, 10);
    fleet made = fleet_create(strtoul(argv[2], NULL, 10), NULL, NULL);
    if (argc > 3) {
        for (unsigned long i = 0; i < port; i++) weft_sched_tick(made.sched, 1);
        const weft_status status = weft_world_save_file(made.world, argv[3]);
        fleet_destroy(&made);
        return status != WEFT_OK;
    }
    weft_pool *const pool = weft_pool_create(&(weft_pool_desc){.workers = 2});
    weft_runtime *const runtime = weft_runtime_create(&(weft_runtime_desc){.pool = pool});
    weft_room_add(runtime, &(weft_room_desc){.sched = made.sched, .name = MARKUP, .rate = 30});
    const char *const token = getenv("WEFT_TOKEN");
    const weft_inspector *const inspector =
        weft_inspector_create(&(weft_inspector_desc){.runtime = runtime,
                                                     .title = "Fleet",
                                                     .port = (uint16_t)port,
                                                     .control = token,
                                                     .token = token});
    if (!inspector) return 1;
    puts(weft_inspector_url(inspector));
    fflush(stdout);
    return weft_runtime_run(runtime) != WEFT_OK; // Until it is killed.
}
