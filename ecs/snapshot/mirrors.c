// A replica's mirrors. The list is copied on write, and the two tables always index it. The tables
// never shrink, so they have room for every state that the list has had.
#include "ecs/snapshot/mirrors.h"

static void release_mirror_page(const weft_allocator *memory, struct mirror_page *page) {
    if (ref_drop(&page->references)) DELETE(memory, page, 1);
}

void weft__mirror_state_release(const weft_allocator *memory, struct mirror_state state) {
    struct mirror_list *const list = state.list;
    if (!list || !ref_drop(&list->references)) return;
    for (uint32_t i = 0; i < list->pages.count; i++) release_mirror_page(memory, list->pages.at[i]);
    VEC_FREE(memory, list->pages);
    DELETE(memory, list, 1);
}

static bool is_only_reference(refcount *references) {
    return atomic_load_explicit(references, memory_order_acquire) == 1;
}

static struct mirror_list *writable_list(struct mirrors *mirrors) {
    const weft_allocator *const memory = &mirrors->world->memory;
    struct mirror_list *const shared = mirrors->state.list;
    if (shared && is_only_reference(&shared->references)) return shared;
    struct mirror_list *const list = NEW(memory, struct mirror_list, 1);
    if (!list || (shared && !VEC_RESERVE(memory, list->pages, shared->pages.count))) {
        DELETE(memory, list, 1);
        return NULL;
    }
    atomic_init(&list->references, 1);
    list->count = mirror_count(shared);
    list->first_unused = shared ? shared->first_unused : NO_INDEX;
    for (uint32_t i = 0; shared && i < shared->pages.count; i++) {
        ref_add(&shared->pages.at[i]->references);
        list->pages.at[list->pages.count++] = shared->pages.at[i];
    }
    weft__mirror_state_release(memory, mirrors->state);
    return mirrors->state.list = list;
}

/// The number may be the first past the list's end.
static struct mirror *writable_mirror(struct mirrors *mirrors, uint32_t number) {
    const weft_allocator *const memory = &mirrors->world->memory;
    struct mirror_list *const list = writable_list(mirrors);
    const uint32_t nth = number / PAGE_MIRRORS;
    if (!list || !VEC_RESERVE(memory, list->pages, nth + 1)) return NULL;
    struct mirror_page *const shared = list->pages.at[nth];
    if (!shared || !is_only_reference(&shared->references)) {
        struct mirror_page *const page = NEW(memory, struct mirror_page, 1);
        if (!page) return NULL;
        atomic_init(&page->references, 1);
        if (shared) {
            memcpy(page->at, shared->at, sizeof page->at);
            release_mirror_page(memory, shared);
        } else {
            list->pages.count++;
        }
        list->pages.at[nth] = page;
    }
    return &list->pages.at[nth]->at[number % PAGE_MIRRORS];
}

static void *item_for(uint32_t number) {
    return (void *)((uintptr_t)number + 1);
}

static void index_id(const struct mirrors *mirrors, struct hash_table *table, weft_entity id,
                     uint32_t number, bool present) {
    if (!id) return;
    if (present) {
        weft__table_insert(table, entity_hash(mirrors->world, id), item_for(number));
    } else {
        weft__table_erase(table, entity_hash(mirrors->world, id), item_for(number));
    }
}

static void index_mirror(struct mirrors *mirrors, const struct mirror *mirror, uint32_t number,
                         bool present) {
    index_id(mirrors, &mirrors->by_remote, mirror->remote, number, present);
    index_id(mirrors, &mirrors->by_local, mirror->local, number, present);
}

uint32_t weft__mirror_find(const struct mirrors *mirrors, const struct hash_table *table,
                           weft_entity id) {
    const uint64_t hash = entity_hash(mirrors->world, id);
    uint32_t found = NO_INDEX, probe = 0;
    for (const void *item; (item = table_next(table, hash, &probe));) {
        if (found == NO_INDEX || mirror_at(mirrors->state.list, found)->leaving) {
            found = (uint32_t)((uintptr_t)item - 1);
        }
    }
    return found;
}

uint32_t weft__mirror_add(struct mirrors *mirrors, weft_entity remote) {
    struct mirror_list *const list = writable_list(mirrors);
    if (!list || !weft__table_reserve(&mirrors->world->memory, &mirrors->by_remote))
        return NO_INDEX;
    const uint32_t number = list->first_unused == NO_INDEX ? list->count : list->first_unused;
    struct mirror *const mirror = writable_mirror(mirrors, number);
    if (!mirror) return NO_INDEX;
    if (number == list->count) {
        list->count++;
    } else {
        list->first_unused = mirror->next_unused;
    }
    *mirror = (struct mirror){.remote = remote};
    index_mirror(mirrors, mirror, number, true);
    return number;
}

bool weft__mirror_set_local(struct mirrors *mirrors, uint32_t number, weft_entity local) {
    struct mirror *const mirror = writable_mirror(mirrors, number);
    if (!mirror || !weft__table_reserve(&mirrors->world->memory, &mirrors->by_local)) return false;
    mirror->local = local;
    index_id(mirrors, &mirrors->by_local, local, number, true);
    return true;
}

bool weft__mirror_set_leaving(struct mirrors *mirrors, uint32_t number) {
    struct mirror *const mirror = writable_mirror(mirrors, number);
    if (mirror) mirror->leaving = true;
    return mirror;
}

void weft__mirror_drop(struct mirrors *mirrors, uint32_t number) {
    struct mirror_list *const list = mirrors->state.list;
    struct mirror *const mirror = &list->pages.at[number / PAGE_MIRRORS]->at[number % PAGE_MIRRORS];
    WEFT_ASSERT(mirror->leaving);
    index_mirror(mirrors, mirror, number, false);
    *mirror = (struct mirror){.next_unused = list->first_unused};
    list->first_unused = number;
}

/// Puts into the tables, or takes out of them, the mirrors that `list` has and `other` lacks.
static void index_difference(struct mirrors *mirrors, const struct mirror_list *list,
                             const struct mirror_list *other, bool present) {
    for (uint32_t nth = 0; list && list != other && nth < list->pages.count; nth++) {
        const struct mirror_page *const ours = list->pages.at[nth];
        const struct mirror_page *const theirs =
            other && nth < other->pages.count ? other->pages.at[nth] : NULL;
        for (uint32_t i = 0; ours != theirs && i < PAGE_MIRRORS; i++) {
            const struct mirror *const mirror = &ours->at[i];
            if (theirs && theirs->at[i].remote == mirror->remote &&
                theirs->at[i].local == mirror->local) {
                continue;
            }
            index_mirror(mirrors, mirror, nth * PAGE_MIRRORS + i, present);
        }
    }
}

void weft__mirrors_restore(struct mirrors *mirrors, struct mirror_state state) {
    const struct mirror_state old = mirrors->state;
    index_difference(mirrors, old.list, state.list, false);
    index_difference(mirrors, state.list, old.list, true);
    mirrors->state = retain_mirror_state(state);
    weft__mirror_state_release(&mirrors->world->memory, old);
}

void weft__mirrors_free(struct mirrors *mirrors) {
    const weft_allocator *const memory = &mirrors->world->memory;
    weft__mirror_state_release(memory, mirrors->state);
    weft__table_free(memory, &mirrors->by_remote);
    weft__table_free(memory, &mirrors->by_local);
}
