// Who may ask what.
#ifndef WEFT_INSPECT_GUARD_H
#define WEFT_INSPECT_GUARD_H

#include <weft/inspect.h>

enum { MAX_HOST_NAME = 253 };

struct guard {
    bool control;
    bool remote;                            // It listens beyond loopback.
    char token[WEFT_MAX_INSPECT_TOKEN + 1]; // Empty if nothing needs one.
    char host_name[MAX_HOST_NAME + 1];      // May be empty.
};

/// Whether the text is an IPv4 or IPv6 address; if so, also whether it is loopback.
bool weft__is_address(const char *text, bool *loopback);

/// These take a request's headers, each of which may be NULL.
bool weft__guard_admits(const struct guard *guard, const char *host, const char *origin);
bool weft__guard_knows(const struct guard *guard, const char *authorization);

#endif
