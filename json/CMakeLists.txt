file(GLOB sources CONFIGURE_DEPENDS *.c)
weft_add_layer(json ${sources})
target_link_libraries(weft_json PUBLIC weft_ecs PRIVATE PkgConfig::WEFT_JANSSON)
