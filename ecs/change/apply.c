// Applying commands, one by one, through the same changes that direct calls make. What their hooks
// queue is applied in rounds, so a cascade needs no stack.
#include "ecs/change/apply.h"

#include "ecs/call/command.h"
#include "ecs/call/hooks.h"
#include "ecs/call/output.h"
#include "ecs/change/change.h"
#include "ecs/change/spawn.h"
#include "ecs/core/check.h"
#include "ecs/core/dummy.h"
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

static void drop_value(weft_world *world, uint32_t component, const void *data) {
    const struct type *const type = type_of(world, component);
    if (!type->owns || !data) return;
    memcpy(world->change.value_buffer, data, type->size); // For its alignment.
    attach(type, world->change.value_buffer, 0);
    detach(type, world->change.value_buffer, 0);
}

static void discard(weft_world *world, struct command *command) {
    if (command->kind == COMMAND_SET) drop_value(world, command->index, data_of(command, 0));
    const weft_value *const values = (weft_value *)(command + 1);
    for (uint32_t i = 0; command->kind == COMMAND_SPAWN && i < command->index; i++) {
        drop_value(world, handle_index(values[i].component.id), values[i].data);
    }
}

static size_t discard_block(weft_world *world, const struct output_block *block) {
    size_t count = 0;
    for (char *at = block_bytes(block); at < block->next; count++) {
        struct command *const command = (struct command *)(void *)at;
        discard(world, command);
        at += command->size;
    }
    return count;
}

size_t weft__discard(weft_world *world, struct output_list commands) {
    size_t count = 0;
    for (const struct output_block *block = commands.first; block; block = block_after(block))
        count += discard_block(world, block);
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
        return weft__set_component(world, entity, place, index, data_of(command, 0), true);
    case COMMAND_ADD: return weft__set_component(world, entity, place, index, NULL, false);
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
struct prefetch_cursor {
    const struct output_block *block;
    const char *at;
};

/// In a large world each command misses the cache for its entity's record, and then for its row.
/// Two cursors fetch those while earlier commands apply.
struct prefetch {
    struct prefetch_cursor records, rows;
};

enum { PREFETCH_DISTANCE = 6, PREFETCH_ABOVE_SLOTS = 1 << 17 };

ALWAYS_INLINE const struct command *next_command(struct prefetch_cursor *cursor) {
    while (cursor->block && cursor->at == cursor->block->next) {
        cursor->block = block_after(cursor->block);
        if (cursor->block) cursor->at = block_bytes(cursor->block);
    }
    if (!cursor->block) return NULL;
    const struct command *const command = (const struct command *)(const void *)cursor->at;
    cursor->at += command->size;
    return command;
}

static void fetch_record(const weft_world *world, struct prefetch_cursor *cursor) {
    const struct command *const command = next_command(cursor);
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

static void fetch_row(const weft_world *world, struct prefetch_cursor *cursor) {
    const struct command *const command = next_command(cursor);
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

static void apply_block(weft_world *world, const struct output_block *block,
                        struct prefetch *prefetch) {
    struct system_state *const system = block->output->system;
    for (char *at = block_bytes(block); at < block->next;) {
        struct command *const command = (struct command *)(void *)at;
        at += command->size;
        if (prefetch->rows.block) {
            fetch_record(world, &prefetch->records);
            fetch_row(world, &prefetch->rows);
        }
        const weft_status status = apply_one(world, command, block->output);
        if (LIKELY(!status)) {
            world->stats.commands_applied++;
        } else if (status == WEFT_ERR_STALE) {
            world->stats.commands_dropped++;
            system->commands_dropped++;
        } else if (!world->change.pending_error) {
            world->change.pending_error = status;
        }
        if (UNLIKELY(status)) discard(world, command);
        if (UNLIKELY(world->change.queued.first)) weft__drain(world);
    }
}

void weft__apply(weft_world *world, struct output_list commands) {
    WEFT_ASSERT(!world->change.hook && !world->iterating);
    const weft_query *const ignored_watcher = world->change.ignored_watcher;
    const char *const current_system = world->change.current_system;
    struct prefetch prefetch = {0};
    if (commands.first && world->records.count > PREFETCH_ABOVE_SLOTS) {
        prefetch.records = prefetch.rows =
            (struct prefetch_cursor){commands.first, block_bytes(commands.first)};
        for (int i = 0; i < 2 * PREFETCH_DISTANCE; i++) fetch_record(world, &prefetch.records);
        for (int i = 0; i < PREFETCH_DISTANCE; i++) (void)next_command(&prefetch.rows);
    }
    for (const struct output_block *block = commands.first; block; block = block_after(block)) {
        if (block->kind == OUTPUT_DROPPED_COMMANDS) {
            discard_block(world, block);
            continue;
        }
        struct system_state *const system = block->output->system;
        world->change.ignored_watcher = system->ignore_own_changes ? system->query : NULL;
        world->change.current_system = system->name;
        apply_block(world, block, &prefetch);
        // Outside a drain these are a system's own commands, which answer for their hooks too.
        if (world->change.draining) continue;
        if (!system->status) system->status = world->change.pending_error;
        world->change.pending_error = WEFT_OK;
    }
    world->change.ignored_watcher = ignored_watcher;
    world->change.current_system = current_system;
}

static struct output_list take_queued(weft_world *world) {
    const struct output_list queued = world->change.queued;
    world->change.queued = (struct output_list){0};
    return queued;
}

static size_t count_commands(struct output_list blocks) {
    size_t count = 0;
    for (const struct output_block *block = blocks.first; block; block = block_after(block)) {
        for (const char *at = block_bytes(block); at < block->next; count++) {
            at += ((const struct command *)(const void *)at)->size;
        }
    }
    return count;
}

/// A cascade may make so many times its first round's changes, if that is above the least limit.
enum { CASCADE_GROWTH = 16 };

void weft__drain(weft_world *world) {
    if (world->change.draining || world->iterating || world->change.hook) return;
    world->change.draining = true;
    size_t changes = 0, limit = WEFT_MAX_CASCADE_CHANGES;
    for (uint32_t round = 0; world->change.queued.first; round++) {
        const size_t count = count_commands(world->change.queued);
        if (round) {
            changes += count;
        } else {
            limit = max_size(limit, count * CASCADE_GROWTH);
        }
        if (round == WEFT_MAX_CASCADE_DEPTH || changes > limit) {
            const char *const name = world->change.queued.first->output->system->name;
            note_error(world, weft__fail(world, WEFT_ERR_CYCLE,
                                         "the hooks of %s%s%s were still making changes after %u "
                                         "rounds and %zu changes, and "
                                         "the rest were dropped; make them come to an end",
                                         name ? "system \"" : "a query", name ? name : "",
                                         name ? "\"" : "", round, changes));
            weft__discard(world, take_queued(world));
        }
        weft__apply(world, take_queued(world));
    }
    world->change.draining = false;
}

weft_status weft__finish_change(weft_world *world, weft_status status) {
    if (world->change.hook || world->change.draining) return status;
    weft__drain(world);
    if (!status) status = world->change.pending_error;
    if (!world->change.outer_error) world->change.outer_error = world->change.pending_error;
    world->change.pending_error = WEFT_OK;
    if (world->callers) return status;
    if (!status) status = world->change.outer_error;
    world->change.outer_error = WEFT_OK;
    weft__block_pool_rewind(&world->block_pool, 1);
    if (UNLIKELY(world->dummies)) weft__dummies_free(world, false);
    return status;
}

weft_status weft__run_as_owner(weft_world *world, struct system_state *system, weft_run_fn *run,
                               void *user) {
    weft_ctx ctx;
    ctx_init(&ctx, world, system ? system : &world->host, &world->thread, user,
             CTX_WHOLE | CTX_OWNER);
    ctx.identity = world->clock;
    world->callers++;
    run(&ctx);
    const weft_status status = weft__ctx_finish_owned(&ctx);
    world->callers--;
    return weft__finish_change(world, status);
}
