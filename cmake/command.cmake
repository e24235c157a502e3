file(GLOB command_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(clew_command ${command_sources})
set_target_properties(clew_command PROPERTIES OUTPUT_NAME clew)
target_link_libraries(clew_command PRIVATE clew_flags clew_static)

# The archive where there is one: a shared library would be loaded by every command.
option(CLEW_WITH_JANSSON "Fill in JSON reports" ON)
if(CLEW_WITH_JANSSON)
  find_path(CLEW_WITH_JANSSON_HEADERS jansson.h)
  find_library(CLEW_WITH_JANSSON_LIBRARY NAMES libjansson.a jansson)
  if(NOT CLEW_WITH_JANSSON_HEADERS OR NOT CLEW_WITH_JANSSON_LIBRARY)
    message(FATAL_ERROR "libjansson was not found. Install libjansson-dev, or pass -DCLEW_WITH_JANSSON=OFF.")
  endif()
  target_include_directories(clew_command SYSTEM PRIVATE ${CLEW_WITH_JANSSON_HEADERS})
  target_compile_definitions(clew_command PRIVATE CLEW_WITH_JANSSON)
  # Jansson has these two names of cli/json.h as well.
  target_compile_definitions(clew_command PRIVATE json_string=cli_json_string json_true=cli_json_true)
  target_link_libraries(clew_command PRIVATE ${CLEW_WITH_JANSSON_LIBRARY})
endif()
