// Finds a thread's errno and its C++ exceptions, without depending on a C++ runtime.
#include "jobs/job_env.h"

#include <errno.h>

// Weak, so that it is NULL unless the program links a C++ runtime.
extern struct exceptions *__cxa_get_globals(void) __attribute__((weak));

void weft__thread_env_bind(struct thread_env *thread) {
    thread->errno_address = &errno;
    thread->exceptions = __cxa_get_globals ? __cxa_get_globals() : &thread->unused;
}
