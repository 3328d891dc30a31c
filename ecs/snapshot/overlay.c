// Reading through a transaction: what it has staged hides what its snapshot has.
#include "ecs/snapshot/read.h"
#include "ecs/snapshot/scan.h"
#include "ecs/snapshot/transaction.h"
#include "ecs/storage/query.h"
#include "ecs/storage/tags.h"

static bool is_staged_active(struct staged_entity staged) {
    const struct entity_change *const change = staged.change;
    if (change && change->active != LEAVE_AS_IS) return change->active == TURN_ON;
    return (change && change->spawns) || is_active(staged.place);
}

static bool is_staged_tagged(struct staged_entity staged, uint32_t tag) {
    const struct tag_change *const tagging = weft__tag_change_find(staged.change, tag);
    return tagging ? tagging->present : is_tagged(staged.place, tag);
}

bool weft_transaction_alive(const weft_transaction *transaction, weft_entity entity) {
    return !weft__check_open(transaction, __func__) &&
           is_staged_alive(staged_entity(transaction, entity));
}

bool weft_transaction_active(const weft_transaction *transaction, weft_entity entity) {
    return !weft__check_open(transaction, __func__) &&
           is_staged_active(staged_entity(transaction, entity));
}

bool weft_transaction_has_tag(const weft_transaction *transaction, weft_entity entity,
                              weft_tag tag) {
    uint32_t index;
    return !weft__check_open(transaction, __func__) &&
           !weft__check_read(transaction->snapshot, KIND_TAG, tag.id, NULL, __func__, &index) &&
           is_staged_tagged(staged_entity(transaction, entity), handle_index(tag.id));
}

static weft_presence look_up(const weft_transaction *transaction, weft_entity entity,
                             weft_component component, const size_t *size, const char *call,
                             const void **value) {
    *value = NULL;
    if (weft__check_open(transaction, call)) return WEFT_ABSENT;
    const uint32_t index =
        index_to_read(transaction->snapshot, KIND_COMPONENT, component.id, size, call);
    if (index == NO_INDEX) return WEFT_ABSENT;
    return weft__staged_presence(staged_entity(transaction, entity), index, value);
}

weft_presence weft_transaction_presence_of(const weft_transaction *transaction, weft_entity entity,
                                           weft_component component) {
    const void *value;
    return look_up(transaction, entity, component, NULL, __func__, &value);
}

const void *weft_transaction_get(const weft_transaction *transaction, weft_entity entity,
                                 weft_component component, size_t size) {
    const void *value;
    return look_up(transaction, entity, component, &size, __func__, &value) == WEFT_ENABLED ? value
                                                                                            : NULL;
}

const void *weft_transaction_get_raw(const weft_transaction *transaction, weft_entity entity,
                                     weft_component component, size_t size) {
    const void *value;
    (void)look_up(transaction, entity, component, &size, __func__, &value);
    return value;
}

static void scan_staged(struct scan *scan, const weft_transaction *transaction,
                        weft_entity entity) {
    const struct staged_entity staged = staged_entity(transaction, entity);
    const void *marker;
    if (!is_staged_alive(staged) ||
        (scan->hidden != NO_INDEX &&
         weft__staged_presence(staged, scan->hidden, &marker) != WEFT_ABSENT)) {
        return;
    }
    for (uint32_t i = 0; i < scan->term_count; i++) {
        const struct query_term term = scan->terms[i];
        if (is_tag_term(term.kind)) {
            scan->presence[i] = is_staged_tagged(staged, term.index) ? WEFT_ENABLED : WEFT_ABSENT;
        } else {
            scan->presence[i] = weft__staged_presence(staged, term.index, &scan->columns[i]);
        }
    }
    weft__scan_entity(scan, entity, is_staged_active(staged));
}

/// The first `visited` changes have been seen; later ones were staged during the scan.
static void scan_rest(struct scan *scan, const weft_transaction *transaction,
                      const struct chunk *chunk, uint32_t visited) {
    uint64_t staged[MAX_WORDS] = {0}, late[MAX_WORDS] = {0};
    for (uint32_t row = 0; transaction->changes.count && row < chunk->count; row++) {
        const struct entity_change *const change =
            weft__entity_change_find(&transaction->changes, entities_of(chunk)[row]);
        if (!change) continue;
        put_bit(&staged[row / 64], row, true);
        put_bit(&late[row / 64], row, change->serial >= visited);
    }
    weft__scan_chunk(scan, chunk, staged);
    for (uint32_t word = 0; word < words_for(chunk->count); word++) {
        EACH_BIT(bit, late[word])
            scan_staged(scan, transaction, entities_of(chunk)[word * 64 + bit]);
    }
}

weft_status weft_transaction_each_sized(const weft_transaction *transaction,
                                        weft_snapshot_each_fn *each, void *user,
                                        const weft_query_desc *query, size_t query_size) {
    const char *const call = "weft_transaction_each";
    const weft_status status = weft__check_open(transaction, call);
    if (status) return status;
    const weft_snapshot *const snapshot = transaction->snapshot;
    struct scan scan = {.schema_world = snapshot->schema_world, .each = each, .user = user};
    weft__scan_begin(&scan, query, query_size, call);
    ((weft_transaction *)transaction)->scans++;
    const uint32_t count = transaction->changes.count;
    for (const struct entity_change *change = transaction->changes.first;
         change && change->serial < count; change = change->next) {
        scan_staged(&scan, transaction, change->key);
    }
    for (uint32_t i = 0; !scan.status && i < snapshot->chunk_order.count; i++) {
        scan_rest(&scan, transaction, &snapshot_chunk_at(snapshot, i)->chunk, count);
    }
    ((weft_transaction *)transaction)->scans--;
    return scan.status;
}
