// Describing a model. Manifests keep these strings, so their wording is part of the format.
#include "runtime/cluster/description.h"

#include <inttypes.h>
#include <weft/plan.h>

#include "ecs/core/check.h"
#include "ecs/core/registry.h"
#include "ecs/private_api.h"
#include "ecs/space/space.h"
#include "ecs/storage/stream.h"

/// "" if the id is no handle.
static const char *name_of(const weft_world *world, uint64_t id) {
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (is_handle(world, kind, id)) return named_at(world, kind, handle_index(id))->name;
    }
    return "";
}

static const char *term_name(weft_term_kind kind) {
    switch (kind) {
    case WEFT_TERM_NONE: return "none";
    case WEFT_TERM_READS: return "reads";
    case WEFT_TERM_WRITES: return "writes";
    case WEFT_TERM_TOGGLES: return "toggles";
    case WEFT_TERM_OPTIONAL_READS: return "optional_reads";
    case WEFT_TERM_OPTIONAL_WRITES: return "optional_writes";
    case WEFT_TERM_REQUIRED: return "required";
    case WEFT_TERM_EXCLUDED: return "excluded";
    case WEFT_TERM_DISABLED: return "disabled";
    case WEFT_TERM_ANY_OF: return "any_of";
    case WEFT_TERM_TAGGED: return "tagged";
    case WEFT_TERM_NOT_TAGGED: return "not_tagged";
    case WEFT_TERM_NO_ACCESS: return "no_access";
    case WEFT_TERM_READS_TOPOLOGY: return "reads_topology";
    case WEFT_TERM_READS_STAMP: return "reads_stamp";
    case WEFT_TERM_READS_RESOURCE: return "reads_resource";
    case WEFT_TERM_WRITES_RESOURCE: return "writes_resource";
    case WEFT_TERM_EMITS: return "emits";
    case WEFT_TERM_CONSUMES: return "consumes";
    case WEFT_TERM_RECEIVES: return "receives";
    case WEFT_TERM_CONSUMES_REMOVED: return "consumes_removed";
    case WEFT_TERM_READS_RELATION: return "reads_relation";
    case WEFT_TERM_WRITES_RELATION: return "writes_relation";
    case WEFT_TERM_ADDS: return "adds";
    case WEFT_TERM_REMOVES: return "removes";
    case WEFT_TERM_SPAWNS: return "spawns";
    case WEFT_TERM_DESPAWNS: return "despawns";
    case WEFT_TERM_USES_QUERY: return "uses_query";
    case WEFT_TERM_SEARCHES: return "searches";
    case WEFT_TERM_SENDS: return "sends";
    case WEFT_TERM_OPENS: return "opens";
    case WEFT_TERM_BUILDS: return "builds";
    case WEFT_TERM_DELIVERS: return "delivers";
    case WEFT_TERM_RELATED: return "related";
    case WEFT_TERM_RELATED_TO: return "related_to";
    case WEFT_TERM_NOT_RELATED: return "not_related";
    case WEFT_TERM_READS_TARGET: return "reads_target";
    }
    return "?";
}

static void describe_terms(struct bytes *to, const weft_world *world, const char *owner,
                           const char *list, const weft_term *terms, size_t most) {
    for (size_t i = 0; i < most && terms[i].kind; i++)
        weft__bytes_print(to, "\"%s\" with %s(%s) in its .%s", owner, term_name(terms[i].kind),
                          name_of(world, terms[i].id), list);
}

static void describe_type(struct bytes *to, enum kind kind, const struct type *type) {
    const struct type *const owner = fields_owner(type);
    weft__bytes_print(to, "%s \"%s\" of %u bytes%s%s", kind_name(kind), type->named.name,
                      type->size,
                      type->element ? ", a buffer"
                      : type->owns  ? ", with hooks"
                                    : "",
                      type->desc.resident ? ", resident" : "");
    if (type->element)
        weft__bytes_print(to, "\"%s\" with elements of %u bytes", type->named.name, owner->size);
    for (uint32_t i = 0; i < owner->field_count; i++) {
        const weft_field *const field = &owner->desc.fields[i];
        weft__bytes_print(to, "field \"%s.%s\" of type %s, %zu bytes at %zu", type->named.name,
                          field->name, weft_type_name(field->type), (size_t)field->size,
                          (size_t)field->offset);
    }
}

/// Exact, and the same in any locale.
static uint64_t bits_of(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static void describe_space(struct bytes *to, const weft_world *world, const struct space *space) {
    const weft_space_desc *const desc = &space->desc;
    weft__bytes_print(to, "space \"%s\" of \"%s\", in %u dimensions of type %s", desc->name,
                      name_of(world, desc->position.id), desc->dimensions,
                      weft_type_name(desc->type));
    weft__bytes_print(to,
                      "space \"%s\" whose reach and cell have the bits %" PRIx64 " and %" PRIx64,
                      desc->name, bits_of(desc->reach), bits_of(desc->cell));
    for (uint32_t a = 0; a < desc->dimensions; a++) {
        weft__bytes_print(
            to, "space \"%s\" whose box%s along %c, between the bits %" PRIx64 " and %" PRIx64,
            desc->name, desc->wrap[a] ? " wraps" : " lies", "xyz"[a], bits_of(desc->low[a]),
            bits_of(desc->high[a]));
    }
    describe_terms(to, world, desc->name, "filter", desc->filter, WEFT_MAX_SPACE_TERMS);
    for (uint32_t n = 0; n < space->carried_count; n++)
        weft__bytes_print(to, "space \"%s\" carrying \"%s\"", desc->name,
                          space->carried[n]->named.name);
}

static void describe_system(struct bytes *to, const weft_world *world,
                            const weft_system_desc *desc) {
    const char *const name = desc->name;
    weft__bytes_print(
        to, "system \"%s\" in stage %d%s%s%s%s%s%s%s%s%s%s%s", name, desc->stage,
        desc->parallel ? ", parallel" : "", desc->ordinals ? ", with ordinals" : "",
        desc->exclusive ? ", exclusive" : "", desc->flush ? ", flushing" : "",
        desc->disabled ? ", disabled" : "", desc->should_run ? ", with should_run" : "",
        desc->ignore_own_changes ? ", ignoring its changes" : "",
        desc->drop_skipped_events ? ", dropping skipped events" : "",
        desc->on_enter ? ", with on_enter" : "", desc->on_exit ? ", with on_exit" : "",
        desc->defer_hooks ? ", deferring hooks" : "");
    weft__bytes_print(to,
                      "system \"%s\" with every %u, offset %u, grain %u, locals of %zu bytes and a "
                      "reduction of %zu",
                      name, desc->every, desc->offset, desc->grain, desc->locals_size,
                      desc->reduce.size);
    describe_terms(to, world, name, "query", desc->query, WEFT_MAX_TERMS);
    describe_terms(to, world, name, "access", desc->access, WEFT_MAX_ACCESS);
    for (size_t i = 0; i < WEFT_MAX_TERMS && desc->changed[i].id; i++)
        weft__bytes_print(to, "system \"%s\" watching \"%s\"", name,
                          name_of(world, desc->changed[i].id));
    for (size_t i = 0; i < WEFT_MAX_ORDERS; i++) {
        if (desc->after[i])
            weft__bytes_print(to, "system \"%s\" after \"%s\"", name, desc->after[i]);
        if (desc->before[i])
            weft__bytes_print(to, "system \"%s\" before \"%s\"", name, desc->before[i]);
    }
}

void weft__describe_model(weft_sched *sched, struct bytes *description) {
    const weft_world *const world = weft_sched_world(sched);
    static const enum kind typed[] = {KIND_COMPONENT, KIND_RESOURCE, KIND_MAILBOX, KIND_QUEUE,
                                      KIND_RELATION};
    weft__bytes_print(description, "a chunk size of %zu", world->chunk_size);
    for (size_t n = 0; n < sizeof typed / sizeof *typed; n++) {
        for (uint32_t i = 0; i < count_of_kind(world, typed[n]); i++)
            describe_type(description, typed[n], type_at(world, typed[n], i));
    }
    for (uint32_t i = 0; i < count_of_kind(world, KIND_QUEUE); i++) {
        const struct stream *const stream = queue_stream(world, i);
        weft__bytes_print(description, "queue \"%s\" with a capacity of %" PRIu64,
                          stream->type->named.name, stream->bound);
    }
    for (uint32_t i = 0; i < count_of_kind(world, KIND_SPACE); i++)
        describe_space(description, world, space_at(world, i));
    weft_system_desc desc;
    for (size_t i = 0; weft_sched_get_system_desc(sched, i, &desc) == WEFT_OK; i++)
        describe_system(description, world, &desc);
}

struct difference weft__first_difference(struct reader own, struct reader other) {
    while (own.left || other.left) {
        const struct difference next = {own.left ? take_string(&own) : "nothing more",
                                        other.left ? take_string(&other) : "nothing more"};
        if (strcmp(next.own, next.other) != 0) return next;
    }
    return (struct difference){0};
}
