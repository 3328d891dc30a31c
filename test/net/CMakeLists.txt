# The rig, which the fuzzers of packets use too. It does not need the rest of the benchmarks.
file(GLOB rig CONFIGURE_DEPENDS rig*.c)
add_library(weft_net_rig STATIC ${rig} ${PROJECT_SOURCE_DIR}/perf/scenes/lossy_link.c)
target_link_libraries(weft_net_rig PUBLIC weft_test_support)

file(GLOB tests CONFIGURE_DEPENDS *_test.c)
weft_add_suite(net ${tests})
foreach(target test-net fuzz-state_packet fuzz-input_packet)
  if(TARGET ${target})
    target_link_libraries(${target} PRIVATE weft_net_rig)
  endif()
endforeach()
