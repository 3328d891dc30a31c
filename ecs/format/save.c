// Writing a snapshot. Nothing written depends on registration order, chunk ids or addresses.
#include "ecs/format/save.h"

#include <stdlib.h>

#include "ecs/core/locals.h"
#include "ecs/format/encoder.h"
#include "ecs/format/roles.h"
#include "ecs/snapshot/history.h"
#include "ecs/snapshot/take.h"
#include "ecs/snapshot/value.h"
#include "ecs/storage/tags.h"

/// Writes a group's rows as bits, eight to a byte. A mask that is all clear is left out.
static void put_bitmap(struct encoder *encoder, const weft_snapshot *snapshot, struct group group,
                       struct bitmap bitmap) {
    uint64_t any = bitmap.kind != BITMAP_MASK;
    for (uint32_t i = 0; !any && i < group.chunk_count; i++) {
        const struct snapshot_chunk *const stored = snapshot_chunk_at(snapshot, group.first + i);
        for (uint32_t word = 0; word < words_for(stored->chunk.count); word++) {
            any |= bitmap_words(stored, bitmap)[word];
        }
    }
    if (bitmap.kind == BITMAP_MASK) weft__put_number(encoder, any != 0);
    uint8_t byte = 0;
    for (uint32_t i = 0, nth = 0; any && i < group.chunk_count; i++) {
        const struct snapshot_chunk *const stored = snapshot_chunk_at(snapshot, group.first + i);
        const uint64_t *const words = bitmap_words(stored, bitmap);
        for (uint32_t row = 0; row < stored->chunk.count; row++) {
            byte |= (uint8_t)(bit_at(words, row) << nth % 8);
            if (++nth % 8 && nth < group.rows) continue;
            weft__put_bytes(encoder, &byte, 1);
            byte = 0;
        }
    }
}

static void put_tags(struct encoder *encoder, const weft_snapshot *snapshot, struct group group) {
    for (uint32_t i = 0, first = 0, last = 0; i < group.chunk_count; i++) {
        struct chunk *const chunk = &snapshot_chunk_at(snapshot, group.first + i)->chunk;
        for (uint32_t row = 0; has_tags(chunk) && row < chunk->count; row++) {
            const struct place place = {chunk, row};
            for (const struct named *tag = NULL;
                 (tag = weft__tag_after(snapshot->schema_world, place, tag));) {
                weft__put_number(encoder, first + row - last + 1);
                weft__put_reference(encoder, KIND_TAG, tag);
                last = first + row;
            }
        }
        first += chunk->count;
    }
    weft__put_number(encoder, 0);
}

static void put_marks(struct encoder *encoder, const weft_snapshot *snapshot, struct group group) {
    const struct snapshot_chunk *const first = snapshot_chunk_at(snapshot, group.first);
    weft__put_number(encoder, first->marks.count);
    for (uint32_t nth = 0; nth < first->marks.count; nth++) {
        put_u64(encoder, first->marks.at[nth].key);
        weft__put_number(encoder, first->marks.at[nth].stamped);
        if (!first->marks.at[nth].stamped) {
            put_bitmap(encoder, snapshot, group, (struct bitmap){BITMAP_SEEN, nth});
            put_bitmap(encoder, snapshot, group, (struct bitmap){BITMAP_WRITTEN, nth});
            continue;
        }
        for (uint32_t i = 0; i < group.chunk_count; i++) {
            const struct snapshot_chunk *const stored =
                snapshot_chunk_at(snapshot, group.first + i);
            weft__put_elements(encoder, stored->marks.at[nth].words,
                               stored->chunk.count * sizeof(uint64_t), sizeof(uint64_t));
        }
    }
}

static void put_group(struct encoder *encoder, const weft_snapshot *snapshot, struct group group) {
    const struct archetype *const layout = archetype_of_group(snapshot, group);
    weft__put_number(encoder, layout->column_count);
    for (uint32_t column = 0; column < layout->column_count; column++) {
        weft__put_reference(encoder, KIND_COMPONENT,
                            &column_type(snapshot->schema_world, layout, column)->named);
    }
    weft__put_number(encoder, group.rows);
    for (uint32_t i = 0; i < group.chunk_count; i++) {
        const struct chunk *const chunk = &snapshot_chunk_at(snapshot, group.first + i)->chunk;
        weft__put_elements(encoder, entities_of(chunk), chunk->count * sizeof(weft_entity),
                           sizeof(weft_entity));
    }
    for (uint32_t column = 0; column < layout->column_count; column++) {
        for (uint32_t i = 0; i < group.chunk_count; i++) {
            const struct chunk *const chunk = &snapshot_chunk_at(snapshot, group.first + i)->chunk;
            weft__put_values(encoder, column_type(snapshot->schema_world, layout, column),
                             value_at(chunk, column, 0), chunk->count);
        }
    }
    for (uint32_t column = 0; column <= layout->column_count; column++) {
        put_bitmap(encoder, snapshot, group, (struct bitmap){BITMAP_MASK, column});
    }
    put_tags(encoder, snapshot, group);
    put_marks(encoder, snapshot, group);
}

/// The free slots in the order of their reuse, then the retired ones.
static void put_dead_slots(struct encoder *encoder, const weft_snapshot *snapshot) {
    uint32_t left = snapshot->slots - snapshot->alive;
    for (uint32_t slot = snapshot->free_slot; slot != NO_INDEX; left--) {
        const struct record *const record = record_at(snapshot, slot);
        put_u64(encoder, (uint64_t)record->generation << 32 | slot);
        slot = record->place;
    }
    for (uint32_t slot = 0; left && slot < snapshot->slots; slot++) {
        if (record_at(snapshot, slot)->generation) continue;
        put_u64(encoder, slot);
        left--;
    }
}

static bool is_saved(const weft_snapshot *snapshot, enum kind kind, const struct named *item) {
    return array_at(snapshot, kind, item->index) &&
           !(weft__kinds[kind]->one_entry && is_blank((const struct type *)item));
}

static void put_image(struct encoder *encoder, struct entry_walk pairs, const struct type *type) {
    for (struct entry_walk walk = pairs; next_entry(&walk);)
        weft__put_elements(encoder, walk.entities, 2 * sizeof(weft_entity), sizeof(weft_entity));
    for (struct entry_walk walk = pairs; type->size && next_entry(&walk);)
        weft__put_values(encoder, type, walk.value, 1);
}

static void put_array(struct encoder *encoder, enum kind kind, const struct type *type,
                      const struct snapshot_array *array, uint64_t lag, size_t ids_per_entry) {
    weft__put_number(encoder, array->count);
    weft__put_reference(encoder, kind, &type->named);
    if (weft__kinds[kind]->has_unsettled) weft__put_number(encoder, lag);
    if (array->pairs) {
        put_image(encoder, walk_entries(array, kind, type), type);
        return;
    }
    const bool filled = !ids_per_entry && is_blank(type);
    for (size_t nth = 0; filled && nth < array->count; nth++) weft__put_number(encoder, 0);
    weft__put_elements(encoder, array->entities, array->count * ids_per_entry * sizeof(weft_entity),
                       sizeof(weft_entity));
    weft__put_values(encoder, type, array->values, array->count);
}

static void put_arrays(struct encoder *encoder, const weft_snapshot *snapshot, enum kind kind) {
    const uint32_t count = snapshot->arrays[kind].count;
    const struct named **const items = weft__sorted_names(snapshot->schema_world, kind);
    if (!items) {
        weft__encoder_no_memory(encoder);
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!is_saved(snapshot, kind, items[i])) continue;
        const struct snapshot_array *const array = array_at(snapshot, kind, items[i]->index);
        const struct type *const type = (const struct type *)items[i];
        if (array->count)
            put_array(encoder, kind, type, array, array->unsettled, entities_in(kind));
        if (array->timers) put_array(encoder, kind, type, array->timers, TIMERS_FOLLOW, 2);
    }
    weft__put_number(encoder, 0);
    DELETE(&snapshot->schema_world->memory, items, count);
}

static bool has_entries(const weft_snapshot *snapshot, enum kind kind) {
    for (uint32_t i = 0; i < snapshot->arrays[kind].count; i++) {
        if (is_saved(snapshot, kind, named_at(snapshot->schema_world, kind, i))) return true;
    }
    return false;
}

static void put_kinds(struct encoder *encoder, const weft_snapshot *snapshot) {
    for (enum kind kind = 0; kind < FIRST_LATER_KIND; kind++) {
        if (has_arrays(kind)) put_arrays(encoder, snapshot, kind);
    }
    if (encoder->version == 1) return;
    for (enum kind kind = FIRST_LATER_KIND; kind < KIND_COUNT; kind++) {
        if (!has_entries(snapshot, kind)) continue;
        weft__put_number(encoder, kind);
        put_arrays(encoder, snapshot, kind);
    }
    weft__put_number(encoder, 0);
}

static unsigned format_of(const weft_snapshot *snapshot) {
    for (enum kind kind = FIRST_LATER_KIND; kind < KIND_COUNT; kind++) {
        if (has_entries(snapshot, kind)) return 2;
    }
    for (uint32_t i = 0; i < snapshot->arrays[KIND_QUEUE].count; i++) {
        const struct snapshot_array *const array = array_at(snapshot, KIND_QUEUE, i);
        if (array && array->timers) return 2;
    }
    for (uint32_t i = 0; i < snapshot->states.count; i++) {
        if (locals_fields(snapshot->states.at[i]->locals_type)) return 2;
    }
    return weft__format_needed(snapshot->schema_world);
}

weft_status weft__save(const weft_snapshot *snapshot, weft_sink sink, const char *call) {
    struct encoder encoder;
    weft__encoder_begin_as(&encoder, format_of(snapshot), snapshot->schema_world, MESSAGE_SNAPSHOT,
                           sink, call);
    put_u64(&encoder, snapshot->seed);
    put_u64(&encoder, snapshot->clock);
    put_u64(&encoder, snapshot->schema_world->chunk_size);
    weft__put_number(&encoder, snapshot->first_generation);
    weft__put_number(&encoder, snapshot->slots);
    weft__put_number(&encoder, snapshot->alive);
    put_dead_slots(&encoder, snapshot);
    for (uint32_t i = 0; !encoder.status && i < snapshot->groups.count; i++) {
        put_group(&encoder, snapshot, snapshot->groups.at[i]);
    }
    put_kinds(&encoder, snapshot);
    weft__put_roles(&encoder, snapshot);
    const weft_status status = weft__encoder_end(&encoder);
    if (!status) weft__history_saved(snapshot, encoder.digest);
    return status;
}

weft_status weft_snapshot_save(const weft_snapshot *snapshot, weft_sink sink) {
    if (!snapshot) return weft__check_given(NULL, snapshot, "snapshot", __func__);
    return weft__save(snapshot, sink, __func__);
}

weft_status weft_world_save(weft_world *world, weft_sink sink) {
    weft_snapshot *snapshot;
    weft_status status = weft__snapshot_take(world, __func__, &snapshot);
    if (!status) status = weft__save(snapshot, sink, __func__);
    weft_snapshot_release(snapshot);
    return status;
}

static bool append(void *user, const void *bytes, size_t size) {
    weft_buffer *const buffer = user;
    if (size > buffer->capacity - buffer->size) {
        if (size > SIZE_MAX / 2 - buffer->size) return false;
        const size_t capacity = max_size(buffer->size + size, buffer->capacity * 2);
        unsigned char *const grown = realloc(buffer->bytes, capacity);
        if (!grown) return false;
        buffer->bytes = grown;
        buffer->capacity = capacity;
    }
    if (size) memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
    return true;
}

weft_sink weft_buffer_sink(weft_buffer *buffer) {
    return (weft_sink){buffer ? append : NULL, buffer};
}

void weft_buffer_free(weft_buffer *buffer) {
    if (!buffer) return;
    free(buffer->bytes);
    *buffer = (weft_buffer){0};
}
