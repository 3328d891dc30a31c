// Finding a scene's nodes by a key. With a million of them, a Jansson object would take a fifth of
// a load's time.
#ifndef WEFT_JSON_NODE_TABLE_H
#define WEFT_JSON_NODE_TABLE_H

#include <weft/world.h>

/// A parent and a name, or an id and "". The name must outlast the table.
struct node_key {
    weft_entity number;
    const char *name;
};

/// Start it zeroed, and free() its `entries`.
struct node_table {
    struct node_entry *entries;
    size_t count, capacity;
};

/// Returns the node, or 0.
weft_entity weft__json_table_find(const struct node_table *table, struct node_key key);

/// The key is new. Returns false if there is no memory.
bool weft__json_table_add(struct node_table *table, struct node_key key, weft_entity node);

#endif
