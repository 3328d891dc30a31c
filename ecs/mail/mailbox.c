// Registering a mailbox and its queue, whose events are an address and then a value.
#include "ecs/mail/mailbox.h"

#include "ecs/core/check.h"
#include "ecs/core/registry.h"
#include "ecs/storage/delivery.h"
#include "ecs/storage/timers.h"

enum { ADDRESS_FIELDS = 2, MOST_LETTER_ALIGNMENT = sizeof(struct address) };

static weft_component_desc letter_layout(const struct type *value) {
    weft_component_desc letter = {
        .name = value->named.name,
        .size = sizeof(struct address) + value->size,
        .alignment = min_size(value->alignment, MOST_LETTER_ALIGNMENT),
        .fields = {{"weft.entity", WEFT_ENTITY, offsetof(struct address, entity), 8},
                   {"weft.key", WEFT_U64, offsetof(struct address, key), 8}},
    };
    weft_field *const fields = letter.fields + ADDRESS_FIELDS;
    if (value->size) fields[0] = (weft_field){"weft.value", WEFT_U8, 0, value->size};
    memcpy(fields, value->desc.fields, value->field_count * sizeof *fields);
    for (uint32_t i = 0; i < WEFT_MAX_FIELDS - ADDRESS_FIELDS && fields[i].name; i++)
        fields[i].offset += sizeof(struct address);
    return letter;
}

static bool upgrade_letter(void *letter, const weft_old_value *old, void *value_type) {
    const weft_detail *const own = type_detail(value_type);
    return own->upgrade((char *)letter + sizeof(struct address), old, own->user);
}

/// Gives the queue the value's details, so that waiting letters load as its values would.
static struct queue *queue_create(weft_world *world, struct type *value) {
    weft_component_desc letter = letter_layout(value);
    if (!value->desc.details) return (struct queue *)weft__type_create(world, KIND_QUEUE, &letter);
    const size_t count = value->field_count + (size_t)2;
    weft_detail *const details = NEW(&world->memory, weft_detail, count);
    if (!details) {
        weft__no_memory(world, "register a mailbox");
        return NULL;
    }
    letter.details = memcpy(details, value->desc.details, count * sizeof *details);
    weft_detail *const own = &details[value->field_count];
    if (own->upgrade) own->upgrade = upgrade_letter;
    own->user = value;
    struct type *const type = weft__type_create(world, KIND_QUEUE, &letter);
    DELETE(&world->memory, details, count);
    return (struct queue *)type;
}

static bool add_queue(weft_world *world, struct mailbox *box) {
    if (box->type.field_count > WEFT_MAX_FIELDS - ADDRESS_FIELDS) {
        weft__fail(world, WEFT_ERR_LIMIT, "mailbox \"%s\" has %u fields; the limit is %d",
                   box->type.named.name, box->type.field_count, WEFT_MAX_FIELDS - ADDRESS_FIELDS);
        return false;
    }
    if (type_detail(&box->type)->upgrade && box->type.alignment > MOST_LETTER_ALIGNMENT) {
        weft__fail(world, WEFT_ERR_LIMIT,
                   "mailbox \"%s\" has an upgrade hook, so its alignment is at most %d",
                   box->type.named.name, MOST_LETTER_ALIGNMENT);
        return false;
    }
    struct queue *const queue = queue_create(world, &box->type);
    if (!queue) return false;
    queue->stream = (struct stream){.type = &queue->type,
                                    .stride = queue->type.size,
                                    .bound = WEFT_MAX_QUEUE_CAPACITY,
                                    .addressed = true};
    box->cursor.stream = &queue->stream;
    if (!VEC_PUSH(&world->memory, queue->stream.cursors, &box->cursor)) {
        weft__type_destroy(world, KIND_QUEUE, &queue->type);
        weft__no_memory(world, "register a mailbox");
        return false;
    }
    box->queue.id = weft__register(world, KIND_QUEUE, &queue->type.named);
    return true;
}

weft_mailbox weft_mailbox_register_sized(weft_world *world, const weft_mailbox_desc *given,
                                         size_t desc_size) {
    const char *const call = "weft_mailbox_register";
    weft_mailbox_desc desc;
    if (weft__check_idle(world, call) ||
        weft__read_desc(world, &desc, sizeof desc, given, desc_size, call)) {
        return (weft_mailbox){0};
    }
    weft_component_desc layout =
        weft__plain_desc(desc.name, desc.size, desc.alignment, desc.fields);
    layout.details = desc.details;
    struct type *const type = weft__type_create(world, KIND_MAILBOX, &layout);
    if (!type) return (weft_mailbox){0};
    if (add_queue(world, (struct mailbox *)type))
        return (weft_mailbox){weft__register(world, KIND_MAILBOX, &type->named)};
    weft__type_destroy(world, KIND_MAILBOX, type);
    return (weft_mailbox){0};
}

weft_mailbox weft_mailbox_register_plain(weft_world *world, const char *name, size_t size,
                                         size_t alignment) {
    return weft_mailbox_register(
        world, &(weft_mailbox_desc){.name = name, .size = size, .alignment = alignment});
}

weft_mailbox weft_mailbox_find(const weft_world *world, const char *name) {
    return (weft_mailbox){weft__find(world, KIND_MAILBOX, name, __func__)};
}

uint64_t weft_mailbox_dropped(const weft_world *world, weft_mailbox box) {
    if (check_handle(world, KIND_MAILBOX, box.id, __func__)) return 0;
    return mailbox_at(world, handle_index(box.id))->dropped;
}

size_t weft_mailbox_timers(const weft_world *world, weft_mailbox box) {
    if (check_handle(world, KIND_MAILBOX, box.id, __func__)) return 0;
    return timer_count(mailbox_at(world, handle_index(box.id))->cursor.stream);
}

/// Its rights are to the delivered letters. Those to the waiting ones are rights to its queue.
const struct kind_info weft__mailbox_kind = {
    .name = "mailbox",
    .item_size = sizeof(struct mailbox),
    .max_items = WEFT_MAX_COMPONENTS,
    .typed = true,
    .max_value_size = WEFT_MAX_VALUE_SIZE - sizeof(struct address),
    .terms =
        {
            {WEFT_TERM_SENDS, .queue_rights = MAY_WRITE},
            {WEFT_TERM_DELIVERS, .rights = MAY_WRITE, .queue_rights = MAY_READ},
        },
    .write_verb = "delivers",
    .read_verb = "opens",
};
