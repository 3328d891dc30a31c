// Plan order: by stage, and within one always the earliest-added system whose predecessors are
// placed, syncs first. Access plays no part.
#include "sched/plan/order.h"

struct ordering {
    weft_sched *sched;
    bool silent, out_of_memory;
    weft_status status;
    struct system **heap; // Of the systems that are ready.
    uint32_t ready;
    struct system **followers; // Each system's, from its `first_successor` on.
};

/// Keeps the first failure, and says whether to report this one.
static bool note(struct ordering *ordering, weft_status status) {
    const bool first = !ordering->status;
    if (first) ordering->status = status;
    return first && !ordering->silent;
}

/// Even a silent ordering tells of this, since hooks may then fire in another order.
static void note_no_memory(struct ordering *ordering) {
    (void)note(ordering, WEFT_ERR_NO_MEMORY);
    if (!ordering->out_of_memory) weft__no_memory(ordering->sched->world, "order the systems");
    ordering->out_of_memory = true;
}

static void require(struct ordering *ordering, struct system *system, const char *name,
                    bool after) {
    weft_sched *const sched = ordering->sched;
    struct system *const other = system_named(sched, name);
    const char *const relation = after ? "after" : "before";
    if (!other) {
        if (!note(ordering, WEFT_ERR_UNKNOWN)) return;
        weft__fail(sched->world, WEFT_ERR_UNKNOWN,
                   "system \"%s\" is ordered %s \"%s\", but no system has "
                   "that name; add it, or drop the order",
                   system->state.name, relation, name);
        return;
    }
    struct system *const first = after ? other : system, *const second = after ? system : other;
    if (first->stage > second->stage) {
        if (!note(ordering, WEFT_ERR_ORDER)) return;
        weft__fail(sched->world, WEFT_ERR_ORDER,
                   "system \"%s\" (stage %d) is ordered %s \"%s\" (stage "
                   "%d), against the stages; move one, or drop the order",
                   system->state.name, system->stage, relation, name, other->stage);
    } else if (first->stage == second->stage && second->state.sync && !first->state.sync) {
        if (!note(ordering, WEFT_ERR_ORDER)) return;
        weft__fail(
            sched->world, WEFT_ERR_ORDER,
            "system \"%s\" is ordered before the sync \"%s\", which runs first in its stage; "
            "give the system an earlier stage",
            first->state.name, second->state.name);
    } else if (VEC_PUSH(memory_of(sched), second->predecessors, first)) {
        first->successor_count++;
    } else {
        note_no_memory(ordering);
    }
}

/// Returns the number of orders. They are taken as they were added, so that no earlier plan decides
/// which of several faults is named.
static uint32_t resolve_names(struct ordering *ordering) {
    struct system *const *const systems = ordering->sched->systems.at;
    const uint32_t count = ordering->sched->systems.count;
    for (uint32_t i = 0; i < count; i++)
        systems[i]->predecessors.count = systems[i]->successor_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct system *const system = system_of(ordering->sched->state.systems.at[i]);
        for (uint32_t n = 0; n < system->after.count; n++)
            require(ordering, system, system->after.at[n], true);
        for (uint32_t n = 0; n < system->before.count; n++)
            require(ordering, system, system->before.at[n], false);
    }
    uint32_t orders = 0;
    for (uint32_t i = 0; i < count; i++) {
        systems[i]->first_successor = orders;
        orders += systems[i]->successor_count;
        systems[i]->successor_count = 0;
    }
    return orders;
}

static bool precedes(const struct system *a, const struct system *b) {
    if (a->stage != b->stage) return a->stage < b->stage;
    return !a->state.sync != !b->state.sync ? a->state.sync != NULL : a->serial < b->serial;
}

static void heap_push(struct ordering *ordering, struct system *system) {
    uint32_t at = ordering->ready++;
    for (; at && precedes(system, ordering->heap[(at - 1) / 2]); at = (at - 1) / 2) {
        ordering->heap[at] = ordering->heap[(at - 1) / 2];
    }
    ordering->heap[at] = system;
}

static struct system *heap_pop(struct ordering *ordering) {
    struct system **const heap = ordering->heap;
    struct system *const first = heap[0], *const last = heap[--ordering->ready];
    uint32_t at = 0;
    for (uint32_t child; (child = at * 2 + 1) < ordering->ready; at = child) {
        if (child + 1 < ordering->ready && precedes(heap[child + 1], heap[child])) child++;
        if (!precedes(heap[child], last)) break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

/// An unplaced system has an unplaced predecessor; `unplaced` counts them.
static const struct system *blocker_of(const struct system *system) {
    uint32_t i = 0;
    while (!system->predecessors.at[i]->unplaced) i++;
    return system->predecessors.at[i];
}

static void report_cycle(const weft_sched *sched, const struct system *system) {
    for (uint32_t i = 0; i < sched->systems.count; i++)
        system = blocker_of(system); // Now on a cycle.
    char names[MESSAGE_SIZE - 200];
    size_t length = 0;
    const struct system *member = system;
    do {
        length += weft__format(names + length, sizeof names - length, "\"%s\" after ",
                               member->state.name);
        member = blocker_of(member);
    } while (member != system && length + sizeof "\"\" after " < sizeof names);
    weft__fail(sched->world, WEFT_ERR_CYCLE,
               "the systems' orders form a cycle; drop one of them: %s\"%s\"", names,
               system->state.name);
}

static void place_all(struct ordering *ordering) {
    weft_sched *const sched = ordering->sched;
    struct system_state *const *const added = sched->state.systems.at;
    const uint32_t count = sched->systems.count;
    for (uint32_t i = 0; i < count; i++) {
        struct system *const system = system_of(added[i]);
        system->unplaced = system->predecessors.count;
        if (!system->unplaced) heap_push(ordering, system);
        for (uint32_t n = 0; n < system->predecessors.count; n++) {
            struct system *const first = system->predecessors.at[n];
            ordering->followers[first->first_successor + first->successor_count++] = system;
        }
    }
    uint32_t placed = 0;
    while (ordering->ready) {
        struct system *const system = sched->systems.at[placed++] = heap_pop(ordering);
        for (uint32_t n = 0; n < system->successor_count; n++) {
            struct system *const follower = ordering->followers[system->first_successor + n];
            if (!--follower->unplaced) heap_push(ordering, follower);
        }
    }
    for (uint32_t i = 0; placed < count; i++) {
        struct system *const system = system_of(added[i]);
        if (!system->unplaced) continue;
        if (note(ordering, WEFT_ERR_CYCLE)) report_cycle(sched, system);
        sched->systems.at[placed++] = system;
    }
}

weft_status weft__order(weft_sched *sched, bool silent) {
    struct ordering ordering = {.sched = sched, .silent = silent};
    const size_t count = sched->systems.count, room = count + resolve_names(&ordering);
    ordering.heap = NEW(memory_of(sched), struct system *, room);
    if (ordering.heap) {
        ordering.followers = ordering.heap + count;
        place_all(&ordering);
    } else {
        note_no_memory(&ordering);
    }
    DELETE(memory_of(sched), ordering.heap, room);
    for (uint32_t rank = 0; rank < count; rank++) sched->systems.at[rank]->state.rank = rank;
    sched->state.unranked = false;
    sched->plan.ordered = !ordering.status;
    return ordering.status;
}
