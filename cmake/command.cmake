file(GLOB command_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(clew_command ${command_sources})
set_target_properties(clew_command PROPERTIES OUTPUT_NAME clew)
target_link_libraries(clew_command PRIVATE clew_flags clew_static)
