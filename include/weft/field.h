// Fields: what Weft knows of the inside of a type. With them a value hashes and saves without its
// padding, reads as text, replicates in parts, and survives a change of its type (docs/types.md).
#ifndef WEFT_FIELD_H
#define WEFT_FIELD_H

#include <weft/base.h>

WEFT_BEGIN_C

#define WEFT_MAX_FIELDS 64        ///< In one type, counting each member of a nested struct.
#define WEFT_MAX_FORMER_NAMES 8   ///< Of one type or field.
#define WEFT_MAX_ENUMERATORS 1024 ///< Of one field.
#define WEFT_MAX_NESTING 8        ///< Structs within structs.

typedef enum weft_type {
    WEFT_U8 = 1, ///< Also for plain bytes.
    WEFT_U16,
    WEFT_U32,
    WEFT_U64,
    WEFT_I8,
    WEFT_I16,
    WEFT_I32,
    WEFT_I64,
    WEFT_F32,
    WEFT_F64,
    WEFT_ENTITY, ///< A weft_entity, which pending spawns and transfers rewrite.
    WEFT_BOOL,
    /// A char array that holds text up to its first 0, if any. The bytes after that are hashed and
    /// saved too, so keep them zero.
    WEFT_STRING,
    WEFT_STRUCT, ///< A struct, or an array of them, whose detail gives its `members`.
} weft_type;

/// A member of a struct: one value of `type`, or an array of them. A null name ends a list.
typedef struct weft_field {
    const char *name;
    weft_type type;
    uint32_t offset, size; ///< In bytes.
} weft_field;

/// An entry of a descriptor's `.fields`: WEFT_FIELD(Position, x, WEFT_F32).
#define WEFT_FIELD(Type, member, type)                                                             \
    { #member, type, (uint32_t)offsetof(Type, member), (uint32_t)sizeof(((Type *)0)->member) }

/// Entries for up to eight members of one type: WEFT_FIELDS(Position, WEFT_F32, x, y).
#define WEFT_FIELDS(Type, type, ...)                                                               \
    WEFT_FIELDS_PICK(__VA_ARGS__, 8, 7, 6, 5, 4, 3, 2, 1, 0)(Type, type, __VA_ARGS__)
#define WEFT_FIELDS_PICK(a, b, c, d, e, f, g, h, count, ...) WEFT_FIELDS_##count
#define WEFT_FIELDS_1(T, t, m) WEFT_FIELD(T, m, t)
#define WEFT_FIELDS_2(T, t, m, ...) WEFT_FIELD(T, m, t), WEFT_FIELDS_1(T, t, __VA_ARGS__)
#define WEFT_FIELDS_3(T, t, m, ...) WEFT_FIELD(T, m, t), WEFT_FIELDS_2(T, t, __VA_ARGS__)
#define WEFT_FIELDS_4(T, t, m, ...) WEFT_FIELD(T, m, t), WEFT_FIELDS_3(T, t, __VA_ARGS__)
#define WEFT_FIELDS_5(T, t, m, ...) WEFT_FIELD(T, m, t), WEFT_FIELDS_4(T, t, __VA_ARGS__)
#define WEFT_FIELDS_6(T, t, m, ...) WEFT_FIELD(T, m, t), WEFT_FIELDS_5(T, t, __VA_ARGS__)
#define WEFT_FIELDS_7(T, t, m, ...) WEFT_FIELD(T, m, t), WEFT_FIELDS_6(T, t, __VA_ARGS__)
#define WEFT_FIELDS_8(T, t, m, ...) WEFT_FIELD(T, m, t), WEFT_FIELDS_7(T, t, __VA_ARGS__)

/// A named value of an enum. A null name ends a list. A later name for the same value is a former
/// one: it is read, and never written.
typedef struct weft_enumerator {
    const char *name;
    int64_t value;
} weft_enumerator;

/// A value as an older build saved it. It lasts for the call that got it.
typedef struct weft_old_value weft_old_value;

/// The `field` of the detail that is about the whole type.
#define WEFT_TYPE_ITSELF ""

/// What a weft_field has no room for. A descriptor's `.details` lists these in any order, and a
/// null `field` ends the list. Registering copies all that they point to, except `user`.
typedef struct weft_detail {
    const char *field; ///< A field's name, a nested one's ("at.x"), or WEFT_TYPE_ITSELF.
    const char *formerly[WEFT_MAX_FORMER_NAMES]; ///< The names that older files have for it.

    /// What each element gets from a file that lacks it. Values made at run time start as zeros.
    double default_value;
    const char *default_text; ///< The same for a WEFT_STRING.

    const weft_enumerator *enumerators; ///< Makes an integer an enum, which loads by name.

    /// For replication: the range of a number, if `min < max`, and the step that it is rounded to,
    /// if that is not 0. On a WEFT_STRUCT they hold for each numeric member that has none.
    double min, max, precision;

    // For a WEFT_STRUCT.
    const weft_field *members;
    const struct weft_detail *member_details; ///< May be NULL.
    size_t struct_size;                       ///< Of one, if the field is an array of them.

    // For WEFT_TYPE_ITSELF.
    /// A value that was saved without fields is the start of today's, and the rest gets defaults.
    bool extends_bytes;
    /// Gets each loaded value that was saved with other fields or another size, after all that
    /// converts by itself has been put in `value`. Returning false refuses the file. It must not
    /// call into the world.
    bool (*upgrade)(void *value, const weft_old_value *old, void *user);
    void *user;

    uint64_t reserved[4]; ///< Must be zero.
} weft_detail;

/// How many elements the saved field of this name, or of a former name of it, has; 0 if none.
WEFT_API size_t weft_old_count(const weft_old_value *old, const char *field);

/// Writes one element of a saved field as a `type`, if it is there and fits exactly. What an
/// upgrade has read in this way is not reported as lost.
WEFT_API bool weft_old_get(const weft_old_value *old, const char *field, size_t index,
                           weft_type type, void *element);

/// The name that an element of a saved enum had, or NULL.
WEFT_API const char *weft_old_enumerator(const weft_old_value *old, const char *field,
                                         size_t index);

/// The bytes of a value that was saved without fields, or by a `save` hook; otherwise NULL. They
/// may not be aligned.
WEFT_API const void *weft_old_bytes(const weft_old_value *old, size_t *size);

// Lists with their ends, in C: .details = WEFT_DETAILS({"hp", .formerly = {"life"}}).
#define WEFT_DETAILS(...) ((const weft_detail[]){__VA_ARGS__, {.field = NULL}})
#define WEFT_MEMBERS(...) ((const weft_field[]){__VA_ARGS__, {.name = NULL}})
#define WEFT_ENUMERATORS(...) ((const weft_enumerator[]){__VA_ARGS__, {.name = NULL}})

WEFT_END_C

#endif
