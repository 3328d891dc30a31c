// The branches of a world's history. Spawning records nothing: an entity is as old as the fork,
// which is the snapshot that the present branch began at, if the fork has its id. Going back to the
// newest snapshot starts no branch, since no snapshot has seen the entities that it undoes.
#include "ecs/snapshot/history.h"

#include "ecs/core/check.h"
#include "ecs/core/id_holders.h"

enum { REMEMBERED_SAVES = 128 };

struct slot_branches {
    refcount references;
    uint32_t count;
    uint32_t at[];
};

/// The branches that spawned the entities of one page of records.
struct page_branches {
    struct slot_branches *by_slot; // NULL if `all` holds for every slot.
    uint32_t all;
};

struct kept_replica {
    uint64_t serial;
    struct mirror_state state;
};

/// A snapshot's place in history. It pins no rows, so it may outlast the snapshot.
struct lineage {
    refcount references;
    uint64_t serial;
    uint32_t branch;
    bool unvisited;                  // It was loaded, and the world has never been on its branch.
    VEC(struct page_branches) pages; // None if `branch` spawned every entity.
    VEC(struct kept_replica) replicas;
};

struct remembered_save {
    uint64_t checksum;
    struct lineage *lineage; // NULL in an unused one.
};

/// The world and each of its snapshots hold a reference. Only `saves` is used from other threads.
struct history {
    struct id_holders holders;
    refcount references;
    weft_allocator memory;
    uint64_t last_serial;
    uint64_t newest; // The serial of the lineage that the world last passed through, or 0.
    uint32_t branch, last_branch;
    struct lineage *fork; // NULL if `branch` spawned every entity.
    VEC(struct page *) fork_pages;
    uint32_t fork_slots;
    VEC(struct mirrors *) replicas;
    spin_lock lock;
    struct remembered_save saves[REMEMBERED_SAVES]; // The latest is first.
};

static struct history *history_of(const weft_world *world) {
    return (struct history *)(void *)world->id_holders;
}

static size_t slot_branches_size(uint32_t count) {
    return sizeof(struct slot_branches) + count * sizeof(uint32_t);
}

static void release_lineage(const weft_allocator *memory, struct lineage *lineage) {
    if (!lineage || !ref_drop(&lineage->references)) return;
    for (uint32_t i = 0; i < lineage->pages.count; i++) {
        struct slot_branches *const by_slot = lineage->pages.at[i].by_slot;
        if (by_slot && ref_drop(&by_slot->references)) {
            weft__release(memory, by_slot, slot_branches_size(by_slot->count));
        }
    }
    for (uint32_t i = 0; i < lineage->replicas.count; i++) {
        weft__mirror_state_release(memory, lineage->replicas.at[i].state);
    }
    VEC_FREE(memory, lineage->pages);
    VEC_FREE(memory, lineage->replicas);
    DELETE(memory, lineage, 1);
}

static void release_history(struct history *history) {
    if (!history || !ref_drop(&history->references)) return;
    const weft_allocator memory = history->memory;
    for (int i = 0; i < REMEMBERED_SAVES; i++) release_lineage(&memory, history->saves[i].lineage);
    DELETE(&memory, history, 1);
}

static void forget_fork(struct history *history) {
    while (history->fork_pages.count) {
        release_page(&history->memory, history->fork_pages.at[--history->fork_pages.count]);
    }
    release_lineage(&history->memory, history->fork);
    history->fork = NULL;
    history->fork_slots = 0;
}

static void release_for_world(weft_world *world, bool ending) {
    struct history *const history = history_of(world);
    if (!ending && (atomic_load_explicit(&history->references, memory_order_acquire) > 1 ||
                    history->replicas.count || history->saves[0].lineage)) {
        return;
    }
    world->id_holders = NULL;
    forget_fork(history);
    VEC_FREE(&history->memory, history->fork_pages);
    VEC_FREE(&history->memory, history->replicas);
    release_history(history);
}

static struct history *begin_history(weft_world *world) {
    struct history *history = history_of(world);
    if (history || !(history = NEW(&world->memory, struct history, 1))) return history;
    history->holders.release = release_for_world;
    atomic_init(&history->references, 1);
    history->memory = world->memory;
    world->id_holders = &history->holders;
    return history;
}

static struct history *join_history(weft_world *world, weft_snapshot *snapshot) {
    snapshot->history = begin_history(world);
    if (snapshot->history) ref_add(&snapshot->history->references);
    return snapshot->history;
}

void weft__history_leave(weft_snapshot *snapshot) {
    release_lineage(&snapshot->schema_world->memory, snapshot->lineage);
    release_history(snapshot->history);
}

static struct lineage *create_lineage(struct history *history, uint32_t branch) {
    struct lineage *const lineage = NEW(&history->memory, struct lineage, 1);
    if (!lineage) return NULL;
    atomic_init(&lineage->references, 1);
    lineage->serial = ++history->last_serial;
    lineage->branch = branch;
    return lineage;
}

static struct page_branches branches_of_page(const struct lineage *lineage, uint32_t page) {
    return lineage->pages.count ? lineage->pages.at[page]
                                : (struct page_branches){NULL, lineage->branch};
}

static uint32_t branch_in(const struct lineage *lineage, uint32_t slot) {
    const struct page_branches page = branches_of_page(lineage, slot / PAGE_RECORDS);
    return page.by_slot ? page.by_slot->at[slot % PAGE_RECORDS] : page.all;
}

/// The branch that spawned one of the world's living entities.
static uint32_t branch_now(const struct history *history, uint32_t slot, uint32_t generation) {
    const bool in_fork =
        slot < history->fork_slots &&
        history->fork_pages.at[slot / PAGE_RECORDS]->records[slot % PAGE_RECORDS].generation ==
            generation;
    return in_fork ? branch_in(history->fork, slot) : history->branch;
}

static bool take_page_branches(const struct history *history, const weft_snapshot *snapshot,
                               const weft_snapshot *base, uint32_t nth, struct page_branches *to) {
    const struct page *const page = snapshot->pages.at[nth];
    if (nth < base->pages.count && base->pages.at[nth] == page) {
        *to = branches_of_page(base->lineage, nth);
        if (to->by_slot) ref_add(&to->by_slot->references);
        return true;
    }
    const uint32_t count = records_in_page(snapshot->slots, nth);
    to->by_slot =
        weft__allocate(&history->memory, slot_branches_size(count), _Alignof(struct slot_branches));
    if (!to->by_slot) return false;
    atomic_init(&to->by_slot->references, 1);
    to->by_slot->count = count;
    for (uint32_t i = 0; i < count; i++) {
        to->by_slot->at[i] =
            branch_now(history, nth * PAGE_RECORDS + i, page->records[i].generation);
    }
    return true;
}

bool weft__history_take(weft_world *world, weft_snapshot *snapshot, const weft_snapshot *base) {
    struct history *const history = join_history(world, snapshot);
    struct lineage *const lineage = history ? create_lineage(history, history->branch) : NULL;
    if (!lineage) return false;
    snapshot->lineage = lineage;
    const uint32_t pages = history->fork ? snapshot->pages.count : 0;
    if (!VEC_RESERVE(&world->memory, lineage->pages, pages) ||
        !VEC_RESERVE(&world->memory, lineage->replicas, history->replicas.count)) {
        return false;
    }
    for (uint32_t i = 0; i < pages; i++, lineage->pages.count++) {
        if (!take_page_branches(history, snapshot, base, i, &lineage->pages.at[i])) return false;
    }
    for (uint32_t i = 0; i < history->replicas.count; i++) {
        const struct mirrors *const mirrors = history->replicas.at[i];
        lineage->replicas.at[lineage->replicas.count++] =
            (struct kept_replica){mirrors->serial, retain_mirror_state(mirrors->state)};
    }
    history->newest = lineage->serial;
    return true;
}

/// The place of the save with this checksum, or else the last place. The caller holds the lock.
static size_t place_of_save(const struct history *history, uint64_t checksum) {
    size_t nth = 0;
    while (nth < REMEMBERED_SAVES - 1 && history->saves[nth].checksum != checksum) nth++;
    return nth;
}

void weft__history_saved(const weft_snapshot *snapshot, uint64_t checksum) {
    struct history *const history = snapshot->history;
    ref_add(&snapshot->lineage->references);
    spin_acquire(&history->lock);
    const size_t nth = place_of_save(history, checksum);
    struct lineage *const replaced = history->saves[nth].lineage;
    memmove(history->saves + 1, history->saves, nth * sizeof *history->saves);
    history->saves[0] = (struct remembered_save){checksum, snapshot->lineage};
    spin_release(&history->lock);
    release_lineage(&history->memory, replaced);
}

/// A checksum can be forged, so the lineage must at least cover the snapshot's slots.
static bool covers(const struct lineage *lineage, const weft_snapshot *snapshot) {
    if (lineage->pages.count && lineage->pages.count != snapshot->pages.count) return false;
    for (uint32_t i = 0; i < lineage->pages.count; i++) {
        const struct slot_branches *const by_slot = lineage->pages.at[i].by_slot;
        if (by_slot && by_slot->count != records_in_page(snapshot->slots, i)) return false;
    }
    return true;
}

bool weft__history_load(weft_world *world, weft_snapshot *snapshot, uint64_t checksum) {
    struct history *const history = join_history(world, snapshot);
    if (!history) return false;
    spin_acquire(&history->lock);
    const struct remembered_save save = history->saves[place_of_save(history, checksum)];
    if (save.lineage && save.checksum == checksum && covers(save.lineage, snapshot)) {
        ref_add(&save.lineage->references);
        snapshot->lineage = save.lineage;
    }
    spin_release(&history->lock);
    if (!snapshot->lineage) {
        if (!(snapshot->lineage = create_lineage(history, ++history->last_branch))) return false;
        snapshot->lineage->unvisited = true;
    }
    weft__history_saved(snapshot, checksum);
    return true;
}

static bool forks_at(const struct history *history, const weft_snapshot *snapshot) {
    return snapshot->history == history && snapshot->lineage->serial != history->newest &&
           !snapshot->lineage->unvisited;
}

bool weft__history_prepare_restore(weft_world *world, const weft_snapshot *snapshot) {
    struct history *const history = history_of(world);
    return !history || !forks_at(history, snapshot) ||
           VEC_RESERVE(&world->memory, history->fork_pages, snapshot->pages.count);
}

static void fork_at(struct history *history, const weft_snapshot *snapshot) {
    ref_add(&snapshot->lineage->references);
    history->fork = snapshot->lineage;
    history->fork_slots = snapshot->slots;
    for (uint32_t i = 0; i < snapshot->pages.count; i++) {
        ref_add(&snapshot->pages.at[i]->shared.references);
        history->fork_pages.at[history->fork_pages.count++] = snapshot->pages.at[i];
    }
}

/// A replica that the lineage does not know was empty then.
static struct mirror_state state_in(const struct lineage *lineage, const struct mirrors *mirrors) {
    for (uint32_t i = 0; lineage && i < lineage->replicas.count; i++) {
        if (lineage->replicas.at[i].serial == mirrors->serial) return lineage->replicas.at[i].state;
    }
    return (struct mirror_state){0};
}

static void report_lost_mirrors(const weft_world *world) {
    const struct history *const history = history_of(world);
    bool any = false;
    for (uint32_t i = 0; i < history->replicas.count; i++)
        any |= mirror_count(history->replicas.at[i]->state.list) != 0;
    if (!any) return;
    weft__fail(world, WEFT_ERR_CONFLICT,
               "the restored state is another world's, or is not among this one's last %d saves, "
               "so its replicas are now empty; despawn any mirrors in it, and apply a full delta",
               REMEMBERED_SAVES);
}

void weft__history_restore(weft_world *world, const weft_snapshot *snapshot) {
    struct history *const history = history_of(world);
    if (!history) return;
    // No entity of another world's snapshot is one that this world has had.
    struct lineage *const lineage = snapshot->history == history ? snapshot->lineage : NULL;
    if ((!lineage || lineage->unvisited) && snapshot->alive) report_lost_mirrors(world);
    if (!lineage || lineage->serial != history->newest) {
        forget_fork(history);
        if (lineage && !lineage->unvisited) fork_at(history, snapshot);
        history->branch = lineage && lineage->unvisited ? lineage->branch : ++history->last_branch;
        history->newest = lineage ? lineage->serial : 0;
        if (lineage) lineage->unvisited = false;
    }
    for (uint32_t i = 0; i < history->replicas.count; i++) {
        weft__mirrors_restore(history->replicas.at[i], state_in(lineage, history->replicas.at[i]));
    }
}

bool weft__is_undone(const weft_world *world, const weft_snapshot *snapshot, weft_entity entity) {
    WEFT_ASSERT(snapshot->history == history_of(world));
    if (!locate_in_snapshot(snapshot, entity).chunk) return false;
    const uint32_t slot = (uint32_t)entity, generation = (uint32_t)(entity >> 32);
    if (slot >= world->records.count) return true;
    const uint32_t now = world->records.at[slot].generation;
    if (now != generation) return now && now < generation;
    return branch_in(snapshot->lineage, slot) != branch_now(snapshot->history, slot, generation);
}

bool weft__history_add_mirrors(struct mirrors *mirrors) {
    struct history *const history = begin_history(mirrors->world);
    if (!history) return false;
    mirrors->serial = ++history->last_serial;
    return VEC_PUSH(&history->memory, history->replicas, mirrors);
}

void weft__history_remove_mirrors(const struct mirrors *mirrors) {
    VEC_ERASE(history_of(mirrors->world)->replicas, mirrors);
}
