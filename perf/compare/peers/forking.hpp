// The fork-join workloads over any C++ task group, in the shapes of perf/scenes/trees.c.
//
// A `Team` has `enter(f)`, which calls f where it may fork, and a type `Group`, made from the team,
// with `fork(f)` and `join()`.
#ifndef PERF_COMPARE_PEERS_FORKING_HPP
#define PERF_COMPARE_PEERS_FORKING_HPP

#include "perf/compare/contender.h"
#include "perf/compare/kernels.h"
#include "perf/scenes/trees.h"

#include <numeric>

template <class Team> struct Forking {
    using Group = typename Team::Group;

    static uint64_t fib(Team &team, unsigned n) {
        if (n < 2) return n;
        uint64_t forked = 0;
        Group group(team);
        group.fork([&team, &forked, n] { forked = fib(team, n - 1); });
        const uint64_t own = fib(team, n - 2);
        group.join();
        return forked + own;
    }

    static uint64_t skynet(Team &team, uint64_t first, uint64_t leaves) {
        if (leaves == 1) return first;
        const uint64_t each = leaves / 10;
        uint64_t sums[10];
        Group group(team);
        for (uint64_t &sum : sums) {
            group.fork([&team, &sum, first, each] { sum = skynet(team, first, each); });
            first += each;
        }
        group.join();
        return std::accumulate(sums, sums + 10, uint64_t{0});
    }

    static uint64_t queens(Team &team, uint32_t open, uint32_t left, uint32_t right) {
        uint32_t safe = open & ~(left | right);
        if (!safe) return !open;
        uint64_t counts[TREE_MAX_QUEENS];
        uint64_t *count = counts;
        Group group(team);
        for (; safe; safe &= safe - 1, count++) {
            const uint32_t queen = safe & -safe;
            group.fork([=, &team] {
                *count = queens(team, open ^ queen, (left | queen) << 1, (right | queen) >> 1);
            });
        }
        group.join();
        return std::accumulate(counts, count, uint64_t{0});
    }

    template <class Work> static auto inside(void *state, Work work) {
        Team &team = *static_cast<Team *>(state);
        return team.enter([&] { return work(team); });
    }

    static void pairs(void *state, size_t times, void (*piece)(void *), void *arg) {
        inside(state, [&](Team &team) {
            Group group(team);
            while (times--) {
                group.fork([=] { piece(arg); });
                piece(arg);
                group.join();
            }
        });
    }

    static void submit(void *state, size_t count, void *arg) {
        inside(state, [&](Team &team) {
            Group group(team);
            while (count--) group.fork([arg] { compare_empty_job(arg); });
            group.join();
        });
    }

    static constexpr compare_threads threads() {
        return {
            [](uint32_t workers) -> void * { return new Team(workers); },
            [](void *state) { delete static_cast<Team *>(state); },
            [](void *state, size_t count, void (*body)(size_t, size_t, void *), void *arg) {
                static_cast<Team *>(state)->split(count, body, arg);
            },
            pairs,
            submit,
            [](void *state, unsigned n) {
                return inside(state, [n](Team &team) { return fib(team, n); });
            },
            [](void *state, unsigned depth) {
                uint64_t leaves = 1;
                while (depth--) leaves *= 10;
                return inside(state, [leaves](Team &team) { return skynet(team, 0, leaves); });
            },
            [](void *state, unsigned n) {
                return inside(state, [n](Team &team) { return queens(team, (1u << n) - 1, 0, 0); });
            },
        };
    }
};

#endif
