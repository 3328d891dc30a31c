// All of the runtime's calls to the operating system that do not go through libuv.
#include "runtime/os.h"

#include <errno.h>
#include <sys/timerfd.h>
#include <unistd.h>
#include <uv.h>

int weft__alarm_open(void) {
    const int alarm = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    return alarm < 0 ? uv_translate_sys_error(errno) : alarm;
}

void weft__alarm_set(int alarm, uint64_t delay_ns) {
    struct itimerspec when = {0};
    if (delay_ns != UINT64_MAX) {
        if (delay_ns == 0) delay_ns = 1; // Zero would disarm it.
        when.it_value.tv_sec = (time_t)(delay_ns / 1000000000);
        when.it_value.tv_nsec = (long)(delay_ns % 1000000000);
    }
    // It fails only for a bad descriptor or a malformed time.
    timerfd_settime(alarm, 0, &when, NULL);
}

void weft__alarm_close(int alarm) {
    close(alarm);
}
