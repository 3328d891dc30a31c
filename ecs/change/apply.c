// Applying commands, one by one, through the same changes that direct calls make.
#include "ecs/call/command.h"
#include "ecs/call/hooks.h"
#include "ecs/call/output.h"
#include "ecs/change/change.h"
#include "ecs/core/registry.h"
#include "ecs/storage/relation.h"

/// A call's pending entity, once spawned, as its real id. Spawns come before every use of theirs.
static weft_entity resolve(weft_entity entity, const void *recorder) {
    const struct output *const output = recorder;
    const bool pending =
        entity >> 32 == output->pending_generation && (uint32_t)entity < output->spawn_count;
    return pending ? output->spawned[(uint32_t)entity] : entity;
}

ALWAYS_INLINE void resolve_fields(const struct type *type, const void *value,
                                  const struct output *output) {
    if (type->has_entities && value) weft__map_entities(type, (void *)value, resolve, output);
}

static const struct type *type_of(const weft_world *world, uint32_t component) {
    return &component_at(world, component)->type;
}

/// The bytes after the command and `skip` more, or NULL where they stand for zeros.
static void *data_of(struct command *command, size_t skip) {
    return command->size > sizeof *command + skip ? (char *)(command + 1) + skip : NULL;
}

static void let_go(weft_world *world, uint32_t component, const void *data) {
    const struct type *const type = type_of(world, component);
    if (!type->owns || !data) return;
    memcpy(world->spill, data, type->size); // For its alignment.
    attach(type, world->spill, 0);
    detach(type, world->spill, 0);
}

static void discard(weft_world *world, struct command *command) {
    if (command->kind == COMMAND_SET) let_go(world, command->index, data_of(command, 0));
    const weft_value *const values = (weft_value *)(command + 1);
    for (uint32_t i = 0; command->kind == COMMAND_SPAWN && i < command->index; i++) {
        let_go(world, handle_index(values[i].component.id), values[i].data);
    }
}

static size_t discard_run(weft_world *world, const struct run *run) {
    size_t count = 0;
    for (char *at = run_bytes(run); at < run->next; count++) {
        struct command *const command = (struct command *)(void *)at;
        discard(world, command);
        at += command->size;
    }
    return count;
}

size_t weft__discard(weft_world *world, struct runs commands) {
    size_t count = 0;
    for (const struct run *run = commands.first; run; run = run_after(run))
        count += discard_run(world, run);
    return count;
}

static weft_status spawn(weft_world *world, struct command *command, const struct output *output) {
    const weft_value *const values = (weft_value *)(command + 1);
    weft_entity *const entity = &output->spawned[(uint32_t)command->entity];
    *entity = 0;
    for (uint32_t i = 0; i < command->index; i++) {
        resolve_fields(type_of(world, handle_index(values[i].component.id)), values[i].data,
                       output);
    }
    return weft__spawn(world, values, command->index, entity);
}

static weft_status relate(weft_world *world, struct command *command, weft_entity source,
                          const struct output *output) {
    struct relation *const relation = relation_at(world, command->index);
    const weft_entity target = resolve(*(weft_entity *)(command + 1), output);
    if (!locate(world, target).chunk) return WEFT_ERR_STALE;
    if (command->kind == COMMAND_UNRELATE) {
        weft__pair_erase(relation, source, target);
        return WEFT_OK;
    }
    const void *const payload = data_of(command, sizeof target);
    resolve_fields(&relation->type, payload, output);
    return weft__pair_put(world, relation, source, target, payload);
}

/// WEFT_ERR_STALE means that the command was dropped.
ALWAYS_INLINE weft_status apply_one(weft_world *world, struct command *command,
                                    const struct output *output) {
    const enum command_kind kind = command->kind;
    if (kind == COMMAND_SPAWN) return spawn(world, command, output);
    const weft_entity entity = resolve(command->entity, output);
    const struct place place = locate(world, entity);
    const uint32_t index = command->index;
    if (!place.chunk) return WEFT_ERR_STALE;
    switch (kind) {
    case COMMAND_DESPAWN: return weft__despawn(world, entity, place);
    case COMMAND_SET:
        resolve_fields(type_of(world, index), data_of(command, 0), output);
        return weft__supply(world, entity, place, index, data_of(command, 0), true);
    case COMMAND_ADD: return weft__supply(world, entity, place, index, NULL, false);
    case COMMAND_REMOVE: return weft__remove(world, entity, place, index);
    case COMMAND_ENABLE:
    case COMMAND_DISABLE: return weft__toggle(world, entity, place, index, kind == COMMAND_ENABLE);
    case COMMAND_ACTIVATE:
    case COMMAND_DEACTIVATE:
        weft__activate(world, entity, place, kind == COMMAND_ACTIVATE);
        return WEFT_OK;
    case COMMAND_TAG:
    case COMMAND_UNTAG: return weft__tag(world, entity, place, index, kind == COMMAND_TAG);
    default: return relate(world, command, entity, output);
    }
}

/// A place among the commands, ahead of the one being applied.
struct scout {
    const struct run *run;
    const char *at;
};

/// In a large world each command misses the cache for its entity's record, and then for its row.
/// Two scouts fetch those while earlier commands apply.
struct scouts {
    struct scout records, rows;
};

enum { SCOUT_DISTANCE = 6, SCOUT_ABOVE_SLOTS = 1 << 17 };

ALWAYS_INLINE const struct command *scout_next(struct scout *scout) {
    while (scout->run && scout->at == scout->run->next) {
        scout->run = run_after(scout->run);
        if (scout->run) scout->at = run_bytes(scout->run);
    }
    if (!scout->run) return NULL;
    const struct command *const command = (const struct command *)(const void *)scout->at;
    scout->at += command->size;
    return command;
}

static void fetch_record(const weft_world *world, struct scout *scout) {
    const struct command *const command = scout_next(scout);
    if (!command || (uint32_t)command->entity >= world->records.count) return;
    const uint32_t slot = (uint32_t)command->entity;
    __builtin_prefetch(&world->records.at[slot]);
    for (uint32_t i = 0;
         command->kind == COMMAND_DESPAWN && i < world->registries[KIND_RELATION].items.count;
         i++) {
        if (slot < relation_at(world, i)->heads.capacity)
            __builtin_prefetch(&relation_at(world, i)->heads.at[slot]);
    }
}

static void fetch_row(const weft_world *world, struct scout *scout) {
    const struct command *const command = scout_next(scout);
    const struct place place = command ? locate(world, command->entity) : (struct place){0};
    if (!place.chunk) return;
    const struct archetype *const archetype = place.chunk->archetype;
    if (place.chunk->masked)
        __builtin_prefetch(&mask_of(place.chunk, archetype->column_count)[place.row / 64]);
    if (command->kind == COMMAND_SET) {
        const uint32_t column = column_of(archetype, command->index);
        if (column != NO_COLUMN) __builtin_prefetch(value_at(place.chunk, column, place.row));
    } else if (command->kind <= COMMAND_REMOVE) {
        __builtin_prefetch(&entities_of(place.chunk)[place.row]);
        for (uint32_t column = 0; column < archetype->column_count; column++) {
            __builtin_prefetch(value_at(place.chunk, column, place.row));
        }
    }
}

static void apply_run(weft_world *world, const struct run *run, struct scouts *scouts) {
    struct actor *const actor = run->output->actor;
    for (char *at = run_bytes(run); at < run->next;) {
        struct command *const command = (struct command *)(void *)at;
        at += command->size;
        if (scouts->rows.run) {
            fetch_record(world, &scouts->records);
            fetch_row(world, &scouts->rows);
        }
        const weft_status status = apply_one(world, command, run->output);
        if (LIKELY(!status)) {
            world->stats.commands_applied++;
        } else if (status == WEFT_ERR_STALE) {
            world->stats.commands_dropped++;
            actor->commands_dropped++;
        } else if (!world->trouble) {
            world->trouble = status;
        }
        if (UNLIKELY(status)) discard(world, command);
        if (UNLIKELY(world->queued.first)) weft__drain(world);
    }
}

void weft__apply(weft_world *world, struct runs commands) {
    const weft_query *const quiet = world->quiet;
    const char *const culprit = world->culprit;
    struct scouts scouts = {0};
    if (commands.first && world->records.count > SCOUT_ABOVE_SLOTS) {
        scouts.records = scouts.rows = (struct scout){commands.first, run_bytes(commands.first)};
        for (int i = 0; i < 2 * SCOUT_DISTANCE; i++) fetch_record(world, &scouts.records);
        for (int i = 0; i < SCOUT_DISTANCE; i++) (void)scout_next(&scouts.rows);
    }
    for (const struct run *run = commands.first; run; run = run_after(run)) {
        if (run->kind == RUN_DROPPED_COMMANDS) {
            discard_run(world, run);
            continue;
        }
        struct actor *const actor = run->output->actor;
        world->quiet = actor->ignore_own_changes ? actor->query : NULL;
        world->culprit = actor->name;
        apply_run(world, run, &scouts);
        // Outside a drain these are a system's own commands, which answer for their hooks too.
        if (world->draining) continue;
        if (!actor->status) actor->status = world->trouble;
        world->trouble = WEFT_OK;
    }
    world->quiet = quiet;
    world->culprit = culprit;
}
