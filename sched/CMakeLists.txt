file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)

if(BUILD_SHARED_LIBS)
  # The scheduler calls the world's hidden functions, so the two share one shared object.
  target_sources(weft_ecs PRIVATE ${sources})
  add_library(weft_sched INTERFACE)
  weft_publish(sched)
  target_link_libraries(weft_sched INTERFACE weft_ecs)
else()
  weft_add_layer(sched ${sources})
  target_link_libraries(weft_sched PUBLIC weft_ecs)
endif()
