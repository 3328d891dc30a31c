// A subject's struct outlasts its end for as long as requests hold it, but then has nothing of the
// world.
#include "runtime/inspect/subject.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/inspect/history.h"
#include "runtime/inspect/sample.h"
#include "runtime/inspect/text.h"

enum { DEFAULT_HISTORY_BYTES = 256 << 20 };

struct hub *weft__hub_create(const weft_inspector_desc *desc) {
    struct hub *const hub = calloc(1, sizeof *hub);
    if (!hub) return NULL;
    hub->runtime = desc->runtime;
    hub->starts_history = desc->history;
    hub->history_bytes = desc->history_bytes ? desc->history_bytes : DEFAULT_HISTORY_BYTES;
    hub->references = 1;
    TAILQ_INIT(&hub->subjects);
    if (uv_mutex_init(&hub->lock) == 0) {
        if (uv_cond_init(&hub->changed) == 0) return hub;
        uv_mutex_destroy(&hub->lock);
    }
    free(hub);
    return NULL;
}

void weft__hub_close(struct hub *hub) {
    uv_mutex_lock(&hub->lock);
    hub->closed = true;
    uv_cond_broadcast(&hub->changed);
    uv_mutex_unlock(&hub->lock);
}

void weft__hub_release(struct hub *hub) {
    uv_mutex_lock(&hub->lock);
    const bool last = --hub->references == 0;
    uv_mutex_unlock(&hub->lock);
    if (!last) return;
    uv_cond_destroy(&hub->changed);
    uv_mutex_destroy(&hub->lock);
    free(hub);
}

struct subject *weft__subject_create(struct hub *hub, const char *name, weft_sched *sched) {
    struct subject *const subject = calloc(1, sizeof *subject);
    char *const valid = weft__valid_text(name, SIZE_MAX);
    if (!subject || !valid || uv_mutex_init(&subject->turn) != 0) {
        free(subject);
        free(valid);
        return NULL;
    }
    subject->hub = hub;
    subject->name = valid;
    subject->sched = sched;
    subject->references = 1;
    subject->version = 1;
    subject->attention = true;
    uv_mutex_lock(&hub->lock);
    hub->references++;
    uv_mutex_unlock(&hub->lock);
    return subject;
}

void weft__subject_publish(struct subject *subject) {
    struct hub *const hub = subject->hub;
    if (subject->sched && hub->starts_history) weft__history_switch(subject, true, NULL);
    uv_mutex_lock(&hub->lock);
    TAILQ_INSERT_TAIL(&hub->subjects, subject, link);
    hub->subject_count++;
    uv_mutex_unlock(&hub->lock);
}

struct subject *weft__subject_find(struct hub *hub, const char *name) {
    uv_mutex_lock(&hub->lock);
    struct subject *subject = TAILQ_FIRST(&hub->subjects);
    while (subject && name && strcmp(subject->name, name) != 0) subject = TAILQ_NEXT(subject, link);
    if (subject) subject->references++;
    uv_mutex_unlock(&hub->lock);
    return subject;
}

size_t weft__subjects_list(struct hub *hub, size_t offset, struct subject **listed, size_t count,
                           size_t *total) {
    size_t index = 0, found = 0;
    uv_mutex_lock(&hub->lock);
    for (struct subject *subject = TAILQ_FIRST(&hub->subjects); subject && found < count;
         subject = TAILQ_NEXT(subject, link)) {
        if (index++ < offset) continue;
        subject->references++;
        listed[found++] = subject;
    }
    *total = hub->subject_count;
    uv_mutex_unlock(&hub->lock);
    return found;
}

void weft__subject_drop_samples(struct subject *subject) {
    for (struct sampler *each = subject->samplers; each < subject->samplers + SAMPLE_KINDS;
         each++) {
        uv_mutex_lock(&subject->hub->lock);
        struct sample *const fresh = each->fresh;
        each->fresh = NULL;
        uv_mutex_unlock(&subject->hub->lock);
        weft__sample_free(fresh);
        weft__sample_free(each->current);
        each->current = NULL;
    }
    subject->unused_ns = 0;
}

void weft__subject_end(struct subject *subject) {
    struct hub *const hub = subject->hub;
    uv_mutex_lock(&hub->lock);
    subject->ended = true;
    TAILQ_REMOVE(&hub->subjects, subject, link);
    hub->subject_count--;
    uv_cond_broadcast(&hub->changed);
    uv_mutex_unlock(&hub->lock);

    uv_mutex_lock(&subject->turn);
    weft__subject_drop_samples(subject);
    weft__history_switch(subject, false, NULL);
    uv_mutex_unlock(&subject->turn);
    weft__subject_release(subject);
}

void weft__subject_release(struct subject *subject) {
    struct hub *const hub = subject->hub;
    uv_mutex_lock(&hub->lock);
    const bool last = --subject->references == 0;
    uv_mutex_unlock(&hub->lock);
    if (!last) return;
    uv_mutex_destroy(&subject->turn);
    free(subject->name);
    free(subject);
    weft__hub_release(hub);
}
