# The compiler with the user's options, for questions that are put to it while configuring.
separate_arguments(c_compiler UNIX_COMMAND "${CMAKE_C_COMPILER_ARG1} ${CMAKE_C_FLAGS}")
list(PREPEND c_compiler ${CMAKE_C_COMPILER})

# How all of our own C is compiled.
add_library(clew_flags INTERFACE)
target_include_directories(clew_flags INTERFACE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(clew_flags INTERFACE _GNU_SOURCE _FILE_OFFSET_BITS=64)
target_compile_options(clew_flags INTERFACE
  -fasynchronous-unwind-tables -fno-plt
  $<$<COMPILE_LANGUAGE:C>:-std=gnu11 -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes
    -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wimplicit-fallthrough>
  $<$<BOOL:${CLEW_WERROR}>:-Werror>)

# Distributions ask for link-time optimization. But the archives' internal names are changed after
# compiling, which objcopy can do only to machine code.
target_compile_options(clew_flags INTERFACE -fno-lto)

if(CLEW_SANITIZE)
  add_compile_options(-fsanitize=${CLEW_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${CLEW_SANITIZE})
endif()

# One library that is not marked turns shadow stacks and BTI off for the whole process.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(clew_flags INTERFACE -fcf-protection)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  target_compile_options(clew_flags INTERFACE -mbranch-protection=standard)
endif()

# gcc would copy small structs as vectors just after their members were stored, which stalls.
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  target_compile_options(clew_flags INTERFACE -fno-tree-slp-vectorize)
endif()
