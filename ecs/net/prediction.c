// A tick's prediction is a run of entities, each with the values that it has of predicted items.
#include "ecs/net/prediction.h"

#include <xxhash.h>

#include "ecs/core/check.h"
#include "ecs/net/ghosts.h"

struct kept_entity {
    weft_entity local;
    uint64_t size; // Of its values.
};

struct kept_value {
    uint16_t item, presence;
    uint32_t count;
};

/// The key has the server's ids. Values that round alike have one digest.
static uint64_t key_digest(const struct item *item, const char *key) {
    uint8_t bytes[MOST_SPAWN_KEY * 9 + WRITER_SLACK];
    struct bit_writer writer = writer_at(bytes);
    weft__struct_put(&writer, item, key, false);
    return XXH3_64bits(bytes, end_byte(&writer));
}

static bool is_early_spawn(const weft_client *client, weft_entity local) {
    for (uint32_t i = 0; i < client->early_spawns.count; i++) {
        if (client->early_spawns.at[i].local == local) return true;
    }
    return false;
}

static weft_status note_early_spawns(weft_client *client, uint64_t tick) {
    const struct item *const item = client_item(client, client->spawn_key);
    if (!weft__client_list(client, client->unconfirmed) ||
        !VEC_RESERVE(client->protocol.memory, client->early_spawns,
                     (size_t)client->early_spawns.count + client->entities.count)) {
        return weft__no_memory(client->world, "keep a prediction");
    }
    weft_status first = WEFT_OK;
    for (uint32_t i = 0; i < client->entities.count; i++) {
        const weft_entity local = client->entities.at[i];
        const char *const value = raw_value(locate(client->world, local), item->index);
        if (!value || is_early_spawn(client, local)) continue;
        char key[MOST_SPAWN_KEY];
        weft__structs_map(item, memcpy(key, value, item->stride), 1, weft__to_remote, client);
        client->early_spawns.at[client->early_spawns.count++] =
            (struct early_spawn){local, key_digest(item, key), tick};
        keep_first(&first, weft_tag_add(client->world, local, client->predicted));
    }
    return first;
}

void weft__early_spawns_merge(weft_client *client) {
    for (uint32_t g = 0; client->early_spawns.count && g < client->ghosts.count; g++) {
        struct ghost *const ghost = client->ghosts.at[g];
        const struct part *const part =
            ghost->local || ghost->leaving ? NULL : find_part(ghost->parts, client->spawn_key);
        if (!part || !part->presence) continue;
        const uint64_t key =
            key_digest(client_item(client, client->spawn_key), part_bytes(ghost->parts, part));
        for (uint32_t i = 0; i < client->early_spawns.count; i++) {
            struct early_spawn *const spawn = &client->early_spawns.at[i];
            if (spawn->key != key) continue;
            ghost->local = spawn->local;
            ghost->serial = ++client->serials;
            ghost->predicted = ghost->rewrite = client->reshuffled = true;
            memmove(spawn, spawn + 1, (--client->early_spawns.count - i) * sizeof *spawn);
            break;
        }
    }
}

static bool append(const weft_client *client, byte_vec *bytes, const void *more, size_t size) {
    if (!VEC_RESERVE(client->protocol.memory, *bytes, bytes->count + size)) return false;
    if (size) memcpy(bytes->at + bytes->count, more, size);
    bytes->count += (uint32_t)size;
    return true;
}

static weft_status keep_entity(weft_client *client, byte_vec *bytes, weft_entity local) {
    const struct place place = locate(client->world, local);
    const size_t start = bytes->count;
    struct kept_entity head = {local, 0};
    bool enough = append(client, bytes, &head, sizeof head);
    for (uint32_t number = 0; enough && number < client->protocol.state_count; number++) {
        const struct item *const item = client_item(client, number);
        if (!item->predicted) continue;
        struct item_value value;
        const weft_status status =
            weft__value_at(client->world, item, place.chunk, place.row, &client->scratch, &value);
        if (status) return status;
        const struct kept_value kept = {(uint16_t)number, (uint16_t)value.presence, value.count};
        enough = !value.presence || (append(client, bytes, &kept, sizeof kept) &&
                                     append(client, bytes, value.at, size_of_value(item, value)));
    }
    if (!enough) return weft__no_memory(client->world, "keep a prediction");
    head.size = bytes->count - start - sizeof head;
    memcpy(bytes->at + start, &head, sizeof head);
    return WEFT_OK;
}

weft_status weft__prediction_keep(weft_client *client, uint64_t tick) {
    struct prediction *const prediction = &client->predictions[tick % PREDICTIONS];
    prediction->tick = tick;
    prediction->valid = false;
    prediction->bytes.count = 0;
    if (!client->marked) return WEFT_OK;
    weft_status status = client->unconfirmed ? note_early_spawns(client, tick) : WEFT_OK;
    if (!status && !weft__client_list(client, client->marked))
        status = weft__no_memory(client->world, "keep a prediction");
    for (uint32_t i = 0; !status && i < client->entities.count; i++)
        status = keep_entity(client, &prediction->bytes, client->entities.at[i]);
    prediction->valid = !status;
    return status;
}

/// A part of a prediction's bytes.
struct kept_values {
    const uint8_t *at, *end;
};

/// Goes round once from `*cursor`, since entities mostly come in the same order.
static struct kept_values find_kept(const byte_vec *bytes, size_t *cursor, weft_entity local) {
    for (size_t passed = 0; passed < bytes->count;) {
        struct kept_entity head;
        const uint8_t *const at = bytes->at + *cursor;
        memcpy(&head, at, sizeof head);
        passed += sizeof head + head.size;
        *cursor = (*cursor + sizeof head + head.size) % bytes->count;
        if (head.local == local)
            return (struct kept_values){at + sizeof head, at + sizeof head + head.size};
    }
    return (struct kept_values){0};
}

static struct item_value take_kept(struct kept_values *values, const struct item *item,
                                   uint32_t number) {
    struct kept_value kept = {.item = NO_ITEM};
    if (values->at != values->end) memcpy(&kept, values->at, sizeof kept);
    if (kept.item != number) return (struct item_value){WEFT_ABSENT, 0, NULL};
    const struct item_value value = {kept.presence, kept.count,
                                     (const char *)values->at + sizeof kept};
    values->at += sizeof kept + size_of_value(item, value);
    return value;
}

/// An owner has the exact value. Any other client started from a rounded one too.
static bool agrees(weft_client *client, const struct item *item, struct item_value predicted,
                   struct item_value confirmed, bool owned) {
    if (predicted.presence != confirmed.presence || predicted.count != confirmed.count)
        return false;
    const size_t size = size_of_value(item, confirmed);
    if (size && item->has_entities) {
        char *const mapped = client_scratch(client, size);
        if (!mapped) return false;
        confirmed.at = memcpy(mapped, confirmed.at, size);
        weft__structs_map(item, mapped, confirmed.count, weft__to_local, client);
    }
    for (size_t at = 0; at < size; at += item->stride) {
        for (uint32_t i = 0; i < item->codec_count; i++) {
            if (!weft__field_near(&item->codecs[i], predicted.at + at, confirmed.at + at,
                                  owned ? 0.5 : 1.125))
                return false;
        }
    }
    return true;
}

static bool was_right(weft_client *client, const struct ghost *ghost, struct kept_values values) {
    for (uint32_t number = 0; number < ghost->known; number++) {
        const struct item *const item = client_item(client, number);
        if (item->predicted &&
            !agrees(client, item, take_kept(&values, item, number),
                    part_value(ghost->parts, find_part(ghost->parts, number), item),
                    ghost->owned)) {
            return false;
        }
    }
    return true;
}

enum verdict weft__prediction_check(weft_client *client) {
    const uint64_t tick = client->stats.confirmed_tick;
    const struct prediction *const prediction = &client->predictions[tick % PREDICTIONS];
    if (!client->marked) return PREDICTION_HOLDS;
    if (!prediction->valid || prediction->tick != tick) return PREDICTION_LACKING;
    if (client->stats.complete && client->early_spawns.count &&
        client->early_spawns.at[0].tick <= tick)
        return PREDICTION_WRONG;
    enum verdict verdict = PREDICTION_HOLDS;
    size_t cursor = 0;
    for (uint32_t i = 0; i < client->ghosts.count; i++) {
        const struct ghost *const ghost = client->ghosts.at[i];
        const bool alive = is_alive(client, ghost->local);
        if (ghost->leaving || !ghost->whole_frame ||
            !(alive ? weft_has_tag(client->world, ghost->local, client->predicted)
                    : ghost->predicted)) {
            continue;
        }
        const struct kept_values values = find_kept(&prediction->bytes, &cursor, ghost->local);
        if (values.at ? !was_right(client, ghost, values) : !alive) return PREDICTION_WRONG;
        if (!values.at) verdict = PREDICTION_LACKING;
    }
    return verdict;
}
