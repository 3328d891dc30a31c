// Every entry of a removal log is made here.
#include "ecs/change/removal_log.h"

#include "ecs/core/check.h"
#include "ecs/core/registry.h"
#include "ecs/storage/stream.h"

weft_status weft__removal_stage(weft_world *world, struct stream *log, uint32_t nth,
                                weft_entity entity, const void *value) {
    const uint64_t number = log->end + nth;
    const weft_component_desc *const desc = &log->type->desc;
    WEFT_ASSERT(log->is_log && number - log->base < log->room);
    log->entities[number - log->base] = entity;
    if (!desc->copy) {
        memcpy(stream_value(log, number), value, desc->size);
    } else if (!desc->copy(stream_value(log, number), value, desc->user)) {
        return weft__fail(world, WEFT_ERR_FAILED,
                          "the copy hook of %s failed, so its removal could not be logged",
                          desc->name);
    }
    return WEFT_OK;
}

void weft__removals_end(struct stream *log, uint32_t count, bool keep) {
    for (uint64_t number = log->end; !keep && number < log->end + count; number++) {
        detach(log->type, stream_value(log, number), log->entities[number - log->base]);
    }
    if (keep) log->end += count;
}

static struct stream *log_of(const weft_world *world, struct place place, uint32_t column) {
    if (is_vacant(place, column)) return NULL;
    return component_at(world, place.chunk->archetype->columns[column].component)->removals;
}

weft_status weft__log_removals(weft_world *world, struct place place, uint32_t begin,
                               uint32_t end) {
    const weft_entity entity = entities_of(place.chunk)[place.row];
    weft_status status = WEFT_OK;
    uint32_t staged = begin;
    for (; staged < end; staged++) {
        struct stream *const log = log_of(world, place, staged);
        if (!log) continue;
        status = weft__stream_reserve(world, log, 1)
                     ? weft__removal_stage(world, log, 0, entity,
                                           value_at(place.chunk, staged, place.row))
                     : weft__no_memory(world, "log a removal");
        if (status) break;
    }
    for (uint32_t column = begin; column < staged; column++) {
        struct stream *const log = log_of(world, place, column);
        if (log) weft__removals_end(log, 1, !status);
    }
    return status;
}
