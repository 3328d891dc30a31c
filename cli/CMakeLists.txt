# The `weft` command. Its subcommands are a library too, which a fuzzer calls.
file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(weft_cli_commands STATIC ${sources})
target_include_directories(weft_cli_commands PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(weft_cli_commands PRIVATE -Wconversion -Wshadow)
target_link_libraries(weft_cli_commands PUBLIC $<TARGET_NAME_IF_EXISTS:weft_inspect> weft::json weft::weft)

add_executable(weft-cli main.c)
set_target_properties(weft-cli PROPERTIES OUTPUT_NAME weft)
target_link_libraries(weft-cli PRIVATE weft_cli_commands)
