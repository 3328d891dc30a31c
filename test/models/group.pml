/* A group's count and waiters, from jobs/group.c. Two threads each submit a job to one group and
 * wait for it. No wait returns early or never, and once both have, the group is not touched. */
#define LOCKED 1
#define WATCHED 2
#define JOB 4

byte state, waiters, returned;
bool queued[2], ran[2], woken[2];

#define ALIVE assert(returned < 2)

inline load() {
    atomic { ALIVE; seen = state }
}

inline exchange(desired) {
    atomic {
        ALIVE;
        won = state == seen;
        if
        :: won -> state = desired
        :: else -> seen = state
        fi
    }
}

inline try_lock() {
    if
    :: seen & LOCKED -> won = false; !(state & LOCKED); load()
    :: else -> exchange(seen | LOCKED | WATCHED)
    fi
}

active [2] proctype caller() {
    byte seen;
    bool won;
    state = state + JOB;
    queued[_pid] = true;
    load();
    do
    :: seen == 0 -> break
    :: else ->
        try_lock();
        if
        :: won ->
            waiters = waiters | 1 << _pid;
            atomic { ALIVE; state = state - LOCKED };
            woken[_pid];
            break
        :: else
        fi
    od;
    atomic { assert(ran[_pid]); returned++ }
}

active [2] proctype job() {
    byte seen = JOB, list;
    bool won;
    queued[_pid - 2];
    ran[_pid - 2] = true;
    do
    :: seen / JOB != 1 || !(seen & WATCHED) ->
        exchange(seen - JOB);
        if
        :: won -> break
        :: else
        fi
    :: else ->
        try_lock();
        if
        :: won ->
            seen = seen | LOCKED;
#ifndef LATE_WAITERS
            atomic { ALIVE; list = waiters; waiters = 0 };
#endif
#ifdef BLIND_CLOSE
            state = 0;
#else
            exchange(0);
#endif
#ifdef LATE_WAITERS
            atomic { ALIVE; list = waiters; waiters = 0 };
#endif
            if
            :: won ->
                woken[0] = woken[0] || list & 1;
                woken[1] = woken[1] || list & 2;
                break
            :: else ->
                waiters = list;
                atomic { ALIVE; state = state - LOCKED };
                seen = JOB | WATCHED
            fi
        :: else
        fi
    od
}
