// A signal only posts a semaphore. A thread then stops the inspector, which may be holding the
// ticking thread in a pause.
#include "perf/inspection.h"

#include "perf/output.h"

#ifdef WEFT_HAS_INSPECT

#include "perf/scenes/arena.h"
#include "perf/timing.h"
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <uv.h>
#include <weft/inspect.h>

static struct {
    weft_inspector *inspector;
    bool paced, has_thread;
    uint64_t due_ns;
    uv_sem_t ending;
    uv_thread_t thread;
    atomic_bool interrupted;
} watched;

static void on_signal(int number) {
    (void)number;
    uv_sem_post(&watched.ending);
}

static void stop_when_told(void *unused) {
    (void)unused;
    uv_sem_wait(&watched.ending);
    watched.interrupted = true;
    weft_inspector_stop(watched.inspector);
}

static void handle_signals(void (*handler)(int)) {
    const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART | SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

bool inspection_open(uint64_t port, weft_sched *sched, const char *title, bool paced) {
    if (port == NO_INSPECTION) return true;
    watched.inspector =
        weft_inspector_create(&(weft_inspector_desc){.sched = sched,
                                                     .title = title,
                                                     .port = (uint16_t)port,
                                                     .control = true,
                                                     .token = getenv("WEFT_TOKEN")});
    if (!watched.inspector) return false;
    watched.paced = paced;
    watched.has_thread = uv_sem_init(&watched.ending, 0) == 0 &&
                         uv_thread_create(&watched.thread, stop_when_told, NULL) == 0;
    if (!watched.has_thread) return complain("cannot start a thread for the inspector");
    handle_signals(on_signal);
    fprintf(stderr, "inspector at %s\n", weft_inspector_url(watched.inspector));
    return true;
}

bool inspection_wait(void) {
    if (!watched.inspector) return true;
    if (watched.paced) {
        const uint64_t now = now_ns();
        if (watched.due_ns < now) watched.due_ns = now;
        uv_sleep((unsigned)((watched.due_ns - now) / 1000000));
        watched.due_ns += (uint64_t)(ARENA_DT * 1e9);
    }
    // Here and not in the tick, so that a pause is not measured.
    weft_inspector_poll(watched.inspector);
    return !watched.interrupted;
}

void inspection_close(void) {
    if (watched.has_thread) {
        handle_signals(SIG_DFL);
        uv_sem_post(&watched.ending);
        uv_thread_join(&watched.thread);
        uv_sem_destroy(&watched.ending);
    }
    weft_inspector_destroy(watched.inspector);
    watched.inspector = NULL;
    watched.has_thread = false;
}

#else

bool inspection_open(uint64_t port, weft_sched *sched, const char *title, bool paced) {
    (void)sched, (void)title, (void)paced;
    return port == NO_INSPECTION ||
           complain("this build has no inspector; install "
                    "libmicrohttpd-dev and libjansson-dev, and build again");
}

bool inspection_wait(void) {
    return true;
}

void inspection_close(void) {}

#endif
