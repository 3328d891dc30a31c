# Installs the headers, the libraries, weft-bench, a CMake package and pkg-config files. Both kinds
# of package are relocatable, and ask only for the dependencies of the layers that a user names.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/weft)

install(DIRECTORY include/weft TYPE INCLUDE)

# Builds all that is installed, and no tests.
add_custom_target(weft_installed)

# weft_install_targets(PART TARGET...): a part of the CMake package that can be loaded alone.
function(weft_install_targets part)
  install(TARGETS ${ARGN} EXPORT weft-${part})
  add_dependencies(weft_installed ${ARGN})
  install(EXPORT weft-${part} NAMESPACE weft:: DESTINATION ${package_dir})
endfunction()

# weft_install_pc(NAME LIBS REQUIRES DEPENDENCIES): NAME.pc. Users of a static library link its
# dependencies themselves, so there they are public.
function(weft_install_pc name libs requires dependencies)
  if(BUILD_SHARED_LIBS)
    set(requires_private ${dependencies})
  else()
    string(APPEND requires " ${dependencies}")
  endif()
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR
             BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR} OUTPUT_VARIABLE includedir)
  configure_file(cmake/weft.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

weft_install_targets(sched weft_ecs weft_sched)
if(BUILD_SHARED_LIBS)
  weft_install_pc(weft-sched "-lweft_ecs" "" "")
else()
  weft_install_pc(weft-sched "-lweft_sched -lweft_ecs -lm" "" "")
endif()

if(WEFT_JOBS)
  set(jobs_dependencies ck)
  set(WEFT_WITH_HWLOC OFF)
  if(TARGET PkgConfig::WEFT_HWLOC_LIB)
    set(jobs_dependencies "ck hwloc")
    set(WEFT_WITH_HWLOC ON)
  endif()
  weft_install_targets(jobs weft_jobs)
  if(WIN32)
    weft_install_pc(weft-jobs "-lweft_jobs -lsynchronization" "" "")
  else()
    weft_install_pc(weft-jobs "-lweft_jobs -pthread -lm" "" ${jobs_dependencies})
  endif()
endif()

if(WEFT_RUNTIME)
  weft_install_targets(runtime weft_runtime)
  # Users call libuv on the runtime's loop, so it is public in a shared build too.
  weft_install_pc(weft "-lweft_runtime" "weft-sched weft-jobs libuv" "")
elseif(WEFT_JOBS)
  weft_install_pc(weft "" "weft-sched weft-jobs" "")
else()
  weft_install_pc(weft "" weft-sched "")
endif()
weft_install_targets(all weft)

# weft_install_optional(PART REQUIRES DEPENDENCIES)
function(weft_install_optional part requires dependencies)
  if(TARGET weft_${part})
    weft_install_targets(${part} weft_${part})
    weft_install_pc(weft-${part} -lweft_${part} "${requires}" "${dependencies}")
  endif()
endfunction()
if(BUILD_SHARED_LIBS AND TARGET weft_cluster)
  # It is a part of libweft_ecs.so there, as the scheduler is.
  weft_install_targets(cluster weft_cluster)
  weft_install_pc(weft-cluster "" weft-sched "")
else()
  weft_install_optional(cluster weft-sched "")
endif()
weft_install_optional(json weft-sched jansson)
weft_install_optional(inspect "weft-json weft" libmicrohttpd)

configure_file(cmake/weft-config.cmake.in weft-config.cmake @ONLY)
if(PROJECT_VERSION_MAJOR EQUAL 0)
  set(compatibility SameMinorVersion)
else()
  set(compatibility SameMajorVersion)
endif()
write_basic_package_version_file(weft-config-version.cmake COMPATIBILITY ${compatibility})
install(FILES ${PROJECT_BINARY_DIR}/weft-config.cmake ${PROJECT_BINARY_DIR}/weft-config-version.cmake
        DESTINATION ${package_dir})

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR
           BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR} OUTPUT_VARIABLE bin_to_lib)
foreach(program weft-bench weft-cli)
  if(NOT TARGET ${program})
    continue()
  endif()
  if(BUILD_SHARED_LIBS)
    set_target_properties(${program} PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
  endif()
  install(TARGETS ${program})
  add_dependencies(weft_installed ${program})
endforeach()
