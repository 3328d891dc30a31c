// Every source is a node, so a cycle can only run through nodes.
#include "json/pair_check.h"

#include <stdlib.h>

static int by_ends(const void *left, const void *right) {
    const struct link *const a = left, *const b = right;
    if (a->relation != b->relation) return ORDER_OF(a->relation, b->relation);
    if (a->source != b->source) return ORDER_OF(a->source, b->source);
    return a->target != b->target ? ORDER_OF(a->target, b->target) : ORDER_OF(a->serial, b->serial);
}

static int by_order(const void *left, const void *right) {
    const struct link *const a = left, *const b = right;
    if (a->relation != b->relation) return ORDER_OF(a->relation, b->relation);
    return a->order != b->order ? ORDER_OF(a->order, b->order) : ORDER_OF(a->serial, b->serial);
}

void weft__json_order_links(struct links *links) {
    ARRAY_SORT(*links, by_order);
}

/// A search through one relation's pairs, which are sorted by their ends.
struct search {
    const struct link *links;
    size_t count;
    struct visit {
        enum { UNSEEN, ON_PATH, DONE } state;
        size_t next;     // Its next pair.
        size_t previous; // On the path.
    } * visits;          // One for each pair; a source uses that of its first.
};

/// The source's first pair, or `count`.
static size_t first_link(const struct search *search, weft_entity source) {
    size_t low = 0, high = search->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (search->links[middle].source < source) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < search->count && search->links[low].source == source ? low : search->count;
}

/// Returns a pair that closes a cycle, or NULL.
static const struct link *find_cycle(const struct search *search, size_t start) {
    search->visits[start] = (struct visit){ON_PATH, start, search->count};
    for (size_t at = start; at != search->count;) {
        struct visit *const visit = &search->visits[at];
        if (visit->next == search->count ||
            search->links[visit->next].source != search->links[at].source) {
            visit->state = DONE;
            at = visit->previous;
            continue;
        }
        const struct link *const link = &search->links[visit->next++];
        const size_t next = first_link(search, link->target);
        if (next == search->count || search->visits[next].state == DONE) continue;
        if (search->visits[next].state == ON_PATH) return link;
        search->visits[next] = (struct visit){ON_PATH, next, at};
        at = next;
    }
    return NULL;
}

static bool check_acyclic(struct scene *scene, const struct link *links, size_t count) {
    const struct search search = {links, count, calloc(count + 1, sizeof(struct visit))};
    const struct link *link = NULL;
    weft__json_granted(&scene->reader, search.visits);
    for (size_t i = 0; search.visits && !link && i < count; i++) {
        if (search.visits[i].state == UNSEEN && (!i || links[i - 1].source != links[i].source))
            link = find_cycle(&search, i);
    }
    free(search.visits);
    if (!link) return !scene->reader.status;
    if (link->part) {
        return weft__json_mistake(&scene->reader, link->part->site, WEFT_ERR_CYCLE,
                                  "it closes a cycle, and %s is acyclic", link->part->item.name);
    }
    const struct node *node = node_of(scene, link->source);
    while (!node->parent_reference) node = node_of(scene, node->parent);
    return weft__json_mistake(&scene->reader, scene->references.at[node->parent_reference].site,
                              WEFT_ERR_CYCLE, "the entity would be its own ancestor");
}

static bool add_link(struct scene *scene, struct links *links, struct link link) {
    link.serial = links->count;
    return weft__json_granted(&scene->reader, ARRAY_PUSH(*links, link));
}

bool weft__json_list_parents(struct scene *scene, struct links *links) {
    for (size_t i = 0; i < scene->nodes.count; i++) {
        const struct node *const node = &scene->nodes.at[i];
        const struct link link = {0, WEFT_NEW_ENTITY(i), node->parent, .order = node->order};
        if (node->parent && !add_link(scene, links, link)) return false;
    }
    return check_acyclic(scene, links->at, links->count);
}

static bool check_relation(struct scene *scene, const struct link *links, size_t count) {
    const weft_relation_desc *const desc =
        weft_relation_describe(scene->world, (weft_relation){links->relation});
    for (const struct link *link = links + 1; link < links + count; link++) {
        if (link->source != link[-1].source) continue;
        if (link->target == link[-1].target) {
            return weft__json_mistake(&scene->reader, link->part->site, WEFT_ERR_DUPLICATE,
                                      "this pair is given twice");
        }
        if (desc->exclusive) {
            return weft__json_mistake(&scene->reader, link->part->site, WEFT_ERR_DUPLICATE,
                                      "%s is exclusive, so an entity has one target", desc->name);
        }
    }
    return !desc->acyclic || check_acyclic(scene, links, count);
}

bool weft__json_list_pairs(struct scene *scene, struct links *links) {
    const size_t first = links->count;
    for (size_t i = 0; i < scene->nodes.count; i++) {
        for (uint32_t nth = 0; nth < scene->nodes.at[i].part_count; nth++) {
            const struct part *const part = &scene->nodes.at[i].parts[nth];
            if (part->item.kind != WEFT_KIND_RELATION) continue;
            const weft_entity source = WEFT_NEW_ENTITY(i);
            const struct link link = {part->item.id, source, target_of(scene, part->target, source),
                                      part->order, .part = part};
            if (!node_of(scene, link.target) && !weft_alive(scene->world, link.target)) continue;
            if (!add_link(scene, links, link)) return false;
        }
    }
    if (links->count > first)
        qsort(links->at + first, links->count - first, sizeof *links->at, by_ends);
    for (size_t begin = first, end = first; begin < links->count; begin = end) {
        while (end < links->count && links->at[end].relation == links->at[begin].relation) end++;
        if (!check_relation(scene, links->at + begin, end - begin)) return false;
    }
    return true;
}
