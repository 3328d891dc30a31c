// Each of these replies with the subject's status, once the change has taken effect.
#include "runtime/inspect/routes/control.h"

#include "runtime/inspect/ask.h"
#include "runtime/inspect/history.h"
#include "runtime/inspect/routes/status.h"

static json_t *set_pace(struct request *request, enum pace pace) {
    if (!weft__ask_pace(request->subject, pace)) request->status = HTTP_ACCEPTED;
    return weft__status_route(request);
}

json_t *weft__pause_route(struct request *request) {
    return set_pace(request, PACE_PAUSE);
}

json_t *weft__resume_route(struct request *request) {
    return set_pace(request, PACE_RESUME);
}

json_t *weft__step_route(struct request *request) {
    return set_pace(request, PACE_STEP);
}

json_t *weft__run_between_ticks(struct request *request, void (*run)(void *request)) {
    if (!weft__ask_task(request->subject, run, request)) {
        return weft__reject(request, HTTP_UNAVAILABLE,
                            "the program did not come to a tick in time, and nothing was changed");
    }
    return is_refused(request) ? NULL : weft__status_route(request);
}

static void switch_history(void *user) {
    const struct request *const request = user;
    weft__history_switch(request->subject, json_is_true(json_object_get(request->body, "on")),
                         NULL);
}

json_t *weft__history_route(struct request *request) {
    if (!json_is_boolean(json_object_get(request->body, "on")))
        return weft__reject(request, HTTP_BAD_REQUEST, "give \"on\": true or false");
    return weft__run_between_ticks(request, switch_history);
}

static void switch_system(void *user) {
    struct request *const request = user;
    weft_sched *const sched = request->subject->sched;
    const char *const name = json_string_value(json_object_get(request->body, "name"));
    const weft_system system = weft_sched_find(sched, name);
    if (!system.id)
        weft__reject(request, HTTP_NOT_FOUND, "there is no system \"%s\"", name);
    else if (weft_sched_set_enabled(sched, system,
                                    json_is_true(json_object_get(request->body, "enabled"))))
        weft__reject(request, HTTP_CONFLICT,
                     "it could not be switched; the program's log says why");
}

json_t *weft__system_route(struct request *request) {
    if (!json_is_string(json_object_get(request->body, "name")) ||
        !json_is_boolean(json_object_get(request->body, "enabled"))) {
        return weft__reject(request, HTTP_BAD_REQUEST,
                            "give a \"name\", and \"enabled\": true or false");
    }
    return weft__run_between_ticks(request, switch_system);
}
