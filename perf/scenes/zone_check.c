// Comparing a client's world with what the server's should show it, by brute force.
#include "perf/scenes/zone_game.h"
#include <math.h>

typedef struct checking {
    const zone_game *server, *mirrors;
    weft_world *server_world, *client_world;
    const weft_client *client;
    zone_vector centre;
    size_t seen;
    bool same;
} checking;

/// Half a step, and half of a float's own step at the zone's edge.
static bool same_vector(const zone_vector *a, const zone_vector *b, double precision) {
    const double most = precision / 2 + 0x1p-14;
    return a && b ? fabs((double)a->x - b->x) <= most && fabs((double)a->y - b->y) <= most : a == b;
}

static bool same_bytes(const void *a, const void *b, size_t size) {
    return a && b ? memcmp(a, b, size) == 0 : a == b;
}

static bool same_mount(const checking *check, weft_entity remote, weft_entity local) {
    weft_pairs theirs = weft_pairs_of(check->server_world, check->server->rides, remote, 0);
    weft_pairs ours = weft_pairs_of(check->client_world, check->mirrors->rides, local, 0);
    const weft_entity mount =
        weft_pairs_next(&theirs) ? weft_client_local(check->client, theirs.target) : 0;
    if (!weft_pairs_next(&ours)) return !mount;
    return ours.target == mount && same_bytes(theirs.payload, ours.payload, sizeof(zone_vector)) &&
           !weft_pairs_next(&ours);
}

#define BOTH(Type, component)                                                                      \
    WEFT_GET(check->server_world, remote, Type, check->server->component),                         \
        WEFT_GET(check->client_world, local, Type, check->mirrors->component)

static bool same_health(const checking *check, const zone_health *theirs, const zone_health *ours) {
    return ours && theirs->points == ours->points && theirs->most == ours->most &&
           weft_client_local(check->client, theirs->last_hit) == ours->last_hit;
}

static bool same_name(const zone_name *a, const zone_name *b) {
    return b && a->count == b->count && same_bytes(WEFT_ELEMENTS(a), WEFT_ELEMENTS(b), a->count);
}

static void check_rows(weft_ctx *ctx, const weft_view *view) {
    checking *const check = weft_ctx_user(ctx);
    const zone_vector *const at = WEFT_READ(view, zone_vector, 0);
    WEFT_EACH_ROW(view, i) {
        if (!(zone_distance_squared(at[i], check->centre) < ZONE_RADIUS * ZONE_RADIUS)) continue;
        const weft_entity remote = weft_view_entity(view, i),
                          local = weft_client_local(check->client, remote);
        check->seen++;
        check->same = check->same && local &&
                      same_vector(BOTH(zone_vector, position), ZONE_PRECISION) &&
                      same_vector(BOTH(zone_vector, velocity), ZONE_SPEED_PRECISION) &&
                      same_health(check, BOTH(zone_health, health)) &&
                      same_bytes(BOTH(uint32_t, kind), sizeof(uint32_t)) &&
                      same_bytes(BOTH(zone_player, player), sizeof(zone_player)) &&
                      same_name(BOTH(zone_name, name)) && same_mount(check, remote, local);
    }
}

bool zone_is_mirrored(const zone_game *server, weft_world *server_world, weft_entity avatar,
                      const zone_game *mirrors, weft_world *client_world,
                      const weft_client *client) {
    checking check = {server,
                      mirrors,
                      server_world,
                      client_world,
                      client,
                      *WEFT_GET(server_world, avatar, zone_vector, server->position),
                      0,
                      true};
    weft_query *const placed = weft_query_create(
        server_world, &(weft_query_desc){.terms = {weft_reads(server->position)}});
    const bool checked = placed && weft_query_each(placed, check_rows, &check) == WEFT_OK;
    weft_query_destroy(placed);
    return checked && check.same && check.seen == weft_world_count(client_world);
}
