// Turning a system's `.access` into grants, one for each thing that it names.
#include "ecs/call/system_state.h"

#include "ecs/call/output.h"
#include "ecs/core/check.h"
#include "ecs/core/locals.h"
#include "ecs/storage/delivery.h"
#include "ecs/storage/query.h"
#include "ecs/storage/stream.h"

struct meaning {
    bool known;
    enum kind kind; // Of the term's handle; KIND_COUNT if it has none.
    struct access_term access;
};

static struct meaning meaning_of(weft_term_kind term) {
    if (term == WEFT_TERM_SPAWNS || term == WEFT_TERM_DESPAWNS)
        return (struct meaning){true, KIND_COUNT, {term, .structural = true}};
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        const struct access_term *const terms = weft__kinds[kind]->terms;
        for (uint32_t i = 0; i < MAX_KIND_TERMS && terms[i].term; i++) {
            if (terms[i].term == term) return (struct meaning){true, kind, terms[i]};
        }
    }
    const bool known = term == WEFT_TERM_NO_ACCESS || term == WEFT_TERM_READS_TOPOLOGY ||
                       term == WEFT_TERM_USES_QUERY;
    return (struct meaning){.known = known, .kind = KIND_COUNT};
}

static weft_status use_query(weft_world *world, struct system_state *system, uint64_t id) {
    // Found by address first, so that a stale or foreign pointer is never followed.
    weft_query *query = NULL;
    for (uint32_t i = world->queries.count; !query && i--;) {
        if ((uintptr_t)world->queries.at[i] == id) query = world->queries.at[i];
    }
    if (!query || query->changed_count || query->system) {
        return weft__fail(
            world, id && !query ? WEFT_ERR_FOREIGN : WEFT_ERR_INVALID,
            "system \"%s\" uses a query that is %s; make one for it with weft_query_create()",
            system->name, query ? "a system's own, or has .changed" : "null, or not this world's");
    }
    if (!VEC_PUSH(&world->memory, system->queries, query))
        return weft__no_memory(world, "add a system");
    query->users++;
    return WEFT_OK;
}

static weft_status keep_stamps(weft_world *world, uint64_t id) {
    struct component *const component = component_at(world, handle_index(id));
    if (!component->stamps) {
        const weft_component handle = {id};
        const weft_query_desc desc = {
            .terms = {weft_toggles(handle)}, .include_inactive = true, .changed = {handle}};
        advance_clock(world, 1);
        component->stamps = weft__query_create(world, &desc, WATCH_STAMPS, "a stamp reader");
        if (!component->stamps) return WEFT_ERR_NO_MEMORY;
    }
    component->stamps->users++;
    return WEFT_OK;
}

static weft_status grant(weft_world *world, struct system_state *system, weft_term term,
                         struct meaning meaning) {
    struct grant *held = (struct grant *)grant_for(system, term.id);
    if (!held) {
        if (!VEC_PUSH(&world->memory, system->grants,
                      (struct grant){.id = term.id, .kind = meaning.kind})) {
            return weft__no_memory(world, "add a system");
        }
        held = &system->grants.at[system->grants.count - 1];
    }
    if (meaning.access.rights & ~held->rights & MAY_STAMP && keep_stamps(world, term.id))
        return WEFT_ERR_NO_MEMORY;
    if (meaning.kind == KIND_RESOURCE) {
        const struct resource *const resource = resource_of(world, (weft_resource){term.id});
        held->value = resource->value;
        held->size = resource->type.size;
    }
    held->rights |= meaning.access.rights;
    held->wakes |= meaning.access.wakes;
    if (!meaning.access.cursor || held->cursor) return WEFT_OK;
    held->cursor = weft__cursor_create(world, term, false);
    system->cursor_count++;
    return held->cursor ? WEFT_OK : WEFT_ERR_INVALID;
}

/// Grants rights that need no cursor.
static weft_status grant_plain(weft_world *world, struct system_state *system, enum kind kind,
                               uint64_t id, uint32_t rights) {
    return grant(world, system, weft_term_of(WEFT_TERM_NONE, id),
                 (struct meaning){true, kind, {.rights = rights}});
}

static weft_status grant_mailbox(weft_world *world, struct system_state *system, uint64_t id,
                                 struct access_term access) {
    const weft_status status =
        access.rights ? grant_plain(world, system, KIND_MAILBOX, id, access.rights) : WEFT_OK;
    const weft_queue queue = mailbox_at(world, handle_index(id))->queue;
    return status ? status : grant_plain(world, system, KIND_QUEUE, queue.id, access.queue_rights);
}

/// Delivered letters belong to no archetype, so a query's access to them is world-wide.
static weft_status grant_opened(weft_world *world, struct system_state *system,
                                const weft_query *query) {
    EACH_BIT(term, query ? query->opening_terms : 0) {
        const uint64_t id = world->registries[KIND_MAILBOX].base + query->terms[term].index;
        const weft_status status = grant_plain(world, system, KIND_MAILBOX, id, MAY_READ);
        if (status) return status;
    }
    return WEFT_OK;
}

static weft_status declare(weft_world *world, struct system_state *system, const weft_term *access,
                           uint32_t index) {
    const weft_term term = access[index];
    const struct meaning meaning = meaning_of(term.kind);
    if (!meaning.known || (index && !access[index - 1].kind)) {
        return weft__fail(world, WEFT_ERR_INVALID, "system \"%s\" has an .access term %u that %s",
                          system->name, index,
                          meaning.known ? "follows an empty one; close the gap"
                                        : "only filters; move it to its query");
    }
    if (meaning.kind != KIND_COUNT && !is_handle(world, meaning.kind, term.id)) {
        char phrase[64];
        const weft_status status = weft__explain_handle(meaning.kind, term.id, phrase);
        return weft__fail(world, status,
                          "system \"%s\" has %s as .access term %u; use a handle that this "
                          "world returned",
                          system->name, phrase, index);
    }
    system->reads_topology |= term.kind == WEFT_TERM_READS_TOPOLOGY;
    if (term.kind == WEFT_TERM_USES_QUERY) return use_query(world, system, term.id);
    if (meaning.kind == KIND_MAILBOX) return grant_mailbox(world, system, term.id, meaning.access);
    return meaning.kind != KIND_COUNT && !meaning.access.structural
               ? grant(world, system, term, meaning)
               : WEFT_OK;
}

static void issue_permits(struct system_state *system) {
    for (uint32_t i = 0, issued = 0; i < system->grants.count && issued < PERMITS; i++) {
        const struct grant *const held = &system->grants.at[i];
        if (!held->value) continue;
        system->permits[issued++] = (weft_permit){
            held->id, held->size, held->rights & MAY_WRITE ? held->size : 0, held->value};
    }
}

weft_status weft__access_declare(weft_world *world, struct system_state *system,
                                 const weft_term *access, bool *structural) {
    for (uint32_t i = 0; i < WEFT_MAX_ACCESS; i++) {
        if (!access[i].kind) continue;
        const weft_status status = declare(world, system, access, i);
        if (status) return status;
        *structural |= meaning_of(access[i].kind).access.structural;
    }
    issue_permits(system);
    weft_status status = grant_opened(world, system, system->query);
    for (uint32_t i = 0; !status && i < system->queries.count; i++)
        status = grant_opened(world, system, system->queries.at[i]);
    return status;
}

static weft_status check_elsewhere(const weft_world *world, const struct system_state *system,
                                   uint32_t component, uint32_t rights) {
    const uint32_t own = weft__query_rights(system->query, component);
    const bool writes = rights & (MAY_WRITE | MAY_TOGGLE);
    const bool races =
        (own & MAY_TOGGLE && rights) || (own & MAY_WRITE && rights & (MAY_READ | MAY_STAMP));
    if (!writes && !races) return WEFT_OK;
    return weft__fail(world, WEFT_ERR_ACCESS,
                      writes ? "system \"%s\" is parallel, but writes %s outside its own rows; use "
                               "commands, or drop .parallel"
                             : "system \"%s\" is parallel, but reads elsewhere %s, which it "
                               "writes; read a copy, or drop .parallel",
                      system->name, component_name(world, component));
}

weft_status weft__access_check_parallel(const weft_world *world, const struct system_state *system,
                                        bool finishes) {
    weft_status status = WEFT_OK;
    for (uint32_t i = 0; !status && i < system->grants.count; i++) {
        const struct grant *const held = &system->grants.at[i];
        const uint32_t index = handle_index(held->id);
        if (held->kind == KIND_COMPONENT) {
            status = check_elsewhere(world, system, index, held->rights);
        } else if (!weft__kinds[held->kind]->writers_append && held->rights & MAY_WRITE &&
                   !finishes) {
            status = weft__fail(world, WEFT_ERR_ACCESS,
                                "system \"%s\" is parallel, but writes %s %s; do "
                                "that in a .reduce.finish, or drop .parallel",
                                system->name, kind_name(held->kind),
                                named_at(world, held->kind, index)->name);
        }
    }
    for (uint32_t q = 0; !status && q < system->queries.count; q++) {
        const weft_query *const query = system->queries.at[q];
        for (uint32_t i = 0; !status && i < query->term_count; i++) {
            status = check_elsewhere(world, system, query->terms[i].index,
                                     weft__term_rights(query->terms[i].kind));
        }
    }
    return status;
}

void weft__system_state_free(weft_world *world, struct system_state *system) {
    if (system->query) weft__query_destroy(system->query);
    for (uint32_t i = 0; i < system->queries.count; i++) system->queries.at[i]->users--;
    for (uint32_t i = 0; i < system->grants.count; i++) {
        const struct grant *const held = &system->grants.at[i];
        if (held->cursor) weft__cursor_destroy(world, held->cursor);
        if (!(held->rights & MAY_STAMP)) continue;
        struct component *const component = component_at(world, handle_index(held->id));
        if (--component->stamps->users) continue;
        weft__query_destroy(component->stamps);
        component->stamps = NULL;
    }
    VEC_FREE(&world->memory, system->queries);
    VEC_FREE(&world->memory, system->grants);
    DELETE(&world->memory, system->sync, 1);
    weft__release(&world->memory, system->locals, system->locals_size);
    weft__locals_type_release(system->locals_type);
}

bool weft__cursors_poll(weft_world *world, const struct system_state *system, bool *wakes) {
    bool whole = true;
    for (uint32_t i = 0; i < system->grants.count; i++) {
        const struct grant *const held = &system->grants.at[i];
        if (!held->cursor) continue;
        struct stream *const stream = held->cursor->stream;
        if (!stream->is_log) whole &= weft__merge_events(world, stream);
        *wakes |= held->wakes && held->cursor->next != stream->end;
    }
    return whole;
}

uint64_t weft__cursors_consume(const struct system_state *system) {
    uint64_t lost = 0;
    for (uint32_t i = 0; i < system->grants.count; i++) {
        struct cursor *const cursor = system->grants.at[i].cursor;
        if (!cursor) continue;
        weft__cursor_take(cursor);
        lost += cursor->window.lost;
    }
    return lost;
}
