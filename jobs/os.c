// The pool's calls into Linux: clock, futex, memory maps, threads, affinity and small files.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "jobs/os.h"

#ifndef _WIN32
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

uint64_t weft__os_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

void weft__os_yield(void) {
    sched_yield();
}

void weft__os_nap(void) {
    nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
}

void weft__os_futex_wait(const uint32_t *word, uint32_t expected) {
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, NULL, NULL, 0);
}

void weft__os_futex_wake(const uint32_t *word) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

void weft__os_lock(os_lock *lock) {
    pthread_mutex_lock(lock);
}

bool weft__os_try_lock(os_lock *lock) {
    return pthread_mutex_trylock(lock) == 0;
}

void weft__os_unlock(os_lock *lock) {
    pthread_mutex_unlock(lock);
}

void weft__os_lock_free(os_lock *lock) {
    pthread_mutex_destroy(lock);
}

void *weft__os_allocate(size_t size, size_t alignment) {
    void *memory = NULL;
    if (alignment < sizeof memory) alignment = sizeof memory;
    return posix_memalign(&memory, alignment, size) == 0 ? memory : NULL;
}

void weft__os_release(void *memory) {
    free(memory);
}

size_t weft__os_page_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

static void *map(size_t size, int flags) {
    void *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void *weft__os_map(size_t size, size_t alignment) {
    const size_t page = weft__os_page_size(), slack = alignment > page ? alignment : 0;
    if (size > SIZE_MAX - page - slack) return NULL;
    size = (size + page - 1) / page * page;
    char *const mapping = map(size + slack, 0);
    if (!mapping) return NULL;
    const size_t before = -(uintptr_t)mapping & (alignment - 1);
    if (before) munmap(mapping, before);
    if (slack) munmap(mapping + before + size, slack - before);
    return mapping + before;
}

void weft__os_unmap(void *memory, size_t size) {
    munmap(memory, size);
}

void *weft__os_map_stack(size_t size) {
    void *memory = map(size, MAP_STACK | MAP_NORESERVE);
    if (memory && mprotect(memory, STACK_GUARD, PROT_NONE) != 0) {
        munmap(memory, size);
        return NULL;
    }
    return memory;
}

int weft__os_start_thread(os_thread *thread, void *(*run)(void *), void *arg) {
    // Faults belong to the thread that causes them, and profilers sample with SIGPROF.
    static const int kept[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT, SIGPROF};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof kept / sizeof *kept; i++) sigdelset(&blocked, kept[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    int error = pthread_create(thread, NULL, run, arg);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

void weft__os_join_thread(os_thread thread) {
    pthread_join(thread, NULL);
}

void weft__os_name_this_thread(const char *name) {
    pthread_setname_np(pthread_self(), name);
}

static _Atomic(void (*)(void)) fork_handler;
static bool fork_handler_installed;

static void install_fork_handler(void) {
    fork_handler_installed = pthread_atfork(NULL, NULL, atomic_load(&fork_handler)) == 0;
}

bool weft__os_on_fork(void (*enter_child)(void)) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    atomic_store(&fork_handler, enter_child);
    pthread_once(&once, install_fork_handler);
    return fork_handler_installed;
}

// Weak, so that it is NULL unless the program links a C++ runtime.
extern void *__cxa_get_globals(void) __attribute__((weak));

void *weft__os_exceptions(void) {
    return __cxa_get_globals ? __cxa_get_globals() : NULL;
}

void weft__os_get_affinity(struct cpu_mask *mask) {
    *mask = (struct cpu_mask){0};
    if (sched_getaffinity(0, sizeof mask->words, (cpu_set_t *)mask->words) != 0)
        cpu_mask_add(mask, 0);
}

bool weft__os_set_affinity(const struct cpu_mask *mask) {
    return sched_setaffinity(0, sizeof mask->words, (const cpu_set_t *)mask->words) == 0;
}

// strerror_r is one of two different functions, depending on the feature macros. %m is not.
void weft__os_describe_error(int error, char *text, size_t size) {
    const int saved_errno = errno;
    errno = error;
    snprintf(text, size, "%m");
    errno = saved_errno;
}

bool weft__os_read_text(const char *path, char *text, size_t size) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    ssize_t length = read(file, text, size - 1);
    close(file);
    if (length < 0) return false;
    text[length] = '\0';
    return true;
}

bool weft__os_read_lines(const char *path, void (*visit)(char *line, void *arg), void *arg) {
    FILE *file = fopen(path, "re");
    if (!file) return false;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        visit(line, arg);
    }
    free(line);
    fclose(file);
    return true;
}

#endif
