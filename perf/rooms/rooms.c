// weft-bench rooms: the example server under load, then one idle room. The clients have a process
// of their own, so the CPU and the memory are the server's alone.
#include "docs/examples/server/client.h"
#include "docs/examples/server/server.h"
#include "perf/commands.h"
#include "perf/flags.h"
#include "perf/hardware.h"
#include "perf/output.h"
#include "perf/rooms/watch.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { IDLE_RATE = 60, MAX_IDLE_SECONDS = 10, WARM_UP_MS = 1000 };

typedef struct settings {
    uint64_t rooms, entities, rate, clients, workers, seconds;
    bool json;
} settings;

typedef struct client_tally {
    uint64_t updates, faults;
} client_tally;

typedef struct results {
    measurement busy, idle;
    client_tally clients;
    uint64_t workers, overruns, slips, failures, clients_left;
} results;

// In the child: hears the port, plays until the server closes, and answers with the tally.
static int run_clients(const settings *asked, int channel) {
    unsigned port;
    uv_loop_t loop;
    if (read(channel, &port, sizeof port) != sizeof port || uv_loop_init(&loop) != 0)
        return EXIT_FAILURE;
    client *clients = calloc(asked->clients + 1, sizeof *clients);
    if (!clients) return EXIT_FAILURE;
    for (uint64_t i = 0; i < asked->clients; i++) {
        clients[i].room = (uint32_t)(i % asked->rooms);
        client_start(&clients[i], &loop, server_defaults.host, port);
    }
    uv_run(&loop, UV_RUN_DEFAULT);
    client_tally tally = {0};
    for (uint64_t i = 0; i < asked->clients; i++) {
        tally.updates += clients[i].updates;
        if (clients[i].fault && !tally.faults++)
            complain("client %" PRIu64 ": %s", i, clients[i].fault);
    }
    free(clients);
    return write(channel, &tally, sizeof tally) == sizeof tally ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void sum_rooms(const server *host, results *seen) {
    seen->workers = weft_pool_workers(host->pool);
    seen->clients_left = host->players.peers;
    for (unsigned i = 0; i < host->options.rooms; i++) {
        weft_room_stats stats;
        if (weft_room_get_stats(host->runtime, host->games[i].room, &stats) != WEFT_OK) continue;
        seen->overruns += stats.overruns;
        seen->slips += stats.slips;
        seen->failures += stats.failures;
    }
}

static bool run_server(const settings *asked, int channel, results *seen) {
    server_options options = server_defaults;
    options.port = 0;
    options.metrics_port = NO_PORT;
    options.rooms = (unsigned)asked->rooms;
    options.entities = (unsigned)asked->entities;
    options.rate = (unsigned)asked->rate;
    options.workers = (unsigned)asked->workers;
    options.watch = watch_tick;
    server host;
    const bool done = server_open(&host, &options) &&
                      write(channel, &host.players.port, sizeof(unsigned)) == sizeof(unsigned) &&
                      watch(host.runtime, WARM_UP_MS, asked->seconds, &seen->busy);
    if (done) sum_rooms(&host, seen);
    server_close(&host);
    return done;
}

static bool run_busy(const settings *asked, results *seen) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return complain("cannot make a socket pair");
    signal(SIGPIPE, SIG_IGN);
    const pid_t child = fork(); // Before there are threads.
    if (child == 0) {
        close(ends[0]);
        _exit(run_clients(asked, ends[1]));
    }
    close(ends[1]);
    const bool done = child > 0 && run_server(asked, ends[0], seen) &&
                      read(ends[0], &seen->clients, sizeof seen->clients) == sizeof seen->clients;
    close(ends[0]);
    if (child > 0) waitpid(child, NULL, 0);
    return done || complain("the server and its clients did not finish");
}

// An arena with all of its systems, and one ship.
static bool run_idle(const settings *asked, measurement *idle) {
    weft_pool *pool = weft_pool_create(&(weft_pool_desc){.workers = (uint32_t)asked->workers});
    weft_world *world = weft_world_create(NULL);
    weft_sched *sched =
        weft_sched_create(world, &(weft_sched_desc){.executor = weft_pool_executor(pool)});
    weft_runtime *runtime = weft_runtime_create(&(weft_runtime_desc){.pool = pool});
    arena_scene arena;
    const weft_room_desc room = {.sched = sched, .rate = IDLE_RATE, .on_ticked = watch_tick};
    const uint64_t seconds = asked->seconds < MAX_IDLE_SECONDS ? asked->seconds : MAX_IDLE_SECONDS;
    const bool done = sched && runtime && arena_register(&arena, world) &&
                      arena_add_systems(&arena, sched) && arena_populate(&arena, 1, 1) &&
                      weft_room_add(runtime, &room).id &&
                      watch(runtime, WARM_UP_MS / 5, seconds, idle);
    weft_runtime_destroy(runtime);
    weft_sched_destroy(sched);
    weft_world_destroy(world);
    weft_pool_destroy(pool);
    return done;
}

static void print_measurement(const measurement *seen) {
    printf("  ticks     %" PRIu64 " in %.1f s\n", seen->ticks, seen->seconds);
    printf("  lateness  p50 %.3f ms, p90 %.3f ms, p99 %.3f ms, p99.9 %.3f ms, max %.3f ms\n",
           seen->p50_ms, seen->p90_ms, seen->p99_ms, seen->p999_ms, seen->max_ms);
    printf("  CPU       %.2f%% of a core\n", seen->cpu_percent);
}

static void print_text(const settings *asked, const results *seen) {
    printf("%s\n\n%" PRIu64 " rooms of %" PRIu64 " entities at %" PRIu64 " Hz, %" PRIu64
           " clients, %" PRIu64 " workers\n",
           hardware_line(), asked->rooms, asked->entities, asked->rate, asked->clients,
           seen->workers);
    print_measurement(&seen->busy);
    printf("  resident ");
    for (size_t i = 0; i < MEMORY_SAMPLES; i++) printf(" %.1f", seen->busy.resident_mib[i]);
    printf(" MiB, every %.1f s\n", seen->busy.seconds / (MEMORY_SAMPLES - 1));
    printf("  with the warm-up: %" PRIu64 " overruns, %" PRIu64 " slips, %" PRIu64
           " updates checked by the clients\n",
           seen->overruns, seen->slips, seen->clients.updates);
    printf("\nOne idle room at %d Hz\n", IDLE_RATE);
    print_measurement(&seen->idle);
}

static void measurement_json(json_writer *json, const char *key, const measurement *seen) {
    json_begin_object(json, key);
    json_number(json, "seconds", seen->seconds);
    json_unsigned(json, "ticks", seen->ticks);
    json_number(json, "cpu_percent", seen->cpu_percent);
    json_begin_object(json, "lateness_ms");
    json_number(json, "p50", seen->p50_ms);
    json_number(json, "p90", seen->p90_ms);
    json_number(json, "p99", seen->p99_ms);
    json_number(json, "p99.9", seen->p999_ms);
    json_number(json, "max", seen->max_ms);
    json_end_object(json);
    json_begin_array(json, "resident_mib");
    for (size_t i = 0; i < MEMORY_SAMPLES; i++) json_number(json, NULL, seen->resident_mib[i]);
    json_end_array(json);
    json_end_object(json);
}

static void print_json(const settings *asked, const results *seen) {
    json_writer json = {.file = stdout};
    json_begin_object(&json, NULL);
    hardware_json(&json);
    json_unsigned(&json, "rooms", asked->rooms);
    json_unsigned(&json, "entities", asked->entities);
    json_unsigned(&json, "rate", asked->rate);
    json_unsigned(&json, "clients", asked->clients);
    json_unsigned(&json, "workers", seen->workers);
    json_unsigned(&json, "overruns", seen->overruns);
    json_unsigned(&json, "slips", seen->slips);
    json_unsigned(&json, "updates_checked", seen->clients.updates);
    measurement_json(&json, "busy", &seen->busy);
    measurement_json(&json, "idle", &seen->idle);
    json_end_object(&json);
}

int rooms_main(int argc, char **argv) {
    settings asked = {.rooms = 100, .entities = 1000, .rate = 30, .clients = 100, .seconds = 10};
    const flag flags[] = {
        {"--rooms", "N", "arena rooms (100)", .number = &asked.rooms, .min = 1,
         .max = WEFT_MAX_ROOMS},
        {"--entities", "N", "in each room (1000)", .number = &asked.entities, .min = 1,
         .max = 10000000},
        {"--rate", "N", "ticks a second (30)", .number = &asked.rate, .min = 1, .max = 10000},
        {"--clients", "N", "loopback clients, spread over the rooms (100)",
         .number = &asked.clients, .max = 1000},
        {"--workers", "N", "of the pool (one a CPU)", .number = &asked.workers,
         .max = WEFT_MAX_WORKERS},
        {"--seconds", "N", "to measure, after one of warm-up (10)", .number = &asked.seconds,
         .min = 1, .max = 86400},
        {"--json", NULL, "print JSON", .on = &asked.json},
        {0},
    };
    const command spec = {.name = "rooms",
                          .operands = "",
                          .flags = flags,
                          .summary =
                              "Runs the example server in real time, and then one idle room."};
    const parsed_flags parsed = flags_parse(&spec, argc, argv);
    if (parsed.stop) return parsed.status;
    if (asked.clients > asked.rooms * SEATS) {
        complain("a room has %d seats; give fewer --clients or more --rooms", SEATS);
        return EXIT_USAGE;
    }
    results seen = {0};
    if (!run_busy(&asked, &seen) || !run_idle(&asked, &seen.idle)) return EXIT_FAILURE;
    (asked.json ? print_json : print_text)(&asked, &seen);
    if (!seen.failures && !seen.clients.faults && seen.clients_left == asked.clients)
        return EXIT_SUCCESS;
    complain("%" PRIu64 " ticks failed, %" PRIu64 " clients had a fault, and %" PRIu64
             " stayed to the end",
             seen.failures, seen.clients.faults, seen.clients_left);
    return EXIT_FAILURE;
}
