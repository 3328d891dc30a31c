if(NOT TARGET weft_inspect)
  return()
endif()
file(GLOB tests CONFIGURE_DEPENDS *_test.c)
weft_add_suite(inspect ${tests} client.c fleet.c)
target_link_libraries(test-inspect PRIVATE weft::inspect PkgConfig::WEFT_JANSSON)

# What browser_test.py looks at.
weft_add_program(inspect-subject subject_main.c fleet.c)
target_link_libraries(inspect-subject PRIVATE weft::inspect)
