// All roles are read before any is matched, because a system's present name beats its former ones
// wherever they lie in the file.
#include "ecs/format/roles.h"

#include <stdlib.h>

#include "ecs/core/locals.h"
#include "ecs/format/changes.h"
#include "ecs/format/element.h"

static void put_role(struct encoder *encoder, const struct saved_state *state) {
    put_u64(encoder, state->key);
    weft__put_name(encoder, state->name);
    put_u64(encoder, state->time);
    weft__put_number(encoder, state->lag_count);
    if (encoder->version == 1) weft__put_number(encoder, state->locals_size);
    for (uint32_t i = 0; i < state->lag_count; i++) {
        put_u64(encoder, state->lags[i].key);
        weft__put_number(encoder, state->lags[i].behind);
    }
    const struct type *const type = locals_fields(state->locals_type);
    if (type) {
        weft__put_layout(encoder, type);
        weft__put_values(encoder, type, state->locals, 1);
        return;
    }
    if (encoder->version > 1) {
        weft__put_number(encoder, state->locals_size ? FORM_RAW : FORM_NONE);
        if (state->locals_size) weft__put_number(encoder, state->locals_size);
    }
    weft__put_bytes(encoder, state->locals, state->locals_size);
}

void weft__put_roles(struct encoder *encoder, const weft_snapshot *snapshot) {
    weft__put_number(encoder, snapshot->states.count);
    for (uint32_t i = 0; i < snapshot->states.count; i++) put_role(encoder, snapshot->states.at[i]);
}

/// A role as the file has it.
struct role {
    uint64_t key, time;
    const char *name;
    uint32_t lag_count;
    struct lag *lags;
    struct layout layout; // Of its locals.
    const char *locals;
};

struct reading {
    struct decoder *decoder;
    weft_snapshot *snapshot;
    const struct saved_keys *keys;
    bool restores;
    struct role *roles; // By key.
    uint32_t count;
};

static void get_role(const struct reading *reading, struct role *role) {
    struct decoder *const decoder = reading->decoder;
    role->key = get_u64(decoder);
    role->name = weft__get_name(decoder);
    role->time = get_u64(decoder);
    role->lag_count = get_count(decoder, WEFT_MAX_ACCESS, 9);
    if (decoder->version == 1) {
        role->layout.size = get_count(decoder, WEFT_MAX_RESOURCE_SIZE, 1);
        role->layout.form = role->layout.size ? FORM_RAW : FORM_NONE;
    }
    require(decoder, role == reading->roles || role[-1].key < role->key,
            "its systems are out of order");
    if (role->lag_count)
        role->lags = weft__decoder_take(decoder, role->lag_count * sizeof *role->lags);
    for (uint32_t i = 0; role->lags && i < role->lag_count; i++) {
        role->lags[i].key = present_key(reading->keys, get_u64(decoder));
        role->lags[i].behind = weft__get_number(decoder, MAX_LAG);
    }
    if (decoder->version > 1) weft__get_layout(decoder, &role->layout);
    require(decoder, !role->layout.buffer && role->layout.form != FORM_SAVED,
            "a system's locals are not plain");
    role->locals = weft__get_bytes(decoder, role->layout.size);
}

static int by_role_key(const void *key, const void *role) {
    const uint64_t left = *(const uint64_t *)key, right = ((const struct role *)role)->key;
    return (left > right) - (left < right);
}

/// The role's system, unless the file also has that under a name which comes first.
static const struct saved_key *match(const struct reading *reading, const struct role *role) {
    const struct saved_key *const key = weft__saved_key_find(reading->keys, role->key);
    if (!key || !key->system) return NULL;
    if (!key->former) return key;
    for (uint32_t i = 0; i < reading->keys->list.count; i++) {
        const struct saved_key *const other = &reading->keys->list.at[i];
        if (other->system == key->system && other->rank < key->rank &&
            bsearch(&other->saved, reading->roles, reading->count, sizeof *role, by_role_key)) {
            return NULL;
        }
    }
    return key;
}

static void lose_locals(const struct reading *reading, const struct role *role,
                        const struct system_state *system) {
    weft__note_loss(
        reading->decoder, (weft_load_change){.kind = WEFT_LOAD_LOST, .name = system->name},
        WEFT_ERR_SIZE,
        "the snapshot has %u bytes of locals%s for the system \"%s\", which has %zu%s in "
        "this world; %s",
        role->layout.size, role->layout.field_count ? " in fields" : "", system->name,
        system->locals_size, locals_fields(system->locals_type) ? " in fields" : "",
        reading->decoder->strict ? "add it as it was written" : "they are dropped");
}

/// Chooses the type that the locals take, and returns a reference to it. NULL keeps their bytes.
static struct locals_type *plan_locals(const struct reading *reading, struct role *role,
                                       const struct system_state *system,
                                       struct definition *definition) {
    struct decoder *const decoder = reading->decoder;
    if (system && system->locals_type && system->locals_size) {
        definition->type = &system->locals_type->type;
        if (weft__plan_conversion(decoder, definition))
            return locals_type_retain(system->locals_type);
        lose_locals(reading, role, system);
        role->layout.size = 0;
        return NULL;
    }
    if (system && reading->restores && role->layout.size &&
        (role->layout.field_count || role->layout.size != system->locals_size)) {
        lose_locals(reading, role, system);
    }
    if (!role->layout.field_count || decoder->status) return NULL;
    struct locals_type *adopted = NULL;
    const weft_component_desc desc = weft__layout_desc(&role->layout, role->name);
    decoder->status = weft__locals_type_create(decoder->world, &desc, &adopted);
    if (!adopted) return NULL;
    definition->type = &adopted->type;
    (void)weft__plan_conversion(decoder, definition);
    return adopted;
}

static void convert_locals(struct decoder *decoder, struct definition *definition,
                           const struct role *role, struct saved_state *state) {
    // An upgrade gets them as aligned as the system does.
    char *const room = weft__decoder_take(decoder, state->locals_size + CACHE_LINE);
    if (!room) return;
    char *const value = room + (align_up((uintptr_t)room, CACHE_LINE) - (uintptr_t)room);
    weft__convert_element(decoder, definition, value, role->locals, role->layout.size, 0);
    weft__note_unclaimed(decoder, definition);
    memcpy(state->locals, value, state->locals_size);
}

static void add_state(const struct reading *reading, struct role *role) {
    struct decoder *const decoder = reading->decoder;
    weft_snapshot *const snapshot = reading->snapshot;
    const struct saved_key *const key = match(reading, role);
    const struct system_state *const system = key ? key->system : NULL;
    if (key && key->former) {
        weft__note_change(decoder, (weft_load_change){.kind = WEFT_LOAD_RENAMED,
                                                      .name = system->name,
                                                      .former = key->former});
    }
    struct definition definition = {.name = role->name, .layout = role->layout};
    struct locals_type *const type = plan_locals(reading, role, system, &definition);
    struct saved_state *const state =
        VEC_ROOM(&decoder->world->memory, snapshot->states)
            ? weft__saved_state_create(decoder->world, key ? key->present : role->key,
                                       key && key->former ? system->name : role->name,
                                       role->lag_count, type ? type->type.size : role->layout.size)
            : NULL;
    if (!state) {
        weft__locals_type_release(type);
        require_memory(decoder, false);
        return;
    }
    snapshot->states.at[snapshot->states.count++] = state;
    state->time = role->time;
    state->locals_type = type;
    for (uint32_t i = 0; i < role->lag_count; i++) state->lags[i] = role->lags[i];
    if (type) {
        convert_locals(decoder, &definition, role, state);
    } else {
        memcpy(state->locals, role->locals, state->locals_size);
    }
}

void weft__get_roles(struct decoder *decoder, weft_snapshot *snapshot,
                     const struct saved_keys *keys, bool restores) {
    struct reading reading = {decoder,  snapshot, keys,
                              restores, NULL,     get_count(decoder, UINT32_MAX, 19)};
    reading.roles = weft__decoder_take(decoder, reading.count * sizeof *reading.roles);
    for (uint32_t i = 0; !decoder->status && i < reading.count; i++)
        get_role(&reading, &reading.roles[i]);
    for (uint32_t i = 0; !decoder->status && i < reading.count; i++)
        add_state(&reading, &reading.roles[i]);
    weft__states_sort(snapshot);
}
