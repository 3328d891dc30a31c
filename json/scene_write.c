// Choosing the entities of a scene, and writing it. One state always gives the same text.
#include <stdlib.h>
#include <weft/ctx.h>

#include "json/entity_write.h"
#include "json/state_write.h"

struct writing {
    struct output out;
    struct entity_writer writer;
    struct pair_list pairs;
    ARRAY(weft_entity) entities;
    ARRAY(bool) chosen; // By slot; `count` is how many are set to anything.
};

static void no_memory(struct writing *writing) {
    weft__json_output_fail(&writing->out, WEFT_ERR_NO_MEMORY, "there is no memory to write JSON");
}

static void choose(struct writing *writing, weft_entity entity) {
    bool wanted = !writing->writer.component_count;
    weft_item item;
    for (size_t i = 0;
         !wanted && (item = weft_entity_value_at(writing->out.from, entity, i).component).id; i++) {
        wanted = weft__json_is_chosen(&writing->writer, item.id);
    }
    if (wanted && !ARRAY_PUSH(writing->entities, entity)) no_memory(writing);
}

static void choose_set(struct writing *writing, const weft_entity_set *set) {
    const weft_contents from = writing->out.from;
    for (size_t i = 0; i < set->count && !writing->out.status; i++) {
        const weft_entity entity = set->entities[i];
        const size_t slot = (uint32_t)entity, known = writing->chosen.count;
        if (!(from.snapshot ? weft_snapshot_alive(from.snapshot, entity)
                            : weft_alive(from.world, entity))) {
            continue;
        }
        if (slot >= known) {
            if (!ARRAY_ROOM(writing->chosen, slot + 1 - known)) {
                no_memory(writing);
                return;
            }
            memset(writing->chosen.at + known, 0, slot + 1 - known);
            writing->chosen.count = slot + 1;
        }
        if (!writing->chosen.at[slot]) choose(writing, entity);
        writing->chosen.at[slot] = true;
    }
}

static void choose_view(weft_ctx *ctx, const weft_view *view) {
    WEFT_EACH_ROW(view, row) choose(weft_ctx_user(ctx), view->entities[row]);
}

static void choose_snapshot_view(const weft_snapshot_view *view, void *writing) {
    WEFT_EACH_ROW(view, row) choose(writing, view->entities[row]);
}

static weft_status choose_entities(struct writing *writing, const weft_json_write_desc *desc) {
    if (desc->query) return weft_query_each(desc->query, choose_view, writing);
    if (desc->terms) {
        weft_query_desc query = {0};
        memcpy(query.terms, desc->terms, desc->term_count * sizeof *desc->terms);
        return weft_snapshot_each(desc->from.snapshot, &query, choose_snapshot_view, writing);
    }
    if (desc->entities) {
        choose_set(writing, desc->entities);
        return WEFT_OK;
    }
    for (weft_entity entity = 0; (entity = weft_contents_next_entity(desc->from, entity));)
        choose(writing, entity);
    return WEFT_OK;
}

/// A load makes pairs in the order of the text, unless they give their own.
static void find_orders(const struct writing *writing) {
    for (size_t i = 0; writing->pairs.pairs.count && i < writing->entities.count; i++) {
        const struct pair_range pairs =
            weft__json_pairs_of(&writing->pairs, writing->entities.at[i]);
        for (size_t nth = 0; nth < pairs.count; nth++) {
            struct listed_relation *const relation =
                &writing->pairs.relations.at[pairs.at[nth].relation];
            relation->needs_order |= pairs.at[nth].age < relation->last_age;
            relation->last_age = pairs.at[nth].age;
        }
    }
}

static void put_scene(struct writing *writing, bool whole) {
    struct output *const out = &writing->out;
    const weft_entity only = writing->entities.count == 1 ? writing->entities.at[0] : 0;
    if (!weft__json_pairs_list(&writing->pairs, out->from, only)) no_memory(writing);
    if (out->status) return;
    find_orders(writing);
    put_text(out, "{\n  \"weft\": ");
    weft__json_put_integer(out, WEFT_JSON_VERSION, false);
    put_text(out, ",\n  \"entities\": [");
    for (size_t i = 0; i < writing->entities.count && !out->status; i++) {
        put_text(out, i ? ",\n    " : "\n    ");
        weft__json_put_whole_entity(&writing->writer, writing->entities.at[i]);
    }
    put_text(out, writing->entities.count ? "\n  ]" : "]");
    if (whole) {
        put_text(out, ",\n  \"resources\": ");
        weft__json_put_resources(out);
        put_text(out, ",\n  \"state\": ");
        weft__json_put_state(out);
    }
    put_text(out, "\n}\n");
}

static const char *fault_of(const weft_json_write_desc *desc) {
    if (!!desc->entities + !!desc->query + !!desc->terms > 1)
        return "weft_json_write takes at most one of .entities, .query and .terms";
    if ((desc->query && !desc->from.world) || (desc->terms && !desc->from.snapshot))
        return "weft_json_write takes a .query for a world, and .terms for a snapshot";
    if (desc->term_count > WEFT_MAX_TERMS) return "weft_json_write got more than WEFT_MAX_TERMS";
    if ((desc->component_count && !desc->components) || (desc->term_count && !desc->terms) ||
        (desc->entities && desc->entities->count && !desc->entities->entities)) {
        return "weft_json_write got a count without its array";
    }
    return NULL;
}

static void ignore_entry(const weft_entry *entry, void *user) {
    (void)entry;
    (void)user;
}

static weft_status check_desc(const weft_json_write_desc *desc) {
    weft_status status = weft_contents_check(desc->from);
    if (!status && fault_of(desc))
        return weft_contents_fail(desc->from, WEFT_ERR_INVALID, fault_of(desc));
    for (size_t i = 0; !status && i < desc->component_count; i++) {
        // This refuses a handle that is null, or another world's.
        const weft_item item = {.kind = WEFT_KIND_COMPONENT, .id = desc->components[i].id};
        status = weft_item_each_entry(desc->from, item, 0, ignore_entry, NULL);
    }
    return status;
}

weft_status weft_json_write_sized(weft_sink sink, const weft_json_write_desc *given,
                                  size_t desc_size) {
    weft_json_write_desc desc;
    if (!weft__json_read_desc(&desc, sizeof desc, given, desc_size)) {
        return weft_contents_fail(desc.from, WEFT_ERR_VERSION,
                                  "weft_json_write got a descriptor of a newer Weft");
    }
    weft_status status = check_desc(&desc);
    if (status) return status;
    struct writing writing = {
        .writer = {&writing.out, &writing.pairs, desc.components, desc.component_count}};
    weft__json_output_begin(&writing.out, desc.from, sink);
    status = choose_entities(&writing, &desc);
    if (!status)
        put_scene(&writing, !desc.entities && !desc.query && !desc.terms && !desc.component_count);
    weft__json_pairs_free(&writing.pairs);
    free(writing.entities.at);
    free(writing.chosen.at);
    return status ? status : weft__json_output_end(&writing.out);
}
