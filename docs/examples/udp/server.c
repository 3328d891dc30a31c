// udp-server PORT SECONDS: serves the game on loopback. With port 0 it takes a free one.
// An address is a connection, and its port the session's key: a real server needs a handshake.
#include "game.h"

enum { SEATS = 64, SIGHT = 30, COIN_GAP = 4 };

static game g;
static weft_sender *sender;
static uv_udp_t udp;
static uint64_t last_tick;
static struct seat {
    struct sockaddr_in address;
    weft_entity avatar; // 0 in a free seat.
} seats[SEATS + 1];

static void pick_up(weft_ctx *ctx, const weft_view *view) {
    const weft_points *const coins = weft_ctx_points(ctx, *(const weft_space *)weft_ctx_user(ctx));
    const Position *const at = WEFT_READ(view, Position, 0);
    Player *const player = WEFT_WRITE(view, Player, 1);
    WEFT_EACH_ROW(view, i) {
        const weft_found near =
            weft_ctx_within(ctx, *(const weft_space *)weft_ctx_user(ctx), &at[i], 1);
        for (size_t n = 0; n < near.count; n++, player[i].coins++) {
            WEFT_EMIT(ctx, g.pickups, (Pickup){player[i].client, coins->entities[near.points[n]]});
            weft_cmd_despawn(ctx, coins->entities[near.points[n]]);
        }
    }
}

/// Returns the client's number, or 0 if the server is full.
static uint32_t seat_of(const struct sockaddr_in *from) {
    uint32_t vacant = 0;
    for (uint32_t client = SEATS; client; client--) {
        if (!seats[client].avatar) vacant = client;
        if (seats[client].avatar && !memcmp(&seats[client].address, from, sizeof *from))
            return client;
    }
    if (!vacant || weft_sender_add(sender, vacant, ntohs(from->sin_port))) return 0;
    weft_sender_set_interest(sender, vacant, &(weft_interest){.radius = SIGHT});
    const Position start = {0, (float)(vacant % 50 * COIN_GAP)};
    seats[vacant] = (struct seat){*from, WEFT_SPAWN(g.world, WEFT_VALUE(g.position, start),
                                                    WEFT_VALUE(g.player, (Player){vacant, 0}))};
    return vacant;
}

static void on_datagram(uv_udp_t *handle, ssize_t size, const uv_buf_t *buffer,
                        const struct sockaddr *from, unsigned flags) {
    (void)handle, (void)flags;
    const uint32_t client = size > 0 ? seat_of((const void *)from) : 0;
    if (client) weft_sender_receive(sender, client, buffer->base, (size_t)size);
}

static void on_tick(uv_timer_t *timer) {
    const weft_events steps = weft_sender_take_inputs(sender, weft_sched_next_tick(g.sched));
    for (size_t i = 0; i < steps.count; i++)
        weft_emit(g.world, g.steps, (const Step *)steps.values + i, sizeof(Step));
    weft_sched_tick(g.sched, TICK_MS / 1000.0);
    weft_sender_capture(sender, weft_sched_next_tick(g.sched));
    weft_sender_write(sender);
    for (uint32_t client = 1; client <= SEATS; client++) {
        if (!seats[client].avatar) continue;
        const weft_packet packet = weft_sender_packet(sender, client);
        const uv_buf_t bytes = uv_buf_init((char *)packet.bytes, (unsigned)packet.size);
        if (packet.size) uv_udp_try_send(&udp, &bytes, 1, (const void *)&seats[client].address);
        const weft_session_stats *const stats = weft_sender_get_stats(sender, client);
        if (!stats->status && stats->silence < QUIET_TICKS) continue;
        weft_sender_remove(sender, client);
        weft_despawn(g.world, seats[client].avatar);
        seats[client].avatar = 0;
    }
    if (weft_sched_next_tick(g.sched) < last_tick) return;
    uv_close((uv_handle_t *)timer, NULL);
    uv_close((uv_handle_t *)&udp, NULL);
}

int main(int argc, char **argv) {
    if (argc != 3) return fputs("usage: udp-server PORT SECONDS\n", stderr), 2;
    struct sockaddr_in address;
    uv_ip4_addr("127.0.0.1", (int)number_argument(argv[1], 65535), &address);
    last_tick = (uint64_t)number_argument(argv[2], 1000000) * 1000 / TICK_MS;

    game_open(&g, false);
    weft_space_desc field = {"field",  g.position,           2,
                             WEFT_F32, .high = {SIDE, SIDE}, .reach = COIN_GAP};
    g.net.space = weft_space_register(g.world, &field);
    field.name = "coins";
    field.filter[0] = weft_required(g.coin);
    weft_space coins = weft_space_register(g.world, &field);
    weft_sched_add_sync(g.sched, &(weft_sync_desc){"index", .spaces = {coins}});
    weft_sched_add(g.sched,
                   &(weft_system_desc){.name = "pick up",
                                       .query = {weft_reads(g.position), weft_writes(g.player)},
                                       .access = {weft_searches(coins), weft_emits(g.pickups)},
                                       .each = pick_up,
                                       .user = &coins});
    for (int y = 0; y < SIDE; y += COIN_GAP) {
        for (int x = COIN_GAP; x < SIDE; x += COIN_GAP)
            WEFT_SPAWN(g.world, WEFT_VALUE(g.position, (Position){x, y}), weft_zeroed(g.coin));
    }
    if (!(sender = weft_sender_create(g.world, &g.net))) return 1;

    uv_timer_t timer;
    check_uv(uv_udp_init(uv_default_loop(), &udp), "open a socket");
    check_uv(uv_udp_bind(&udp, (const void *)&address, 0), "bind the port");
    check_uv(uv_udp_getsockname(&udp, (void *)&address, &(int){sizeof address}), "find the port");
    check_uv(uv_udp_recv_start(&udp, lend_buffer, on_datagram), "receive");
    uv_timer_init(uv_default_loop(), &timer);
    uv_timer_start(&timer, on_tick, 0, TICK_MS);
    printf("port %d\n", ntohs(address.sin_port));
    fflush(stdout);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    weft_sender_destroy(sender);
    game_close(&g);
    return uv_loop_close(uv_default_loop()) != 0;
}
