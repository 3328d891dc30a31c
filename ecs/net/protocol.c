// Making a protocol from a descriptor. Its hashes cover all that decides what bits mean.
#include "ecs/net/protocol.h"

#include <stdlib.h>

#include "ecs/core/check.h"
#include "ecs/net/parts.h"
#include "ecs/private_api.h"

enum { DEFAULT_PACKET_SIZE = 1200, SMALL_BITS = 1024 };

/// The first failure is reported and kept.
struct building {
    struct protocol *protocol;
    const weft_world *world;
    const char *call;
    weft_status status;
};

static void refuse(struct building *building, weft_status status, const struct item *item,
                   const char *fault) {
    if (building->status) return;
    building->status = weft__fail(building->world, status, "%s cannot replicate %s: %s",
                                  building->call, item->name, fault);
}

static void check_item(struct building *building, const struct item *item) {
    for (const struct item *other = building->protocol->items.at; other < item; other++) {
        if (other->handle == item->handle)
            refuse(building, WEFT_ERR_DUPLICATE, item, "it is listed twice");
    }
    const struct type *const type = item->type;
    if (!type || type->desc.transient || !type->size || item->holding == HOLDS_ELEMENTS) return;
    if (type->owns && !(type->desc.save && type->desc.load))
        refuse(building, WEFT_ERR_INVALID, item, "it has hooks, so give it `save` and `load`");
    if (item->stride > WEFT_NET_MAX_VALUE)
        refuse(building, WEFT_ERR_LIMIT, item, "it is larger than WEFT_NET_MAX_VALUE");
}

static struct item *add_item(struct building *building, enum role role, enum kind kind,
                             uint64_t handle) {
    struct protocol *const protocol = building->protocol;
    if (!building->status && role != ROLE_INACTIVE)
        building->status = check_handle(building->world, kind, handle, building->call);
    if (building->status) return NULL;
    if (!VEC_PUSH(protocol->memory, protocol->items, (struct item){.role = (uint8_t)role})) {
        building->status = weft__no_memory(building->world, "list the replicated types");
        return NULL;
    }
    struct item *const item = &protocol->items.at[protocol->items.count - 1];
    item->handle = handle;
    item->index = handle_index(handle);
    item->name = handle ? named_at(protocol->types, kind, item->index)->name : "inactive";
    item->type = kind == KIND_TAG ? NULL : type_at(protocol->types, kind, item->index);
    if (!weft__item_lay_out(protocol->memory, item))
        building->status = weft__no_memory(building->world, "list the replicated types");
    item->value_room = value_room_of(item);
    check_item(building, item);
    return building->status ? NULL : item;
}

static void add_route(struct building *building, enum role role, weft_route route) {
    struct item *const item = add_item(building, role, KIND_QUEUE, route.queue.id);
    if (!item || !route.field) return;
    const int field = weft_field_index(&item->type->desc, route.field);
    const struct codec *const codec = field < 0 ? NULL : &item->codecs[field];
    if (codec && codec->count == 1 && !codec->rounds &&
        (codec->type == WEFT_U32 || (codec->type == WEFT_ENTITY && role == ROLE_EVENT))) {
        item->address = codec;
        return;
    }
    building->status = weft__fail(
        building->world, WEFT_ERR_INVALID,
        "%s cannot route %s by \"%s\": name a declared field that is one WEFT_U32%s",
        building->call, item->name, route.field, role == ROLE_EVENT ? " or one WEFT_ENTITY" : "");
}

/// Each list holds structs that start with a handle's id.
static uint32_t listed(struct building *building, const void *list, size_t size, size_t stride,
                       const char *name) {
    uint32_t count = 0;
    for (size_t i = 0; !building->status && i < size / stride; i++) {
        uint64_t id;
        memcpy(&id, (const char *)list + i * stride, sizeof id);
        if (!id || count++ == i) continue;
        building->status = weft__fail(building->world, WEFT_ERR_INVALID,
                                      "%s got a null handle at .%s[%u], with more after it; "
                                      "register the types first",
                                      building->call, name, count - 1);
    }
    return count;
}
#define LISTED(list) listed(building, desc->list, sizeof desc->list, sizeof *desc->list, #list)

static void add_items(struct building *building, const weft_net_desc *desc) {
    add_item(building, ROLE_INACTIVE, KIND_TAG, 0);
    for (uint32_t i = 0, count = LISTED(components); i < count; i++)
        add_item(building, ROLE_COMPONENT, KIND_COMPONENT, desc->components[i].id);
    for (uint32_t i = 0, count = LISTED(owner_only); i < count; i++) {
        struct item *const item =
            add_item(building, ROLE_COMPONENT, KIND_COMPONENT, desc->owner_only[i].id);
        if (item) item->owner_only = true;
    }
    for (uint32_t i = 0, count = LISTED(tags); i < count; i++)
        add_item(building, ROLE_TAG, KIND_TAG, desc->tags[i].id);
    for (uint32_t i = 0, count = LISTED(relations); i < count; i++)
        add_item(building, ROLE_RELATION, KIND_RELATION, desc->relations[i].id);
    for (uint32_t i = 0, count = LISTED(resources); i < count; i++)
        add_item(building, ROLE_RESOURCE, KIND_RESOURCE, desc->resources[i].id);
    building->protocol->state_count = building->protocol->items.count;
    building->protocol->event_count = LISTED(events);
    for (uint32_t i = 0; i < building->protocol->event_count; i++)
        add_route(building, ROLE_EVENT, desc->events[i]);
    if (desc->inputs.queue.id) add_route(building, ROLE_INPUT, desc->inputs);
}

/// Early items have short numbers, and what is rounded tends to change most often.
static int rank_of(const struct item *item) {
    if (item->role >= ROLE_EVENT) return item->role;
    if (item->most_bits > SMALL_BITS) return 3;
    if (is_list(item)) return 2;
    bool rounds = false;
    for (uint32_t i = 0; i < item->codec_count; i++) rounds |= item->codecs[i].rounds;
    return !rounds;
}

static int in_wire_order(const void *left, const void *right) {
    const struct item *const a = left, *const b = right;
    if (rank_of(a) != rank_of(b)) return rank_of(a) - rank_of(b);
    return a->role != b->role ? a->role - b->role : strcmp(a->name, b->name);
}

static uint64_t hash_codec(uint64_t hash, const struct codec *codec) {
    uint64_t precision;
    memcpy(&precision, &codec->precision, sizeof precision);
    const uint64_t facts[] = {codec->type, codec->count, precision, (uint64_t)codec->low,
                              codec->span};
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++) hash = hash_combine(hash, facts[i]);
    return hash;
}

/// Offsets are left out, so the two sides' compilers may pad a struct differently.
static void hash_item(struct item *item) {
    uint64_t hash = hash_combine(item->holding, item->owner_only);
    if (item->address) hash = hash_combine(hash, (uint64_t)(item->address - item->codecs));
    for (uint32_t i = 0; i < item->codec_count; i++) hash = hash_codec(hash, &item->codecs[i]);
    const struct type *const type = declaring_type(item);
    for (uint32_t i = 0; type && i < type->field_count; i++)
        hash = hash_combine(hash, weft__hash_name(type->desc.fields[i].name));
    item->layout_hash = (uint32_t)hash;
    item->name_hash = (uint32_t)hash_combine(weft__hash_name(item->name), item->role);
}

static weft_status index_items(struct protocol *protocol, const weft_world *world) {
    qsort(protocol->items.at, protocol->items.count, sizeof *protocol->items.at, in_wire_order);
    protocol->component_count = count_of_kind(world, KIND_COMPONENT);
    protocol->by_component = NEW(protocol->memory, uint16_t, protocol->component_count + 1);
    if (!protocol->by_component) return weft__no_memory(world, "list the replicated types");
    for (uint32_t i = 0; i < protocol->component_count; i++) protocol->by_component[i] = NO_ITEM;
    uint64_t hash = 0;
    for (uint32_t i = 0; i < protocol->items.count; i++) {
        struct item *const item = &protocol->items.at[i];
        hash_item(item);
        hash = hash_combine(hash, (uint64_t)item->name_hash << 32 | item->layout_hash);
        if (item->role == ROLE_COMPONENT) protocol->by_component[item->index] = (uint16_t)i;
        if (item->role == ROLE_INPUT) protocol->input = item;
    }
    protocol->fingerprint = (uint32_t)hash;
    return WEFT_OK;
}

weft_status weft__protocol_init(struct protocol *protocol, const weft_world *world,
                                const weft_net_desc *desc, const char *call) {
    protocol->packet_size = desc->packet_size ? desc->packet_size : DEFAULT_PACKET_SIZE;
    if (protocol->packet_size < WEFT_NET_MIN_PACKET ||
        protocol->packet_size > WEFT_NET_MAX_PACKET) {
        return weft__fail(world, WEFT_ERR_LIMIT, "%s takes a packet_size from %d to %d, not %u",
                          call, WEFT_NET_MIN_PACKET, WEFT_NET_MAX_PACKET, protocol->packet_size);
    }
    if (!(protocol->schema = weft__schema_create(world))) return WEFT_ERR_NO_MEMORY;
    protocol->types = protocol->schema->schema_world;
    protocol->memory = &protocol->types->memory;
    struct building building = {protocol, world, call, WEFT_OK};
    add_items(&building, desc);
    if (!building.status) building.status = index_items(protocol, world);
    const struct item *const input = protocol->input;
    if (input && (input->most_bits > protocol->packet_size * 4ULL ||
                  input->stride > protocol->packet_size)) {
        refuse(&building, WEFT_ERR_LIMIT, input, "an input must fit in half of a packet");
    }
    return building.status;
}

void weft__protocol_free(struct protocol *protocol) {
    if (!protocol->schema) return;
    for (uint32_t i = 0; i < protocol->items.count; i++)
        DELETE(protocol->memory, protocol->items.at[i].codecs, protocol->items.at[i].codec_count);
    VEC_FREE(protocol->memory, protocol->items);
    DELETE(protocol->memory, protocol->by_component, protocol->component_count + 1);
    weft__schema_release(protocol->schema);
}
