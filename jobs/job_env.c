// Finds a thread's errno and its C++ exceptions, without depending on a C++ runtime.
#include "jobs/job_env.h"

#include "jobs/os.h"

#include <errno.h>

void weft__thread_env_bind(struct thread_env *thread) {
    thread->errno_address = &errno;
    struct exceptions *const exceptions = weft__os_exceptions();
    thread->exceptions = exceptions ? exceptions : &thread->unused;
}
