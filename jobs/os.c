// The pool's calls into Linux: clock, futex, memory maps, threads, affinity and small files.
#define _GNU_SOURCE
#include "jobs/os.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// Several cpu_set_t in a row, for machines with more CPUs than one holds.
enum { CPU_SETS = 8, MAX_CPUS = CPU_SETS * CPU_SETSIZE };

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

size_t weft__os_page_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

static void *map(size_t size, int flags) {
    void *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void *weft__os_map(size_t size) {
    return map(size, 0);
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

int weft__os_start_thread(pthread_t *thread, void *(*run)(void *), void *arg) {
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

void weft__os_join_thread(pthread_t thread) {
    pthread_join(thread, NULL);
}

void weft__os_name_this_thread(const char *name) {
    pthread_setname_np(pthread_self(), name);
}

bool weft__os_pin_this_thread(const uint32_t *cpus, uint32_t count) {
    cpu_set_t sets[CPU_SETS];
    CPU_ZERO_S(sizeof sets, sets);
    for (uint32_t i = 0; i < count; i++) CPU_SET_S(cpus[i], sizeof sets, sets);
    return sched_setaffinity(0, sizeof sets, sets) == 0;
}

uint32_t weft__os_allowed_cpus(uint32_t *cpus, uint32_t capacity) {
    cpu_set_t sets[CPU_SETS];
    CPU_ZERO_S(sizeof sets, sets);
    if (sched_getaffinity(0, sizeof sets, sets) != 0) CPU_SET_S(0, sizeof sets, sets);
    uint32_t count = (uint32_t)CPU_COUNT_S(sizeof sets, sets), listed = 0;
    for (uint32_t cpu = 0; cpu < MAX_CPUS && listed < count && listed < capacity; cpu++)
        if (CPU_ISSET_S(cpu, sizeof sets, sets)) cpus[listed++] = cpu;
    return count;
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
