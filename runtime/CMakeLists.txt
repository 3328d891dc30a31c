file(GLOB sources CONFIGURE_DEPENDS *.c)
weft_add_layer(runtime ${sources})

weft_require(WEFT_UV libuv "install libuv1-dev, or configure with -DWEFT_RUNTIME=OFF")
# Users call libuv on the runtime's loop. Once installed, weft-config.cmake links it for them.
target_link_libraries(weft_runtime PUBLIC weft_sched weft_jobs $<BUILD_INTERFACE:PkgConfig::WEFT_UV>
                                   PRIVATE PkgConfig::WEFT_UV Threads::Threads)
target_include_directories(weft_runtime SYSTEM PRIVATE ${WEFT_XXHASH_INCLUDE_DIR})
target_compile_definitions(weft_runtime PRIVATE XXH_INLINE_ALL=)
