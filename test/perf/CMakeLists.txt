if(NOT TARGET weft-bench)
  return()
endif()
find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB sources CONFIGURE_DEPENDS *.c)
weft_add_suite(perf ${sources})
target_link_libraries(test-perf PRIVATE weft_bench_writers)
target_compile_definitions(test-perf PRIVATE PYTHON="${Python3_EXECUTABLE}"
                           $<TARGET_PROPERTY:weft-bench,COMPILE_DEFINITIONS>)
add_dependencies(test-perf weft-bench)
