// Another site can point a name of its own at this machine, or send requests from its page. The
// first shows in Host, and the second in Origin. Ports are not checked, since a tunnel has its own.
#include "runtime/inspect/guard.h"

#include <arpa/inet.h>
#include <string.h>
#include <strings.h>

bool weft__is_address(const char *text, bool *loopback) {
    struct in_addr v4;
    struct in6_addr v6;
    if (inet_pton(AF_INET, text, &v4) == 1) {
        *loopback = ntohl(v4.s_addr) >> 24 == 127;
        return true;
    }
    if (inet_pton(AF_INET6, text, &v6) != 1) return false;
    *loopback = IN6_IS_ADDR_LOOPBACK(&v6);
    return true;
}

static bool is_ours(const struct guard *guard, const char *host) {
    const bool bracketed = host[0] == '[';
    const char *const start = host + bracketed;
    const size_t length = strcspn(start, bracketed ? "]" : ":");
    if (!length || length > MAX_HOST_NAME || (bracketed && !start[length])) return false;
    const char *const port = start + length + bracketed;
    if (*port && (*port != ':' || port[1 + strspn(port + 1, "0123456789")])) return false;
    char name[MAX_HOST_NAME + 1];
    memcpy(name, start, length);
    name[length] = '\0';
    bool loopback;
    if (weft__is_address(name, &loopback) && (loopback || guard->remote)) return true;
    return strcasecmp(name, "localhost") == 0 || strcasecmp(name, guard->host_name) == 0;
}

static const char *after(const char *text, const char *prefix) {
    return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

bool weft__guard_admits(const struct guard *guard, const char *host, const char *origin) {
    if (!host || !is_ours(guard, host)) return false;
    if (!origin) return true;
    const char *const plain = after(origin, "http://");
    const char *const site = plain ? plain : after(origin, "https://");
    return site && strcasecmp(site, host) == 0;
}

bool weft__guard_knows(const struct guard *guard, const char *authorization) {
    const char *const given = authorization ? after(authorization, "Bearer ") : NULL;
    const size_t length = strlen(guard->token);
    if (!given || !length || strlen(given) != length) return false;
    // Every character is compared, so that the time tells nothing of which one differs.
    volatile unsigned difference = 0;
    for (size_t i = 0; i < length; i++) difference |= (unsigned char)(given[i] ^ guard->token[i]);
    return difference == 0;
}
