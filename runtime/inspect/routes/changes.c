// The comparison stops as soon as the page is full, unless a summary was asked for.
#include "runtime/inspect/routes/changes.h"

#include <inttypes.h>
#include <string.h>
#include <weft/json.h>

#include "runtime/inspect/history.h"
#include "runtime/inspect/subject.h"
#include "runtime/inspect/text.h"

enum { CHANGES_IN_PAGE = 100, MAX_CHANGES_IN_PAGE = 1000, MAX_COMPARED = 1000000, MAX_PATHS = 100 };

struct comparison {
    struct request *request;
    weft_entity entity; // To keep to, or 0.
    const char *path;   // Likewise, or NULL.
    size_t offset, limit, compared, kept;
    json_t *changes, *summary; // The second counts by path, and may be NULL.
    bool cut;
};

static const char *path_of(const weft_json_difference *difference) {
    if (difference->kind != WEFT_DIFFERS_ALIVE) return difference->path;
    return difference->a ? "despawned" : "spawned";
}

/// A path is UTF-8, since weft_json_diff() escapes names.
static void add_path(const struct comparison *comparison, const char *path, size_t length) {
    if (json_object_setn_new(comparison->summary, path, length, json_integer(1)))
        weft__reject_no_memory(comparison->request);
}

/// All the elements of an array count as one path.
static void count_path(const struct comparison *comparison, const char *path) {
    const size_t length = strcspn(path, "[");
    json_t *const count = json_object_getn(comparison->summary, path, length);
    if (count)
        (void)json_integer_set(count, json_integer_value(count) + 1);
    else if (json_object_size(comparison->summary) < MAX_PATHS)
        add_path(comparison, path, length);
}

static bool is_within(const char *path, const char *wanted) {
    const size_t length = strlen(wanted);
    return strncmp(path, wanted, length) == 0 && (!path[length] || path[length] == '[');
}

static bool visit(const weft_json_difference *difference, void *user) {
    struct comparison *const comparison = user;
    if (weft__subject_has_ended(comparison->request)) return false;
    const char *const path = path_of(difference);
    const weft_entity entity = comparison->entity;
    if (entity && (!difference->entity || (uint32_t)difference->entity > (uint32_t)entity))
        return false;
    comparison->cut = comparison->compared++ == MAX_COMPARED;
    if (comparison->cut) return false;
    if (entity && difference->entity != entity) return true;
    if (comparison->summary) count_path(comparison, path);
    if (comparison->path && !is_within(path, comparison->path)) return true;
    if (comparison->kept++ - comparison->offset < comparison->limit) {
        weft__add_element(comparison->request, comparison->changes,
                          json_pack("{so so so so}", "id", weft__entity_json(difference->entity),
                                    "path", weft__text_json(path), "before",
                                    weft__text_json(difference->a), "after",
                                    weft__text_json(difference->b)));
    }
    return comparison->summary || comparison->kept <= comparison->offset + comparison->limit;
}

/// Returns a reference, or refuses.
static weft_snapshot *earlier_snapshot(struct request *request) {
    const char *const name = weft__argument(request, "from_room");
    weft_snapshot *snapshot = NULL;
    if (name) {
        // A save's sample never changes, so it can be read without its turn.
        struct subject *const other = weft__subject_find(request->site->hub, name);
        if (other && !other->sched)
            snapshot = weft_snapshot_retain(other->samplers[SAMPLE_WORLD].current->snapshot);
        if (other) weft__subject_release(other);
        if (!snapshot) weft__reject(request, HTTP_NOT_FOUND, "there is no save \"%s\"", name);
        return snapshot;
    }
    const uint64_t tick = weft__count_argument(request, "from", request->tick - 1, UINT64_MAX);
    snapshot = weft__history_find(request->subject, tick);
    if (!snapshot) weft__reject(request, HTTP_GONE, "tick %" PRIu64 " is not in the history", tick);
    return snapshot;
}

json_t *weft__changes_route(struct request *request) {
    struct comparison comparison = {
        .request = request,
        .entity = weft__count_argument(request, "id", 0, UINT64_MAX),
        .path = weft__argument(request, "path"),
        .offset = weft__count_argument(request, "offset", 0, MAX_COMPARED),
        .limit = weft__count_argument(request, "limit", CHANGES_IN_PAGE, MAX_CHANGES_IN_PAGE),
        .changes = json_array(),
    };
    if (weft__count_argument(request, "summary", 0, 1) && !(comparison.summary = json_object()))
        weft__reject_no_memory(request);
    weft_snapshot *const earlier = earlier_snapshot(request);
    if (!is_refused(request) &&
        weft_json_diff(earlier, request->contents.snapshot, visit, &comparison))
        weft__reject(request, HTTP_FAILED,
                     "the two could not be compared; the program's log says why");
    weft_snapshot_release(earlier);
    return json_pack("{so sb sb so*}", "changes", comparison.changes, "more",
                     comparison.kept > comparison.offset + comparison.limit, "cut", comparison.cut,
                     "summary", comparison.summary);
}
