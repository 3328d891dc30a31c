// Schedulers' and systems' lasting state. The keys are part of the file format, and watchers and
// cursors outside the systems have none.
#include "ecs/snapshot/saved_state.h"

#include <stdlib.h>
#include <xxhash.h>

#include "ecs/core/check.h"
#include "ecs/core/locals.h"
#include "ecs/private_api.h"
#include "ecs/snapshot/blocks.h"
#include "ecs/storage/filter.h"
#include "ecs/storage/watch.h"

static uint64_t name_key(const char *name, uint64_t seed) {
    return XXH64(name, strlen(name), seed);
}

static const char *or_empty(const char *name) {
    return name ? name : "";
}

uint64_t weft__sched_key(const char *name, uint32_t earlier) {
    return name_key(or_empty(name), earlier);
}

static uint64_t key_of_sched(const weft_world *world, const struct sched_state *sched) {
    uint32_t earlier = 0;
    for (uint32_t i = 0; world->scheds.at[i] != sched; i++) {
        earlier += strcmp(or_empty(world->scheds.at[i]->name), or_empty(sched->name)) == 0;
    }
    return weft__sched_key(sched->name, earlier);
}

static uint64_t key_of_stream(const struct stream *stream) {
    return name_key(stream->type->named.name, stream->is_log);
}

static bool is_kept(const weft_query *query) {
    return query->watching & (WATCH_CHANGES | WATCH_STAMPS);
}

static uint64_t key_of_watcher(const weft_query *query) {
    if (query->watching & WATCH_STAMPS) {
        return name_key(component_name(query->world, query->changed[0]), UINT64_MAX);
    }
    return name_key(query->system->name, key_of_sched(query->world, query->system->sched));
}

/// For anything that starts with its key.
static int by_key(const void *a, const void *b) {
    const uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static int by_state_key(const void *a, const void *b) {
    return by_key(*(const void *const *)a, *(const void *const *)b);
}

struct saved_state *weft__saved_state_create(const weft_world *schema_world, uint64_t key,
                                             const char *name, uint32_t lag_count,
                                             size_t locals_size) {
    const size_t name_size = strlen(name) + 1;
    const size_t bytes =
        sizeof(struct saved_state) + lag_count * sizeof(struct lag) + locals_size + name_size;
    struct saved_state *const state =
        weft__allocate_zeroed(&schema_world->memory, bytes, _Alignof(struct saved_state));
    if (!state) return NULL;
    state->key = key;
    state->bytes = bytes;
    state->lag_count = lag_count;
    state->locals_size = locals_size;
    state->locals = (char *)(state->lags + lag_count);
    state->name = memcpy(state->locals + locals_size, name, name_size);
    return state;
}

const struct saved_state *weft__saved_state_find(const weft_snapshot *snapshot, uint64_t key) {
    if (!snapshot->states.count) return NULL;
    const uint64_t *const wanted = &key;
    struct saved_state *const *const found =
        bsearch(&wanted, snapshot->states.at, snapshot->states.count, sizeof *snapshot->states.at,
                by_state_key);
    return found ? *found : NULL;
}

static struct saved_state *save_system(const weft_world *world, const struct system_state *system,
                                       uint64_t sched_key) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < system->grants.count; i++)
        count += system->grants.at[i].cursor != NULL;
    struct saved_state *const state = weft__saved_state_create(
        world, name_key(system->name, sched_key), system->name, count, system->locals_size);
    if (!state) return NULL;
    memcpy(&state->time, &system->elapsed, sizeof state->time);
    if (system->locals_size) memcpy(state->locals, system->locals, system->locals_size);
    for (uint32_t i = 0, nth = 0; i < system->grants.count; i++) {
        const struct cursor *const cursor = system->grants.at[i].cursor;
        if (!cursor) continue;
        state->lags[nth++] =
            (struct lag){key_of_stream(cursor->stream), behind_end(cursor->stream, cursor->next)};
    }
    state->locals_type = locals_type_retain(system->locals_type);
    return state;
}

bool weft__states_take(const weft_world *world, weft_snapshot *snapshot) {
    for (uint32_t t = 0; t < world->scheds.count; t++) {
        const struct sched_state *const sched = world->scheds.at[t];
        const uint64_t key = key_of_sched(world, sched);
        const size_t needed = (size_t)snapshot->states.count + 1 + sched->systems.count;
        if (!VEC_RESERVE(&world->memory, snapshot->states, needed)) return false;
        for (uint32_t i = 0; i <= sched->systems.count; i++) {
            struct saved_state *const state =
                i ? save_system(world, sched->systems.at[i - 1], key)
                  : weft__saved_state_create(world, key, or_empty(sched->name), 0, 0);
            if (!state) return false;
            if (!i) state->time = sched->tick;
            snapshot->states.at[snapshot->states.count++] = state;
        }
    }
    weft__states_sort(snapshot);
    return true;
}

const struct saved_state *weft__missing_sched(const weft_world *world,
                                              const weft_snapshot *snapshot) {
    for (uint32_t i = 0; i < snapshot->states.count; i++) {
        const struct saved_state *const state = snapshot->states.at[i];
        bool orphaned = state->time && state->key == weft__sched_key(state->name, 0);
        for (uint32_t t = 0; orphaned && t < world->scheds.count; t++)
            orphaned = strcmp(or_empty(world->scheds.at[t]->name), state->name) != 0;
        if (orphaned) return state;
    }
    return NULL;
}

static bool add_key(const weft_world *world, struct saved_keys *keys, struct saved_key key) {
    return VEC_PUSH(&world->memory, keys->list, key);
}

static bool add_system_keys(const weft_world *world, struct saved_keys *keys,
                            const struct system_state *system, uint64_t sched_key) {
    const uint64_t key = name_key(system->name, sched_key);
    const weft_detail *const own =
        system->locals_type ? type_detail(&system->locals_type->type) : NULL;
    bool added = add_key(world, keys, (struct saved_key){key, key, system, NULL, 0});
    for (uint32_t i = 0; added && own && i < former_count(own); i++) {
        added = add_key(world, keys,
                        (struct saved_key){name_key(own->formerly[i], sched_key), key, system,
                                           own->formerly[i], i + 1});
    }
    return added;
}

static bool add_type_keys(const weft_world *world, struct saved_keys *keys, enum kind kind,
                          uint64_t seed) {
    bool added = true;
    for (uint32_t i = 0; added && i < world->registries[kind].formers.count; i++) {
        const struct former_name *const former = world->registries[kind].formers.at[i];
        added = add_key(world, keys,
                        (struct saved_key){name_key(former->named.name, seed),
                                           name_key(former->item->name, seed), NULL,
                                           former->named.name, 1});
    }
    return added;
}

/// A system's present name comes before another's former one.
static int by_saved_key(const void *a, const void *b) {
    const struct saved_key *const left = a, *const right = b;
    if (left->saved != right->saved) return by_key(a, b);
    if (!left->former != !right->former) return left->former ? 1 : -1;
    return by_key(&left->present, &right->present);
}

bool weft__saved_keys_list(const weft_world *world, struct saved_keys *keys) {
    bool added = add_type_keys(world, keys, KIND_QUEUE, 0) &&
                 add_type_keys(world, keys, KIND_COMPONENT, 1) &&
                 add_type_keys(world, keys, KIND_COMPONENT, UINT64_MAX);
    for (uint32_t t = 0; t < world->scheds.count; t++) {
        const struct sched_state *const sched = world->scheds.at[t];
        const uint64_t key = key_of_sched(world, sched);
        for (uint32_t i = 0; added && i < sched->systems.count; i++)
            added = add_system_keys(world, keys, sched->systems.at[i], key);
    }
    if (keys->list.count)
        qsort(keys->list.at, keys->list.count, sizeof *keys->list.at, by_saved_key);
    return added;
}

const struct saved_key *weft__saved_key_find(const struct saved_keys *keys, uint64_t saved) {
    if (!keys->list.count) return NULL;
    const struct saved_key *found =
        bsearch(&saved, keys->list.at, keys->list.count, sizeof *found, by_key);
    while (found && found > keys->list.at && found[-1].saved == saved) found--;
    return found;
}

void weft__states_sort(weft_snapshot *snapshot) {
    if (!snapshot->states.count) return;
    qsort(snapshot->states.at, snapshot->states.count, sizeof *snapshot->states.at, by_state_key);
    for (uint32_t i = 0; i < snapshot->states.count; i++) {
        struct saved_state *const state = snapshot->states.at[i];
        qsort(state->lags, state->lag_count, sizeof *state->lags, by_key);
    }
}

/// Locals with fields go back field by field, since the system may be newer than the snapshot.
static void restore_locals(const struct system_state *system, const struct saved_state *state) {
    const struct type *const theirs = locals_fields(state->locals_type);
    const struct type *const ours = locals_fields(system->locals_type);
    if (!theirs && system->locals_size && system->locals_size == state->locals_size)
        memcpy(system->locals, state->locals, state->locals_size);
    for (uint32_t i = 0; theirs && ours && i < theirs->field_count; i++) {
        const weft_field *const from = &theirs->desc.fields[i];
        const int index = weft_field_index(&ours->desc, from->name);
        const weft_field *const to = &ours->desc.fields[index < 0 ? 0 : index];
        if (index < 0 || to->type != from->type || to->size != from->size) continue;
        memcpy((char *)system->locals + to->offset, state->locals + from->offset, to->size);
    }
}

/// Without a saved state, the system starts as new. Its cursors already have.
static void restore_system(struct system_state *system, const struct saved_state *state) {
    system->elapsed = 0;
    if (system->locals_size) memset(system->locals, 0, system->locals_size);
    if (!state) return;
    memcpy(&system->elapsed, &state->time, sizeof system->elapsed);
    restore_locals(system, state);
    for (uint32_t i = 0; i < system->grants.count; i++) {
        struct cursor *const cursor = system->grants.at[i].cursor;
        if (!cursor) continue;
        const uint64_t key = key_of_stream(cursor->stream);
        const struct lag *const lag =
            bsearch(&key, state->lags, state->lag_count, sizeof *state->lags, by_key);
        if (lag) cursor->next = cursor->stream->end - lag->behind;
    }
}

void weft__states_restore(const weft_world *world, const weft_snapshot *snapshot) {
    for (uint32_t t = 0; t < world->scheds.count; t++) {
        struct sched_state *const sched = world->scheds.at[t];
        const uint64_t key = key_of_sched(world, sched);
        const struct saved_state *const state = weft__saved_state_find(snapshot, key);
        sched->tick = state ? state->time : 0;
        for (uint32_t i = 0; i < sched->systems.count; i++) {
            struct system_state *const system = sched->systems.at[i];
            restore_system(system, weft__saved_state_find(snapshot, name_key(system->name, key)));
        }
    }
}

uint64_t weft__watchers_of(const struct archetype *archetype) {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < archetype->watches.count; i++) {
        const weft_query *const query = archetype->watches.at[i]->query;
        if (is_kept(query)) sum += key_of_watcher(query);
    }
    return sum;
}

bool weft__marks_take(const weft_world *schema_world, struct snapshot_chunk *stored,
                      const struct chunk *chunk) {
    const uint32_t count = words_for(chunk->count);
    for (uint32_t i = 0; i < chunk->archetype->watches.count; i++) {
        const struct match *const match = chunk->archetype->watches.at[i];
        if (!is_kept(match->query)) continue;
        const struct chunk_marks *const marks = &match->marks.at[chunk->index];
        uint64_t *const words = weft__snapshot_chunk_add_marks(
            schema_world, stored, key_of_watcher(match->query), marks->stamps);
        if (!words) return false;
        if (marks->stamps) memcpy(words, marks->stamps, chunk->count * sizeof *words);
        for (uint32_t word = 0; !marks->stamps && word < count; word++) {
            words[word] = marks->words[word].seen;
            words[count + word] = marks->words[word].written;
        }
    }
    return true;
}

static void restore_changes(const struct match *match, const struct chunk *chunk,
                            const uint64_t *words) {
    struct chunk_marks *const marks = &match->marks.at[chunk->index];
    const uint32_t count = words_for(chunk->count);
    struct filter filter;
    filter_init(&filter, match, chunk);
    marks->dirty = 0;
    for (uint32_t word = 0; word < count; word++) {
        // The system's query may not be the one that it had.
        const uint64_t matching = filter_word(&filter, word);
        struct word_marks *const bits = &marks->words[word];
        bits->seen = words[word] & matching;
        bits->written = words[count + word];
        if (bits->written || bits->seen != matching) marks->dirty |= row_bit(word);
    }
}

static void restore_stamps(struct chunk_marks *marks, uint32_t rows, const uint64_t *stamps) {
    // `newest` is the present, which no stamp passes.
    memcpy(marks->stamps, stamps, rows * sizeof *stamps);
}

void weft__marks_restore(const struct chunk *chunk, const struct snapshot_chunk *stored) {
    for (uint32_t i = 0; i < chunk->archetype->watches.count; i++) {
        const struct match *const match = chunk->archetype->watches.at[i];
        weft__watch_reset(match, chunk);
        if (!stored || !stored->marks.count || !is_kept(match->query)) continue;
        const uint64_t key = key_of_watcher(match->query);
        const struct snapshot_marks *const kept =
            bsearch(&key, stored->marks.at, stored->marks.count, sizeof *kept, by_key);
        struct chunk_marks *const marks = &match->marks.at[chunk->index];
        if (!kept || kept->stamped != (marks->stamps != NULL)) continue;
        if (kept->stamped) {
            restore_stamps(marks, chunk->count, kept->words);
        } else {
            restore_changes(match, chunk, kept->words);
        }
    }
}
