// Records zones. Each thread appends to blocks of its own, and publishes each zone with one store.
// Nothing moves or is freed before the trace is, so readers need no lock either.
#include "sched/trace/trace.h"

#include <stdio.h>

#include "ecs/base/memory.h"
#include "ecs/base/text.h"

enum { BLOCK_SIZE = 16 << 10, NAME_SLOTS = 256, DEFAULT_MAX_BYTES = 64 << 20 };

typedef struct zone_record {
    weft_zone zone;
    uint64_t begin_ns;
    _Atomic uint64_t end_ns; // UINT64_MAX while it is open.
} zone_record;

// Records grow from the front, and their names from the back.
typedef struct zone_block {
    _Atomic(struct zone_block *) next;
    _Atomic size_t count;
    char *names;
    zone_record records[];
} zone_block;

typedef struct thread_log {
    _Alignas(CACHE_LINE) _Atomic(zone_block *) first;
    zone_block *last;
    _Atomic uint64_t dropped;
    const char *names[NAME_SLOTS]; // Recent copies, by the address that they were copied from.
} thread_log;

typedef struct thread_slot {
    _Atomic uint64_t id; // 0 while it is free.
    thread_log *log;     // Only that thread reads it.
} thread_slot;

struct weft_trace {
    weft_trace_desc desc;
    uint64_t origin_ns;
    _Atomic bool paused;
    _Atomic size_t bytes_left;
    _Atomic uint32_t thread_count;
    _Atomic uint64_t homeless; // Zones dropped by threads that have no log.
    _Atomic(thread_log *) logs[WEFT_MAX_TRACE_THREADS];
    thread_slot slots[WEFT_MAX_TRACE_THREADS];
};

static weft_status report(const weft_diagnostics *to, weft_status status, const char *message) {
    if (to && to->report) {
        to->report(to->user, status, message);
    } else {
        fprintf(stderr, "weft: %s\n", message);
    }
    return status;
}

weft_status weft__trace_fail(const weft_trace *trace, weft_status status, const char *message) {
    return report(trace ? &trace->desc.diagnostics : NULL, status, message);
}

// Takes memory within the bound. A refusal uses the bound up, so that it is not asked for again.
static void *allocate_bounded(weft_trace *trace, size_t size) {
    size_t left = atomic_load_explicit(&trace->bytes_left, memory_order_relaxed);
    do {
        if (left < size) return NULL;
    } while (!atomic_compare_exchange_weak(&trace->bytes_left, &left, left - size));
    void *const memory = weft__allocate(&trace->desc.allocator, size, CACHE_LINE);
    if (!memory) atomic_store(&trace->bytes_left, 0);
    return memory;
}

static thread_log *make_log(weft_trace *trace) {
    thread_log *const log = allocate_bounded(trace, sizeof *log);
    if (!log) return NULL;
    memset(log, 0, sizeof *log);
    atomic_store(&trace->logs[atomic_fetch_add(&trace->thread_count, 1)], log);
    return log;
}

static thread_log *own_log(weft_trace *trace) {
    const uint64_t id = weft__thread_id();
    const size_t home = mix64(id) % WEFT_MAX_TRACE_THREADS;
    for (size_t probe = 0; probe < WEFT_MAX_TRACE_THREADS; probe++) {
        thread_slot *const slot = &trace->slots[(home + probe) % WEFT_MAX_TRACE_THREADS];
        uint64_t owner = atomic_load_explicit(&slot->id, memory_order_relaxed);
        if (owner == id) return slot->log;
        if (!owner && atomic_compare_exchange_strong(&slot->id, &owner, id)) {
            return slot->log = make_log(trace);
        }
    }
    return NULL;
}

// Returns the log's last block, with room for a record and `name_size` bytes.
static zone_block *make_room(weft_trace *trace, thread_log *log, size_t name_size) {
    zone_block *block = log->last;
    if (block) {
        const size_t count = atomic_load_explicit(&block->count, memory_order_relaxed);
        const size_t room = (size_t)(block->names - (char *)&block->records[count]);
        if (room >= sizeof(zone_record) + name_size) return block;
    }
    block = allocate_bounded(trace, BLOCK_SIZE);
    if (!block) return NULL;
    atomic_init(&block->next, NULL);
    atomic_init(&block->count, 0);
    block->names = (char *)block + BLOCK_SIZE;
    atomic_store(log->last ? &log->last->next : &log->first, block);
    return log->last = block;
}

static zone_record *append(weft_trace *trace, thread_log *log, const weft_zone *zone) {
    const char *const name = zone->name ? zone->name : "";
    const char **const copy = &log->names[mix64((uintptr_t)name) % NAME_SLOTS];
    // The text decides, since a freed name's address can come back with another.
    const bool known = *copy && strcmp(*copy, name) == 0;
    const size_t name_size = known ? 0 : (size_t)weft__text_prefix(name, WEFT_MAX_NAME) + 1;
    zone_block *const block = make_room(trace, log, name_size);
    if (!block) return NULL;
    if (!known) {
        *copy = block->names -= name_size;
        memcpy(block->names, name, name_size - 1);
        block->names[name_size - 1] = '\0';
    }
    const size_t count = atomic_load_explicit(&block->count, memory_order_relaxed);
    zone_record *const record = &block->records[count];
    record->zone = (weft_zone){zone->kind, *copy, zone->detail};
    atomic_init(&record->end_ns, UINT64_MAX);
    record->begin_ns = weft__now_ns();
    // Release: a reader that loads this count sees the record and its name.
    atomic_store_explicit(&block->count, count + 1, memory_order_release);
    return record;
}

static uint64_t begin_zone(void *user, const weft_zone *zone) {
    weft_trace *const trace = user;
    if (atomic_load_explicit(&trace->paused, memory_order_relaxed)) return 0;
    thread_log *const log = own_log(trace);
    const zone_record *const record = log ? append(trace, log, zone) : NULL;
    if (!record) {
        atomic_fetch_add_explicit(log ? &log->dropped : &trace->homeless, 1, memory_order_relaxed);
    }
    return (uintptr_t)record;
}

static void end_zone(void *user, uint64_t token) {
    (void)user;
    zone_record *const record = (zone_record *)(uintptr_t)token;
    if (record) atomic_store_explicit(&record->end_ns, weft__now_ns(), memory_order_relaxed);
}

static bool resolve(weft_trace_desc *resolved, const weft_trace_desc *desc, size_t desc_size) {
    if (desc) memcpy(resolved, desc, min_size(desc_size, sizeof *desc));
    if (!resolved->max_bytes) resolved->max_bytes = DEFAULT_MAX_BYTES;
    for (size_t i = sizeof *desc; desc && i < desc_size; i++) {
        if (!((const char *)desc)[i]) continue;
        report(&resolved->diagnostics, WEFT_ERR_VERSION,
               "the trace's descriptor sets members of a newer Weft; link that version");
        return false;
    }
    if (!resolved->allocator.allocate == !resolved->allocator.release) return true;
    report(&resolved->diagnostics, WEFT_ERR_INVALID,
           "the trace's allocator has only one function; give both or neither");
    return false;
}

weft_trace *weft_trace_create_sized(const weft_trace_desc *desc, size_t desc_size) {
    weft_trace_desc resolved = {0};
    if (!resolve(&resolved, desc, desc_size)) return NULL;
    resolved.allocator = weft__allocator_or_default(resolved.allocator);
    weft_trace *const trace = NEW(&resolved.allocator, weft_trace, 1);
    if (!trace) {
        report(&resolved.diagnostics, WEFT_ERR_NO_MEMORY,
               "the allocator has no memory for a trace");
        return NULL;
    }
    trace->desc = resolved;
    trace->origin_ns = weft__now_ns();
    atomic_init(&trace->bytes_left, resolved.max_bytes);
    return trace;
}

void weft_trace_destroy(weft_trace *trace) {
    if (!trace) return;
    const weft_allocator memory = trace->desc.allocator;
    for (uint32_t thread = 0; thread < trace->thread_count; thread++) {
        for (zone_block *block = trace->logs[thread]->first, *next; block; block = next) {
            next = block->next;
            weft__release(&memory, block, BLOCK_SIZE);
        }
        weft__release(&memory, trace->logs[thread], sizeof(thread_log));
    }
    weft__release(&memory, trace, sizeof *trace);
}

weft_profiler weft_trace_profiler(weft_trace *trace) {
    return trace ? (weft_profiler){begin_zone, end_zone, trace} : (weft_profiler){0};
}

void weft_trace_set_paused(weft_trace *trace, bool paused) {
    if (trace) atomic_store(&trace->paused, paused);
}

uint64_t weft_trace_dropped(const weft_trace *trace) {
    if (!trace) return 0;
    uint64_t dropped = trace->homeless;
    for (uint32_t thread = 0; thread < trace->thread_count; thread++) {
        const thread_log *const log = trace->logs[thread];
        if (log) dropped += log->dropped;
    }
    return dropped;
}

static void visit_log(const weft_trace *trace, uint32_t thread, uint64_t now,
                      weft_trace_zone_fn *visit, void *user) {
    const thread_log *const log = trace->logs[thread];
    for (const zone_block *block = log ? log->first : NULL; block; block = block->next) {
        for (size_t i = 0; i < block->count; i++) {
            const zone_record *const record = &block->records[i];
            if (record->begin_ns > now) return;
            const uint64_t end = record->end_ns;
            const weft_trace_zone zone = {record->zone, thread, record->begin_ns - trace->origin_ns,
                                          (end < now ? end : now) - trace->origin_ns};
            visit(&zone, user);
        }
    }
}

weft_status weft_trace_each(const weft_trace *trace, weft_trace_zone_fn *visit, void *user) {
    if (!trace || !visit) {
        return weft__trace_fail(trace, WEFT_ERR_INVALID,
                                "weft_trace_each() needs a trace and a function");
    }
    const uint64_t now = weft__now_ns();
    for (uint32_t thread = 0; thread < trace->thread_count; thread++) {
        visit_log(trace, thread, now, visit, user);
    }
    return WEFT_OK;
}
