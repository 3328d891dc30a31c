/* The deque of jobs/deque.h and deque.c: while its owner pushes, pops, reorders and grows it in any
 * order, and two thieves steal, no job is lost, taken twice or made up.
 *
 * Memory here is sequentially consistent, as are the operations on top and bottom that matter.
 * LATE_BOTTOM shows what a weaker store in the pop would allow. */
#define JOBS 4
#define MOVES 6
#define STEALS 2

/* Ring 0 has two slots and ring 1 four. Jobs are numbered from 1. */
#define SIZE(r) (2 + 2 * (r))
#define SLOT(r, i) slots[2 * (r) + (i) % SIZE(r)]

byte slots[6], top, bottom, pushed, taken[JOBS + 1], finished;
bit ring;

inline take(job) {
    d_step { assert(job != 0 && taken[job] == 0); taken[job]++; job = 0 }
}

inline advance_top(won) {
    d_step { won = top == t; top = top + won }
}

inline grow() {
    i = top;
#ifdef EARLY_RING
    ring = 1;
#endif
    do
    :: i < bottom -> SLOT(1, i) = SLOT(0, i); i++
    :: else -> break
    od;
    ring = 1
}

inline push() {
    t = top;
    if
    :: bottom - t >= SIZE(ring) -> grow()
    :: else
    fi;
    d_step { pushed++; SLOT(ring, bottom) = pushed };
    bottom++
}

inline pop() {
    b = bottom - 1;
#ifdef LATE_BOTTOM
    t = top; bottom = b;
#else
    bottom = b; t = top;
#endif
    if
    :: t < b -> won = true
    :: t == b ->
#ifdef UNCONTESTED_LAST
        won = true; top = b + 1;
#else
        advance_top(won);
#endif
        bottom = b + 1
    :: t > b -> won = false; bottom = b + 1
    fi;
    if
    :: won -> job = SLOT(ring, b); take(job)
    :: else
    fi
}

/* Swaps the job under the top with the bottom one, as far as the thieves have left them. */
inline move_to_bottom() {
    b = bottom; i = top + 1;
    if
    :: i < b ->
        bottom = i; t = top;
#ifndef MOVE_TOP
        i = (i > t -> i : t + 1);
#endif
        if
        :: i < b ->
            job = SLOT(ring, i); SLOT(ring, i) = SLOT(ring, b - 1); SLOT(ring, b - 1) = job
        :: else
        fi;
        bottom = b
    :: else
    fi
}

active proctype owner() {
    byte moves, t, b, i, job;
    bool won;
    do
    :: moves < MOVES ->
        if
        :: pushed < JOBS -> push()
        :: top < bottom -> pop()
        :: top < bottom -> move_to_bottom()
        :: skip
        fi;
        d_step { moves++; t = 0; b = 0; i = 0; job = 0; won = false }
    :: else -> break
    od;
    finished == 2;
    do
    :: top < bottom -> pop()
    :: else -> break
    od;
    for (i : 1 .. pushed) { assert(taken[i] == 1) }
}

active [2] proctype thief() {
    byte tries, t, job;
    bit r;
    bool won;
    do
    :: tries < STEALS - (_pid - 1) ->
        t = top;
        if
        :: t < bottom ->
            r = ring; job = SLOT(r, t);
            advance_top(won);
            if
            :: won -> take(job)
            :: else
            fi
        :: else
        fi;
        d_step { tries++; t = 0; job = 0; r = 0; won = false }
    :: else -> break
    od;
    finished++
}
