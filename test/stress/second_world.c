// Types are copied as describe.h lists them. Every type with a field "small" is a `struct linked`.
#include "test/stress/second_world.h"

#include <stdio.h>
#include <weft/weft.h>

#include "ecs/private_api.h"
#include "test/stress/validate.h"

/// What `struct linked` has become.
struct relinked {
    double amount;
    uint16_t added;
    int64_t small;
    weft_entity target;
};

typedef WEFT_BUFFER(struct relinked, 1) Relinked;

struct later_type {
    weft_component_desc desc;
    weft_detail details[4];
    char name[32];
};

static void on_diagnostic(void *user, weft_status status, const char *message) {
    struct trial *const trial = user;
    if (status == WEFT_ERR_NO_MEMORY && trial->alloc_failure) {
        trial->out_of_memory = true;
    } else {
        fault(trial, "the second world says: %s", message);
    }
}

weft_diagnostics second_world_diagnostics(struct trial *trial) {
    return (weft_diagnostics){on_diagnostic, trial};
}

weft_allocator second_world_allocator(struct trial *trial) {
    return trial->alloc_failure ? alloc_failure_allocator(trial->alloc_failure)
                                : (weft_allocator){0};
}

static void change_fields(struct later_type *type, bool to_buffer) {
    static const weft_field fields[] = {WEFT_FIELD(struct relinked, amount, WEFT_F64),
                                        WEFT_FIELD(struct relinked, added, WEFT_U16),
                                        WEFT_FIELD(struct relinked, small, WEFT_I64),
                                        WEFT_FIELD(struct relinked, target, WEFT_ENTITY)};
    memcpy(type->desc.fields, fields, sizeof fields);
    type->desc.size = to_buffer ? sizeof(Relinked) : sizeof(struct relinked);
    type->desc.element_size = to_buffer ? sizeof(struct relinked) : 0;
    type->desc.alignment = _Alignof(struct relinked);
    type->details[1] = (weft_detail){"amount", .formerly = {"number"}};
    type->details[2] = (weft_detail){"added", .default_value = 7};
}

static void change_type(struct later_type *type, bool may_be_buffer, uint64_t *dice) {
    weft_component_desc *const desc = &type->desc;
    if (weft_field_index(desc, "small") >= 0 && !one_in(dice, 4))
        change_fields(type, desc->element_size || (may_be_buffer && one_in(dice, 3)));
    type->details[0].field = WEFT_TYPE_ITSELF;
    desc->details = type->details;
    if (one_in(dice, 2)) return;
    // Its first letter moves it in the order of names.
    (void)snprintf(type->name, sizeof type->name, "%c %s", 'a' + roll(dice, 26), desc->name);
    type->details[0].formerly[0] = desc->name;
    desc->name = type->name;
}

static void register_builtin(weft_world *world, const char *name) {
    if (!strcmp(name, WEFT_PREFAB_MARKER)) {
        (void)weft_prefab_marker(world);
    } else if (!strncmp(name, "weft.Key", 8)) {
        (void)weft_key_component(world);
    } else {
        (void)weft_parent_relation(world);
    }
}

#define TAKE_LAYOUT(to, from)                                                                      \
    ((to).name = (from)->name, (to).size = (from)->size, (to).alignment = (from)->alignment,       \
     (to).details = (from)->details, memcpy((to).fields, (from)->fields, sizeof(to).fields))

static void register_type(const weft_world *first, weft_world *world, weft_item item,
                          const weft_component_desc *type) {
    if (item.kind == WEFT_KIND_COMPONENT) {
        (void)weft_component_register(world, type);
    } else if (item.kind == WEFT_KIND_RESOURCE) {
        (void)weft_resource_register(world, type);
    } else if (item.kind == WEFT_KIND_RELATION) {
        weft_relation_desc desc = *weft_relation_describe(first, (weft_relation){item.id});
        TAKE_LAYOUT(desc, type);
        (void)weft_relation_register(world, &desc);
    } else if (item.kind == WEFT_KIND_MAILBOX) {
        weft_mailbox_desc desc = {0};
        TAKE_LAYOUT(desc, type);
        (void)weft_mailbox_register(world, &desc);
    } else if (!weft_mailbox_find(first, item.name).id) {
        weft_queue_desc desc = {.capacity = weft_queue_capacity(first, (weft_queue){item.id})};
        TAKE_LAYOUT(desc, type);
        (void)weft_queue_register(world, &desc);
    }
}

static void copy_kind(const weft_world *first, weft_world *world, weft_kind kind,
                      struct later_build *later) {
    weft_item item;
    for (size_t i = 0; (item = weft_item_at(weft_world_contents(first), kind, i)).id; i++) {
        if (!strncmp(item.name, "weft.", 5)) {
            register_builtin(world, item.name);
        } else if (later && kind == WEFT_KIND_COMPONENT && !later->dropped &&
                   one_in(&later->dice, 12)) {
            (void)weft_declare_dropped(world, later->dropped = item.name);
            (void)weft_tag_named(world, item.name); // Or a tag of that name would go too.
        } else {
            struct later_type type = {.desc = *item.type};
            // The program's hook takes notes. Values only get here by `copy` and `load`.
            type.desc.on_attach = NULL;
            if (later)
                change_type(&type, later->makes_buffers && kind == WEFT_KIND_COMPONENT,
                            &later->dice);
            register_type(first, world, item, &type.desc);
        }
    }
}

weft_world *second_world_create(struct trial *trial, struct later_build *later) {
    static const weft_kind kinds[] = {WEFT_KIND_MAILBOX, WEFT_KIND_RELATION, WEFT_KIND_QUEUE,
                                      WEFT_KIND_RESOURCE, WEFT_KIND_COMPONENT};
    inspect(trial, true);
    weft_world *const world =
        weft_world_create(&(weft_world_desc){.allocator = second_world_allocator(trial),
                                             .diagnostics = second_world_diagnostics(trial),
                                             .chunk_size = trial->program->chunk_size});
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        copy_kind(trial->world, world, kinds[i], later);
    inspect(trial, false);
    return world;
}

void second_world_destroy(struct trial *trial, weft_world *world) {
    inspect(trial, true);
    const char *const flaw = world_flaw(world);
    if (flaw) fault(trial, "in the second world, %s", flaw);
    weft_world_destroy(world);
    inspect(trial, false);
}
