# The pool's suite, and the checks that need another language, a plug-in or a tool.
file(GLOB sources CONFIGURE_DEPENDS *.c)
weft_add_suite(jobs ${sources})

enable_language(CXX)
add_executable(jobs-exceptions programs/exceptions.cpp)
add_executable(jobs-plugin-host programs/plugin_host.c)
add_library(jobs-plugin MODULE programs/plugin.c)
foreach(target jobs-exceptions jobs-plugin-host jobs-plugin)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE weft::jobs)
endforeach()
target_link_libraries(jobs-plugin-host PRIVATE ${CMAKE_DL_LIBS})

add_test(NAME jobs-exceptions COMMAND jobs-exceptions)
add_test(NAME jobs-plugin COMMAND jobs-plugin-host $<TARGET_FILE:jobs-plugin>)
add_test(NAME jobs-objects COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-objects
         ${CMAKE_C_COMPILER} ${PROJECT_SOURCE_DIR})
set_tests_properties(jobs-exceptions jobs-plugin jobs-objects PROPERTIES TIMEOUT 60
                     SKIP_RETURN_CODE 77)

if(WEFT_SANITIZE STREQUAL "address")
  add_test(NAME jobs-fake-stacks COMMAND test-jobs --jobs 1 --color=never --filter asan/*)
  set_tests_properties(jobs-fake-stacks PROPERTIES TIMEOUT 60 FAIL_REGULAR_EXPRESSION "Tested: 0 "
                       ENVIRONMENT ASAN_OPTIONS=detect_stack_use_after_return=1)
endif()

find_program(WEFT_VALGRIND valgrind)
if(WEFT_VALGRIND AND NOT WEFT_SANITIZE)
  add_executable(jobs-switches programs/switches.c)
  target_link_libraries(jobs-switches PRIVATE weft::jobs)
  add_test(NAME jobs-valgrind
           COMMAND ${WEFT_VALGRIND} --error-exitcode=1 $<TARGET_FILE:jobs-switches>)
  set_tests_properties(jobs-valgrind PROPERTIES TIMEOUT 120
                       FAIL_REGULAR_EXPRESSION "switching stacks")
endif()
