# The example of replication over UDP.
weft_add_program(udp-server server.c game.c)
weft_add_program(udp-client client.c game.c)
if(NOT CMAKE_CROSSCOMPILING)
  add_test(NAME example-udp COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/play $<TARGET_FILE:udp-server>
           $<TARGET_FILE:udp-client>)
  set_tests_properties(example-udp PROPERTIES TIMEOUT 120 LABELS example)
endif()
