// First all rows are changed in place, and those that move are packed. Then each is unpacked at its
// destination, by the worker that has that chunk. An entity that moves again goes on in the next
// round.
#include "ecs/phases/rows.h"

#include "ecs/change/removal_log.h"
#include "ecs/phases/pairs.h"
#include "ecs/storage/packed_row.h"
#include "ecs/storage/rows.h"

enum { MOVES_AHEAD = 6, CHANGES_AHEAD = 16 };

static const weft_query *ignored_watcher_of(const struct step *step) {
    const struct system_state *const system = step->output->system;
    return system->ignore_own_changes ? system->query : NULL;
}

/// The clock is already at the window's end, so each change says how far behind it is.
static struct writer writer_at(const struct window *window, const struct step *step) {
    const uint64_t stamp = window->clock + window->pieces[step->piece].clock + step->rank;
    return (struct writer){stamp, ignored_watcher_of(step), false, window->world->clock - stamp};
}

ALWAYS_INLINE void mark_value(const struct window *window, const struct step *step,
                              struct place place, uint32_t column) {
    if (!place.chunk->archetype->columns[column].watched ||
        mark_sole_unless(ignored_watcher_of(step), place))
        return;
    weft__mark_written(place.chunk, column, place.row / 64, row_bit(place.row),
                       writer_at(window, step));
}

ALWAYS_INLINE bool has_watcher_of(const struct archetype *archetype, uint64_t bloom) {
    for (uint32_t i = 0; i < archetype->watches.count; i++) {
        if (bloom == EVERY_WATCHER || archetype->watches.at[i]->query->test_bloom & bloom)
            return true;
    }
    return false;
}

ALWAYS_INLINE void update_watchers(const struct window *window, const struct step *step,
                                   struct place place, uint64_t bloom) {
    if (has_watcher_of(place.chunk->archetype, bloom))
        weft__update_membership_behind(window->world, place, bloom, writer_at(window, step).behind);
}

ALWAYS_INLINE void put_value(const struct window *window, const struct step *step,
                             struct place place, uint32_t column, const void *data) {
    const struct column *const info = &place.chunk->archetype->columns[column];
    char *const value = value_at(place.chunk, column, place.row);
    store_value(value, data, info->size);
    resolve_fields(&component_at(window->world, info->component)->type, data ? value : NULL,
                   step->output);
    mark_value(window, step, place, column);
}

/// The fold has left out the steps that change nothing.
static void change_in_place(const struct window *window, const struct step *step,
                            struct place place) {
    struct command *const command = step->command;
    const struct archetype *const archetype = place.chunk->archetype;
    const enum command_kind kind = command->kind;
    uint64_t bloom = bloom_bit(command->index);
    if (kind == COMMAND_TAG || kind == COMMAND_UNTAG) {
        weft__tag_put(place, command->index, kind == COMMAND_TAG);
    } else if (kind == COMMAND_ACTIVATE || kind == COMMAND_DEACTIVATE) {
        put_mask_bit(place, archetype->column_count, kind == COMMAND_DEACTIVATE);
        bloom = EVERY_WATCHER;
    } else if (kind == COMMAND_REMOVE) {
        vacate(place, column_of(archetype, command->index));
    } else if (kind == COMMAND_SET || kind == COMMAND_ADD) {
        const uint32_t column = column_of(archetype, command->index);
        mark_column(place.chunk, column);
        put_value(window, step, place, column, data_of(command, 0));
        if (!is_masked(place.chunk, column, place.row)) return;
        put_mask_bit(place, column, false);
    } else {
        const uint32_t column = column_of(archetype, command->index);
        mark_value(window, step, place, column);
        put_mask_bit(place, column, kind == COMMAND_DISABLE);
    }
    update_watchers(window, step, place, bloom);
}

static void leave(const struct window *window, const struct move *move, struct place place) {
    for (const struct log_note *note = move->notes; note && note->log; note++) {
        const char *const value =
            note->column == NO_COLUMN ? "" : value_at(place.chunk, note->column, place.row);
        (void)weft__removal_stage(window->world, note->log, note->position,
                                  entities_of(place.chunk)[place.row], value);
    }
    weft__row_pack(place, move->to ? packed_row_of(move) : NULL);
}

ALWAYS_INLINE void fetch_row(struct place place, bool to_write) {
    const struct archetype *const archetype = place.chunk->archetype;
    const size_t row = slab_row(place);
    for (uint32_t i = 0; i <= archetype->column_count; i++) {
        const char *const value = i ? place.chunk->slab + archetype->columns[i - 1].offset +
                                          row * archetype->columns[i - 1].size
                                    : (char *)&entities_of(place.chunk)[place.row];
        if (to_write) {
            __builtin_prefetch(value, 1);
        } else {
            __builtin_prefetch(value);
        }
    }
}

static void change_and_pack(const struct window *window, const struct bucket *bucket) {
    const weft_world *const world = window->world;
    uint32_t lead = 0;
    for (const struct step *step = bucket->changes, *ahead = step; step;
         step = step->next, lead--) {
        for (; ahead && lead <= CHANGES_AHEAD; ahead = ahead->next, lead++) {
            if (ahead->command->kind == COMMAND_SET)
                __builtin_prefetch(
                    raw_value(unpack_place(world, ahead->place), ahead->command->index), 1);
        }
        change_in_place(window, step, unpack_place(world, step->place));
    }

    const struct move *ahead = bucket->leaving;
    for (const struct move *move = bucket->leaving; move; move = move->next_leaving, lead--) {
        for (; ahead && lead <= MOVES_AHEAD; ahead = ahead->next_leaving, lead++) {
            if (ahead->from && ahead->to) fetch_row(unpack_place(world, ahead->step->place), false);
            fetch_move(ahead->next_leaving);
        }
        if (move->from) {
            leave(window, move, unpack_place(world, move->step->place));
        } else {
            move->step->output->spawns_applied++; // All of one call's spawns are in one bucket.
        }
    }
}

static void count_dropped(const struct window *window, const struct piece *piece) {
    const struct step *const steps = window->steps + piece->first;
    for (const struct step *step = steps; piece->dropped && step < steps + piece->count; step++) {
        if ((step->flags & (STEP_DROPPED | STEP_TARGET)) == STEP_DROPPED)
            __atomic_fetch_add(&step->output->system->commands_dropped, 1, __ATOMIC_RELAXED);
    }
}

static void pack_tail(const struct window *window, const struct tail *tail) {
    for (const struct move *move = tail->leaving; move; move = move->next_leaving)
        leave(window, move, unpack_place(window->world, place_of_row(move->from, move->stay)));
}

static void pack_bucket(struct window *window, struct thread_state *thread, uint32_t index) {
    (void)thread;
    for (uint32_t i = 0; i < min_size(count_of_kind(window->world, KIND_RELATION), PARTITIONS);
         i++) {
        if (early_bucket(window, i) == index) weft__change_pairs(window, i);
    }
    const struct bucket *const bucket = &window->buckets[index];
    change_and_pack(window, bucket);
    for (const struct tail *tail = bucket->tails; tail; tail = tail->next) pack_tail(window, tail);
    for (uint32_t i = index; i < window->piece_count; i += window->bucket_count)
        count_dropped(window, &window->pieces[i]);
}

static void fill_spawned(const struct window *window, const struct step *step, struct place place) {
    const weft_value *const values = (const weft_value *)(step->command + 1);
    for (uint32_t i = 0; i < step->command->index; i++)
        put_value(window, step, place,
                  column_of(place.chunk->archetype, handle_index(values[i].component.id)),
                  values[i].data);
}

static void arrive(const struct window *window, const struct move *move) {
    const struct place place = unpack_place(window->world, move->destination);
    const struct step *const step = move->step;
    const weft_entity entity = packed_entity(packed_row_of(move));
    if (move->from) {
        weft__row_unpack(place, packed_row_of(move), move->from, move->column);
    } else {
        fill_spawned(window, step, place);
    }
    entities_of(place.chunk)[place.row] = entity; // A watcher's relation terms read it.
    if (move->from && move->to->column_count > move->from->column_count)
        put_value(window, step, place, move->column, data_of(step->command, 0));
    mark_dirty(place.chunk);
    if (step) update_watchers(window, step, place, EVERY_WATCHER);
    for (const struct step *change = move->changes; change; change = change->next)
        change_in_place(window, change, place);
    if (move->then) {
        leave(window, move->then, place);
    } else {
        set_place(window->world, place, entity);
    }
}

/// Links a bucket's share of the freed slots, as free_id() would have.
static void free_slots(const struct window *window, uint32_t share) {
    weft_world *const world = window->world;
    const size_t count = window->freed_count, end = count * (share + 1) / window->bucket_count;
    for (size_t i = count * share / window->bucket_count; i < end; i++) {
        const weft_entity entity = window->freed[i];
        put_record(world, (uint32_t)entity,
                   (struct record){(uint32_t)(entity >> 32) + 1,
                                   i ? (uint32_t)window->freed[i - 1] : window->first_freed_slot});
        world->recent_slots.at[window->ids.recent + i] = (uint32_t)entity;
    }
}

static void unpack_bucket(struct window *window, struct thread_state *thread, uint32_t bucket) {
    (void)thread;
    const struct move *ahead = window->arrivals[window->round * window->bucket_count + bucket];
    uint32_t lead = 0;
    for (const struct move *move = ahead; move; move = move->next_arriving, lead--) {
        for (; ahead && lead <= MOVES_AHEAD; ahead = ahead->next_arriving, lead++) {
            fetch_row(unpack_place(window->world, ahead->destination), true);
            __builtin_prefetch(
                &window->world->records.at[(uint32_t)packed_entity(packed_row_of(ahead))], 1);
            __builtin_prefetch(ahead->step);
            fetch_move(ahead->next_arriving);
        }
        arrive(window, move);
    }
    if (!window->round) free_slots(window, bucket);
}

/// The rows that come or go have no masks, marks or tags.
static void resize(const weft_world *world, struct archetype *archetype, uint32_t count) {
    while (archetype->count < count) {
        const struct place place = next_row(world, archetype);
        take_rows(place,
                  (uint32_t)min_size(count - archetype->count, archetype->capacity - place.row));
    }
    while (archetype->count > count) {
        struct chunk *const chunk = last_chunk(world, archetype);
        drop_rows(chunk, (uint32_t)min_size(archetype->count - count, chunk->count));
    }
}

static bool end_log(weft_world *world, struct stream *log) {
    (void)world;
    weft__removals_end(log, log->reserved, true);
    return true;
}

void weft__install_window(struct window *window) {
    weft_world *const world = window->world;
    window->clock = world->clock;
    uint32_t changes = 0;
    for (struct piece *piece = window->pieces; piece < window->pieces + window->piece_count;
         piece++) {
        piece->clock = changes;
        changes += piece->changes;
        world->stats.commands_applied += piece->commands - piece->dropped;
        world->stats.commands_dropped += piece->dropped;
    }
    advance_clock(world, changes);
    weft__run_phase(window, pack_bucket, window->bucket_count);

    take_ids(world, window->ids, 0);
    world->alive = world->alive + window->ids_taken - window->freed_count;
    window->first_freed_slot = first_free_slot(world);
    world->recent_slots.count += window->freed_count;
    EACH_PLAN(plan, window) resize(world, plan->archetype, plan->count + plan->passing);
    for (window->round = 0; window->round < window->rounds; window->round++)
        weft__run_phase(window, unpack_bucket, window->bucket_count);
    EACH_PLAN(plan, window) resize(world, plan->archetype, plan->count);
    weft__each_log(world, end_log);
}
