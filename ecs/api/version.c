// The library's version, and which headers it serves. The rule is that of the soname.
#include <weft/base.h>

uint32_t weft_version(void) {
    return WEFT_VERSION_NUMBER;
}

bool weft_version_suits(uint32_t version_number) {
    const uint32_t series = WEFT_VERSION_MAJOR ? 1000000 : 1000;
    return version_number <= WEFT_VERSION_NUMBER &&
           version_number / series == WEFT_VERSION_NUMBER / series;
}
