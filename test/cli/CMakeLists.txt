if(NOT TARGET weft-cli OR NOT TARGET weft-bench OR CMAKE_CROSSCOMPILING)
  return()
endif()
find_package(Python3 REQUIRED COMPONENTS Interpreter)

weft_add_suite(cli command_test.c ../json/game.c ../perf/shell.c)
target_link_libraries(test-cli PRIVATE weft::json)
target_compile_definitions(test-cli PRIVATE PYTHON="${Python3_EXECUTABLE}")
add_dependencies(test-cli weft-cli weft-bench)
