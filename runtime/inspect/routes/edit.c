// An edit is staged and committed at one moment between ticks, so the fields that it does not name
// keep their newest values.
#include "runtime/inspect/routes/edit.h"

#include <stdlib.h>
#include <string.h>
#include <weft/json.h>
#include <weft/transaction.h>

#include "runtime/inspect/routes/control.h"
#include "runtime/inspect/routes/value.h"
#include "runtime/inspect/text.h"

static const char *text_at(const struct request *request, const char *key) {
    return json_string_value(json_object_get(request->body, key));
}

/// Its place in the text is left out, since that is not the text that the client wrote.
static void refuse_value(void *request, weft_status status, const char *message) {
    if (status == WEFT_ERR_NO_MEMORY) weft__reject_no_memory(request);
    const char *const rest = strstr(message, ": ");
    weft__reject(request, HTTP_BAD_REQUEST, "%s", rest ? rest + 2 : message);
}

/// A mistake is for the client and not for the program's log, so an empty world takes the report.
static bool read_fields(struct request *request, const weft_component_desc *type, void *value) {
    weft_world *const empty =
        weft_world_create(&(weft_world_desc){.diagnostics = {refuse_value, request}});
    // json_dumps() leaves out a part of a key that it has no memory for.
    const json_t *const fields = json_object_get(request->body, "value");
    const size_t size = json_dumpb(fields, NULL, 0, JSON_ENCODE_ANY);
    char *const text = size ? malloc(size) : NULL;
    if (!empty || !text || json_dumpb(fields, text, size, JSON_ENCODE_ANY) != size)
        weft__reject_no_memory(request);
    else
        (void)weft_json_read_value(weft_world_contents(empty), type, value, text, size);
    free(text);
    weft_world_destroy(empty);
    return !is_refused(request);
}

static void commit(struct request *request, weft_entity entity, weft_value value) {
    const weft_snapshot *const snapshot = request->contents.snapshot;
    weft_transaction *const transaction = weft_transaction_create(snapshot);
    weft_status status =
        transaction ? weft_transaction_set(transaction, entity, value) : WEFT_ERR_NO_MEMORY;
    if (!status && weft_snapshot_presence_of(snapshot, entity, value.component) == WEFT_DISABLED)
        status = weft_transaction_disable(transaction, entity, value.component);
    if (!status) {
        request->subject->edited = true;
        status = weft_transaction_commit(transaction, weft_sched_world(request->subject->sched));
    }
    weft_transaction_destroy(transaction);
    if (status) {
        weft__reject(request, HTTP_CONFLICT, "the edit failed (%s); the program's log says why",
                     weft_status_name(status));
    }
}

static void edit_component(struct request *request, weft_entity entity, weft_item item) {
    const weft_snapshot *const snapshot = request->contents.snapshot;
    const weft_component component = {item.id};
    if (!weft_snapshot_alive(snapshot, entity)) {
        weft__reject(request, HTTP_NOT_FOUND, "%s is not alive", text_at(request, "id"));
    } else if (weft_snapshot_presence_of(snapshot, entity, component) == WEFT_ABSENT) {
        weft__reject(request, HTTP_NOT_FOUND, "%s has no %s", text_at(request, "id"), item.name);
    } else if (!weft__is_editable(item.type)) {
        weft__reject(request, HTTP_CONFLICT,
                     "%s cannot be edited: it is a marker or a buffer, is transient, or has hooks",
                     item.name);
    } else {
        const size_t size = item.type->size;
        void *const value = aligned_alloc(item.type->alignment, size);
        if (!value) weft__reject_no_memory(request);
        if (value) memcpy(value, weft_snapshot_get_raw(snapshot, entity, component, size), size);
        if (value && read_fields(request, item.type, value))
            commit(request, entity, weft_value_of(component, value, size));
        free(value);
    }
}

static void edit(void *user) {
    struct request *const request = user;
    weft_entity entity = 0;
    (void)weft__parse_count(text_at(request, "id"), &entity);
    weft_snapshot *const snapshot = weft_snapshot_take(weft_sched_world(request->subject->sched));
    if (!snapshot) {
        weft__reject(request, HTTP_CONFLICT,
                     "no snapshot could be taken; the program's log says why");
        return;
    }
    request->contents = weft_snapshot_contents(snapshot);
    const weft_item item =
        weft__named_item(request, WEFT_KIND_COMPONENT, text_at(request, "component"));
    if (item.id) edit_component(request, entity, item);
    weft_snapshot_release(snapshot);
}

json_t *weft__edit_route(struct request *request) {
    const char *const id = text_at(request, "id");
    if (!id || !weft__parse_count(id, &(uint64_t){0}) || !text_at(request, "component") ||
        !json_object_get(request->body, "value")) {
        return weft__reject(request, HTTP_BAD_REQUEST,
                            "give an \"id\" as a string, a \"component\" and a \"value\"");
    }
    return weft__run_between_ticks(request, edit);
}
