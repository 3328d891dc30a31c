// Staging a transaction's changes, and committing them. Until then it touches only its snapshot.
#include "ecs/snapshot/transaction.h"

#include <inttypes.h>

#include "ecs/change/apply.h"
#include "ecs/change/change.h"
#include "ecs/change/commit_install.h"
#include "ecs/change/commit_prepare.h"
#include "ecs/core/buffer.h"
#include "ecs/core/check.h"
#include "ecs/snapshot/history.h"
#include "ecs/snapshot/value.h"

weft_transaction *weft_transaction_create(const weft_snapshot *snapshot) {
    if (weft__check_given(NULL, snapshot, "snapshot", __func__)) return NULL;
    weft_transaction *const transaction = NEW(&snapshot->schema_world->memory, weft_transaction, 1);
    if (!transaction) {
        weft__no_memory(snapshot->schema_world, "make a transaction");
        return NULL;
    }
    transaction->snapshot = weft_snapshot_retain(snapshot);
    transaction->pending_generation =
        (uint32_t)hash_combine((uintptr_t)transaction, weft__now_ns()) << 2 | 2;
    weft__change_set_begin(&transaction->changes, snapshot->schema_world);
    return transaction;
}

static weft_status check_not_scanning(const weft_transaction *transaction, const char *call) {
    if (!transaction->scans) return WEFT_OK;
    return weft__fail(transaction->snapshot->schema_world, WEFT_ERR_BUSY,
                      "%s was called while the transaction is in use; call it afterwards", call);
}

void weft_transaction_destroy(weft_transaction *transaction) {
    if (!transaction || check_not_scanning(transaction, __func__)) return;
    const weft_snapshot *const snapshot = transaction->snapshot;
    weft__change_set_end(&transaction->changes);
    VEC_FREE(&snapshot->schema_world->memory, transaction->expectations);
    DELETE(&snapshot->schema_world->memory, transaction, 1);
    weft_snapshot_release(snapshot);
}

weft_status weft__check_open(const weft_transaction *transaction, const char *call) {
    if (!transaction) return weft__check_given(NULL, transaction, "transaction", call);
    if (!transaction->committed) return WEFT_OK;
    return weft__fail(transaction->snapshot->schema_world, WEFT_ERR_ORDER,
                      "%s got a transaction that has been committed; make a new one", call);
}

weft_presence weft__staged_presence(struct staged_entity staged, uint32_t component,
                                    const void **value) {
    const struct component_change *const edit =
        weft__component_change_find(staged.change, component);
    *value = present_value(staged.place, component);
    if (edit && edit->action != KEEP_VALUE) {
        *value = edit->action == SET_VALUE ? edit->value : NULL;
    }
    if (!*value) return WEFT_ABSENT;
    if (!edit || edit->enabled == LEAVE_AS_IS) return presence_at(staged.place, component);
    return edit->enabled == TURN_ON ? WEFT_ENABLED : WEFT_DISABLED;
}

/// One call's way to the thing that it changes. Each step does nothing after a failure.
struct staging {
    weft_transaction *transaction;
    const char *call;
    weft_status status;
    weft_entity entity;
    struct staged_entity staged;
};

static const weft_world *schema_world_of(const struct staging *staging) {
    return staging->transaction->snapshot->schema_world;
}

static struct staging stage(weft_transaction *transaction, weft_entity entity, const char *call) {
    struct staging staging = {transaction, call, weft__check_open(transaction, call), entity, {0}};
    if (staging.status) return staging;
    staging.staged = staged_entity(transaction, entity);
    if (!is_staged_alive(staging.staged)) {
        staging.status = weft__dead_entity(schema_world_of(&staging), entity, call);
    }
    return staging;
}

static weft_status finish(const struct staging *staging) {
    weft_transaction *const transaction = staging->transaction;
    if (transaction && !transaction->first_refusal) transaction->first_refusal = staging->status;
    return staging->status;
}

static bool granted(struct staging *staging, bool memory) {
    if (!memory) staging->status = weft__no_memory(schema_world_of(staging), "stage a change");
    return memory;
}

static struct entity_change *change_of(struct staging *staging) {
    if (staging->status) return NULL;
    if (!staging->staged.change) {
        staging->staged.change =
            weft__entity_change_add(&staging->transaction->changes, staging->entity);
    }
    return granted(staging, staging->staged.change) ? staging->staged.change : NULL;
}

static uint32_t component_index(struct staging *staging, weft_component component) {
    uint32_t index = NO_INDEX;
    if (staging->status) return index;
    staging->status = weft__schema_index(schema_world_of(staging), KIND_COMPONENT, component.id,
                                         staging->call, &index);
    if (!staging->status && index == NO_INDEX) {
        staging->status = weft__fail(schema_world_of(staging), WEFT_ERR_ORDER,
                                     "%s got a component that is newer than its snapshot; take "
                                     "another",
                                     staging->call);
    }
    return index;
}

static struct component_change *edit_of(struct staging *staging, uint32_t component,
                                        bool with_value) {
    struct entity_change *const change = change_of(staging);
    if (!change) return NULL;
    struct component_change *const edit =
        weft__component_change_of(&staging->transaction->changes, change, component, with_value);
    return granted(staging, edit) ? edit : NULL;
}

static struct component_change *room_for(struct staging *staging, weft_value value) {
    const uint32_t index = component_index(staging, value.component);
    if (staging->status) return NULL;
    const struct type *const type = type_at(schema_world_of(staging), KIND_COMPONENT, index);
    if (!fits(type, value.data, value.size)) {
        staging->status = weft__bad_size(schema_world_of(staging), type, value.size, staging->call);
    }
    return edit_of(staging, index, true);
}

/// A buffer is copied now, since the caller's may change or end before the commit.
static void stage_buffer(struct staging *staging, struct component_change *edit,
                         const struct type *type, const void *data) {
    struct change_set *const changes = &staging->transaction->changes;
    char *const copy = weft__bump_take(&changes->bump, type->size, type->alignment);
    if (!granted(staging, copy && weft__buffer_retain(type, memcpy(copy, data, type->size))))
        return;
    weft__component_change_drop(changes, edit);
    edit->value = copy;
    edit->attached = true;
    edit->action = SET_VALUE;
    edit->enabled = TURN_ON;
}

static void stage_value(struct staging *staging, struct component_change *edit, const void *data) {
    const struct change_set *const changes = &staging->transaction->changes;
    const struct type *const type = type_at(changes->types, KIND_COMPONENT, edit->component);
    if (type->element && data) {
        stage_buffer(staging, edit, type, data);
        return;
    }
    if (data != edit->value) {
        weft__component_change_drop(changes, edit);
        data ? memmove(edit->value, data, type->size) : memset(edit->value, 0, type->size);
        edit->attached = false;
    }
    edit->action = SET_VALUE;
    edit->enabled = TURN_ON;
}

weft_status weft_transaction_set(weft_transaction *transaction, weft_entity entity,
                                 weft_value value) {
    struct staging staging = stage(transaction, entity, __func__);
    struct component_change *const edit = room_for(&staging, value);
    if (edit) stage_value(&staging, edit, value.data);
    return finish(&staging);
}

weft_entity weft_transaction_spawn(weft_transaction *transaction, const weft_value *values,
                                   size_t value_count) {
    if (weft__check_open(transaction, __func__)) return 0;
    struct staging staging = {transaction, __func__, WEFT_OK, 0, {0}};
    staging.entity =
        (weft_entity)transaction->pending_generation << 32 | transaction->changes.count;
    if (value_count)
        staging.status = weft__check_given(schema_world_of(&staging), values, "values", __func__);
    struct entity_change *const change = change_of(&staging);
    // It stays dead until it has room for all of its values.
    if (change) change->spawns = change->despawns = true;
    for (size_t i = 0; !staging.status && i < value_count; i++) {
        struct component_change *const edit = room_for(&staging, values[i]);
        if (edit && edit->enabled) {
            staging.status = weft__fail(schema_world_of(&staging), WEFT_ERR_DUPLICATE,
                                        "a spawn gives %s twice; give it once",
                                        component_name(schema_world_of(&staging), edit->component));
        }
        if (edit) edit->enabled = TURN_ON;
    }
    if (finish(&staging) || !change) return 0;
    for (struct component_change *edit = change->components; edit; edit = edit->next) {
        stage_value(&staging, edit, values++->data);
    }
    if (finish(&staging)) return 0;
    change->despawns = false;
    return staging.entity;
}

weft_status weft_transaction_despawn(weft_transaction *transaction, weft_entity entity) {
    struct staging staging = stage(transaction, entity, __func__);
    struct entity_change *const change = change_of(&staging);
    if (change) change->despawns = true;
    return finish(&staging);
}

weft_status weft_transaction_remove(weft_transaction *transaction, weft_entity entity,
                                    weft_component component) {
    struct staging staging = stage(transaction, entity, __func__);
    struct component_change *const edit =
        edit_of(&staging, component_index(&staging, component), false);
    if (edit) {
        weft__component_change_drop(&transaction->changes, edit);
        edit->action = REMOVE_VALUE;
        edit->enabled = LEAVE_AS_IS;
    }
    return finish(&staging);
}

static weft_status toggle(struct staging staging, weft_component component, enum setting setting) {
    const uint32_t index = component_index(&staging, component);
    const void *value;
    if (!staging.status && weft__staged_presence(staging.staged, index, &value) == WEFT_ABSENT) {
        if (setting == TURN_OFF) return WEFT_OK;
        staging.status = weft__fail(schema_world_of(&staging), WEFT_ERR_ABSENT,
                                    "%s cannot be enabled on an entity that lacks it; supply it "
                                    "with weft_transaction_set()",
                                    component_name(schema_world_of(&staging), index));
    }
    if (!staging.status && setting == TURN_OFF &&
        type_at(schema_world_of(&staging), KIND_COMPONENT, index)->desc.resident)
        staging.status = weft__refuse_resident(schema_world_of(&staging), index);
    struct component_change *const edit = edit_of(&staging, index, false);
    if (edit) edit->enabled = setting;
    return finish(&staging);
}

weft_status weft_transaction_enable(weft_transaction *transaction, weft_entity entity,
                                    weft_component component) {
    return toggle(stage(transaction, entity, __func__), component, TURN_ON);
}

weft_status weft_transaction_disable(weft_transaction *transaction, weft_entity entity,
                                     weft_component component) {
    return toggle(stage(transaction, entity, __func__), component, TURN_OFF);
}

weft_status weft_transaction_set_active(weft_transaction *transaction, weft_entity entity,
                                        bool active) {
    struct staging staging = stage(transaction, entity, __func__);
    struct entity_change *const change = change_of(&staging);
    if (change) change->active = active ? TURN_ON : TURN_OFF;
    return finish(&staging);
}

/// A tag needs no type, so it may be newer than the snapshot.
static weft_status change_tag(struct staging staging, weft_tag tag, bool present) {
    uint32_t index;
    if (!staging.status) {
        staging.status =
            weft__schema_index(schema_world_of(&staging), KIND_TAG, tag.id, staging.call, &index);
    }
    struct entity_change *const change = change_of(&staging);
    if (change) {
        granted(&staging, weft__entity_change_tag(&staging.transaction->changes, change,
                                                  handle_index(tag.id), present));
    }
    return finish(&staging);
}

weft_status weft_transaction_tag_add(weft_transaction *transaction, weft_entity entity,
                                     weft_tag tag) {
    return change_tag(stage(transaction, entity, __func__), tag, true);
}

weft_status weft_transaction_tag_remove(weft_transaction *transaction, weft_entity entity,
                                        weft_tag tag) {
    return change_tag(stage(transaction, entity, __func__), tag, false);
}

weft_status weft_transaction_expect(weft_transaction *transaction, weft_entity entity,
                                    weft_component component) {
    struct staging staging = {
        transaction, __func__, weft__check_open(transaction, __func__), 0, {0}};
    const struct expectation expectation = {entity, component_index(&staging, component)};
    if (!staging.status && !locate_in_snapshot(transaction->snapshot, entity).chunk) {
        staging.status = weft__dead_entity(schema_world_of(&staging), entity, __func__);
    }
    if (!staging.status) {
        granted(&staging, VEC_PUSH(&schema_world_of(&staging)->memory, transaction->expectations,
                                   expectation));
    }
    return finish(&staging);
}

static weft_status check_expectation(const weft_transaction *transaction, const weft_world *world,
                                     struct expectation expectation) {
    const uint32_t component = expectation.component;
    const struct type *const type = type_at(world, KIND_COMPONENT, component);
    const struct place then = locate_in_snapshot(transaction->snapshot, expectation.entity);
    const struct place now = locate(world, expectation.entity);
    const weft_presence presence = presence_at(then, component);
    bool failed = false;
    const bool same =
        now.chunk && presence == presence_at(now, component) &&
        (presence == WEFT_ABSENT ||
         weft__same_value(type, raw_value(then, component), raw_value(now, component), &failed));
    if (failed) return weft__save_failed(world, "weft_transaction_commit");
    if (same) return WEFT_OK;
    return weft__fail(
        world, now.chunk ? WEFT_ERR_CONFLICT : WEFT_ERR_STALE,
        "the transaction expected %s of entity 0x%" PRIx64 " to be unchanged, but %s, "
        "so none of it was applied; start again from a new snapshot",
        type->named.name, expectation.entity, now.chunk ? "it has changed" : "the entity has died");
}

/// A search among a transaction's ids for one whose spawn a restore has undone.
struct undone_search {
    const weft_world *world;
    const weft_snapshot *snapshot;
    weft_entity *found;
};

static weft_entity note_if_undone(weft_entity entity, const void *arg) {
    const struct undone_search *const search = arg;
    if (weft__is_undone(search->world, search->snapshot, entity)) *search->found = entity;
    return entity;
}

static weft_status check_ids(const weft_transaction *transaction, const weft_world *world) {
    weft_entity undone = 0;
    const struct undone_search search = {world, transaction->snapshot, &undone};
    for (const struct entity_change *change = transaction->changes.first; change;
         change = change->next) {
        note_if_undone(change->key, &search);
    }
    for (uint32_t i = 0; i < transaction->expectations.count; i++) {
        note_if_undone(transaction->expectations.at[i].entity, &search);
    }
    weft__change_set_map(&transaction->changes, note_if_undone, &search);
    if (!undone) return WEFT_OK;
    return weft__fail(world, WEFT_ERR_STALE,
                      "the transaction names entity 0x%" PRIx64 ", which a restore or a load has "
                      "undone, so none of it was applied; start again from a new snapshot",
                      undone);
}

static weft_status check_commit(const weft_transaction *transaction, const weft_world *world) {
    if (!same_world(world, transaction->snapshot->schema_world)) {
        return weft__fail(world, WEFT_ERR_FOREIGN,
                          "the transaction was made on another world's snapshot; commit it there");
    }
    if (transaction->first_refusal) {
        return weft__fail(
            world, transaction->first_refusal,
            "one of the transaction's changes was refused, so none of it was applied");
    }
    weft_status status = check_ids(transaction, world);
    for (uint32_t i = 0; !status && i < transaction->expectations.count; i++) {
        status = check_expectation(transaction, world, transaction->expectations.at[i]);
    }
    return status;
}

static weft_entity real_id(weft_entity entity, const void *changes) {
    const struct entity_change *const change = weft__entity_change_find(changes, entity);
    if (!change || !change->spawns) return entity;
    return change->despawns ? 0 : change->entity;
}

weft_status weft_transaction_commit(weft_transaction *transaction, weft_world *world) {
    weft_status status = weft__check_open(transaction, __func__);
    if (!status) status = check_not_scanning(transaction, __func__);
    if (!status) status = weft__check_idle(world, __func__);
    if (!status) status = check_commit(transaction, world);
    if (status) return status;
    struct commit commit = {
        .world = world, .changes = &transaction->changes, .subject = "the transaction"};
    status = weft__commit_prepare(&commit);
    if (!status) {
        transaction->committed = true;
        transaction->scans++; // Hooks may resolve its ids, but not destroy it.
        weft__change_set_map(commit.changes, real_id, commit.changes);
        weft__commit_install(&commit);
        transaction->scans--;
    }
    weft__commit_end(&commit);
    return finish_change(world, status);
}

weft_entity weft_transaction_resolve(const weft_transaction *transaction, weft_entity pending) {
    if (weft__check_given(NULL, transaction, "transaction", __func__)) return 0;
    const weft_entity entity = transaction->committed ? real_id(pending, &transaction->changes) : 0;
    return entity == pending ? 0 : entity;
}
