// Recording the commands of hierarchy.h and prefab.h.
#include "ecs/call/command.h"
#include "ecs/call/copy_request.h"
#include "ecs/call/held_buffer.h"
#include "ecs/call/output.h"
#include "ecs/call/violation.h"

weft_status weft_cmd_set_parent(weft_ctx *ctx, weft_entity child, weft_entity parent) {
    struct command *const command =
        weft__command_record(ctx, COMMAND_SET_PARENT, child, 0, sizeof parent);
    if (!command) return WEFT_ERR_NO_MEMORY;
    memcpy(command + 1, &parent, sizeof parent);
    return WEFT_OK;
}

weft_status weft_cmd_set_name(weft_ctx *ctx, weft_entity entity, const char *name) {
    struct entity_name checked;
    const char *fault;
    const weft_status status = weft__name_from(&checked, name, &fault);
    if (status) return weft__violate(ctx, status, "gave a name that %s", fault);
    struct command *const command =
        weft__command_record(ctx, COMMAND_SET_NAME, entity, 0, sizeof checked);
    if (!command) return WEFT_ERR_NO_MEMORY;
    memcpy(command + 1, &checked, sizeof checked);
    return WEFT_OK;
}

static size_t path_size(const weft_override *override) {
    return override->path ? strlen(override->path) + 1 : 0;
}

/// The bytes of a request with all that it points to, or some number above the limit.
static size_t size_of_request(const struct copy_request *request) {
    size_t size = sizeof *request;
    for (size_t i = 0; size <= WEFT_MAX_OVERRIDES_SIZE && i < request->override_count; i++) {
        const weft_override *const override = &request->overrides[i];
        size += sizeof *override + align_up(path_size(override), 8) +
                align_up(values_in(request, override) * override->value.size, 8);
    }
    return size;
}

/// Returns NULL for no bytes.
static const void *put_bytes(char **next, const void *bytes, size_t size) {
    if (!size) return NULL;
    *next += align_up(size, 8);
    return memcpy(*next - align_up(size, 8), bytes, size);
}

static void put_request(struct copy_request *to, const struct copy_request *request) {
    weft_override *const overrides = (weft_override *)(void *)(to + 1);
    char *next = (char *)(overrides + request->override_count);
    *to = *request;
    to->overrides = overrides;
    for (size_t i = 0; i < request->override_count; i++) {
        const weft_override *const given = &request->overrides[i];
        overrides[i] = *given;
        overrides[i].path = put_bytes(&next, given->path, path_size(given));
        overrides[i].value.data =
            put_bytes(&next, given->value.data, values_in(request, given) * given->value.size);
    }
}

static bool hold_overrides(weft_ctx *ctx, const struct copy_request *request) {
    bool held = true;
    for (size_t i = 0; i < request->override_count; i++) {
        const weft_value value = request->overrides[i].value;
        for (size_t n = 0; n < values_in(request, &request->overrides[i]); n++)
            held &= hold_value(ctx, handle_index(value.component.id),
                               (char *)value.data + n * value.size);
    }
    return held;
}

weft_status weft_cmd_copy_sized(weft_ctx *ctx, weft_copy_kind kind, weft_entity original,
                                size_t count, weft_entity *roots, const weft_copy_desc *desc,
                                size_t desc_size) {
    struct copy_request request = {.kind = kind, .count = count};
    char fault[COPY_FAULT_SIZE];
    const weft_status status =
        weft__copy_request_read(ctx->world, &request, desc, desc_size, fault);
    if (status) return weft__violate(ctx, status, "asked for a copy with %s", fault);
    const size_t size = size_of_request(&request);
    request.first_pending = ctx->output ? ctx->output->spawn_count : 0;
    if (size > WEFT_MAX_OVERRIDES_SIZE || request.first_pending + count > WEFT_MAX_ENTITIES) {
        return weft__violate(ctx, WEFT_ERR_LIMIT,
                             "asked for copies past WEFT_MAX_OVERRIDES_SIZE or WEFT_MAX_ENTITIES; "
                             "make fewer at a time");
    }
    if (!count) return WEFT_OK;
    struct command *const command = weft__command_record(ctx, COMMAND_COPY, original, 0, size);
    if (!command) return WEFT_ERR_NO_MEMORY;
    put_request(data_of(command, 0), &request);
    const weft_entity first = weft__pending_entities(ctx, (uint32_t)count);
    if (!hold_overrides(ctx, data_of(command, 0))) return WEFT_ERR_NO_MEMORY;
    for (size_t i = 0; roots && i < count; i++) roots[i] = first + i;
    return WEFT_OK;
}
