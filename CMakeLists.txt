cmake_minimum_required(VERSION 3.18)
project(clew VERSION 0.1.0 LANGUAGES C ASM
        DESCRIPTION "Unwinds stacks and symbolizes addresses of native programs")

option(CLEW_BUILD_COMMAND "Build the clew command" ON)
option(CLEW_BUILD_TESTS "Build the tests" OFF)
option(CLEW_WERROR "Treat warnings as errors" OFF)
set(CLEW_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "The kind of build" FORCE)
endif()

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(generated_folder ${PROJECT_BINARY_DIR}/generated)
include(GNUInstallDirs)
include(cmake/flags.cmake)
include(cmake/dependencies.cmake)
include(cmake/system_calls.cmake)

# The library's layers, lowest first. docs/architecture.md says what each is for.
set(layers base arch object dwarf pclntab gsym module symbolize unwind query target
           value go inspect report crash debugger profile)
list(TRANSFORM layers REPLACE ".+" "src/\\0/*.c" OUTPUT_VARIABLE patterns)
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS ${patterns} "src/arch/host_${CMAKE_SYSTEM_PROCESSOR}.S")

add_library(clew_objects OBJECT ${library_sources})
set_target_properties(clew_objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_compile_definitions(clew_objects PRIVATE CLEW_VERSION="${PROJECT_VERSION}" ${dependency_definitions})
target_link_libraries(clew_objects PUBLIC clew_flags ${linked_dependencies})

add_library(clew SHARED $<TARGET_OBJECTS:clew_objects>)
set(exports ${PROJECT_SOURCE_DIR}/cmake/libclew.map)
set_target_properties(clew PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${exports})
target_link_libraries(clew PRIVATE ${linked_dependencies})
# Lazy binding would enter the loader from a signal handler.
target_link_options(clew PRIVATE LINKER:-z,now LINKER:--version-script=${exports} LINKER:--no-undefined)

add_library(clew_static STATIC $<TARGET_OBJECTS:clew_objects>)
set_target_properties(clew_static PROPERTIES OUTPUT_NAME clew EXPORT_NAME static)
target_link_libraries(clew_static INTERFACE
  "$<BUILD_INTERFACE:${linked_dependencies}>" "$<INSTALL_INTERFACE:${dependency_names}>")
add_custom_command(TARGET clew_static POST_BUILD VERBATIM
  COMMAND ${CMAKE_COMMAND} -DARCHIVE=$<TARGET_FILE:clew_static> -DNM=${CMAKE_NM}
          -DOBJCOPY=${CMAKE_OBJCOPY} -P ${PROJECT_SOURCE_DIR}/cmake/prefix_internal_symbols.cmake)

foreach(library clew clew_static)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
add_library(clew::clew ALIAS clew)
add_library(clew::static ALIAS clew_static)

if(CLEW_BUILD_COMMAND)
  include(cmake/command.cmake)
endif()

include(cmake/install.cmake)
include(cmake/dropins.cmake)
include(cmake/exceptions.cmake)

# The manual takes a command that runs here, and a sanitizer's runtime does not run everywhere.
if(CLEW_BUILD_COMMAND AND NOT CLEW_SANITIZE AND (NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR))
  include(cmake/manual.cmake)
endif()

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR AND CMAKE_VERSION VERSION_GREATER_EQUAL 3.19)
  include(cmake/packages.cmake)
endif()

if(CLEW_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
