enable_language(ASM)
file(GLOB sources CONFIGURE_DEPENDS *.c *.S)
weft_add_layer(jobs ${sources})

if(WIN32)
  target_link_libraries(weft_jobs PRIVATE synchronization)
  return()
endif()

weft_require(WEFT_CK ck "install libck-dev, or configure with -DWEFT_JOBS=OFF")
target_link_libraries(weft_jobs PRIVATE PkgConfig::WEFT_CK Threads::Threads)

if(WEFT_HWLOC)
  pkg_check_modules(WEFT_HWLOC_LIB QUIET IMPORTED_TARGET GLOBAL hwloc>=2.5)
endif()
if(TARGET PkgConfig::WEFT_HWLOC_LIB)
  target_compile_definitions(weft_jobs PRIVATE WEFT_HAVE_HWLOC)
  target_link_libraries(weft_jobs PRIVATE PkgConfig::WEFT_HWLOC_LIB)
endif()

if(WEFT_UCONTEXT)
  target_compile_definitions(weft_jobs PRIVATE WEFT_USE_UCONTEXT)
endif()

# Every fork and join reads a thread-local. With TLS descriptors, which AArch64 uses by default,
# that read clobbers no registers. Older glibc can lose vector registers in a descriptor's first
# call, so these files use none.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set_source_files_properties(submit.c wait.c PROPERTIES
    COMPILE_OPTIONS "-mtls-dialect=gnu2;-mgeneral-regs-only;-DCK_PR_DISABLE_DOUBLE")
endif()
