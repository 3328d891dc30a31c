// Adding a sync, which is a system whose function and access the library supplies.
#include "sched/core/state.h"

_Static_assert(WEFT_MAX_SYNC_ITEMS == MAX_SYNC_ITEMS, "a sync holds all that its descriptor does");

/// Null entries at the end of a list are unused.
static struct sync sync_of(const weft_sync_desc *desc) {
    struct sync sync = {0};
    for (uint32_t i = 0; i < WEFT_MAX_SYNC_ITEMS; i++) {
        const weft_total total = desc->totals[i];
        sync.spaces[i] = desc->spaces[i];
        sync.mailboxes[i] = desc->mailboxes[i];
        sync.totals[i] = (struct sync_total){total.part, total.sum, total.fold};
        if (desc->spaces[i].id) sync.space_count = i + 1;
        if (desc->mailboxes[i].id) sync.mailbox_count = i + 1;
        if (total.part.id || total.sum.id || total.fold) sync.total_count = i + 1;
    }
    return sync;
}

weft_system weft_sched_add_sync_sized(weft_sched *sched, const weft_sync_desc *given,
                                      size_t desc_size) {
    const char *const call = "weft_sched_add_sync";
    weft_sync_desc desc;
    if (check_between_ticks(sched, call) ||
        weft__read_desc(sched->world, &desc, sizeof desc, given, desc_size, call) ||
        weft__check_name(sched->world, desc.name, "sync")) {
        return (weft_system){0};
    }
    const struct sync sync = sync_of(&desc);
    weft_system_desc system = {
        .name = desc.name, .stage = desc.stage, .run = weft__sync_run, .user = desc.user};
    if (weft__sync_access(sched->world, desc.name, &sync, system.access)) return (weft_system){0};
    const weft_system added = weft_sched_add(sched, &system);
    if (!added.id ||
        !weft__sync_attach(sched->world, &system_named(sched, desc.name)->state, &sync))
        return added;
    (void)weft_sched_remove(sched, added);
    return (weft_system){0};
}
