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

function(weft_add_if_written folder)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endfunction()

if(WEFT_CLUSTER AND NOT WIN32)
  weft_add_if_written(runtime/cluster)
endif()

weft_find_optional("weft_json, the inspector and the weft command" WEFT_JSON
                   WEFT_JANSSON jansson libjansson-dev)
if(TARGET PkgConfig::WEFT_JANSSON)
  weft_add_if_written(json)
endif()

if(TARGET weft_json AND WEFT_RUNTIME)
  weft_find_optional("the inspector" WEFT_INSPECT WEFT_MHD libmicrohttpd libmicrohttpd-dev)
  if(TARGET PkgConfig::WEFT_MHD)
    weft_add_if_written(runtime/inspect)
  endif()
  if(PROJECT_IS_TOP_LEVEL)
    weft_add_if_written(cli)
  endif()
endif()
