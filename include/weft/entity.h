// Entities, changed at once. These calls follow the thread rules in world.h.
//
// Spawning, despawning, adding and removing are structural: they move rows, end the life of
// pointers into the world, and are refused under a running iteration. Inside a membership hook
// every change but a write through a pointer is queued as a command, and applied after the hook.
// Changing a dead entity is WEFT_ERR_STALE. A `size` is that of the component's type, and is
// checked; the macros supply it. A hook's failure is returned, but the change that fired it stays.
#ifndef WEFT_ENTITY_H
#define WEFT_ENTITY_H

#include <weft/world.h>

WEFT_BEGIN_C

/// A component's value, which the call that takes it copies. Null data and size 0 mean zeros.
typedef struct weft_value {
    weft_component component;
    const void *data;
    size_t size;
} weft_value;

WEFT_INLINE weft_value weft_value_of(weft_component component, const void *data, size_t size) {
    const weft_value value = {component, data, size};
    return value;
}

/// A zeroed value, or a marker.
WEFT_INLINE weft_value weft_zeroed(weft_component component) {
    return weft_value_of(component, NULL, 0);
}

/// Returns the new entity, or 0; inside a hook, a pending one. A component may be given once.
WEFT_API weft_entity weft_spawn(weft_world *world, const weft_value *values, size_t value_count);

/// Spawns `count` entities, or none. Each value's data is an array of `count` elements of its size.
/// `entities` gets the ids, unless it is NULL.
WEFT_API weft_status weft_spawn_many(weft_world *world, size_t count, const weft_value *values,
                                     size_t value_count, weft_entity *entities);

/// Also ends its pairs, and with them any sources that die with their target. If memory runs out,
/// nothing changes. A source whose `copy` hook fails dies without an entry in the removal logs.
WEFT_API weft_status weft_despawn(weft_world *world, weft_entity entity);

/// Despawns in order. All must be alive at the call; those that die on the way are passed over.
/// If memory runs out, the earlier ones stay despawned.
WEFT_API weft_status weft_despawn_many(weft_world *world, const weft_entity *entities,
                                       size_t count);

/// False, quietly, for 0 and for a dead or pending entity.
WEFT_API bool weft_alive(const weft_world *world, weft_entity entity);

/// For weft_set() alone. Passing the value whole, through the stack, would stall the processor.
WEFT_API weft_status weft_set_unpacked(weft_world *world, weft_entity entity,
                                       weft_component component, const void *data, size_t size);

/// Supplies or replaces the value, enables it and marks it written.
WEFT_INLINE weft_status weft_set(weft_world *world, weft_entity entity, weft_value value) {
    return weft_set_unpacked(world, entity, value.component, value.data, value.size);
}

/// Supplies a zeroed value, unless the component is present.
WEFT_API weft_status weft_add(weft_world *world, weft_entity entity, weft_component component);

/// Does nothing if the component is absent.
WEFT_API weft_status weft_remove(weft_world *world, weft_entity entity, weft_component component);

/// Do what weft_set() or weft_remove() on each entity in turn would, up to the first failure; the
/// changes before that stay. The value's data is an array of `count` elements of its size, which
/// must not lie in the world. They are fastest where neighbours have the same components.
WEFT_API weft_status weft_set_many(weft_world *world, const weft_entity *entities, size_t count,
                                   weft_value values);
WEFT_API weft_status weft_remove_many(weft_world *world, const weft_entity *entities, size_t count,
                                      weft_component component);

/// Returns the value, or NULL if the entity is dead or the component is absent or disabled. The
/// pointer lasts until the next structural change.
WEFT_API const void *weft_get(const weft_world *world, weft_entity entity, weft_component component,
                              size_t size);

/// Like weft_get(), but returns a disabled value too.
WEFT_API const void *weft_get_raw(const weft_world *world, weft_entity entity,
                                  weft_component component, size_t size);

/// Like weft_get(), but writable, and marks the value written. Ask again after a tick or a
/// snapshot: a later write through the old pointer goes unnoticed.
WEFT_API void *weft_edit(weft_world *world, weft_entity entity, weft_component component,
                         size_t size);

#define WEFT_GET(world, entity, Type, component)                                                   \
    ((const Type *)weft_get(world, entity, component, sizeof(Type)))
#define WEFT_GET_RAW(world, entity, Type, component)                                               \
    ((const Type *)weft_get_raw(world, entity, component, sizeof(Type)))
#define WEFT_EDIT(world, entity, Type, component)                                                  \
    ((Type *)weft_edit(world, entity, component, sizeof(Type)))

/// Fill `values` with what weft_get() or weft_edit() would return for each entity, and start to
/// load those values. For scattered entities in a large world, use these on up to a few hundred at
/// a time. A refused call leaves `values` alone.
WEFT_API weft_status weft_get_many(const weft_world *world, const weft_entity *entities,
                                   size_t count, weft_component component, size_t size,
                                   const void **values);
WEFT_API weft_status weft_edit_many(weft_world *world, const weft_entity *entities, size_t count,
                                    weft_component component, size_t size, void **values);

typedef enum weft_presence { WEFT_ABSENT, WEFT_ENABLED, WEFT_DISABLED } weft_presence;

/// A dead entity's components are all absent.
WEFT_API weft_presence weft_presence_of(const weft_world *world, weft_entity entity,
                                        weft_component component);

/// Toggle a component in place, keeping its value. A toggle that changes the state counts as a
/// write. Enabling an absent component is WEFT_ERR_ABSENT; disabling one does nothing.
WEFT_API weft_status weft_enable(weft_world *world, weft_entity entity, weft_component component);
WEFT_API weft_status weft_disable(weft_world *world, weft_entity entity, weft_component component);

/// An inactive entity keeps its data and can be read and edited, but leaves every query.
WEFT_API weft_status weft_set_active(weft_world *world, weft_entity entity, bool active);
WEFT_API bool weft_active(const weft_world *world, weft_entity entity);

/// Tags move nothing. Adding a present one or removing an absent one does nothing.
WEFT_API weft_status weft_tag_add(weft_world *world, weft_entity entity, weft_tag tag);
WEFT_API weft_status weft_tag_remove(weft_world *world, weft_entity entity, weft_tag tag);
WEFT_API bool weft_has_tag(const weft_world *world, weft_entity entity, weft_tag tag);

/// List an entity's components or tags in name order; null past the last.
WEFT_API weft_component weft_entity_component_at(const weft_world *world, weft_entity entity,
                                                 size_t index);
WEFT_API weft_tag weft_entity_tag_at(const weft_world *world, weft_entity entity, size_t index);

WEFT_END_C

// WEFT_VALUE(component, object) takes a variable or a literal, and lasts to the end of the full
// expression. WEFT_WITH_VALUES(function, owner, values...) calls function(owner, array, count).
#ifdef __cplusplus
extern "C++" {
template <class Type> inline weft_value weft_value_of(weft_component component, const Type &data) {
    return weft_value_of(component, &data, sizeof data);
}
template <class Function, class Owner, size_t Count>
inline auto weft_with_values(Function function, Owner owner, const weft_value (&values)[Count]) {
    return function(owner, values, Count);
}
}
#define WEFT_VALUE(component, ...) weft_value_of(component, WEFT_PLAIN_VALUE(__VA_ARGS__))
#define WEFT_WITH_VALUES(function, owner, ...) weft_with_values(function, owner, {__VA_ARGS__})
#else
#define WEFT_VALUE(component, ...) weft_value_of(component, &(__VA_ARGS__), sizeof(__VA_ARGS__))
#define WEFT_WITH_VALUES(function, owner, ...)                                                     \
    function(owner, (const weft_value[]){__VA_ARGS__},                                             \
             sizeof((const weft_value[]){__VA_ARGS__}) / sizeof(weft_value))
#endif

#define WEFT_SPAWN(world, ...) WEFT_WITH_VALUES(weft_spawn, world, __VA_ARGS__)

#endif
