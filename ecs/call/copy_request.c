// The checks that a direct copy and a command share.
#include "ecs/call/copy_request.h"

#include "ecs/core/check.h"

static weft_status say(char fault[static COPY_FAULT_SIZE], weft_status status, const char *phrase) {
    weft__format(fault, COPY_FAULT_SIZE, "%s", phrase);
    return status;
}

static weft_status check_override(const weft_world *world, const struct copy_request *request,
                                  const weft_override *override,
                                  char fault[static COPY_FAULT_SIZE]) {
    if (override->reserved[0] || override->reserved[1])
        return say(fault, WEFT_ERR_VERSION,
                   "an override that sets members of a newer Weft; upgrade the library");
    const weft_value value = override->value;
    if (!is_handle(world, KIND_COMPONENT, value.component.id)) {
        char phrase[64];
        const weft_status status = weft__explain_handle(KIND_COMPONENT, value.component.id, phrase);
        weft__format(fault, COPY_FAULT_SIZE,
                     "an override of %s; use a handle that this world returned", phrase);
        return status;
    }
    const struct type *const type = type_of_override(world, override);
    if (!fits(type, value.data, value.size)) {
        weft__format(fault, COPY_FAULT_SIZE,
                     "an override of %zu bytes for %s, which has %u; use its own type", value.size,
                     type->named.name, type->size);
        return WEFT_ERR_SIZE;
    }
    const bool shared = type->owns && !type->element && !override->per_copy && request->count != 1;
    if (!value.data || !(override->remove || shared)) return WEFT_OK;
    weft__format(fault, COPY_FAULT_SIZE,
                 override->remove ? "an override that both supplies and removes %s; keep one"
                                  : "one value of %s, which has hooks, for several copies; set "
                                    ".per_copy and give an array",
                 type->named.name);
    return WEFT_ERR_INVALID;
}

weft_status weft__copy_request_read(const weft_world *world, struct copy_request *request,
                                    const weft_copy_desc *desc, size_t desc_size,
                                    char fault[static COPY_FAULT_SIZE]) {
    weft_copy_desc known = {0};
    if (desc) memcpy(&known, desc, min_size(desc_size, sizeof known));
    if (desc && sets_more_than(desc, desc_size, sizeof known))
        return say(fault, WEFT_ERR_VERSION, "members of a newer Weft; upgrade the library");
    if ((unsigned)request->kind > WEFT_COPY_PREFAB)
        return say(fault, WEFT_ERR_INVALID, "an unknown weft_copy_kind");
    if (request->count > world->max_entities)
        return say(fault, WEFT_ERR_LIMIT, "a count above the world's max_entities");
    if (known.override_count && !known.overrides)
        return say(fault, WEFT_ERR_INVALID, "an .override_count but no .overrides");
    const char *flaw;
    weft_status status = weft__name_from(&request->name, known.name, &flaw);
    if (status) {
        weft__format(fault, COPY_FAULT_SIZE, "a name that %s", flaw);
        return status;
    }
    if (*request->name.text && request->count > 1)
        return say(fault, WEFT_ERR_DUPLICATE,
                   "one name for several siblings; name them afterwards");
    request->parent = known.parent;
    request->overrides = known.overrides;
    request->override_count = known.override_count;
    request->without_children = known.without_children;
    for (size_t i = 0; !status && i < known.override_count; i++)
        status = check_override(world, request, &known.overrides[i], fault);
    return status;
}
