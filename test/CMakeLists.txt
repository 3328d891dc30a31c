# One Criterion binary, bin/test-FOLDER, for each folder that has *_test.c files. A folder with its
# own CMakeLists.txt describes itself with the functions below.
weft_require(WEFT_CRITERION criterion "install libcriterion-dev, or configure with -DWEFT_BUILD_TESTS=OFF")

# Tests see the internal headers as the layers do, and find their inputs and programs by macro.
add_library(weft_test_settings INTERFACE)
target_include_directories(weft_test_settings INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(weft_test_settings INTERFACE
  $<TARGET_PROPERTY:weft_jobs,COMPILE_DEFINITIONS> XXH_INLINE_ALL=
  WEFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}" WEFT_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
target_link_libraries(weft_test_settings INTERFACE
  PkgConfig::WEFT_CRITERION PkgConfig::WEFT_CK Threads::Threads m)
# The library is what must be fast; Criterion's macros take long to optimise.
target_compile_options(weft_test_settings INTERFACE
  $<$<AND:$<CONFIG:Release>,$<NOT:$<BOOL:${WEFT_COVERAGE}>>>:-O1> -UNDEBUG)

add_library(weft_test_sanitizers OBJECT support/sanitizers.c)
if(WEFT_SANITIZE STREQUAL "thread")
  target_compile_definitions(weft_test_sanitizers PRIVATE WEFT_THREAD_SANITIZER)
endif()

# An archive, so that a binary takes only the helpers that it calls.
file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(weft_test_support STATIC ${support})
target_link_libraries(weft_test_support PUBLIC weft_test_settings
  $<TARGET_NAME_IF_EXISTS:weft_scenes> weft::weft PkgConfig::WEFT_UV)

# weft_add_criterion(TARGET SOURCE...): a Criterion binary that fails when a sanitizer reports.
function(weft_add_criterion target)
  add_executable(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE weft_test_settings weft_test_sanitizers)
endfunction()

# weft_add_run(NAME TARGET [ARG...]): has ctest run a Criterion binary.
function(weft_add_run name target)
  # With more than one job, Criterion drops a pending timeout when a shorter one starts.
  add_test(NAME ${name} COMMAND ${target} --jobs 1 --color=never ${ARGN})
  # Criterion exits 0 when it ran nothing.
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 FAIL_REGULAR_EXPRESSION "Tested: 0 ")
endfunction()

# weft_add_suite(NAME SOURCE...): bin/test-NAME, run by ctest as NAME.
function(weft_add_suite name)
  weft_add_criterion(test-${name} ${ARGN})
  if(name STREQUAL "jobs")
    # The pool is a product of its own, so its tests link nothing else of Weft.
    target_link_libraries(test-jobs PRIVATE weft::jobs)
  else()
    target_link_libraries(test-${name} PRIVATE weft_test_support)
  endif()
  weft_add_run(${name} test-${name})
endfunction()

# weft_add_fuzzer(NAME SOURCE...): bin/fuzz-NAME under WEFT_FUZZ. Other builds only compile it.
function(weft_add_fuzzer name)
  if(WEFT_FUZZ)
    add_executable(fuzz-${name} ${ARGN})
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz-${name} OBJECT ${ARGN})
  endif()
  target_link_libraries(fuzz-${name} PRIVATE weft_test_support)
endfunction()

file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM folders packaging support CMakeLists.txt)
foreach(folder IN LISTS folders)
  file(GLOB lists CONFIGURE_DEPENDS ${folder}/CMakeLists.txt)
  file(GLOB tests CONFIGURE_DEPENDS ${folder}/*_test.c)
  if(lists)
    add_subdirectory(${folder})
  elseif(tests)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
    weft_add_suite(${folder} ${sources})
  endif()
endforeach()
