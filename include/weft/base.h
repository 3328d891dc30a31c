// What every layer shares: the version, statuses, allocators, diagnostics and profiler hooks.
//
// A call that takes a descriptor copies it, strings included; zero is each member's default. What
// a `user` points to stays the caller's, and must outlive its callbacks. A `_sized` function is the
// exported form of the inline call beside it: pass it the descriptor's size when binding Weft.
#ifndef WEFT_BASE_H
#define WEFT_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WEFT_VERSION_MAJOR 0
#define WEFT_VERSION_MINOR 1
#define WEFT_VERSION_PATCH 0
/// The three as one number, in the order of the releases.
#define WEFT_VERSION_NUMBER                                                                        \
    (WEFT_VERSION_MAJOR * 1000000U + WEFT_VERSION_MINOR * 1000U + WEFT_VERSION_PATCH)

#if defined(_WIN32) && defined(WEFT_BUILDING_DLL)
#define WEFT_API __declspec(dllexport)
#elif !defined(_WIN32) && defined(__GNUC__)
#define WEFT_API __attribute__((visibility("default")))
#else
#define WEFT_API
#endif

// The libraries also export each function that this marks, under the same name.
#ifndef WEFT_INLINE
#define WEFT_INLINE static inline
#endif

#ifdef __cplusplus
#define WEFT_BEGIN_C extern "C" {
#define WEFT_END_C }
#else
#define WEFT_BEGIN_C
#define WEFT_END_C
#endif

// For the macros that take a type or a value as bytes, with no hooks to release it. Each gives back
// its last argument, and in C++ warns if the type has a destructor. They are assignments so as to
// end in the caller's own token: gcc drops a warning that follows one from an installed header.
#ifdef __cplusplus
struct weft_world;
extern "C++" {
#include <type_traits>
#define WEFT_OWNING                                                                                \
    [[deprecated("this type has a destructor, but Weft would copy it as bytes; use "               \
                 "weft/weft.hpp, or register hooks and pass it with weft_value_of()")]]
template <class Type, bool = std::is_trivially_destructible<Type>::value> struct weft_plain_type {
    weft_world *operator=(weft_world *world) const {
        return world;
    }
};
template <class Type> struct weft_plain_type<Type, false> {
    WEFT_OWNING weft_world *operator=(weft_world *world) const {
        return world;
    }
};
struct weft_plain_value {
    template <class Type, std::enable_if_t<std::is_trivially_destructible<Type>::value, int> = 0>
    const Type &operator=(const Type &value) const {
        return value;
    }
    template <class Type, std::enable_if_t<!std::is_trivially_destructible<Type>::value, int> = 0>
    WEFT_OWNING const Type &operator=(const Type &value) const {
        return value;
    }
};
#undef WEFT_OWNING
}
#define WEFT_PLAIN_TYPE(Type, world) (weft_plain_type<Type>() = world)
#define WEFT_PLAIN_VALUE(...) (weft_plain_value() = __VA_ARGS__)
#else
#define WEFT_PLAIN_TYPE(Type, world) world
#endif

WEFT_BEGIN_C

/// Returns the WEFT_VERSION_NUMBER that the library was built with. This and the next are in the
/// `ecs` library.
WEFT_API uint32_t weft_version(void);

/// Whether the library serves a program that was made for this WEFT_VERSION_NUMBER: it is no older,
/// and has the same major version and, before 1.0, the same minor one.
WEFT_API bool weft_version_suits(uint32_t version_number);

/// The most workers that a pool or an executor may have.
#define WEFT_MAX_WORKERS 1024

/// Why a call failed. A failed call tells its owner's diagnostic callback, and changes nothing
/// unless its declaration says so. One that returns no status gives NULL, 0 or false. New statuses
/// are added at the end.
typedef enum weft_status {
    WEFT_OK = 0,
    WEFT_ERR_INVALID,   ///< A null or malformed argument or descriptor.
    WEFT_ERR_NO_MEMORY, ///< The allocator refused, or no stack was left.
    WEFT_ERR_LIMIT,     ///< One of the stated limits was passed.
    WEFT_ERR_STALE,     ///< The entity is dead, or the system or room was removed.
    WEFT_ERR_FOREIGN,   ///< The handle belongs to another world or scheduler.
    WEFT_ERR_SIZE,      ///< A value's size is not the registered one.
    WEFT_ERR_ABSENT,    ///< The entity lacks the component.
    WEFT_ERR_DUPLICATE, ///< The name is taken.
    WEFT_ERR_UNKNOWN,   ///< Nothing has that name.
    WEFT_ERR_ORDER,     ///< An order against the stages, or a call made too early or twice.
    WEFT_ERR_CYCLE,     ///< Orders, pairs or waits form a cycle, or hooks cascade without end.
    WEFT_ERR_ACCESS,    ///< Access that was not declared, or that parallel work may not have.
    WEFT_ERR_BUSY,      ///< The object is ticking or being iterated.
    WEFT_ERR_FAILED,    ///< A system or a user's callback reported failure.
    WEFT_ERR_CONFLICT,  ///< The state is not the one that a transaction or delta was made for.
    WEFT_ERR_FORMAT,    ///< Bytes are truncated, corrupted or not Weft's.
    WEFT_ERR_VERSION,   ///< Bytes or a descriptor come from a newer Weft.
    WEFT_ERR_OS,        ///< The operating system refused; the message has its reason.
    WEFT_ERR_FULL,      ///< A bounded queue has no room.
    WEFT_ERR_CANCELLED, ///< Shutdown ended the wait.
    WEFT_ERR_DIVERGED,  ///< A replay left its recording.
} weft_status;

/// Returns a static, lower-case name for the status.
WEFT_INLINE const char *weft_status_name(weft_status status) {
    static const char *const names[] = {
        "ok",        "invalid", "no memory", "limit", "stale",     "foreign", "size",   "absent",
        "duplicate", "unknown", "order",     "cycle", "access",    "busy",    "failed", "conflict",
        "format",    "version", "os",        "full",  "cancelled", "diverged"};
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "?";
}

/// Where an object's memory comes from; all zero means the C library. Give both functions or
/// neither. Any worker may call them, several at once.
typedef struct weft_allocator {
    /// Returns NULL when it has no memory. `size` is never 0; `alignment` is a power of two.
    void *(*allocate)(void *user, size_t size, size_t alignment);
    /// Gets the size that was asked for, and never NULL.
    void (*release)(void *user, void *memory, size_t size);
    void *user;
} weft_allocator;

/// Where failures are described; all zero means a line on stderr. The message lasts for the call.
/// The callback must not call back into the object that failed. It may come on any thread that uses
/// the object, several at once.
typedef struct weft_diagnostics {
    void (*report)(void *user, weft_status status, const char *message);
    void *user;
} weft_diagnostics;

typedef enum weft_zone_kind {
    WEFT_ZONE_TICK,     ///< A whole tick; `detail` is its number.
    WEFT_ZONE_SYSTEM,   ///< One worker's share of a system, or of a chain of them.
    WEFT_ZONE_VIEW,     ///< One call with a view; `detail` is its row count.
    WEFT_ZONE_COMMANDS, ///< Commands being applied.
    WEFT_ZONE_JOB,      ///< A pool job.
    WEFT_ZONE_STEAL,    ///< An instant: work was taken from worker `detail`.
    WEFT_ZONE_SLEEP,    ///< A worker sleeps for lack of work.
    WEFT_ZONE_WAIT,     ///< A fiber is suspended, and its thread does other work.
    WEFT_ZONE_SPACE,    ///< A sync builds the space of that name.
    WEFT_ZONE_MAIL,     ///< A sync delivers the mailbox of that name.
} weft_zone_kind;

typedef struct weft_zone {
    weft_zone_kind kind;
    const char *name; ///< Static, or a system's name, which lasts as long as the system.
    uint64_t detail;
} weft_zone;

/// Profiler hooks in the shape of Tracy's zones; all zero means none, at no cost. Both calls of a
/// zone come on one thread, and `end` gets what `begin` returned. Zones nest within a fiber, so on
/// a thread they nest except across a WEFT_ZONE_WAIT.
typedef struct weft_profiler {
    uint64_t (*begin)(void *user, const weft_zone *zone);
    void (*end)(void *user, uint64_t token);
    void *user;
} weft_profiler;

WEFT_END_C

#endif
