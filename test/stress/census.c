// Sums make a census independent of the order of types and fields; stirring keeps that of pairs,
// elements and events.
#include "test/stress/census.h"

#include <weft/buffer.h>

struct counting {
    const struct census_desc *desc;
    weft_item item;
    uint64_t in_order[SLOTS]; // Of the item's entries: by source for pairs, and else the first.
};

weft_entity census_if_alive(weft_entity entity, const void *world) {
    return weft_alive(world, entity) ? entity : 0;
}

static weft_entity original_of(const struct census_desc *desc, weft_entity entity) {
    return entity && desc->original ? desc->original(entity, desc->user) : entity;
}

uint64_t sum_bytes(const void *bytes, size_t size) {
    uint64_t sum = size;
    for (size_t i = 0; i < size; i += sizeof sum) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + i, size - i < sizeof word ? size - i : sizeof word);
        stir(&sum, word);
    }
    return sum;
}

static uint64_t of_oldest_name(const char *name, const weft_detail *detail) {
    if (detail && detail->formerly[0]) name = detail->formerly[0];
    return sum_bytes(name, strlen(name));
}

static uint64_t of_item_name(weft_item item) {
    const weft_detail *detail = item.type ? item.type->details : NULL;
    while (detail && *detail->field) detail++;
    return of_oldest_name(item.name, detail);
}

/// A field that has its default counts for nothing, so a new one changes no census.
static uint64_t of_field(const struct census_desc *desc, const weft_component_desc *type,
                         size_t index, const char *element) {
    const weft_field *const field = &type->fields[index];
    const weft_detail *const detail = type->details ? &type->details[index] : NULL;
    uint64_t number = 0;
    if (field->size > sizeof number) {
        number = sum_bytes(element + field->offset, field->size);
    } else if (field->type == WEFT_F64) {
        double real;
        memcpy(&real, element + field->offset, sizeof real);
        number = (uint64_t)real;
    } else {
        memcpy(&number, element + field->offset, field->size);
    }
    if (field->type == WEFT_ENTITY) number = original_of(desc, number);
    if (detail) number -= (uint64_t)detail->default_value;
    return number ? stir(&number, of_oldest_name(field->name, detail)) : 0;
}

/// A value counts as a buffer of one element. An owning one counts as the bytes that it saves.
static uint64_t of_value(const struct census_desc *desc, const weft_component_desc *type,
                         const void *value) {
    size_t count = 1, size = type->save ? sizeof(uint64_t) : type->size;
    if (type->element_size) {
        value = weft_elements_of(value, weft_shape_of(type), &count);
        size = type->element_size;
    }
    if (!type->fields[0].name) return sum_bytes(value, count * size);
    uint64_t sum = count;
    for (const char *element = value; count--; element += size) {
        uint64_t fields = 0;
        for (size_t i = 0; type->fields[i].name; i++) fields += of_field(desc, type, i, element);
        stir(&sum, fields);
    }
    return sum;
}

static bool is_left_out(const struct census_desc *desc, weft_item item) {
    return desc->left_out && item.kind == WEFT_KIND_COMPONENT && !strcmp(item.name, desc->left_out);
}

static uint64_t of_entity(const struct census_desc *desc, weft_entity entity) {
    const weft_contents of = desc->contents;
    uint64_t sum =
        of.world ? weft_active(of.world, entity) : weft_snapshot_active(of.snapshot, entity);
    weft_entity_value at;
    for (size_t i = 0; (at = weft_entity_value_at(of, entity, i)).component.id; i++) {
        if (is_left_out(desc, at.component)) continue;
        uint64_t part = of_item_name(at.component) + at.enabled;
        sum += stir(&part, of_value(desc, at.component.type, at.value));
    }
    for (weft_item tag = {0}; (tag = weft_entity_next_tag(of, entity, tag.id)).id;)
        sum += of_item_name(tag);
    return sum;
}

static void count_entry(const weft_entry *entry, void *user) {
    struct counting *const counting = user;
    const weft_entity entity = original_of(counting->desc, entry->entity);
    const weft_entity target = original_of(counting->desc, entry->target);
    if (entry->target && !(entity && target)) return;
    uint64_t *const sum = &counting->in_order[target ? (uint32_t)entity % SLOTS : 0];
    stir(sum, entity);
    stir(sum, target);
    stir(sum, entry->ticks);
    stir(sum, entry->id);
    stir(sum, of_value(counting->desc, counting->item.type, entry->value));
}

static void count_kind(struct counting *counting, weft_kind kind, uint64_t *sums, size_t count) {
    const weft_contents of = counting->desc->contents;
    for (size_t i = 0; (counting->item = weft_item_at(of, kind, i)).id; i++) {
        if (is_left_out(counting->desc, counting->item)) continue;
        memset(counting->in_order, 0, count * sizeof *sums);
        (void)weft_item_each_entry(of, counting->item, 0, count_entry, counting);
        if (kind == WEFT_KIND_QUEUE)
            (void)weft_item_each_timer(of, counting->item, count_entry, counting);
        const uint64_t name = of_item_name(counting->item);
        for (size_t slot = 0; slot < count; slot++) {
            if (counting->in_order[slot]) sums[slot] += stir(&counting->in_order[slot], name);
        }
    }
}

void census_take(struct census *census, const struct census_desc *desc) {
    memset(census, 0, sizeof *census);
    size_t slots = 0;
    for (weft_entity entity = 0; (entity = weft_contents_next_entity(desc->contents, entity));) {
        uint64_t original = original_of(desc, entity);
        const size_t slot = (uint32_t)original % SLOTS;
        if (original) census->entities[slot] += stir(&original, of_entity(desc, entity));
        if (slot >= slots) slots = slot + 1;
    }
    struct counting counting = {.desc = desc};
    count_kind(&counting, WEFT_KIND_RELATION, census->entities, slots);
    count_kind(&counting, WEFT_KIND_RESOURCE, &census->resources, 1);
    if (desc->without_waiting) return;
    count_kind(&counting, WEFT_KIND_QUEUE, &census->waiting, 1);
    count_kind(&counting, WEFT_KIND_COMPONENT, &census->waiting, 1);
}

void census_check(struct trial *trial, const char *what, const struct census *expected,
                  const struct census_desc *desc) {
    struct census found;
    census_take(&found, desc);
    if (!memcmp(&found, expected, sizeof found)) return;
    for (uint32_t slot = 0; slot < SLOTS; slot++) {
        if (found.entities[slot] != expected->entities[slot])
            fault(trial, "%s differs in the entity of slot %u", what, slot);
    }
    fault(trial, "%s differs in %s", what,
          found.resources != expected->resources ? "a resource" : "what waits");
}
