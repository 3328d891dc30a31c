// udp-client PORT COINS: joins the server on loopback, and runs east until it has so many coins.
#include "game.h"

static game g;
static weft_client *client;
static weft_reader *pickups;
static uv_udp_t udp;
static long coins, wanted, quiet;

static void on_datagram(uv_udp_t *handle, ssize_t size, const uv_buf_t *buffer,
                        const struct sockaddr *from, unsigned flags) {
    (void)handle, (void)from, (void)flags;
    if (size > 0 && !weft_client_receive(client, buffer->base, (size_t)size)) quiet = 0;
}

static void on_tick(uv_timer_t *timer) {
    if (weft_client_get_stats(client)->states)
        weft_client_input(client, &(Step){.dx = 1}, sizeof(Step));
    weft_client_predict(client, g.sched, TICK_MS / 1000.0);
    const weft_packet packet = weft_client_packet(client);
    const uv_buf_t bytes = uv_buf_init((char *)packet.bytes, (unsigned)packet.size);
    uv_udp_try_send(&udp, &bytes, 1, NULL);
    coins += (long)weft_reader_take(pickups, sizeof(Pickup)).count;
    if (coins < wanted && ++quiet < QUIET_TICKS) return;
    uv_close((uv_handle_t *)timer, NULL);
    uv_close((uv_handle_t *)&udp, NULL);
}

/// A game would draw here: its own player as predicted, and all else as it was a moment ago.
static void show(weft_ctx *ctx, const weft_view *view) {
    const double tick = weft_client_get_stats(client)->view_tick;
    const Position *const predicted = WEFT_READ(view, Position, 0);
    const Player *const player = WEFT_READ(view, Player, 1);
    WEFT_EACH_ROW(view, i) {
        const weft_entity entity = weft_view_entity(view, i);
        Position at = predicted[i];
        const bool mine = weft_ctx_has_tag(ctx, entity, g.net.owned);
        if (!mine) weft_client_interpolate(client, entity, g.position, tick, &at, sizeof at);
        printf("%s at %.2f, %.2f with %u coins\n", mine ? "I am" : "another is", at.x, at.y,
               player[i].coins);
    }
}

int main(int argc, char **argv) {
    if (argc != 3) return fputs("usage: udp-client PORT COINS\n", stderr), 2;
    struct sockaddr_in address;
    uv_ip4_addr("127.0.0.1", (int)number_argument(argv[1], 65535), &address);
    wanted = number_argument(argv[2], 49);
    check_uv(uv_udp_init(uv_default_loop(), &udp), "open a socket");
    check_uv(uv_udp_connect(&udp, (const void *)&address), "connect");
    check_uv(uv_udp_getsockname(&udp, (void *)&address, &(int){sizeof address}), "find the port");
    check_uv(uv_udp_recv_start(&udp, lend_buffer, on_datagram), "receive");

    game_open(&g, true);
    g.net.session_key = ntohs(address.sin_port);
    pickups = weft_reader_create(g.world, weft_consumes(g.pickups));
    if (!pickups || !(client = weft_client_create(g.world, &g.net))) return 1;
    uv_timer_t timer;
    uv_timer_init(uv_default_loop(), &timer);
    uv_timer_start(&timer, on_tick, 0, TICK_MS);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);

    const weft_query_desc players = {.terms = {weft_reads(g.position), weft_reads(g.player)}};
    weft_query_each(weft_query_create(g.world, &players), show, NULL);
    if (coins < wanted) fputs("the server does not answer\n", stderr);
    weft_client_destroy(client);
    game_close(&g);
    return uv_loop_close(uv_default_loop()) || coins < wanted;
}
