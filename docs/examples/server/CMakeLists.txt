# The example server and its client. Both need the arena, which is built with the benchmarks.
if(TARGET weft_scenes)
  weft_add_program(weft-server main.c server.c peers.c game.c web.c protocol.c)
  target_link_libraries(weft-server PRIVATE $<TARGET_NAME_IF_EXISTS:weft_inspect>)
  weft_add_program(weft-client client_main.c client.c protocol.c)
  add_dependencies(weft-server weft-client) # `./dev serve` leaves both ready.
endif()
