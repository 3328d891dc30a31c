// Joined rows move to new chunks, since every chunk of a group but the last must be full. A held
// value has one owner at any moment, so a failure neither leaks it nor ends it twice.
#include "ecs/snapshot/regroup.h"

#include <stdlib.h>

#include "ecs/core/archetype_order.h"
#include "ecs/core/check.h"
#include "ecs/snapshot/blocks.h"
#include "ecs/snapshot/value.h"
#include "ecs/storage/tags.h"

struct sorted_group {
    const weft_world *schema_world;
    const struct archetype *layout;
    struct group group;
};

static int by_components(const struct sorted_group *a, const struct sorted_group *b) {
    return weft__archetype_compare(a->schema_world, a->layout, b->layout);
}

static int by_components_then_age(const void *a, const void *b) {
    const struct sorted_group *const left = a, *const right = b;
    const int order = by_components(left, right);
    return order ? order
                 : (left->group.first > right->group.first) -
                       (left->group.first < right->group.first);
}

/// Groups with the same components, and the ids from `first_id` on of the chunks that they become.
struct joining {
    weft_snapshot *snapshot;
    const struct sorted_group *from;
    uint32_t count, first_id;
};

static const struct snapshot_marks *marks_of(const struct snapshot_chunk *stored, uint64_t key) {
    uint32_t low = 0;
    for (uint32_t high = stored->marks.count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (stored->marks.at[middle].key < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < stored->marks.count && stored->marks.at[low].key == key ? &stored->marks.at[low]
                                                                         : NULL;
}

/// Gives a new chunk the watchers of all the groups. Rows that lacked one are new to it.
static bool add_marks(const struct joining *joining, struct snapshot_chunk *stored) {
    const weft_snapshot *const snapshot = joining->snapshot;
    for (uint32_t i = 0; i < joining->count; i++) {
        const struct snapshot_chunk *const from =
            snapshot_chunk_at(snapshot, joining->from[i].group.first);
        for (uint32_t nth = 0; nth < from->marks.count; nth++) {
            const struct snapshot_marks marks = from->marks.at[nth];
            if (marks_of(stored, marks.key)) continue;
            uint64_t *const words = weft__snapshot_chunk_add_marks(snapshot->schema_world, stored,
                                                                   marks.key, marks.stamped);
            if (!words) return false;
            for (uint32_t row = 0; marks.stamped && row < stored->chunk.count; row++)
                words[row] = snapshot->clock;
        }
    }
    return true;
}

static bool add_chunk(const struct joining *joining, uint32_t rows) {
    weft_snapshot *const snapshot = joining->snapshot;
    weft_world *const schema_world = snapshot->schema_world;
    const struct archetype *const layout = joining->from->layout;
    struct snapshot_chunk *const stored =
        VEC_ROOM(&schema_world->memory, snapshot->chunks)
            ? weft__snapshot_chunk_create(schema_world, layout, rows)
            : NULL;
    if (!stored) return false;
    snapshot->chunks.at[snapshot->chunks.count++] = stored;
    for (uint32_t i = 0; i < layout->column_count; i++) {
        if (is_held(column_type(schema_world, layout, i)) &&
            !weft__held_column_add(schema_world, stored, i)) {
            return false;
        }
    }
    return add_marks(joining, stored);
}

static void copy_marks(const struct snapshot_chunk *to, uint32_t to_row,
                       const struct snapshot_chunk *from, uint32_t from_row) {
    for (uint32_t nth = 0; nth < from->marks.count; nth++) {
        const struct snapshot_marks old = from->marks.at[nth];
        const struct snapshot_marks *const marks = marks_of(to, old.key);
        if (!marks || marks->stamped != old.stamped) continue;
        if (old.stamped) marks->words[to_row] = old.words[from_row];
        for (size_t half = 0; !old.stamped && half < 2; half++) {
            put_bit(&marks->words[half * words_for(to->chunk.count) + to_row / 64], to_row,
                    bit_at(old.words + half * words_for(from->chunk.count), from_row));
        }
    }
}

static bool copy_row(weft_snapshot *snapshot, uint32_t id, uint32_t row,
                     const struct snapshot_chunk *from, uint32_t from_row) {
    struct snapshot_chunk *const to = snapshot->chunks.at[id];
    const struct place place = {&to->chunk, row};
    const struct archetype *const layout = to->chunk.archetype;
    const weft_entity entity = entities_of(&to->chunk)[row] = entities_of(&from->chunk)[from_row];
    record_at(snapshot, (uint32_t)entity)->place = id << ROW_BITS | row;
    for (uint32_t i = 0; i <= layout->column_count; i++) {
        if (is_masked(&from->chunk, i, from_row)) put_mask_bit(place, i, true);
        if (i == layout->column_count) break;
        copy_value(value_at(&to->chunk, i, row), value_at(&from->chunk, i, from_row),
                   layout->columns[i].size);
    }
    copy_marks(to, row, from, from_row);
    for (uint32_t nth = 0; from->chunk.tags && nth < from->chunk.tags->count; nth++) {
        if (!bit_at(tag_mask_at(&from->chunk, nth), from_row)) continue;
        if (!weft__tags_reserve(snapshot->schema_world, &to->chunk, 1)) return false;
        weft__tag_put(place, from->chunk.tags->ids[nth], true);
    }
    return true;
}

static bool copy_rows(const struct joining *joining) {
    const uint32_t per_chunk = joining->from->layout->rows_per_chunk;
    for (uint32_t i = 0, done = 0; i < joining->count; i++) {
        const struct group group = joining->from[i].group;
        for (uint32_t row = 0; row < group.rows; row++, done++) {
            if (!copy_row(joining->snapshot, joining->first_id + done / per_chunk, done % per_chunk,
                          snapshot_chunk_at(joining->snapshot, group.first + row / per_chunk),
                          row % per_chunk)) {
                return false;
            }
        }
    }
    return true;
}

/// Hands the held values to the new chunks, and frees the old ones.
static void end_old_chunks(const struct joining *joining) {
    weft_snapshot *const snapshot = joining->snapshot;
    const uint32_t columns = joining->from->layout->column_count;
    for (uint32_t id = joining->first_id; id < snapshot->chunks.count; id++) {
        const struct snapshot_chunk *const stored = snapshot->chunks.at[id];
        for (uint32_t i = 0; stored->held && i < columns; i++) {
            if (!stored->held[i]) continue;
            stored->held[i]->held = stored->chunk.count;
            memcpy(stored->held[i]->values, value_at(&stored->chunk, i, 0),
                   (size_t)stored->chunk.count * stored->chunk.archetype->columns[i].size);
        }
    }
    for (const struct sorted_group *from = joining->from; from < joining->from + joining->count;
         from++) {
        for (uint32_t nth = 0; nth < from->group.chunk_count; nth++) {
            struct snapshot_chunk **const old =
                &snapshot->chunks.at[snapshot->chunk_order.at[from->group.first + nth]];
            for (uint32_t i = 0; (*old)->held && i < columns; i++) {
                if ((*old)->held[i]) (*old)->held[i]->held = 0;
            }
            weft__snapshot_chunk_release(snapshot->schema_world, *old);
            *old = NULL;
        }
    }
}

/// Appends the ids of the group's chunks to `order`, from `group->first` on.
static weft_status join(struct joining *joining, uint32_t *order, struct group *group) {
    weft_snapshot *const snapshot = joining->snapshot;
    for (uint32_t i = 0; i < joining->count; i++) group->rows += joining->from[i].group.rows;
    if (joining->count == 1) {
        group->chunk_count = joining->from->group.chunk_count;
        memcpy(order + group->first, snapshot->chunk_order.at + joining->from->group.first,
               group->chunk_count * sizeof *order);
        return WEFT_OK;
    }
    bool made = true;
    for (uint32_t left = group->rows, rows; made && left; left -= rows) {
        if (snapshot->chunks.count == MAX_CHUNKS) {
            return weft__fail(snapshot->schema_world, WEFT_ERR_LIMIT,
                              "joining the saved archetypes needs more than %d chunks; raise the "
                              "chunk_size",
                              MAX_CHUNKS);
        }
        rows = (uint32_t)min_size(left, joining->from->layout->rows_per_chunk);
        order[group->first + group->chunk_count++] = snapshot->chunks.count;
        made = add_chunk(joining, rows);
    }
    if (!made || !copy_rows(joining))
        return weft__no_memory(snapshot->schema_world, "read saved entities");
    end_old_chunks(joining);
    return WEFT_OK;
}

static weft_status join_all(weft_snapshot *snapshot, struct sorted_group *sorted, uint32_t *order) {
    const uint32_t count = snapshot->groups.count;
    for (uint32_t i = 0; i < count; i++) {
        const struct group group = snapshot->groups.at[i];
        sorted[i] = (struct sorted_group){snapshot->schema_world,
                                          archetype_of_group(snapshot, group), group};
    }
    qsort(sorted, count, sizeof *sorted, by_components_then_age);
    uint32_t chunks = 0;
    snapshot->groups.count = 0;
    for (uint32_t i = 0, end; i < count; i = end) {
        for (end = i + 1; end < count && !by_components(&sorted[i], &sorted[end]);) end++;
        struct group group = {.first = chunks};
        const weft_status status =
            join(&(struct joining){snapshot, &sorted[i], end - i, snapshot->chunks.count}, order,
                 &group);
        if (status) return status;
        snapshot->groups.at[snapshot->groups.count++] = group;
        chunks += group.chunk_count;
    }
    memcpy(snapshot->chunk_order.at, order, chunks * sizeof *order);
    snapshot->chunk_order.count = chunks;
    return WEFT_OK;
}

weft_status weft__regroup(weft_snapshot *snapshot) {
    const weft_allocator *const memory = &snapshot->schema_world->memory;
    // Joining never makes more chunks than it ends.
    const uint32_t groups = snapshot->groups.count, chunks = snapshot->chunk_order.count;
    struct sorted_group *const sorted = NEW(memory, struct sorted_group, groups);
    uint32_t *const order = NEW(memory, uint32_t, chunks);
    const weft_status status = sorted && order
                                   ? join_all(snapshot, sorted, order)
                                   : weft__no_memory(snapshot->schema_world, "read saved entities");
    DELETE(memory, sorted, groups);
    DELETE(memory, order, chunks);
    return status;
}
