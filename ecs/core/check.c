// The checks that calls share, and the way to the diagnostic callback.
#include "ecs/core/check.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "ecs/core/archetype_order.h"

enum { MAX_TICK_MESSAGES = 1000, MAX_TICK_REFUSALS = 30 };

static void deliver(const weft_world *world, weft_status status, const char *message) {
    if (world && world->owner == OWNER_NEVER) return;
    weft__report(world ? world->diagnostics : (weft_diagnostics){0}, status, message);
}

static bool hold(weft_world *world, weft_status status, const char *message) {
    // A lack of memory explains the rest, so it is never left out for them.
    const bool first_lack = status == WEFT_ERR_NO_MEMORY && !world->told_of_memory;
    world->told_of_memory |= first_lack;
    if (!first_lack && ++world->message_count > MAX_TICK_MESSAGES) return true;

    const size_t size = strlen(message) + 1;
    if (!VEC_RESERVE(&world->memory, world->messages, world->messages.count + size + 1))
        return false;
    char *const at = world->messages.at + world->messages.count;
    at[0] = (char)status;
    memcpy(at + 1, message, size);
    world->messages.count += (uint32_t)size + 1;
    return true;
}

weft_status weft__fail(const weft_world *world, weft_status status, const char *format, ...) {
    const bool admitted = world && atomic_load(&world->owner) == weft__thread_id();
    if (admitted && world->change.silent) return status;
    char message[MESSAGE_SIZE];
    int length = 0;
    if (admitted && world->change.current_system) {
        length = snprintf(message, sizeof message, "system \"%s\": ", world->change.current_system);
    }
    va_list arguments;
    va_start(arguments, format);
    (void)weft__vformat(message + length, sizeof message - (size_t)length, format, arguments);
    va_end(arguments);
    if (!admitted || !hold((weft_world *)world, status, message)) deliver(world, status, message);
    return status;
}

weft_status weft__no_memory(const weft_world *world, const char *purpose) {
    return weft__fail(world, WEFT_ERR_NO_MEMORY,
                      "there is no memory to %s; free some, or compact "
                      "the world",
                      purpose);
}

void weft__deliver_messages(weft_world *world) {
    for (size_t at = 0; at < world->messages.count;) {
        const char *const entry = world->messages.at + at;
        at += strlen(entry + 1) + 2;
        deliver(world, (weft_status)entry[0], entry + 1);
    }
    world->messages.count = 0;
    if (world->message_count > MAX_TICK_MESSAGES) {
        char message[100];
        weft__format(message, sizeof message,
                     "%" PRIu64 " more failures in this tick were not reported",
                     world->message_count - MAX_TICK_MESSAGES);
        deliver(world, WEFT_ERR_LIMIT, message);
    }
    world->message_count = 0;
    world->told_of_memory = false;
}

weft_status weft__check_owner(const weft_world *world, const char *call) {
    if (!world) return weft__fail(NULL, WEFT_ERR_INVALID, "%s got a null world", call);
    const uintptr_t owner = atomic_load_explicit(&world->owner, memory_order_acquire);
    if (owner == OWNER_NONE || owner == weft__thread_id()) return WEFT_OK;
    if (owner == OWNER_NEVER ||
        atomic_fetch_add_explicit(&((weft_world *)world)->refusals, 1, memory_order_relaxed) >=
            MAX_TICK_REFUSALS)
        return WEFT_ERR_BUSY;
    return weft__fail(
        world, WEFT_ERR_BUSY,
        "%s was called while the world is ticking; a system uses its ctx or commands, "
        "and another thread a snapshot",
        call);
}

uint64_t weft__take_refusals(weft_world *world) {
    const uint64_t count = atomic_exchange_explicit(&world->refusals, 0, memory_order_relaxed);
    if (count > MAX_TICK_REFUSALS) {
        weft__fail(world, WEFT_ERR_BUSY,
                   "%" PRIu64
                   " calls on the world were refused in this tick, and the first %d were reported; "
                   "a system uses its ctx or commands, and another thread a snapshot",
                   count, MAX_TICK_REFUSALS);
    }
    return count;
}

weft_status weft__check_settled(const weft_world *world, const char *call) {
    const weft_status status = check_entry(world, call);
    if (!status) sort_archetypes(world);
    if (status || (!world->change.hook && !world->iterating)) return status;
    return weft__fail(world, WEFT_ERR_BUSY, "%s was called inside %s; call it afterwards", call,
                      world->change.hook ? "a hook" : "an iteration");
}

weft_status weft__check_idle(const weft_world *world, const char *call) {
    const weft_status status = weft__check_settled(world, call);
    if (status || !world->callers) return status;
    return weft__fail(world, WEFT_ERR_BUSY,
                      "%s was called inside a tick or a callback; call it between ticks", call);
}

weft_status weft__explain_handle(enum kind kind, uint64_t id, char phrase[static 64]) {
    (void)snprintf(phrase, 64, id ? "a %s of another world" : "a null %s", kind_name(kind));
    return id ? WEFT_ERR_FOREIGN : WEFT_ERR_INVALID;
}

weft_status weft__bad_handle(const weft_world *world, enum kind kind, uint64_t id,
                             const char *call) {
    char phrase[64];
    const weft_status status = weft__explain_handle(kind, id, phrase);
    return weft__fail(world, status, "%s got %s; use a handle that this world returned", call,
                      phrase);
}

weft_status weft__bad_size(const weft_world *world, const struct type *type, size_t size,
                           const char *call) {
    return weft__fail(world, WEFT_ERR_SIZE,
                      "%s got a size of %zu bytes for %s, which has %" PRIu32 "; use its own type",
                      call, size, type->named.name, type->size);
}

weft_status weft__dead_entity(const weft_world *world, weft_entity entity, const char *call) {
    return weft__fail(world, WEFT_ERR_STALE,
                      "%s got entity 0x%" PRIx64 ", which is not alive; check with weft_alive()",
                      call, entity);
}

weft_status weft__read_desc(const weft_world *world, void *to, size_t to_size, const void *desc,
                            size_t desc_size, const char *call) {
    const size_t known = desc ? min_size(to_size, desc_size) : 0;
    if (known) memcpy(to, desc, known);
    memset((char *)to + known, 0, to_size - known);
    if (!desc || !sets_more_than(desc, desc_size, to_size)) return WEFT_OK;
    return weft__fail(world, WEFT_ERR_VERSION,
                      "%s got a descriptor that sets members of a newer Weft; upgrade the library",
                      call);
}

weft_status weft__check_name(const weft_world *world, const char *name, const char *what) {
    if (!name || !*name) return weft__fail(world, WEFT_ERR_INVALID, "a %s needs a name", what);
    if (strlen(name) <= WEFT_MAX_NAME) return WEFT_OK;
    return weft__fail(world, WEFT_ERR_LIMIT,
                      "the %s name \"%.*s...\" is longer than WEFT_MAX_NAME, %d bytes; shorten it",
                      what, weft__text_prefix(name, 40), name, WEFT_MAX_NAME);
}

weft_status weft__under_iteration(const weft_world *world, const char *call) {
    return weft__fail(world, WEFT_ERR_BUSY,
                      "%s would change the structure under a running "
                      "iteration; use the weft_cmd_ functions of its ctx",
                      call);
}

weft_status weft__check_values(const weft_world *world, const weft_value *values, size_t count,
                               const char *call) {
    if (UNLIKELY(count > WEFT_MAX_ENTITY_COMPONENTS || (count && !values))) {
        return weft__fail(world, values ? WEFT_ERR_LIMIT : WEFT_ERR_INVALID,
                          "%s got %zu values%s; an entity holds up to %d", call, count,
                          values ? "" : " but no array", WEFT_MAX_ENTITY_COMPONENTS);
    }
    for (size_t i = 0; i < count; i++) {
        const weft_value value = values[i];
        const weft_status status =
            check_data(world, KIND_COMPONENT, value.component.id, value.data, value.size, call);
        if (status) return status;
    }
    return WEFT_OK;
}

weft_status weft__check_given(const weft_world *world, const void *thing, const char *what,
                              const char *call) {
    return thing ? WEFT_OK : weft__fail(world, WEFT_ERR_INVALID, "%s got no %s", call, what);
}
