# Random programs, shared by weft-stress and by the suite, which runs a seeded share of them.
file(GLOB sources CONFIGURE_DEPENDS *.c)
file(GLOB tests CONFIGURE_DEPENDS *_test.c)
list(REMOVE_ITEM sources ${tests} ${CMAKE_CURRENT_SOURCE_DIR}/main.c)

add_library(weft_stress OBJECT ${sources})
target_link_libraries(weft_stress PUBLIC weft_test_support)

add_executable(weft-stress main.c)
target_include_directories(weft-stress PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(weft-stress PRIVATE weft_stress weft::weft weft_test_sanitizers)

weft_add_suite(stress ${tests})
target_link_libraries(test-stress PRIVATE weft_stress)

# The script links its copies with Ninja's command for weft-stress, and needs plain static libraries.
if(CMAKE_GENERATOR STREQUAL "Ninja" AND PROJECT_IS_TOP_LEVEL AND NOT (BUILD_SHARED_LIBS
   OR WEFT_SANITIZE OR WEFT_COVERAGE OR WEFT_UCONTEXT OR CMAKE_CROSSCOMPILING))
  add_test(NAME mutants COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/mutants ${PROJECT_BINARY_DIR})
  set_tests_properties(mutants PROPERTIES TIMEOUT 300 ENVIRONMENT CC=${CMAKE_C_COMPILER})
endif()
