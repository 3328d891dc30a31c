// Recording commands. Each is checked now, so that applying it can fail only for what has happened
// to its entity since, or for memory.
#include "ecs/call/command.h"

#include "ecs/call/held_buffer.h"
#include "ecs/call/output.h"
#include "ecs/call/violation.h"

/// Returns the command, with room for `extra` bytes after it, or NULL.
ALWAYS_INLINE struct command *record(weft_ctx *ctx, enum command_kind kind, weft_entity entity,
                                     uint32_t index, size_t extra) {
    const size_t size = sizeof(struct command) + align_up(extra, 8);
    struct output_block *block = ctx->output ? ctx->output->commands : NULL;
    if (UNLIKELY(!block || size > (size_t)(block->end - block->next))) {
        if (ctx->mode & CTX_SHOULD_RUN) weft__violate_should_run(ctx);
        block = weft__output_block_open(ctx, OUTPUT_COMMANDS, size, block);
        if (!block) return NULL;
        ctx->output->commands = block;
    }
    struct command *const command = (struct command *)(void *)block->next;
    block->next += size;
    block->steps += steps_of(kind);
    WEFT_ASSERT(block->next <= block->end);
    *command = (struct command){entity, (uint32_t)size, index & 0xffffff, kind & 0xff};
    return command;
}

struct command *weft__command_record(weft_ctx *ctx, enum command_kind kind, weft_entity entity,
                                     uint32_t index, size_t extra) {
    return record(ctx, kind, entity, index, extra);
}

static weft_status record_plain(weft_ctx *ctx, enum command_kind kind, weft_entity entity) {
    return record(ctx, kind, entity, 0, 0) ? WEFT_OK : WEFT_ERR_NO_MEMORY;
}

static weft_status record_handle(weft_ctx *ctx, enum command_kind kind, weft_entity entity,
                                 enum kind handle_kind, uint64_t id) {
    if (!is_handle(ctx->world, handle_kind, id)) return weft__violate_handle(ctx, handle_kind, id);
    return record(ctx, kind, entity, handle_index(id), 0) ? WEFT_OK : WEFT_ERR_NO_MEMORY;
}

ALWAYS_INLINE weft_status check_value(weft_ctx *ctx, enum kind kind, uint64_t id, const void *data,
                                      size_t size) {
    if (UNLIKELY(!is_handle(ctx->world, kind, id))) return weft__violate_handle(ctx, kind, id);
    const struct type *const type = (struct type *)named_at(ctx->world, kind, handle_index(id));
    return LIKELY(fits(type, data, size)) ? WEFT_OK : weft__violate_size(ctx, type, size);
}

/// Even, so that a pending entity is dead, and particular to this call.
static uint32_t pending_generation(const weft_ctx *ctx) {
    uint64_t hash = hash_combine(ctx->system->name_hash, tick_of(ctx));
    for (const weft_ctx *call = ctx; call; call = call->parent) {
        hash = hash_combine(hash_combine(hash, call->query ? call->entities[0] : call->identity),
                            call->parent ? call->parent->passes : 0);
    }
    return ((uint32_t)hash | 2U) & ~1U;
}

ALWAYS_INLINE weft_entity pending_entities(weft_ctx *ctx, uint32_t count) {
    struct output *const output = ctx->output;
    const uint32_t first = output->spawn_count;
    if (!first) output->pending_generation = pending_generation(ctx);
    output->spawn_count += count;
    return (weft_entity)output->pending_generation << 32 | first;
}

weft_entity weft__pending_entities(weft_ctx *ctx, uint32_t count) {
    return pending_entities(ctx, count);
}

weft_entity weft_cmd_spawn(weft_ctx *ctx, const weft_value *values, size_t value_count) {
    if (value_count > WEFT_MAX_ENTITY_COMPONENTS || (value_count && !values)) {
        weft__violate(ctx, values ? WEFT_ERR_LIMIT : WEFT_ERR_INVALID,
                      "spawned with %zu values%s; an entity holds up to %d", value_count,
                      values ? "" : " but no array", WEFT_MAX_ENTITY_COMPONENTS);
        return 0;
    }
    size_t extra = value_count * sizeof *values;
    for (size_t i = 0; i < value_count; i++) {
        if (check_value(ctx, KIND_COMPONENT, values[i].component.id, values[i].data,
                        values[i].size))
            return 0;
        if (values[i].data) extra += align_up(values[i].size, 8);
    }
    struct command *const command = record(ctx, COMMAND_SPAWN, 0, (uint32_t)value_count, extra);
    if (!command) return 0;
    weft_value *const copies = (weft_value *)(command + 1);
    char *data = (char *)(copies + value_count);
    bool held = true;
    for (size_t i = 0; i < value_count; i++) {
        copies[i] = values[i];
        if (!values[i].data) continue;
        copy_value(data, values[i].data, values[i].size);
        held &= hold_value(ctx, handle_index(values[i].component.id), data);
        copies[i].data = data;
        data += align_up(values[i].size, 8);
    }
    command->entity = pending_entities(ctx, 1);
    return held ? command->entity : 0;
}

weft_status weft_cmd_despawn(weft_ctx *ctx, weft_entity entity) {
    return record_plain(ctx, COMMAND_DESPAWN, entity);
}

weft_status weft_cmd_set_unpacked(weft_ctx *ctx, weft_entity entity, weft_component component,
                                  const void *data, size_t size) {
    const weft_status status = check_value(ctx, KIND_COMPONENT, component.id, data, size);
    if (status) return status;
    struct command *const command =
        record(ctx, COMMAND_SET, entity, handle_index(component.id), data ? size : 0);
    if (!command) return WEFT_ERR_NO_MEMORY;
    if (!data) return WEFT_OK;
    copy_value((char *)(command + 1), data, size);
    return hold_value(ctx, handle_index(component.id), command + 1) ? WEFT_OK : WEFT_ERR_NO_MEMORY;
}

weft_status weft_cmd_add(weft_ctx *ctx, weft_entity entity, weft_component component) {
    return record_handle(ctx, COMMAND_ADD, entity, KIND_COMPONENT, component.id);
}

weft_status weft_cmd_remove(weft_ctx *ctx, weft_entity entity, weft_component component) {
    return record_handle(ctx, COMMAND_REMOVE, entity, KIND_COMPONENT, component.id);
}

weft_status weft_cmd_enable(weft_ctx *ctx, weft_entity entity, weft_component component) {
    return record_handle(ctx, COMMAND_ENABLE, entity, KIND_COMPONENT, component.id);
}

weft_status weft_cmd_disable(weft_ctx *ctx, weft_entity entity, weft_component component) {
    return record_handle(ctx, COMMAND_DISABLE, entity, KIND_COMPONENT, component.id);
}

weft_status weft_cmd_set_active(weft_ctx *ctx, weft_entity entity, bool active) {
    return record_plain(ctx, active ? COMMAND_ACTIVATE : COMMAND_DEACTIVATE, entity);
}

weft_status weft_cmd_tag_add(weft_ctx *ctx, weft_entity entity, weft_tag tag) {
    return record_handle(ctx, COMMAND_TAG, entity, KIND_TAG, tag.id);
}

weft_status weft_cmd_tag_remove(weft_ctx *ctx, weft_entity entity, weft_tag tag) {
    return record_handle(ctx, COMMAND_UNTAG, entity, KIND_TAG, tag.id);
}

static weft_status record_pair(weft_ctx *ctx, enum command_kind kind, weft_relation relation,
                               weft_entity source, weft_entity target, const void *payload,
                               size_t size) {
    const weft_status status = check_value(ctx, KIND_RELATION, relation.id, payload, size);
    if (status) return status;
    struct command *const command =
        record(ctx, kind, source, handle_index(relation.id), sizeof target + (payload ? size : 0));
    if (!command) return WEFT_ERR_NO_MEMORY;
    weft_entity *const extra = (weft_entity *)(command + 1);
    extra[0] = target;
    if (payload) memcpy(extra + 1, payload, size);
    return WEFT_OK;
}

weft_status weft_cmd_relate(weft_ctx *ctx, weft_relation relation, weft_entity source,
                            weft_entity target, const void *payload, size_t size) {
    return record_pair(ctx, COMMAND_RELATE, relation, source, target, payload, size);
}

weft_status weft_cmd_unrelate(weft_ctx *ctx, weft_relation relation, weft_entity source,
                              weft_entity target) {
    return record_pair(ctx, COMMAND_UNRELATE, relation, source, target, NULL, 0);
}
