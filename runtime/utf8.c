// The text may be any bytes. Nothing here reads past its terminator.
#include "runtime/utf8.h"

#include <stdbool.h>
#include <stdint.h>

size_t weft__utf8_character_size(const unsigned char *text) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (*text < 0x80) return 1;
    const size_t size = *text >= 0xF8   ? 0
                        : *text >= 0xF0 ? 4
                        : *text >= 0xE0 ? 3
                        : *text >= 0xC0 ? 2
                                        : 0;
    uint32_t code = *text & (0x7Fu >> size);
    for (size_t i = 1; i < size; i++) {
        if (text[i] >> 6 != 2) return 0;
        code = code << 6 | (text[i] & 0x3Fu);
    }
    const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < least[size] || code > 0x10FFFF || surrogate ? 0 : size;
}

int weft__utf8_prefix_length(const char *text, int limit) {
    int length = 0;
    while (text[length]) {
        const size_t size = weft__utf8_character_size((const unsigned char *)text + length);
        const int next = length + (size ? (int)size : 1);
        if (next > limit) break;
        length = next;
    }
    return length;
}
