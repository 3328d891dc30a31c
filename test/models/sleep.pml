/* The sleep and wake protocol of jobs/sleep.c and wake.c: when all is at rest, no thread sleeps
 * while a job is queued or a woken wait lies in its inbox.
 *
 * A job may keep its thread for good, so each one may need a thread of its own. `queued` stands for
 * all the deques; deque.pml covers those. Every access below is sequentially consistent in C too,
 * except the two stores that end a push with no fence, which store_buffer makes later. */
#define THREADS 2
#define JOBS 2

byte queued, sleepers, searching, asleep;
/* The event count, as far as it matters: has it moved since the thread took its ticket? */
bool unparked[THREADS], parked[THREADS], inbox;

bool pushing, buffered;

/* Leaves in `won` whether there are more than `least` jobs. */
inline count_jobs(least) {
#ifndef IGNORED_PUSH
    other = pushing;
#endif
    atomic { won = other + queued > least; other = 0 }
}

inline claim(thread, won) {
    atomic { won = (asleep >> thread) & 1; asleep = asleep & ~(1 << thread) };
    if
    :: won -> sleepers--
    :: else
    fi
}

inline wake_one() {
    do
    :: atomic { asleep != 0 -> other = (asleep & 1 -> 0 : (asleep & 2 -> 1 : 2)) };
        searching++;
        claim(other, won);
        if
        :: won -> unparked[other] = true; break
        :: else -> searching--
        fi
    :: else -> break
    od;
    atomic { other = 0; won = false }
}

inline stop_searching() {
    if
    :: is_searching ->
        atomic { is_searching = false; searching--; others = searching };
#ifndef NO_HAND_OFF
        if
        :: sleepers > 0 ->
            count_jobs(others);
            if
            :: won -> wake_one()
            :: else
            fi
        :: else
        fi;
#endif
        others = 0
    :: else
    fi
}

inline fall_asleep() {
    sleepers++;
    asleep = asleep | 1 << _pid;
#ifdef LOOK_WHILE_SEARCHING
    count_jobs(0);
#endif
    if
    :: is_searching -> searching--
    :: else
    fi;
#if !defined(NO_LAST_LOOK) && !defined(LOOK_WHILE_SEARCHING)
    count_jobs(0);
#endif
    if
    :: !won ->
#ifdef LATE_TICKET
        unparked[_pid] = false;
#endif
        parked[_pid] = true;
end_parked:
        atomic { unparked[_pid]; parked[_pid] = false }
    :: else
    fi;
    claim(_pid, won);
    if
    :: won -> searching++
    :: else
    fi;
    atomic { is_searching = true; won = false }
}

active [THREADS] proctype thread() {
    bool is_searching, won;
    byte other, others;
    do
    :: if
       :: atomic { _pid == 0 && inbox -> inbox = false }
       :: atomic { queued > 0 -> queued-- }
       fi;
       stop_searching();
       if
       :: skip
       :: break
       fi
    :: !is_searching && sleepers > 0 -> is_searching = true; searching++
    /* It found nothing, or lost a race for what it found. */
    :: unparked[_pid] = false;
       if
       :: _pid == 0 && inbox
       :: else -> fall_asleep()
       fi
    od
}

active proctype pusher() {
    byte pushed, other;
    bool won;
    do
    :: pushed < JOBS ->
        !buffered;
        if
        :: atomic { pushed++; queued++ }
        :: atomic { pushed++; pushing = true; buffered = true }
        fi;
        if
        :: sleepers > 0 ->
            if
            :: searching == 0 -> wake_one()
            :: else
            fi
        :: else
        fi
    :: break
    od
}

active proctype store_buffer() {
end:
    do
    :: atomic { buffered -> queued++ };
       atomic { pushing = false; buffered = false }
    od
}

active proctype waker() {
    if
    :: inbox = true; unparked[0] = true
    :: skip
    fi
}

active proctype at_rest() {
    byte i;
    timeout;
    atomic {
        for (i : 0 .. THREADS - 1) { assert(!parked[i] || (queued == 0 && !(i == 0 && inbox))) }
    }
}
