// Items' layouts, and their values on the way between a world and a packet.
#include "ecs/net/item.h"

#include <weft/net.h>

#include "ecs/core/buffer.h"
#include "ecs/core/check.h"
#include "ecs/core/fields.h"
#include "ecs/storage/tags.h"

static enum holding holding_of(const struct item *item) {
    if (item->role == ROLE_RELATION) return HOLDS_PAIRS;
    if (!item->type || item->type->desc.transient) return HOLDS_STRUCT;
    if (item->type->element) return HOLDS_ELEMENTS;
    return item->type->desc.save ? HOLDS_SAVED : HOLDS_STRUCT;
}

static void add_codec(struct item *item, weft_field field, const weft_detail *detail) {
    field.offset += item->stride;
    const struct codec codec = weft__codec_of(&field, detail ? detail : &(weft_detail){0});
    item->codecs[item->codec_count++] = codec;
    item->most_bits += weft__codec_most_bits(&codec);
    item->has_entities |= field.type == WEFT_ENTITY;
}

bool weft__item_lay_out(const weft_allocator *memory, struct item *item) {
    item->holding = (uint8_t)holding_of(item);
    const struct type *const type = declaring_type(item);
    const uint32_t size = type ? type->size : item->holding == HOLDS_SAVED;
    const uint32_t declared = type ? type->field_count : 0;
    const uint32_t count = (declared ? declared : size != 0) + (item->holding == HOLDS_PAIRS);
    if (count && !(item->codecs = NEW(memory, struct codec, count))) return false;
    if (item->holding == HOLDS_PAIRS) {
        add_codec(item, (weft_field){NULL, WEFT_ENTITY, 0, sizeof(weft_entity)}, NULL);
        item->stride = sizeof(weft_entity);
    }
    for (uint32_t i = 0; i < declared; i++)
        add_codec(item, type->desc.fields[i], weft__field_detail(type, i));
    if (size && !declared) add_codec(item, (weft_field){NULL, WEFT_U8, 0, size}, NULL);
    item->stride += size;
    return true;
}

void weft__struct_put(struct bit_writer *writer, const struct item *item, const char *value,
                      bool exact) {
    for (uint32_t i = 0; i < item->codec_count; i++)
        weft__field_put(writer, &item->codecs[i], value, exact);
}

void weft__struct_get(struct bit_reader *reader, const struct item *item, char *value, bool exact) {
    for (uint32_t i = 0; i < item->codec_count; i++)
        weft__field_get(reader, &item->codecs[i], value, exact);
}

void weft__structs_map(const struct item *item, char *structs, uint32_t count, entity_map_fn *map,
                       const void *arg) {
    for (uint32_t i = 0; item->has_entities && i < item->codec_count; i++) {
        const struct codec *const codec = &item->codecs[i];
        for (size_t n = 0; codec->type == WEFT_ENTITY && n < (size_t)count * codec->count; n++) {
            char *const element = structs + n / codec->count * item->stride + codec->offset +
                                  n % codec->count * sizeof(weft_entity);
            weft_entity entity;
            memcpy(&entity, element, sizeof entity);
            entity = map(entity, arg);
            memcpy(element, &entity, sizeof entity);
        }
    }
}

struct saving {
    const weft_allocator *memory;
    byte_vec *bytes;
    weft_status status;
};

static bool take_saved(void *user, const void *bytes, size_t size) {
    struct saving *const saving = user;
    if (size > WEFT_NET_MAX_VALUE - saving->bytes->count) {
        saving->status = WEFT_ERR_LIMIT;
    } else if (!VEC_RESERVE(saving->memory, *saving->bytes, saving->bytes->count + size)) {
        saving->status = WEFT_ERR_NO_MEMORY;
    } else if (size) {
        memcpy(saving->bytes->at + saving->bytes->count, bytes, size);
        saving->bytes->count += (uint32_t)size;
    }
    return !saving->status;
}

static COLD weft_status value_failed(const weft_world *world, const struct item *item,
                                     weft_status status, const char *hook) {
    if (status == WEFT_ERR_NO_MEMORY) return weft__no_memory(world, "replicate a value");
    if (status == WEFT_ERR_LIMIT) {
        return weft__fail(world, status, "a value of %s is over the %d bytes that can replicate",
                          item->name, WEFT_NET_MAX_VALUE);
    }
    return weft__fail(world, status, "the %s hook of %s failed, so the value did not replicate",
                      hook, item->name);
}

weft_status weft__value_open(const weft_world *world, const struct item *item, const char *bytes,
                             byte_vec *scratch, struct item_value *value) {
    *value = (struct item_value){WEFT_ENABLED, 1, bytes};
    struct saving saving = {&world->memory, scratch, WEFT_OK};
    if (item->holding == HOLDS_ELEMENTS) {
        const struct elements elements = elements_of(item->type, bytes);
        *value = (struct item_value){WEFT_ENABLED, elements.count, elements.at};
        if (size_of_value(item, *value) > WEFT_NET_MAX_VALUE) saving.status = WEFT_ERR_LIMIT;
    } else if (item->holding == HOLDS_SAVED) {
        const weft_component_desc *const desc = &item->type->desc;
        scratch->count = 0;
        if (!desc->save(bytes, &(weft_sink){take_saved, &saving}, desc->user) && !saving.status)
            saving.status = WEFT_ERR_FAILED;
        *value = (struct item_value){WEFT_ENABLED, scratch->count, (char *)scratch->at};
    }
    return saving.status ? value_failed(world, item, saving.status, "save") : WEFT_OK;
}

weft_status weft__value_make(const weft_world *world, const struct item *item,
                             struct item_value value, char *bytes) {
    const weft_component_desc *const desc = &item->type->desc;
    weft_status status = WEFT_OK;
    if (item->holding == HOLDS_ELEMENTS) {
        status = weft__buffer_splice(&world->memory, bytes, shape_of(item->type), 0, 0, value.at,
                                     value.count);
    } else if (item->holding == HOLDS_SAVED) {
        if (!desc->load(bytes, value.count ? value.at : "", value.count, desc->user))
            status = WEFT_ERR_FAILED;
    } else {
        copy_value(bytes, value.at, item->stride);
    }
    return status ? value_failed(world, item, status, "load") : WEFT_OK;
}

weft_status weft__value_at(const weft_world *world, const struct item *item, struct chunk *chunk,
                           uint32_t row, byte_vec *scratch, struct item_value *value) {
    const struct place place = {chunk, row};
    *value = (struct item_value){WEFT_ABSENT, 0, NULL};
    if (item->role != ROLE_COMPONENT) {
        if (item->role == ROLE_TAG ? is_tagged(place, item->index) : !is_active(place))
            *value = (struct item_value){WEFT_ENABLED, 1, ""};
        return WEFT_OK;
    }
    const weft_presence presence = presence_at(place, item->index);
    if (!presence) return WEFT_OK;
    const weft_status status =
        weft__value_open(world, item, raw_value(place, item->index), scratch, value);
    value->presence = presence;
    return status;
}
