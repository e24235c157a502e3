file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(clew_command ${command_sources})
set_target_properties(clew_command PROPERTIES OUTPUT_NAME clew)
target_link_libraries(clew_command PRIVATE clew_flags clew_static)
target_link_options(clew_command PRIVATE LINKER:-z,relro LINKER:-z,now)

# The archive where there is one: a shared library would be loaded by every command.
clew_find(CLEW_WITH_JANSSON "Read JSON" libjansson-dev jansson.h libjansson.a jansson)
if(CLEW_WITH_JANSSON)
  file(GLOB dap_sources CONFIGURE_DEPENDS src/dap/*.c)
  target_sources(clew_command PRIVATE ${dap_sources})
  target_include_directories(clew_command SYSTEM PRIVATE ${CLEW_WITH_JANSSON_HEADERS})
  target_compile_definitions(clew_command PRIVATE CLEW_WITH_JANSSON)
  target_link_libraries(clew_command PRIVATE ${CLEW_WITH_JANSSON_LIBRARY})
  set(command_packages libjansson-dev)
endif()

# Sets RESULT to the name by which the loader knows the shared LIBRARY.
function(read_soname result library)
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${library} OUTPUT_VARIABLE headers)
  if(NOT headers MATCHES "SONAME +([^\n]+)")
    message(FATAL_ERROR "${library} has no soname")
  endif()
  set(${result} ${CMAKE_MATCH_1} PARENT_SCOPE)
endfunction()

# The debugger's prompt loads libedit, and the three libraries behind it, when it meets a terminal.
clew_find(CLEW_WITH_LIBEDIT "Edit lines at the debugger's prompt" libedit-dev histedit.h libedit.so)
if(CLEW_WITH_LIBEDIT)
  read_soname(libedit_soname ${CLEW_WITH_LIBEDIT_LIBRARY})
  target_include_directories(clew_command SYSTEM PRIVATE ${CLEW_WITH_LIBEDIT_HEADERS})
  target_compile_definitions(clew_command PRIVATE CLEW_WITH_LIBEDIT
                             CLEW_LIBEDIT_SONAME="${libedit_soname}")
  target_link_libraries(clew_command PRIVATE ${CMAKE_DL_LIBS})
endif()
