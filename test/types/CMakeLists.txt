# Fields, buffers and types that change. The snapshot suite's shorthands serve here too.
file(GLOB sources CONFIGURE_DEPENDS *.c)
weft_add_suite(types ${sources} ../snapshot/support.c ../snapshot/sample_world.c)
