// The public calls.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/inspect/hooks.h"
#include "runtime/inspect/http.h"
#include "runtime/inspect/subject.h"
#include "runtime/private_api.h"
#include "sched/private_api.h"

enum { RANDOM_TOKEN_LENGTH = 32 };

struct weft_inspector {
    struct site site;
    _Atomic(struct http_server *) server;
    bool visits; // The runtime has its visitor.
    uint16_t port;
    char url[WEFT_MAX_INSPECT_TOKEN + 128];
};

/// Returns false.
__attribute__((format(printf, 3, 4))) static bool
fail(const weft_inspector_desc *desc, weft_status status, const char *format, ...) {
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (desc->diagnostics.report)
        desc->diagnostics.report(desc->diagnostics.user, status, message);
    else
        (void)fprintf(stderr, "weft: %s\n", message);
    return false;
}

static bool no_memory(const weft_inspector_desc *desc) {
    return fail(desc, WEFT_ERR_NO_MEMORY, "there is no memory for an inspector");
}

static bool is_token(const char *text) {
    const size_t length =
        strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~");
    return length && length <= WEFT_MAX_INSPECT_TOKEN && !text[length];
}

static const char *fault_of(const weft_inspector_desc *desc) {
    if (!!desc->sched + !!desc->runtime + (desc->saves && desc->save_count) != 1)
        return "needs just one of .sched, .runtime and .saves";
    if (desc->metrics_only && !desc->runtime) return "needs a .runtime for .metrics_only";
    if (desc->token && !is_token(desc->token))
        return "takes a token of 1 to 128 letters, digits and \"-._~\"";
    if (desc->host_name && strlen(desc->host_name) > MAX_HOST_NAME)
        return "takes a .host_name of at most 253 characters";
    for (size_t i = 0; desc->saves && i < desc->save_count; i++) {
        if (desc->saves[i].reserved[0] || desc->saves[i].reserved[1])
            return "got a save whose .reserved is not zero";
        if (!desc->saves[i].name || !desc->saves[i].snapshot)
            return "needs a name and a snapshot for each save";
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (strcmp(desc->saves[earlier].name, desc->saves[i].name) == 0)
                return "needs a different name for each save";
        }
    }
    return NULL;
}

static bool resolve(weft_inspector_desc *desc, const weft_inspector_desc *given, size_t size) {
    if (given) memcpy(desc, given, size < sizeof *desc ? size : sizeof *desc);
    for (size_t i = sizeof *desc; given && i < size; i++) {
        if (((const char *)given)[i])
            return fail(desc, WEFT_ERR_VERSION,
                        "weft_inspector_create got a newer Weft's descriptor");
    }
    if (!desc->title) desc->title = "Weft";
    if (!desc->host || strcmp(desc->host, "localhost") == 0) desc->host = "127.0.0.1";
    const char *const fault = fault_of(desc);
    return !fault || fail(desc, WEFT_ERR_INVALID, "an inspector %s", fault);
}

static bool write_random_hex(char *text, size_t length) {
    if (uv_random(NULL, NULL, text, length, 0, NULL) != 0) return false;
    for (size_t i = 0; i < length; i++) text[i] = "0123456789abcdef"[text[i] & 15];
    return true;
}

static bool make_site(struct site *site, const weft_inspector_desc *desc) {
    struct guard *const guard = &site->guard;
    bool loopback;
    if (!weft__is_address(desc->host, &loopback)) {
        return fail(desc, WEFT_ERR_INVALID, "cannot listen on \"%s\": give an IPv4 or IPv6 address",
                    desc->host);
    }
    site->metrics_only = desc->metrics_only;
    guard->control = desc->control && !desc->saves;
    guard->remote = !loopback;
    if (desc->host_name) memcpy(guard->host_name, desc->host_name, strlen(desc->host_name));
    const bool needs_token = !desc->metrics_only && (guard->control || guard->remote);
    if (needs_token && desc->token) memcpy(guard->token, desc->token, strlen(desc->token));
    if (!write_random_hex(site->instance, sizeof site->instance - 1) ||
        (needs_token && !desc->token && !write_random_hex(guard->token, RANDOM_TOKEN_LENGTH))) {
        return fail(desc, WEFT_ERR_OS, "the system has no random bytes for the inspector");
    }
    site->title = strdup(desc->title);
    site->hub = weft__hub_create(desc);
    return (site->title && site->hub) || no_memory(desc);
}

static void note_tick(const weft_saved_system *system, void *user) {
    uint64_t *const tick = user;
    if (system->next_tick > *tick) *tick = system->next_tick;
}

static bool add_save(struct hub *hub, const weft_inspected_save *save) {
    struct sample *const sample = calloc(1, sizeof *sample);
    struct subject *const subject = sample ? weft__subject_create(hub, save->name, NULL) : NULL;
    if (!subject) {
        free(sample);
        return false;
    }
    sample->snapshot = weft_snapshot_retain(save->snapshot);
    sample->version = subject->version;
    (void)weft_snapshot_each_system(save->snapshot, note_tick, &sample->tick);
    subject->samplers[SAMPLE_WORLD].current = sample;
    subject->next_tick = sample->tick;
    subject->entities = weft_snapshot_count(save->snapshot);
    subject->paused = true;
    weft__subject_publish(subject);
    return true;
}

static bool attach(weft_inspector *inspector, const weft_inspector_desc *desc) {
    struct hub *const hub = inspector->site.hub;
    weft_status status = WEFT_OK;
    for (size_t i = 0; desc->saves && i < desc->save_count && !status; i++)
        status = add_save(hub, &desc->saves[i]) ? WEFT_OK : WEFT_ERR_NO_MEMORY;
    struct subject *subject;
    if (desc->sched) status = weft__observe(hub, desc->sched, "world", (weft_room){0}, &subject);
    if (desc->runtime && !desc->metrics_only) {
        status = weft_runtime_set_visitor(desc->runtime, weft__visit_room, hub);
        inspector->visits = !status;
    }
    if (status == WEFT_ERR_NO_MEMORY) return no_memory(desc);
    return !status || fail(desc, status, "cannot attach an inspector: %s",
                           status == WEFT_ERR_DUPLICATE ? "it has one already"
                                                        : "the scheduler is not between ticks");
}

static bool listen_at(weft_inspector *inspector, const weft_inspector_desc *desc) {
    struct http_server *server;
    inspector->port = desc->port;
    const int error = weft__http_start(&inspector->site, desc->host, &inspector->port, &server);
    if (error == UV_ENOMEM) return no_memory(desc);
    if (error) {
        return fail(desc, WEFT_ERR_OS, "cannot listen on %s port %u: %s", desc->host, desc->port,
                    uv_strerror(error));
    }
    inspector->server = server;
    const char *const token = inspector->site.guard.token;
    const char *const host = strcmp(desc->host, "0.0.0.0") == 0 ? "127.0.0.1"
                             : strcmp(desc->host, "::") == 0    ? "::1"
                                                                : desc->host;
    const bool v6 = strchr(host, ':');
    // After the '#', the token stays in the browser until the page sends it.
    (void)snprintf(inspector->url, sizeof inspector->url, "http://%s%s%s:%u/%s%s", v6 ? "[" : "",
                   host, v6 ? "]" : "", inspector->port,
                   desc->metrics_only ? "metrics"
                   : *token           ? "#token="
                                      : "",
                   token);
    return true;
}

weft_inspector *weft_inspector_create_sized(const weft_inspector_desc *given, size_t desc_size) {
    weft_inspector_desc desc = {0};
    if (!resolve(&desc, given, desc_size)) return NULL;
    weft_inspector *const inspector = calloc(1, sizeof *inspector);
    if (!inspector) no_memory(&desc);
    if (inspector && make_site(&inspector->site, &desc) && attach(inspector, &desc) &&
        listen_at(inspector, &desc)) {
        return inspector;
    }
    weft_inspector_destroy(inspector);
    return NULL;
}

const char *weft_inspector_url(const weft_inspector *inspector) {
    return inspector ? inspector->url : "";
}

uint16_t weft_inspector_port(const weft_inspector *inspector) {
    return inspector ? inspector->port : 0;
}

void weft_inspector_poll(weft_inspector *inspector) {
    if (!inspector || inspector->site.hub->runtime) return;
    struct subject *const subject = weft__subject_find(inspector->site.hub, NULL);
    if (!subject) return;
    if (subject->sched) (void)weft_sched_observe(subject->sched);
    weft__subject_release(subject);
}

void weft_inspector_stop(weft_inspector *inspector) {
    if (!inspector || !inspector->site.hub) return;
    weft__hub_close(inspector->site.hub);
    weft__http_stop(atomic_exchange(&inspector->server, NULL));
}

/// Rooms end by themselves, at their last visit.
static void end_subjects(struct hub *hub) {
    for (struct subject *subject; !hub->runtime && (subject = weft__subject_find(hub, NULL));) {
        weft_status status = WEFT_OK;
        if (subject->sched)
            status = weft_sched_set_observer(subject->sched, NULL);
        else
            weft__subject_end(subject);
        weft__subject_release(subject);
        if (status) return; // It is ticking, and keeps the hub until it is destroyed.
    }
}

void weft_inspector_destroy(weft_inspector *inspector) {
    if (!inspector) return;
    struct hub *const hub = inspector->site.hub;
    weft_inspector_stop(inspector);
    if (hub && inspector->visits) (void)weft_runtime_set_visitor(hub->runtime, NULL, NULL);
    if (hub) {
        end_subjects(hub);
        weft__hub_release(hub);
    }
    free(inspector->site.title);
    free(inspector);
}
