# `weft-bench rooms` measures the example server, and checks it with the example client.
set(server server.c peers.c game.c web.c protocol.c client.c)
list(TRANSFORM server PREPEND ${PROJECT_SOURCE_DIR}/docs/examples/server/)
target_sources(weft-bench PRIVATE rooms.c watch.c ${server})
