# The scenes, which tests and examples share, and weft-bench. Both use only Weft's public API.
file(GLOB scenes CONFIGURE_DEPENDS scenes/*.c)
add_library(weft_scenes STATIC ${scenes})
target_include_directories(weft_scenes PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(weft_scenes PUBLIC weft::weft m)
# Without errno to set, sqrtf is one correctly rounded instruction.
target_compile_options(weft_scenes PRIVATE -fno-math-errno)

# The writers of JSON and HTML, which the tests call too.
file(GLOB writers CONFIGURE_DEPENDS hardware.c html*.c json.c output.c
     ${PROJECT_SOURCE_DIR}/runtime/inspect/drawing/*.c)
add_library(weft_bench_writers STATIC ${writers})
target_link_libraries(weft_bench_writers PUBLIC weft_scenes PkgConfig::WEFT_UV)

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources ${writers})
weft_add_program(weft-bench ${sources})
target_link_libraries(weft-bench PRIVATE weft_bench_writers $<TARGET_NAME_IF_EXISTS:weft_inspect>)

string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
string(STRIP "${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${config}}" flags)
if(WEFT_SANITIZE)
  string(APPEND flags " -O1 -fsanitize=${WEFT_SANITIZE}")
endif()
if(WEFT_BENCH_NATIVE)
  target_compile_options(weft_scenes PRIVATE -march=native)
  target_compile_options(weft-bench PRIVATE -march=native)
  string(APPEND flags " -march=native")
endif()
set_source_files_properties(hardware.c PROPERTIES COMPILE_DEFINITIONS "BENCH_FLAGS=\"${flags}\"")

# oneTBB is not instrumented, so sanitizers would misjudge it.
if(NOT WEFT_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  include(CheckLanguage)
  check_language(CXX)
  if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
    find_package(TBB 2021 CONFIG QUIET)
  endif()
  if(TBB_FOUND)
    target_sources(weft-bench PRIVATE tbb_host.cpp)
    target_link_libraries(weft-bench PRIVATE TBB::tbb)
    target_compile_definitions(weft-bench PRIVATE BENCH_TBB_HOST)
  endif()
endif()

add_subdirectory(rooms)
add_subdirectory(cluster)
add_subdirectory(compare)
