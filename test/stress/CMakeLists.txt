# Random programs, shared by weft-stress and by the suite, which runs a seeded share of them.
file(GLOB sources CONFIGURE_DEPENDS *.c)
file(GLOB tests CONFIGURE_DEPENDS *_test.c)
list(REMOVE_ITEM sources ${tests} ${CMAKE_CURRENT_SOURCE_DIR}/main.c)

if(NOT TARGET weft_cluster)
  list(FILTER sources EXCLUDE REGEX "/tiles\\.c$")
endif()
if(NOT TARGET weft_json)
  list(FILTER sources EXCLUDE REGEX "/scene_text\\.c$")
endif()

add_library(weft_stress OBJECT ${sources})
target_link_libraries(weft_stress PUBLIC weft_test_support
  $<TARGET_NAME_IF_EXISTS:weft_cluster_support> $<TARGET_NAME_IF_EXISTS:weft_json>)

add_executable(weft-stress main.c)
target_include_directories(weft-stress PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(weft-stress PRIVATE weft_stress weft::weft weft_test_sanitizers)

weft_add_criterion(test-stress ${tests})
target_link_libraries(test-stress PRIVATE weft_stress)
# In three parts, so that ctest can run them side by side.
weft_add_run(stress test-stress --filter "!(starved_*)")
weft_add_run(starved-programs test-stress --filter "starved_programs/*")
weft_add_run(starved-epilogues test-stress --filter "starved_epilogues/*")
set_tests_properties(stress starved-programs starved-epilogues PROPERTIES COST 100)
if(WEFT_SANITIZE STREQUAL "thread") # They run on one thread.
  set_tests_properties(starved-programs starved-epilogues PROPERTIES DISABLED ON)
endif()

# The script links its copies with Ninja's command for weft-stress, and needs plain static libraries.
if(CMAKE_GENERATOR STREQUAL "Ninja" AND PROJECT_IS_TOP_LEVEL AND NOT (BUILD_SHARED_LIBS
   OR WEFT_SANITIZE OR WEFT_COVERAGE OR WEFT_UCONTEXT OR CMAKE_CROSSCOMPILING))
  add_test(NAME mutants COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/mutants ${PROJECT_BINARY_DIR})
  set_tests_properties(mutants PROPERTIES TIMEOUT 300 ENVIRONMENT CC=${CMAKE_C_COMPILER})
endif()
