# Builds each NAME.c or NAME.cpp that has a NAME.out as bin/NAME, and has ctest compare its output.
# A name that contains "tbb" or "openmp" links that host, and is skipped where the host is missing.
# So with "json", "cluster" and "inspect", and Weft's optional libraries. Examples run in this folder.
include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
  find_package(TBB QUIET)
endif()
find_package(OpenMP QUIET COMPONENTS C)

function(weft_add_example source)
  cmake_path(GET source STEM name)
  set(host "")
  if(name MATCHES "tbb")
    set(host TBB::tbb)
  elseif(name MATCHES "openmp")
    set(host OpenMP::OpenMP_C)
  endif()

  set(libraries "")
  foreach(layer IN ITEMS json cluster inspect)
    if(name MATCHES ${layer} AND NOT TARGET weft::${layer})
      message(STATUS "Skipping the example ${name}: weft_${layer} is left out")
      return()
    elseif(name MATCHES ${layer})
      list(APPEND libraries weft::${layer})
    endif()
  endforeach()

  # ThreadSanitizer cannot see the synchronisation inside a host that was not built with it.
  if(host AND WEFT_SANITIZE STREQUAL "thread")
    return()
  endif()
  if((host AND NOT TARGET ${host}) OR (source MATCHES "cpp$" AND NOT CMAKE_CXX_COMPILER))
    if(WEFT_REQUIRE_HOSTS)
      message(FATAL_ERROR "The example ${name} needs its host: install g++ and libtbb-dev")
    endif()
    message(STATUS "Skipping the example ${name}: its host or compiler is missing")
    return()
  endif()

  weft_add_program(${name} ${source})
  target_link_libraries(${name} PRIVATE ${host} ${libraries})
  if(name STREQUAL "tbb_flow_graph" AND WEFT_SANITIZE STREQUAL "address")
    # The flow graph's headers cast each task after destroying it. Weft has no virtual tables.
    target_compile_options(${name} PRIVATE -fno-sanitize=vptr)
  endif()
  add_test(NAME example-${name} COMMAND ${PROJECT_SOURCE_DIR}/test/checks/prints
           ${CMAKE_CURRENT_SOURCE_DIR}/${name}.out ${CMAKE_CROSSCOMPILING_EMULATOR}
           $<TARGET_FILE:${name}> WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(example-${name} PROPERTIES TIMEOUT 120 LABELS example)
endfunction()

file(GLOB outputs CONFIGURE_DEPENDS *.out)
foreach(output IN LISTS outputs)
  cmake_path(REMOVE_EXTENSION output LAST_ONLY OUTPUT_VARIABLE stem)
  if(EXISTS ${stem}.cpp)
    weft_add_example(${stem}.cpp)
  else()
    weft_add_example(${stem}.c)
  endif()
endforeach()

file(GLOB projects CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(project IN LISTS projects)
  cmake_path(GET project PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
