// Who may use the world now, and how failures are told.
#ifndef WEFT_ECS_CORE_CHECK_H
#define WEFT_ECS_CORE_CHECK_H

#include "ecs/base/text.h"
#include "ecs/core/state.h"

enum { MESSAGE_SIZE = 4096 };

/// Reports a failure and returns its status. During a tick, the message waits for the tick's end if
/// this thread owns the world. `world` may be NULL.
COLD PRINTF(3) weft_status
    weft__fail(const weft_world *world, weft_status status, const char *format, ...);

/// Reports that there was no memory "to <purpose>".
COLD weft_status weft__no_memory(const weft_world *world, const char *purpose);

/// Delivers the messages that a tick held back.
void weft__deliver_messages(weft_world *world);

COLD weft_status weft__check_owner(const weft_world *world, const char *call);

/// Returns how many calls that has refused since this was last called, and reports those that it
/// was silent about.
COLD uint64_t weft__take_refusals(weft_world *world);

static inline bool is_unowned(const weft_world *world) {
    // Acquire: pairs with the release that ends a tick.
    return world && atomic_load_explicit(&world->owner, memory_order_acquire) == OWNER_NONE;
}

/// For every call that takes a world: it must exist, and no other thread may own it.
static inline weft_status check_entry(const weft_world *world, const char *call) {
    return LIKELY(is_unowned(world)) ? WEFT_OK : weft__check_owner(world, call);
}

/// check_entry(), and not inside a hook or an iteration. It also sorts the archetypes.
weft_status weft__check_settled(const weft_world *world, const char *call);

/// weft__check_settled(), and not inside a tick or any other call with a ctx.
weft_status weft__check_idle(const weft_world *world, const char *call);

static inline bool is_handle(const weft_world *world, enum kind kind, uint64_t id) {
    return id - world->registries[kind].base < world->registries[kind].items.count;
}

/// Describes what is wrong with a handle ("a null component"), and returns the status for it.
COLD weft_status weft__explain_handle(enum kind kind, uint64_t id, char phrase[static 64]);
COLD weft_status weft__bad_handle(const weft_world *world, enum kind kind, uint64_t id,
                                  const char *call);
COLD weft_status weft__bad_size(const weft_world *world, const struct type *type, size_t size,
                                const char *call);
COLD weft_status weft__dead_entity(const weft_world *world, weft_entity entity, const char *call);

/// check_entry(), and the handle must be this world's.
static inline weft_status check_handle(const weft_world *world, enum kind kind, uint64_t id,
                                       const char *call) {
    const weft_status status = check_entry(world, call);
    if (UNLIKELY(status)) return status;
    return LIKELY(is_handle(world, kind, id)) ? WEFT_OK : weft__bad_handle(world, kind, id, call);
}

/// check_handle() for a component, whose values must have this size.
static inline weft_status check_component(const weft_world *world, weft_component component,
                                          size_t size, const char *call) {
    const weft_status status = check_handle(world, KIND_COMPONENT, component.id, call);
    if (status) return status;
    const struct type *const type = &component_at(world, handle_index(component.id))->type;
    return size == type->size ? WEFT_OK : weft__bad_size(world, type, size, call);
}

/// Whether the data and size are a value of the type, or stand for zeros.
static inline bool fits(const struct type *type, const void *data, size_t size) {
    return size == type->size || (!data && !size);
}

/// The handle must be this world's, and the data must fit its type.
static inline weft_status check_data(const weft_world *world, enum kind kind, uint64_t id,
                                     const void *data, size_t size, const char *call) {
    if (UNLIKELY(!is_handle(world, kind, id))) return weft__bad_handle(world, kind, id, call);
    const struct type *const type = (struct type *)named_at(world, kind, handle_index(id));
    return LIKELY(fits(type, data, size)) ? WEFT_OK : weft__bad_size(world, type, size, call);
}

/// check_data() for each value of a spawn, and their number.
weft_status weft__check_values(const weft_world *world, const weft_value *values, size_t count,
                               const char *call);

COLD weft_status weft__under_iteration(const weft_world *world, const char *call);

static inline weft_status check_structural(const weft_world *world, const char *call) {
    return UNLIKELY(world->iterating) ? weft__under_iteration(world, call) : WEFT_OK;
}

/// Whether a caller's descriptor sets anything past the members that this version knows.
static inline bool sets_more_than(const void *desc, size_t desc_size, size_t known) {
    while (known < desc_size && !((const char *)desc)[known]) known++;
    return known < desc_size;
}

/// Copies a caller's descriptor of any version into `to`, zeroing the rest. NULL is all defaults.
weft_status weft__read_desc(const weft_world *world, void *to, size_t to_size, const void *desc,
                            size_t desc_size, const char *call);

/// A name must be there, and within WEFT_MAX_NAME.
weft_status weft__check_name(const weft_world *world, const char *name, const char *what);

/// WEFT_ERR_INVALID, reported to `world` (which may be NULL), unless the thing is there.
weft_status weft__check_given(const weft_world *world, const void *thing, const char *what,
                              const char *call);

#endif
