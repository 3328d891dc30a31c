# `weft-bench compare`. Weft's workloads, the arrays and the peers are one target, so that they get
# the same flags. Each peer is optional.
file(GLOB sources CONFIGURE_DEPENDS *.c arrays/*.c weft/*.c)
add_library(weft_compare OBJECT ${sources})
target_link_libraries(weft_compare PRIVATE weft_scenes)
target_link_libraries(weft-bench PRIVATE weft_compare)
if(WEFT_BENCH_NATIVE)
  target_compile_options(weft_compare PRIVATE -march=native)
endif()

# Where the linker happens to put the short loops of `seven` moves a contender's time by more than
# the contenders differ, so each one's loops begin a cache line.
set_source_files_properties(arrays/seven.c weft/seven.c peers/entt_seven.cpp peers/flecs_seven.c
                            PROPERTIES COMPILE_OPTIONS -falign-loops=64)

# compare_add_chain(NAME FLAG...) builds the loops of `chain` once more, with flags of their own.
function(compare_add_chain name)
  add_library(weft_chain_${name} OBJECT chain_loops.c)
  target_link_libraries(weft_chain_${name} PRIVATE weft_scenes)
  target_compile_options(weft_chain_${name} PRIVATE ${ARGN})
  target_compile_definitions(weft_chain_${name} PRIVATE CHAIN_LOOPS=chain_loops_${name})
  target_link_libraries(weft-bench PRIVATE weft_chain_${name})
endfunction()

compare_add_chain(o2 -O2)
compare_add_chain(o2_guide -O2 "$<$<C_COMPILER_ID:GNU>:-fvect-cost-model=dynamic;-funswitch-loops>")
compare_add_chain(o3 -O3)
if(WEFT_BENCH_NATIVE)
  compare_add_chain(native -O3 -march=native)
  target_compile_definitions(weft_compare PRIVATE COMPARE_HAVE_NATIVE)
endif()

# compare_add_peer(NAME STEM [LIBRARY]) builds peers/STEM.* and peers/STEM_*.
function(compare_add_peer name stem)
  file(GLOB sources CONFIGURE_DEPENDS peers/${stem}.c* peers/${stem}_*.c*)
  target_sources(weft_compare PRIVATE ${sources})
  target_link_libraries(weft_compare PRIVATE ${ARGN})
  target_compile_definitions(weft_compare PRIVATE COMPARE_HAVE_${name})
endfunction()

# Sanitizers cannot follow a swapcontext that nobody announces, and some C libraries have none.
include(CheckFunctionExists)
check_function_exists(swapcontext WEFT_HAVE_SWAPCONTEXT)
if(WEFT_HAVE_SWAPCONTEXT AND NOT WEFT_SANITIZE)
  compare_add_peer(UCONTEXT ucontext)
endif()

if(NOT WEFT_BUILD_PEERS)
  return()
endif()

enable_language(CXX)
compare_add_peer(TYPED typed)

find_package(OpenMP QUIET COMPONENTS C)
if(OpenMP_C_FOUND)
  compare_add_peer(OPENMP openmp OpenMP::OpenMP_C)
endif()

find_package(TBB 2021 CONFIG QUIET)
if(TBB_FOUND AND NOT CMAKE_CROSSCOMPILING)
  compare_add_peer(TBB tbb TBB::tbb)
endif()

find_package(Taskflow 4.0 CONFIG QUIET)
if(Taskflow_FOUND)
  compare_add_peer(TASKFLOW taskflow Taskflow::Taskflow)
endif()

find_package(EnTT CONFIG QUIET)
if(EnTT_FOUND AND EnTT_VERSION VERSION_GREATER_EQUAL 3.15)
  compare_add_peer(ENTT entt EnTT::EnTT)
endif()

find_package(flecs CONFIG QUIET)
if(TARGET flecs::flecs_static)
  compare_add_peer(FLECS flecs flecs::flecs_static)
elseif(TARGET flecs::flecs)
  compare_add_peer(FLECS flecs flecs::flecs)
endif()

find_package(nanoflann CONFIG QUIET)
if(nanoflann_FOUND)
  compare_add_peer(NANOFLANN nanoflann nanoflann::nanoflann)
  target_compile_definitions(weft_compare PRIVATE COMPARE_NANOFLANN_VERSION="${nanoflann_VERSION}")
endif()

find_program(WEFT_LAMMPS lmp)
if(WEFT_LAMMPS)
  execute_process(COMMAND ${WEFT_LAMMPS} -help OUTPUT_VARIABLE help ERROR_QUIET)
  string(REGEX MATCH "[0-9]+ [A-Z][a-z]+ [0-9]+" version "${help}")
  compare_add_peer(LAMMPS lammps)
  target_compile_definitions(weft_compare PRIVATE COMPARE_LAMMPS_PROGRAM="${WEFT_LAMMPS}"
                                                  COMPARE_LAMMPS_VERSION="${version}")
endif()
