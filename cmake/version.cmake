# Sets WEFT_VERSION from base.h, the one place that states it.
file(READ ${CMAKE_CURRENT_LIST_DIR}/../include/weft/base.h base_header)
string(REGEX MATCHALL "#define WEFT_VERSION_(MAJOR|MINOR|PATCH) [0-9]+" version_parts "${base_header}")
list(TRANSFORM version_parts REPLACE ".* " "")
list(JOIN version_parts . WEFT_VERSION)
