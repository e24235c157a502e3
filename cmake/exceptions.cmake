# libclew-eh, the Itanium unwinding ABI, and libclew-throw, which records where exceptions are thrown.

# From an archive the linker takes only the unwinder, which needs nothing but libc.
add_library(clew_parts STATIC $<TARGET_OBJECTS:clew_objects>)

# Makes libclew-NAME.so, as clew::NAME, and libclew-NAME.a, as clew::NAME_static.
function(clew_exception_library name)
  cmake_parse_arguments(PARSE_ARGV 1 library "" "EXPORTS;STATIC_OPTION" "SOURCES;SHARED;STATIC")
  set(shared clew_${name})
  set(static clew_${name}_static)
  add_library(${shared} SHARED ${library_SOURCES} ${library_SHARED})
  add_library(${static} STATIC ${library_SOURCES} ${library_STATIC} $<TARGET_OBJECTS:clew_objects>)
  set_target_properties(${shared} ${static} PROPERTIES
    OUTPUT_NAME clew-${name} POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  set_target_properties(${shared} PROPERTIES EXPORT_NAME ${name} LINK_DEPENDS ${library_EXPORTS}
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  set_target_properties(${static} PROPERTIES EXPORT_NAME ${name}_static)

  target_link_libraries(${shared} PRIVATE clew_flags clew_parts pthread ${CMAKE_DL_LIBS})
  target_link_options(${shared} PRIVATE LINKER:-z,now LINKER:-z,nodelete LINKER:--no-undefined
    LINKER:--as-needed LINKER:--version-script=${library_EXPORTS})
  target_link_libraries(${static} PRIVATE $<BUILD_INTERFACE:clew_flags> pthread)
  target_link_options(${static} INTERFACE ${library_STATIC_OPTION})
  add_custom_command(TARGET ${static} POST_BUILD VERBATIM
    COMMAND ${CMAKE_COMMAND} -DARCHIVE=$<TARGET_FILE:${static}> -DNM=${CMAKE_NM}
            -DOBJCOPY=${CMAKE_OBJCOPY} -P ${PROJECT_SOURCE_DIR}/cmake/prefix_internal_symbols.cmake)

  foreach(target ${shared} ${static})
    target_include_directories(${target} INTERFACE
      $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  endforeach()
  add_library(clew::${name} ALIAS ${shared})
  add_library(clew::${name}_static ALIAS ${static})
  install(TARGETS ${shared} ${static} EXPORT clew-targets)
endfunction()

# These six were once glibc's, and on AArch64 libgcc_s still gives them glibc's version.
set(oldest_symbols [[__register_frame; __register_frame_info; __register_frame_table;
    __register_frame_info_table; __deregister_frame; __deregister_frame_info;]])
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(oldest_symbols_in_glibc "GLIBC_2.0 { ${oldest_symbols} };")
else()
  set(oldest_symbols_in_gcc "${oldest_symbols}")
endif()
configure_file(src/dropin/eh/versions.map.in eh-versions.map @ONLY)

clew_exception_library(eh
  SOURCES src/dropin/eh/context.c src/dropin/eh/raise.c src/dropin/eh/tables.c
  SHARED src/dropin/eh/warm_up.c
  EXPORTS ${PROJECT_BINARY_DIR}/eh-versions.map
  STATIC_OPTION LINKER:--undefined=_Unwind_RaiseException)
# A program with no cleanups names none of its symbols, and the linker would drop it.
target_link_options(clew_eh INTERFACE LINKER:--no-as-needed)

clew_exception_library(throw
  SOURCES src/dropin/throw/throw_sites.c
  SHARED src/dropin/throw/interposed.c
  STATIC src/dropin/throw/wrapped.c
  EXPORTS ${PROJECT_SOURCE_DIR}/src/dropin/throw/exports.map
  STATIC_OPTION LINKER:--wrap=__cxa_throw,--undefined=__wrap___cxa_throw)
