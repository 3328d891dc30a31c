// Listing the differences between two snapshots. Everything is matched by name. Values with the
// same layout and bytes are equal; any others are written as JSON, and compared as that.
#include <stdlib.h>
#include <weft/hierarchy.h>

#include "json/entity_write.h"
#include "json/layout.h"
#include "json/state_write.h"
#include "json/text_diff.h"
#include "json/value_write.h"

enum { KNOWN_LAYOUTS = 256 };

struct side {
    weft_contents from;
    struct pair_list pairs;
    weft_buffer text; // What `out` has written.
    struct output out;
};

struct diffing {
    struct text_diff diff;
    struct side sides[2];
    const weft_component_desc *same_layouts[KNOWN_LAYOUTS][2];
};

static const struct span absent = {0};

static bool keep_text(void *user, const void *bytes, size_t size) {
    struct side *const side = user;
    const weft_sink sink = weft_buffer_sink(&side->text);
    if (sink.write(sink.user, bytes, size)) return true;
    weft__json_output_fail(&side->out, WEFT_ERR_NO_MEMORY, "there is no memory to compare");
    return false;
}

static struct output *begin_text(struct side *side) {
    side->text.size = 0;
    return &side->out;
}

static struct span end_text(struct diffing *diffing, struct side *side) {
    if (!weft__json_output_end(&side->out)) {
        const char *const text = (const char *)side->text.bytes;
        return (struct span){text, text + side->text.size};
    }
    diffing->diff.stopped = true;
    return absent;
}

static struct span literal(const char *text) {
    return (struct span){text, text + strlen(text)};
}

/// Adds what side 0 has written to the path, less its quotes.
static void add_string(struct diffing *diffing) {
    const struct span text = end_text(diffing, diffing->sides);
    if (text.begin) weft__json_path_add(&diffing->diff, text.begin + 1, span_size(text) - 2);
}

/// Starts a path. The name is escaped, so that a path is always one line of text.
static void set_path(struct diffing *diffing, weft_difference_kind kind, const char *label,
                     const char *name) {
    diffing->diff.kind = kind;
    diffing->diff.path.count = 0;
    weft__json_path_add(&diffing->diff, label, strlen(label));
    weft__json_put_name(begin_text(diffing->sides), name, strlen(name));
    add_string(diffing);
}

static bool same_layout(struct diffing *diffing, const weft_item items[static 2]) {
    const weft_component_desc *const a = items[0].type, *const b = items[1].type;
    const weft_component_desc **const known = diffing->same_layouts[items[0].id % KNOWN_LAYOUTS];
    if (a == b || (known[0] == a && known[1] == b)) return true;
    if (a->size != b->size || a->element_size != b->element_size || !a->save != !b->save ||
        count_fields(a) != count_fields(b)) {
        return false;
    }
    for (size_t i = 0; i < count_fields(a); i++) {
        const weft_field one = a->fields[i], other = b->fields[i];
        if (one.type != other.type || one.offset != other.offset || one.size != other.size ||
            strcmp(one.name, other.name) != 0) {
            return false;
        }
    }
    known[0] = a;
    known[1] = b;
    return true;
}

static bool same_bytes(struct diffing *diffing, const weft_item items[static 2],
                       const void *const values[static 2]) {
    if (!items[0].id || !items[1].id || !same_layout(diffing, items)) return false;
    size_t counts[2];
    const char *const a = records_of(items[0].type, values[0], &counts[0]);
    const char *const b = records_of(items[1].type, values[1], &counts[1]);
    const size_t size = counts[0] * record_size(items[0].type);
    return counts[0] == counts[1] && (!size || memcmp(a, b, size) == 0);
}

/// A null item is absent.
static void compare_values(struct diffing *diffing, const weft_item items[static 2],
                           const void *const values[static 2]) {
    struct span texts[2] = {absent, absent};
    for (int i = 0; i < 2; i++) {
        if (!items[i].id) continue;
        weft__json_put_value(begin_text(&diffing->sides[i]), items[i].type, values[i]);
        texts[i] = end_text(diffing, &diffing->sides[i]);
    }
    weft__json_compare(&diffing->diff, texts[0], texts[1]);
}

static void tell_flags(struct diffing *diffing, bool first) {
    weft__json_tell(&diffing->diff, literal(first ? "true" : "false"),
                    literal(first ? "false" : "true"));
}

/// Of two lists' next items, makes the later by name null. Returns the name, or NULL at the end.
static const char *keep_first(weft_item items[static 2]) {
    const int order = items[0].id && items[1].id ? strcmp(items[0].name, items[1].name) : 0;
    if (order) items[order < 0] = (weft_item){0};
    return items[!items[0].id].name;
}

static void diff_components(struct diffing *diffing, weft_entity entity) {
    for (size_t next[2] = {0};;) {
        const weft_entity_value a = weft_entity_value_at(diffing->sides[0].from, entity, next[0]);
        const weft_entity_value b = weft_entity_value_at(diffing->sides[1].from, entity, next[1]);
        weft_item items[2] = {a.component, b.component};
        const void *const values[2] = {a.value, b.value};
        const char *const name = keep_first(items);
        if (!name) return;
        const bool both = items[0].id && items[1].id;
        next[0] += items[0].id != 0;
        next[1] += items[1].id != 0;
        if (both && a.enabled != b.enabled) {
            set_path(diffing, WEFT_DIFFERS_PRESENCE, "enabled ", name);
            tell_flags(diffing, a.enabled);
        }
        if (same_bytes(diffing, items, values)) continue;
        set_path(diffing, both ? WEFT_DIFFERS_VALUE : WEFT_DIFFERS_PRESENCE, "", name);
        compare_values(diffing, items, values);
    }
}

static void diff_tags(struct diffing *diffing, weft_entity entity) {
    for (uint64_t last[2] = {0};;) {
        weft_item tags[2] = {weft_entity_next_tag(diffing->sides[0].from, entity, last[0]),
                             weft_entity_next_tag(diffing->sides[1].from, entity, last[1])};
        const char *const name = keep_first(tags);
        if (!name) return;
        for (int i = 0; i < 2; i++) last[i] = tags[i].id ? tags[i].id : last[i];
        if (tags[0].id && tags[1].id) continue;
        set_path(diffing, WEFT_DIFFERS_TAG, "tag ", name);
        tell_flags(diffing, tags[0].id);
    }
}

static int by_target(const void *left, const void *right) {
    const struct listed_pair *const a = left, *const b = right;
    return a->relation != b->relation ? ORDER_OF(a->relation, b->relation)
                                      : ORDER_OF(a->target, b->target);
}

/// A name and a parent are compared as one value each. Either pair may be NULL.
static void diff_link(struct diffing *diffing, bool is_name,
                      const struct listed_pair *const pairs[static 2]) {
    struct span texts[2] = {absent, absent};
    set_path(diffing, WEFT_DIFFERS_RELATION, "", is_name ? "name" : "parent");
    for (int i = 0; i < 2; i++) {
        struct output *const out = begin_text(&diffing->sides[i]);
        if (!pairs[i]) continue;
        if (is_name) {
            weft__json_put_name(out, pairs[i]->value,
                                strnlen(pairs[i]->value, WEFT_MAX_ENTITY_NAME));
        } else {
            weft__json_put_entity(out, pairs[i]->target);
        }
        texts[i] = end_text(diffing, &diffing->sides[i]);
    }
    weft__json_compare(&diffing->diff, texts[0], texts[1]);
}

static void diff_pair(struct diffing *diffing, const weft_item items[static 2],
                      const struct listed_pair *const pairs[static 2]) {
    const int present = !pairs[0];
    const struct listed_relation *const relation =
        &diffing->sides[present].pairs.relations.at[pairs[present]->relation];
    const void *const values[2] = {pairs[0] ? pairs[0]->value : NULL,
                                   pairs[1] ? pairs[1]->value : NULL};
    if (pairs[0] && pairs[1] && pairs[0]->target == pairs[1]->target &&
        same_bytes(diffing, items, values)) {
        return;
    }
    if ((relation->is_name && (!pairs[!present] || same_layout(diffing, items))) ||
        relation->is_parent) {
        diff_link(diffing, relation->is_name, pairs);
        return;
    }
    set_path(diffing, WEFT_DIFFERS_RELATION, "pair ", relation->item.name);
    weft__json_path_add(&diffing->diff, "(", 1);
    weft__json_put_entity(begin_text(diffing->sides), pairs[present]->target);
    add_string(diffing);
    weft__json_path_add(&diffing->diff, ")", 1);
    compare_values(diffing, items, values);
}

static void diff_pairs(struct diffing *diffing, weft_entity entity) {
    struct pair_range ranges[2];
    for (int i = 0; i < 2; i++) {
        ranges[i] = weft__json_pairs_of(&diffing->sides[i].pairs, entity);
        ARRAY_SORT(ranges[i], by_target);
    }
    while (ranges[0].count || ranges[1].count) {
        const struct listed_pair *pairs[2] = {ranges[0].at, ranges[1].at};
        weft_item items[2] = {{0}, {0}};
        bool is_parent = false;
        for (int i = 0; i < 2; i++) {
            if (!ranges[i].count) continue;
            items[i] = diffing->sides[i].pairs.relations.at[pairs[i]->relation].item;
            is_parent = diffing->sides[i].pairs.relations.at[pairs[i]->relation].is_parent;
        }
        (void)keep_first(items);
        if (items[0].id && items[1].id && !is_parent && pairs[0]->target != pairs[1]->target)
            items[pairs[0]->target < pairs[1]->target] = (weft_item){0};
        for (int i = 0; i < 2; i++) {
            if (items[i].id) ranges[i] = (struct pair_range){ranges[i].at + 1, ranges[i].count - 1};
            if (!items[i].id) pairs[i] = NULL;
        }
        if (pairs[0] || pairs[1]) diff_pair(diffing, items, pairs);
    }
}

static void diff_entity(struct diffing *diffing, weft_entity entity) {
    const bool active = weft_snapshot_active(diffing->sides[0].from.snapshot, entity);
    if (active != weft_snapshot_active(diffing->sides[1].from.snapshot, entity)) {
        set_path(diffing, WEFT_DIFFERS_ACTIVE, "", "active");
        tell_flags(diffing, active);
    }
    diff_components(diffing, entity);
    diff_tags(diffing, entity);
    diff_pairs(diffing, entity);
}

static void tell_only_in(struct diffing *diffing, int index, weft_entity entity) {
    struct side *const side = &diffing->sides[index];
    set_path(diffing, WEFT_DIFFERS_ALIVE, "", "");
    weft__json_put_whole_entity(&(struct entity_writer){begin_text(side), .pairs = &side->pairs},
                                entity);
    const struct span text = end_text(diffing, side);
    weft__json_tell(&diffing->diff, index ? absent : text, index ? text : absent);
}

static void diff_entities(struct diffing *diffing) {
    weft_entity next[2] = {weft_contents_next_entity(diffing->sides[0].from, 0),
                           weft_contents_next_entity(diffing->sides[1].from, 0)};
    while ((next[0] || next[1]) && !diffing->diff.stopped) {
        const int first = !next[0] || (next[1] && (uint32_t)next[1] < (uint32_t)next[0]);
        const weft_entity entity = diffing->diff.entity = next[first];
        if (next[0] == next[1]) {
            diff_entity(diffing, entity);
        } else {
            tell_only_in(diffing, first, entity);
        }
        for (int i = 0; i < 2; i++) {
            if (next[i] == entity)
                next[i] = weft_contents_next_entity(diffing->sides[i].from, entity);
        }
    }
    diffing->diff.entity = 0;
}

static void write_both(struct diffing *diffing, void (*put)(struct output *out),
                       struct span texts[static 2]) {
    for (int i = 0; i < 2; i++) {
        put(begin_text(&diffing->sides[i]));
        texts[i] = end_text(diffing, &diffing->sides[i]);
    }
}

static void diff_state(struct diffing *diffing) {
    struct span texts[2];
    set_path(diffing, WEFT_DIFFERS_RESOURCE, "resource ", "");
    write_both(diffing, weft__json_put_resources, texts);
    weft__json_compare(&diffing->diff, texts[0], texts[1]);
    write_both(diffing, weft__json_put_state, texts);
    if (diffing->diff.stopped) return;
    // Both have the same keys.
    struct members a = weft__json_members(texts[0]), b = weft__json_members(texts[1]);
    while (weft__json_next_member(&a) && weft__json_next_member(&b)) {
        const char *const key = a.key.begin + 1;
        diffing->diff.kind = strncmp(key, "seed", 4) == 0          ? WEFT_DIFFERS_SEED
                             : strncmp(key, "schedulers", 10) == 0 ? WEFT_DIFFERS_SYSTEM
                                                                   : WEFT_DIFFERS_EVENTS;
        diffing->diff.path.count = 0;
        weft__json_path_add(&diffing->diff, key, span_size(a.key) - 2);
        weft__json_compare(&diffing->diff, a.value, b.value);
    }
}

/// Finds what has no form in JSON, such as the order of the rows.
static weft_status diff_rest(struct diffing *diffing) {
    weft_difference first;
    const weft_status status = weft_snapshot_diff(diffing->sides[0].from.snapshot,
                                                  diffing->sides[1].from.snapshot, &first);
    if (status || first.kind == WEFT_SAME) return status;
    const char *const after_entity = first.entity ? strstr(first.text, ": ") : NULL;
    set_path(diffing, first.kind, "", after_entity ? after_entity + 2 : first.text);
    diffing->diff.entity = first.entity;
    weft__json_tell(&diffing->diff, absent, absent);
    return WEFT_OK;
}

weft_status weft_json_diff(const weft_snapshot *a, const weft_snapshot *b,
                           weft_json_difference_fn *visit, void *user) {
    const weft_contents told = weft_snapshot_contents(a ? a : b);
    if (!a || !b || !visit) {
        return weft_contents_fail(told, WEFT_ERR_INVALID,
                                  "weft_json_diff needs two snapshots and a visitor");
    }
    struct diffing diffing = {.diff = {.visit = visit, .user = user}};
    struct text_diff *const diff = &diffing.diff;
    for (int i = 0; i < 2; i++) {
        struct side *const side = &diffing.sides[i];
        side->from = weft_snapshot_contents(i ? b : a);
        weft__json_output_begin(&side->out, side->from, (weft_sink){keep_text, side});
        if (!weft__json_pairs_list(&side->pairs, side->from, 0))
            diff->stopped = diff->out_of_memory = true;
    }
    diff_entities(&diffing);
    if (!diff->stopped) diff_state(&diffing);
    weft_status status = diff->found || diff->stopped ? WEFT_OK : diff_rest(&diffing);
    for (int i = 0; i < 2; i++) {
        if (!status) status = diffing.sides[i].out.status;
        weft__json_pairs_free(&diffing.sides[i].pairs);
        weft_buffer_free(&diffing.sides[i].text);
    }
    weft__json_text_diff_free(diff);
    return diff->out_of_memory
               ? weft_contents_fail(told, WEFT_ERR_NO_MEMORY, "there is no memory to compare")
               : status;
}
