# The functions that define Weft's libraries and programs.

# Before 1.0 a minor version may break the ABI.
if(PROJECT_VERSION_MAJOR EQUAL 0)
  set(WEFT_SOVERSION 0.${PROJECT_VERSION_MINOR})
else()
  set(WEFT_SOVERSION ${PROJECT_VERSION_MAJOR})
endif()

# weft_publish(LAYER): names weft_LAYER weft::LAYER, here and once installed, and adds it to weft::weft.
function(weft_publish layer)
  add_library(weft::${layer} ALIAS weft_${layer})
  set_target_properties(weft_${layer} PROPERTIES EXPORT_NAME ${layer})
  # A program that links weft::weft needs no optional library's dependencies.
  if(layer MATCHES "^(ecs|sched|jobs|runtime)$")
    target_link_libraries(weft INTERFACE weft_${layer})
  endif()
endfunction()

# weft_offer_vector_flags(TARGET): gives the target's users what gcc needs at -O2 to vectorise a loop
# over a view's rows.
function(weft_offer_vector_flags target)
  set(gcc "$<OR:$<COMPILE_LANG_AND_ID:C,GNU>,$<COMPILE_LANG_AND_ID:CXX,GNU>>")
  foreach(flag -fvect-cost-model=dynamic -funswitch-loops)
    if(PROJECT_IS_TOP_LEVEL)
      target_compile_options(${target} INTERFACE "$<INSTALL_INTERFACE:$<${gcc}:${flag}>>")
    else()
      target_compile_options(${target} INTERFACE "$<${gcc}:${flag}>")
    endif()
  endforeach()
endfunction()

# weft_add_layer(LAYER SOURCE...): the library weft::LAYER, which exports only what WEFT_API marks.
function(weft_add_layer layer)
  set(target weft_${layer})
  add_library(${target} ${ARGN})
  weft_publish(${layer})
  set_target_properties(${target} PROPERTIES
    C_VISIBILITY_PRESET hidden
    POSITION_INDEPENDENT_CODE ON
    VERSION ${PROJECT_VERSION}
    SOVERSION ${WEFT_SOVERSION}
    INSTALL_RPATH $ORIGIN)
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE ${PROJECT_SOURCE_DIR})
  # Without interposition, calls to exported functions can be inlined as they are outside a library.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:C>:-fno-semantic-interposition>)
  if(PROJECT_IS_TOP_LEVEL)
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C>:-Wconversion;-Wshadow>")
  endif()
  if(WIN32)
    set_target_properties(${target} PROPERTIES DEFINE_SYMBOL WEFT_BUILDING_DLL)
    # Windows 8 brought WaitOnAddress().
    target_compile_definitions(${target} PRIVATE _WIN32_WINNT=0x0602 WIN32_LEAN_AND_MEAN)
    # mingw-w64's isfinite() and its like convert to float in a branch that is not taken.
    target_compile_options(${target} PRIVATE -Wno-float-conversion)
    # A DLL then needs none but the system's.
    target_link_options(${target} PRIVATE -static-libgcc)
  elseif(BUILD_SHARED_LIBS AND NOT WEFT_SANITIZE)
    target_link_options(${target} PRIVATE LINKER:--no-undefined LINKER:-Bsymbolic-functions)
  endif()
  target_link_libraries(${target} PRIVATE m)
  if(layer STREQUAL "ecs")
    weft_offer_vector_flags(${target})
  endif()
endfunction()

# weft_require(NAME MODULE HINT): the target PkgConfig::NAME, or an error that says what to do.
function(weft_require name module hint)
  if(NOT PKG_CONFIG_FOUND)
    message(FATAL_ERROR "Weft finds ${module} with pkg-config, which is missing: install pkg-config")
  endif()
  pkg_check_modules(${name} QUIET IMPORTED_TARGET GLOBAL ${module})
  if(NOT ${name}_FOUND)
    message(FATAL_ERROR "Weft did not find ${module}: ${hint}")
  endif()
endfunction()

# weft_add_program(NAME SOURCE...): bin/NAME, linked with all of Weft and, where they are built,
# the benchmark scenes. It may include files by their path from the root.
function(weft_add_program name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE $<TARGET_NAME_IF_EXISTS:weft_scenes> weft::weft
                        PkgConfig::WEFT_UV Threads::Threads m)
endfunction()

set(THREADS_PREFER_PTHREAD_FLAG ON)
if(WEFT_JOBS AND NOT WIN32)
  find_package(Threads REQUIRED)
endif()
