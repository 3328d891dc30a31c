# Every build option. As a subproject Weft builds its four core libraries and nothing else.
include(CMakeDependentOption)
find_package(PkgConfig QUIET)

option(WEFT_JOBS "Build the fiber pool (needs Concurrency Kit)" ON)
cmake_dependent_option(WEFT_RUNTIME "Build the server runtime (needs libuv)" ON
                       "WEFT_JOBS;NOT WIN32" OFF)
option(WEFT_JSON "Build weft_json and the weft command, if Jansson is found" ${PROJECT_IS_TOP_LEVEL})
option(WEFT_CLUSTER "Build weft_cluster" ${PROJECT_IS_TOP_LEVEL})
option(WEFT_INSPECT "Build the inspector, if Jansson and libmicrohttpd are found" ON)
option(WEFT_HWLOC "Use hwloc, if found, for pinning and steal order" ON)
option(WEFT_UCONTEXT "Switch fibers with ucontext instead of assembly" OFF)
option(WEFT_INSTALL "Generate install rules" ${PROJECT_IS_TOP_LEVEL})

# Tests reach hidden symbols, which only static libraries offer.
set(tests_default OFF)
if(PROJECT_IS_TOP_LEVEL AND PKG_CONFIG_FOUND)
  pkg_check_modules(WEFT_CRITERION QUIET criterion)
  if(WEFT_CRITERION_FOUND)
    set(tests_default ON)
  elseif(NOT DEFINED WEFT_BUILD_TESTS)
    message(STATUS "Leaving out the tests: install libcriterion-dev")
  endif()
endif()
cmake_dependent_option(WEFT_BUILD_TESTS "Build the tests (needs Criterion)" ${tests_default}
                       "WEFT_RUNTIME;NOT BUILD_SHARED_LIBS" OFF)
cmake_dependent_option(WEFT_BUILD_EXAMPLES "Build docs/examples" ${PROJECT_IS_TOP_LEVEL}
                       WEFT_RUNTIME OFF)
cmake_dependent_option(WEFT_BUILD_BENCH "Build weft-bench and its scenes" ${PROJECT_IS_TOP_LEVEL}
                       WEFT_RUNTIME OFF)
option(WEFT_BUILD_PEERS "Build the benchmarks of other libraries into weft-bench" OFF)
option(WEFT_BENCH_NATIVE "Compile weft-bench's workloads for this CPU" OFF)
option(WEFT_REQUIRE_HOSTS "Fail, rather than skip examples, without oneTBB or OpenMP" OFF)

option(WEFT_WERROR "Treat warnings as errors" OFF)
option(WEFT_COVERAGE "Instrument for gcov" OFF)
option(WEFT_FUZZ "Build test/fuzz with libFuzzer and AddressSanitizer (needs clang)" OFF)
set(WEFT_SANITIZE "" CACHE STRING "Sanitizer: address (with undefined behaviour) or thread")
set_property(CACHE WEFT_SANITIZE PROPERTY STRINGS "" address thread)

if(WEFT_FUZZ)
  set(WEFT_SANITIZE address)
endif()
if(WEFT_SANITIZE)
  set(WEFT_BUILD_PEERS OFF)
endif()
