// The state that the CPU and the language runtimes keep for a thread, but that belongs to a job:
// errno, the floating-point mode and the C++ exceptions in flight.
//
// The pool's own code runs in the default environment: the pool's floating-point mode, and no
// exceptions. A wait enters it and restores the caller's afterwards, and the mode is put back after
// every job. So each job starts in the default, and a switch of stacks has nothing to save.
#ifndef WEFT_JOBS_JOB_ENV_H
#define WEFT_JOBS_JOB_ENV_H

#include "jobs/assertion.h"
#include "jobs/float_mode.h"

/// The Itanium C++ ABI's __cxa_eh_globals.
struct __attribute__((may_alias)) exceptions {
    void *caught;
    unsigned uncaught;
};

/// Where one thread's environment is.
struct thread_env {
    int *errno_address;
    struct exceptions *exceptions;
    struct float_mode default_mode;
    struct exceptions unused; ///< What `exceptions` points to in a program without C++.
};

/// A waiting job's environment.
struct job_env {
    int error;
    struct float_mode mode;
    struct exceptions exceptions;
};

/// Points `thread` at the calling thread's errno and exceptions.
void weft__thread_env_bind(struct thread_env *thread);

static ALWAYS_INLINE bool env_is_default(const struct thread_env *thread) {
    const struct exceptions *exceptions = thread->exceptions;
    return LIKELY(!((uintptr_t)exceptions->caught | exceptions->uncaught)) &&
           float_mode_is(&thread->default_mode);
}

/// Saves the caller's environment, and enters the default one.
static ALWAYS_INLINE void env_save(const struct thread_env *thread, struct job_env *saved) {
    *saved = (struct job_env){*thread->errno_address, float_mode_get(), *thread->exceptions};
    *thread->exceptions = (struct exceptions){0};
    if (UNLIKELY(!float_mode_equals(saved->mode, &thread->default_mode)))
        float_mode_set(&thread->default_mode);
}

/// Call this in the default environment.
static ALWAYS_INLINE void env_restore(const struct thread_env *thread,
                                      const struct job_env *saved) {
    *thread->errno_address = saved->error;
    *thread->exceptions = saved->exceptions;
    WEFT_ASSERT(float_mode_is(&thread->default_mode));
    if (UNLIKELY(!float_mode_equals(saved->mode, &thread->default_mode)))
        float_mode_set(&saved->mode);
}

#endif
