// A room of the arena: its clients' input goes to the inbox, and after each tick each of them gets
// a delta of what is near its ship. The world is touched only before the room is added, and in
// its hooks.
#include "server.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SIGHT 40.0f

// A client's further inputs in a tick are ignored, and a flood drops it.
enum { INPUTS_A_TICK = 4, FLOOD = 1000 };

static void post(game *self, uint32_t seat, uint32_t action, arena_vec direction) {
    const arena_input input = {seat, action, direction};
    weft_room_post(self->server->runtime, self->room, self->arena.input, &input, sizeof input);
}

static bool take_seat(peer *client, uint32_t room) {
    const server *host = client->listener->server;
    for (uint32_t seat = 0; room < host->options.rooms && seat < SEATS; seat++) {
        if (host->games[room].seats[seat]) continue;
        client->game = &host->games[room];
        client->seat = seat;
        client->game->seats[seat] = client;
        return true;
    }
    peer_drop(client, "no seat in that room");
    return false;
}

static bool obey(void *user, const unsigned char *frame, size_t size) {
    peer *client = user;
    request asked;
    if (!parse_request(frame, size, !client->game, &asked)) return false;
    client->heard_ms = uv_now(client->socket.loop);
    client->has_spoken = true;
    if (!client->game) return take_seat(client, asked.room);
    if (++client->inputs <= INPUTS_A_TICK && client->game->room.id)
        post(client->game, client->seat, asked.verb, asked.direction);
    return client->inputs <= FLOOD;
}

const char *game_hear(peer *from, size_t count) {
    if (framer_take(&from->in, count, obey, from)) return NULL;
    return from->inputs > FLOOD ? "flood" : "garbage";
}

static void send_update(peer *client, const weft_snapshot *now, uint64_t tick, weft_entity ship) {
    const game *self = client->game;
    weft_component components[REPLICATED_COUNT];
    list_replicated(&self->arena, components);
    weft_entity near[MAX_SEEN];
    const weft_entity_set saw = {client->seen, client->seen_count};
    const weft_entity_set sees = {near,
                                  ship ? arena_near(&self->arena, ship, SIGHT, near, MAX_SEEN) : 0};
    const weft_selection part = {&sees, components, REPLICATED_COUNT, false};
    const update head = {tick, ship, weft_snapshot_hash(now, &part)};
    const weft_delta_desc delta = {.from = client->has_replica ? self->sent : NULL,
                                   .to = now,
                                   .saw = client->has_replica ? &saw : NULL,
                                   .sees = &sees,
                                   .components = components,
                                   .component_count = REPLICATED_COUNT};
    weft_buffer message = {0};
    const weft_sink sink = weft_buffer_sink(&message);
    uint32_t length = 0;
    if (!sink.write(sink.user, &length, sizeof length) ||
        !sink.write(sink.user, &head, sizeof head) || weft_delta_write(&delta, sink) != WEFT_OK) {
        weft_buffer_free(&message);
        peer_drop(client, "no memory for its update");
        return;
    }
    length = (uint32_t)(message.size - sizeof length);
    memcpy(message.bytes, &length, sizeof length);
    memcpy(client->seen, near, sees.count * sizeof *near);
    client->seen_count = sees.count;
    client->has_replica = true;
    peer_send(client, &message);
}

// Ships follow the seats, so no join or leave can be lost, and those in a checkpoint leave.
static bool match_ships_to_seats(game *self) {
    bool anyone = false;
    for (uint32_t seat = 0; seat < SEATS; seat++) {
        const bool taken = self->seats[seat], has_ship = arena_player_ship(&self->arena, seat);
        if (taken != has_ship)
            post(self, seat, taken ? ARENA_JOIN : ARENA_LEAVE, (arena_vec){0, 0});
        if (taken) self->seats[seat]->inputs = 0;
        anyone |= taken;
    }
    return anyone;
}

static void on_ticked(const weft_room_state *state) {
    game *self = state->user;
    if (self->server->options.watch) self->server->options.watch(state);
    if (!match_ships_to_seats(self)) return;
    if (state->overloaded && state->tick % 2) return; // Sheds half of the updates.
    weft_snapshot *now = weft_snapshot_take(self->arena.world);
    if (!now) return;
    for (uint32_t seat = 0; seat < SEATS; seat++)
        if (self->seats[seat])
            send_update(self->seats[seat], now, state->tick, arena_player_ship(&self->arena, seat));
    weft_snapshot_release(self->sent);
    self->sent = now;
}

static void on_removed(const weft_room_state *state) {
    game *self = state->user;
    weft_room_stats stats;
    weft_room_get_stats(state->runtime, state->room, &stats);
    if (self->server->options.checkpoints &&
        stats.checkpoint_tick != weft_sched_next_tick(state->sched))
        self->server->failed = true;
    self->room = (weft_room){0};
    weft_snapshot_release(self->sent);
    weft_sched_destroy(state->sched);
    weft_world_destroy(self->arena.world);
}

// A checkpoint that cannot be read stops the server, which would otherwise overwrite it.
static bool fill_world(game *self, weft_sched *sched, const char *checkpoint, unsigned seed) {
    weft_world *world = weft_sched_world(sched);
    if (!arena_register(&self->arena, world) || !arena_add_systems(&self->arena, sched))
        return false;
    if (!checkpoint || access(checkpoint, F_OK) != 0)
        return arena_populate(&self->arena, self->server->options.entities, seed);
    if (weft_world_load(world, &(weft_load_desc){.path = checkpoint}) != WEFT_OK) return false;
    fprintf(stderr, "%s resumes at tick %llu\n", checkpoint,
            (unsigned long long)weft_sched_next_tick(sched));
    return true;
}

bool game_open(game *self, unsigned index) {
    const server *host = self->server;
    const char *folder = host->options.checkpoints;
    char path[4200];
    snprintf(path, sizeof path, "%s/room-%u.weft", folder ? folder : "", index);
    weft_world *world = weft_world_create(&(weft_world_desc){.seed = index});
    const weft_room_desc desc = {
        .sched = world ? weft_sched_create(
                             world, &(weft_sched_desc){.executor = weft_pool_executor(host->pool)})
                       : NULL,
        .rate = host->options.rate,
        .checkpoint_path = folder ? path : NULL,
        .checkpoint_every = folder ? host->options.checkpoint_every : 0,
        .on_ticked = on_ticked,
        .on_removed = on_removed,
        .user = self,
    };
    if (desc.sched && fill_world(self, desc.sched, desc.checkpoint_path, index + 1))
        self->room = weft_room_add(host->runtime, &desc);
    if (self->room.id) return true;
    weft_sched_destroy(desc.sched);
    weft_world_destroy(world);
    return false;
}
