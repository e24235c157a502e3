# Each dependency is an option. Without one, a file that needs it gets that as its reason.

# Declares OPTION. If it is on, finds OPTION_HEADERS and, by the names that follow, OPTION_LIBRARY.
function(clew_find option purpose package header)
  option(${option} "${purpose}" ON)
  if(${option})
    find_path(${option}_HEADERS ${header})
    find_library(${option}_LIBRARY NAMES ${ARGN})
    if(NOT ${option}_HEADERS OR NOT ${option}_LIBRARY)
      message(FATAL_ERROR "${header} or its library was not found. "
                          "Install ${package}, or pass -D${option}=OFF.")
    endif()
  endif()
endfunction()

# Sets RESULT to the archive beside LIBRARY if its SYMBOL can go into a shared library, or to LIBRARY.
function(prefer_archive result library symbol)
  string(REGEX REPLACE "\\.so$" ".a" archive "${library}")
  file(WRITE ${generated_folder}/nothing.c "int nothing;\n")
  file(WRITE ${generated_folder}/nothing.map "{ local: *; };\n")
  execute_process(COMMAND ${c_compiler} -shared -fPIC nothing.c -o nothing.so -Wl,-z,text
                          -Wl,--version-script=nothing.map,--undefined=${symbol} ${archive}
                  WORKING_DIRECTORY ${generated_folder} RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    set(${result} ${library} PARENT_SCOPE)
  else()
    set(${result} ${archive} PARENT_SCOPE)
  endif()
endfunction()

# Each shared dependency slows the start of every process, and could displace a program's own version
# of it. So what we link takes archives where it can. Users of our installed archive get only names.
set(dependency_definitions)
set(dependency_packages)
set(dependency_names pthread)
set(linked_dependencies pthread)

macro(clew_dependency option purpose package header library symbol)
  clew_find(${option} "${purpose}" ${package} ${header} ${library})
  if(${option})
    prefer_archive(linked ${${option}_LIBRARY} ${symbol})
    target_include_directories(clew_flags SYSTEM INTERFACE ${${option}_HEADERS})
    list(APPEND dependency_definitions ${option})
    list(APPEND dependency_packages ${package})
    list(APPEND dependency_names ${library})
    list(APPEND linked_dependencies ${linked})
  endif()
endmacro()

clew_dependency(CLEW_WITH_ISAL "Read zlib sections" libisal-dev isa-l/igzip_lib.h isal isal_inflate)
clew_dependency(CLEW_WITH_ZSTD "Read zstd sections" libzstd-dev zstd.h zstd ZSTD_decompressContinue)
clew_dependency(CLEW_WITH_LZMA "Read MiniDebugInfo" liblzma-dev lzma.h lzma lzma_stream_decoder)
clew_dependency(CLEW_WITH_LZ4 "Read lz4 cores" liblz4-dev lz4frame.h lz4 LZ4F_decompress)
clew_dependency(CLEW_WITH_LIBIBERTY "Demangle names" libiberty-dev libiberty/demangle.h iberty
                cplus_demangle_v3_callback)

# libdebuginfod is loaded when it is first asked for, so the build does not need it.
option(CLEW_WITH_DEBUGINFOD "Download debug files when asked to" ON)
if(CLEW_WITH_DEBUGINFOD)
  list(APPEND dependency_definitions CLEW_WITH_DEBUGINFOD)
  list(APPEND dependency_names ${CMAKE_DL_LIBS})
  list(APPEND linked_dependencies ${CMAKE_DL_LIBS})
endif()

include(CheckSymbolExists)
set(CMAKE_REQUIRED_DEFINITIONS -D_GNU_SOURCE)
check_symbol_exists(strerrordesc_np string.h CLEW_HAVE_STRERRORDESC)
if(CLEW_HAVE_STRERRORDESC)
  list(APPEND dependency_definitions CLEW_HAVE_STRERRORDESC)
endif()
