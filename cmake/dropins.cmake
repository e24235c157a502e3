# libclew-crash and libclew-compat. Each stands alone, and takes from clew_parts only what it uses.

function(clew_dropin name)
  set(target clew_${name})
  set(exports ${PROJECT_SOURCE_DIR}/src/dropin/${name}.map)
  add_library(${target} SHARED ${ARGN})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME clew-${name} EXPORT_NAME ${name}
    SOVERSION ${PROJECT_VERSION_MAJOR} C_VISIBILITY_PRESET hidden LINK_DEPENDS ${exports})
  target_link_libraries(${target} PRIVATE clew_flags clew_parts ${linked_dependencies} ${CMAKE_DL_LIBS})
  # Handlers and thread destructors point into it, so it is never unloaded.
  target_link_options(${target} PRIVATE LINKER:-z,now LINKER:-z,nodelete LINKER:--no-undefined
                      LINKER:--version-script=${exports})
  add_library(clew::${name} ALIAS ${target})
  install(TARGETS ${target} EXPORT clew-targets)
endfunction()

clew_dropin(crash src/dropin/crash_preload.c)

file(GLOB compat_sources CONFIGURE_DEPENDS src/dropin/compat/*.c)
clew_dropin(compat ${compat_sources})
# A wrapper would be a frame in every trace.
target_link_options(clew_compat PRIVATE LINKER:--undefined=clew_backtrace
  LINKER:--defsym=backtrace=clew_backtrace LINKER:--defsym=unw_backtrace=clew_backtrace)

# Its headers have other libraries' names, so they go in a folder that is searched only on request.
target_include_directories(clew_compat INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/clew-compat>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/clew-compat>)
install(DIRECTORY include/clew-compat TYPE INCLUDE)
configure_file(cmake/clew-compat.pc.in clew-compat.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/clew-compat.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
