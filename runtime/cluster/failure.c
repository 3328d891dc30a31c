// Ordering failures, and telling of them.
#include "runtime/cluster/failure.h"

#include "ecs/core/check.h"

bool weft__precedes(struct cause cause, struct cause other) {
    if (!cause.status || !other.status) return cause.status;
    if (cause.breaks != other.breaks) return cause.breaks;
    if (cause.tile != other.tile) return cause.tile < other.tile;
    if (cause.place != other.place) return cause.place < other.place;
    return cause.key != other.key ? cause.key < other.key : cause.status < other.status;
}

bool weft__note_failure(struct failure *first, struct cause cause, const char *format, ...) {
    if (!weft__precedes(cause, first->cause)) return false;
    first->cause = cause;
    first->told = first->shared = false;
    va_list arguments;
    va_start(arguments, format);
    (void)weft__vformat(first->text, sizeof first->text, format, arguments);
    va_end(arguments);
    return true;
}

weft_status weft__tell(weft_diagnostics diagnostics, weft_status status, const char *format, ...) {
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)weft__vformat(message, sizeof message, format, arguments);
    va_end(arguments);
    weft__report(diagnostics, status, message);
    return status;
}
