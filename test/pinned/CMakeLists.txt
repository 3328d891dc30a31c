# Results that saves, replay logs and peers depend on. The literal values and stored files here are
# never made again: a failure is a fault in the library.
file(GLOB sources CONFIGURE_DEPENDS *.c)
if(NOT TARGET weft_scenes)
  list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/scene_test.c)
endif()
weft_add_suite(pinned ${sources} ../snapshot/sample_world.c ../snapshot/support.c)
