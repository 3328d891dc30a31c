// Kinds of registered things. All that depends on a thing's kind goes through `weft__kinds`, so a
// new kind is a member of `enum kind`, a row of that table, and its own code in ecs/kinds/.
#ifndef WEFT_ECS_CORE_KIND_H
#define WEFT_ECS_CORE_KIND_H

#include <weft/ecs.h>

/// Hashes and files take the kinds in this order, so a new one goes last.
enum kind {
    KIND_RESOURCE,
    KIND_QUEUE,
    KIND_COMPONENT,
    KIND_RELATION,
    KIND_TAG,
    KIND_SPACE,
    KIND_MAILBOX,
    KIND_COUNT
};

enum right { MAY_READ = 1, MAY_WRITE = 2, MAY_TOGGLE = 4, MAY_STAMP = 8, MAY_TEST = 16 };

struct named;
struct hasher;
struct taking;
struct restoring;

/// What a term in a system's `.access` gives it.
struct access_term {
    weft_term_kind term;
    uint32_t rights;
    uint32_t queue_rights; // To the queue of a mailbox.
    bool structural;       // The system must run alone.
    bool cursor;           // The system reads a stream.
    bool wakes;            // It runs only when that stream has unread entries.
};

enum { MAX_KIND_TERMS = 8 };

struct kind_info {
    // Registering, listing and describing (registry.c).
    const char *name;
    size_t item_size; // Of its struct, which starts with a `struct type` if it is typed, and else a
                      // `struct named`.
    uint32_t max_items; // In a world.
    bool typed;
    size_t max_value_size;

    // Access and conflicts.
    struct access_term terms[MAX_KIND_TERMS];
    const char *read_term, *write_term; // Their functions' names without "weft_", for messages.
    const char *write_verb;             // For the plan's reasons.
    const char *read_verb;              // Likewise; NULL is "reads".
    bool writers_append; // Writers do not conflict with each other, and may be parallel.

    // State. A snapshot has one array of entries for each item, and files hold those arrays.
    uint32_t ids_per_entry; // The entities that come with each value.
    bool ids_alive;         // Those must be alive.
    bool one_entry;     // An item has just one entry, which a load makes anew if the file has none.
    bool has_unsettled; // An array says where a new reader starts.
    weft_difference_kind difference;
    // These four are NULL for a kind that has no such state.
    /// Returns whether the item holds anything.
    bool (*hash)(struct hasher *hasher, const struct named *item);
    weft_status (*take)(const struct taking *taking, struct named *item);
    /// Does all of a restore that can fail, and changes nothing that can be seen.
    weft_status (*prepare_restore)(struct restoring *restoring, struct named *item);
    void (*restore)(struct restoring *restoring, struct named *item);

    // Memory. Either may be NULL.
    void (*compact)(weft_world *world, struct named *item);
    /// Frees what the item holds. In a schema world it holds nothing, and only its type is set.
    void (*free)(weft_world *world, struct named *item);
};

/// The rows are in ecs/kinds/table.c, above all that they call.
extern const struct kind_info *const weft__kinds[KIND_COUNT];

static inline const char *kind_name(enum kind kind) {
    return weft__kinds[kind]->name;
}

#endif
