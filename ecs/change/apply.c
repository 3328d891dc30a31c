// Applying commands, one by one, through the same changes that direct calls make. What their hooks
// queue is applied in rounds, so a cascade needs no stack.
#include "ecs/change/apply.h"

#include "ecs/call/hooks.h"
#include "ecs/change/change.h"
#include "ecs/change/copy.h"
#include "ecs/change/pairs.h"
#include "ecs/change/pending_ids.h"
#include "ecs/change/spawn.h"
#include "ecs/core/check.h"
#include "ecs/core/dummy.h"
#include "ecs/storage/relation.h"

static const struct type *type_of(const weft_world *world, uint32_t component) {
    return &component_at(world, component)->type;
}

static void drop_value(weft_world *world, uint32_t component, const void *data) {
    const struct type *const type = type_of(world, component);
    if (!type->owns || !data) return;
    memcpy(world->change.value_buffer, data, type->size); // For its alignment.
    attach(type, world->change.value_buffer, 0);
    detach(type, world->change.value_buffer, 0);
}

static void drop_overrides(weft_world *world, const struct copy_request *request) {
    for (size_t i = 0; i < request->override_count; i++) {
        const weft_value value = request->overrides[i].value;
        for (size_t n = 0; n < values_in(request, &request->overrides[i]); n++)
            drop_value(world, handle_index(value.component.id),
                       (const char *)value.data + n * value.size);
    }
}

static void discard(weft_world *world, struct command *command) {
    if (command->kind == COMMAND_COPY) drop_overrides(world, data_of(command, 0));
    if (command->kind == COMMAND_SET) drop_value(world, command->index, data_of(command, 0));
    const weft_value *const values = (weft_value *)(command + 1);
    for (uint32_t i = 0; command->kind == COMMAND_SPAWN && i < command->index; i++) {
        drop_value(world, handle_index(values[i].component.id), values[i].data);
    }
}

static void discard_all(weft_world *world, struct output_list commands) {
    struct command_cursor cursor = first_command(commands.first);
    for (struct command *command; (command = next_command(&cursor));) discard(world, command);
}

static weft_status spawn(weft_world *world, struct command *command, struct output *output) {
    const weft_value *const values = (weft_value *)(command + 1);
    weft_entity *const entity = &output->spawned[(uint32_t)command->entity];
    *entity = 0;
    output->spawns_applied++;
    for (uint32_t i = 0; i < command->index; i++) {
        resolve_fields(type_of(world, handle_index(values[i].component.id)), values[i].data,
                       output);
    }
    return weft__spawn(world, values, command->index, entity);
}

NO_INLINE static weft_status copy(weft_world *world, struct command *command,
                                  struct output *output) {
    struct copy_request request = *(const struct copy_request *)(void *)(command + 1);
    weft_entity *const roots = output->spawned + request.first_pending;
    memset(roots, 0, request.count * sizeof *roots);
    output->spawns_applied += (uint32_t)request.count;
    const weft_entity original = resolve(command->entity, output);
    const bool has_parent = request.parent;
    request.parent = resolve(request.parent, output);
    if (!locate(world, original).chunk || (has_parent && !locate(world, request.parent).chunk))
        return WEFT_ERR_STALE;
    for (size_t i = 0; i < request.override_count; i++) {
        const weft_override *const override = &request.overrides[i];
        const struct type *const type = type_of_override(world, override);
        for (size_t n = 0; type->has_entities && n < values_in(&request, override); n++)
            resolve_fields(type, (const char *) override->value.data + n * type->size, output);
    }
    return weft__copy(world, original, request, roots);
}

NO_INLINE static weft_status set_parent(weft_world *world, const struct command *command,
                                        weft_entity child, const struct output *output) {
    const weft_entity given = *(const weft_entity *)(command + 1), parent = resolve(given, output);
    return given && !locate(world, parent).chunk ? WEFT_ERR_STALE
                                                 : weft__set_parent(world, child, parent);
}

weft_status weft__apply_pair(weft_world *world, struct command *command, weft_entity source,
                             const struct output *output) {
    struct relation *const relation = relation_at(world, command->index);
    const weft_entity target = resolve(*(weft_entity *)(command + 1), output);

    if (command->kind == COMMAND_UNRELATE) return weft__unrelate(world, relation, source, target);
    const void *const payload = data_of(command, sizeof target);
    resolve_fields(&relation->type, payload, output);
    return weft__relate(world, relation, source, target, payload);
}

/// WEFT_ERR_STALE means that the command was dropped.
ALWAYS_INLINE weft_status apply_one(weft_world *world, struct command *command,
                                    struct output *output) {
    const enum command_kind kind = command->kind;
    if (kind == COMMAND_SPAWN) return spawn(world, command, output);
    if (UNLIKELY(kind == COMMAND_COPY)) return copy(world, command, output);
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
    case COMMAND_SET_PARENT: return set_parent(world, command, entity, output);
    case COMMAND_SET_NAME: return weft__set_name(world, entity, data_of(command, 0));
    default:
        if (!locate(world, resolve(*(weft_entity *)(command + 1), output)).chunk)
            return WEFT_ERR_STALE;
        return weft__apply_pair(world, command, entity, output);
    }
}

/// In a large world each command misses the cache for its entity's record, and then for its row.
/// Two cursors fetch those while earlier commands apply.
struct prefetch {
    struct command_cursor records, rows;
};

enum { PREFETCH_DISTANCE = 6, PREFETCH_ABOVE_SLOTS = 1 << 17 };

static void fetch_record(const weft_world *world, struct command_cursor *cursor) {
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

static void fetch_row(const weft_world *world, struct command_cursor *cursor) {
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

/// Applies commands of one block, until it ends or `*steps` are used up.
static void apply_block(weft_world *world, struct command_cursor *cursor, size_t *steps,
                        struct prefetch *prefetch) {
    const struct output_block *const block = cursor->block;
    struct system_state *const system = block->output->system;
    char *at = cursor->at;
    size_t left = *steps;
    while (left && at < block->next) {
        struct command *const command = (struct command *)(void *)at;
        at += command->size;
        left -= min_size(left, steps_of(command->kind));
        if (prefetch->rows.block) {
            fetch_record(world, &prefetch->records);
            fetch_row(world, &prefetch->rows);
        }
        if (UNLIKELY(block->kind == OUTPUT_DROPPED_COMMANDS)) {
            discard(world, command);
            continue;
        }
        const weft_status status = apply_one(world, command, block->output);
        if (LIKELY(!status)) {
            world->stats.commands_applied++;
        } else if (status == WEFT_ERR_STALE) {
            world->stats.commands_dropped++;
            system->commands_dropped++;
        } else {
            note_error(world, status);
        }
        if (UNLIKELY(status)) discard(world, command);
        if (UNLIKELY(world->change.queued.first)) weft__drain(world);
    }
    *cursor =
        at < block->next ? (struct command_cursor){block, at} : first_command(block_after(block));
    *steps = left;
}

void weft__apply(weft_world *world, struct command_cursor *cursor, size_t steps) {
    WEFT_ASSERT(!world->change.hook && !world->iterating);
    const weft_query *const ignored_watcher = world->change.ignored_watcher;
    const char *const current_system = world->change.current_system;
    struct prefetch prefetch = {0};
    if (world->records.count > PREFETCH_ABOVE_SLOTS) {
        prefetch.records = prefetch.rows = *cursor;
        for (int i = 0; i < 2 * PREFETCH_DISTANCE; i++) fetch_record(world, &prefetch.records);
        for (int i = 0; i < PREFETCH_DISTANCE; i++) (void)next_command(&prefetch.rows);
    }
    while (steps && cursor->block) {
        struct system_state *const system = cursor->block->output->system;
        const bool dropped = cursor->block->kind == OUTPUT_DROPPED_COMMANDS;
        world->change.ignored_watcher = system->ignore_own_changes ? system->query : NULL;
        world->change.current_system = system->name;
        apply_block(world, cursor, &steps, &prefetch);
        // Outside a drain these are a system's own commands, which answer for their hooks too.
        if (world->change.draining || dropped) continue;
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
    for (struct command_cursor cursor = first_command(blocks.first); next_command(&cursor);)
        count++;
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
            discard_all(world, take_queued(world));
        }
        struct command_cursor cursor = first_command(take_queued(world).first);
        weft__apply(world, &cursor, SIZE_MAX);
    }
    world->change.draining = false;
}

weft_status weft__finish_change(weft_world *world, weft_status status) {
    if (world->change.hook || world->change.draining) return status;
    weft__drain(world);
    if (UNLIKELY(world->unresolved[1]) && !world->change.queued.first)
        weft__resolve_events(world, false);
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
