/* Offers to helpers that stay (sched/core/offer.h and workers.c). An owner shares JOBS jobs, one
 * after another in the same memory, with helpers that may stop waiting at any moment. No helper may
 * be in a job that has ended, and an owner that sleeps must be woken exactly once. */
#define HELPERS 2
#define JOBS 3
#define AWAY 0
#define WAITING 1
#define JOB 2
#define SLEEPS 8

byte offer[HELPERS] = WAITING;
byte inside;
bool alive, latch, has_waiter;

active [HELPERS] proctype helper() {
    byte got, before;
    do
    :: atomic { got = offer[_pid]; offer[_pid] = AWAY };
       if
       :: got != JOB -> break
       :: else
       fi;
       assert(alive);
       offer[_pid] = WAITING;
       atomic { assert(alive); before = inside; inside-- };
       if
       :: before == SLEEPS + 1 -> assert(alive && has_waiter && !latch); latch = true
       :: else
       fi
    od
}

active proctype owner() {
    byte job, i, given, before;
    for (job : 1 .. JOBS) {
        alive = true;
        given = 0;
#ifndef LATE_COUNT
        inside = HELPERS;
#endif
        for (i : 0 .. HELPERS - 1) {
            atomic { if :: offer[i] == WAITING -> offer[i] = JOB; given++ :: else fi }
        }
#ifdef LATE_COUNT
        inside = given;
#else
        inside = inside - (HELPERS - given);
#endif
        for (i : 0 .. HELPERS - 1) {
#ifdef BLIND_WITHDRAWAL
            if :: offer[i] == JOB -> offer[i] = WAITING; inside-- :: else fi
#else
            atomic { before = offer[i]; if :: before == JOB -> offer[i] = WAITING :: else fi };
            if :: before == JOB -> inside-- :: else fi
#endif
        }
        if
        :: inside == 0
        :: true ->
#ifndef LATE_WAITER
           has_waiter = true;
#endif
           atomic { before = inside; inside = inside + SLEEPS };
           has_waiter = true;
           (before == 0 || latch)
        fi;
        atomic { assert(inside % SLEEPS == 0); alive = false; latch = false; has_waiter = false; inside = 0 }
    }
}
