// Every byte passes through the checksum on its way to the sink.
#include "ecs/format/encoder.h"

#include "ecs/core/buffer.h"
#include "ecs/core/check.h"
#include "ecs/snapshot/value.h"

/// A sink then gets bytes that the checksum has just brought into the cache.
enum { LONGEST_WRITE = 1 << 18 };

static void emit(struct encoder *encoder, const void *bytes, size_t size) {
    const weft_sink sink = encoder->sink;
    if (encoder->status || !sink.write || !size || sink.write(sink.user, bytes, size)) return;
    // A sink with no `call` reports its own failures.
    encoder->status = encoder->call ? weft__fail(encoder->schema_world, WEFT_ERR_FAILED,
                                                 "the sink of %s refused its bytes", encoder->call)
                                    : WEFT_ERR_OS;
}

static void sum_and_emit(struct encoder *encoder, const void *bytes, size_t size) {
    if (!encoder->message) XXH64_update(&encoder->checksum, bytes, size);
    emit(encoder, bytes, size);
}

static void drain(struct encoder *encoder) {
    sum_and_emit(encoder, encoder->buffer, encoder->used);
    encoder->used = 0;
}

void weft__put_bytes(struct encoder *encoder, const void *bytes, size_t size) {
    if (size > sizeof encoder->buffer - encoder->used) drain(encoder);
    const char *next = bytes;
    for (size_t edit; size > sizeof encoder->buffer; next += edit, size -= edit) {
        edit = min_size(size, LONGEST_WRITE);
        sum_and_emit(encoder, next, edit);
    }
    copy_value((char *)encoder->buffer + encoder->used, next, size);
    encoder->used += size;
}

void weft__put_elements(struct encoder *encoder, const void *elements, size_t size,
                        size_t element) {
    if (WIRE_IS_NATIVE) {
        weft__put_bytes(encoder, elements, size);
        return;
    }
    for (size_t at = 0; at < size; at += element) {
        uint64_t ordered;
        copy_ordered(&ordered, (const char *)elements + at, element, element);
        weft__put_bytes(encoder, &ordered, element);
    }
}

void weft__put_number(struct encoder *encoder, uint64_t number) {
    if (sizeof encoder->buffer - encoder->used < 10) drain(encoder);
    for (; number >= 128; number >>= 7) encoder->buffer[encoder->used++] = (uint8_t)(number | 128);
    encoder->buffer[encoder->used++] = (uint8_t)number;
}

void weft__put_name(struct encoder *encoder, const char *name) {
    weft__put_bytes(encoder, name, strlen(name) + 1);
}

unsigned weft__format_needed(const weft_world *schema_world) {
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (schema_world->registries[kind].detailed) return 2;
    }
    return 1;
}

void weft__encoder_begin(struct encoder *encoder, const weft_world *schema_world,
                         enum message message, weft_sink sink, const char *call) {
    weft__encoder_begin_as(encoder, weft__format_needed(schema_world), schema_world, message, sink,
                           call);
}

void weft__encoder_begin_as(struct encoder *encoder, unsigned version,
                            const weft_world *schema_world, enum message message, weft_sink sink,
                            const char *call) {
    memset(encoder, 0, offsetof(struct encoder, buffer));
    encoder->schema_world = schema_world;
    encoder->call = call;
    encoder->sink = sink;
    if (!sink.write) encoder->status = weft__check_given(schema_world, NULL, "sink", call);
    XXH64_reset(&encoder->checksum, 0);
    weft__put_bytes(encoder, WIRE_MAGIC, MAGIC_SIZE);
    weft__put_number(encoder, message);
    weft__put_number(encoder, encoder->version = version);
}

weft_status weft__encoder_end(struct encoder *encoder) {
    // The checksum joins the last bytes, so that a short message is one write.
    if (sizeof encoder->buffer - encoder->used < CHECKSUM_SIZE) drain(encoder);
    XXH64_update(&encoder->checksum, encoder->buffer, encoder->used);
    encoder->digest = XXH64_digest(&encoder->checksum);
    put_u64(encoder, encoder->digest);
    emit(encoder, encoder->buffer, encoder->used);
    weft__table_free(&encoder->schema_world->memory, &encoder->references);
    VEC_FREE(&encoder->schema_world->memory, encoder->saved);
    return encoder->status;
}

void weft__draft_begin(struct encoder *draft, const struct encoder *message, weft_sink sink) {
    memset(draft, 0, offsetof(struct encoder, buffer));
    draft->schema_world = message->schema_world;
    draft->message = message;
    draft->sink = sink;
    draft->references = message->references;
}

bool weft__draft_end(struct encoder *draft) {
    drain(draft);
    return !draft->status;
}

void weft__encoder_no_memory(struct encoder *encoder) {
    if (!encoder->status)
        encoder->status = weft__no_memory(encoder->schema_world, "write a snapshot");
}

static enum form form_of(const struct type *type) {
    if (is_blank(type)) return FORM_NONE;
    if (type->element) return FORM_BUFFER;
    if (type->owns) return FORM_SAVED;
    return type->field_count ? FORM_FIELDS : FORM_RAW;
}

static void put_real(struct encoder *encoder, double real) {
    weft__put_elements(encoder, &real, sizeof real, sizeof real);
}

static void put_detail(struct encoder *encoder, const weft_detail *detail) {
    const unsigned parts =
        (detail->default_value != 0 ? DETAIL_DEFAULT : 0) |
        (detail->default_text ? DETAIL_TEXT : 0) | (detail->min < detail->max ? DETAIL_RANGE : 0) |
        (detail->precision != 0 ? DETAIL_PRECISION : 0) | (detail->enumerators ? DETAIL_ENUM : 0);
    weft__put_number(encoder, parts);
    if (parts & DETAIL_DEFAULT) put_real(encoder, detail->default_value);
    if (detail->default_text) weft__put_name(encoder, detail->default_text);
    if (parts & DETAIL_RANGE) {
        put_real(encoder, detail->min);
        put_real(encoder, detail->max);
    }
    if (parts & DETAIL_PRECISION) put_real(encoder, detail->precision);
    if (!detail->enumerators) return;
    weft__put_number(encoder, enumerator_count(detail->enumerators));
    for (const weft_enumerator *one = detail->enumerators; one->name; one++) {
        weft__put_name(encoder, one->name);
        put_u64(encoder, (uint64_t)one->value);
    }
}

void weft__put_layout(struct encoder *encoder, const struct type *type) {
    if (form_of(type) == FORM_BUFFER) {
        weft__put_number(encoder, FORM_BUFFER);
        type = type->element;
    }
    const enum form form = form_of(type);
    if (form == FORM_SAVED && !type->desc.save && !encoder->status) {
        encoder->status = weft__fail(encoder->schema_world, WEFT_ERR_INVALID,
                                     "%s has hooks but no save and load, so it cannot be written; "
                                     "give it both, or declare it transient",
                                     type->named.name);
    }
    weft__put_number(encoder, form == FORM_FIELDS && type->detailed ? FORM_DETAILED : form);
    if (form == FORM_RAW) weft__put_number(encoder, type->size);
    if (form != FORM_FIELDS) return;
    weft__put_number(encoder, type->field_count);
    for (uint32_t i = 0; i < type->field_count; i++) {
        const weft_field field = type->desc.fields[i];
        weft__put_name(encoder, field.name);
        weft__put_number(encoder, field.type);
        weft__put_number(encoder, field.size / weft_type_size(field.type));
        if (type->detailed) put_detail(encoder, weft__field_detail(type, i));
    }
}

void weft__put_reference(struct encoder *encoder, enum kind kind, const struct named *item) {
    const uint64_t hash = mix64((uintptr_t)item);
    uint32_t probe = 0;
    const uintptr_t known = (uintptr_t)table_next(&encoder->references, hash, &probe);
    weft__put_number(encoder, known);
    if (known) return;
    if (encoder->message) {
        encoder->status = WEFT_ERR_UNKNOWN;
        return;
    }
    if (!weft__table_reserve(&encoder->schema_world->memory, &encoder->references)) {
        weft__encoder_no_memory(encoder);
        return;
    }
    weft__table_insert(&encoder->references, hash,
                       (void *)((uintptr_t)encoder->references.count + 1));
    weft__put_name(encoder, item->name);
    if (kind != KIND_TAG) weft__put_layout(encoder, (const struct type *)item);
}

static bool keep_saved(void *user, const void *bytes, size_t size) {
    struct encoder *const encoder = user;
    if (size > UINT32_MAX ||
        !VEC_RESERVE(&encoder->schema_world->memory, encoder->saved, encoder->saved.count + size)) {
        weft__encoder_no_memory(encoder);
        return false;
    }
    if (size) memcpy(encoder->saved.at + encoder->saved.count, bytes, size);
    encoder->saved.count += (uint32_t)size;
    return true;
}

static void put_saved(struct encoder *encoder, const struct type *type, const char *value) {
    encoder->saved.count = 0;
    if (!type->desc.save(value, &(weft_sink){keep_saved, encoder}, type->desc.user) &&
        !encoder->status) {
        encoder->status = weft__fail(encoder->schema_world, WEFT_ERR_FAILED,
                                     "the save hook of %s failed", type->named.name);
    }
    weft__put_number(encoder, encoder->saved.count);
    if (encoder->saved.count) weft__put_bytes(encoder, encoder->saved.at, encoder->saved.count);
}

/// Whether a value's bytes are just what would be written.
static bool is_packed(const struct type *type) {
    uint32_t end = 0;
    for (uint32_t i = 0; i < type->field_count && type->desc.fields[i].offset == end; i++) {
        end += type->desc.fields[i].size;
    }
    return WIRE_IS_NATIVE && end == type->size;
}

static void put_single(struct encoder *encoder, const struct type *type, const char *values,
                       size_t count) {
    const enum form form = form_of(type);
    if (form == FORM_NONE) return;
    if (form == FORM_RAW || (form == FORM_FIELDS && is_packed(type))) {
        weft__put_bytes(encoder, values, count * type->size);
        return;
    }
    for (; count && !encoder->status; count--, values += type->size) {
        if (form == FORM_SAVED) put_saved(encoder, type, values);
        for (uint32_t i = 0; form == FORM_FIELDS && i < type->field_count; i++) {
            const weft_field *const field = &type->desc.fields[i];
            weft__put_elements(encoder, values + field->offset, field->size,
                               weft_type_size(field->type));
        }
    }
}

void weft__put_values(struct encoder *encoder, const struct type *type, const char *values,
                      size_t count) {
    if (form_of(type) != FORM_BUFFER) {
        put_single(encoder, type, values, count);
        return;
    }
    for (; count && !encoder->status; count--, values += type->size) {
        const struct elements elements = elements_of(type, values);
        weft__put_number(encoder, elements.count);
        put_single(encoder, type->element, elements.at, elements.count);
    }
}
