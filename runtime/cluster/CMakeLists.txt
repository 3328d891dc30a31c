# Checkpoints and build ids use POSIX and ELF.
if(WIN32)
  return()
endif()
file(GLOB sources CONFIGURE_DEPENDS *.c)

if(BUILD_SHARED_LIBS)
  # A cluster calls the world's hidden functions, so the two share one shared object.
  target_sources(weft_ecs PRIVATE ${sources})
  add_library(weft_cluster INTERFACE)
  weft_publish(cluster)
  target_link_libraries(weft_cluster INTERFACE weft_sched)
else()
  weft_add_layer(cluster ${sources})
  target_link_libraries(weft_cluster PUBLIC weft_sched)
  target_include_directories(weft_cluster SYSTEM PRIVATE ${WEFT_XXHASH_INCLUDE_DIR})
  target_compile_definitions(weft_cluster PRIVATE XXH_INLINE_ALL=)
endif()
