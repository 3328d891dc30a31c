# The programs that ../check runs under Wine, built as a user's project on an installed Weft.
cmake_minimum_required(VERSION 3.22)
project(windows_programs C CXX)
find_package(weft REQUIRED)

set(root ${CMAKE_CURRENT_SOURCE_DIR}/../../..)
set(CMAKE_CXX_STANDARD 20)
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers -ffp-contract=off)
include_directories(${root})
link_libraries(weft::weft)

set(sources exchange.c files.c pool.c ${root}/test/jobs/programs/exceptions.cpp)
foreach(example IN LISTS EXAMPLES)
  list(APPEND sources ${root}/docs/examples/${example})
endforeach()
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
endforeach()
target_link_libraries(job_pipeline pthread)

# Random programs look inside the world, which only static libraries allow.
get_target_property(type weft::ecs TYPE)
if(type STREQUAL "STATIC_LIBRARY")
  file(GLOB stress CONFIGURE_DEPENDS ${root}/test/stress/*.c)
  list(FILTER stress EXCLUDE REGEX "(_test|/tiles|/scene_text).c$") # It has no clusters or JSON.
  add_executable(weft-stress ${stress} ${root}/test/support/alloc.c)
  target_compile_definitions(weft-stress PRIVATE XXH_INLINE_ALL=)
  target_include_directories(weft-stress SYSTEM PRIVATE ${WEFT_XXHASH_INCLUDE_DIR})
  # Linux checks their formats; here, `printf` in an attribute means Microsoft's old ones.
  target_compile_options(weft-stress PRIVATE -Wno-format)
  target_link_options(exceptions PRIVATE -static)
endif()
