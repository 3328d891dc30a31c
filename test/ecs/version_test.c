// The library says which headers it serves.
#include <criterion/criterion.h>
#include <weft/base.h>

Test(version, suits_its_own_series_up_to_itself) {
    const uint32_t own = weft_version(), minor = 1000, major = 1000 * minor;
    cr_assert(own == WEFT_VERSION_NUMBER && own / minor % 1000 == WEFT_VERSION_MINOR);
    cr_assert(weft_version_suits(own) && weft_version_suits(own - WEFT_VERSION_PATCH));
    cr_assert(!weft_version_suits(own + 1) && !weft_version_suits(own + minor));
    cr_assert(!weft_version_suits(own + major) && !weft_version_suits(0));
}
