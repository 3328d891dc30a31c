// Reading a snapshot. It is built beside the world, in a schema world of its own, and whatever the
// bytes say, a snapshot that comes out keeps every invariant of one that was taken.
#include "ecs/format/parse.h"

#include "ecs/format/changes.h"
#include "ecs/format/convert.h"
#include "ecs/format/parse_rows.h"
#include "ecs/format/roles.h"
#include "ecs/snapshot/blocks.h"
#include "ecs/snapshot/history.h"
#include "ecs/snapshot/lifetime.h"

struct parsing {
    struct decoder *decoder;
    const weft_world *world;
    bool restores;
    weft_snapshot *snapshot;
};

/// Gives the snapshot a place for the arrays of the types that have been adopted.
static bool fit_arrays(const struct parsing *parsing, enum kind kind) {
    weft_snapshot *const snapshot = parsing->snapshot;
    const uint32_t count = has_arrays(kind) ? count_of_kind(snapshot->schema_world, kind) : 0;
    if (!require_memory(parsing->decoder, VEC_RESERVE(&snapshot->schema_world->memory,
                                                      snapshot->arrays[kind], count))) {
        return false;
    }
    snapshot->arrays[kind].count = count;
    return true;
}

static void fill_array(const struct parsing *parsing, const struct definition *definition,
                       struct snapshot_array *array) {
    struct decoder *const decoder = parsing->decoder;
    const size_t width = entities_in(definition->kind), entities = array->count * width;
    weft__get_u64s(decoder, array->entities, entities);
    for (size_t i = 0; weft__kinds[definition->kind]->ids_alive && !decoder->status && i < entities;
         i++) {
        require(decoder, locate_in_snapshot(parsing->snapshot, array->entities[i]).chunk,
                "a pair has a dead entity");
    }
    decoder->owners = (struct owners){width ? array->entities : NULL, width};
    weft__get_values(decoder, definition, array->values, array->count, &array->held);
}

static void get_timers(struct decoder *decoder, const struct definition *definition,
                       struct snapshot_array **array, size_t count) {
    if (!*array) *array = weft__array_create(decoder->world, KIND_QUEUE, definition->type, 0);
    if (!require_memory(decoder, *array) ||
        !require(decoder, !(*array)->timers, "something is in it twice")) {
        return;
    }
    struct snapshot_array *const timers = (*array)->timers =
        weft__array_create(decoder->world, KIND_RELATION, definition->type, count);
    if (!require_memory(decoder, timers)) return;
    weft__get_u64s(decoder, timers->entities, 2 * count);
    for (size_t i = 0; !decoder->status && i < count; i++)
        require(decoder, timers->entities[2 * i] <= MAX_LAG, "a timer is past its limit");
    weft__get_values(decoder, definition, timers->values, count, NULL);
}

static void get_array(const struct parsing *parsing, enum kind kind, size_t count) {
    struct decoder *const decoder = parsing->decoder;
    const struct definition *const definition = weft__get_reference(decoder, kind);
    const uint64_t most = kind == KIND_QUEUE && decoder->version > 1 ? TIMERS_FOLLOW : MAX_LAG;
    const uint64_t unsettled =
        weft__kinds[kind]->has_unsettled ? weft__get_number(decoder, most) : 0;
    const bool timed = unsettled == TIMERS_FOLLOW;
    if (!definition || !fit_arrays(parsing, kind)) return;
    // An event with no value still has a byte, which vouches for the count.
    const size_t ids_size = (timed ? 2 : entities_in(kind)) * sizeof(weft_entity);
    const bool filled = weft__kinds[kind]->has_unsettled && !(ids_size + definition->least_size);
    if (!require_room(decoder, count, ids_size + definition->least_size + filled)) return;
    if (filled) weft__get_bytes(decoder, count);
    if (definition->dropped) {
        weft__get_bytes(decoder, count * ids_size);
        weft__skip_values(decoder, definition, count);
        return;
    }
    struct snapshot_array **const array =
        &parsing->snapshot->arrays[kind].at[definition->type->named.index];
    if (timed) {
        get_timers(decoder, definition, array, count);
        return;
    }
    if (!require(decoder, !*array, "something is in it twice")) return;
    *array = weft__array_create(decoder->world, kind, definition->type, count);
    if (!require_memory(decoder, *array)) return;
    (*array)->unsettled = unsettled;
    fill_array(parsing, definition, *array);
}

static void get_arrays(const struct parsing *parsing, enum kind kind) {
    const uint32_t most = weft__kinds[kind]->one_entry ? 1 : NO_INDEX - 1;
    for (uint32_t count; (count = get_count(parsing->decoder, most, 0));)
        get_array(parsing, kind, count);
}

static void get_kinds(const struct parsing *parsing) {
    struct decoder *const decoder = parsing->decoder;
    for (enum kind kind = 0; kind < FIRST_LATER_KIND; kind++) {
        if (has_arrays(kind)) get_arrays(parsing, kind);
    }
    enum kind last = KIND_TAG;
    for (enum kind kind;
         decoder->version > 1 && (kind = (enum kind)weft__get_number(decoder, KIND_COUNT - 1));
         last = kind) {
        if (require(decoder, kind > last && has_arrays(kind), "a list is of no known kind"))
            get_arrays(parsing, kind);
    }
}

/// An item that always has an entry, and that the bytes lack, starts with its defaults.
static void add_missing_entries(const struct parsing *parsing, enum kind kind) {
    struct decoder *const decoder = parsing->decoder;
    for (uint32_t i = 0; !decoder->status && i < count_of_kind(decoder->world, kind); i++) {
        struct snapshot_array **const array = &parsing->snapshot->arrays[kind].at[i];
        const struct type *const type = type_at(decoder->world, kind, i);
        if (*array) continue;
        *array = weft__array_create(decoder->world, kind, type, 1);
        if (!require_memory(decoder, *array)) return;
        weft__new_value(type, (*array)->values, &(*array)->held);
    }
}

static void get_settings(const struct parsing *parsing) {
    struct decoder *const decoder = parsing->decoder;
    weft_snapshot *const snapshot = parsing->snapshot;
    const weft_world *const world = parsing->world;
    snapshot->seed = get_u64(decoder);
    snapshot->clock = get_u64(decoder);
    const uint64_t chunk_size = get_u64(decoder);
    snapshot->first_generation = (uint32_t)weft__get_number(decoder, UINT32_MAX);
    require(decoder, snapshot->first_generation & 1, "its first generation is even");
    snapshot->slots = get_count(decoder, NO_INDEX - 1, sizeof(weft_entity));
    snapshot->alive = get_count(decoder, snapshot->slots, 0);
    if (decoder->status) return;
    if (snapshot->alive > world->max_entities) {
        decoder->status = weft__fail(world, WEFT_ERR_LIMIT,
                                     "%s has %u entities, but this world's max_entities is %u",
                                     decoder->subject, snapshot->alive, world->max_entities);
    } else if (chunk_size != world->chunk_size && !decoder->adopts) {
        weft__note_loss(decoder, (weft_load_change){.kind = WEFT_LOAD_LOST}, WEFT_ERR_SIZE,
                        "%s was made with a chunk_size of %llu, and this world's is %zu, so its "
                        "views would begin and end elsewhere; use the same to repeat its ticks "
                        "exactly",
                        decoder->subject, (unsigned long long)chunk_size, world->chunk_size);
    }
}

/// Loading before the scheduler is made is an easy slip, and changes every tick that follows.
static void check_scheds(const struct parsing *parsing) {
    const struct saved_state *const orphan = weft__missing_sched(parsing->world, parsing->snapshot);
    if (!orphan) return;
    weft__note_loss(parsing->decoder,
                    (weft_load_change){.kind = WEFT_LOAD_LOST, .name = orphan->name},
                    WEFT_ERR_UNKNOWN,
                    "the snapshot has a scheduler \"%s\" that this world lacks, so its tick number "
                    "and its systems' state %s lost; make it and add its systems before loading",
                    orphan->name, parsing->decoder->strict ? "would be" : "are");
}

static void get_body(const struct parsing *parsing) {
    struct decoder *const decoder = parsing->decoder;
    struct saved_keys keys = {0};
    get_settings(parsing);
    if (!decoder->status && require_memory(decoder, weft__saved_keys_list(parsing->world, &keys))) {
        weft__get_rows(decoder, parsing->snapshot, &keys);
        get_kinds(parsing);
        size_t left = bytes_left(decoder);
        weft__get_roles(decoder, parsing->snapshot, &keys, parsing->restores);
        count_bytes(decoder, &left, &decoder->system_bytes);
    }
    VEC_FREE(&parsing->world->memory, keys.list);
    weft__decoder_finish(decoder);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (fit_arrays(parsing, kind) && weft__kinds[kind]->one_entry)
            add_missing_entries(parsing, kind);
    }
    if (!decoder->status && parsing->restores) check_scheds(parsing);
}

static weft_status parse(struct parsing *parsing, const void *bytes, size_t size) {
    struct decoder *const decoder = parsing->decoder;
    decoder->world = parsing->world;
    weft__decoder_begin(decoder, MESSAGE_SNAPSHOT, bytes, size);
    if (decoder->status) return decoder->status;
    struct schema *const schema = weft__schema_create(parsing->world);
    parsing->snapshot = schema ? weft__snapshot_create(schema) : NULL;
    weft__schema_release(schema);
    if (!parsing->snapshot) return decoder->status = WEFT_ERR_NO_MEMORY;
    decoder->world = parsing->snapshot->schema_world;
    get_body(parsing);
    decoder->world = parsing->world;
    return decoder->status;
}

static weft_status hand_over(const struct parsing *parsing, bool wanted, weft_snapshot **snapshot) {
    if (wanted && !parsing->decoder->status) {
        *snapshot = parsing->snapshot;
    } else {
        weft_snapshot_release(parsing->snapshot);
    }
    return parsing->decoder->status;
}

weft_status weft__parse_with(const weft_world *world, struct decoder *decoder, const void *bytes,
                             size_t size, weft_snapshot **snapshot) {
    struct parsing parsing = {.decoder = decoder, .world = world};
    (void)parse(&parsing, bytes, size);
    return hand_over(&parsing, true, snapshot);
}

weft_status weft__parse(weft_world *world, const weft_load_desc *desc, const char *subject,
                        bool restores, weft_snapshot **snapshot) {
    struct decoder decoder = {.subject = subject,
                              .strict = desc->strict,
                              .on_change = desc->on_change,
                              .user = desc->user};
    struct parsing parsing = {.decoder = &decoder, .world = world, .restores = restores};
    if (!parse(&parsing, desc->bytes, desc->size) && !desc->dry_run) {
        // In the schema world's order, so that each new tag has the same handle in both.
        const weft_world *const schema_world = parsing.snapshot->schema_world;
        for (uint32_t i = count_of_kind(world, KIND_TAG); i < count_of_kind(schema_world, KIND_TAG);
             i++) {
            weft__name_tag(&decoder, world, named_at(schema_world, KIND_TAG, i)->name);
        }
        if (!decoder.status) decoder.status = weft__register_builtins(world, schema_world);
        if (!decoder.status)
            require_memory(&decoder, weft__history_load(world, parsing.snapshot, decoder.checksum));
    }
    weft__decoder_free(&decoder);
    return hand_over(&parsing, !desc->dry_run, snapshot);
}
