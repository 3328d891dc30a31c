// These routes touch no world, unless a status is asked to watch it.
#include "runtime/inspect/routes/status.h"

#include <math.h>

#include "runtime/inspect/ask.h"
#include "runtime/inspect/history.h"
#include "runtime/inspect/subject.h"
#include "runtime/inspect/text.h"

enum { ROOMS_IN_PAGE = 24, MAX_ROOMS_IN_PAGE = 1000 };

json_t *weft__session_route(struct request *request) {
    const struct site *const site = request->site;
    struct subject *first;
    size_t rooms;
    const bool found = weft__subjects_list(site->hub, 0, &first, 1, &rooms);
    const char *const kind = site->hub->runtime       ? "runtime"
                             : found && !first->sched ? "saves"
                                                      : "scheduler";
    if (found) weft__subject_release(first);
    return json_pack("{so ss ss sb sb so}", "title", weft__text_json(site->title), "instance",
                     site->instance, "kind", kind, "control", site->guard.control, "token",
                     request->has_token, "rooms", weft__count_json(rooms));
}

static json_t *chart_of(struct request *request, const _Atomic float *ring, uint64_t ticks_run) {
    json_t *const chart = json_array();
    for (uint64_t i = ticks_run > CHART_TICKS ? ticks_run - CHART_TICKS : 0; i < ticks_run; i++)
        weft__add_element(request, chart, json_integer(llroundf(ring[i % CHART_TICKS] * 1e6f)));
    return chart;
}

static json_t *subject_json(struct request *request, const struct subject *subject, bool charts) {
    json_t *const json = json_pack(
        "{ss so so sb}", "name", subject->name, "tick", weft__count_json(subject->next_tick),
        "entities", weft__count_json(subject->entities), "paused", (int)subject->paused);
    if (subject->room.id) {
        weft__set_key(request, json, "period_ns", weft__count_json(subject->period_ns));
        weft__set_key(request, json, "overloaded", json_boolean(subject->overloaded));
    }
    const uint64_t ticks_run = subject->ticks_run;
    if (charts)
        weft__set_key(request, json, "tick_ns", chart_of(request, subject->tick_ms, ticks_run));
    if (charts && subject->room.id)
        weft__set_key(request, json, "lateness_ns", chart_of(request, subject->late_ms, ticks_run));
    return json;
}

json_t *weft__rooms_route(struct request *request) {
    const bool charts = weft__count_argument(request, "charts", 0, 1);
    const size_t offset = weft__count_argument(request, "offset", 0, UINT32_MAX);
    const size_t limit =
        weft__count_argument(request, "limit", ROOMS_IN_PAGE, charts ? 100 : MAX_ROOMS_IN_PAGE);
    struct subject *listed[MAX_ROOMS_IN_PAGE];
    size_t total;
    const size_t count = weft__subjects_list(request->site->hub, offset, listed, limit, &total);
    json_t *const rooms = json_array();
    for (size_t i = 0; i < count; i++) {
        weft__add_element(request, rooms, subject_json(request, listed[i], charts));
        weft__subject_release(listed[i]);
    }
    return json_pack("{so so}", "total", weft__count_json(total), "rooms", rooms);
}

static json_t *history_json(struct subject *subject) {
    uv_mutex_lock(&subject->hub->lock);
    const struct history history = subject->history;
    uv_mutex_unlock(&subject->hub->lock);
    return json_pack("{sb so so so so ss?}", "on", history.on, "first",
                     weft__count_json(history.first_tick), "count", weft__count_json(history.count),
                     "bytes", weft__count_json(history.bytes), "budget",
                     weft__count_json(weft__history_budget(subject)), "problem", history.problem);
}

json_t *weft__status_route(struct request *request) {
    struct subject *const subject = request->subject;
    const bool charts = weft__count_argument(request, "charts", 0, 1);
    const struct sample *const sample = weft__count_argument(request, "watch", 0, 1)
                                            ? weft__ask_sample(subject, SAMPLE_WORLD)
                                            : NULL;
    json_t *const json = subject_json(request, subject, charts);
    weft__set_key(request, json, "instance", json_string(request->site->instance));
    weft__set_key(request, json, "version",
                  weft__count_json(sample ? sample->version : subject->version));
    weft__set_key(request, json, "history", history_json(subject));
    return json;
}
