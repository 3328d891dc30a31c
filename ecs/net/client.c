// Making a client, and its inputs and packets. Each packet repeats every input that the server has
// not confirmed, oldest first.
#include "ecs/core/check.h"
#include "ecs/net/ghosts.h"
#include "ecs/net/samples.h"

enum {
    DEFAULT_HISTORY = 16,
    MOST_HISTORY = 256,
    DEFAULT_DELAY = 3,
    DEFAULT_MARGIN = 2,
    MOST_MARGIN = 64
};

static const char mirror_name[] = "weft.Mirror";

/// The item of a replicated component, or NULL after a report.
static struct item *named_item(weft_client *client, weft_component component, const char *member,
                               size_t most_plain_bytes) {
    if (check_handle(client->world, KIND_COMPONENT, component.id, "weft_client_create"))
        return NULL;
    const uint32_t number = item_of_component(&client->protocol, handle_index(component.id));
    struct item *const item = number == NO_ITEM ? NULL : &client->protocol.items.at[number];
    if (item && (!most_plain_bytes || (!is_list(item) && item->stride - 1 < most_plain_bytes)))
        return item;
    const char *const name = component_name(client->world, handle_index(component.id));
    if (item) {
        weft__fail(client->world, WEFT_ERR_INVALID,
                   "%s is in .%s, which takes from 1 to %zu plain bytes", name, member,
                   most_plain_bytes);
    } else {
        weft__fail(client->world, WEFT_ERR_INVALID,
                   "%s is in .%s, but does not replicate; list it in .components", name, member);
    }
    return NULL;
}

static bool choose_items(weft_client *client, const weft_net_desc *desc) {
    for (uint32_t i = 0; i < client->protocol.state_count; i++) {
        struct item *const item = &client->protocol.items.at[i];
        item->predicted = item->role < ROLE_RELATION;
        item->notes_room = sizeof(struct part_notes);
        if (item->role == ROLE_TAG &&
            (item->handle == desc->owned.id || item->handle == desc->predicted.id)) {
            return !weft__fail(client->world, WEFT_ERR_INVALID,
                               "%s replicates, so it cannot be .owned or .predicted", item->name);
        }
    }
    for (uint32_t i = 0; i < WEFT_NET_MAX_COMPONENTS; i++) {
        struct item *item;
        if (desc->unpredicted[i].id) {
            if (!(item = named_item(client, desc->unpredicted[i], "unpredicted", 0))) return false;
            item->predicted = false;
        }
        if (!desc->interpolated[i].id) continue;
        if (!(item =
                  named_item(client, desc->interpolated[i], "interpolated", WEFT_MAX_VALUE_SIZE)))
            return false;
        item->interpolated = true;
        item->notes_room =
            (uint32_t)(sizeof(struct part_notes) + samples_room(item, client->history));
    }
    if (!desc->spawn_key.id) return true;
    const struct item *const key = named_item(client, desc->spawn_key, "spawn_key", MOST_SPAWN_KEY);
    if (key) client->spawn_key = (uint32_t)(key - client->protocol.items.at);
    return key != NULL;
}

static bool check_desc(const weft_world *world, const weft_net_desc *desc, const char *call) {
    if ((desc->owned.id && check_handle(world, KIND_TAG, desc->owned.id, call)) ||
        (desc->predicted.id && check_handle(world, KIND_TAG, desc->predicted.id, call))) {
        return false;
    }
    if (desc->spawn_key.id && !desc->predicted.id)
        return !weft__fail(world, WEFT_ERR_INVALID, "%s got a .spawn_key with no .predicted tag",
                           call);
    if (desc->history <= MOST_HISTORY && desc->delay <= MOST_HISTORY && desc->margin <= MOST_MARGIN)
        return true;
    return !weft__fail(world, WEFT_ERR_LIMIT,
                       "%s takes a .history and a .delay up to %d, and a .margin up to %d", call,
                       MOST_HISTORY, MOST_MARGIN);
}

static void note_restore(weft_ctx *ctx) {
    ((weft_client *)weft_ctx_user(ctx))->restored = true;
}

static bool make_queries(weft_client *client, const weft_net_desc *desc) {
    weft_world *const world = client->world;
    client->mirror = weft_component_find(world, mirror_name);
    if (!client->mirror.id) {
        client->mirror = weft_component_register(
            world,
            &(weft_component_desc){.name = mirror_name,
                                   .size = sizeof(weft_entity),
                                   .fields = {{"remote", WEFT_U64, 0, sizeof(weft_entity)}}});
    }
    if (!client->mirror.id ||
        check_component(world, client->mirror, sizeof(weft_entity), "weft_client_create"))
        return false;
    weft_query_desc query = {.terms = {weft_required(client->mirror)},
                             .include_inactive = true,
                             .on_restore = note_restore,
                             .user = client};
    if (!(client->mirrors = weft_query_create(world, &query))) return false;
    query = (weft_query_desc){.terms = {weft_tagged(desc->predicted)}, .include_inactive = true};
    if (desc->predicted.id && !(client->marked = weft_query_create(world, &query))) return false;
    query.terms[0] = weft_toggles(desc->spawn_key);
    query.terms[1] = weft_excluded(client->mirror);
    return !desc->spawn_key.id || (client->unconfirmed = weft_query_create(world, &query));
}

/// An input is put before it is known to fit.
static size_t packet_room(const weft_client *client) {
    return (size_t)2 * client->protocol.packet_size;
}

static size_t input_room(const weft_client *client) {
    return client->protocol.input ? (size_t)WEFT_NET_MAX_INPUTS * client->protocol.input->stride + 1
                                  : 0;
}

static bool fill_client(weft_client *client, const weft_net_desc *desc, const char *call) {
    client->endpoint = (struct endpoint){
        .protocol = &client->protocol, .key = desc->session_key, .side = SIDE_CLIENT};
    client->history = desc->history ? desc->history : DEFAULT_HISTORY;
    client->delay = desc->delay ? desc->delay : DEFAULT_DELAY;
    client->margin = desc->margin ? desc->margin : DEFAULT_MARGIN;
    client->owned = desc->owned;
    client->predicted = desc->predicted;
    client->spawn_key = NO_ITEM;
    if (weft__protocol_init(&client->protocol, client->world, desc, call) ||
        !choose_items(client, desc) || !make_queries(client, desc)) {
        return false;
    }
    const weft_allocator *const memory = client->protocol.memory;
    if ((client->packet = NEW(memory, uint8_t, packet_room(client))) &&
        (!client->protocol.input || (client->inputs = NEW(memory, char, input_room(client)))) &&
        weft__ghosts_adopt(client)) {
        return true;
    }
    return !weft__no_memory(client->world, "make a client");
}

weft_client *weft_client_create_sized(weft_world *world, const weft_net_desc *given,
                                      size_t desc_size) {
    const char *const call = "weft_client_create";
    weft_net_desc desc;
    if (weft__check_idle(world, call) ||
        weft__read_desc(world, &desc, sizeof desc, given, desc_size, call) ||
        !check_desc(world, &desc, call)) {
        return NULL;
    }
    for (uint32_t i = 0; i < world->queries.count; i++) {
        if (world->queries.at[i]->on_restore != note_restore) continue;
        weft__fail(world, WEFT_ERR_DUPLICATE, "the world has a client already; destroy that first");
        return NULL;
    }
    weft_client *const client = NEW(&world->memory, weft_client, 1);
    if (!client) {
        weft__no_memory(world, "make a client");
        return NULL;
    }
    client->world = world;
    if (fill_client(client, &desc, call)) return client;
    weft_client_destroy(client);
    return NULL;
}

void weft_client_destroy(weft_client *client) {
    if (!client || weft__check_idle(client->world, __func__)) return;
    const weft_allocator *const memory = &client->world->memory;
    weft_query_destroy(client->unconfirmed);
    weft_query_destroy(client->marked);
    weft_query_destroy(client->mirrors);
    weft__ghosts_sweep(client, true);
    VEC_FREE(memory, client->ghosts);
    weft__table_free(memory, &client->by_slot);
    for (uint32_t i = 0; i < CHANNEL_COUNT; i++) VEC_FREE(memory, client->channels[i].bytes);
    for (uint32_t i = 0; i < PREDICTIONS; i++) VEC_FREE(memory, client->predictions[i].bytes);
    VEC_FREE(memory, client->early_spawns);
    VEC_FREE(memory, client->scratch);
    VEC_FREE(memory, client->entities);
    DELETE(memory, client->inputs, input_room(client));
    DELETE(memory, client->packet, packet_room(client));
    weft__protocol_free(&client->protocol);
    DELETE(memory, client, 1);
}

weft_status weft_client_input(weft_client *client, const void *input, size_t size) {
    if (!client) return weft__check_given(NULL, client, "client", __func__);
    const struct item *const item = client->protocol.input;
    const weft_status status = weft__check_idle(client->world, __func__);
    if (status) return status;
    if (!item)
        return weft__fail(client->world, WEFT_ERR_INVALID, "%s needs a client with .inputs",
                          __func__);
    if (!fits(item->type, input, size))
        return weft__bad_size(client->world, item->type, size, __func__);
    if (client->inputs_end - client->inputs_applied == WEFT_NET_MAX_INPUTS) {
        return weft__fail(client->world, WEFT_ERR_FULL,
                          "the server has yet to apply %d inputs, so this one was not queued",
                          WEFT_NET_MAX_INPUTS);
    }
    char *const value =
        client_scratch(client, item->stride + item->most_bits / 8 + 1 + WRITER_SLACK);
    if (!value) return weft__no_memory(client->world, "queue an input");
    input ? memcpy(value, input, item->stride) : memset(value, 0, item->stride);
    weft__structs_map(item, value, 1, weft__to_remote, client);
    struct bit_writer writer = writer_at((uint8_t *)value + item->stride);
    weft__struct_put(&writer, item, value, false);
    struct bit_reader reader = {writer.start, end_byte(&writer), 0, false};
    weft__struct_get(&reader, item, client_input_at(client, client->inputs_end++), false);
    client->stats.inputs++;
    return WEFT_OK;
}

static void put_inputs(const weft_client *client, struct bit_writer *writer) {
    put_bits(writer, client->inputs_received, 32);
    uint64_t tick = 0;
    for (uint32_t number = client->inputs_received; number != client->inputs_timed; number++) {
        const struct bit_writer before = *writer;
        const uint64_t own = client->input_ticks[number % WEFT_NET_MAX_INPUTS];
        put_bits(writer, 1, 1);
        put_number(writer, own - tick);
        weft__struct_put(writer, client->protocol.input, client_input_at(client, number), false);
        tick = own;
        if (bits_written(writer) < (size_t)8 * client->protocol.packet_size) continue;
        *writer = before;
        break;
    }
    put_bits(writer, 0, 1);
}

weft_packet weft_client_packet(weft_client *client) {
    if (weft__check_given(NULL, client, "client", __func__)) return (weft_packet){0};
    if (must_list_types(&client->endpoint))
        return (weft_packet){client->packet,
                             weft__packet_of_types(&client->endpoint, client->packet)};
    struct bit_writer writer = weft__packet_begin(&client->endpoint, client->packet);
    put_bits(&writer, client->updates, 32);
    put_bits(&writer, client->frame, 32);
    put_bits(&writer, client->ack_bits, 32);
    for (uint32_t i = 0; i < CHANNEL_COUNT; i++)
        put_bits(&writer, (uint64_t)client->channels[i].gap << 32 | client->channels[i].received,
                 33);
    put_inputs(client, &writer);
    return (weft_packet){client->packet, weft__packet_end(&client->endpoint, &writer)};
}

weft_entity weft_client_local(const weft_client *client, weft_entity remote) {
    if (weft__check_given(NULL, client, "client", __func__)) return 0;
    const struct ghost *const ghost = weft__ghost_of(client, remote);
    return ghost && is_alive(client, ghost->local) ? ghost->local : 0;
}

weft_entity weft_client_remote(const weft_client *client, weft_entity local) {
    return weft__check_given(NULL, client, "client", __func__) ? 0 : weft__to_remote(local, client);
}

const weft_client_stats *weft_client_get_stats(const weft_client *client) {
    return weft__check_given(NULL, client, "client", __func__) ? NULL : &client->stats;
}
