# Each file that defines LLVMFuzzerTestOneInput is a fuzzer of its own name.
add_library(weft_fuzz_support STATIC support/receiver.c ../snapshot/sample_world.c)
target_link_libraries(weft_fuzz_support PUBLIC weft_test_support)

file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  weft_add_fuzzer(${name} ${source})
  target_link_libraries(fuzz-${name} PRIVATE weft_fuzz_support)
endforeach()

# `bin/weft-fuzz-seeds test/fuzz/corpus` writes the seeds of the snapshot, delta and transfer fuzzers.
add_executable(weft-fuzz-seeds support/seeds.c)
target_link_libraries(weft-fuzz-seeds PRIVATE weft_fuzz_support)
