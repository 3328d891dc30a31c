// The index points into the array that it was made from, which each later snapshot shares until the
// relation changes.
#include "ecs/net/pair_index.h"

/// There is room for it.
static void add_pair(struct pair_index *index, const weft_entity ends[2], const char *payload) {
    const uint32_t track = track_of(ends[0]), number = ++index->pairs.count;
    index->pairs.at[number - 1] = (struct indexed_pair){track, 0, number, ends[1], payload};
    if (!index->first.at[track]) {
        index->first.at[track] = number;
        return;
    }
    struct indexed_pair *const head = &index->pairs.at[index->first.at[track] - 1];
    index->pairs.at[head->last - 1].next = number;
    head->last = number;
}

bool weft__pairs_index(weft_sender *sender, uint32_t item,
                       void (*changed)(weft_sender *sender, uint32_t item, uint32_t track)) {
    const weft_allocator *const memory = sender->protocol.memory;
    const struct item *const relation = item_at(sender, item);
    struct pair_index *const index = &sender->relations[item];
    const struct snapshot_array *const array =
        array_at(sender->snapshot, KIND_RELATION, relation->index);
    if (!VEC_RESERVE(memory, index->first, sender->tracks.count)) return false;
    if (sender->previous && array == index->array) return true;
    number_vec *const sources = &sender->lanes.at[0].found;
    if (!VEC_RESERVE(memory, *sources, index->pairs.count) ||
        (array && !VEC_RESERVE(memory, index->pairs, array->count))) {
        return false;
    }
    sources->count = index->pairs.count;
    for (uint32_t i = 0; i < sources->count; i++) {
        sources->at[i] = index->pairs.at[i].track;
        index->first.at[sources->at[i]] = 0;
    }
    index->pairs.count = 0;
    index->array = array;
    for (struct entry_walk walk = walk_entries(array, KIND_RELATION, relation->type);
         next_entry(&walk);) {
        add_pair(index, walk.entities, walk.value);
    }
    for (uint32_t i = 0; i < sources->count; i++) {
        if (!index->first.at[sources->at[i]]) changed(sender, item, sources->at[i]);
    }
    for (uint32_t i = 0; i < index->pairs.count; i++) {
        const uint32_t track = index->pairs.at[i].track;
        if (index->first.at[track] == i + 1) changed(sender, item, track);
    }
    return true;
}

bool weft__pairs_listed(const weft_sender *sender, uint32_t item, uint32_t track, byte_vec *scratch,
                        struct item_value *value) {
    const struct pair_index *const index = &sender->relations[item];
    const size_t stride = item_at(sender, item)->stride;
    uint32_t count = 0;
    for (uint32_t number = index->first.at[track]; number; count++) {
        const struct indexed_pair *const pair = &index->pairs.at[number - 1];
        scratch->count = 0;
        if (!VEC_RESERVE(sender->protocol.memory, *scratch, (count + 1) * stride)) return false;
        char *const to = memcpy(scratch->at + count * stride, &pair->target, sizeof pair->target);
        copy_value(to + sizeof pair->target, pair->payload, stride - sizeof pair->target);
        number = pair->next;
    }
    *value = (struct item_value){count ? WEFT_ENABLED : WEFT_ABSENT, count, (char *)scratch->at};
    return true;
}
