# The method of `weft-bench compare`, with the tests' own trials and libraries in place of its own.
if(NOT TARGET weft_compare)
  return()
endif()
set(method compare.c contender.c outcome.c quiet.c report.c round.c trial.c ../flags.c ../timing.c)
list(TRANSFORM method PREPEND ${PROJECT_SOURCE_DIR}/perf/compare/)
weft_add_suite(compare method_test.c ${method})
target_link_libraries(test-compare PRIVATE weft_bench_writers)
