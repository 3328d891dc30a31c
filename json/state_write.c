// Items go in the order of their names, and those that hold nothing are left out.
#include "json/state_write.h"

#include <stdio.h>
#include <stdlib.h>

#include "json/layout.h"
#include "json/pair_list.h"
#include "json/value_write.h"

struct item_writer {
    struct output *out;
    const char *indent;
    weft_item item;
    bool timed;            // The entries are timers.
    size_t items, entries; // So far.
};

static void put_line_key(struct output *out, const char *indent, size_t *count, const char *key) {
    put_text(out, (*count)++ ? ",\n" : "\n");
    put_text(out, indent);
    put_key(out, &(size_t){0}, key);
}

static void put_entry(const weft_entry *entry, void *user) {
    struct item_writer *const writer = user;
    struct output *const out = writer->out;
    if (!writer->entries) {
        put_line_key(out, writer->indent, &writer->items, writer->item.name);
        if (writer->item.kind != WEFT_KIND_RESOURCE) put_text(out, "[");
    }
    put_comma(out, &writer->entries);
    if (entry->entity) {
        put_text(out, "{\"entity\": ");
        weft__json_put_entity(out, entry->entity);
    } else if (writer->timed) {
        put_text(out, "{\"ticks\": ");
        weft__json_put_integer(out, entry->ticks, false);
        put_text(out, ", \"id\": ");
        weft__json_put_integer(out, entry->id, false);
    }
    if (entry->entity || writer->timed) put_text(out, ", \"value\": ");
    weft__json_put_value(out, writer->item.type, entry->value);
    if (entry->entity || writer->timed) put_text(out, "}");
}

/// The closing brace is two spaces less indented than the members.
static void close_lines(struct output *out, const char *indent, size_t count) {
    if (count) put_text(out, "\n");
    if (count) put_text(out, indent + 2);
    put_text(out, "}");
}

static void put_kind(struct output *out, weft_kind kind, bool timed, const char *indent) {
    size_t count;
    weft_item *const items = weft__json_sorted_items(out->from, kind, &count);
    if (!items) {
        weft__json_output_fail(out, WEFT_ERR_NO_MEMORY, "there is no memory to write JSON");
        return;
    }
    struct item_writer writer = {.out = out, .indent = indent, .timed = timed};
    put_text(out, "{");
    for (size_t i = 0; i < count; i++) {
        if (kind == WEFT_KIND_RESOURCE && (items[i].type->transient || !items[i].type->size))
            continue;
        writer.item = items[i];
        writer.entries = 0;
        (void)(timed ? weft_item_each_timer(out->from, items[i], put_entry, &writer)
                     : weft_item_each_entry(out->from, items[i], 0, put_entry, &writer));
        if (writer.entries && kind != WEFT_KIND_RESOURCE) put_text(out, "]");
    }
    close_lines(out, indent, writer.items);
    free(items);
}

void weft__json_put_resources(struct output *out) {
    put_kind(out, WEFT_KIND_RESOURCE, false, "    ");
}

/// A scheduler's object is left open for its systems.
static void put_system(const weft_saved_system *system, void *user) {
    struct item_writer *const writer = user;
    struct output *const out = writer->out;
    if (!system->name) {
        put_text(out, writer->items++ ? "}},\n      {\"name\": " : "\n      {\"name\": ");
        weft__json_put_name(out, system->sched, strlen(system->sched));
        put_text(out, ", \"next_tick\": ");
        weft__json_put_integer(out, system->next_tick, false);
        put_text(out, ", \"systems\": {");
        writer->entries = 0;
        return;
    }
    put_line_key(out, "        ", &writer->entries, system->name);
    put_text(out, "{\"elapsed\": ");
    weft__json_put_real(out, WEFT_F64, load_bits(&system->elapsed, sizeof system->elapsed));
    if (system->locals_size) {
        const weft_component_desc bytes = {.size = system->locals_size};
        put_text(out, ", \"locals\": ");
        weft__json_put_value(out, system->locals_type ? system->locals_type : &bytes,
                             system->locals);
    }
    put_text(out, "}");
}

void weft__json_put_state(struct output *out) {
    put_text(out, "{\n    \"seed\": ");
    weft__json_put_integer(out, weft_contents_seed(out->from), false);
    put_text(out, ",\n    \"events\": ");
    put_kind(out, WEFT_KIND_QUEUE, false, "      ");
    put_text(out, ",\n    \"timers\": ");
    put_kind(out, WEFT_KIND_QUEUE, true, "      ");
    put_text(out, ",\n    \"removed\": ");
    put_kind(out, WEFT_KIND_COMPONENT, false, "      ");
    if (out->from.snapshot) {
        struct item_writer writer = {.out = out};
        put_text(out, ",\n    \"schedulers\": [");
        (void)weft_snapshot_each_system(out->from.snapshot, put_system, &writer);
        put_text(out, writer.items ? "}}\n    ]" : "]");
    }
    put_text(out, "\n  }");
}
