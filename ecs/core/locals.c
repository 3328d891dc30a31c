// A locals type keeps its own copy of the allocator, because a snapshot may outlast the world.
#include "ecs/core/locals.h"

#include "ecs/core/check.h"

weft_status weft__locals_type_create(const weft_world *world, const weft_component_desc *desc,
                                     struct locals_type **made) {
    struct locals_type *const locals = NEW(&world->memory, struct locals_type, 1);
    if (!locals) return weft__no_memory(world, "describe a system's locals");
    atomic_init(&locals->references, 1);
    locals->memory = world->memory;
    locals->type.named.name = weft__copy_string(&world->memory, desc->name);
    const weft_status status = locals->type.named.name
                                   ? weft__type_fill(world, &locals->type, desc)
                                   : weft__no_memory(world, "describe a system's locals");
    locals->type.memory = &locals->memory;
    if (status) {
        weft__locals_type_release(locals);
    } else {
        *made = locals;
    }
    return status;
}

weft_status weft__locals_declare(const weft_world *world, struct system_state *system,
                                 const weft_field *fields, const weft_detail *details) {
    if (!fields && !details) return WEFT_OK;
    weft_component_desc desc = {
        .name = system->name, .size = system->locals_size, .details = details};
    for (uint32_t i = 0; fields && fields[i].name; i++) {
        if (i == WEFT_MAX_FIELDS) {
            return weft__fail(world, WEFT_ERR_LIMIT,
                              "the locals of system \"%s\" have more fields than WEFT_MAX_FIELDS",
                              system->name);
        }
        desc.fields[i] = fields[i];
    }
    return weft__locals_type_create(world, &desc, &system->locals_type);
}

void weft__locals_type_release(struct locals_type *locals) {
    // The last holder sees all that the others did.
    if (!locals || atomic_fetch_sub_explicit(&locals->references, 1, memory_order_acq_rel) != 1)
        return;
    const weft_allocator memory = locals->memory;
    weft__fields_free(&memory, &locals->type);
    weft__release_string(&memory, locals->type.named.name);
    DELETE(&memory, locals, 1);
}
