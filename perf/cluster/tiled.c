// A scene's own `install` sets up each tile.
#include "perf/cluster/tiled.h"

#include "perf/cluster/job.h"
#include "perf/measure.h"
#include "perf/output.h"
#include <ctype.h>
#include <stdlib.h>

/// Takes "5x3" or "4x4x2", also with a capital X, a * or a multiplication sign, and with spaces.
static bool read_grid(const char *text, uint32_t tiles[3]) {
    tiles[1] = tiles[2] = 1;
    for (int a = 0; a < 3; a++) {
        text += strspn(text, " ");
        char *end;
        const unsigned long long count = strtoull(text, &end, 10);
        if (!isdigit((unsigned char)*text) || !count || count > WEFT_MAX_TILES) return false;
        tiles[a] = (uint32_t)count;
        text = end + strspn(end, " ");
        if (!*text) return (uint64_t)tiles[0] * tiles[1] * tiles[2] <= WEFT_MAX_TILES;
        const size_t sign = strchr("xX*", *text) ? 1 : strncmp(text, "\xc3\x97", 2) == 0 ? 2 : 0;
        if (!sign) return false;
        text += sign;
    }
    return false;
}

bool choose_tiled_scene(tiled_options *options, const char *name, const shape_flags *shape,
                        const char *grid) {
    const scene *const chosen = scene_find(name);
    if (!chosen || !chosen->tiling)
        return complain("only the scenes flock and melt run as a cluster, and not \"%s\"", name);
    if (grid && !read_grid(grid, options->tiles))
        return complain(
            "--tiles takes a grid such as 5x3 or 4x4x2, of at most %d tiles, not \"%s\"",
            WEFT_MAX_TILES, grid);
    if (!grid) memcpy(options->tiles, chosen->tiling->tiles, sizeof options->tiles);
    return choose_scene(&options->setup, name, shape);
}

grid_name name_grid(const uint32_t tiles[3]) {
    grid_name name;
    const int length = snprintf(name.text, sizeof name.text, "%ux%u", tiles[0], tiles[1]);
    if (tiles[2] > 1)
        snprintf(name.text + length, sizeof name.text - (size_t)length, "x%u", tiles[2]);
    return name;
}

static bool set_up_tile(weft_sched *sched, void *state, void *user) {
    const setup_options *const options = user;
    const scene_tiling *const tiling = options->scene->tiling;
    return options->scene->install(state, sched, &options->shape) &&
           (!tiling->add_measuring || tiling->add_measuring(state, sched));
}

static bool populate_tile(weft_world *world, const weft_tile *tile, void *state, void *user) {
    const setup_options *const options = user;
    return options->scene->tiling->populate(state, world, &options->shape, tile);
}

/// Rank 0 is told of any rank's first failure.
static void say_nothing(void *user, weft_status status, const char *message) {
    (void)user, (void)status, (void)message;
}

bool tiled_open(tiled_scene *tiled, const tiled_options *options) {
    *tiled = (tiled_scene){.options = *options};
    setup_options *const setup = &tiled->options.setup;
    if (!setup->linear) {
        tiled->pool =
            weft_pool_create(&(weft_pool_desc){.workers = (uint32_t)setup->workers,
                                               .pin = setup->pin,
                                               .spin_us = (int32_t)setup->tuning.spin_us});
    }
    if (setup->tuning.interleave) tiled->numa = weft_numa_create();
    if (!job_all((setup->linear || tiled->pool) && (!setup->tuning.interleave || tiled->numa)))
        return false;
    const weft_transport transport = job_transport();
    tiled->cluster = weft_cluster_create(&(weft_cluster_desc){
        .transport = transport,
        .executor = tiled->pool ? weft_pool_executor(tiled->pool) : (weft_executor){0},
        .seed = setup->shape.seed,
        .chunk_size = setup->tuning.chunk_size,
        .tiles = {options->tiles[0], options->tiles[1], options->tiles[2]},
        .handles_size = setup->scene->state_size,
        .user = setup,
        .setup = set_up_tile,
        .populate = options->empty ? NULL : populate_tile,
        .balance_every = (uint32_t)options->balance_every,
        .linear = setup->linear,
        .allocator = weft_numa_allocator(tiled->numa),
        .diagnostics = {transport.rank ? say_nothing : NULL, NULL},
    });
    return tiled->cluster;
}

void tiled_close(tiled_scene *tiled) {
    weft_cluster_destroy(tiled->cluster);
    weft_numa_destroy(tiled->numa);
    weft_pool_destroy(tiled->pool);
}

bool tiled_tick(const tiled_scene *tiled, uint64_t ticks, tiled_costs *costs) {
    *costs = (tiled_costs){0};
    const double share = ticks ? 1 / (double)ticks : 0;
    const bool shows = job_transport().rank == 0;
    for (uint64_t tick = 0; tick < ticks; tick++) {
        if (weft_cluster_tick(tiled->cluster, 1.0 / 60)) return false;
        const weft_cluster_report *const report = weft_cluster_last_tick(tiled->cluster);
        costs->wall_ms += share * (double)report->wall_ns / 1e6;
        costs->exchange_ms += share * (double)report->exchange_ns / 1e6;
        costs->work_ms += share * (double)report->work_ns / 1e6;
        costs->most_work_ms += share * (double)report->most_work_ns / 1e6;
        costs->exchanges += share * report->exchanges;
        costs->ghosts += share * (double)report->ghosts;
        costs->migrants += share * (double)report->migrants;
        costs->letters_forwarded += share * (double)report->letters_forwarded;
        costs->parcels += share * (double)report->parcels;
        costs->parcel_bytes += share * (double)report->parcel_bytes;
        costs->key_changes += share * (double)report->key_changes;
        costs->bytes_sent += share * (double)report->bytes_sent;
        costs->tiles_moved += report->tiles_moved;
        if (shows) show_progress("tick", tick + 1, ticks);
    }
    return true;
}

bool tiled_measure(const tiled_scene *tiled, scene_figure figures[SCENE_MAX_FIGURES]) {
    const scene_tiling *const tiling = tiled->options.setup.scene->tiling;
    if (!tiling->add_measuring) return true;
    for (const scene_switch *system = tiling->switches; system->name; system++) {
        if (weft_cluster_set_enabled(tiled->cluster, system->name, system->enabled)) return false;
    }
    if (weft_cluster_tick(tiled->cluster, 0)) return false;
    const weft_tile *const tile = weft_cluster_tile_at(tiled->cluster, 0);
    if (tile) tiling->read_figures(tile->handles, tile->world, figures);
    return true;
}

uint64_t tiled_entities(const tiled_scene *tiled) {
    uint64_t count = 0;
    const weft_tile *tile;
    for (size_t i = 0; (tile = weft_cluster_tile_at(tiled->cluster, i)); i++)
        count += weft_world_count(tile->world);
    return job_sum(count);
}

void tiled_costs_json(json_writer *json, const tiled_costs *costs) {
    json_number(json, "ms_per_tick", costs->wall_ms);
    json_number(json, "exchange_ms", costs->exchange_ms);
    json_number(json, "work_ms", costs->work_ms);
    json_number(json, "busiest_rank_work_ms", costs->most_work_ms);
    json_number(json, "exchanges_per_tick", costs->exchanges);
    json_number(json, "ghosts_per_tick", costs->ghosts);
    json_number(json, "migrants_per_tick", costs->migrants);
    json_number(json, "letters_forwarded_per_tick", costs->letters_forwarded);
    json_number(json, "parcels_per_tick", costs->parcels);
    json_number(json, "parcel_bytes_per_tick", costs->parcel_bytes);
    json_number(json, "bytes_between_ranks_per_tick", costs->bytes_sent);
    json_unsigned(json, "tiles_moved", costs->tiles_moved);
}
