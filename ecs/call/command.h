// Commands as they lie in an output block.
#ifndef WEFT_ECS_CALL_COMMAND_H
#define WEFT_ECS_CALL_COMMAND_H

#include "ecs/core/state.h"

enum command_kind {
    COMMAND_SPAWN,
    COMMAND_DESPAWN,
    COMMAND_SET,
    COMMAND_ADD,
    COMMAND_REMOVE,
    COMMAND_ENABLE,
    COMMAND_DISABLE,
    COMMAND_ACTIVATE,
    COMMAND_DEACTIVATE,
    COMMAND_TAG,
    COMMAND_UNTAG,
    COMMAND_SET_PARENT,
    COMMAND_SET_NAME,
    COMMAND_COPY,
    COMMAND_RELATE,
    COMMAND_UNRELATE,
};

/// What follows it, each part padded to 8 bytes: for a spawn, `index` weft_values and then the data
/// that they point to; for a set, the value, unless it is zeros; for a relation, the target and
/// then the payload, unless it is zeros; a parent; a `struct entity_name`; a `struct copy_request`
/// and all that it points to.
struct command {
    weft_entity entity;
    uint32_t size;       // With what follows.
    uint32_t index : 24; // Of the component, tag or relation.
    uint32_t kind : 8;
};

static inline uint32_t steps_of(enum command_kind kind) {
    return kind >= COMMAND_RELATE ? 2 : 1;
}

/// The bytes after the command and `skip` more, or NULL where they stand for zeros.
static inline void *data_of(struct command *command, size_t skip) {
    return command->size > sizeof *command + skip ? (char *)(command + 1) + skip : NULL;
}

/// Returns a new command, with room for `extra` bytes after it, or NULL, which fails the call.
struct command *weft__command_record(weft_ctx *ctx, enum command_kind kind, weft_entity entity,
                                     uint32_t index, size_t extra);

/// Returns the first of so many consecutive pending entities, for the call's latest command.
weft_entity weft__pending_entities(weft_ctx *ctx, uint32_t count);

#endif
