// A route gets all that its row asks for, checked, before it is called.
#include "runtime/inspect/router.h"

#include <inttypes.h>
#include <string.h>
#include <weft/metrics.h>

#include "runtime/inspect/ask.h"
#include "runtime/inspect/history.h"
#include "runtime/inspect/page_files.h"
#include "runtime/inspect/routes/changes.h"
#include "runtime/inspect/routes/control.h"
#include "runtime/inspect/routes/edit.h"
#include "runtime/inspect/routes/entity.h"
#include "runtime/inspect/routes/points.h"
#include "runtime/inspect/routes/schedule.h"
#include "runtime/inspect/routes/search.h"
#include "runtime/inspect/routes/status.h"
#include "runtime/inspect/routes/storage.h"
#include "runtime/inspect/routes/types.h"
#include "runtime/inspect/sample.h"
#include "runtime/inspect/subject.h"
#include "runtime/inspect/text.h"

enum need {
    NEEDS_NOTHING,
    NEEDS_SUBJECT,
    NEEDS_WORLD,   // A snapshot.
    NEEDS_SCHED,   // A subject that is not a save.
    NEEDS_CONTROL, // That, and a POST with the permission and the token.
};

static const struct route {
    const char *path;
    enum need needs;
    /// Returns the reply, or NULL if it has refused or has written the reply itself.
    json_t *(*answer)(struct request *request);
} routes[] = {
    {"/api/session", NEEDS_NOTHING, weft__session_route},
    {"/api/rooms", NEEDS_NOTHING, weft__rooms_route},
    {"/api/status", NEEDS_SUBJECT, weft__status_route},
    {"/api/types", NEEDS_WORLD, weft__types_route},
    {"/api/points", NEEDS_WORLD, weft__points_route},
    {"/api/entities", NEEDS_WORLD, weft__search_route},
    {"/api/entity", NEEDS_WORLD, weft__entity_route},
    {"/api/storage", NEEDS_WORLD, weft__storage_route},
    {"/api/changes", NEEDS_WORLD, weft__changes_route},
    {"/api/plan", NEEDS_SCHED, weft__plan_route},
    {"/api/timeline", NEEDS_SCHED, weft__timeline_route},
    {"/api/pause", NEEDS_CONTROL, weft__pause_route},
    {"/api/resume", NEEDS_CONTROL, weft__resume_route},
    {"/api/step", NEEDS_CONTROL, weft__step_route},
    {"/api/history", NEEDS_CONTROL, weft__history_route},
    {"/api/system", NEEDS_CONTROL, weft__system_route},
    {"/api/edit", NEEDS_CONTROL, weft__edit_route},
};

static void answer(struct request *request, const struct route *route) {
    json_t *const json = route->answer(request);
    if (is_refused(request) || request->type) {
        json_decref(json);
        return;
    }
    if (route->needs == NEEDS_WORLD)
        weft__set_key(request, json, "tick", weft__count_json(request->tick));
    weft__reply_json(request, json);
}

/// Returns a reference, or refuses.
static weft_snapshot *choose_snapshot(struct request *request) {
    const struct sample *const sample = weft__ask_sample(request->subject, SAMPLE_WORLD);
    if (!sample || sample->failed) {
        weft__reject(request, HTTP_UNAVAILABLE,
                     sample ? "no snapshot of this world could be taken; the program's log says why"
                            : "waiting for the program's next tick");
        return NULL;
    }
    request->sample = sample;
    request->tick = weft__count_argument(request, "tick", sample->tick, UINT64_MAX);
    if (is_refused(request)) return NULL;
    weft_snapshot *const snapshot = request->tick == sample->tick
                                        ? weft_snapshot_retain(sample->snapshot)
                                        : weft__history_find(request->subject, request->tick);
    if (!snapshot)
        weft__reject(request, HTTP_GONE, "tick %" PRIu64 " is not in the history", request->tick);
    return snapshot;
}

static void answer_in_turn(struct request *request, const struct route *route) {
    struct subject *const subject = request->subject;
    if (weft__subject_has_ended(request)) return;
    if (route->needs >= NEEDS_SCHED && !subject->sched) {
        weft__reject(request, HTTP_NOT_FOUND, "a save has no scheduler");
    } else {
        const uint64_t start = weft__thread_time_ns();
        weft_snapshot *const snapshot =
            route->needs == NEEDS_WORLD ? choose_snapshot(request) : NULL;
        request->contents = weft_snapshot_contents(snapshot);
        if (!is_refused(request)) answer(request, route);
        weft_snapshot_release(snapshot);
        if (route->needs <= NEEDS_WORLD)
            weft__charge_request(subject, weft__thread_time_ns() - start);
    }
}

static void answer_for_subject(struct request *request, const struct route *route) {
    const char *const name = weft__argument(request, "room");
    struct subject *const subject = request->subject = weft__subject_find(request->site->hub, name);
    if (!subject) {
        if (name) weft__reject(request, HTTP_NOT_FOUND, "there is no room \"%s\"", name);
        weft__reject(request, HTTP_NOT_FOUND, "the program has nothing to show now");
        return;
    }
    uv_mutex_lock(&subject->turn);
    answer_in_turn(request, route);
    uv_mutex_unlock(&subject->turn);
    weft__subject_release(subject);
}

static bool has_method(struct request *request, bool post) {
    if (request->is_post == post) return true;
    weft__reject(request, HTTP_BAD_METHOD, "%s takes %s", request->path, post ? "POST" : "GET");
    return false;
}

static bool is_allowed(struct request *request, bool controls) {
    const struct guard *const guard = &request->site->guard;
    if (!has_method(request, controls)) return false;
    if (controls && !guard->control)
        weft__reject(request, HTTP_FORBIDDEN, "the program has made this inspector read-only");
    if ((controls || guard->remote) && !request->has_token)
        weft__reject(request, HTTP_UNAUTHORIZED, "this needs the token that the program printed");
    return !is_refused(request);
}

static bool is_argument(const char *name) {
    static const char *const names[] = {"box",
                                        "charts",
                                        "colour_component",
                                        "colour_field",
                                        "colour_tag",
                                        "component",
                                        "from",
                                        "from_room",
                                        "id",
                                        "limit",
                                        "offset",
                                        "parent",
                                        "path",
                                        "room",
                                        "space",
                                        "summary",
                                        "text",
                                        "tick",
                                        "watch",
                                        "with",
                                        "without",
                                        "x",
                                        "y"};
    size_t left = sizeof names / sizeof *names;
    while (left && strcmp(names[left - 1], name) != 0) left--;
    return left;
}

/// A misspelt one would otherwise give the answer to another question.
static bool knows_arguments(struct request *request) {
    for (size_t i = 0; i < request->argument_count; i++) {
        const char *const name = request->arguments[i].name;
        if (*name && !is_argument(name))
            weft__reject(request, HTTP_BAD_REQUEST, "there is no argument \"%s\"", name);
    }
    return !is_refused(request);
}

static void send_metrics(struct request *request) {
    request->type = "text/plain; version=0.0.4; charset=utf-8";
    // Its size follows from the number of rooms, and not from anything that a client says.
    if (weft_runtime_write_metrics(request->site->hub->runtime, weft_buffer_sink(&request->reply)))
        weft__reject_no_memory(request);
}

static const struct page_file *find_file(const char *path) {
    if (path[0] != '/') return NULL;
    const struct page_file *file = weft__page_files;
    while (file->name && strcmp(file->name, path[1] ? path + 1 : "index.html") != 0) file++;
    return file->name ? file : NULL;
}

void weft__dispatch_request(struct request *request) {
    const struct site *const site = request->site;
    if (site->hub->runtime && strcmp(request->path, "/metrics") == 0) {
        if (site->metrics_only ? has_method(request, false) : is_allowed(request, false))
            send_metrics(request);
        return;
    }
    if (site->metrics_only) {
        weft__reject(request, HTTP_NOT_FOUND, "try GET /metrics");
        return;
    }
    for (const struct route *route = routes; route < routes + sizeof routes / sizeof *routes;
         route++) {
        if (strcmp(route->path, request->path) != 0) continue;
        if (!is_allowed(request, route->needs == NEEDS_CONTROL) || !knows_arguments(request))
            return;
        (route->needs == NEEDS_NOTHING ? answer : answer_for_subject)(request, route);
        return;
    }
    const struct page_file *const file = find_file(request->path);
    if (!file) {
        weft__reject(request, HTTP_NOT_FOUND, "there is nothing at %s", request->path);
    } else if (has_method(request, false)) {
        request->type = file->type;
        weft__reply_bytes(request, file->bytes, file->size);
    }
}
