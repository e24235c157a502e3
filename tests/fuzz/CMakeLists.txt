# A project of its own, since it needs clang and one more build of the library. See docs/fuzzing.md.
cmake_minimum_required(VERSION 3.18)
project(clew_fuzz C ASM)

add_compile_options(-O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_compile_definitions(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
add_subdirectory(../.. clew EXCLUDE_FROM_ALL)

# The command without its main. It is shared, so that its names cannot clash with the library's.
get_target_property(command_sources clew_command SOURCES)
list(FILTER command_sources EXCLUDE REGEX "/cli/main\\.c$")
add_library(command SHARED ${command_sources})
target_link_libraries(command PRIVATE clew_flags jansson)
target_compile_definitions(command PRIVATE $<TARGET_PROPERTY:clew_command,COMPILE_DEFINITIONS>)

file(GLOB harness_sources CONFIGURE_DEPENDS harness/*.c)
add_library(harness OBJECT ${harness_sources})
target_link_libraries(harness PUBLIC clew_objects command)
target_link_options(harness PUBLIC -fsanitize=fuzzer,address,undefined -fuse-ld=lld
  LINKER:--wrap=file_map,--wrap=file_unmap,--wrap=module_open_object,--wrap=arena_unmap_idle
  LINKER:--wrap=may_disclose)

file(GLOB targets CONFIGURE_DEPENDS fuzz_*.c)
foreach(source ${targets})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE harness clew_objects)
endforeach()
