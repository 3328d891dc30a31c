// Only changes are kept. A state that left nothing out shows that every other value held until
// then, so a value that starts to move after a rest does not seem to have crept all along.
#include "ecs/net/samples.h"

#include "ecs/core/check.h"
#include "ecs/net/ghosts.h"

struct samples {
    struct part_notes *notes;
    uint32_t size, stride;
};

static struct samples ring_of(const weft_client *client, const struct parts *parts,
                              const struct part *part) {
    const struct item *const item = client_item(client, part->item);
    return (struct samples){part_notes(parts, part, item), client->history, item->stride};
}

/// Age 0 is the newest.
static uint32_t place_at(struct samples ring, uint32_t age) {
    return (ring.notes->next + ring.size - 1 - age) % ring.size;
}

static uint64_t tick_at(struct samples ring, uint32_t age) {
    return ring.notes->ticks[place_at(ring, age)];
}

static char *sample_at(struct samples ring, uint32_t age) {
    return (char *)(ring.notes->ticks + ring.size) + (size_t)place_at(ring, age) * ring.stride;
}

static void push(struct samples ring, uint64_t tick, const char *value) {
    ring.notes->ticks[ring.notes->next] = tick;
    ring.notes->next = (ring.notes->next + 1) % ring.size;
    ring.notes->count += ring.notes->count < ring.size;
    copy_value(sample_at(ring, 0), value, ring.stride);
}

void weft__sample_add(const weft_client *client, struct parts *parts, const struct part *part,
                      struct item_value value) {
    const struct samples ring = ring_of(client, parts, part);
    const uint64_t tick = client->stats.confirmed_tick, held = client->complete_tick;
    // The server may have gone back to an earlier tick.
    while (ring.notes->count && (!value.presence || tick_at(ring, 0) >= tick)) {
        ring.notes->next = place_at(ring, 0);
        ring.notes->count--;
    }
    if (!value.presence) return;
    if (ring.notes->count && tick_at(ring, 0) < held && held < tick)
        push(ring, held, part_bytes(parts, part));
    push(ring, tick, value.at);
}

static void blend(struct samples ring, const struct item *item, double tick, char *value) {
    uint32_t age = 0;
    while (age + 1 < ring.notes->count && (double)tick_at(ring, age) > tick) age++;
    copy_value(value, sample_at(ring, age), ring.stride);
    const double from = (double)tick_at(ring, age);
    if (!age || !(tick > from)) return;
    const double share = (tick - from) / ((double)tick_at(ring, age - 1) - from);
    for (uint32_t i = 0; i < item->codec_count; i++)
        weft__field_blend(&item->codecs[i], value, sample_at(ring, age - 1), share);
}

bool weft_client_interpolate(const weft_client *client, weft_entity entity,
                             weft_component component, double tick, void *value, size_t size) {
    if (!client) return !weft__check_given(NULL, client, "client", __func__);
    const weft_world *const types = client->protocol.types;
    const uint32_t number = is_handle(types, KIND_COMPONENT, component.id)
                                ? item_of_component(&client->protocol, handle_index(component.id))
                                : NO_ITEM;
    if (number == NO_ITEM || !client_item(client, number)->interpolated) {
        return !weft__fail(types, WEFT_ERR_INVALID,
                           "%s got a component that is not in the client's .interpolated",
                           __func__);
    }
    const struct item *const item = client_item(client, number);
    if (size != item->stride) return !weft__bad_size(types, item->type, size, __func__);
    if (!value) return !weft__check_given(types, value, "value", __func__);
    const struct ghost *const ghost = weft__ghost_of(client, weft__to_remote(entity, client));
    const struct part *const part = ghost ? find_part(ghost->parts, number) : NULL;
    if (!part || !part->presence) return false;
    blend(ring_of(client, ghost->parts, part), item, tick, value);
    weft__structs_map(item, value, 1, weft__to_local, client);
    return true;
}
