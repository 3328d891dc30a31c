file(GLOB page CONFIGURE_DEPENDS page/*)
set(page_files ${CMAKE_CURRENT_BINARY_DIR}/page_files.c)
add_custom_command(OUTPUT ${page_files} DEPENDS ${page} embed.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/page -DOUTPUT=${page_files}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake)

file(GLOB sources CONFIGURE_DEPENDS *.c drawing/*.c routes/*.c)
weft_add_layer(inspect ${sources} ${page_files})
target_link_libraries(weft_inspect PUBLIC weft_runtime weft_json
  PRIVATE PkgConfig::WEFT_MHD PkgConfig::WEFT_JANSSON PkgConfig::WEFT_UV Threads::Threads)
# For Weft's own programs, which also build without it.
target_compile_definitions(weft_inspect INTERFACE $<BUILD_INTERFACE:WEFT_HAS_INSPECT>)
