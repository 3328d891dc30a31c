// Transactions: changes staged over a snapshot on any thread, and committed whole between ticks.
//
// A transaction is used by one thread at a time. Its calls act as their namesakes in entity.h and
// snapshot.h, on the snapshot as the staged changes leave it. Its pointers last until it next
// changes. A change that is refused dooms the transaction: its commit returns that status.
#ifndef WEFT_TRANSACTION_H
#define WEFT_TRANSACTION_H

#include <weft/snapshot.h>

WEFT_BEGIN_C

typedef struct weft_transaction weft_transaction;

/// Returns a transaction that holds its own reference to the snapshot, or NULL.
WEFT_API weft_transaction *weft_transaction_create(const weft_snapshot *snapshot);

/// Aborts the transaction, unless it was committed, and frees it. Values that it still holds are
/// dropped as a command's are. NULL is ignored.
WEFT_API void weft_transaction_destroy(weft_transaction *transaction);

/// Applies the net changes to the snapshot's world as it is now, under that world's thread rules,
/// and fires their hooks. If an entity has died or a restore has undone it (WEFT_ERR_STALE), a
/// component to enable has gone (WEFT_ERR_ABSENT) or an expectation fails (WEFT_ERR_CONFLICT),
/// nothing changes. A hook's failure is returned, but undoes nothing. Once committed, a transaction
/// can only resolve ids.
WEFT_API weft_status weft_transaction_commit(weft_transaction *transaction, weft_world *world);

/// Makes the commit depend on the component's presence and value being those in the snapshot.
WEFT_API weft_status weft_transaction_expect(weft_transaction *transaction, weft_entity entity,
                                             weft_component component);

/// Returns a pending entity, or 0. It is good in this transaction's calls, also inside their
/// values' WEFT_ENTITY fields. Anywhere else it is dead.
WEFT_API weft_entity weft_transaction_spawn(weft_transaction *transaction, const weft_value *values,
                                            size_t value_count);
#define WEFT_TRANSACTION_SPAWN(transaction, ...)                                                   \
    WEFT_WITH_VALUES(weft_transaction_spawn, transaction, __VA_ARGS__)

/// The id that the commit gave a pending entity, or 0.
WEFT_API weft_entity weft_transaction_resolve(const weft_transaction *transaction,
                                              weft_entity pending);

WEFT_API weft_status weft_transaction_despawn(weft_transaction *transaction, weft_entity entity);
WEFT_API weft_status weft_transaction_set(weft_transaction *transaction, weft_entity entity,
                                          weft_value value);
WEFT_API weft_status weft_transaction_remove(weft_transaction *transaction, weft_entity entity,
                                             weft_component component);
WEFT_API weft_status weft_transaction_enable(weft_transaction *transaction, weft_entity entity,
                                             weft_component component);
WEFT_API weft_status weft_transaction_disable(weft_transaction *transaction, weft_entity entity,
                                              weft_component component);
WEFT_API weft_status weft_transaction_set_active(weft_transaction *transaction, weft_entity entity,
                                                 bool active);
WEFT_API weft_status weft_transaction_tag_add(weft_transaction *transaction, weft_entity entity,
                                              weft_tag tag);
WEFT_API weft_status weft_transaction_tag_remove(weft_transaction *transaction, weft_entity entity,
                                                 weft_tag tag);

WEFT_API bool weft_transaction_alive(const weft_transaction *transaction, weft_entity entity);
WEFT_API bool weft_transaction_active(const weft_transaction *transaction, weft_entity entity);
WEFT_API bool weft_transaction_has_tag(const weft_transaction *transaction, weft_entity entity,
                                       weft_tag tag);
WEFT_API weft_presence weft_transaction_presence_of(const weft_transaction *transaction,
                                                    weft_entity entity, weft_component component);
WEFT_API const void *weft_transaction_get(const weft_transaction *transaction, weft_entity entity,
                                          weft_component component, size_t size);
WEFT_API const void *weft_transaction_get_raw(const weft_transaction *transaction,
                                              weft_entity entity, weft_component component,
                                              size_t size);
#define WEFT_TRANSACTION_GET(transaction, entity, Type, component)                                 \
    ((const Type *)weft_transaction_get(transaction, entity, component, sizeof(Type)))
#define WEFT_TRANSACTION_GET_RAW(transaction, entity, Type, component)                             \
    ((const Type *)weft_transaction_get_raw(transaction, entity, component, sizeof(Type)))

WEFT_API weft_status weft_transaction_each_sized(const weft_transaction *transaction,
                                                 weft_snapshot_each_fn *each, void *user,
                                                 const weft_query_desc *query, size_t query_size);

/// Visits the entities with staged changes first, one to a view, then the rest. `each` may stage
/// more changes; no entity is visited twice, and those that it spawns are not visited.
WEFT_INLINE weft_status weft_transaction_each(const weft_transaction *transaction,
                                              const weft_query_desc *query,
                                              weft_snapshot_each_fn *each, void *user) {
    return weft_transaction_each_sized(transaction, each, user, query, sizeof *query);
}

WEFT_END_C

#endif
