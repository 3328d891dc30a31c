# Refusing allocations by their call stacks. The linker's --wrap reaches only what is linked statically.
if(BUILD_SHARED_LIBS OR WEFT_SANITIZE STREQUAL "thread")
  return()
endif()
weft_add_criterion(test-memory
  refusals.c stacks.c bump_takes.c core_test.c net_test.c programs_test.c)
if(WEFT_SANITIZE) # Without the slowest.
  weft_add_run(memory test-memory --filter "!(*/ranks_*|*/reads_saves|*/serves_*|*_sees_everything_*)")
else()
  weft_add_run(memory test-memory)
endif()
foreach(call malloc calloc realloc aligned_alloc strdup strndup open_memstream free weft__bump_take)
  target_link_options(test-memory PRIVATE LINKER:--wrap=${call})
endforeach()
target_link_libraries(test-memory PRIVATE weft_stress weft_net_rig weft_test_support)
if(TARGET weft_json)
  target_sources(test-memory PRIVATE json_takes.c json_test.c command_test.c ../json/game.c)
  target_link_options(test-memory PRIVATE LINKER:--wrap=json_loadb,--wrap=weft__json_take)
  target_link_libraries(test-memory PRIVATE weft_cli_commands PkgConfig::WEFT_JANSSON)
endif()
if(TARGET weft_inspect)
  target_sources(test-memory PRIVATE inspect_test.c ../inspect/client.c ../inspect/fleet.c)
endif()
if(TARGET weft_cluster)
  target_sources(test-memory PRIVATE cluster_test.c ../cluster/herd.c)
endif()
# These models' hooks count on their memory.
set_source_files_properties(../json/game.c ../cluster/herd.c PROPERTIES
  COMPILE_DEFINITIONS malloc=spared_malloc)
