# Man pages and shell completions, derived from what the command that was just built prints.
set(share ${PROJECT_BINARY_DIR}/share)
file(GLOB manual_inputs CONFIGURE_DEPENDS scripts/manual/* include/clew/*.h)
add_custom_command(OUTPUT ${share}/man/man1/clew.1 DEPENDS clew_command ${manual_inputs} VERBATIM
  COMMAND sh ${PROJECT_SOURCE_DIR}/scripts/manual/generate ${share}
          ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:clew_command>
  COMMENT "Writing man pages and completions")
add_custom_target(clew_manual ALL DEPENDS ${share}/man/man1/clew.1)

install(DIRECTORY ${share}/man/ TYPE MAN)
install(DIRECTORY ${share}/bash-completion ${share}/zsh ${share}/fish TYPE DATA)
