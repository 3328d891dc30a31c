// A run goes on from the index of the last one's refusal, so that few stacks have to be unwound.
#include "test/memory/refusals.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "test/memory/stacks.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool counting;
static atomic_long live_blocks;
static _Thread_local bool is_spared;

static struct {
    enum refusal_manner manner;
    int frames;
    size_t runs, asked, first_to_unwind;
    bool refused;
    long blocks_before;
} sweep;

__attribute__((noinline)) bool is_refused(void) {
    if (!counting || is_spared) return false;
    pthread_mutex_lock(&lock);
    bool refuses = sweep.refused && sweep.manner == LASTING;
    if (!sweep.refused && sweep.asked++ >= sweep.first_to_unwind && stack_is_new(sweep.frames)) {
        refuses = sweep.refused = true;
        sweep.first_to_unwind = sweep.asked;
        stack_log();
    }
    pthread_mutex_unlock(&lock);
    if (refuses) errno = ENOMEM;
    return refuses;
}

void sweep_begin(enum refusal_manner manner, int frames) {
    memset(&sweep, 0, sizeof sweep);
    sweep.manner = manner;
    sweep.frames = frames;
    stacks_forget();
}

bool sweep_next(void) {
    const long leaked = sweep.runs ? live_blocks - sweep.blocks_before : 0;
    cr_assert_eq(leaked, 0, "run %zu leaked %ld blocks", sweep.runs, leaked);
    if (sweep.runs && !sweep.refused) {
        cr_assert(sweep.runs > 1, "nothing was allocated");
        return false;
    }
    sweep.runs++;
    sweep.asked = 0;
    sweep.refused = false;
    sweep.blocks_before = live_blocks;
    return true;
}

void refusals_on(void) {
    counting = true;
}

bool refusals_off(void) {
    counting = false;
    pthread_mutex_lock(&lock);
    const bool refused = sweep.refused;
    pthread_mutex_unlock(&lock);
    return refused;
}

void spare_this_thread(bool spared) {
    is_spared = spared;
}

static void *counted(void *memory) {
    live_blocks += memory != NULL;
    return memory;
}

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker's names.
#define WRAP(Result, name, parameters, arguments)                                                  \
    Result __real_##name parameters;                                                               \
    Result __wrap_##name parameters;                                                               \
    Result __wrap_##name parameters {                                                              \
        return is_refused() ? NULL : counted(__real_##name arguments);                             \
    }

WRAP(void *, malloc, (size_t size), (size))
WRAP(void *, calloc, (size_t count, size_t size), (count, size))
WRAP(void *, aligned_alloc, (size_t alignment, size_t size), (alignment, size))
WRAP(char *, strdup, (const char *text), (text))
WRAP(char *, strndup, (const char *text, size_t size), (text, size))
WRAP(FILE *, open_memstream, (char **text, size_t *size), (text, size))

void *__real_realloc(void *memory, size_t size);
void *__wrap_realloc(void *memory, size_t size);
void *__wrap_realloc(void *memory, size_t size) {
    if (is_refused()) return NULL;
    return memory ? __real_realloc(memory, size) : counted(__real_realloc(NULL, size));
}

void __real_free(void *memory);
void __wrap_free(void *memory);
void __wrap_free(void *memory) {
    live_blocks -= memory != NULL;
    __real_free(memory);
}

void *spared_malloc(size_t size) {
    return counted(__real_malloc(size));
}
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)
