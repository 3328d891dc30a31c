file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
weft_add_layer(ecs ${sources})

# xxHash is compiled in, so users need no libxxhash.
find_path(WEFT_XXHASH_INCLUDE_DIR xxhash.h)
if(NOT WEFT_XXHASH_INCLUDE_DIR)
  message(FATAL_ERROR "Weft did not find xxhash.h: install libxxhash-dev")
endif()
target_include_directories(weft_ecs SYSTEM PRIVATE ${WEFT_XXHASH_INCLUDE_DIR})
target_compile_definitions(weft_ecs PRIVATE XXH_INLINE_ALL=)
