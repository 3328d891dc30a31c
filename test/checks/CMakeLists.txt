# A sanitizer build proves that it can fail: each planted fault must be reported and fail its test.
if(WEFT_SANITIZE STREQUAL "address")
  set(faults leak overflow)
elseif(WEFT_SANITIZE STREQUAL "thread")
  set(faults race)
endif()
set(leak_report "LeakSanitizer: detected memory leaks")
set(overflow_report "signed integer overflow")
set(race_report "ThreadSanitizer: data race")

weft_add_criterion(planted planted.c)
foreach(fault IN LISTS faults)
  add_test(NAME planted-${fault} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/must-fail ${${fault}_report}
           $<TARGET_FILE:planted> --jobs 1 --filter planted/${fault})
  set_tests_properties(planted-${fault} PROPERTIES TIMEOUT 60)
endforeach()
