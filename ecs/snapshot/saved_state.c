// Schedulers' and systems' lasting state. The keys are part of the file format, and watchers and
// cursors outside the systems have none.
#include "ecs/snapshot/saved_state.h"

#include <stdlib.h>
#include <xxhash.h>

#include "ecs/storage/filter.h"
#include "ecs/storage/watch.h"

static uint64_t name_key(const char *name, uint64_t seed) {
    return XXH64(name, strlen(name), seed);
}

static const char *or_empty(const char *name) {
    return name ? name : "";
}

uint64_t weft__troupe_key(const char *name, uint32_t earlier) {
    return name_key(or_empty(name), earlier);
}

static uint64_t key_of_troupe(const weft_world *world, const struct troupe *troupe) {
    uint32_t earlier = 0;
    for (uint32_t i = 0; world->troupes.at[i] != troupe; i++) {
        earlier += strcmp(or_empty(world->troupes.at[i]->name), or_empty(troupe->name)) == 0;
    }
    return weft__troupe_key(troupe->name, earlier);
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
    return name_key(query->actor->name, key_of_troupe(query->world, query->actor->troupe));
}

/// For anything that starts with its key.
static int by_key(const void *a, const void *b) {
    const uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static int by_role_key(const void *a, const void *b) {
    return by_key(*(const void *const *)a, *(const void *const *)b);
}

struct role *weft__role_create(const weft_world *twin, uint64_t key, const char *name,
                               uint32_t lag_count, size_t locals_size) {
    const size_t name_size = strlen(name) + 1;
    const size_t bytes =
        sizeof(struct role) + lag_count * sizeof(struct lag) + locals_size + name_size;
    struct role *const role = weft__allocate_zeroed(&twin->memory, bytes, _Alignof(struct role));
    if (!role) return NULL;
    role->key = key;
    role->bytes = bytes;
    role->lag_count = lag_count;
    role->locals_size = locals_size;
    role->locals = (char *)(role->lags + lag_count);
    role->name = memcpy(role->locals + locals_size, name, name_size);
    return role;
}

const struct role *weft__role_find(const weft_snapshot *snapshot, uint64_t key) {
    if (!snapshot->roles.count) return NULL;
    const uint64_t *const wanted = &key;
    struct role *const *const found = bsearch(&wanted, snapshot->roles.at, snapshot->roles.count,
                                              sizeof *snapshot->roles.at, by_role_key);
    return found ? *found : NULL;
}

static struct role *role_of_actor(const weft_world *world, const struct actor *actor,
                                  uint64_t troupe_key) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < actor->grants.count; i++) count += actor->grants.at[i].cursor != NULL;
    struct role *const role = weft__role_create(world, name_key(actor->name, troupe_key),
                                                actor->name, count, actor->locals_size);
    if (!role) return NULL;
    memcpy(&role->time, &actor->elapsed, sizeof role->time);
    if (actor->locals_size) memcpy(role->locals, actor->locals, actor->locals_size);
    for (uint32_t i = 0, nth = 0; i < actor->grants.count; i++) {
        const struct cursor *const cursor = actor->grants.at[i].cursor;
        if (!cursor) continue;
        role->lags[nth++] =
            (struct lag){key_of_stream(cursor->stream), behind_end(cursor->stream, cursor->next)};
    }
    qsort(role->lags, count, sizeof *role->lags, by_key);
    return role;
}

bool weft__roles_take(const weft_world *world, weft_snapshot *snapshot) {
    for (uint32_t t = 0; t < world->troupes.count; t++) {
        const struct troupe *const troupe = world->troupes.at[t];
        const uint64_t key = key_of_troupe(world, troupe);
        const size_t needed = (size_t)snapshot->roles.count + 1 + troupe->actors.count;
        if (!VEC_RESERVE(&world->memory, snapshot->roles, needed)) return false;
        for (uint32_t i = 0; i <= troupe->actors.count; i++) {
            struct role *const role =
                i ? role_of_actor(world, troupe->actors.at[i - 1], key)
                  : weft__role_create(world, key, or_empty(troupe->name), 0, 0);
            if (!role) return false;
            if (!i) role->time = troupe->tick;
            snapshot->roles.at[snapshot->roles.count++] = role;
        }
    }
    if (snapshot->roles.count) {
        qsort(snapshot->roles.at, snapshot->roles.count, sizeof *snapshot->roles.at, by_role_key);
    }
    return true;
}

const struct role *weft__orphaned_troupe(const weft_world *world, const weft_snapshot *snapshot) {
    for (uint32_t i = 0; i < snapshot->roles.count; i++) {
        const struct role *const role = snapshot->roles.at[i];
        bool orphaned = role->time && role->key == weft__troupe_key(role->name, 0);
        for (uint32_t t = 0; orphaned && t < world->troupes.count; t++)
            orphaned = strcmp(or_empty(world->troupes.at[t]->name), role->name) != 0;
        if (orphaned) return role;
    }
    return NULL;
}

/// Without a role, the actor starts as new. Its cursors already have.
static void restore_actor(struct actor *actor, const struct role *role) {
    actor->elapsed = 0;
    if (actor->locals_size) memset(actor->locals, 0, actor->locals_size);
    if (!role) return;
    memcpy(&actor->elapsed, &role->time, sizeof actor->elapsed);
    if (actor->locals_size && actor->locals_size == role->locals_size) {
        memcpy(actor->locals, role->locals, role->locals_size);
    }
    for (uint32_t i = 0; i < actor->grants.count; i++) {
        struct cursor *const cursor = actor->grants.at[i].cursor;
        if (!cursor) continue;
        const uint64_t key = key_of_stream(cursor->stream);
        const struct lag *const lag =
            bsearch(&key, role->lags, role->lag_count, sizeof *role->lags, by_key);
        if (lag) cursor->next = cursor->stream->end - lag->behind;
    }
}

void weft__roles_restore(const weft_world *world, const weft_snapshot *snapshot) {
    for (uint32_t t = 0; t < world->troupes.count; t++) {
        struct troupe *const troupe = world->troupes.at[t];
        const uint64_t key = key_of_troupe(world, troupe);
        const struct role *const role = weft__role_find(snapshot, key);
        troupe->tick = role ? role->time : 0;
        for (uint32_t i = 0; i < troupe->actors.count; i++) {
            struct actor *const actor = troupe->actors.at[i];
            restore_actor(actor, weft__role_find(snapshot, name_key(actor->name, key)));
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

bool weft__marks_take(const weft_world *twin, struct frozen *frozen, const struct chunk *chunk) {
    const uint32_t count = words_for(chunk->count);
    for (uint32_t i = 0; i < chunk->archetype->watches.count; i++) {
        const struct match *const match = chunk->archetype->watches.at[i];
        if (!is_kept(match->query)) continue;
        const struct chunk_marks *const marks = &match->marks.at[chunk->index];
        uint64_t *const words =
            weft__frozen_add_marks(twin, frozen, key_of_watcher(match->query), marks->stamps);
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

void weft__marks_restore(const struct chunk *chunk, const struct frozen *frozen) {
    for (uint32_t i = 0; i < chunk->archetype->watches.count; i++) {
        const struct match *const match = chunk->archetype->watches.at[i];
        weft__watch_reset(match, chunk);
        if (!frozen || !frozen->marks.count || !is_kept(match->query)) continue;
        const uint64_t key = key_of_watcher(match->query);
        const struct frozen_marks *const kept =
            bsearch(&key, frozen->marks.at, frozen->marks.count, sizeof *kept, by_key);
        struct chunk_marks *const marks = &match->marks.at[chunk->index];
        if (!kept || kept->stamped != (marks->stamps != NULL)) continue;
        if (kept->stamped) {
            restore_stamps(marks, chunk->count, kept->words);
        } else {
            restore_changes(match, chunk, kept->words);
        }
    }
}
