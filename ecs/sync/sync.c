// A sync gives out keys, builds its spaces, delivers its mail and folds its totals, in that order.
// A step that fails does not stop the later ones.
#include "ecs/sync/sync.h"

#include "ecs/core/check.h"
#include "ecs/core/registry.h"
#include "ecs/core/tiling.h"
#include "ecs/mail/deliver.h"
#include "ecs/mail/keys.h"
#include "ecs/space/build.h"

struct access_list {
    const weft_world *world;
    const char *name;
    weft_term *first, *next;
    weft_status status;
};

/// Adds a term for a handle, and returns whether the handle is good.
static bool add_term(struct access_list *list, weft_term_kind term, enum kind kind, uint64_t id) {
    if (list->status) return false;
    if (!is_handle(list->world, kind, id)) {
        char phrase[64];
        list->status = weft__explain_handle(kind, id, phrase);
        weft__fail(list->world, list->status,
                   "sync \"%s\" has %s; use a handle that this world returned", list->name, phrase);
        return false;
    }
    for (const weft_term *earlier = list->first; earlier < list->next; earlier++) {
        if (earlier->id != id || earlier->kind != term || term == WEFT_TERM_READS_RESOURCE)
            continue;
        list->status = weft__fail(
            list->world, WEFT_ERR_DUPLICATE, "sync \"%s\" lists %s %s twice; drop one", list->name,
            kind_name(kind), named_at(list->world, kind, handle_index(id))->name);
        return false;
    }
    *list->next++ = weft_term_of(term, id);
    return true;
}

static void add_total(struct access_list *list, const struct sync_total *total) {
    if (!add_term(list, WEFT_TERM_READS_RESOURCE, KIND_RESOURCE, total->part.id) ||
        !add_term(list, WEFT_TERM_WRITES_RESOURCE, KIND_RESOURCE, total->sum.id)) {
        return;
    }
    const struct type *const part =
        type_at(list->world, KIND_RESOURCE, handle_index(total->part.id));
    const struct type *const sum = type_at(list->world, KIND_RESOURCE, handle_index(total->sum.id));
    if (total->fold && part != sum && part->size == sum->size && !part->owns && !sum->owns) return;
    list->status =
        weft__fail(list->world, WEFT_ERR_INVALID,
                   "sync \"%s\" totals %s into %s; give it a .fold, and two resources of "
                   "one size without hooks",
                   list->name, part->named.name, sum->named.name);
}

weft_status weft__sync_access(const weft_world *world, const char *name, const struct sync *sync,
                              weft_term access[WEFT_MAX_ACCESS]) {
    struct access_list list = {world, name, access, access, WEFT_OK};
    access[0] = weft_no_access(); // With nothing else, it still must not run alone.
    for (uint32_t i = 0; i < sync->space_count; i++) {
        const uint64_t id = sync->spaces[i].id;
        if (add_term(&list, WEFT_TERM_BUILDS, KIND_SPACE, id))
            *list.next++ = weft_uses_query(space_at(world, handle_index(id))->query);
    }
    for (uint32_t i = 0; i < sync->mailbox_count; i++)
        (void)add_term(&list, WEFT_TERM_DELIVERS, KIND_MAILBOX, sync->mailboxes[i].id);
    for (uint32_t i = 0; i < sync->total_count; i++) add_total(&list, &sync->totals[i]);
    return list.status;
}

weft_status weft__sync_attach(weft_world *world, struct system_state *system,
                              const struct sync *sync) {
    system->sync = NEW(&world->memory, struct sync, 1);
    if (!system->sync) return weft__no_memory(world, "add a sync");
    *system->sync = *sync;
    return weft__keys_declare(world, system);
}

static uint32_t rights_to(const struct system_state *system, uint64_t id) {
    const struct grant *const grant = grant_for(system, id);
    return grant ? grant->rights : 0;
}

const char *weft__sync_verb(const weft_world *world, const struct system_state *system,
                            enum kind kind, uint32_t index) {
    const uint32_t rights = rights_to(system, world->registries[kind].base + index);
    if (kind == KIND_MAILBOX && rights_to(system, mailbox_at(world, index)->queue.id) & MAY_WRITE)
        return rights ? "opens and sends" : "sends";
    if (rights & MAY_WRITE) return weft__kinds[kind]->write_verb;
    return rights ? weft__kinds[kind]->read_verb : NULL;
}

static struct mailbox *nth_mailbox(const weft_ctx *ctx, uint32_t nth) {
    return mailbox_at(ctx->world, handle_index(ctx->system->sync->mailboxes[nth].id));
}

static void sync_alone(weft_ctx *ctx) {
    const struct sync *const sync = ctx->system->sync;
    const weft_world *const world = ctx->world;
    bool has_mail = false;
    for (uint32_t i = 0; i < sync->mailbox_count; i++)
        has_mail |= has_waiting_letters(nth_mailbox(ctx, i));
    struct directory directory;
    const bool has_directory = weft__directory_build(ctx, &directory, has_mail);
    const weft_profiler *const profiler = ctx->thread->profiler;
    for (uint32_t i = 0; i < sync->space_count; i++) {
        struct space *const space = space_at(world, handle_index(sync->spaces[i].id));
        const uint64_t token = zone_begin(profiler, WEFT_ZONE_SPACE, space->type.named.name, 0);
        weft__space_build(ctx, space);
        zone_end(profiler, token);
    }
    for (uint32_t i = 0; has_directory && i < sync->mailbox_count; i++) {
        struct mailbox *const box = nth_mailbox(ctx, i);
        const uint64_t token = zone_begin(profiler, WEFT_ZONE_MAIL, box->type.named.name, 0);
        weft__deliver(ctx, box, &directory);
        zone_end(profiler, token);
    }
    // A total starts as its first part, and a lone world has no other to fold in.
    for (uint32_t i = 0; i < sync->total_count; i++) {
        const struct resource *const part = resource_of(world, sync->totals[i].part);
        memcpy(resource_of(world, sync->totals[i].sum)->value, part->value, part->type.size);
    }
}

void weft__sync_run(weft_ctx *ctx) {
    (ctx->world->tiling ? ctx->world->tiling->sync : sync_alone)(ctx);
}
