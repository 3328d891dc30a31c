// What the server and the client share.
#include "game.h"

static float limit(float value, float low, float high) {
    return value > low ? (value < high ? value : high) : low; // A client may send a NaN.
}

static void walk(weft_ctx *ctx, const weft_view *view) {
    const game *const g = weft_ctx_user(ctx);
    const weft_events steps = weft_ctx_events(ctx, g->steps, sizeof(Step));
    Position *const at = WEFT_WRITE(view, Position, 0);
    const Player *const player = WEFT_READ(view, Player, 1);
    WEFT_EACH_ROW(view, i) {
        for (size_t n = 0; n < steps.count; n++) {
            const Step *const step = (const Step *)steps.values + n;
            if (step->client != player[i].client) continue;
            at[i].x = limit(at[i].x + limit(step->dx, -1, 1), 0, SIDE);
            at[i].y = limit(at[i].y + limit(step->dy, -1, 1), 0, SIDE);
        }
    }
}

void game_open(game *g, bool predicts) {
    weft_world *const world = g->world = weft_world_create(NULL);
    const weft_component_desc position = {
        WEFT_LAYOUT(Position), .fields = {WEFT_FIELDS(Position, WEFT_F32, x, y)},
        .details = WEFT_DETAILS({"x", .max = SIDE, .precision = 0.01},
                                {"y", .max = SIDE, .precision = 0.01})};
    const weft_queue_desc step = {
        WEFT_LAYOUT(Step),
        .fields = {WEFT_FIELD(Step, client, WEFT_U32), WEFT_FIELDS(Step, WEFT_F32, dx, dy)}};
    const weft_queue_desc pickup = {
        WEFT_LAYOUT(Pickup),
        .fields = {WEFT_FIELD(Pickup, client, WEFT_U32), WEFT_FIELD(Pickup, coin, WEFT_ENTITY)}};
    g->position = weft_component_register(world, &position);
    g->player = WEFT_COMPONENT_OF(world, Player, WEFT_U32, client, coins);
    g->coin = weft_component_register_plain(world, "Coin", 0, 0);
    g->steps = weft_queue_register(world, &step);
    g->pickups = weft_queue_register(world, &pickup);
    const weft_tag mine = weft_tag_named(world, "mine");
    g->net = (weft_net_desc){.components = {g->position, g->player, g->coin},
                             .events = {{g->pickups, "client"}},
                             .inputs = {g->steps, "client"},
                             .owner = g->player,
                             .owned = mine,
                             .predicted = mine,
                             .unpredicted = {g->player},
                             .interpolated = {g->position}};
    weft_system_desc walking = {.name = "walk",
                                .query = {weft_writes(g->position), weft_reads(g->player)},
                                .access = {weft_consumes(g->steps)},
                                .each = walk,
                                .user = g};
    if (predicts) walking.query[2] = weft_tagged(mine);
    g->sched = weft_sched_create(world, NULL);
    if (!weft_sched_add(g->sched, &walking).id) exit(1);
}

void game_close(game *g) {
    weft_sched_destroy(g->sched);
    weft_world_destroy(g->world);
}

void check_uv(int result, const char *what) {
    if (result >= 0) return;
    fprintf(stderr, "could not %s: %s\n", what, uv_strerror(result));
    exit(1);
}

void lend_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    static char bytes[2048];
    (void)handle, (void)suggested;
    *buffer = uv_buf_init(bytes, sizeof bytes);
}

long number_argument(const char *text, long most) {
    char *end;
    const long number = strtol(text, &end, 10);
    if (*text && !*end && number >= 0 && number <= most) return number;
    fprintf(stderr, "\"%s\" is not a number from 0 to %ld\n", text, most);
    exit(2);
}
