# The C++ layer's suite. What must not compile is in test/checks/headers.
enable_language(CXX)

# It has its own copy of the layer, and of Weft.
add_library(cpp-plugin MODULE plugin.cpp)
set_target_properties(cpp-plugin PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_include_directories(cpp-plugin PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(cpp-plugin PRIVATE -fno-exceptions -fno-rtti)
target_link_libraries(cpp-plugin PRIVATE weft::sched)

weft_add_suite(cpp systems_test.cpp timer_test.cpp values_test.cpp battle.c)
add_dependencies(test-cpp cpp-plugin)
target_compile_definitions(test-cpp PRIVATE PLUGIN_PATH="$<TARGET_FILE:cpp-plugin>")
target_link_libraries(test-cpp PRIVATE ${CMAKE_DL_LIBS})
