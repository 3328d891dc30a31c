# Compiler flags for all of Weft's targets. They have directory scope, so a parent project keeps its own.
if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra>"
                      $<$<COMPILE_LANGUAGE:CXX>:-Wno-missing-field-initializers>)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_CXX_STANDARD 20)

# Fused multiply-adds round differently, so hashes would differ between CPUs and builds.
add_compile_options(-ffp-contract=off)
# A frame larger than a fiber's guard page must not step over it. On Windows, compilers always
# see to that.
if(NOT WIN32)
  add_compile_options(-fstack-clash-protection)
endif()

if(WEFT_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:C,CXX>:-Werror>)
endif()

if(WEFT_SANITIZE STREQUAL "address")
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
elseif(WEFT_SANITIZE STREQUAL "thread")
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
elseif(WEFT_SANITIZE)
  message(FATAL_ERROR "WEFT_SANITIZE is \"${WEFT_SANITIZE}\"; use address or thread")
endif()
if(WEFT_SANITIZE)
  add_compile_options(-O1 -g1 -UNDEBUG -fno-omit-frame-pointer)
  add_compile_definitions(WEFT_ASSERTIONS)
endif()

if(WEFT_FUZZ)
  if(NOT CMAKE_C_COMPILER_ID STREQUAL "Clang")
    message(FATAL_ERROR "WEFT_FUZZ needs libFuzzer; configure with -DCMAKE_C_COMPILER=clang")
  endif()
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

if(WEFT_COVERAGE)
  add_compile_options(-O0 --coverage -fprofile-update=atomic)
  add_link_options(--coverage)
endif()
