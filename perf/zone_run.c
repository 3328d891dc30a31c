// Drives the zone's server and clients in one process. Only the server's calls are timed.
#include "perf/zone_run.h"

#include "perf/output.h"
#include "perf/scenes/dice.h"
#include "perf/scenes/lossy_link.h"
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

enum {
    LATE_JOIN_TICK = 60, // For a tenth of the clients.
    TURN_EVERY = 20,
    CAST_EVERY = 30,
    MOST_DRAIN_TICKS = 60 * ZONE_RATE,
    CHECK_EVERY = 5,
};

typedef struct player {
    uint32_t number, commands;
    weft_entity avatar; // In the server's world; 0 until it joins.
    zone_game game;
    weft_world *world;
    weft_sched *sched;
    weft_client *client;
    lossy_link down, up;
} player;

struct zone_run {
    const scene_setup *setup;
    zone_options options;
    uint64_t seed, now;
    weft_sender *sender;
    player *players;
    bool playing;
    uint64_t systems_ns, sender_ns, capture_ns;
    uint64_t packet_bytes_max, packet_hash, visible, frames, fresh_frames;
};

const char *zone_options_resolve(zone_options *options) {
    const char *const set = options->clients                    ? "--clients"
                            : options->loss >= 0                ? "--loss"
                            : options->reorder >= 0             ? "--reorder"
                            : options->latency_ms != UINT64_MAX ? "--latency"
                                                                : NULL;
    if (!options->clients) options->clients = 200;
    if (options->loss < 0) options->loss = 0;
    if (options->reorder < 0) options->reorder = 0;
    if (options->latency_ms == UINT64_MAX) options->latency_ms = 0;
    return set;
}

/// The CPU time of all threads. The kernel adds another's only when it stops, so if workers have
/// just been at work, this first lets them fall asleep.
static uint64_t cpu_ns(const zone_run *run, bool after_workers) {
    if (after_workers && run->setup->executor.workers > 1)
        nanosleep(&(struct timespec){0, 200000}, NULL);
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

zone_run *zone_run_open(const scene_setup *setup, const zone_options *options, uint64_t seed) {
    zone_run *const run = calloc(1, sizeof *run);
    player *const players = calloc(options->clients, sizeof *players);
    weft_net_desc desc;
    zone_describe(setup->state, &desc);
    desc.executor = setup->executor;
    weft_sender *const sender = run && players ? weft_sender_create(setup->world, &desc) : NULL;
    if (!sender) {
        if (!run || !players) complain("out of memory");
        free(run);
        free(players);
        return NULL;
    }
    *run = (zone_run){setup, *options, seed, .sender = sender, .players = players, .playing = true};
    return run;
}

void zone_run_close(zone_run *run) {
    if (!run) return;
    for (player *one = run->players; one < run->players + run->options.clients; one++) {
        weft_client_destroy(one->client);
        weft_sched_destroy(one->sched);
        weft_world_destroy(one->world);
        link_free(&one->down);
        link_free(&one->up);
    }
    weft_sender_destroy(run->sender);
    free(run->players);
    free(run);
}

static bool join(zone_run *run, player *one) {
    one->number = (uint32_t)(one - run->players) + 1;
    uint64_t dice = run->seed;
    dice = dice_roll(&dice) + one->number;
    one->down = one->up = (lossy_link){.lag = (run->options.latency_ms * ZONE_RATE + 1000) / 2000,
                                       .loss = run->options.loss,
                                       .reorder = run->options.reorder};
    one->down.dice = dice_roll(&dice);
    one->up.dice = dice_roll(&dice);
    if (!(one->world = weft_world_create(NULL)) ||
        !(one->sched = weft_sched_create(one->world, &(weft_sched_desc){.linear = true})) ||
        !zone_install_client(&one->game, one->sched)) {
        return false;
    }
    weft_net_desc desc;
    zone_describe(&one->game, &desc);
    desc.session_key = dice_roll(&dice);
    const float x = dice_fraction(&dice) * ZONE_SIDE, y = dice_fraction(&dice) * ZONE_SIDE;
    one->avatar =
        zone_spawn_player(run->setup->state, run->setup->world, one->number, (zone_vector){x, y});
    return one->avatar && (one->client = weft_client_create(one->world, &desc)) &&
           !weft_sender_add(run->sender, one->number, desc.session_key) &&
           !weft_sender_set_interest(run->sender, one->number,
                                     &(weft_interest){.radius = ZONE_RADIUS});
}

#define EACH_JOINED(run, one)                                                                      \
    for (player *one = (run)->players;                                                             \
         one < (run)->players + (run)->options.clients && one->client; one++)

static bool receive_inputs(zone_run *run) {
    const zone_game *const game = run->setup->state;
    const uint64_t start = cpu_ns(run, false);
    bool ok = true;
    EACH_JOINED(run, one) {
        for (weft_packet packet; link_receive(&one->up, run->now, &packet);)
            ok &= !weft_sender_receive(run->sender, one->number, packet.bytes, packet.size);
    }
    const weft_events inputs = weft_sender_take_inputs(run->sender, run->now);
    for (size_t i = 0; run->playing && i < inputs.count; i++) {
        ok &= !weft_emit(run->setup->world, game->commands, (const zone_command *)inputs.values + i,
                         sizeof(zone_command));
    }
    run->sender_ns += cpu_ns(run, false) - start;
    return ok;
}

static bool send_states(zone_run *run, uint64_t start) {
    if (weft_sender_capture(run->sender, run->now + 1)) return false;
    run->capture_ns += cpu_ns(run, false) - start;
    if (weft_sender_write(run->sender)) return false;
    run->sender_ns += cpu_ns(run, true) - start;
    EACH_JOINED(run, one) {
        const weft_packet packet = weft_sender_packet(run->sender, one->number);
        if (!link_send(&one->down, run->now, packet)) return complain("out of memory");
        if (packet.size > run->packet_bytes_max) run->packet_bytes_max = packet.size;
        run->visible += weft_sender_get_stats(run->sender, one->number)->visible;
        // A packet starts with its checksum.
        for (size_t i = 0; i < sizeof(uint64_t); i++)
            run->packet_hash += (uint64_t)((const uint8_t *)packet.bytes)[i] << 8 * i;
        run->packet_hash = dice_roll(&run->packet_hash);
    }
    return true;
}

static bool give_command(const zone_run *run, player *one) {
    uint64_t dice = run->seed ^ ((uint64_t)one->number << 32 | run->now / TURN_EVERY);
    const float x = dice_fraction(&dice) * 30 - 15, y = dice_fraction(&dice) * 30 - 15;
    const zone_command command = {
        0, ++one->commands, (run->now + one->number) % CAST_EVERY == 0, {x, y}};
    return !weft_client_input(one->client, &command, sizeof command);
}

static bool update_client(zone_run *run, player *one) {
    const weft_client_stats *const stats = weft_client_get_stats(one->client);
    const uint64_t states = stats->states;
    for (weft_packet packet; link_receive(&one->down, run->now, &packet);) {
        if (weft_client_receive(one->client, packet.bytes, packet.size)) return false;
    }
    run->frames += states > 0;
    run->fresh_frames += states > 0 && stats->states > states;
    // A player gives commands once its clock is set, and while the server answers.
    const bool commands = run->playing && stats->predicted_tick &&
                          stats->predicted_tick < stats->confirmed_tick + WEFT_NET_MAX_LEAD;
    if ((commands && !give_command(run, one)) ||
        weft_client_predict(one->client, one->sched, ZONE_DT))
        return false;
    return link_send(&one->up, run->now, weft_client_packet(one->client)) ||
           complain("out of memory");
}

bool zone_run_tick(zone_run *run, measurement *taken) {
    const uint64_t clients = run->options.clients;
    for (uint64_t i = 0; run->playing && i < clients; i++) {
        if (run->now == (i < clients - clients / 10 ? 0 : LATE_JOIN_TICK) &&
            !join(run, &run->players[i]))
            return false;
    }
    if (!receive_inputs(run)) return false;
    const uint64_t start = cpu_ns(run, false);
    if (run->playing && !measure_tick(taken, run->setup->sched, NULL)) return false;
    const uint64_t ticked = cpu_ns(run, run->playing);
    run->systems_ns += ticked - start;
    if (!send_states(run, ticked)) return false;
    EACH_JOINED(run, one) {
        if (!update_client(run, one)) return false;
    }
    run->now++;
    return true;
}

static uint64_t wait_percentile(const uint64_t waits[WEFT_NET_WAITS], double share) {
    uint64_t total = 0, ticks = 0;
    for (size_t i = 0; i < WEFT_NET_WAITS; i++) total += waits[i];
    for (uint64_t within = waits[0]; (double)within < share * (double)total;)
        within += waits[++ticks];
    return ticks;
}

static zone_results results_so_far(const zone_run *run) {
    uint64_t waits[WEFT_NET_WAITS] = {0};
    double packets = 0, bytes = 0, inputs = 0, mispredictions = 0, late = 0;
    EACH_JOINED(run, one) {
        const weft_session_stats *const session = weft_sender_get_stats(run->sender, one->number);
        for (size_t i = 0; i < WEFT_NET_WAITS; i++) waits[i] += session->waits[i];
        packets += (double)session->packets;
        bytes += (double)session->bytes;
        late += (double)session->late_inputs;
        inputs += (double)weft_client_get_stats(one->client)->inputs;
        mispredictions += (double)weft_client_get_stats(one->client)->mispredictions;
    }
    const double million_ticks = 1e6 * (double)run->now;
    return (zone_results){.clients = run->options.clients,
                          .packet_bytes_max = run->packet_bytes_max,
                          .wait_ticks_p99 = wait_percentile(waits, 0.99),
                          .packet_hash = run->packet_hash,
                          .packet_bytes_mean = bytes / packets,
                          .fresh_share = (double)run->fresh_frames / (double)run->frames,
                          .visible_mean = (double)run->visible / packets,
                          .mispredicted_share = mispredictions / inputs,
                          .late_share = late / inputs,
                          .systems_ms = (double)run->systems_ns / million_ticks,
                          .sender_ms = (double)run->sender_ns / million_ticks,
                          .capture_ms = (double)run->capture_ns / million_ticks};
}

static bool has_converged(const zone_run *run) {
    EACH_JOINED(run, one) {
        if (!zone_is_mirrored(run->setup->state, run->setup->world, one->avatar, &one->game,
                              one->world, one->client))
            return false;
    }
    return true;
}

bool zone_run_drain(zone_run *run, zone_results *results) {
    *results = results_so_far(run);
    run->playing = false;
    // The clients go on predicting, so each must find out that it ran past the end.
    EACH_JOINED(run, one) {
        for (size_t i = 0; i < weft_sched_count(one->sched); i++)
            weft_sched_set_enabled(one->sched, weft_sched_system_at(one->sched, i)->system, false);
    }
    while (!(results->converged = has_converged(run)) && results->drain_ticks < MOST_DRAIN_TICKS) {
        for (int i = 0; i < CHECK_EVERY; i++, results->drain_ticks++) {
            if (!zone_run_tick(run, NULL)) return false;
        }
    }
    return true;
}

void print_zone_text(const zone_results *results) {
    printf("clients    %" PRIu64 ", seeing %.1f entities each\n", results->clients,
           results->visible_mean);
    printf("packets    mean %.1f bytes, max %" PRIu64 "; 99%% of changes wait at most %" PRIu64
           " ticks\n",
           results->packet_bytes_mean, results->packet_bytes_max, results->wait_ticks_p99);
    printf("fresh      %.1f%% of the clients' ticks\n", 100 * results->fresh_share);
    printf("inputs     %.2f%% mispredicted, %.2f%% late\n", 100 * results->mispredicted_share,
           100 * results->late_share);
    printf("CPU ms     sender %.3f (capture %.3f), systems %.3f, ratio %.2f\n", results->sender_ms,
           results->capture_ms, results->systems_ms, results->sender_ms / results->systems_ms);
    printf("converged  %s %" PRIu64 " more ticks\n",
           results->converged ? "yes, within" : "no, not in", results->drain_ticks);
}

void zone_json(json_writer *json, const zone_results *results) {
    json_unsigned(json, "clients", results->clients);
    json_unsigned(json, "packet_bytes_max", results->packet_bytes_max);
    json_number(json, "packet_bytes_mean", results->packet_bytes_mean);
    json_hash(json, "packet_hash", results->packet_hash);
    json_number(json, "fresh_share", results->fresh_share);
    json_bool(json, "converged", results->converged);
    json_unsigned(json, "drain_ticks", results->drain_ticks);
    json_number(json, "visible_mean", results->visible_mean);
    json_unsigned(json, "wait_ticks_p99", results->wait_ticks_p99);
    json_number(json, "cpu_ratio", results->sender_ms / results->systems_ms);
    json_number(json, "sender_cpu_ms", results->sender_ms);
    json_number(json, "capture_cpu_ms", results->capture_ms);
    json_number(json, "systems_cpu_ms", results->systems_ms);
    json_number(json, "mispredicted_share", results->mispredicted_share);
    json_number(json, "late_input_share", results->late_share);
}
