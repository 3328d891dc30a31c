// The model: a message costs a latency and its bytes, and a rank sends its messages one by one.
#include "perf/cluster/projection.h"

#include <inttypes.h>
#include <math.h>

enum {
    RANKS = 1000,
    LATENCY_US = 2,
    GIGABITS = 100,
    NOTE_BYTES = 128, // What each rank sends to each in an exchange.
    DIRECTORY_BYTES =
        17, // For a change of a key; a letter is taken to have twice that, on two legs.
};

static const char assumptions[] =
    "Every parcel crosses the network, loads are even, nothing overlaps, and no rank is disturbed.";

static double message_ms(double messages, double bytes) {
    return messages * LATENCY_US / 1e3 + bytes * 8 / GIGABITS / 1e6;
}

projection project(const tiled_costs *alone, uint64_t tiles, bool weak) {
    const double directory = alone->key_changes + 2 * alone->letters_forwarded;
    projection result = {
        .tile_ms = alone->wall_ms / (double)tiles,
        .tile_bytes =
            (alone->parcel_bytes + DIRECTORY_BYTES * (directory + 2 * alone->letters_forwarded)) /
            (double)tiles,
        .tile_messages = (alone->parcels + directory) / (double)tiles,
        .tiles_each = weak ? tiles : (tiles + RANKS - 1) / RANKS,
        .busy_ranks = weak || tiles > RANKS ? RANKS : tiles,
    };
    const double each = (double)result.tiles_each, steps = ceil(log2(RANKS));
    // A rank sends one message to each other at most, and an all-to-all takes its steps by halves.
    const double messages = fmin(each * result.tile_messages, (RANKS - 1) * alone->exchanges);
    result.compute_ms = each * result.tile_ms;
    result.network_ms = message_ms(messages, each * result.tile_bytes) +
                        alone->exchanges * message_ms(steps, steps * RANKS / 2 * NOTE_BYTES);
    result.speedup = alone->wall_ms * (weak ? RANKS : 1) / (result.compute_ms + result.network_ms);
    return result;
}

void print_projection(const projection *result) {
    printf("\nProjection for 1,000 ranks (not measured)\n");
    printf("  measured   in a tick, a tile takes %.3f ms and sends %.0f bytes in %.1f messages\n",
           result->tile_ms, result->tile_bytes, result->tile_messages);
    printf("  assumed    a network of %d us a message and %d Gbit/s a rank. %s\n", LATENCY_US,
           GIGABITS, assumptions);
    printf(
        "  projected  %.3f ms a tick, %.3f of it in the network: a speedup of %.0f, with %" PRIu64
        " of the tiles on each of %" PRIu64 " ranks\n",
        result->compute_ms + result->network_ms, result->network_ms, result->speedup,
        result->tiles_each, result->busy_ranks);
    if (result->busy_ranks < RANKS)
        printf("             The other ranks have no tile; give more --tiles, or --weak.\n");
}

void projection_json(json_writer *json, const projection *result) {
    json_begin_object(json, "projection");
    json_bool(json, "measured", false);
    json_unsigned(json, "ranks", RANKS);
    json_unsigned(json, "busy_ranks", result->busy_ranks);
    json_unsigned(json, "tiles_per_rank", result->tiles_each);
    json_number(json, "ms_per_tick", result->compute_ms + result->network_ms);
    json_number(json, "network_ms", result->network_ms);
    json_number(json, "speedup", result->speedup);
    json_begin_object(json, "measured_tile");
    json_number(json, "compute_ms", result->tile_ms);
    json_number(json, "bytes", result->tile_bytes);
    json_number(json, "messages", result->tile_messages);
    json_end_object(json);
    json_begin_object(json, "assumed_network");
    json_unsigned(json, "latency_us", LATENCY_US);
    json_unsigned(json, "gigabits_per_second", GIGABITS);
    json_text(json, "assumptions", assumptions);
    json_end_object(json);
    json_end_object(json);
}
