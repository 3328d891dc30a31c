# cmake -DJSON=TEXT -DFIELD=NAME -P json_field.cmake: prints one field, so that ./dev needs no jq.
string(JSON value GET "${JSON}" "${FIELD}")
execute_process(COMMAND ${CMAKE_COMMAND} -E echo "${value}")
