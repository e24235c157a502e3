# An archive has no hidden symbols: our arena_alloc would collide with a program's own.
# So every global name in ARCHIVE that does not start with clew_ becomes clew__name.
execute_process(COMMAND ${NM} --defined-only --extern-only --format=posix ${ARCHIVE}
                OUTPUT_VARIABLE listing ERROR_QUIET RESULT_VARIABLE failed)
string(REGEX MATCHALL "\n[a-z][a-z0-9_]* " names "${listing}")
list(REMOVE_DUPLICATES names)
list(FILTER names EXCLUDE REGEX "^\nclew_")
list(TRANSFORM names REPLACE "\n(.+) " "\\1 clew__\\1\n")
string(JOIN "" renames ${names})
file(WRITE ${ARCHIVE}.renames "${renames}")
if(NOT failed)
  execute_process(COMMAND ${OBJCOPY} --redefine-syms=${ARCHIVE}.renames ${ARCHIVE}
                  RESULT_VARIABLE failed)
endif()
if(failed)
  message(FATAL_ERROR "could not rename the internal symbols of ${ARCHIVE}")
endif()
