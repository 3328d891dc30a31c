// Each of a client's packets measures the latency and the two clocks' difference together, so the
// worst of the recent ones says which tick to be at. Small errors are made up by a tick more or
// less in an update, and large ones by a jump.
#include "ecs/net/clock.h"

enum { JUMP_TICKS = 16 };

static int64_t worst_offset(const weft_client *client) {
    int64_t worst = client->offsets[0];
    for (size_t i = 1; i < min_size(client->offset_count, CLOCK_SAMPLES); i++) {
        if (client->offsets[i] > worst) worst = client->offsets[i];
    }
    return worst;
}

void weft__clock_hear(weft_client *client, uint32_t update, uint64_t tick) {
    if (update <= client->heard_update) return;
    client->heard_update = update;
    const int64_t offset = (int64_t)tick - update;
    if (client->offset_count && offset < worst_offset(client) - JUMP_TICKS)
        client->offset_count = 0;
    client->offsets[client->offset_count++ % CLOCK_SAMPLES] = offset;
}

static void move_view(weft_client *client) {
    weft_client_stats *const stats = &client->stats;
    const double confirmed = (double)stats->confirmed_tick;
    const double error = confirmed - client->delay - (stats->view_tick + 1);
    stats->view_tick += 1 + (fabs(error) > JUMP_TICKS || !client->running ? error : error / 16);
    if (stats->view_tick > confirmed) stats->view_tick = confirmed;
}

static void jump(weft_client *client, int64_t tick) {
    client->stats.predicted_tick = (uint64_t)tick;
    client->must_redo = client->running = true;
    for (uint32_t number = client->inputs_applied; number != client->inputs_timed; number++) {
        uint64_t *const timed = &client->input_ticks[number % WEFT_NET_MAX_INPUTS];
        if (*timed > (uint64_t)tick) *timed = (uint64_t)tick;
    }
}

uint32_t weft__clock_advance(weft_client *client) {
    client->updates++;
    if (client->stats.states) move_view(client);
    if (!client->offset_count) return 0;
    const int64_t least = (int64_t)client->stats.confirmed_tick, most = least + WEFT_NET_MAX_LEAD;
    // The tick that this update should run.
    int64_t wanted = worst_offset(client) + client->updates + client->margin;
    wanted = wanted < least ? least : wanted > most ? most : wanted;
    int64_t tick = (int64_t)client->stats.predicted_tick;
    if (!client->running || tick < least || tick > most || tick < wanted - JUMP_TICKS ||
        tick > wanted + JUMP_TICKS) {
        jump(client, tick = wanted);
    }
    if (tick == most || tick > wanted + 1) return 0;
    return tick < wanted && tick + 2 <= most ? 2 : 1;
}
