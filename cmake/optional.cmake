# The libraries that are built where their dependencies are found, and the `weft` command.

# weft_find_optional(WHAT OPTION NAME MODULE PACKAGE): the target PkgConfig::NAME, or else a line
# that says what is left out and why.
function(weft_find_optional what option name module package)
  if(NOT ${option})
    return()
  endif()
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(${name} QUIET IMPORTED_TARGET GLOBAL ${module})
  endif()
  if(NOT ${name}_FOUND)
    message(STATUS "Leaving out ${what}: install ${package}")
  endif()
endfunction()

if(WEFT_CLUSTER AND NOT WIN32)
  add_subdirectory(runtime/cluster)
endif()

weft_find_optional("JSON, the inspector and the weft command" WEFT_JSON
                   WEFT_JANSSON jansson libjansson-dev)
if(TARGET PkgConfig::WEFT_JANSSON)
  add_subdirectory(json)
endif()

if(TARGET weft_json AND WEFT_RUNTIME)
  weft_find_optional("the inspector" WEFT_INSPECT WEFT_MHD libmicrohttpd libmicrohttpd-dev)
  if(TARGET PkgConfig::WEFT_MHD)
    add_subdirectory(runtime/inspect)
  endif()
  if(PROJECT_IS_TOP_LEVEL)
    add_subdirectory(cli)
  endif()
endif()
